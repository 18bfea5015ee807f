//! The shortest encoding of an instruction whose operands are known only at run time.
//!
//! dynasm fixes an instruction's length when this crate is built, so it gives every such operand a REX prefix, a SIB
//! byte and a displacement: `mov rax, [rbx + 8]` takes eight bytes instead of four.

use dynasmrt::DynasmApi;
use jitgen::machine::Register;

use crate::layout::Code;
use crate::opcode::{Alu, Escape, Extended, Opcode, Prefix, STORE_IMM32, Shift, Size};
use crate::{RBP, RSP};

/// `base + (index << shift) + displacement`
#[derive(Clone, Copy, PartialEq)]
pub struct Memory {
    pub base: Option<Register>,
    pub index: Option<(Register, u8)>,
    pub displacement: i32,
}

impl Memory {
    pub fn at(base: Register, displacement: i32) -> Self {
        Memory { base: Some(base), index: None, displacement }
    }

    pub fn indexed(base: Register, index: Register, shift: u8) -> Self {
        Memory { base: Some(base), index: Some((index, shift)), displacement: 0 }
    }

    pub fn offset_by(self, bytes: i32) -> Option<Self> {
        Some(Memory { displacement: self.displacement.checked_add(bytes)?, ..self })
    }
}

/// An instruction's register-or-memory operand.
#[derive(Clone, Copy, PartialEq)]
pub enum Rm {
    Register(Register),
    Memory(Memory),
    /// An offset in the function's data. No immediate may follow it.
    Data(u32),
}

impl From<Register> for Rm {
    fn from(register: Register) -> Self {
        Rm::Register(register)
    }
}

impl From<Memory> for Rm {
    fn from(memory: Memory) -> Self {
        Rm::Memory(memory)
    }
}

const REX: u8 = 0x40;
const REX_W: u8 = 0b1000;
const REX_R: u8 = 0b0100;

/// The W, R, X and B bits.
fn rex_bits(size: Size, reg: u8, rm: Rm) -> u8 {
    let (index, base) = match rm {
        Rm::Register(register) => (0, register),
        Rm::Memory(memory) => (memory.index.map_or(0, |(index, _)| index), memory.base.unwrap_or(0)),
        Rm::Data(_) => (0, 0),
    };
    u8::from(size == Size::Qword) << 3 | (reg >> 3) << 2 | (index >> 3) << 1 | base >> 3
}

/// A ModRM or SIB byte.
fn fields(high: u8, middle: u8, low: u8) -> u8 {
    high << 6 | (middle & 7) << 3 | low & 7
}

impl Code {
    pub fn op(&mut self, opcode: Opcode, reg: u8, rm: impl Into<Rm>) {
        self.encode(opcode, reg, rm.into());
    }

    pub fn extended(&mut self, Extended(opcode, digit): Extended, rm: impl Into<Rm>) {
        self.encode(opcode, digit, rm.into());
    }

    pub fn extended_imm8(&mut self, opcode: Extended, rm: impl Into<Rm>, immediate: u8) {
        self.extended(opcode, rm);
        self.bytes.push(immediate);
    }

    pub fn extended_imm32(&mut self, opcode: Extended, rm: impl Into<Rm>, immediate: i32) {
        self.extended(opcode, rm);
        self.bytes.push_i32(immediate);
    }

    /// `size` is 32 or 64 bits.
    pub fn alu_immediate(&mut self, alu: Alu, size: Size, rm: impl Into<Rm>, immediate: i32) {
        match i8::try_from(immediate) {
            Ok(small) => self.extended_imm8(alu.imm8().sized(size), rm, small as u8),
            Err(_) => self.extended_imm32(alu.imm32().sized(size), rm, immediate),
        }
    }

    pub fn shift_immediate(&mut self, shift: Shift, rm: impl Into<Rm>, count: u8) {
        match count {
            1 => self.extended(shift.by_one(), rm),
            _ => self.extended_imm8(shift.by_imm8(), rm, count),
        }
    }

