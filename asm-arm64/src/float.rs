//! Floating-point arithmetic.

use dynasmrt::aarch64::encode_floating_point_immediate;
use jitgen::machine::{FloatOp, FloatRegister, Operand, Place, UnaryOp};

use crate::a64;
use crate::branch::Reach;
use crate::emit::Emitter;
use crate::memory::Access;

pub const FLOAT_SCRATCH: FloatRegister = 31;
pub const SECOND_FLOAT_SCRATCH: FloatRegister = 30;

fn result_register(dst: Place) -> FloatRegister {
    match dst {
        Place::FloatRegister(register) => register,
        _ => FLOAT_SCRATCH,
    }
}

impl Emitter<'_> {
    pub fn read_float(&mut self, operand: Operand, scratch: FloatRegister) -> FloatRegister {
        if let Operand::Place(Place::FloatRegister(register)) = operand {
            return register;
        }
        self.load_float(scratch, operand);
        scratch
    }

    pub fn load_float(&mut self, dst: FloatRegister, src: Operand) {
        match src {
            Operand::Constant(bits) => self.load_float_constant(dst, bits),
            Operand::Place(Place::FloatRegister(register)) if register == dst => {}
            Operand::Place(Place::FloatRegister(register)) => a64!(self.code; fmov D(dst), D(register)),
            Operand::Place(Place::Register(register)) => a64!(self.code; fmov D(dst), X(register)),
            Operand::Place(Place::Slot(slot)) => self.load_slot(Access::Float, dst, slot),
        }
    }

    fn load_float_constant(&mut self, dst: FloatRegister, bits: i64) {
        let value = f64::from_bits(bits as u64);
        let single = value as f32;
        if bits == 0 {
            return a64!(self.code; movi V(dst).D2, 0);
        }
        if f64::from(single) == value && encode_floating_point_immediate(single).is_some() {
            return a64!(self.code; fmov D(dst), single);
        }
        let literal = self.literal(bits);
        if self.references.add(self.offset(), literal, Reach::Conditional) == Reach::Conditional {
            a64!(self.code; ldr D(dst), =>literal);
        } else {
            let register = self.read_constant(bits);
            a64!(self.code; fmov D(dst), X(register));
            self.scratch.release(register);
        }
    }

    pub fn write_float(&mut self, dst: Place, result: FloatRegister) {
        match dst {
            Place::Slot(slot) => self.store_slot(Access::Float, result, slot),
            _ => self.move_operand(dst, Operand::Place(Place::FloatRegister(result))),
        }
    }

    pub fn float_binary(&mut self, op: FloatOp, dst: Place, lhs: Operand, rhs: Operand) {
        let (lhs, rhs) = (self.read_float(lhs, FLOAT_SCRATCH), self.read_float(rhs, SECOND_FLOAT_SCRATCH));
        let result = result_register(dst);
        match op {
            FloatOp::Add => a64!(self.code; fadd D(result), D(lhs), D(rhs)),
            FloatOp::Sub => a64!(self.code; fsub D(result), D(lhs), D(rhs)),
            FloatOp::Mul => a64!(self.code; fmul D(result), D(lhs), D(rhs)),
            FloatOp::Div => a64!(self.code; fdiv D(result), D(lhs), D(rhs)),
        }
        self.write_float(dst, result);
    }

    pub fn unary(&mut self, op: UnaryOp, dst: Place, src: Operand) {
        let src = if op == UnaryOp::IntToFloat { self.read(src) } else { self.read_float(src, FLOAT_SCRATCH) };
        let result = result_register(dst);
        match op {
            UnaryOp::FloatNegate => a64!(self.code; fneg D(result), D(src)),
            UnaryOp::FloatAbs => a64!(self.code; fabs D(result), D(src)),
            UnaryOp::FloatSqrt => a64!(self.code; fsqrt D(result), D(src)),
            UnaryOp::IntToFloat => a64!(self.code; scvtf D(result), X(src)),
            UnaryOp::FloatToInt => return self.compute(dst, |this, result| a64!(this.code; fcvtzs X(result), D(src))),
        }
        self.write_float(dst, result);
    }
}
