//! Names of hosts, services and interfaces.

use std::ffi::{CStr, CString, c_char};
use std::{io, mem, ptr};

use monoruby_core::system::errno::{OrRaise, os_error};
use monoruby_core::system::os::{Int, as_resolver, checked};
use monoruby_core::system::waiting::blocking;
use monoruby_vm::{Array, Encoding, FromValue, RString, Raised, Result, Value, Vm, primitive, sym};

use super::Address;

/// A String, or nil.
struct Name(Option<CString>);

impl FromValue for Name {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Name> {
        let Some(value) = value.non_nil() else { return Ok(Name(None)) };
        let name = CString::new(RString::from_value(vm, value)?.as_bytes(vm));
        name.map(|name| Name(Some(name))).map_err(|_| vm.argument_error("string contains null byte"))
    }
}

impl Name {
    fn as_ptr(&self) -> *const c_char {
        self.0.as_deref().map_or(ptr::null(), CStr::as_ptr)
    }

    /// # Safety
    /// The pointer is null or a C string.
    unsafe fn copy_of(text: *const c_char) -> Name {
        // SAFETY: as the caller promises.
        Name((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_owned()))
    }

    fn to_value(&self, vm: &mut Vm) -> Result<Value> {
        let encoding = |bytes: &[u8]| if bytes.is_ascii() { Encoding::US_ASCII } else { Encoding::BINARY };
        let string = self.0.as_ref().map(|name| RString::from_bytes(vm, name.to_bytes(), encoding(name.to_bytes())));
        string.transpose().map(Value::from)
    }
}

/// What the resolver's functions return: an answer, one of their own error codes, or the system's.
type Resolved<T> = io::Result<std::result::Result<T, i32>>;

fn resolved<T>(code: i32, answer: impl FnOnce() -> T) -> Resolved<T> {
    match code {
        0 => Ok(Ok(answer())),
        libc::EAI_SYSTEM => Err(io::Error::last_os_error()),
        _ => Ok(Err(code)),
    }
}

fn or_raise<T>(vm: &mut Vm, function: &str, outcome: Resolved<T>) -> Result<T> {
    outcome.map_err(|error| os_error(vm, &error, "", function))?.map_err(|code| resolution_error(vm, function, code))
}

fn resolution_error(vm: &mut Vm, function: &str, code: i32) -> Raised {
    // SAFETY: the C library has a static text for every code.
    let reason = unsafe { CStr::from_ptr(libc::gai_strerror(code)) }.to_string_lossy();
    let class = vm.class_named("Socket::ResolutionError").unwrap_or(vm.classes.standard_error);
    vm.error_with(class, format!("{function}: {reason}"), &[(sym!("%error_code"), Value::fixnum(code.into()))])
}

/// # Safety
/// The pointer is null, or has `length` bytes.
unsafe fn address_at(address: *const libc::sockaddr, length: usize) -> Option<Address> {
    // SAFETY: as the caller promises.
    (!address.is_null()).then(|| Address::from_bytes(unsafe { std::slice::from_raw_parts(address.cast(), length) }))?
}

/// The address, family, type, protocol and canonical name of each answer.
#[primitive]
fn socket_resolve(
    vm: &mut Vm,
    host: Name,
    service: Name,
    family: Int,
    kind: Int,
    protocol: Int,
    flags: Int,
) -> Result<Array> {
    let look_up = || {
        // SAFETY: zeroes are valid hints, the names are null or C strings, and the list is copied before it is freed.
        unsafe {
            let (mut hints, mut list): (libc::addrinfo, _) = (mem::zeroed(), ptr::null_mut());
            (hints.ai_family, hints.ai_socktype, hints.ai_protocol) = (family.0, kind.0, protocol.0);
            hints.ai_flags = flags.0;
            resolved(libc::getaddrinfo(host.as_ptr(), service.as_ptr(), &hints, &mut list), || {
                let copy = |it: &libc::addrinfo| {
                    let numbers = [it.ai_family, it.ai_socktype, it.ai_protocol];
                    Some((address_at(it.ai_addr, it.ai_addrlen as usize)?, numbers, Name::copy_of(it.ai_canonname)))
                };
                let answers: Vec<_> =
                    std::iter::successors(list.as_ref(), |it| it.ai_next.as_ref()).filter_map(copy).collect();
                libc::freeaddrinfo(list);
                answers
            })
        }
    };
    let is_numeric = host.0.as_ref().is_none_or(|host| host.to_string_lossy().parse::<std::net::IpAddr>().is_ok());
    let outcome = if is_numeric { look_up() } else { blocking(vm, || as_resolver(look_up))? };
    let answers = Array::new(vm);
    for (address, numbers, name) in or_raise(vm, "getaddrinfo(3)", outcome)? {
        let [family, kind, protocol] = numbers.map(|it| Value::fixnum(it.into()));
        let fields = [address.to_value(vm)?, family, kind, protocol, name.to_value(vm)?];
        let answer = Array::of(vm, fields);
        answers.push(vm, answer.value())?;
    }
    Ok(answers)
}

