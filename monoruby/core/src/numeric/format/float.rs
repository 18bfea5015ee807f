//! `%f`, `%e`, `%g` and `%a`.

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

/// When few digits are asked for, CRuby takes a number within a few ulps of a tie for one, and rounds it to even.
/// So 2.675, though stored as 2.67499..., gives 2.68. This returns a number that rounds the same way exactly.
fn settle_tie(number: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    let units = number * scale;
    if !(1.0..1e14).contains(&units) {
        return number;
    }
    let tolerance = (2.0 * units + 7.0 * 10_u64.pow((units as u64).ilog10()) as f64) * f64::EPSILON;
    if (units.fract() - 0.5).abs() <= tolerance { (units.floor() + 0.5).round_ties_even() / scale } else { number }
}

fn fixed(number: f64, decimals: usize) -> Digits {
    let computed = decimals.min(MAX_DECIMALS);
    let text = format!("{:.computed$}", settle_tie(number, computed as i32));
    Digits { text, trailing_zeros: decimals - computed, ..Digits::default() }
}

/// Also gives the exponent.
fn scientific(number: f64, decimals: usize) -> (Digits, i32) {
    let computed = decimals.min(MAX_DECIMALS);
    let number = settle_tie(number, (computed as f64 - number.log10().floor()) as i32);
    let text = format!("{number:.computed$e}");
    let (mantissa, exponent) = split_scientific(&text);
    (
        Digits { text: mantissa.into(), trailing_zeros: decimals - computed, exponent: format!("e{exponent:+03}") },
        exponent,
    )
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
