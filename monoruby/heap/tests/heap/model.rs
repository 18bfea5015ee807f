//! Random programs, checked against a model that knows exactly which cells each collection must keep.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use monoruby_heap::CellKind::{self, Bytes, Foreign, Words};
use monoruby_heap::Collection::{self, Major, Minor};
use monoruby_heap::Heap;

use crate::world::{World, read};

struct ModelCell {
    kind: CellKind,
    size: usize,
    is_old: bool,
    /// The word stored at each slot that has been written.
    slots: BTreeMap<usize, usize>,
}

struct Model {
    world: World,
    random: Rng,
    cells: BTreeMap<usize, ModelCell>,
    addresses: Vec<usize>,
}

impl Model {
    fn allocate(&mut self) {
        let kind = [Words, Words, Bytes, Foreign][self.random.usize(..4)];
        let largest = match self.random.usize(..100) {
            0 => 150_000,
            1..10 => 9000,
            _ => 64,
        };
        let size = Heap::cell_size(self.random.usize(..largest));
        let start = self.world.allocate(kind, size);
        assert!((start..start + size).step_by(8).all(|slot| read(slot) == 0), "a new cell is not zeroed");
        let previous = self.cells.range(..start + size).next_back();
        assert!(previous.is_none_or(|(address, cell)| address + cell.size <= start), "cells overlap");
        self.cells.insert(start, ModelCell { kind, size, is_old: false, slots: BTreeMap::new() });
        self.addresses.push(start);
    }

    /// A cell, and an address in it. Recent cells are favoured, so that many young ones survive.
    fn pick(&mut self) -> (usize, usize) {
        let skipped = if self.random.bool() { self.addresses.len().saturating_sub(20) } else { 0 };
        let start = self.addresses[self.random.usize(skipped..self.addresses.len())];
        (start, start + self.random.usize(..self.cells[&start].size))
    }

    fn link(&mut self) {
        let ((holder, inside), (_, target)) = (self.pick(), self.pick());
        let cell = self.cells.get_mut(&holder).unwrap();
        if cell.kind == Foreign && self.random.bool() {
            self.world.owner.outside.insert(holder, target);
            self.world.heap.write_barrier(inside);
        } else {
            self.world.store(inside & !7, target);
            cell.slots.insert(inside & !7, target);
        }
    }

    fn survivors(&self, collection: Collection) -> BTreeSet<usize> {
        let mut pending = self.world.owner.roots.clone();
        pending
            .extend(self.cells.iter().filter(|(_, cell)| cell.is_old && collection == Minor).map(|(start, _)| start));
        let mut found = BTreeSet::new();
        while let Some(word) = pending.pop() {
            let (&start, cell) = self.cells.range(..=word).next_back().unwrap();
            if found.insert(start) && cell.kind != Bytes {
                pending.extend(cell.slots.values().chain(self.world.owner.outside.get(&start)));
            }
        }
        found
    }

    fn collect(&mut self, collection: Collection) {
        let survivors = self.survivors(collection);
        let dead = self.cells.extract_if(.., |start, _| !survivors.contains(start));
        let to_finalize: Vec<_> = dead.filter(|(_, cell)| cell.kind == Foreign).map(|(start, _)| start).collect();
        self.addresses = survivors.into_iter().collect();

        self.world.collect(collection);
        self.world.owner.finalized.sort();
        assert_eq!(std::mem::take(&mut self.world.owner.finalized), to_finalize);
        assert_eq!(self.world.cells(), self.cells.iter().map(|(&start, cell)| (start, cell.size)).collect());
        assert_eq!(self.world.heap.stats().live_bytes, self.cells.values().map(|cell| cell.size).sum());
        for cell in self.cells.values_mut() {
            cell.is_old = true;
            assert!(cell.slots.iter().all(|(&slot, &word)| read(slot) == word), "a live cell changed");
        }
    }
}

#[test]
fn collections_keep_exactly_the_reachable_cells() {
    for seed in 0..6 {
        let mut model =
            Model { world: World::new(), random: Rng::with_seed(seed), cells: [].into(), addresses: vec![] };
        for _ in 0..60 {
            for _ in 0..model.random.usize(1..3000) {
                model.allocate();
                (0..model.random.u64(..=seed)).for_each(|_| model.link());
            }
            if model.random.bool() {
                assert_eq!(model.world.cells().len(), model.cells.len());
                model.allocate();
            }
            model.world.owner.roots = (0..model.random.usize(..200)).map(|_| model.pick().1).collect();
            let collection = if model.random.usize(..4) == 0 { Major } else { Minor };
            model.collect(collection);
        }
    }
}
