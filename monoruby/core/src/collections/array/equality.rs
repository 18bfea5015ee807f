//! Comparing whole arrays, and looking for an element.

use monoruby_vm::{Array, Conversion, Result, ShapeId, Symbol, Value, Vm, primitive, ruby_method, sym};

/// Whether no operation on the value can lead back to an array that holds it.
#[inline]
pub(crate) fn is_leaf(value: Value) -> bool {
    !value.is_heap() || matches!(value.shape(), ShapeId::STRING | ShapeId::FLOAT)
}

/// The first answer that `differ` gives for a pair of elements from `start` on. Arrays that are already being compared have none.
#[inline]
fn first_difference<T>(
    vm: &mut Vm,
    operation: Symbol,
    left: Array,
    right: Array,
    start: usize,
    differ: impl Fn(&mut Vm, Value, Value) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let mut pairs = (start..).map_while(|index| left.get(index).zip(right.get(index))).peekable();
    while let Some((one, other)) = pairs.next_if(|&(one, _)| is_leaf(one)) {
        if let Some(difference) = differ(vm, one, other)? {
            return Ok(Some(difference));
        }
    }
    if pairs.peek().is_none() {
        return Ok(None);
    }
    let rest = |vm: &mut Vm| pairs.find_map(|(one, other)| differ(vm, one, other).transpose()).transpose();
    Ok(vm.guard_recursion(operation, left.value(), right.value(), rest)?.flatten())
}

#[inline]
fn all_pairs(
    vm: &mut Vm,
    operation: Symbol,
    left: Array,
    right: Array,
    agree: impl Fn(&mut Vm, Value, Value) -> Result<bool>,
) -> Result<bool> {
    if left == right || left.len() != right.len() {
        return Ok(left == right);
    }
    let identical = left.as_slice(vm).iter().zip(right.as_slice(vm)).take_while(|(one, other)| one == other).count();
    let differ = |vm: &mut Vm, one, other| Ok((!agree(vm, one, other)?).then_some(()));
    Ok(first_difference(vm, operation, left, right, identical, differ)?.is_none() && left.len() == right.len())
}

#[ruby_method("Array", "==")]
fn equal(vm: &mut Vm, this: Array, other: Value) -> Result<bool> {
    match other.as_array() {
        Some(other) => all_pairs(vm, sym!("=="), this, other, Vm::is_equal),
        None => Ok(vm.responds_to(other, sym!("to_ary"), false)? && vm.is_equal(other, this.value())?),
    }
}

#[ruby_method("Array", "eql?")]
fn is_eql(vm: &mut Vm, this: Array, other: Value) -> Result<bool> {
    other.as_array().map_or(Ok(false), |other| all_pairs(vm, sym!("eql?"), this, other, Vm::is_eql))
}

#[ruby_method("Array", "<=>")]
fn compare(vm: &mut Vm, this: Array, other: Value) -> Result<Value> {
    let Some(other) = vm.try_convert(other, Conversion::TO_ARY)? else { return Ok(Value::NIL) };
    let differ = |vm: &mut Vm, one: Value, other: Value| {
        let order = match (one.as_fixnum(), other.as_fixnum()) {
            (Some(one), Some(other)) => Value::fixnum(one.cmp(&other) as i64),
            _ => vm.send(one, sym!("<=>"), &[other])?,
        };
        Ok((order != Value::fixnum(0)).then_some(order))
    };
    let order = if this == other { None } else { first_difference(vm, sym!("<=>"), this, other, 0, differ)? };
    Ok(order.unwrap_or_else(|| Value::fixnum(this.len().cmp(&other.len()) as i64)))
}

#[ruby_method("Array", "hash")]
fn hash(vm: &mut Vm, this: Array) -> Result<Value> {
    let combine = |vm: &mut Vm| {
        this.iter().try_fold(this.len() as u64, |hash, element| {
            let element = vm.hash_of(element)?;
            Ok(vm.hash_word(hash.rotate_left(5) ^ element))
        })
    };
    let hash = if this.iter().all(is_leaf) { combine(vm)? } else { hash_container(vm, this.value(), combine)? };
    Ok(Value::fixnum(hash as i64 >> 1))
}

/// Finds the elements that are `==` to one value.
struct Matcher {
    wanted: Value,
    /// Values of this shape are known to be equal only if identical, or for strings if their text is.
    plain_shape: Option<ShapeId>,
}

impl Matcher {
    fn new(vm: &mut Vm, wanted: Value) -> Matcher {
        let is_plain = wanted.is_fixnum()
            || ((wanted.as_symbol().is_some() || wanted.shape() == ShapeId::STRING)
                && vm.method_of(wanted, sym!("==")).is_some_and(|method| method.is_builtin()));
        Matcher { wanted, plain_shape: is_plain.then(|| wanted.shape()) }
    }

