//! Shapes: one id for an object's class and the layout of its fields.
//!
//! Shapes form a tree for each class, with an edge for each field added. A shape is *stable* while no object has left
//! it. Compiled code may then trust across a call that an object still has that shape, and is invalidated otherwise.
//!
//! Each tree also records, for each field, the one shape that all its values have had. Compiled code loads such a
//! field without a check. A store of anything else widens the field's type and invalidates that code.

use hashbrown::HashMap;

use crate::{Change, Class, Kind, Symbol, Value, Vm};

/// The shape's index in the upper 24 bits, and the object's [`Kind`] in the lowest 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ShapeId(u32);

pub struct Shape {
    pub class: Class,
    /// The shape before the last field was added, with that field's name.
    last_field: Option<(ShapeId, Symbol)>,
    pub field_count: u32,
    /// How many fields fit in the object's own cell.
    pub inline_capacity: u32,
    pub stable: bool,
    /// An index into `Shapes::field_types`, shared by the whole tree.
    tree: u32,
}

/// A field of all the shapes of one tree, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId {
    tree: u32,
    index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FieldType {
    NeverSet,
    /// Every Float counts as a flonum.
    Always(ShapeId),
    Mixed,
}

/// Where an object keeps a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldSlot {
    Inline(u32),
    Overflow(u32),
}

#[derive(Default)]
pub struct Shapes {
    shapes: Vec<Shape>,
    transitions: HashMap<(ShapeId, Symbol), ShapeId>,
    field_types: Vec<Vec<FieldType>>,
    /// Remembers walks up the tree.
    slots: HashMap<(ShapeId, Symbol), Option<FieldSlot>>,
}

impl ShapeId {
    /// Belongs to no value, so an empty cache never hits.
    pub const NONE: ShapeId = ShapeId(u32::MAX);
    pub const NIL: ShapeId = ShapeId::new(0, Kind::Immediate);
    pub const TRUE: ShapeId = ShapeId::new(1, Kind::Immediate);
    pub const FALSE: ShapeId = ShapeId::new(2, Kind::Immediate);
    pub const FIXNUM: ShapeId = ShapeId::new(3, Kind::Immediate);
    pub const FLONUM: ShapeId = ShapeId::new(4, Kind::Immediate);
    pub const SYMBOL: ShapeId = ShapeId::new(5, Kind::Immediate);
    /// This and those below are for direct instances with no fields.
    pub const FLOAT: ShapeId = ShapeId::new(6, Kind::Float);
    pub const BIGNUM: ShapeId = ShapeId::new(7, Kind::Bignum);
    pub const ARRAY: ShapeId = ShapeId::new(8, Kind::Array);
    pub const STRING: ShapeId = ShapeId::new(9, Kind::String);
    pub const HASH: ShapeId = ShapeId::new(10, Kind::Hash);
    pub const PROC: ShapeId = ShapeId::new(11, Kind::Proc);
    pub const RANGE: ShapeId = ShapeId::new(12, Kind::Range);

    pub(crate) const FIXED: [ShapeId; 13] = [
        Self::NIL,
        Self::TRUE,
        Self::FALSE,
        Self::FIXNUM,
        Self::FLONUM,
        Self::SYMBOL,
        Self::FLOAT,
        Self::BIGNUM,
        Self::ARRAY,
        Self::STRING,
        Self::HASH,
        Self::PROC,
        Self::RANGE,
    ];

    const fn new(index: u32, kind: Kind) -> ShapeId {
        ShapeId(index << 8 | kind as u32)
    }

    #[inline]
    pub(crate) const fn from_bits(bits: u32) -> ShapeId {
        ShapeId(bits)
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub const fn index(self) -> u32 {
        self.0 >> 8
    }

    #[inline]
    pub fn kind(self) -> Kind {
        // SAFETY: every shape but NONE was made from a Kind, and nothing asks NONE for its kind.
        unsafe { std::mem::transmute(self.0 as u8) }
    }
}

impl Value {
    #[inline]
    pub fn shape(self) -> ShapeId {
        match self.as_object() {
            Some(object) => object.shape(),
            None if self.is_fixnum() => ShapeId::FIXNUM,
            None if self.is_flonum() => ShapeId::FLONUM,
            None if self.as_symbol().is_some() => ShapeId::SYMBOL,
            None if self == Value::TRUE => ShapeId::TRUE,
            None if self == Value::FALSE => ShapeId::FALSE,
            None => ShapeId::NIL,
        }
    }
}

impl Shape {
    fn slot(&self, index: u32) -> FieldSlot {
        index.checked_sub(self.inline_capacity).map_or(FieldSlot::Inline(index), FieldSlot::Overflow)
    }
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    #[inline]
    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.index() as usize]
    }
}

impl Shapes {
    /// The shape of objects of `class` that have no fields yet.
    pub(crate) fn add_root(&mut self, class: Class, kind: Kind, inline_capacity: u32) -> ShapeId {
        let tree = self.field_types.len() as u32;
        self.field_types.push(Vec::new());
        self.add(kind, Shape { class, last_field: None, field_count: 0, inline_capacity, stable: true, tree })
    }

    /// For a root shape that had to be made before its class.
    pub(crate) fn set_class(&mut self, shape: ShapeId, class: Class) {
        self.shapes[shape.index() as usize].class = class;
    }

