//! Making longer strings from shorter ones, and reversing.

use monoruby_vm::{CodeRange, Encoding, FromValue, RString, Result, Value, Vm, ruby_method};

use super::index::replace_bytes;
use crate::text::support::{append, append_bytes, char_width, encode_char_or_raise, has_byte_chars};

#[ruby_method("String", "+")]
fn plus(vm: &mut Vm, this: RString, other: RString) -> Result<RString> {
    let sum = this.writable_copy(vm, other.len())?;
    append(vm, sum, other).map(|()| sum)
}

/// Appends the first `length` bytes of `pattern` repeated without end. The pattern must not be empty.
pub(super) fn push_cycled(vm: &mut Vm, to: RString, pattern: RString, length: usize) -> Result<()> {
    if let &[byte] = pattern.as_bytes(vm) {
        return to.push_repeated(vm, byte, length);
    }
    let start = to.len();
    to.push_part(vm, pattern, 0..pattern.len().min(length))?;
    while to.len() - start < length {
        let written = to.len() - start;
        to.push_part(vm, to, start..start + written.min(length - written))?;
    }
    Ok(())
}

#[ruby_method("String", "*")]
fn times(vm: &mut Vm, this: RString, count: i64) -> Result<RString> {
    if count < 0 {
        return Err(vm.argument_error("negative argument"));
    }
    let length = count.checked_mul(this.len() as i64).ok_or_else(|| vm.argument_error("argument too big"))? as usize;
    let result = RString::with_capacity(vm, length, this.encoding())?;
    push_cycled(vm, result, this, length)?;
    if length > 0 {
        result.set_code_range(this.known_code_range().join(this.known_code_range()));
    }
    Ok(result)
}

fn append_code(vm: &mut Vm, this: RString, code: i64) -> Result<()> {
    if (0..0x80).contains(&code) && this.encoding().is_ascii_compatible() {
        return append_bytes(vm, this, &[code as u8], CodeRange::Ascii);
    }
    if let (Ok(byte), Encoding::BINARY) = (u8::try_from(code), this.encoding()) {
        return append_bytes(vm, this, &[byte], CodeRange::Valid);
    }
    let encoding = if this.encoding() == Encoding::US_ASCII { Encoding::BINARY } else { this.encoding() };
    let bytes = encode_char_or_raise(vm, encoding, code)?;
    if encoding != this.encoding() {
        this.set_encoding(encoding);
    }
    append_bytes(vm, this, &bytes, CodeRange::Valid)
}

#[ruby_method("String", "<<")]
#[inline]
fn push(vm: &mut Vm, this: RString, other: Value) -> Result<RString> {
    if let Some(code) = other.as_fixnum() {
        vm.check_frozen(this)?;
        append_code(vm, this, code)?;
    } else if other.is_integer() {
        return Err(vm.range_error("bignum out of char range"));
    } else {
        let other = RString::from_value(vm, other)?;
        vm.check_frozen(this)?;
        append(vm, this, other)?;
    }
    Ok(this)
}

/// Joins the arguments apart from the receiver, which may be among them.
fn joined(vm: &mut Vm, this: RString, parts: &[Value], codes_allowed: bool) -> Result<RString> {
    vm.check_frozen(this)?;
    let joined = RString::with_capacity(vm, 0, this.encoding())?;
    for &part in parts {
        let part = if codes_allowed { part } else { RString::from_value(vm, part)?.value() };
        push(vm, joined, part)?;
    }
    Ok(joined)
}

#[ruby_method("String", "concat")]
fn concat(vm: &mut Vm, this: RString, parts: &[Value]) -> Result<RString> {
    let tail = if let &[only] = parts { only } else { joined(vm, this, parts, true)?.value() };
    push(vm, this, tail)
}

#[ruby_method("String", "prepend")]
fn prepend(vm: &mut Vm, this: RString, parts: &[Value]) -> Result<RString> {
    let head = if let &[only] = parts { RString::from_value(vm, only) } else { joined(vm, this, parts, false) }?;
    replace_bytes(vm, this, 0..0, head).map(|()| this)
}

#[ruby_method("String", "reverse")]
fn reverse(vm: &mut Vm, this: RString) -> Result<RString> {
    let copy = this.writable_copy(vm, 0)?;
    reverse_in_place(vm, copy)
}

#[ruby_method("String", "reverse!")]
fn reverse_in_place(vm: &mut Vm, this: RString) -> Result<RString> {
    vm.check_frozen(this)?;
    let (bytewise, range) = (has_byte_chars(this), this.known_code_range());
    let bytes = this.as_bytes_mut(vm)?;
    // Each character is reversed twice, and so ends up the right way round.
    let mut at = 0;
    while !bytewise && at < bytes.len() {
        let end = at + char_width(this.encoding(), &bytes[at..]);
        bytes[at..end].reverse();
        at = end;
    }
    bytes.reverse();
    this.set_code_range(range.join(range));
    Ok(this)
}
