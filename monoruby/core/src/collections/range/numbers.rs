//! The arithmetic behind listing, stepping through and searching ranges of numbers.

use monoruby_vm::{Array, Range, Result, Value, Vm, primitive};

use crate::collections::array::has_builtin_each;

fn fixnum_count(range: Range) -> Option<usize> {
    let difference = range.last().as_fixnum()? - range.first().as_fixnum()?;
    Some(difference.saturating_add(i64::from(!range.excludes_end())).max(0) as usize)
}

/// The elements if both ends are fixnums, and otherwise nil.
#[primitive]
fn range_fixnums(vm: &mut Vm, range: Range) -> Result<Option<Array>> {
    let (Some(first), Some(count)) = (range.first().as_fixnum(), fixnum_count(range)) else { return Ok(None) };
    Array::from_fn(vm, count, |index| Value::fixnum(first + index as i64)).map(Some)
}

/// How many of `first`, `first + step`, `first + 2 * step`... do not pass `last`. A term that misses `last` only by
/// rounding counts as hitting it.
#[primitive]
fn range_float_step_count(_vm: &Vm, first: f64, last: f64, step: f64, excludes_end: bool) -> f64 {
    if step == 0.0 {
        return f64::INFINITY;
    }
    if step.is_infinite() {
        return f64::from(if step > 0.0 { first <= last } else { first >= last });
    }
    let steps = (last - first) / step;
    let rounding = ((first.abs() + last.abs() + (last - first).abs()) / step.abs() * f64::EPSILON).min(0.5);
    if steps.is_nan() || steps < 0.0 || (excludes_end && steps == 0.0) {
        return 0.0;
    }
    if !excludes_end {
        return (steps + rounding).floor() + 1.0;
    }
    let count = if steps < 1.0 { 1.0 } else { (steps - rounding).floor() + 1.0 };
    let next = count * step + first;
    count + f64::from(if first < last { next < last } else { next > last })
}

/// The float's position among all floats, so that bisecting integers bisects floats.
#[primitive]
fn range_float_rank(_vm: &Vm, number: f64) -> i64 {
    let magnitude = number.abs().to_bits() as i64;
    if number < 0.0 { -magnitude } else { magnitude }
}

#[primitive]
fn range_float_at_rank(_vm: &Vm, rank: i64) -> f64 {
    f64::from_bits(rank.unsigned_abs()).copysign(rank as f64)
}

#[primitive]
fn range_to_float(_vm: &Vm, number: f64) -> f64 {
    number
}

/// An empty Array with room for a result for each element. Nil unless the builtin `each` would count through fixnums.
#[primitive]
fn range_array_for_each(vm: &mut Vm, range: Range) -> Result<Option<Array>> {
    // The block may break out of a huge range long before its end.
    const MOST_RESERVED: usize = 1 << 22;
    let count = fixnum_count(range).filter(|_| has_builtin_each(vm, range.value()));
    count.map(|count| Array::with_capacity(vm, count.min(MOST_RESERVED))).transpose()
}
