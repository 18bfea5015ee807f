//! Floating-point arithmetic.
//!
//! SSE and 128-bit AVX instructions mix freely, because no upper half of a ymm register outlives a `CopyWords`.

use jitgen::machine::{FloatOp, FloatRegister, Operand, Place, UnaryOp};

use crate::emit::Emitter;
use crate::encode::Rm;
use crate::opcode::{
    ADDSD, ANDPS, CVTSI2SD, CVTTSD2SI, DIVSD, MOVAPS, MOVQ_TO_XMM, MOVSD_LOAD, MOVSD_STORE, MULSD, SQRTSD, SUBSD, XORPS,
};

pub const FLOAT_SCRATCH: FloatRegister = 15;
pub const SECOND_FLOAT_SCRATCH: FloatRegister = 14;

fn result_register(dst: Place) -> FloatRegister {
    match dst {
        Place::FloatRegister(register) => register,
        _ => FLOAT_SCRATCH,
    }
}

impl Emitter {
    pub fn read_float(&mut self, operand: Operand) -> Rm {
        match operand {
            Operand::Place(place) => self.place(place),
            Operand::Constant(bits) => self.code.literal(bits),
        }
    }

    pub fn read_float_register(&mut self, operand: Operand, scratch: FloatRegister) -> FloatRegister {
        if let Operand::Place(Place::FloatRegister(register)) = operand {
            return register;
        }
        self.load_float(scratch, operand);
        scratch
    }

    pub fn load_float(&mut self, dst: FloatRegister, src: Operand) {
        match src {
            Operand::Place(Place::FloatRegister(register)) if register == dst => {}
            Operand::Place(Place::FloatRegister(register)) => self.code.op(MOVAPS, dst, register),
            Operand::Place(Place::Register(register)) => self.code.op(MOVQ_TO_XMM, dst, register),
            Operand::Constant(0) => self.code.op(XORPS, dst, dst),
            _ => {
                let memory = self.read_float(src);
                self.code.op(MOVSD_LOAD, dst, memory);
            }
        }
    }

    pub fn write_float(&mut self, dst: Place, result: FloatRegister) {
        match dst {
            Place::Slot(slot) => {
                self.code.op(MOVSD_STORE, result, self.slot(slot));
                self.changed(dst);
            }
            _ => self.move_operand(dst, Operand::Place(Place::FloatRegister(result))),
        }
    }

    pub fn float_binary(&mut self, op: FloatOp, dst: Place, mut lhs: Operand, mut rhs: Operand) {
        let (opcode, commutative) = match op {
            FloatOp::Add => (ADDSD, true),
            FloatOp::Sub => (SUBSD, false),
            FloatOp::Mul => (MULSD, true),
            FloatOp::Div => (DIVSD, false),
        };
        let is_register = |operand| matches!(operand, Operand::Place(Place::FloatRegister(_)));
        if commutative && is_register(rhs) && (rhs == Operand::Place(dst) || !is_register(lhs)) {
            (lhs, rhs) = (rhs, lhs);
        }
        let source = self.read_float(rhs);
        let mut result = result_register(dst);
        if self.features.avx2 {
            let first = self.read_float_register(lhs, FLOAT_SCRATCH);
            self.code.vex(opcode, result, first, source);
        } else {
            if source == result.into() && lhs != rhs {
                result = FLOAT_SCRATCH;
            }
            self.load_float(result, lhs);
            self.code.op(opcode, result, source);
        }
        self.write_float(dst, result);
    }

    pub fn unary(&mut self, op: UnaryOp, dst: Place, src: Operand) {
        let result = result_register(dst);
        let (opcode, operand) = match op {
            UnaryOp::FloatNegate => (XORPS, self.code.vector_literal(i64::MIN)),
            UnaryOp::FloatAbs => (ANDPS, self.code.vector_literal(i64::MAX)),
            UnaryOp::FloatSqrt => (SQRTSD, result.into()),
            UnaryOp::IntToFloat => (CVTSI2SD, self.read(src)),
            UnaryOp::FloatToInt => {
                let src = self.read_float(src);
                return self.compute(CVTTSD2SI, dst, src);
            }
        };
        // A conversion keeps the rest of its destination, and would wait for whatever wrote that last.
        self.load_float(result, if op == UnaryOp::IntToFloat { Operand::Constant(0) } else { src });
        self.code.op(opcode, result, operand);
        self.write_float(dst, result);
    }
}
