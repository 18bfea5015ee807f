//! Array, Hash, Range and String literals.

use crate::{Array, Hash, Method, RString, Range, Result, Value, Vm, primitive, sym};

#[primitive(intrinsic = BuildArray)]
fn build_array(vm: &mut Vm, items: &[Value]) -> Result<Array> {
    Array::from_slice(vm, items)
}

#[primitive(intrinsic = BuildHash)]
fn build_hash(vm: &mut Vm, pairs: &[Value]) -> Result<Hash> {
    let hash = Hash::with_capacity(vm, pairs.len() / 2)?;
    extend_hash(vm, hash, pairs)
}

#[primitive]
fn extend_hash(vm: &mut Vm, hash: Hash, pairs: &[Value]) -> Result<Hash> {
    for pair in pairs.chunks_exact(2) {
        hash.insert(vm, pair[0], pair[1])?;
    }
    Ok(hash)
}

#[primitive]
fn merge_hash(vm: &mut Vm, hash: Hash, other: Value) -> Result<Hash> {
    vm.merge_splatted_hash(hash, other).map(|()| hash)
}

#[primitive(intrinsic = BuildRange)]
fn build_range(vm: &mut Vm, first: Value, last: Value, excludes_end: bool) -> Result<Range> {
    vm.check_range_ends(first, last)?;
    Ok(Range::new(vm, first, last, excludes_end))
}

#[primitive]
fn freeze_string(_vm: &Vm, string: Value) -> Value {
    string.freeze()
}

#[primitive(intrinsic = FreezeLiteral)]
fn freeze_literal(vm: &mut Vm, literal: RString) -> Result<Value> {
    if vm.method_of(literal.value(), sym!("freeze")).is_some_and(Method::is_builtin) {
        return Ok(literal.value());
    }
    let copy = literal.copy(vm);
    vm.send(copy.value(), sym!("freeze"), &[])
}

#[primitive]
fn note_creation(vm: &mut Vm, string: RString, place: RString) -> RString {
    vm.set_field(string.value(), sym!("%created_at"), place.value());
    string
}

impl Vm {
    /// The ends of a Range must be comparable, unless one is nil.
    #[inline]
    pub fn check_range_ends(&mut self, first: Value, last: Value) -> Result<()> {
        if (first.is_fixnum() && last.is_fixnum()) || first.is_nil() || last.is_nil() {
            return Ok(());
        }
        if self.send(first, sym!("<=>"), &[last])?.is_nil() {
            return Err(self.argument_error("bad value for range"));
        }
        Ok(())
    }
}
