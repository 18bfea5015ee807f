//! What a program can ask about its threads.

use monoruby_vm::{Array, Backtrace, Encoding, Fiber, Native, RString, Result, Value, Vm, primitive, ruby_method, sym};

use super::scheduler::{self, scheduler};
use super::{State, ThreadHandle};
use crate::kernel::{field, select_frames};

#[ruby_method("Thread", "current", singleton)]
fn current(vm: &Vm, _this: Value) -> Value {
    vm.current_fiber().get(vm).thread
}

#[ruby_method("Thread", "main", singleton)]
fn main(vm: &mut Vm, _this: Value) -> ThreadHandle {
    scheduler::main(vm)
}

#[ruby_method("Thread", "list", singleton)]
fn list(vm: &mut Vm, _this: Value) -> Result<Array> {
    let threads: Vec<_> = scheduler(vm).threads.iter().map(|thread| thread.value()).collect();
    Array::from_slice(vm, &threads)
}

#[ruby_method("Thread", "ignore_deadlock", singleton)]
fn ignores_deadlock(vm: &mut Vm, _this: Value) -> bool {
    scheduler(vm).ignores_deadlock
}

#[ruby_method("Thread", "ignore_deadlock=", singleton)]
fn set_ignores_deadlock(vm: &mut Vm, _this: Value, flag: Value) -> Value {
    scheduler(vm).ignores_deadlock = flag.is_truthy();
    flag
}

#[ruby_method("Thread", "alive?")]
fn is_alive(vm: &Vm, this: ThreadHandle) -> bool {
    this.get(vm).is_alive()
}

#[ruby_method("Thread", "stop?")]
fn is_stopped(vm: &Vm, this: ThreadHandle) -> bool {
    matches!(this.get(vm).state, State::Sleeping(_) | State::Dead)
}

fn state_name(vm: &Vm, thread: ThreadHandle) -> &'static str {
    match thread.get(vm).state {
        State::Dead => "dead",
        State::Sleeping(_) => "sleep",
        _ if thread.get(vm).is_dying => "aborting",
        _ => "run",
    }
}

#[ruby_method("Thread", "status")]
fn status(vm: &mut Vm, this: ThreadHandle) -> Value {
    match this.get(vm) {
        data if data.is_alive() => RString::new(vm, state_name(vm, this)).value(),
        data if data.error.is_some() => Value::NIL,
        _ => Value::FALSE,
    }
}

#[ruby_method("Thread", "to_s", "inspect")]
fn to_s(vm: &mut Vm, this: ThreadHandle) -> Result<RString> {
    let text = describe(vm, this);
    RString::from_bytes(vm, text.as_bytes(), if text.is_ascii() { Encoding::BINARY } else { Encoding::UTF_8 })
}

pub(super) fn describe(vm: &mut Vm, this: ThreadHandle) -> String {
    let name = field(vm, this, sym!("%name")).as_string().map(|name| format!("@{}", name.to_string_lossy()));
    let body = field(vm, this, sym!("%body")).as_proc();
    let place = body.and_then(|body| body.code().user_location()).map(|(path, line)| format!(" {path}:{line}"));
    let state = match &this.get(vm).state {
        State::Sleeping(sleep) if sleep.needs_a_thread => "sleep_forever",
        _ => state_name(vm, this),
    };
    let object = vm.default_to_s(this.value());
    format!("{}{}{} {state}>", object.trim_end_matches('>'), name.unwrap_or_default(), place.unwrap_or_default())
}

#[ruby_method("Thread", "priority")]
fn priority(vm: &Vm, this: ThreadHandle) -> i64 {
    this.get(vm).priority
}

#[ruby_method("Thread", "priority=")]
fn set_priority(vm: &mut Vm, this: ThreadHandle, priority: i64) -> i64 {
    this.get_mut(vm).priority = priority.clamp(-3, 3);
    this.get(vm).priority
}

/// The fiber that the thread is in, or ended in.
#[primitive]
fn thread_fiber(vm: &Vm, thread: ThreadHandle) -> Option<Native<Fiber>> {
    let running = Some(vm.current_fiber()).filter(|fiber| fiber.get(vm).thread == thread.value());
    running.or(thread.get(vm).fibers.map(|fibers| fibers.1))
}

pub(super) fn backtrace(vm: &Vm, thread: ThreadHandle) -> Option<Backtrace> {
    thread_fiber(vm, thread).filter(|_| thread.get(vm).is_alive()).map(|fiber| fiber.get(vm).backtrace(vm))
}

fn frames(vm: &mut Vm, thread: ThreadHandle, bounds: [Option<Value>; 2], as_objects: bool) -> Result<Value> {
    let Some(frames) = backtrace(vm, thread) else { return Ok(Value::NIL) };
    select_frames(vm, frames.locations(), bounds[0].unwrap_or(Value::fixnum(0)), bounds[1], as_objects)
}

#[ruby_method("Thread", "backtrace")]
fn backtrace_lines(vm: &mut Vm, this: ThreadHandle, start: Option<Value>, length: Option<Value>) -> Result<Value> {
    frames(vm, this, [start, length], false)
}

#[ruby_method("Thread", "backtrace_locations")]
fn backtrace_locations(vm: &mut Vm, this: ThreadHandle, start: Option<Value>, length: Option<Value>) -> Result<Value> {
    frames(vm, this, [start, length], true)
}
