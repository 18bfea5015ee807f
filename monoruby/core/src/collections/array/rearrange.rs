//! The same elements in another arrangement.

use monoruby_vm::{Array, Conversion, FromValue, Result, ShapeId, Value, Vm, primitive, ruby_method};

#[ruby_method("Array", "reverse")]
fn reversed(vm: &mut Vm, this: Array) -> Result<Array> {
    this.reversed(vm)
}

#[ruby_method("Array", "reverse!")]
fn reverse(vm: &mut Vm, this: Array) -> Result<Array> {
    vm.check_frozen(this)?;
    this.slice_mut(vm, 0..this.len())?.reverse();
    Ok(this)
}

#[ruby_method("Array", "rotate")]
fn rotated(vm: &mut Vm, this: Array, count: Option<i64>) -> Result<Array> {
    let pivot = count.unwrap_or(1).checked_rem_euclid(this.len() as i64).unwrap_or(0) as usize;
    Array::joining(vm, [(this, pivot..this.len()), (this, 0..pivot)])
}

#[ruby_method("Array", "rotate!", intrinsic = ArrayRotate)]
fn rotate(vm: &mut Vm, this: Array, count: Option<i64>) -> Result<Array> {
    vm.check_frozen(this)?;
    if let Some(count) = count.unwrap_or(1).checked_rem_euclid(this.len() as i64) {
        this.slice_mut(vm, 0..this.len())?.rotate_left(count as usize);
    }
    Ok(this)
}

#[ruby_method("Array", "compact")]
fn compacted(vm: &mut Vm, this: Array) -> Result<Array> {
    this.without_nils(vm)
}

#[ruby_method("Array", "compact!")]
fn compact(vm: &mut Vm, this: Array) -> Result<Option<Array>> {
    vm.check_frozen(this)?;
    let length = this.len();
    let elements = this.slice_mut(vm, 0..length)?;
    let mut kept = 0;
    for index in 0..length {
        let element = elements[index];
        elements[kept] = element;
        kept += usize::from(!element.is_nil());
    }
    this.truncate(kept);
    Ok((kept < length).then_some(this))
}

/// The flat elements, and whether any element was an array.
fn flatten_to(vm: &mut Vm, array: Array, depth: Option<Value>) -> Result<(Array, bool)> {
    let depth = depth.and_then(Value::non_nil).map_or(Ok(-1), |depth| i64::from_value(vm, depth))?;
    let flat = Array::with_capacity(vm, array.len())?;
    // The arrays that enclose `current`, each followed by the index to go on from.
    let enclosing = Array::new(vm);
    let (mut current, mut index, mut nested) = (array, 0, false);
    // Asking each number, symbol or string for `to_ary` would be most of the work.
    let mut scalar_shape = None;
    loop {
        let Some(element) = current.get(index) else {
            let outer_index = enclosing.pop().and_then(Value::as_fixnum);
            let Some(outer) = enclosing.pop().and_then(Value::as_array) else { return Ok((flat, nested)) };
            (current, index) = (outer, outer_index.unwrap_or_default() as usize);
            continue;
        };
        index += 1;
        let level = enclosing.len() / 2;
        if level as i64 == depth || scalar_shape == Some(element.shape()) {
            flat.push(vm, element)?;
        } else if let Some(inner) = vm.try_convert(element, Conversion::TO_ARY)? {
            enclosing.extend_from_slice(vm, &[current.value(), Value::fixnum(index as i64)])?;
            // An endless descent repeats itself, so sooner or later it meets the array that is halfway down.
            if depth < 0 && enclosing.get(level / 2 * 2) == Some(inner.value()) {
                return Err(vm.argument_error("tried to flatten recursive array"));
            }
            (current, index, nested) = (inner, 0, true);
            vm.poll()?;
        } else {
            if !element.is_heap() || element.shape() == ShapeId::STRING {
                scalar_shape = Some(element.shape());
            }
            flat.push(vm, element)?;
        }
    }
}

#[ruby_method("Array", "flatten")]
fn flattened(vm: &mut Vm, this: Array, depth: Option<Value>) -> Result<Array> {
    Ok(flatten_to(vm, this, depth)?.0)
}

#[ruby_method("Array", "flatten!")]
fn flatten(vm: &mut Vm, this: Array, depth: Option<Value>) -> Result<Option<Array>> {
    vm.check_frozen(this)?;
    let (flat, nested) = flatten_to(vm, this, depth)?;
    nested.then(|| super::write::overwrite(vm, this, flat)).transpose()
}

/// The elements at the first `count` of `indices`.
#[primitive]
fn array_pick(vm: &mut Vm, array: Array, indices: Array, count: i64) -> Result<Array> {
    Array::from_fn(vm, count as usize, |at| indices.at(at as i64).as_fixnum().map(|index| array.at(index)).into())
}

/// Moves the first `count` of `indices` on to their next arrangement, if there is one. The rest stay ascending.
#[primitive]
fn array_next_permutation(vm: &mut Vm, indices: Array, count: i64) -> Result<bool> {
    let indices = indices.slice_mut(vm, 0..indices.len())?;
    indices[count as usize..].reverse();
    let Some(pivot) = indices.windows(2).rposition(|pair| pair[0].bits() < pair[1].bits()) else { return Ok(false) };
    let larger = indices[pivot + 1..].partition_point(|index| index.bits() > indices[pivot].bits());
    indices.swap(pivot, pivot + larger);
    indices[pivot + 1..].reverse();
    Ok(true)
}