/// The host's name and the service's.
#[primitive]
fn socket_describe(vm: &mut Vm, address: Address, flags: Int) -> Result<Array> {
    let look_up = || {
        let (mut host, mut service) = ([0; 1025], [0; 32]);
        let (host, service) = ((host.as_mut_ptr(), host.len() as u32), (service.as_mut_ptr(), service.len() as u32));
        // SAFETY: the call is told each length, and leaves a C string in both buffers.
        unsafe {
            let code =
                libc::getnameinfo(address.as_ptr(), address.length, host.0, host.1, service.0, service.1, flags.0);
            resolved(code, || (Name::copy_of(host.0), Name::copy_of(service.0)))
        }
    };
    let outcome = if flags.0 & libc::NI_NUMERICHOST != 0 { look_up() } else { blocking(vm, || as_resolver(look_up))? };
    let (host, service) = or_raise(vm, "getnameinfo", outcome)?;
    let names = [host.to_value(vm)?, service.to_value(vm)?];
    Ok(Array::of(vm, names))
}

#[primitive]
fn socket_service_port(_vm: &Vm, service: Name, protocol: Name) -> Option<i64> {
    // SAFETY: both are C strings, and the entry is read before any other lookup.
    let entry = unsafe { libc::getservbyname(service.0.as_ref()?.as_ptr(), protocol.as_ptr()).as_ref() }?;
    Some(u16::from_be(entry.s_port as u16).into())
}

#[primitive]
fn socket_service_name(vm: &mut Vm, port: Int, protocol: Name) -> Result<Value> {
    // SAFETY: the protocol is a C string, and the entry is read before any other lookup.
    let name = unsafe {
        let entry = libc::getservbyport((port.0 as u16).to_be().into(), protocol.as_ptr()).as_ref();
        Name::copy_of(entry.map_or(ptr::null(), |it| it.s_name))
    };
    name.to_value(vm)
}

#[primitive]
fn socket_host_name(vm: &mut Vm) -> Result<Value> {
    let mut name = [0; 257];
    // SAFETY: the call is told a length that leaves the last NUL alone.
    let name =
        unsafe { checked(libc::gethostname(name.as_mut_ptr(), name.len() - 1)).map(|_| Name::copy_of(name.as_ptr())) };
    name.or_raise(vm)?.to_value(vm)
}

/// The name, index, flags, address, mask, and broadcast or destination address of each.
#[primitive]
fn socket_interfaces(vm: &mut Vm) -> Result<Array> {
    let mut list = ptr::null_mut();
    // SAFETY: the call fills in one pointer.
    checked(unsafe { libc::getifaddrs(&mut list) }).map_err(|error| os_error(vm, &error, "", "getifaddrs"))?;
    // SAFETY: an address is as long as its family says, and the list is copied before it is freed.
    let interfaces: Vec<_> = unsafe {
        let copy_address = |address: *mut libc::sockaddr| {
            let length = match i32::from(address.as_ref()?.sa_family) {
                libc::AF_INET6 => size_of::<libc::sockaddr_in6>(),
                libc::AF_PACKET => size_of::<libc::sockaddr_ll>(),
                _ => size_of::<libc::sockaddr>(),
            };
            address_at(address, length)
        };
        let copy = |it: &libc::ifaddrs| {
            let numbers = [libc::if_nametoindex(it.ifa_name), it.ifa_flags];
            (Name::copy_of(it.ifa_name), numbers, [it.ifa_addr, it.ifa_netmask, it.ifa_ifu].map(copy_address))
        };
        let interfaces = std::iter::successors(list.as_ref(), |it| it.ifa_next.as_ref()).map(copy).collect();
        libc::freeifaddrs(list);
        interfaces
    };
    let rows = Array::new(vm);
    for (name, [index, flags], addresses) in interfaces {
        let name = name.to_value(vm)?;
        let row = Array::of(vm, [name, Value::fixnum(index.into()), Value::fixnum(flags.into())]);
        for address in addresses {
            let address = address.map(|it| it.to_value(vm)).transpose()?;
            row.push(vm, address.into())?;
        }
        rows.push(vm, row.value())?;
    }
    Ok(rows)
}
