//! Marking: finding every cell that the roots and the dirty cards lead to.

use std::arch::asm;
use std::collections::HashSet;
use std::ops::Range;
use std::ptr::NonNull;

use crate::block::{BLOCK_SIZE, Role};
use crate::cards::{CARD_SIZE, CardTable};
use crate::space::{Cell, Space};
use crate::{CellKind, Client, Collection};

const WORD: usize = size_of::<usize>();

/// A long cell is scanned a slice at a time, so that its children do not all sit on the mark stack at once.
const SLICE_BYTES: usize = 4096;

/// Against no queue, this halves the time to mark a scattered heap, and adds half to that for a freshly built tree.
/// The `throughput` example has both.
const PREFETCH_DISTANCE: usize = 32;

/// The state of one collection's marking.
pub struct Tracer<'heap> {
    pub(crate) space: &'heap mut Space,
    collection: Collection,
    /// The mark stack: parts of marked cells whose words are still to be read.
    unscanned: Vec<Range<usize>>,
    /// Marked `Foreign` cells that the client has still to trace.
    untraced: Vec<NonNull<u8>>,
    /// Old `Foreign` cells already queued. Their tracing may rescan one another in a cycle.
    rescanned: HashSet<usize>,
    #[cfg(feature = "gc-stress")]
    pub(crate) log: crate::stress::TraceLog,
}

