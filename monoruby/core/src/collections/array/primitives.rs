//! What startup code uses in place of the Array methods that a program may redefine.

use monoruby_vm::{Array, Conversion, FromValue, Hash, Result, Value, Vm, primitive, sym};

use super::{is_verbose, non_negative, ordering_from, write};

#[primitive(intrinsic = ArrayLength)]
fn array_length(_vm: &Vm, array: Array) -> usize {
    array.len()
}

#[primitive(intrinsic = ArrayGet)]
fn array_at(_vm: &Vm, array: Array, index: i64) -> Value {
    array.at(index)
}

#[primitive(intrinsic = ArrayAppend)]
fn array_push(vm: &mut Vm, array: Array, value: Value) -> Result<Array> {
    vm.check_frozen(array)?;
    array.push(vm, value).map(|()| array)
}

#[primitive(intrinsic = ArraySet)]
fn array_store(vm: &mut Vm, array: Array, index: i64, value: Value) -> Result<Value> {
    write::store(vm, array, index, value).map(|()| value)
}

/// An empty Array with room for `capacity` elements.
#[primitive]
fn array_with_capacity(vm: &mut Vm, capacity: i64) -> Result<Array> {
    let capacity = non_negative(vm, capacity, "negative array size")?;
    Array::with_capacity(vm, capacity)
}

/// A plain Array of up to `count` elements from `start`.
#[primitive]
fn array_part(vm: &mut Vm, array: Array, start: i64, count: i64) -> Result<Array> {
    array.copy_range(vm, start as usize..start.saturating_add(count) as usize)
}

#[primitive]
fn array_copy(vm: &mut Vm, array: Array) -> Result<Array> {
    array.copy(vm)
}

/// Removes the elements from `start` up to `end`.
#[primitive]
fn array_remove(vm: &mut Vm, array: Array, start: i64, end: i64) -> Result<()> {
    if start < end {
        vm.check_frozen(array)?;
        array.splice(vm, start as usize, (end - start) as usize, &[])?;
    }
    Ok(())
}

/// Whether Enumerable's methods would see just the elements of this Array or Range.
#[primitive]
pub(crate) fn has_builtin_each(vm: &mut Vm, collection: Value) -> bool {
    let each = vm.method_of(collection, sym!("each"));
    each.is_some_and(|each| each.is_builtin() && each.name == sym!("each"))
}

#[primitive]
fn array_warn_unused_block(vm: &mut Vm, only_if_verbose: Option<bool>) -> Result<()> {
    if only_if_verbose == Some(true) && !is_verbose(vm) { Ok(()) } else { vm.warn("given block not used") }
}

#[primitive]
fn array_warn_unused_default(vm: &mut Vm) -> Result<()> {
    vm.warn("block supersedes default value argument")
}

fn fixnum_sum(elements: &[Value], total: Value) -> Option<i64> {
    elements.iter().try_fold(total.as_fixnum()?, |total, element| total.checked_add(element.as_fixnum()?))
}

/// Neumaier's compensated sum, as in `startup/array/folding.rb`.
fn float_sum(elements: &[Value], total: Value) -> Option<f64> {
    let (mut total, mut lost) = (total.as_float().or(total.as_fixnum().map(|it| it as f64))?, 0.0);
    for element in elements {
        let (before, term) = (total, element.as_float()?);
        total += term;
        lost += if before.abs() >= term.abs() { (before - total) + term } else { (term - total) + before };
    }
    Some(total + lost).filter(|sum| sum.is_finite())
}

/// The sum of `total` and the elements if they are all fixnums or all finite Floats, and otherwise nil.
#[primitive]
fn array_plain_sum(vm: &mut Vm, array: Array, total: Value) -> Option<Value> {
    match fixnum_sum(array.as_slice(vm), total) {
        Some(sum) => Some(vm.integer(sum)),
        None => float_sum(array.as_slice(vm), total).filter(|_| !array.is_empty()).map(|sum| vm.float(sum)),
    }
}

/// `inject(total, :+)` if the elements are fixnums and neither `each` nor `+` is redefined, and otherwise nil.
#[primitive]
fn array_fixnum_inject(vm: &mut Vm, array: Array, total: Value) -> Option<i64> {
    vm.find_method(vm.classes.integer, sym!("+")).filter(|method| method.is_builtin())?;
    has_builtin_each(vm, array.value()).then(|| fixnum_sum(array.as_slice(vm), total))?
}

/// Which way a `bsearch` block's answer points: -1 for left, 1 for right and 0 for here.
#[primitive]
fn array_search_direction(vm: &mut Vm, answer: Value) -> Result<i64> {
    match answer {
        Value::TRUE => Ok(-1),
        Value::FALSE | Value::NIL => Ok(1),
        _ if answer.is_fixnum() => Ok(i64::from_value(vm, answer)?.signum()),
        _ if vm.is_a(answer, vm.classes.numeric) => {
            let order = vm.send(answer, sym!("<=>"), &[Value::fixnum(0)])?;
            Ok(ordering_from(vm, order, answer, Value::fixnum(0))? as i64)
        }
        _ => {
            let class = vm.class_name_of(answer);
            Err(vm.type_error(format!("wrong argument type {class} (must be numeric, true, false or nil)")))
        }
    }
}

/// Enters the element at `index`, which must be a key and a value, in the hash that `to_h` is making.
#[primitive]
fn array_store_pair(vm: &mut Vm, hash: Hash, element: Value, index: i64) -> Result<()> {
    let Some(pair) = vm.try_convert(element, Conversion::TO_ARY)? else {
        let class = vm.class_name_of(element);
        return Err(vm.type_error(format!("wrong element type {class} at {index} (expected array)")));
    };
    if pair.len() != 2 {
        return Err(vm.argument_error(format!("wrong array length at {index} (expected 2, was {})", pair.len())));
    }
    hash.insert(vm, pair.at(0), pair.at(1)).map(drop)
}
