//! Float: arithmetic, predicates and printing.

use std::f64::consts::PI;

use monoruby_vm::{Array, IntoResult, RString, Result, Symbol, Value, Vm, ruby_method, sym};

use super::coerce;
use super::number::{Int, Number};
use crate::text::support::ascii_string;

pub fn define(vm: &mut Vm) {
    let floats = [
        ("EPSILON", f64::EPSILON),
        ("INFINITY", f64::INFINITY),
        ("NAN", f64::NAN),
        ("MIN", f64::MIN_POSITIVE),
        ("MAX", f64::MAX),
    ];
    for (name, number) in floats {
        let value = vm.float(number);
        vm.define_constant(vm.classes.float, name, value);
    }
    let integers = [
        ("RADIX", f64::RADIX.into()),
        ("MANT_DIG", f64::MANTISSA_DIGITS.into()),
        ("DIG", f64::DIGITS.into()),
        ("MIN_EXP", f64::MIN_EXP.into()),
        ("MAX_EXP", f64::MAX_EXP.into()),
        ("MIN_10_EXP", f64::MIN_10_EXP.into()),
        ("MAX_10_EXP", f64::MAX_10_EXP.into()),
    ];
    for (name, number) in integers {
        vm.define_constant(vm.classes.float, name, Value::fixnum(number));
    }
}

/// Runs `operation` if `other` is an Integer or a Float, and coerces otherwise.
#[inline]
fn operate<T: IntoResult>(
    vm: &mut Vm,
    this: f64,
    operator: impl FnOnce() -> Symbol,
    other: Value,
    operation: impl FnOnce(&mut Vm, f64, f64) -> T,
) -> Result<Value> {
    match Number::cast(other).map(|other| other.to_f64(vm)) {
        Some(other) => operation(vm, this, other).into_result(vm),
        None => {
            let this = vm.float(this);
            coerce::apply(vm, this, operator(), other)
        }
    }
}

macro_rules! operators {
    ($($name:ident($operator:literal $($registration:tt)*) = $operation:expr;)*) => {$(
        #[ruby_method("Float", $operator $($registration)*)]
        fn $name(vm: &mut Vm, this: f64, other: Value) -> Result<Value> {
            operate(vm, this, || sym!($operator), other, $operation)
        }
    )*};
}

operators! {
    add("+", intrinsic = Add) = |_, left, right| left + right;
    subtract("-", intrinsic = Subtract) = |_, left, right| left - right;
    multiply("*", intrinsic = Multiply) = |_, left, right| left * right;
    divide("/", intrinsic = Divide) = |_, left, right| left / right;
    modulo("%", "modulo", intrinsic = Modulo) = modulus;
    divmod("divmod") = quotient_and_modulus;
    power("**", intrinsic = Power) = raise;
}

#[ruby_method("Float", "quo", "fdiv")]
fn quo(vm: &mut Vm, this: Value, other: Value) -> Result<Value> {
    vm.send(this, sym!("/"), &[other])
}

/// The result takes the divisor's sign.
pub fn modulus(vm: &mut Vm, dividend: f64, divisor: f64) -> Result<f64> {
    if divisor == 0.0 {
        return Err(vm.zero_division_error());
    }
    let remainder = dividend % divisor;
    Ok(if remainder != 0.0 && (remainder < 0.0) != (divisor < 0.0) { remainder + divisor } else { remainder })
}

pub fn quotient_and_modulus(vm: &mut Vm, dividend: f64, divisor: f64) -> Result<Value> {
    let modulus = modulus(vm, dividend, divisor)?;
    let remainder = dividend % divisor;
    let truncated = if dividend.is_infinite() && divisor.is_finite() {
        dividend
    } else {
        ((dividend - remainder) / divisor).round()
    };
    let wrapped = remainder != 0.0 && (remainder < 0.0) != (divisor < 0.0);
    let pair = [Int::truncating(vm, truncated - f64::from(wrapped))?.value(), vm.float(modulus)];
    Ok(Array::of(vm, pair).value())
}

