//! Making nodes, with constant folding, algebra and value numbering on the way.

use monoruby_vm::{Method, ShapeId, Value};

use super::Builder;
use super::paths::Condition;
use crate::ir::{Args, Callable, Check, Exit, Kinds, Op, Reason, Repr, Routine, Type, Val};
use crate::machine::{BinaryOp, CheckedOp, FloatOp, UnaryOp};

impl Builder<'_> {
    pub(super) fn emit(&mut self, op: Op, args: &[Val], ty: Type) -> Val {
        let val = self.graph.add_node(op, args, ty, self.origin());
        self.graph[self.path.block].nodes.push(val);
        if op.may_write() {
            self.path.facts.forget_written_by(op);
        }
        val
    }

    /// A node that may exit to before the current instruction.
    pub(super) fn emit_exiting(&mut self, op: Op, args: &[Val], ty: Type, reason: Reason) -> Val {
        if self.should_stumble() {
            let stumble = self.emit(Op::Stumble, &[], Type::NOTHING);
            self.graph[stumble].exit = Some(self.exit_at(self.site_position(), Reason::Stress, Val::DEAD));
        }
        let val = self.emit(op, args, ty);
        self.graph[val].exit =
            Some(self.exit_at(self.site_position(), reason, args.first().copied().unwrap_or(Val::DEAD)));
        val
    }

    fn should_stumble(&mut self) -> bool {
        self.stress.as_mut().is_some_and(|seed| {
            *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            *seed >> 62 == 0
        })
    }

    pub(super) fn find_computed(&self, op: Op, args: &[Val]) -> Option<Val> {
        let &(val, block) = self.computed.get(&(op, Args::from(args)))?;
        self.graph.dominates(block, self.path.block).then_some(val)
    }

    pub(super) fn note_computed(&mut self, val: Val) -> Val {
        self.computed.insert((self.graph[val].op, self.graph[val].args.clone()), (val, self.path.block));
        val
    }

    /// A node that depends only on its arguments.
    pub(super) fn pure(&mut self, op: Op, args: &[Val], ty: Type) -> Val {
        self.find_computed(op, args).filter(|&val| self.graph[val].ty == ty).unwrap_or_else(|| {
            let val = self.emit(op, args, ty);
            self.note_computed(val)
        })
    }

    pub(super) fn word(&mut self, bits: i64) -> Val {
        self.graph.word(bits)
    }

    pub(super) fn address<T>(&mut self, target: &'static T) -> Val {
        self.graph.address(std::ptr::from_ref(target) as usize)
    }

    pub(super) fn constant(&mut self, value: impl Into<Value>) -> Val {
        self.graph.value(value.into())
    }

    pub(super) fn fixnum(&mut self, number: i64) -> Val {
        self.constant(Value::fixnum(number))
    }

    pub(super) fn nil(&mut self) -> Val {
        self.constant(Value::NIL)
    }

    pub(super) fn no_block(&mut self) -> Val {
        self.constant(Value::FALSE)
    }

    pub(super) fn known_fixnum(&self, val: Val) -> Option<i64> {
        self.graph.known_value(val)?.as_fixnum()
    }

    pub(super) fn known_symbol(&self, val: Val) -> Option<monoruby_vm::Symbol> {
        self.graph.known_value(val)?.as_symbol()
    }

    /// `val` as `base + offset`, where that cannot have overflowed or wraps as a word does.
    pub(super) fn split_offset(&self, val: Val) -> (Val, i64) {
        match (self.graph[val].op, &self.graph[val].args[..]) {
            (Op::Binary(BinaryOp::Add), &[base, offset]) => {
                self.graph.bits(offset).map_or((val, 0), |offset| (base, offset))
            }
            _ => (val, 0),
        }
    }

    /// Wrapping arithmetic. `ty` says whether the caller has made the result a fixnum.
    pub(super) fn binary(&mut self, op: BinaryOp, left: Val, right: Val, ty: Type) -> Val {
        match (self.graph.bits(left), self.graph.bits(right)) {
            (Some(left), Some(right)) => self.graph.constant(op.apply(left, right), ty),
            (Some(constant), None) if op.is_commutative() => self.binary_with(op, right, constant, ty),
            (None, Some(constant)) => self.binary_with(op, left, constant, ty),
            _ => self.pure(Op::Binary(op), &[left, right], ty),
        }
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, left: Val, constant: i64, ty: Type) -> Val {
        use BinaryOp::*;
        if let Some(left) = self.graph.bits(left) {
            return self.graph.constant(op.apply(left, constant), ty);
        }
        let (op, left, constant) = match op {
            Add | Sub => {
                let (base, offset) = self.split_offset(left);
                (Add, base, op.apply(offset, constant))
            }
            _ => (op, left, constant),
        };
        let is_identity =
            matches!((op, constant), (Add | Or | Xor | ShiftLeft | ShiftRightSigned, 0) | (Mul, 1) | (And, -1));
        if is_identity && (ty.repr == Repr::Word || self.graph[left].ty.repr == Repr::Value) {
            return left;
        }
        let constant = self.word(constant);
        self.pure(Op::Binary(op), &[left, constant], ty)
    }

    /// Exits on overflow.
    pub(super) fn checked(&mut self, op: CheckedOp, left: Val, right: Val, ty: Type) -> Val {
        if let Some(result) =
            self.graph.bits(left).zip(self.graph.bits(right)).and_then(|(left, right)| op.apply(left, right))
        {
            return self.graph.constant(result, ty);
        }
        self.find_computed(Op::Checked(op), &[left, right]).unwrap_or_else(|| {
            let val = self.emit_exiting(Op::Checked(op), &[left, right], ty, Reason::Overflow);
            self.note_computed(val)
        })
    }

    pub(super) fn tag(&mut self, word: Val) -> Val {
        match self.graph.bits(word) {
            Some(number) => self.fixnum(number),
            None => self.pure(Op::Tag, &[word], Type::FIXNUM),
        }
    }

    pub(super) fn untag(&mut self, fixnum: Val) -> Val {
        match self.graph[fixnum].op {
            Op::Tag => self.graph[fixnum].args[0],
            _ => self.binary_with(BinaryOp::ShiftRightSigned, fixnum, 1, Type::WORD),
        }
    }

    /// The condition may not test a shape, or whether a value is a Float.
    pub(super) fn select(&mut self, condition: Condition, if_true: Val, if_false: Val) -> Val {
        debug_assert!(!matches!(condition.test.check, Check::Shape { .. } | Check::Is(Kinds::FLOAT)));
        if let Some(holds) = self.decide(&condition) {
            return if holds { if_true } else { if_false };
        }
        let args: Args = [if_true, if_false].into_iter().chain(condition.args).collect();
        let ty = Type { kinds: self.kinds(if_true) | self.kinds(if_false), ..self.graph[if_true].ty };
        self.pure(Op::Select(condition.test), &args, ty)
    }

    /// True or false.
    pub(super) fn boolean(&mut self, condition: Condition) -> Val {
        let (if_true, if_false) = (self.constant(true), self.constant(false));
        self.select(condition, if_true, if_false)
    }

    fn known_float(&self, val: Val) -> Option<f64> {
        self.graph.bits(val).map(|bits| f64::from_bits(bits as u64))
    }

    pub(super) fn float_binary(&mut self, op: FloatOp, left: Val, right: Val) -> Val {
        match self.known_float(left).zip(self.known_float(right)) {
            Some((left, right)) => self.graph.float(op.apply(left, right)),
            None => self.pure(Op::Float(op), &[left, right], Type::FLOAT),
        }
    }

    pub(super) fn box_float(&mut self, number: Val) -> Val {
        match self.known_float(number).and_then(Value::try_flonum) {
            Some(flonum) => self.constant(flonum),
            None => self.emit(Op::BoxFloat, &[number], Type::value(Kinds::FLOAT)),
        }
    }

    pub(super) fn unbox_float(&mut self, value: Val, reason: Reason) -> Val {
        if let Some(number) = self.graph.known_value(value).and_then(Value::as_float) {
            return self.graph.float(number);
        }
        if self.graph[value].op == Op::BoxFloat {
            return self.graph[value].args[0];
        }
        self.find_computed(Op::UnboxFloat, &[value]).unwrap_or_else(|| {
            let number = self.emit_exiting(Op::UnboxFloat, &[value], Type::FLOAT, reason);
            self.note_computed(number)
        })
    }

    /// A value that is known to be a fixnum or known to be a Float, as a float.
    pub(super) fn number_to_float(&mut self, value: Val) -> Val {
        if self.kinds(value) != Kinds::FIXNUM {
            return self.unbox_float(value, Reason::Operand(ShapeId::FLONUM));
        }
        let word = self.untag(value);
        match self.graph.bits(word) {
            Some(number) => self.graph.float(number as f64),
            None => self.pure(Op::Unary(UnaryOp::IntToFloat), &[word], Type::FLOAT),
        }
    }

    pub(super) fn call_leaf(&mut self, routine: Routine, args: &[Val], ty: Type) -> Val {
        self.emit(Op::CallLeaf(routine), args, ty)
    }

    /// A call whose result, or failure, is that of the current instruction.
    pub(super) fn call(
        &mut self,
        target: Callable,
        registers: &[Val],
        values: &[Val],
        via: Option<&'static Method>,
    ) -> Val {
        self.call_for(None, target, registers, values, via)
    }

    /// As [`Builder::call`]. If it returns, any `stand_in` takes the place of its result, as `new` needs.
    pub(super) fn call_for(
        &mut self,
        stand_in: Option<Val>,
        target: Callable,
        registers: &[Val],
        values: &[Val],
        via: Option<&'static Method>,
    ) -> Val {
        let catches = self.expects_unwinding();
        let result = self.emit_call(target, registers, values, via, catches);
        if let Some((stand_in, exit)) = stand_in.zip(self.graph[result].exit) {
            self.graph.exits[exit.index()].culprit = stand_in;
        }
        if catches {
            self.branch_on_unwinding(result);
        }
        stand_in.unwrap_or(result)
    }

    /// One that `catches` gives the missing marker when it unwinds, instead of exiting.
    pub(super) fn emit_call(
        &mut self,
        target: Callable,
        registers: &[Val],
        values: &[Val],
        via: Option<&'static Method>,
        catches: bool,
    ) -> Val {
        let args: Args = registers.iter().chain(values).copied().collect();
        let ty = if catches { Type::value(Kinds::ANY | Kinds::MISSING) } else { Type::ANY };
        let result = self.emit(Op::Call { target, registers: registers.len() as u8 }, &args, ty);
        let exit = Exit {
            state: self.state_during(),
            reason: Reason::AfterCall,
            site: self.site_position(),
            culprit: Val::DEAD,
            via,
        };
        self.graph[result].exit = Some(self.graph.add_exit(exit));
        self.forget_mutable_facts();
        result
    }

    pub(super) fn call_routine(&mut self, routine: Routine, registers: &[Val], values: &[Val]) -> Val {
        self.call(Callable::Routine(routine), registers, values, None)
    }
}
