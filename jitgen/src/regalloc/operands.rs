//! Visiting and renaming the places in an instruction.

use crate::machine::{Address, Base, Condition, Inst, Operand};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

struct Renamer<F>(F);

impl<F> Renamer<F> {
    fn operand<P, Q>(&mut self, operand: Operand<P>) -> Operand<Q>
    where
        F: FnMut(P, Access) -> Q,
    {
        match operand {
            Operand::Place(place) => Operand::Place(self.0(place, Access::Read)),
            Operand::Constant(constant) => Operand::Constant(constant),
        }
    }

    fn address<P, Q>(&mut self, address: Address<P>) -> Address<Q>
    where
        F: FnMut(P, Access) -> Q,
    {
        let base = match address.base {
            Base::Operand(operand) => Base::Operand(self.operand(operand)),
            Base::Context => Base::Context,
            Base::Frame => Base::Frame,
        };
        Address {
            base,
            index: address.index.map(|(index, shift)| (self.0(index, Access::Read), shift)),
            offset: address.offset,
        }
    }

    fn condition<P, Q>(&mut self, condition: Condition<P>) -> Condition<Q>
    where
        F: FnMut(P, Access) -> Q,
    {
        match condition {
            Condition::Int { comparison, lhs, rhs } => {
                Condition::Int { comparison, lhs: self.operand(lhs), rhs: self.operand(rhs) }
            }
            Condition::Memory { comparison, lhs, width, rhs } => {
                Condition::Memory { comparison, lhs: self.address(lhs), width, rhs: self.operand(rhs) }
            }
            Condition::Float { comparison, negated, lhs, rhs } => {
                Condition::Float { comparison, negated, lhs: self.operand(lhs), rhs: self.operand(rhs) }
            }
        }
    }
}

/// The instruction with each place replaced. Its destination is visited before its sources.
pub fn rename<P: Copy, Q>(inst: &Inst<P>, replace: impl FnMut(P, Access) -> Q) -> Inst<Q> {
    let mut it = Renamer(replace);
    match *inst {
        Inst::Label(label) => Inst::Label(label),
        Inst::AlignLoop => Inst::AlignLoop,
        Inst::Mark(mark) => Inst::Mark(mark),
        Inst::Move { dst, src } => Inst::Move { dst: it.0(dst, Access::Write), src: it.operand(src) },
        Inst::Load { dst, address, width } => {
            Inst::Load { dst: it.0(dst, Access::Write), address: it.address(address), width }
        }
        Inst::Store { address, src, width } => {
            Inst::Store { address: it.address(address), src: it.operand(src), width }
        }
        Inst::LoadAddress { dst, address } => {
            Inst::LoadAddress { dst: it.0(dst, Access::Write), address: it.address(address) }
        }
        Inst::CopyWords { to, from, words, rotate } => {
            Inst::CopyWords { to: it.address(to), from: it.address(from), words, rotate }
        }
        Inst::Binary { op, dst, lhs, rhs } => {
            Inst::Binary { op, dst: it.0(dst, Access::Write), lhs: it.operand(lhs), rhs: it.operand(rhs) }
        }
        Inst::Checked { op, dst, lhs, rhs, overflow } => {
            Inst::Checked { op, dst: it.0(dst, Access::Write), lhs: it.operand(lhs), rhs: it.operand(rhs), overflow }
        }
        Inst::Float { op, dst, lhs, rhs } => {
            Inst::Float { op, dst: it.0(dst, Access::Write), lhs: it.operand(lhs), rhs: it.operand(rhs) }
        }
        Inst::Unary { op, dst, src } => Inst::Unary { op, dst: it.0(dst, Access::Write), src: it.operand(src) },
        Inst::Select { dst, condition, if_true, if_false } => Inst::Select {
            dst: it.0(dst, Access::Write),
            condition: it.condition(condition),
            if_true: it.operand(if_true),
            if_false: it.operand(if_false),
        },
        Inst::Jump(target) => Inst::Jump(target),
        Inst::Branch { condition, target } => Inst::Branch { condition: it.condition(condition), target },
        Inst::JumpTable { index, ref targets } => {
            Inst::JumpTable { index: it.0(index, Access::Read), targets: targets.clone() }
        }
        Inst::Call(target) => Inst::Call(target),
        Inst::Return(value) => Inst::Return(it.operand(value)),
    }
}
