//! What failed guards have taught an instruction. The next compile is more general there, and nowhere else.

use monoruby_vm::bytecode::Pc;
use monoruby_vm::{Code, Insn};

use crate::ir::Reason;

#[derive(Clone, Copy)]
pub struct Lessons(u8);

impl Lessons {
    const UNUSUAL: u8 = Insn::UNUSUAL_OPERANDS;
    const OVERFLOW: u8 = 2;
    const FROZEN: u8 = 4;
    const STAY_IN_LOOP: u8 = 8;
    /// The upper bits count the compiled versions in which the feedback proved too narrow.
    const STRIKE: u8 = 32;
    const MAX_STRIKES: u8 = 7;

    pub fn at(code: &Code, pc: Pc) -> Lessons {
        Lessons(code.insn(pc).lessons.get())
    }

    pub fn teach(code: &Code, pc: Pc, reason: Reason) {
        let known = Lessons::at(code, pc);
        code.insn(pc).lessons.set(match reason {
            Reason::Unusual => known.0 | Lessons::UNUSUAL,
            Reason::Overflow => known.0 | Lessons::OVERFLOW,
            Reason::Frozen(_) => known.0 | Lessons::FROZEN,
            Reason::Hoisted => known.0 | Lessons::STAY_IN_LOOP,
            Reason::Receiver(_) | Reason::Operand(_) | Reason::Callee => return Lessons::strike(code, pc),
            _ => known.0,
        });
    }

    pub fn strike(code: &Code, pc: Pc) {
        let known = Lessons::at(code, pc);
        code.insn(pc).lessons.set(known.0.checked_add(Lessons::STRIKE).unwrap_or(known.0));
    }

    pub fn saw_unusual_operands(self) -> bool {
        self.0 & Lessons::UNUSUAL != 0
    }

    pub fn saw_overflow(self) -> bool {
        self.0 & Lessons::OVERFLOW != 0
    }

    pub fn saw_frozen(self) -> bool {
        self.0 & Lessons::FROZEN != 0
    }

    pub fn saw_unwinding(self) -> bool {
        self.0 & Insn::UNWOUND != 0
    }

    /// For a loop: so many guards that were moved before it have failed that no more should be.
    pub fn repels_guards(self) -> bool {
        self.0 / Lessons::STRIKE >= 2
    }

    pub fn must_stay_in_loop(self) -> bool {
        self.0 & Lessons::STAY_IN_LOOP != 0
    }

    pub fn has_strikes(self) -> bool {
        self.0 >= Lessons::STRIKE
    }

    /// Cases that the feedback lacks must get a general path, not an exit.
    pub fn distrusts_feedback(self) -> bool {
        self.0 / Lessons::STRIKE >= Lessons::MAX_STRIKES
    }
}
