//! Reading Rationals and Complex numbers from strings.

use monoruby_vm::{RString, Result, Value, Vm, primitive, ruby_method, sym};

use super::conversion::invalid_text_error;
use super::number::Int;
use super::parse::{Decimal, Scanner};
use super::ratio;
use super::rounding::power_of_ten;
use crate::text::support::check_ascii_compatible;

/// A signed number, perhaps over a denominator.
struct Quotient<'a> {
    is_negative: bool,
    numerator: Decimal<'a>,
    denominator: Option<Decimal<'a>>,
}

impl<'a> Quotient<'a> {
    fn read(
        scanner: &mut Scanner<'a>,
        numerator: fn(&mut Scanner<'a>) -> Option<Decimal<'a>>,
        denominator: fn(&mut Scanner<'a>) -> Option<Decimal<'a>>,
    ) -> Option<Quotient<'a>> {
        scanner.attempt(|ahead| {
            let (is_negative, numerator) = (ahead.minus(), numerator(ahead)?);
            let denominator = ahead.attempt(|ahead| ahead.accept(b"/").and_then(|_| denominator(ahead)));
            Some(Quotient { is_negative, numerator, denominator })
        })
    }

    fn to_rational(&self, vm: &mut Vm) -> Result<Value> {
        let (numerator, exponent) = self.numerator.exact();
        let (denominator, denominator_exponent) = self.denominator.as_ref().map_or((1.into(), 0), Decimal::exact);
        let numerator = Int::from_big(vm, if self.is_negative { -numerator } else { numerator });
        let denominator = Int::from_big(vm, denominator);
        let exponent = if numerator == Int::ZERO { 0 } else { exponent - denominator_exponent };
        let [up, down] = [power_of_ten(vm, exponent.max(0))?, power_of_ten(vm, (-exponent).max(0))?];
        let (numerator, denominator) = (numerator.times(vm, up)?, denominator.times(vm, down)?);
        ratio::reduced(vm, numerator, denominator)
    }

    /// An Integer, a Float or a Rational, as it was written.
    fn to_real(&self, vm: &mut Vm) -> Result<Value> {
        let sign = if self.is_negative { -1 } else { 1 };
        match self.denominator {
            Some(_) => self.to_rational(vm),
            None if self.numerator.is_integer() => Ok(vm.big_integer(self.numerator.exact().0 * sign)),
            None => Ok(vm.float(self.numerator.to_float() * f64::from(sign))),
        }
    }
}

/// What a reader made of a string, and whether that was a number and nothing else.
type Reading = (Value, bool);

fn read(
    vm: &mut Vm,
    text: RString,
    reader: fn(&mut Vm, &mut Scanner) -> Result<Option<Value>>,
) -> Result<Option<Reading>> {
    check_ascii_compatible(vm, text)?;
    let bytes = text.as_bytes(vm).to_vec();
    let mut scanner = Scanner::new(&bytes);
    Ok(reader(vm, &mut scanner)?.map(|number| (number, scanner.is_finished())))
}

fn whole_string(vm: &mut Vm, text: RString, reading: Option<Reading>, wants_exception: bool) -> Result<Option<Value>> {
    match reading {
        Some((number, true)) => Ok(Some(number)),
        _ if wants_exception => Err(invalid_text_error(vm, "convert", text)),
        _ => Ok(None),
    }
}

fn rational(vm: &mut Vm, scanner: &mut Scanner) -> Result<Option<Value>> {
    let quotient = Quotient::read(scanner, Scanner::exact_decimal, Scanner::exact_decimal);
    quotient.map(|quotient| quotient.to_rational(vm)).transpose()
}

#[ruby_method("String", "to_r")]
fn to_r(vm: &mut Vm, this: RString) -> Result<Value> {
    read(vm, this, rational)?.map_or_else(|| ratio::reduced(vm, Int::ZERO, Int::ONE), |reading| Ok(reading.0))
}

#[primitive]
fn rational_parse(vm: &mut Vm, text: RString) -> Result<Option<Value>> {
    let reading = read(vm, text, rational)?;
    whole_string(vm, text, reading, true)
}

const IMAGINARY_UNITS: &[u8] = b"ijIJ";

fn real<'a>(scanner: &mut Scanner<'a>) -> Option<Quotient<'a>> {
    Quotient::read(scanner, Scanner::complete_decimal, Scanner::whole_decimal)
}

/// Such as `-2i` or `i`. Gives the coefficient.
fn imaginary(vm: &mut Vm, scanner: &mut Scanner) -> Result<Option<Value>> {
    if let Some(coefficient) = scanner.attempt(|ahead| real(ahead).filter(|_| ahead.accept(IMAGINARY_UNITS).is_some()))
    {
        return coefficient.to_real(vm).map(Some);
    }
    Ok(scanner.attempt(|ahead| {
        let unit = Value::fixnum(if ahead.minus() { -1 } else { 1 });
        ahead.accept(IMAGINARY_UNITS).map(|_| unit)
    }))
}

fn complex(vm: &mut Vm, scanner: &mut Scanner) -> Result<Option<Value>> {
    if let Some(coefficient) = imaginary(vm, scanner)? {
        return Ok(Some(ratio::new_complex(vm, Int::ZERO.value(), coefficient)));
    }
    let Some(first) = real(scanner).map(|first| first.to_real(vm)).transpose()? else { return Ok(None) };
    if let Some(angle) = scanner.attempt(|ahead| ahead.accept(b"@").and_then(|_| real(ahead))) {
        let (angle, class) = (angle.to_real(vm)?, vm.state::<super::Classes>().complex);
        return vm.send(class.into(), sym!("polar"), &[first, angle]).map(Some);
    }
    let has_sign = { *scanner }.accept(b"+-").is_some();
    let coefficient = if has_sign { imaginary(vm, scanner)? } else { None };
    Ok(Some(ratio::new_complex(vm, first, coefficient.unwrap_or(Int::ZERO.value()))))
}

#[ruby_method("String", "to_c")]
fn to_c(vm: &mut Vm, this: RString) -> Result<Value> {
    let zero = Int::ZERO.value();
    Ok(read(vm, this, complex)?.map_or_else(|| ratio::new_complex(vm, zero, zero), |reading| reading.0))
}

#[primitive]
fn complex_parse(vm: &mut Vm, text: RString, wants_exception: bool) -> Result<Option<Value>> {
    let reading = read(vm, text, complex)?;
    if wants_exception && text.as_bytes(vm).contains(&0) {
        return Err(vm.argument_error("string contains null byte"));
    }
    whole_string(vm, text, reading, wants_exception)
}
