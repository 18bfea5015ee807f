//! How a thread starts and ends.

use monoruby_vm::{
    Args, Array, Block, Class, Native, Result, TraceEvent, TraceKind, Unwind, Value, Vm, primitive, ruby_method, sym,
};

use super::scheduler::{self, current, main, scheduler};
use super::wait::{WaitList, deadline_after, has_passed};
use super::{State, Thread, ThreadHandle, fiber_scheduler, interrupts, mutex, thread_error};
use crate::kernel::field;

#[ruby_method("Thread", "new", singleton)]
fn new(vm: &mut Vm, this: Class, args: &Args) -> Result<ThreadHandle> {
    let thread = Native::new(vm, this, Thread::default());
    vm.send_with(thread.value(), sym!("initialize"), args)?;
    if matches!(thread.get(vm).state, State::Unborn) {
        let class = vm.describe_class(this);
        return Err(thread_error(vm, format!("uninitialized thread - check '{class}#initialize'")));
    }
    Ok(thread)
}

#[ruby_method("Thread", "initialize", private)]
fn initialize(vm: &mut Vm, this: ThreadHandle, args: &Args) -> Result<ThreadHandle> {
    let block = args.block().ok_or_else(|| thread_error(vm, "must be called with a block"))?;
    if !matches!(this.get(vm).state, State::Unborn) {
        return Err(thread_error(vm, "already initialized thread"));
    }
    launch(vm, this, block, args)
}

#[ruby_method("Thread", "start", "fork", singleton)]
fn start(vm: &mut Vm, this: Class, args: &Args) -> Result<ThreadHandle> {
    let block = args.block().ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))?;
    let thread = Native::new(vm, this, Thread::default());
    launch(vm, thread, block, args)
}

fn launch(vm: &mut Vm, thread: ThreadHandle, block: Block, args: &Args) -> Result<ThreadHandle> {
    let (parent, body) = (current(vm), block.to_proc());
    vm.send(thread.value(), sym!("__inherit"), &[parent.value()])?;
    let arguments = Array::from_slice(vm, args.values())?;
    vm.set_field(thread.value(), sym!("%body"), body.value());
    vm.set_field(thread.value(), sym!("%arguments"), arguments.value());
    vm.set_field(thread.value(), sym!("%keywords"), args.has_keywords().into());
    let fiber = vm.new_thread_fiber(run)?;
    fiber.get_mut(vm).thread = thread.value();
    let storage = vm.send(vm.current_fiber().value(), sym!("storage"), &[])?;
    vm.set_field(fiber.value(), sym!("%storage"), storage);

    let (masks, priority) = (parent.get(vm).masks.clone(), parent.get(vm).priority);
    let data = thread.get_mut(vm);
    (data.fibers, data.masks, data.priority) = (Some((fiber, fiber)), masks, priority);
    data.own_specials = body.env().map(|env| (env.home(), [Value::NIL; 2]));
    scheduler::add(vm, thread).map(|()| thread)
}

/// The whole life of a thread, on its own stack.
fn run(vm: &mut Vm, _first_message: Value) -> Result<Value> {
    let thread = current(vm);
    scheduler::begin_turn(vm, thread);
    let began = vm.poll().and_then(|()| vm.fire(TraceEvent::new(TraceKind::ThreadBegin, Value::NIL)));
    let outcome = began.and_then(|()| vm.ensure(|vm| call_body(vm, thread.value()), fiber_scheduler::close));
    let outcome =
        outcome.and_then(|result| vm.fire(TraceEvent::new(TraceKind::ThreadEnd, Value::NIL)).map(|()| result));
    if thread == main(vm) {
        crate::system::shut_down(vm, outcome.map(drop)).exit();
    }
    match outcome.map_err(|raised| vm.catch(raised)) {
        Ok(result) => thread.get_mut(vm).result = result,
        Err(Unwind::Raise(error)) => fail(vm, thread, error),
        Err(_) => {}
    }
    // While it can still run the Ruby code of fiber schedulers.
    release_waiters(vm, thread);
    scheduler::exchange_specials(vm, thread);
    scheduler(vm).threads.retain(|&other| other != thread);
    bury(vm, thread);
    Ok(Value::NIL)
}

