//! Calls that the dispatch loop makes without recursing.

use super::Step;
use crate::{Activation, Block, Code, Env, Proc, Value, Vm};

/// The words that an activation takes on the register stack.
pub(super) const RECORD_WORDS: usize = size_of::<Activation>() / size_of::<Value>();

impl Vm {
    /// Whether a call needs nothing but its frame: no heap, no JIT, no interrupt and no overflow.
    #[inline(always)]
    pub(super) fn can_push_in_place(&self, code: &Code) -> bool {
        let layout = code.layout.get();
        let end =
            self.stack.register_top.wrapping_add(RECORD_WORDS + Env::HEADER_WORDS + usize::from(layout.registers));
        code.countdown.get() > 0 && !layout.on_heap && !self.is_interrupted() && end <= self.stack.register_limit
    }

    /// # Safety
    /// [`Vm::can_push_in_place`] holds, and `self` and the parameters are already in the new frame's registers.
    #[inline(always)]
    pub(super) unsafe fn push_in_place(
        &mut self,
        code: &'static Code,
        closure: Option<Proc>,
        block: Option<Block>,
        caller: *const Activation,
    ) -> *const Activation {
        let (layout, record) = (code.layout.get(), self.stack.register_top);
        code.count_call();
        // SAFETY: the frame ends below the limit.
        unsafe {
            let env = Env::initialize(record.add(RECORD_WORDS), code, closure, block);
            env.clear_locals();
            self.stack.register_top = env.registers().add(layout.registers.into());
            record.cast::<Activation>().write(Activation::interpreted(caller, env, layout.start));
            self.stack.top = record.cast();
        }
        self.stack.top
    }

    /// Returns the caller's activation.
    ///
    /// # Safety
    /// `activation` is the top of the stack, and was pushed in place.
    #[inline(always)]
    pub(super) unsafe fn pop_in_place(&mut self, activation: *const Activation) -> *const Activation {
        // SAFETY: as the caller promises.
        let record = unsafe { &*activation };
        if record.env().address() != activation.wrapping_add(1) as usize {
            record.env().publish(self);
        }
        (self.stack.top, self.stack.register_top) = (record.caller, activation.cast_mut().cast());
        record.caller
    }

    /// Hands the outcome of each function that `step` ends to its caller, until one goes on or `outermost` ends.
    ///
    /// # Safety
    /// Every activation above `outermost` was pushed in place.
    #[inline(never)]
    pub(super) unsafe fn settle(&mut self, mut step: Step, outermost: *const Activation) -> Step {
        loop {
            match step {
                Step::Finish(result) if self.stack.top != outermost => {
                    // SAFETY: as the caller promises. The caller is interpreted, and waits at a call.
                    let caller = unsafe { &*self.pop_in_place(self.stack.top) };
                    step = self.complete(caller, result);
                }
                step => return step,
            }
        }
    }
}
