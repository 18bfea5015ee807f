//! Output. `puts`, `print` and `p` go through the receiver's `write`, and skip the call while that is the builtin.
//!
//! One call's bytes enter the buffer together, so those of two threads never mix, however long the descriptor takes.

use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::os::unix::fs::FileExt;

use monoruby_vm::{Array, Conversion, Encoding, FromValue, RString, Result, Value, Vm, primitive, ruby_method, sym};
use smallvec::SmallVec;

use super::globals::IoGlobals;
use super::stream::{BUFFER_SIZE, set_nonblocking};
use super::{Io, is_io};
use crate::system::waiting::is_alone;

/// Sends text to an output, and then a newline if asked.
type TextWriter = fn(&mut Vm, Value, RString, bool) -> Result<()>;

/// How many arguments of `write` go out together. They stay on the stack, where the collector sees them.
const BATCH: usize = 16;

impl Io {
    #[inline]
    pub fn for_writing(vm: &mut Vm, object: Value) -> Result<Io> {
        let is_usable = |io: &Io| io.stream.borrow().writable && io.descriptor() >= 0;
        let io = Io::initialized(vm, object)?;
        if is_usable(&io) {
            return Ok(io);
        }
        Some(Io::output_side(vm, object)?).filter(is_usable).ok_or_else(|| vm.io_error("not opened for writing"))
    }

    #[inline]
    fn must_encode(&self, text: RString) -> bool {
        let settings = self.stream.borrow().text;
        let differs = |it: Encoding| it != text.encoding() && !(it.is_ascii_compatible() && text.is_ascii());
        settings.encodes || settings.external.is_some_and(|it| it != Encoding::BINARY && differs(it))
    }

    #[inline]
    fn encoded(&self, vm: &mut Vm, text: RString) -> Result<RString> {
        if !self.must_encode(text) {
            return Ok(text);
        }
        let encoded = vm.send(self.object, sym!("__encode_output"), &[text.value()])?;
        RString::from_value(vm, encoded)
    }

    /// Writes the texts and then `ending`. What an error or an interrupt stops is not written later.
    fn write(&self, vm: &mut Vm, texts: &[RString], ending: &[u8]) -> Result<()> {
        let is_large = texts.iter().any(|text| text.len() >= BUFFER_SIZE);
        if is_large {
            self.settle(vm)?;
        }
        let wary = is_large && self.is_wary(vm);
        let mut stream = self.stream.borrow_mut();
        if stream.descriptor() < 0 {
            return Err(vm.io_error("closed stream"));
        }
        stream.unread_ahead();
        let start = stream.output.end();
        let queued = texts.iter().map(|text| text.as_bytes(vm)).chain([ending]).try_for_each(|mut bytes| {
            if bytes.len() >= BUFFER_SIZE && stream.output.is_empty() && stream.descriptor() != 2 {
                // This spares a copy. An error will come again when the rest is flushed.
                bytes = &bytes[stream.write_once(bytes, wary).unwrap_or(0)..];
            }
            stream.output.push(bytes)
        });
        let (end, is_due) = (stream.output.end(), stream.is_unbuffered() || stream.output.len() >= BUFFER_SIZE);
        drop(stream);
        let outcome = match queued {
            Ok(()) if is_due || is_large => self.flush(vm),
            Ok(()) => Ok(()),
            Err(_) => Err(vm.no_memory_error()),
        };
        outcome.inspect_err(|_| self.stream.borrow_mut().output.retract(start, end))
    }

    /// Writes the output that is buffered now.
    pub(super) fn flush(&self, vm: &mut Vm) -> Result<()> {
        let end = self.stream.borrow().output.end();
        let is_pending = || {
            let output = &self.stream.borrow().output;
            !output.is_empty() && output.passed() < end
        };
        if !is_pending() {
            return Ok(());
        }
        self.stream.borrow_mut().flushers += 1;
        // Where both go to one place, an error belongs after the output that came before it.
        let mut outcome = if self.descriptor() == 2 { flush_standard_output(vm) } else { Ok(()) };
        let mut is_broken = false;
        while outcome.is_ok() && is_pending() {
            let flushed = self.attempt(vm, libc::POLLOUT, "io_write", |_, stream, wary| {
                let flushed = stream.flush_some(wary);
                is_broken = flushed.as_ref().is_err_and(|it| !matches!(it.kind(), WouldBlock | Interrupted));
                flushed
            });
            outcome = flushed.map(drop);
        }
        let mut stream = self.stream.borrow_mut();
        stream.flushers = stream.flushers.saturating_sub(1);
        stream.reported_failure = outcome.is_err() && is_broken;
        outcome
    }

    /// Flushes, unless another thread is doing so: that may be waiting for this one to read.
    #[inline]
    pub(super) fn settle(&self, vm: &mut Vm) -> Result<()> {
        let is_due = !self.stream.borrow().output.is_empty() && self.stream.borrow().flushers == 0;
        if is_due { self.flush(vm) } else { Ok(()) }
    }
}

