//! The memory behind IO::Buffer, whose rules are in `startup/deferred/io_buffer/`.
//!
//! Memory is a String or a mapping. Every access is checked against its present size, so a stale buffer can only raise.

use std::fs::File;
use std::os::fd::BorrowedFd;
use std::ptr::null_mut;

use monoruby_vm::{Encoding, FromValue, Native, NativeData, RString, Result, Symbol, Value, Vm, primitive};
use num_traits::ToPrimitive;

use crate::system::errno::{OrRaise, os_error};
use crate::system::os::Int;

/// Empty once it is unmapped.
struct Mapping {
    start: *mut u8,
    length: usize,
    writable: bool,
    /// The file, and the offset in it.
    source: Option<(File, u64)>,
}

impl NativeData for Mapping {}

impl Mapping {
    /// Touching a page that a file has since lost would kill the process.
    fn is_backed_up_to(&self, end: usize) -> bool {
        let holds = |(file, offset): &(File, u64)| file.metadata().is_ok_and(|it| offset + end as u64 <= it.len());
        self.source.as_ref().is_none_or(holds)
    }

    fn unmap(&mut self) {
        self.source = None;
        if self.length > 0 {
            // SAFETY: the pages are this mapping's, and no access outlasts a primitive.
            unsafe { libc::munmap(self.start.cast(), std::mem::take(&mut self.length)) };
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.unmap();
    }
}

/// A descriptor of -1 maps fresh pages.
#[primitive]
fn buffer_map(
    vm: &mut Vm,
    descriptor: Int,
    length: i64,
    offset: i64,
    writable: bool,
    shared: bool,
) -> Result<Native<Mapping>> {
    let access = libc::PROT_READ | if writable { libc::PROT_WRITE } else { 0 };
    let sharing = if shared { libc::MAP_SHARED } else { libc::MAP_PRIVATE };
    let flags = sharing | if descriptor.0 < 0 { libc::MAP_ANONYMOUS } else { 0 };
    // SAFETY: the kernel picks an address that is not in use.
    let start = unsafe { libc::mmap(null_mut(), length as usize, access, flags, descriptor.0, offset) };
    if start == libc::MAP_FAILED {
        return Err(os_error(vm, &std::io::Error::last_os_error(), "", "io_buffer_map_file:mmap"));
    }
    let mut mapping = Mapping { start: start.cast(), length: length as usize, writable, source: None };
    if descriptor.0 >= 0 {
        // SAFETY: the descriptor has just been mapped, so it is open.
        let file = unsafe { BorrowedFd::borrow_raw(descriptor.0) }.try_clone_to_owned().or_raise(vm)?;
        mapping.source = Some((file.into(), offset as u64));
    }
    vm.heap.note_external(mapping.length);
    Ok(Native::new(vm, vm.classes.object, mapping))
}

#[primitive]
fn buffer_release(vm: &mut Vm, memory: Value) {
    if let Some(mapping) = memory.as_native::<Mapping>() {
        mapping.get_mut(vm).unmap();
    }
}

#[primitive]
fn buffer_lock_string(vm: &mut Vm, string: RString) -> Result<()> {
    if string.is_locked() {
        return Err(vm.runtime_error("temporal locking already locked string"));
    }
    if !string.value().is_frozen() {
        vm.check_frozen(string)?;
        string.set_locked(true);
    }
    Ok(())
}

#[primitive]
fn buffer_unlock_string(_vm: &Vm, string: RString) {
    string.set_locked(false);
}

#[primitive]
fn buffer_page_size(_vm: &Vm) -> i64 {
    // SAFETY: it takes no pointer.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) }
}

fn contents(vm: &Vm, memory: Value) -> &[u8] {
    match memory.as_native::<Mapping>().map(|it| it.get(vm)) {
        // SAFETY: the pages stay mapped while the VM is borrowed.
        Some(mapping) => unsafe { std::slice::from_raw_parts(mapping.start, mapping.length) },
        None => memory.as_string().map_or(&[], |string| string.as_bytes(vm)),
    }
}

fn checked_range(vm: &mut Vm, memory: Value, offset: i64, length: usize) -> Result<std::ops::Range<usize>> {
    let end = (offset as usize).checked_add(length).filter(|&end| end <= contents(vm, memory).len());
    let end = end.filter(|&end| memory.as_native::<Mapping>().is_none_or(|it| it.get(vm).is_backed_up_to(end)));
    end.map(|end| offset as usize..end).ok_or_else(|| {
        let class = vm.class_named("IO::Buffer::InvalidatedError").unwrap_or(vm.classes.runtime_error);
        vm.error(class, "Buffer has been invalidated!")
    })
}

fn part_mut(vm: &mut Vm, memory: Value, offset: i64, length: usize) -> Result<&mut [u8]> {
    let range = checked_range(vm, memory, offset, length)?;
    let Some(mapping) = memory.as_native::<Mapping>() else {
        let string = RString::from_value(vm, memory)?;
        if !string.is_locked() || memory.is_frozen() {
            vm.check_frozen(string)?;
        }
        return Ok(&mut string.as_bytes_mut(vm)?[range]);
    };
    if !mapping.get(vm).writable {
        return Err(vm.runtime_error("Buffer is not writable!"));
    }
    let mapping = mapping.get_mut(vm);
    // SAFETY: the pages are writable, and stay mapped while the VM is borrowed.
    Ok(&mut unsafe { std::slice::from_raw_parts_mut(mapping.start, mapping.length) }[range])
}

#[primitive]
fn buffer_size(vm: &Vm, memory: Value) -> usize {
    contents(vm, memory).len()
}

#[primitive]
fn buffer_address(vm: &Vm, memory: Value) -> usize {
    contents(vm, memory).as_ptr().addr()
}

#[primitive]
fn buffer_read(vm: &mut Vm, memory: Value, offset: i64, length: i64) -> Result<RString> {
    let range = checked_range(vm, memory, offset, length as usize)?;
    let bytes = contents(vm, memory)[range].to_vec();
    RString::from_bytes(vm, &bytes, Encoding::BINARY)
}

#[primitive]
fn buffer_write(vm: &mut Vm, memory: Value, offset: i64, source: RString, from: i64, length: i64) -> Result<i64> {
    let range = checked_range(vm, source.value(), from, length as usize)?;
    let bytes = source.as_bytes(vm)[range].to_vec();
    part_mut(vm, memory, offset, bytes.len())?.copy_from_slice(&bytes);
    Ok(length)
}

/// Combines each byte with the next of `mask`, which repeats. The operator is `&`, `|` or `^`, or `=` to store it.
#[primitive]
fn buffer_combine(vm: &mut Vm, memory: Value, offset: i64, length: i64, operator: Symbol, mask: RString) -> Result<()> {
    let mask = mask.as_bytes(vm).to_vec();
    let pairs = part_mut(vm, memory, offset, length as usize)?.iter_mut().zip(mask.iter().cycle());
    match operator.bytes() {
        b"&" => pairs.for_each(|(byte, mask)| *byte &= mask),
        b"|" => pairs.for_each(|(byte, mask)| *byte |= mask),
        b"^" => pairs.for_each(|(byte, mask)| *byte ^= mask),
        _ => pairs.for_each(|(byte, mask)| *byte = *mask),
    }
    Ok(())
}

/// A name such as `:u32`: `u`, `s` or `f`, in capitals for big-endian, and then the bits.
struct NumberType {
    letter: u8,
    size: usize,
    is_big_endian: bool,
}

impl FromValue for NumberType {
    fn from_value(vm: &mut Vm, value: Value) -> Result<NumberType> {
        let name = value.as_symbol().ok_or_else(|| vm.wrong_type_error(value, "symbol"))?.bytes();
        let size = match name {
            b"U8" | b"S8" => 1,
            [b'u' | b'U' | b's' | b'S', b'1', b'6'] => 2,
            [b'u' | b'U' | b's' | b'S' | b'f' | b'F', b'3', b'2'] => 4,
            [b'u' | b'U' | b's' | b'S' | b'f' | b'F', b'6', b'4'] => 8,
            [b'u' | b'U' | b's' | b'S', b'1', b'2', b'8'] => 16,
            _ => return Err(vm.argument_error("Invalid type name!")),
        };
        Ok(NumberType { letter: name[0].to_ascii_lowercase(), size, is_big_endian: name[0].is_ascii_uppercase() })
    }
}

#[primitive]
fn buffer_type_size(_vm: &Vm, kind: NumberType) -> usize {
    kind.size
}

#[primitive]
fn buffer_load(vm: &mut Vm, memory: Value, offset: i64, kind: NumberType) -> Result<Value> {
    let (range, mut bytes) = (checked_range(vm, memory, offset, kind.size)?, [0; 16]);
    bytes[..kind.size].copy_from_slice(&contents(vm, memory)[range]);
    if kind.is_big_endian {
        bytes[..kind.size].reverse();
    }
    let (bits, unused) = (u128::from_le_bytes(bytes), 128 - 8 * kind.size);
    let signed = (bits << unused) as i128 >> unused;
    Ok(match (kind.letter, kind.size) {
        (b'f', 4) => vm.float(f32::from_bits(bits as u32).into()),
        (b'f', _) => vm.float(f64::from_bits(bits as u64)),
        (b's', 16) => vm.big_integer(signed.into()),
        (b's', _) => vm.integer(signed as i64),
        _ if bits <= i64::MAX as u128 => vm.integer(bits as i64),
        _ => vm.big_integer(bits.into()),
    })
}

#[primitive]
fn buffer_store(vm: &mut Vm, memory: Value, offset: i64, kind: NumberType, number: Value) -> Result<()> {
    let bits: u128 = match (kind.letter, kind.size) {
        (b'f', 4) => (f64::from_value(vm, number)? as f32).to_bits().into(),
        (b'f', _) => f64::from_value(vm, number)?.to_bits().into(),
        (_, 8 | 16) if number.as_bignum(vm).is_some() => {
            let bits = number.as_bignum(vm).and_then(|it| it.to_u128().or(it.to_i128().map(|it| it as u128)));
            bits.filter(|&it| kind.size == 16 || it <= u64::MAX.into() || i64::try_from(it as i128).is_ok())
                .ok_or_else(|| vm.range_error(format!("bignum too big to convert into {} bits", 8 * kind.size)))?
        }
        _ => i64::from_value(vm, number)? as u128,
    };
    let target = part_mut(vm, memory, offset, kind.size)?;
    target.copy_from_slice(&bits.to_le_bytes()[..kind.size]);
    if kind.is_big_endian {
        target.reverse();
    }
    Ok(())
}
