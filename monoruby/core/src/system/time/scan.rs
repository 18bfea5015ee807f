//! Reading a time that is written as `inspect` or `xmlschema` would.

use std::ops::Range;

use monoruby_vm::{Array, RString, Value, Vm, primitive};
use num_bigint::{BigInt, Sign};

use crate::numeric::from_decimal_digits;

struct Written {
    year: BigInt,
    /// From the month to the second.
    fields: [i64; 5],
    fraction: Range<usize>,
    zone: Range<usize>,
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn take_while<'a>(text: &mut &'a [u8], test: impl Fn(&u8) -> bool) -> &'a [u8] {
    text.split_off(..text.iter().take_while(|byte| test(byte)).count()).unwrap_or_default()
}

fn take_one(text: &mut &[u8], wanted: u8) -> Option<()> {
    text.strip_prefix(&[wanted]).map(|rest| *text = rest)
}

fn take_field(text: &mut &[u8]) -> Option<i64> {
    let &[tens, ones] = take_while(text, u8::is_ascii_digit) else { return None };
    Some(i64::from((tens - b'0') * 10 + (ones - b'0')))
}

fn scan(whole: &[u8]) -> Option<Written> {
    let text = &mut { whole };
    let sign = match take_while(text, |byte| b"+-".contains(byte)) {
        b"" | b"+" => Sign::Plus,
        b"-" => Sign::Minus,
        _ => return None,
    };
    let year = Some(take_while(text, u8::is_ascii_digit)).filter(|digits| digits.len() >= 4)?;
    let mut fields = [0; 5];
    for (field, &separator) in fields.iter_mut().zip(b"--T::") {
        if separator != b'T' || take_while(text, is_space).is_empty() {
            take_one(text, separator)?;
        }
        *field = take_field(text)?;
    }
    let has_point = take_one(text, b'.').is_some();
    let start = whole.len() - text.len();
    let fraction = start..start + take_while(text, u8::is_ascii_digit).len();
    let is_spaced = !take_while(text, is_space).is_empty();
    let zone_fits = match text.first() {
        None => !is_spaced,
        Some(b'0'..=b'9' | b'.') => false,
        Some(_) => !text.iter().any(is_space),
    };
    (zone_fits && has_point != fraction.is_empty()).then(|| Written {
        year: BigInt::from_biguint(sign, from_decimal_digits(year)),
        fields,
        fraction,
        zone: whole.len() - text.len()..whole.len(),
    })
}

/// The six fields, then the digits of the fraction and the zone, each of which may be nil. Nil for other text.
#[primitive]
fn time_scan(vm: &mut Vm, text: RString) -> Option<Array> {
    let Written { year, fields, fraction, zone } = scan(text.as_bytes(vm))?;
    let [month, day, hour, minute, second] = fields.map(Value::fixnum);
    let [fraction, zone] =
        [fraction, zone].map(|part| Value::from((!part.is_empty()).then(|| text.substring(vm, part))));
    let year = vm.big_integer(year);
    Some(Array::of(vm, [year, month, day, hour, minute, second, fraction, zone]))
}
