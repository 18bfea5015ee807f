//! Objects that own Rust data. They are the only ones that the collector finalises.

use std::any::Any;
use std::marker::PhantomData;
use std::ptr::NonNull;

use monoruby_heap::CellKind;

use crate::{Class, Header, Kind, ShapeId, Value, Vm};

pub trait NativeData: Any {
    /// Marks every value that the data holds.
    fn trace(&self, _tracer: &mut Tracer) {}
}

/// Is told what some data holds.
pub enum Tracer<'a, 'heap> {
    Collector(&'a mut monoruby_heap::Tracer<'heap>),
    /// Lists the values, and ignores stacks and environments.
    List(&'a mut Vec<Value>),
}

impl Tracer<'_, '_> {
    #[inline]
    pub fn mark(&mut self, value: impl Into<Value>) {
        match self {
            Tracer::Collector(tracer) => tracer.mark(value.into().bits() as usize),
            Tracer::List(values) => values.push(value.into()),
        }
    }

    pub fn mark_env(&mut self, env: crate::Env) {
        if let Tracer::Collector(tracer) = self {
            tracer.mark(env.address());
        }
    }

    pub(crate) fn rescan(&mut self, address: usize) {
        if let Tracer::Collector(tracer) = self {
            tracer.rescan(address);
        }
    }

    /// # Safety
    /// The memory from `start` to `end` is readable.
    pub(crate) unsafe fn mark_range(&mut self, start: usize, end: usize) {
        if let Tracer::Collector(tracer) = self {
            // SAFETY: as the caller promises.
            unsafe { tracer.mark_range(start, end) };
        }
    }
}

#[repr(C)]
pub(crate) struct NativeCell {
    pub header: Header,
    pub data: *mut dyn NativeData,
}

/// A handle to an object that owns a `T`.
#[repr(transparent)]
pub struct Native<T>(NonNull<NativeCell>, PhantomData<T>);

impl<T> Clone for Native<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Native<T> {}

impl<T> PartialEq for Native<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl NativeCell {
    /// # Safety
    /// The cell is dead, and this is called for it once.
    pub unsafe fn drop_data(cell: NonNull<NativeCell>) {
        // SAFETY: the data is the cell's own. It follows the cell's fields, or else came from a Box.
        unsafe {
            let data = cell.as_ref().data;
            if data.cast() == cell.add(1).as_ptr() { data.drop_in_place() } else { drop(Box::from_raw(data)) }
        }
    }
}

impl<T: NativeData> Native<T> {
    /// Small data, such as a MatchData's, lies in the cell and so costs no `malloc`.
    const IS_INLINE: bool = matches!(size_of::<T>(), 1..=160) && align_of::<T>() <= align_of::<NativeCell>();

    /// Values in `data` stay alive, wherever it keeps them: no collection starts before the object exists.
    pub fn new(vm: &mut Vm, class: Class, data: T) -> Native<T> {
        let shape = vm.instance_shape(class, Kind::Native);
        Native::with_shape(vm, shape, data)
    }

    pub(crate) fn with_shape(vm: &mut Vm, shape: ShapeId, data: T) -> Native<T> {
        let size = size_of::<NativeCell>() + if Self::IS_INLINE { size_of::<T>() } else { 0 };
        let cell = vm.without_collection(|vm| vm.allocate_object::<NativeCell>(CellKind::Foreign, shape, size));
        let data = if Self::IS_INLINE {
            let place = cell.as_ptr().wrapping_add(1).cast::<T>();
            // SAFETY: the cell has room for it there, and is aligned as a word is.
            unsafe { place.write(data) };
            place
        } else {
            vm.heap.note_external(size_of::<T>());
            Box::into_raw(Box::new(data))
        };
        // SAFETY: the cell is large enough, and nothing has looked at it yet.
        unsafe { (&raw mut (*cell.as_ptr()).data).write(data) };
        let object = Native(cell, PhantomData);
        vm.collect_if_wanted();
        object
    }

    #[inline]
    pub(crate) fn data(self) -> *mut T {
        // SAFETY: the cell is live.
        unsafe { self.0.as_ref() }.data.cast()
    }

    #[inline]
    pub fn get(self, _vm: &Vm) -> &T {
        // SAFETY: the handle was checked to own a T, and no collection runs while the VM is borrowed.
        unsafe { &*self.data() }
    }

    /// Takes the write barrier, so values may be stored.
    #[inline]
    pub fn get_mut(self, vm: &mut Vm) -> &mut T {
        vm.heap.write_barrier(self.0.as_ptr() as usize);
        // SAFETY: as in `get`, and the mutable borrow makes this the only view.
        unsafe { &mut *self.data() }
    }

    #[inline]
    pub fn value(self) -> Value {
        // SAFETY: the cell is a live object.
        unsafe { Value::from_bits(self.0.as_ptr() as u64) }
    }
}

impl<T: NativeData> From<Native<T>> for Value {
    #[inline]
    fn from(object: Native<T>) -> Value {
        object.value()
    }
}

impl Value {
    #[inline]
    pub fn as_native<T: NativeData>(self) -> Option<Native<T>> {
        let cell =
            self.as_object().filter(|object| object.shape().kind() == Kind::Native)?.pointer().cast::<NativeCell>();
        // SAFETY: objects of this kind own their data for as long as they live.
        let data: &dyn Any = unsafe { &*cell.as_ref().data };
        data.is::<T>().then_some(Native(cell, PhantomData))
    }
}
