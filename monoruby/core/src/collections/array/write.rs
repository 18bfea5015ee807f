//! Storing, inserting and removing elements.

use monoruby_vm::{Array, Conversion, FromValue, Raised, Result, Value, Vm, primitive, ruby_method};

use super::read::{first, last, selected_span};
use crate::collections::range::{growing_span_in, position_in};

#[cold]
fn too_small(vm: &mut Vm, index: i64, minimum: usize) -> Raised {
    vm.index_error(format!("index {index} too small for array; minimum: -{minimum}"))
}

fn check_room(vm: &mut Vm, index: usize, count: usize) -> Result<()> {
    if index.saturating_add(count) > Array::MAX_LENGTH {
        return Err(vm.index_error(format!("index {index} too big")));
    }
    Ok(())
}

#[inline]
pub(super) fn store(vm: &mut Vm, array: Array, index: i64, value: Value) -> Result<()> {
    vm.check_frozen(array)?;
    let position = position_in(index, array.len()).ok_or_else(|| too_small(vm, index, array.len()))?;
    check_room(vm, position, 1)?;
    array.set(vm, position, value)
}

/// Makes `start` a place where `count` elements can be inserted.
fn pad_to(vm: &mut Vm, array: Array, start: usize, count: usize) -> Result<()> {
    vm.check_frozen(array)?;
    if start > array.len() {
        check_room(vm, start, count)?;
        array.resize(vm, start, Value::NIL)?;
    }
    Ok(())
}

#[ruby_method("Array", "[]=", intrinsic = ArraySet)]
fn set(vm: &mut Vm, this: Array, index: Value, count: Option<Value>, value: Value) -> Result<Value> {
    vm.check_frozen(this)?;
    let (start, count) = match (index.as_range(), count) {
        (Some(range), None) => growing_span_in(vm, range, this.len())?,
        (None, None) => {
            let index = i64::from_value(vm, index)?;
            return store(vm, this, index, value).map(|()| value);
        }
        (_, Some(count)) => {
            let (index, count) = (i64::from_value(vm, index)?, i64::from_value(vm, count)?);
            let count = usize::try_from(count).map_err(|_| vm.index_error(format!("negative length ({count})")))?;
            (position_in(index, this.len()).ok_or_else(|| too_small(vm, index, this.len()))?, count)
        }
    };
    let replacement = match vm.try_convert(value, Conversion::TO_ARY)? {
        Some(array) if array == this => this.copy(vm)?,
        Some(array) => array,
        None => Array::of(vm, [value]),
    };
    pad_to(vm, this, start, replacement.len())?;
    this.splice_array(vm, start, count, replacement).map(|()| value)
}

#[ruby_method("Array", "<<", intrinsic = ArrayAppend)]
fn append(vm: &mut Vm, this: Array, value: Value) -> Result<Array> {
    vm.check_frozen(this)?;
    this.push(vm, value).map(|()| this)
}

#[ruby_method("Array", "push", "append", intrinsic = ArrayAppend)]
fn push(vm: &mut Vm, this: Array, values: &[Value]) -> Result<Array> {
    vm.check_frozen(this)?;
    this.extend_from_slice(vm, values).map(|()| this)
}

#[ruby_method("Array", "unshift", "prepend")]
fn unshift(vm: &mut Vm, this: Array, values: &[Value]) -> Result<Array> {
    vm.check_frozen(this)?;
    this.splice(vm, 0, 0, values).map(|()| this)
}

#[ruby_method("Array", "insert")]
fn insert(vm: &mut Vm, this: Array, index: Value, values: &[Value]) -> Result<Array> {
    vm.check_frozen(this)?;
    let index = i64::from_value(vm, index)?;
    if !values.is_empty() {
        let places = this.len() + 1;
        let start = position_in(index, places).ok_or_else(|| too_small(vm, index, places))?;
        pad_to(vm, this, start, values.len())?;
        this.splice(vm, start, 0, values)?;
    }
    Ok(this)
}

#[ruby_method("Array", "concat")]
fn concat(vm: &mut Vm, this: Array, others: &[Value]) -> Result<Array> {
    vm.check_frozen(this)?;
    let tail = if let &[other] = others {
        Array::from_value(vm, other)?
    } else {
        // One of them may be this array, which counts as it was before the call.
        let tail = Array::new(vm);
        for &other in others {
            let other = Array::from_value(vm, other)?;
            tail.concat(vm, other)?;
        }
        tail
    };
    vm.check_frozen(this)?;
    this.concat(vm, tail).map(|()| this)
}

