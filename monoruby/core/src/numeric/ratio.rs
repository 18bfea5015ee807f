//! Exact fractions, and the making of Rational and Complex objects.

use monoruby_vm::{Result, Symbol, Value, Vm, primitive, ruby_method, sym};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Float, One, Signed, ToPrimitive, Zero};

use super::Classes;
use super::integer::bits::shift;
use super::integer::gcd::greatest_common_divisor;
use super::number::{Int, combine_widely};

#[inline]
fn frozen_object(vm: &mut Vm, is_complex: bool, fields: [(Symbol, Value); 2]) -> Value {
    let Classes { rational, complex, shortcuts, .. } = *vm.state();
    let known = if is_complex { complex } else { rational }.zip(shortcuts);
    let (class, shortcuts) = known.expect("the numeric classes are defined at start-up");
    let object = vm.new_object(class);
    vm.set_fields(object, fields.into_iter(), &shortcuts[usize::from(is_complex)]);
    object.freeze()
}

/// The parts are in lowest terms, and the denominator is positive.
#[primitive("rational_new")]
fn new_rational(vm: &mut Vm, numerator: Int, denominator: Int) -> Result<Value> {
    // Startup code works the parts out with methods that a program can redefine.
    denominator.as_divisor(vm)?;
    Ok(frozen_object(vm, false, [(sym!("%numerator"), numerator.value()), (sym!("%denominator"), denominator.value())]))
}

/// A Rational of any two Integers.
#[primitive("build_rational")]
pub fn reduced(vm: &mut Vm, numerator: Int, denominator: Int) -> Result<Value> {
    denominator.as_divisor(vm)?;
    let mut divisor = greatest_common_divisor(vm, numerator, denominator);
    if denominator.is_negative(vm) {
        divisor = Int::ZERO.minus(vm, divisor);
    }
    let [numerator, denominator] = [numerator, denominator].map(|part| without_factor(vm, part, divisor));
    new_rational(vm, numerator, denominator)
}

#[inline]
fn without_factor(vm: &mut Vm, number: Int, factor: Int) -> Int {
    if factor == Int::ONE {
        return number;
    }
    combine_widely!(vm, number, factor, |number, factor| number.checked_div(factor), |number, factor| number / factor)
}

/// `a/b + c/d`. Sums and products cancel before they multiply, since the gcd of two large numbers costs the most.
#[primitive]
fn rational_sum(vm: &mut Vm, a: Int, b: Int, c: Int, d: Int) -> Result<Value> {
    let shared = greatest_common_divisor(vm, b, d).as_divisor(vm)?;
    let [only_b, only_d] = [b, d].map(|part| without_factor(vm, part, shared));
    let (left, right) = (a.times(vm, only_d)?, c.times(vm, only_b)?);
    let sum = left.plus(vm, right);
    let common = greatest_common_divisor(vm, sum, shared);
    let (numerator, denominator) = (without_factor(vm, sum, common), without_factor(vm, d, common).times(vm, only_b)?);
    new_rational(vm, numerator, denominator)
}

/// `a/b * c/d`
#[primitive]
fn rational_product(vm: &mut Vm, a: Int, b: Int, c: Int, d: Int) -> Result<Value> {
    let mut cancel = |top: Int, bottom: Int| {
        let common = greatest_common_divisor(vm, top, bottom).as_divisor(vm)?;
        Ok([top, bottom].map(|part| without_factor(vm, part, common)))
    };
    let ([a, d], [c, b]) = (cancel(a, d)?, cancel(c, b)?);
    let (numerator, denominator) = (a.times(vm, c)?, b.times(vm, d)?);
    new_rational(vm, numerator, denominator)
}

/// An Integer in place of a Rational that equals one.
#[inline]
pub fn whole_if_possible(vm: &mut Vm, number: Value) -> Value {
    let whole = number.as_object().and_then(|_| parts(vm, number)).filter(|parts| parts.1 == Int::ONE);
    whole.map_or(number, |parts| parts.0.value())
}

/// The numerator and denominator, if the value is a Rational.
pub fn parts(vm: &mut Vm, value: Value) -> Option<(Int, Int)> {
    Some((Int::cast(vm.ivar(value, sym!("%numerator"))?)?, Int::cast(vm.ivar(value, sym!("%denominator"))?)?))
}

#[primitive("complex_new")]
pub fn new_complex(vm: &mut Vm, real: Value, imaginary: Value) -> Value {
    frozen_object(vm, true, [(sym!("%real"), real), (sym!("%imaginary"), imaginary)])
}

#[primitive]
fn build_imaginary(vm: &mut Vm, number: Value) -> Value {
    new_complex(vm, Value::fixnum(0), number)
}

/// The numerator and denominator of a finite number, not always in lowest terms.
pub fn from_float(number: f64) -> (BigInt, BigInt) {
    let (mantissa, exponent, sign) = Float::integer_decode(number);
    (BigInt::from(mantissa as i64 * i64::from(sign)) << exponent.max(0), BigInt::one() << (-exponent).max(0))
}

#[ruby_method("Float", "to_r")]
fn float_to_r(vm: &mut Vm, this: f64) -> Result<Value> {
    // This refuses NaN and the infinities.
    Int::truncating(vm, this)?;
    let (mantissa, exponent, sign) = Float::integer_decode(this);
    // The denominator is a power of two, so only twos cancel.
    let twos = if mantissa == 0 { 0 } else { mantissa.trailing_zeros() };
    let exponent = if mantissa == 0 { 0 } else { i64::from(exponent) + i64::from(twos) };
    let odd = Int::new(vm, (mantissa >> twos) as i64 * i64::from(sign));
    let (numerator, denominator) = (shift(vm, odd, exponent.max(0))?, shift(vm, Int::ONE, (-exponent).max(0))?);
    new_rational(vm, numerator, denominator)
}

/// The nearest Float, even where the parts themselves are too large for one. The denominator is not zero.
pub fn to_float(numerator: &BigInt, denominator: &BigInt) -> f64 {
    // The quotient gets more bits than a Float holds, and its last one records any remainder.
    let exponent = numerator.bits() as i64 - denominator.bits() as i64 - 62;
    let (quotient, remainder) =
        (numerator.magnitude() << (-exponent).max(0)).div_rem(&(denominator.magnitude() << exponent.max(0)));
    let mantissa = quotient.to_u64().unwrap_or_default() | u64::from(!remainder.is_zero());
    let magnitude = super::math::scale(mantissa as f64, exponent);
    if numerator.is_negative() == denominator.is_negative() { magnitude } else { -magnitude }
}

#[primitive("rational_quotient_as_float")]
pub fn quotient_as_float(vm: &Vm, numerator: Int, denominator: Int) -> f64 {
    if denominator == Int::ZERO || numerator.bits(vm).max(denominator.bits(vm)) <= f64::MANTISSA_DIGITS.into() {
        return numerator.to_f64(vm) / denominator.to_f64(vm);
    }
    to_float(&numerator.big(vm), &denominator.big(vm))
}