impl<'heap> Tracer<'heap> {
    pub(crate) fn new(space: &'heap mut Space, collection: Collection) -> Tracer<'heap> {
        Tracer {
            space,
            collection,
            unscanned: Vec::new(),
            untraced: Vec::new(),
            rescanned: HashSet::new(),
            #[cfg(feature = "gc-stress")]
            log: Default::default(),
        }
    }

    pub fn collection(&self) -> Collection {
        self.collection
    }

    /// Keeps alive the cell that `word` points into, if there is one.
    #[inline]
    pub fn mark(&mut self, word: usize) {
        #[cfg(feature = "gc-stress")]
        if self.log.intercepts_mark(self.space, word) {
            return;
        }
        let offset = word.wrapping_sub(self.space.base());
        let Some(block) = self.space.blocks.get_mut(offset / BLOCK_SIZE) else { return };
        if block.role != Role::Small {
            return self.mark_large(word);
        }
        let index = block.index_at(offset % BLOCK_SIZE);
        if block.is_condemned(index) {
            block.mark(index);
            let start = word - word % BLOCK_SIZE + index * block.cell_size;
            let cell = Cell { start, size: block.cell_size, kind: block.kind };
            self.enqueue(cell);
        }
    }

    #[inline(never)]
    fn mark_large(&mut self, word: usize) {
        if let Some((number, index)) = self.space.locate(word)
            && self.space.blocks[number].is_condemned(index)
        {
            self.space.blocks[number].mark(index);
            self.enqueue(self.space.cell(number, index));
        }
    }

    /// Marks each aligned word from `start` up to `end`.
    ///
    /// # Safety
    /// The range must be readable.
    #[inline]
    pub unsafe fn mark_range(&mut self, start: usize, end: usize) {
        let mut slot = start.next_multiple_of(WORD);
        while slot + WORD <= end {
            // SAFETY: the slot is aligned and readable. The read is volatile because a stack has slots that the
            // compiler considers uninitialised.
            self.mark(unsafe { (slot as *const usize).read_volatile() });
            slot += WORD;
        }
    }

    /// Marks the cell at `address` and scans it even if it is old, for cells that are written without the barrier.
    pub fn rescan(&mut self, address: usize) {
        let Some((number, index)) = self.space.locate(address) else { return };
        let cell = self.space.cell(number, index);
        #[cfg(feature = "gc-stress")]
        if self.log.intercepts_rescan(cell) {
            return;
        }
        if self.space.blocks[number].is_condemned(index) {
            self.mark(address);
        } else if self.collection == Collection::Minor
            && (cell.kind != CellKind::Foreign || self.rescanned.insert(cell.start))
        {
            self.enqueue(cell);
        }
    }

    /// Whether what `address` points into survives this collection, as far as marking has got. Whatever lies outside
    /// the heap survives.
    pub fn is_marked(&self, address: usize) -> bool {
        match self.space.locate(address) {
            Some((number, index)) => self.space.blocks[number].is_marked(index),
            None => !self.space.contains(address),
        }
    }

    #[inline]
    fn enqueue(&mut self, cell: Cell) {
        if cell.kind != CellKind::Bytes {
            self.unscanned.push(cell.range());
            if cell.kind == CellKind::Foreign {
                self.untraced.push(cell.pointer());
            }
        }
    }

    /// Cleans every card, and in a minor collection queues the old cells on those that were dirty.
    pub(crate) fn take_dirty_cards(&mut self, cards: &CardTable) {
        for number in 0..self.space.blocks.len() {
            let dirty = cards.take_dirty_mask(number);
            if dirty != 0 && self.collection == Collection::Minor {
                self.enqueue_cards(number, dirty);
            }
        }
    }

    fn enqueue_cards(&mut self, number: usize, mut dirty: u64) {
        let head = number - self.space.blocks[number].distance_to_head as usize;
        let block = &self.space.blocks[head];
        if block.old_count == 0 || block.kind == CellKind::Bytes {
            return;
        }
        let (role, kind) = (block.role, block.kind);
        let mut next_cell = 0;
        while dirty != 0 {
            let first = dirty.trailing_zeros() as usize;
            let length = (dirty >> first).trailing_ones() as usize;
            dirty &= !(u64::MAX >> (64 - length) << first);
            let (from, to) = (first * CARD_SIZE, (first + length) * CARD_SIZE);
            if role == Role::Small {
                let block = &self.space.blocks[number];
                let cells = next_cell.max(block.index_at(from))..block.index_at(to - 1) + 1;
                next_cell = cells.end;
                for index in cells {
                    if self.space.blocks[number].is_marked(index) {
                        self.enqueue(self.space.cell(number, index));
                    }
                }
            } else if kind == CellKind::Foreign {
                return self.rescan(self.space.block_start(head));
            } else {
                let (start, cell_end) = (self.space.block_start(number), self.space.cell(head, 0).range().end);
                self.unscanned.push(cell_end.min(start + from)..cell_end.min(start + to));
            }
        }
    }

    /// Marks everything that the queued cells lead to.
    pub(crate) fn drain(&mut self, client: &mut impl Client) {
        loop {
            self.scan_queued_words();
            let Some(cell) = self.untraced.pop() else { return };
            client.trace(cell, self);
        }
    }

    /// Cells wait in a short queue between the mark stack and their scan, while the processor fetches them.
    fn scan_queued_words(&mut self) {
        let mut queue = [const { 0..0 }; PREFETCH_DISTANCE];
        let (mut added, mut scanned) = (0, 0);
        loop {
            while added - scanned < PREFETCH_DISTANCE
                && let Some(slice) = self.pop_slice()
            {
                prefetch(slice.start);
                queue[added % PREFETCH_DISTANCE] = slice;
                added += 1;
            }
            if scanned == added {
                return;
            }
            let Range { start, end } = queue[scanned % PREFETCH_DISTANCE];
            scanned += 1;
            // SAFETY: only parts of allocated cells are queued.
            unsafe { self.mark_range(start, end) };
        }
    }

    #[inline]
    fn pop_slice(&mut self) -> Option<Range<usize>> {
        let top = self.unscanned.last_mut()?;
        if top.end - top.start <= SLICE_BYTES {
            return self.unscanned.pop();
        }
        top.start += SLICE_BYTES;
        Some(top.start - SLICE_BYTES..top.start)
    }
}

#[inline]
fn prefetch(address: usize) {
    // SAFETY: a prefetch is a hint, and never faults.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("prefetcht0 [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
}
