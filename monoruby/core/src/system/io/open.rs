//! Giving an IO a descriptor, and taking it away.

use std::fs::File;
use std::os::fd::FromRawFd;
use std::os::unix::fs::FileTypeExt;

use monoruby_vm::{Array, Conversion, FromValue, Result, Value, Vm, primitive, ruby_method, sym};

use super::Io;
use crate::system::errno::{OrRaise, path_error};
use crate::system::os::{FilePath, Int, c_string, checked, retry, with_descriptors};
use crate::system::waiting::{blocking, is_alone, wake_waiters_on};

/// Where an error from `close` is said to come from.
pub(super) const CLOSING: &str = "fptr_finalize_flush";

/// The access mode and status flags of a descriptor.
#[primitive]
fn io_status_flags(vm: &mut Vm, descriptor: Int) -> Result<i64> {
    // SAFETY: the command takes no argument.
    checked(unsafe { libc::fcntl(descriptor.0, libc::F_GETFL) }).map(i64::from).or_raise(vm)
}

/// A copy of a descriptor, numbered `least` or more.
#[primitive]
fn io_duplicate(vm: &mut Vm, descriptor: Int, least: Int) -> Result<i64> {
    // SAFETY: the command takes a number.
    let duplicate = |_: &mut Vm| Ok(checked(unsafe { libc::fcntl(descriptor.0, libc::F_DUPFD_CLOEXEC, least.0) }));
    with_descriptors(vm, duplicate)?.map(i64::from).or_raise(vm)
}

pub(super) const TO_IO: Conversion<Value> =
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
    let open = || checked(unsafe { libc::open(c_string(&path.0)?.as_ptr(), flags.0 | libc::O_CLOEXEC, permissions.0) });
    let opened = with_descriptors(vm, |vm| {
        // A FIFO waits for its other end. Handing every other file to a helper thread would only slow it.
        let may_wait = is_alone(vm) || path.0.metadata().is_ok_and(|it| it.file_type().is_fifo());
        if may_wait { blocking(vm, open) } else { retry(vm, open) }
    })?;
    opened.map(i64::from).map_err(|error| path_error(vm, &error, "rb_sysopen", &path.0))
}

#[primitive]
fn io_pipe(vm: &mut Vm) -> Result<Array> {
    let mut ends = [0; 2];
    // SAFETY: the call fills in two descriptors.
    let pipe = |_: &mut Vm| Ok(checked(unsafe { libc::pipe2(ends.as_mut_ptr(), libc::O_CLOEXEC | libc::O_NONBLOCK) }));
    with_descriptors(vm, pipe)?.or_raise(vm)?;
    Ok(Array::of(vm, ends.map(|end| Value::fixnum(end.into()))))
}

/// Makes `io` the owner of a descriptor, which must be open.
#[primitive]
fn io_attach(vm: &mut Vm, io: Value, descriptor: Int, readable: bool, writable: bool) -> Result<()> {
    let io = Io::allocated(vm, io)?;
    if descriptor.0 < 0 {
        return Err(std::io::Error::from_raw_os_error(libc::EBADF)).or_raise(vm);
    }
    if io.descriptor() == descriptor.0 {
        io.stream.borrow_mut().borrowed = true;
    }
    io.close(vm)?;
    // SAFETY: the descriptor is open. As in C, a program that gives it two owners gets EBADF from the second, since
    // streams close their descriptors themselves.
    io.stream.borrow_mut().open(unsafe { File::from_raw_fd(descriptor.0) }, readable, writable);
    Ok(())
}

/// Points `io`'s descriptor at what `other`'s refers to.
#[primitive]
fn io_redirect(vm: &mut Vm, io: Io, other: Io) -> Result<()> {
    for side in [&io, &other] {
        side.settle(vm)?;
        side.stream.borrow_mut().unread_ahead();
    }
    let (target, source) = (Io::from_value(vm, io.object)?.descriptor(), other.descriptor());
    if target != source {
        wake_waiters_on(vm, target);
        // SAFETY: the call checks both descriptors, and the target stays open.
        checked(unsafe { libc::dup3(source, target, if target > 2 { libc::O_CLOEXEC } else { 0 }) }).or_raise(vm)?;
        let (mut stream, other) = (io.stream.borrow_mut(), other.stream.borrow());
        stream.restart(other.readable, other.writable);
        stream.line_number = other.line_number;
    }
    Ok(())
}

/// Gives `io` the class of the IO that it was reopened on. It loses any singleton methods, as in CRuby.
#[primitive]
fn io_take_class(vm: &mut Vm, io: Io, other: Io) {
    let class = vm.real_class_of(other.object);
    if let Some(object) = io.object.as_object().filter(|_| vm.class_of(io.object) != class) {
        vm.reshape(object, class, None);
    }
}

/// Takes away the right to read or to write, once a socket has shut that direction down.
#[primitive]
fn io_restrict(_vm: &Vm, io: Io, readable: bool, writable: bool) {
    let mut stream = io.stream.borrow_mut();
    stream.readable &= readable;
    stream.writable &= writable;
}

impl Io {
    /// The descriptor is closed even if the last output cannot be written.
    fn close(&self, vm: &mut Vm) -> Result<()> {
        vm.ensure(
            |vm| self.settle(vm),
            |vm| {
                if self.descriptor() >= 0 {
                    wake_waiters_on(vm, self.descriptor());
                }
                let closed = self.stream.borrow_mut().close();
                closed.map_err(|error| self.failure(vm, &error, CLOSING))
            },
        )
    }
}

#[primitive]
fn io_close(vm: &mut Vm, io: Value) -> Result<()> {
    Io::initialized(vm, io)?.close(vm)
}

#[primitive]
fn io_is_closed(vm: &mut Vm, io: Value) -> Result<bool> {
    Ok(Io::initialized(vm, io)?.descriptor() < 0)
}
