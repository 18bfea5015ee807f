//! Output.
//!
//! One call's bytes enter the buffer together, so those of two threads never mix, however long the descriptor takes.

use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::os::unix::fs::FileExt;

use monoruby_vm::{Encoding, FromValue, RString, Result, Value, Vm, primitive, ruby_method, sym};
use smallvec::SmallVec;

use super::Io;
use super::globals::IoGlobals;
use super::stream::{BUFFER_SIZE, set_nonblocking};
use crate::system::waiting::is_alone;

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
    pub(super) fn must_encode(&self, text: RString) -> bool {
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
    pub(super) fn write(&self, vm: &mut Vm, texts: &[RString], ending: &[u8]) -> Result<()> {
        let is_large = texts.iter().any(|text| text.len() >= BUFFER_SIZE);
        if is_large {
            self.settle(vm)?;
        }
        let wary = is_large && self.is_wary(vm);
        if self.descriptor() < 0 {
            return Err(vm.io_error("closed stream"));
        }
        let mut stream = self.stream.borrow_mut();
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

#[ruby_method("IO", "flush")]
pub(super) fn flush(vm: &mut Vm, this: Value) -> Result<Value> {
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