    fn add(&mut self, kind: Kind, shape: Shape) -> ShapeId {
        let index = self.shapes.len() as u32;
        if index >= ShapeId::NONE.index() {
            crate::out_of_memory();
        }
        self.shapes.push(shape);
        ShapeId::new(index, kind)
    }

    /// Each field's name and slot, newest first.
    pub fn fields(&self, shape: ShapeId) -> impl Iterator<Item = (Symbol, FieldSlot)> {
        std::iter::successors(self[shape].last_field, |&(parent, _)| self[parent].last_field)
            .map(|(parent, name)| (name, self[parent].slot(self[parent].field_count)))
    }

    pub fn find_field(&mut self, shape: ShapeId, name: Symbol) -> Option<FieldSlot> {
        let search = |shapes: &Shapes| shapes.fields(shape).find(|field| field.0 == name).map(|field| field.1);
        if self[shape].field_count <= 8 {
            return search(self);
        }
        if let Some(&slot) = self.slots.get(&(shape, name)) {
            return slot;
        }
        let slot = search(self);
        self.slots.insert((shape, name), slot);
        slot
    }

    #[inline]
    pub fn field_id(&self, shape: ShapeId, slot: FieldSlot) -> FieldId {
        let index = match slot {
            FieldSlot::Inline(index) => index,
            FieldSlot::Overflow(index) => self[shape].inline_capacity + index,
        };
        FieldId { tree: self[shape].tree, index }
    }

    /// The shape that every value stored in the field had at the time, if they all had the same.
    pub fn field_type(&self, field: FieldId) -> Option<ShapeId> {
        match self.field_types[field.tree as usize].get(field.index as usize) {
            Some(&FieldType::Always(shape)) => Some(shape),
            _ => None,
        }
    }

    /// Whether objects of the shape `earlier` become `later` by adding fields.
    pub fn grows_into(&self, earlier: ShapeId, later: ShapeId) -> bool {
        std::iter::successors(self[later].last_field, |&(parent, _)| self[parent].last_field)
            .any(|(it, _)| it == earlier)
    }

    /// The shape and slot that adding a field gives, if some object has added it before.
    pub fn known_transition(&self, shape: ShapeId, name: Symbol) -> Option<(ShapeId, FieldSlot)> {
        self.transitions.get(&(shape, name)).map(|&next| (next, self[shape].slot(self[shape].field_count)))
    }
}

impl Vm {
    /// The shape and slot that an object gets by adding a field.
    pub(crate) fn transition(&mut self, shape: ShapeId, name: Symbol) -> (ShapeId, FieldSlot) {
        if let Some(known) = self.shapes.known_transition(shape, name) {
            return known;
        }
        self.leave_shape(shape);
        let parent = &self.shapes[shape];
        let slot = parent.slot(parent.field_count);
        let child =
            Shape { last_field: Some((shape, name)), field_count: parent.field_count + 1, stable: true, ..*parent };
        let next = self.shapes.add(shape.kind(), child);
        self.shapes.transitions.insert((shape, name), next);
        (next, slot)
    }

    /// Its class, with the number of fields if it has any.
    pub fn describe_shape(&self, shape: ShapeId) -> String {
        let Shape { class, field_count, .. } = self.shapes[shape];
        let name = class.lineage().find_map(Class::name).unwrap_or_default();
        let name = class
            .data()
            .attached
            .get()
            .and_then(Value::as_class)
            .and_then(Class::name)
            .map_or(name.to_owned(), |it| format!("#<Class:{it}>"));
        if field_count == 0 { name } else { format!("{name}/{field_count}") }
    }

    /// Call before storing `value` in this slot of an object of this shape. Says whether the field now takes anything.
    #[inline]
    pub(crate) fn admit_to_field(&mut self, shape: ShapeId, slot: FieldSlot, value: Value) -> bool {
        let field = self.shapes.field_id(shape, slot);
        let stored = FieldType::Always(if value.shape() == ShapeId::FLOAT { ShapeId::FLONUM } else { value.shape() });
        match self.shapes.field_types[field.tree as usize].get(field.index as usize) {
            Some(&known) if known == stored || known == FieldType::Mixed => known != stored,
            _ => self.widen_field(field, stored),
        }
    }

    #[cold]
    fn widen_field(&mut self, field: FieldId, stored: FieldType) -> bool {
        let types = &mut self.shapes.field_types[field.tree as usize];
        types.resize(types.len().max(field.index as usize + 1), FieldType::NeverSet);
        let was_set = types[field.index as usize] != FieldType::NeverSet;
        types[field.index as usize] = if was_set { FieldType::Mixed } else { stored };
        if was_set {
            self.notify_jit(Change::FieldWidened(field));
        }
        was_set
    }

    /// Call before an object of this shape gets another.
    pub(crate) fn leave_shape(&mut self, shape: ShapeId) {
        if std::mem::take(&mut self.shapes.shapes[shape.index() as usize].stable) {
            self.notify_jit(Change::ShapeLeft(shape));
        }
    }

    /// `shape` without its fields, for `class`.
    pub(crate) fn root_shape_like(&mut self, shape: ShapeId, class: Class) -> ShapeId {
        let mut root = shape;
        while let Some((parent, _)) = self.shapes[root].last_field {
            root = parent;
        }
        if self.shapes[root].class == class {
            return root;
        }
        self.shapes.add_root(class, shape.kind(), self.shapes[root].inline_capacity)
    }
}
