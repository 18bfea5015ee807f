//! What a poll attends to: the end of a turn, signals, and what other threads have raised or killed.

use std::sync::atomic::Ordering;

use monoruby_vm::{
    Args, Class, Frame, Hash, NativeData, Raised, Result, Symbol, Unwind, Value, Vm, primitive, ruby_method, sym,
};

use super::ThreadHandle;
use super::scheduler::{self, current, main, scheduler};
use crate::kernel::exception_to_raise;
use crate::system::signal;

/// Stands for `Thread#kill` among a thread's pending exceptions. A mask for Object holds it back.
pub(super) const KILL: Value = Value::fixnum(0);

/// CRuby's core methods are atomic, so a turn does not end inside one of ours that is in Ruby, unless it polls this often.
const POLLS_TO_LEAVE_A_BUILTIN: u32 = 200;

#[derive(Default)]
struct PollsInBuiltin(u32);

impl NativeData for PollsInBuiltin {}

/// The VM's interrupt handler.
pub(super) fn handle(vm: &mut Vm) -> Result<()> {
    if !vm.booted {
        // A library is half defined.
        vm.interrupt.store(true, Ordering::Relaxed);
        return Ok(());
    }
    if scheduler::is_tick_due(vm) && !postpone_for_builtin(vm) {
        scheduler::tick(vm);
    }
    if has_signal(vm) {
        if current(vm) == main(vm) {
            run_traps(vm)?;
        } else {
            scheduler::pass_to_main(vm);
        }
    }
    deliver(vm, false)
}

fn postpone_for_builtin(vm: &mut Vm) -> bool {
    let is_builtin = vm.find_frame(|live| Some(matches!(live.frame, Frame::Ruby { code, .. } if code.source.builtin)));
    let polls = &mut vm.state::<PollsInBuiltin>().0;
    *polls = if is_builtin == Some(true) { (*polls + 1) % POLLS_TO_LEAVE_A_BUILTIN } else { 0 };
    let postpones = *polls > 0;
    vm.interrupt.fetch_or(postpones, Ordering::Relaxed);
    postpones
}

/// Whether a signal waits for the main thread. Handlers do not nest.
pub(super) fn has_signal(vm: &mut Vm) -> bool {
    signal::is_pending() && !scheduler(vm).is_in_trap
}

fn run_traps(vm: &mut Vm) -> Result<()> {
    scheduler(vm).is_in_trap = true;
    let result = signal::run_next_handler(vm);
    scheduler(vm).is_in_trap = false;
    vm.interrupt.fetch_or(signal::is_pending(), Ordering::Relaxed);
    result
}

/// A poll in a blocking call, where the exceptions that are masked `:on_blocking` arrive too.
pub(super) fn check_while_blocking(vm: &mut Vm) -> Result<()> {
    vm.poll()?;
    deliver(vm, true)
}

pub(super) fn would_end_sleep(vm: &mut Vm, thread: ThreadHandle) -> bool {
    vm.booted && (next_deliverable(vm, thread, true).is_some() || (has_signal(vm) && thread == main(vm)))
}

fn next_deliverable(vm: &Vm, thread: ThreadHandle, is_blocking: bool) -> Option<usize> {
    let data = thread.get(vm);
    data.pending.iter().position(|&error| {
        let timing_in = |mask: &Value| {
            let mask = mask.as_hash()?;
            vm.class_of(error)
                .ancestors()
                .iter()
                .find_map(|class| mask.iter().find(|pair| pair.0 == class.value()))?
                .1
                .as_symbol()
        };
        match data.masks.iter().rev().find_map(timing_in).map(Symbol::bytes) {
            Some(b"never") => false,
            Some(b"on_blocking") => is_blocking,
            _ => true,
        }
    })
}

fn deliver(vm: &mut Vm, is_blocking: bool) -> Result<()> {
    let thread = current(vm);
    let next = next_deliverable(vm, thread, is_blocking).filter(|_| vm.booted);
    match next.and_then(|at| thread.get_mut(vm).pending.remove(at)) {
        None => Ok(()),
        Some(KILL) => Err(start_dying(vm, thread)),
        Some(error) => {
            vm.interrupt.fetch_or(!thread.get(vm).pending.is_empty(), Ordering::Relaxed);
            let error = vm.send(error, sym!("exception"), &[])?;
            Err(vm.raise(error))
        }
    }
}

