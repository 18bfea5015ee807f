//! Converting between floats and Floats. Flonums are handled inline; zero and the rest go out of line.

use std::mem::offset_of;

use monoruby_vm::{FloatCell, ShapeId, Value};

use super::control::Target;
use super::lir::{Lir, VReg};
use super::{Lowering, at, compare};
use crate::ir::{ExitId, Kinds, Val};
use crate::machine::{BinaryOp, Comparison, Inst, Width};
use crate::runtime;

const ZERO: i64 = Value::FLOAT_ZERO.bits() as i64;

impl Lowering<'_> {
    pub(super) fn box_float(&mut self, boxed: VReg, float: Val) {
        let (float, unusual) = (self.operand(float), self.label());
        let bits = self.copy(float);
        // Rotated left by 4, the top three bits of the exponent are the lowest. A flonum's are 3 or 4.
        let exponent = self.binary(BinaryOp::RotateRight, bits, 60);
        let biased = self.binary(BinaryOp::Sub, exponent, 3);
        self.branch(compare(Comparison::AnyBits, biased, 6), unusual);
        let rotated = self.binary(BinaryOp::RotateRight, bits, 61);
        let cleared = self.binary(BinaryOp::And, rotated, !3);
        self.inst(Inst::Binary { op: BinaryOp::Or, dst: boxed, lhs: cleared.into(), rhs: 2.into() });
        self.branch(compare(Comparison::Equal, boxed, ZERO), unusual);
        self.cold(unusual, Some(boxed), |this, done| {
            this.inst(Inst::Move { dst: boxed, src: ZERO.into() });
            this.branch(compare(Comparison::Equal, bits, 0), done);
            this.code.push(Lir::Keep(boxed));
            this.call_leaf(runtime::box_float(), vec![bits.into()], boxed);
        });
    }

    /// Without an exit, the value is known to be a Float.
    pub(super) fn unbox_float(&mut self, dst: VReg, value: Val, exit: Option<ExitId>) {
        let (value, unusual) = (self.operand(value), self.label());
        let is_flonum = self.is_flonum(value);
        self.branch(is_flonum.negated(), unusual);
        self.branch(compare(Comparison::Equal, value, ZERO), unusual);
        // The tag is 10. Subtracting the top bit from it restores the two bits of exponent that it replaced.
        let top = self.binary(BinaryOp::ShiftRightSigned, value, 63);
        let restored = self.binary(BinaryOp::Add, top, value);
        let bits = self.binary(BinaryOp::RotateRight, restored, 3);
        self.cold(unusual, Some(bits), |this, done| {
            this.inst(Inst::Move { dst: bits, src: 0.into() });
            this.branch(compare(Comparison::Equal, value, ZERO), done);
            this.code.push(Lir::Keep(bits));
            exit.into_iter()
                .for_each(|exit| this.jump_unless_shape(value, Kinds::ANY, ShapeId::FLOAT, false, Target::Exit(exit)));
            this.inst(Inst::Load {
                dst: bits,
                address: at(value, offset_of!(FloatCell, number) as i32),
                width: Width::Bits64,
            });
        });
        self.inst(Inst::Move { dst, src: bits.into() });
    }
}
