//! A small client for the tests: explicit roots, and a side table that plays the part of outside memory.

use std::collections::{BTreeMap, HashMap};
use std::ptr::NonNull;

use monoruby_heap::{CellKind, Client, Collection, Heap, Tracer};

#[derive(Default)]
pub struct Owner {
    pub roots: Vec<usize>,
    pub rescanned: Vec<usize>,
    /// What tracing a `Foreign` cell marks.
    pub outside: HashMap<usize, usize>,
    /// What tracing a `Foreign` cell rescans.
    pub outside_rescanned: HashMap<usize, usize>,
    pub weak: Vec<usize>,
    pub finalized: Vec<usize>,
}

impl Client for Owner {
    fn mark_roots(&mut self, tracer: &mut Tracer) {
        self.roots.iter().for_each(|&word| tracer.mark(word));
        self.rescanned.iter().for_each(|&word| tracer.rescan(word));
    }

    fn trace(&mut self, cell: NonNull<u8>, tracer: &mut Tracer) {
        tracer.mark(self.outside.get(&cell.addr().get()).copied().unwrap_or(0));
        tracer.rescan(self.outside_rescanned.get(&cell.addr().get()).copied().unwrap_or(0));
    }

    fn after_marking(&mut self, tracer: &Tracer) {
        self.weak.retain(|&word| tracer.is_marked(word));
    }

    fn finalize(&mut self, cell: NonNull<u8>) {
        self.outside.remove(&cell.addr().get());
        self.finalized.push(cell.addr().get());
    }
}

pub struct World {
    pub heap: Heap,
    pub owner: Owner,
}

impl World {
    pub fn new() -> World {
        World { heap: Heap::new().unwrap(), owner: Owner::default() }
    }

    pub fn allocate(&mut self, kind: CellKind, size: usize) -> usize {
        self.heap.try_allocate(kind, size).or_else(|| self.heap.allocate_slow(kind, size)).unwrap().addr().get()
    }

    pub fn collect(&mut self, kind: Collection) {
        self.heap.collect(kind, &mut self.owner);
    }

    pub fn store(&self, slot: usize, word: usize) {
        write(slot, word);
        self.heap.write_barrier(slot);
    }

    /// The size of each allocated cell, by address.
    pub fn cells(&mut self) -> BTreeMap<usize, usize> {
        let mut cells = BTreeMap::new();
        for kind in [CellKind::Words, CellKind::Bytes, CellKind::Foreign] {
            self.heap.for_each_cell(kind, |cell, size| assert_eq!(cells.insert(cell.addr().get(), size), None));
        }
        cells
    }
}

pub fn write(slot: usize, word: usize) {
    // SAFETY: the tests pass only aligned addresses in allocated cells.
    unsafe { *(slot as *mut usize) = word }
}

pub fn read(slot: usize) -> usize {
    // SAFETY: the tests pass only aligned addresses in allocated cells.
    unsafe { *(slot as *const usize) }
}
