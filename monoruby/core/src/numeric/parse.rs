//! Reading numbers from text. Each reader takes the longest prefix that it can, and strict callers then ask whether
//! anything is left.

use std::borrow::Cow;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::One;

use super::ratio;

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    rest: &'a [u8],
}

pub enum Whole {
    Small(i64),
    Big(BigInt),
}

/// An unsigned number such as `1_000.5e-3`, as it was written.
pub struct Decimal<'a> {
    text: &'a [u8],
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i64,
}

fn digit_value(byte: u8, radix: u32) -> Option<u32> {
    char::from(byte).to_digit(radix)
}

fn digit_values(text: &[u8], radix: u32) -> impl Iterator<Item = u32> {
    text.iter().filter_map(move |&byte| digit_value(byte, radix))
}

/// Underscores are skipped.
fn small_value(digits: &[u8], radix: u32) -> Option<i64> {
    digit_values(digits, radix).try_fold(0_i64, |sum, digit| sum.checked_mul(radix.into())?.checked_add(digit.into()))
}

fn big_value(digits: impl Iterator<Item = u32>, radix: u32) -> BigUint {
    // Halving keeps a long number from taking quadratic time.
    fn read(digits: &[u8], radix: u32) -> BigUint {
        if digits.len() < 4000 || radix.is_power_of_two() {
            return BigUint::from_radix_be(digits, radix).unwrap_or_default();
        }
        let (high, low) = digits.split_at(digits.len() / 2);
        read(high, radix) * BigUint::from(radix).pow(low.len() as u32) + read(low, radix)
    }
    read(&digits.map(|digit| digit as u8).collect::<Vec<_>>(), radix)
}

impl<'a> Scanner<'a> {
    /// Skips leading white space.
    pub fn new(text: &'a [u8]) -> Scanner<'a> {
        let spaces = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
        Scanner { rest: &text[spaces..] }
    }

    /// Whether nothing but white space is left.
    pub fn is_finished(&self) -> bool {
        Scanner::new(self.rest).rest.is_empty()
    }

    /// Takes the next byte if it is one of these.
    pub fn accept(&mut self, choices: &[u8]) -> Option<u8> {
        let (&first, rest) = self.rest.split_first().filter(|(first, _)| choices.contains(first))?;
        self.rest = rest;
        Some(first)
    }

    /// Takes nothing unless `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Scanner<'a>) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// Takes any sign, and says whether it is a minus.
    pub fn minus(&mut self) -> bool {
        self.accept(b"+-") == Some(b'-')
    }

    /// Digits, with single underscores between them.
    fn digits(&mut self, radix: u32) -> Option<&'a [u8]> {
        let is_digit = |at: usize| self.rest.get(at).is_some_and(|&byte| digit_value(byte, radix).is_some());
        let mut length = 0;
        while is_digit(length) || (length > 0 && self.rest.get(length) == Some(&b'_') && is_digit(length + 1)) {
            length += 1;
        }
        let digits;
        (digits, self.rest) = self.rest.split_at(length);
        (length > 0).then_some(digits)
    }

    /// The radix that a prefix such as `0x` names.
    fn radix_prefix(&mut self) -> Option<u32> {
        self.accept(b"0")?;
        Some(match self.accept(b"bodxBODX")?.to_ascii_lowercase() {
            b'b' => 2,
            b'o' => 8,
            b'd' => 10,
            _ => 16,
        })
    }

