//! Fiber.
//!
//! The VM's fibers are coroutines: each goes back to the one that resumed it. `transfer` is built on that. The fiber
//! that transfers goes back with a request, and its resumer then resumes the target in its place.

use monoruby_vm::{
    Allocator, Args, Array, Fiber, FiberState, Native, NativeData, Result, Symbol, TraceEvent, TraceKind, Tracer,
    Unwind, Value, Vm, ruby_method, sym,
};

use super::exception::{exception_to_raise, raise_from_caller, select_frames};
use super::field;

/// What a fiber yields to ask for the transfer in [`Switches::request`].
const TRANSFER: Value = Value::UNDEFINED;

#[derive(Default)]
struct Switches {
    request: Option<(Native<Fiber>, Message)>,
}

/// A value, or an unwinding to start in the fiber that gets it.
type Message = std::result::Result<Value, Unwind>;

impl NativeData for Switches {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some((target, message)) = self.request {
            tracer.mark(target);
            if let Ok(value) | Err(Unwind::Raise(value)) = message {
                tracer.mark(value);
            }
        }
    }
}

pub(super) fn define(vm: &mut Vm) {
    vm.classes.fiber.data().allocator.set(Allocator::Custom(|vm, class| vm.new_fiber(class, run).map(Native::value)));
}

fn run(vm: &mut Vm, _first_message: Value) -> Result<Value> {
    after_switch(vm, Value::NIL)?;
    let fiber = vm.current_fiber().value();
    let body = field(vm, fiber, sym!("%body")).as_proc().ok_or_else(|| vm.fiber_error("uninitialized fiber"))?;
    let arguments = field(vm, fiber, sym!("%arguments")).as_array().map(|it| it.as_slice(vm).to_vec());
    let keywords = field(vm, fiber, sym!("%keywords")).is_truthy();
    let result = vm.call_block_with(body, &Args::new(&arguments.unwrap_or_default()).with_keywords(keywords));
    result.or_else(|raised| match vm.catch(raised) {
        Unwind::Throw { tag, .. } if tag == fiber => Ok(Value::NIL),
        other => Err(vm.unwind(other)),
    })
}

/// Reports that the running fiber has got control, with this message.
#[inline]
fn after_switch(vm: &mut Vm, message: Value) -> Result<Value> {
    vm.fire(TraceEvent::new(TraceKind::FiberSwitch, Value::NIL)).map(|()| message)
}

/// Several values cross a switch as an Array.
#[inline]
fn pack(vm: &mut Vm, values: &[Value]) -> Result<Value> {
    match *values {
        [] => Ok(Value::NIL),
        [only] => Ok(only),
        _ => Array::from_slice(vm, values).map(Array::value),
    }
}

/// What a switch to `fiber` passes. The first one's arguments go to the block.
#[inline]
fn message_for(vm: &mut Vm, fiber: Native<Fiber>, args: &Args) -> Result<Value> {
    if fiber.get(vm).state != FiberState::Created || args.values().is_empty() {
        return pack(vm, args.values());
    }
    let arguments = Array::from_slice(vm, args.values())?;
    vm.set_field(fiber.value(), sym!("%arguments"), arguments.value());
    vm.set_field(fiber.value(), sym!("%keywords"), args.has_keywords().into());
    Ok(Value::NIL)
}

#[inline]
fn resume_with(vm: &mut Vm, fiber: Native<Fiber>, message: Result<Value>) -> Result<Value> {
    match vm.resume_fiber(fiber, message)? {
        _ if vm.current_fiber().get(vm).is_killed => {
            vm.current_fiber().get_mut(vm).is_killed = false;
            kill(vm, vm.current_fiber()).map(Native::value)
        }
        TRANSFER => serve_transfers(vm, Some(fiber)).and_then(|value| after_switch(vm, value)),
        value => after_switch(vm, value),
    }
}

/// Makes the requested transfers until control is due back here. While the fiber that this one `resumed` is away, it is
/// what the others come back to when they end.
#[cold]
fn serve_transfers(vm: &mut Vm, resumed: Option<Native<Fiber>>) -> Result<Value> {
    loop {
        let Some((target, message)) = vm.state::<Switches>().request.take() else { return Ok(Value::NIL) };
        let message = message.map_err(|reason| vm.unwind(reason));
        if target == vm.current_fiber() {
            return message;
        }
        if let Some(resumed) = resumed.filter(|_| target.get(vm).state == FiberState::Resuming) {
            vm.state::<Switches>().request = Some((target, message.map_err(|raised| vm.catch(raised))));
            step_aside(vm, resumed)?;
            continue;
        }
        // Fibers that stepped aside take their places again, outermost first, and each passes the request on.
        let outermost = last_along(vm, target, sym!("%resumer_aside"));
        let outcome = if outermost == target {
            target.get_mut(vm).was_transferred_to = Some(target) != resumed;
            target.get_mut(vm).has_transferred = false;
            vm.resume_fiber(target, message)
        } else {
            vm.state::<Switches>().request = Some((target, message.map_err(|raised| vm.catch(raised))));
            vm.resume_fiber(outermost, Ok(Value::NIL))
        };
        match resumed.filter(|&resumed| resumed != outermost) {
            _ if matches!(outcome, Ok(TRANSFER)) => {}
            Some(resumed) => {
                let message = outcome.map_err(|raised| vm.catch(raised));
                vm.state::<Switches>().request = Some((resumed, message));
            }
            None => return outcome,
        }
    }
}

