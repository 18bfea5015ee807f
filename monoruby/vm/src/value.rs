//! Ruby values in one word, with CRuby's bit patterns.
//!
//! ```text
//! xxxx xxxx ... xxxx xxx1   fixnum, 2n + 1
//! xxxx xxxx ... xxxx xx10   flonum: a float of moderate exponent, rotated left by 3
//! iiii iiii ... 0000 1100   symbol number i
//! 0000 0000 ... 0000 0000   false
//! 0000 0000 ... 0000 0100   nil
//! 0000 0000 ... 0001 0100   true
//! 0000 0000 ... 0010 0100   undefined: marks a missing argument or a raise, and is never a Ruby value
//! pppp pppp ... pppp p000   pointer to a heap object
//! ```

use std::fmt;

use crate::{Kind, Object, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

impl Value {
    pub const FALSE: Value = Value(0);
    pub const NIL: Value = Value(0x04);
    pub const TRUE: Value = Value(0x14);
    pub const UNDEFINED: Value = Value(0x24);
    /// Positive zero, the one flonum outside the rotation scheme.
    pub const FLOAT_ZERO: Value = Value(0x8000_0000_0000_0002);

    pub const FIXNUM_MAX: i64 = i64::MAX >> 1;
    pub const FIXNUM_MIN: i64 = i64::MIN >> 1;
    pub const SYMBOL_TAG: u64 = 0x0c;

    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// # Safety
    /// `bits` must come from [`Value::bits`] of a live value, or spell an immediate.
    #[inline]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    #[inline]
    pub const fn bool(truth: bool) -> Value {
        if truth { Value::TRUE } else { Value::FALSE }
    }

    /// For numbers known to fit, such as lengths. [`Vm::integer`](crate::Vm::integer) takes any.
    #[inline]
    pub const fn fixnum(number: i64) -> Value {
        Value((number << 1 | 1) as u64)
    }

    #[inline]
    pub fn try_fixnum(number: i64) -> Option<Value> {
        number.checked_add(number).map(|doubled| Value(doubled as u64 | 1))
    }

    #[inline]
    pub fn try_flonum(number: f64) -> Option<Value> {
        let bits = number.to_bits();
        // The top three exponent bits are 011 or 100, so the lowest of them implies the other two.
        if ((bits >> 60) & 7).wrapping_sub(3) <= 1 && bits != 0x3000_0000_0000_0000 {
            Some(Value(bits.rotate_left(3) & !3 | 2))
        } else {
            (bits == 0).then_some(Value::FLOAT_ZERO)
        }
    }

    #[inline]
    pub const fn is_truthy(self) -> bool {
        self.0 & !Value::NIL.0 != 0
    }

    #[inline]
    pub const fn is_nil(self) -> bool {
        self.0 == Value::NIL.0
    }

    #[inline]
    pub const fn is_fixnum(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub const fn is_flonum(self) -> bool {
        self.0 & 3 == 2
    }

    #[inline]
    pub const fn is_heap(self) -> bool {
        // Subtracting one sets the low bits of a pointer, and the top bit of false.
        self.0.wrapping_sub(1) & (1 << 63 | 7) == 7
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        self.is_fixnum() || self.kind() == Kind::Bignum
    }

    /// `None` for nil.
    #[inline]
    pub fn non_nil(self) -> Option<Value> {
        (!self.is_nil()).then_some(self)
    }

    #[inline]
    pub const fn as_fixnum(self) -> Option<i64> {
        if self.is_fixnum() { Some(self.0 as i64 >> 1) } else { None }
    }

    #[inline]
    pub fn as_flonum(self) -> Option<f64> {
        self.is_flonum().then(|| {
            if self == Value::FLOAT_ZERO {
                return 0.0;
            }
            f64::from_bits(((2 - (self.0 >> 63)) | (self.0 & !3)).rotate_right(3))
        })
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Symbol> {
        (self.0 & 0xff == Value::SYMBOL_TAG).then(|| Symbol::from_index((self.0 >> 8) as u32))
    }

    #[inline]
    pub fn as_object(self) -> Option<Object> {
        // SAFETY: a value with these tag bits is the address of a live object.
        self.is_heap().then(|| unsafe { Object::from_address(self.0 as usize) })
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.as_object().map_or(Kind::Immediate, |object| object.shape().kind())
    }

    #[inline]
    pub fn is_frozen(self) -> bool {
        self.as_object().is_none_or(Object::is_frozen)
    }

    #[inline]
    pub fn freeze(self) -> Value {
        if let Some(object) = self.as_object() {
            object.freeze();
        }
        self
    }
}

impl Default for Value {
    fn default() -> Self {
        Value::NIL
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Value {
        Value::bool(truth)
    }
}

impl From<Symbol> for Value {
    #[inline]
    fn from(symbol: Symbol) -> Value {
        Value((symbol.index() as u64) << 8 | Value::SYMBOL_TAG)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::NIL, Into::into)
    }
}

/// Describes a value without calling Ruby or showing an address.
impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Value::NIL => out.write_str("nil"),
            Value::TRUE => out.write_str("true"),
            Value::FALSE => out.write_str("false"),
            Value::UNDEFINED => out.write_str("undefined"),
            value => match (value.as_fixnum(), value.as_float(), value.as_symbol(), value.as_class()) {
                (Some(number), ..) => write!(out, "{number}"),
                (_, Some(number), ..) => write!(out, "{number:?}"),
                (_, _, Some(symbol), _) => write!(out, ":{symbol}"),
                (.., Some(class)) => out.write_str(class.name().unwrap_or("<anonymous>")),
                _ => write!(out, "<{:?}>", value.kind()),
            },
        }
    }
}
