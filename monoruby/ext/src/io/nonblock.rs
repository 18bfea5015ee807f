//! Whether a descriptor's calls return at once. Ruby's own methods wait either way.

use std::os::fd::AsRawFd;

use monoruby_core::system::io::{Io, is_nonblocking, set_nonblocking};
use monoruby_vm::{Result, Vm, library, ruby_method};

library!("io/nonblock", |_| Ok(()));

#[ruby_method("IO", "nonblock?")]
fn nonblocking(vm: &mut Vm, this: Io) -> Result<bool> {
    this.with_file(vm, |file| is_nonblocking(file.as_raw_fd()))
}

#[ruby_method("IO", "nonblock=")]
fn set(vm: &mut Vm, this: Io, nonblocking: bool) -> Result<()> {
    this.with_file(vm, |file| set_nonblocking(file.as_raw_fd(), nonblocking))
}
