//! Zlib's checksums and streams. The classes that buffer and frame their data are in `startup/deferred/zlib/`.

mod stream;

use std::ffi::{CStr, c_uint, c_ulong};

use libz_sys as z;
use monoruby_core::system::io::{print_with, puts_with, send_text};
use monoruby_vm::{RString, Result, Value, Vm, library, primitive, ruby_method};

library!("zlib", define);

fn define(vm: &mut Vm) -> Result<()> {
    vm.define_module("Zlib");
    Ok(())
}

#[ruby_method("Zlib", "zlib_version", module_function)]
fn version(_vm: &Vm, _this: Value) -> String {
    // SAFETY: the version is a static C string.
    unsafe { CStr::from_ptr(z::zlibVersion()) }.to_string_lossy().into_owned()
}

fn checksum(step: unsafe extern "C" fn(c_ulong, *const u8, c_uint) -> c_ulong, start: i64, bytes: &[u8]) -> i64 {
    let start = c_ulong::from(start as u32);
    // SAFETY: each chunk is valid for its length, which fits the argument.
    let add = |sum, chunk: &[u8]| unsafe { step(sum, chunk.as_ptr(), chunk.len() as c_uint) };
    // The empty chunk reduces a start that is out of Adler-32's range.
    bytes.chunks(c_uint::MAX as usize).fold(add(start, &[]), add) as i64
}

#[primitive]
fn zlib_crc32(vm: &Vm, bytes: RString, start: i64) -> i64 {
    checksum(z::crc32, start, bytes.as_bytes(vm))
}

#[primitive]
fn zlib_adler32(vm: &Vm, bytes: RString, start: i64) -> i64 {
    checksum(z::adler32, start, bytes.as_bytes(vm))
}

#[ruby_method("Zlib", "crc32_combine", module_function)]
fn crc32_combine(_vm: &Vm, _this: Value, first: i64, second: i64, second_length: i64) -> i64 {
    // SAFETY: it computes with its arguments alone.
    unsafe { z::crc32_combine(first as c_ulong, second as c_ulong, second_length) as i64 }
}

#[ruby_method("Zlib", "adler32_combine", module_function)]
fn adler32_combine(_vm: &Vm, _this: Value, first: i64, second: i64, second_length: i64) -> i64 {
    // SAFETY: it computes with its arguments alone.
    unsafe { z::adler32_combine(first as c_ulong, second as c_ulong, second_length) as i64 }
}

/// Removes and returns up to `count` bytes from the front of a buffer, without moving the rest.
#[primitive]
fn zlib_take(vm: &mut Vm, buffer: RString, count: i64) -> RString {
    let count = (count as usize).min(buffer.len());
    let front = buffer.substring(vm, 0..count);
    buffer.keep_only(count..buffer.len());
    front
}

#[primitive]
fn zlib_puts(vm: &mut Vm, writer: Value, objects: &[Value]) -> Result<()> {
    puts_with(vm, writer, objects, send_text)
}

#[primitive]
fn zlib_print(vm: &mut Vm, writer: Value, objects: &[Value]) -> Result<()> {
    print_with(vm, writer, objects, send_text)
}
