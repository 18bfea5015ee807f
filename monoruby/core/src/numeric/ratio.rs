//! Exact fractions, and the making of Rational and Complex objects.

use monoruby_vm::{Class, Result, Symbol, Value, Vm, primitive, ruby_method, sym};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Float, One, Signed, ToPrimitive, Zero};

use super::Classes;
use super::integer::arithmetic::greatest_common_divisor;
use super::number::Int;

fn frozen_object(vm: &mut Vm, class: Option<Class>, fields: [(Symbol, Value); 2]) -> Value {
    let object = vm.new_object(class.expect("the numeric classes are defined at start-up"));
    for (name, value) in fields {
        vm.set_field(object, name, value);
    }
    object.freeze()
}

/// The parts are in lowest terms, and the denominator is positive.
#[primitive("rational_new")]
fn new_rational(vm: &mut Vm, numerator: Int, denominator: Int) -> Result<Value> {
    // Startup code works the parts out with methods that a program can redefine.
    denominator.as_divisor(vm)?;
    let class = vm.state::<Classes>().rational;
    Ok(frozen_object(vm, class, [(sym!("%numerator"), numerator.value()), (sym!("%denominator"), denominator.value())]))
}

/// A Rational of any two Integers.
#[primitive("build_rational")]
pub fn reduced(vm: &mut Vm, numerator: Int, denominator: Int) -> Result<Value> {
    denominator.as_divisor(vm)?;
    let mut divisor = greatest_common_divisor(vm, numerator, denominator);
    if denominator.is_negative(vm) {
        divisor = Int::ZERO.minus(vm, divisor);
    }
    let [numerator, denominator] = [numerator, denominator].map(|part| match divisor {
        Int::ONE => part,
        _ => part.combine(vm, divisor, i64::checked_div, |part, divisor| part / divisor),
    });
    new_rational(vm, numerator, denominator)
}

/// The numerator and denominator, if the value is a Rational.
pub fn parts(vm: &mut Vm, value: Value) -> Option<(Int, Int)> {
    Some((Int::cast(vm.ivar(value, sym!("%numerator"))?)?, Int::cast(vm.ivar(value, sym!("%denominator"))?)?))
}

#[primitive("complex_new")]
pub fn new_complex(vm: &mut Vm, real: Value, imaginary: Value) -> Value {
    let class = vm.state::<Classes>().complex;
    frozen_object(vm, class, [(sym!("%real"), real), (sym!("%imaginary"), imaginary)])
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
    let (numerator, denominator) = from_float(this);
    let (numerator, denominator) = (Int::from_big(vm, numerator), Int::from_big(vm, denominator));
    reduced(vm, numerator, denominator)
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
