//! Writing.

use monoruby_core::system::io::{print_with, puts_with, send_text};
use monoruby_core::text::encoding::encoding_error;
use monoruby_core::text::transcode::transcode;
use monoruby_vm::{CodeRange, Encoding, FromValue, RString, Result, Value, Vm, ruby_method, sym};

use super::{Cursor, Stream, system_error};

/// A StringIO that is open for writing.
#[derive(Clone, Copy)]
struct Writer(Stream);

impl FromValue for Writer {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Writer> {
        let stream = Stream::from_value(vm, value)?;
        if stream.is_writable(vm) { Ok(Writer(stream)) } else { Err(vm.io_error("not opened for writing")) }
    }
}

#[inline]
pub(super) fn check_modifiable(vm: &mut Vm, cursor: Cursor) -> Result<Option<RString>> {
    match cursor.string {
        Some(string) if string.value().is_frozen() => Err(vm.io_error("not modifiable string")),
        string => Ok(string),
    }
}

/// The text as a StringIO in `encoding` stores it.
#[inline]
pub(super) fn converted(vm: &mut Vm, text: RString, encoding: Encoding) -> Result<RString> {
    let is_raw = |it| it == Encoding::BINARY || it == Encoding::US_ASCII;
    if text.encoding() == encoding
        || is_raw(encoding)
        || text.encoding() == Encoding::BINARY
        || (encoding.is_ascii_compatible() && text.is_ascii())
    {
        return Ok(text);
    }
    transcode(vm, text, encoding).or_else(|raised| {
        vm.rescue(raised, vm.classes.standard_error)?;
        if is_raw(text.encoding()) {
            return Ok(text);
        }
        let message = format!("incompatible character encodings: {} and {}", encoding.name(), text.encoding().name());
        Err(encoding_error(vm, "CompatibilityError", message))
    })
}

/// Puts `bytes` in place of up to `length` at `start`. Zeros fill any gap before that.
pub(super) fn overwrite(vm: &mut Vm, string: RString, start: usize, length: usize, bytes: RString) -> Result<()> {
    let bytes = if bytes == string { bytes.copy(vm) } else { bytes };
    if start > string.len() {
        string.resize(vm, start)?;
    }
    string.splice(vm, start..start.saturating_add(length).min(string.len()), bytes)
}

/// Keeps what is known of the code range, so that reading the result does not scan it.
#[inline]
fn append(vm: &mut Vm, string: RString, text: RString) -> Result<()> {
    let before = string.known_code_range();
    let before = if string.is_empty() && string.encoding().is_ascii_compatible() { CodeRange::Ascii } else { before };
    let is_text = text.encoding() != Encoding::BINARY && text.encoding().is_ascii_compatible();
    if string.encoding() == Encoding::US_ASCII && is_text && !text.is_ascii() && string.is_ascii() {
        string.set_encoding(text.encoding());
    }
    let added = text.known_code_range();
    string.push_part(vm, text, 0..text.len())?;
    let is_known = |range| matches!(range, CodeRange::Ascii | CodeRange::Valid);
    if is_known(before)
        && (added == CodeRange::Ascii || added == CodeRange::Valid && text.encoding() == string.encoding())
    {
        string.set_code_range(before.join(added));
    }
    Ok(())
}

impl Writer {
    /// Returns the number of bytes.
    #[inline]
    fn write(self, vm: &mut Vm, text: RString) -> Result<usize> {
        let text = converted(vm, text, self.0.cursor(vm).text_encoding())?;
        let (cursor, length) = (self.0.cursor(vm), text.len());
        let Some(string) = check_modifiable(vm, cursor)?.filter(|_| length > 0) else { return Ok(0) };
        let start = if cursor.flags & libc::O_APPEND != 0 { string.len() } else { cursor.position };
        if start == string.len() {
            append(vm, string, text)?;
        } else {
            overwrite(vm, string, start, length, text)?;
        }
        self.0.cursor_mut(vm).position = start + length;
        Ok(length)
    }
}

#[ruby_method("StringIO", "write")]
fn write(vm: &mut Vm, this: Writer, objects: &[Value]) -> Result<usize> {
    objects.iter().try_fold(0, |total, &object| Ok(total + vm.to_s(object).and_then(|text| this.write(vm, text))?))
}

/// Skips the call of `write` while that is the builtin.
#[inline]
fn write_text(vm: &mut Vm, output: Value, text: RString, newline: bool) -> Result<()> {
    if !vm.method_of(output, sym!("write")).is_some_and(|method| method.is_builtin()) {
        return send_text(vm, output, text, newline);
    }
    let writer = Writer::from_value(vm, output)?;
    writer.write(vm, text)?;
    if newline {
        let newline = RString::from_static(vm, b"\n", Encoding::US_ASCII);
        newline.set_code_range(CodeRange::Ascii);
        writer.write(vm, newline)?;
    }
    Ok(())
}

#[ruby_method("StringIO", "<<")]
fn push(vm: &mut Vm, this: Value, object: Value) -> Result<Value> {
    match object.as_string() {
        Some(text) => write_text(vm, this, text, false).map(|()| this),
        None => vm.send(this, sym!("write"), &[object]).map(|_| this),
    }
}

#[ruby_method("StringIO", "puts")]
fn puts(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<()> {
    puts_with(vm, this, objects, write_text)
}

#[ruby_method("StringIO", "print")]
fn print(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<()> {
    print_with(vm, this, objects, write_text)
}

#[ruby_method("StringIO", "putc")]
fn put_character(vm: &mut Vm, this: Writer, character: Value) -> Result<Value> {
    let text = match character.as_string() {
        Some(_) => vm.send(character, sym!("chr"), &[]).and_then(|first| RString::from_value(vm, first))?,
        None => i64::from_value(vm, character).and_then(|it| RString::from_bytes(vm, &[it as u8], Encoding::BINARY))?,
    };
    this.write(vm, text).map(|_| character)
}

#[ruby_method("StringIO", "truncate")]
fn truncate(vm: &mut Vm, this: Writer, length: i64) -> Result<i64> {
    let length = usize::try_from(length).map_err(|_| system_error(vm, libc::EINVAL, "negative length"))?;
    check_modifiable(vm, this.0.cursor(vm))?.map_or(Ok(()), |string| string.resize(vm, length)).map(|()| 0)
}
