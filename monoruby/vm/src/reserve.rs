//! Running out of memory without ending the process.
//!
//! Most allocations are small, and their callers cannot raise. So some memory is set aside, untouched. An allocation
//! that fails frees half of it and tries again. At the next poll the VM collects, and raises NoMemoryError unless
//! that made room for the whole reserve. The reserve is the process's, as the limit is.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use monoruby_heap::Collection;

use crate::{Raised, Result, Vm};

const PIECE: Layout = Layout::new::<[u8; 4 << 20]>();
const PIECE_COUNT: usize = 8;

static PIECES: [AtomicPtr<u8>; PIECE_COUNT] = [const { AtomicPtr::new(null_mut()) }; PIECE_COUNT];
/// An allocation has drawn on the reserve, and the program has not been told.
static IS_ERROR_DUE: AtomicBool = AtomicBool::new(false);
/// The interrupt flag that [`ReserveAllocator`] sets, or null.
static INTERRUPT: AtomicPtr<AtomicBool> = AtomicPtr::new(null_mut());

fn held_pieces() -> usize {
    PIECES.iter().filter(|slot| !slot.load(Relaxed).is_null()).count()
}

fn free_pieces(count: usize) {
    for piece in PIECES.iter().map(|slot| slot.swap(null_mut(), Relaxed)).filter(|it| !it.is_null()).take(count) {
        // SAFETY: `refill` allocated it with this layout, and the swap took the only pointer.
        unsafe { System.dealloc(piece, PIECE) };
    }
}

/// Takes all that is missing or none of it, so that a program which is handling the error keeps its room.
fn refill() -> bool {
    for (taken, slot) in PIECES.iter().filter(|slot| slot.load(Relaxed).is_null()).enumerate() {
        // SAFETY: the layout is not empty.
        let piece = unsafe { System.alloc(PIECE) };
        if piece.is_null() {
            free_pieces(taken);
            return false;
        }
        if slot.compare_exchange(null_mut(), piece, Relaxed, Relaxed).is_err() {
            // SAFETY: a VM on another thread filled the slot, so nothing else has seen this piece.
            unsafe { System.dealloc(piece, PIECE) };
        }
    }
    true
}

/// Frees some of the reserve, if that could make room for `size` bytes.
fn draw(size: usize) -> bool {
    let held = held_pieces();
    let count = held.div_ceil(2).max(size.div_ceil(PIECE.size()));
    // A large request may be one that can fail, so it leaves a piece for those that cannot.
    if count + usize::from(size > PIECE.size()) > held {
        return false;
    }
    free_pieces(count);
    IS_ERROR_DUE.store(true, Relaxed);
    true
}

/// The system's allocator, backed by the reserve.
pub struct ReserveAllocator;

impl ReserveAllocator {
    /// Has this VM poll whenever Rust's heap draws on the reserve.
    ///
    /// # Safety
    /// The VM is never dropped.
    pub unsafe fn interrupt(vm: &mut Vm) {
        INTERRUPT.store(&raw mut vm.interrupt, Relaxed);
    }

    #[inline]
    fn attempt(size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
        loop {
            let block = allocate();
            if !block.is_null() || !Self::make_room(size) {
                return block;
            }
        }
    }

    #[cold]
    fn make_room(size: usize) -> bool {
        let has_drawn = draw(size);
        // SAFETY: the flag's VM is never dropped.
        if let Some(flag) = unsafe { INTERRUPT.load(Relaxed).as_ref() } {
            flag.fetch_or(has_drawn, Relaxed);
        }
        has_drawn
    }
}

// SAFETY: every block comes from the system's allocator, and a failed call to that may be repeated.
unsafe impl GlobalAlloc for ReserveAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller promises.
        Self::attempt(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller promises.
        Self::attempt(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as the caller promises.
        Self::attempt(size, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(block, layout) }
    }
}

/// For an allocation that cannot raise, once the reserve is spent too.
#[cold]
pub fn out_of_memory() -> ! {
    eprintln!("monoruby: failed to allocate memory (NoMemoryError)");
    std::process::exit(1)
}

impl Vm {
    /// Makes room for a cell that must not fail, unless there is none left to make.
    pub(crate) fn draw_on_reserve(&mut self, size: usize) -> bool {
        let had_margin = self.heap.release_margin();
        IS_ERROR_DUE.fetch_or(had_margin, Relaxed);
        self.interrupt.store(true, Relaxed);
        draw(size) || had_margin
    }

    /// Called after each collection. The first one makes the reserve, so a short program never pays for it.
    pub(crate) fn restore_reserve(&mut self, collection: Collection) {
        let mut is_whole = refill() && self.heap.keep_margin();
        if !is_whole && collection == Collection::Major {
            self.heap.surrender_free_blocks();
            is_whole = refill() & self.heap.keep_margin();
        }
        IS_ERROR_DUE.fetch_and(!is_whole, Relaxed);
    }

    /// Raises NoMemoryError unless Rust's heap has this much room. Call it before work whose allocations cannot fail.
    pub fn check_room(&mut self, bytes: usize) -> Result<()> {
        let has_room = || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
        if !has_room() {
            self.collect(Collection::Major);
            self.heap.surrender_free_blocks();
            if !has_room() {
                return Err(self.no_memory_error());
            }
        }
        Ok(())
    }

    pub(crate) fn raise_if_short_of_memory(&mut self) -> Result<()> {
        if IS_ERROR_DUE.load(Relaxed) {
            self.collect(Collection::Major);
        }
        if IS_ERROR_DUE.load(Relaxed) { Err(self.no_memory_error()) } else { Ok(()) }
    }

    #[cold]
    pub fn no_memory_error(&mut self) -> Raised {
        // The handler needs some room, or its first allocation would raise again.
        if held_pieces() == PIECE_COUNT {
            self.draw_on_reserve(0);
        }
        let raised = self.error(self.classes.no_memory_error, "failed to allocate memory");
        IS_ERROR_DUE.store(false, Relaxed);
        raised
    }
}
