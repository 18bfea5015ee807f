//! Waiting for the operating system while Ruby's other threads and signal handlers run.

use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{mem, ptr};

use monoruby_vm::{Result, Vm};

use super::os::checked;
pub use crate::thread::is_alone;
use crate::thread::{Sleep, WAKE_SIGNAL, close_file, install_wake_handler, park};

/// Waits until one of the descriptors is ready, and returns how many are: none once the deadline has passed.
pub fn wait_until_ready(
    vm: &mut Vm,
    files: &mut [libc::pollfd],
    deadline: Option<Instant>,
) -> Result<io::Result<usize>> {
    loop {
        // SAFETY: the pointer and the length are those of one slice.
        match checked(unsafe { libc::poll(files.as_mut_ptr(), files.len() as _, 0) }) {
            Ok(0) if deadline.is_none_or(|deadline| Instant::now() < deadline) => {}
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            ready => return Ok(ready.map(|count| count as usize)),
        }
        park(vm, Sleep { deadline, files: files.to_vec(), needs_a_thread: false })?;
    }
}

/// Call before closing a descriptor. The threads that wait for it raise IOError.
pub fn wake_waiters_on(vm: &mut Vm, file: RawFd) {
    close_file(vm, file);
}

/// Makes a call that may block and that no descriptor can be polled for, such as `waitpid` or `flock`. It may run on
/// another native thread, so it must not touch Ruby's heap. It is repeated after `EINTR`, unless an interrupt raises.
pub fn blocking<T: Send>(vm: &mut Vm, mut call: impl FnMut() -> io::Result<T> + Send) -> Result<io::Result<T>> {
    while is_alone(vm) {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => vm.poll()?,
            result => return Ok(result),
        }
    }
    install_wake_handler();
    let (is_cancelled, worker_id) = (AtomicBool::new(false), AtomicUsize::new(0));
    let (finished, mut finish) = match io::pipe() {
        Ok(ends) => ends,
        Err(error) => return Ok(Err(error)),
    };
    let work = || {
        worker_id.store(take_only_wake_signal() as usize, Ordering::Release);
        let is_interrupted =
            |result: &io::Result<T>| result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted);
        let result =
            std::iter::repeat_with(call).find(|it| !is_interrupted(it) || is_cancelled.load(Ordering::Acquire));
        _ = io::Write::write(&mut finish, &[0]);
        result.expect("the calls never run out")
    };
    std::thread::scope(|scope| {
        let worker = match std::thread::Builder::new().spawn_scoped(scope, work) {
            Ok(worker) => worker,
            Err(error) => return Ok(Err(error)),
        };
        let waited = wait_until_ready(
            vm,
            &mut [libc::pollfd { fd: finished.as_raw_fd(), events: libc::POLLIN, revents: 0 }],
            None,
        );
        is_cancelled.store(waited.is_err(), Ordering::Release);
        // A signal that lands just before the call starts is missed, so it is sent until the call ends.
        while waited.is_err() && !worker.is_finished() {
            if let id @ 1.. = worker_id.load(Ordering::Acquire) {
                // SAFETY: the thread has not been joined, so its id is still its own.
                unsafe { libc::pthread_kill(id as libc::pthread_t, WAKE_SIGNAL) };
            }
            std::thread::sleep(Duration::from_micros(100));
        }
        let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        waited.map(|_| result)
    })
}

/// Leaves the program's signals to the native thread that runs Ruby, and returns this one's id.
fn take_only_wake_signal() -> libc::pthread_t {
    // SAFETY: zeroes are a valid signal set.
    unsafe {
        let mut others = mem::zeroed();
        libc::sigfillset(&mut others);
        libc::sigdelset(&mut others, WAKE_SIGNAL);
        libc::pthread_sigmask(libc::SIG_SETMASK, &others, ptr::null_mut());
        libc::pthread_self()
    }
}
