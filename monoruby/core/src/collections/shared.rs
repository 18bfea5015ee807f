//! What the containers have in common: digging, hashing and describing their contents.

use monoruby_vm::{Args, Array, RString, Result, ShapeId, Value, Vm, sym};

use super::array::inspect_element;
use crate::text::support::append;

/// The most room that a table for an array's distinct elements starts with, since a long array may have few.
pub(super) const MOST_RESERVED: usize = 1 << 15;

/// [`Vm::is_equal`] or [`Vm::is_eql`].
pub(super) type Equality = fn(&mut Vm, Value, Value) -> Result<bool>;

pub(super) fn collect<T>(
    vm: &mut Vm,
    items: impl ExactSizeIterator<Item = T>,
    mut element: impl FnMut(&mut Vm, T) -> Result<Value>,
) -> Result<Array> {
    let array = Array::with_capacity(vm, items.len())?;
    for item in items {
        let element = element(vm, item)?;
        array.push(vm, element)?;
    }
    Ok(array)
}

/// The rest of a `dig`, once its first step has found `value`.
pub(super) fn dig_into(vm: &mut Vm, value: Value, path: &[Value]) -> Result<Value> {
    if path.is_empty() || value.is_nil() {
        return Ok(value);
    }
    if matches!(value.shape(), ShapeId::HASH | ShapeId::ARRAY)
        && let Some(dig) = vm.method_of(value, sym!("dig"))
    {
        return vm.invoke(dig, value, &Args::new(path));
    }
    let found = vm.send_if_responds(value, sym!("dig"), path)?;
    found.ok_or_else(|| vm.type_error(format!("{} does not have #dig method", vm.class_name_of(value))))
}

/// Folds a value's hash into those of the values before it.
#[inline]
pub(super) fn mix_hash(vm: &mut Vm, mixed: u64, value: Value) -> Result<u64> {
    let hash = vm.hash_of(value)?;
    Ok(vm.hash_word(mixed.rotate_left(7) ^ hash))
}

pub(super) fn append_inspected(vm: &mut Vm, text: RString, value: Value) -> Result<()> {
    let shown = inspect_element(vm, value)?;
    append(vm, text, shown)
}