/// A failure is left for the next use of the stream to report.
pub(super) fn flush_standard_output(vm: &mut Vm) -> Result<()> {
    let (output, waits) = (vm.state::<IoGlobals>().original_output, is_alone(vm));
    _ = Io::allocated(vm, output)?.stream.borrow_mut().drain(waits);
    Ok(())
}

#[ruby_method("IO", "write")]
fn write(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<usize> {
    if let [object] = *objects {
        let text = vm.to_s(object)?;
        if text.is_empty() {
            return Ok(0);
        }
        let io = Io::for_writing(vm, this)?;
        let text = io.encoded(vm, text)?;
        let length = text.len();
        return io.write(vm, &[text], b"").map(|()| length);
    }
    let (io, mut total) = (Io::for_writing(vm, this)?, 0);
    for batch in objects.chunks(BATCH) {
        let mut texts = SmallVec::<[RString; BATCH]>::new();
        for &object in batch {
            texts.push(vm.to_s(object).and_then(|text| io.encoded(vm, text))?);
        }
        total += texts.iter().map(|text| text.len()).sum::<usize>();
        io.write(vm, &texts, b"")?;
    }
    Ok(total)
}

#[ruby_method("IO", "<<")]
fn append(vm: &mut Vm, this: Value, object: Value) -> Result<Value> {
    vm.send(this, sym!("write"), &[object]).map(|_| this)
}

#[ruby_method("IO", "flush")]
fn flush(vm: &mut Vm, this: Value) -> Result<Value> {
    let io = Io::output_side(vm, this)?;
    io.stream.borrow_mut().unread_ahead();
    io.flush(vm).map(|()| this)
}

#[ruby_method("IO", "sync")]
fn sync(_vm: &Vm, this: Io) -> bool {
    this.stream.borrow().sync
}

#[ruby_method("IO", "sync=")]
fn set_sync(_vm: &Vm, this: Io, sync: Value) -> Value {
    this.stream.borrow_mut().sync = sync.is_truthy();
    sync
}

/// Writes `text`, and a newline unless it ends with one.
pub fn write_line(vm: &mut Vm, output: Value, text: Value) -> Result<()> {
    put_line(vm, output, text, write_text)
}

#[inline]
fn put_line(vm: &mut Vm, output: Value, text: Value, write: TextWriter) -> Result<()> {
    let text = vm.to_s(text)?;
    if text.encoding().unit_width() == 1 {
        return write(vm, output, text, !text.as_bytes(vm).ends_with(b"\n"));
    }
    let newline = RString::new(vm, "\n");
    let newline = crate::text::transcode::transcode(vm, newline, text.encoding())?;
    write(vm, output, text, !text.as_bytes(vm).ends_with(newline.as_bytes(vm)))
}

fn write_text(vm: &mut Vm, output: Value, text: RString, newline: bool) -> Result<()> {
    if is_io(output) && vm.method_of(output, sym!("write")).is_some_and(|method| method.is_builtin()) {
        let io = Io::for_writing(vm, output)?;
        if !io.must_encode(text) && text.encoding().is_ascii_compatible() {
            return io.write(vm, &[text], if newline { b"\n" } else { b"" });
        }
    }
    send_text(vm, output, text, newline)
}

/// Calls the output's `write`, with the newline as a second argument if it takes one.
pub fn send_text(vm: &mut Vm, output: Value, text: RString, newline: bool) -> Result<()> {
    if !newline {
        return vm.send(output, sym!("write"), &[text.value()]).map(drop);
    }
    let parts = [text.value(), RString::new(vm, "\n").value()];
    let code = vm.method_of(output, sym!("write")).and_then(|method| method.code());
    let takes_several = code.is_none_or(|code| code.function().parameters.rest);
    parts.chunks(if takes_several { 2 } else { 1 }).try_for_each(|part| vm.send(output, sym!("write"), part).map(drop))
}

fn put_lines(vm: &mut Vm, output: Value, object: Value, write: TextWriter) -> Result<()> {
    let nested = if object.as_string().is_some() { None } else { vm.try_convert(object, Conversion::TO_ARY)? };
    let Some(array) = nested else { return put_line(vm, output, object, write) };
    let put_items = |vm: &mut Vm| array.iter().try_for_each(|item| put_lines(vm, output, item, write));
    if vm.guard_recursion(sym!("puts"), array.value(), output, put_items)?.is_none() {
        let marker = RString::new(vm, "[...]");
        write(vm, output, marker, true)?;
    }
    Ok(())
}

pub fn puts_with(vm: &mut Vm, output: Value, objects: &[Value], write: TextWriter) -> Result<()> {
    if objects.is_empty() {
        let newline = RString::new(vm, "\n");
        return write(vm, output, newline, false);
    }
    objects.iter().try_for_each(|&object| put_lines(vm, output, object, write))
}

pub fn print_with(vm: &mut Vm, output: Value, objects: &[Value], write: TextWriter) -> Result<()> {
    if objects.is_empty() {
        let last_line = vm.last_line();
        return print_with(vm, output, &[last_line], write);
    }
    let &mut IoGlobals { field_separator, record_separator, .. } = vm.state();
    let put = |vm: &mut Vm, object: Value| match object.as_string() {
        Some(text) => write(vm, output, text, false),
        None => append(vm, output, object).map(drop),
    };
    for (index, &object) in objects.iter().enumerate() {
        if index > 0 && !field_separator.is_nil() {
            put(vm, field_separator)?;
        }
        put(vm, object)?;
    }
    record_separator.non_nil().map_or(Ok(()), |separator| put(vm, separator))
}

#[ruby_method("IO", "puts")]
fn puts(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<()> {
    puts_with(vm, this, objects, write_text)
}

#[ruby_method("IO", "print")]
fn print(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<()> {
    print_with(vm, this, objects, write_text)
}

#[ruby_method("Kernel", "puts", module_function)]
fn kernel_puts(vm: &mut Vm, this: Value, objects: &[Value]) -> Result<Value> {
    let output = vm.state::<IoGlobals>().output;
    // An object that has only `write` gets here through the `puts` that it inherits.
    if this == output {
        return puts(vm, output, objects).map(|()| Value::NIL);
    }
    vm.send(output, sym!("puts"), objects)
}

#[ruby_method("Kernel", "print", module_function)]
fn kernel_print(vm: &mut Vm, _this: Value, objects: &[Value]) -> Result<()> {
    let output = vm.state::<IoGlobals>().output;
    print(vm, output, objects)
}

#[ruby_method("Kernel", "p", module_function)]
fn p(vm: &mut Vm, _this: Value, objects: &[Value]) -> Result<Value> {
    for &object in objects {
        let shown = vm.send(object, sym!("inspect"), &[])?;
        let shown = vm.to_s(shown)?;
        let output = vm.state::<IoGlobals>().output;
        write_text(vm, output, shown, true)?;
        // The real standard output is flushed on every way out, so only a stand-in needs it now.
        if is_io(output) && output != vm.state::<IoGlobals>().original_output {
            flush(vm, output)?;
        }
    }
    match objects {
        [] | [_] => Ok(objects.first().copied().into()),
        _ => Array::from_slice(vm, objects).map(Array::value),
    }
}

#[ruby_method("IO", "syswrite")]
fn write_unbuffered(vm: &mut Vm, this: Value, object: Value) -> Result<usize> {
    let (text, io) = (vm.to_s(object)?, Io::for_writing(vm, this)?);
    if !io.stream.borrow().output.is_empty() && io.stream.borrow().flushers == 0 {
        vm.warn("syswrite for buffered IO")?;
    }
    io.flush(vm)?;
    io.stream.borrow_mut().unread_ahead();
    loop {
        let written = io.attempt(vm, libc::POLLOUT, "rb_io_syswrite", |vm, stream, wary| {
            stream.write_once(text.as_bytes(vm), wary)
        })?;
        if let Some(count) = written {
            return Ok(count);
        }
    }
}

#[ruby_method("IO", "pwrite")]
fn write_at(vm: &mut Vm, this: Value, object: Value, offset: i64) -> Result<usize> {
    let text = if object.as_string().is_some() { object } else { vm.send(object, sym!("to_s"), &[])? };
    let (text, io) = (vm.to_s(text)?, Io::for_writing(vm, this)?);
    io.settle(vm)?;
    io.stream.borrow_mut().unread_ahead();
    let outcome = io.stream.borrow().file().and_then(|file| file.write_at(text.as_bytes(vm), offset as u64));
    outcome.map_err(|error| io.failure(vm, &error, "rb_io_pwrite"))
}

/// How many bytes the descriptor took, or nil if it has no room.
#[primitive]
fn io_write_now(vm: &mut Vm, io: Value, object: Value) -> Result<Option<usize>> {
    let (text, io) = (vm.to_s(object)?, Io::for_writing(vm, io)?);
    let mut stream = io.stream.borrow_mut();
    stream.unread_ahead();
    let outcome = set_nonblocking(stream.descriptor(), true).and_then(|()| {
        while !stream.output.is_empty() {
            stream.flush_some(false)?;
        }
        stream.write_once(text.as_bytes(vm), false)
    });
    drop(stream);
    match outcome {
        Err(error) if error.kind() == WouldBlock => Ok(None),
        outcome => outcome.map(Some).map_err(|error| io.failure(vm, &error, "io_write_nonblock")),
    }
}
