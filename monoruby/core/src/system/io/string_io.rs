//! The byte operations of `startup/deferred/stringio/`, which pay no heed to encodings.

use monoruby_vm::{RString, Result, Vm, primitive};

/// How far after `start` the separator is, if it lies within `length` bytes.
#[primitive]
fn string_io_find(vm: &mut Vm, string: RString, separator: RString, start: i64, length: i64) -> Option<usize> {
    let window = string.as_bytes(vm).get(start as usize..)?.get(..length as usize)?;
    memchr::memmem::find(window, separator.as_bytes(vm))
}

/// Replaces up to `length` bytes. Zeros fill any gap before `start`.
#[primitive]
fn string_io_splice(vm: &mut Vm, string: RString, start: i64, length: i64, bytes: RString) -> Result<()> {
    vm.check_frozen(string)?;
    let bytes = if bytes == string { bytes.copy(vm) } else { bytes };
    let start = start as usize;
    if start > string.len() {
        string.resize(vm, start)?;
    }
    string.splice(vm, start..start.saturating_add(length as usize).min(string.len()), bytes)
}
