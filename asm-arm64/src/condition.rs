//! Comparisons, and the branches and selections that use them.

use dynasmrt::aarch64::encode_logical_immediate_64bit;
use jitgen::machine::{Comparison, Condition, FloatComparison, Label, Operand, Place, Register};

use crate::branch::{Flags, Test, with_name_of};
use crate::emit::Emitter;
use crate::float::{FLOAT_SCRATCH, SECOND_FLOAT_SCRATCH};
use crate::integer::Arithmetic;
use crate::{ZERO, a64};

const SIGN_BIT: u32 = 63;

/// A condition whose left side is in a register.
enum Loaded {
    Int(Comparison, Register, Operand),
    /// A float condition has set the flags already.
    Flags(Flags),
}

/// The comparisons that a branch can make by itself.
fn direct_test(comparison: Comparison, register: Register, constant: i64) -> Option<Test> {
    use Comparison::*;
    Some(match (comparison, constant) {
        (Equal | NotEqual, 0) => Test::Zero { register, negated: comparison == NotEqual },
        (BelowOrEqual | Above, 0) => Test::Zero { register, negated: comparison == Above },
        (GreaterOrEqual | Less, 0) => Test::BitClear { register, bit: SIGN_BIT, negated: comparison == Less },
        (NoBits | AnyBits, mask) if mask.count_ones() == 1 => {
            Test::BitClear { register, bit: mask.trailing_zeros(), negated: comparison == AnyBits }
        }
        _ => return None,
    })
}

impl Emitter<'_> {
    pub fn branch(&mut self, condition: Condition, target: Label) {
        let loaded = self.load_condition(condition);
        let direct = match loaded {
            Loaded::Int(comparison, register, Operand::Constant(value)) => direct_test(comparison, register, value),
            _ => None,
        };
        let test = direct.unwrap_or_else(|| Test::Flags(self.set_flags(loaded)));
        self.jump_if(test, target);
    }

    pub fn select(&mut self, dst: Place, condition: Condition, if_true: Operand, if_false: Operand) {
        let loaded = self.load_condition(condition);
        let flags = self.set_flags(loaded);
        self.scratch.release_all();
        let (if_true, if_false) = (self.read_or_zero(if_true), self.read_or_zero(if_false));
        let result = self.result_register(dst);
        macro_rules! select {
            ($name:ident) => { a64!(self.code; csel X(result), X(if_true), X(if_false), $name) };
        }
        with_name_of!(flags, select);
        self.write(dst, result);
    }

    fn load_condition(&mut self, condition: Condition) -> Loaded {
        match condition {
            Condition::Int { comparison, lhs: lhs @ Operand::Constant(_), rhs } => {
                Loaded::Int(comparison.swapped(), self.read(rhs), lhs)
            }
            Condition::Int { comparison, lhs, rhs } => Loaded::Int(comparison, self.read(lhs), rhs),
            Condition::Memory { comparison, lhs, width, rhs } => {
                Loaded::Int(comparison, self.read_memory(lhs, width), rhs)
            }
            Condition::Float { comparison, negated, lhs, rhs } => {
                Loaded::Flags(self.compare_floats(comparison, lhs, rhs).negated_if(negated))
            }
        }
    }

    fn set_flags(&mut self, loaded: Loaded) -> Flags {
        use Comparison::*;
        let (comparison, lhs, rhs) = match loaded {
            Loaded::Int(comparison, lhs, rhs) => (comparison, lhs, rhs),
            Loaded::Flags(flags) => return flags,
        };
        match (comparison, rhs) {
            (NoBits | AnyBits, Operand::Constant(mask)) if encode_logical_immediate_64bit(mask as u64).is_some() => {
                a64!(self.code; tst X(lhs), mask as u64);
            }
            (NoBits | AnyBits, _) => {
                let rhs = self.read(rhs);
                a64!(self.code; tst X(lhs), X(rhs));
            }
            _ => self.arithmetic_with_flags(Arithmetic::Sub, ZERO, lhs, rhs),
        }
        match comparison {
            Equal | NoBits => Flags::Eq,
            NotEqual | AnyBits => Flags::Ne,
            Less => Flags::Lt,
            LessOrEqual => Flags::Le,
            Greater => Flags::Gt,
            GreaterOrEqual => Flags::Ge,
            Below => Flags::Lo,
            BelowOrEqual => Flags::Ls,
            Above => Flags::Hi,
            AboveOrEqual => Flags::Hs,
        }
    }

    fn compare_floats(&mut self, comparison: FloatComparison, lhs: Operand, rhs: Operand) -> Flags {
        let lhs = self.read_float(lhs, FLOAT_SCRATCH);
        if rhs == Operand::Constant(0) {
            a64!(self.code; fcmp D(lhs), 0.0);
        } else {
            let rhs = self.read_float(rhs, SECOND_FLOAT_SCRATCH);
            a64!(self.code; fcmp D(lhs), D(rhs));
        }
        // `lt` and `le` would hold for NaN.
        match comparison {
            FloatComparison::Equal => Flags::Eq,
            FloatComparison::Less => Flags::Mi,
            FloatComparison::LessOrEqual => Flags::Ls,
        }
    }
}
