//! Integer arithmetic. Division rounds toward negative infinity.

use monoruby_vm::{Array, IntoResult, Result, Symbol, Value, Vm, ruby_method, sym};
use num_bigint::BigInt;
use num_integer::Integer;

use super::modular;
use crate::numeric::number::{Int, MAX_BITS, Number, check_room, combine_widely};
use crate::numeric::{coerce, domain_error, float, is_complex, ratio};

/// A Complex takes the operation over, since coercing would make its exact parts inexact.
fn apply_commutative(vm: &mut Vm, this: Int, operator: Symbol, other: Value) -> Result<Value> {
    if this.small().is_some() && is_complex(vm, other) {
        return vm.send(other, operator, &[this.value()]);
    }
    coerce::apply(vm, this.value(), operator, other)
}

#[ruby_method("Integer", "+", intrinsic = Add)]
fn add(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
    match Number::cast(other) {
        Some(Number::Int(other)) => Ok(this.with_room_for(vm, other)?.plus(vm, other).value()),
        Some(Number::Float(other)) => Ok(vm.float(this.to_f64(vm) + other)),
        None => apply_commutative(vm, this, sym!("+"), other),
    }
}

#[ruby_method("Integer", "-", intrinsic = Subtract)]
fn subtract(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
    match Number::cast(other) {
        Some(Number::Int(other)) => Ok(this.with_room_for(vm, other)?.minus(vm, other).value()),
        Some(Number::Float(other)) => Ok(vm.float(this.to_f64(vm) - other)),
        None => coerce::apply(vm, this.value(), sym!("-"), other),
    }
}

#[ruby_method("Integer", "*", intrinsic = Multiply)]
fn multiply(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
    match Number::cast(other) {
        Some(Number::Int(other)) => this.times(vm, other).map(Int::value),
        Some(Number::Float(other)) => Ok(vm.float(this.to_f64(vm) * other)),
        None => apply_commutative(vm, this, sym!("*"), other),
    }
}

#[inline]
fn quotient(vm: &mut Vm, dividend: Int, divisor: Int) -> Result<Value> {
    divisor.as_divisor(vm)?;
    dividend.with_room_for(vm, divisor)?;
    Ok(combine_widely!(vm, dividend, divisor, |left, right| Some(Integer::div_floor(&left, &right)), BigInt::div_floor)
        .value())
}

#[inline]
fn modulus(vm: &mut Vm, dividend: Int, divisor: Int) -> Result<Value> {
    divisor.as_divisor(vm)?;
    dividend.with_room_for(vm, divisor)?;
    Ok(combine_widely!(vm, dividend, divisor, |left, right| Some(left.mod_floor(&right)), BigInt::mod_floor).value())
}

#[ruby_method("Integer", "/", intrinsic = Divide)]
fn divide(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
    match Number::cast(other) {
        Some(Number::Int(other)) => quotient(vm, this, other),
        Some(Number::Float(other)) => Ok(vm.float(this.to_f64(vm) / other)),
        None => coerce::apply(vm, this.value(), sym!("/"), other),
    }
}

#[ruby_method("Integer", "div")]
fn div(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
    match Number::cast(other) {
        Some(Number::Int(other)) => quotient(vm, this, other),
        Some(Number::Float(0.0)) => Err(vm.zero_division_error()),
        Some(Number::Float(other)) => Int::truncating(vm, (this.to_f64(vm) / other).floor()).map(Int::value),
        None => coerce::apply(vm, this.value(), sym!("div"), other),
    }
}

#[ruby_method("Integer", "%", "modulo", intrinsic = Modulo)]
fn modulo(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
    match Number::cast(other) {
        Some(Number::Int(other)) => modulus(vm, this, other),
        Some(Number::Float(other)) => float::modulus(vm, this.to_f64(vm), other).into_result(vm),
        None => coerce::apply(vm, this.value(), sym!("%"), other),
    }
}

#[ruby_method("Integer", "divmod")]
fn divmod(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
    let pair = match Number::cast(other) {
        Some(Number::Int(other)) => {
            this.divide(vm, other).map(|(quotient, modulus)| [quotient.value(), modulus.value()])?
        }
        Some(Number::Float(other)) => return float::quotient_and_modulus(vm, this.to_f64(vm), other),
        None => return coerce::apply(vm, this.value(), sym!("divmod"), other),
    };
    Ok(Array::of(vm, pair).value())
}

#[ruby_method("Integer", "remainder")]
fn remainder(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
    match Int::cast(other) {
        Some(other) => {
            other.as_divisor(vm)?;
            Ok(combine_widely!(vm, this, other, |left, right| left.checked_rem(right), |left, right| left % right)
                .value())
        }
        None if this.small().is_some() => vm.send(this.value(), sym!("__remainder"), &[other]),
        None => coerce::apply(vm, this.value(), sym!("remainder"), other),
    }
}

