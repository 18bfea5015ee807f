//! The interpreter. Interpreted, compiled and native frames call each other freely, and share one chain of activations.

mod fixnum;
mod generic;
mod in_place;
mod insn;
mod quicken;
mod resume;
mod run;
mod traced;
mod uncached;
mod unwind;

pub use insn::Insn;
pub(crate) use insn::translate;
pub use resume::{ResumedFrame, Resumption};

use crate::{Activation, Block, Code, Env, Proc, Result, Value, Vm, from_raw_result, to_raw_result};

/// What the dispatch loop does after work out of line.
enum Step {
    /// Goes on from the activation's position.
    Continue,
    Finish(Result<Value>),
}

/// The [`Entry`](crate::Entry) of code that is not compiled.
pub(crate) unsafe extern "C" fn entry_from_compiled_code(
    vm: &mut Vm,
    code: &'static Code,
    closure: Option<Proc>,
    block: Option<Block>,
    arguments: *const Value,
) -> Value {
    let slots = vm.stack.register_top.wrapping_add(Env::HEADER_WORDS);
    let bound = usize::from(code.layout.get().bound);
    if slots.wrapping_add(bound) > vm.stack.register_limit {
        return to_raw_result(Err(vm.stack_overflow()));
    }
    // SAFETY: the caller has bound `self` and every parameter, and the slots are below the limit.
    unsafe {
        slots.copy_from_nonoverlapping(arguments, bound);
        to_raw_result(vm.interpret(code, closure, block, slots))
    }
}

impl Vm {
    /// Calls linked code.
    ///
    /// # Safety
    /// `slots` holds `self` and every parameter, one environment header above the top of the register stack.
    #[inline(always)]
    pub(crate) unsafe fn enter(
        &mut self,
        code: &'static Code,
        closure: Option<Proc>,
        block: Option<Block>,
        slots: *mut Value,
    ) -> Result<Value> {
        // SAFETY: as the caller promises.
        unsafe {
            if code.is_compiled.get() {
                self.enter_compiled(code, closure, block, slots)
            } else {
                self.interpret(code, closure, block, slots)
            }
        }
    }

    #[inline]
    unsafe fn enter_compiled(
        &mut self,
        code: &'static Code,
        closure: Option<Proc>,
        block: Option<Block>,
        slots: *mut Value,
    ) -> Result<Value> {
        let address = |closure: Option<Proc>| closure.map_or(0, |closure| closure.value().bits() as usize);
        let arguments = [
            std::ptr::from_ref(code) as usize,
            address(closure),
            address(block.map(Block::uncaptured)),
            slots as usize,
        ];
        // SAFETY: these are the arguments of an `Entry`.
        from_raw_result(unsafe { self.call_compiled(code.entry.get(), arguments) })
    }

    #[inline(never)]
    unsafe fn interpret(
        &mut self,
        code: &'static Code,
        closure: Option<Proc>,
        block: Option<Block>,
        slots: *mut Value,
    ) -> Result<Value> {
        let layout = code.layout.get();
        let (base, end) = (self.stack.register_top, slots.wrapping_add(layout.registers.into()));
        if end > self.stack.register_limit || monoruby_heap::stack_pointer() < self.stack.native_limit {
            return Err(self.stack_overflow());
        }
        self.stack.register_top = end;
        code.count_call();
        // SAFETY: the registers are below the limit. The activation is unlinked before it goes out of scope.
        unsafe {
            if (code.countdown.get() < 0 || self.is_interrupted())
                && let Some(result) = self.pause_before_call(code, closure, block, slots)
            {
                self.stack.register_top = base;
                return result;
            }
            let mut env = Env::initialize(base, code, closure, block);
            env.clear_locals();
            if layout.on_heap {
                env = env.copy_to_heap(self);
                self.stack.register_top = base;
            }
            let result =
                self.run_activation(Activation::interpreted(self.stack.top, env, layout.start), |_, _| Step::Continue);
            self.stack.register_top = base;
            result
        }
    }

    /// Polls, and tells the JIT if the code is hot. Gives the call's result if that is the end of it.
    #[cold]
    unsafe fn pause_before_call(
        &mut self,
        code: &'static Code,
        closure: Option<Proc>,
        block: Option<Block>,
        slots: *mut Value,
    ) -> Option<Result<Value>> {
        if let Err(raised) = self.poll() {
            return Some(Err(raised));
        }
        if code.countdown.get() < 0 {
            code.countdown.set(i32::MAX);
            self.jit?.method_is_hot(self, code);
        }
        // SAFETY: the slots still hold the arguments.
        code.is_compiled.get().then(|| unsafe { self.enter_compiled(code, closure, block, slots) })
    }

    /// Links `activation`, lets `prepare` act for it, and runs it to its end.
    #[inline(always)]
    fn run_activation(
        &mut self,
        activation: Activation,
        prepare: impl FnOnce(&mut Vm, &Activation) -> Step,
    ) -> Result<Value> {
        let record = &raw const activation;
        self.stack.top = record;
        // SAFETY: the activation is interpreted, and is the top of the stack until it is unlinked here.
        unsafe {
            let result = match prepare(self, &*record) {
                Step::Continue => run::run(self, record),
                Step::Finish(result) => result,
            };
            (*record).env().publish(self);
            self.stack.top = (*record).caller;
            result
        }
    }

    /// Runs a function from its start, in an environment that is ready.
    pub fn run_env(&mut self, env: Env) -> Result<Value> {
        self.check_stack()?;
        self.run_activation(Activation::interpreted(self.stack.top, env, env.code().insn(0)), |_, _| Step::Continue)
    }
}
