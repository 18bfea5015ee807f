//! `inspect`: a string as a literal, with whatever can be shown left readable.

use std::io::Write;

use monoruby_vm::{Encoding, RString, Result, Vm, ruby_method};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::text::support::{characters, decode_char, default_external, default_internal};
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
    // Writing to a Vec cannot fail.
    let _ = match code {
        ..0x1_0000 if is_unicode => write!(out, "\\u{code:04X}"),
        _ if is_unicode => write!(out, "\\u{{{code:X}}}"),
        ..0x100 => write!(out, "\\x{code:02X}"),
        _ => write!(out, "\\x{{{code:X}}}"),
    };
}

#[ruby_method("String", "inspect")]
pub(crate) fn inspect(vm: &mut Vm, this: RString) -> Result<RString> {
    let (encoding, shown_in) = (this.encoding(), inspect_encoding(vm));
    let mut out = vec![b'"'];
    let mut characters = characters(encoding, this.as_bytes(vm));
    while let Some(bytes) = characters.next() {
        let Some((code, _)) =
            decode_char(encoding, bytes).filter(|_| !encoding.is_dummy() || ESCAPES.iter().any(|it| [it.0] == bytes))
        else {
            bytes.iter().for_each(|&byte| write_numeric_escape(&mut out, byte.into(), false));
            continue;
        };
        if write_ascii(&mut out, code, || Some(decode_char(encoding, characters.clone().next()?)?.0)) {
            continue;
        }
        if encoding == shown_in && is_printable(encoding, code) {
            out.extend(bytes);
        } else {
            write_numeric_escape(&mut out, code, encoding.is_unicode());
        }
    }
    drop(characters);
    out.push(b'"');
    RString::from_bytes(vm, &out, shown_in)
}
