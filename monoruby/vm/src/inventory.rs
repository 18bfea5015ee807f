//! Listing the objects in the heap, and what each one holds.

use monoruby_heap::CellKind;

use crate::{Array, Class, Object, Result, Value, Vm};

/// The cells that start with a [`Header`](crate::Header).
pub const OBJECT_CELLS: [CellKind; 2] = [CellKind::Object, CellKind::Foreign];

impl Vm {
    /// Every class and module that a program can see, singleton classes too.
    pub fn all_modules(&self) -> impl Iterator<Item = Class> {
        self.roots.permanent.iter().filter_map(|value| value.as_class()).filter(|&class| class != self.internal_class)
    }

    /// The objects that `wanted` picks from those that a program may hold. Some may already be unreachable.
    pub fn all_objects(&mut self, wanted: impl Fn(&Vm, Value) -> bool) -> Result<Array> {
        let mut objects = Vec::new();
        for kind in OBJECT_CELLS {
            // SAFETY: cells of these kinds get their header before anything else runs.
            self.heap.for_each_cell(kind, |cell, _| objects.push(unsafe { Object::from_address(cell.addr().get()) }));
        }
        let values = objects.into_iter().map(Object::value);
        let values: Vec<_> = values.filter(|&value| self.is_presentable(value) && wanted(self, value)).collect();
        self.without_collection(|vm| Array::from_slice(vm, &values))
    }

    /// Whether Ruby code may be given the value. The runtime has objects of its own, and a block that nothing has
    /// captured is valid only during its call.
    pub fn is_presentable(&self, value: Value) -> bool {
        let is_loose_block = |it: crate::Proc| it.code().source.builtin || it.env().is_some_and(|it| !it.is_captured());
        ![value, self.class_of(value).value()].contains(&self.internal_class.value())
            && !value.as_proc().is_some_and(is_loose_block)
            && !value.as_array().is_some_and(|array| array.as_slice(self).contains(&Value::UNDEFINED))
    }

    /// A number that no other live object has.
    pub fn object_id(&mut self, object: Object) -> i64 {
        let next = &mut self.last_object_id;
        *self.object_ids.entry(object.value()).or_insert_with(|| {
            *next += 8;
            *next
        })
    }

    /// The live object that [`Vm::object_id`] gave this number to.
    pub fn object_with_id(&self, id: i64) -> Option<Value> {
        self.object_ids.iter().find(|entry| *entry.1 == id).map(|entry| *entry.0)
    }
}
