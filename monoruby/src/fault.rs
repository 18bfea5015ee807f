//! The report of an internal fault: a panic, or a signal such as SIGSEGV.
//!
//! The process is about to die and its state may be damaged, so the surest parts of the report come first.

use std::io::Write;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

use libc::c_int;
use monoruby::Vm;
use monoruby_core::system;

const SIGNALS: [(c_int, &str); 5] = [
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGABRT, "SIGABRT"),
];
const SIGNAL_STACK_SIZE: usize = 256 << 10;
const MOST_FRAMES: usize = 50;
/// A handler that waits for a lock which the faulting code holds is ended after this long.
const MOST_SECONDS: u32 = 10;

/// The VM to describe. The first report takes it.
static WATCHED: AtomicPtr<Vm> = AtomicPtr::new(null_mut());

/// # Safety
/// The VM is never dropped.
pub unsafe fn watch(vm: &mut Vm) {
    WATCHED.store(vm, Ordering::Relaxed);
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        _ = system::flush_all();
        report_panic(panic);
        report("panic");
    }));
    // The fault may be that a stack has run out.
    let stack = Box::leak(Box::<[u8]>::new_uninit_slice(SIGNAL_STACK_SIZE));
    let stack = libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: stack.len() };
    // SAFETY: the stack is never freed, and zeroes are a valid `sigaction`.
    unsafe {
        libc::sigaltstack(&stack, null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as extern "C" fn(c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
        SIGNALS.iter().for_each(|&(number, _)| _ = libc::sigaction(number, &action, null_mut()));
    }
}

extern "C" fn on_signal(number: c_int) {
    // SAFETY: neither call takes a pointer.
    unsafe {
        libc::signal(libc::SIGALRM, libc::SIG_DFL);
        libc::alarm(MOST_SECONDS);
    }
    report(SIGNALS.iter().find(|it| it.0 == number).map_or("signal", |it| it.1));
    _ = system::flush_all();
    // SAFETY: it takes no pointer. The default action is back, so the process dies when this handler returns.
    unsafe { libc::raise(number) };
}

fn report(cause: &str) {
    // SAFETY: the VM is never dropped, and the code that was using it will not go on.
    let Some(vm) = (unsafe { WATCHED.swap(null_mut(), Ordering::Relaxed).as_ref() }) else { return };
    let mut out = std::io::stderr();
    _ = writeln!(out, "monoruby: internal fault ({cause}) in {}", system::DESCRIPTION);
    _ = writeln!(out, "To run without the JIT, use `monoruby --no-jit`.");
    if let Some(code) = vm.being_compiled {
        let (path, line) = (&code.source.path, code.function().position.line);
        _ = writeln!(out, "The JIT was compiling '{}' at {path}:{line}.", code.label());
    }
    _ = writeln!(out, "Ruby backtrace:");
    let locations = vm.backtrace().locations();
    locations.iter().take(MOST_FRAMES).for_each(|location| _ = writeln!(out, "\tfrom {location}"));
    if locations.len() > MOST_FRAMES {
        _ = writeln!(out, "\t ... {} levels...", locations.len() - MOST_FRAMES);
    }
}
