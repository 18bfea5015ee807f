//! Signals. The C handler only notes one, and Ruby's handler runs at the VM's next poll.

use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering};

use libc::{c_int, sighandler_t};
use monoruby_vm::{Hash, RString, Result, Symbol, Value, Vm, primitive, sym};

use super::errno::OrRaise;
use super::os::checked;

macro_rules! signals {
    ($($name:ident)*) => { &[("SIGEXIT", 0), $((stringify!($name), libc::$name),)* ("SIGCLD", libc::SIGCHLD)] };
}

const SIGNALS: &[(&str, c_int)] = signals! {
    SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGIOT SIGFPE SIGKILL SIGBUS SIGSEGV SIGSYS SIGPIPE SIGALRM SIGTERM
    SIGURG SIGSTOP SIGTSTP SIGCONT SIGCHLD SIGTTIN SIGTTOU SIGIO SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGWINCH SIGUSR1
    SIGUSR2 SIGPWR SIGPOLL
};

/// Unless they are trapped, these raise SignalException.
const RAISING: [c_int; 7] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGALRM, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2];

/// Bit `n - 1` is set while signal `n` waits for its handler.
static PENDING: AtomicU64 = AtomicU64::new(0);
/// The interrupt flag of the VM that takes signals, or null.
static INTERRUPT: AtomicPtr<AtomicBool> = AtomicPtr::new(std::ptr::null_mut());

pub(super) fn define(vm: &mut Vm) {
    vm.define_module("Signal");
    if vm.class_named("SignalException").is_none() {
        let signal_exception = vm.define_class("SignalException", vm.classes.exception);
        vm.define_class("Interrupt", signal_exception);
    }
}

extern "C" fn note_signal(number: c_int) {
    PENDING.fetch_or(1 << (number - 1), Ordering::Relaxed);
    // SAFETY: `handle_signals` keeps the pointer here only while its VM is borrowed.
    if let Some(flag) = unsafe { INTERRUPT.load(Ordering::Acquire).as_ref() } {
        flag.store(true, Ordering::Release);
    }
}

fn noting_handler() -> sighandler_t {
    note_signal as extern "C" fn(c_int) as sighandler_t
}

/// Returns the handler before. Without `SA_RESTART`, so that blocking calls return and Ruby's handlers can run.
fn set_handler(number: c_int, handler: sighandler_t) -> std::io::Result<sighandler_t> {
    // SAFETY: zeroes are a valid `sigaction`, and the only function ever installed is async-signal-safe.
    unsafe {
        let (mut new, mut old): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        new.sa_sigaction = handler;
        checked(libc::sigaction(number, &new, &mut old)).map(|_| old.sa_sigaction)
    }
}

/// Delivers the process's signals to this VM while `work` runs.
pub fn handle_signals<R>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> R) -> R {
    struct Registration;
    impl Drop for Registration {
        fn drop(&mut self) {
            INTERRUPT.store(std::ptr::null_mut(), Ordering::Release);
        }
    }
    INTERRUPT.store(&raw mut vm.interrupt, Ordering::Release);
    let _registration = Registration;
    for number in RAISING {
        // What the parent ignores, as `nohup` does, stays ignored.
        if matches!(set_handler(number, noting_handler()), Ok(libc::SIG_IGN)) {
            _ = set_handler(number, libc::SIG_IGN);
        }
    }
    work(vm)
}

pub(crate) fn is_pending() -> bool {
    PENDING.load(Ordering::Relaxed) != 0
}

pub(crate) fn run_next_handler(vm: &mut Vm) -> Result<()> {
    let pending = PENDING.load(Ordering::Relaxed);
    if pending == 0 {
        return Ok(());
    }
    let bit = pending.trailing_zeros();
    PENDING.fetch_and(!(1 << bit), Ordering::Relaxed);
    deliver(vm, bit as c_int + 1)
}

/// Runs the Ruby handler for a signal. Signal 0 is the program's exit.
pub(super) fn deliver(vm: &mut Vm, number: c_int) -> Result<()> {
    let Some(signal) = vm.class_named("Signal") else { return Ok(()) };
    if number == 0 && vm.ivar(signal.value(), sym!("%handlers")).is_none() {
        return Ok(());
    }
    vm.send(signal.value(), sym!("__deliver"), &[Value::fixnum(number.into())]).map(drop)
}

/// Kills this process with a signal, so that its parent sees the cause.
pub(super) fn die_by(number: c_int) {
    _ = set_handler(number, libc::SIG_DFL);
    // SAFETY: `raise` has no preconditions.
    unsafe { libc::raise(number) };
}

#[primitive]
fn signal_list(vm: &mut Vm) -> Result<Hash> {
    let list = Hash::new(vm);
    for &(name, number) in SIGNALS {
        let name = RString::new(vm, &name[3..]);
        list.insert(vm, name.value(), Value::fixnum(number.into()))?;
    }
    Ok(list)
}

/// Sets what the process does on a signal, and returns Ruby's name for what it did before, if that has one.
#[primitive]
fn signal_set_action(vm: &mut Vm, number: i64, action: Symbol) -> Result<Option<&'static str>> {
    let number = number as c_int;
    let handler = match action.bytes() {
        b"ignore" => libc::SIG_IGN,
        b"default" if number == libc::SIGPIPE => libc::SIG_IGN,
        b"default" if !RAISING.contains(&number) => libc::SIG_DFL,
        b"system" => libc::SIG_DFL,
        _ => noting_handler(),
    };
    Ok(match set_handler(number, handler).or_raise(vm)? {
        libc::SIG_IGN => (number != libc::SIGPIPE).then_some("IGNORE"),
        libc::SIG_DFL if number != libc::SIGCHLD => Some("SYSTEM_DEFAULT"),
        _ => Some("DEFAULT"),
    })
}
