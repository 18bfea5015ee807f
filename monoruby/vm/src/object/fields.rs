//! Instance variables, and the hidden fields (named `%name`) in which builtins keep their state.

use monoruby_heap::CellKind;

use crate::{Class, FieldSlot, Header, Kind, Object, Result, ShapeId, Symbol, Value, Vm};

const MIN_OVERFLOW: usize = 4;

/// Remembers which shape an object without fields ends in after [`Vm::set_fields`].
#[derive(Default)]
pub struct FieldShortcut(std::cell::Cell<Option<(ShapeId, ShapeId)>>);

impl Object {
    /// The slot must exist in the object's shape.
    #[inline]
    pub(crate) fn field(self, slot: FieldSlot) -> *mut Value {
        match slot {
            FieldSlot::Inline(index) => {
                self.pointer().as_ptr().wrapping_add(1).cast::<Value>().wrapping_add(index as usize)
            }
            FieldSlot::Overflow(index) => self.header().overflow.wrapping_add(index as usize),
        }
    }

    #[inline]
    pub(crate) fn read(self, slot: FieldSlot) -> Value {
        // SAFETY: callers take the slot from this object's shape.
        unsafe { *self.field(slot) }
    }
}

impl FieldSlot {
    /// Whether adding a field in this slot needs more room.
    pub fn needs_growth(self) -> bool {
        matches!(self, FieldSlot::Overflow(index) if index == 0 || (index as usize >= MIN_OVERFLOW && index.is_power_of_two()))
    }
}

impl Vm {
    /// A plain object of `class`, uninitialised. The class's instances must be plain objects.
    pub fn new_object(&mut self, class: Class) -> Value {
        let shape = self.instance_shape(class, Kind::Object);
        let size = size_of::<Header>() + self.shapes[shape].inline_capacity as usize * size_of::<Value>();
        // SAFETY: the cell has just been given a header.
        unsafe { Object::from_address(self.allocate_object::<Header>(CellKind::Object, shape, size).as_ptr() as usize) }
            .value()
    }

    /// `None` if the variable is not set.
    pub fn ivar(&mut self, holder: Value, name: Symbol) -> Option<Value> {
        let object = holder.as_object()?;
        self.shapes.find_field(object.shape(), name).map(|slot| object.read(slot))
    }

    pub fn set_ivar(&mut self, holder: Value, name: Symbol, value: Value) -> Result<()> {
        self.check_frozen(holder)?;
        self.set_field(holder, name, value);
        Ok(())
    }

    /// Sets a field even if the holder is frozen. Immediates have none.
    pub fn set_field(&mut self, holder: Value, name: Symbol, value: Value) {
        let Some(object) = holder.as_object() else { return };
        let slot = self.shapes.find_field(object.shape(), name).unwrap_or_else(|| {
            let (shape, slot) = self.transition(object.shape(), name);
            self.add_field(object, shape, slot);
            slot
        });
        self.write_field(object, slot, value);
    }

    /// As [`Vm::set_field`] for each of `fields`, whose names must be the same in every call with this `shortcut`.
    #[inline]
    pub fn set_fields(
        &mut self,
        holder: Value,
        fields: impl ExactSizeIterator<Item = (Symbol, Value)>,
        shortcut: &FieldShortcut,
    ) {
        let Some(object) = holder.as_object() else { return };
        let (before, count) = (object.shape(), fields.len() as u32);
        if let Some((_, after)) = shortcut.0.get().filter(|known| known.0 == before) {
            object.header().shape = after;
            for (index, (_, value)) in (0..self.shapes[after].field_count).zip(fields) {
                self.write_field(object, FieldSlot::Inline(index), value);
            }
            return;
        }
        fields.for_each(|(name, value)| self.set_field(holder, name, value));
        if self.shapes[before].field_count == 0 && count <= self.shapes[before].inline_capacity {
            shortcut.0.set(Some((before, object.shape())));
        }
    }

