//! Reading elements and slices.

use monoruby_vm::{Array, FromValue, Result, Value, Vm, primitive, ruby_method, sym};

use super::non_negative;
use crate::collections::range::{counted_span_in, growing_span_in, out_of_range, span_in, unbounded_span};
use crate::collections::shared::dig_into;

#[ruby_method("Array", "length", "size", intrinsic = ArrayLength)]
fn length(_vm: &Vm, this: Array) -> usize {
    this.len()
}

#[ruby_method("Array", "empty?", intrinsic = ArrayIsEmpty)]
fn is_empty(_vm: &Vm, this: Array) -> bool {
    this.is_empty()
}

#[ruby_method("Array", "at", intrinsic = ArrayGet)]
fn at(_vm: &Vm, this: Array, index: i64) -> Value {
    this.at(index)
}

#[ruby_method("Array", "[]", "slice", intrinsic = ArrayGet)]
fn slice(vm: &mut Vm, this: Array, index: Value, count: Option<Value>) -> Result<Value> {
    if count.is_none() && index.as_range().is_none() {
        if let Some(step) = step_of_sequence(vm, index) {
            return stepped_slice(vm, this, index, step).map(Value::from);
        }
        return Ok(this.at(i64::from_value(vm, index)?));
    }
    let span = selected_span(vm, this, index, count)?;
    Ok(span.map(|(start, count)| this.copy_range(vm, start..start + count)).transpose()?.into())
}

/// What a range, or a start and a count, select. A lone index selects one element.
#[inline]
pub(super) fn selected_span(
    vm: &mut Vm,
    array: Array,
    index: Value,
    count: Option<Value>,
) -> Result<Option<(usize, usize)>> {
    if let (Some(range), None) = (index.as_range(), count) {
        let span = span_in(vm, range, array.len())?;
        return Ok(span.filter(|&(start, _)| start <= array.len()));
    }
    let start = i64::from_value(vm, index)?;
    let count = count.map_or(Ok(1), |count| i64::from_value(vm, count))?;
    Ok(counted_span_in(start, count, array.len()))
}

/// The step, if this is an `Enumerator::ArithmeticSequence`.
#[inline]
fn step_of_sequence(vm: &mut Vm, index: Value) -> Option<Value> {
    index.as_object().and_then(|_| vm.ivar(index, sym!("%sequence_step")))
}

#[cold]
fn stepped_slice(vm: &mut Vm, array: Array, sequence: Value, step: Value) -> Result<Option<Array>> {
    let step = i64::from_value(vm, step)?;
    let [mut first, mut last, excludes_end] =
        [sym!("%begin"), sym!("%end"), sym!("%exclude_end")].map(|name| vm.ivar(sequence, name).unwrap_or_default());
    let mut excludes_end = excludes_end.is_truthy();
    if step < 0 {
        if excludes_end && !last.is_nil() {
            let after = i64::from_value(vm, last)?.saturating_add(1);
            (last, excludes_end) = (vm.integer(after), false);
        }
        (first, last) = (last, first);
    }
    let span = unbounded_span(vm, first, last, excludes_end, array.len())?;
    let (length, stride) = (array.len(), step.unsigned_abs() as usize);
    let (start, count) = match span {
        Some((start, count)) if start <= length && (stride <= 1 || count <= length) => {
            (start, count.min(length - start))
        }
        _ if stride > 1 => return Err(out_of_range(vm, sequence)),
        _ => return Ok(None),
    };
    if stride == 0 {
        return Err(vm.argument_error("slice step cannot be zero"));
    }
    let offset = |index: usize| if step > 0 { index * stride } else { count - 1 - index * stride };
    Array::from_fn(vm, count.div_ceil(stride), |index| array.at((start + offset(index)) as i64)).map(Some)
}

#[ruby_method("Array", "first", intrinsic = ArrayFirst)]
pub(super) fn first(vm: &mut Vm, this: Array, count: Option<i64>) -> Result<Value> {
    let Some(count) = count else { return Ok(this.at(0)) };
    let count = non_negative(vm, count, "negative array size")?;
    this.copy_range(vm, 0..count).map(Value::from)
}

#[ruby_method("Array", "last", intrinsic = ArrayLast)]
pub(super) fn last(vm: &mut Vm, this: Array, count: Option<i64>) -> Result<Value> {
    let Some(count) = count else { return Ok(this.at(-1)) };
    let count = non_negative(vm, count, "negative array size")?;
    this.copy_range(vm, this.len().saturating_sub(count)..this.len()).map(Value::from)
}

#[ruby_method("Array", "take")]
fn take(vm: &mut Vm, this: Array, count: i64) -> Result<Array> {
    let count = non_negative(vm, count, "attempt to take negative size")?;
    this.copy_range(vm, 0..count)
}

#[ruby_method("Array", "drop")]
fn drop(vm: &mut Vm, this: Array, count: i64) -> Result<Array> {
    let count = non_negative(vm, count, "attempt to drop negative size")?;
    this.copy_range(vm, count..this.len())
}

#[ruby_method("Array", "values_at")]
fn values_at(vm: &mut Vm, this: Array, selectors: &[Value]) -> Result<Array> {
    let values = Array::with_capacity(vm, selectors.len())?;
    for &selector in selectors {
        if let Some(range) = selector.as_range() {
            let (start, count) = growing_span_in(vm, range, this.len())?;
            let padded_length = values.len().saturating_add(count);
            let present = this.copy_range(vm, start..start.saturating_add(count))?;
            values.concat(vm, present)?;
            values.resize(vm, padded_length, Value::NIL)?;
        } else {
            let index = i64::from_value(vm, selector)?;
            values.push(vm, this.at(index))?;
        }
    }
    Ok(values)
}

#[primitive]
fn array_index_error(vm: &mut Vm, array: Array, index: i64) -> Result<()> {
    let length = array.len() as i64;
    Err(vm.index_error(format!("index {index} outside of array bounds: {}...{length}", -length)))
}

#[ruby_method("Array", "dig")]
fn dig(vm: &mut Vm, this: Array, index: i64, rest: &[Value]) -> Result<Value> {
    dig_into(vm, this.at(index), rest)
}

#[ruby_method("Array", "to_a")]
fn to_a(vm: &mut Vm, this: Array) -> Result<Array> {
    if vm.real_class_of(this.value()) == vm.classes.array { Ok(this) } else { this.copy(vm) }
}

#[ruby_method("Array", "to_ary", "deconstruct", intrinsic = Itself)]
fn to_ary(_vm: &Vm, this: Value) -> Value {
    this
}
