//! Allocation, and what the collector needs to know about Ruby: the roots, and how to treat native data.

use std::ptr::NonNull;

use monoruby_heap::{CellKind, Client, Collection};

use crate::object::NativeCell;
use crate::{Activation, Header, Kind, OBJECT_CELLS, Result, ShapeId, Tracer, Value, Vm};

/// Weak tables drop the entries for which the function that they are given returns false.
pub type WeakSweeper = fn(&mut Vm, &dyn Fn(Value) -> bool);

#[derive(Default)]
pub(crate) struct Roots {
    pub permanent: Vec<Value>,
    /// How many of `permanent` are already old.
    marked: usize,
    pauses: u32,
    allocation_observer: Option<fn(&mut Vm, Value)>,
    pub weak_sweepers: Vec<WeakSweeper>,
}

impl Vm {
    /// A zeroed cell of a size that the runtime chose.
    #[inline]
    pub fn allocate(&mut self, kind: CellKind, size: usize) -> NonNull<u8> {
        self.heap.try_allocate(kind, size).unwrap_or_else(|| self.allocate_without_fail(kind, size))
    }

    #[cold]
    fn allocate_without_fail(&mut self, kind: CellKind, size: usize) -> NonNull<u8> {
        let mut cell = self.allocate_slow(kind, size, 0);
        while cell.is_none() && self.draw_on_reserve(size) {
            cell = self.heap.allocate_slow(kind, size);
        }
        cell.unwrap_or_else(|| crate::out_of_memory())
    }

    /// A cell of a size that Ruby code chose. It is zeroed but for the first `filled` bytes, which the caller overwrites
    /// before it allocates again.
    #[inline]
    pub(crate) fn try_allocate_to_fill(&mut self, kind: CellKind, size: usize, filled: usize) -> Result<NonNull<u8>> {
        self.heap
            .try_allocate(kind, size)
            .or_else(|| self.allocate_slow(kind, size, filled))
            .ok_or_else(|| self.no_memory_error())
    }

    #[inline]
    pub(crate) fn allocate_object<T>(&mut self, kind: CellKind, shape: ShapeId, size: usize) -> NonNull<T> {
        let cell = self.allocate(kind, size);
        // SAFETY: every object starts with a header, for which zeros are valid.
        unsafe { cell.cast::<Header>().as_mut().shape = shape };
        cell.cast()
    }

    #[cold]
    fn allocate_slow(&mut self, kind: CellKind, size: usize, filled: usize) -> Option<NonNull<u8>> {
        self.collect_if_wanted();
        let cell = self.heap.allocate_to_fill(kind, size, filled).or_else(|| {
            self.collect(Collection::Major);
            self.heap.allocate_to_fill(kind, size, filled)
        })?;
        if let Some(observe) = self.roots.allocation_observer.filter(|_| OBJECT_CELLS.contains(&kind))
            // Compiled code that allocates has not said where it is.
            && Activation::chain(self.stack.top).next().is_some_and(|(_, position)| position & 1 == 0)
        {
            // SAFETY: the cell is about to be an object, and observers only remember it.
            observe(self, unsafe { Value::from_bits(cell.addr().get() as u64) });
        }
        Some(cell)
    }

    /// Has `observer` told of each new object. That has no header yet, so it must not look inside, nor allocate.
    pub fn observe_allocations(&mut self, observer: Option<fn(&mut Vm, Value)>) {
        self.heap.report_every_cell(observer.is_some());
        self.roots.allocation_observer = observer;
    }

    /// Stores with the write barrier.
    ///
    /// # Safety
    /// `slot` is a word of a live cell.
    #[inline]
    pub(crate) unsafe fn store(&self, slot: *mut Value, value: Value) {
        // SAFETY: as the caller promises.
        unsafe { slot.write(value) };
        if value.is_heap() {
            self.heap.write_barrier(slot as usize);
        }
    }

    /// Keeps `value` alive for as long as the VM.
    pub fn keep(&mut self, value: Value) -> Value {
        if value.is_heap() {
            self.roots.permanent.push(value);
        }
        value
    }

    /// Has `sweeper` called after each marking. It must not allocate.
    pub fn add_weak_sweeper(&mut self, sweeper: WeakSweeper) {
        self.roots.weak_sweepers.push(sweeper);
    }

    /// For short stretches that hold values in Rust's heap and call no Ruby code.
    #[inline]
    pub fn without_collection<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        self.roots.pauses += 1;
        let result = work(self);
        self.roots.pauses -= 1;
        result
    }

    #[inline]
    pub(crate) fn collect_if_wanted(&mut self) {
        if let Some(collection) = self.heap.wants_collection().filter(|_| !self.collection_disabled) {
            self.collect(if self.major_collection_disabled { Collection::Minor } else { collection });
        }
    }

    pub fn collect(&mut self, collection: Collection) {
        if self.roots.pauses > 0 {
            return;
        }
        let vm: *mut Vm = self;
        monoruby_heap::with_spilled_registers(|stack_top| {
            // SAFETY: the collector's callbacks use every part of the VM but the heap.
            unsafe { (*vm).heap.collect(collection, &mut Collector { vm, stack_top }) }
        });
        self.roots.marked = self.roots.permanent.len();
        self.forget_fibers_that_ran();
        self.restore_reserve(collection);
        if let Some(jit) = self.jit {
            jit.after_collection(self, collection);
        }
        (self.after_collection)(self, collection);
    }
}

struct Collector {
    vm: *mut Vm,
    stack_top: usize,
}

impl Client for Collector {
    fn mark_roots(&mut self, tracer: &mut monoruby_heap::Tracer) {
        // SAFETY: the VM outlives the collection.
        let vm = unsafe { &*self.vm };
        // SAFETY: the range is the VM's own fields, which may therefore hold values.
        unsafe { tracer.mark_range(self.vm as usize, self.vm as usize + std::mem::offset_of!(Vm, heap)) };
        let already_old = if matches!(tracer.collection(), Collection::Minor) { vm.roots.marked } else { 0 };
        let tracer = &mut Tracer::Collector(tracer);
        vm.roots.permanent[already_old..].iter().for_each(|&value| tracer.mark(value));
        vm.globals.trace(tracer);
        vm.states.trace(tracer);
        vm.trace_stacks(self.stack_top, tracer);
        if let Some(jit) = vm.jit {
            jit.trace(tracer);
        }
    }

    fn trace(&mut self, cell: NonNull<u8>, tracer: &mut monoruby_heap::Tracer) {
        // SAFETY: every foreign cell is a NativeCell, and gets its data before any collection.
        unsafe { (*cell.cast::<NativeCell>().as_ref().data).trace(&mut Tracer::Collector(tracer)) };
    }

    fn after_marking(&mut self, tracer: &monoruby_heap::Tracer) {
        // SAFETY: the VM outlives the collection, and sweepers leave the heap alone.
        let vm = unsafe { &mut *self.vm };
        let is_live = |value: Value| !value.is_heap() || tracer.is_marked(value.bits() as usize);
        vm.object_ids.retain(|&object, _| is_live(object));
        for sweeper in vm.roots.weak_sweepers.clone() {
            sweeper(vm, &is_live);
        }
    }

    fn finalize(&mut self, cell: NonNull<u8>) {
        let cell = cell.cast::<NativeCell>();
        // SAFETY: the cell is a dead NativeCell, finalised once.
        unsafe {
            debug_assert!(cell.as_ref().header.shape.kind() != Kind::Class, "classes are permanent");
            NativeCell::drop_data(cell);
        }
    }
}
