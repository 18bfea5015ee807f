//! Arithmetic on tagged fixnums. `None` means that the builtin must decide: an overflow, or an unusual operand.

#[inline(always)]
fn tag(number: i64) -> Option<i64> {
    Some(number.checked_add(number)? | 1)
}

#[inline(always)]
pub fn add(left: i64, right: i64) -> Option<i64> {
    left.checked_add(right - 1)
}

#[inline(always)]
pub fn subtract(left: i64, right: i64) -> Option<i64> {
    left.checked_sub(right - 1)
}

#[inline(always)]
pub fn multiply(left: i64, right: i64) -> Option<i64> {
    Some((left - 1).checked_mul(right >> 1)? | 1)
}

/// With a positive divisor, Euclidean division floors.
#[inline(always)]
pub fn divide(left: i64, right: i64) -> Option<i64> {
    (right > 1).then(|| (left >> 1).div_euclid(right >> 1) << 1 | 1)
}

#[inline(always)]
pub fn modulo(left: i64, right: i64) -> Option<i64> {
    (right > 1).then(|| (left >> 1).rem_euclid(right >> 1) << 1 | 1)
}

#[inline(always)]
pub fn and(left: i64, right: i64) -> Option<i64> {
    Some(left & right)
}

#[inline(always)]
pub fn or(left: i64, right: i64) -> Option<i64> {
    Some(left | right)
}

#[inline(always)]
pub fn xor(left: i64, right: i64) -> Option<i64> {
    Some(left ^ right | 1)
}

#[inline(always)]
fn small_count(tagged: i64) -> Option<u32> {
    ((tagged as u64) < 126).then_some(tagged as u32 >> 1)
}

#[inline(always)]
pub fn shift_left(left: i64, right: i64) -> Option<i64> {
    tag((left >> 1).checked_mul(1 << small_count(right)?)?)
}

#[inline(always)]
pub fn shift_right(left: i64, right: i64) -> Option<i64> {
    Some(left >> small_count(right)? | 1)
}

#[inline(always)]
pub fn bit(left: i64, right: i64) -> Option<i64> {
    Some((left >> small_count(right)?) & 2 | 1)
}
