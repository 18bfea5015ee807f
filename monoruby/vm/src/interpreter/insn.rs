//! The interpreter's own form of an instruction, one for each [`Op`].
//!
//! Most start out generic and rewrite themselves once they have seen what they work on. So a specialised instruction
//! never needs to record feedback: whatever it handles has been recorded, and whatever it does not goes the generic way.

use std::cell::Cell;

use monoruby_bytecode::{Op, Operand, Pc, Reg, Test};

use crate::{Code, Site, Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[rustfmt::skip]
pub(crate) enum Opcode {
    /// Does what the `Op` says, out of line.
    Generic,
    /// A call with nothing specialised.
    Call,
    /// Fires the instruction's events, and then runs it out of line.
    Trace,
    Move, LoadValue, GetOuter, SetOuter, GetGlobal,
    GetInlineField, GetOverflowField, SetInlineField, AddInlineField,
    NewArray,
    Jump, BranchTruthy, BranchFalsy, BranchNil, BranchGiven, Switch, Loop, IteratorLoop, Return,
    // Branches on the result of the instruction before, which may take them itself.
    ThenBranchTruthy, ThenBranchFalsy,
    CallMethod, CallWithoutArguments, CallReader, CallNative, ExpandArray, Yield, HasBlock,
    // Fixnum operations. The second of each pair has a literal on the right.
    Add, AddLiteral, Subtract, SubtractLiteral, Multiply, MultiplyLiteral, Divide, DivideLiteral,
    Modulo, ModuloLiteral, And, AndLiteral, Or, OrLiteral, Xor, XorLiteral,
    ShiftLeft, ShiftLeftLiteral, ShiftRight, ShiftRightLiteral, Bit, BitLiteral,
    // These also do the work of a branch on their result that follows.
    Less, LessLiteral, LessOrEqual, LessOrEqualLiteral, Greater, GreaterLiteral,
    GreaterOrEqual, GreaterOrEqualLiteral, Equal, EqualLiteral, NotEqual, NotEqualLiteral,
    Identical, Not,
    FloatAdd, FloatSubtract, FloatMultiply, FloatDivide, FloatLess, FloatGreater,
    ArrayGet, ArrayGetLiteral, ArraySet, ArrayAppend, ArrayLength,
}

/// An opcode that specialising leaves alone while it is [`Opcode::Trace`].
#[repr(transparent)]
pub(crate) struct OpcodeCell(Cell<Opcode>);

impl OpcodeCell {
    #[inline(always)]
    pub fn get(&self) -> Opcode {
        self.0.get()
    }

    #[inline]
    pub fn set(&self, opcode: Opcode) {
        if self.get() != Opcode::Trace {
            self.overwrite(opcode);
        }
    }

    #[inline]
    pub fn overwrite(&self, opcode: Opcode) {
        self.0.set(opcode);
    }
}

/// In the `dst` of a field store: what it may store without asking whether the field's type must widen.
#[derive(Clone, Copy)]
pub(crate) enum Admits {
    Unknown,
    Fixnums,
    Anything,
}

/// In `a` or `b`: the operand is the literal in `immediate`.
pub(crate) const LITERAL: u16 = u16::MAX;

#[repr(C)]
pub struct Insn {
    pub(crate) opcode: OpcodeCell,
    /// The JIT's notes on which of its guards have failed here.
    pub lessons: Cell<u8>,
    pub(crate) dst: Cell<u16>,
    pub(crate) a: Cell<u16>,
    pub(crate) b: Cell<u16>,
    /// A value, an address, or a jump's distance in bytes.
    pub(crate) immediate: Cell<u64>,
    /// A branch counts its falls through and its jumps, and a jump only the latter. A loop counts its iterations, and
    /// counts down to its next call to the JIT. A specialised call or field access has its hits and its shape.
    pub counts: [Cell<u32>; 2],
    pub(crate) site: Cell<Option<&'static Site>>,
}

impl Insn {
    /// The lessons that the interpreter can teach: an index was out of range, and the instruction unwound.
    pub const UNUSUAL_OPERANDS: u8 = 1;
    pub const UNWOUND: u8 = 16;

    pub fn note_unwinding(&self) {
        self.lessons.set(self.lessons.get() | Insn::UNWOUND);
    }

    #[inline]
    pub(crate) fn note_unusual_operands(&self) {
        self.lessons.set(self.lessons.get() | Insn::UNUSUAL_OPERANDS);
    }

    fn new(opcode: Opcode) -> Insn {
        Insn {
            opcode: OpcodeCell(Cell::new(opcode)),
            lessons: Cell::new(0),
            dst: Cell::new(0),
            a: Cell::new(0),
            b: Cell::new(0),
            immediate: Cell::new(0),
            counts: Default::default(),
            site: Cell::new(None),
        }
    }

    /// `None` until the instruction has run, and for those that keep no feedback.
    #[inline]
    pub fn site(&self) -> Option<&'static Site> {
        self.site.get()
    }

    pub(crate) fn make_generic(&self) {
        self.opcode.set(Opcode::Generic);
    }

    /// Puts `operand` in `field`, or in `immediate` if it is a literal.
    pub(crate) fn encode(&self, code: &Code, field: &Cell<u16>, operand: Operand) {
        field.set(operand.reg().map_or(LITERAL, |reg| reg.0));
        code.constant(operand).into_iter().for_each(|value| self.immediate.set(value.bits()));
    }

    pub(crate) fn load_value(&self, dst: Reg, value: Value) {
        self.opcode.set(Opcode::LoadValue);
        self.dst.set(dst.0);
        self.immediate.set(value.bits());
    }
}

