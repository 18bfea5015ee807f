//! Integer arithmetic.

use dynasmrt::DynasmApi;
use jitgen::machine::{BinaryOp, CheckedOp, Label, Operand, Place, Register};

use crate::emit::Emitter;
use crate::encode::{Memory, Rm};
use crate::opcode::{
    Alu, ConditionCode, DIV32, Extended, IDIV, IMUL, IMUL_IMM8, IMUL_IMM32, IMUL_WIDE, LEA, LOAD, LOAD32, MOVZX8,
    MOVZX16, NEG, NOT, Opcode, RORX, SARX, SHLX, SHRX, STORE, Shift, Size,
};
use crate::operand::{Source, immediate};
use crate::{R11, RAX, RCX, RDX, RSP, x64};

/// Cold code that takes back an addition or subtraction that overflowed in place.
pub struct Undo {
    entry: Label,
    inverse: Alu,
    place: Rm,
    source: Source,
    overflow: Label,
}

/// Puts the destination on the left and a constant on the right.
fn commute(dst: Place, lhs: Operand, rhs: Operand) -> (Operand, Operand) {
    if rhs == Operand::Place(dst) || matches!(lhs, Operand::Constant(_)) { (rhs, lhs) } else { (lhs, rhs) }
}

impl Emitter {
    pub fn binary(&mut self, op: BinaryOp, dst: Place, lhs: Operand, rhs: Operand) {
        use BinaryOp::*;
        use Operand::Constant;
        if let (Constant(lhs), Constant(rhs)) = (lhs, rhs) {
            return self.move_operand(dst, Constant(op.apply(lhs, rhs)));
        }
        let (lhs, rhs) = if op.is_commutative() { commute(dst, lhs, rhs) } else { (lhs, rhs) };
        match (op, rhs) {
            (Add | Or | Xor | ShiftLeft | ShiftRightSigned | ShiftRightUnsigned | RotateRight, Constant(0))
            | (And, Constant(-1)) => self.move_operand(dst, lhs),
            (Add, _) => self.add(dst, lhs, rhs),
            (Sub, Constant(value)) => self.binary(Add, dst, lhs, Constant(value.wrapping_neg())),
            (Sub, _) => self.subtract(dst, lhs, rhs),
            (Mul, _) => self.multiply(dst, lhs, rhs),
            (MulHigh | Div | Rem, _) => self.double_width(op, dst, lhs, rhs),
            (And, Constant(mask @ 0..=0xffff_ffff)) => self.and_low_half(dst, lhs, mask as u32),
            (And, _) => self.two_address(Alu::And, dst, lhs, rhs),
            (Or, _) => self.two_address(Alu::Or, dst, lhs, rhs),
            (Xor, Constant(-1)) => self.one_address(NOT, dst, lhs),
            (Xor, _) => self.two_address(Alu::Xor, dst, lhs, rhs),
            (ShiftLeft, _) => self.shift(Shift::Left, dst, lhs, rhs),
            (ShiftRightSigned, _) => self.shift(Shift::RightSigned, dst, lhs, rhs),
            (ShiftRightUnsigned, _) => self.shift(Shift::RightUnsigned, dst, lhs, rhs),
            (RotateRight, _) => self.shift(Shift::RotateRight, dst, lhs, rhs),
        }
    }

    /// `dst = opcode(src)`
    pub fn compute(&mut self, opcode: Opcode, dst: Place, src: impl Into<Rm>) {
        let result = self.result_register(dst);
        self.code.op(opcode, result, src);
        self.write(dst, result);
    }

    pub fn alu(&mut self, alu: Alu, first: Rm, second: Source) {
        match (first, second) {
            (_, Source::Immediate(value)) => self.code.alu_immediate(alu, Size::Qword, first, value),
            (_, Source::Rm(Rm::Register(register))) => self.code.op(alu.rm_reg(), register, first),
            (Rm::Register(register), Source::Rm(memory)) => self.code.op(alu.reg_rm(), register, memory),
            _ => unreachable!("two memory operands"),
        }
    }

    fn two_address(&mut self, alu: Alu, dst: Place, lhs: Operand, rhs: Operand) {
        if lhs == Operand::Place(dst) {
            let place = self.place(dst);
            let source = self.source_for(place, rhs);
            self.alu(alu, place, source);
            self.changed(dst);
        } else {
            let source = self.source(rhs);
            let result = self.accumulator(dst, lhs, Some(source));
            self.alu(alu, result.into(), source);
            self.write(dst, result);
        }
    }

    /// Runs `modify` on a copy of `src` that ends up in `dst`.
    fn modify(&mut self, dst: Place, src: Operand, modify: impl FnOnce(&mut Self, Rm)) {
        if src == Operand::Place(dst) {
            modify(self, self.place(dst));
            self.changed(dst);
        } else {
            let result = self.accumulator(dst, src, None);
            modify(self, result.into());
            self.write(dst, result);
        }
    }

