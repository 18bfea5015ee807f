//! `%f`, `%e`, `%g` and `%a`.

use std::f64::consts::{LOG10_2, LOG10_E};

use monoruby_vm::{RString, Result, Value, Vm};

use super::layout::{Numeral, Style};
use crate::numeric::conversion::to_float;
use crate::numeric::float::split_scientific;
use crate::numeric::number::Int;
use crate::numeric::rounding::{Rounding, power_of_ten};
use crate::numeric::{math, ratio};

/// No Float has a nonzero digit further from its point.
const MAX_DECIMALS: usize = 1100;

const DEFAULT_PRECISION: usize = 6;

/// An unsigned number's digits, with the point if any digit follows it.
#[derive(Default)]
struct Digits {
    text: String,
    trailing_zeros: usize,
    exponent: String,
}

pub fn write(vm: &mut Vm, out: RString, style: Style, conversion: u8, value: Value) -> Result<()> {
    let precision = style.precision.unwrap_or(DEFAULT_PRECISION);
    let fraction = || Int::cast(value).map(|integer| (integer, Int::ONE)).or_else(|| ratio::parts(vm, value));
    if let Some((numerator, denominator)) = (conversion == b'f').then(fraction).flatten() {
        let digits = exact(vm, numerator, denominator, precision)?;
        return digits.write(vm, out, style, numerator.is_negative(vm), "");
    }
    let number = to_float(vm, value)?;
    if !number.is_finite() {
        let digits = Digits { text: if number.is_nan() { "NaN" } else { "Inf" }.into(), ..Digits::default() };
        return digits.write(vm, out, Style { zero: false, ..style }, number < 0.0, "");
    }
    let (mut digits, prefix) = match conversion {
        b'f' => (fixed(number.abs(), precision), ""),
        b'e' | b'E' => (scientific(number.abs(), precision).0, ""),
        b'g' | b'G' => (general(number.abs(), precision.max(1), style.alternate), ""),
        _ => (hexadecimal(number.abs(), style.precision), if conversion == b'a' { "0x" } else { "0X" }),
    };
    if style.alternate && !digits.text.contains('.') {
        digits.text.push('.');
    }
    if conversion.is_ascii_uppercase() {
        digits.text.make_ascii_uppercase();
        digits.exponent.make_ascii_uppercase();
    }
    digits.write(vm, out, style, number.is_sign_negative(), prefix)
}

impl Digits {
    fn write(&self, vm: &mut Vm, out: RString, style: Style, is_negative: bool, prefix: &str) -> Result<()> {
        let (digits, trailing_zeros, suffix) = (&*self.text, self.trailing_zeros, &*self.exponent);
        style.write_numeral(
            vm,
            out,
            Numeral { is_negative, prefix, digits, trailing_zeros, suffix, ..Numeral::default() },
        )
    }
}

fn exact(vm: &mut Vm, numerator: Int, denominator: Int, decimals: usize) -> Result<Digits> {
    if let Some(small) = numerator.small().filter(|_| denominator == Int::ONE) {
        let text = [itoa::Buffer::new().format(small.unsigned_abs()), if decimals > 0 { "." } else { "" }].concat();
        return Ok(Digits { text, trailing_zeros: decimals, ..Digits::default() });
    }
    let computed = if denominator == Int::ONE { decimals.min(1) } else { decimals };
    let scale = power_of_ten(vm, computed as i64)?;
    let scaled = numerator.times(vm, scale)?;
    let mut text = Rounding::HalfUp.divide(&*scaled.big(vm), &*denominator.big(vm)).magnitude().to_string();
    text.insert_str(0, &"0".repeat((computed + 1).saturating_sub(text.len())));
    if computed > 0 {
        text.insert(text.len() - computed, '.');
    }
    Ok(Digits { text, trailing_zeros: decimals - computed, ..Digits::default() })
}

/// A number of `units` that is further than this from a tie cannot count as one.
fn tie_tolerance(units: f64) -> f64 {
    32.0 * units.max(1.0) * f64::EPSILON
}

/// The number in units of its last decimal, where one multiplication shows how it rounds.
fn rounded_units(number: f64, decimals: i32) -> Option<u64> {
    let units = Some(number * 10_f64.powi(decimals)).filter(|&units| units < 1e14 && (-22..=22).contains(&decimals))?;
    let whole = units as u64;
    let beyond_half = units - whole as f64 - 0.5;
    (beyond_half.abs() > tie_tolerance(units)).then_some(whole + u64::from(beyond_half > 0.0))
}

/// The digits of `units`, with a point before the last `decimals` of them.
fn with_point(units: u64, decimals: usize) -> String {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(units);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
    let mut text = String::with_capacity(digits.len() + decimals + 2);
    text.push_str(if whole.is_empty() { "0" } else { whole });
    text.extend((decimals > 0).then_some('.'));
    text.extend(std::iter::repeat_n('0', decimals - fraction.len()));
    text + fraction
}

