//! The latest answers of the character tables, which are slow to search. Text uses few characters, and often.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use monoruby_vm::Encoding;

const ENTRY_COUNT: usize = 8192;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Decode,
    Encode,
}

/// For each direction, words that hold a question, which is never 0, above its answer plus one, or 0 for no answer.
/// They fit because one of the two is a Unicode character, of 21 bits.
static ENTRIES: [[AtomicU64; ENTRY_COUNT]; 2] = [const { [const { AtomicU64::new(0) }; _] }; _];

/// What `look_up` gives for this code.
#[inline(always)]
pub(super) fn recall(
    encoding: Encoding,
    direction: Direction,
    code: u32,
    look_up: impl FnOnce() -> Option<u32>,
) -> Option<u32> {
    let answer_bits = match direction {
        Direction::Decode => 22,
        Direction::Encode => 33,
    };
    let question = (u64::from(code) << 8 | u64::from(encoding.0)) + 1;
    let position = question.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - ENTRY_COUNT.ilog2());
    let slot = &ENTRIES[direction as usize][position as usize];
    let mut entry = slot.load(Relaxed);
    if entry >> answer_bits != question {
        entry = question << answer_bits | look_up().map_or(0, |answer| u64::from(answer) + 1);
        slot.store(entry, Relaxed);
    }
    (entry & ((1 << answer_bits) - 1)).checked_sub(1).map(|answer| answer as u32)
}
