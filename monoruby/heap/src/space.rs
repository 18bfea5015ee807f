//! The reservation, and the blocks that it is cut into.

use std::io;
use std::ops::Range;
use std::ptr::NonNull;

use crate::CellKind;
use crate::block::{BLOCK_SIZE, Block, Role};
use crate::free_blocks::FreeBlocks;
use crate::mapping::{Mapping, physical_memory};

/// Also the size and alignment of a huge page.
const COMMIT_STEP: usize = 2 << 20;
/// Room to report that the reservation is full.
const MARGIN_BLOCKS: usize = 64;

/// Huge pages save most page faults and TLB misses, but a short script should not pay for zeroing one.
const HUGE_PAGES_FROM: usize = 2 * COMMIT_STEP;

/// Pages go back to the system in aligned groups of this many blocks, which suits every page size.
const DISCARD_GROUP: usize = 8;

/// Where an allocated cell is.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub start: usize,
    pub size: usize,
    pub kind: CellKind,
}

impl Cell {
    #[inline]
    pub fn pointer(self) -> NonNull<u8> {
        NonNull::new(self.start as *mut u8).expect("the heap is not mapped at address zero")
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.size
    }
}

pub(crate) struct Space {
    base: usize,
    reserved_bytes: usize,
    /// An entry for each block up to the highest ever used. All are writable, unless surrendered.
    pub blocks: Vec<Block>,
    free: FreeBlocks,
    writable_bytes: usize,
    /// How many free blocks hold no pages.
    discarded_count: usize,
    largest_cell: usize,
    /// While this is held, [`MARGIN_BLOCKS`] blocks stay free. Dropping it leaves the process room to commit them.
    pub margin: Option<Mapping>,
    /// Whether a free block that holds no pages may have been made inaccessible.
    has_surrendered: bool,
    mapping: Mapping,
}

impl Space {
    pub fn reserve(bytes: usize) -> io::Result<Space> {
        // No address space is half as large as a word, so the cap only keeps the sums from overflowing.
        let reserved_bytes = bytes.clamp(1, usize::MAX / 2).next_multiple_of(COMMIT_STEP);
        let mapping = Mapping::inaccessible(reserved_bytes + COMMIT_STEP)?;
        Ok(Space {
            base: mapping.start().next_multiple_of(COMMIT_STEP),
            reserved_bytes,
            blocks: Vec::new(),
            free: FreeBlocks::default(),
            writable_bytes: 0,
            discarded_count: 0,
            largest_cell: reserved_bytes.min(physical_memory()),
            margin: None,
            has_surrendered: false,
            mapping,
        })
    }

    #[inline]
    pub fn base(&self) -> usize {
        self.base
    }

    pub fn reserved_bytes(&self) -> usize {
        self.reserved_bytes
    }

    pub fn committed_bytes(&self) -> usize {
        (self.blocks.len() - self.discarded_count) * BLOCK_SIZE
    }

