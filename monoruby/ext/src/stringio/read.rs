//! Reading, and pushing back.

use monoruby_core::system::io::{Ending, LineFormat, end_of_file, output_buffer};
use monoruby_vm::{Encoding, FromValue, Keywords, Measure, RString, Result, Value, Vm, primitive, ruby_method, sym};

use super::write::{check_modifiable, converted, overwrite};
use super::{Cursor, Stream, system_error};

/// A StringIO that is open for reading.
#[derive(Clone, Copy)]
struct Reader(Stream);

impl FromValue for Reader {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Reader> {
        let stream = Stream::from_value(vm, value)?;
        if stream.is_readable(vm) { Ok(Reader(stream)) } else { Err(vm.io_error("not opened for reading")) }
    }
}

impl Cursor {
    #[inline]
    fn rest(self, vm: &Vm) -> &[u8] {
        self.string.and_then(|string| string.as_bytes(vm).get(self.position..)).unwrap_or_default()
    }

    /// The next `length` bytes, which must be there.
    #[inline]
    fn peek(self, vm: &mut Vm, length: usize, encoding: Encoding) -> Result<RString> {
        let Some(string) = self.string.filter(|_| length > 0) else { return RString::with_capacity(vm, 0, encoding) };
        let part = string.substring(vm, self.position..self.position + length);
        if part.encoding() != encoding {
            part.set_encoding(encoding);
        }
        Ok(part)
    }

    /// Up to `most` of the next bytes. A buffer keeps its encoding unless one is given.
    fn copy(self, vm: &mut Vm, most: usize, buffer: Option<RString>, encoding: Option<Encoding>) -> Result<RString> {
        let encoding = encoding.or(buffer.map(RString::encoding)).unwrap_or(Encoding::BINARY);
        let bytes = self.peek(vm, most.min(self.rest(vm).len()), encoding)?;
        Ok(buffer.inspect(|buffer| buffer.replace(vm, bytes)).unwrap_or(bytes))
    }
}

impl Reader {
    #[inline]
    fn advance(self, vm: &mut Vm, count: usize) {
        self.0.cursor_mut(vm).position += count;
    }

    fn skip_newlines(self, vm: &mut Vm, most: usize) -> usize {
        let count = self.0.cursor(vm).rest(vm).iter().take(most).take_while(|&&byte| byte == b'\n').count();
        self.advance(vm, count);
        count
    }

    #[inline]
    fn line(self, vm: &mut Vm, format: LineFormat) -> Result<Option<RString>> {
        let encoding = self.0.cursor(vm).text_encoding();
        let format = format.for_input(vm, encoding, false)?;
        if format.limit == 0 {
            return self.0.cursor(vm).peek(vm, 0, encoding).map(Some);
        }
        if format.wants_paragraphs() {
            self.skip_newlines(vm, usize::MAX);
        }
        let cursor = self.0.cursor(vm);
        let Some(mut line) = format.cut(vm, cursor.rest(vm), encoding, 0, true).filter(|line| line.length > 0) else {
            return Ok(None);
        };
        self.advance(vm, line.length);
        self.0.cursor_mut(vm).line_number = cursor.line_number.saturating_add(1);
        if format.wants_paragraphs() && line.ending == Ending::Separator {
            // Unlike a file's, a paragraph keeps all the blank lines after it.
            let blank_lines = self.skip_newlines(vm, format.limit - line.length);
            line.kept += if line.kept == line.length { blank_lines } else { 0 };
        }
        cursor.peek(vm, line.kept, encoding).map(Some)
    }

    /// The bytes replace those before the position, and push the rest along if there are too few of those.
    fn push_back(self, vm: &mut Vm, bytes: RString) -> Result<()> {
        let cursor = self.0.cursor(vm);
        let Some(string) = check_modifiable(vm, cursor)?.filter(|_| !bytes.is_empty()) else { return Ok(()) };
        let start = cursor.position.saturating_sub(bytes.len());
        overwrite(vm, string, start, cursor.position - start, bytes)?;
        self.0.cursor_mut(vm).position = start;
        Ok(())
    }
}

#[primitive]
fn string_io_read_line(
    vm: &mut Vm,
    this: Reader,
    separator: Value,
    limit: i64,
    chomp: bool,
) -> Result<Option<RString>> {
    this.line(vm, LineFormat::new(separator, limit, chomp))
}

#[ruby_method("StringIO", "gets")]
fn gets(vm: &mut Vm, this: Reader, arguments: &[Value], keywords: Keywords) -> Result<Option<RString>> {
    let format = LineFormat::parse(vm, arguments, keywords)?;
    this.line(vm, format).inspect(|&line| vm.set_last_line(line.into()))
}