fn call_body(vm: &mut Vm, thread: Value) -> Result<Value> {
    let body = field(vm, thread, sym!("%body")).as_proc().expect("`launch` has set it");
    let arguments = field(vm, thread, sym!("%arguments")).as_array().expect("`launch` has set it");
    let keywords = field(vm, thread, sym!("%keywords")).is_truthy();
    let arguments = arguments.as_slice(vm).to_vec();
    vm.call_block_with(body, &Args::new(&arguments).with_keywords(keywords))
}

/// Records an uncaught exception, and passes it on to the main thread if it should end the program.
fn fail(vm: &mut Vm, thread: ThreadHandle, error: Value) {
    let is_exit = vm.is_a(error, vm.classes.system_exit);
    let aborts = is_exit
        || vm
            .send(thread.value(), sym!("__report"), &[error])
            .map_err(|raised| vm.catch(raised))
            .is_ok_and(Value::is_truthy);
    thread.get_mut(vm).error = Some(error);
    if aborts {
        let main = main(vm);
        interrupts::send(vm, main, error);
    }
}

fn bury(vm: &mut Vm, thread: ThreadHandle) {
    let data = thread.get_mut(vm);
    (data.state, data.own_specials) = (State::Dead, None);
    data.pending.clear();
    release_waiters(vm, thread);
}

/// Gives up the thread's locks and wakes its joiners. Nobody is left to hear of a scheduler that fails at this.
fn release_waiters(vm: &mut Vm, thread: ThreadHandle) {
    thread.get_mut(vm).has_outcome = true;
    while let Some(&lock) = thread.get(vm).locks.last() {
        mutex::release(vm, lock).unwrap_or_else(|raised| _ = vm.catch(raised));
    }
    WaitList::wake_all(vm, |vm| &mut thread.get_mut(vm).joiners).unwrap_or_else(|raised| _ = vm.catch(raised));
}

/// Called in the child of a `fork`, where no other thread goes on.
pub fn become_only_thread(vm: &mut Vm) {
    let others = scheduler::keep_only_current(vm);
    current(vm).get_mut(vm).fiber_scheduler = None;
    others.iter().for_each(|thread| thread.get_mut(vm).state = State::Dead);
    others.into_iter().for_each(|thread| bury(vm, thread));
}

/// Kills every other thread and waits for their `ensure` bodies, unless an interrupt comes.
pub fn end_other_threads(vm: &mut Vm) {
    let this = current(vm);
    while let others = scheduler(vm).threads.iter().copied().filter(|&thread| thread != this).collect::<Vec<_>>()
        && let Some(&first) = others.first()
    {
        others.into_iter().for_each(|thread| interrupts::send(vm, thread, interrupts::KILL));
        // One that sleeps again in an `ensure` is killed again.
        if let Err(raised) = WaitList::wait(vm, first, |vm| &mut first.get_mut(vm).joiners, deadline_after(1.0))
            && matches!(vm.catch(raised), Unwind::Raise(error) if vm.ivar(error, sym!("%signo")).is_some())
        {
            return;
        }
    }
}

#[primitive]
fn thread_join(vm: &mut Vm, this: ThreadHandle, limit: Value) -> Result<Option<ThreadHandle>> {
    if this == current(vm) || this == main(vm) {
        let which = if this == current(vm) { "current" } else { "main" };
        return Err(thread_error(vm, format!("Target thread must not be {which} thread")));
    }
    let deadline = limit.as_float().and_then(deadline_after);
    while !this.get(vm).has_outcome {
        WaitList::wait(vm, this, |vm| &mut this.get_mut(vm).joiners, deadline)?;
        if !this.get(vm).has_outcome && has_passed(deadline) {
            return Ok(None);
        }
    }
    this.get(vm).error.map_or(Ok(Some(this)), |error| Err(vm.raise(error)))
}

#[ruby_method("Thread", "value")]
fn value(vm: &mut Vm, this: ThreadHandle) -> Result<Value> {
    thread_join(vm, this, Value::NIL).map(|_| this.get(vm).result)
}
