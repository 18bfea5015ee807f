//! `-string`: one frozen String for each contents, kept only while something else refers to it.

use hashbrown::HashTable;
use monoruby_vm::{NativeData, RString, Value, Vm, ruby_method};

use super::basics::{copy_with_class, is_plain};

/// Each string with its hash. They are not traced.
#[derive(Default)]
struct Deduplicated(HashTable<(u64, RString)>);

impl NativeData for Deduplicated {}

pub(super) fn sweep(vm: &mut Vm, is_live: &dyn Fn(Value) -> bool) {
    vm.state::<Deduplicated>().0.retain(|(_, string)| is_live(string.value()));
}

#[ruby_method("String", "-@", "dedup")]
pub fn dedup(vm: &mut Vm, this: RString) -> Value {
    if !is_plain(this) {
        return if this.value().is_frozen() { this } else { copy_with_class(vm, this) }.value().freeze();
    }
    if let Some(literal) = vm.existing_string_literal(this) {
        return literal.value();
    }
    let hash = vm.hash_bytes(this.as_bytes(vm));
    let is_same = |(_, known): &(u64, RString)| known.encoding() == this.encoding() && known.equals(this);
    if let Some((_, known)) = vm.state::<Deduplicated>().0.find(hash, is_same) {
        return known.value();
    }
    let frozen = this.frozen_copy(vm).mark_interned();
    vm.state::<Deduplicated>().0.insert_unique(hash, (hash, frozen), |entry| entry.0);
    frozen.value()
}
