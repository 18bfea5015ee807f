//! Numbers that do not fit a word. An Integer that fits a fixnum, or a Float that fits a flonum, is always one.
//!
//! Any other Integer is *wide* if its magnitude fits 128 bits: it lies in its own cell, and needs no finalising. Only
//! larger ones own a `BigInt`.

use std::borrow::Cow;

use monoruby_heap::CellKind;
use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

use super::NativeCell;
use crate::{Header, Kind, Native, NativeData, ShapeId, Value, Vm};

#[repr(C)]
pub struct FloatCell {
    pub header: Header,
    pub number: f64,
}

#[repr(C)]
struct WideCell {
    header: Header,
    /// The low word first.
    magnitude: [u64; 2],
}

const WIDE: u8 = 1;
const NEGATIVE: u8 = 2;

impl NativeData for BigInt {}

impl Value {
    #[inline]
    pub fn as_float(self) -> Option<f64> {
        self.as_flonum().or_else(|| {
            let object = self.as_object().filter(|object| object.shape() == ShapeId::FLOAT)?;
            // SAFETY: objects of this shape are FloatCells.
            Some(unsafe { object.pointer().cast::<FloatCell>().as_ref() }.number)
        })
    }

    /// Whether a fixnum or a wide Integer is negative, and its magnitude.
    #[inline]
    pub fn as_wide(self) -> Option<(bool, u128)> {
        if let Some(small) = self.as_fixnum() {
            return Some((small < 0, small.unsigned_abs().into()));
        }
        let object = self.as_object().filter(|it| it.shape().kind() == Kind::Bignum && it.header().flags != 0)?;
        // SAFETY: only WideCells of this kind have flags.
        let WideCell { header, magnitude: [low, high] } = unsafe { object.pointer().cast().as_ref() };
        Some((header.flags & NEGATIVE != 0, u128::from(*high) << 64 | u128::from(*low)))
    }

    /// Any Integer but a fixnum.
    #[inline]
    pub fn as_bignum(self, _vm: &Vm) -> Option<Cow<'_, BigInt>> {
        let object = self.as_object().filter(|object| object.shape().kind() == Kind::Bignum)?;
        Some(match self.as_wide() {
            Some((negative, magnitude)) => {
                Cow::Owned(BigInt::from_biguint(if negative { Sign::Minus } else { Sign::Plus }, magnitude.into()))
            }
            // SAFETY: the other objects of this kind own a BigInt, and no collection runs while the VM is borrowed.
            None => Cow::Borrowed(unsafe { &*object.pointer().cast::<NativeCell>().as_ref().data.cast::<BigInt>() }),
        })
    }
}

impl Vm {
    #[inline]
    pub fn integer(&mut self, number: i64) -> Value {
        Value::try_fixnum(number).unwrap_or_else(|| self.allocate_wide(number < 0, number.unsigned_abs().into()))
    }

    #[inline]
    pub fn wide_integer(&mut self, negative: bool, magnitude: u128) -> Value {
        let small = i64::try_from(magnitude).ok().map(|small| if negative { -small } else { small });
        small.and_then(Value::try_fixnum).unwrap_or_else(|| self.allocate_wide(negative, magnitude))
    }

    fn allocate_wide(&mut self, negative: bool, magnitude: u128) -> Value {
        let cell = self.allocate_object::<WideCell>(CellKind::Object, ShapeId::BIGNUM, size_of::<WideCell>()).as_ptr();
        // SAFETY: the cell has just been made with this layout.
        unsafe {
            (*cell).header.flags = if negative { WIDE | NEGATIVE } else { WIDE };
            (*cell).magnitude = [magnitude as u64, (magnitude >> 64) as u64];
            Value::from_bits(cell as u64).freeze()
        }
    }

    pub fn big_integer(&mut self, number: BigInt) -> Value {
        if let Some(magnitude) = number.magnitude().to_u128() {
            return self.wide_integer(number.sign() == Sign::Minus, magnitude);
        }
        self.heap.note_external(number.bits() as usize / 8);
        Native::with_shape(self, ShapeId::BIGNUM, number).value().freeze()
    }

    #[inline]
    pub fn float(&mut self, number: f64) -> Value {
        Value::try_flonum(number).unwrap_or_else(|| {
            let cell =
                self.allocate_object::<FloatCell>(CellKind::Object, ShapeId::FLOAT, size_of::<FloatCell>()).as_ptr();
            // SAFETY: the cell has just been made with this layout.
            unsafe {
                (*cell).number = number;
                Value::from_bits(cell as u64).freeze()
            }
        })
    }
}
