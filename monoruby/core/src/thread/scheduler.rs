//! Whose turn it is.
//!
//! The first thread is the hub: the others are coroutines that it resumes, and each goes back to it to give up its turn.
//! When no thread can run, the hub waits in one `ppoll` for all their descriptors and deadlines.

use std::collections::{BTreeMap, VecDeque};
use std::os::fd::RawFd;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{mem, ptr};

use monoruby_vm::{Class, Native, NativeData, Result, Tracer, Vm};

use super::timer::{Timer, timespec};
use super::{State, Thread, ThreadHandle, interrupts, thread_error};
use crate::system::{flush_all, show_autoloads_to, signal};

/// A turn lasts between one and two ticks.
const TICK: Duration = Duration::from_millis(50);

/// What ends a sleep, besides being woken.
#[derive(Default)]
pub(crate) struct Sleep {
    pub deadline: Option<Instant>,
    pub files: Vec<libc::pollfd>,
    /// Only another thread can end it, so a program all of whose threads sleep so is stuck.
    pub needs_a_thread: bool,
}

#[derive(Default)]
pub(super) struct Scheduler {
    /// The hub, the main thread and the running one. The first two differ only after a `fork` in another thread.
    roles: Option<[ThreadHandle; 3]>,
    /// The living threads, oldest first.
    pub threads: Vec<ThreadHandle>,
    ready: VecDeque<ThreadHandle>,
    /// By deadline, and then by address.
    timed: BTreeMap<(Instant, u64), ThreadHandle>,
    polling: Vec<ThreadHandle>,
    timer: Option<Timer>,
    /// How many ticks the running thread has had.
    ticks: u32,
    pub ignores_deadlock: bool,
    pub is_in_trap: bool,
}

impl NativeData for Scheduler {
    fn trace(&self, tracer: &mut Tracer) {
        self.roles.iter().flatten().chain(&self.threads).for_each(|&thread| tracer.mark(thread));
    }
}

impl Scheduler {
    #[inline]
    fn roles(&mut self) -> &mut [ThreadHandle; 3] {
        self.roles.as_mut().expect("the main thread is made at boot")
    }
}

#[inline]
pub(super) fn scheduler(vm: &mut Vm) -> &mut Scheduler {
    vm.state()
}

#[inline]
pub fn current(vm: &mut Vm) -> ThreadHandle {
    scheduler(vm).roles()[2]
}

pub(super) fn main(vm: &mut Vm) -> ThreadHandle {
    scheduler(vm).roles()[1]
}

/// Whether there is no other thread that a blocking call would hold up.
#[inline]
pub fn is_alone(vm: &mut Vm) -> bool {
    scheduler(vm).threads.len() == 1
}

pub(super) fn define(vm: &mut Vm, class: Class) {
    let fiber = vm.current_fiber();
    let main =
        Native::new(vm, class, Thread { state: State::Runnable, fibers: Some((fiber, fiber)), ..Thread::default() });
    fiber.get_mut(vm).thread = main.value();
    *scheduler(vm) = Scheduler { roles: Some([main; 3]), threads: vec![main], ..Scheduler::default() };
}

pub(super) fn add(vm: &mut Vm, thread: ThreadHandle) -> Result<()> {
    if scheduler(vm).timer.is_none() {
        let timer =
            Timer::new(&vm.interrupt).map_err(|error| thread_error(vm, format!("can't create Thread: {error}")))?;
        scheduler(vm).timer = Some(timer);
    }
    scheduler(vm).threads.push(thread);
    make_ready(vm, thread);
    Ok(())
}

/// Makes the running thread the main one and forgets the others, as the child of a `fork` must. Returns those.
pub(super) fn keep_only_current(vm: &mut Vm) -> Vec<ThreadHandle> {
    let state = scheduler(vm);
    let [hub, _, current] = *state.roles();
    // The child has no such timer to delete.
    mem::forget(state.timer.take());
    let fresh = Scheduler { roles: Some([hub, current, current]), threads: vec![current], ..Scheduler::default() };
    mem::replace(state, fresh).threads.into_iter().filter(|&thread| thread != current).collect()
}

