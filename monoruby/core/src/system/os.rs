//! What crosses between Ruby and the operating system: paths, strings and the results of system calls.

use std::ffi::{CString, OsStr, OsString};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};
use std::sync::RwLock;

use monoruby_vm::heap::Collection;
use monoruby_vm::{Array, Class, FromValue, RString, Result, Symbol, Value, Vm, primitive, sym};

use super::errno::path_error;
use crate::text::encoding::{default_external, encoding_error};

/// A path argument: a String, or whatever has `to_path` or `to_str`. It holds no NUL.
pub struct FilePath(pub PathBuf);

impl FilePath {
    /// Runs a system call on the path, and names the path in any error.
    pub fn call<T>(&self, vm: &mut Vm, site: &str, mut call: impl FnMut(&PathBuf) -> io::Result<T>) -> Result<T> {
        retry(vm, || call(&self.0))?.map_err(|error| path_error(vm, &error, site, &self.0))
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
    if !path.encoding().is_ascii_compatible() {
        let message =
            format!("path name must be ASCII-compatible ({}): {}", path.encoding().name(), vm.inspect(path.value())?);
        return Err(encoding_error(vm, "CompatibilityError", message));
    }
    if path.as_bytes(vm).contains(&0) {
        return Err(vm.argument_error("path name contains null byte"));
    }
    Ok(path)
}

/// Resolves each `.` and `..` of an absolute path, without looking at the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

pub fn os_string(string: RString, vm: &Vm) -> OsString {
    OsString::from_vec(string.as_bytes(vm).to_vec())
}

pub fn ruby_string(vm: &mut Vm, text: impl AsRef<OsStr>) -> Result<RString> {
    let encoding = default_external(vm);
    RString::from_bytes(vm, text.as_ref().as_bytes(), encoding)
}

pub fn ruby_strings(vm: &mut Vm, texts: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Array> {
    let strings = Array::new(vm);
    for text in texts {
        let string = ruby_string(vm, text)?;
        strings.push(vm, string.value())?;
    }
    Ok(strings)
}

/// The names and values of some of the C library's constants, for [`define_numbers`].
#[macro_export]
macro_rules! libc_numbers {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name as i32)),*] };
}

pub fn define_numbers(vm: &mut Vm, module: Class, numbers: &[(&str, i32)]) {
    numbers.iter().for_each(|&(name, number)| vm.define_constant(module, name, Value::fixnum(number.into())));
}

/// For startup methods that take a splat because their arguments shift.
#[primitive]
fn check_argument_count(vm: &mut Vm, given: i64, least: i64, most: i64) -> Result<()> {
    vm.check_arity(given as usize, least as usize, Some(most as usize))
}

/// An option that must be true or false.
#[primitive]
fn check_boolean(vm: &mut Vm, name: Symbol, value: Value) -> Result<Value> {
    if value == Value::TRUE || value == Value::FALSE {
        return Ok(value);
    }
    let shown = vm.inspect(value)?;
    Err(vm.argument_error(format!("expected true or false as {name}: {shown}")))
}

/// An argument that must fit a C `int`.
#[derive(Clone, Copy)]
pub struct Int(pub i32);

impl FromValue for Int {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let number = i64::from_value(vm, value)?;
        let size = if number < 0 { "small" } else { "big" };
        number
            .try_into()
            .map(Int)
            .map_err(|_| vm.range_error(format!("integer {number} too {size} to convert to 'int'")))
    }
}

pub fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}

/// Reads `errno` if a C function returned -1.
pub fn checked<T: From<i8> + PartialEq>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Runs a call that makes descriptors, and again after a collection if there are none: garbage may be holding them.
pub fn with_descriptors<T>(
    vm: &mut Vm,
    mut call: impl FnMut(&mut Vm) -> Result<io::Result<T>>,
) -> Result<io::Result<T>> {
    match call(vm)? {
        Err(error) if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) => {
            vm.collect(Collection::Major);
            call(vm)
        }
        outcome => Ok(outcome),
    }
}

/// The resolver runs on helper threads, where it reads the environment and holds the C library's locks.
static RESOLVER: RwLock<()> = RwLock::new(());

pub fn as_resolver<T>(look_up: impl FnOnce() -> T) -> T {
    let _shared = RESOLVER.read();
    look_up()
}

/// Runs `work` while no name is being looked up, as a `fork` or a change to the environment must.
pub fn without_resolver<T>(work: impl FnOnce() -> T) -> T {
    let _exclusive = RESOLVER.write();
    work()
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
