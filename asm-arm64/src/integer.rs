//! Integer arithmetic.

use dynasmrt::aarch64::{encode_logical_immediate_32bit, encode_logical_immediate_64bit};
use jitgen::machine::{BinaryOp, CheckedOp, Label, Operand, Place, Register};

use crate::branch::{Flags, Test};
use crate::emit::Emitter;
use crate::{SP, a64};

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Sub,
}

/// Whether at most two additions or subtractions of an immediate make `value`.
pub fn is_small_addend(value: i64) -> bool {
    value.unsigned_abs() < 1 << 24
}

/// The nonzero 12-bit parts of a small addend's magnitude, each with its shift.
fn addend_parts(value: i64) -> impl Iterator<Item = (u32, u32)> {
    let parts = [12, 0].map(|shift| ((value.unsigned_abs() >> shift) as u32 & 0xfff, shift));
    parts.into_iter().filter(|&(part, _)| part != 0)
}

impl Emitter<'_> {
    pub fn binary(&mut self, op: BinaryOp, dst: Place, lhs: Operand, rhs: Operand) {
        use Operand::Constant;
        match (lhs, rhs) {
            (Constant(lhs), Constant(rhs)) => self.move_operand(dst, Constant(op.apply(lhs, rhs))),
            (Constant(_), _) if op.is_commutative() => self.binary(op, dst, rhs, lhs),
            (_, Constant(value)) => {
                let lhs = self.read(lhs);
                self.binary_with_constant(op, dst, lhs, value);
            }
            _ => {
                let lhs = self.read_or_zero(lhs);
                self.binary_with_register(op, dst, lhs, rhs);
            }
        }
    }

    fn binary_with_constant(&mut self, op: BinaryOp, dst: Place, lhs: Register, value: i64) {
        use BinaryOp::*;
        macro_rules! compute {
            ($result:ident => $($instruction:tt)*) => {
                self.compute(dst, |this, $result| a64!(this.code; $($instruction)*))
            };
        }
        let (bits, count) = (value as u64, value as u32 & 63);
        let is_logical = || encode_logical_immediate_64bit(bits).is_some();
        match op {
            Or | Xor | ShiftLeft | ShiftRightSigned | ShiftRightUnsigned | RotateRight if value == 0 => {
                self.write(dst, lhs)
            }
            Add if is_small_addend(value) => self.compute(dst, |this, result| this.add_small(result, lhs, value)),
            Sub => self.binary_with_constant(Add, dst, lhs, value.wrapping_neg()),
            Mul if value == -1 => compute!(result => neg X(result), X(lhs)),
            Mul if bits.is_power_of_two() => self.binary_with_constant(ShiftLeft, dst, lhs, bits.ilog2().into()),
            Mul if bits.wrapping_sub(1).is_power_of_two() => {
                compute!(result => add X(result), X(lhs), X(lhs), lsl bits.ilog2());
            }
            And if is_logical() => compute!(result => and XSP(result), X(lhs), bits),
            And if u32::try_from(bits).ok().and_then(encode_logical_immediate_32bit).is_some() => {
                compute!(result => and WSP(result), W(lhs), bits as u32);
            }
            Or if is_logical() => compute!(result => orr XSP(result), X(lhs), bits),
            Xor if is_logical() => compute!(result => eor XSP(result), X(lhs), bits),
            Xor if value == -1 => compute!(result => mvn X(result), X(lhs)),
            ShiftLeft => compute!(result => lsl X(result), X(lhs), count),
            ShiftRightSigned => compute!(result => asr X(result), X(lhs), count),
            ShiftRightUnsigned => compute!(result => lsr X(result), X(lhs), count),
            RotateRight => compute!(result => ror X(result), X(lhs), count),
            _ => self.binary_with_register(op, dst, lhs, Operand::Constant(value)),
        }
    }

    fn binary_with_register(&mut self, op: BinaryOp, dst: Place, lhs: Register, rhs: Operand) {
        let rhs = self.read(rhs);
        if op == BinaryOp::Rem {
            let quotient = self.scratch.take();
            a64!(self.code; sdiv X(quotient), X(lhs), X(rhs));
            return self.compute(dst, |this, result| a64!(this.code; msub X(result), X(quotient), X(rhs), X(lhs)));
        }
        let result = self.result_register(dst);
        macro_rules! emit {
            ($name:ident) => { a64!(self.code; $name X(result), X(lhs), X(rhs)) };
        }
        match op {
            BinaryOp::Add => emit!(add),
            BinaryOp::Sub => emit!(sub),
            BinaryOp::Mul => emit!(mul),
            BinaryOp::MulHigh => emit!(smulh),
            BinaryOp::Div | BinaryOp::Rem => emit!(sdiv),
            BinaryOp::And => emit!(and),
            BinaryOp::Or => emit!(orr),
            BinaryOp::Xor => emit!(eor),
            BinaryOp::ShiftLeft => emit!(lsl),
            BinaryOp::ShiftRightSigned => emit!(asr),
            BinaryOp::ShiftRightUnsigned => emit!(lsr),
            BinaryOp::RotateRight => emit!(ror),
        }
        self.write(dst, result);
    }

    /// `dst = src + value`, for a small addend. `src` may be the stack pointer.
    pub fn add_small(&mut self, dst: Register, mut src: Register, value: i64) {
        for (part, shift) in addend_parts(value) {
            match value > 0 {
                true => a64!(self.code; add XSP(dst), XSP(src), part, lsl shift),
                false => a64!(self.code; sub XSP(dst), XSP(src), part, lsl shift),
            }
            src = dst;
        }
        if src != dst {
            a64!(self.code; mov XSP(dst), XSP(src));
        }
    }

    /// `dst = base + (index << shift)`. `base` may be the stack pointer.
    pub fn add_shifted(&mut self, dst: Register, base: Register, index: Register, shift: u32) {
        match base {
            SP => a64!(self.code; add XSP(dst), sp, X(index), uxtx shift),
            _ => a64!(self.code; add X(dst), X(base), X(index), lsl shift),
        }
    }

    pub fn arithmetic_with_flags(&mut self, op: Arithmetic, dst: Register, lhs: Register, rhs: Operand) {
        if let Operand::Constant(value) = rhs
            && is_small_addend(value)
            && addend_parts(value).count() <= 1
        {
            // Subtracting a negative number sets all flags as adding its magnitude does.
            let (part, shift) = addend_parts(value).next().unwrap_or((0, 0));
            return match (op == Arithmetic::Add) == (value >= 0) {
                true => a64!(self.code; adds X(dst), XSP(lhs), part, lsl shift),
                false => a64!(self.code; subs X(dst), XSP(lhs), part, lsl shift),
            };
        }
        let rhs = self.read(rhs);
        match op {
            Arithmetic::Add => a64!(self.code; adds X(dst), X(lhs), X(rhs)),
            Arithmetic::Sub => a64!(self.code; subs X(dst), X(lhs), X(rhs)),
        }
    }

    pub fn checked(&mut self, op: CheckedOp, dst: Place, lhs: Operand, rhs: Operand, overflow: Label) {
        let commute = op != CheckedOp::Sub && matches!(lhs, Operand::Constant(_));
        let (lhs, rhs) = if commute { (rhs, lhs) } else { (lhs, rhs) };
        let lhs = self.read(lhs);
        let (arithmetic, rhs) = match (op, rhs) {
            (CheckedOp::Add, _) => (Arithmetic::Add, rhs),
            (CheckedOp::Sub, _) => (Arithmetic::Sub, rhs),
            (CheckedOp::Mul, Operand::Constant(2)) => (Arithmetic::Add, Operand::Place(Place::Register(lhs))),
            (CheckedOp::Mul, _) => return self.checked_multiply(dst, lhs, rhs, overflow),
        };
        let result = self.scratch.take();
        self.arithmetic_with_flags(arithmetic, result, lhs, rhs);
        self.jump_if(Test::Flags(Flags::Vs), overflow);
        self.write(dst, result);
    }

    /// A product fits if its upper half only extends its sign.
    fn checked_multiply(&mut self, dst: Place, lhs: Register, rhs: Operand, overflow: Label) {
        let rhs = self.read(rhs);
        let high = self.scratch.take();
        self.scratch.release_all_but(high);
        let low = self.scratch.take();
        a64!(self.code
            ; smulh X(high), X(lhs), X(rhs)
            ; mul X(low), X(lhs), X(rhs)
            ; cmp X(high), X(low), asr 63
        );
        self.jump_if(Test::Flags(Flags::Ne), overflow);
        self.write(dst, low);
    }
}
