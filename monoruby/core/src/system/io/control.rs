//! An open IO's position and state.

use std::io::{self, IsTerminal};

use monoruby_vm::{FromValue, Result, Symbol, Value, Vm, primitive, ruby_method};

use super::Io;
use super::stream::TextSettings;
use crate::system::errno::OrRaise;
use crate::system::os::{Int, checked};
use crate::system::waiting::blocking;
use crate::text::encoding::as_encoding;

/// No request's argument is larger: its number has 14 bits for the size.
const LARGEST_ARGUMENT: usize = 1 << 14;
/// The size of an argument whose request does not give one.
const DEFAULT_ARGUMENT: usize = 256;

#[ruby_method("IO", "fileno", "to_i")]
fn fileno(_vm: &Vm, this: Io) -> i64 {
    this.descriptor().into()
}

#[ruby_method("IO", "tty?", "isatty")]
fn is_terminal(_vm: &Vm, this: Io) -> bool {
    this.stream.borrow().file().is_ok_and(IsTerminal::is_terminal)
}

#[ruby_method("IO", "autoclose?")]
fn autocloses(_vm: &Vm, this: Io) -> bool {
    !this.stream.borrow().borrowed
}

#[ruby_method("IO", "autoclose=")]
fn set_autoclose(_vm: &Vm, this: Io, autoclose: bool) {
    this.stream.borrow_mut().borrowed = !autoclose;
}

#[ruby_method("IO", "fsync")]
fn sync_to_disk(vm: &mut Vm, this: Value) -> Result<i64> {
    // SAFETY: it takes no pointer.
    Io::output_side(vm, this)?.call_blocking(vm, |descriptor| checked(unsafe { libc::fsync(descriptor) }))
}

#[ruby_method("IO", "fdatasync")]
fn sync_data_to_disk(vm: &mut Vm, this: Value) -> Result<i64> {
    // SAFETY: it takes no pointer.
    Io::output_side(vm, this)?.call_blocking(vm, |descriptor| checked(unsafe { libc::fdatasync(descriptor) }))
}

impl Io {
    /// As `with_file`, for a call that waits for something other than input or room.
    fn call_blocking(&self, vm: &mut Vm, mut call: impl FnMut(i32) -> io::Result<i32> + Send) -> Result<i64> {
        self.settle(vm)?;
        let descriptor = self.descriptor();
        blocking(vm, || call(descriptor))?.map(i64::from).map_err(|error| self.failure(vm, &error, ""))
    }
}

#[ruby_method("IO", "pos", "tell")]
fn position(vm: &mut Vm, this: Io) -> Result<i64> {
    this.call(vm, "rb_io_tell", |stream| stream.position())
}

#[primitive]
fn io_seek(vm: &mut Vm, io: Io, offset: i64, whence: Int) -> Result<i64> {
    io.call(vm, "rb_io_seek", |stream| stream.seek(offset, whence.0))
}

#[ruby_method("IO", "rewind")]
fn rewind(vm: &mut Vm, this: Io) -> Result<i64> {
    this.call(vm, "rb_io_rewind", |stream| stream.seek(0, libc::SEEK_SET).inspect(|_| stream.line_number = 0))
}

#[ruby_method("IO", "advise")]
fn advise(vm: &mut Vm, this: Value, advice: Value, offset: Option<Value>, length: Option<Value>) -> Result<()> {
    let name: Symbol = advice.as_symbol().ok_or_else(|| vm.wrong_type_error(advice, "Symbol"))?;
    let advice = match name.bytes() {
        b"normal" => libc::POSIX_FADV_NORMAL,
        b"sequential" => libc::POSIX_FADV_SEQUENTIAL,
        b"random" => libc::POSIX_FADV_RANDOM,
        b"willneed" => libc::POSIX_FADV_WILLNEED,
        b"dontneed" => libc::POSIX_FADV_DONTNEED,
        b"noreuse" => libc::POSIX_FADV_NOREUSE,
        _ => return Err(vm.not_implemented_error(format!("Unsupported advice: :{name}"))),
    };
    let mut number = |it: Option<Value>| it.and_then(Value::non_nil).map_or(Ok(0), |it| i64::from_value(vm, it));
    let (offset, length, io) = (number(offset)?, number(length)?, Io::output_side(vm, this)?);
    // SAFETY: it takes no pointer.
    match unsafe { libc::posix_fadvise(io.descriptor(), offset, length, advice) } {
        0 | libc::ENOSYS => Ok(()),
        number => Err(io.failure(vm, &io::Error::from_raw_os_error(number), "do_io_advise")),
    }
}

