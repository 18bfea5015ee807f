//! Input. A reader that may wait fills the stream's buffer until it holds the answer, so an interrupt loses nothing.

use std::io::{ErrorKind, Read};
use std::os::unix::fs::FileExt;

use monoruby_vm::{
    Encoding, FromValue, Keywords, Measure, RString, Raised, Result, Value, Vm, primitive, ruby_method, sym,
};

use super::Io;
use super::globals::IoGlobals;
use super::lines::{Ending, LineFormat};
use super::stream::{BUFFER_SIZE, set_nonblocking};
use super::write::flush_standard_output;
use crate::system::os::Int;
use crate::text::encoding::default_external;

/// The most that one `read` asks for on the word of a length that the program gave.
const LARGEST_GUESS: usize = 1 << 20;
/// A read of a given length takes no more, so that it sees later changes to the file. After this many in a row, the
/// program is working through the file, and one that it cannot write is read ahead.
const READS_BEFORE_READING_AHEAD: u8 = 8;

/// An IO that is open for reading.
struct Reader(Io);

impl FromValue for Reader {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Reader> {
        let io = Io::from_value(vm, value)?;
        if io.stream.borrow().readable { Ok(Reader(io)) } else { Err(vm.io_error("not opened for reading")) }
    }
}

#[cold]
pub fn end_of_file(vm: &mut Vm) -> Raised {
    vm.error(vm.class_named("EOFError").unwrap_or(vm.classes.io_error), "end of file reached")
}

/// The String that a program passed to be filled, if it did.
pub fn output_buffer(vm: &mut Vm, buffer: Option<Value>) -> Result<Option<RString>> {
    let Some(buffer) = buffer.and_then(Value::non_nil) else { return Ok(None) };
    let buffer = RString::from_value(vm, buffer)?;
    vm.check_frozen(buffer).map(|()| Some(buffer))
}

fn checked_length(vm: &mut Vm, length: i64) -> Result<usize> {
    usize::try_from(length).map_err(|_| vm.argument_error(format!("negative length {length} given")))
}

impl Reader {
    #[inline]
    fn available(&self) -> usize {
        self.0.stream.borrow().input.len()
    }

    /// Reads up to `most` bytes, or waits until it could. False at the end of the file.
    fn fill_up_to(&self, vm: &mut Vm, most: usize) -> Result<bool> {
        if self.0.descriptor() == 0 {
            // A prompt shows before the program waits for its answer.
            flush_standard_output(vm)?;
        }
        self.0.settle(vm)?;
        let count = self.0.attempt(vm, libc::POLLIN, "io_fread", |_, stream, wary| stream.fill(most, wary))?;
        if count == Some(0) { Ok(false) } else { vm.poll().map(|()| true) }
    }

    fn fill(&self, vm: &mut Vm) -> Result<bool> {
        self.0.stream.borrow_mut().sized_reads = 0;
        self.fill_up_to(vm, BUFFER_SIZE)
    }