    /// If `detect` is set, a prefix or a leading zero overrides the radix.
    pub fn integer(&mut self, radix: u32, detect: bool) -> Option<Whole> {
        // Most numbers are a few decimal digits and nothing else.
        if let ([b'1'..=b'9', ..], ..=18, 10) = (self.rest, self.rest.len(), radix)
            && self.rest.iter().all(u8::is_ascii_digit)
        {
            let digits = self.rest.split_off(..self.rest.len())?.iter();
            return Some(Whole::Small(digits.fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0'))));
        }
        let is_negative = self.minus();
        let prefix = self.attempt(|ahead| ahead.radix_prefix().filter(|&named| detect || named == radix));
        let radix = prefix.unwrap_or(if detect && self.rest.starts_with(b"0") { 8 } else { radix });
        let digits = self.digits(radix)?;
        Some(match small_value(digits, radix) {
            Some(small) => Whole::Small(if is_negative { -small } else { small }),
            None => {
                let sign = if is_negative { Sign::Minus } else { Sign::Plus };
                Whole::Big(BigInt::from_biguint(sign, big_value(digit_values(digits, radix), radix)))
            }
        })
    }

    /// Digits, a fraction and an exponent after one of `markers`.
    fn positional(&mut self, radix: u32, markers: &[u8]) -> Option<Decimal<'a>> {
        let start = self.rest;
        let whole = self.digits(radix);
        let fraction = self.attempt(|ahead| {
            ahead.accept(b".")?;
            ahead.digits(radix).or(whole.map(|_| &[][..]))
        });
        whole.or(fraction)?;
        let exponent = self.attempt(|ahead| {
            ahead.accept(markers)?;
            let sign = if ahead.minus() { -1 } else { 1 };
            Some(sign * small_value(ahead.digits(10)?, 10).unwrap_or(i64::MAX).min(i64::MAX / 4))
        });
        Some(Decimal {
            text: &start[..start.len() - self.rest.len()],
            whole: whole.unwrap_or_default(),
            fraction: fraction.unwrap_or_default(),
            exponent: exponent.unwrap_or_default(),
        })
    }

    fn decimal(&mut self) -> Option<Decimal<'a>> {
        self.attempt(|ahead| ahead.positional(10, b"eE"))
    }

    pub fn whole_decimal(&mut self) -> Option<Decimal<'a>> {
        self.digits(10).map(|digits| Decimal { text: digits, whole: digits, fraction: &[], exponent: 0 })
    }

    /// A point must have a digit after it.
    pub fn complete_decimal(&mut self) -> Option<Decimal<'a>> {
        let is_complete = |number: &Decimal| !number.fraction.is_empty() || !number.text.contains(&b'.');
        self.attempt(|ahead| ahead.decimal().filter(is_complete)).or_else(|| self.whole_decimal())
    }

    /// A point with no digit after it ends the number.
    pub fn exact_decimal(&mut self) -> Option<Decimal<'a>> {
        self.complete_decimal().inspect(|number| {
            if number.is_integer() {
                self.accept(b".");
            }
        })
    }

    /// Such as `0x1.8p3`.
    fn hexadecimal_float(&mut self) -> Option<f64> {
        self.radix_prefix().filter(|&radix| radix == 16)?;
        let number = self.positional(16, b"pP")?;
        let (mantissa, places) = number.mantissa(16);
        let bits = mantissa.bits() as i64;
        let fraction = ratio::to_float(&mantissa, &(BigInt::one() << bits));
        Some(super::math::scale(fraction, number.exponent + bits - 4 * places))
    }

    pub fn float(&mut self, allow_hexadecimal: bool) -> Option<f64> {
        let sign = if self.minus() { -1.0 } else { 1.0 };
        let hexadecimal = if allow_hexadecimal { self.attempt(Scanner::hexadecimal_float) } else { None };
        Some(sign * hexadecimal.or_else(|| Some(self.decimal()?.to_float()))?)
    }
}

impl Decimal<'_> {
    /// All the digits as one number, and how many of them follow the point.
    fn mantissa(&self, radix: u32) -> (BigInt, i64) {
        let digits = digit_values(self.whole, radix).chain(digit_values(self.fraction, radix));
        (big_value(digits, radix).into(), digit_values(self.fraction, radix).count() as i64)
    }

    /// Whether it has neither a point nor an exponent.
    pub fn is_integer(&self) -> bool {
        self.text.len() == self.whole.len()
    }

    /// An integer, and the power of ten to multiply it by.
    pub fn exact(&self) -> (BigInt, i64) {
        let (mantissa, places) = self.mantissa(10);
        (mantissa, self.exponent - places)
    }

    pub fn to_float(&self) -> f64 {
        let mut text = String::from_utf8_lossy(self.text);
        if text.contains('_') {
            text = Cow::Owned(text.replace('_', ""));
        }
        text.parse().unwrap_or_default()
    }
}
