//! `inspect`: a string as a literal, with whatever can be shown left readable.

use monoruby_vm::{Encoding, RString, Result, Vm, ruby_method};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::check_room_to_rewrite;
use crate::text::support::{char_width, decode_char, default_external, default_internal};
use crate::text::transcode::Charset;

/// The letter after the backslash, for each byte that has one.
pub(super) const ESCAPES: [(u8, u8); 10] = [
    (b'\n', b'n'),
    (b'\r', b'r'),
    (b'\t', b't'),
    (0x0c, b'f'),
    (0x0b, b'v'),
    (0x08, b'b'),
    (0x07, b'a'),
    (0x1b, b'e'),
    (b'"', b'"'),
    (b'\\', b'\\'),
];

/// The encoding of what `inspect` methods return.
pub(crate) fn inspect_encoding(vm: &mut Vm) -> Encoding {
    let encoding = default_internal(vm).unwrap_or_else(|| default_external(vm));
    if encoding.is_ascii_compatible() { encoding } else { Encoding::US_ASCII }
}

pub(crate) fn is_printable(encoding: Encoding, code: u32) -> bool {
    use GeneralCategory::{Control, LineSeparator, ParagraphSeparator, Unassigned};
    let character = match code {
        ..0x80 => return (0x20..0x7f).contains(&code),
        // Latin, Cyrillic, kana, the common Han characters, Hangul and most emoji have no gaps.
        0xa0..0x378
        | 0x400..0x530
        | 0x3041..0x3097
        | 0x3099..0x3100
        | 0x4e00..0xa000
        | 0xac00..0xd7a4
        | 0x1f300..0x1f6d8
            if encoding.is_unicode() =>
        {
            return true;
        }
        _ if encoding.is_unicode() => char::from_u32(code),
        _ if encoding.is_single_byte() => Charset::of(encoding).and_then(|charset| charset.decode(&[code as u8])),
        _ => return true,
    };
    character
        .is_some_and(|it| !matches!(it.general_category(), Control | Unassigned | LineSeparator | ParagraphSeparator))
}

/// Writes an ASCII character as a literal would have it, unless it needs a numeric escape.
pub(super) fn write_ascii(out: &mut Vec<u8>, code: u32, next: impl FnOnce() -> Option<u32>) -> bool {
    let Ok(byte) = u8::try_from(code) else { return false };
    match byte {
        b'#' if next().and_then(char::from_u32).is_some_and(|next| "{$@".contains(next)) => out.extend(b"\\#"),
        b' '..=b'~' if byte != b'"' && byte != b'\\' => out.push(byte),
        _ => return ESCAPES.iter().find(|it| it.0 == byte).map(|it| out.extend([b'\\', it.1])).is_some(),
    }
    true
}

pub(crate) fn write_numeric_escape(out: &mut Vec<u8>, code: u32, is_unicode: bool) {
    let digit = |place: u32| b"0123456789ABCDEF"[(code >> (4 * place) & 0xf) as usize];
    match code {
        ..0x1_0000 if is_unicode => out.extend([b'\\', b'u', digit(3), digit(2), digit(1), digit(0)]),
        ..0x100 => out.extend([b'\\', b'x', digit(1), digit(0)]),
        _ => out.extend(format!("\\{}{{{code:X}}}", if is_unicode { 'u' } else { 'x' }).bytes()),
    }
}

pub(super) fn widest_escape(byte: u8) -> usize {
    match byte {
        b'"' | b'#' | b'\\' => 2,
        b' '..=b'~' => 1,
        _ => 6,
    }
}

/// Moves the ASCII that needs no escape from the front of `bytes` to `out`.
#[inline]
pub(super) fn copy_plain(bytes: &mut &[u8], out: &mut Vec<u8>) {
    let is_plain = |byte: &&u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'#' | b'\\');
    let (plain, rest) = bytes.split_at(bytes.iter().take_while(is_plain).count());
    out.extend_from_slice(plain);
    *bytes = rest;
}

#[ruby_method("String", "inspect")]
pub(crate) fn inspect(vm: &mut Vm, this: RString) -> Result<RString> {
    check_room_to_rewrite(vm, this, widest_escape)?;
    let (encoding, shown_in) = (this.encoding(), inspect_encoding(vm));
    let (mut rest, mut out) = (this.as_bytes(vm), Vec::with_capacity(this.len() + this.len() / 8 + 8));
    out.push(b'"');
    loop {
        if encoding.is_ascii_compatible() {
            copy_plain(&mut rest, &mut out);
        }
        let Some(bytes) = rest.split_off(..char_width(encoding, rest)).filter(|it| !it.is_empty()) else { break };
        let Some((code, _)) =
            decode_char(encoding, bytes).filter(|_| !encoding.is_dummy() || ESCAPES.iter().any(|it| [it.0] == bytes))
        else {
            bytes.iter().for_each(|&byte| write_numeric_escape(&mut out, byte.into(), false));
            continue;
        };
        if write_ascii(&mut out, code, || Some(decode_char(encoding, rest)?.0)) {
            continue;
        }
        if encoding == shown_in && is_printable(encoding, code) {
            out.extend(bytes);
        } else {
            write_numeric_escape(&mut out, code, encoding.is_unicode());
        }
    }
    out.push(b'"');
    RString::from_bytes(vm, &out, shown_in)
}