#[ruby_method("StringIO", "readline")]
fn readline(vm: &mut Vm, this: Reader, arguments: &[Value], keywords: Keywords) -> Result<RString> {
    gets(vm, this, arguments, keywords)?.ok_or_else(|| end_of_file(vm))
}

#[ruby_method("StringIO", "read")]
fn read(vm: &mut Vm, this: Reader, length: Option<Value>, buffer: Option<Value>) -> Result<Option<RString>> {
    let length = length.and_then(Value::non_nil).map(|length| i64::from_value(vm, length)).transpose()?;
    if let Some(length @ ..0) = length {
        return Err(vm.argument_error(format!("negative length {length} given")));
    }
    let (buffer, cursor) = (output_buffer(vm, buffer)?, this.0.cursor(vm));
    let encoding = length.is_none().then(|| cursor.text_encoding());
    let text = cursor.copy(vm, length.map_or(usize::MAX, |it| it as usize), buffer, encoding)?;
    this.advance(vm, text.len());
    Ok((!text.is_empty() || length.is_none_or(|it| it == 0)).then_some(text))
}

#[ruby_method("StringIO", "pread")]
fn read_at(vm: &mut Vm, this: Value, length: i64, offset: i64, buffer: Option<Value>) -> Result<Value> {
    if length < 0 {
        return Err(vm.argument_error(format!("negative string size (or size too big): {length}")));
    }
    if length == 0 {
        return Ok(buffer.and_then(Value::non_nil).unwrap_or_else(|| RString::new(vm, "").value()));
    }
    let position = usize::try_from(offset)
        .map_err(|_| system_error(vm, libc::EINVAL, &format!("pread: Invalid offset argument: {offset}")))?;
    let (this, buffer) = (Reader::from_value(vm, this)?, output_buffer(vm, buffer)?);
    let cursor = Cursor { position, ..this.0.cursor(vm) };
    if cursor.rest(vm).is_empty() {
        return Err(end_of_file(vm));
    }
    cursor.copy(vm, length as usize, buffer, None).map(RString::value)
}

#[ruby_method("StringIO", "eof?", "eof")]
fn is_at_end(vm: &Vm, this: Reader) -> bool {
    this.0.cursor(vm).rest(vm).is_empty()
}

#[ruby_method("StringIO", "getbyte")]
#[primitive("string_io_byte")]
fn get_byte(vm: &mut Vm, this: Reader) -> Option<i64> {
    let byte = *this.0.cursor(vm).rest(vm).first()?;
    this.advance(vm, 1);
    Some(byte.into())
}

#[ruby_method("StringIO", "getc")]
#[primitive("string_io_character")]
fn get_character(vm: &mut Vm, this: Reader) -> Result<Option<RString>> {
    let cursor = this.0.cursor(vm);
    let (rest, encoding) = (cursor.rest(vm), cursor.text_encoding());
    let length = match encoding.measure(rest) {
        _ if rest.is_empty() => return Ok(None),
        Measure::Valid(length) => length,
        _ => encoding.unit_width().min(rest.len()),
    };
    this.advance(vm, length);
    cursor.peek(vm, length, encoding).map(Some)
}

#[ruby_method("StringIO", "ungetbyte")]
fn unget_byte(vm: &mut Vm, this: Reader, bytes: Value) -> Result<()> {
    check_modifiable(vm, this.0.cursor(vm))?;
    let bytes = match bytes {
        Value::NIL => return Ok(()),
        _ if bytes.is_integer() => {
            let byte = vm.send(bytes, sym!("&"), &[Value::fixnum(0xff)])?.as_fixnum().unwrap_or(0);
            RString::from_bytes(vm, &[byte as u8], Encoding::BINARY)?
        }
        _ => RString::from_value(vm, bytes)?,
    };
    this.push_back(vm, bytes)
}

#[ruby_method("StringIO", "ungetc")]
fn unget_character(vm: &mut Vm, this: Reader, text: Value) -> Result<()> {
    check_modifiable(vm, this.0.cursor(vm))?;
    let encoding = this.0.cursor(vm).text_encoding();
    let text = match text {
        Value::NIL => return Ok(()),
        _ if text.is_integer() => {
            let encoding = monoruby_core::text::encoding::encoding_object(vm, encoding);
            vm.send(text, sym!("chr"), &[encoding])?
        }
        _ => text,
    };
    let text = RString::from_value(vm, text).and_then(|text| converted(vm, text, encoding))?;
    this.push_back(vm, text)
}