fn make_ready(vm: &mut Vm, thread: ThreadHandle) {
    thread.get_mut(vm).state = State::Runnable;
    scheduler(vm).ready.push_back(thread);
    keep_ticking(vm);
}

/// Starts the timer if any thread could want a turn before the running one waits.
fn keep_ticking(vm: &mut Vm) {
    let state = scheduler(vm);
    let is_needed = !(state.ready.is_empty() && state.timed.is_empty() && state.polling.is_empty());
    if let Some(timer) = state.timer.as_mut().filter(|timer| is_needed && timer.due.is_none()) {
        timer.start(TICK);
    }
}

/// Ends the thread's sleep, if it is in one.
pub(crate) fn wake(vm: &mut Vm, thread: ThreadHandle) {
    let State::Sleeping(sleep) = &thread.get(vm).state else { return };
    let (deadline, is_polling) = (sleep.deadline, !sleep.files.is_empty());
    let state = scheduler(vm);
    if let Some(deadline) = deadline {
        state.timed.remove(&(deadline, thread.value().bits()));
    }
    if is_polling {
        state.polling.retain(|&other| other != thread);
    }
    make_ready(vm, thread);
}

/// Sleeps, and then handles any interrupt. It may return early, so the caller checks what it waits for and repeats.
pub(crate) fn park(vm: &mut Vm, sleep: Sleep) -> Result<()> {
    suspend(vm, sleep);
    interrupts::check_while_blocking(vm)
}

/// Sleeps, unless the thread has an interrupt to handle.
pub(super) fn suspend(vm: &mut Vm, sleep: Sleep) {
    let thread = current(vm);
    if interrupts::would_end_sleep(vm, thread) {
        return;
    }
    let state = scheduler(vm);
    if let Some(deadline) = sleep.deadline {
        state.timed.insert((deadline, thread.value().bits()), thread);
    }
    if !sleep.files.is_empty() {
        state.polling.push(thread);
    }
    thread.get_mut(vm).state = State::Sleeping(sleep);
    switch(vm, thread);
}

/// Lets every other thread that can run do so first.
pub(super) fn pass(vm: &mut Vm) {
    collect_events(vm, false);
    if !scheduler(vm).ready.is_empty() {
        let thread = current(vm);
        make_ready(vm, thread);
        switch(vm, thread);
    }
}

/// Gives the main thread the next turn.
pub(super) fn pass_to_main(vm: &mut Vm) {
    let main = main(vm);
    wake(vm, main);
    let ready = &mut scheduler(vm).ready;
    ready.retain(|&thread| thread != main);
    ready.push_front(main);
    pass(vm);
}

/// Whether the timer has run out.
pub(super) fn is_tick_due(vm: &mut Vm) -> bool {
    scheduler(vm).timer.as_ref().and_then(|timer| timer.due).is_some_and(|due| due <= Instant::now())
}

/// Counts a tick against the running thread, and ends its turn if it has had its share.
pub(super) fn tick(vm: &mut Vm) {
    let share = 1 << current(vm).get(vm).priority.max(0);
    let state = scheduler(vm);
    state.timer.iter_mut().for_each(|timer| timer.due = None);
    state.ticks += 1;
    // No other thread may see a deferred class or a native library half defined.
    if state.ticks > share && vm.booted {
        pass(vm);
    } else {
        collect_events(vm, false);
    }
    keep_ticking(vm);
}

/// Raises IOError in each thread that waits for this descriptor, which is about to be closed.
pub(crate) fn close_file(vm: &mut Vm, file: RawFd) {
    for thread in scheduler(vm).polling.clone() {
        if matches!(&thread.get(vm).state, State::Sleeping(sleep) if sleep.files.iter().any(|it| it.fd == file)) {
            let error = vm.new_exception(vm.classes.io_error, "stream closed in another thread");
            interrupts::send(vm, thread, error);
        }
    }
}

