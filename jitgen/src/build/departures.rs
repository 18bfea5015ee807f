//! `break` and `return` from a block to a frame that is inlined with it. They are jumps.
//!
//! Each `ensure` body on the way is built again for each such jump, so that no run-time value need say where to go on.
//! In that copy the handler's register holds a virtual unwinding, which an exit makes real.

use monoruby_vm::bytecode::{HandlerAction, Op as Bytecode, Pc, Reg};

use super::frames::Scope;
use super::{Builder, Ended};
use crate::ir::{Departure, Op, Reason, Type, Val};

/// Copies multiply where `ensure` bodies nest and have blocks that leave in turn.
const MAX_NODES_FOR_COPIES: usize = 20_000;

impl Builder<'_> {
    /// Leaves the frame at this index or, given a `block`, the call there that was given it.
    pub(super) fn depart(&mut self, frame: usize, block: Option<&'static monoruby_vm::Code>, value: Val) -> Ended {
        self.check_outlives(value, frame);
        let mut restored = None;
        for index in (frame + usize::from(block.is_some())..self.frames.len()).rev() {
            for action in self.frames[index].layout.code.function().handlers_at(self.frames[index].pc) {
                match action {
                    HandlerAction::Rescue { .. } => {}
                    HandlerAction::RestoreError { saved_error } => restored = Some((index, saved_error)),
                    HandlerAction::Ensure { target, caught, saved_error } => {
                        let Some(end) = self.end_of_ensure(index, target, caught) else {
                            return self.leave(Reason::Unwinding);
                        };
                        self.restore_error(restored);
                        let departure = Departure { frame: self.frames[frame].id, block };
                        let held =
                            self.graph.add_node(Op::VirtualUnwinding(departure), &[], Type::OBJECT, self.origin());
                        self.departures.insert(held, value);
                        let error = self.error_info();
                        self.write_local(Scope::Inlined(index), caught, held);
                        self.write_local(Scope::Inlined(index), saved_error, error);
                        return self.build_copy(index, target, end);
                    }
                }
            }
        }
        self.restore_error(restored);
        if block.is_some() { self.break_to(frame, value) } else { self.return_from(frame, value) }
    }

    /// Goes on after an `ensure` body, if `held` is a virtual unwinding.
    pub(super) fn resume_departure(&mut self, held: Val) -> Option<Ended> {
        let Op::VirtualUnwinding(departure) = self.graph[held].op else { return None };
        let frame = self.frames.iter().position(|frame| frame.id == departure.frame)?;
        Some(self.depart(frame, departure.block, self.departures[&held]))
    }

    /// The `Rethrow` that ends a handler's code. `None` if the body never gets there, or cannot be copied.
    fn end_of_ensure(&self, frame: usize, target: Pc, caught: Reg) -> Option<Pc> {
        let (frame, rethrow) = (&self.frames[frame], Bytecode::Rethrow { src: caught });
        let distance = frame.layout.code.function().ops[target as usize..].iter().position(|op| *op == rethrow)?;
        let may_copy = frame.analysis.is_live(target, caught) && self.graph.nodes.len() < MAX_NODES_FOR_COPIES;
        may_copy.then_some(target + distance as Pc)
    }

    /// Builds `start..=end` of the frame at this index now, apart from any other path through them.
    fn build_copy(&mut self, index: usize, start: Pc, end: Pc) -> Ended {
        let (inner, state) = (self.frames.split_off(index + 1), self.current_state);
        let frame = &mut self.frames[index];
        self.path.slots.truncate(frame.layout.end());
        let (pc, loops) = (frame.pc, frame.loops.clone());
        let (pending, breaks) = (std::mem::take(&mut frame.pending), std::mem::take(&mut frame.breaks));
        self.jump_in(index, start);
        while let Some(next) = self.frame_mut().pending.first_entry().filter(|next| *next.key() <= end) {
            let (pc, paths) = next.remove_entry();
            self.build_from(pc, paths);
        }
        let frame = self.frame_mut();
        for (target, paths) in std::mem::replace(&mut frame.pending, pending) {
            frame.pending.entry(target).or_default().extend(paths);
        }
        (frame.pc, frame.loops, frame.breaks) = (pc, loops, breaks);
        self.frames.extend(inner);
        self.current_state = state;
        Ended
    }
}
