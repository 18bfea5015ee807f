//! An open IO's position, state and readiness.

use std::io::{IsTerminal, SeekFrom};
use std::time::{Duration, Instant};

use monoruby_vm::{Array, FromValue, Result, Value, Vm, primitive, ruby_method};

use super::Io;
use super::stream::{Stream, request, wait};
use crate::system::errno::OrRaise;
use crate::system::os::{Int, checked, retry};

#[ruby_method("IO", "fileno", "to_i")]
fn fileno(_vm: &Vm, this: Io) -> i64 {
    this.descriptor().into()
}

#[ruby_method("IO", "tty?", "isatty")]
fn is_terminal(vm: &mut Vm, this: Io) -> Result<bool> {
    this.call(vm, "", |stream| Ok(stream.file()?.is_terminal()))
}

#[ruby_method("IO", "autoclose?")]
fn autocloses(_vm: &Vm, this: Io) -> bool {
    !this.stream.borrow().borrowed
}

#[ruby_method("IO", "autoclose=")]
fn set_autoclose(_vm: &Vm, this: Io, autoclose: bool) {
    this.stream.borrow_mut().borrowed = !autoclose;
}

#[ruby_method("IO", "fsync", "fdatasync")]
fn sync_to_disk(vm: &mut Vm, this: Io) -> Result<i64> {
    this.with_file(vm, |file| file.sync_all()).map(|()| 0)
}

#[ruby_method("IO", "pos", "tell")]
fn position(vm: &mut Vm, this: Io) -> Result<i64> {
    this.call(vm, "", Stream::position)
}

#[primitive]
fn io_seek(vm: &mut Vm, io: Io, offset: i64, whence: Int) -> Result<i64> {
    let target = match whence.0 {
        libc::SEEK_SET if offset >= 0 => Ok(SeekFrom::Start(offset as u64)),
        libc::SEEK_CUR => Ok(SeekFrom::Current(offset)),
        libc::SEEK_END => Ok(SeekFrom::End(offset)),
        _ => Err(libc::EINVAL),
    };
    io.call(vm, "rb_io_seek", |stream| Ok(stream.seek(target.map_err(std::io::Error::from_raw_os_error)?)? as i64))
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
    let descriptor = this.descriptor();
    // SAFETY: `flock` takes no pointer.
    this.with_file(vm, |_| match checked(unsafe { libc::flock(descriptor, operation.0) }) {
        Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => Ok(Value::FALSE),
        result => result.map(|_| Value::fixnum(0)),
    })
}

/// Waits until any of `ios` is ready for its entry in `events`, and gives the events that each is ready for.
#[primitive]
fn io_poll(vm: &mut Vm, ios: Array, events: Array, seconds: f64) -> Result<Array> {
    let (mut requests, mut buffered) = (Vec::new(), Vec::new());
    for (io, events) in ios.iter().zip(events.iter()) {
        let (io, events) = (Io::from_value(vm, io)?, Int::from_value(vm, events)?.0 as i16);
        requests.push(request(io.descriptor(), events));
        buffered.push(if io.stream.borrow().input().is_empty() { 0 } else { events & libc::POLLIN });
    }
    let patience = if buffered.iter().any(|&events| events != 0) { 0.0 } else { seconds };
    let deadline = Duration::try_from_secs_f64(patience).ok().and_then(|time| Instant::now().checked_add(time));
    let milliseconds =
        |deadline: Instant| deadline.saturating_duration_since(Instant::now()).as_micros().div_ceil(1000);
    retry(vm, || wait(&mut requests, deadline.map_or(-1, |it| milliseconds(it).try_into().unwrap_or(i32::MAX))))?
        .or_raise(vm)?;
    let ready = Array::new(vm);
    for (request, buffered) in requests.iter().zip(buffered) {
        // At the end of a pipe, a read or a write returns at once.
        let ended =
            if request.revents & (libc::POLLHUP | libc::POLLERR) != 0 { libc::POLLIN | libc::POLLOUT } else { 0 };
        ready.push(vm, Value::fixnum(((request.revents | buffered | ended) & request.events).into()))?;
    }
    Ok(ready)
}
