//! Sites that have seen too many shapes or blocks for a case each. They look the target up in a table, which the
//! runtime fills when they miss.

use monoruby_vm::{Class, IMMEDIATE_HEADERS, Membership, SHAPE_TABLE_SIZE, ShapeTable, Site};

use super::calls::CallInfo;
use super::paths::Condition;
use super::{Builder, Flow};
use crate::ir::{Callable, Field, Kinds, Op, Reason, Type, Val};
use crate::machine::{BinaryOp, Comparison};
use crate::runtime;

impl Builder<'_> {
    /// A field of the value's header. A value that is not on the heap has a stand-in for one.
    pub(super) fn load_header(&mut self, field: Field, value: Val) -> Val {
        if self.kinds(value) == Kinds::OBJECT {
            return self.load_once(field, value);
        }
        let (zero, tag_bits, headers) = (self.word(0), self.word(7), self.address(&IMMEDIATE_HEADERS));
        let lowest_byte = self.binary_with(BinaryOp::And, value, 0xff, Type::WORD);
        let offset = self.binary_with(BinaryOp::ShiftLeft, lowest_byte, 3, Type::WORD);
        let stand_in = self.binary(BinaryOp::Add, headers, offset, Type::WORD);
        let address = self.pure(Op::Binary(BinaryOp::Or), &[value, zero], Type::WORD);
        let unless_false = self.select(Condition::words(Comparison::Equal, value, zero), stand_in, address);
        let header = self.select(Condition::words(Comparison::AnyBits, value, tag_bits), stand_in, unless_false);
        self.load_once(field, header)
    }

    /// The value's shape, and the address of that shape's entry.
    fn find_entry<T>(&mut self, table: &'static ShapeTable<T>, value: Val) -> (Val, Val) {
        let (shape, size_shift) = (self.load_header(Field::Shape, value), i64::from(size_of::<T>().ilog2()));
        let scaled = self.binary_with(BinaryOp::ShiftRightSigned, shape, 8 - size_shift, Type::WORD);
        let offset = self.binary_with(BinaryOp::And, scaled, (SHAPE_TABLE_SIZE as i64 - 1) << size_shift, Type::WORD);
        let table = self.address(table);
        (shape, self.binary(BinaryOp::Add, table, offset, Type::WORD))
    }

    /// The site's shortcut for the receiver. Declines if it has none.
    fn find_shortcut(&mut self, site: &'static Site, receiver: Val) -> Flow<Val> {
        let (shape, entry) = self.find_entry(site.shortcuts(), receiver);
        let is_for_it = Condition::words(Comparison::Equal, self.load_once(Field::TableKey, entry), shape);
        self.require(is_for_it, Reason::Unusual, true).map(|()| entry)
    }

    fn read_by_shortcut(&mut self, shortcut: Val, holder: Val) -> Val {
        let offset = self.load_once(Field::ShortcutOffset, shortcut);
        self.emit(Op::Load { field: Field::AnyIvar, shape: None }, &[holder, offset], Type::ANY)
    }

    pub(super) fn get_ivar_by_table(&mut self, site: &'static Site, holder: Val) -> Flow<Val> {
        self.find_shortcut(site, holder).map(|shortcut| self.read_by_shortcut(shortcut, holder))
    }

    /// The call's arguments must all be positional.
    pub(super) fn call_by_table(&mut self, info: &CallInfo) -> Flow<Val> {
        let shortcut = self.find_shortcut(info.site, info.receiver)?;
        let (code, no_closure) = (self.load_once(Field::ShortcutCode, shortcut), self.no_block());
        let call = |this: &mut Self| Ok(this.call_any_code(code, no_closure, info.receiver, info));
        if !info.args.is_empty() {
            return call(self);
        }
        let has_code = Condition::words(Comparison::NotEqual, code, self.word(0));
        self.if_else(has_code, 0.7, call, |this| Ok(this.read_by_shortcut(shortcut, info.receiver)))
    }

    /// Calls a Proc or a missing block, if it takes these arguments as they are.
    pub(super) fn call_any_closure(&mut self, closure: Val, info: &CallInfo) -> Flow<Val> {
        if !info.keywords.is_empty() || self.kinds(info.block) != Kinds::FALSE {
            return Err(self.decline());
        }
        self.require(!Condition::is(closure, Kinds::FALSY), Reason::Unusual, true)?;
        let code = self.load(Field::ProcCode, closure);
        let (arity, count) = (self.load_once(Field::CodeArity, code), self.word(info.args.len() as i64));
        self.require(Condition::words(Comparison::Equal, arity, count), Reason::Unusual, true)?;
        let receiver = self.load(Field::ProcReceiver, closure);
        Ok(self.call_any_code(code, closure, receiver, info))
    }

    fn call_any_code(&mut self, code: Val, closure: Val, receiver: Val, info: &CallInfo) -> Val {
        let values: Vec<_> = [receiver].into_iter().chain(info.args.iter().copied()).collect();
        self.call(Callable::AnyCode, &[code, closure, info.block], &values, info.via)
    }

    pub(super) fn is_a_by_table(&mut self, value: Val, module: Class) -> Flow<Val> {
        let (shape, entry) = self.find_entry(module.memberships(), value);
        let (key, inside) = (self.load_once(Field::TableKey, entry), self.word(Membership::INSIDE.into()));
        let mark = self.binary(BinaryOp::Xor, key, shape, Type::WORD);
        let as_inside =
            self.binary_with(BinaryOp::Or, mark, (Membership::INSIDE ^ Membership::OUTSIDE).into(), Type::WORD);
        let known = |this: &mut Self| Ok(this.boolean(Condition::words(Comparison::Equal, mark, inside)));
        self.if_else(Condition::words(Comparison::Equal, as_inside, inside), 0.999, known, |this| {
            let module = this.constant(module);
            Ok(this.call_leaf(runtime::is_a(), &[value, module], Type::BOOLEAN))
        })
    }
}
