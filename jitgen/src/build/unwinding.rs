//! Exception edges. A call that has been seen to unwind goes straight to whatever ends that, in whichever inlined frame
//! it is. Any other call exits when it unwinds, and the interpreter finds the handler.

use monoruby_vm::Code;
use monoruby_vm::bytecode::{HandlerAction, Op as Bytecode, Pc, Reg};

use super::frames::Scope;
use super::paths::Condition;
use super::{Builder, Ended, Flow};
use crate::ir::{Callable, Field, Kinds, Op, Routine, Terminator, Type, Val};
use crate::lessons::Lessons;
use crate::runtime;

/// How often a call that has unwound before is taken to return.
const RETURNS: f32 = 0.9;

/// A register, of the frame at this index, that holds the `$!` to put back.
pub type SavedError = (usize, Reg);

/// A place where an unwinding from the current instruction may stop.
struct Catcher {
    /// An index into the frames being built.
    frame: usize,
    stop: Stop,
    /// The last that is passed on the way.
    restored: Option<SavedError>,
}

enum Stop {
    Break(&'static Code),
    Return,
    Handler { target: Pc, caught: Reg, saved_error: Reg, is_ensure: bool },
}

impl Builder<'_> {
    /// Whether the current instruction's call needs an exception edge.
    pub(super) fn expects_unwinding(&mut self) -> bool {
        !self.catchers().is_empty()
    }

    /// Innermost first, as far as unwinding has been seen to go, or to the first `ensure`.
    fn catchers(&mut self) -> Vec<Catcher> {
        let (mut catchers, mut restored) = (Vec::new(), None);
        for (index, frame) in self.frames.iter().enumerate().rev() {
            let (code, pc) = (frame.layout.code, frame.pc);
            if !Lessons::at(code, pc).saw_unwinding() {
                break;
            }
            let block = code.op(pc).closure().filter(|_| frame.has_env).map(|body| code.block(self.vm, body));
            if let Some(block) =
                block.filter(|it| it.function().ops.iter().any(|op| matches!(op, Bytecode::Break { .. })))
            {
                catchers.push(Catcher { frame: index, stop: Stop::Break(block), restored });
            }
            for action in code.function().handlers_at(pc) {
                match action {
                    HandlerAction::RestoreError { saved_error } => restored = Some((index, saved_error)),
                    HandlerAction::Rescue { target, caught, saved_error }
                    | HandlerAction::Ensure { target, caught, saved_error } => {
                        let is_ensure = matches!(action, HandlerAction::Ensure { .. });
                        // A `rescue` inside this one has taken every exception.
                        let is_covered = |it: &Catcher| !is_ensure && matches!(it.stop, Stop::Handler { .. });
                        if !catchers.iter().any(is_covered) {
                            let stop = Stop::Handler { target, caught, saved_error, is_ensure };
                            catchers.push(Catcher { frame: index, stop, restored });
                        }
                        if is_ensure {
                            return catchers;
                        }
                    }
                }
            }
            // An eval or a `class << self` can return too. They are rare, so they only need catching before an `ensure`.
            let is_under_ensure = || self.frames[..index].iter().any(|outer| outer.has_handler());
            if frame.has_env && (frame.analysis.blocks_return || is_under_ensure()) {
                catchers.push(Catcher { frame: index, stop: Stop::Return, restored });
            }
        }
        catchers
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

    /// Asks each catcher in turn. What the last does not take exits. The path ends.
    fn build_unwinding(&mut self) -> Flow<()> {
        let mut catchers = self.catchers().into_iter();
        while let Some(catcher) = catchers.next() {
            let env = self.path.slots[self.frames[catcher.frame].layout.env_slot()];
            let (routine, args) = match catcher.stop {
                Stop::Break(block) => (runtime::catch_break(), vec![env, self.address(block)]),
                Stop::Return => (runtime::catch_return(), vec![env]),
                Stop::Handler { is_ensure: true, .. } => (runtime::catch_any(), Vec::new()),
                Stop::Handler { .. } => (runtime::catch_exception(), Vec::new()),
            };
            let caught = self.emit_call(Callable::Routine(routine), &args, &[], None, catchers.len() > 0);
            let (_, other) = self.fork(!Condition::is(caught, Kinds::MISSING), RETURNS);
            self.stop_unwinding(catcher, caught);
            self.merge(other.into_iter().collect())?;
        }
        Err(Ended)
    }

    fn stop_unwinding(&mut self, Catcher { frame, stop, restored }: Catcher, value: Val) -> Ended {
        self.restore_error(restored);
        match stop {
            Stop::Break(_) => self.break_to(frame, value),
            Stop::Return => self.return_from(frame, value),
            Stop::Handler { target, caught, saved_error, .. } => {
                let saved = self.call_leaf(runtime::enter_handler(), &[value], Type::ANY);
                self.write_local(Scope::Inlined(frame), caught, value);
                self.write_local(Scope::Inlined(frame), saved_error, saved);
                self.path.slots.truncate(self.frames[frame].layout.end());
                self.jump_in(frame, target)
            }
        }
    }

    pub(super) fn restore_error(&mut self, saved: Option<SavedError>) {
        if let Some((frame, reg)) = saved {
            let error = self.read_local(Scope::Inlined(frame), reg);
            self.set_error_info(error);
        }
    }

    fn error_info_address(&mut self) -> Val {
        self.graph.address(&raw const self.vm.error_info as usize)
    }

    /// `$!`. Leaf routines change it, so nothing about it is remembered.
    pub(super) fn error_info(&mut self) -> Val {
        let address = self.error_info_address();
        self.load_once(Field::ErrorInfo, address)
    }

    pub(super) fn set_error_info(&mut self, error: Val) {
        let address = self.error_info_address();
        self.emit(Op::Store { field: Field::ErrorInfo, kinds: Kinds::NONE }, &[address, error], Type::NOTHING);
    }
}
