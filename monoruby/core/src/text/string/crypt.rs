//! `String#crypt`, whose results are by definition those of the system's crypt(3). That library is loaded on first
//! use, so that neither the build nor start-up depends on it.

use std::ffi::{CStr, CString, c_char, c_void};
use std::io;
use std::sync::LazyLock;

use monoruby_vm::{Encoding, RString, Result, Vm, ruby_method};

use crate::system::errno::os_error;
use crate::text::support::encoding_error;

type Crypt = unsafe extern "C" fn(*const c_char, *const c_char) -> *const c_char;

static CRYPT: LazyLock<Option<Crypt>> = LazyLock::new(|| {
    // SAFETY: the names are C strings, the library is never closed, and its `crypt` has this signature.
    unsafe {
        let library = std::ptr::NonNull::new(libc::dlopen(c"libcrypt.so.1".as_ptr(), libc::RTLD_LAZY))?;
        std::mem::transmute::<*mut c_void, Option<Crypt>>(libc::dlsym(library.as_ptr(), c"crypt".as_ptr()))
    }
});

#[ruby_method("String", "crypt")]
fn crypt(vm: &mut Vm, this: RString, salt: RString) -> Result<RString> {
    if let Some(wide) = [this.encoding(), salt.encoding()].into_iter().find(|it| !it.is_ascii_compatible()) {
        return Err(encoding_error(vm, "CompatibilityError", format!("ASCII incompatible encoding: {wide}")));
    }
    let salt = salt.as_bytes(vm).split(|&byte| byte == 0).next().filter(|salt| salt.len() >= 2);
    let salt = salt.and_then(|salt| CString::new(salt).ok());
    let salt = salt.ok_or_else(|| vm.argument_error("salt too short (need >=2 bytes)"))?;
    let key = CString::new(this.as_bytes(vm)).map_err(|_| vm.argument_error("string contains null byte"))?;
    let crypt = CRYPT.ok_or_else(|| vm.not_implemented_error("String#crypt needs the system's libcrypt.so.1"))?;
    // SAFETY: both are C strings. The result is null or a C string, and is copied before any other call.
    let hashed = unsafe { crypt(key.as_ptr(), salt.as_ptr()).as_ref().map(|text| CStr::from_ptr(text).to_owned()) };
    // Some systems report a salt that they refuse with a star.
    let hashed = hashed.filter(|text| !text.to_bytes().starts_with(b"*"));
    let hashed = hashed.ok_or_else(|| os_error(vm, &io::Error::from_raw_os_error(libc::EINVAL), "", "crypt"))?;
    RString::from_bytes(vm, hashed.to_bytes(), Encoding::BINARY)
}