/// Runs other threads until it is this one's turn again.
fn switch(vm: &mut Vm, thread: ThreadHandle) {
    let fiber = vm.current_fiber();
    let root = thread.get(vm).fibers.map_or(fiber, |fibers| fibers.0);
    thread.get_mut(vm).fibers = Some((root, fiber));
    exchange_specials(vm, thread);
    if thread == scheduler(vm).roles()[0] {
        while let next = next_to_run(vm)
            && next != thread
        {
            let (root, fiber) = next.get(vm).fibers.expect("a thread that is ready has started");
            vm.run_thread(root, fiber);
        }
    } else {
        vm.pause_thread(root);
    }
    begin_turn(vm, thread);
}

pub(super) fn begin_turn(vm: &mut Vm, thread: ThreadHandle) {
    exchange_specials(vm, thread);
    show_autoloads_to(vm, thread);
    keep_ticking(vm);
    if interrupts::would_end_sleep(vm, thread) {
        vm.interrupt.store(true, Ordering::Relaxed);
    }
}

/// A thread's block shares its locals with the code around it, but not `$~` and `$_`.
pub(super) fn exchange_specials(vm: &mut Vm, thread: ThreadHandle) {
    if let Some((home, values)) = thread.get(vm).own_specials {
        let others = home.exchange_match_and_line(vm, values);
        thread.get_mut(vm).own_specials = Some((home, others));
    }
}

fn next_to_run(vm: &mut Vm) -> ThreadHandle {
    loop {
        let state = scheduler(vm);
        if let Some(next) = state.ready.pop_front() {
            (state.roles()[2], state.ticks) = (next, 0);
            return next;
        }
        if is_deadlocked(vm) {
            interrupts::report_deadlock(vm);
        }
        _ = flush_all();
        collect_events(vm, true);
    }
}

fn is_deadlocked(vm: &mut Vm) -> bool {
    let state = scheduler(vm);
    let is_stuck = |thread: &ThreadHandle, vm: &Vm| matches!(&thread.get(vm).state, State::Sleeping(sleep) if sleep.needs_a_thread);
    state.timed.is_empty()
        && state.polling.is_empty()
        && !state.ignores_deadlock
        && state.threads.clone().iter().all(|thread| is_stuck(thread, vm))
}

/// Wakes the threads whose descriptors are ready or whose time is up, after waiting for one if `may_wait`.
fn collect_events(vm: &mut Vm, may_wait: bool) {
    let state = scheduler(vm);
    let may_wait = may_wait && state.ready.is_empty();
    let (mut files, mut owners) = (Vec::new(), Vec::new());
    for thread in state.polling.clone() {
        if let State::Sleeping(sleep) = &thread.get(vm).state {
            files.extend(&sleep.files);
            owners.resize(files.len(), thread);
        }
    }
    let state = scheduler(vm);
    if may_wait || !files.is_empty() {
        let soonest = state.timed.first_key_value().map(|(key, _)| key.0.saturating_duration_since(Instant::now()));
        poll(&mut files, if may_wait { soonest } else { Some(Duration::ZERO) }, !state.is_in_trap);
    }
    for (file, owner) in files.iter().zip(owners) {
        if file.revents != 0 {
            wake(vm, owner);
        }
    }
    while let Some((&(deadline, _), &thread)) = scheduler(vm).timed.first_key_value()
        && deadline <= Instant::now()
    {
        wake(vm, thread);
    }
    if interrupts::has_signal(vm) {
        let main = main(vm);
        wake(vm, main);
    }
}

/// Signals stay blocked from the look at them until the wait begins, so that none is slept through.
fn poll(files: &mut [libc::pollfd], timeout: Option<Duration>, minds_signals: bool) {
    // SAFETY: zeroes are valid signal sets, and the pointer and the length are those of one slice.
    unsafe {
        let (mut all, mut usual) = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut usual);
        let timeout = if minds_signals && signal::is_pending() { Some(Duration::ZERO) } else { timeout }.map(timespec);
        let timeout = timeout.as_ref().map_or(ptr::null(), ptr::from_ref);
        if libc::ppoll(files.as_mut_ptr(), files.len() as _, timeout, &usual) < 0
            && std::io::Error::last_os_error().kind() != std::io::ErrorKind::Interrupted
        {
            // Each thread meets the error, or not, in its own call.
            files.iter_mut().for_each(|file| file.revents = libc::POLLERR);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &usual, ptr::null_mut());
    }
}
