//! Input. A reader that may wait fills the stream's buffer until it holds the answer, so an interrupt loses nothing.

use std::io::{ErrorKind, Read};
use std::os::unix::fs::FileExt;

use monoruby_vm::{Encoding, FromValue, RString, Raised, Result, Value, Vm, primitive, ruby_method, sym};

use super::Io;
use super::stream::{BUFFER_SIZE, set_nonblocking};
use super::write::flush_standard_output;
use crate::text::encoding::default_external;

/// The most that one `read` asks for on the word of a length that the program gave.
const LARGEST_GUESS: usize = 1 << 20;

/// An IO that is open for reading.
pub(super) struct Reader(pub Io);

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
    pub fn available(&self) -> usize {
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

    pub fn fill(&self, vm: &mut Vm) -> Result<bool> {
        self.fill_up_to(vm, BUFFER_SIZE)
    }

    /// Whether there is a byte to read, which is then buffered.
    #[inline]
    pub fn has_more(&self, vm: &mut Vm) -> Result<bool> {
        while self.available() == 0 {
            if !self.fill(vm)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Buffers `least` bytes if the file has them, and no more than `most`: others may share or change the rest.
    fn fill_between(&self, vm: &mut Vm, least: usize, most: usize) -> Result<()> {
        while self.available() < least {
            let wanted = (most - self.available()).min(LARGEST_GUESS);
            if !self.fill_up_to(vm, wanted)? {
                break;
            }
        }
        Ok(())
    }

    /// Consumes `count` buffered bytes, and returns the first `kept`.
    #[inline]
    pub fn take(&self, vm: &mut Vm, count: usize, kept: usize, encoding: Encoding) -> Result<RString> {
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
        let is_large = length.saturating_sub(self.available()) >= BUFFER_SIZE;
        let left = if is_large { self.0.call(vm, "io_fread", |stream| stream.bytes_left())? } else { None };
        let Some(left) = left else {
            self.fill_between(vm, length, length)?;
            return self.take_into(vm, length, buffer);
        };
        // A regular file never waits, so its bytes can go straight to the string.
        // One byte more shows its end without growing. Files under /proc claim to be empty.
        let room = usize::try_from(left).ok().filter(|&left| left > 0).map_or(1024, |left| left + 1);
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
    pub fn encoding(&self, vm: &mut Vm) -> Encoding {
        self.0.stream.borrow().text.external.unwrap_or_else(|| default_external(vm))
    }

    /// The text in the encoding that the program asked to see.
    #[inline]
    pub fn decoded(&self, vm: &mut Vm, text: RString) -> Result<Value> {
        let decodes = self.0.stream.borrow().text.decodes;
        if decodes { vm.send(self.0.object, sym!("__decode_input"), &[text.value()]) } else { Ok(text.value()) }
    }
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
    if io.has_buffered_input() { Err(vm.io_error(method.to_string_lossy() + " for buffered IO")) } else { Ok(()) }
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
    io.0.stream.borrow_mut().input.push_front(bytes.as_bytes(vm));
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
