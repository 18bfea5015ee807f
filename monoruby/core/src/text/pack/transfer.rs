//! Binary data as lines of text: Base64, uuencoding and quoted-printable, with Ruby's line breaks and leniency.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{self, GeneralPurpose, NO_PAD};

const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// The alphabet in which the digit 0 is `` ` `` and the digit n is the character 32 + n.
fn uu_digit(value: u8) -> u8 {
    if value == 0 { b'`' } else { b' ' + value }
}

fn uu_value(digit: u8) -> u8 {
    digit.wrapping_sub(b' ') & 0x3f
}

/// A width of 0 gives no line breaks at all.
pub(super) fn encode_base64(data: &[u8], width: usize) -> Vec<u8> {
    if width == 0 {
        return general_purpose::STANDARD.encode(data).into();
    }
    let mut out = String::with_capacity(data.len() + data.len() / 2 + 8);
    for line in data.chunks(if width <= 2 { 45 } else { width / 3 * 3 }) {
        general_purpose::STANDARD.encode_string(line, &mut out);
        out.push('\n');
    }
    out.into()
}

pub(super) fn decode_base64_strictly(text: &[u8]) -> Option<Vec<u8>> {
    general_purpose::STANDARD.decode(text).ok()
}

/// Skips what is not a digit, and stops at padding that stands where it belongs.
pub(super) fn decode_base64(text: &[u8]) -> Vec<u8> {
    const LONGEST_LINE: usize = 78;
    // Most input needs only its line breaks taken out.
    if let Some(data) =
        Some(text.trim_ascii_end()).filter(|it| it.len() <= LONGEST_LINE).and_then(decode_base64_strictly)
    {
        return data;
    }
    let (mut digits, mut start) = (Vec::with_capacity(text.len()), 0);
    for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        digits.extend_from_slice(&text[start..end]);
        start = end + 1;
    }
    if let Some(data) = decode_base64_strictly(&digits) {
        return data;
    }
    digits.clear();
    for &byte in text {
        match byte {
            b'=' if digits.len() % 4 >= 2 => break,
            _ if byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/' => digits.push(byte),
            _ => {}
        }
    }
    digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
    LENIENT_BASE64.decode(digits).unwrap_or_default()
}

pub(super) fn encode_uu(data: &[u8], width: usize) -> Vec<u8> {
    let mut out = Vec::new();
    for line in data.chunks(if width <= 2 { 45 } else { width.min(63) / 3 * 3 }) {
        out.push(uu_digit(line.len() as u8));
        for triple in line.chunks(3) {
            let bits = (0..3).fold(0, |bits, at| bits << 8 | u32::from(triple.get(at).copied().unwrap_or(0)));
            out.extend([18, 12, 6, 0].map(|shift| uu_digit((bits >> shift) as u8 & 0x3f)));
        }
        out.push(b'\n');
    }
    out
}

/// The data, and how much of the text held it.
pub(super) fn decode_uu(text: &[u8]) -> (Vec<u8>, usize) {
    let (mut out, mut rest) = (Vec::new(), text);
    while let [length @ b'!'..=b'`', ..] = *rest {
        rest = &rest[1..];
        let end = out.len() + usize::from(uu_value(length));
        while out.len() < end {
            let digits = rest.iter().take(4).take_while(|it| (b' '..=b'`').contains(it)).count();
            let bits =
                (0..4).fold(0, |bits, at| bits << 6 | u32::from(rest[..digits].get(at).map_or(0, |&it| uu_value(it))));
            out.extend(&bits.to_be_bytes()[1..]);
            rest = &rest[digits..];
        }
        out.truncate(end);
        // A checksum may come before the end of the line.
        if rest.first().is_some_and(|it| !b"\r\n".contains(it)) {
            rest = &rest[1..];
        }
        rest = rest.strip_prefix(b"\r").unwrap_or(rest);
        rest = rest.strip_prefix(b"\n").unwrap_or(rest);
    }
    (out, text.len() - rest.len())
}

pub(super) fn encode_quoted_printable(data: &[u8], width: usize) -> Vec<u8> {
    let width = if width <= 1 { 72 } else { width };
    let (mut out, mut line_start) = (Vec::new(), 0);
    for &byte in data {
        match byte {
            b'\n' if matches!(out.last(), Some(b' ' | b'\t')) => out.extend(b"=\n\n"),
            b'\n' | b'\t' | b' '..=b'<' | b'>'..=b'~' => out.push(byte),
            _ => out.extend(format!("={byte:02X}").bytes()),
        }
        if byte != b'\n' && out.len() - line_start > width {
            out.extend(b"=\n");
        }
        if out.ends_with(b"\n") {
            line_start = out.len();
        }
    }
    if out.len() > line_start {
        out.extend(b"=\n");
    }
    out
}

/// From a malformed escape on, the text is kept as it is.
pub(super) fn decode_quoted_printable(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    loop {
        text = match text {
            [b'=', b'\n', rest @ ..] | [b'=', b'\r', b'\n', rest @ ..] => rest,
            [b'=', high, low, rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                out.extend(digit(high).zip(digit(low)).map(|(high, low)| (high << 4 | low) as u8));
                rest
            }
            [] | [b'=', ..] => return [&out, text].concat(),
            [byte, rest @ ..] => {
                out.push(*byte);
                rest
            }
        };
    }
}
