//! `sendmsg` and `recvmsg`, which serve for every kind of `send` and `recv`.
//!
//! Control messages cross as one Array, with a level, a type and a String for each.

use std::mem;

use libc::{cmsghdr, iovec, msghdr};
use monoruby_core::system::io::Io;
use monoruby_core::system::os::{Int, checked};
use monoruby_vm::{Array, FromValue, RString, Result, Value, Vm, primitive};

use super::{Address, binary, or_errno, transfer};

/// A control message starts with its length in a word, then its level and its type. It is padded to whole words.
const WORD: usize = size_of::<usize>();
const HEADER: usize = size_of::<cmsghdr>();

fn header(data: &mut iovec, controls: &mut [u8], address: Option<&mut Address>) -> msghdr {
    // SAFETY: zeroes are a valid `msghdr`.
    let mut header: msghdr = unsafe { mem::zeroed() };
    (header.msg_iov, header.msg_iovlen) = (data, 1);
    if !controls.is_empty() {
        (header.msg_control, header.msg_controllen) = (controls.as_mut_ptr().cast(), controls.len());
    }
    if let Some(address) = address {
        (header.msg_name, header.msg_namelen) = (address.as_mut_ptr().cast(), address.length);
    }
    header
}

fn pack_controls(vm: &mut Vm, controls: Array) -> Result<Vec<u8>> {
    let mut packed = Vec::new();
    for at in (0..controls.len() as i64).step_by(3) {
        let (level, kind) = (Int::from_value(vm, controls.at(at))?, Int::from_value(vm, controls.at(at + 1))?);
        let data = RString::from_value(vm, controls.at(at + 2))?;
        packed.extend((HEADER + data.len()).to_ne_bytes());
        packed.extend([level.0, kind.0].into_iter().flat_map(i32::to_ne_bytes));
        packed.extend(data.as_bytes(vm));
        packed.resize(packed.len().next_multiple_of(WORD), 0);
    }
    Ok(packed)
}

fn unpack_controls(vm: &mut Vm, mut packed: &[u8]) -> Result<Array> {
    let controls = Array::new(vm);
    while let Some((length, rest)) = packed.split_first_chunk()
        && let length = usize::from_ne_bytes(*length).min(packed.len())
        && let Some(data) = packed.get(HEADER..length)
    {
        for number in &rest.as_chunks().0[..2] {
            controls.push(vm, Value::fixnum(i32::from_ne_bytes(*number).into()))?;
        }
        let data = binary(vm, data)?;
        controls.push(vm, data)?;
        packed = packed.get(length.next_multiple_of(WORD)..).unwrap_or_default();
    }
    Ok(controls)
}

/// The number of bytes sent. `target` may be nil.
#[primitive]
fn socket_send(
    vm: &mut Vm,
    text: RString,
    flags: Int,
    target: Value,
    controls: Array,
    socket: Value,
    waits: bool,
) -> Result<Value> {
    let mut target = target.non_nil().map(|target| Address::from_value(vm, target)).transpose()?;
    // A copy, since other threads may change the String during a wait.
    let (mut controls, mut bytes) = (pack_controls(vm, controls)?, text.as_bytes(vm).to_vec());
    let socket = Io::from_value(vm, socket)?;
    socket.with_file(vm, |_| Ok(()))?;
    let flags = flags.0 | if waits { 0 } else { libc::MSG_DONTWAIT };
    let outcome = transfer(vm, &socket, libc::POLLOUT, waits, |descriptor| {
        let mut data = iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
        // SAFETY: each part of the header is a buffer with its length, and they outlive the call.
        checked(unsafe { libc::sendmsg(descriptor, &header(&mut data, &mut controls, target.as_mut()), flags) })
    })?;
    or_errno(vm, outcome, |_, count| count as usize)
}

/// The data, the sender's address, the flags and the control messages.
#[primitive]
fn socket_receive(vm: &mut Vm, most: i64, flags: Int, control_room: Int, socket: Io, waits: bool) -> Result<Value> {
    if socket.has_buffered_input() {
        return Err(vm.io_error("recv for buffered IO"));
    }
    let most = usize::try_from(most).map_err(|_| vm.argument_error("negative string size (or size too big)"))?;
    let (mut bytes, mut controls) = (Vec::<u8>::new(), vec![0; control_room.0.clamp(0, 1 << 20) as usize]);
    bytes.try_reserve_exact(most).map_err(|_| vm.no_memory_error())?;
    let flags = flags.0 | libc::MSG_CMSG_CLOEXEC | if waits { 0 } else { libc::MSG_DONTWAIT };
    let outcome = transfer(vm, &socket, libc::POLLIN, waits, |descriptor| {
        let (mut data, mut sender) = (iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: most }, Address::blank());
        let mut header = header(&mut data, &mut controls, Some(&mut sender));
        // SAFETY: each part of the header is a buffer with its length. The call fills as many bytes as it reports,
        // unless MSG_TRUNC tells it to count them without copying, so for that they are cleared first.
        unsafe {
            if flags & libc::MSG_TRUNC != 0 {
                bytes.as_mut_ptr().write_bytes(0, most);
            }
            let count = checked(libc::recvmsg(descriptor, &mut header, flags))? as usize;
            bytes.set_len(count.min(most));
        }
        controls.truncate(header.msg_controllen);
        Ok((Address { length: header.msg_namelen, ..sender }, header.msg_flags & !libc::MSG_CMSG_CLOEXEC))
    })?;
    or_errno(vm, outcome, |vm, (sender, flags)| {
        let (data, sender, controls) = (binary(vm, &bytes)?, sender.to_value(vm)?, unpack_controls(vm, &controls)?);
        Ok(Array::of(vm, [data, sender, Value::fixnum(flags.into()), controls.value()]))
    })
}
