//! The side table entry that describes one block.
//!
//! Each cell has two bits:
//!
//! ```text
//! allocated  condemned
//!     0          0      free
//!     1          1      young, or not yet reached by this collection
//!     1          0      old, or marked
//! ```
//!
//! Marking clears the condemned bit. Free and old cells look alike to it, so one test rejects both stale pointers
//! and finished work. Sweeping is `allocated &= !condemned`, and never touches the cells.

use std::ops::Range;

use crate::CellKind;
use crate::size_class::MIN_CELL_SIZE;

pub(crate) const BLOCK_SIZE: usize = 32 << 10;
const BITMAP_WORDS: usize = BLOCK_SIZE / MIN_CELL_SIZE / 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Free,
    Small,
    /// The first block of a large cell, which is its cell 0.
    Large,
    /// A later block of a large cell.
    Continuation,
}

#[derive(Clone, Copy)]
struct Bits {
    allocated: u64,
    condemned: u64,
}

#[repr(C)] // The header shares a cache line with the first bits.
pub(crate) struct Block {
    pub cell_size: usize,
    /// 2^32 / `cell_size`, rounded up. Zero unless the block is small, so that every offset gives cell 0.
    reciprocal: u32,
    /// How many blocks back this block's cell starts. Zero unless the block is a continuation.
    pub distance_to_head: u32,
    pub cell_count: u16,
    /// The number of cells that survived the block's last sweep.
    pub old_count: u16,
    pub role: Role,
    pub kind: CellKind,
    /// All memory outside allocated cells is known to be zero.
    pub zeroed: bool,
    bits: [Bits; BITMAP_WORDS],
}

impl Block {
    /// A free block on pages that were never written.
    pub const UNTOUCHED: Block = Block {
        cell_size: 0,
        reciprocal: 0,
        distance_to_head: 0,
        cell_count: 0,
        old_count: 0,
        role: Role::Free,
        kind: CellKind::Bytes,
        zeroed: true,
        bits: [Bits { allocated: 0, condemned: 0 }; BITMAP_WORDS],
    };

    pub fn make_small(&mut self, kind: CellKind, cell_size: usize) {
        (self.role, self.kind, self.cell_size) = (Role::Small, kind, cell_size);
        self.reciprocal = (1u64 << 32).div_ceil(cell_size as u64) as u32;
        self.cell_count = (BLOCK_SIZE / cell_size) as u16;
    }

    pub fn make_large(&mut self, kind: CellKind, cell_size: usize) {
        (self.role, self.kind, self.cell_size, self.cell_count) = (Role::Large, kind, cell_size, 1);
        self.allocate(0..1);
    }

    pub fn make_continuation(&mut self, distance_to_head: usize) {
        (self.role, self.distance_to_head) = (Role::Continuation, distance_to_head as u32);
    }

    /// The block's cells must all be free.
    pub fn make_free(&mut self) {
        (self.role, self.zeroed) = (Role::Free, false);
        (self.reciprocal, self.distance_to_head, self.cell_count) = (0, 0, 0);
    }

    /// The cell at a byte offset of at most `BLOCK_SIZE`. The slack after the last cell counts as one more, which
    /// is always free. Exact, because the reciprocal's error times the offset stays under 2^32.
    #[inline]
    pub fn index_at(&self, offset: usize) -> usize {
        (offset * self.reciprocal as usize) >> 32
    }

    #[inline]
    fn bits_of(&self, index: usize) -> Bits {
        self.bits[index / 64 % BITMAP_WORDS]
    }

    #[inline]
    pub fn is_allocated(&self, index: usize) -> bool {
        self.bits_of(index).allocated >> (index % 64) & 1 != 0
    }

    #[inline]
    pub fn is_condemned(&self, index: usize) -> bool {
        self.bits_of(index).condemned >> (index % 64) & 1 != 0
    }

    #[inline]
    pub fn is_marked(&self, index: usize) -> bool {
        self.is_allocated(index) && !self.is_condemned(index)
    }

    #[inline]
    pub fn mark(&mut self, index: usize) {
        self.bits[index / 64 % BITMAP_WORDS].condemned &= !(1 << (index % 64));
    }

    /// The first stretch of at most `longest` free cells at or after `from`.
    #[inline]
    pub fn free_run(&self, from: usize, longest: usize) -> Option<Range<usize>> {
        let count = usize::from(self.cell_count);
        let start = find_bit(from..count, |word| !self.bits[word].allocated)?;
        let limit = count.min(start + longest);
        Some(start..find_bit(start..limit, |word| self.bits[word].allocated).unwrap_or(limit))
    }

    /// Makes free cells young.
    #[inline]
    pub fn allocate(&mut self, cells: Range<usize>) {
        for_each_mask(cells, |word, mask| {
            self.bits[word].allocated |= mask;
            self.bits[word].condemned |= mask;
        });
    }

    /// Takes back cells that were handed out but never used.
    pub fn deallocate(&mut self, cells: Range<usize>) {
        for_each_mask(cells, |word, mask| {
            self.bits[word].allocated &= !mask;
            self.bits[word].condemned &= !mask;
        });
    }

    pub fn condemn_all(&mut self) {
        let words = self.words_in_use();
        for bits in &mut self.bits[..words] {
            bits.condemned = bits.allocated;
        }
    }

    /// Frees the condemned cells.
    pub fn sweep(&mut self) {
        let words = self.words_in_use();
        self.old_count = 0;
        self.zeroed = false;
        for bits in &mut self.bits[..words] {
            *bits = Bits { allocated: bits.allocated & !bits.condemned, condemned: 0 };
            self.old_count += bits.allocated.count_ones() as u16;
        }
    }

    pub fn old_bytes(&self) -> usize {
        usize::from(self.old_count) * self.cell_size
    }

    pub fn allocated_count(&self) -> usize {
        self.bits[..self.words_in_use()].iter().map(|bits| bits.allocated.count_ones() as usize).sum()
    }

    pub fn allocated_cells(&self) -> impl Iterator<Item = usize> {
        self.cells_where(|bits| bits.allocated)
    }

    pub fn condemned_cells(&self) -> impl Iterator<Item = usize> {
        self.cells_where(|bits| bits.condemned)
    }

    fn cells_where(&self, select: impl Fn(Bits) -> u64) -> impl Iterator<Item = usize> {
        let mut rest = 0..usize::from(self.cell_count);
        std::iter::from_fn(move || {
            let index = find_bit(rest.clone(), |word| select(self.bits[word]))?;
            rest.start = index + 1;
            Some(index)
        })
    }

    fn words_in_use(&self) -> usize {
        usize::from(self.cell_count).div_ceil(64)
    }
}

/// The first set bit within `range` of the bitmap whose words `word_at` gives.
#[inline]
pub(crate) fn find_bit(range: Range<usize>, word_at: impl Fn(usize) -> u64) -> Option<usize> {
    let mut position = range.start;
    while position < range.end {
        let rest = word_at(position / 64) >> (position % 64);
        if rest != 0 {
            return Some(position + rest.trailing_zeros() as usize).filter(|&found| found < range.end);
        }
        position = (position | 63) + 1;
    }
    None
}

/// Splits a range of bits into a mask for each word that it overlaps.
#[inline]
pub(crate) fn for_each_mask(range: Range<usize>, mut visit: impl FnMut(usize, u64)) {
    let mut position = range.start;
    while position < range.end {
        let end = range.end.min((position | 63) + 1);
        visit(position / 64, u64::MAX >> (64 - (end - position)) << (position % 64));
        position = end;
    }
}
