//! The `coerce` protocol, by which a number asks an operand that it does not know for a pair that can be combined.

use monoruby_vm::{Array, Raised, Result, Symbol, Value, Vm, primitive, ruby_method, sym};

use super::conversion::to_float;

/// How error messages name an operand.
fn describe_operand(vm: &mut Vm, operand: Value) -> Result<String> {
    if operand.is_heap() && operand.as_float().is_none() { Ok(vm.class_name_of(operand)) } else { vm.inspect(operand) }
}

#[cold]
pub fn coercion_error(vm: &mut Vm, left: Value, right: Value) -> Raised {
    match describe_operand(vm, right) {
        Ok(right) => vm.type_error(format!("{right} can't be coerced into {}", vm.class_name_of(left))),
        Err(raised) => raised,
    }
}

#[cold]
pub fn comparison_error(vm: &mut Vm, left: Value, right: Value) -> Raised {
    match describe_operand(vm, right) {
        Ok(right) => vm.argument_error(format!("comparison of {} with {right} failed", vm.class_name_of(left))),
        Err(raised) => raised,
    }
}

fn as_pair(vm: &mut Vm, answer: Value) -> Result<(Value, Value)> {
    let pair = answer.as_array().filter(|pair| pair.len() == 2);
    pair.map(|pair| (pair.at(0), pair.at(1))).ok_or_else(|| vm.type_error("coerce must return [x, y]"))
}

pub fn pair(vm: &mut Vm, left: Value, right: Value) -> Result<(Value, Value)> {
    let answer = vm.send_if_responds(right, sym!("coerce"), &[left])?.ok_or_else(|| coercion_error(vm, left, right))?;
    as_pair(vm, answer)
}

#[primitive("numeric_coerce_apply")]
pub fn apply(vm: &mut Vm, left: Value, operator: Symbol, right: Value) -> Result<Value> {
    let (left, right) = pair(vm, left, right)?;
    vm.send(left, operator, &[right])
}

/// Nil if `right` cannot coerce.
#[primitive("numeric_coerce_compare")]
pub fn compare(vm: &mut Vm, left: Value, operator: Symbol, right: Value) -> Result<Value> {
    let Some(answer) = vm.send_if_responds(right, sym!("coerce"), &[left])?.and_then(Value::non_nil) else {
        return Ok(Value::NIL);
    };
    let (left, right) = as_pair(vm, answer)?;
    vm.send(left, operator, &[right])
}

/// For `<` and its kind, which must have an answer.
pub fn relate(vm: &mut Vm, left: Value, operator: Symbol, right: Value) -> Result<Value> {
    compare(vm, left, operator, right)?.non_nil().ok_or_else(|| comparison_error(vm, left, right))
}

/// For `&`, `|` and `^`, which most numbers lack.
pub fn apply_bitwise(vm: &mut Vm, left: Value, operator: Symbol, right: Value) -> Result<Value> {
    let (receiver, argument) = pair(vm, left, right)?;
    let result =
        vm.guard_recursion(operator, receiver, argument, |vm| vm.send_if_responds(receiver, operator, &[argument]))?;
    result.flatten().and_then(Value::non_nil).ok_or_else(|| coercion_error(vm, left, right))
}

#[ruby_method("Numeric", "coerce")]
#[ruby_method("Integer", "coerce")]
#[ruby_method("Float", "coerce")]
fn coerce(vm: &mut Vm, this: Value, other: Value) -> Result<Array> {
    if vm.class_of(this) == vm.class_of(other) {
        return Ok(Array::of(vm, [other, this]));
    }
    let (this, other) = (to_float(vm, this)?, to_float(vm, other)?);
    let pair = [vm.float(other), vm.float(this)];
    Ok(Array::of(vm, pair))
}

#[primitive]
fn numeric_coerce_pair(vm: &mut Vm, left: Value, right: Value) -> Result<Array> {
    let (left, right) = pair(vm, left, right)?;
    Ok(Array::of(vm, [left, right]))
}
