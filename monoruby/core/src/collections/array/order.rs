//! Sorting, and finding extremes.
//!
//! A comparison in Ruby may raise, contradict itself or change the array, so the general sort is a merge sort of a
//! private copy. Numbers and strings whose `<=>` is the builtin one are sorted without calling it.

use std::cmp::Ordering;

use monoruby_vm::{Array, Block, Encoding, FromValue, Result, ShapeId, Value, Vm, primitive, ruby_method, sym};

/// What an answer from `<=>`, or from a block that stands in for it, says about `left` and `right`.
#[inline]
pub(crate) fn ordering_from(vm: &mut Vm, answer: Value, left: Value, right: Value) -> Result<Ordering> {
    let sign =
        if answer.is_fixnum() { answer } else { vm.call_primitive(sym!("comparable_sign"), &[answer, left, right])? };
    Ok(i64::from_value(vm, sign)?.cmp(&0))
}

fn has_builtin_order(vm: &mut Vm, value: Value) -> bool {
    vm.method_of(value, sym!("<=>")).is_some_and(|method| method.is_builtin())
}

/// Orders floats as `<=>` does, zeros of either sign being equal.
#[inline]
fn float_key(value: Value) -> Option<i64> {
    let bits = (value.as_float().filter(|number| !number.is_nan())? + 0.0).to_bits() as i64;
    Some(if bits < 0 { bits ^ i64::MAX } else { bits })
}

/// Strings in other encodings may have the same bytes and still differ.
#[inline]
fn text_key(vm: &Vm, value: Value) -> Option<&[u8]> {
    let string = value.as_string().filter(|_| value.shape() == ShapeId::STRING)?;
    (string.encoding() == Encoding::UTF_8 || string.is_ascii()).then(|| string.as_bytes(vm))
}

/// Compares by a block, or else by `<=>`.
#[derive(Clone, Copy)]
struct Comparer {
    block: Option<Block>,
    /// A value whose class has the builtin `<=>`, or nil.
    plain: Value,
}

impl Comparer {
    fn new(vm: &mut Vm, sample: Value, block: Option<Block>) -> Comparer {
        Comparer { block, plain: (block.is_none() && has_builtin_order(vm, sample)).then_some(sample).into() }
    }

    #[inline]
    fn compare(self, vm: &mut Vm, left: Value, right: Value) -> Result<Ordering> {
        let known = match self.plain {
            plain if plain.is_fixnum() => left.as_fixnum().zip(right.as_fixnum()).map(|(a, b)| a.cmp(&b)),
            plain if plain.is_flonum() => float_key(left).zip(float_key(right)).map(|(a, b)| a.cmp(&b)),
            plain if plain.shape() == ShapeId::STRING => {
                text_key(vm, left).zip(text_key(vm, right)).map(|(a, b)| a.cmp(b))
            }
            _ => None,
        };
        let answer = match (known, self.block) {
            (Some(order), _) => return Ok(order),
            (None, Some(block)) => vm.call_block(block, &[left, right])?,
            (None, None) => vm.send(left, sym!("<=>"), &[right])?,
        };
        ordering_from(vm, answer, left, right)
    }
}

/// The indices of `keys` in sorted order, or `None` if `key` has no answer for one of them.
fn order_by<K: Ord>(keys: Array, key: impl Fn(Value) -> Option<K>) -> Option<Vec<usize>> {
    key(keys.get(0)?)?;
    let (mut pairs, mut order) = (Vec::new(), Vec::new());
    pairs.try_reserve_exact(keys.len()).and_then(|()| order.try_reserve_exact(keys.len())).ok()?;
    for (index, value) in keys.iter().enumerate() {
        pairs.push((key(value)?, index));
    }
    pairs.sort_unstable();
    order.extend(pairs.iter().map(|pair| pair.1));
    Some(order)
}

/// Sorts `positions` of `items`, using those of `scratch`, which holds the same values there.
fn merge_sort(
    vm: &mut Vm,
    items: Array,
    scratch: Array,
    positions: std::ops::Range<usize>,
    compare: &impl Fn(&mut Vm, Value, Value) -> Result<Ordering>,
) -> Result<()> {
    if positions.len() < 2 {
        return Ok(());
    }
    let (middle, end) = (positions.start + positions.len() / 2, positions.end);
    merge_sort(vm, scratch, items, positions.start..middle, compare)?;
    merge_sort(vm, scratch, items, middle..end, compare)?;
    let (mut left, mut right) = (positions.start, middle);
    for position in positions {
        let from_left =
            right == end || (left < middle && compare(vm, scratch.at(left as i64), scratch.at(right as i64))?.is_le());
        let next = if from_left { &mut left } else { &mut right };
        items.set(vm, position, scratch.at(*next as i64))?;
        *next += 1;
    }
    vm.poll()
}

/// `values` in the order of `keys`, ties keeping their order. Nothing else may change either array.
fn sort_by_keys(vm: &mut Vm, values: Array, keys: Array, comparer: Comparer) -> Result<Array> {
    let order = comparer.plain.non_nil().and_then(|_| {
        order_by(keys, Value::as_fixnum)
            .or_else(|| order_by(keys, float_key))
            .or_else(|| order_by(keys, |key| text_key(vm, key)))
    });
    if let Some(order) = order {
        return Array::from_fn(vm, order.len(), |at| values.at(order[at] as i64));
    }
    let at = |array: Array, index: Value| index.as_fixnum().map_or(Value::NIL, |index| array.at(index));
    let order = Array::from_fn(vm, keys.len(), |index| Value::fixnum(index as i64))?;
    let scratch = order.copy(vm)?;
    let compare = |vm: &mut Vm, left, right| comparer.compare(vm, at(keys, left), at(keys, right));
    merge_sort(vm, order, scratch, 0..keys.len(), &compare)?;
    order.slice_mut(vm, 0..keys.len())?.iter_mut().for_each(|slot| *slot = at(values, *slot));
    Ok(order)
}

