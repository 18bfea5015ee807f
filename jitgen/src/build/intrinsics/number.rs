//! Arithmetic on fixnums and Floats in any mix.

use monoruby_vm::{Intrinsic, ShapeId, TypeSet};

use crate::build::calls::CallInfo;
use crate::build::paths::Condition;
use crate::build::{Builder, Flow};
use crate::ir::{Check, Kinds, Op, Type, Val};
use crate::machine::{BinaryOp, Comparison, FloatComparison, FloatOp, UnaryOp};
use crate::runtime;

const NUMBERS: [(TypeSet, ShapeId); 2] = [(TypeSet::FIXNUM, ShapeId::FIXNUM), (TypeSet::FLOAT, ShapeId::FLONUM)];

fn compare_floats(comparison: FloatComparison, left: Val, right: Val) -> Condition {
    Condition::new(Check::Floats(comparison), &[left, right])
}

impl Builder<'_> {
    pub(super) fn number_intrinsic(&mut self, intrinsic: Intrinsic, info: &CallInfo) -> Flow<Val> {
        let left = info.receiver;
        let is_fixnum = |this: &Self, value| this.kinds(value) == Kinds::FIXNUM;
        match info.args[..] {
            [] if is_fixnum(self, left) => self.fixnum_unary(intrinsic, left),
            [] => self.float_unary(intrinsic, left),
            [_] => self.by_argument_type(info, 0, &NUMBERS, |this, right| {
                match is_fixnum(this, left) && is_fixnum(this, right) {
                    true => this.fixnum_binary(intrinsic, left, right),
                    false => this.float_operation(intrinsic, left, right),
                }
            }),
            _ => Err(self.decline()),
        }
    }

    fn float_operation(&mut self, intrinsic: Intrinsic, left_value: Val, right_value: Val) -> Flow<Val> {
        let (left, right) = (self.number_to_float(left_value), self.number_to_float(right_value));
        let result = match intrinsic {
            Intrinsic::Add => self.float_binary(FloatOp::Add, left, right),
            Intrinsic::Subtract => self.float_binary(FloatOp::Sub, left, right),
            Intrinsic::Multiply => self.float_binary(FloatOp::Mul, left, right),
            Intrinsic::Divide => self.float_binary(FloatOp::Div, left, right),
            Intrinsic::Power if self.known_fixnum(right_value) == Some(2) => {
                self.float_binary(FloatOp::Mul, left, left)
            }
            Intrinsic::Power if self.kinds(left_value) == Kinds::FLOAT => {
                // A negative base can give a Complex.
                let zero = self.graph.float(0.0);
                self.require_usual(compare_floats(FloatComparison::Less, zero, left))?;
                self.call_leaf(runtime::float_power(), &[left, right], Type::FLOAT)
            }
            _ => {
                let condition = match intrinsic {
                    Intrinsic::Less => compare_floats(FloatComparison::Less, left, right),
                    Intrinsic::LessOrEqual => compare_floats(FloatComparison::LessOrEqual, left, right),
                    Intrinsic::Greater => compare_floats(FloatComparison::Less, right, left),
                    Intrinsic::GreaterOrEqual => compare_floats(FloatComparison::LessOrEqual, right, left),
                    Intrinsic::NumberEqual => compare_floats(FloatComparison::Equal, left, right),
                    _ => return Err(self.decline()),
                };
                self.require_exact_as_float(left_value)?;
                self.require_exact_as_float(right_value)?;
                return Ok(self.boolean(condition));
            }
        };
        Ok(self.box_float(result))
    }

    /// An Integer is compared with a Float by its exact value, which a float holds up to 2^53.
    fn require_exact_as_float(&mut self, number: Val) -> Flow<()> {
        if self.kinds(number) != Kinds::FIXNUM {
            return Ok(());
        }
        let (biased, span) = (self.binary_with(BinaryOp::Add, number, 1 << 54, Type::WORD), self.word(1 << 55));
        self.require_usual(Condition::words(Comparison::Below, biased, span))
    }

    fn float_unary(&mut self, intrinsic: Intrinsic, value: Val) -> Flow<Val> {
        let number = self.number_to_float(value);
        let apply = |this: &mut Self, op| this.pure(Op::Unary(op), &[number], Type::FLOAT);
        let result = match intrinsic {
            Intrinsic::Negate => apply(self, UnaryOp::FloatNegate),
            Intrinsic::Abs => apply(self, UnaryOp::FloatAbs),
            Intrinsic::ToFloat => return Ok(value),
            Intrinsic::IsZero => {
                let zero = self.graph.float(0.0);
                return Ok(self.boolean(compare_floats(FloatComparison::Equal, number, zero)));
            }
            Intrinsic::ToInteger => {
                let (magnitude, limit) = (apply(self, UnaryOp::FloatAbs), self.graph.float((1_i64 << 62) as f64));
                self.require_usual(compare_floats(FloatComparison::Less, magnitude, limit))?;
                let word = self.pure(Op::Unary(UnaryOp::FloatToInt), &[number], Type::WORD);
                return Ok(self.tag(word));
            }
            _ => return Err(self.decline()),
        };
        Ok(self.box_float(result))
    }

    pub(super) fn square_root(&mut self, info: &CallInfo) -> Flow<Val> {
        if info.args.len() != 1 {
            return Err(self.decline());
        }
        self.by_argument_type(info, 0, &NUMBERS, |this, value| {
            let (number, zero) = (this.number_to_float(value), this.graph.float(0.0));
            this.require_usual(compare_floats(FloatComparison::LessOrEqual, zero, number))?;
            // Adding zero turns -0.0 into 0.0, as Ruby's `sqrt` does.
            let positive = this.float_binary(FloatOp::Add, number, zero);
            let root = this.pure(Op::Unary(UnaryOp::FloatSqrt), &[positive], Type::FLOAT);
            Ok(this.box_float(root))
        })
    }
}