/// Lets a transfer through to a fiber further out, while this one still waits for the fiber that it `resumed`.
fn step_aside(vm: &mut Vm, resumed: Native<Fiber>) -> Result<()> {
    let current = vm.current_fiber();
    let mark = |vm: &mut Vm, is_aside: bool| {
        current.get_mut(vm).has_transferred = is_aside;
        vm.set_field(current.value(), sym!("%awaited"), is_aside.then_some(resumed).into());
        vm.set_field(resumed.value(), sym!("%resumer_aside"), is_aside.then_some(current).into());
    };
    mark(vm, true);
    let outcome = vm.yield_fiber(TRANSFER);
    mark(vm, false);
    outcome.map(drop)
}

fn is_aside(vm: &mut Vm, fiber: Native<Fiber>) -> bool {
    !field(vm, fiber, sym!("%awaited")).is_nil()
}

/// The end of the chain of fibers that this field links.
fn last_along(vm: &mut Vm, start: Native<Fiber>, link: Symbol) -> Native<Fiber> {
    std::iter::successors(Some(start), |&fiber| field(vm, fiber, link).as_native()).last().unwrap_or(start)
}

fn transfer_with(vm: &mut Vm, target: Native<Fiber>, message: Message) -> Result<Value> {
    let current = vm.current_fiber();
    if target == current {
        return message.map_err(|reason| vm.unwind(reason));
    }
    vm.state::<Switches>().request = Some((target, message));
    current.get_mut(vm).has_transferred = true;
    let result = match current.get(vm).resumer {
        Some(_) => vm.yield_fiber(TRANSFER),
        None => serve_transfers(vm, None),
    };
    current.get_mut(vm).has_transferred = false;
    after_switch(vm, result?)
}

#[inline]
fn check_thread(vm: &mut Vm, fiber: Native<Fiber>) -> Result<()> {
    let is_own = fiber.get(vm).thread == vm.current_fiber().get(vm).thread;
    if is_own { Ok(()) } else { Err(vm.fiber_error("fiber called across threads")) }
}

#[cold]
fn resume_error(vm: &mut Vm, fiber: Native<Fiber>) -> Result<Value> {
    let is_aside = is_aside(vm, fiber);
    let data = fiber.get(vm);
    Err(vm.fiber_error(match data.state {
        _ if is_aside => "attempt to resume a resuming fiber",
        FiberState::Finished => "attempt to resume a terminated fiber",
        FiberState::Running => "attempt to resume the current fiber",
        _ if data.has_transferred => "attempt to resume a transferring fiber",
        _ if data.resumer.is_some() => "attempt to resume a resumed fiber (double resume)",
        _ => "attempt to resume a resuming fiber",
    }))
}

#[ruby_method("Fiber", "resume")]
fn resume(vm: &mut Vm, this: Native<Fiber>, args: &Args) -> Result<Value> {
    check_thread(vm, this)?;
    let data = this.get(vm);
    if data.has_transferred || !matches!(data.state, FiberState::Created | FiberState::Suspended) {
        return resume_error(vm, this);
    }
    let message = message_for(vm, this, args)?;
    resume_with(vm, this, Ok(message))
}

#[ruby_method("Fiber", "yield", singleton)]
fn yield_values(vm: &mut Vm, _this: Value, values: &[Value]) -> Result<Value> {
    if vm.current_fiber().get(vm).was_transferred_to {
        return Err(vm.fiber_error("attempt to yield on a not resumed fiber"));
    }
    let value = pack(vm, values)?;
    let message = vm.yield_fiber(value)?;
    after_switch(vm, message)
}

#[ruby_method("Fiber", "transfer")]
fn transfer(vm: &mut Vm, this: Native<Fiber>, args: &Args) -> Result<Value> {
    check_thread(vm, this)?;
    let state = this.get(vm).state;
    let obstacle = match state {
        _ if is_aside(vm, this) => Some("attempt to transfer to a resuming fiber"),
        _ if this.get(vm).has_transferred => None,
        FiberState::Finished => Some("dead fiber called"),
        FiberState::Resuming | FiberState::Paused => Some("attempt to transfer to a resuming fiber"),
        FiberState::Suspended => Some("attempt to transfer to a yielding fiber"),
        FiberState::Created | FiberState::Running => None,
    };
    obstacle.map_or(Ok(()), |obstacle| Err(vm.fiber_error(obstacle)))?;
    let message = message_for(vm, this, args)?;
    transfer_with(vm, this, Ok(message))
}

