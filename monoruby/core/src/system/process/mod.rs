//! This process: its identity and its clocks.

mod children;
mod credentials;
mod resources;
mod spawn;
mod title;

use monoruby_vm::{Array, FromValue, Result, Symbol, Value, Vm, primitive, ruby_method};

use super::errno::{OrRaise, os_error};
use super::os::{Int, checked, define_numbers};
pub(super) use credentials::{effective_user, is_in_group};
pub(super) use title::set_title;

const CONSTANTS: &[(&str, i32)] = &[
    ("CLOCK_REALTIME", libc::CLOCK_REALTIME),
    ("CLOCK_REALTIME_COARSE", libc::CLOCK_REALTIME_COARSE),
    ("CLOCK_MONOTONIC", libc::CLOCK_MONOTONIC),
    ("CLOCK_MONOTONIC_RAW", libc::CLOCK_MONOTONIC_RAW),
    ("CLOCK_MONOTONIC_COARSE", libc::CLOCK_MONOTONIC_COARSE),
    ("CLOCK_BOOTTIME", libc::CLOCK_BOOTTIME),
    ("CLOCK_BOOTTIME_ALARM", libc::CLOCK_BOOTTIME_ALARM),
    ("CLOCK_REALTIME_ALARM", libc::CLOCK_REALTIME_ALARM),
    ("CLOCK_TAI", libc::CLOCK_TAI),
    ("CLOCK_PROCESS_CPUTIME_ID", libc::CLOCK_PROCESS_CPUTIME_ID),
    ("CLOCK_THREAD_CPUTIME_ID", libc::CLOCK_THREAD_CPUTIME_ID),
    ("WNOHANG", libc::WNOHANG),
    ("WUNTRACED", libc::WUNTRACED),
];

pub(super) fn define(vm: &mut Vm) {
    let process = vm.define_module("Process");
    define_numbers(vm, process, CONSTANTS);
    resources::define(vm, process);
    vm.define_global("$?", children::last_status, None);
}

macro_rules! identities {
    ($($name:literal $function:ident,)*) => {$(
        #[ruby_method("Process", $name, module_function)]
        fn $function(_vm: &Vm, _this: Value) -> i64 {
            // SAFETY: it takes nothing and cannot fail.
            unsafe { libc::$function() }.into()
        }
    )*};
}

identities! {
    "pid" getpid,
    "ppid" getppid,
    "getpgrp" getpgrp,
    "uid" getuid,
    "euid" geteuid,
    "gid" getgid,
    "egid" getegid,
}

macro_rules! group_calls {
    ($($name:literal $function:ident($($argument:ident),*),)*) => {$(
        #[ruby_method("Process", $name, module_function)]
        fn $function(vm: &mut Vm, _this: Value $(, $argument: Int)*) -> Result<i64> {
            // SAFETY: it takes no pointer.
            checked(unsafe { libc::$function($($argument.0),*) }).map(i64::from).or_raise(vm)
        }
    )*};
}

group_calls! {
    "getpgid" getpgid(process),
    "setpgid" setpgid(process, group),
    "setsid" setsid(),
}

#[ruby_method("Process", "getsid", module_function)]
fn session(vm: &mut Vm, _this: Value, process: Option<Value>) -> Result<i64> {
    let process = process.and_then(Value::non_nil).map_or(Ok(Int(0)), |it| Int::from_value(vm, it))?;
    // SAFETY: it takes no pointer.
    checked(unsafe { libc::getsid(process.0) }).map(i64::from).or_raise(vm)
}

/// The clocks that CRuby imitates with older calls: a prefix of the real clock's name, and nanoseconds to a tick.
const COARSE_CLOCKS: &[(&str, i64)] = &[
    ("GETTIMEOFDAY_BASED_", 1000),
    ("GETRUSAGE_BASED_", 1000),
    ("CLOCK_BASED_", 1000),
    ("TIMES_BASED_", 10_000_000),
    ("TIME_BASED_", 1_000_000_000),
];

type ClockReader = unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> i32;

fn read_clock(vm: &mut Vm, read: ClockReader, name: &str, clock: Value, unit: Option<Value>) -> Result<Value> {
    let coarse =
        clock.as_symbol().and_then(|name| COARSE_CLOCKS.iter().find(|it| name.bytes().starts_with(it.0.as_bytes())));
    let clock = match clock.as_symbol() {
        Some(symbol) => {
            CONSTANTS.iter().find(|it| symbol.bytes().ends_with(it.0.as_bytes())).map_or(i32::MAX, |it| it.1)
        }
        None => Int::from_value(vm, clock)?.0,
    };
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both readers fill in one `timespec`.
    checked(unsafe { read(clock, &mut time) }).map_err(|error| os_error(vm, &error, "", name))?;
    let mut nanoseconds = time.tv_sec * 1_000_000_000 + time.tv_nsec;
    if let Some(&(_, tick)) = coarse {
        nanoseconds = if name == "clock_getres" { tick } else { nanoseconds - nanoseconds % tick };
    }
    let unit = unit.and_then(Value::non_nil);
    Ok(match unit.map_or(&b"float_second"[..], |unit| unit.as_symbol().map_or(&[], Symbol::bytes)) {
        b"float_second" => vm.float(nanoseconds as f64 / 1e9),
        b"float_millisecond" => vm.float(nanoseconds as f64 / 1e6),
        b"float_microsecond" => vm.float(nanoseconds as f64 / 1e3),
        b"second" => vm.integer(nanoseconds / 1_000_000_000),
        b"hertz" if name == "clock_getres" => vm.float(1e9 / nanoseconds as f64),
        b"millisecond" => vm.integer(nanoseconds / 1_000_000),
        b"microsecond" => vm.integer(nanoseconds / 1000),
        b"nanosecond" => vm.integer(nanoseconds),
        _ => {
            let shown = vm.to_s(unit.into())?.to_string_lossy();
            return Err(vm.argument_error(format!("unexpected unit: {shown}")));
        }
    })
}

#[ruby_method("Process", "clock_gettime", module_function)]
fn clock_time(vm: &mut Vm, _this: Value, clock: Value, unit: Option<Value>) -> Result<Value> {
    read_clock(vm, libc::clock_gettime, "clock_gettime", clock, unit)
}

#[ruby_method("Process", "clock_getres", module_function)]
fn clock_resolution(vm: &mut Vm, _this: Value, clock: Value, unit: Option<Value>) -> Result<Value> {
    read_clock(vm, libc::clock_getres, "clock_getres", clock, unit)
}

/// User and system seconds of this process, then of its children.
#[primitive]
fn process_times(vm: &mut Vm) -> Array {
    let [own, children] = [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].map(|who| {
        // SAFETY: zeroes are a valid `rusage`, and the call fills in one.
        unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        }
    });
    let times = [own.ru_utime, own.ru_stime, children.ru_utime, children.ru_stime];
    let seconds = times.map(|time| vm.float(time.tv_sec as f64 + time.tv_usec as f64 / 1e6));
    Array::of(vm, seconds)
}
