//! Range storage.

use monoruby_heap::CellKind;

use super::handle;
use crate::{Class, Header, Kind, ShapeId, Value, Vm};

#[repr(C)]
pub struct RangeCell {
    pub header: Header,
    pub first: Value,
    pub last: Value,
    /// True or false, or nil until the range is initialised.
    pub excludes_end: Value,
}

handle!(Range(RangeCell), Range, as_range);

impl Range {
    /// A frozen Range. The ends are not checked.
    #[inline]
    pub fn new(vm: &mut Vm, first: Value, last: Value, excludes_end: bool) -> Range {
        let range = Range(vm.allocate_object(CellKind::Object, ShapeId::RANGE, size_of::<RangeCell>()));
        range.initialize(vm, first, last, excludes_end);
        range.value().freeze();
        range
    }

    pub fn with_class(vm: &mut Vm, class: Class) -> Range {
        let shape = vm.instance_shape(class, Kind::Range);
        let range = Range(vm.allocate_object(CellKind::Object, shape, size_of::<RangeCell>()));
        let cell = range.cell();
        (cell.first, cell.last, cell.excludes_end) = (Value::NIL, Value::NIL, Value::NIL);
        range
    }

    #[inline]
    pub fn initialize(self, vm: &mut Vm, first: Value, last: Value, excludes_end: bool) {
        let cell = self.cell();
        (cell.first, cell.last, cell.excludes_end) = (first, last, excludes_end.into());
        vm.heap.write_barrier_range(self.0.as_ptr() as usize, size_of::<RangeCell>());
    }

    pub fn is_initialized(self) -> bool {
        !self.cell().excludes_end.is_nil()
    }

    #[inline]
    pub fn first(self) -> Value {
        self.cell().first
    }

    #[inline]
    pub fn last(self) -> Value {
        self.cell().last
    }

    #[inline]
    pub fn excludes_end(self) -> bool {
        self.cell().excludes_end.is_truthy()
    }
}
