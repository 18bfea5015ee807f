//! Turning Ruby's indices, counts and ranges into positions in a sequence. A span is a start and a count.

use monoruby_vm::{FromValue, Raised, Range, Result, Value, Vm};

/// A position from an index that counts from the end if it is negative. It may lie past the end.
#[inline]
pub(crate) fn position_in(index: i64, length: usize) -> Option<usize> {
    if index < 0 { length.checked_add_signed(index as isize) } else { Some(index as usize) }
}

/// What `[start, count]` selects, cut off at the end. `None` where that gives nil.
#[inline]
pub(crate) fn counted_span_in(start: i64, count: i64, length: usize) -> Option<(usize, usize)> {
    let start = position_in(start, length)?;
    Some((start, usize::try_from(count).ok()?.min(length.checked_sub(start)?)))
}

/// What `[range]` selects, cut off at the end. `None` where that gives nil.
#[inline]
pub(crate) fn span_in(vm: &mut Vm, range: Range, length: usize) -> Result<Option<(usize, usize)>> {
    let span = unbounded_span(vm, range.first(), range.last(), range.excludes_end(), length)?;
    Ok(span.and_then(|(start, count)| Some((start, count.min(length.checked_sub(start)?)))))
}

/// What `[range] =` replaces in a sequence that can grow, so the span may reach or start past the end.
pub(crate) fn growing_span_in(vm: &mut Vm, range: Range, length: usize) -> Result<(usize, usize)> {
    let span = unbounded_span(vm, range.first(), range.last(), range.excludes_end(), length)?;
    span.ok_or_else(|| out_of_range(vm, range.value()))
}

/// `None` if it starts before the sequence. An end that is nil stands for that end of the sequence.
#[inline]
pub(crate) fn unbounded_span(
    vm: &mut Vm,
    first: Value,
    last: Value,
    excludes_end: bool,
    length: usize,
) -> Result<Option<(usize, usize)>> {
    let first = if first.is_nil() { 0 } else { i64::from_value(vm, first)? };
    let end = match last.non_nil().map(|last| i64::from_value(vm, last)).transpose()? {
        Some(last) => (if last < 0 { last + length as i64 } else { last }).saturating_add(i64::from(!excludes_end)),
        None => length as i64,
    };
    Ok(position_in(first, length).map(|start| (start, (end.max(0) as usize).saturating_sub(start))))
}

/// The RangeError for a range that selects nothing.
#[cold]
pub(crate) fn out_of_range(vm: &mut Vm, range: Value) -> Raised {
    match vm.inspect(range) {
        Ok(shown) => vm.range_error(format!("{shown} out of range")),
        Err(raised) => raised,
    }
}
