//! Hash. The methods that loop over a block are in `startup/hash.rb`.

mod access;
mod compare;
mod derive;
mod inspect;
mod iteration;

use monoruby_vm::{Block, Class, Conversion, FromValue, Hash, Keywords, Proc, Result, Value, Vm, ruby_method, sym};

pub(super) use compare::{has_same_pairs, hash_code};
pub(super) use derive::{hash_store_pair, insert_all};
pub(super) use inspect::is_identifier;
pub(crate) use iteration::locked;

/// `capacity:` is only a hint, so a huge one is not worth failing for.
const MAX_RESERVED: i64 = 1 << 20;

#[ruby_method("Hash", "initialize", private)]
fn initialize(
    vm: &mut Vm,
    this: Hash,
    default: Option<Value>,
    options: Keywords,
    block: Option<Block>,
) -> Result<Hash> {
    let [capacity] = options.take(vm, [sym!("capacity")])?;
    vm.check_frozen(this)?;
    if let Some(capacity) = capacity {
        let capacity = i64::from_value(vm, capacity)?;
        this.reserve(vm, capacity.clamp(0, MAX_RESERVED) as usize)?;
    }
    match block {
        Some(block) => {
            vm.check_arity(default.iter().len(), 0, Some(0))?;
            install_default_proc(vm, this, block.to_proc())?;
        }
        None => this.set_default(vm, default.unwrap_or_default(), false),
    }
    Ok(this)
}

#[ruby_method("Hash", "[]", singleton)]
fn construct(vm: &mut Vm, class: Class, values: &[Value]) -> Result<Hash> {
    let hash = Hash::with_class(vm, class);
    if let [source] = *values {
        if let Some(source) = vm.try_convert(source, Conversion::TO_HASH)? {
            return derive::insert_all(vm, hash, source).map(|()| hash);
        }
        if let Some(pairs) = vm.try_convert(source, Conversion::TO_ARY)? {
            return pairs
                .iter()
                .enumerate()
                .try_for_each(|(at, pair)| insert_loose_pair(vm, hash, pair, at))
                .map(|()| hash);
        }
    }
    if !values.len().is_multiple_of(2) {
        return Err(vm.argument_error("odd number of arguments for Hash"));
    }
    for pair in values.chunks_exact(2) {
        hash.insert(vm, pair[0], pair[1])?;
    }
    Ok(hash)
}

/// The pair may lack its value.
fn insert_loose_pair(vm: &mut Vm, hash: Hash, element: Value, index: usize) -> Result<()> {
    match vm.try_convert(element, Conversion::TO_ARY)? {
        Some(pair) if matches!(pair.len(), 1 | 2) => hash.insert(vm, pair.at(0), pair.at(1)).map(drop),
        Some(pair) => Err(vm.argument_error(format!("invalid number of elements ({} for 1..2)", pair.len()))),
        None => {
            Err(vm
                .argument_error(format!("wrong element type {} at {index} (expected array)", vm.type_name_of(element))))
        }
    }
}

#[ruby_method("Hash", "try_convert", singleton)]
fn try_convert(vm: &mut Vm, _class: Value, value: Value) -> Result<Option<Hash>> {
    vm.try_convert(value, Conversion::TO_HASH)
}

#[ruby_method("Kernel", "Hash", module_function)]
fn convert(vm: &mut Vm, _this: Value, value: Value) -> Result<Hash> {
    match vm.try_convert(value, Conversion::TO_HASH)? {
        Some(hash) => Ok(hash),
        None if value.is_nil() || value.as_array().is_some_and(|array| array.is_empty()) => Ok(Hash::new(vm)),
        None => Err(vm.type_error(format!("can't convert {} into Hash", vm.class_name_of(value)))),
    }
}

fn require_hash(vm: &mut Vm, value: Value) -> Result<Hash> {
    value.as_hash().ok_or_else(|| vm.wrong_type_error(value, "Hash"))
}

#[ruby_method("Hash", "ruby2_keywords_hash?", singleton)]
fn is_ruby2_keywords(vm: &mut Vm, _class: Value, hash: Value) -> Result<bool> {
    Ok(require_hash(vm, hash)?.is_ruby2_keywords())
}