#[ruby_method("Array", "pop", intrinsic = ArrayPop)]
fn pop(vm: &mut Vm, this: Array, count: Option<i64>) -> Result<Value> {
    vm.check_frozen(this)?;
    let removed = last(vm, this, count)?;
    this.truncate(this.len().saturating_sub(count.unwrap_or(1) as usize));
    Ok(removed)
}

#[ruby_method("Array", "shift")]
fn shift(vm: &mut Vm, this: Array, count: Option<i64>) -> Result<Value> {
    vm.check_frozen(this)?;
    let removed = first(vm, this, count)?;
    this.drop_front(count.unwrap_or(1) as usize);
    Ok(removed)
}

#[ruby_method("Array", "delete_at")]
fn delete_at(vm: &mut Vm, this: Array, index: i64) -> Result<Value> {
    let Some(position) = position_in(index, this.len()).filter(|&position| position < this.len()) else {
        return Ok(Value::NIL);
    };
    vm.check_frozen(this)?;
    let removed = this.at(index);
    this.splice(vm, position, 1, &[]).map(|()| removed)
}

#[ruby_method("Array", "slice!")]
fn remove_slice(vm: &mut Vm, this: Array, index: Value, count: Option<Value>) -> Result<Value> {
    vm.check_frozen(this)?;
    if count.is_none() && index.as_range().is_none() {
        let index = i64::from_value(vm, index)?;
        return delete_at(vm, this, index);
    }
    let Some((start, count)) = selected_span(vm, this, index, count)? else { return Ok(Value::NIL) };
    let removed = this.copy_range(vm, start..start + count)?;
    this.splice(vm, start, count, &[]).map(|()| removed.value())
}

#[ruby_method("Array", "clear")]
fn clear(vm: &mut Vm, this: Array) -> Result<Array> {
    vm.check_frozen(this)?;
    this.clear();
    Ok(this)
}

#[ruby_method("Array", "replace")]
#[ruby_method("Array", "initialize_copy", private)]
fn replace(vm: &mut Vm, this: Array, other: Value) -> Result<Array> {
    vm.check_frozen(this)?;
    let other = Array::from_value(vm, other)?;
    vm.check_frozen(this)?;
    this.replace(vm, other).map(|()| this)
}

/// As `replace`, but the array shares nothing afterwards, since it is likely to be written again.
#[primitive("array_replace")]
pub(super) fn overwrite(vm: &mut Vm, array: Array, other: Array) -> Result<Array> {
    vm.check_frozen(array)?;
    array.splice_array(vm, 0, array.len(), other).map(|()| array)
}

/// The positions that `fill` covers. The array grows to hold them.
fn prepare_fill(vm: &mut Vm, array: Array, start: Value, count: Value) -> Result<std::ops::Range<usize>> {
    let (start, count) = match start.as_range() {
        Some(range) if count.is_nil() => growing_span_in(vm, range, array.len())?,
        _ => {
            let start = if start.is_nil() { 0 } else { i64::from_value(vm, start)? };
            let start = position_in(start, array.len()).unwrap_or(0);
            let count = if count.is_nil() { array.len() as i64 - start as i64 } else { i64::from_value(vm, count)? };
            (start, count.max(0) as usize)
        }
    };
    vm.check_frozen(array)?;
    if count == 0 {
        return Ok(0..0);
    }
    let end = start.saturating_add(count);
    if end > Array::MAX_LENGTH {
        return Err(vm.argument_error("argument too big"));
    }
    array.resize(vm, end.max(array.len()), Value::NIL)?;
    Ok(start..end)
}

#[primitive]
fn array_fill(vm: &mut Vm, array: Array, value: Value, start: Value, count: Value) -> Result<Array> {
    let positions = prepare_fill(vm, array, start, count)?;
    array.slice_mut(vm, positions)?.fill(value);
    Ok(array)
}

/// Where `fill` with a block starts and ends.
#[primitive]
fn array_fill_bounds(vm: &mut Vm, array: Array, start: Value, count: Value) -> Result<Array> {
    let positions = prepare_fill(vm, array, start, count)?;
    Ok(Array::of(vm, [positions.start, positions.end].map(|position| Value::fixnum(position as i64))))
}