impl Code {
    /// The instruction's site, made if it has none.
    #[inline]
    pub fn site(&'static self, pc: Pc) -> &'static Site {
        let insn = self.insn(pc);
        insn.site().unwrap_or_else(|| {
            let site = Site::new(self, pc);
            insn.site.set(Some(site));
            site
        })
    }
}

pub(crate) fn translate(vm: &Vm, code: &'static Code, is_iterator: bool) -> Box<[Insn]> {
    let translate_one = |(pc, op): (usize, &Op)| {
        let insn = Insn::new(Opcode::Generic);
        let set = |opcode, dst: Reg| {
            insn.opcode.set(opcode);
            insn.dst.set(dst.0);
        };
        let aim = |target: Pc| insn.immediate.set(((i64::from(target) - pc as i64) * size_of::<Insn>() as i64) as u64);
        match *op {
            Op::Move { dst, src } => {
                set(if src.reg().is_some() { Opcode::Move } else { Opcode::LoadValue }, dst);
                insn.encode(code, &insn.a, src);
            }
            Op::GetOuter { dst, depth, local } => {
                set(Opcode::GetOuter, dst);
                insn.a.set(local.0);
                insn.b.set(depth);
            }
            Op::SetOuter { depth, local, src } => {
                set(Opcode::SetOuter, local);
                insn.encode(code, &insn.a, src);
                insn.b.set(depth);
            }
            Op::Call(ref call) => set(Opcode::Generic, call.dst),
            Op::HasBlock { dst } => set(Opcode::HasBlock, dst),
            Op::Jump { target } => {
                insn.opcode.set(Opcode::Jump);
                aim(target);
            }
            Op::Branch { test, src, target } => {
                let mut follows_source = false;
                code.function().ops[..pc]
                    .last()
                    .into_iter()
                    .for_each(|before| before.for_each_write(|dst| follows_source = dst == src));
                insn.opcode.set(match test {
                    Test::Truthy if follows_source => Opcode::ThenBranchTruthy,
                    Test::Falsy if follows_source => Opcode::ThenBranchFalsy,
                    Test::Truthy => Opcode::BranchTruthy,
                    Test::Falsy => Opcode::BranchFalsy,
                    Test::Nil | Test::NotNil => Opcode::BranchNil,
                    Test::Given => Opcode::BranchGiven,
                });
                insn.a.set(src.0);
                insn.b.set(u16::from(test != Test::NotNil));
                aim(target);
            }
            Op::Loop => {
                insn.opcode.set(if is_iterator && vm.jit.is_some() { Opcode::IteratorLoop } else { Opcode::Loop });
                insn.counts[1].set(vm.first_countdown as u32);
            }
            Op::Return { src } => {
                insn.opcode.set(Opcode::Return);
                insn.encode(code, &insn.a, src);
            }
            _ => {}
        }
        insn
    };
    code.function().ops.iter().enumerate().map(translate_one).collect()
}
