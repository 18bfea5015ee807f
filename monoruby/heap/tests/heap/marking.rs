use std::ptr::NonNull;

use monoruby_heap::CellKind::{Bytes, Foreign, Words};
use monoruby_heap::Collection::{Major, Minor};
use monoruby_heap::{Client, Heap, MAX_SMALL_SIZE, Tracer, stack_pointer, with_spilled_registers};

use crate::world::{World, write};

#[test]
fn the_first_and_last_byte_of_every_cell_mark_just_that_cell() {
    let mut world = World::new();
    let small = (16..=MAX_SMALL_SIZE).filter(|&size| Heap::cell_size(size) == size);
    for size in small.chain([12 << 10, 32 << 10, 100 << 10]) {
        for (offset, parity) in [(0, 0), (0, 1), (size - 1, 0), (size - 1, 1)] {
            let cells: Vec<_> = (0..(32 << 10) / size + 3).map(|_| world.allocate(Bytes, size)).collect();
            let kept = cells.into_iter().skip(parity).step_by(2);
            world.owner.roots = kept.clone().map(|cell| cell + offset).collect();
            world.collect(Major);
            assert_eq!(world.cells(), kept.map(|cell| (cell, size)).collect());
        }
    }
}

#[test]
fn words_that_point_at_no_cell_mark_nothing() {
    let mut world = World::new();
    let (dead, dead_large) = (world.allocate(Foreign, 48), world.allocate(Foreign, 100_000));
    let neighbour = world.allocate(Foreign, 48);
    world.owner.roots = vec![neighbour];
    world.collect(Minor);
    world.owner.roots = vec![dead, dead_large, dead_large + 50_000];
    world.collect(Major);
    assert_eq!(world.cells(), [].into());

    let (small, large) = (world.allocate(Words, 40), world.allocate(Words, 36 << 10));
    let (unused_run, block_slack, large_slack) = (small + 40, small + (32 << 10) - 1, large + (36 << 10));
    world.owner.roots = vec![0, 1, usize::MAX, small - 1, small + (1 << 30), unused_run, block_slack, large_slack];
    world.collect(Minor);
    assert_eq!(world.cells(), [].into());
}

#[test]
fn a_long_list_does_not_overflow_the_stack() {
    let mut world = World::new();
    let mut head = 0;
    for _ in 0..1_000_000 {
        let cell = world.allocate(Words, 16);
        write(cell + 8, std::mem::replace(&mut head, cell));
    }
    world.owner.roots.push(head);
    world.collect(Minor);
    assert_eq!(world.heap.stats().live_bytes, 16_000_000);
}

#[test]
fn a_barrier_anywhere_in_a_small_or_foreign_cell_covers_all_of_it() {
    for (kind, size) in [(Words, 4096), (Foreign, 4096), (Foreign, 100 << 10)] {
        let mut world = World::new();
        let holder = world.allocate(kind, size);
        world.owner.roots.push(holder);
        world.collect(Minor);
        let young = world.allocate(Bytes, 16);
        write(holder, young);
        world.heap.write_barrier(holder + size - 1);
        world.collect(Minor);
        assert!(world.cells().contains_key(&young));
    }
}

#[test]
fn a_range_barrier_covers_both_its_ends() {
    let mut world = World::new();
    let holder = world.allocate(Words, 1 << 20);
    world.owner.roots.push(holder);
    world.collect(Minor);
    let (start, bytes) = (holder + 504, 70_160);
    write(start, world.allocate(Bytes, 16));
    write(start + bytes - 8, world.allocate(Bytes, 16));
    world.heap.write_barrier_range(start, bytes);
    world.collect(Minor);
    assert_eq!(world.cells().len(), 3);
}

#[test]
fn rescanning_needs_no_barrier_and_ends_on_cycles() {
    let mut world = World::new();
    let [first, second] = [(); 2].map(|()| world.allocate(Foreign, 32));
    world.owner.outside_rescanned = [(first, second), (second, first)].into();
    world.owner.rescanned.push(first + 3);
    for (round, kind) in [Minor, Minor, Major].into_iter().enumerate() {
        write(second + round * 8, world.allocate(Bytes, 16));
        world.collect(kind);
        assert_eq!(world.cells().len(), 3 + round);
    }
}

#[test]
fn weak_entries_go_with_their_cells() {
    let mut world = World::new();
    let [kept, dropped] = [(); 2].map(|()| world.allocate(Words, 16));
    world.owner.weak = vec![kept, dropped, 7];
    world.owner.roots.push(kept);
    world.collect(Minor);
    world.owner.roots.clear();
    world.collect(Minor);
    assert_eq!(world.owner.weak, [kept, 7]);
    world.collect(Major);
    assert_eq!(world.owner.weak, [7]);
}

struct StackScanner {
    base: usize,
}

impl Client for StackScanner {
    fn mark_roots(&mut self, tracer: &mut Tracer) {
        // SAFETY: the range is the live part of this thread's stack.
        with_spilled_registers(|top| unsafe { tracer.mark_range(top, self.base) });
    }
    fn trace(&mut self, _: NonNull<u8>, _: &mut Tracer) {}
    fn after_marking(&mut self, _: &Tracer) {}
    fn finalize(&mut self, _: NonNull<u8>) {}
}

#[test]
fn locals_keep_their_cells_alive() {
    #[inline(never)]
    fn hold_one_cell_per_frame(world: &mut World, scanner: &mut StackScanner, depth: usize) {
        let cell = world.allocate(Words, 16);
        match depth {
            0 => world.heap.collect(Major, scanner),
            _ => hold_one_cell_per_frame(world, scanner, depth - 1),
        }
        assert!(world.cells().contains_key(&cell));
    }
    hold_one_cell_per_frame(&mut World::new(), &mut StackScanner { base: stack_pointer() }, 20);
}
