//! Listing the objects in the heap, and what each one holds.

use hashbrown::HashSet;
use monoruby_heap::CellKind;

use crate::object::NativeCell;
use crate::{Array, Class, Kind, NativeData, Object, Result, Tracer, Value, Vm};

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

    fn native_data(&self, object: Object) -> Option<&dyn NativeData> {
        self.heap.cell_at(object.value().bits() as usize).filter(|cell| cell.0 == CellKind::Foreign)?;
        // SAFETY: every foreign cell is a NativeCell, and no collection runs while the VM is borrowed.
        Some(unsafe { &*object.pointer().cast::<NativeCell>().as_ref().data })
    }

    /// The bytes of its cell, of the payloads that this points to and of the fixed part of any Rust data.
    pub fn memory_size_of(&self, value: Value) -> usize {
        let (Some(object), Some((_, cell))) = (value.as_object(), self.heap.cell_at(value.bits() as usize)) else {
            return 0;
        };
        // SAFETY: the cell is allocated, and is a whole number of words.
        let words = unsafe { std::slice::from_raw_parts(cell.start as *const usize, cell.len() / size_of::<usize>()) };
        let pointers = if value.kind() == Kind::Proc { &words[1..2] } else { &words[1..] };
        let payloads = pointers.iter().filter_map(|&word| self.heap.cell_at(word));
        let payloads: HashSet<_> = payloads.filter(|it| !OBJECT_CELLS.contains(&it.0)).map(|it| it.1).collect();
        cell.len() + payloads.iter().map(|it| it.len()).sum::<usize>() + self.native_data(object).map_or(0, size_of_val)
    }

    /// Its class, and then each object that it holds directly.
    pub fn references_of(&mut self, object: Object) -> Result<Array> {
        let value = object.value();
        let mut held = vec![self.class_of(value).value()];
        held.extend(self.shapes.fields(object.shape()).map(|(_, slot)| object.read(slot)));
        held.extend(value.as_array().into_iter().flat_map(Array::iter));
        if let Some(hash) = value.as_hash() {
            held.extend(hash.iter().flat_map(<[Value; 2]>::from));
            held.extend([hash.default_value(), hash.default_proc().into()]);
        }
        held.extend(
            value.as_range().into_iter().filter(|it| it.is_initialized()).flat_map(|it| [it.first(), it.last()]),
        );
        held.extend(value.as_proc().map(|it| it.receiver()).or(value.as_bound_method().map(|it| it.receiver())));
        self.native_data(object).into_iter().for_each(|data| data.trace(&mut Tracer::List(&mut held)));
        let mut seen = HashSet::new();
        held.retain(|&it| it.is_heap() && self.is_presentable(it) && seen.insert(it));
        self.without_collection(|vm| Array::from_slice(vm, &held))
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
