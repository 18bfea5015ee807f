//! The timer that ends a thread's turn.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, mem, ptr};

use crate::system::os::checked;

/// Ruby reserves this signal. It also gets a native thread out of a blocking call.
pub(crate) const WAKE_SIGNAL: libc::c_int = libc::SIGVTALRM;

/// Sets a VM's interrupt flag at a given time, once. Neither `fork` nor `exec` passes it on.
pub(super) struct Timer {
    id: libc::timer_t,
    pub due: Option<Instant>,
}

extern "C" fn on_wake(_signal: libc::c_int, info: *mut libc::siginfo_t, _context: *mut libc::c_void) {
    // SAFETY: a timer's signal carries the flag that it was made with, which outlives the timer.
    unsafe {
        if (*info).si_code == libc::SI_TIMER {
            (*(*info).si_value().sival_ptr.cast::<AtomicBool>()).store(true, Ordering::Release);
        }
    }
}

pub(crate) fn install_wake_handler() {
    static INSTALLED: Once = Once::new();
    // SAFETY: zeroes are a valid `sigaction`, and the handler is async-signal-safe.
    INSTALLED.call_once(|| unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (on_wake as *const () as libc::sighandler_t, libc::SA_SIGINFO);
        libc::sigaction(WAKE_SIGNAL, &action, ptr::null_mut());
    });
}

pub(super) fn timespec(duration: Duration) -> libc::timespec {
    libc::timespec { tv_sec: duration.as_secs().min(i32::MAX as u64) as _, tv_nsec: duration.subsec_nanos().into() }
}

impl Timer {
    /// The VM that has `flag` must own the timer.
    pub fn new(flag: &AtomicBool) -> io::Result<Timer> {
        install_wake_handler();
        // SAFETY: zeroes are a valid `sigevent` and timer id, and both pointers are to locals.
        unsafe {
            let (mut event, mut id): (libc::sigevent, _) = mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, WAKE_SIGNAL);
            event.sigev_value.sival_ptr = ptr::from_ref(flag).cast_mut().cast();
            checked(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut id)).map(|_| Timer { id, due: None })
        }
    }

    pub fn start(&mut self, delay: Duration) {
        self.due = Some(Instant::now() + delay);
        let setting = libc::itimerspec { it_interval: timespec(Duration::ZERO), it_value: timespec(delay) };
        // SAFETY: the timer exists, and its old setting is not asked for.
        unsafe { libc::timer_settime(self.id, 0, &setting, ptr::null_mut()) };
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: the timer exists.
        unsafe { libc::timer_delete(self.id) };
    }
}
