//! `round`, `floor`, `ceil` and `truncate` for Integer, Float and Rational.

use std::cmp::Ordering;

use monoruby_vm::{Conversion, Keywords, Result, Value, Vm, ruby_method, sym};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use super::integer::arithmetic::raise;
use super::number::{CInt, Int};
use super::{math, ratio};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Floor,
    Ceiling,
    Truncate,
    HalfUp,
    HalfDown,
    HalfEven,
}

impl Rounding {
    /// Reads the `half:` keyword.
    fn to_nearest(vm: &mut Vm, keywords: Keywords) -> Result<Rounding> {
        if keywords.0.is_none() {
            return Ok(Rounding::HalfUp);
        }
        let [half] = keywords.take(vm, [sym!("half")])?;
        let Some(half) = half.and_then(Value::non_nil) else { return Ok(Rounding::HalfUp) };
        let name = match half.as_symbol() {
            Some(symbol) => Some(symbol.to_string()),
            None => vm.try_convert(half, Conversion::TO_STR)?.map(|name| name.to_string_lossy()),
        };
        match name.as_deref().map(str::to_ascii_lowercase).as_deref() {
            Some("up") => Ok(Rounding::HalfUp),
            Some("down") => Ok(Rounding::HalfDown),
            Some("even") => Ok(Rounding::HalfEven),
            _ => {
                let shown = name.map_or_else(|| vm.inspect(half), Ok)?;
                Err(vm.argument_error(format!("invalid rounding mode: {shown}")))
            }
        }
    }

    /// Whether a number with a fraction goes away from zero. `half` compares that fraction to one half.
    fn grows(self, is_negative: bool, half: Ordering, is_odd: bool) -> bool {
        match self {
            Rounding::Floor => is_negative,
            Rounding::Ceiling => !is_negative,
            Rounding::Truncate => false,
            Rounding::HalfUp => half.is_ge(),
            Rounding::HalfDown => half.is_gt(),
            Rounding::HalfEven => half.is_gt() || (half.is_eq() && is_odd),
        }
    }

    /// The rounded quotient. The denominator is positive.
    pub fn divide<T: Integer + Signed + Clone>(self, numerator: &T, denominator: &T) -> T {
        let (quotient, remainder) = numerator.div_rem(denominator);
        let half = remainder.abs().cmp(&(denominator.clone() - remainder.abs()));
        let grows = !remainder.is_zero() && self.grows(numerator.is_negative(), half, quotient.is_odd());
        if grows { quotient + numerator.signum() } else { quotient }
    }

    #[inline]
    fn to_whole(self, number: f64) -> f64 {
        match self {
            Rounding::Floor => number.floor(),
            Rounding::Ceiling => number.ceil(),
            Rounding::Truncate => number.trunc(),
            Rounding::HalfDown if number.fract().abs() == 0.5 => number.trunc(),
            Rounding::HalfUp | Rounding::HalfDown => number.round(),
            Rounding::HalfEven => number.round_ties_even(),
        }
    }

    fn is_directed(self) -> bool {
        matches!(self, Rounding::Floor | Rounding::Ceiling | Rounding::Truncate)
    }
}

pub fn power_of_ten(vm: &mut Vm, exponent: i64) -> Result<Int> {
    let (ten, exponent) = (Int::new(vm, 10), Int::new(vm, exponent));
    raise(vm, ten, exponent)
}

fn divide(vm: &mut Vm, numerator: Int, denominator: Int, rounding: Rounding) -> Int {
    let small = |numerator, denominator| Some(rounding.divide(&numerator, &denominator));
    numerator.combine(vm, denominator, small, |numerator, denominator| rounding.divide(numerator, denominator))
}

/// Rounds a fraction to a multiple of `10 ** zeros`.
fn round_to_tens(vm: &mut Vm, numerator: Int, denominator: Int, zeros: i64, rounding: Rounding) -> Result<Int> {
    // A unit far beyond the number may be too large to compute.
    let is_tiny = zeros as u64 > numerator.bits(vm);
    if numerator == Int::ZERO || (is_tiny && !rounding.grows(numerator.is_negative(vm), Ordering::Less, false)) {
        return Ok(Int::ZERO);
    }
    let unit = power_of_ten(vm, zeros)?;
    let denominator = denominator.times(vm, unit)?;
    divide(vm, numerator, denominator, rounding).times(vm, unit)
}

fn round_integer(vm: &mut Vm, number: Int, digits: Option<CInt>, rounding: Rounding) -> Result<Int> {
    match digits {
        Some(CInt(digits @ ..0)) => round_to_tens(vm, number, Int::ONE, -i64::from(digits), rounding),
        _ => Ok(number),
    }
}

