//! Small direct-mapped tables by shape, which compiled code reads where a site has seen too many shapes to list.

use std::cell::Cell;

use crate::{Code, FieldSlot, Header, ShapeId, Value};

/// Shapes are numbered as they are made, so the lowest bits spread those of related classes well.
pub const SHAPE_TABLE_SIZE: usize = 128;

#[repr(transparent)]
pub struct ShapeTable<T>([Cell<T>; SHAPE_TABLE_SIZE]);

impl<T: Copy + Default> Default for ShapeTable<T> {
    fn default() -> Self {
        ShapeTable(std::array::from_fn(|_| Cell::default()))
    }
}

impl<T: Copy + Default> ShapeTable<T> {
    #[inline]
    pub(crate) fn entry(&self, shape: ShapeId) -> &Cell<T> {
        &self.0[shape.index() as usize % SHAPE_TABLE_SIZE]
    }

    pub(crate) fn clear(&self) {
        self.0.iter().for_each(|entry| entry.set(T::default()));
    }
}

/// What a site does for one shape: calls code with its arguments as they are, or reads a field.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Shortcut {
    pub shape: ShapeId,
    /// In bytes from the start of the object, if there is no code.
    pub offset: u32,
    pub code: Option<&'static Code>,
}

impl Default for Shortcut {
    fn default() -> Shortcut {
        Shortcut { shape: ShapeId::NONE, offset: 0, code: None }
    }
}

impl Shortcut {
    pub(crate) fn to_field(shape: ShapeId, slot: FieldSlot) -> Option<Shortcut> {
        let FieldSlot::Inline(index) = slot else { return None };
        Some(Shortcut { shape, offset: (size_of::<Header>() + index as usize * size_of::<Value>()) as u32, code: None })
    }
}

/// Whether objects of one shape are instances of a module: the shape's bits, with one of these marks above its kind.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Membership(u32);

impl Membership {
    pub const OUTSIDE: u32 = 0x40;
    pub const INSIDE: u32 = 0xc0;

    #[inline]
    pub(crate) fn new(shape: ShapeId, is_inside: bool) -> Membership {
        Membership(shape.bits() | if is_inside { Membership::INSIDE } else { Membership::OUTSIDE })
    }

    /// `None` if it is about another shape.
    #[inline]
    pub(crate) fn of(self, shape: ShapeId) -> Option<bool> {
        let mark = self.0 ^ shape.bits();
        (mark == Membership::INSIDE || mark == Membership::OUTSIDE).then_some(mark == Membership::INSIDE)
    }
}

/// The first word of a header for each value that has none, by its lowest byte. So one load finds any value's shape.
pub static IMMEDIATE_HEADERS: [u64; 256] = {
    let (mut headers, mut byte) = ([0; 256], 0);
    while byte < 256 {
        let shape = match byte as u64 {
            bits if bits & 1 == 1 => ShapeId::FIXNUM,
            bits if bits & 3 == 2 => ShapeId::FLONUM,
            Value::SYMBOL_TAG => ShapeId::SYMBOL,
            bits if bits == Value::TRUE.bits() => ShapeId::TRUE,
            bits if bits == Value::FALSE.bits() => ShapeId::FALSE,
            _ => ShapeId::NIL,
        };
        headers[byte] = shape.bits() as u64 | Header::FROZEN;
        byte += 1;
    }
    headers
};
