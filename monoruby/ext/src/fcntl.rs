//! The commands and flags of `IO#fcntl`.

use monoruby_core::libc_numbers;
use monoruby_core::system::os::define_numbers;
use monoruby_vm::{RString, Result, Vm, library};

library!("fcntl", define);

fn define(vm: &mut Vm) -> Result<()> {
    let module = vm.define_module("Fcntl");
    let numbers = libc_numbers! {
        F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW F_RDLCK F_WRLCK F_UNLCK
        F_GETPIPE_SZ F_SETPIPE_SZ FD_CLOEXEC O_ACCMODE O_APPEND O_CREAT O_EXCL O_NDELAY O_NOCTTY O_NONBLOCK O_RDONLY
        O_RDWR O_TRUNC O_WRONLY
    };
    define_numbers(vm, module, numbers);
    let version = RString::new(vm, "1.3.0").value().freeze();
    vm.define_constant(module, "VERSION", version);
    Ok(())
}
