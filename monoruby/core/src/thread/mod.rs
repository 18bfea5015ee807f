//! Threads, and what they wait on.
//!
//! Ruby's threads never run in parallel, so all of them share one native thread, each on a stack of its own.
//!
//! Invariant: a thread loses its turn only at a poll or in a wait. So a builtin that does neither is atomic, and one
//! that blocks in the operating system stops them all: it must wait through [`crate::system::waiting`].

mod condition;
pub(crate) mod fiber_scheduler;
mod interrupts;
mod life;
mod monitor;
mod mutex;
mod queue;
mod scheduler;
mod status;
mod timer;
mod wait;

use std::collections::VecDeque;

use monoruby_vm::{Allocator, Class, Env, Fiber, Native, NativeData, Raised, Tracer, Value, Vm};

pub use life::{become_only_thread, end_other_threads};
pub(crate) use scheduler::{Sleep, close_file, park, wake};
pub use scheduler::{current, is_alone};
pub(crate) use timer::{WAKE_SIGNAL, install_wake_handler};
pub use wait::{WaitList, deadline_after};

pub type ThreadHandle = Native<Thread>;

#[derive(Default)]
pub struct Thread {
    state: State,
    /// Its first fiber, and the one that it was in when it last lost its turn. `None` before it starts.
    fibers: Option<(Native<Fiber>, Native<Fiber>)>,
    /// The home of its block, and the `$~` and `$_` there of whichever side is not running.
    own_specials: Option<(Env, [Value; 2])>,
    /// Exceptions, and [`interrupts::KILL`], that other threads have sent it.
    pending: VecDeque<Value>,
    /// The Hashes given to the `handle_interrupt` calls that it is in.
    masks: Vec<Value>,
    /// Whether it was woken on purpose, and not just to look at an interrupt.
    was_woken: bool,
    /// Whether a wait list gave it the turn that it waited for.
    was_chosen: bool,
    is_dying: bool,
    priority: i64,
    locks: Vec<Native<mutex::Mutex>>,
    /// Its block has ended, though it may still be telling fiber schedulers so.
    has_outcome: bool,
    fiber_scheduler: Option<Value>,
    joiners: WaitList,
    result: Value,
    error: Option<Value>,
}

#[derive(Default)]
enum State {
    #[default]
    Unborn,
    Runnable,
    Sleeping(Sleep),
    Dead,
}

impl NativeData for Thread {
    fn trace(&self, tracer: &mut Tracer) {
        self.fibers.iter().flat_map(|it| [it.0, it.1]).for_each(|fiber| tracer.mark(fiber));
        if let Some((home, values)) = self.own_specials {
            tracer.mark_env(home);
            values.into_iter().for_each(|value| tracer.mark(value));
        }
        self.pending.iter().chain(&self.masks).chain(&self.error).for_each(|&value| tracer.mark(value));
        self.locks.iter().for_each(|&lock| tracer.mark(lock));
        self.joiners.trace(tracer);
        tracer.mark(self.result);
        tracer.mark(self.fiber_scheduler);
    }
}

impl Thread {
    fn is_alive(&self) -> bool {
        !matches!(self.state, State::Dead)
    }
}

pub(crate) fn is_alive(vm: &Vm, thread: ThreadHandle) -> bool {
    thread.get(vm).is_alive()
}

pub(crate) fn define(vm: &mut Vm) {
    let class = vm.class_named("Thread").expect("backtraces have defined it");
    class.data().allocator.set(Allocator::Undefined);
    let mutex = define_native_class::<mutex::Mutex>(vm, "Thread::Mutex", vm.classes.object);
    let condition = define_native_class::<WaitList>(vm, "Thread::ConditionVariable", vm.classes.object);
    let queue = define_native_class::<queue::Queue>(vm, "Thread::Queue", vm.classes.object);
    let sized = define_native_class::<queue::Queue>(vm, "Thread::SizedQueue", queue);
    for (name, class) in [("Mutex", mutex), ("ConditionVariable", condition), ("Queue", queue), ("SizedQueue", sized)] {
        vm.define_constant(vm.classes.object, name, class.value());
    }
    scheduler::define(vm, class);
    vm.interrupt_handler = interrupts::handle;
}

fn define_native_class<T: NativeData + Default>(vm: &mut Vm, path: &str, superclass: Class) -> Class {
    let class = vm.define_class(path, superclass);
    class.data().allocator.set(Allocator::Custom(|vm, class| Ok(Native::new(vm, class, T::default()).value())));
    class
}

#[cold]
fn named_error(vm: &mut Vm, class: &str, message: impl AsRef<str>) -> Raised {
    vm.error(vm.class_named(class).unwrap_or(vm.classes.standard_error), message)
}

#[cold]
fn thread_error(vm: &mut Vm, message: impl AsRef<str>) -> Raised {
    named_error(vm, "ThreadError", message)
}
