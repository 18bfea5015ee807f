//! Times the heap alone on a few allocation patterns: `cargo run --profile quick -p monoruby-heap --example throughput`.

use std::hint::black_box;
use std::ptr::NonNull;
use std::time::Instant;

use monoruby_heap::{CellKind, Client, Heap, Tracer, stack_pointer, with_spilled_registers};

const OBJECT_SIZE: usize = 40;

struct Stack {
    base: usize,
}

impl Client for Stack {
    fn mark_roots(&mut self, tracer: &mut Tracer) {
        // SAFETY: the range is the live part of this thread's stack.
        with_spilled_registers(|top| unsafe { tracer.mark_range(top, self.base) });
    }
    fn trace(&mut self, _: NonNull<u8>, _: &mut Tracer) {}
    fn after_marking(&mut self, _: &Tracer) {}
    fn finalize(&mut self, _: NonNull<u8>) {}
}

struct Program {
    heap: Heap,
    stack: Stack,
}

impl Program {
    #[inline]
    fn allocate(&mut self, size: usize) -> *mut usize {
        self.heap.try_allocate(CellKind::Words, size).unwrap_or_else(|| self.allocate_slow(size)).as_ptr().cast()
    }

    #[cold]
    fn allocate_slow(&mut self, size: usize) -> NonNull<u8> {
        if let Some(kind) = self.heap.wants_collection() {
            self.heap.collect(kind, &mut self.stack);
        }
        self.heap.allocate_slow(CellKind::Words, size).expect("out of memory")
    }

    fn tree(&mut self, depth: u32) -> usize {
        let children = if depth == 0 { [0, 0] } else { [self.tree(depth - 1), self.tree(depth - 1)] };
        let node = self.allocate(OBJECT_SIZE);
        // SAFETY: the node has five words.
        unsafe { node.cast::<[usize; 3]>().write([1, children[0], children[1]]) };
        node as usize
    }
}

fn short_lived(program: &mut Program) {
    for _ in 0..50_000_000 {
        black_box(program.tree(0));
    }
}

fn binary_trees(program: &mut Program) {
    let long_lived = program.tree(19);
    for depth in [4, 8, 12, 16, 18] {
        for _ in 0..1 << (22 - depth) {
            black_box(program.tree(depth));
        }
    }
    black_box(long_lived);
}

/// Replaces random entries of a big old table, which dirties cards and fragments blocks.
fn cache(program: &mut Program) {
    const ENTRIES: usize = 1 << 19;
    let mut random = fastrand::Rng::with_seed(0);
    let table = program.allocate(ENTRIES * size_of::<usize>());
    for _ in 0..4_000_000 {
        black_box(program.tree(1));
        let (slot, entry) = (table.wrapping_add(random.usize(..ENTRIES)), program.tree(1));
        // SAFETY: the slot is in the table.
        unsafe { slot.write(entry) };
        program.heap.write_barrier(slot as usize);
    }
}

fn measure(name: &str, workload: fn(&mut Program)) -> std::io::Result<()> {
    let started = Instant::now();
    let mut program = Program { heap: Heap::new()?, stack: Stack { base: stack_pointer() } };
    let setup = started.elapsed();
    black_box(workload)(&mut program);
    let stats = program.heap.stats();
    let per_object = |time: std::time::Duration| time.as_nanos() as f64 / (stats.allocated_bytes / OBJECT_SIZE) as f64;
    println!(
        "{name:13} {:5.1} ns/object, {:4.1} of them collecting; {} minor, {} major, longest {:.1?}; {} MB; set up in {setup:.0?}",
        per_object(started.elapsed()),
        per_object(stats.total_pause),
        stats.minor_count,
        stats.major_count,
        stats.longest_pause,
        stats.committed_bytes >> 20,
    );
    Ok(())
}

fn main() -> std::io::Result<()> {
    measure("short-lived", short_lived)?;
    measure("binary trees", binary_trees)?;
    measure("cache", cache)
}
