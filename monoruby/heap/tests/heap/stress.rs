use std::process::Command;

use monoruby_heap::CellKind::{Bytes, Foreign, Words};
use monoruby_heap::Collection::Minor;

use crate::world::{World, read, write};

/// Runs the calling test again in a child process, where `fault` must abort with `message`.
fn assert_aborts(message: &str, fault: impl FnOnce(&mut World)) {
    if std::env::var_os("HEAP_TEST_CHILD").is_some() {
        let mut world = World::new();
        fault(&mut world);
        return world.collect(Minor);
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]).env("HEAP_TEST_CHILD", "1");
    let output = child.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && stderr.contains("missing write barrier") && stderr.contains(message),
        "{stderr}"
    );
}

fn make_old(world: &mut World, cell: usize) {
    world.owner.roots.push(cell);
    world.collect(Minor);
}

#[test]
fn a_store_without_a_barrier_aborts_even_if_the_target_is_a_root() {
    assert_aborts("at offset 8", |world| {
        let holder = world.allocate(Words, 32);
        make_old(world, holder);
        let young = world.allocate(Bytes, 16);
        world.owner.roots.push(young);
        write(holder + 8, young);
    });
}

#[test]
fn a_barrier_on_the_wrong_card_of_a_large_cell_aborts() {
    assert_aborts("at offset 40000", |world| {
        let holder = world.allocate(Words, 50_000);
        make_old(world, holder);
        write(holder + 40_000, world.allocate(Bytes, 16));
        world.heap.write_barrier(holder);
    });
}

#[test]
fn an_outside_reference_without_a_barrier_aborts() {
    assert_aborts("through Client::trace", |world| {
        let holder = world.allocate(Foreign, 32);
        make_old(world, holder);
        let young = world.allocate(Bytes, 16);
        world.owner.outside.insert(holder, young);
    });
}

#[test]
fn a_stale_word_under_which_a_cell_appears_is_no_fault() {
    let mut world = World::new();
    let holder = world.allocate(Words, 32);
    write(holder, holder + 32);
    make_old(&mut world, holder);
    assert_eq!(world.allocate(Words, 32), holder + 32);
    world.collect(Minor);
    assert_eq!(world.cells(), [(holder, 32)].into());
}

#[test]
fn dead_cells_are_poisoned() {
    let mut world = World::new();
    let cell = world.allocate(Words, 16);
    world.collect(Minor);
    assert_eq!([cell, cell + 8].map(read), [0xd8d8_d8d8_d8d8_d8d8; 2]);
}

#[test]
fn inline_allocation_soon_meets_a_collection() {
    let mut world = World::new();
    for _ in 0..10_000 {
        if world.heap.try_allocate(Words, 40).is_none() {
            if let Some(kind) = world.heap.wants_collection() {
                world.collect(kind);
            }
            world.allocate(Words, 40);
        }
    }
    let stats = world.heap.stats();
    assert!(stats.minor_count > 150 && stats.major_count > 10, "{stats:?}");
}
