//! Waiting for another thread, or for time to pass.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use monoruby_vm::{NativeData, Result, Tracer, Value, Vm, primitive, ruby_method, sym};

use super::scheduler::{Sleep, current, is_alone, park, suspend, wake};
use super::{ThreadHandle, interrupts, thread_error};

/// The threads that wait for one thing, in the order that they came.
#[derive(Default)]
pub struct WaitList(VecDeque<ThreadHandle>);

impl NativeData for WaitList {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.iter().for_each(|&thread| tracer.mark(thread));
    }
}

/// Finds a list in its owner, which may not stay borrowed while threads switch.
pub trait FindList: Fn(&mut Vm) -> &mut WaitList {}

impl<F: Fn(&mut Vm) -> &mut WaitList> FindList for F {}

impl WaitList {
    /// Sleeps in the list once. Whatever the caller waits for may still not hold.
    pub fn wait(vm: &mut Vm, list: impl FindList, deadline: Option<Instant>) -> Result<()> {
        let thread = current(vm);
        list(vm).0.push_back(thread);
        thread.get_mut(vm).was_chosen = false;
        suspend(vm, Sleep { deadline, needs_a_thread: deadline.is_none(), ..Sleep::default() });
        let was_chosen = thread.get(vm).was_chosen;
        if !was_chosen {
            list(vm).0.retain(|&other| other != thread);
        }
        // If this thread leaves instead of taking its turn, the next must have it.
        interrupts::check_while_blocking(vm).inspect_err(|_| _ = was_chosen && WaitList::wake_one(vm, list))
    }

    /// Says whether any thread was waiting.
    #[inline]
    pub fn wake_one(vm: &mut Vm, list: impl FindList) -> bool {
        // A `fork` leaves dead threads behind.
        while let Some(thread) = list(vm).0.pop_front() {
            if thread.get(vm).is_alive() {
                let data = thread.get_mut(vm);
                (data.was_chosen, data.was_woken) = (true, true);
                wake(vm, thread);
                return true;
            }
        }
        false
    }

    pub fn wake_all(vm: &mut Vm, list: impl FindList) {
        while WaitList::wake_one(vm, &list) {}
    }

    pub(super) fn living(&self, vm: &Vm) -> usize {
        self.0.iter().filter(|thread| thread.get(vm).is_alive()).count()
    }

    pub(super) fn enlist(&mut self, thread: ThreadHandle) {
        self.0.push_back(thread);
    }

    pub(super) fn dismiss(&mut self, thread: ThreadHandle) {
        self.0.retain(|&other| other != thread);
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
