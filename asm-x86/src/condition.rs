//! Comparisons, and the branches and conditional moves that use them.

use dynasmrt::DynasmApi;
use jitgen::machine::{Address, Comparison, Condition, FloatComparison, Label, Operand, Place, Width};

use crate::emit::Emitter;
use crate::encode::{Memory, Rm};
use crate::float::{FLOAT_SCRATCH, SECOND_FLOAT_SCRATCH};
use crate::opcode::{
    Alu, BT_IMM8, CMP8, CMP8_IMM8, CMPSD, ConditionCode, MOVQ_FROM_XMM, Size, TEST, TEST_IMM32, TEST8, TEST8_IMM8,
    UCOMISD,
};

/// `CMPSD`'s name for equality.
const ORDERED_EQUAL: u8 = 0;

fn condition_code(comparison: Comparison) -> ConditionCode {
    use Comparison::*;
    match comparison {
        Equal | NoBits => ConditionCode::EQUAL,
        Less => ConditionCode::LESS,
        LessOrEqual => ConditionCode::LESS_OR_EQUAL,
        Below => ConditionCode::BELOW,
        BelowOrEqual => ConditionCode::BELOW_OR_EQUAL,
        NotEqual | AnyBits | GreaterOrEqual | Greater | AboveOrEqual | Above => {
            condition_code(comparison.negated()).negated()
        }
    }
}

fn tests_bits(comparison: Comparison) -> bool {
    matches!(comparison, Comparison::NoBits | Comparison::AnyBits)
}

impl Emitter {
    pub fn branch(&mut self, condition: Condition, target: Label) {
        if let Condition::Float { comparison: FloatComparison::Equal, negated, lhs, rhs } = condition {
            // NaN sets the flag for "equal" as well as the parity flag.
            let unequal = if negated { target } else { self.code.new_label() };
            self.compare_floats(lhs, rhs);
            self.code.jump_if(ConditionCode::EQUAL.negated(), unequal);
            self.code.jump_if(ConditionCode::PARITY.negated_if(!negated), target);
            if !negated {
                self.code.bind(unequal);
            }
        } else {
            let holds = self.set_flags(condition);
            self.code.jump_if(holds, target);
        }
    }

    pub fn select(&mut self, dst: Place, condition: Condition, if_true: Operand, if_false: Operand) {
        let holds = self.set_flags(condition);
        self.contents.release_all();
        // The default is loaded first, so it should be what is there already, or what cmov cannot take.
        let (holds, chosen, default) = match if_true {
            _ if if_false == Operand::Place(dst) => (holds, if_true, if_false),
            Operand::Place(place) if place != dst => (holds, if_true, if_false),
            _ => (holds.negated(), if_false, if_true),
        };
        self.flags_live = true;
        let chosen = self.read(chosen);
        let result = self.accumulator(dst, default, Some(chosen.into()));
        self.flags_live = false;
        self.code.op(holds.cmov(), result, chosen);
        self.write(dst, result);
    }

    /// Returns the test that succeeds if `condition` holds.
    fn set_flags(&mut self, condition: Condition) -> ConditionCode {
        match condition {
            Condition::Int { comparison, lhs: lhs @ Operand::Constant(_), rhs: rhs @ Operand::Place(_) } => {
                self.compare_integers(comparison.swapped(), rhs, lhs)
            }
            Condition::Int { comparison, lhs, rhs } => self.compare_integers(comparison, lhs, rhs),
            Condition::Memory { comparison, lhs, width, rhs } => self.compare_memory(comparison, lhs, width, rhs),
            Condition::Float { comparison, negated, lhs, rhs } => {
                // NaN sets the flags as "below" does, so the operands are exchanged to ask for "above".
                let fails = match comparison {
                    FloatComparison::Less => ConditionCode::BELOW_OR_EQUAL,
                    FloatComparison::LessOrEqual => ConditionCode::BELOW,
                    FloatComparison::Equal => return self.float_equality(lhs, rhs).negated_if(negated),
                };
                self.compare_floats(rhs, lhs);
                fails.negated_if(!negated)
            }
        }
    }

