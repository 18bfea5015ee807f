//! The opcodes that take a ModRM byte. Comments give the operands in Intel's order.

/// The prefix that selects among opcodes, numbered as VEX numbers it.
#[derive(Clone, Copy, PartialEq)]
pub enum Prefix {
    None,
    X66,
    XF3,
    XF2,
}

/// The bytes before the opcode, numbered as VEX numbers them.
#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    None,
    X0F,
    X0F38,
    X0F3A,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// Both operands are bytes.
    Bytes,
    /// Only the r/m operand is a byte.
    ByteRm,
    /// 32 bits, or an xmm register.
    Default,
    Qword,
    Ymm,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Opcode {
    pub prefix: Prefix,
    pub escape: Escape,
    pub byte: u8,
    pub size: Size,
}

impl Opcode {
    pub const fn sized(self, size: Size) -> Self {
        Opcode { size, ..self }
    }
}

const fn integer(byte: u8, size: Size) -> Opcode {
    Opcode { prefix: Prefix::None, escape: Escape::None, byte, size }
}

const fn escaped(prefix: Prefix, byte: u8, size: Size) -> Opcode {
    Opcode { prefix, escape: Escape::X0F, byte, size }
}

const fn bmi2(prefix: Prefix, escape: Escape, byte: u8) -> Opcode {
    Opcode { prefix, escape, byte, size: Size::Qword }
}

// reg, r/m
pub const LOAD: Opcode = integer(0x8b, Size::Qword);
pub const LOAD32: Opcode = integer(0x8b, Size::Default);
pub const MOVZX16: Opcode = escaped(Prefix::None, 0xb7, Size::Default);
pub const MOVZX8: Opcode = escaped(Prefix::None, 0xb6, Size::ByteRm);
pub const MOVSXD: Opcode = integer(0x63, Size::Qword);
pub const LEA: Opcode = integer(0x8d, Size::Qword);
pub const IMUL: Opcode = escaped(Prefix::None, 0xaf, Size::Qword);

// reg, r/m, immediate
pub const IMUL_IMM8: Opcode = integer(0x6b, Size::Qword);
pub const IMUL_IMM32: Opcode = integer(0x69, Size::Qword);
pub const RORX: Opcode = bmi2(Prefix::XF2, Escape::X0F3A, 0xf0);

// reg, r/m, count
pub const SHLX: Opcode = bmi2(Prefix::X66, Escape::X0F38, 0xf7);
pub const SARX: Opcode = bmi2(Prefix::XF3, Escape::X0F38, 0xf7);
pub const SHRX: Opcode = bmi2(Prefix::XF2, Escape::X0F38, 0xf7);

// r/m, reg
pub const STORE: Opcode = integer(0x89, Size::Qword);
pub const STORE8: Opcode = integer(0x88, Size::Bytes);
pub const CMP8: Opcode = integer(0x38, Size::Bytes);
pub const TEST: Opcode = integer(0x85, Size::Qword);
pub const TEST8: Opcode = integer(0x84, Size::Bytes);

// xmm, xmm/m
pub const MOVAPS: Opcode = escaped(Prefix::None, 0x28, Size::Default);
pub const MOVUPS_LOAD: Opcode = escaped(Prefix::None, 0x10, Size::Default);
pub const MOVSD_LOAD: Opcode = escaped(Prefix::XF2, 0x10, Size::Default);
pub const MOVHPS_LOAD: Opcode = escaped(Prefix::None, 0x16, Size::Default);
pub const SQRTSD: Opcode = escaped(Prefix::XF2, 0x51, Size::Default);
pub const ANDPS: Opcode = escaped(Prefix::None, 0x54, Size::Default);
pub const XORPS: Opcode = escaped(Prefix::None, 0x57, Size::Default);
pub const ADDSD: Opcode = escaped(Prefix::XF2, 0x58, Size::Default);
pub const MULSD: Opcode = escaped(Prefix::XF2, 0x59, Size::Default);
pub const SUBSD: Opcode = escaped(Prefix::XF2, 0x5c, Size::Default);
pub const DIVSD: Opcode = escaped(Prefix::XF2, 0x5e, Size::Default);
pub const UCOMISD: Opcode = escaped(Prefix::X66, 0x2e, Size::Default);
/// Followed by a byte that names the comparison.
pub const CMPSD: Opcode = escaped(Prefix::XF2, 0xc2, Size::Default);

