//! Getting integers into registers, and results to their places.

use dynasmrt::aarch64::{encode_logical_immediate_32bit, encode_logical_immediate_64bit};
use jitgen::machine::{Operand, Place, Register};

use crate::emit::Emitter;
use crate::memory::Access;
use crate::{ZERO, a64};

impl Emitter<'_> {
    /// A register with the operand's value, which must not be overwritten.
    pub fn read(&mut self, operand: Operand) -> Register {
        match operand {
            Operand::Place(Place::Register(register)) => register,
            Operand::Constant(value) => self.read_constant(value),
            Operand::Place(_) => {
                let scratch = self.scratch.take();
                self.load(scratch, operand);
                scratch
            }
        }
    }

    /// For the operands where register 31 is zero.
    pub fn read_or_zero(&mut self, operand: Operand) -> Register {
        if operand == Operand::Constant(0) { ZERO } else { self.read(operand) }
    }

    pub fn read_constant(&mut self, value: i64) -> Register {
        if let Some((register, _)) = self.scratch.take_near(value, |distance| distance == 0) {
            return register;
        }
        let scratch = self.scratch.take();
        self.load_constant(scratch, value);
        self.scratch.remember(scratch, value);
        scratch
    }

    /// Needs no scratch register.
    pub fn load(&mut self, dst: Register, src: Operand) {
        match src {
            Operand::Constant(value) => self.load_constant(dst, value),
            Operand::Place(Place::Register(register)) if register == dst => {}
            Operand::Place(Place::Register(register)) => a64!(self.code; mov X(dst), X(register)),
            Operand::Place(Place::FloatRegister(float)) => a64!(self.code; fmov X(dst), D(float)),
            Operand::Place(Place::Slot(slot)) => self.load_slot(Access::Bits64, dst, slot),
        }
    }

    pub fn load_constant(&mut self, dst: Register, value: i64) {
        let bits = value as u64;
        let halfwords = [0u32, 16, 32, 48].map(|shift| (shift, u32::from((bits >> shift) as u16)));
        let count_other_than = |filler| halfwords.iter().filter(|&&(_, halfword)| halfword != filler).count();
        let filler = if count_other_than(0xffff) < count_other_than(0) { 0xffff } else { 0 };
        if count_other_than(filler) > 1 {
            if encode_logical_immediate_64bit(bits).is_some() {
                return a64!(self.code; orr XSP(dst), xzr, bits);
            }
            match u32::try_from(bits) {
                Ok(low @ 0xffff_0000..) => return a64!(self.code; movn W(dst), !low),
                Ok(low) if encode_logical_immediate_32bit(low).is_some() => {
                    return a64!(self.code; orr WSP(dst), wzr, low);
                }
                _ => {}
            }
        }
        let mut needed = halfwords.into_iter().filter(|&(_, halfword)| halfword != filler);
        let (shift, first) = needed.next().unwrap_or((0, filler));
        match filler {
            0 => a64!(self.code; movz X(dst), first, lsl shift),
            _ => a64!(self.code; movn X(dst), first ^ 0xffff, lsl shift),
        }
        for (shift, halfword) in needed {
            a64!(self.code; movk X(dst), halfword, lsl shift);
        }
    }

    /// Where to compute `dst` with one last instruction, which reads all its operands before it writes.
    pub fn result_register(&mut self, dst: Place) -> Register {
        match dst {
            Place::Register(register) => register,
            _ => {
                self.scratch.release_all();
                self.scratch.take()
            }
        }
    }

    pub fn write(&mut self, dst: Place, result: Register) {
        match dst {
            Place::Register(register) => self.load(register, Operand::Place(Place::Register(result))),
            Place::FloatRegister(float) => a64!(self.code; fmov D(float), X(result)),
            Place::Slot(slot) => {
                self.scratch.release_all_but(result);
                self.store_slot(Access::Bits64, result, slot);
            }
        }
    }

    /// `emit` gets the register to compute `dst` in, and emits one instruction.
    pub fn compute(&mut self, dst: Place, emit: impl FnOnce(&mut Self, Register)) {
        let result = self.result_register(dst);
        emit(self, result);
        self.write(dst, result);
    }

    pub fn move_operand(&mut self, dst: Place, src: Operand) {
        match (dst, src) {
            _ if src == Operand::Place(dst) => {}
            (Place::Register(register), _) => self.load(register, src),
            (Place::FloatRegister(float), _) => self.load_float(float, src),
            (Place::Slot(_), Operand::Place(Place::FloatRegister(float))) => self.write_float(dst, float),
            (Place::Slot(_), _) => {
                let register = self.read_or_zero(src);
                self.write(dst, register);
            }
        }
    }
}