/// A fractional power of a negative number is a Complex.
pub fn raise(vm: &mut Vm, base: f64, exponent: f64) -> Result<Value> {
    if base >= 0.0 || base.is_nan() || exponent == exponent.round() {
        return Ok(vm.float(if exponent == 2.0 { base * base } else { base.powf(exponent) }));
    }
    let radius = (-base).powf(exponent);
    let parts = if exponent.fract().abs() == 0.5 {
        // A right angle, where the cosine of a rounded pi would not give zero.
        [0.0, if exponent.rem_euclid(2.0) < 1.0 { radius } else { -radius }]
    } else {
        [radius * (exponent * PI).cos(), radius * (exponent * PI).sin()]
    };
    let [real, imaginary] = parts.map(|part| vm.float(part));
    Ok(super::ratio::new_complex(vm, real, imaginary))
}

macro_rules! functions {
    ($($name:ident($($registration:tt)*) -> $result:ty = $function:expr;)*) => {$(
        #[ruby_method("Float", $($registration)*)]
        fn $name(_vm: &Vm, this: f64) -> $result {
            let function: fn(f64) -> $result = $function;
            function(this)
        }
    )*};
}

functions! {
    negate("-@", intrinsic = Negate) -> f64 = |this| -this;
    abs("abs", "magnitude", intrinsic = Abs) -> f64 = f64::abs;
    is_zero("zero?", intrinsic = IsZero) -> bool = |this| this == 0.0;
    is_nan("nan?") -> bool = f64::is_nan;
    is_finite("finite?") -> bool = f64::is_finite;
    infinite_sign("infinite?") -> Option<i64> = |this| this.is_infinite().then(|| this.signum() as i64);
    next_float("next_float") -> f64 = f64::next_up;
    prev_float("prev_float") -> f64 = f64::next_down;
}

#[ruby_method("Float", "arg", "angle", "phase")]
fn angle(vm: &mut Vm, this: Value) -> Value {
    match this.as_float().filter(|number| !number.is_nan()) {
        Some(number) if number.is_sign_negative() => vm.float(PI),
        Some(_) => Value::fixnum(0),
        None => this,
    }
}

#[ruby_method("Float", "to_f", intrinsic = ToFloat)]
fn to_f(_vm: &Vm, this: Value) -> Value {
    this
}

#[ruby_method("Float", "to_i", "to_int", intrinsic = ToInteger)]
fn to_i(vm: &mut Vm, this: f64) -> Result<Int> {
    Int::truncating(vm, this)
}

/// Whether a number prints without an exponent. Sixteen digits before the point need a fraction to earn it.
fn is_positional(magnitude: f64) -> bool {
    magnitude == 0.0 || (1e-4..1e15).contains(&magnitude) || (magnitude >= 1e15 && magnitude.fract() != 0.0)
}

/// Splits what Rust's `{:e}` prints.
pub fn split_scientific(text: &str) -> (&str, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    (mantissa, exponent.parse().unwrap_or_default())
}

/// The shortest text that reads back as the same number.
pub fn to_text(number: f64) -> String {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() || is_positional(number.abs()) => ryu::Buffer::new().format(number).into(),
        _ => {
            // Rust's shortest form rounds a tie up. Rounding again to as many digits takes it to even, as Ruby does.
            let shortest = format!("{number:e}");
            let decimals = split_scientific(&shortest).0.split_once('.').map_or(0, |(_, decimals)| decimals.len());
            let even = format!("{number:.decimals$e}");
            let scientific = if even.parse() == Ok(number) { even } else { shortest };
            let (mantissa, exponent) = split_scientific(&scientific);
            format!("{mantissa}{}e{exponent:+03}", if mantissa.contains('.') { "" } else { ".0" })
        }
    }
}

#[ruby_method("Float", "to_s", "inspect")]
fn to_s(vm: &mut Vm, this: f64) -> Result<RString> {
    ascii_string(vm, &to_text(this))
}