    fn one_address(&mut self, opcode: Extended, dst: Place, src: Operand) {
        self.modify(dst, src, |this, rm| this.code.extended(opcode, rm));
    }

    fn add(&mut self, dst: Place, lhs: Operand, rhs: Operand) {
        if lhs != Operand::Place(dst)
            && let Some(base) = self.contents.holder(lhs)
        {
            let sum = match immediate(rhs) {
                Some(value) => Some(Memory::at(base, value)),
                None => self.contents.holder(rhs).map(|index| Memory::indexed(base, index, 0)),
            };
            if let Some(sum) = sum {
                return self.compute(LEA, dst, sum);
            }
        }
        self.two_address(Alu::Add, dst, lhs, rhs);
    }

    fn subtract(&mut self, dst: Place, lhs: Operand, rhs: Operand) {
        if lhs == Operand::Constant(0) {
            self.one_address(NEG, dst, rhs);
        } else if matches!(dst, Place::Register(_)) && rhs == Operand::Place(dst) && lhs != rhs {
            self.one_address(NEG, dst, rhs);
            self.two_address(Alu::Add, dst, rhs, lhs);
        } else {
            self.two_address(Alu::Sub, dst, lhs, rhs);
        }
    }

    /// 32-bit instructions clear the upper half by themselves.
    fn and_low_half(&mut self, dst: Place, src: Operand, mask: u32) {
        let extension = match mask {
            0xff => MOVZX8,
            0xffff => MOVZX16,
            0xffff_ffff => LOAD32,
            _ if matches!(dst, Place::Slot(_)) && src == Operand::Place(dst) => {
                return self.two_address(Alu::And, dst, src, Operand::Constant(mask.into()));
            }
            _ => {
                return self
                    .modify(dst, src, |this, rm| this.code.alu_immediate(Alu::And, Size::Default, rm, mask as i32));
            }
        };
        let src = self.read(src);
        self.compute(extension, dst, src);
    }

    fn multiply(&mut self, dst: Place, lhs: Operand, rhs: Operand) {
        match rhs {
            Operand::Constant(-1) => self.one_address(NEG, dst, lhs),
            Operand::Constant(factor) if factor.count_ones() == 1 => {
                self.binary(BinaryOp::ShiftLeft, dst, lhs, Operand::Constant(factor.trailing_zeros().into()));
            }
            Operand::Constant(factor @ (3 | 5 | 9)) => {
                let register = self.read_register(lhs);
                self.compute(LEA, dst, Memory::indexed(register, register, factor.ilog2() as u8));
            }
            _ => {
                let result = self.imul(Some(dst), lhs, rhs);
                self.write(dst, result);
            }
        }
    }

    /// Returns the register with the product, which is a scratch register unless `dst` is given.
    fn imul(&mut self, dst: Option<Place>, lhs: Operand, rhs: Operand) -> Register {
        match self.source(rhs) {
            Source::Immediate(factor) => {
                let lhs = self.read(lhs);
                let result = match dst {
                    Some(dst) => self.result_register(dst),
                    None => self.contents.take_scratch(),
                };
                if let Ok(small) = i8::try_from(factor) {
                    self.code.op(IMUL_IMM8, result, lhs);
                    self.code.bytes.push_i8(small);
                } else {
                    self.code.op(IMUL_IMM32, result, lhs);
                    self.code.bytes.push_i32(factor);
                }
                result
            }
            Source::Rm(factor) => {
                let result = match dst {
                    Some(dst) => self.accumulator(dst, lhs, Some(factor.into())),
                    None => self.scratch_copy(lhs),
                };
                self.code.op(IMUL, result, factor);
                result
            }
        }
    }

    /// The operations that work on rdx:rax.
    fn double_width(&mut self, op: BinaryOp, dst: Place, lhs: Operand, rhs: Operand) {
        // A multiplication can have its constant in rax, which leaves r11 free.
        let (lhs, rhs) = match (op, rhs) {
            (BinaryOp::MulHigh, Operand::Constant(_)) => (rhs, lhs),
            _ => (lhs, rhs),
        };
        let saved_rdx: Option<Rm> = match rhs {
            _ if dst == Place::Register(RDX) => None,
            Operand::Constant(_) => Some(Memory::at(RSP, -8).into()),
            Operand::Place(_) => Some(R11.into()),
        };
        self.load(RAX, lhs);
        let operand = match rhs {
            Operand::Place(place) if place != Place::Register(RDX) => self.place(place),
            _ => {
                self.load(R11, rhs);
                R11.into()
            }
        };
        if let Some(saved) = saved_rdx.filter(|&saved| saved != operand) {
            self.code.op(STORE, RDX, saved);
        }
        match op {
            BinaryOp::MulHigh => self.code.extended(IMUL_WIDE, operand),
            _ => self.divide(operand),
        }
        for register in [RAX, RDX, R11] {
            self.contents.forget_register(register);
        }
        self.write(dst, if op == BinaryOp::Div { RAX } else { RDX });
        if let Some(saved) = saved_rdx {
            self.code.op(LOAD, RDX, saved);
            self.contents.forget_register(RDX);
        }
    }