    /// Leaves the flags alone.
    pub fn move_immediate(&mut self, dst: Register, value: i64) {
        if let Ok(unsigned) = u32::try_from(value) {
            if dst >= 8 {
                self.bytes.push(REX | 1);
            }
            self.bytes.push(0xb8 | dst & 7);
            self.bytes.push_u32(unsigned);
        } else if let Ok(signed) = i32::try_from(value) {
            self.extended_imm32(STORE_IMM32, dst, signed);
        } else {
            self.bytes.extend([REX | REX_W | dst >> 3, 0xb8 | dst & 7]);
            self.bytes.push_i64(value);
        }
    }

    /// The VEX form of `opcode`. `third` is its extra register, or 0 if it has none.
    pub fn vex(&mut self, opcode: Opcode, reg: u8, third: u8, rm: impl Into<Rm>) {
        let rm = rm.into();
        let rex = rex_bits(opcode.size, reg, rm);
        let last = (!third & 15) << 3 | u8::from(opcode.size == Size::Ymm) << 2 | opcode.prefix as u8;
        if opcode.escape == Escape::X0F && rex & !REX_R == 0 {
            self.bytes.extend([0xc5, (!rex & REX_R) << 5 | last]);
        } else {
            self.bytes.extend([0xc4, (!rex & 7) << 5 | opcode.escape as u8, (rex & REX_W) << 4 | last]);
        }
        self.bytes.push(opcode.byte);
        self.operands(reg, rm);
    }

    fn encode(&mut self, opcode: Opcode, reg: u8, rm: Rm) {
        match opcode.prefix {
            Prefix::None => {}
            Prefix::X66 => self.bytes.push(0x66),
            Prefix::XF3 => self.bytes.push(0xf3),
            Prefix::XF2 => self.bytes.push(0xf2),
        }
        // Without a REX prefix, byte registers 4 to 7 are ah, ch, dh and bh.
        let names_new_byte_register = match (opcode.size, rm) {
            (Size::Bytes | Size::ByteRm, Rm::Register(4..)) => true,
            (Size::Bytes, _) => reg >= 4,
            _ => false,
        };
        let rex = rex_bits(opcode.size, reg, rm);
        if rex != 0 || names_new_byte_register {
            self.bytes.push(REX | rex);
        }
        if opcode.escape != Escape::None {
            debug_assert!(opcode.escape == Escape::X0F, "longer escapes are used only with VEX");
            self.bytes.push(0x0f);
        }
        self.bytes.push(opcode.byte);
        self.operands(reg, rm);
    }

    /// As a base, rsp's number announces a SIB byte, and rbp's without a displacement means that there is no base.
    fn operands(&mut self, reg: u8, rm: Rm) {
        let Memory { base, index, displacement } = match rm {
            Rm::Register(register) => return self.bytes.push(fields(3, reg, register)),
            Rm::Data(offset) => {
                self.bytes.push(fields(0, reg, RBP));
                return self.data_displacement(offset);
            }
            Rm::Memory(memory) => memory,
        };
        let mode = match base {
            None => 0,
            Some(base) if displacement == 0 && base & 7 != RBP => 0,
            Some(_) if i8::try_from(displacement).is_ok() => 1,
            Some(_) => 2,
        };
        match (base, index) {
            (Some(base), None) if base & 7 != RSP => self.bytes.push(fields(mode, reg, base)),
            _ => {
                let (index, shift) = index.unwrap_or((RSP, 0));
                self.bytes.push(fields(mode, reg, RSP));
                self.bytes.push(fields(shift, index, base.unwrap_or(RBP)));
            }
        }
        if mode == 1 {
            self.bytes.push(displacement as u8);
        } else if mode == 2 || base.is_none() {
            self.bytes.push_i32(displacement);
        }
    }
}
