//! Numbers that do not fit a word. An Integer that fits a fixnum, or a Float that fits a flonum, is always one.

use monoruby_heap::CellKind;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::NativeCell;
use crate::{Header, Kind, Native, NativeData, ShapeId, Value, Vm};

#[repr(C)]
pub struct FloatCell {
    pub header: Header,
    pub number: f64,
}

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

    #[inline]
    pub fn as_bignum(self, _vm: &Vm) -> Option<&BigInt> {
        let object = self.as_object().filter(|object| object.shape().kind() == Kind::Bignum)?;
        // SAFETY: objects of this kind own a BigInt, and no collection runs while the VM is borrowed.
        Some(unsafe { &*object.pointer().cast::<NativeCell>().as_ref().data.cast::<BigInt>() })
    }
}

impl Vm {
    #[inline]
    pub fn integer(&mut self, number: i64) -> Value {
        Value::try_fixnum(number).unwrap_or_else(|| self.big_integer(number.into()))
    }

    pub fn big_integer(&mut self, number: BigInt) -> Value {
        number.to_i64().and_then(Value::try_fixnum).unwrap_or_else(|| {
            self.heap.note_external(number.bits() as usize / 8);
            Native::with_shape(self, ShapeId::BIGNUM, number).value().freeze()
        })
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
