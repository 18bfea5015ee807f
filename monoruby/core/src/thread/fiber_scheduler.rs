//! Fiber schedulers. Where a non-blocking fiber would wait, its thread's scheduler is asked to do the waiting.

use std::time::Instant;

use monoruby_vm::{Args, Result, Value, Vm, primitive, ruby_method, sym};

use super::scheduler::current;
use crate::kernel::field;

#[ruby_method("Fiber", "scheduler", singleton)]
fn of_thread(vm: &mut Vm, _this: Value) -> Option<Value> {
    current(vm).get(vm).fiber_scheduler
}

/// The scheduler that the running fiber waits through, if it is a non-blocking one.
#[primitive("fiber_scheduler")]
#[inline]
pub fn active(vm: &mut Vm) -> Option<Value> {
    of_thread(vm, Value::NIL).filter(|_| field(vm, vm.current_fiber(), sym!("%scheduled")).is_truthy())
}

#[ruby_method("Fiber", "current_scheduler", singleton)]
fn current_scheduler(vm: &mut Vm, _this: Value) -> Option<Value> {
    active(vm)
}

#[ruby_method("Fiber", "set_scheduler", singleton)]
fn set_scheduler(vm: &mut Vm, _this: Value, scheduler: Value) -> Result<Value> {
    if !scheduler.is_nil() {
        for hook in [sym!("block"), sym!("unblock"), sym!("io_wait"), sym!("kernel_sleep")] {
            if !vm.responds_to(scheduler, hook, false)? {
                return Err(vm.argument_error(format!("Scheduler must implement #{hook}")));
            }
        }
    }
    close(vm)?;
    current(vm).get_mut(vm).fiber_scheduler = scheduler.non_nil();
    Ok(scheduler)
}

#[ruby_method("Fiber", "schedule", singleton)]
fn schedule(vm: &mut Vm, this: Value, args: &Args) -> Result<Value> {
    let scheduler = of_thread(vm, this).ok_or_else(|| vm.runtime_error("No scheduler is available!"))?;
    vm.send_with(scheduler, sym!("fiber"), args)
}

/// Lets the thread's scheduler finish its fibers, and then removes it.
pub(crate) fn close(vm: &mut Vm) -> Result<()> {
    let Some(scheduler) = of_thread(vm, Value::NIL) else { return Ok(()) };
    let closed = vm.send_if_responds(scheduler, sym!("scheduler_close"), &[]).and_then(|answer| match answer {
        Some(_) => Ok(()),
        None => vm.send_if_responds(scheduler, sym!("close"), &[]).map(drop),
    });
    current(vm).get_mut(vm).fiber_scheduler = None;
    closed
}

/// The timeout that a hook is given: seconds, or nil.
fn timeout_until(vm: &mut Vm, deadline: Option<Instant>) -> Value {
    deadline.map(|deadline| vm.float(deadline.saturating_duration_since(Instant::now()).as_secs_f64())).into()
}

pub(super) fn block(vm: &mut Vm, scheduler: Value, blocker: Value, deadline: Option<Instant>) -> Result<()> {
    let timeout = timeout_until(vm, deadline);
    vm.send(scheduler, sym!("block"), &[blocker, timeout]).map(drop)
}

/// Those of `events` that the IO is ready for, or 0 if the time ran out. `None` if no scheduler is active.
pub(crate) fn wait_for_io(vm: &mut Vm, io: Value, events: i16, deadline: Option<Instant>) -> Result<Option<i64>> {
    let Some(scheduler) = active(vm) else { return Ok(None) };
    let (events, timeout) = (i64::from(events), timeout_until(vm, deadline));
    let answer = vm.send(scheduler, sym!("io_wait"), &[io, Value::fixnum(events), timeout])?;
    Ok(Some(answer.as_fixnum().unwrap_or(if answer.is_truthy() { events } else { 0 })))
}

/// The `Process::Status` of a child that has changed. `None` if no active scheduler waits for processes.
pub(crate) fn wait_for_process(vm: &mut Vm, process: i32, flags: i32) -> Result<Option<Value>> {
    let Some(scheduler) = active(vm) else { return Ok(None) };
    vm.send_if_responds(scheduler, sym!("process_wait"), &[process, flags].map(|it| Value::fixnum(it.into())))
}
