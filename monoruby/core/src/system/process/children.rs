//! Forking, signalling and waiting for other processes.

use monoruby_vm::{Array, Result, Value, Vm, primitive, sym};

use crate::system::errno::OrRaise;
use crate::system::io::{flush_all, forget_output};
use crate::system::os::{Int, checked, without_resolver};
use crate::system::waiting::blocking;

/// `$?`, of which each thread has its own.
pub(super) fn last_status(vm: &mut Vm) -> Result<Value> {
    let thread = crate::thread::current(vm);
    Ok(crate::kernel::field(vm, thread, monoruby_vm::sym!("%last_status")))
}

#[primitive]
fn process_set_last_status(vm: &mut Vm, status: Value) -> Value {
    let thread = crate::thread::current(vm);
    vm.set_field(thread.value(), monoruby_vm::sym!("%last_status"), status);
    status
}

#[primitive]
fn process_fork(vm: &mut Vm) -> Result<i64> {
    _ = flush_all();
    // SAFETY: any other native thread is in a system call, so the child inherits no lock that one holds.
    let child = without_resolver(|| checked(unsafe { libc::fork() })).or_raise(vm)?;
    if child == 0 {
        crate::thread::become_only_thread(vm);
        forget_output();
    }
    Ok(child.into())
}

/// The child's id and its status word. The id is 0 if none has ended and the flags say not to wait.
#[primitive]
fn process_wait(vm: &mut Vm, process: Int, flags: Int) -> Result<Array> {
    if flags.0 & libc::WNOHANG == 0
        && let Some(status) = crate::thread::fiber_scheduler::wait_for_process(vm, process.0, flags.0)?
    {
        let parts = [vm.send(status, sym!("pid"), &[])?, vm.send(status, sym!("to_i"), &[])?];
        let has_failed = parts[0] == Value::fixnum(-1);
        return if has_failed {
            Err(std::io::Error::from_raw_os_error(libc::ECHILD)).or_raise(vm)
        } else {
            Ok(Array::of(vm, parts))
        };
    }
    loop {
        let mut status = 0;
        // SAFETY: the call fills in one `int`.
        let child = checked(unsafe { libc::waitpid(process.0, &mut status, flags.0 | libc::WNOHANG) }).or_raise(vm)?;
        if child != 0 || flags.0 & libc::WNOHANG != 0 {
            return Ok(Array::of(vm, [child, status].map(|it| Value::fixnum(it.into()))));
        }
        // A failure shows in the next round.
        _ = blocking(vm, || await_change(process.0, flags.0))?;
    }
}

/// Waits as `waitpid` would, but leaves the status to be collected, so that an interrupt cannot lose it.
fn await_change(process: i32, flags: i32) -> std::io::Result<i32> {
    // SAFETY: zeroes are a valid `siginfo_t`, and the call fills in one.
    unsafe {
        let (kind, id) = match process {
            -1 => (libc::P_ALL, 0),
            0 => (libc::P_PGID, libc::getpgrp()),
            ..0 => (libc::P_PGID, process.wrapping_neg()),
            _ => (libc::P_PID, process),
        };
        checked(libc::waitid(kind, id as u32, &mut std::mem::zeroed(), flags | libc::WEXITED | libc::WNOWAIT))
    }
}

#[primitive]
fn process_kill(vm: &mut Vm, process: Int, signal: Int) -> Result<()> {
    _ = flush_all();
    // SAFETY: it takes no pointer.
    checked(unsafe { libc::kill(process.0, signal.0) }).or_raise(vm)?;
    // A signal to this process is handled before the call returns.
    vm.poll()
}
