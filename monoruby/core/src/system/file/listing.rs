//! An open directory, for `startup/deferred/dir.rb`.

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::ptr::NonNull;

use monoruby_vm::{FromValue, Native, NativeData, RString, Result, Value, Vm, primitive};

use crate::system::errno::{os_error, path_error};
use crate::system::os::{FilePath, Int, c_string, checked, ruby_string, with_descriptors};

/// `None` once it is closed.
struct Listing(Option<NonNull<libc::DIR>>);

impl NativeData for Listing {}

impl Listing {
    fn close(&mut self) -> io::Result<()> {
        // SAFETY: the stream is open, and is forgotten here.
        self.0.take().map_or(Ok(()), |stream| checked(unsafe { libc::closedir(stream.as_ptr()) }).map(drop))
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        _ = self.close();
    }
}

/// A listing that is open. It stays so until Ruby code runs.
struct Open(*mut libc::DIR);

impl FromValue for Open {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Open> {
        let listing = value.as_native::<Listing>().ok_or_else(|| vm.io_error("closed directory"))?;
        listing.get(vm).0.map(|stream| Open(stream.as_ptr())).ok_or_else(|| vm.io_error("closed directory"))
    }
}

fn opened(stream: *mut libc::DIR) -> io::Result<Listing> {
    NonNull::new(stream).map(|stream| Listing(Some(stream))).ok_or_else(io::Error::last_os_error)
}

#[primitive]
fn dir_open(vm: &mut Vm, path: FilePath) -> Result<Native<Listing>> {
    // SAFETY: the path is a C string.
    let open = |_: &mut Vm| Ok(c_string(&path.0).and_then(|path| opened(unsafe { libc::opendir(path.as_ptr()) })));
    let listing = with_descriptors(vm, open)?;
    let listing = listing.map_err(|error| path_error(vm, &error, "dir_initialize", &path.0))?;
    Ok(Native::new(vm, vm.classes.object, listing))
}

#[primitive]
fn dir_adopt(vm: &mut Vm, descriptor: Int) -> Result<Native<Listing>> {
    // SAFETY: the call checks the descriptor.
    let listing = opened(unsafe { libc::fdopendir(descriptor.0) }).map_err(|it| os_error(vm, &it, "", "fdopendir"))?;
    Ok(Native::new(vm, vm.classes.object, listing))
}

#[primitive]
fn dir_close(vm: &mut Vm, listing: Value) -> Result<()> {
    let listing = listing.as_native::<Listing>().ok_or_else(|| vm.io_error("closed directory"))?;
    listing.get_mut(vm).close().map_err(|error| os_error(vm, &error, "", "closedir"))
}

#[primitive]
fn dir_read(vm: &mut Vm, listing: Open) -> Result<Option<RString>> {
    // SAFETY: the stream is open, and the name is copied before anything can be collected.
    let name = unsafe {
        let entry = libc::readdir(listing.0);
        (!entry.is_null()).then(|| CStr::from_ptr((&raw const (*entry).d_name).cast()).to_owned())
    };
    name.map(|name| ruby_string(vm, OsStr::from_bytes(name.as_bytes()))).transpose()
}

#[primitive]
fn dir_descriptor(_vm: &Vm, listing: Open) -> i64 {
    // SAFETY: the stream is open.
    unsafe { libc::dirfd(listing.0) }.into()
}

#[primitive]
fn dir_position(_vm: &Vm, listing: Open) -> i64 {
    // SAFETY: the stream is open.
    unsafe { libc::telldir(listing.0) }
}

/// Position 0 is the start.
#[primitive]
fn dir_seek(_vm: &Vm, position: i64, listing: Open) {
    // SAFETY: the stream is open, and the kernel checks the position.
    unsafe { libc::seekdir(listing.0, position) }
}
