//! What is known of a value wherever it is used. Facts that hold only on some paths, such as shapes, are the builder's.

use std::fmt;
use std::ops::{BitAnd, BitOr, Not};

use monoruby_vm::{ShapeId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    /// The node has no result.
    Nothing,
    /// A tagged Ruby value.
    Value,
    /// An untagged integer or an address.
    Word,
    Float,
}

/// A set of the kinds of Ruby value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kinds(u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub repr: Repr,
    /// Meaningful only for [`Repr::Value`].
    pub kinds: Kinds,
}

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const NIL: Kinds = Kinds(1);
    pub const FALSE: Kinds = Kinds(2);
    pub const TRUE: Kinds = Kinds(4);
    pub const FIXNUM: Kinds = Kinds(8);
    /// A flonum or a Float on the heap.
    pub const FLOAT: Kinds = Kinds(16);
    pub const SYMBOL: Kinds = Kinds(32);
    /// Any other heap object.
    pub const OBJECT: Kinds = Kinds(64);
    /// The marker of a missing argument.
    pub const MISSING: Kinds = Kinds(128);

    pub const ANY: Kinds = Kinds(127);
    pub const FALSY: Kinds = Kinds(3);
    pub const BOOLEAN: Kinds = Kinds(6);
    /// Those that may be pointers.
    pub const HEAP: Kinds = Kinds(80);

    pub fn of(value: Value) -> Kinds {
        if value == Value::UNDEFINED { Kinds::MISSING } else { Kinds::of_shape(value.shape()) }
    }

    pub fn of_shape(shape: ShapeId) -> Kinds {
        match shape {
            ShapeId::NIL => Kinds::NIL,
            ShapeId::FALSE => Kinds::FALSE,
            ShapeId::TRUE => Kinds::TRUE,
            ShapeId::FIXNUM => Kinds::FIXNUM,
            ShapeId::FLONUM | ShapeId::FLOAT => Kinds::FLOAT,
            ShapeId::SYMBOL => Kinds::SYMBOL,
            _ => Kinds::OBJECT,
        }
    }

    /// The one shape that stands for these kinds, if there is one. Every Float counts as a flonum.
    pub fn shape(self) -> Option<ShapeId> {
        [ShapeId::NIL, ShapeId::FALSE, ShapeId::TRUE, ShapeId::FIXNUM, ShapeId::FLONUM, ShapeId::SYMBOL]
            .into_iter()
            .find(|&shape| Kinds::of_shape(shape) == self)
    }

    #[inline]
    pub fn is_within(self, other: Kinds) -> bool {
        self.0 & !other.0 == 0
    }

    #[inline]
    pub fn overlaps(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Kinds {
    type Output = Kinds;

    #[inline]
    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Kinds;

    #[inline]
    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl Not for Kinds {
    type Output = Kinds;

    #[inline]
    fn not(self) -> Kinds {
        Kinds(!self.0)
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if Kinds::ANY.is_within(*self) {
            return out.write_str("Any");
        }
        let names = ["Nil", "False", "True", "Fixnum", "Float", "Symbol", "Object", "Missing"];
        let present: Vec<_> = (0..).zip(names).filter(|(bit, _)| self.0 >> bit & 1 == 1).map(|it| it.1).collect();
        out.write_str(&present.join("|"))
    }
}

impl Type {
    pub const NOTHING: Type = Type { repr: Repr::Nothing, kinds: Kinds::NONE };
    pub const WORD: Type = Type { repr: Repr::Word, kinds: Kinds::NONE };
    pub const FLOAT: Type = Type { repr: Repr::Float, kinds: Kinds::NONE };
    pub const ANY: Type = Type::value(Kinds::ANY);
    pub const FIXNUM: Type = Type::value(Kinds::FIXNUM);
    pub const BOOLEAN: Type = Type::value(Kinds::BOOLEAN);
    pub const OBJECT: Type = Type::value(Kinds::OBJECT);
    /// A Proc, or false (which is zero) for none.
    pub const BLOCK: Type = Type::value(Kinds(Kinds::OBJECT.0 | Kinds::FALSE.0));

    pub const fn value(kinds: Kinds) -> Type {
        Type { repr: Repr::Value, kinds }
    }
}
