//! Waiting for the operating system while Ruby's other threads and signal handlers run.

use std::io;
use std::time::Instant;

use monoruby_vm::{Result, Vm};

use super::os::{checked, retry};

/// Waits until one of the descriptors is ready, and returns how many are: none once the deadline has passed.
pub fn wait_until_ready(
    vm: &mut Vm,
    files: &mut [libc::pollfd],
    deadline: Option<Instant>,
) -> Result<io::Result<usize>> {
    retry(vm, || {
        let left = deadline.map(|it| it.saturating_duration_since(Instant::now()).as_micros().div_ceil(1000));
        let milliseconds = left.map_or(-1, |it| it.try_into().unwrap_or(i32::MAX));
        // SAFETY: the pointer and the length are those of one slice.
        checked(unsafe { libc::poll(files.as_mut_ptr(), files.len() as _, milliseconds) }).map(|count| count as usize)
    })
}

/// Makes a call that may block and that no descriptor can be polled for, such as `waitpid` or `flock`. It may run on
/// another native thread, so it must not touch Ruby's heap. It is repeated after `EINTR`, unless an interrupt raises.
pub fn blocking<T: Send>(vm: &mut Vm, call: impl FnMut() -> io::Result<T> + Send) -> Result<io::Result<T>> {
    retry(vm, call)
}
