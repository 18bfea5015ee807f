//! Reading and writing decimals.

use std::fmt;

use monoruby_core::numeric::{decimal_text, from_decimal_digits};
use monoruby_core::text::support::ascii_string;
use monoruby_vm::{Array, FromValue, RString, Result, Value, Vm, ruby_method};

use super::decimal::{Decimal, Kind};
use super::{Number, finish};

/// Passes digits that single underscores may separate, and appends them.
fn read_digits(text: &mut &[u8], digits: &mut Vec<u8>) -> usize {
    let before = digits.len();
    loop {
        // Whole blocks are tested without a branch for each byte.
        let is_digits = |block: &&[u8; 16]| block.iter().fold(true, |all, byte| all & byte.is_ascii_digit());
        let in_blocks = 16 * text.as_chunks().0.iter().take_while(is_digits).count();
        let length = in_blocks + text[in_blocks..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        digits.extend_from_slice(text.split_off(..length).unwrap_or_default());
        match *text {
            [b'_', b'0'..=b'9', ..] if length > 0 => *text = &text[1..],
            _ => return digits.len() - before,
        }
    }
}

fn read_minus(text: &mut &[u8]) -> bool {
    let sign = text.first().filter(|&&sign| sign == b'-' || sign == b'+');
    sign.and_then(|_| text.split_off_first()) == Some(&b'-')
}

fn read_exponent(text: &mut &[u8]) -> Option<i128> {
    let [b'e' | b'E' | b'd' | b'D', rest @ ..] = *text else { return None };
    let (mut rest, mut digits) = (rest, Vec::new());
    let sign = if read_minus(&mut rest) { -1 } else { 1 };
    (read_digits(&mut rest, &mut digits) > 0).then(|| {
        *text = rest;
        sign * digits.iter().fold(0, |sum: i128, &digit| (sum * 10 + i128::from(digit - b'0')).min(1 << 70))
    })
}

/// The number that starts the text, and whether it is the whole of it.
pub fn parse(text: &[u8]) -> (Decimal, bool) {
    let is_text = |byte: &u8| !byte.is_ascii_whitespace() && *byte != b'\x0b';
    let text = &text[text.iter().position(is_text).unwrap_or(text.len())..];
    let mut text = &text[..text.iter().rposition(is_text).map_or(0, |last| last + 1)];
    match text {
        b"NaN" => return (Decimal::nan(), true),
        b"Infinity" | b"+Infinity" | b"-Infinity" => return (Decimal::infinity(text[0] == b'-'), true),
        _ => {}
    }
    let (negative, mut digits, mut places) = (read_minus(&mut text), Vec::with_capacity(text.len()), 0);
    if read_digits(&mut text, &mut digits) > 0 && text == b"_" {
        text = b"";
    } else if let Some(fraction) = text.strip_prefix(b".") {
        text = fraction;
        places = read_digits(&mut text, &mut digits) as i128;
    }
    let exponent = read_exponent(&mut text).unwrap_or(0);
    let integer = from_decimal_digits(&digits);
    (Decimal::new(negative, integer, exponent - places), text.is_empty() && !digits.is_empty())
}

impl Decimal {
    fn digit_text(&self) -> String {
        u64::try_from(&self.digits)
            .map_or_else(|_| decimal_text(&self.digits), |it| itoa::Buffer::new().format(it).into())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if self.negative { "-" } else { "" })?;
        match self.kind {
            Kind::NaN => formatter.write_str("NaN"),
            Kind::Infinite => formatter.write_str("Infinity"),
            _ if self.is_zero() => formatter.write_str("0.0"),
            _ => write!(formatter, "0.{}e{}", self.digit_text(), self.exponent),
        }
    }
}

#[derive(Default)]
struct Style {
    positive_sign: &'static str,
    /// The digits between spaces, or 0 for no spaces.
    group: usize,
    is_positional: bool,
}

impl Style {
    fn new(vm: &mut Vm, format: Value) -> Result<Style> {
        let Some(format) = format.as_string() else {
            return match i64::from_value(vm, format)? {
                group @ 1.. => Ok(Style { group: group as usize, ..Style::default() }),
                _ => Err(vm.argument_error("argument must be positive")),
            };
        };
        let format = format.as_bytes(vm);
        let positive_sign = ["+", " "].into_iter().find(|sign| format.starts_with(sign.as_bytes())).unwrap_or("");
        let mut rest = format.iter().skip(positive_sign.len()).filter(|byte| !byte.is_ascii_whitespace()).peekable();
        let mut group = 0_usize;
        while let Some(digit) = rest.next_if(|byte| byte.is_ascii_digit()) {
            group = group.saturating_mul(10).saturating_add((digit - b'0').into());
        }
        Ok(Style { positive_sign, group, is_positional: matches!(rest.next(), Some(b'f' | b'F')) })
    }

