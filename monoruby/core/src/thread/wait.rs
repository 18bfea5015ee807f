//! Waiting for another thread, or for time to pass.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use monoruby_vm::{NativeData, Result, Tracer, Value, Vm, primitive, ruby_method, sym};

use super::scheduler::{Sleep, current, is_alone, park, suspend, wake};
use super::{ThreadHandle, fiber_scheduler, interrupts, thread_error};

/// Those who wait for one thing, in the order that they came.
#[derive(Default)]
pub struct WaitList(VecDeque<Waiter>);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Waiter {
    thread: ThreadHandle,
    /// If a fiber waits through a scheduler while its thread goes on: that scheduler, the blocker and the fiber.
    scheduled: Option<[Value; 3]>,
}

impl Waiter {
    /// The running fiber or thread. A fiber scheduler is told that it waits for `blocker`.
    pub fn current(vm: &mut Vm, blocker: Value) -> Waiter {
        let scheduled = fiber_scheduler::active(vm).map(|scheduler| [scheduler, blocker, vm.current_fiber().value()]);
        Waiter { thread: current(vm), scheduled }
    }

    fn wake(self, vm: &mut Vm) -> Result<()> {
        match self.scheduled {
            Some([scheduler, arguments @ ..]) => vm.send(scheduler, sym!("unblock"), &arguments).map(drop),
            None => {
                let data = self.thread.get_mut(vm);
                (data.was_chosen, data.was_woken) = (true, true);
                wake(vm, self.thread);
                Ok(())
            }
        }
    }
}

impl NativeData for WaitList {
    fn trace(&self, tracer: &mut Tracer) {
        for waiter in &self.0 {
            tracer.mark(waiter.thread);
            waiter.scheduled.into_iter().flatten().for_each(|value| tracer.mark(value));
        }
    }
}

/// Finds a list in its owner, which may not stay borrowed while threads switch.
pub trait FindList: Fn(&mut Vm) -> &mut WaitList {}

impl<F: Fn(&mut Vm) -> &mut WaitList> FindList for F {}

impl WaitList {
    /// Sleeps in the list of `owner` once. Whatever the caller waits for may still not hold.
    pub fn wait(vm: &mut Vm, owner: impl Into<Value>, list: impl FindList, deadline: Option<Instant>) -> Result<()> {
        let waiter = Waiter::current(vm, owner.into());
        list(vm).enlist(waiter);
        let (outcome, was_chosen) = match waiter.scheduled {
            Some([scheduler, blocker, _]) => {
                (fiber_scheduler::block(vm, scheduler, blocker, deadline), !list(vm).dismiss(waiter))
            }
            None => {
                waiter.thread.get_mut(vm).was_chosen = false;
                suspend(vm, Sleep { deadline, needs_a_thread: deadline.is_none(), ..Sleep::default() });
                let was_chosen = waiter.thread.get(vm).was_chosen || !list(vm).dismiss(waiter);
                (interrupts::check_while_blocking(vm), was_chosen)
            }
        };
        match outcome {
            // It leaves instead of taking its turn, so the next must have it.
            Err(_) if was_chosen => vm.ensure(|_| outcome, |vm| WaitList::wake_one(vm, list)),
            outcome => outcome,
        }
    }

    /// Waking a fiber calls its scheduler, so the owner of the list must be in order by now.
    #[inline]
    pub fn wake_one(vm: &mut Vm, list: impl FindList) -> Result<()> {
        // A `fork` leaves dead threads behind.
        while let Some(waiter) = list(vm).0.pop_front() {
            if waiter.thread.get(vm).is_alive() {
                return waiter.wake(vm);
            }
        }
        Ok(())
    }

    /// Wakes those who are waiting now, even if a scheduler raises for one of them.
    pub fn wake_all(vm: &mut Vm, list: impl FindList) -> Result<()> {
        let mut outcome = Ok(());
        for _ in 0..list(vm).0.len() {
            outcome = vm.ensure(|_| outcome, |vm| WaitList::wake_one(vm, &list));
        }
        outcome
    }

    pub(super) fn living(&self, vm: &Vm) -> usize {
        self.0.iter().filter(|waiter| waiter.thread.get(vm).is_alive()).count()
    }

    pub(super) fn enlist(&mut self, waiter: Waiter) {
        self.0.push_back(waiter);
    }

    /// Says whether it was still there.
    pub(super) fn dismiss(&mut self, waiter: Waiter) -> bool {
        self.0.iter().position(|&other| other == waiter).and_then(|at| self.0.remove(at)).is_some()
    }
}

/// `None` if that is too far off to come.
pub fn deadline_after(seconds: f64) -> Option<Instant> {
    Instant::now().checked_add(Duration::try_from_secs_f64(seconds.max(0.0)).ok()?)
}

pub(super) fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| deadline <= Instant::now())
}

/// The deadline for an argument such as `sleep`'s.
pub(super) fn deadline_of_interval(vm: &mut Vm, interval: Option<Value>) -> Result<Option<Instant>> {
    let Some(interval) = interval.and_then(Value::non_nil) else { return Ok(None) };
    let process = vm.class_named("Process").map_or(Value::NIL, Value::from);
    let seconds = vm.send(process, sym!("__interval"), &[interval])?;
    Ok(seconds.as_float().and_then(deadline_after))
}

/// Sleeps through any signals whose handlers return. Gives the whole seconds that passed, if it was woken.
pub(super) fn sleep_until_woken(vm: &mut Vm, deadline: Option<Instant>, needs_a_thread: bool) -> Result<Option<i64>> {
    let (start, thread) = (Instant::now(), current(vm));
    thread.get_mut(vm).was_woken = false;
    loop {
        park(vm, Sleep { deadline, needs_a_thread, ..Sleep::default() })?;
        if thread.get(vm).was_woken {
            return Ok(Some(whole_seconds_since(start)));
        }
        if has_passed(deadline) {
            return Ok(None);
        }
    }
}

fn whole_seconds_since(start: Instant) -> i64 {
    start.elapsed().as_secs_f64().round() as i64
}

/// Has a fiber scheduler sleep, which alone judges the arguments. Gives the whole seconds that passed.
#[primitive]
pub(super) fn sleep_in_scheduler(vm: &mut Vm, scheduler: Value, arguments: &[Value]) -> Result<i64> {
    let start = Instant::now();
    vm.send(scheduler, sym!("kernel_sleep"), arguments).map(|_| whole_seconds_since(start))
}

#[primitive]
fn process_sleep(vm: &mut Vm, seconds: f64) -> Result<i64> {
    let start = Instant::now();
    sleep_until_woken(vm, deadline_after(seconds), false).map(|_| whole_seconds_since(start))
}

#[ruby_method("Thread", "stop", singleton)]
fn stop(vm: &mut Vm, _this: Value) -> Result<()> {
    if is_alone(vm) {
        return Err(thread_error(vm, "stopping only thread\n\tnote: use sleep to stop forever"));
    }
    sleep_until_woken(vm, None, true).map(drop)
}

#[ruby_method("Thread", "wakeup")]
fn wakeup(vm: &mut Vm, this: ThreadHandle) -> Result<ThreadHandle> {
    if !this.get(vm).is_alive() {
        return Err(thread_error(vm, "killed thread"));
    }
    this.get_mut(vm).was_woken = true;
    wake(vm, this);
    Ok(this)
}
