//! SystemCallError and the classes under Errno, which are made when a program first needs one.

use std::io;
use std::path::Path;

use monoruby_vm::{Class, Encoding, NativeData, RString, Raised, Symbol, Unwind, Value, Vm, primitive, sym};

macro_rules! errors {
    ($($name:ident)*) => { &[("NOERROR", 0), $((stringify!($name), libc::$name)),*] };
}

/// Where two names share a number, the first is the class's own.
const ERRORS: &[(&str, i32)] = errors! {
    EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM EACCES EFAULT ENOTBLK EBUSY EEXIST
    EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM ERANGE
    EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP EWOULDBLOCK ENOMSG EIDRM ECHRNG EL2NSYNC EL3HLT EL3RST ELNRNG
    EUNATCH ENOCSI EL2HLT EBADE EBADR EXFULL ENOANO EBADRQC EBADSLT EDEADLOCK EBFONT ENOSTR ENODATA ETIME ENOSR ENONET
    ENOPKG EREMOTE ENOLINK EADV ESRMNT ECOMM EPROTO EMULTIHOP EDOTDOT EBADMSG EOVERFLOW ENOTUNIQ EBADFD EREMCHG ELIBACC
    ELIBBAD ELIBSCN ELIBMAX ELIBEXEC EILSEQ ERESTART ESTRPIPE EUSERS ENOTSOCK EDESTADDRREQ EMSGSIZE EPROTOTYPE
    ENOPROTOOPT EPROTONOSUPPORT ESOCKTNOSUPPORT ENOTSUP EOPNOTSUPP EPFNOSUPPORT EAFNOSUPPORT EADDRINUSE EADDRNOTAVAIL
    ENETDOWN ENETUNREACH ENETRESET ECONNABORTED ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN ETOOMANYREFS ETIMEDOUT
    ECONNREFUSED EHOSTDOWN EHOSTUNREACH EALREADY EINPROGRESS ESTALE EUCLEAN ENOTNAM ENAVAIL EISNAM EREMOTEIO EDQUOT
    ENOMEDIUM EMEDIUMTYPE ECANCELED ENOKEY EKEYEXPIRED EKEYREVOKED EKEYREJECTED EOWNERDEAD ENOTRECOVERABLE ERFKILL
    EHWPOISON
};

#[derive(Default)]
struct ErrorClasses {
    base: Option<Class>,
    by_number: Vec<(i32, Class)>,
}

impl NativeData for ErrorClasses {}

pub(super) fn define(vm: &mut Vm) {
    vm.state::<ErrorClasses>().base = Some(vm.define_class("SystemCallError", vm.classes.standard_error));
}

/// Makes the Errno module, unless it has been made.
pub(super) fn define_errno(vm: &mut Vm) {
    let state = vm.state::<ErrorClasses>();
    let Some(base) = state.base.filter(|_| state.by_number.is_empty()) else { return };
    let errno = vm.define_module("Errno");
    for &(name, number) in ERRORS {
        let class = known_class(vm, number).unwrap_or_else(|| {
            let class = vm.new_class(base);
            vm.define_constant(class, "Errno", Value::fixnum(number.into()));
            vm.state::<ErrorClasses>().by_number.push((number, class));
            class
        });
        vm.define_constant(errno, name, class.value());
    }
}

fn known_class(vm: &mut Vm, number: i32) -> Option<Class> {
    vm.state::<ErrorClasses>().by_number.iter().find(|entry| entry.0 == number).map(|entry| entry.1)
}

#[primitive]
fn errno_class(vm: &mut Vm, number: i64) -> Option<Class> {
    define_errno(vm);
    known_class(vm, number.try_into().ok()?)
}

#[primitive]
fn errno_description(_vm: &Vm, number: i64) -> String {
    describe(&io::Error::from_raw_os_error(number as i32))
}

/// The C library's words for an error.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

/// Raises `description @ site - detail`. CRuby's `site` is the C function that failed. Either may be empty.
#[cold]
pub fn os_error(vm: &mut Vm, error: &io::Error, site: &str, detail: &str) -> Raised {
    let number = error.raw_os_error().unwrap_or(libc::EINVAL).into();
    let mut message = errno_description(vm, number);
    for (separator, part) in [(" @ ", site), (" - ", detail)] {
        if !part.is_empty() {
            message.extend([separator, part]);
        }
    }
    let class = errno_class(vm, number).or(vm.state::<ErrorClasses>().base).unwrap_or(vm.classes.standard_error);
    let fields: [(Symbol, Value); 1] = [(sym!("%errno"), Value::fixnum(number))];
    vm.error_with(class, message, &fields)
}

/// As [`os_error`], for a path. One that is not UTF-8 keeps its bytes, in a binary message.
#[cold]
pub fn path_error(vm: &mut Vm, error: &io::Error, site: &str, path: &Path) -> Raised {
    let shown = path.to_string_lossy();
    let raised = os_error(vm, error, site, &shown);
    if let (None, Unwind::Raise(exception)) = (path.to_str(), vm.unwinding)
        && let Some(message) = vm.ivar(exception, sym!("%message")).and_then(Value::as_string)
    {
        let exact =
            [&message.as_bytes(vm)[..message.len() - shown.len()], path.as_os_str().as_encoded_bytes()].concat();
        if let Ok(exact) = RString::from_bytes(vm, &exact, Encoding::BINARY) {
            message.replace(vm, exact);
        }
    }
    raised
}

pub trait OrRaise<T> {
    /// Raises the Errno exception, with no detail in its message.
    fn or_raise(self, vm: &mut Vm) -> monoruby_vm::Result<T>;
}

impl<T> OrRaise<T> for io::Result<T> {
    fn or_raise(self, vm: &mut Vm) -> monoruby_vm::Result<T> {
        self.map_err(|error| os_error(vm, &error, "", ""))
    }
}
