//! Making, naming, connecting and configuring sockets.

use libc::{SOCK_CLOEXEC, SOCK_NONBLOCK, socklen_t};
use monoruby_core::system::io::{Io, is_nonblocking, set_nonblocking};
use monoruby_core::system::os::{Int, checked, with_descriptors};
use monoruby_core::system::waiting::blocking;
use monoruby_vm::{Array, RString, Result, Value, Vm, primitive};

use super::{Address, binary, or_errno, transfer};

const CREATION_FLAGS: i32 = SOCK_CLOEXEC | SOCK_NONBLOCK;

fn number(_vm: &mut Vm, number: i32) -> i64 {
    number.into()
}

#[primitive]
fn socket_open(vm: &mut Vm, family: Int, kind: Int, protocol: Int) -> Result<Value> {
    // SAFETY: it takes no pointer.
    let opened =
        with_descriptors(vm, |_| Ok(checked(unsafe { libc::socket(family.0, kind.0 | CREATION_FLAGS, protocol.0) })))?;
    or_errno(vm, opened, number)
}

#[primitive]
fn socket_open_pair(vm: &mut Vm, family: Int, kind: Int, protocol: Int) -> Result<Value> {
    let mut ends = [0; 2];
    let opened = with_descriptors(vm, |_| {
        // SAFETY: the call fills in two descriptors.
        Ok(checked(unsafe { libc::socketpair(family.0, kind.0 | CREATION_FLAGS, protocol.0, ends.as_mut_ptr()) }))
    })?;
    or_errno(vm, opened, |vm, _| Array::of(vm, ends.map(|end| Value::fixnum(end.into()))))
}

#[primitive]
fn socket_bind(vm: &mut Vm, address: Address, socket: Io) -> Result<Value> {
    // SAFETY: the address has that many bytes.
    or_errno(vm, checked(unsafe { libc::bind(socket.descriptor(), address.as_ptr(), address.length) }), number)
}

#[primitive]
fn socket_listen(vm: &mut Vm, backlog: Int, socket: Io) -> Result<Value> {
    // SAFETY: it takes no pointer.
    or_errno(vm, checked(unsafe { libc::listen(socket.descriptor(), backlog.0) }), number)
}

#[primitive]
fn socket_shut_down(vm: &mut Vm, how: Int, socket: Io) -> Result<Value> {
    let descriptor = socket.with_file(vm, |_| Ok(())).map(|()| socket.descriptor())?;
    // SAFETY: it takes no pointer.
    or_errno(vm, checked(unsafe { libc::shutdown(descriptor, how.0) }), number)
}

/// Starts to connect. Only a socket that the program made blocking finishes here, and only with `waits`.
#[primitive]
fn socket_connect(vm: &mut Vm, address: Address, socket: Io, waits: bool) -> Result<Value> {
    let descriptor = socket.descriptor();
    // SAFETY: the address has that many bytes.
    let connect = || checked(unsafe { libc::connect(descriptor, address.as_ptr(), address.length) });
    let outcome = match is_nonblocking(descriptor) {
        Ok(false) if waits => blocking(vm, connect)?,
        Ok(false) => set_nonblocking(descriptor, true).and_then(|()| connect()),
        _ => connect(),
    };
    or_errno(vm, outcome, number)
}

/// The new descriptor and the peer's address.
#[primitive]
fn socket_accept(vm: &mut Vm, socket: Io, waits: bool) -> Result<Value> {
    let accept = |descriptor| {
        if !waits {
            set_nonblocking(descriptor, true)?;
        }
        let mut peer = Address::blank();
        // SAFETY: the call is told how much room the address has.
        checked(unsafe { libc::accept4(descriptor, peer.as_mut_ptr(), &mut peer.length, CREATION_FLAGS) })
            .map(|accepted| (accepted, peer))
    };
    let outcome = with_descriptors(vm, |vm| transfer(vm, &socket, libc::POLLIN, waits, accept))?;
    or_errno(vm, outcome, |vm, (accepted, peer)| {
        peer.to_value(vm).map(|peer| Array::of(vm, [Value::fixnum(accepted.into()), peer]))
    })
}

#[primitive]
fn socket_name(vm: &mut Vm, socket: Io, of_peer: bool) -> Result<Value> {
    let (get, mut address) = (if of_peer { libc::getpeername } else { libc::getsockname }, Address::blank());
    // SAFETY: the call is told how much room the address has.
    let outcome = checked(unsafe { get(socket.descriptor(), address.as_mut_ptr(), &mut address.length) });
    or_errno(vm, outcome, |vm, _| address.to_value(vm))
}

#[primitive]
fn socket_option(vm: &mut Vm, level: Int, name: Int, socket: Io) -> Result<Value> {
    let mut data = [0u8; 512];
    let mut length = data.len() as socklen_t;
    // SAFETY: the call is told how much room there is.
    let result =
        unsafe { libc::getsockopt(socket.descriptor(), level.0, name.0, data.as_mut_ptr().cast(), &mut length) };
    or_errno(vm, checked(result), |vm, _| binary(vm, &data[..data.len().min(length as usize)]))
}

#[primitive]
fn socket_set_option(vm: &mut Vm, level: Int, name: Int, data: RString, socket: Io) -> Result<Value> {
    let (bytes, length) = (data.as_bytes(vm).as_ptr(), data.len().try_into().unwrap_or(socklen_t::MAX));
    // SAFETY: the String has at least that many bytes.
    let result = unsafe { libc::setsockopt(socket.descriptor(), level.0, name.0, bytes.cast(), length) };
    or_errno(vm, checked(result), number)
}
