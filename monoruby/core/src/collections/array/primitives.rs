//! What startup code uses in place of the Array methods that a program may redefine.

use monoruby_vm::{Array, Result, Value, Vm, primitive, sym};

use super::{is_verbose, non_negative, write};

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

/// Whether Enumerable's methods would see just the elements, because `each` is Array's own.
#[primitive]
fn array_has_plain_each(vm: &mut Vm, array: Array) -> bool {
    vm.method_of(array.value(), sym!("each")).is_some_and(|each| each.is_builtin() && each.name == sym!("each"))
}

#[primitive]
fn array_warn_unused_block(vm: &mut Vm, only_if_verbose: Option<bool>) -> Result<()> {
    if only_if_verbose == Some(true) && !is_verbose(vm) { Ok(()) } else { vm.warn("given block not used") }
}

#[primitive]
fn array_warn_unused_default(vm: &mut Vm) -> Result<()> {
    vm.warn("block supersedes default value argument")
}
