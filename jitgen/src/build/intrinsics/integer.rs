//! Operations on two fixnums. They work on the tagged form, `2n + 1`, wherever that is no longer than untagging.

use monoruby_vm::Intrinsic;

use crate::build::paths::Condition;
use crate::build::{Builder, Flow};
use crate::ir::{Check, Type, Val};
use crate::machine::BinaryOp::{self, *};
use crate::machine::{CheckedOp, Comparison};

/// A fixnum's sign bit, counted in the untagged number.
const SIGN_BIT: i64 = 62;

impl Builder<'_> {
    pub(super) fn fixnum_binary(&mut self, intrinsic: Intrinsic, left: Val, right: Val) -> Flow<Val> {
        let commutes = matches!(intrinsic, Intrinsic::Add | Intrinsic::Multiply | Intrinsic::IntegerXor);
        let (left, right) = if commutes && self.graph.bits(left).is_some() { (right, left) } else { (left, right) };
        match intrinsic {
            Intrinsic::Add | Intrinsic::Subtract => {
                let op = if intrinsic == Intrinsic::Add { CheckedOp::Add } else { CheckedOp::Sub };
                let doubled = self.doubled(right);
                self.unless_overflow(op, left, doubled, Type::FIXNUM)
            }
            Intrinsic::Multiply => {
                let factor = self.untag(right);
                self.multiply(left, factor)
            }
            Intrinsic::Divide | Intrinsic::Modulo => self.divide(left, right, intrinsic == Intrinsic::Modulo),
            Intrinsic::Power if self.known_fixnum(right) == Some(2) => {
                self.fixnum_binary(Intrinsic::Multiply, left, left)
            }
            Intrinsic::IntegerAnd => Ok(self.binary(And, left, right, Type::FIXNUM)),
            Intrinsic::IntegerOr => Ok(self.binary(Or, left, right, Type::FIXNUM)),
            Intrinsic::IntegerXor => {
                let doubled = self.doubled(right);
                Ok(self.binary(Xor, left, doubled, Type::FIXNUM))
            }
            Intrinsic::IntegerShiftLeft => {
                let (count, limit, one) = (self.untag(right), self.word(SIGN_BIT), self.word(1));
                self.require_usual(Condition::words(Comparison::Below, count, limit))?;
                let factor = self.binary(ShiftLeft, one, count, Type::WORD);
                self.multiply(left, factor)
            }
            Intrinsic::IntegerShiftRight => {
                let (count, zero) = (self.untag(right), self.word(0));
                self.require_usual(Condition::words(Comparison::GreaterOrEqual, count, zero))?;
                let shifted = self.shift_right_clamped(left, count);
                Ok(self.binary_with(Or, shifted, 1, Type::FIXNUM))
            }
            Intrinsic::IntegerBit => Ok(self.bit(left, right)),
            Intrinsic::Compare => {
                let [below, same, above] = [-1, 0, 1].map(|order| self.fixnum(order));
                let not_above =
                    self.select(Condition::new(Check::Fixnums(Comparison::Less), &[left, right]), below, same);
                Ok(self.select(Condition::new(Check::Fixnums(Comparison::Greater), &[left, right]), above, not_above))
            }
            _ => {
                let comparison = self.or_decline(comparison_of(intrinsic))?;
                Ok(self.boolean(Condition::new(Check::Fixnums(comparison), &[left, right])))
            }
        }
    }

    pub(super) fn fixnum_unary(&mut self, intrinsic: Intrinsic, number: Val) -> Flow<Val> {
        let (zero, one) = (self.fixnum(0), self.fixnum(1));
        match intrinsic {
            Intrinsic::Negate => self.fixnum_binary(Intrinsic::Subtract, zero, number),
            Intrinsic::Abs => {
                let negated = self.fixnum_binary(Intrinsic::Subtract, zero, number)?;
                Ok(self.select(Condition::new(Check::Fixnums(Comparison::Less), &[number, zero]), negated, number))
            }
            Intrinsic::IntegerSucc => self.fixnum_binary(Intrinsic::Add, number, one),
            Intrinsic::IntegerPred => self.fixnum_binary(Intrinsic::Subtract, number, one),
            Intrinsic::IntegerComplement => Ok(self.binary_with(Xor, number, !1, Type::FIXNUM)),
            Intrinsic::IsZero => self.fixnum_binary(Intrinsic::NumberEqual, number, zero),
            Intrinsic::IntegerIsEven | Intrinsic::IntegerIsOdd => {
                let test = if intrinsic == Intrinsic::IntegerIsOdd { Comparison::AnyBits } else { Comparison::NoBits };
                let lowest_bit = self.word(2);
                Ok(self.boolean(Condition::words(test, number, lowest_bit)))
            }
            Intrinsic::ToInteger => Ok(number),
            Intrinsic::ToFloat => {
                let float = self.number_to_float(number);
                Ok(self.box_float(float))
            }
            _ => Err(self.decline()),
        }
    }

    /// `2n`, from `2n + 1`.
    fn doubled(&mut self, fixnum: Val) -> Val {
        self.binary_with(Sub, fixnum, 1, Type::WORD)
    }

    fn unless_overflow(&mut self, op: CheckedOp, left: Val, right: Val, ty: Type) -> Flow<Val> {
        if self.lessons().saw_overflow() { Err(self.decline()) } else { Ok(self.checked(op, left, right, ty)) }
    }

    fn multiply(&mut self, fixnum: Val, factor: Val) -> Flow<Val> {
        let doubled = self.doubled(fixnum);
        let product = self.unless_overflow(CheckedOp::Mul, doubled, factor, Type::WORD)?;
        Ok(self.binary_with(Add, product, 1, Type::FIXNUM))
    }

    /// Shifts by `count`, or as far as the sign if that is less. A negative count is taken as huge.
    fn shift_right_clamped(&mut self, fixnum: Val, count: Val) -> Val {
        let limit = self.word(SIGN_BIT);
        let count = self.select(Condition::words(Comparison::Above, count, limit), limit, count);
        self.binary(ShiftRightSigned, fixnum, count, Type::WORD)
    }

    /// `number[position]`: 0 below bit 0, and the sign above the top.
    fn bit(&mut self, number: Val, position: Val) -> Val {
        let (count, zero) = (self.untag(position), self.fixnum(0));
        let shifted = self.shift_right_clamped(number, count);
        let doubled = self.binary_with(And, shifted, 2, Type::WORD);
        let bit = self.binary_with(Add, doubled, 1, Type::FIXNUM);
        self.select(Condition::new(Check::Fixnums(Comparison::Less), &[position, zero]), zero, bit)
    }

    fn divide(&mut self, dividend: Val, divisor: Val, remainder: bool) -> Flow<Val> {
        if let Some(power) = self.known_fixnum(divisor).filter(|&it| it > 0 && it.count_ones() == 1) {
            if remainder {
                return Ok(self.binary_with(And, dividend, 2 * power - 1, Type::FIXNUM));
            }
            let shifted = self.binary_with(ShiftRightSigned, dividend, power.trailing_zeros().into(), Type::WORD);
            return Ok(self.binary_with(Or, shifted, 1, Type::FIXNUM));
        }
        let zero = self.fixnum(0);
        self.require_usual(Condition::new(Check::Fixnums(Comparison::Greater), &[divisor, zero]))?;
        let (dividend, divisor) = (self.untag(dividend), self.untag(divisor));
        let result = if remainder {
            self.floored_remainder(dividend, divisor)
        } else {
            self.floored_quotient(dividend, divisor)
        };
        Ok(self.tag(result))
    }

    /// Of words that fit fixnums, with a positive divisor. Complementing a negative dividend, and then the quotient,
    /// turns truncation into flooring.
    fn floored_quotient(&mut self, dividend: Val, divisor: Val) -> Val {
        let word = |this: &mut Self, op: BinaryOp, left, right| this.binary(op, left, right, Type::WORD);
        let sign = self.binary_with(ShiftRightSigned, dividend, 63, Type::WORD);
        let magnitude = word(self, Xor, dividend, sign);
        let quotient = match self.graph.bits(divisor).filter(|divisor| (3..1 << 32).contains(divisor)) {
            Some(divisor) => {
                // The reciprocal, rounded up, is exact for every dividend below 2^62.
                let bits = 64 - i64::from((divisor - 1).leading_zeros());
                let reciprocal = ((1_i128 << (62 + bits)) / i128::from(divisor) + 1) as i64;
                let high = self.binary_with(MulHigh, magnitude, reciprocal, Type::WORD);
                self.binary_with(ShiftRightSigned, high, bits - 2, Type::WORD)
            }
            None => word(self, Div, magnitude, divisor),
        };
        word(self, Xor, quotient, sign)
    }

    pub(super) fn floored_remainder(&mut self, dividend: Val, divisor: Val) -> Val {
        let quotient = self.floored_quotient(dividend, divisor);
        let product = self.binary(Mul, quotient, divisor, Type::WORD);
        self.binary(Sub, dividend, product, Type::WORD)
    }
}

fn comparison_of(intrinsic: Intrinsic) -> Option<Comparison> {
    Some(match intrinsic {
        Intrinsic::Less => Comparison::Less,
        Intrinsic::LessOrEqual => Comparison::LessOrEqual,
        Intrinsic::Greater => Comparison::Greater,
        Intrinsic::GreaterOrEqual => Comparison::GreaterOrEqual,
        Intrinsic::NumberEqual => Comparison::Equal,
        _ => return None,
    })
}