    /// Puts spaces among the digits from `start` on. Groups count from the point: `first` digits come before the first.
    fn space_out(&self, text: &mut String, start: usize, first: usize) {
        if self.group == 0 {
            return;
        }
        for (index, digit) in text.split_off(start).chars().enumerate() {
            if index > 0 && index % self.group == first % self.group {
                text.push(' ');
            }
            text.push(digit);
        }
    }

    /// `None` if there is no room for the text.
    fn write(&self, decimal: &Decimal) -> Option<String> {
        let sign = if decimal.negative || decimal.kind == Kind::NaN { "" } else { self.positive_sign };
        if decimal.digit_count == 0 {
            return Some(format!("{sign}{decimal}"));
        }
        let (digits, mut text) = (decimal.digit_text(), String::new());
        let reach = if self.is_positional { decimal.exponent.unsigned_abs() as usize } else { 0 };
        text.try_reserve(reach.checked_add(digits.len() + 16)?.checked_mul(2)?).ok()?;
        text.push_str(if decimal.negative { "-" } else { sign });
        let whole = if decimal.exponent > 0 { reach } else { 0 };
        let (before, after) = digits.split_at(whole.min(digits.len()));
        let zeros = |count| std::iter::repeat_n('0', count);
        let start = text.len();
        text.push_str(before);
        text.extend(zeros(whole.max(1) - before.len()));
        self.space_out(&mut text, start, whole);
        text.push('.');
        let start = text.len();
        text.extend(zeros(reach - whole + usize::from(after.is_empty())));
        text.push_str(after);
        self.space_out(&mut text, start, 0);
        if !self.is_positional {
            text.push('e');
            text.push_str(itoa::Buffer::new().format(decimal.exponent));
        }
        Some(text)
    }
}

#[ruby_method("BigDecimal", "to_s")]
fn to_s(vm: &mut Vm, this: Number, format: Option<Value>) -> Result<RString> {
    let style = format.map_or(Ok(Style::default()), |format| Style::new(vm, format))?;
    let text = style.write(&this.get(vm).0).ok_or_else(|| vm.no_memory_error())?;
    ascii_string(vm, &text)
}

#[ruby_method("BigDecimal", "inspect")]
fn inspect(vm: &mut Vm, this: Number) -> Result<RString> {
    to_s(vm, this, None)
}

#[ruby_method("BigDecimal", "split")]
fn split(vm: &mut Vm, this: Number) -> Array {
    let decimal = &this.get(vm).0;
    let sign = if decimal.negative { -1 } else { i64::from(decimal.kind != Kind::NaN) };
    let digits = if decimal.is_finite() { decimal.digit_text() } else { decimal.with_sign(false).to_string() };
    let exponent = decimal.exponent;
    let parts = [Value::fixnum(sign), RString::new(vm, &digits).value(), Value::fixnum(10), vm.integer(exponent)];
    Array::of(vm, parts)
}

#[ruby_method("BigDecimal", "_dump")]
fn dump(vm: &mut Vm, this: Number, _depth: Option<Value>) -> Result<RString> {
    let decimal = &this.get(vm).0;
    let text = format!("{}:{decimal}", super::conversion::stored_digits(decimal));
    RString::from_bytes(vm, text.as_bytes(), monoruby_vm::Encoding::BINARY)
}

#[ruby_method("BigDecimal", "_load", singleton)]
fn load(vm: &mut Vm, _this: Value, data: RString) -> Result<Number> {
    let data = data.as_bytes(vm);
    let [b':', text @ ..] = &data[data.iter().take_while(|byte| byte.is_ascii_digit()).count()..] else {
        return Err(vm.type_error("load failed: invalid character in the marshaled string"));
    };
    let text = text.to_vec();
    let decimal = super::conversion::from_text(vm, &text)?;
    finish(vm, decimal)
}

#[ruby_method("BigDecimal", "interpret_loosely", singleton)]
fn interpret_loosely(vm: &mut Vm, _this: Value, text: RString) -> Result<Number> {
    let (decimal, _) = parse(text.as_bytes(vm));
    finish(vm, decimal)
}
