//! Big magnitudes as 64-bit words, lowest first. At a few hundred digits, the crate spends most of an algorithm's time
//! allocating each step's result, so the algorithms beside this one work on words in place.

use num_bigint::BigUint;

pub(super) fn from_words(words: &[u64]) -> BigUint {
    let halves: Vec<[u32; 2]> = words.iter().map(|&word| [word as u32, (word >> 32) as u32]).collect();
    BigUint::new(halves.into_flattened())
}

pub(super) fn trim_zeros(words: &mut Vec<u64>) {
    while words.pop_if(|word| *word == 0).is_some() {}
}

#[inline]
pub(super) fn is_less(left: &[u64], right: &[u64]) -> bool {
    left.len().cmp(&right.len()).then_with(|| left.iter().rev().cmp(right.iter().rev())).is_lt()
}