    fn divide(&mut self, divisor: Rm) {
        if !self.features.fast_division {
            x64!(self.code.bytes; mov rdx, rax);
            self.code.op(Alu::Or.reg_rm(), RDX, divisor);
            x64!(self.code.bytes; shr rdx, 32; jnz BYTE >wide);
            self.code.extended(DIV32, divisor);
            x64!(self.code.bytes; jmp BYTE >done; wide:);
        }
        x64!(self.code.bytes; cqo);
        self.code.extended(IDIV, divisor);
        x64!(self.code.bytes; done:);
    }

    fn shift(&mut self, shift: Shift, dst: Place, src: Operand, count: Operand) {
        if let Operand::Constant(count) = count {
            return self.shift_by_constant(shift, dst, src, count as u8 & 63);
        }
        let opcode = match shift {
            Shift::Left if self.features.bmi2 => SHLX,
            Shift::RightSigned if self.features.bmi2 => SARX,
            Shift::RightUnsigned if self.features.bmi2 => SHRX,
            _ => return self.shift_by_cl(shift, dst, src, count),
        };
        let src = self.read(src);
        let count = self.read_register(count);
        let result = self.result_register(dst);
        self.code.vex(opcode, result, count, src);
        self.write(dst, result);
    }

    fn shift_by_constant(&mut self, shift: Shift, dst: Place, src: Operand, count: u8) {
        let in_place = src == Operand::Place(dst);
        match (shift, count, self.contents.holder(src)) {
            (Shift::Left, 1, Some(_)) => self.add(dst, src, src),
            (Shift::Left, 2 | 3, Some(register)) if !in_place => {
                self.compute(LEA, dst, Memory { base: None, index: Some((register, count)), displacement: 0 });
            }
            (Shift::RotateRight, ..) if self.features.bmi2 && !in_place => {
                let src = self.read(src);
                let result = self.result_register(dst);
                self.code.vex(RORX, result, 0, src);
                self.code.bytes.push(count);
                self.write(dst, result);
            }
            _ => self.modify(dst, src, |this, rm| this.code.shift_immediate(shift, rm, count)),
        }
    }

    fn shift_by_cl(&mut self, shift: Shift, dst: Place, src: Operand, count: Operand) {
        let rcx = Place::Register(RCX);
        if count == Operand::Place(rcx) && dst != rcx {
            return self.one_address(shift.by_cl(), dst, src);
        }
        let result = self.scratch_copy(src);
        let saved_rcx = (dst != rcx).then(|| self.scratch_copy(Operand::Place(rcx)));
        self.load(RCX, count);
        self.code.extended(shift.by_cl(), result);
        if let Some(saved) = saved_rcx {
            self.copy(RCX, saved);
        }
        self.write(dst, result);
    }

    pub fn checked(&mut self, op: CheckedOp, dst: Place, lhs: Operand, rhs: Operand, overflow: Label) {
        if let (Operand::Constant(lhs), Operand::Constant(rhs)) = (lhs, rhs) {
            return match op.apply(lhs, rhs) {
                Some(value) => self.move_operand(dst, Operand::Constant(value)),
                None => self.code.jump(overflow),
            };
        }
        let (lhs, rhs) = if op == CheckedOp::Sub { (lhs, rhs) } else { commute(dst, lhs, rhs) };
        let (alu, inverse) = match op {
            CheckedOp::Add => (Alu::Add, Alu::Sub),
            CheckedOp::Sub => (Alu::Sub, Alu::Add),
            CheckedOp::Mul if rhs == Operand::Constant(2) => {
                return self.checked(CheckedOp::Add, dst, lhs, lhs, overflow);
            }
            CheckedOp::Mul => {
                let result = self.imul(None, lhs, rhs);
                self.code.jump_if(ConditionCode::OVERFLOW, overflow);
                return self.write(dst, result);
            }
        };
        if lhs == Operand::Place(dst) {
            let place = self.place(dst);
            let source = self.source_for(place, rhs);
            let entry = self.code.new_label();
            self.alu(alu, place, source);
            self.code.jump_if(ConditionCode::OVERFLOW, entry);
            self.undos.push(Undo { entry, inverse, place, source, overflow });
            self.changed(dst);
        } else {
            let source = self.source(rhs);
            let result = self.scratch_copy(lhs);
            self.alu(alu, result.into(), source);
            self.code.jump_if(ConditionCode::OVERFLOW, overflow);
            self.write(dst, result);
        }
    }

    pub fn emit_undos(&mut self) {
        for Undo { entry, inverse, place, source, overflow } in std::mem::take(&mut self.undos) {
            self.code.bind(entry);
            if source == place.into() {
                // A register was added to itself, and its top bit is now the carry.
                self.code.shift_immediate(Shift::RotateRightThroughCarry, place, 1);
            } else {
                self.alu(inverse, place, source);
            }
            self.code.jump(overflow);
        }
    }
}
