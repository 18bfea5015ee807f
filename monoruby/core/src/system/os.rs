//! What crosses between Ruby and the operating system: paths, strings and the results of system calls.

use std::ffi::{CString, OsStr, OsString};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use monoruby_vm::{Encoding, FromValue, RString, Result, Value, Vm, primitive, sym};

use super::errno::os_error;

/// A path argument: a String, or whatever has `to_path` or `to_str`. It holds no NUL.
pub struct FilePath(pub PathBuf);

impl FilePath {
    /// Runs a system call on the path, and names the path in any error.
    pub fn call<T>(&self, vm: &mut Vm, site: &str, mut call: impl FnMut(&PathBuf) -> io::Result<T>) -> Result<T> {
        retry(vm, || call(&self.0))?.map_err(|error| os_error(vm, &error, site, &self.0.to_string_lossy()))
    }
}

impl FromValue for FilePath {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        Ok(FilePath(os_string(path_string(vm, value)?, vm).into()))
    }
}

#[primitive("file_path")]
pub fn path_string(vm: &mut Vm, value: Value) -> Result<RString> {
    let named = if value.as_string().is_some() { None } else { vm.send_if_responds(value, sym!("to_path"), &[])? };
    let path = RString::from_value(vm, named.unwrap_or(value))?;
    if path.as_bytes(vm).contains(&0) {
        return Err(vm.argument_error("path name contains null byte"));
    }
    Ok(path)
}

pub fn os_string(string: RString, vm: &Vm) -> OsString {
    OsString::from_vec(string.as_bytes(vm).to_vec())
}

pub fn ruby_string(vm: &mut Vm, text: impl AsRef<OsStr>) -> Result<RString> {
    RString::from_bytes(vm, text.as_ref().as_bytes(), Encoding::UTF_8)
}

pub fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}

/// Reads `errno` if a C function returned -1.
pub fn checked<T: From<i8> + PartialEq>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Repeats a call that signals interrupt, running their handlers in between. The outer error is a handler's.
pub fn retry<T>(vm: &mut Vm, mut call: impl FnMut() -> io::Result<T>) -> Result<io::Result<T>> {
    loop {
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => vm.poll()?,
            result => return Ok(result),
        }
    }
}