/// When few digits are asked for, CRuby works them out in floating point. If what is left over is a half, as nearly as
/// that can tell, it rounds to even. So 2.675, though stored as 2.67499..., gives 2.68. This returns the number in
/// units of its last decimal if it is such a tie.
fn tie_in_units(number: f64, decimals: i32) -> Option<u64> {
    let magnitude = Some(number).filter(|it| it.is_normal())?.log10().floor() as i32;
    let later_digits = Some(magnitude + decimals).filter(|count| (0..14).contains(count))?;
    let (scaled, roundings) = scale_to_one_digit(number, magnitude);
    let tolerance = (f64::from(roundings) * scaled + 7.0) * f64::EPSILON * power(later_digits);
    let (mut units, mut rest) = (scaled as u64, scaled.fract());
    for _ in 0..later_digits {
        (units, rest) = (units * 10 + (rest * 10.0) as u64, (rest * 10.0).fract());
    }
    (0.5 - tolerance..=0.5 + tolerance).contains(&rest).then_some(units + units % 2)
}

/// The number with one digit before its point, with the errors that CRuby's has, and how many roundings it allows for.
fn scale_to_one_digit(number: f64, magnitude: i32) -> (f64, u32) {
    // Where powers of ten are inexact, the magnitude is guessed from the logarithm's tangent, and may be one too high.
    let (fraction, exponent) = math::split(number);
    let tangent = 1.5_f64.log10() + (2.0 * fraction - 1.5) * LOG10_E / 1.5 + (exponent - 1) as f64 * LOG10_2;
    let guess = Some(tangent.floor() as i32).filter(|guess| !(0..=22).contains(guess)).unwrap_or(magnitude);
    let (exact, steps) = (power(guess.abs() % 16), guess.abs() / 16);
    let factors = (0..5).filter(|bit| steps >> bit & 1 == 1).map(|bit| power(16 << bit));
    let scaled = match guess {
        // The largest factor goes first, so that the product cannot overflow.
        256.. => number / 1e256 / factors.filter(|&it| it < 1e256).fold(exact, |product, factor| product * factor),
        0.. => number / factors.fold(exact, |product, factor| product * factor),
        _ => factors.fold(number * exact, |product, factor| product * factor),
    };
    let roundings = 2 + steps.count_ones();
    if guess > magnitude { (scaled * 10.0, roundings + 1) } else { (scaled, roundings) }
}

/// The Float nearest to a power of ten, which repeated multiplication misses.
fn power(exponent: i32) -> f64 {
    format!("1e{exponent}").parse().unwrap_or(f64::INFINITY)
}

/// A number that exact rounding takes where CRuby takes this one.
fn settle_tie(number: f64, decimals: i32) -> f64 {
    tie_in_units(number, decimals).and_then(|units| format!("{units}e{}", -decimals).parse().ok()).unwrap_or(number)
}

fn fixed(number: f64, decimals: usize) -> Digits {
    let computed = decimals.min(MAX_DECIMALS);
    let text = match rounded_units(number, computed as i32) {
        Some(units) => with_point(units, computed),
        None => format!("{:.computed$}", settle_tie(number, computed as i32)),
    };
    Digits { text, trailing_zeros: decimals - computed, ..Digits::default() }
}

/// Also gives the exponent.
fn scientific(number: f64, decimals: usize) -> (Digits, i32) {
    let computed = decimals.min(MAX_DECIMALS);
    let magnitude = number.log10().floor();
    let places = (computed as f64 - magnitude) as i32;
    // At a power of ten the logarithm may be one off.
    let has_its_digits = |&units: &u64| units > 1 && [units - 1, units].map(|it| it.ilog10() as usize) == [computed; 2];
    let (text, exponent) = match rounded_units(number, places).filter(has_its_digits) {
        Some(units) => (with_point(units, computed), magnitude as i32),
        None => {
            let text = format!("{:.computed$e}", settle_tie(number, places));
            let (mantissa, exponent) = split_scientific(&text);
            (mantissa.into(), exponent)
        }
    };
    let (sign, zero) = (if exponent < 0 { "e-" } else { "e+" }, if exponent.abs() < 10 { "0" } else { "" });
    let suffix = [sign, zero, itoa::Buffer::new().format(exponent.abs())].concat();
    (Digits { text, trailing_zeros: decimals - computed, exponent: suffix }, exponent)
}

fn general(number: f64, significant: usize, keep_zeros: bool) -> Digits {
    let (mut digits, exponent) = scientific(number, significant - 1);
    if (-4..significant as i64).contains(&exponent.into()) {
        digits = fixed(number, (significant as i64 - 1 - i64::from(exponent)) as usize);
    }
    if !keep_zeros && digits.text.contains('.') {
        digits.text.truncate(digits.text.trim_end_matches('0').trim_end_matches('.').len());
        digits.trailing_zeros = 0;
    }
    digits
}

fn hexadecimal(number: f64, precision: Option<usize>) -> Digits {
    const ALL_PLACES: usize = 13;
    let places = precision.unwrap_or(ALL_PLACES).min(ALL_PLACES);
    let (fraction, exponent) = math::split(number);
    let mut exponent = if number == 0.0 { 0 } else { exponent - 1 };
    let mut units = math::scale(fraction, 1 + 4 * places as i64).round_ties_even() as u64;
    if units >> (4 * places) > 1 {
        (units, exponent) = (units / 2, exponent + 1);
    }
    let all = format!("{units:0width$x}", width = places + 1);
    let (whole, fraction) = all.split_at(1);
    let fraction = if precision.is_none() { fraction.trim_end_matches('0') } else { fraction };
    Digits {
        text: if fraction.is_empty() { whole.into() } else { format!("{whole}.{fraction}") },
        trailing_zeros: precision.map_or(0, |precision| precision - places),
        exponent: format!("p{exponent:+}"),
    }
}
