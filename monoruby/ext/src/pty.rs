//! Pseudo-terminals. `startup/deferred/pty.rb` starts programs on them.

use std::ffi::CStr;
use std::os::fd::AsRawFd;

use monoruby_core::system::io::Io;
use monoruby_core::system::os::checked;
use monoruby_vm::{Result, Vm, library, primitive};

library!("pty", |_| Ok(()));

/// Lets the other end of a new pseudo-terminal be opened, and returns its path.
#[primitive]
fn pty_unlock(vm: &mut Vm, master: Io) -> Result<String> {
    master.with_file(vm, |file| {
        let mut name = [0u8; 64];
        // SAFETY: the last call is told the buffer's length, and the others take no pointer.
        unsafe {
            checked(libc::grantpt(file.as_raw_fd()))?;
            checked(libc::unlockpt(file.as_raw_fd()))?;
            if let number @ 1.. = libc::ptsname_r(file.as_raw_fd(), name.as_mut_ptr().cast(), name.len()) {
                return Err(std::io::Error::from_raw_os_error(number));
            }
        }
        Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
    })
}
