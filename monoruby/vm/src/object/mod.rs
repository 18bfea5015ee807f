//! Heap objects. Each starts with the same two words:
//!
//! ```text
//! byte 0      1       4        5          8                  16
//!      | kind | shape | frozen | per kind | overflow fields  | body ...
//!      '---ShapeId----'
//!             '-writable check-'
//! ```
//!
//! One 32-bit compare at byte 0 checks class and layout. One at byte 1 checks those and that the object is not frozen.
//!
//! Handles such as [`Array`] are copies of the pointer. The collector finds them on the stack, so they need no
//! rooting there. It does not scan Rust's heap: keep values in an `Array`, not in a `Vec`.

mod array;
mod chilled;
mod equality;
mod fields;
mod hash;
mod native;
mod number;
mod procedure;
mod range;
mod string;

use std::ptr::NonNull;

pub use array::{Array, ArrayCell};
pub use chilled::Chill;
pub use fields::FieldShortcut;
pub use hash::{Hash, HashCell, HashImage};
pub(crate) use native::NativeCell;
pub use native::{Native, NativeData, Tracer};
pub use number::FloatCell;
pub use procedure::{Block, BoundMethod, BoundMethodCell, Definee, Proc, ProcCell};
pub use range::{Range, RangeCell};
pub use string::{RString, StringCell};

use crate::{CodeRange, Encoding, ShapeId, Value};

/// How an object's body is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Kind {
    Immediate,
    /// The body is inline fields.
    Object,
    Array,
    String,
    Hash,
    Float,
    Bignum,
    Range,
    Proc,
    BoundMethod,
    Class,
    /// The body is a [`Native`] box.
    Native,
}

#[repr(C)]
pub struct Header {
    pub shape: ShapeId,
    /// `FROZEN`, and for an Array `SHARED`. Either fails the writable check.
    pub frozen: u8,
    /// The top two bits are kept for [`Chill`].
    pub(crate) flags: u8,
    pub(crate) encoding: Encoding,
    pub(crate) code_range: CodeRange,
    /// Fields beyond the inline capacity. Room is the count rounded up to a power of two, and at least four.
    pub overflow: *mut Value,
}

const FROZEN: u8 = 1;
/// The elements must be copied before a write.
const SHARED: u8 = 2;

impl Header {
    /// The frozen flag, in the header's first word.
    pub const FROZEN: u64 = (FROZEN as u64) << (8 * std::mem::offset_of!(Header, frozen));
    /// Offsets for compiled code.
    pub const FLAGS: usize = std::mem::offset_of!(Header, flags);
    pub const CODE_RANGE: usize = std::mem::offset_of!(Header, code_range);
}

/// Declares a `Copy` handle to cells of one kind, with its conversions to and from [`Value`].
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($cell:ty), $kind:ident, $cast:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(std::ptr::NonNull<$cell>);

        impl $name {
            #[inline]
            pub fn value(self) -> $crate::Value {
                // SAFETY: a handle points to a live object.
                unsafe { $crate::Value::from_bits(self.0.as_ptr() as u64) }
            }

            /// The borrow must end before anything else can reach the object.
            #[inline]
            pub(crate) fn cell<'a>(self) -> &'a mut $cell {
                // SAFETY: a handle points to a live cell of its kind, and this crate keeps each borrow brief.
                unsafe { &mut *self.0.as_ptr() }
            }
        }

        impl From<$name> for $crate::Value {
            #[inline]
            fn from(handle: $name) -> $crate::Value {
                handle.value()
            }
        }

        impl $crate::Value {
            #[inline]
            pub fn $cast(self) -> Option<$name> {
                let object = self.as_object().filter(|object| object.shape().kind() == $crate::Kind::$kind)?;
                Some($name(object.pointer().cast()))
            }
        }
    };
}
pub(crate) use handle;

/// A handle to a heap object of any kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(NonNull<Header>);

impl Object {
    /// # Safety
    /// `address` is that of a live object.
    #[inline]
    pub(crate) unsafe fn from_address(address: usize) -> Object {
        // SAFETY: no object is at address 0.
        Object(unsafe { NonNull::new_unchecked(address as *mut Header) })
    }

    #[inline]
    pub(crate) fn pointer(self) -> NonNull<Header> {
        self.0
    }

    #[inline]
    pub(crate) fn header<'a>(self) -> &'a mut Header {
        // SAFETY: the object is live, and this crate keeps each borrow brief.
        unsafe { &mut *self.0.as_ptr() }
    }

    #[inline]
    pub fn value(self) -> Value {
        // SAFETY: the object is live.
        unsafe { Value::from_bits(self.0.as_ptr() as u64) }
    }

    #[inline]
    pub fn shape(self) -> ShapeId {
        self.header().shape
    }

    #[inline]
    pub fn is_frozen(self) -> bool {
        self.header().frozen & FROZEN != 0
    }

    /// Whether it may be written in place: it is not frozen, and shares nothing.
    #[inline]
    pub fn is_writable(self) -> bool {
        self.header().frozen == 0
    }

    /// Neither frozen nor chilled.
    #[inline]
    pub(crate) fn is_plainly_writable(self) -> bool {
        self.header().frozen & FROZEN | self.header().flags & chilled::CHILLED == 0
    }

    #[inline]
    pub fn freeze(self) {
        self.header().frozen |= FROZEN;
    }
}

impl From<Object> for Value {
    #[inline]
    fn from(object: Object) -> Value {
        object.value()
    }
}
