//! Input. Each reader fills the stream's buffer until it holds the answer, so an interrupted read loses nothing.

use std::os::unix::fs::FileExt;

use monoruby_vm::{Encoding, FromValue, Measure, RString, Result, Value, Vm, primitive, ruby_method, sym};

use super::Io;
use super::globals::IoGlobals;
use super::stream::Stream;
use super::write::flush_standard_output;
use crate::system::os::Int;
use crate::text::encoding::{as_encoding, default_external};

/// An IO that is open for reading.
struct Reader(Io);

impl FromValue for Reader {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Reader> {
        let io = Io::from_value(vm, value)?;
        if io.stream.borrow().readable { Ok(Reader(io)) } else { Err(vm.io_error("not opened for reading")) }
    }
}

impl Reader {
    fn available(&self) -> usize {
        self.0.stream.borrow().input().len()
    }

    /// False at the end of the file.
    fn fill(&self, vm: &mut Vm) -> Result<bool> {
        vm.poll()?;
        if self.0.descriptor() == 0 {
            // A prompt shows before the program waits for its answer.
            _ = flush_standard_output(vm);
        }
        self.0.call(vm, "io_fread", Stream::fill)
    }

    /// Whether the file had `count` more bytes.
    fn fill_to(&self, vm: &mut Vm, count: usize) -> Result<bool> {
        while self.available() < count {
            if !self.fill(vm)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Consumes up to `count` buffered bytes, and returns all but the last `dropped` of them.
    fn take(&self, vm: &mut Vm, count: usize, dropped: usize, encoding: Encoding) -> Result<RString> {
        let count = count.min(self.available());
        let bytes = RString::with_capacity(vm, count, encoding)?;
        bytes.push_bytes(vm, &self.0.stream.borrow().input()[..count.saturating_sub(dropped)])?;
        self.0.stream.borrow_mut().consume(count);
        Ok(bytes)
    }

    fn encoding(&self, vm: &mut Vm) -> Encoding {
        let external = vm.ivar(self.0.object, sym!("%external")).and_then(|it| as_encoding(vm, it));
        external.unwrap_or_else(|| default_external(vm))
    }

    /// As `take`, in the encoding that the program asked to see.
    fn take_text(&self, vm: &mut Vm, count: usize, dropped: usize) -> Result<Value> {
        let encoding = self.encoding(vm);
        let text = self.take(vm, count, dropped, encoding)?.value();
        let converts = vm.ivar(self.0.object, sym!("%converts")).is_some_and(Value::is_truthy);
        if converts { vm.send(self.0.object, sym!("__decode_input"), &[text]) } else { Ok(text) }
    }

    /// The end of the character that starts at `start`. A byte that starts none stands for one.
    fn character_end(&self, vm: &mut Vm, start: usize) -> Result<usize> {
        let encoding = self.encoding(vm);
        loop {
            let measure = encoding.measure(self.0.stream.borrow().input().get(start..).unwrap_or_default());
            match measure {
                Measure::Valid(length) => return Ok(start + length),
                Measure::Incomplete if self.fill(vm)? => {}
                _ => return Ok(start + 1),
            }
        }
    }

    /// Where the first `separator` within `limit` bytes ends. Without one, all up to the limit is buffered.
    fn find(&self, vm: &mut Vm, separator: &[u8], limit: usize) -> Result<Option<usize>> {
        let mut searched = 0usize;
        loop {
            let end = self.available().min(limit);
            let start = searched.saturating_sub(separator.len()).min(end);
            let found = match (separator, &self.0.stream.borrow().input()[start..end]) {
                ([], _) => None,
                ([byte], input) => memchr::memchr(*byte, input),
                (_, input) => memchr::memmem::find(input, separator),
            };
            if found.is_some() || end == limit || !self.fill(vm)? {
                return Ok(found.map(|at| start + at + separator.len()));
            }
            searched = end;
        }
    }

    fn skip_newlines(&self, vm: &mut Vm) -> Result<()> {
        while self.fill_to(vm, 1)? && self.0.stream.borrow().input()[0] == b'\n' {
            self.0.stream.borrow_mut().consume(1);
        }
        Ok(())
    }
}

/// One line, or nil at the end. A nil separator reads everything, an empty one a paragraph. A negative limit is none.
#[primitive]
fn io_read_line(vm: &mut Vm, io: Reader, separator: Value, limit: i64, chomp: bool) -> Result<Value> {
    let given = separator.as_string().map(|it| smallvec::SmallVec::<[u8; 8]>::from_slice(it.as_bytes(vm)));
    let paragraphs = given.as_ref().is_some_and(|it| it.is_empty());
    let separator = if paragraphs { b"\n\n" } else { given.as_deref().unwrap_or_default() };
    let limit = usize::try_from(limit).unwrap_or(usize::MAX);
    if limit == 0 {
        return io.take_text(vm, 0, 0);
    }
    if paragraphs {
        io.skip_newlines(vm)?;
    }
    let found = io.find(vm, separator, limit)?;
    let mut end = found.unwrap_or(io.available());
    if end == 0 {
        return Ok(Value::NIL);
    }
    let cut_short = found.is_none() && end >= limit;
    if cut_short {
        end = 0;
        while end < limit {
            end = io.character_end(vm, end)?;
        }
    }
    let dropped = match found {
        Some(end) if chomp && separator == b"\n" && io.0.stream.borrow().input()[..end].ends_with(b"\r\n") => 2,
        Some(_) if chomp => separator.len(),
        _ => 0,
    };
    let line = io.take_text(vm, end, dropped)?;
    if paragraphs && found.is_some() {
        io.skip_newlines(vm)?;
    }
    if !cut_short {
        let number = vm.ivar(io.0.object, sym!("%lineno")).and_then(Value::as_fixnum).unwrap_or(0) + 1;
        vm.set_field(io.0.object, sym!("%lineno"), Value::fixnum(number));
        vm.state::<IoGlobals>().line_number = number;
    }
    Ok(line)
}

#[primitive]
fn io_read_all(vm: &mut Vm, io: Reader) -> Result<Value> {
    io.fill_to(vm, usize::MAX)?;
    io.take_text(vm, usize::MAX, 0)
}

/// Up to `most` bytes, waiting only for the first `least`.
#[primitive]
fn io_read_bytes(vm: &mut Vm, io: Reader, least: i64, most: i64) -> Result<RString> {
    io.fill_to(vm, least as usize)?;
    io.take(vm, most as usize, 0, Encoding::BINARY)
}

#[primitive]
fn io_read_at(vm: &mut Vm, io: Reader, length: i64, offset: i64) -> Result<RString> {
    // In pieces, since the length may be far more than the file has.
    let (bytes, mut piece) = (RString::with_capacity(vm, 0, Encoding::BINARY)?, [0; 8192]);
    loop {
        let wanted = (length as usize - bytes.len()).min(piece.len());
        let position = (offset as u64).saturating_add(bytes.len() as u64);
        match io.0.with_file(vm, |file| file.read_at(&mut piece[..wanted], position))? {
            0 => return Ok(bytes),
            count => bytes.push_bytes(vm, &piece[..count])?,
        }
    }
}

#[primitive]
fn io_push_back(vm: &mut Vm, io: Reader, bytes: RString) {
    io.0.stream.borrow_mut().push_back(bytes.as_bytes(vm));
}

#[primitive]
fn io_buffered_input(_vm: &Vm, io: Reader) -> usize {
    io.available()
}

#[ruby_method("IO", "lineno=")]
fn set_line_number(vm: &mut Vm, this: Reader, number: Int) -> i64 {
    vm.set_field(this.0.object, sym!("%lineno"), Value::fixnum(number.0.into()));
    number.0.into()
}

#[ruby_method("IO", "eof?", "eof")]
fn is_at_end(vm: &mut Vm, this: Reader) -> Result<bool> {
    Ok(!this.fill_to(vm, 1)?)
}

#[ruby_method("IO", "getbyte")]
fn get_byte(vm: &mut Vm, this: Reader) -> Result<Option<i64>> {
    this.fill_to(vm, 1)?;
    let mut stream = this.0.stream.borrow_mut();
    Ok(stream.input().first().copied().map(i64::from).inspect(|_| stream.consume(1)))
}

#[ruby_method("IO", "getc")]
fn get_character(vm: &mut Vm, this: Reader) -> Result<Value> {
    if !this.fill_to(vm, 1)? {
        return Ok(Value::NIL);
    }
    let end = this.character_end(vm, 0)?;
    this.take_text(vm, end, 0)
}