/// Unwinds with a throw that only the thread's outermost frame catches.
fn start_dying(vm: &mut Vm, thread: ThreadHandle) -> Raised {
    let data = thread.get_mut(vm);
    data.is_dying = true;
    data.pending.clear();
    vm.unwind(Unwind::Throw { tag: thread.value(), value: Value::NIL })
}

pub(super) fn send(vm: &mut Vm, thread: ThreadHandle, error: Value) {
    if thread.get(vm).is_alive() {
        thread.get_mut(vm).pending.push_back(error);
        scheduler::wake(vm, thread);
    }
}

pub(super) fn report_deadlock(vm: &mut Vm) {
    let threads = scheduler(vm).threads.clone();
    let mut message = format!("No live threads left. Deadlock?\n{0} threads, {0} sleeps\n", threads.len());
    for thread in threads {
        message += &format!("* {}\n", super::status::describe(vm, thread));
        let locations = super::status::backtrace(vm, thread).unwrap_or_default().locations();
        message.extend(locations.iter().map(|location| format!("   {location}\n")));
    }
    let error = vm.new_exception(vm.classes.fatal, message);
    let main = main(vm);
    send(vm, main, error);
}

#[ruby_method("Thread", "raise")]
fn raise(vm: &mut Vm, this: ThreadHandle, args: &Args) -> Result<()> {
    if !this.get(vm).is_alive() {
        return Ok(());
    }
    let error = match args.values() {
        [] => vm.new_exception(vm.classes.runtime_error, ""),
        _ => exception_to_raise(vm, args)?,
    };
    // Its cause is the sender's `$!`, and not the receiver's.
    if !error.is_frozen() && vm.ivar(error, sym!("%cause")).is_none() && !vm.is_caused_by(vm.error_info, error) {
        vm.set_field(error, sym!("%cause"), vm.error_info);
    }
    send(vm, this, error);
    if this != current(vm) {
        scheduler::pass(vm);
    }
    deliver(vm, false)
}

#[ruby_method("Thread", "kill", "terminate", "exit")]
fn kill(vm: &mut Vm, this: ThreadHandle) -> Result<ThreadHandle> {
    if !this.get(vm).is_alive() || this.get(vm).is_dying {
        return Ok(this);
    }
    if this == main(vm) {
        vm.send(vm.classes.kernel.value(), sym!("exit"), &[])?;
    } else if this == current(vm) {
        return Err(start_dying(vm, this));
    }
    send(vm, this, KILL);
    Ok(this)
}

#[ruby_method("Thread", "pending_interrupt?")]
fn has_pending_interrupt(vm: &mut Vm, this: ThreadHandle, kind: Option<Value>) -> Result<bool> {
    let kind = kind
        .filter(|_| !this.get(vm).pending.is_empty())
        .map(|kind| kind.as_class().ok_or_else(|| vm.type_error("class or module required for rescue clause")));
    let kind: Option<Class> = kind.transpose()?;
    Ok(this.get(vm).pending.iter().any(|&error| kind.is_none_or(|kind| vm.is_a(error, kind))))
}

#[primitive]
fn thread_push_mask(vm: &mut Vm, mask: Hash) -> Result<()> {
    let timings = [sym!("immediate"), sym!("on_blocking"), sym!("never")].map(Value::from);
    if !mask.iter().all(|(_, timing)| timings.contains(&timing)) {
        return Err(vm.argument_error("unknown mask signature"));
    }
    let mask = mask.copy(vm)?.value();
    current(vm).get_mut(vm).masks.push(mask);
    Ok(())
}

#[primitive]
fn thread_pop_mask(vm: &mut Vm) -> Result<()> {
    current(vm).get_mut(vm).masks.pop();
    deliver(vm, false)
}

#[primitive]
fn thread_check_interrupts(vm: &mut Vm) -> Result<()> {
    deliver(vm, false)
}

#[ruby_method("Thread", "pass", singleton)]
fn pass(vm: &mut Vm, _this: Value) -> Result<()> {
    scheduler::pass(vm);
    vm.poll()
}
