//! Views of the built-in numbers, and their exact order.

use std::borrow::Cow;
use std::cmp::Ordering;

use monoruby_vm::{FromValue, IntoResult, Result, Value, Vm, out_of_memory};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive};

/// No Integer has more bits. Operations that could multiply a size check this before they allocate.
pub const MAX_BITS: u64 = 1 << 32;

const SMALL_BITS: u64 = 1 << 23;

/// The result, and scratch space of twice its size.
fn working_bytes(bits: u64) -> usize {
    bits as usize / 8 * 3
}

/// Whether there is memory to work out a number of this size. `BigInt` aborts if an allocation fails.
#[inline]
fn has_room_for(bits: u64) -> bool {
    bits < SMALL_BITS || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(working_bytes(bits)).is_ok()
}

/// Raises NoMemoryError unless a number of this size can be made.
#[inline]
pub fn check_room(vm: &mut Vm, bits: u64) -> Result<()> {
    match bits {
        ..SMALL_BITS => Ok(()),
        SMALL_BITS..=MAX_BITS => vm.check_room(working_bytes(bits)),
        _ => Err(vm.no_memory_error()),
    }
}

/// [`Int::combine`], with `$word` tried on 64 bits and then on 128, unsigned and signed.
macro_rules! combine_widely {
    ($vm:expr, $left:expr, $right:expr, $word:expr, $big:expr) => {
        $left.combine_by_size($vm, $right, $word, $word, $word, $big)
    };
}
pub(super) use combine_widely;

/// An Integer of any size. As a parameter, it converts through `to_int`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Int(Value);

impl Int {
    pub const ZERO: Int = Int(Value::fixnum(0));
    pub const ONE: Int = Int(Value::fixnum(1));

    #[inline]
    pub fn cast(value: Value) -> Option<Int> {
        value.is_integer().then_some(Int(value))
    }

    #[inline]
    pub fn new(vm: &mut Vm, number: i64) -> Int {
        Int(vm.integer(number))
    }

    #[inline]
    pub fn from_big(vm: &mut Vm, number: BigInt) -> Int {
        Int(vm.big_integer(number))
    }

    /// Drops the fraction. Raises FloatDomainError unless the number is finite.
    #[inline]
    pub fn truncating(vm: &mut Vm, number: f64) -> Result<Int> {
        if let Some(small) = number.to_i64() {
            return Ok(Int::new(vm, small));
        }
        let big = BigInt::from_f64(number).ok_or_else(|| vm.float_domain_error(super::float::to_text(number)))?;
        Ok(Int::from_big(vm, big))
    }

    #[inline]
    pub fn value(self) -> Value {
        self.0
    }

    #[inline]
    pub fn small(self) -> Option<i64> {
        self.0.as_fixnum()
    }

    #[inline]
    fn unsigned(self) -> Option<u128> {
        self.0.as_wide().and_then(|(negative, magnitude)| (!negative).then_some(magnitude))
    }

    /// Never `i128::MIN`, so no division overflows.
    #[inline]
    pub fn signed(self) -> Option<i128> {
        let (negative, magnitude) = self.0.as_wide()?;
        i128::try_from(magnitude).ok().map(|magnitude| if negative { -magnitude } else { magnitude })
    }

