//! Stacks, and switching between them.
//!
//! Each fiber has a native stack and a register stack, cut from one mapping. A minor collection scans only the
//! stacks that have run since the last collection.

use corosensei::stack::{DefaultStack, Stack as _, StackPointer};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::{Activation, Backtrace, Class, Native, NativeData, Result, Tracer, Value, Vm};

const MAIN_STACK_SIZE: usize = 12 << 20;
const THREAD_STACK_SIZE: usize = 4 << 20;
const FIBER_STACK_SIZE: usize = 1 << 20;
/// Native stack kept free for the Rust code that runs between two checks.
const NATIVE_MARGIN: usize = 160 << 10;
/// Registers past the limit, so that a caller can place plain arguments before the callee checks.
const REGISTER_MARGIN: usize = 3 * crate::code::MAX_PLAIN_ARITY;
/// Covers the registers that a switch pushes below the stack pointer that it recorded.
const SWITCH_MARGIN: usize = 256;
const POOLED_STACKS: usize = 64;

/// The running fiber's stacks.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Stacks {
    pub top: *const Activation,
    pub native_limit: usize,
    pub(crate) register_top: *mut Value,
    pub(crate) register_limit: *mut Value,
    /// The native stack grows down from here, and the register stack up.
    base: usize,
}

/// The lower part of a mapping. The rest holds registers.
pub(crate) struct NativeStack {
    mapping: DefaultStack,
    base: StackPointer,
}

// SAFETY: the range is the lower part of a valid stack, so it keeps that stack's guard page and alignment.
unsafe impl corosensei::stack::Stack for NativeStack {
    fn base(&self) -> StackPointer {
        self.base
    }

    fn limit(&self) -> StackPointer {
        self.mapping.limit()
    }
}

impl NativeStack {
    fn new(size: usize) -> std::io::Result<NativeStack> {
        let mapping = DefaultStack::new(size)?;
        let base = StackPointer::new(mapping.base().get() - size / 4).unwrap_or(mapping.base());
        Ok(NativeStack { mapping, base })
    }

    fn empty_stacks(&self) -> Stacks {
        Stacks {
            top: std::ptr::null_mut(),
            native_limit: self.limit().get() + NATIVE_MARGIN,
            register_top: self.base.get() as *mut Value,
            register_limit: (self.mapping.base().get() as *mut Value).wrapping_sub(REGISTER_MARGIN),
            base: self.base.get(),
        }
    }
}

impl Stacks {
    pub(crate) const NONE: Stacks = Stacks {
        top: std::ptr::null_mut(),
        native_limit: 0,
        register_top: std::ptr::null_mut(),
        register_limit: std::ptr::null_mut(),
        base: 0,
    };

    /// Marks everything between the two stack pointers.
    fn trace(&self, native_top: usize, tracer: &mut Tracer) {
        if self.base != 0 {
            // SAFETY: the two stacks are adjacent parts of one mapping.
            unsafe { tracer.mark_range(native_top, self.register_top as usize) };
        }
    }

    fn rescan_envs(&self, tracer: &mut Tracer) {
        Activation::interpreted_envs(self.top).for_each(|env| tracer.rescan(env.address()));
    }
}

/// What passes through a switch: a value, or `Err` with the VM's unwinding set.
type Message = Result<Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FiberState {
    Created,
    Running,
    /// Waiting for a fiber that it resumed.
    Resuming,
    Suspended,
    /// Its thread has lost its turn.
    Paused,
    Finished,
}

pub struct Fiber {
    pub state: FiberState,
    /// The Thread that may run it.
    pub thread: Value,
    pub resumer: Option<Native<Fiber>>,
    /// It is waiting in `transfer`.
    pub has_transferred: bool,
    /// It is running because of a `transfer`, so it has nothing to yield to.
    pub was_transferred_to: bool,
    /// A fiber that it resumed has killed it, and it must unwind when that one comes back.
    pub is_killed: bool,
    /// `None` for the root fiber, and once finished.
    coroutine: Option<Coroutine<Message, Message, Message, NativeStack>>,
    yielder: *const Yielder<Message, Message>,
    /// These three are valid while it is not running.
    stacks: Stacks,
    native_top: usize,
    error_info: Value,
    has_run_since_collection: bool,
}

impl NativeData for Fiber {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.thread);
        tracer.mark(self.resumer);
        tracer.mark(self.error_info);
        if matches!(self.state, FiberState::Resuming | FiberState::Suspended | FiberState::Paused) {
            self.stacks.trace(self.native_top, tracer);
        }
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        if let Some(coroutine) = self.coroutine.as_mut().filter(|coroutine| coroutine.started()) {
            // SAFETY: compiled frames cannot be unwound. What Rust's frames own is leaked, and nothing refers to them.
            unsafe { coroutine.force_reset() };
        }
    }
}

