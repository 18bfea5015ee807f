//! Counting and listing the cells that are allocated now.

use std::ops::Range;
use std::ptr::NonNull;

use crate::block::Role;
use crate::{CellKind, Heap};

/// The blocks of some kinds, and the cells in them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    pub blocks: usize,
    /// How many cells those blocks have room for.
    pub capacity: usize,
    pub allocated: usize,
    /// The allocated cells that have survived a collection.
    pub old: usize,
}

impl Heap {
    /// Visits each allocated cell of a kind, with its size. Some may be unreachable, but all that they point at
    /// is still allocated.
    pub fn for_each_cell(&mut self, kind: CellKind, mut visit: impl FnMut(NonNull<u8>, usize)) {
        self.retire_runs();
        for (number, block) in self.space.blocks.iter().enumerate().filter(|(_, block)| block.kind == kind) {
            for index in block.allocated_cells() {
                let cell = self.space.cell(number, index);
                visit(cell.pointer(), cell.size);
            }
        }
    }

    pub fn census(&mut self, kinds: &[CellKind]) -> Census {
        self.retire_runs();
        let mut census = Census::default();
        let blocks = self.space.blocks.iter().filter(|block| matches!(block.role, Role::Small | Role::Large));
        for block in blocks.filter(|block| kinds.contains(&block.kind)) {
            census.blocks += 1;
            census.capacity += usize::from(block.cell_count);
            census.allocated += block.allocated_count();
            census.old += usize::from(block.old_count);
        }
        census
    }

    /// How many cells of these kinds have ever been allocated.
    pub fn cells_ever_allocated(&mut self, kinds: &[CellKind]) -> usize {
        self.retire_runs();
        kinds.iter().map(|&kind| self.cells_allocated[kind as usize]).sum()
    }

    /// The kind and extent of the allocated cell that `address` points into.
    pub fn cell_at(&self, address: usize) -> Option<(CellKind, Range<usize>)> {
        let (number, index) = self.space.locate(address)?;
        let cell = self.space.cell(number, index);
        Some((cell.kind, cell.range()))
    }
}
