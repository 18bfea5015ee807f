//! Mutex. A fiber owns the lock, and its thread gives it up on dying.

use monoruby_vm::{Fiber, Native, NativeData, Result, Tracer, Value, Vm, primitive, ruby_method};

use super::scheduler::{current, main, scheduler};
use super::wait::{WaitList, deadline_of_interval, sleep_in_scheduler, sleep_until_woken};
use super::{ThreadHandle, fiber_scheduler, thread_error};

#[derive(Default)]
pub(super) struct Mutex {
    owner: Option<(ThreadHandle, Native<Fiber>)>,
    waiters: WaitList,
}

impl NativeData for Mutex {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some((thread, fiber)) = self.owner {
            tracer.mark(thread);
            tracer.mark(fiber);
        }
        self.waiters.trace(tracer);
    }
}

#[ruby_method("Thread::Mutex", "locked?")]
pub(super) fn is_locked(vm: &Vm, this: Native<Mutex>) -> bool {
    this.get(vm).owner.is_some()
}

#[ruby_method("Thread::Mutex", "owned?")]
pub(super) fn is_owned(vm: &Vm, this: Native<Mutex>) -> bool {
    this.get(vm).owner.is_some_and(|owner| owner.1 == vm.current_fiber())
}

#[ruby_method("Thread::Mutex", "try_lock")]
pub(super) fn try_lock(vm: &mut Vm, this: Native<Mutex>) -> bool {
    if is_locked(vm, this) {
        return false;
    }
    let thread = current(vm);
    this.get_mut(vm).owner = Some((thread, vm.current_fiber()));
    thread.get_mut(vm).locks.push(this);
    true
}

#[ruby_method("Thread::Mutex", "lock")]
#[primitive("mutex_lock")]
pub(super) fn lock(vm: &mut Vm, this: Native<Mutex>) -> Result<Native<Mutex>> {
    if scheduler(vm).is_in_trap && current(vm) == main(vm) {
        return Err(thread_error(vm, "can't be called from trap context"));
    }
    while !try_lock(vm, this) {
        if is_owned(vm, this) {
            return Err(thread_error(vm, "deadlock; recursive locking"));
        }
        if this.get(vm).owner.map(|owner| owner.0) == Some(current(vm)) && fiber_scheduler::active(vm).is_none() {
            return Err(thread_error(vm, "deadlock; lock already owned by another fiber belonging to the same thread"));
        }
        WaitList::wait(vm, this, |vm| &mut this.get_mut(vm).waiters, None)?;
    }
    Ok(this)
}

#[ruby_method("Thread::Mutex", "unlock")]
#[primitive("mutex_unlock")]
fn unlock(vm: &mut Vm, this: Native<Mutex>) -> Result<Native<Mutex>> {
    if !is_owned(vm, this) {
        let why = if is_locked(vm, this) { "locked by another thread/fiber" } else { "not locked" };
        return Err(thread_error(vm, format!("Attempt to unlock a mutex which is {why}")));
    }
    release(vm, this).map(|()| this)
}

pub(super) fn release(vm: &mut Vm, this: Native<Mutex>) -> Result<()> {
    if let Some((thread, _)) = this.get_mut(vm).owner.take() {
        let locks = &mut thread.get_mut(vm).locks;
        locks.iter().rposition(|&lock| lock == this).map(|at| locks.remove(at));
    }
    WaitList::wake_one(vm, |vm| &mut this.get_mut(vm).waiters)
}

/// Takes the lock back whatever is raised meanwhile, since the caller's `ensure` will unlock it.
fn lock_again(vm: &mut Vm, this: Native<Mutex>) -> Result<()> {
    while !try_lock(vm, this) {
        if let Err(raised) = WaitList::wait(vm, this, |vm| &mut this.get_mut(vm).waiters, None) {
            let reason = vm.catch(raised);
            if !matches!(reason, monoruby_vm::Unwind::Raise(error) if vm.is_a(error, vm.classes.fatal)) {
                lock_again(vm, this)?;
            }
            return Err(vm.unwind(reason));
        }
    }
    Ok(())
}

#[ruby_method("Thread::Mutex", "sleep")]
fn sleep(vm: &mut Vm, this: Native<Mutex>, timeout: Option<Value>) -> Result<Option<i64>> {
    let deadline = deadline_of_interval(vm, timeout)?;
    unlock(vm, this)?;
    let sleep = |vm: &mut Vm| match fiber_scheduler::active(vm) {
        Some(scheduler) => sleep_in_scheduler(vm, scheduler, &[timeout.unwrap_or_default()]).map(Some),
        None => sleep_until_woken(vm, deadline, deadline.is_none()),
    };
    vm.ensure(sleep, |vm| lock_again(vm, this))
}
