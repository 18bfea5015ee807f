//! Arrays as sets, whose elements are told apart by `eql?`.

use monoruby_vm::{Array, FromValue, Hash, Result, Value, Vm, primitive, ruby_method};

use crate::collections::shared::MOST_RESERVED;

/// Up to this many elements are searched one by one, as in CRuby, where programs can tell because `hash` is not called.
const MAX_LINEAR: usize = 16;

#[derive(Clone, Copy)]
enum Members {
    Few(Array),
    Many(Hash),
}

impl Members {
    fn with_capacity(vm: &mut Vm, capacity: usize, few: bool) -> Result<Members> {
        if few {
            Array::with_capacity(vm, capacity).map(Members::Few)
        } else {
            Hash::with_capacity(vm, capacity).map(Members::Many)
        }
    }

    fn of(vm: &mut Vm, array: Array, few: bool) -> Result<Members> {
        if few {
            return Ok(Members::Few(array));
        }
        let hash = Hash::with_capacity(vm, array.len())?;
        array.iter().try_for_each(|element| hash.note(vm, element).map(drop))?;
        Ok(Members::Many(hash))
    }

    fn contains(self, vm: &mut Vm, value: Value) -> Result<bool> {
        match self {
            Members::Few(array) => any(vm, array, |vm, member| vm.is_eql(value, member)),
            Members::Many(hash) => Ok(hash.get(vm, value)?.is_some()),
        }
    }

    /// Whether the value is new.
    fn add(self, vm: &mut Vm, value: Value) -> Result<bool> {
        match self {
            Members::Few(_) if self.contains(vm, value)? => Ok(false),
            Members::Few(array) => array.push(vm, value).map(|()| true),
            Members::Many(hash) => hash.note(vm, value),
        }
    }
}

fn any(vm: &mut Vm, array: Array, test: impl Fn(&mut Vm, Value) -> Result<bool>) -> Result<bool> {
    for element in array.iter() {
        if test(vm, element)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn select(vm: &mut Vm, array: Array, keep: impl Fn(&mut Vm, Value) -> Result<bool>) -> Result<Array> {
    let kept = Array::new(vm);
    for element in array.iter() {
        vm.poll()?;
        if keep(vm, element)? {
            kept.push(vm, element)?;
        }
    }
    Ok(kept)
}

/// Applies `combine` to a copy of `array` and each of the others in turn.
fn fold(
    vm: &mut Vm,
    array: Array,
    others: &[Value],
    combine: fn(&mut Vm, Array, Array) -> Result<Array>,
) -> Result<Array> {
    others.iter().try_fold(array.copy(vm)?, |result, &other| {
        let other = Array::from_value(vm, other)?;
        combine(vm, result, other)
    })
}

#[ruby_method("Array", "-")]
fn subtract(vm: &mut Vm, this: Array, other: Array) -> Result<Array> {
    let unwanted = Members::of(vm, other, this.len().min(other.len()) <= MAX_LINEAR)?;
    select(vm, this, |vm, element| Ok(!unwanted.contains(vm, element)?))
}

#[ruby_method("Array", "difference")]
fn difference(vm: &mut Vm, this: Array, others: &[Value]) -> Result<Array> {
    fold(vm, this, others, subtract)
}

#[ruby_method("Array", "&")]
fn intersect(vm: &mut Vm, this: Array, other: Array) -> Result<Array> {
    let few = this.len().max(other.len()) <= MAX_LINEAR;
    let (wanted, seen) = (Members::of(vm, other, few)?, Members::Few(Array::new(vm)));
    select(vm, this, |vm, element| match wanted {
        Members::Few(_) => Ok(wanted.contains(vm, element)? && seen.add(vm, element)?),
        Members::Many(hash) => Ok(hash.remove(vm, element)?.is_some()),
    })
}

#[ruby_method("Array", "intersection")]
fn intersection(vm: &mut Vm, this: Array, others: &[Value]) -> Result<Array> {
    fold(vm, this, others, intersect)
}

#[ruby_method("Array", "intersect?")]
fn intersects(vm: &mut Vm, this: Array, other: Array) -> Result<bool> {
    let few = this.len().max(other.len()) <= MAX_LINEAR;
    let (probes, members) = if few || this.len() > other.len() { (this, other) } else { (other, this) };
    let members = Members::of(vm, members, few)?;
    any(vm, probes, |vm, element| members.contains(vm, element))
}

#[ruby_method("Array", "|")]
fn unite(vm: &mut Vm, this: Array, other: Value) -> Result<Array> {
    union(vm, this, &[other])
}

#[ruby_method("Array", "union")]
fn union(vm: &mut Vm, this: Array, others: &[Value]) -> Result<Array> {
    let all = fold(vm, this, others, |vm, all, other| all.concat(vm, other).map(|()| all))?;
    distinct(vm, all, all.len() <= MAX_LINEAR)
}

fn distinct(vm: &mut Vm, array: Array, few: bool) -> Result<Array> {
    let seen = Members::with_capacity(vm, array.len().min(MOST_RESERVED), few)?;
    select(vm, array, |vm, element| seen.add(vm, element))
}

/// The first of the elements that are alike.
#[primitive]
fn array_distinct(vm: &mut Vm, array: Array) -> Result<Array> {
    distinct(vm, array, array.len() <= 1)
}

/// Enters `key` in `seen`, and says whether it is new.
#[primitive]
fn array_note_key(vm: &mut Vm, seen: Hash, key: Value) -> Result<bool> {
    Ok(seen.position_or_insert(vm, key, Value::TRUE)?.is_none())
}
