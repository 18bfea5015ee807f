//! Equality, inclusion and hash codes.

use monoruby_vm::{Hash, Result, Symbol, Value, Vm, ruby_method, sym};

use super::locked;
use crate::collections::array::hash_container;
use crate::collections::shared::{Equality, mix_hash};

fn is_subset(vm: &mut Vm, part: Hash, whole: Hash, same: Equality) -> Result<bool> {
    if part.len() > whole.len() {
        return Ok(false);
    }
    locked(vm, part, |vm| {
        for (key, value) in part.iter() {
            match whole.get(vm, key)? {
                Some(other) if same(vm, value, other)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    })
}

pub(in crate::collections) fn has_same_pairs(
    vm: &mut Vm,
    one: Hash,
    other: Hash,
    operator: Symbol,
    same: Equality,
) -> Result<bool> {
    if one == other || one.is_empty() || one.len() != other.len() {
        return Ok(one.len() == other.len());
    }
    if one.compares_by_identity() != other.compares_by_identity() {
        return Ok(false);
    }
    Ok(vm.guard_recursion(operator, one.value(), other.value(), |vm| is_subset(vm, one, other, same))?.unwrap_or(true))
}

fn compare(vm: &mut Vm, this: Hash, other: Value, operator: Symbol, same: Equality) -> Result<bool> {
    match other.as_hash() {
        Some(other) => has_same_pairs(vm, this, other, operator, same),
        None => Ok(vm.responds_to(other, sym!("to_hash"), false)? && same(vm, other, this.value())?),
    }
}

#[ruby_method("Hash", "==")]
fn equals(vm: &mut Vm, this: Hash, other: Value) -> Result<bool> {
    compare(vm, this, other, sym!("=="), Vm::is_equal)
}

#[ruby_method("Hash", "eql?")]
fn is_eql(vm: &mut Vm, this: Hash, other: Value) -> Result<bool> {
    compare(vm, this, other, sym!("eql?"), Vm::is_eql)
}

#[ruby_method("Hash", "<=")]
fn is_within(vm: &mut Vm, this: Hash, other: Hash) -> Result<bool> {
    is_subset(vm, this, other, Vm::is_equal)
}

#[ruby_method("Hash", "<")]
fn is_properly_within(vm: &mut Vm, this: Hash, other: Hash) -> Result<bool> {
    Ok(this.len() < other.len() && is_within(vm, this, other)?)
}

#[ruby_method("Hash", ">=")]
fn contains(vm: &mut Vm, this: Hash, other: Hash) -> Result<bool> {
    is_within(vm, other, this)
}

#[ruby_method("Hash", ">")]
fn properly_contains(vm: &mut Vm, this: Hash, other: Hash) -> Result<bool> {
    is_properly_within(vm, other, this)
}

/// The pairs' codes are added up, because their order does not count.
#[ruby_method("Hash", "hash")]
pub(in crate::collections) fn hash_code(vm: &mut Vm, this: Hash) -> Result<Value> {
    let sum = hash_container(vm, this.value(), |vm| {
        this.iter().try_fold(vm.hash_word(!(this.len() as u64)), |sum, (key, value)| {
            let key = mix_hash(vm, 0, key)?;
            Ok(sum.wrapping_add(mix_hash(vm, key, value)?))
        })
    })?;
    Ok(Value::fixnum(sum as i64 >> 1))
}
