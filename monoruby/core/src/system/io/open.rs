//! Giving an IO a descriptor, and taking it away.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::FromRawFd;

use monoruby_vm::heap::Collection;
use monoruby_vm::{Array, Conversion, Native, Result, Value, Vm, primitive, ruby_method, sym};

use super::stream::Stream;
use super::{Handle, Io};
use crate::system::errno::OrRaise;
use crate::system::os::{FilePath, Int, c_string, checked};

/// `fcntl`, for the commands whose argument is a number.
pub fn control(descriptor: i32, command: i32, argument: i32) -> io::Result<i32> {
    use libc::{F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_GETFL, F_GETPIPE_SZ, F_SETFD, F_SETFL, F_SETPIPE_SZ};
    if ![F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_GETFL, F_GETPIPE_SZ, F_SETFD, F_SETFL, F_SETPIPE_SZ].contains(&command) {
        return Err(io::Error::from_raw_os_error(libc::EINVAL));
    }
    // SAFETY: none of these commands takes a pointer.
    checked(unsafe { libc::fcntl(descriptor, command, argument) })
}

#[primitive]
fn io_fcntl(vm: &mut Vm, descriptor: Int, command: Int, argument: Int) -> Result<i64> {
    control(descriptor.0, command.0, argument.0).map(i64::from).or_raise(vm)
}

/// A copy of a descriptor, numbered `least` or more.
#[primitive]
fn io_duplicate(vm: &mut Vm, descriptor: Int, least: Int) -> Result<i64> {
    io_fcntl(vm, descriptor, Int(libc::F_DUPFD_CLOEXEC), least)
}

const TO_IO: Conversion<Value> =
    Conversion { class: "IO", method: || sym!("to_io"), cast: |value| super::is_io(value).then_some(value) };

#[primitive]
fn io_convert(vm: &mut Vm, value: Value) -> Result<Value> {
    vm.convert(value, TO_IO)
}

#[ruby_method("IO", "try_convert", singleton)]
fn try_convert(vm: &mut Vm, _this: Value, value: Value) -> Result<Option<Value>> {
    vm.try_convert(value, TO_IO)
}

#[primitive]
fn io_open(vm: &mut Vm, path: FilePath, flags: Int, permissions: Int) -> Result<i64> {
    // SAFETY: the path is a C string.
    let open =
        |path: &_| checked(unsafe { libc::open(c_string(path)?.as_ptr(), flags.0 | libc::O_CLOEXEC, permissions.0) });
    match open(&path.0) {
        Ok(descriptor) => return Ok(descriptor.into()),
        // Unreachable files may be holding the descriptors.
        Err(error) if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) => {
            vm.collect(Collection::Major)
        }
        Err(_) => {}
    }
    path.call(vm, "rb_sysopen", open).map(i64::from)
}

#[primitive]
fn io_pipe(vm: &mut Vm) -> Result<Array> {
    let (reader, writer) = io::pipe().or_raise(vm)?;
    let ends: [std::os::fd::OwnedFd; 2] = [reader.into(), writer.into()];
    Ok(Array::of(vm, ends.map(|end| Value::fixnum(std::os::fd::IntoRawFd::into_raw_fd(end).into()))))
}

/// Makes `io` the owner of an open descriptor.
#[primitive]
fn io_attach(vm: &mut Vm, io: Native<Handle>, descriptor: Int, readable: bool, writable: bool) -> Result<()> {
    control(descriptor.0, libc::F_GETFD, 0).or_raise(vm)?;
    // SAFETY: the descriptor is open. As in C, a program that gives it two owners gets EBADF from the second, since
    // streams close their descriptors themselves.
    let file = unsafe { File::from_raw_fd(descriptor.0) };
    let mut stream = Stream::default();
    (stream.readable, stream.writable, stream.sync) = (readable, writable, descriptor.0 == 2);
    stream.interactive = writable && file.is_terminal();
    stream.file = Some(file);
    io.get_mut(vm).0 = Some(stream.share());
    Ok(())
}

/// Points `io`'s descriptor at what `other`'s refers to.
#[primitive]
fn io_redirect(vm: &mut Vm, io: Io, other: Io) -> Result<()> {
    for side in [&io, &other] {
        side.flush(vm)?;
        side.stream.borrow_mut().unread_ahead();
    }
    let (target, source) = (io.descriptor(), other.descriptor());
    if target != source {
        // SAFETY: both descriptors are open, and the target stays so.
        checked(unsafe { libc::dup3(source, target, if target > 2 { libc::O_CLOEXEC } else { 0 }) }).or_raise(vm)?;
        let (mut stream, other) = (io.stream.borrow_mut(), other.stream.borrow());
        (stream.readable, stream.writable, stream.interactive) = (other.readable, other.writable, other.interactive);
        let stale = stream.input().len();
        stream.consume(stale);
    }
    Ok(())
}

#[primitive]
fn io_close(vm: &mut Vm, io: Value) -> Result<()> {
    Io::initialized(vm, io)?.call(vm, "fptr_finalize_flush", Stream::close)
}

#[primitive]
fn io_is_closed(vm: &mut Vm, io: Value) -> Result<bool> {
    Ok(Io::initialized(vm, io)?.descriptor() < 0)
}