    #[inline]
    pub fn big(self, vm: &Vm) -> Cow<'_, BigInt> {
        self.0.as_bignum(vm).unwrap_or_else(|| Cow::Owned(self.small().unwrap_or_default().into()))
    }

    #[inline]
    pub fn to_f64(self, vm: &Vm) -> f64 {
        let large = || self.signed().map_or_else(|| self.big(vm).to_f64().unwrap_or(f64::NAN), |wide| wide as f64);
        self.small().map_or_else(large, |small| small as f64)
    }

    /// The nearest `i64`, for counts that mean the same once they are huge.
    #[inline]
    pub fn saturated(self, vm: &Vm) -> i64 {
        self.small().unwrap_or_else(|| if self.is_negative(vm) { -i64::MAX } else { i64::MAX })
    }

    #[inline]
    pub fn is_negative(self, vm: &Vm) -> bool {
        self.0.as_wide().map_or_else(|| self.big(vm).is_negative(), |(negative, _)| negative)
    }

    #[inline]
    pub fn is_odd(self, vm: &Vm) -> bool {
        self.0.as_wide().map_or_else(|| self.big(vm).is_odd(), |(_, magnitude)| magnitude & 1 == 1)
    }

    /// The bits in the absolute value.
    #[inline]
    pub fn bits(self, vm: &Vm) -> u64 {
        self.0.as_wide().map_or_else(|| self.big(vm).bits(), |(_, magnitude)| (128 - magnitude.leading_zeros()).into())
    }

    /// Uses `small` on two fixnums, and `big` on anything else or if `small` overflows.
    #[inline]
    pub fn combine(
        self,
        vm: &mut Vm,
        other: Int,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        big: impl FnOnce(&BigInt, &BigInt) -> BigInt,
    ) -> Int {
        self.combine_by_size(vm, other, small, |_, _| None, |_, _| None, big)
    }

    /// Uses the first operation that the operands fit and that does not overflow.
    #[inline]
    pub fn combine_by_size(
        self,
        vm: &mut Vm,
        other: Int,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        unsigned: impl FnOnce(u128, u128) -> Option<u128>,
        signed: impl FnOnce(i128, i128) -> Option<i128>,
        big: impl FnOnce(&BigInt, &BigInt) -> BigInt,
    ) -> Int {
        if let Some(result) = self.small().zip(other.small()).and_then(|(left, right)| small(left, right)) {
            return Int::new(vm, result);
        }
        self.combine_large(vm, other, unsigned, signed, big)
    }

    /// Raises NoMemoryError where [`Int::combine`], which cannot, would run out.
    #[inline]
    pub fn with_room_for(self, vm: &mut Vm, other: Int) -> Result<Int> {
        if self.value().as_wide().is_none() || other.value().as_wide().is_none() {
            let bits = self.bits(vm).max(other.bits(vm));
            check_room(vm, bits)?;
        }
        Ok(self)
    }

    #[inline(never)]
    fn combine_large(
        self,
        vm: &mut Vm,
        other: Int,
        unsigned: impl FnOnce(u128, u128) -> Option<u128>,
        signed: impl FnOnce(i128, i128) -> Option<i128>,
        big: impl FnOnce(&BigInt, &BigInt) -> BigInt,
    ) -> Int {
        if let Some(result) = self.unsigned().zip(other.unsigned()).and_then(|(left, right)| unsigned(left, right)) {
            return Int(vm.wide_integer(false, result));
        }
        if let Some(result) = self.signed().zip(other.signed()).and_then(|(left, right)| signed(left, right)) {
            return Int(vm.wide_integer(result < 0, result.unsigned_abs()));
        }
        if !has_room_for(self.bits(vm).max(other.bits(vm))) {
            out_of_memory();
        }
        let result = big(&self.big(vm), &other.big(vm));
        Int::from_big(vm, result)
    }

    #[inline]
    pub fn plus(self, vm: &mut Vm, other: Int) -> Int {
        combine_widely!(vm, self, other, |left, right| left.checked_add(right), |left, right| left + right)
    }

    #[inline]
    pub fn minus(self, vm: &mut Vm, other: Int) -> Int {
        combine_widely!(vm, self, other, |left, right| left.checked_sub(right), |left, right| left - right)
    }

    #[inline]
    pub fn times(self, vm: &mut Vm, other: Int) -> Result<Int> {
        if !(self.0.is_fixnum() && other.0.is_fixnum()) {
            check_room(vm, self.bits(vm) + other.bits(vm))?;
        }
        Ok(combine_widely!(vm, self, other, |left, right| left.checked_mul(right), |left, right| left * right))
    }

    /// The quotient, rounded toward negative infinity, and the modulus.
    #[inline]
    pub fn divide(self, vm: &mut Vm, divisor: Int) -> Result<(Int, Int)> {
        divisor.as_divisor(vm)?;
        if let Some((left, right)) = self.small().zip(divisor.small()) {
            let (quotient, modulus) = left.div_mod_floor(&right);
            return Ok((Int::new(vm, quotient), Int::new(vm, modulus)));
        }
        let (quotient, modulus) = self.big(vm).div_mod_floor(&divisor.big(vm));
        Ok((Int::from_big(vm, quotient), Int::from_big(vm, modulus)))
    }

    /// Raises ZeroDivisionError for 0.
    #[inline]
    pub fn as_divisor(self, vm: &mut Vm) -> Result<Int> {
        if self == Int::ZERO { Err(vm.zero_division_error()) } else { Ok(self) }
    }

    #[inline]
    pub fn compare(self, vm: &Vm, other: Int) -> Ordering {
        match self.signed().zip(other.signed()) {
            Some((left, right)) => left.cmp(&right),
            None => self.big(vm).cmp(&other.big(vm)),
        }
    }

    /// Exact, where converting to a Float would round. `None` for NaN.
    fn compare_to_float(self, vm: &Vm, float: f64) -> Option<Ordering> {
        match self.to_f64(vm).partial_cmp(&float)? {
            // Rounding keeps order, so only a tie can be its doing.
            Ordering::Equal if self.bits(vm) > f64::MANTISSA_DIGITS.into() => match BigInt::from_f64(float) {
                Some(exact) => Some(self.big(vm).as_ref().cmp(&exact)),
                None => 0.0.partial_cmp(&float),
            },
            order => Some(order),
        }
    }
}

impl FromValue for Int {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Int> {
        vm.to_integer(value).map(Int)
    }
}

impl IntoResult for Int {
    #[inline]
    fn into_result(self, _vm: &mut Vm) -> Result<Value> {
        Ok(self.0)
    }
}

#[derive(Clone, Copy)]
pub enum Number {
    Int(Int),
    Float(f64),
}

impl Number {
    /// `None` for anything that must go through `coerce`.
    #[inline]
    pub fn cast(value: Value) -> Option<Number> {
        Int::cast(value).map(Number::Int).or_else(|| value.as_float().map(Number::Float))
    }

    #[inline]
    pub fn to_f64(self, vm: &Vm) -> f64 {
        match self {
            Number::Int(integer) => integer.to_f64(vm),
            Number::Float(float) => float,
        }
    }

    /// `None` if either is NaN.
    #[inline]
    pub fn compare(self, vm: &Vm, other: Number) -> Option<Ordering> {
        match (self, other) {
            (Number::Int(left), Number::Int(right)) => Some(left.compare(vm, right)),
            (Number::Int(left), Number::Float(right)) => left.compare_to_float(vm, right),
            (Number::Float(left), Number::Int(right)) => right.compare_to_float(vm, left).map(Ordering::reverse),
            (Number::Float(left), Number::Float(right)) => left.partial_cmp(&right),
        }
    }
}

/// An argument that CRuby takes as a C `int`.
#[derive(Clone, Copy)]
pub struct CInt(pub i32);

impl FromValue for CInt {
    fn from_value(vm: &mut Vm, value: Value) -> Result<CInt> {
        let number = i64::from_value(vm, value)?;
        number.try_into().map(CInt).map_err(|_| {
            let problem = if number < 0 { "small" } else { "big" };
            vm.range_error(format!("integer {number} too {problem} to convert to 'int'"))
        })
    }
}
