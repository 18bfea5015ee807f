//! Where values and other ranges lie in relation to a range's ends.

use std::cmp::Ordering;

use monoruby_vm::{Range, Result, Value, Vm, primitive, ruby_method, sym};

use crate::collections::array::ordering_from;

/// `None` if the two cannot be compared.
#[inline]
fn order(vm: &mut Vm, left: Value, right: Value) -> Result<Option<Ordering>> {
    if let (Some(left), Some(right)) = (left.as_fixnum(), right.as_fixnum()) {
        return Ok(Some(left.cmp(&right)));
    }
    let answer = vm.send(left, sym!("<=>"), &[right])?;
    answer.non_nil().map(|answer| ordering_from(vm, answer, left, right)).transpose()
}

/// -1, 0 or 1. Values that cannot be compared give 2, which ends an ascending loop.
#[primitive]
fn range_order(vm: &mut Vm, left: Value, right: Value) -> Result<i64> {
    Ok(order(vm, left, right)?.map_or(2, |order| order as i64))
}

/// Whether a range from `low` to `high` would hold anything. Nil is unbounded.
#[inline]
fn reaches(vm: &mut Vm, low: Value, high: Value, excludes_high: bool) -> Result<bool> {
    if low.is_nil() || high.is_nil() {
        return Ok(true);
    }
    Ok(order(vm, low, high)?.is_some_and(|order| if excludes_high { order.is_lt() } else { order.is_le() }))
}

#[primitive]
fn range_covers_value(vm: &mut Vm, range: Range, value: Value) -> Result<bool> {
    let (first, last) = (range.first(), range.last());
    if !first.is_nil() && !order(vm, first, value)?.is_some_and(Ordering::is_le) {
        return Ok(false);
    }
    let is_inside = |order: Ordering| if range.excludes_end() { order.is_lt() } else { order.is_le() };
    Ok(last.is_nil() || order(vm, value, last)?.is_some_and(is_inside))
}

#[primitive]
fn range_covers_range(vm: &mut Vm, outer: Range, inner: Range) -> Result<bool> {
    if (inner.last().is_nil() && !outer.last().is_nil())
        || (inner.first().is_nil() && !outer.first().is_nil())
        || !reaches(vm, inner.first(), inner.last(), inner.excludes_end())?
        || (!inner.first().is_nil() && !range_covers_value(vm, outer, inner.first())?)
    {
        return Ok(false);
    }
    let ends = match (outer.last().is_nil(), inner.last().is_nil()) {
        (true, true) => Some(Ordering::Equal),
        (true, false) => Some(Ordering::Greater),
        _ => order(vm, outer.last(), inner.last())?,
    };
    match ends {
        None => Ok(false),
        Some(Ordering::Greater) => Ok(true),
        Some(Ordering::Equal) => Ok(inner.excludes_end() || !outer.excludes_end()),
        Some(Ordering::Less) if outer.excludes_end() || !inner.excludes_end() => Ok(false),
        // `inner` stops short of its end, perhaps far enough.
        Some(Ordering::Less) => match vm.send(inner.value(), sym!("max"), &[]) {
            Ok(max) => Ok(!max.is_nil() && order(vm, outer.last(), max)?.is_some_and(Ordering::is_ge)),
            Err(raised) => vm.rescue(raised, vm.classes.type_error).map(|_| false),
        },
    }
}

#[ruby_method("Range", "overlap?")]
fn overlaps(vm: &mut Vm, this: Range, other: Range) -> Result<bool> {
    for (low, high) in [(other, this), (this, other), (this, this), (other, other)] {
        if !reaches(vm, low.first(), high.last(), high.excludes_end())? {
            return Ok(false);
        }
    }
    let (one, another) = match (this.first().is_nil(), other.first().is_nil()) {
        (false, false) => (this.first(), other.first()),
        (true, true) => (this.last(), other.last()),
        _ => return Ok(true),
    };
    Ok(one.is_nil() || another.is_nil() || order(vm, one, another)?.is_some())
}