    fn compare_integers(&mut self, comparison: Comparison, lhs: Operand, rhs: Operand) -> ConditionCode {
        let first = self.read(lhs);
        match (first, rhs) {
            (_, Operand::Constant(mask)) if tests_bits(comparison) => {
                if let Some(no_bits) = self.test_mask(first, mask) {
                    return no_bits.negated_if(comparison == Comparison::AnyBits);
                }
                let mask = self.read_register(rhs);
                self.code.op(TEST, mask, first);
            }
            (Rm::Register(register), _) if tests_bits(comparison) => {
                let second = self.read(rhs);
                self.code.op(TEST, register, second);
            }
            _ if tests_bits(comparison) => {
                let second = self.read_register(rhs);
                self.code.op(TEST, second, first);
            }
            (Rm::Register(register), Operand::Constant(0)) => self.code.op(TEST, register, register),
            _ => {
                let second = self.source_for(first, rhs);
                self.alu(Alu::Cmp, first, second);
            }
        }
        condition_code(comparison)
    }

    fn compare_memory(&mut self, comparison: Comparison, lhs: Address, width: Width, rhs: Operand) -> ConditionCode {
        let mut memory = self.address(lhs);
        if let Operand::Constant(value) = rhs {
            if tests_bits(comparison) {
                if let Some(no_bits) = self.test_mask(memory.into(), value) {
                    return no_bits.negated_if(comparison == Comparison::AnyBits);
                }
            } else if self.compare_immediate(memory, width, value) {
                return condition_code(comparison);
            }
        }
        let register = self.read_register_beside(&mut memory, rhs);
        let (wide, byte) = if tests_bits(comparison) { (TEST, TEST8) } else { (Alu::Cmp.rm_reg(), CMP8) };
        let opcode = match width {
            Width::Bits8 => byte,
            Width::Bits32 => wide.sized(Size::Default),
            Width::Bits64 => wide,
        };
        self.code.op(opcode, register, memory);
        condition_code(comparison)
    }

    /// Returns false, and emits nothing, if `value` is too large.
    fn compare_immediate(&mut self, memory: Memory, width: Width, value: i64) -> bool {
        match (width, i32::try_from(value)) {
            (Width::Bits8, _) => self.code.extended_imm8(CMP8_IMM8, memory, value as u8),
            (Width::Bits32, _) => self.code.alu_immediate(Alu::Cmp, Size::Default, memory, value as i32),
            (Width::Bits64, Ok(value)) => self.code.alu_immediate(Alu::Cmp, Size::Qword, memory, value),
            (Width::Bits64, Err(_)) => return false,
        }
        true
    }

    /// Tests as few bytes as `mask` allows, and returns the test for "no bits". `None` if it needs a register.
    fn test_mask(&mut self, value: Rm, mask: i64) -> Option<ConditionCode> {
        let lowest_byte = mask.trailing_zeros() % 64 / 8;
        let byte_mask = u8::try_from(mask as u64 >> (8 * lowest_byte));
        let byte = match value {
            Rm::Memory(memory) => memory.offset_by(lowest_byte as i32).map(Rm::Memory),
            _ => (lowest_byte == 0).then_some(value),
        };
        if let (Some(byte), Ok(byte_mask)) = (byte, byte_mask) {
            self.code.extended_imm8(TEST8_IMM8, byte, byte_mask);
        } else if let Ok(mask) = u32::try_from(mask) {
            self.code.extended_imm32(TEST_IMM32.sized(Size::Default), value, mask as i32);
        } else if let Ok(mask) = i32::try_from(mask) {
            self.code.extended_imm32(TEST_IMM32, value, mask);
        } else if mask.count_ones() == 1 {
            self.code.extended_imm8(BT_IMM8, value, mask.trailing_zeros() as u8);
            return Some(ConditionCode::BELOW.negated());
        } else {
            return None;
        }
        Some(ConditionCode::EQUAL)
    }

    fn compare_floats(&mut self, lhs: Operand, rhs: Operand) {
        let first = self.read_float_register(lhs, FLOAT_SCRATCH);
        let second = self.read_float(rhs);
        self.code.op(UCOMISD, first, second);
    }

    /// Equality as one flag, where `compare_floats` needs two.
    fn float_equality(&mut self, lhs: Operand, rhs: Operand) -> ConditionCode {
        self.load_float(FLOAT_SCRATCH, lhs);
        let second = self.read_float_register(rhs, SECOND_FLOAT_SCRATCH);
        self.code.op(CMPSD, FLOAT_SCRATCH, second);
        self.code.bytes.push(ORDERED_EQUAL);
        let all_ones_if_equal = self.contents.take_scratch();
        self.code.op(MOVQ_FROM_XMM, FLOAT_SCRATCH, all_ones_if_equal);
        self.contents.forget_register(all_ones_if_equal);
        self.code.op(TEST, all_ones_if_equal, all_ones_if_equal);
        ConditionCode::EQUAL.negated()
    }
}
