//! Allocation: bumping through a run, and finding the next run.

use std::ptr::NonNull;

use crate::block::BLOCK_SIZE;
use crate::size_class::{class_of, size_of_class};
use crate::{CellKind, Heap, MAX_SMALL_SIZE, Run, run_index};

/// A run is short enough to be still in the first-level cache, from its zeroing, when its last cell is filled.
const LONGEST_RUN_BYTES: usize = MAX_SMALL_SIZE;

/// How much of one large cell counts for less in the nursery.
const MOST_DISCOUNTED_BYTES: usize = 1 << 20;

/// Where the runs of one kind and size class come from.
#[derive(Default)]
pub(crate) struct Supply {
    /// The block that the current run is in.
    pub block: Option<usize>,
    /// The cell of that block at which the search for the next run starts.
    next_cell: usize,
    /// Blocks of old cells with room between them. The last is used first.
    pub partial_blocks: Vec<usize>,
}

impl Heap {
    /// A zeroed cell from the current run. `None` means that [`Heap::allocate_slow`] is needed.
    #[inline]
    pub fn try_allocate(&mut self, kind: CellKind, size: usize) -> Option<NonNull<u8>> {
        if size > MAX_SMALL_SIZE {
            return None;
        }
        let class = class_of(size);
        let run = &mut self.runs[run_index(kind, class)];
        let (cell, next) = (run.cursor, run.cursor + size_of_class(class));
        if next > run.limit {
            return None;
        }
        run.cursor = next;
        // SAFETY: a run with room lies in the reservation.
        Some(unsafe { NonNull::new_unchecked(cell as *mut u8) })
    }

    /// A zeroed cell, or `None` if there is no memory for it. Never collects.
    pub fn allocate_slow(&mut self, kind: CellKind, size: usize) -> Option<NonNull<u8>> {
        self.allocate_to_fill(kind, size, 0)
    }

    /// As [`Heap::allocate_slow`], but the first `filled` bytes may be stale. The caller overwrites them before it
    /// allocates again, which spares a large copy from passing over its memory twice.
    pub fn allocate_to_fill(&mut self, kind: CellKind, size: usize, filled: usize) -> Option<NonNull<u8>> {
        if size > MAX_SMALL_SIZE {
            return self.allocate_large(kind, Heap::cell_size(size), filled);
        }
        self.try_allocate(kind, size).or_else(|| {
            self.refill(kind, class_of(size))?;
            self.try_allocate(kind, size)
        })
    }

    fn refill(&mut self, kind: CellKind, class: usize) -> Option<()> {
        let (which, cell_size) = (run_index(kind, class), size_of_class(class));
        let (number, cells) = loop {
            let supply = &self.supplies[which];
            if let Some(number) = supply.block {
                let block = &self.space.blocks[number];
                let one_by_one = self.reports_every_cell || self.forced_collection.is_some();
                let longest = if one_by_one { 1 } else { block.index_at(LONGEST_RUN_BYTES) };
                #[cfg(feature = "gc-stress")]
                let longest = longest.min(self.stress.run_length());
                if let Some(cells) = block.free_run(supply.next_cell, longest) {
                    break (number, cells);
                }
            }
            self.open_block(kind, class)?;
        };
        let (start, bytes) = (self.space.block_start(number) + cells.start * cell_size, cells.len() * cell_size);
        self.supplies[which].next_cell = cells.end;
        self.cells_allocated[kind as usize] += cells.len();
        let block = &mut self.space.blocks[number];
        block.allocate(cells);
        if !block.zeroed {
            // SAFETY: these cells were free, and their block is writable.
            unsafe { (start as *mut u8).write_bytes(0, bytes) };
        }
        self.runs[which] = Run { cursor: start, limit: start + bytes };
        self.stats.allocated_bytes += bytes;
        self.policy.note_allocation(bytes);
        Some(())
    }

    /// Moves a supply on to a partly filled block, or else to an empty one.
    fn open_block(&mut self, kind: CellKind, class: usize) -> Option<()> {
        let supply = &mut self.supplies[run_index(kind, class)];
        let number = supply.partial_blocks.pop().or_else(|| {
            let number = self.space.acquire(BLOCK_SIZE)?.start;
            self.space.blocks[number].make_small(kind, size_of_class(class));
            self.stats.committed_bytes = self.space.committed_bytes();
            Some(number)
        })?;
        (supply.block, supply.next_cell) = (Some(number), 0);
        self.young_blocks.push(number);
        Some(())
    }

    fn allocate_large(&mut self, kind: CellKind, size: usize, filled: usize) -> Option<NonNull<u8>> {
        let span = self.space.acquire(size)?;
        for (distance, number) in span.clone().enumerate() {
            let start = self.space.block_start(number);
            let block = &mut self.space.blocks[number];
            let [from, to] = [filled, size].map(|offset| offset.saturating_sub(distance * BLOCK_SIZE).min(BLOCK_SIZE));
            if !block.zeroed && from < to {
                // SAFETY: the block was free, and is writable.
                unsafe { ((start + from) as *mut u8).write_bytes(0, to - from) };
            }
            if distance == 0 { block.make_large(kind, size) } else { block.make_continuation(distance) }
        }
        self.young_blocks.push(span.start);
        self.cells_allocated[kind as usize] += 1;
        self.stats.allocated_bytes += size;
        self.stats.committed_bytes = self.space.committed_bytes();
        // Scanning a large cell costs many times what filling it did, and the newest one is always alive. So these
        // bring on a collection more slowly, and fewer of them are scanned and promoted.
        let bytes = span.len() * BLOCK_SIZE;
        let discount = if kind == CellKind::Bytes { 0 } else { bytes.min(MOST_DISCOUNTED_BYTES) / 4 * 3 };
        self.policy.note_allocation(bytes - discount);
        Some(self.space.cell(span.start, 0).pointer())
    }

    /// Takes back the unused end of each run, so that the allocated bits describe only real cells.
    pub(crate) fn retire_runs(&mut self) {
        for (run, supply) in self.runs.iter_mut().zip(&mut self.supplies) {
            let Run { cursor, limit } = std::mem::take(run);
            if let Some(number) = supply.block.filter(|_| cursor < limit) {
                let offset = cursor - self.space.block_start(number);
                let block = &mut self.space.blocks[number];
                let first_unused = block.index_at(offset);
                block.deallocate(first_unused..supply.next_cell);
                self.cells_allocated[block.kind as usize] -= supply.next_cell - first_unused;
                supply.next_cell = first_unused;
                self.stats.allocated_bytes -= limit - cursor;
            }
        }
    }
}
