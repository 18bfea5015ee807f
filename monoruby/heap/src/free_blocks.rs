//! The set of empty blocks. The lowest span that fits is taken first, so the top of the heap stays untouched.

use std::ops::Range;

use crate::block::{find_bit, for_each_mask};

const HINTED_LENGTHS: usize = 32;

#[derive(Default)]
pub(crate) struct FreeBlocks {
    bits: Vec<u64>,
    /// No span of `n + 1` free blocks starts below `search_from[n]`. Without this, each large allocation would
    /// step over the same small holes again.
    search_from: [usize; HINTED_LENGTHS],
}

impl FreeBlocks {
    /// Adds blocks to the set. Call `restart_search` before the next `find`.
    pub fn insert(&mut self, blocks: Range<usize>) {
        self.bits.resize(self.bits.len().max(blocks.end.div_ceil(64)), 0);
        for_each_mask(blocks, |word, mask| self.bits[word] |= mask);
    }

    pub fn count(&self) -> usize {
        self.bits.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn restart_search(&mut self) {
        self.search_from.fill(0);
    }

    pub fn remove(&mut self, blocks: Range<usize>) {
        let known = blocks.start..blocks.end.min(self.bits.len() * 64);
        for_each_mask(known, |word, mask| self.bits[word] &= !mask);
    }

    /// Where the lowest `length` free blocks in a row start, given that every block from `top` up is free too.
    pub fn find(&mut self, length: usize, top: usize) -> usize {
        let mut from = self.search_from[length.min(HINTED_LENGTHS) - 1];
        let start = loop {
            match self.next_span(from, length) {
                Some(span) if span.len() == length || span.end == top => break span.start,
                Some(span) => from = span.end,
                None => break top,
            }
        };
        if let Some(hint) = self.search_from.get_mut(length - 1) {
            *hint = start;
        }
        start
    }

    /// The first span at or after `from`, cut to at most `longest` blocks.
    fn next_span(&self, from: usize, longest: usize) -> Option<Range<usize>> {
        let count = self.bits.len() * 64;
        let start = find_bit(from..count, |word| self.bits[word])?;
        let limit = count.min(start + longest);
        Some(start..find_bit(start..limit, |word| !self.bits[word]).unwrap_or(limit))
    }
}
