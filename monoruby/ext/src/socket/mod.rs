//! The system calls behind `socket.so`, whose classes are in `startup/deferred/socket/`.
//!
//! Addresses cross as packed Strings. A failed call gives the negated `errno`, since Ruby knows what to say about it.
//! Every socket that is made here is non-blocking.

mod connections;
mod constants;
mod messages;
mod resolver;

use std::{io, mem};

use libc::{sockaddr, sockaddr_storage, socklen_t};
use monoruby_core::system::io::Io;
use monoruby_core::system::os::{define_numbers, retry};
use monoruby_vm::{Encoding, FromValue, IntoResult, RString, Result, Value, Vm, library};

library!("socket", define);

fn define(vm: &mut Vm) -> Result<()> {
    let basic = vm.define_class("BasicSocket", vm.class_named("IO").unwrap_or(vm.classes.object));
    let socket = vm.define_class("Socket", basic);
    let module = vm.define_module("Socket::Constants");
    for owner in [socket, module] {
        define_numbers(vm, owner, constants::FROM_LIBC);
        for &(name, number) in constants::OTHERS {
            vm.define_constant(owner, name, Value::fixnum(number));
        }
    }
    Ok(())
}

/// A socket address of any family, aligned as C needs it.
#[derive(Clone, Copy)]
struct Address {
    storage: sockaddr_storage,
    length: socklen_t,
}

impl Address {
    /// Room for the kernel to fill in.
    fn blank() -> Address {
        // SAFETY: zeroes are a valid `sockaddr_storage`.
        Address { storage: unsafe { mem::zeroed() }, length: size_of::<sockaddr_storage>() as socklen_t }
    }

    fn from_bytes(bytes: &[u8]) -> Option<Address> {
        let mut address = Address::blank();
        address.room().get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(Address { length: bytes.len() as socklen_t, ..address })
    }

    fn room(&mut self) -> &mut [u8] {
        // SAFETY: the storage is plain bytes, all initialised.
        unsafe { std::slice::from_raw_parts_mut((&raw mut self.storage).cast(), size_of::<sockaddr_storage>()) }
    }

    fn as_ptr(&self) -> *const sockaddr {
        (&raw const self.storage).cast()
    }

    fn as_mut_ptr(&mut self) -> *mut sockaddr {
        (&raw mut self.storage).cast()
    }

    fn to_value(mut self, vm: &mut Vm) -> Result<Value> {
        let length = (self.length as usize).min(size_of::<sockaddr_storage>());
        binary(vm, &self.room()[..length])
    }
}

impl FromValue for Address {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Address> {
        let string = RString::from_value(vm, value)?;
        Address::from_bytes(string.as_bytes(vm)).ok_or_else(|| vm.argument_error("too long sockaddr"))
    }
}

fn binary(vm: &mut Vm, bytes: &[u8]) -> Result<Value> {
    RString::from_bytes(vm, bytes, Encoding::BINARY).map(RString::value)
}

/// What `answer` makes of a success, or the negated `errno`.
fn or_errno<T, R: IntoResult>(
    vm: &mut Vm,
    outcome: io::Result<T>,
    answer: impl FnOnce(&mut Vm, T) -> R,
) -> Result<Value> {
    match outcome {
        Ok(success) => answer(vm, success).into_result(vm),
        Err(error) => Ok(Value::fixnum((-error.raw_os_error().unwrap_or(libc::EINVAL)).into())),
    }
}

/// Makes a call on the socket, and with `waits` repeats it until it would not block.
fn transfer<T>(
    vm: &mut Vm,
    socket: &Io,
    events: i16,
    waits: bool,
    mut call: impl FnMut(i32) -> io::Result<T>,
) -> Result<io::Result<T>> {
    if waits { socket.when_ready(vm, events, call) } else { retry(vm, || call(socket.descriptor())) }
}