// m, xmm
pub const MOVUPS_STORE: Opcode = escaped(Prefix::None, 0x11, Size::Default);
pub const MOVSD_STORE: Opcode = escaped(Prefix::XF2, 0x11, Size::Default);

// xmm, r/m
pub const MOVQ_TO_XMM: Opcode = escaped(Prefix::X66, 0x6e, Size::Qword);
pub const CVTSI2SD: Opcode = escaped(Prefix::XF2, 0x2a, Size::Qword);
// r/m, xmm
pub const MOVQ_FROM_XMM: Opcode = escaped(Prefix::X66, 0x7e, Size::Qword);
// reg, xmm/m
pub const CVTTSD2SI: Opcode = escaped(Prefix::XF2, 0x2c, Size::Qword);

/// An opcode with only an r/m operand, and the digit that it has in place of a register.
#[derive(Clone, Copy)]
pub struct Extended(pub Opcode, pub u8);

impl Extended {
    pub const fn sized(self, size: Size) -> Self {
        Extended(self.0.sized(size), self.1)
    }
}

pub const NOT: Extended = Extended(integer(0xf7, Size::Qword), 2);
pub const NEG: Extended = Extended(integer(0xf7, Size::Qword), 3);
pub const IMUL_WIDE: Extended = Extended(integer(0xf7, Size::Qword), 5);
pub const DIV32: Extended = Extended(integer(0xf7, Size::Default), 6);
pub const IDIV: Extended = Extended(integer(0xf7, Size::Qword), 7);
pub const CALL: Extended = Extended(integer(0xff, Size::Default), 2);
pub const JMP: Extended = Extended(integer(0xff, Size::Default), 4);

// r/m, immediate
pub const STORE_IMM32: Extended = Extended(integer(0xc7, Size::Qword), 0);
pub const STORE8_IMM8: Extended = Extended(integer(0xc6, Size::ByteRm), 0);
pub const CMP8_IMM8: Extended = Extended(integer(0x80, Size::ByteRm), Alu::Cmp as u8);
pub const TEST_IMM32: Extended = Extended(integer(0xf7, Size::Qword), 0);
pub const TEST8_IMM8: Extended = Extended(integer(0xf6, Size::ByteRm), 0);
pub const BT_IMM8: Extended = Extended(escaped(Prefix::None, 0xba, Size::Qword), 4);

/// The operations that share one pattern of opcodes.
#[derive(Clone, Copy, PartialEq)]
pub enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

impl Alu {
    pub const fn rm_reg(self) -> Opcode {
        integer(self as u8 * 8 + 1, Size::Qword)
    }

    pub const fn reg_rm(self) -> Opcode {
        integer(self as u8 * 8 + 3, Size::Qword)
    }

    pub const fn imm8(self) -> Extended {
        Extended(integer(0x83, Size::Qword), self as u8)
    }

    pub const fn imm32(self) -> Extended {
        Extended(integer(0x81, Size::Qword), self as u8)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shift {
    RotateRight = 1,
    RotateRightThroughCarry = 3,
    Left = 4,
    RightUnsigned = 5,
    RightSigned = 7,
}

impl Shift {
    pub const fn by_one(self) -> Extended {
        Extended(integer(0xd1, Size::Qword), self as u8)
    }

    pub const fn by_imm8(self) -> Extended {
        Extended(integer(0xc1, Size::Qword), self as u8)
    }

    pub const fn by_cl(self) -> Extended {
        Extended(integer(0xd3, Size::Qword), self as u8)
    }
}

/// A test of the flags.
#[derive(Clone, Copy, PartialEq)]
pub struct ConditionCode(pub u8);

impl ConditionCode {
    pub const OVERFLOW: Self = Self(0x0);
    pub const BELOW: Self = Self(0x2);
    pub const EQUAL: Self = Self(0x4);
    pub const BELOW_OR_EQUAL: Self = Self(0x6);
    pub const PARITY: Self = Self(0xa);
    pub const LESS: Self = Self(0xc);
    pub const LESS_OR_EQUAL: Self = Self(0xe);

    pub const fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub const fn negated_if(self, negate: bool) -> Self {
        if negate { self.negated() } else { self }
    }

    /// reg, r/m
    pub const fn cmov(self) -> Opcode {
        escaped(Prefix::None, 0x40 + self.0, Size::Qword)
    }
}
