//! Equality and order of Integers and Floats, and what Comparable needs.

use std::cmp::Ordering;

use monoruby_vm::{Result, Symbol, Value, Vm, primitive, ruby_method, sym};

use super::coerce;
use super::number::Number;

/// The outer `None` is for operands that are not built-in numbers, and the inner one for NaN.
#[inline]
fn order(vm: &Vm, left: Value, right: Value) -> Option<Option<Ordering>> {
    Some(Number::cast(left)?.compare(vm, Number::cast(right)?))
}

macro_rules! relations {
    ($($operator:literal $intrinsic:ident $test:ident,)*) => {$(
        #[ruby_method("Integer", $operator, intrinsic = $intrinsic)]
        #[ruby_method("Float", $operator, intrinsic = $intrinsic)]
        fn $test(vm: &mut Vm, this: Value, other: Value) -> Result<Value> {
            match order(vm, this, other) {
                Some(order) => Ok(order.is_some_and(Ordering::$test).into()),
                None => coerce::relate(vm, this, sym!($operator), other),
            }
        }
    )*};
}

relations! {
    "<" Less is_lt,
    "<=" LessOrEqual is_le,
    ">" Greater is_gt,
    ">=" GreaterOrEqual is_ge,
}

#[ruby_method("Integer", "==", "===", intrinsic = NumberEqual)]
#[ruby_method("Float", "==", "===", intrinsic = NumberEqual)]
fn equal(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    match order(vm, this, other) {
        Some(order) => Ok(order == Some(Ordering::Equal)),
        None => Ok(vm.send(other, sym!("=="), &[this])?.is_truthy()),
    }
}

#[ruby_method("Integer", "<=>", intrinsic = Compare)]
#[ruby_method("Float", "<=>", intrinsic = Compare)]
fn compare(vm: &mut Vm, this: Value, other: Value) -> Result<Value> {
    if let Some(order) = order(vm, this, other) {
        return Ok(order.map(|order| Value::fixnum(order as i64)).into());
    }
    if let Some(infinity) = this.as_float().filter(|float| float.is_infinite())
        && let Some(answer) = vm.send_if_responds(other, sym!("infinite?"), &[])?
    {
        let other_sign = if answer.is_truthy() { sign(vm, answer, this, other)? } else { 0 };
        return Ok(Value::fixnum((infinity.signum() as i64 - other_sign).signum()));
    }
    coerce::compare(vm, this, sym!("<=>"), other)
}

#[ruby_method("Numeric", "eql?")]
#[ruby_method("Float", "eql?")]
fn is_eql(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    if vm.real_class_of(this) != vm.real_class_of(other) {
        return Ok(false);
    }
    order(vm, this, other).map_or_else(|| vm.is_equal(this, other), |order| Ok(order == Some(Ordering::Equal)))
}

#[ruby_method("Integer", "hash")]
#[ruby_method("Float", "hash")]
fn hash(vm: &mut Vm, this: Value) -> Result<i64> {
    Ok(vm.hash_of(this)? as i64)
}

/// Reads what `left <=> right` answered as -1, 0 or 1.
#[primitive("comparable_sign")]
fn sign(vm: &mut Vm, answer: Value, left: Value, right: Value) -> Result<i64> {
    if let Some(number) = answer.as_fixnum() {
        return Ok(number.signum());
    }
    if answer.is_nil() {
        return Err(coerce::comparison_error(vm, left, right));
    }
    let mut holds = |relation: Symbol| Ok(vm.send(answer, relation, &[Value::fixnum(0)])?.is_truthy());
    Ok(if holds(sym!(">"))? { 1 } else { -i64::from(holds(sym!("<"))?) })
}

/// The inherited `<=>` asks `==`, hence the guard.
#[ruby_method("Comparable", "==")]
fn comparable_equal(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    if this == other {
        return Ok(true);
    }
    let answer = vm.guard_recursion(sym!("<=>"), this, other, |vm| vm.send(this, sym!("<=>"), &[other]))?;
    answer.and_then(Value::non_nil).map_or(Ok(false), |answer| Ok(sign(vm, answer, this, other)? == 0))
}
