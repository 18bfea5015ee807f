//! Addresses, the write barrier, allocation, and moving runs of elements.

use std::mem::offset_of;

use monoruby_vm::Vm;
use monoruby_vm::heap::{CARD_SHIFT, CellKind, Heap, MAX_SMALL_SIZE, Run};

use super::folding::split_index;
use super::lir::{Lir, VReg};
use super::{Lowering, at, compare, in_vm};
use crate::ir::{ExitId, Field, Kinds, Repr, Val};
use crate::machine::{Address, BinaryOp, Comparison, Condition, Inst, Label, Operand, Width};
use crate::runtime;

const WORD: i32 = 8;

impl Lowering<'_> {
    /// `args` starts with the base, and then the index if the field has one.
    pub(super) fn field_address(&mut self, field: Field, args: &[Val]) -> Address<VReg> {
        let base = self.operand(args[0]);
        match field {
            // A fixnum index is `2i + 1`, so element `i` is at `4 * index - 4`.
            Field::Element => {
                match self.graph.bits(args[1]).and_then(|index| i32::try_from((index - 1).checked_mul(4)?).ok()) {
                    Some(offset) => at(base, offset),
                    None => {
                        let (index, added) = split_index(self.graph, args[1]);
                        Address { index: Some((self.register(index), 2)), ..at(base, added as i32 * 4 - 4) }
                    }
                }
            }
            Field::Byte | Field::AnyIvar => Address { index: Some((self.register(args[1]), 0)), ..at(base, 0) },
            _ => at(base, field.offset()),
        }
    }

    pub(super) fn lower_store(&mut self, field: Field, kinds: Kinds, args: &[Val]) {
        let value = args[args.len() - 1];
        let (src, address) = (self.operand(value), self.field_address(field, args));
        self.inst(Inst::Store { address, src, width: field.width() });
        let kinds = kinds & self.graph[value].ty.kinds;
        let is_immediate = self.graph.known_value(value).is_some_and(|value| !value.is_heap());
        if kinds == Kinds::OBJECT {
            self.mark_card(address);
        } else if kinds.overlaps(Kinds::HEAP) && !is_immediate {
            let is_pointer = self.label();
            self.branch(compare(Comparison::NoBits, src, 7), is_pointer);
            self.cold(is_pointer, None, |this, _| this.mark_card(address));
        }
    }

    fn mark_card(&mut self, slot: Address<VReg>) {
        let address = self.address_of(slot);
        let card = self.binary(BinaryOp::ShiftRightUnsigned, address, i64::from(CARD_SHIFT));
        let table = self.load(in_vm(offset_of!(Vm, heap) + Heap::CARD_BIAS_OFFSET));
        self.inst(Inst::Store {
            address: Address { index: Some((card, 0)), ..at(table, 0) },
            src: 1.into(),
            width: Width::Bits8,
        });
    }

    /// A cell that is a plain word, and so no Ruby value, is an environment.
    pub(super) fn allocate(&mut self, cell: VReg, repr: Repr, size: usize, inner: Option<(u8, u8)>, words: &[Val]) {
        let (words, is_object) = (self.operands(words), repr != Repr::Word);
        let kind = if is_object { CellKind::Object } else { CellKind::Words };
        let request = || vec![(size as i64).into(), i64::from(is_object).into()];
        let refill = |this: &mut Self| this.call_leaf(runtime::allocate(), request(), cell);
        if size > MAX_SMALL_SIZE {
            refill(self);
        } else {
            let (run, exhausted) = (offset_of!(Vm, heap) + Heap::run_offset(kind, size), self.label());
            let (cursor, limit) = (in_vm(run + offset_of!(Run, cursor)), in_vm(run + offset_of!(Run, limit)));
            self.inst(Inst::Load { dst: cell, address: cursor, width: Width::Bits64 });
            let end = self.binary(BinaryOp::Add, cell, Heap::cell_size(size) as i64);
            self.branch(
                Condition::Memory { comparison: Comparison::Below, lhs: limit, width: Width::Bits64, rhs: end.into() },
                exhausted,
            );
            self.store(cursor, end);
            self.cold(exhausted, Some(cell), |this, _| refill(this));
        }
        // The cell is already zero, and is too young to need the barrier.
        for (offset, word) in (0..).step_by(8).zip(words).filter(|it| it.1 != Operand::Constant(0)) {
            self.store(at(cell, offset), word);
        }
        if let Some((word, offset)) = inner {
            let pointer = self.binary(BinaryOp::Add, cell, i64::from(offset));
            self.store(at(cell, i32::from(word) * WORD), pointer);
        }
    }

    pub(super) fn reserve(&mut self, array: Val, length: Val, count: u32, exit: ExitId) {
        let (array, length, full) = (self.operand(array), self.operand(length), self.label());
        let last =
            if count == 1 { length } else { self.binary(BinaryOp::Add, length, 2 * (i64::from(count) - 1)).into() };
        let capacity = at(array, Field::Capacity.offset());
        self.branch(
            Condition::Memory { comparison: Comparison::BelowOrEqual, lhs: capacity, width: Width::Bits64, rhs: last },
            full,
        );
        self.cold(full, None, |this, _| {
            let grown = this.temporary();
            this.call_leaf(runtime::grow_array(), vec![array, i64::from(count).into()], grown);
            this.exit_if(compare(Comparison::Equal, grown, 0), exit);
        });
    }

    /// Runs `body` for as long as `condition` holds. `carried` is every register that either of them uses.
    fn repeat_while(&mut self, condition: Condition<VReg>, carried: &[VReg], body: impl FnOnce(&mut Self)) {
        let (start, done): (Label, Label) = (self.label(), self.label());
        self.branch(condition.negated(), done);
        self.inst(Inst::Label(start));
        body(self);
        self.branch(condition, start);
        self.code.extend(carried.iter().copied().map(Lir::Keep));
        self.inst(Inst::Label(done));
    }

    fn advance(&mut self, pointer: VReg, by: i32) {
        self.inst(Inst::Binary { op: BinaryOp::Add, dst: pointer, lhs: pointer.into(), rhs: i64::from(by).into() });
    }

    /// The two runs are the same or do not overlap.
    pub(super) fn copy_elements(&mut self, fixed: Option<(u8, u8)>, args: &[Val]) {
        let (to, from) = (self.operand(args[0]), self.operand(args[1]));
        if let Some((words, rotate)) = fixed {
            self.inst(Inst::CopyWords { to: at(to, 0), from: at(from, 0), words, rotate });
            // So few words touch at most two cards.
            self.mark_card(at(to, 0));
            return self.mark_card(at(to, (i32::from(words) - 1) * WORD));
        }
        let bytes = self.operand(args[2]);
        let (end, to, from) = (self.binary(BinaryOp::Add, to, bytes), self.copy(to), self.copy(from));
        self.repeat_while(compare(Comparison::Below, to, end), &[to, from, end], |this| {
            let element = this.load(at(from, 0));
            this.store(at(to, 0), element);
            this.mark_card(at(to, 0));
            this.advance(to, WORD);
            this.advance(from, WORD);
        });
    }

    pub(super) fn reverse_elements(&mut self, start: Val, end: Val) {
        let (start, end) = (self.operand(start), self.operand(end));
        let (low, high) = (self.copy(start), self.binary(BinaryOp::Sub, end, i64::from(WORD)));
        self.repeat_while(compare(Comparison::Below, low, high), &[low, high], |this| {
            let (first, last) = (this.load(at(low, 0)), this.load(at(high, 0)));
            for (pointer, element, step) in [(low, last, WORD), (high, first, -WORD)] {
                this.store(at(pointer, 0), element);
                this.mark_card(at(pointer, 0));
                this.advance(pointer, step);
            }
        });
    }
}