impl Fiber {
    fn new(state: FiberState, stacks: Stacks) -> Fiber {
        let yielder = std::ptr::null();
        Fiber {
            state,
            thread: Value::NIL,
            resumer: None,
            has_transferred: false,
            was_transferred_to: false,
            is_killed: false,
            coroutine: None,
            yielder,
            stacks,
            native_top: 0,
            error_info: Value::NIL,
            has_run_since_collection: false,
        }
    }

    pub fn backtrace(&self, vm: &Vm) -> Backtrace {
        vm.backtrace_from(if self.state == FiberState::Running { vm.stack.top } else { self.stacks.top })
    }
}

impl Vm {
    /// Runs `work` on a stack that the VM knows the bounds of. Ruby code and collections run only inside this.
    pub fn on_main_stack<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        if self.stack.base != 0 {
            return work(self);
        }
        let stack = NativeStack::new(MAIN_STACK_SIZE).unwrap_or_else(|_| crate::out_of_memory());
        self.stack = stack.empty_stacks();
        let result = corosensei::on_stack(stack, || work(self));
        self.stack = Stacks::NONE;
        result
    }

    pub(crate) fn create_root_fiber(&mut self) {
        let root = Native::new(self, self.classes.fiber, Fiber::new(FiberState::Running, Stacks::NONE));
        self.fiber = Some(root);
        self.fibers.push(root);
    }

    #[inline]
    pub fn current_fiber(&self) -> Native<Fiber> {
        self.fiber.expect("the root fiber is made at boot")
    }

    /// A fiber whose first resume calls `body` with the value that it was given.
    pub fn new_fiber(&mut self, class: Class, body: fn(&mut Vm, Value) -> Result<Value>) -> Result<Native<Fiber>> {
        let stack = self.stack_pool.pop().map_or_else(|| self.new_stack(FIBER_STACK_SIZE), Ok)?;
        Ok(self.fiber_on(stack, class, body))
    }

    /// The first fiber of a thread, for [`Vm::run_thread`].
    pub fn new_thread_fiber(&mut self, body: fn(&mut Vm, Value) -> Result<Value>) -> Result<Native<Fiber>> {
        self.new_stack(THREAD_STACK_SIZE).map(|stack| self.fiber_on(stack, self.classes.fiber, body))
    }

    fn new_stack(&mut self, size: usize) -> Result<NativeStack> {
        let stack = NativeStack::new(size).or_else(|_| {
            self.collect(monoruby_heap::Collection::Major);
            NativeStack::new(size)
        });
        stack.map_err(|error| self.fiber_error(format!("can't allocate a stack for a fiber: {error}")))
    }

    fn fiber_on(
        &mut self,
        stack: NativeStack,
        class: Class,
        body: fn(&mut Vm, Value) -> Result<Value>,
    ) -> Native<Fiber> {
        let mut fiber = Fiber::new(FiberState::Created, stack.empty_stacks());
        fiber.thread = self.current_fiber().get(self).thread;
        let vm: *mut Vm = self;
        fiber.coroutine = Some(Coroutine::with_stack(stack, move |yielder, message: Message| {
            // SAFETY: only one fiber runs at a time, and the VM outlives them all.
            let vm = unsafe { &mut *vm };
            vm.current_fiber().get_mut(vm).yielder = yielder;
            body(vm, message?)
        }));
        self.heap.note_external(32 << 10);
        let fiber = Native::new(self, class, fiber);
        self.fibers.push(fiber);
        fiber
    }

    /// Runs `fiber` until it yields or ends. An `Err` message is raised inside it.
    #[inline(never)]
    pub fn resume_fiber(&mut self, fiber: Native<Fiber>, message: Result<Value>) -> Result<Value> {
        match fiber.get(self).state {
            FiberState::Created | FiberState::Suspended => {}
            FiberState::Running => return Err(self.fiber_error("attempt to resume the current fiber")),
            FiberState::Resuming | FiberState::Paused => {
                return Err(self.fiber_error("attempt to resume a resuming fiber"));
            }
            FiberState::Finished => return Err(self.fiber_error("attempt to resume a terminated fiber")),
        }
        let resumer = self.current_fiber();
        self.leave_fiber(FiberState::Resuming);
        self.enter_fiber(fiber);
        // SAFETY: the fiber is running, so it is alive and nothing else touches its coroutine.
        let outcome = unsafe {
            (*fiber.data()).resumer = Some(resumer);
            (*fiber.data()).coroutine.as_mut().expect("a fiber that can be resumed has a stack").resume(message)
        };
        let data = fiber.get_mut(self);
        data.resumer = None;
        let message = match outcome {
            CoroutineResult::Yield(message) => message,
            CoroutineResult::Return(message) => {
                (data.state, data.stacks) = (FiberState::Finished, Stacks::NONE);
                let stack = data.coroutine.take().map(Coroutine::into_stack);
                self.stack_pool.extend(stack.filter(|_| self.stack_pool.len() < POOLED_STACKS));
                message
            }
        };
        self.enter_fiber(resumer);
        message
    }

    /// Goes back to the fiber that resumed this one.
    #[inline(never)]
    pub fn yield_fiber(&mut self, value: Value) -> Result<Value> {
        let Fiber { yielder, resumer, .. } = *self.current_fiber().get(self);
        if resumer.is_none() {
            return Err(self.fiber_error("attempt to yield on a not resumed fiber"));
        }
        self.leave_fiber(FiberState::Suspended);
        // SAFETY: the yielder lives at the bottom of the running fiber's stack.
        unsafe { (*yielder).suspend(Ok(value)) }
    }

    /// Runs the thread whose first fiber is `root` until it pauses or ends. It last paused in `innermost`.
    #[inline(never)]
    pub fn run_thread(&mut self, root: Native<Fiber>, innermost: Native<Fiber>) {
        let own = self.current_fiber();
        self.leave_fiber(FiberState::Paused);
        self.enter_fiber(innermost);
        // SAFETY: the thread is running, so its root is alive and nothing else touches that coroutine.
        let outcome =
            unsafe { (*root.data()).coroutine.as_mut().expect("a living thread has a stack").resume(Ok(Value::NIL)) };
        if let CoroutineResult::Return(_) = outcome {
            let data = root.get_mut(self);
            (data.state, data.stacks, data.coroutine) = (FiberState::Finished, Stacks::NONE, None);
        }
        self.enter_fiber(own);
    }

    /// Goes back to the caller of [`Vm::run_thread`], from any fiber of the thread whose first is `root`.
    #[inline(never)]
    pub fn pause_thread(&mut self, root: Native<Fiber>) {
        let yielder = root.get(self).yielder;
        self.leave_fiber(FiberState::Paused);
        // SAFETY: the yielder lives at the bottom of the root's stack. It saves whichever stack it is called on.
        _ = unsafe { (*yielder).suspend(Ok(Value::NIL)) };
    }

    /// Inlined, so that the stack pointer is that of the function which switches.
    #[inline(always)]
    fn leave_fiber(&mut self, state: FiberState) {
        let (fiber, stacks, error_info) = (self.current_fiber(), self.stack, self.error_info);
        let data = fiber.get_mut(self);
        (data.state, data.stacks, data.error_info) = (state, stacks, error_info);
        data.native_top = monoruby_heap::stack_pointer() - SWITCH_MARGIN;
        if !std::mem::replace(&mut data.has_run_since_collection, true) {
            self.fibers_that_ran.push(fiber);
        }
        // The other fiber changes the VM, which the optimiser allows for only if this reference has escaped.
        std::hint::black_box(self);
    }

    #[inline]
    fn enter_fiber(&mut self, fiber: Native<Fiber>) {
        let data = fiber.get_mut(self);
        data.state = FiberState::Running;
        (self.stack, self.error_info) = (data.stacks, data.error_info);
        self.fiber = Some(fiber);
    }

    pub(crate) fn trace_stacks(&self, native_top: usize, tracer: &mut Tracer) {
        self.stack.trace(native_top, tracer);
        self.stack.rescan_envs(tracer);
        for fiber in self.fibers_that_ran.iter().filter(|fiber| fiber.get(self).state != FiberState::Running) {
            tracer.rescan(fiber.value().bits() as usize);
            fiber.get(self).stacks.rescan_envs(tracer);
        }
    }

    pub(crate) fn forget_fibers_that_ran(&mut self) {
        for fiber in std::mem::take(&mut self.fibers_that_ran) {
            fiber.get_mut(self).has_run_since_collection = false;
        }
    }

    /// The JIT's numbers for the sites that compiled code is waiting at, on every stack.
    pub fn compiled_sites_in_use(&self) -> impl Iterator<Item = u32> {
        let others = self.fibers.iter().map(|fiber| fiber.get(self)).filter(|fiber| fiber.state != FiberState::Running);
        let records = others.map(|fiber| fiber.stacks.top).chain([self.stack.top]).flat_map(Activation::chain);
        records.filter(|&(_, position)| position & 1 == 1).map(|(_, position)| (position >> 1) as u32)
    }
}
