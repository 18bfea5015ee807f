//! Putting strings together: which encoding the result has, and what is known of its validity.

use std::ops::Range;

use monoruby_vm::{CodeRange, Encoding, RString, Raised, Result, Vm};

use super::encoding_error;

/// The encoding of `a + b`, if they can be joined.
#[inline]
pub fn common_encoding(a: RString, b: RString) -> Option<Encoding> {
    if a.encoding() == b.encoding() || b.is_empty() {
        return Some(a.encoding());
    }
    let both_extend_ascii = a.encoding().is_ascii_compatible() && b.encoding().is_ascii_compatible();
    if both_extend_ascii && b.is_ascii() {
        Some(a.encoding())
    } else {
        (a.is_empty() || (both_extend_ascii && a.is_ascii())).then(|| b.encoding())
    }
}

#[inline]
pub fn compatible_encoding(vm: &mut Vm, a: RString, b: RString) -> Result<Encoding> {
    common_encoding(a, b).ok_or_else(|| incompatible_error(vm, a.encoding(), b.encoding()))
}

#[cold]
pub fn incompatible_error(vm: &mut Vm, a: Encoding, b: Encoding) -> Raised {
    encoding_error(vm, "CompatibilityError", format!("incompatible character encodings: {a} and {b}"))
}

/// Raises unless the string can be read as ASCII text, as numbers and paths must be.
pub fn check_ascii_compatible(vm: &mut Vm, string: RString) -> Result<()> {
    if string.encoding().is_ascii_compatible() {
        return Ok(());
    }
    Err(encoding_error(vm, "CompatibilityError", format!("ASCII incompatible encoding: {}", string.encoding())))
}

/// A new US-ASCII String. `text` must be ASCII.
#[inline]
pub fn ascii_string(vm: &mut Vm, text: &str) -> Result<RString> {
    let string = RString::from_bytes(vm, text.as_bytes(), Encoding::US_ASCII)?;
    string.set_code_range(CodeRange::Ascii);
    Ok(string)
}

/// What is known of a string that is about to grow. An empty one is free to scan.
#[inline]
fn range_so_far(string: RString) -> CodeRange {
    if string.is_empty() { string.code_range() } else { string.known_code_range() }
}

/// `to << from`, without the check for frozenness.
#[inline]
pub fn append(vm: &mut Vm, to: RString, from: RString) -> Result<()> {
    let range = to.known_code_range();
    let is_plain = match from.known_code_range() {
        CodeRange::Ascii => {
            range == CodeRange::Ascii || (range == CodeRange::Valid && to.encoding().is_ascii_compatible())
        }
        CodeRange::Valid => range == CodeRange::Valid && to.encoding() == from.encoding(),
        _ => false,
    };
    if !is_plain {
        return append_any(vm, to, from);
    }
    to.push_part(vm, from, 0..from.len())?;
    to.set_code_range(range);
    Ok(())
}

fn append_any(vm: &mut Vm, to: RString, from: RString) -> Result<()> {
    let encoding = compatible_encoding(vm, to, from)?;
    if from.is_empty() {
        return Ok(());
    }
    let so_far = if to.is_empty() { CodeRange::Ascii } else { to.known_code_range() };
    let range = if so_far == CodeRange::Unknown { so_far } else { so_far.join(from.code_range()) };
    to.push_part(vm, from, 0..from.len())?;
    to.set_encoding(encoding);
    to.set_code_range(range);
    Ok(())
}

/// As [`append`], with some of the bytes of `from`.
#[inline]
pub fn append_part(vm: &mut Vm, to: RString, from: RString, bytes: Range<usize>) -> Result<()> {
    let added = match from.code_range() {
        CodeRange::Ascii => CodeRange::Ascii,
        CodeRange::Valid => from.range_of_valid_part(bytes.clone()),
        _ => CodeRange::Unknown,
    };
    let added =
        if added == CodeRange::Unknown { from.encoding().scan(&from.as_bytes(vm)[bytes.clone()]) } else { added };
    if to.encoding() != from.encoding() && !(added == CodeRange::Ascii && to.encoding().is_ascii_compatible()) {
        let part = from.substring(vm, bytes);
        return append(vm, to, part);
    }
    let range = range_so_far(to).join(added);
    to.push_part(vm, from, bytes)?;
    to.set_code_range(range);
    Ok(())
}

/// As [`append`], with text that must be ASCII.
#[inline]
pub fn append_ascii(vm: &mut Vm, to: RString, text: &str) -> Result<()> {
    if !to.encoding().is_ascii_compatible() {
        let text = ascii_string(vm, text)?;
        return append(vm, to, text);
    }
    append_bytes(vm, to, text.as_bytes(), CodeRange::Ascii)
}

/// Appends bytes that are in the string's own encoding and have the code range `added`.
#[inline]
pub fn append_bytes(vm: &mut Vm, to: RString, bytes: &[u8], added: CodeRange) -> Result<()> {
    let range = range_so_far(to).join(added);
    to.push_bytes(vm, bytes)?;
    to.set_code_range(range);
    Ok(())
}
