use monoruby_heap::CellKind::{Bytes, Foreign, Words};
use monoruby_heap::Collection::{Major, Minor};

use crate::world::{World, read, write};

const MB: usize = 1 << 20;

#[test]
fn short_lived_cells_stay_within_the_nursery() {
    let mut world = World::new();
    for _ in 0..42 * MB / 64 {
        if let Some(kind) = world.heap.wants_collection() {
            world.collect(kind);
        }
        world.allocate(Words, 64);
    }
    let stats = world.heap.stats();
    assert_eq!((stats.minor_count, stats.major_count, stats.committed_bytes), (14, 0, 3 * MB));
}

#[test]
fn major_collections_come_as_the_old_generation_grows() {
    let mut world = World::new();
    let mut majors_at = Vec::new();
    for megabytes in 0..100 {
        if let Some(kind) = world.heap.wants_collection() {
            majors_at.extend((kind == Major).then_some(megabytes));
            world.collect(kind);
        }
        let cell = world.allocate(Bytes, MB);
        world.owner.roots.push(cell);
    }
    assert_eq!(majors_at, [12, 18, 27, 39, 55, 77]);
}

#[test]
fn outside_memory_brings_on_both_kinds_of_collection() {
    let mut world = World::new();
    let cell = world.allocate(Foreign, 16);
    world.owner.roots.push(cell);
    world.heap.note_external(4 * MB);
    assert_eq!(world.heap.wants_collection(), Some(Minor));
    world.collect(Minor);
    assert_eq!(world.heap.wants_collection(), None);
    world.heap.note_external(60 * MB);
    assert_eq!(world.heap.wants_collection(), Some(Major));
}

#[test]
fn a_major_collection_gives_back_pages_which_return_zeroed() {
    let mut world = World::new();
    let dead = world.allocate(Bytes, 64 * MB + 4096);
    let live = world.allocate(Words, 16);
    let slots = (dead..=dead + 64 * MB).step_by(4096);
    slots.clone().chain([live]).for_each(|slot| write(slot, 1));
    world.owner.roots.push(live);
    world.collect(Major);
    assert!(world.heap.stats().committed_bytes < 21 * MB);
    assert_eq!(read(live), 1);

    assert_eq!(world.allocate(Bytes, 64 * MB + 4096), dead);
    assert!(slots.map(read).all(|word| word == 0));
    assert_eq!(world.heap.stats().committed_bytes, 64 * MB + (64 << 10));
}