    #[inline]
    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.base) < self.reserved_bytes
    }

    #[inline]
    pub fn block_start(&self, number: usize) -> usize {
        self.base + number * BLOCK_SIZE
    }

    #[inline]
    pub fn cell(&self, number: usize, index: usize) -> Cell {
        let block = &self.blocks[number];
        Cell { start: self.block_start(number) + index * block.cell_size, size: block.cell_size, kind: block.kind }
    }

    /// The block number and index of the allocated cell that `address` points into.
    #[inline]
    pub fn locate(&self, address: usize) -> Option<(usize, usize)> {
        let offset = address.wrapping_sub(self.base);
        let number = offset / BLOCK_SIZE - self.blocks.get(offset / BLOCK_SIZE)?.distance_to_head as usize;
        let block = &self.blocks[number];
        let index = block.index_at(offset % BLOCK_SIZE);
        (block.is_allocated(index) && address < self.cell(number, index).range().end).then_some((number, index))
    }

    /// Takes enough free blocks in a row to hold `bytes`. The caller gives them their roles.
    pub fn acquire(&mut self, bytes: usize) -> Option<Range<usize>> {
        if bytes > self.largest_cell {
            return None;
        }
        let (length, top) = (bytes.div_ceil(BLOCK_SIZE), self.blocks.len());
        let start = self.free.find(length, top);
        let span = start..start + length;
        if (self.margin.is_some() && !self.has_more_free_than(length + MARGIN_BLOCKS))
            || !self.reclaim(span.start..span.end.min(top))
        {
            return None;
        }
        if span.end > top {
            self.commit(span.end * BLOCK_SIZE)?;
            self.blocks.try_reserve(span.end - top).ok()?;
            self.blocks.resize_with(span.end, || Block::UNTOUCHED);
        }
        self.free.remove(span.clone());
        self.discarded_count -= self.blocks[start..span.end.min(top)].iter().filter(|block| block.zeroed).count();
        Some(span)
    }

    /// Whether more than this many blocks of the reservation are not in use.
    fn has_more_free_than(&self, count: usize) -> bool {
        let untouched = self.reserved_bytes / BLOCK_SIZE - self.blocks.len();
        untouched > count || untouched + self.free.count() > count
    }

    pub fn keep_margin(&mut self) -> bool {
        if self.margin.is_none() && self.has_more_free_than(2 * MARGIN_BLOCKS) {
            self.margin = Mapping::sparse(2 * COMMIT_STEP).ok();
        }
        self.margin.is_some()
    }

    /// Stops the free blocks from counting against the process's limit, which Rust's heap shares.
    pub fn surrender_free_blocks(&mut self) {
        self.discard_free_pages(0);
        self.has_surrendered = true;
        let is_idle = |group: &[Block]| group.iter().all(|block| block.role == Role::Free && block.zeroed);
        let mut groups = self.blocks.chunks_exact(DISCARD_GROUP).map(is_idle).enumerate();
        while let Some((first, _)) = groups.find(|group| group.1) {
            let end = first + 1 + groups.by_ref().take_while(|group| group.1).count();
            let pages = self.block_start(first * DISCARD_GROUP)..self.block_start(end * DISCARD_GROUP);
            // SAFETY: these blocks are free, and `acquire` reclaims them before they are used.
            unsafe { self.mapping.decommit(pages) };
        }
    }

    /// Makes free blocks writable again, if they may have been surrendered.
    fn reclaim(&self, span: Range<usize>) -> bool {
        let pages = self.block_start(span.start / DISCARD_GROUP * DISCARD_GROUP)
            ..self.block_start(span.end.next_multiple_of(DISCARD_GROUP));
        !self.has_surrendered || !self.blocks[span].iter().any(|block| block.zeroed) || self.mapping.commit(pages)
    }

    fn commit(&mut self, bytes: usize) -> Option<()> {
        if bytes <= self.writable_bytes {
            return Some(());
        }
        let bytes = bytes.next_multiple_of(COMMIT_STEP);
        if bytes > self.reserved_bytes || !self.mapping.commit(self.base + self.writable_bytes..self.base + bytes) {
            return None;
        }
        if bytes > HUGE_PAGES_FROM {
            self.mapping.prefer_huge_pages(self.base + self.writable_bytes.max(HUGE_PAGES_FROM)..self.base + bytes);
        }
        self.writable_bytes = bytes;
        Some(())
    }

    /// Frees a block that has no cells left, with its continuations. Call `finish_releasing` after the last.
    pub fn release(&mut self, number: usize) {
        let span = number..number + self.blocks[number].cell_size.div_ceil(BLOCK_SIZE);
        self.blocks[span.clone()].iter_mut().for_each(Block::make_free);
        self.free.insert(span);
    }

    pub fn finish_releasing(&mut self) {
        self.free.restart_search();
    }

    /// Gives the system the pages of free blocks, except for the lowest `keep_bytes`, which will be used next.
    pub fn discard_free_pages(&mut self, keep_bytes: usize) {
        let mut free = (0..self.blocks.len()).filter(|&number| self.blocks[number].role == Role::Free);
        let Some(mut next) = free.nth(keep_bytes / BLOCK_SIZE) else { return };
        while next < self.blocks.len() {
            let length = self.blocks[next..].iter().take_while(|block| block.role == Role::Free).count();
            self.discard(next.next_multiple_of(DISCARD_GROUP)..(next + length) / DISCARD_GROUP * DISCARD_GROUP);
            next += length + 1;
        }
    }

    fn discard(&mut self, span: Range<usize>) {
        let pages = self.block_start(span.start)..self.block_start(span.end);
        let Some(blocks) = self.blocks.get_mut(span) else { return };
        let resident = blocks.iter().filter(|block| !block.zeroed).count();
        // SAFETY: these blocks are free.
        if resident > 0 && unsafe { self.mapping.discard(pages) } {
            blocks.iter_mut().for_each(|block| block.zeroed = true);
            self.discarded_count += resident;
        }
    }
}