    #[inline]
    fn matches(&self, vm: &mut Vm, element: Value) -> Result<bool> {
        if Some(element.shape()) != self.plain_shape {
            return vm.is_equal(element, self.wanted);
        }
        Ok(match (element.as_string(), self.wanted.as_string()) {
            (Some(one), Some(other)) => one.equals(other),
            _ => element == self.wanted,
        })
    }
}

#[primitive]
fn array_index(vm: &mut Vm, array: Array, wanted: Value) -> Result<Option<usize>> {
    let matcher = Matcher::new(vm, wanted);
    // Other fixnums are the usual neighbours of a fixnum, and none of them can be equal to it.
    let is_other_fixnum = |element: &&Value| element.bits() & wanted.bits() & 1 == 1 && **element != wanted;
    let mut index = array.as_slice(vm).iter().take_while(is_other_fixnum).count();
    while let Some(element) = array.get(index) {
        if matcher.matches(vm, element)? {
            return Ok(Some(index));
        }
        index += 1;
    }
    Ok(None)
}

#[primitive]
fn array_rindex(vm: &mut Vm, array: Array, wanted: Value) -> Result<Option<usize>> {
    let matcher = Matcher::new(vm, wanted);
    let mut end = array.len();
    while let Some(index) = end.min(array.len()).checked_sub(1) {
        if matcher.matches(vm, array.at(index as i64))? {
            return Ok(Some(index));
        }
        end = index;
    }
    Ok(None)
}

#[primitive]
fn array_count(vm: &mut Vm, array: Array, wanted: Value) -> Result<usize> {
    let matcher = Matcher::new(vm, wanted);
    array.iter().map(|element| matcher.matches(vm, element).map(usize::from)).sum()
}

#[ruby_method("Array", "include?")]
fn includes(vm: &mut Vm, this: Array, wanted: Value) -> Result<bool> {
    Ok(array_index(vm, this, wanted)?.is_some())
}

/// Removes every element equal to `unwanted`. The last one removed is the answer, or `missing` if there is none.
#[primitive]
fn array_delete(vm: &mut Vm, array: Array, unwanted: Value, missing: Value) -> Result<Value> {
    let matcher = Matcher::new(vm, unwanted);
    let (mut kept, mut removed) = (0, None);
    for element in array.iter() {
        if matcher.matches(vm, element)? {
            vm.check_frozen(array)?;
            removed = Some(element);
            continue;
        }
        if removed.is_some() {
            array.set(vm, kept, element)?;
        }
        kept += 1;
    }
    array.truncate(kept);
    Ok(removed.unwrap_or(missing))
}

fn row_with(vm: &mut Vm, rows: Array, column: usize, wanted: Value) -> Result<Option<Array>> {
    for row in rows.iter() {
        if let Some(row) = vm.try_convert(row, Conversion::TO_ARY)?
            && let Some(element) = row.get(column)
            && vm.is_equal(element, wanted)?
        {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

#[ruby_method("Array", "assoc")]
fn assoc(vm: &mut Vm, this: Array, key: Value) -> Result<Option<Array>> {
    row_with(vm, this, 0, key)
}

#[ruby_method("Array", "rassoc")]
fn rassoc(vm: &mut Vm, this: Array, value: Value) -> Result<Option<Array>> {
    row_with(vm, this, 1, value)
}

#[derive(Clone, Copy, Default)]
struct Progress {
    depth: usize,
    met_cycle: bool,
}

/// By fiber, since another may run while one is inside a container.
#[derive(Default)]
struct Hashing(hashbrown::HashMap<Value, Progress>);

impl monoruby_vm::NativeData for Hashing {}

/// Runs `combine`, which hashes the contents of `container`. Structures that differ only in how far a cycle is
/// unrolled are `eql?`, so all that hold a cycle get one hash.
pub(crate) fn hash_container(
    vm: &mut Vm,
    container: Value,
    combine: impl FnOnce(&mut Vm) -> Result<u64>,
) -> Result<u64> {
    let fiber = vm.current_fiber().value();
    let progress = vm.state::<Hashing>().0.entry(fiber).or_default();
    if progress.met_cycle {
        // The outermost answer is settled, and following every other path would take exponential time.
        return Ok(0);
    }
    let depth = progress.depth;
    progress.depth += 1;
    let hash = vm.guard_recursion(sym!("hash"), container, Value::NIL, combine);
    let fibers = &mut vm.state::<Hashing>().0;
    let met_cycle = fibers.remove(&fiber).is_some_and(|progress| progress.met_cycle) || matches!(hash, Ok(None));
    if depth > 0 {
        fibers.insert(fiber, Progress { depth, met_cycle });
    }
    Ok(hash?.filter(|_| !met_cycle).unwrap_or(0))
}