#[ruby_method("Integer", "fdiv")]
fn fdiv(vm: &mut Vm, this: Int, other: Value) -> Result<f64> {
    match Number::cast(other) {
        Some(Number::Int(other)) => Ok(ratio::quotient_as_float(vm, this, other)),
        Some(Number::Float(other)) if this.to_f64(vm).is_infinite() && other.is_finite() && other != 0.0 => {
            let (numerator, denominator) = ratio::from_float(other);
            Ok(ratio::to_float(&(this.big(vm).as_ref() * denominator), &numerator))
        }
        Some(Number::Float(other)) => Ok(this.to_f64(vm) / other),
        None => {
            let quotient = coerce::apply(vm, this.value(), sym!("fdiv"), other)?;
            crate::numeric::conversion::to_float(vm, quotient)
        }
    }
}

#[ruby_method("Integer", "-@", intrinsic = Negate)]
fn negate(vm: &mut Vm, this: Int) -> Result<Int> {
    Ok(Int::ZERO.with_room_for(vm, this)?.minus(vm, this))
}

#[ruby_method("Integer", "abs", "magnitude", intrinsic = Abs)]
fn abs(vm: &mut Vm, this: Int) -> Result<Int> {
    if this.is_negative(vm) { negate(vm, this) } else { Ok(this) }
}

#[ruby_method("Integer", "succ", "next", intrinsic = IntegerSucc)]
fn succ(vm: &mut Vm, this: Int) -> Int {
    this.plus(vm, Int::ONE)
}

#[ruby_method("Integer", "pred", intrinsic = IntegerPred)]
fn pred(vm: &mut Vm, this: Int) -> Int {
    this.minus(vm, Int::ONE)
}

/// `base` to the absolute value of `exponent`.
pub fn raise(vm: &mut Vm, base: Int, exponent: Int) -> Result<Int> {
    let count = exponent.saturated(vm).unsigned_abs();
    match base.small() {
        _ if count == 0 => return Ok(Int::ONE),
        Some(-1) if !exponent.is_odd(vm) => return Ok(Int::ONE),
        Some(-1..=1) => return Ok(base),
        _ => {}
    }
    let fits = count.checked_mul(base.bits(vm)).is_some_and(|bits| bits < MAX_BITS);
    if !fits {
        return Err(vm.argument_error("exponent is too large"));
    }
    check_room(vm, count * base.bits(vm))?;
    let count = count as u32;
    let big = |base: &BigInt, _: &BigInt| {
        // Factors of two need no multiplying.
        let twos = base.trailing_zeros().unwrap_or_default();
        (base >> twos).pow(count) << (twos * u64::from(count))
    };
    Ok(combine_widely!(vm, base, Int::ZERO, |base, _| base.checked_pow(count), big))
}

#[ruby_method("Integer", "**", intrinsic = Power)]
fn power(vm: &mut Vm, this: Int, other: Value) -> Result<Value> {
    match Number::cast(other) {
        Some(Number::Int(exponent)) => {
            let magnitude = raise(vm, this, exponent)?;
            if !exponent.is_negative(vm) || matches!(this.small(), Some(1 | -1)) {
                return Ok(magnitude.value());
            }
            ratio::reduced(vm, Int::ONE, magnitude)
        }
        Some(Number::Float(exponent)) => float::raise(vm, this.to_f64(vm), exponent),
        None => coerce::apply(vm, this.value(), sym!("**"), other),
    }
}

#[ruby_method("Integer", "pow")]
fn pow(vm: &mut Vm, this: Int, exponent: Value, modulus: Option<Value>) -> Result<Value> {
    let Some(modulus) = modulus else { return power(vm, this, exponent) };
    let exponent = Int::cast(exponent)
        .ok_or_else(|| vm.type_error("Integer#pow() 2nd argument not allowed unless a 1st argument is integer"))?;
    if exponent.is_negative(vm) {
        return Err(vm.range_error("Integer#pow() 1st argument cannot be negative when 2nd argument specified"));
    }
    let modulus = Int::cast(modulus)
        .ok_or_else(|| vm.type_error("Integer#pow() 2nd argument not allowed unless all arguments are integers"))?
        .as_divisor(vm)?;
    if let (Some(base), Some(exponent), Some(modulus @ 1..)) = (this.small(), exponent.small(), modulus.small()) {
        return Ok(Value::fixnum(
            modular::small_power(base.rem_euclid(modulus) as u64, exponent, modulus as u64) as i64
        ));
    }
    let result = modular::big_power(&this.big(vm), &exponent.big(vm), &modulus.big(vm));
    Ok(vm.big_integer(result))
}

#[ruby_method("Integer", "sqrt", singleton)]
fn sqrt(vm: &mut Vm, _class: Value, number: Int) -> Result<Int> {
    if number.is_negative(vm) {
        return Err(domain_error(vm, "Numerical argument is out of domain - \"isqrt\""));
    }
    Ok(number.combine(vm, Int::ZERO, |small, _| small.checked_isqrt(), |big, _| big.sqrt()))
}