/// Starts an unwinding in a fiber that is waiting for a switch.
fn interrupt(vm: &mut Vm, fiber: Native<Fiber>, reason: Unwind) -> Result<Value> {
    if fiber.get(vm).has_transferred {
        return transfer_with(vm, fiber, Err(reason));
    }
    let raised = vm.unwind(reason);
    resume_with(vm, fiber, Err(raised))
}

#[ruby_method("Fiber", "raise")]
fn raise(vm: &mut Vm, this: Native<Fiber>, args: &Args) -> Result<Value> {
    let exception = exception_to_raise(vm, args)?;
    check_thread(vm, this)?;
    let this = last_along(vm, this, sym!("%awaited"));
    match this.get(vm).state {
        FiberState::Created => Err(vm.fiber_error("cannot raise exception on unborn fiber")),
        FiberState::Finished => Err(vm.fiber_error("dead fiber called")),
        // A resuming fiber passes the exception on to the one that it waits for, which ends up being this one.
        FiberState::Running | FiberState::Resuming if !this.get(vm).has_transferred => {
            Err(raise_from_caller(vm, exception))
        }
        _ => {
            if vm.lacks_backtrace(exception) {
                let frames = vm.capture_backtrace();
                *frames.get_mut(vm) = this.get(vm).backtrace(vm);
                vm.set_field(exception, sym!("%frames"), frames.value());
            }
            let raised = vm.raise(exception);
            let reason = vm.catch(raised);
            interrupt(vm, this, reason)
        }
    }
}

/// Unwinds the fiber with a throw that only its outermost frame catches.
#[ruby_method("Fiber", "kill")]
fn kill(vm: &mut Vm, this: Native<Fiber>) -> Result<Native<Fiber>> {
    let reason = Unwind::Throw { tag: this.value(), value: Value::NIL };
    let state = this.get(vm).state;
    match state {
        FiberState::Finished => Ok(this),
        _ if this.get(vm).thread != vm.current_fiber().get(vm).thread => {
            Err(vm.fiber_error("Attempt to kill a fiber belonging to another thread"))
        }
        FiberState::Running if this.get(vm).resumer.is_some() => Err(vm.unwind(reason)),
        // A thread ends with its first fiber.
        FiberState::Running => vm.send(this.get(vm).thread, sym!("kill"), &[]).map(|_| this),
        FiberState::Suspended if !is_aside(vm, this) => interrupt(vm, this, reason).map(|_| this),
        FiberState::Resuming | FiberState::Paused | FiberState::Suspended => {
            this.get_mut(vm).is_killed = true;
            Ok(this)
        }
        FiberState::Created => {
            // It has no frame yet that could catch the throw.
            interrupt(vm, this, reason).map_err(|raised| vm.catch(raised)).ok();
            Ok(this)
        }
    }
}

#[ruby_method("Fiber", "current", singleton)]
fn current(vm: &Vm, _this: Value) -> Native<Fiber> {
    vm.current_fiber()
}

#[ruby_method("Fiber", "alive?")]
fn is_alive(vm: &Vm, this: Native<Fiber>) -> bool {
    this.get(vm).state != FiberState::Finished
}

#[ruby_method("Fiber", "to_s", "inspect")]
fn to_s(vm: &mut Vm, this: Native<Fiber>) -> String {
    let body = field(vm, this, sym!("%body")).as_proc();
    let place = body.and_then(|body| body.code().user_location()).map(|(path, line)| format!(" {path}:{line}"));
    let state = match this.get(vm).state {
        FiberState::Created => "created",
        FiberState::Running | FiberState::Paused => "resumed",
        FiberState::Resuming | FiberState::Suspended => "suspended",
        FiberState::Finished => "terminated",
    };
    format!("{}{} ({state})>", vm.default_to_s(this.value()).trim_end_matches('>'), place.unwrap_or_default())
}

fn frames(
    vm: &mut Vm,
    fiber: Native<Fiber>,
    start: Option<Value>,
    length: Option<Value>,
    as_objects: bool,
) -> Result<Value> {
    if !is_alive(vm, fiber) {
        return Ok(Value::NIL);
    }
    select_frames(vm, fiber.get(vm).backtrace(vm).locations(), start.unwrap_or(Value::fixnum(0)), length, as_objects)
}

#[ruby_method("Fiber", "backtrace")]
fn backtrace(vm: &mut Vm, this: Native<Fiber>, start: Option<Value>, length: Option<Value>) -> Result<Value> {
    frames(vm, this, start, length, false)
}

#[ruby_method("Fiber", "backtrace_locations")]
fn backtrace_locations(vm: &mut Vm, this: Native<Fiber>, start: Option<Value>, length: Option<Value>) -> Result<Value> {
    frames(vm, this, start, length, true)
}
