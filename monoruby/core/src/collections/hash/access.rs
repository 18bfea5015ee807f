//! Reading, writing and removing single pairs.

use monoruby_vm::{Array, Block, Hash, Raised, Result, Value, Vm, primitive, ruby_method, sym};

use crate::collections::shared::{collect, dig_into};

/// How much of a key's description a KeyError's message shows.
const MAX_KEY_CHARACTERS: usize = 65;

#[ruby_method("Hash", "size", "length", intrinsic = HashSize)]
#[primitive("hash_size", intrinsic = HashSize)]
fn size(_vm: &Vm, this: Hash) -> usize {
    this.len()
}

#[ruby_method("Hash", "empty?", intrinsic = HashIsEmpty)]
fn is_empty(_vm: &Vm, this: Hash) -> bool {
    this.is_empty()
}

#[ruby_method("Hash", "[]", intrinsic = HashGet)]
#[primitive("hash_get")]
#[inline]
fn get(vm: &mut Vm, this: Hash, key: Value) -> Result<Value> {
    match this.get(vm, key)? {
        Some(value) => Ok(value),
        None => default_for(vm, this, key),
    }
}

fn default_for(vm: &mut Vm, hash: Hash, key: Value) -> Result<Value> {
    match vm.method_of(hash.value(), sym!("default")) {
        Some(method) if method.is_builtin() => super::default(vm, hash, Some(key)),
        _ => vm.send(hash.value(), sym!("default"), &[key]),
    }
}

/// Ignores the default.
#[primitive]
fn hash_lookup(vm: &mut Vm, hash: Hash, key: Value) -> Result<Option<Value>> {
    hash.get(vm, key)
}

#[ruby_method("Hash", "[]=", "store")]
#[primitive("hash_store")]
#[inline]
fn store(vm: &mut Vm, this: Hash, key: Value, value: Value) -> Result<Value> {
    vm.check_frozen(this)?;
    this.insert(vm, key, value).map(|_| value)
}

#[ruby_method("Hash", "key?", "has_key?", "include?", "member?", intrinsic = HashHasKey)]
#[primitive("hash_has_key")]
fn has_key(vm: &mut Vm, this: Hash, key: Value) -> Result<bool> {
    Ok(this.get(vm, key)?.is_some())
}

#[ruby_method("Hash", "fetch", intrinsic = HashFetch)]
fn fetch(vm: &mut Vm, this: Hash, key: Value, fallback: Option<Value>, block: Option<Block>) -> Result<Value> {
    if fallback.is_some() && block.is_some() {
        vm.warn("block supersedes default value argument")?;
    }
    match (this.get(vm, key)?, block) {
        (Some(value), _) => Ok(value),
        (None, Some(block)) => vm.call_block(block, &[key]),
        (None, None) => fallback.ok_or_else(|| key_error(vm, this, key)),
    }
}

#[cold]
fn key_error(vm: &mut Vm, hash: Hash, key: Value) -> Raised {
    let mut shown = vm.inspect(key).unwrap_or_else(|raised| {
        vm.catch(raised);
        vm.default_to_s(key)
    });
    if shown.chars().count() > MAX_KEY_CHARACTERS {
        shown = shown.chars().take(MAX_KEY_CHARACTERS - 3).chain("...".chars()).collect();
    }
    let fields = [(sym!("%receiver"), hash.value()), (sym!("%key"), key)];
    vm.error_with(vm.classes.key_error, format!("key not found: {shown}"), &fields)
}

#[ruby_method("Hash", "fetch_values")]
fn fetch_values(vm: &mut Vm, this: Hash, keys: &[Value], block: Option<Block>) -> Result<Array> {
    collect(vm, keys.iter(), |vm, &key| fetch(vm, this, key, None, block))
}

#[ruby_method("Hash", "values_at")]
fn values_at(vm: &mut Vm, this: Hash, keys: &[Value]) -> Result<Array> {
    collect(vm, keys.iter(), |vm, &key| get(vm, this, key))
}

#[ruby_method("Hash", "dig")]
fn dig(vm: &mut Vm, this: Hash, key: Value, path: &[Value]) -> Result<Value> {
    let value = get(vm, this, key)?;
    dig_into(vm, value, path)
}

/// The first pair of which `part` is `==` to `wanted`.
fn search(vm: &mut Vm, hash: Hash, wanted: Value, part: fn((Value, Value)) -> Value) -> Result<Option<(Value, Value)>> {
    super::iteration::locked(vm, hash, |vm| {
        for pair in hash.iter() {
            if vm.is_equal(part(pair), wanted)? {
                return Ok(Some(pair));
            }
        }
        Ok(None)
    })
}

#[ruby_method("Hash", "value?", "has_value?")]
fn has_value(vm: &mut Vm, this: Hash, value: Value) -> Result<bool> {
    Ok(search(vm, this, value, |pair| pair.1)?.is_some())
}

#[ruby_method("Hash", "key")]
fn key(vm: &mut Vm, this: Hash, value: Value) -> Result<Option<Value>> {
    Ok(search(vm, this, value, |pair| pair.1)?.map(|pair| pair.0))
}

#[ruby_method("Hash", "assoc")]
fn assoc(vm: &mut Vm, this: Hash, key: Value) -> Result<Option<Array>> {
    let pair = match this.position(vm, key)?.and_then(|at| this.pair_from(at)) {
        Some((_, key, value)) => Some((key, value)),
        None => search(vm, this, key, |pair| pair.0)?,
    };
    Ok(pair.map(|pair| Array::of(vm, pair.into())))
}

#[ruby_method("Hash", "rassoc")]
fn rassoc(vm: &mut Vm, this: Hash, value: Value) -> Result<Option<Array>> {
    Ok(search(vm, this, value, |pair| pair.1)?.map(|pair| Array::of(vm, pair.into())))
}

#[ruby_method("Hash", "delete")]
fn delete(vm: &mut Vm, this: Hash, key: Value, block: Option<Block>) -> Result<Value> {
    vm.check_frozen(this)?;
    match (this.remove(vm, key)?, block) {
        (None, Some(block)) => vm.call_block(block, &[key]),
        (removed, _) => Ok(removed.into()),
    }
}

#[ruby_method("Hash", "shift")]
fn shift(vm: &mut Vm, this: Hash) -> Result<Option<Array>> {
    vm.check_frozen(this)?;
    Ok(this.pair_from(0).map(|(position, key, value)| {
        this.remove_at(position);
        Array::of(vm, [key, value])
    }))
}

#[ruby_method("Hash", "clear")]
fn clear(vm: &mut Vm, this: Hash) -> Result<Hash> {
    vm.check_frozen(this)?;
    this.clear();
    Ok(this)
}
