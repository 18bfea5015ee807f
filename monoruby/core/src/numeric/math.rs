//! The Math module. Like CRuby's, its results come from the C library.

use std::f64::consts::{E, LN_2, LOG10_2, PI};
use std::ffi::c_int;
use std::ops::RangeInclusive;

use monoruby_vm::{Array, Class, FromValue, Result, Value, Vm, ruby_method};
use num_traits::{Signed, ToPrimitive};

use super::domain_error;
use super::number::CInt;

/// Those that Rust's standard library lacks, or computes by a formula of its own.
mod c {
    use std::ffi::c_int;

    // SAFETY: these are the C library's signatures. Each takes any number, and writes only through its reference.
    unsafe extern "C" {
        pub safe fn acosh(number: f64) -> f64;
        pub safe fn asinh(number: f64) -> f64;
        pub safe fn atanh(number: f64) -> f64;
        pub safe fn erf(number: f64) -> f64;
        pub safe fn erfc(number: f64) -> f64;
        pub safe fn tgamma(number: f64) -> f64;
        pub safe fn lgamma_r(number: f64, sign: &mut c_int) -> f64;
        pub safe fn frexp(number: f64, exponent: &mut c_int) -> f64;
        pub safe fn ldexp(number: f64, exponent: c_int) -> f64;
    }
}

/// Returns `Math::DomainError`.
pub fn define(vm: &mut Vm) -> Class {
    let math = vm.define_module("Math");
    for (name, number) in [("PI", PI), ("E", E)] {
        let value = vm.float(number);
        vm.define_constant(math, name, value);
    }
    vm.define_class("Math::DomainError", vm.classes.standard_error)
}

/// `number * 2 ** exponent`
pub fn scale(number: f64, exponent: i64) -> f64 {
    c::ldexp(number, exponent.clamp(c_int::MIN.into(), c_int::MAX.into()) as c_int)
}

/// A fraction whose magnitude is in `0.5..1`, and its power of two.
pub fn split(number: f64) -> (f64, i32) {
    let mut exponent = 0;
    (c::frexp(number, &mut exponent), exponent)
}

const ANY: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;
const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=f64::INFINITY;

/// NaN is in every domain.
#[inline]
fn check_domain(vm: &mut Vm, name: &str, number: f64, domain: RangeInclusive<f64>) -> Result<f64> {
    if number < *domain.start() || number > *domain.end() {
        return Err(domain_error(vm, &format!("Numerical argument is out of domain - {name}")));
    }
    Ok(number)
}

macro_rules! functions {
    ($($name:ident $ruby_name:literal $function:expr, $domain:expr;)*) => {$(
        #[ruby_method("Math", $ruby_name, module_function)]
        fn $name(vm: &mut Vm, _module: Value, number: f64) -> Result<f64> {
            Ok($function(check_domain(vm, $ruby_name, number, $domain)?))
        }
    )*};
}

functions! {
    sin "sin" f64::sin, ANY;
    cos "cos" f64::cos, ANY;
    tan "tan" f64::tan, ANY;
    asin "asin" f64::asin, -1.0..=1.0;
    acos "acos" f64::acos, -1.0..=1.0;
    atan "atan" f64::atan, ANY;
    sinh "sinh" f64::sinh, ANY;
    cosh "cosh" f64::cosh, ANY;
    tanh "tanh" f64::tanh, ANY;
    asinh "asinh" c::asinh, ANY;
    acosh "acosh" c::acosh, 1.0..=f64::INFINITY;
    atanh "atanh" c::atanh, -1.0..=1.0;
    exp "exp" f64::exp, ANY;
    expm1 "expm1" f64::exp_m1, ANY;
    erf "erf" c::erf, ANY;
    erfc "erfc" c::erfc, ANY;
    cbrt "cbrt" f64::cbrt, ANY;
}

/// Adding zero turns -0.0 into 0.0.
#[ruby_method("Math", "sqrt", module_function, intrinsic = SquareRoot)]
fn sqrt(vm: &mut Vm, _module: Value, number: f64) -> Result<f64> {
    Ok(check_domain(vm, "sqrt", number, NOT_NEGATIVE)?.sqrt() + 0.0)
}

