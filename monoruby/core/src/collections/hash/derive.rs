//! Methods that work on all of a hash's pairs.

use monoruby_vm::{Array, Block, Conversion, FromValue, Hash, Result, Value, Vm, primitive, ruby_method, sym};

use super::{duplicate, locked};
use crate::numeric::Int;

#[ruby_method("Hash", "keys")]
#[primitive("hash_keys")]
fn keys(vm: &mut Vm, this: Hash) -> Result<Array> {
    this.to_array(vm, |key, _| key)
}

#[ruby_method("Hash", "values")]
fn values(vm: &mut Vm, this: Hash) -> Result<Array> {
    this.to_array(vm, |_, value| value)
}

#[ruby_method("Hash", "to_a")]
fn to_a(vm: &mut Vm, this: Hash) -> Result<Array> {
    let pairs = Array::with_capacity(vm, this.len())?;
    for pair in this.iter() {
        let pair = Array::of(vm, pair.into());
        pairs.push(vm, pair.value())?;
    }
    Ok(pairs)
}

#[ruby_method("Hash", "flatten")]
fn flatten(vm: &mut Vm, this: Hash, depth: Option<i64>) -> Result<Value> {
    let pairs = to_a(vm, this)?.value();
    let depth = vm.integer(depth.unwrap_or(1));
    vm.send(pairs, sym!("flatten"), &[depth])
}

/// A plain Hash with the same pairs and way of comparing.
#[primitive]
fn hash_copy(vm: &mut Vm, hash: Hash) -> Result<Hash> {
    hash.copy(vm)
}

#[primitive]
fn hash_copy_with_default(vm: &mut Vm, hash: Hash) -> Result<Hash> {
    let copy = Hash::new(vm);
    super::replace(vm, copy, hash)
}

/// Adds a pair that `to_h` was given.
#[primitive]
pub(in crate::collections) fn hash_store_pair(vm: &mut Vm, hash: Hash, pair: Value) -> Result<()> {
    match vm.try_convert(pair, Conversion::TO_ARY)? {
        Some(pair) if pair.len() == 2 => hash.insert(vm, pair.at(0), pair.at(1)).map(drop),
        Some(pair) => {
            Err(vm.argument_error(format!("element has wrong array length (expected 2, was {})", pair.len())))
        }
        None => Err(vm.type_error(format!("wrong element type {} (expected array)", vm.class_name_of(pair)))),
    }
}

#[ruby_method("Hash", "invert")]
fn invert(vm: &mut Vm, this: Hash) -> Result<Hash> {
    let inverse = Hash::with_capacity(vm, this.len())?;
    locked(vm, this, |vm| this.iter().try_for_each(|(key, value)| inverse.insert(vm, value, key).map(drop)))?;
    Ok(inverse)
}

#[ruby_method("Hash", "slice")]
fn slice(vm: &mut Vm, this: Hash, keys: &[Value]) -> Result<Hash> {
    let slice = this.empty_copy(vm);
    for &key in keys {
        if let Some(value) = this.get(vm, key)? {
            slice.insert(vm, key, value)?;
        }
    }
    Ok(slice)
}

#[ruby_method("Hash", "except")]
fn except(vm: &mut Vm, this: Hash, keys: &[Value]) -> Result<Hash> {
    let rest = this.copy(vm)?;
    keys.iter().try_for_each(|&key| rest.remove(vm, key).map(drop))?;
    Ok(rest)
}

#[ruby_method("Hash", "compact")]
fn compact(vm: &mut Vm, this: Hash) -> Result<Hash> {
    let copy = duplicate(vm, this)?;
    compact_in_place(vm, copy).map(|_| copy)
}

#[ruby_method("Hash", "compact!")]
fn compact_in_place(vm: &mut Vm, this: Hash) -> Result<Option<Hash>> {
    vm.check_frozen(this)?;
    let (size, mut next) = (this.len(), 0);
    while let Some((position, _, value)) = this.pair_from(next) {
        if value.is_nil() {
            this.remove_at(position);
        }
        next = position + 1;
    }
    Ok((this.len() != size).then_some(this))
}

pub(in crate::collections) fn insert_all(vm: &mut Vm, target: Hash, source: Hash) -> Result<()> {
    if target.is_empty() && !target.is_iterating() && target.compares_by_identity() == source.compares_by_identity() {
        return target.replace_pairs(vm, source);
    }
    locked(vm, source, |vm| source.iter().try_for_each(|(key, value)| target.insert(vm, key, value).map(drop)))
}

#[ruby_method("Hash", "update", "merge!")]
fn update(vm: &mut Vm, this: Hash, others: &[Value], block: Option<Block>) -> Result<Hash> {
    vm.check_frozen(this)?;
    for &other in others {
        let other = Hash::from_value(vm, other)?;
        match block {
            Some(block) => locked(vm, other, |vm| update_resolving(vm, this, other, block))?,
            None => insert_all(vm, this, other)?,
        }
    }
    Ok(this)
}

fn update_resolving(vm: &mut Vm, target: Hash, source: Hash, resolve: Block) -> Result<()> {
    for (key, mut value) in source.iter() {
        if let Some(old) = target.get(vm, key)? {
            value = vm.call_block(resolve, &[key, old, value])?;
            vm.check_frozen(target)?;
        }
        target.insert(vm, key, value)?;
    }
    Ok(())
}

#[ruby_method("Hash", "merge")]
fn merge(vm: &mut Vm, this: Hash, others: &[Value], block: Option<Block>) -> Result<Hash> {
    let copy = duplicate(vm, this)?;
    update(vm, copy, others, block)
}

/// Adds one to the key's count, for `tally`.
#[primitive]
fn hash_count_key(vm: &mut Vm, counts: Hash, key: Value) -> Result<()> {
    vm.check_frozen(counts)?;
    let position = counts.position_or_insert(vm, key, Int::ONE.value())?;
    if let Some((position, _, count)) = position.and_then(|position| counts.pair_from(position)) {
        let count = Int::cast(count).ok_or_else(|| vm.wrong_type_error(count, "Integer"))?.plus(vm, Int::ONE);
        counts.set_value_at(vm, position, count.value());
    }
    Ok(())
}

#[primitive]
fn hash_remove(vm: &mut Vm, hash: Hash, key: Value) -> Result<Option<Value>> {
    hash.remove(vm, key)
}

/// An empty Hash with room for as many pairs as `model` has.
#[primitive]
fn hash_sized_like(vm: &mut Vm, model: Hash) -> Result<Hash> {
    Hash::with_capacity(vm, model.len())
}

#[primitive]
fn hash_empty_copy(vm: &mut Vm, hash: Hash) -> Hash {
    hash.empty_copy(vm)
}
