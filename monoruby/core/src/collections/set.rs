//! Set: an object whose elements are the keys of the Hash in its `%table` field. The rest is in `startup/set.rb`.

use monoruby_vm::{Allocator, Array, FromValue, Hash, Result, Symbol, Value, Vm, primitive, ruby_method, sym};

use super::hash::{compare_by_identity, has_same_pairs, hash_code, insert_all, locked, refuse_while_iterating};
use super::shared::MOST_RESERVED;

#[derive(Clone, Copy)]
struct Set {
    object: Value,
    table: Hash,
}

pub(super) fn define(vm: &mut Vm) {
    let set = vm.define_class("Set", vm.classes.object);
    vm.mix_in(set, vm.classes.enumerable, false);
    set.data().allocator.set(Allocator::Custom(|vm, class| {
        let (object, table) = (vm.new_object(class), Hash::new(vm));
        vm.set_field(object, sym!("%table"), table.value());
        Ok(object)
    }));
    vm.define_class("Set::CoreSet", set);
}

impl Set {
    fn of(vm: &mut Vm, object: Value) -> Option<Set> {
        Some(Set { object, table: vm.ivar(object, sym!("%table"))?.as_hash()? })
    }

    /// Whether the element is new.
    fn insert(self, vm: &mut Vm, element: Value) -> Result<bool> {
        vm.check_frozen(self.object)?;
        if self.table.is_iterating() && !includes(vm, self, element)? {
            return Err(vm.runtime_error("can't add a new item into set during iteration"));
        }
        Ok(self.table.insert(vm, element, Value::TRUE)?.is_none())
    }
}

impl FromValue for Set {
    fn from_value(vm: &mut Vm, object: Value) -> Result<Set> {
        Set::of(vm, object).ok_or_else(|| vm.argument_error("value must be a set"))
    }
}

#[primitive("set_table")]
pub(crate) fn set_table_of(vm: &mut Vm, set: Value) -> Result<Hash> {
    Ok(Set::from_value(vm, set)?.table)
}

#[ruby_method("Set", "size", "length")]
fn size(_vm: &Vm, this: Set) -> usize {
    this.table.len()
}

#[ruby_method("Set", "empty?")]
fn is_empty(_vm: &Vm, this: Set) -> bool {
    this.table.is_empty()
}

#[ruby_method("Set", "include?", "member?", "===")]
fn includes(vm: &mut Vm, this: Set, element: Value) -> Result<bool> {
    Ok(this.table.get(vm, element)?.is_some())
}

#[ruby_method("Set", "add", "<<")]
fn add(vm: &mut Vm, this: Set, element: Value) -> Result<Value> {
    this.insert(vm, element).map(|_| this.object)
}

#[ruby_method("Set", "add?")]
fn add_if_new(vm: &mut Vm, this: Set, element: Value) -> Result<Option<Value>> {
    Ok(this.insert(vm, element)?.then_some(this.object))
}

#[ruby_method("Set", "delete")]
fn delete(vm: &mut Vm, this: Set, element: Value) -> Result<Value> {
    delete_if_present(vm, this, element).map(|_| this.object)
}

#[ruby_method("Set", "delete?")]
fn delete_if_present(vm: &mut Vm, this: Set, element: Value) -> Result<Option<Value>> {
    vm.check_frozen(this.object)?;
    Ok(this.table.remove(vm, element)?.map(|_| this.object))
}

#[ruby_method("Set", "clear")]
fn clear(vm: &mut Vm, this: Set) -> Result<Value> {
    vm.check_frozen(this.object)?;
    this.table.clear();
    Ok(this.object)
}

/// Checks that the set may be changed wholesale. `action` words the error.
#[primitive]
fn set_check_idle(vm: &mut Vm, set: Set, action: Symbol) -> Result<()> {
    vm.check_frozen(set.object)?;
    refuse_while_iterating(vm, set.table, &format!("cannot {action} set during iteration"))
}

#[primitive]
fn set_add_all(vm: &mut Vm, set: Set, other: Set) -> Result<()> {
    insert_all(vm, set.table, other.table)
}

#[primitive]
fn set_add_elements(vm: &mut Vm, set: Set, elements: Array) -> Result<()> {
    set.table.reserve(vm, elements.len().min(MOST_RESERVED))?;
    elements.iter().try_for_each(|element| set.insert(vm, element).and_then(|_| vm.poll()))
}

