//! The latest answers of the character tables, which are slow to search. Text uses few characters, and often.

use std::cell::{Cell, LazyCell};

use monoruby_vm::Encoding;

const ENTRY_COUNT: usize = 8192;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Decode,
    Encode,
}

/// Each question with its answer. No question is 0.
type Entries = Box<[Cell<(u64, Option<u32>)>]>;

thread_local! {
    static ENTRIES: LazyCell<Entries> = LazyCell::new(|| vec![Cell::new((0, None)); ENTRY_COUNT].into());
}

/// What `look_up` gives for this code.
#[inline]
pub(super) fn recall(
    encoding: Encoding,
    direction: Direction,
    code: u32,
    look_up: impl FnOnce() -> Option<u32>,
) -> Option<u32> {
    let question = u64::from(code) << 16 | u64::from(encoding.0) << 8 | (1 + direction as u64);
    ENTRIES.with(|entries| {
        let entry = &entries[(question.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - ENTRY_COUNT.ilog2())) as usize];
        if entry.get().0 != question {
            entry.set((question, look_up()));
        }
        entry.get().1
    })
}
