//! Exception edges. A call that has been seen to unwind goes straight to its handler, in whichever inlined frame that
//! is. Any other call exits when it unwinds, and the interpreter finds the handler.

use monoruby_vm::bytecode::{HandlerAction, Pc, Reg};

use super::frames::Scope;
use super::paths::Condition;
use super::{Builder, Flow};
use crate::ir::{Callable, Kinds, Routine, Terminator, Type, Val};
use crate::lessons::Lessons;
use crate::runtime;

/// How often a call that has unwound before is taken to return.
const RETURNS: f32 = 0.9;

/// The first handler that an unwinding from the current instruction would meet.
struct Handler {
    /// An index into the frames being built.
    frame: usize,
    target: Pc,
    caught: Reg,
    saved_error: Reg,
    is_ensure: bool,
    /// The last saved `$!` that is put back on the way, with its frame.
    restored: Option<(usize, Reg)>,
}

impl Builder<'_> {
    /// Whether the current instruction's call needs an exception edge.
    pub(super) fn expects_unwinding(&mut self) -> bool {
        self.lessons().saw_unwinding() && (self.handler().is_some() || self.breakable_block().is_some())
    }

    fn handler(&self) -> Option<Handler> {
        let mut restored = None;
        for (index, frame) in self.frames.iter().enumerate().rev() {
            for action in frame.layout.code.function().handlers_at(frame.pc) {
                match action {
                    HandlerAction::RestoreError { saved_error } => restored = Some((index, saved_error)),
                    HandlerAction::Rescue { target, caught, saved_error }
                    | HandlerAction::Ensure { target, caught, saved_error } => {
                        let is_ensure = matches!(action, HandlerAction::Ensure { .. });
                        let has_run = target > frame.pc && Lessons::at(frame.layout.code, frame.pc).saw_unwinding();
                        return has_run.then_some(Handler {
                            frame: index,
                            target,
                            caught,
                            saved_error,
                            is_ensure,
                            restored,
                        });
                    }
                }
            }
        }
        None
    }

    /// The code of the current call's block, if a `break` in it could come back as an unwinding.
    fn breakable_block(&mut self) -> Option<&'static monoruby_vm::Code> {
        let (code, pc) = self.site_position();
        let block = code.block(self.vm, code.op(pc).closure().filter(|_| self.frame().has_env)?);
        block.function().ops.iter().any(|op| matches!(op, monoruby_vm::bytecode::Op::Break { .. })).then_some(block)
    }

    /// `result` is that of a call, and is missing if the call unwound. Goes on with the path on which it returned.
    pub(super) fn branch_on_unwinding(&mut self, result: Val) {
        let (_, unwound) = self.fork(!Condition::is(result, Kinds::MISSING), RETURNS);
        let returned = self.take_path();
        let _ = self.merge(unwound.into_iter().collect()).and_then(|()| self.build_unwinding());
        self.path = returned;
    }

    /// Calls a routine that always unwinds. The path ends.
    pub(super) fn unwind_through_runtime(&mut self, routine: Routine, args: &[Val]) -> Flow<Val> {
        let catches = self.expects_unwinding();
        self.emit_call(Callable::Routine(routine), args, &[], None, catches);
        if catches {
            self.build_unwinding()?;
        }
        Err(self.terminate(Terminator::Unreachable))
    }

    /// Each routine here gives what it catches, and leaves the rest unwinding.
    fn catch(&mut self, routine: Routine, args: &[Val], goes_on: bool) -> Val {
        self.emit_call(Callable::Routine(routine), args, &[], None, goes_on)
    }

    fn build_unwinding(&mut self) -> Flow<()> {
        let handler = self.handler();
        if let Some(block) = self.breakable_block() {
            let args = [self.path.slots[self.frame().layout.env_slot()], self.address(block)];
            let value = self.catch(runtime::catch_break(), &args, handler.is_some());
            let (_, other) = self.fork(!Condition::is(value, Kinds::MISSING), RETURNS);
            let path = self.take_path().with_result(value);
            self.frame_mut().breaks.push(path);
            self.merge(other.into_iter().collect())?;
        }
        let Handler { frame, target, caught, saved_error, is_ensure, restored } = handler.ok_or(super::Ended)?;
        // A `break` or `return` may be aimed at any frame that has an environment.
        let catches_all = is_ensure && !self.frames[frame..].iter().any(|frame| frame.has_env);
        let held = self.catch(if catches_all { runtime::catch_any() } else { runtime::catch_exception() }, &[], false);
        if let Some((frame, reg)) = restored {
            let error = self.read_local(Scope::Inlined(frame), reg);
            self.call_leaf(runtime::enter_handler(), &[error], Type::ANY);
        }
        let saved = self.call_leaf(runtime::enter_handler(), &[held], Type::ANY);
        self.write_local(Scope::Inlined(frame), caught, held);
        self.write_local(Scope::Inlined(frame), saved_error, saved);
        self.path.slots.truncate(self.frames[frame].layout.end());
        Err(self.jump_in(frame, target))
    }
}
