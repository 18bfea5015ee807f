//! The primitives that loops in Ruby are built from. A position stays valid while the hash is locked.

use monoruby_vm::{Hash, Result, Value, Vm, primitive};

/// Runs `work`, during which adding a key raises.
pub(crate) fn locked<T>(vm: &mut Vm, hash: Hash, work: impl FnOnce(&mut Vm) -> T) -> T {
    hash.begin_iteration();
    let result = work(vm);
    hash.end_iteration();
    result
}

/// Returns the position before the first.
#[primitive(intrinsic = HashLock)]
fn hash_lock(_vm: &Vm, hash: Hash) -> i64 {
    hash.begin_iteration();
    -1
}

#[primitive(intrinsic = HashUnlock)]
fn hash_unlock(_vm: &Vm, hash: Hash) {
    hash.end_iteration();
}

#[primitive(intrinsic = HashPositionAfter)]
fn hash_position_after(_vm: &Vm, hash: Hash, position: i64) -> Option<usize> {
    hash.pair_from((position + 1) as usize).map(|pair| pair.0)
}

#[primitive(intrinsic = HashKeyAt)]
fn hash_key_at(_vm: &Vm, hash: Hash, position: i64) -> Option<Value> {
    hash.pair_from(position as usize).map(|pair| pair.1)
}

#[primitive(intrinsic = HashValueAt)]
fn hash_value_at(_vm: &Vm, hash: Hash, position: i64) -> Option<Value> {
    hash.pair_from(position as usize).map(|pair| pair.2)
}

#[primitive]
fn hash_set_value_at(vm: &mut Vm, hash: Hash, position: i64, value: Value) -> Result<()> {
    vm.check_frozen(hash)?;
    hash.set_value_at(vm, position as usize, value);
    Ok(())
}

#[primitive]
fn hash_remove_at(vm: &mut Vm, hash: Hash, position: i64) -> Result<Option<Value>> {
    vm.check_frozen(hash)?;
    Ok(hash.remove_at(position as usize))
}

#[primitive]
fn hash_shrink(vm: &mut Vm, hash: Hash) -> Result<Hash> {
    hash.shrink_if_sparse(vm).map(|()| hash)
}