#[inline]
fn round_float(vm: &mut Vm, number: f64, digits: Option<CInt>, rounding: Rounding) -> Result<Value> {
    match digits {
        None | Some(CInt(0)) => Int::truncating(vm, rounding.to_whole(number)).map(Int::value),
        Some(CInt(digits @ 1..)) => Ok(vm.float(round_decimals(number, digits, rounding))),
        _ => {
            let whole = Int::truncating(vm, if rounding.is_directed() { rounding.to_whole(number) } else { number })?;
            round_integer(vm, whole, digits, rounding).map(Int::value)
        }
    }
}

/// More decimals than this are rounded exactly.
const MAX_SCALED_DIGITS: i32 = 14;

fn round_decimals(number: f64, digits: i32, rounding: Rounding) -> f64 {
    // A decimal digit is worth between three and four bits, and a Float holds 17 of them.
    let exponent = math::split(number).1;
    let whole_digits = if exponent > 0 { exponent / 4 } else { exponent / 3 - 1 };
    if number == 0.0 || !number.is_finite() || digits >= 17 - whole_digits {
        return number;
    }
    if digits < -exponent / 4 && !rounding.grows(number < 0.0, Ordering::Less, false) {
        return 0.0;
    }
    if digits > MAX_SCALED_DIGITS {
        let (numerator, denominator) = ratio::from_float(number);
        let scale = BigInt::from(10).pow(digits as u32);
        return ratio::to_float(&rounding.divide(&(numerator * &scale), &denominator), &scale);
    }
    round_scaled(number, 10_i64.pow(digits as u32) as f64, rounding)
}

/// Rounds in Float arithmetic, whose errors CRuby's results share. A Float that is the nearest to a boundary counts as
/// on it, so `0.285` is a tie. Only `ceil` makes no such allowance.
fn round_scaled(number: f64, scale: f64, rounding: Rounding) -> f64 {
    let magnitude = number.abs();
    let nearest = (magnitude * scale).round();
    let units = match rounding {
        Rounding::Ceiling => (number * scale).ceil(),
        Rounding::Truncate if number < 0.0 => (number * scale).ceil(),
        Rounding::Floor | Rounding::Truncate => {
            let below = (number * scale).floor();
            below + f64::from((below + 1.0) / scale <= number)
        }
        Rounding::HalfUp => nearest + f64::from((nearest + 0.5) / scale <= magnitude),
        Rounding::HalfDown => nearest - f64::from((nearest - 0.5) / scale >= magnitude),
        Rounding::HalfEven => {
            let (whole, decimals) = (magnitude.trunc() * scale, magnitude.fract() * scale);
            let (below, rest) = (whole + decimals.floor(), decimals.fract());
            let is_tie = rest == 0.5 || (below + 0.5) / scale <= magnitude;
            below + f64::from(rest > 0.5 || (is_tie && below % 2.0 == 1.0))
        }
    };
    (units / scale).copysign(number)
}

fn round_rational(vm: &mut Vm, number: Value, digits: Option<Value>, rounding: Rounding) -> Result<Value> {
    let (numerator, denominator) = ratio::parts(vm, number).ok_or_else(|| vm.wrong_type_error(number, "Rational"))?;
    let digits = digits.map_or(Some(Int::ZERO), Int::cast).ok_or_else(|| vm.type_error("not an integer"))?;
    match digits.saturated(vm) {
        0 => Ok(divide(vm, numerator, denominator, rounding).value()),
        digits @ ..0 => round_to_tens(vm, numerator, denominator, -digits, rounding).map(Int::value),
        digits => {
            let scale = power_of_ten(vm, digits)?;
            let scaled = numerator.times(vm, scale)?;
            let units = divide(vm, scaled, denominator, rounding);
            ratio::reduced(vm, units, scale)
        }
    }
}

macro_rules! rounding_methods {
    ($($module:ident $class:literal $round:ident($this:ty, $digits:ty) -> $result:ty;)*) => {$(
        mod $module {
            use super::*;

            #[ruby_method($class, "floor")]
            fn floor(vm: &mut Vm, this: $this, digits: Option<$digits>) -> Result<$result> {
                $round(vm, this, digits, Rounding::Floor)
            }

            #[ruby_method($class, "ceil")]
            fn ceil(vm: &mut Vm, this: $this, digits: Option<$digits>) -> Result<$result> {
                $round(vm, this, digits, Rounding::Ceiling)
            }

            #[ruby_method($class, "truncate")]
            fn truncate(vm: &mut Vm, this: $this, digits: Option<$digits>) -> Result<$result> {
                $round(vm, this, digits, Rounding::Truncate)
            }

            #[ruby_method($class, "round")]
            fn round(vm: &mut Vm, this: $this, digits: Option<$digits>, keywords: Keywords) -> Result<$result> {
                let rounding = Rounding::to_nearest(vm, keywords)?;
                $round(vm, this, digits, rounding)
            }
        }
    )*};
}

rounding_methods! {
    integer "Integer" round_integer(Int, CInt) -> Int;
    float "Float" round_float(f64, CInt) -> Value;
    rational "Rational" round_rational(Value, Value) -> Value;
}