#[ruby_method("Hash", "ruby2_keywords_hash", singleton)]
fn ruby2_keywords_copy(vm: &mut Vm, _class: Value, hash: Value) -> Result<Hash> {
    let original = require_hash(vm, hash)?;
    let copy = duplicate(vm, original)?;
    vm.copy_fields(hash, copy.value());
    copy.mark_ruby2_keywords();
    Ok(copy)
}

/// A copy with the same class and default.
fn duplicate(vm: &mut Vm, original: Hash) -> Result<Hash> {
    let copy = Hash::with_class(vm, vm.real_class_of(original.value()));
    replace(vm, copy, original)
}

#[ruby_method("Hash", "replace")]
#[ruby_method("Hash", "initialize_copy", private)]
fn replace(vm: &mut Vm, this: Hash, other: Hash) -> Result<Hash> {
    vm.check_frozen(this)?;
    if this != other {
        refuse_while_iterating(vm, this, "can't replace hash during iteration")?;
        this.replace_pairs(vm, other)?;
        let procedure = other.default_proc();
        this.set_default(vm, procedure.map_or(other.default_value(), Proc::value), procedure.is_some());
    }
    Ok(this)
}

pub(super) fn refuse_while_iterating(vm: &mut Vm, hash: Hash, message: &str) -> Result<()> {
    if hash.is_iterating() { Err(vm.runtime_error(message)) } else { Ok(()) }
}

#[ruby_method("Hash", "default")]
fn default(vm: &mut Vm, this: Hash, key: Option<Value>) -> Result<Value> {
    match (this.default_proc(), key) {
        (Some(procedure), Some(key)) => vm.call_block(procedure, &[this.value(), key]),
        _ => Ok(this.default_value()),
    }
}

#[ruby_method("Hash", "default=")]
fn set_default(vm: &mut Vm, this: Hash, value: Value) -> Result<Value> {
    vm.check_frozen(this)?;
    this.set_default(vm, value, false);
    Ok(value)
}

#[ruby_method("Hash", "default_proc")]
fn default_proc(_vm: &Vm, this: Hash) -> Option<Proc> {
    this.default_proc()
}

#[ruby_method("Hash", "default_proc=")]
fn set_default_proc(vm: &mut Vm, this: Hash, value: Value) -> Result<Value> {
    if value.is_nil() {
        return set_default(vm, this, value);
    }
    vm.check_frozen(this)?;
    let to_proc = Conversion { class: "Proc", method: || sym!("to_proc"), cast: Value::as_proc };
    let Some(procedure) = vm.try_convert(value, to_proc)? else {
        return Err(vm.type_error(format!("wrong default_proc type {} (expected Proc/nil)", vm.class_name_of(value))));
    };
    install_default_proc(vm, this, procedure).map(|()| value)
}

fn install_default_proc(vm: &mut Vm, hash: Hash, procedure: Proc) -> Result<()> {
    if procedure.is_lambda() {
        let arity = vm.send(procedure.value(), sym!("arity"), &[])?;
        let arity = i64::from_value(vm, arity)?;
        if arity != 2 && !(-3..0).contains(&arity) {
            let required = if arity < 0 { !arity } else { arity };
            return Err(vm.type_error(format!("default_proc takes two arguments (2 for {required})")));
        }
    }
    hash.set_default(vm, procedure.value(), true);
    Ok(())
}

#[ruby_method("Hash", "compare_by_identity")]
pub(super) fn compare_by_identity(vm: &mut Vm, this: Hash) -> Result<Hash> {
    if !this.compares_by_identity() {
        vm.check_frozen(this)?;
        refuse_while_iterating(vm, this, "compare_by_identity during iteration")?;
        this.compare_by_identity(vm)?;
    }
    Ok(this)
}

#[ruby_method("Hash", "compare_by_identity?")]
fn compares_by_identity(_vm: &Vm, this: Hash) -> bool {
    this.compares_by_identity()
}

#[ruby_method("Hash", "rehash")]
fn rehash(vm: &mut Vm, this: Hash) -> Result<Hash> {
    refuse_while_iterating(vm, this, "rehash during iteration")?;
    vm.check_frozen(this)?;
    this.rehash(vm).map(|()| this)
}

#[ruby_method("Hash", "to_hash", intrinsic = Itself)]
fn to_hash(_vm: &Vm, this: Value) -> Value {
    this
}

#[ruby_method("Hash", "deconstruct_keys", intrinsic = HashDeconstructKeys)]
fn deconstruct_keys(_vm: &Vm, this: Value, _keys: Value) -> Value {
    this
}