#[primitive]
fn array_sort_by_keys(vm: &mut Vm, values: Array, keys: Array) -> Result<Array> {
    let comparer = Comparer::new(vm, keys.at(0), None);
    sort_by_keys(vm, values, keys, comparer)
}

#[ruby_method("Array", "sort")]
fn sorted(vm: &mut Vm, this: Array, block: Option<Block>) -> Result<Array> {
    let copy = this.copy(vm)?;
    let comparer = Comparer::new(vm, copy.at(0), block);
    if comparer.plain.is_fixnum() && copy.iter().all(Value::is_fixnum) {
        copy.slice_mut(vm, 0..copy.len())?.sort_unstable_by_key(|fixnum| fixnum.bits() as i64);
        return Ok(copy);
    }
    sort_by_keys(vm, copy, copy, comparer)
}

#[ruby_method("Array", "sort!")]
fn sort(vm: &mut Vm, this: Array, block: Option<Block>) -> Result<Array> {
    vm.check_frozen(this)?;
    let sorted = sorted(vm, this, block)?;
    super::write::overwrite(vm, this, sorted)
}

/// The first element that none is beyond in the direction `toward`, or the `count` farthest ones.
#[inline]
fn extreme(vm: &mut Vm, array: Array, count: Option<Value>, block: Option<Block>, toward: Ordering) -> Result<Value> {
    if let (None, None) = (count.and_then(Value::non_nil), block)
        && let Some(best) = extreme_fixnum(array.as_slice(vm), toward)
        && has_builtin_order(vm, best)
    {
        return Ok(best);
    }
    extreme_by_comparing(vm, array, count, block, toward)
}

/// `None` unless there are elements, and all are fixnums.
#[inline]
fn extreme_fixnum(elements: &[Value], toward: Ordering) -> Option<Value> {
    // Fixnums are ordered as their bits are, and complementing reverses the order.
    let flip = if toward.is_lt() { -1 } else { 0 };
    elements.first()?.as_fixnum()?;
    let (mut tags, mut lanes) = (1, [i64::MIN; 4]);
    let mut consider = |elements: &[Value]| {
        for (best, element) in lanes.iter_mut().zip(elements) {
            (tags, *best) = (tags & element.bits(), (*best).max(element.bits() as i64 ^ flip));
        }
    };
    // Four at a time, so that no comparison waits for the one before.
    let (groups, rest) = elements.as_chunks::<4>();
    groups.iter().for_each(|group| consider(group));
    consider(rest);
    let best = lanes.into_iter().fold(i64::MIN, i64::max);
    (tags == 1).then(|| Value::fixnum((best ^ flip) >> 1))
}

/// The `count` farthest elements, the farthest first. Only those beyond the last of the best so far are sorted.
fn farthest(vm: &mut Vm, array: Array, count: usize, block: Option<Block>, toward: Ordering) -> Result<Array> {
    let best_of = |vm: &mut Vm, candidates: Array| {
        let sorted = sorted(vm, candidates, block)?;
        Array::from_fn(vm, count.min(sorted.len()), |at| sorted.at(if toward.is_lt() { at } else { !at } as i64))
    };
    let (most_kept, comparer) = (count.saturating_mul(2).max(32), Comparer::new(vm, array.at(0), block));
    if array.len() <= most_kept {
        return best_of(vm, array);
    }
    let (mut kept, mut cutoff) = (Array::new(vm), None);
    for element in array.iter().take_while(|_| count > 0) {
        if cutoff.map_or(Ok(toward), |cutoff| comparer.compare(vm, element, cutoff))? == toward {
            kept.push(vm, element)?;
        }
        if kept.len() == most_kept {
            kept = best_of(vm, kept)?;
            cutoff = Some(kept.at(-1));
        }
    }
    best_of(vm, kept)
}

fn extreme_by_comparing(
    vm: &mut Vm,
    array: Array,
    count: Option<Value>,
    block: Option<Block>,
    toward: Ordering,
) -> Result<Value> {
    if let Some(count) = count.and_then(Value::non_nil) {
        let count = i64::from_value(vm, count)?;
        let count = usize::try_from(count).map_err(|_| vm.argument_error(format!("negative size ({count})")))?;
        return farthest(vm, array, count, block, toward).map(Value::from);
    }
    let mut best = array.at(0);
    let comparer = Comparer::new(vm, best, block);
    for element in array.iter().skip(1) {
        // CRuby asks a block about the newcomer, and `<=>` about the best so far.
        let order = match block {
            Some(_) => comparer.compare(vm, element, best)?,
            None => comparer.compare(vm, best, element)?.reverse(),
        };
        if order == toward {
            best = element;
        }
    }
    Ok(best)
}

#[primitive("array_min")]
fn min(vm: &mut Vm, this: Array, count: Option<Value>, block: Option<Block>) -> Result<Value> {
    extreme(vm, this, count, block, Ordering::Less)
}

#[primitive("array_max")]
fn max(vm: &mut Vm, this: Array, count: Option<Value>, block: Option<Block>) -> Result<Value> {
    extreme(vm, this, count, block, Ordering::Greater)
}

#[primitive]
fn array_extremes(vm: &mut Vm, array: Array) -> Result<Array> {
    let extremes = [min(vm, array, None, None)?, max(vm, array, None, None)?];
    Ok(Array::of(vm, extremes))
}
