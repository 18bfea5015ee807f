use monoruby_heap::CellKind::{Bytes, Foreign, Words};
use monoruby_heap::Collection::{Major, Minor};
use monoruby_heap::{CARD_SHIFT, Heap, MAX_SMALL_SIZE, Run};

use crate::world::{World, write};

#[test]
fn sizes_round_up_a_little() {
    assert_eq!([0, 1, 16, 17, 128, 129, 8192, 8193].map(Heap::cell_size), [16, 16, 16, 24, 128, 144, 8192, 12288]);
    for size in 16..=MAX_SMALL_SIZE {
        let rounded = Heap::cell_size(size);
        assert!(size <= rounded && rounded <= size + size / 4 + 7 && rounded.is_multiple_of(8), "{size}");
        assert_eq!(Heap::cell_size(rounded), rounded);
    }
}

#[test]
fn absurd_sizes_are_refused_and_the_heap_carries_on() {
    let mut world = World::new();
    for size in [usize::MAX, usize::MAX - 4095, isize::MAX as usize, 1 << 40] {
        assert_eq!(world.heap.try_allocate(Bytes, size), None);
        assert_eq!(world.heap.allocate_slow(Bytes, size), None);
    }
    let cell = world.allocate(Bytes, 40);
    assert_eq!(world.cells(), [(cell, 40)].into());
}

#[test]
fn a_full_heap_says_so_and_recovers_after_a_collection() {
    let mut world = World { heap: Heap::with_reservation(2 << 20).unwrap(), ..World::new() };
    for (kind, size) in [(Words, 64), (Foreign, 1024), (Bytes, 64 << 10), (Words, 2 << 20)] {
        let count = std::iter::from_fn(|| world.heap.allocate_slow(kind, size)).count();
        assert_eq!(count, (2 << 20) / size);
        world.collect(Minor);
    }
}

#[test]
fn empty_blocks_are_reused_lowest_first_by_any_size() {
    let mut world = World::new();
    let cells = [1, 1, 3, 1, 1].map(|blocks| world.allocate(Bytes, blocks << 15));
    world.owner.roots = vec![cells[1], cells[3]];
    world.collect(Minor);
    assert_eq!(world.allocate(Words, 4 << 15), cells[4], "the free block at the top is extended");
    assert_eq!(world.allocate(Words, 2 << 15), cells[2]);
    assert_eq!(world.allocate(Words, 24), cells[0]);
}

#[test]
fn a_cell_to_fill_is_zero_after_the_filled_part() {
    let mut world = World::new();
    let (size, filled) = (100 << 10, 40_008);
    let used = world.allocate(Words, size);
    (0..size).step_by(8).for_each(|offset| write(used + offset, 1));
    world.collect(Minor);
    let cell = world.heap.allocate_to_fill(Words, size, filled).unwrap();
    assert_eq!(cell.addr().get(), used);
    // SAFETY: the cell has this many bytes.
    let bytes = unsafe { std::slice::from_raw_parts(cell.as_ptr(), size) };
    assert!(bytes[filled..].iter().all(|&byte| byte == 0));
}

#[test]
fn holes_between_survivors_are_filled_first() {
    let mut world = World::new();
    let cells: Vec<_> = (0..100).map(|_| world.allocate(Words, 40)).collect();
    world.owner.roots = cells.iter().copied().step_by(2).collect();
    world.collect(Minor);
    for &hole in cells.iter().skip(1).step_by(2) {
        assert_eq!(world.allocate(Words, 40), hole);
    }
}

#[test]
fn statistics_count_cells() {
    let mut world = World::new();
    world.owner.roots = vec![world.allocate(Words, 40), world.allocate(Bytes, 10_000)];
    world.allocate(Words, 40);
    world.collect(Minor);
    assert_eq!((world.heap.stats().live_bytes, world.heap.stats().allocated_bytes), (40 + 12288, 80 + 12288));
    world.owner.roots.pop();
    world.collect(Major);
    let stats = world.heap.stats();
    assert_eq!((stats.live_bytes, stats.minor_count, stats.major_count), (40, 1, 1));
}

#[test]
fn compiled_code_can_inline_allocation_and_the_barrier() {
    let mut world = World::new();
    let holder = world.allocate(Words, 16);
    world.owner.roots.push(holder);
    world.collect(Minor);

    let heap = (&raw mut world.heap).cast::<u8>();
    // SAFETY: these are the accesses that the offsets are documented for.
    let cell = unsafe {
        let run = heap.add(Heap::run_offset(Words, 37)).cast::<Run>();
        while run.read().cursor + 40 > run.read().limit {
            (*heap.cast::<Heap>()).allocate_slow(Words, 40);
        }
        let cell = (*run).cursor;
        (*run).cursor += 40;
        write(holder, cell);
        let bias = *heap.add(Heap::CARD_BIAS_OFFSET).cast::<usize>();
        *(bias.wrapping_add(holder >> CARD_SHIFT) as *mut u8) = 1;
        cell
    };
    world.collect(Minor);
    assert_eq!(world.cells(), [(holder, 16), (cell, 40)].into());
}
