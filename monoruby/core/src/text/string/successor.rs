//! `succ`: counting with a string's letters and digits, or with all its characters if it has none.

use std::ops::Range;

use monoruby_vm::{Encoding, RString, Result, Vm, primitive, ruby_method};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::change_to;
use crate::text::support::{CharBytes, char_start, compatible_encoding, decode_char, encode_char};
use crate::text::transcode::Charset;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Digit,
    Letter,
}

enum Step {
    To(u32),
    /// The character goes back to the first of its run, and this one is carried.
    Wrapped {
        to: u32,
        carry: u32,
    },
}

fn sort_of(encoding: Encoding, code: u32) -> Option<Sort> {
    let character = if code < 0x80 || encoding.is_unicode() {
        char::from_u32(code)?
    } else {
        Charset::of(encoding).filter(|_| encoding.is_single_byte())?.decode(&[u8::try_from(code).ok()?])?
    };
    if character.is_alphabetic() {
        return Some(Sort::Letter);
    }
    (character.is_numeric() && character.general_category() == GeneralCategory::DecimalNumber).then_some(Sort::Digit)
}

fn has_width(encoding: Encoding, code: u32, width: usize) -> bool {
    encode_char(encoding, code).is_some_and(|bytes| bytes.len() == width)
}

/// Steps within a run of letters or digits, which may have gaps of one code. A run of one does not count.
fn step_alphanumeric(encoding: Encoding, code: u32, width: usize) -> Option<Step> {
    if let Ok(byte @ 0..0x80) = u8::try_from(code) {
        return match byte {
            b'9' => Some(Step::Wrapped { to: b'0'.into(), carry: b'1'.into() }),
            b'z' | b'Z' => Some(Step::Wrapped { to: code - 25, carry: code - 25 }),
            _ => byte.is_ascii_alphanumeric().then_some(Step::To(code + 1)),
        };
    }
    let sort = sort_of(encoding, code)?;
    let is_alike = |&other: &u32| sort_of(encoding, other) == Some(sort) && has_width(encoding, other, width);
    if let Some(next) = [code + 1, code + 2].into_iter().find(is_alike) {
        return Some(Step::To(next));
    }
    let first = (0..code).rev().take_while(is_alike).last()?;
    Some(Step::Wrapped { to: first, carry: first + u32::from(sort == Sort::Digit) })
}

/// Steps to the next character of the same width.
fn step_any(encoding: Encoding, code: u32, width: usize) -> Option<Step> {
    // No encoding has a wider gap between two characters of one width.
    const REACH: u32 = 0x1_0000;
    let fits = |&other: &u32| has_width(encoding, other, width);
    let reach = if width == 1 { 0x100 } else { REACH };
    if let Some(next) = (code.saturating_add(1)..=code.saturating_add(reach)).find(fits) {
        return Some(Step::To(next));
    }
    let lowest = if encoding.is_unicode() { 0 } else { code.saturating_sub(REACH) };
    Some(Step::Wrapped { to: (lowest..=code).find(fits)?, carry: 1 })
}

/// Counts up from the right with the characters that `step` accepts. Says whether there were any.
fn increment(
    encoding: Encoding,
    bytes: &mut Vec<u8>,
    step: fn(Encoding, u32, usize) -> Option<Step>,
    alphanumeric: bool,
) -> bool {
    let encoded = |code| encode_char(encoding, code).unwrap_or_default();
    let mut carried: Option<(Range<usize>, CharBytes)> = None;
    let mut start = bytes.len();
    while start > 0 {
        let place = char_start(encoding, bytes, start - 1)..start;
        start = place.start;
        let Some((code, width)) = decode_char(encoding, &bytes[place.clone()]) else { continue };
        // A carry crosses punctuation only between two letters or two digits, as in "1.9" but not "a.9".
        if let Some((last, _)) = carried.as_ref().filter(|it| alphanumeric && it.0.start != place.end) {
            let sorts = [last.start, start]
                .map(|at| Some(bytes[at]).filter(u8::is_ascii_alphanumeric).map(|it| it.is_ascii_digit()));
            if matches!(sorts, [Some(one), Some(other)] if one != other) {
                break;
            }
        }
        match step(encoding, code, width) {
            Some(Step::To(next)) => {
                bytes.splice(place, encoded(next));
                return true;
            }
            Some(Step::Wrapped { to, carry }) => {
                bytes.splice(place.clone(), encoded(to));
                carried = Some((place, encoded(carry)));
            }
            None => {}
        }
    }
    carried.map(|(place, carry)| drop(bytes.splice(place.start..place.start, carry))).is_some()
}

#[ruby_method("String", "succ", "next")]
pub(crate) fn successor(vm: &mut Vm, this: RString) -> Result<RString> {
    let encoding = this.encoding();
    if let Some(b'0'..=b'8' | b'a'..=b'y' | b'A'..=b'Y') = this.as_bytes(vm).last().filter(|_| this.is_ascii()) {
        let copy = this.writable_copy(vm, 0)?;
        copy.as_bytes_mut(vm)?[this.len() - 1] += 1;
        copy.set_code_range(this.known_code_range());
        return Ok(copy);
    }
    let mut bytes = this.as_bytes(vm).to_vec();
    if !(bytes.is_empty()
        || increment(encoding, &mut bytes, step_alphanumeric, true)
        || increment(encoding, &mut bytes, step_any, false))
    {
        bytes.splice(0..0, encode_char(encoding, 1).unwrap_or_default());
    }
    RString::from_bytes(vm, &bytes, encoding)
}

#[ruby_method("String", "succ!", "next!")]
fn successor_in_place(vm: &mut Vm, this: RString) -> Result<RString> {
    change_to(vm, this, |vm| successor(vm, this)).map(|_| this)
}

/// An empty String in the encoding that the two share.
#[primitive]
fn string_empty_between(vm: &mut Vm, first: RString, last: RString) -> Result<RString> {
    compatible_encoding(vm, first, last).map(|encoding| RString::from_static(vm, b"", encoding))
}

/// Whether it is a number as `Integer#to_s` writes them.
#[primitive]
fn string_is_numeral(vm: &Vm, string: RString) -> bool {
    let bytes = string.as_bytes(vm);
    string.is_ascii() && !matches!(bytes, [] | [b'0', _, ..]) && bytes.iter().all(u8::is_ascii_digit)
}
