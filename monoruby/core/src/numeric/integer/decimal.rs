//! Between big magnitudes and decimal digits, a word's worth of digits at a time.

use num_bigint::BigUint;

use super::words::{from_words, trim_zeros};

const GROUP_DIGITS: usize = 19;
/// Its top bit is set, as division by a reciprocal needs.
const GROUP: u64 = 10_u64.pow(GROUP_DIGITS as u32);
/// From here on the crate wins, by halving the number.
const MOST_WORDS: u64 = 400;

/// The quotient and remainder of two words by [`GROUP`], by Möller and Granlund's method. `high` is less than it.
#[inline(always)]
fn divide_by_group(high: u64, low: u64) -> (u64, u64) {
    const RECIPROCAL: u64 = (u128::MAX / GROUP as u128) as u64;
    let estimate = u128::from(RECIPROCAL) * u128::from(high) + (u128::from(high) << 64 | u128::from(low));
    let quotient = ((estimate >> 64) as u64).wrapping_add(1);
    let rest = low.wrapping_sub(quotient.wrapping_mul(GROUP));
    let overshot = rest > estimate as u64;
    let quotient = quotient.wrapping_sub(overshot.into());
    let rest = std::hint::select_unpredictable(overshot, rest.wrapping_add(GROUP), rest);
    if rest >= GROUP { (quotient + 1, rest - GROUP) } else { (quotient, rest) }
}

pub fn decimal_text(number: &BigUint) -> String {
    if number.bits() > MOST_WORDS * 64 {
        return number.to_string();
    }
    let mut words = number.to_u64_digits();
    let mut groups = Vec::with_capacity(words.len() + words.len() / 32 + 4);
    while !words.is_empty() {
        // Each step of a division waits for the one before, so a pass runs several divisions side by side.
        let mut rests = [0; 4];
        for word in words.iter_mut().rev() {
            rests.iter_mut().for_each(|rest| (*word, *rest) = divide_by_group(*rest, *word));
        }
        groups.extend(rests);
        trim_zeros(&mut words);
    }
    trim_zeros(&mut groups);
    let (mut text, mut buffer) = (String::with_capacity(groups.len() * GROUP_DIGITS), itoa::Buffer::new());
    text.push_str(buffer.format(groups.pop().unwrap_or(0)));
    for &group in groups.iter().rev() {
        let digits = buffer.format(group);
        text.extend(std::iter::repeat_n('0', GROUP_DIGITS - digits.len()));
        text.push_str(digits);
    }
    text
}

/// The value of no more digits than a group has.
#[inline]
fn group_value(digits: &[u8]) -> u64 {
    let (eights, rest) = digits.as_chunks();
    let leading = eights.iter().fold(0, |sum, &eight| {
        // Each product joins neighbouring lanes.
        let ones = u64::from_le_bytes(eight) & 0x0f0f_0f0f_0f0f_0f0f;
        let pairs = ones.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        sum * 100_000_000 + (fours.wrapping_mul(10_000 << 32 | 1) >> 32)
    });
    rest.iter().fold(leading, |sum, digit| sum * 10 + u64::from(digit & 0x0f))
}

/// `digits` are all ASCII digits.
pub fn from_decimal_digits(digits: &[u8]) -> BigUint {
    if digits.len() <= GROUP_DIGITS {
        return group_value(digits).into();
    }
    let (leading, groups) = digits.as_rchunks::<GROUP_DIGITS>();
    let mut words = Vec::with_capacity(groups.len() + 1);
    words.push(group_value(leading));
    for group in groups {
        let mut carry = group_value(group);
        words.iter_mut().for_each(|word| (*word, carry) = word.carrying_mul(GROUP, carry));
        if carry != 0 {
            words.push(carry);
        }
    }
    from_words(&words)
}