/// Runs `fcntl` or `ioctl` with a number, or with the bytes of a String, which grows to `size` and takes the answer.
fn control(
    vm: &mut Vm,
    io: &Io,
    argument: Option<Value>,
    size: usize,
    may_wait: bool,
    call: impl Fn(i32, usize) -> i32 + Sync,
) -> Result<i64> {
    let run = |vm: &mut Vm, word: usize| match may_wait {
        true => io.call_blocking(vm, |descriptor| checked(call(descriptor, word))),
        false => io.call(vm, "", |stream| checked(call(stream.descriptor(), word)).map(i64::from)),
    };
    let argument = argument.filter(|it| it.is_truthy()).unwrap_or(Value::fixnum(0));
    let Some(string) = argument.as_string() else {
        // Nothing is mapped at an address that fits an `int`, so a number cannot be taken for a pointer to our memory.
        let number = if argument == Value::TRUE { 1 } else { Int::from_value(vm, argument)?.0 };
        return run(vm, number as usize);
    };
    vm.check_frozen(string)?;
    let mut bytes = string.as_bytes(vm).to_vec();
    let length = bytes.len().max(size);
    bytes.resize(length + LARGEST_ARGUMENT, 0);
    let answer = run(vm, bytes.as_mut_ptr().expose_provenance())?;
    vm.check_frozen(string)?;
    string.resize(vm, 0)?;
    string.push_bytes(vm, &bytes[..length]).map(|()| answer)
}

#[ruby_method("IO", "fcntl")]
fn file_control(vm: &mut Vm, this: Io, command: Int, argument: Option<Value>) -> Result<i64> {
    let may_wait = matches!(command.0, libc::F_SETLKW | libc::F_OFD_SETLKW);
    // SAFETY: the word is a small number, or points to more bytes than any command uses.
    let call = |descriptor, word: usize| unsafe { libc::fcntl(descriptor, command.0, word) };
    control(vm, &this, argument, size_of::<libc::flock>(), may_wait, call)
}

#[ruby_method("IO", "ioctl")]
fn device_control(vm: &mut Vm, this: Io, request: i64, argument: Option<Value>) -> Result<i64> {
    let size = ((request as usize >> 16) % LARGEST_ARGUMENT).max(DEFAULT_ARGUMENT);
    // SAFETY: the word is a small number, or points to more bytes than any request uses.
    control(vm, &this, argument, size, true, |descriptor, word| unsafe { libc::ioctl(descriptor, request as _, word) })
}

/// Tells the stream how `startup/io/mode.rb` has set its text up.
#[primitive]
fn io_set_text(vm: &mut Vm, io: Value, external: Value, decodes: bool, encodes: bool) -> Result<()> {
    let settings = TextSettings { external: as_encoding(vm, external), decodes, encodes };
    Io::allocated(vm, io)?.stream.borrow_mut().text = settings;
    Ok(())
}

#[primitive]
fn io_is_readable(_vm: &Vm, io: Io) -> bool {
    io.stream.borrow().readable
}

#[primitive]
fn io_is_writable(_vm: &Vm, io: Io) -> bool {
    io.stream.borrow().writable
}

/// False if the lock is held and the operation does not wait.
#[ruby_method("File", "flock")]
fn lock(vm: &mut Vm, this: Io, operation: Int) -> Result<Value> {
    this.settle(vm)?;
    let descriptor = this.descriptor();
    // SAFETY: `flock` takes no pointer.
    let lock = |operation| checked(unsafe { libc::flock(descriptor, operation) }).map(|_| Value::fixnum(0));
    match lock(operation.0 | libc::LOCK_NB) {
        Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(this.failure(vm, &error, "rb_file_flock")),
        Err(_) if operation.0 & libc::LOCK_NB != 0 => Ok(Value::FALSE),
        Err(_) => blocking(vm, || lock(operation.0).map(drop))?.map(|()| Value::fixnum(0)).or_raise(vm),
        Ok(locked) => Ok(locked),
    }
}