    /// As [`Vm::ivar`], for the field that came at `index` in calls of [`Vm::set_fields`] with this `shortcut`.
    #[inline]
    pub fn field_at(&mut self, holder: Value, name: Symbol, index: u32, shortcut: &FieldShortcut) -> Option<Value> {
        let object = holder.as_object()?;
        match shortcut.0.get() {
            Some((_, shape)) if shape == object.shape() && index < self.shapes[shape].field_count => {
                Some(object.read(FieldSlot::Inline(index)))
            }
            _ => self.ivar(holder, name),
        }
    }

    /// The slot must exist in the object's shape.
    #[inline]
    pub(crate) fn write_field(&mut self, object: Object, slot: FieldSlot, value: Value) {
        self.admit_to_field(object.shape(), slot, value);
        // SAFETY: callers take the slot from the object's shape.
        unsafe { self.store(object.field(slot), value) };
    }

    /// Moves `object` along a transition. The caller then stores to the slot.
    pub(crate) fn add_field(&mut self, object: Object, shape: ShapeId, slot: FieldSlot) {
        if let FieldSlot::Overflow(count) = slot
            && slot.needs_growth()
        {
            let count = count as usize;
            let room =
                self.allocate(CellKind::Words, (count * 2).max(MIN_OVERFLOW) * size_of::<Value>()).cast::<Value>();
            if count > 0 {
                // SAFETY: the old payload holds `count` fields and the new one at least as many.
                unsafe { room.as_ptr().copy_from_nonoverlapping(object.header().overflow, count) };
            }
            object.header().overflow = room.as_ptr();
            self.heap.write_barrier(&raw const object.header().overflow as usize);
        }
        object.header().shape = shape;
    }

    /// The names of all fields, hidden ones too, oldest first.
    pub fn field_names(&self, holder: Value) -> Vec<Symbol> {
        let mut names: Vec<_> = self.shapes.fields(holder.shape()).map(|field| field.0).collect();
        names.reverse();
        names
    }

    /// Copies every field, as `dup` does.
    pub fn copy_fields(&mut self, from: Value, to: Value) {
        if let (Some(from), Some(to)) = (from.as_object(), to.as_object())
            && from.header().overflow.is_null()
            && self.root_shape_like(from.shape(), self.class_of(from.value())) == to.shape()
        {
            for (_, slot) in self.shapes.fields(from.shape()) {
                // SAFETY: the shapes share a root, so both objects have the same inline slots.
                unsafe { self.store(to.field(slot), from.read(slot)) };
            }
            to.header().shape = from.shape();
            return;
        }
        for name in self.field_names(from) {
            let value = self.ivar(from, name).unwrap_or_default();
            self.set_field(to, name, value);
        }
    }

    pub fn remove_ivar(&mut self, holder: Value, name: Symbol) -> Result<Option<Value>> {
        self.check_frozen(holder)?;
        let removed = self.ivar(holder, name);
        if let (Some(object), Some(_)) = (holder.as_object(), removed) {
            self.reshape(object, self.shapes[object.shape()].class, Some(name));
        }
        Ok(removed)
    }

    /// Gives `object` the shape for `class` and its present fields but `without`. Fields only move down.
    pub fn reshape(&mut self, object: Object, class: Class, without: Option<Symbol>) {
        let old = object.shape();
        self.leave_shape(old);
        let mut fields: Vec<_> = self.shapes.fields(old).filter(|field| Some(field.0) != without).collect();
        fields.reverse();
        let mut shape = self.root_shape_like(old, class);
        for (name, old_slot) in fields {
            let slot;
            (shape, slot) = self.transition(shape, name);
            self.admit_to_field(shape, slot, object.read(old_slot));
            // SAFETY: the new slot is at or before the old one, which exists.
            unsafe { self.store(object.field(slot), object.read(old_slot)) };
        }
        object.header().shape = shape;
    }
}