/// Adds the elements of `walked` that `probed` has too.
#[primitive]
fn set_add_shared(vm: &mut Vm, set: Set, walked: Set, probed: Set) -> Result<()> {
    locked(vm, walked.table, |vm| {
        walked.table.iter().try_for_each(|(element, _)| match includes(vm, probed, element)? {
            true => set.insert(vm, element).map(drop),
            false => Ok(()),
        })
    })
}

#[primitive]
fn set_shares_any(vm: &mut Vm, walked: Set, probed: Set) -> Result<bool> {
    let mut answers = walked.table.iter().map(|(element, _)| includes(vm, probed, element));
    answers.find(|answer| !matches!(answer, Ok(false))).unwrap_or(Ok(false))
}

/// Removes those of the other's elements that the set has, and adds the rest.
#[primitive]
fn set_toggle_all(vm: &mut Vm, set: Set, other: Set) -> Result<()> {
    locked(vm, other.table, |vm| {
        other.table.iter().try_for_each(|(element, _)| {
            let known = set.table.position_or_insert(vm, element, Value::TRUE)?;
            known.and_then(|position| set.table.remove_at(position));
            Ok(())
        })
    })?;
    set.table.shrink_if_sparse(vm)
}

#[primitive]
fn set_remove_all(vm: &mut Vm, set: Set, other: Set) -> Result<()> {
    locked(vm, other.table, |vm| {
        other.table.iter().try_for_each(|(element, _)| set.table.remove(vm, element).map(drop))
    })
}

/// `dup` has copied the field, so the table may be the original's own.
#[ruby_method("Set", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Set, original: Set) -> Result<Value> {
    let table = original.table.copy(vm)?;
    vm.set_ivar(this.object, sym!("%table"), table.value()).map(|()| this.object)
}

#[ruby_method("Set", "compare_by_identity")]
fn use_identity(vm: &mut Vm, this: Set) -> Result<Value> {
    if !this.table.compares_by_identity() {
        vm.check_frozen(this.object)?;
    }
    compare_by_identity(vm, this.table).map(|_| this.object)
}

#[ruby_method("Set", "compare_by_identity?")]
fn compares_by_identity(_vm: &Vm, this: Set) -> bool {
    this.table.compares_by_identity()
}

#[ruby_method("Set", "reset")]
fn reset(vm: &mut Vm, this: Set) -> Result<Value> {
    vm.check_frozen(this.object)?;
    refuse_while_iterating(vm, this.table, "reset during iteration")?;
    this.table.rehash(vm).map(|()| this.object)
}

#[ruby_method("Set", "==", "eql?")]
fn equals(vm: &mut Vm, this: Set, other: Value) -> Result<bool> {
    Set::of(vm, other).map_or(Ok(false), |other| has_same_pairs(vm, this.table, other.table, sym!("=="), Vm::is_eql))
}

#[ruby_method("Set", "hash")]
fn hash(vm: &mut Vm, this: Set) -> Result<Value> {
    hash_code(vm, this.table)
}

#[ruby_method("Set", "subset?", "<=")]
fn is_subset(vm: &mut Vm, this: Set, other: Set) -> Result<bool> {
    if this.table.len() > other.table.len() {
        return Ok(false);
    }
    for (element, _) in this.table.iter() {
        if !includes(vm, other, element)? {
            return Ok(false);
        }
    }
    Ok(true)
}

#[ruby_method("Set", "proper_subset?", "<")]
fn is_proper_subset(vm: &mut Vm, this: Set, other: Set) -> Result<bool> {
    Ok(this.table.len() < other.table.len() && is_subset(vm, this, other)?)
}

#[ruby_method("Set", "superset?", ">=")]
fn is_superset(vm: &mut Vm, this: Set, other: Set) -> Result<bool> {
    is_subset(vm, other, this)
}

#[ruby_method("Set", "proper_superset?", ">")]
fn is_proper_superset(vm: &mut Vm, this: Set, other: Set) -> Result<bool> {
    is_proper_subset(vm, other, this)
}

#[ruby_method("Set", "<=>")]
fn compare(vm: &mut Vm, this: Set, other: Value) -> Result<Option<i64>> {
    let Some(other) = Set::of(vm, other) else { return Ok(None) };
    let order = this.table.len().cmp(&other.table.len());
    let is_nested = if order.is_le() { is_subset(vm, this, other)? } else { is_subset(vm, other, this)? };
    Ok(is_nested.then_some(order as i64))
}