    /// Whether there is a byte to read, which is then buffered.
    #[inline]
    fn has_more(&self, vm: &mut Vm) -> Result<bool> {
        while self.available() == 0 {
            if !self.fill(vm)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Buffers `least` bytes if the file has them, and takes no more than `most` from a descriptor that others share.
    fn fill_between(&self, vm: &mut Vm, least: usize, most: usize) -> Result<()> {
        while self.available() < least {
            let wanted = (most - self.available()).min(LARGEST_GUESS);
            if !self.fill_up_to(vm, if self.reads_ahead() { wanted.max(BUFFER_SIZE) } else { wanted })? {
                break;
            }
        }
        Ok(())
    }

    fn reads_ahead(&self) -> bool {
        let mut stream = self.0.stream.borrow_mut();
        stream.sized_reads = stream.sized_reads.saturating_add(1);
        stream.sized_reads > READS_BEFORE_READING_AHEAD
            && !stream.writable
            && stream.descriptor() > 2
            && stream.is_regular()
    }

    /// Consumes `count` buffered bytes, and returns the first `kept`.
    #[inline]
    fn take(&self, vm: &mut Vm, count: usize, kept: usize, encoding: Encoding) -> Result<RString> {
        let mut stream = self.0.stream.borrow_mut();
        let bytes = RString::from_bytes(vm, &stream.input.bytes()[..kept], encoding)?;
        stream.input.consume(count);
        Ok(bytes)
    }

    /// Consumes up to `most` buffered bytes, into `buffer` if there is one. That keeps its encoding.
    fn take_into(&self, vm: &mut Vm, most: usize, buffer: Option<RString>) -> Result<RString> {
        let count = most.min(self.available());
        let Some(buffer) = buffer else { return self.take(vm, count, count, Encoding::BINARY) };
        vm.check_frozen(buffer)?;
        buffer.resize(vm, 0)?;
        let mut stream = self.0.stream.borrow_mut();
        buffer.push_bytes(vm, &stream.input.bytes()[..count])?;
        stream.input.consume(count);
        Ok(buffer)
    }

    /// `length` bytes, or all that are left.
    fn read_fully(&self, vm: &mut Vm, length: usize, buffer: Option<RString>) -> Result<RString> {
        if length.saturating_sub(self.available()) < BUFFER_SIZE || !self.0.stream.borrow().is_regular() {
            self.fill_between(vm, length, length)?;
            return self.take_into(vm, length, buffer);
        }
        // A regular file never waits, so its bytes can go straight to the string.
        let mut room = length;
        if length > LARGEST_GUESS {
            let left =
                self.0.call(vm, "", |stream| Ok(stream.file()?.metadata()?.len() as i64 - stream.position()?))?;
            // Files under /proc claim to be empty.
            room = usize::try_from(left).ok().filter(|&left| left > 0).map_or(1024, |left| left + 1);
        }
        self.0.settle(vm)?;
        let text = self.take_into(vm, length, buffer)?;
        let mut filled = text.len();
        while filled < length {
            if filled == text.len() {
                text.resize(vm, room.max(filled * 2).min(length))?;
            }
            let unfilled = &mut text.as_bytes_mut(vm)?[filled..];
            let outcome = self.0.stream.borrow().file().and_then(|mut file| file.read(unfilled));
            match outcome {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return text.resize(vm, filled).and(Err(self.0.failure(vm, &error, "io_fread"))),
            }
        }
        text.resize(vm, filled).map(|()| text)
    }

    #[inline]
    fn encoding(&self, vm: &mut Vm) -> Encoding {
        self.0.stream.borrow().text.external.unwrap_or_else(|| default_external(vm))
    }

    /// The text in the encoding that the program asked to see.
    #[inline]
    fn decoded(&self, vm: &mut Vm, text: RString) -> Result<Value> {
        let decodes = self.0.stream.borrow().text.decodes;
        if decodes { vm.send(self.0.object, sym!("__decode_input"), &[text.value()]) } else { Ok(text.value()) }
    }

    fn skip_newlines(&self, vm: &mut Vm) -> Result<()> {
        while self.has_more(vm)? && self.0.stream.borrow().input.bytes()[0] == b'\n' {
            self.0.stream.borrow_mut().input.consume(1);
        }
        Ok(())
    }

    /// Nil at the end of the file.
    fn line(&self, vm: &mut Vm, format: LineFormat) -> Result<Value> {
        let (encoding, decodes) = (self.encoding(vm), self.0.stream.borrow().text.decodes);
        let format = format.for_input(vm, encoding, decodes)?;
        if format.wants_paragraphs() && format.limit > 0 {
            self.skip_newlines(vm)?;
        }
        let (mut searched, mut is_all) = (0, false);
        let line = loop {
            let stream = self.0.stream.borrow();
            if let Some(line) = format.cut(vm, stream.input.bytes(), encoding, searched, is_all) {
                break line;
            }
            let (passed, length) = (stream.input.passed(), stream.input.len());
            drop(stream);
            is_all = !self.fill(vm)?;
            searched = if self.0.stream.borrow().input.passed() == passed { length } else { 0 };
        };
        if line.length == 0 && line.ending == Ending::EndOfInput {
            return Ok(Value::NIL);
        }
        let text = self.take(vm, line.length, line.kept, encoding)?;
        if format.wants_paragraphs() && line.ending == Ending::Separator {
            self.skip_newlines(vm)?;
        }
        if line.ending != Ending::Limit {
            let mut stream = self.0.stream.borrow_mut();
            stream.line_number += 1;
            vm.state::<IoGlobals>().line_number = stream.line_number;
        }
        self.decoded(vm, text)
    }
}

#[primitive]
fn io_read_line(vm: &mut Vm, io: Reader, separator: Value, limit: i64, chomp: bool) -> Result<Value> {
    io.line(vm, LineFormat::new(separator, limit, chomp))
}

#[ruby_method("IO", "gets")]
fn gets(vm: &mut Vm, this: Value, arguments: &[Value], keywords: Keywords) -> Result<Value> {
    let format = LineFormat::parse(vm, arguments, keywords)?;
    let line = Reader::from_value(vm, this)?.line(vm, format)?;
    vm.set_last_line(line);
    Ok(line)
}

#[ruby_method("IO", "readline")]
fn readline(vm: &mut Vm, this: Value, arguments: &[Value], keywords: Keywords) -> Result<Value> {
    keywords.take(vm, [sym!("chomp")])?;
    gets(vm, this, arguments, keywords)?.non_nil().ok_or_else(|| end_of_file(vm))
}

#[ruby_method("IO", "read")]
fn read(vm: &mut Vm, this: Reader, length: Option<Value>, buffer: Option<Value>) -> Result<Value> {
    let length = length.and_then(Value::non_nil).map(|length| i64::from_value(vm, length)).transpose()?;
    let length = length.map(|length| checked_length(vm, length)).transpose()?;
    let buffer = output_buffer(vm, buffer)?;
    let text = this.read_fully(vm, length.unwrap_or(usize::MAX), buffer)?;
    if let Some(length) = length {
        return Ok((length == 0 || !text.is_empty()).then_some(text).into());
    }
    text.set_encoding(this.encoding(vm));
    let decoded = this.decoded(vm, text)?;
    match buffer.filter(|buffer| buffer.value() != decoded) {
        Some(buffer) => vm.send(buffer.value(), sym!("replace"), &[decoded]),
        None => Ok(decoded),
    }
}

#[ruby_method("IO", "readpartial")]
fn read_partial(vm: &mut Vm, this: Reader, length: i64, buffer: Option<Value>) -> Result<RString> {
    let (length, buffer) = (checked_length(vm, length)?, output_buffer(vm, buffer)?);
    this.fill_between(vm, length.min(1), length)?;
    let bytes = this.take_into(vm, length, buffer)?;
    if bytes.is_empty() && length > 0 { Err(end_of_file(vm)) } else { Ok(bytes) }
}

/// Raises if `method`, which works on the descriptor, would miss input that the program had buffered.
#[primitive]
fn io_check_unbuffered(vm: &mut Vm, io: Io, method: RString) -> Result<()> {
    let mut stream = io.stream.borrow_mut();
    if std::mem::take(&mut stream.sized_reads) > READS_BEFORE_READING_AHEAD {
        stream.unread_ahead();
    }
    if stream.input.is_empty() { Ok(()) } else { Err(vm.io_error(method.to_string_lossy() + " for buffered IO")) }
}

/// False if there is nothing to read yet, and nil at the end of the file.
#[primitive]
fn io_read_now(vm: &mut Vm, io: Reader, length: i64, buffer: Value) -> Result<Value> {
    let (length, buffer) = (checked_length(vm, length)?, output_buffer(vm, Some(buffer))?);
    if length > 0 && io.available() == 0 {
        let is_ready = io.0.call(vm, "io_getpartial", |stream| {
            set_nonblocking(stream.descriptor(), true)?;
            match stream.fill(length.min(LARGEST_GUESS), false) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
                outcome => outcome.map(|_| true),
            }
        })?;
        if !is_ready {
            return Ok(Value::FALSE);
        }
    }
    let bytes = io.take_into(vm, length, buffer)?;
    Ok((length == 0 || !bytes.is_empty()).then_some(bytes).into())
}

#[primitive]
fn io_read_at(vm: &mut Vm, io: Reader, length: i64, offset: i64) -> Result<RString> {
    // In pieces, since the length may be far more than the file has.
    let (bytes, mut piece) = (RString::with_capacity(vm, 0, Encoding::BINARY)?, [0; 8192]);
    while let wanted @ 1.. = (length as usize - bytes.len()).min(piece.len()) {
        let position = (offset as u64).saturating_add(bytes.len() as u64);
        match io.0.with_file(vm, |file| file.read_at(&mut piece[..wanted], position))? {
            0 => break,
            count => bytes.push_bytes(vm, &piece[..count])?,
        }
    }
    Ok(bytes)
}

#[primitive]
fn io_push_back(vm: &mut Vm, io: Reader, bytes: RString) {
    let mut stream = io.0.stream.borrow_mut();
    stream.input.push_front(bytes.as_bytes(vm));
    stream.sized_reads = 0;
}

#[ruby_method("IO", "lineno")]
fn line_number(_vm: &Vm, this: Reader) -> i64 {
    this.0.stream.borrow().line_number
}

#[ruby_method("IO", "lineno=")]
fn set_line_number(_vm: &Vm, this: Reader, number: Int) -> i64 {
    this.0.stream.borrow_mut().line_number = number.0.into();
    number.0.into()
}

#[ruby_method("IO", "eof?", "eof")]
fn is_at_end(vm: &mut Vm, this: Reader) -> Result<bool> {
    Ok(!this.has_more(vm)?)
}

#[ruby_method("IO", "getbyte")]
fn get_byte(vm: &mut Vm, this: Reader) -> Result<Option<i64>> {
    this.has_more(vm)?;
    let input = &mut this.0.stream.borrow_mut().input;
    Ok(input.bytes().first().copied().map(i64::from).inspect(|_| input.consume(1)))
}

/// A byte that starts no character stands for one.
#[ruby_method("IO", "getc")]
fn get_character(vm: &mut Vm, this: Reader) -> Result<Value> {
    let encoding = this.encoding(vm);
    let length = loop {
        let measure = encoding.measure(this.0.stream.borrow().input.bytes());
        match measure {
            Measure::Valid(length) => break length,
            Measure::Incomplete if this.fill(vm)? => {}
            Measure::Incomplete => break this.available(),
            Measure::Invalid(_) => break this.available().min(1),
        }
    };
    if length == 0 {
        return Ok(Value::NIL);
    }
    let character = this.take(vm, length, length, encoding)?;
    this.decoded(vm, character)
}
