//! Integers as endless strings of bits in two's complement.

use monoruby_vm::{FromValue, Range, Result, Value, Vm, ruby_method, sym};

use crate::numeric::coerce;
use crate::numeric::number::{Int, MAX_BITS, check_room, combine_widely};

macro_rules! bitwise {
    ($($name:ident $method:ident $symbol:literal $operator:tt $intrinsic:ident,)*) => {$(
        #[inline]
        fn $name(vm: &mut Vm, left: Int, right: Int) -> Int {
            combine_widely!(vm, left, right, |left, right| Some(left $operator right), |left, right| left $operator right)
        }

        #[ruby_method("Integer", $symbol, intrinsic = $intrinsic)]
        fn $method(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
            match Int::cast(other) {
                Some(other) => this.with_room_for(vm, other).map(|this| $name(vm, this, other).value()),
                None => coerce::apply_bitwise(vm, this.value(), sym!($symbol), other),
            }
        }
    )*};
}

bitwise! {
    intersection and "&" & IntegerAnd,
    union or "|" | IntegerOr,
    difference xor "^" ^ IntegerXor,
}

#[ruby_method("Integer", "~", intrinsic = IntegerComplement)]
fn complement(vm: &mut Vm, this: Int) -> Result<Int> {
    Ok(Int::new(vm, -1).with_room_for(vm, this)?.minus(vm, this))
}

/// To the left for a positive count.
#[inline]
pub fn shift(vm: &mut Vm, number: Int, count: i64) -> Result<Int> {
    let distance = count.unsigned_abs();
    let places = u32::try_from(distance).unwrap_or(u32::MAX);
    if count <= 0 || number == Int::ZERO {
        let distance = distance.min(MAX_BITS);
        number.with_room_for(vm, Int::ZERO)?;
        return Ok(combine_widely!(vm, number, Int::ZERO, |word, _| word.checked_shr(places), |big, _| big >> distance));
    }
    if distance + number.bits(vm) > MAX_BITS {
        return Err(vm.range_error("shift width too big"));
    }
    check_room(vm, distance + number.bits(vm))?;
    Ok(combine_widely!(
        vm,
        number,
        Int::ZERO,
        |word, _| word.checked_shl(places).filter(|shifted| shifted >> places == word),
        |big, _| big << distance
    ))
}

#[ruby_method("Integer", "<<", intrinsic = IntegerShiftLeft)]
fn shift_left(vm: &mut Vm, this: Int, count: Int) -> Result<Int> {
    shift(vm, this, count.saturated(vm))
}

#[ruby_method("Integer", ">>", intrinsic = IntegerShiftRight)]
fn shift_right(vm: &mut Vm, this: Int, count: Int) -> Result<Int> {
    shift(vm, this, -count.saturated(vm))
}

/// `length` bits from `start` up, or all of them if the length is negative.
fn field(vm: &mut Vm, number: Int, start: Int, length: Int) -> Result<Int> {
    let shifted = shift_right(vm, number, start)?;
    let length = length.saturated(vm);
    if length < 0 || (!shifted.is_negative(vm) && length as u64 >= shifted.bits(vm)) {
        return Ok(shifted);
    }
    let mask = shift(vm, Int::ONE, length)?.minus(vm, Int::ONE);
    Ok(intersection(vm, shifted, mask))
}

fn field_in_range(vm: &mut Vm, number: Int, range: Range) -> Result<Int> {
    let mut end =
        || Ok(Int::from_value(vm, range.last())?.plus(vm, if range.excludes_end() { Int::ZERO } else { Int::ONE }));
    if range.first().is_nil() {
        let end = end()?;
        if !end.is_negative(vm) && field(vm, number, Int::ZERO, end)? != Int::ZERO {
            return Err(vm.argument_error("The beginless range for Integer#[] results in infinity"));
        }
        return Ok(Int::ZERO);
    }
    let end = range.last().non_nil().map(|_| end()).transpose()?;
    let start = Int::from_value(vm, range.first())?;
    match end.map(|end| end.minus(vm, start)) {
        // An inclusive range that ends just before its start is reversed, not empty.
        Some(length) if length != Int::ZERO || range.excludes_end() => field(vm, number, start, length),
        _ => shift_right(vm, number, start),
    }
}

#[ruby_method("Integer", "[]", intrinsic = IntegerBit)]
fn bit(vm: &mut Vm, this: Int, index: Value, length: Option<Int>) -> Result<Int> {
    if let (Some(range), None) = (index.as_range(), length) {
        return field_in_range(vm, this, range);
    }
    if length.is_none() && this.small().is_none() && !index.is_integer() {
        // A big Integer takes any other index as a machine word, and so refuses one that is too large.
        let index = i64::from_value(vm, index)?;
        let index = vm.integer(index);
        return bit(vm, this, index, None);
    }
    let index = Int::from_value(vm, index)?;
    if let Some(length) = length {
        return field(vm, this, index, length);
    }
    let is_set = u64::try_from(index.saturated(vm)).is_ok_and(|index| match this.small() {
        Some(small) => (small >> index.min(63)) & 1 == 1,
        None => this.big(vm).bit(index),
    });
    Ok(if is_set { Int::ONE } else { Int::ZERO })
}

#[ruby_method("Integer", "bit_length")]
fn bit_length(vm: &mut Vm, this: Int) -> usize {
    let magnitude = if this.is_negative(vm) { Int::new(vm, -1).minus(vm, this) } else { this };
    magnitude.bits(vm) as usize
}

#[ruby_method("Integer", "allbits?")]
fn has_all_bits(vm: &mut Vm, this: Int, mask: Int) -> bool {
    intersection(vm, this, mask).compare(vm, mask).is_eq()
}

#[ruby_method("Integer", "anybits?")]
fn has_any_bits(vm: &mut Vm, this: Int, mask: Int) -> bool {
    intersection(vm, this, mask) != Int::ZERO
}

#[ruby_method("Integer", "nobits?")]
fn has_no_bits(vm: &mut Vm, this: Int, mask: Int) -> bool {
    !has_any_bits(vm, this, mask)
}
