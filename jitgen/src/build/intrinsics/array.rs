//! Arrays. Indices, lengths and capacities are all fixnums, so they are compared as they are.

use monoruby_vm::{Intrinsic, ShapeId, Target, TypeSet};

use crate::build::calls::CallInfo;
use crate::build::paths::Condition;
use crate::build::{Builder, Flow};
use crate::ir::{Check, Field, Op, Reason, Type, Val};
use crate::machine::{BinaryOp, Comparison, MAX_COPY_WORDS};

/// Appends that may share one capacity check.
const MAX_APPEND_CHAIN: u32 = 16;

impl Builder<'_> {
    pub(super) fn array_intrinsic(&mut self, intrinsic: Intrinsic, info: &CallInfo) -> Flow<Val> {
        let array = info.receiver;
        match (intrinsic, &info.args[..]) {
            (Intrinsic::ArrayLength, []) => Ok(self.load(Field::Length, array)),
            (Intrinsic::ArrayIsEmpty, []) => {
                let is_empty = self.is_empty(array);
                Ok(self.boolean(is_empty))
            }
            (Intrinsic::ArrayGet, [_]) => {
                let index = self.fixnum_argument(info, 0)?;
                self.get(array, index)
            }
            (Intrinsic::ArrayFirst | Intrinsic::ArrayLast, []) => {
                let index = self.fixnum(if intrinsic == Intrinsic::ArrayFirst { 0 } else { -1 });
                self.get(array, index)
            }
            (Intrinsic::ArraySet, &[_, value]) => {
                let index = self.fixnum_argument(info, 0)?;
                self.set(array, index, value)
            }
            (Intrinsic::ArraySet, [_, _, _]) => self.overwrite_slice(info),
            (Intrinsic::ArrayAppend, &[item]) => self.append(array, item),
            (Intrinsic::ArrayPop, []) => self.pop(array),
            (Intrinsic::ArrayRotate, [] | [_]) => self.rotate(info),
            _ => Err(self.decline()),
        }
    }

    fn is_empty(&mut self, array: Val) -> Condition {
        Condition::new(Check::Fixnums(Comparison::Equal), &[self.load(Field::Length, array), self.fixnum(0)])
    }

    /// A negative index is huge when unsigned, so one comparison checks both ends.
    fn is_in_range(&mut self, array: Val, index: Val) -> Condition {
        Condition::words(Comparison::Below, index, self.load(Field::Length, array))
    }

    fn counted_from_end(&mut self, array: Val, negative_index: Val) -> Val {
        let (length, doubled) =
            (self.load(Field::Length, array), self.binary_with(BinaryOp::Sub, negative_index, 1, Type::WORD));
        self.binary(BinaryOp::Add, length, doubled, Type::FIXNUM)
    }

    fn resolve_constant_index(&mut self, array: Val, index: Val) -> Val {
        if self.known_fixnum(index).is_some_and(|index| index < 0) {
            self.counted_from_end(array, index)
        } else {
            index
        }
    }

    fn get(&mut self, array: Val, index: Val) -> Flow<Val> {
        let is_constant = self.known_fixnum(index).is_some();
        let index = self.resolve_constant_index(array, index);
        let in_range = self.is_in_range(array, index);
        if !self.lessons().saw_unusual_operands() {
            self.require_usual(in_range)?;
            return Ok(self.element(array, index));
        }
        let outside = |this: &mut Self| {
            if is_constant {
                return Ok(this.nil());
            }
            let is_negative = Condition::new(Check::Fixnums(Comparison::Less), &[index, this.fixnum(0)]);
            let from_end = |this: &mut Self| {
                let index = this.counted_from_end(array, index);
                let in_range = this.is_in_range(array, index);
                this.if_else(in_range, 0.9, |this| Ok(this.element(array, index)), |this| Ok(this.nil()))
            };
            this.if_else(is_negative, 0.1, from_end, |this| Ok(this.nil()))
        };
        self.if_else(in_range, 0.7, |this| Ok(this.element(array, index)), outside)
    }

    fn set(&mut self, array: Val, index: Val, value: Val) -> Flow<Val> {
        self.require_writable(array)?;
        let index = self.resolve_constant_index(array, index);
        let in_range = self.is_in_range(array, index);
        let overwrite = |this: &mut Self| {
            let items = this.load(Field::Items, array);
            this.store_element(items, index, value);
            Ok(value)
        };
        if !self.lessons().saw_unusual_operands() {
            self.require_usual(in_range)?;
            return overwrite(self);
        }
        self.if_else(in_range, 0.7, overwrite, |this| {
            let length = this.load(Field::Length, array);
            this.require_usual(Condition::words(Comparison::Equal, index, length))?;
            this.append(array, value).map(|_| value)
        })
    }

    fn append(&mut self, array: Val, item: Val) -> Flow<Val> {
        self.require_writable(array)?;
        let length = self.load(Field::Length, array);
        // If the length is still the one that an earlier append stored, that one can make room for this too.
        let chain =
            self.appends.get(&length).filter(|chain| chain.0 == array).map(|chain| (chain.1, self.graph[chain.1].op));
        let reserve = match chain {
            Some((reserve, Op::Reserve(count))) if count < MAX_APPEND_CHAIN => {
                self.graph[reserve].op = Op::Reserve(count + 1);
                reserve
            }
            _ => self.emit_exiting(Op::Reserve(1), &[array, length], Type::NOTHING, Reason::Unusual),
        };
        // Load late: growth moves the elements.
        let items = self.load(Field::Items, array);
        self.store_element(items, length, item);
        let longer = self.fresh_length(length, 2);
        self.store(Field::Length, array, longer);
        self.appends.insert(longer, (array, reserve));
        Ok(array)
    }

    /// `length + change` as a node that nothing else shares, so that it identifies the store that it is made for.
    fn fresh_length(&mut self, length: Val, change: i64) -> Val {
        let (base, offset) = self.split_offset(length);
        let offset = self.word(offset + change);
        self.emit(Op::Binary(BinaryOp::Add), &[base, offset], Type::FIXNUM)
    }

    fn pop(&mut self, array: Val) -> Flow<Val> {
        self.require_writable(array)?;
        let has_any = !self.is_empty(array);
        let take_last = |this: &mut Self| {
            let length = this.load(Field::Length, array);
            let shorter = this.fresh_length(length, -2);
            let last = this.element(array, shorter);
            this.store(Field::Length, array, shorter);
            Ok(last)
        };
        self.if_else(has_any, 0.95, take_last, |this| Ok(this.nil()))
    }

    /// The size in bytes of this many elements.
    fn byte_count(&mut self, count: Val) -> Val {
        let scaled = self.binary_with(BinaryOp::ShiftLeft, count, 2, Type::WORD);
        self.binary_with(BinaryOp::Sub, scaled, 4, Type::WORD)
    }

    fn element_address(&mut self, array: Val, index: Val) -> Val {
        let (items, offset) = (self.load(Field::Items, array), self.byte_count(index));
        self.binary(BinaryOp::Add, items, offset, Type::WORD)
    }

    /// `array[start, count] = other`, where that keeps the size. If `other` is the array, every element stays.
    fn overwrite_slice(&mut self, info: &CallInfo) -> Flow<Val> {
        let (array, start, count) = (info.receiver, self.fixnum_argument(info, 0)?, self.fixnum_argument(info, 1)?);
        let other = self.by_argument_type(info, 2, &[(TypeSet::ARRAY, ShapeId::ARRAY)], |_, other| Ok(other))?;
        self.require_writable(array)?;
        let other_length = self.load(Field::Length, other);
        self.require_usual(Condition::words(Comparison::Equal, other_length, count))?;
        let (length, doubled) =
            (self.load(Field::Length, array), self.binary_with(BinaryOp::Sub, count, 1, Type::WORD));
        let last_start = self.binary(BinaryOp::Sub, length, doubled, Type::FIXNUM);
        self.require_usual(Condition::words(Comparison::BelowOrEqual, count, length))?;
        self.require_usual(Condition::words(Comparison::BelowOrEqual, start, last_start))?;
        let (to, from) = (self.element_address(array, start), self.load(Field::Items, other));
        match self.known_fixnum(count).filter(|count| (1..=MAX_COPY_WORDS as i64).contains(count)) {
            Some(words) => self.emit(Op::CopyElements { fixed: Some((words as u8, 0)) }, &[to, from], Type::NOTHING),
            None => {
                let bytes = self.byte_count(count);
                self.emit(Op::CopyElements { fixed: None }, &[to, from, bytes], Type::NOTHING)
            }
        };
        Ok(other)
    }

    fn rotate(&mut self, info: &CallInfo) -> Flow<Val> {
        let array = info.receiver;
        let count = if info.args.is_empty() { self.fixnum(1) } else { self.fixnum_argument(info, 0)? };
        self.require_writable(array)?;
        let usual_length = match info.site.targets()[..] {
            [(Target::Length(length @ 1..=MAX_COPY_WORDS), _), ..] if !info.forwarded => Some(length as i64),
            _ => None,
        };
        let Some((words, by)) = usual_length.zip(self.known_fixnum(count)) else {
            return self.rotate_any(array, count);
        };
        let is_usual = Condition::words(Comparison::Equal, self.load(Field::Length, array), self.fixnum(words));
        let in_registers = |this: &mut Self| {
            let items = this.load(Field::Items, array);
            this.emit(
                Op::CopyElements { fixed: Some((words as u8, by.rem_euclid(words) as u8)) },
                &[items, items],
                Type::NOTHING,
            );
            Ok(array)
        };
        if info.site.targets().len() == 1 && !self.lessons().saw_unusual_operands() {
            self.require_usual(is_usual)?;
            return in_registers(self);
        }
        self.if_else(is_usual, 0.7, in_registers, |this| this.rotate_any(array, count))
    }

    /// Reversing both parts and then the whole rotates in place.
    fn rotate_any(&mut self, array: Val, count: Val) -> Flow<Val> {
        let in_range = self.is_in_range(array, count);
        let wrap = |this: &mut Self| {
            let is_empty = this.is_empty(array);
            let remainder = |this: &mut Self| {
                let length = this.load(Field::Length, array);
                let (count, length) = (this.untag(count), this.untag(length));
                let remainder = this.floored_remainder(count, length);
                Ok(this.tag(remainder))
            };
            this.if_else(is_empty, 0.01, |this| Ok(this.fixnum(0)), remainder)
        };
        let pivot = self.if_else(in_range, 0.9, |_| Ok(count), wrap)?;
        let (start, length) = (self.load(Field::Items, array), self.load(Field::Length, array));
        let (middle, end) = (self.element_address(array, pivot), self.element_address(array, length));
        for part in [[start, middle], [middle, end], [start, end]] {
            self.emit(Op::ReverseElements, &part, Type::NOTHING);
        }
        Ok(array)
    }
}
