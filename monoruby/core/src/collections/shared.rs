//! What the containers have in common: digging, hashing and describing their contents.

use monoruby_vm::{Array, NativeData, RString, Result, ShapeId, Value, Vm, sym};

use crate::text::support::append;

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
    let found = vm.send_if_responds(value, sym!("dig"), path)?;
    found.ok_or_else(|| vm.type_error(format!("{} does not have #dig method", vm.class_name_of(value))))
}

/// How many times hashing has come back to a container that it was already in.
#[derive(Default)]
struct CyclesMet(u64);

impl NativeData for CyclesMet {}

/// Passes each part's hash to `absorb`, and says whether it got through them all. It gives up on a container that
/// leads to a cycle, because two such may be equal although they unroll differently.
#[inline]
pub(super) fn hash_parts(
    vm: &mut Vm,
    container: Value,
    mut next_part: impl FnMut(&mut Vm) -> Option<Value>,
    mut absorb: impl FnMut(&Vm, u64),
) -> Result<bool> {
    while let Some(part) = next_part(vm) {
        let hash = if !part.is_heap() || matches!(part.shape(), ShapeId::STRING | ShapeId::FLOAT) {
            vm.hash_of(part)?
        } else {
            let before = vm.state::<CyclesMet>().0;
            let hash = vm.guard_recursion(sym!("hash"), container, Value::NIL, |vm| vm.hash_of(part))?;
            let met = &mut vm.state::<CyclesMet>().0;
            *met += u64::from(hash.is_none());
            let Some(hash) = hash.filter(|_| *met == before) else { return Ok(false) };
            hash
        };
        absorb(vm, hash);
    }
    Ok(true)
}

/// What `hash` returns for a container whose parts have an order.
#[inline]
pub(super) fn hash_sequence(
    vm: &mut Vm,
    container: Value,
    mut mixed: u64,
    next_part: impl FnMut(&mut Vm) -> Option<Value>,
) -> Result<Value> {
    let complete = hash_parts(vm, container, next_part, |vm, hash| mixed = vm.hash_word(mixed.rotate_left(7) ^ hash))?;
    Ok(Value::fixnum(if complete { mixed as i64 >> 1 } else { 0 }))
}

pub(super) fn inspected(vm: &mut Vm, value: Value) -> Result<RString> {
    let shown = vm.send(value, sym!("inspect"), &[])?;
    vm.to_s(shown)
}

pub(super) fn append_inspected(vm: &mut Vm, text: RString, value: Value) -> Result<()> {
    let shown = inspected(vm, value)?;
    append(vm, text, shown)
}
