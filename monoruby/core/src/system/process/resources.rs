//! A process's limits and priority.

use monoruby_vm::{Array, Class, Conversion, FromValue, Result, Value, Vm, primitive, ruby_method};
use num_traits::ToPrimitive;

use crate::system::errno::os_error;
use crate::system::os::{Int, checked};

macro_rules! named {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name as u64)),*] };
}

const RESOURCES: &[(&str, u64)] = named! {
    RLIMIT_AS RLIMIT_CORE RLIMIT_CPU RLIMIT_DATA RLIMIT_FSIZE RLIMIT_MEMLOCK RLIMIT_MSGQUEUE RLIMIT_NICE RLIMIT_NOFILE
    RLIMIT_NPROC RLIMIT_RSS RLIMIT_RTPRIO RLIMIT_RTTIME RLIMIT_SIGPENDING RLIMIT_STACK
};
const LIMITS: &[(&str, u64)] = named!(RLIM_INFINITY RLIM_SAVED_CUR RLIM_SAVED_MAX);
const PRIORITY_SCOPES: &[(&str, u64)] = named!(PRIO_PROCESS PRIO_PGRP PRIO_USER);

pub(super) fn define(vm: &mut Vm, process: Class) {
    for &(name, number) in RESOURCES.iter().chain(LIMITS).chain(PRIORITY_SCOPES) {
        let number = vm.big_integer(number.into());
        vm.define_constant(process, name, number);
    }
}

/// Looks a Symbol or a String up among constants, less their prefix. `None` for anything else.
fn by_name(vm: &mut Vm, value: Value, constants: &[(&str, u64)], role: &str) -> Result<Option<u64>> {
    let name = match value.as_symbol() {
        Some(symbol) => symbol.to_string(),
        None if value.is_integer() => return Ok(None),
        None => match vm.try_convert(value, Conversion::TO_STR)? {
            Some(string) => string.to_string_lossy(),
            None => return Ok(None),
        },
    };
    let found = constants.iter().find(|it| it.0.split_once('_').is_some_and(|it| it.1 == name));
    found.map(|it| Some(it.1)).ok_or_else(|| vm.argument_error(format!("invalid resource {role}: {name}")))
}

struct Resource(libc::__rlimit_resource_t);

impl FromValue for Resource {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Resource> {
        match by_name(vm, value, RESOURCES, "name")? {
            Some(number) => Ok(Resource(number as _)),
            None => vm.to_integer(value).and_then(|it| Int::from_value(vm, it)).map(|it| Resource(it.0 as _)),
        }
    }
}

pub(super) struct Limit(pub u64);

impl FromValue for Limit {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Limit> {
        if let Some(number) = by_name(vm, value, LIMITS, "value")? {
            return Ok(Limit(number));
        }
        let integer = vm.to_integer(value)?;
        let number = integer.as_fixnum().map(|it| it as u64).or_else(|| integer.as_bignum(vm)?.to_u64());
        number.map(Limit).ok_or_else(|| vm.range_error("bignum too big to convert into 'unsigned long'"))
    }
}

#[ruby_method("Process", "getrlimit", module_function)]
fn limits(vm: &mut Vm, _this: Value, resource: Resource) -> Result<Array> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call fills in one `rlimit`.
    checked(unsafe { libc::getrlimit(resource.0, &mut limit) }).map_err(|it| os_error(vm, &it, "", "getrlimit"))?;
    let both = [limit.rlim_cur, limit.rlim_max].map(|it| vm.big_integer(it.into()));
    Ok(Array::of(vm, both))
}

#[ruby_method("Process", "setrlimit", module_function)]
fn set_limits(vm: &mut Vm, _this: Value, resource: Resource, soft: Limit, hard: Option<Value>) -> Result<()> {
    let hard = hard.and_then(Value::non_nil).map(|it| Limit::from_value(vm, it)).transpose()?;
    let limit = libc::rlimit { rlim_cur: soft.0, rlim_max: hard.map_or(soft.0, |it| it.0) };
    // SAFETY: the call reads one `rlimit`.
    checked(unsafe { libc::setrlimit(resource.0, &limit) }).map(drop).map_err(|it| os_error(vm, &it, "", "setrlimit"))
}

/// The resource that an option of `spawn` such as `:rlimit_core` names.
#[primitive]
fn process_resource_for_option(_vm: &Vm, option: monoruby_vm::Symbol) -> Option<usize> {
    RESOURCES.iter().find(|it| it.0.to_ascii_lowercase().as_bytes() == option.bytes()).map(|it| it.1 as usize)
}

#[ruby_method("Process", "getpriority", module_function)]
fn priority(vm: &mut Vm, _this: Value, scope: Int, id: Int) -> Result<i64> {
    // Unlike the C function, the system call cannot confuse a priority with an error: it counts down from 20.
    // SAFETY: it takes no pointer.
    let inverted = checked(unsafe { libc::syscall(libc::SYS_getpriority, scope.0, id.0) });
    inverted.map(|it| 20 - it).map_err(|error| os_error(vm, &error, "", "getpriority"))
}

#[ruby_method("Process", "setpriority", module_function)]
fn set_priority(vm: &mut Vm, _this: Value, scope: Int, id: Int, priority: Int) -> Result<i64> {
    // SAFETY: it takes no pointer.
    let result = checked(unsafe { libc::setpriority(scope.0 as _, id.0 as _, priority.0) });
    result.map(i64::from).map_err(|error| os_error(vm, &error, "", "setpriority"))
}
