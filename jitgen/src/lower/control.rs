//! Tests and switches.

use std::mem::offset_of;

use monoruby_vm::{Header, ShapeId, Value};

use super::lir::{VReg, block_label};
use super::{Lowering, at, compare};
use crate::ir::{BlockId, Check, ExitId, Kinds, Op, Test, Val};
use crate::machine::{BinaryOp, Comparison, Condition, Inst, Label, Operand, Width};

/// Up to this many cases are compared one by one.
const MAX_CHAIN: usize = 4;
/// A jump table may have this many entries for each case.
const MAX_SPARSENESS: u64 = 24;

#[derive(Clone, Copy)]
pub enum Target {
    Label(Label),
    Exit(ExitId),
}

pub fn has_shape(object: Operand<VReg>, shape: ShapeId, writable: bool) -> Condition<VReg> {
    // One byte further on, the same 32 bits cover the shape's index and the frozen flag.
    let (skip, expected) = if writable { (1, shape.index()) } else { (0, shape.bits()) };
    let lhs = at(object, offset_of!(Header, shape) as i32 + skip);
    Condition::Memory { comparison: Comparison::Equal, lhs, width: Width::Bits32, rhs: i64::from(expected).into() }
}

impl Lowering<'_> {
    pub(super) fn jump_if(&mut self, condition: Condition<VReg>, target: Target) {
        match target {
            Target::Label(label) => self.branch(condition, label),
            Target::Exit(exit) => self.exit_if(condition, exit),
        }
    }

    /// A test that takes several branches may not be negated.
    pub(super) fn jump_unless(&mut self, test: Test, args: &[Val], target: Target) {
        match test.check {
            Check::Shape { shape, writable, given } => {
                let value = self.operand(args[0]);
                self.jump_unless_shape(value, given & self.graph[args[0]].ty.kinds, shape, writable, target);
            }
            Check::Is(Kinds::FLOAT) => {
                let (value, done) = (self.operand(args[0]), self.label());
                let is_flonum = self.is_flonum(value);
                self.branch(is_flonum, done);
                self.jump_unless_shape(value, Kinds::ANY, ShapeId::FLOAT, false, target);
                self.inst(Inst::Label(done));
            }
            _ => {
                let fails = self.condition(!test, args);
                self.jump_if(fails, target);
            }
        }
    }

    pub(super) fn jump_unless_shape(
        &mut self,
        value: Operand<VReg>,
        kinds: Kinds,
        shape: ShapeId,
        writable: bool,
        target: Target,
    ) {
        if !kinds.is_within(Kinds::OBJECT | Kinds::FALSE) {
            self.jump_if(compare(Comparison::AnyBits, value, 7), target);
        }
        if kinds.overlaps(Kinds::FALSE) {
            self.jump_if(compare(Comparison::Equal, value, 0), target);
        }
        self.jump_if(has_shape(value, shape, writable).negated(), target);
    }

    pub(super) fn is_flonum(&mut self, value: Operand<VReg>) -> Condition<VReg> {
        compare(Comparison::NoBits, self.binary(BinaryOp::Sub, value, 2), 3)
    }

    /// For tests that take one branch.
    pub(super) fn condition(&mut self, test: Test, args: &[Val]) -> Condition<VReg> {
        let condition = match test.check {
            Check::Words(comparison) | Check::Fixnums(comparison) => self.comparison(comparison, args[0], args[1]),
            Check::Floats(comparison) => {
                Condition::Float { comparison, negated: false, lhs: self.operand(args[0]), rhs: self.operand(args[1]) }
            }
            Check::Is(kinds) => {
                let value = self.operand(args[0]);
                let equals = |constant: Value| compare(Comparison::Equal, value, constant.bits() as i64);
                match kinds {
                    Kinds::FIXNUM => compare(Comparison::AnyBits, value, 1),
                    Kinds::FALSY => compare(Comparison::NoBits, value, !Value::NIL.bits() as i64),
                    Kinds::SYMBOL => {
                        compare(Comparison::NoBits, self.binary(BinaryOp::Sub, value, Value::SYMBOL_TAG as i64), 0xff)
                    }
                    Kinds::NIL => equals(Value::NIL),
                    Kinds::TRUE => equals(Value::TRUE),
                    Kinds::FALSE => equals(Value::FALSE),
                    Kinds::MISSING => equals(Value::UNDEFINED),
                    _ => unreachable!("no single comparison tests for {kinds:?}"),
                }
            }
            Check::Shape { .. } => unreachable!("no single comparison tests a shape"),
        };
        if test.negated { condition.negated() } else { condition }
    }

    fn comparison(&mut self, comparison: Comparison, left: Val, right: Val) -> Condition<VReg> {
        let (comparison, left, right) = if self.folding.is_in_comparison(right) {
            (comparison.swapped(), right, left)
        } else {
            (comparison, left, right)
        };
        let rhs = self.operand(right);
        match self.graph[left].op {
            Op::Load { field, .. } if self.folding.is_in_comparison(left) => Condition::Memory {
                comparison,
                lhs: self.field_address(field, &self.graph[left].args),
                width: Width::Bits64,
                rhs,
            },
            _ => compare(comparison, self.operand(left), rhs),
        }
    }

    pub(super) fn lower_switch(&mut self, subject: Val, cases: &[(i64, BlockId)], otherwise: BlockId) {
        let (subject, graph) = (self.register(subject), self.graph);
        let mut cases = cases.to_vec();
        cases.sort_by(|one, other| graph[other.1].frequency.total_cmp(&graph[one.1].frequency));
        if cases.len() > MAX_CHAIN {
            cases.sort_by_key(|case| case.0);
        }
        self.search(subject, &cases, block_label(otherwise));
    }

    /// More than [`MAX_CHAIN`] cases are sorted by key.
    fn search(&mut self, subject: VReg, cases: &[(i64, BlockId)], otherwise: Label) {
        if cases.len() <= MAX_CHAIN {
            cases
                .iter()
                .for_each(|&(key, block)| self.branch(compare(Comparison::Equal, subject, key), block_label(block)));
            return self.inst(Inst::Jump(otherwise));
        }
        let first = cases[0].0;
        let distance = |key: i64| key.wrapping_sub(first) as u64;
        let stride = cases.iter().fold(0, |bits, case| bits | distance(case.0)).trailing_zeros();
        let span = distance(cases[cases.len() - 1].0) >> stride;
        if span > cases.len() as u64 * MAX_SPARSENESS {
            let ((low, high), upper_half) = (cases.split_at(cases.len() / 2), self.label());
            self.branch(compare(Comparison::GreaterOrEqual, subject, high[0].0), upper_half);
            self.search(subject, low, otherwise);
            self.inst(Inst::Label(upper_half));
            return self.search(subject, high, otherwise);
        }
        let mut targets = vec![otherwise; span as usize + 1];
        cases.iter().for_each(|&(key, block)| targets[(distance(key) >> stride) as usize] = block_label(block));
        // Rotating makes a value with another tag huge, so one comparison checks both tag and range.
        let offset = self.binary(BinaryOp::Sub, subject, first);
        let index = self.binary(BinaryOp::RotateRight, offset, i64::from(stride));
        self.branch(compare(Comparison::Above, index, span as i64), otherwise);
        self.inst(Inst::JumpTable { index, targets: targets.into() });
    }
}
