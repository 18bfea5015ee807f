//! A non-moving, generational, conservative heap. It knows nothing of Ruby.
//!
//! One reservation is cut into 32 KB blocks. A block holds cells of one kind and size class, or part of one large
//! cell. Allocation bumps a cursor through a run of free cells, which are zeroed as the run is handed out.
//!
//! Marks are sticky: a cell that survives one collection is old, and only a major collection looks at it again.
//! So whoever stores a pointer in a cell that may have lived through a collection calls [`Heap::write_barrier`].
//! The `gc-stress` feature checks that before each minor collection.
//!
//! Any word that points at any byte of an allocated cell keeps it alive. A word that points at a free cell does
//! nothing.

mod allocate;
mod block;
mod cards;
mod census;
mod collect;
mod free_blocks;
mod mapping;
mod policy;
mod size_class;
mod space;
mod stack;
#[cfg(feature = "gc-stress")]
mod stress;
mod tracer;

use std::ptr::NonNull;
use std::time::Duration;

use allocate::Supply;
use cards::CardTable;
use policy::Policy;
use size_class::CLASS_COUNT;
use space::Space;

pub use cards::CARD_SHIFT;
pub use census::Census;
pub use size_class::MAX_SMALL_SIZE;
pub use stack::{stack_pointer, with_spilled_registers};
pub use tracer::Tracer;

/// How the collector looks for pointers in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    /// Each aligned word is a possible pointer.
    Words,
    /// Like `Words`, in blocks of their own so that the owner can list them.
    Object,
    /// Never scanned.
    Bytes,
    /// Like `Words`, plus [`Client::trace`] and [`Client::finalize`].
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// Frees only cells allocated since the last collection.
    Minor,
    Major,
}

/// What a collection needs from the heap's owner. No callback may allocate.
pub trait Client {
    fn mark_roots(&mut self, tracer: &mut Tracer);
    /// Marks what a `Foreign` cell refers to from memory outside the heap. A cell may be traced more than once.
    fn trace(&mut self, cell: NonNull<u8>, tracer: &mut Tracer);
    /// The moment to drop dead entries from weak tables.
    fn after_marking(&mut self, tracer: &Tracer);
    /// Called once for each dead `Foreign` cell, while all dead cells are still intact.
    fn finalize(&mut self, cell: NonNull<u8>);
}

/// Zeroed free cells of one kind and size, from `cursor` up to `limit`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Run {
    pub cursor: usize,
    pub limit: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub minor_count: usize,
    pub major_count: usize,
    pub total_pause: Duration,
    pub longest_pause: Duration,
    /// The size of the cells that survived the last collection.
    pub live_bytes: usize,
    /// The size of the blocks that are in use, or free but not yet given back to the system.
    pub committed_bytes: usize,
    /// All bytes ever allocated. A run in use counts whole until the next collection.
    pub allocated_bytes: usize,
}

const KIND_COUNT: usize = CellKind::Foreign as usize + 1;

/// There is one run for each pair of kind and size class.
const RUN_COUNT: usize = KIND_COUNT * CLASS_COUNT;

#[inline]
const fn run_index(kind: CellKind, class: usize) -> usize {
    kind as usize * CLASS_COUNT + class
}

/// Dropping the heap unmaps it and finalizes nothing.
#[repr(C)]
pub struct Heap {
    card_bias: usize,
    runs: [Run; RUN_COUNT],
    supplies: [Supply; RUN_COUNT],
    space: Space,
    cards: CardTable,
    /// The blocks allocated in since the last collection, which are all that a minor collection sweeps.
    young_blocks: Vec<usize>,
    policy: Policy,
    stats: Stats,
    /// By kind. A run in use counts whole.
    cells_allocated: [usize; KIND_COUNT],
    forced_collection: Option<Collection>,
    reports_every_cell: bool,
    #[cfg(feature = "gc-stress")]
    stress: stress::Stress,
}

impl Heap {
    /// Where in `Heap` compiled code finds `bias`, for the barrier `*(bias + (slot >> CARD_SHIFT)) = 1`.
    pub const CARD_BIAS_OFFSET: usize = std::mem::offset_of!(Heap, card_bias);

