//! Loads, stores and allocation. A load of what this path has already loaded or stored costs nothing.

use monoruby_vm::{ArrayCell, FieldSlot, Header, Kind, ShapeId, Symbol, Value};

use super::facts::Location;
use super::{Builder, Flow};
use crate::dependencies::Assumption;
use crate::ir::{Field, Kinds, Op, Reason, Type, Val};
use crate::runtime;

impl Builder<'_> {
    pub(super) fn load(&mut self, field: Field, base: Val) -> Val {
        if field.is_immutable() {
            if let Op::Allocate { .. } = self.graph[base].op {
                return self.graph[base].args[field.offset() as usize / size_of::<Value>()];
            }
            return self.pure(Op::Load { field, shape: None }, &[base], field.ty());
        }
        if let Some(constant) = self.load_from_frozen(field, base) {
            return constant;
        }
        let shape = if self.graph[base].ty.kinds.overlaps(Kinds::OBJECT) { self.known_shape(base) } else { None };
        self.load_at(Location { field, base, index: None }, shape)
    }

    /// A load that nothing will ask for again.
    pub(super) fn load_once(&mut self, field: Field, base: Val) -> Val {
        self.emit(Op::Load { field, shape: None }, &[base], field.ty())
    }

    pub(super) fn load_indexed(&mut self, field: Field, base: Val, index: Val) -> Val {
        self.load_at(Location { field, base, index: Some(index) }, None)
    }

    fn load_at(&mut self, location: Location, shape: Option<ShapeId>) -> Val {
        self.path.facts.content(location).unwrap_or_else(|| {
            let args: crate::ir::Args = [location.base].into_iter().chain(location.index).collect();
            let val = self.emit(Op::Load { field: location.field, shape }, &args, location.field.ty());
            self.path.facts.remember(location, val);
            val
        })
    }

    fn load_from_frozen(&mut self, field: Field, base: Val) -> Option<Val> {
        let object = self.graph.known_value(base).filter(|object| object.is_frozen())?;
        let value = match field {
            Field::Length => Value::fixnum(object.as_array()?.len() as i64),
            Field::RangeFirst => object.as_range()?.first(),
            Field::RangeLast => object.as_range()?.last(),
            Field::RangeExcludesEnd => object.as_range()?.excludes_end().into(),
            _ => return None,
        };
        Some(self.constant(value))
    }

    pub(super) fn store(&mut self, field: Field, base: Val, value: Val) {
        self.store_at(Location { field, base, index: None }, value);
    }

    pub(super) fn store_element(&mut self, items: Val, index: Val, value: Val) {
        self.store_indexed(Field::Element, items, index, value);
    }

    pub(super) fn store_indexed(&mut self, field: Field, base: Val, index: Val, value: Val) {
        self.store_at(Location { field, base, index: Some(index) }, value);
    }

    fn store_at(&mut self, location: Location, value: Val) {
        if self.path.facts.content(location) == Some(value) {
            return;
        }
        // Globals are roots, and need no barrier.
        let kinds = if location.field == Field::Global || self.graph[value].ty == Type::WORD {
            Kinds::NONE
        } else {
            self.kinds(value)
        };
        let args: crate::ir::Args = [location.base].into_iter().chain(location.index).chain([value]).collect();
        self.emit(Op::Store { field: location.field, kinds }, &args, Type::NOTHING);
        self.path.facts.remember(location, value);
    }

    pub(super) fn remember(&mut self, field: Field, base: Val, value: Val) {
        self.path.facts.remember(Location { field, base, index: None }, value);
    }

    /// What a field's offset counts from.
    fn field_base(&mut self, object: Val, slot: FieldSlot) -> Val {
        if matches!(slot, FieldSlot::Inline(_)) { object } else { self.load(Field::Overflow, object) }
    }

    /// The object must be known to have this shape.
    pub(super) fn read_field(&mut self, object: Val, shape: ShapeId, name: Symbol) -> Val {
        let Some(slot) = self.vm.shapes.find_field(shape, name) else { return self.nil() };
        let (base, first_new) = (self.field_base(object, slot), self.graph.nodes.len());
        let value = self.load(Field::Ivar(name, slot), base);
        let field = self.vm.shapes.field_id(shape, slot);
        if let Some(held) = self.vm.shapes.field_type(field).filter(|_| value.index() >= first_new) {
            self.assumptions.add(Assumption::FieldType { field, shape, name });
            self.graph[value].ty = Type::value(Kinds::of_shape(held));
            if Kinds::of_shape(held) == Kinds::OBJECT && self.assume_stable(held) {
                self.set_shape(value, held, false);
            }
        }
        value
    }

    /// The object must be known to have this shape. Declines if it is frozen or must grow.
    pub(super) fn write_field(&mut self, object: Val, shape: ShapeId, name: Symbol, value: Val) -> Flow<Val> {
        let existing = self.vm.shapes.find_field(shape, name).map(|slot| (shape, slot));
        let place = existing.or_else(|| self.vm.shapes.known_transition(shape, name).filter(|it| !it.1.needs_growth()));
        let (next, slot) = self.or_decline(place)?;
        self.require_writable(object)?;
        if let Some(held) = self.vm.shapes.field_type(self.vm.shapes.field_id(shape, slot)) {
            self.require(self.has_shape(value, held), Reason::Operand(held), false)?;
        }
        if next != shape {
            let bits = self.word(next.bits().into());
            self.store(Field::Shape, object, bits);
            // Any other value of the old shape may be the same object.
            self.path.facts.weaken_shapes(|guarded| Some(guarded).filter(|it| it.shape != shape));
            self.set_shape(object, next, true);
        }
        let base = self.field_base(object, slot);
        self.store(Field::Ivar(name, slot), base, value);
        Ok(value)
    }

    /// An object whose body starts with `body`. The rest of its `size` bytes are zero.
    pub(super) fn allocate_object(&mut self, shape: ShapeId, frozen: bool, size: usize, body: &[Val]) -> Val {
        let header = i64::from(shape.bits()) | i64::from(frozen) << (8 * std::mem::offset_of!(Header, frozen));
        let words: Vec<_> = [self.word(header), self.word(0)].into_iter().chain(body.iter().copied()).collect();
        let inner =
            (shape.kind() == Kind::Array).then_some(((Field::Items.offset() / 8) as u8, size_of::<ArrayCell>() as u8));
        let object = self.emit(Op::Allocate { size: size as u32, inner }, &words, Type::OBJECT);
        self.set_shape(object, shape, !frozen);
        object
    }

    /// At most [`ArrayCell::MAX_INLINE`] items.
    pub(super) fn allocate_array(&mut self, items: &[Val]) -> Val {
        self.allocate_array_as(ShapeId::ARRAY, items)
    }

    pub(super) fn allocate_array_as(&mut self, shape: ShapeId, items: &[Val]) -> Val {
        let (size, capacity) = ArrayCell::layout(items.len());
        let (length, capacity) = (self.fixnum(items.len() as i64), self.fixnum(capacity as i64));
        let body: Vec<_> = [self.word(0), length, capacity].into_iter().chain(items.iter().copied()).collect();
        let array = self.allocate_object(shape, false, size, &body);
        self.remember(Field::Length, array, length);
        let base = self.load(Field::Items, array);
        for (at, &item) in (0..8).zip(items) {
            let index = Some(self.fixnum(at));
            self.path.facts.remember(Location { field: Field::Element, base, index }, item);
        }
        array
    }

    pub(super) fn new_array(&mut self, items: &[Val]) -> Val {
        if items.len() <= ArrayCell::MAX_INLINE {
            return self.allocate_array(items);
        }
        let count = self.word(items.len() as i64);
        self.call_routine(runtime::new_array(), &[count], items)
    }

    pub(super) fn allocate_range(&mut self, first: Val, last: Val, excludes_end: Val) -> Val {
        let range = self.allocate_object(
            ShapeId::RANGE,
            true,
            size_of::<monoruby_vm::RangeCell>(),
            &[first, last, excludes_end],
        );
        for (field, value) in
            [(Field::RangeFirst, first), (Field::RangeLast, last), (Field::RangeExcludesEnd, excludes_end)]
        {
            self.remember(field, range, value);
        }
        range
    }

    /// The index must be in range.
    pub(super) fn element(&mut self, array: Val, index: Val) -> Val {
        let frozen = self.graph.known_value(array).filter(|it| it.is_frozen()).and_then(Value::as_array);
        if let Some((array, index)) = frozen.zip(self.known_fixnum(index)) {
            return self.constant(array.at(index));
        }
        let items = self.load(Field::Items, array);
        self.load_indexed(Field::Element, items, index)
    }
}