#[ruby_method("Math", "atan2", module_function)]
fn atan2(_vm: &Vm, _module: Value, y: f64, x: f64) -> f64 {
    y.atan2(x)
}

#[ruby_method("Math", "hypot", module_function)]
fn hypot(_vm: &Vm, _module: Value, x: f64, y: f64) -> f64 {
    x.hypot(y)
}

/// A number and the power of two that was taken out of it to make it fit a Float.
fn logarithm_argument(vm: &mut Vm, name: &str, value: Value) -> Result<(f64, f64)> {
    if let Some(big) = value.as_bignum(vm).filter(|big| big.is_positive() && big.bits() >= f64::MAX_EXP as u64 - 1) {
        let twos = big.bits() - u64::from(f64::MANTISSA_DIGITS);
        return Ok(((big.as_ref() >> twos).to_f64().unwrap_or(f64::NAN), twos as f64));
    }
    let number = f64::from_value(vm, value)?;
    Ok((check_domain(vm, name, number, NOT_NEGATIVE)?, 0.0))
}

#[ruby_method("Math", "log", module_function)]
fn log(vm: &mut Vm, _module: Value, number: Value, base: Option<Value>) -> Result<f64> {
    let (rest, twos) = logarithm_argument(vm, "log", number)?;
    let Some(base) = base else { return Ok(rest.ln() + twos * LN_2) };
    let (base, base_twos) = logarithm_argument(vm, "log", base)?;
    let logarithm = rest.ln() / (base.ln() + base_twos * LN_2);
    Ok(if twos == 0.0 { logarithm } else { logarithm + twos / (base.log2() + base_twos) })
}

#[ruby_method("Math", "log1p", module_function)]
fn log1p(vm: &mut Vm, module: Value, number: Value) -> Result<f64> {
    match f64::from_value(vm, number)? {
        f64::INFINITY => log(vm, module, number, None),
        float => Ok(check_domain(vm, "log1p", float, -1.0..=f64::INFINITY)?.ln_1p()),
    }
}

#[ruby_method("Math", "log2", module_function)]
fn log2(vm: &mut Vm, _module: Value, number: Value) -> Result<f64> {
    logarithm_argument(vm, "log2", number).map(|(rest, twos)| rest.log2() + twos)
}

#[ruby_method("Math", "log10", module_function)]
fn log10(vm: &mut Vm, _module: Value, number: Value) -> Result<f64> {
    logarithm_argument(vm, "log10", number).map(|(rest, twos)| rest.log10() + twos * LOG10_2)
}

#[ruby_method("Math", "frexp", module_function)]
fn frexp(vm: &mut Vm, _module: Value, number: f64) -> Array {
    let (fraction, exponent) = split(number);
    let fraction = vm.float(fraction);
    Array::of(vm, [fraction, Value::fixnum(exponent.into())])
}

#[ruby_method("Math", "ldexp", module_function)]
fn ldexp(_vm: &Vm, _module: Value, fraction: f64, exponent: CInt) -> f64 {
    c::ldexp(fraction, exponent.0)
}

/// The last whole number whose gamma, a factorial, a Float holds exactly.
const LAST_EXACT_GAMMA: f64 = 23.0;

#[ruby_method("Math", "gamma", module_function)]
fn gamma(vm: &mut Vm, _module: Value, number: f64) -> Result<f64> {
    if number == number.floor() && (1.0..=LAST_EXACT_GAMMA).contains(&check_domain(vm, "gamma", number, NOT_NEGATIVE)?)
    {
        return Ok((1..number as u32).map(f64::from).product());
    }
    Ok(c::tgamma(number))
}

#[ruby_method("Math", "lgamma", module_function)]
fn lgamma(vm: &mut Vm, _module: Value, number: f64) -> Result<Array> {
    let mut sign = 1;
    let logarithm = c::lgamma_r(check_domain(vm, "lgamma", number, f64::MIN..=f64::INFINITY)?, &mut sign);
    let logarithm = vm.float(logarithm);
    Ok(Array::of(vm, [logarithm, Value::fixnum(sign.into())]))
}
