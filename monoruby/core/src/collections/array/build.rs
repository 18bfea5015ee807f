//! Making arrays.

use monoruby_vm::{Array, Class, Conversion, FromValue, Result, Value, Vm, primitive, ruby_method};

use super::{non_negative, write};

#[ruby_method("Array", "[]", singleton)]
fn of(vm: &mut Vm, class: Class, elements: &[Value]) -> Result<Array> {
    let array = Array::with_class(vm, class);
    array.extend_from_slice(vm, elements).map(|()| array)
}

#[ruby_method("Array", "try_convert", singleton)]
fn try_convert(vm: &mut Vm, _class: Value, value: Value) -> Result<Option<Array>> {
    vm.try_convert(value, Conversion::TO_ARY)
}

/// Empties `array` and returns how many elements it is to get. It has room for them. If `size` may be an array and
/// is one, its elements are copied and the answer is `None`.
#[primitive]
fn array_prepare(vm: &mut Vm, array: Array, size: Value, may_be_array: bool) -> Result<Option<usize>> {
    vm.check_frozen(array)?;
    if may_be_array
        && !size.is_fixnum()
        && let Some(other) = vm.try_convert(size, Conversion::TO_ARY)?
    {
        return write::overwrite(vm, array, other).map(|_| None);
    }
    let size = i64::from_value(vm, size)?;
    let size = non_negative(vm, size, "negative array size")?;
    array.truncate(0);
    array.reserve(vm, size)?;
    Ok(Some(size))
}

#[primitive]
fn array_initialize(vm: &mut Vm, array: Array, size: Value, may_be_array: bool, filler: Value) -> Result<Array> {
    if let Some(size) = array_prepare(vm, array, size, may_be_array)? {
        array.resize(vm, size, filler)?;
    }
    Ok(array)
}

#[ruby_method("Array", "+")]
fn add(vm: &mut Vm, this: Array, other: Array) -> Result<Array> {
    Array::joining(vm, [(this, 0..this.len()), (other, 0..other.len())])
}

#[ruby_method("Array", "transpose")]
fn transpose(vm: &mut Vm, this: Array) -> Result<Array> {
    let rows = Array::with_capacity(vm, this.len())?;
    let mut width = None;
    for row in this.iter() {
        let row = Array::from_value(vm, row)?;
        let expected = *width.get_or_insert(row.len());
        if row.len() != expected {
            return Err(vm.index_error(format!("element size differs ({} should be {expected})", row.len())));
        }
        rows.push(vm, row.value())?;
    }
    columns(vm, rows, width.unwrap_or(0))
}

/// The first `count` columns of an array of arrays. Short rows give nil.
fn columns(vm: &mut Vm, rows: Array, count: usize) -> Result<Array> {
    let columns = Array::with_capacity(vm, count)?;
    for index in 0..count {
        let column = array_column(vm, rows, index as i64)?;
        columns.push(vm, column.value())?;
        vm.poll()?;
    }
    Ok(columns)
}

#[primitive]
fn array_column(vm: &mut Vm, rows: Array, index: i64) -> Result<Array> {
    Array::from_fn(vm, rows.len(), |row| {
        rows.get(row).and_then(Value::as_array).map_or(Value::NIL, |row| row.at(index))
    })
}

#[primitive]
fn array_columns(vm: &mut Vm, rows: Array, count: i64) -> Result<Array> {
    columns(vm, rows, count as usize)
}

/// Every way to take one element from each list, the last list varying fastest.
#[primitive]
fn array_product(vm: &mut Vm, lists: Array) -> Result<Array> {
    let list = |at: usize| lists.get(at).and_then(Value::as_array);
    let lengths = || (0..lists.len()).filter_map(list).map(Array::len);
    if lengths().any(|length| length == 0) {
        return Ok(Array::new(vm));
    }
    let count = lengths().try_fold(1_i64, |count, length| count.checked_mul(length as i64));
    let count = count.ok_or_else(|| vm.range_error("too big to product"))? as usize;
    let tuples = Array::with_capacity(vm, count)?;
    for number in 0..count {
        let mut period = count;
        let tuple = Array::from_fn(vm, lists.len(), |at| {
            list(at).map_or(Value::NIL, |list| {
                period /= list.len();
                list.at((number / period % list.len()) as i64)
            })
        })?;
        tuples.push(vm, tuple.value())?;
        vm.poll()?;
    }
    Ok(tuples)
}