    /// Reserves 64 GB of address space, or as much as the system allows.
    pub fn new() -> std::io::Result<Heap> {
        const SMALLEST_RESERVATION: usize = 8 << 20;
        let mut bytes = 64 << 30;
        loop {
            match Heap::with_reservation(bytes) {
                Err(_) if bytes > SMALLEST_RESERVATION => bytes /= 2,
                result => return result,
            }
        }
    }

    /// A heap that never grows past `bytes`, rounded up to 2 MB.
    pub fn with_reservation(bytes: usize) -> std::io::Result<Heap> {
        let space = Space::reserve(bytes)?;
        let cards = CardTable::covering(space.base(), space.reserved_bytes())?;
        Ok(Heap {
            card_bias: cards.bias(),
            runs: [Run::default(); RUN_COUNT],
            supplies: std::array::from_fn(|_| Supply::default()),
            space,
            cards,
            young_blocks: Vec::new(),
            policy: Policy::default(),
            stats: Stats::default(),
            cells_allocated: [0; KIND_COUNT],
            forced_collection: None,
            reports_every_cell: false,
            #[cfg(feature = "gc-stress")]
            stress: stress::Stress::from_environment()?,
        })
    }

    /// The size of the cell that a request for `size` bytes gets.
    #[inline]
    pub const fn cell_size(size: usize) -> usize {
        if size <= MAX_SMALL_SIZE {
            size_class::size_of_class(size_class::class_of(size))
        } else {
            size_class::large(size)
        }
    }

    /// Where in `Heap` compiled code finds the [`Run`] for a size of at most [`MAX_SMALL_SIZE`].
    pub const fn run_offset(kind: CellKind, size: usize) -> usize {
        std::mem::offset_of!(Heap, runs) + run_index(kind, size_class::class_of(size)) * size_of::<Run>()
    }

    /// Whether `address` lies in the reservation, in a cell or not.
    #[inline]
    pub fn contains(&self, address: usize) -> bool {
        self.space.contains(address)
    }

    /// Call after storing a pointer at `slot`. In a small or `Foreign` cell, any address in the cell will do.
    #[inline]
    pub fn write_barrier(&self, slot: usize) {
        self.cards.dirty(slot);
    }

    /// Call after storing pointers anywhere in `bytes` bytes from `start`.
    #[inline]
    pub fn write_barrier_range(&self, start: usize, bytes: usize) {
        self.cards.dirty_range(start, bytes);
    }

    /// The collection that is due. Ask before [`Heap::allocate_slow`].
    #[inline]
    pub fn wants_collection(&self) -> Option<Collection> {
        let due = self.forced_collection.or(self.policy.due(self.stats.live_bytes));
        #[cfg(feature = "gc-stress")]
        let due = due.or(self.stress.due(self.policy.young_bytes()));
        due
    }

    /// Counts memory that a `Foreign` cell has acquired outside the heap toward the next collection.
    pub fn note_external(&mut self, bytes: usize) {
        self.policy.note_external(bytes);
    }

    /// Whether the old generation has outgrown its allowance.
    pub fn needs_major_collection(&self) -> bool {
        self.policy.needs_major(self.stats.live_bytes)
    }

    /// Makes a collection of this kind due before every allocation.
    pub fn collect_before_every_cell(&mut self, kind: Option<Collection>) {
        self.retire_runs();
        self.forced_collection = kind;
    }

    /// Makes every allocation need [`Heap::allocate_slow`], so that the owner sees each one.
    pub fn report_every_cell(&mut self, on: bool) {
        self.retire_runs();
        self.reports_every_cell = on;
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Keeps the last few free blocks from use, if there are enough. Says whether they are kept.
    pub fn keep_margin(&mut self) -> bool {
        self.space.keep_margin()
    }

    /// Offers those blocks. Says whether they were kept.
    pub fn release_margin(&mut self) -> bool {
        self.space.margin.take().is_some()
    }

    /// Leaves the memory of empty blocks to the rest of the process, for when that has run out.
    pub fn surrender_free_blocks(&mut self) {
        self.space.surrender_free_blocks();
        self.stats.committed_bytes = self.space.committed_bytes();
    }
}
