//! The dispatch loop. It handles only specialised instructions, and hands every other case to [`Vm::execute_generic`].
//!
//! A plain call to interpreted code stays in the loop: the callee's activation goes on the register stack, just before
//! its environment. Any other call recurses.

use std::hint::black_box;

use monoruby_bytecode::Op;

use super::in_place::RECORD_WORDS;
use super::insn::{Admits, LITERAL, Opcode};
use super::{Step, fixnum};
use crate::site::{Cached, Source};
use crate::{
    Activation, Array, Block, Code, Env, FieldSlot, Global, Insn, Method, Object, Proc, Result, ShapeId, Target, Value,
    Vm,
};

#[inline(always)]
fn count(counter: &std::cell::Cell<u32>) {
    counter.set(counter.get().wrapping_add(1));
}

/// The object, if it has the shape that the instruction is specialised for.
#[inline(always)]
fn expected_object(value: Value, insn: &Insn) -> Option<Object> {
    value.as_object().filter(|object| object.shape().bits() == insn.counts[1].get())
}

/// Specialises a field access for the object's shape, if the site knows an inline slot for that.
#[inline(never)]
fn switch_shape(insn: &Insn, object: Object) -> bool {
    let Some(Cached::Field(FieldSlot::Inline(index))) = insn.site().map(|site| site.observe(object.shape())) else {
        return false;
    };
    if insn.opcode.get() == Opcode::SetInlineField {
        insn.dst.set(Admits::Unknown as u16);
    }
    insn.b.set(index as u16);
    insn.counts[1].set(object.shape().bits());
    true
}

#[inline(always)]
unsafe fn store_field(vm: &mut Vm, insn: &Insn, object: Object, slot: FieldSlot, value: Value) {
    if insn.dst.get() + u16::from(value.is_fixnum()) < Admits::Anything as u16 {
        admit(vm, insn, object, slot, value);
    }
    // SAFETY: the caller has checked the object's shape.
    unsafe { vm.store(object.field(slot), value) };
}

#[inline(never)]
fn admit(vm: &mut Vm, insn: &Insn, object: Object, slot: FieldSlot, value: Value) {
    if vm.admit_to_field(object.shape(), slot, value) {
        insn.dst.set(Admits::Anything as u16);
    } else if value.is_fixnum() {
        insn.dst.set(Admits::Fixnums as u16);
    }
}

/// Copies a call's receiver and arguments to `slots`, and returns that.
#[inline(always)]
unsafe fn place_operands(
    operands: &[Source],
    registers: *const Value,
    slots: *mut Value,
    receiver: Value,
) -> *mut Value {
    // SAFETY: the registers are the site's, and the margin of the register stack has room for any plain arguments.
    unsafe {
        slots.write(receiver);
        for (at, operand) in operands.iter().enumerate().skip(1) {
            slots.add(at).write_volatile(operand.read(registers));
        }
    }
    slots
}

/// Runs `outermost` from its position until its function ends.
///
/// # Safety
/// `outermost` is interpreted and is the top of the stack.
pub(super) unsafe fn run(vm: &mut Vm, outermost: *const Activation) -> Result<Value> {
    // SAFETY: register numbers and jump distances come from verified bytecode, and each specialised instruction checks
    // the shape of an object before it reads that object's body. Any call may move the environment to the heap, so
    // `registers` is read again after each.
    unsafe {
        let mut activation = outermost;
        let mut pc = (*activation).position.get() as *const Insn;
        let mut registers = (*activation).env().registers();
        loop {
            let insn = &*pc;
            macro_rules! register {
                ($field:ident) => {
                    *registers.add(usize::from(insn.$field.get()))
                };
            }
            macro_rules! literal {
                () => {
                    Value::from_bits(insn.immediate.get())
                };
            }
            macro_rules! operand {
                ($field:ident) => {
                    if insn.$field.get() == LITERAL { literal!() } else { register!($field) }
                };
            }
            macro_rules! next {
                () => {{
                    pc = pc.add(1);
                    continue;
                }};
                ($result:expr) => {{
                    register!(dst) = $result;
                    next!()
                }};
            }
            macro_rules! branch {
                ($at:expr, $holds:expr) => {{
                    let at: *const Insn = $at;
                    let holds: bool = $holds;
                    if holds {
                        count(&(*at).counts[1]);
                        // Keeps this a real branch, which the CPU predicts, and not a conditional move.
                        black_box(());
                        pc = at.byte_offset((*at).immediate.get() as isize);
                    } else {
                        count(&(*at).counts[0]);
                        pc = at.add(1);
                    }
                    continue;
                }};
            }
            /// Writes a result, and takes the branch on it that follows, if one does.
            macro_rules! next_or_branch {
                ($result:expr, $truthy:expr) => {{
                    register!(dst) = $result;
                    pc = pc.add(1);
                    if (*pc).opcode.get() == Opcode::ThenBranchFalsy {
                        branch!(pc, !$truthy)
                    }
                    if (*pc).opcode.get() == Opcode::ThenBranchTruthy {
                        branch!(pc, $truthy)
                    }
                    continue;
                }};
            }
            macro_rules! decide {
                ($holds:expr) => {{
                    let holds: bool = $holds;
                    next_or_branch!(Value::bool(holds), holds)
                }};
            }
            macro_rules! arithmetic {
                ($right:expr, $operation:path) => {{
                    let (left, right) = (register!(a), $right);
                    if left.bits() & right.bits() & 1 == 1
                        && let Some(result) = $operation(left.bits() as i64, right.bits() as i64)
                    {
                        next!(Value::from_bits(result as u64))
                    }
                }};
            }
            macro_rules! compare {
                ($right:expr, $operator:tt) => {{
                    let (left, right) = (register!(a).bits() as i64, $right.bits() as i64);
                    if left & right & 1 == 1 {
                        decide!(left $operator right)
                    }
                }};
            }
            macro_rules! float {
                ($operator:tt, $finish:ident) => {
                    if let (Some(left), Some(right)) = (operand!(a).as_flonum(), operand!(b).as_flonum()) {
                        $finish!(left $operator right)
                    }
                };
            }
            macro_rules! next_float {
                ($number:expr) => {
                    if let Some(result) = Value::try_flonum($number) {
                        next!(result)
                    }
                };
            }
            macro_rules! array_get {
                ($index:expr) => {
                    if let (Some(object), Some(index)) = (expected_object(register!(a), insn), $index.as_fixnum()) {
                        count(&insn.counts[0]);
                        let array = object.value().as_array().unwrap_unchecked();
                        next!(array.get(index as usize).unwrap_or_else(|| {
                            let element = array.at(index);
                            if insn.b.get() != LITERAL || element.is_nil() {
                                insn.note_unusual_operands();
                            }
                            element
                        }))
                    }
                };
            }
            macro_rules! finish_call {
                ($call:expr) => {{
                    (*activation).position.set(pc as usize);
                    let dst = usize::from(insn.dst.get());
                    match $call {
                        Ok(result) => {
                            registers = (*activation).env().registers();
                            *registers.add(dst) = result;
                            next!()
                        }
                        Err(raised) => go_on!(vm.handle_unwinding(&*activation, raised)),
                    }
                }};
            }
            macro_rules! call_code {
                ($operands:expr, $code:expr, $closure:expr, $block:expr, $receiver:expr) => {{
                    let (code, record): (&'static Code, _) = ($code, vm.stack.register_top);
                    if !vm.can_push_in_place(code) {
                        let slots = place_operands($operands, registers, record.add(Env::HEADER_WORDS), $receiver);
                        finish_call!(vm.enter(code, $closure, $block, slots))
                    }
                    (*activation).position.set(pc as usize);
                    registers =
                        place_operands($operands, registers, record.add(RECORD_WORDS + Env::HEADER_WORDS), $receiver);
                    activation = vm.push_in_place(code, $closure, $block, activation);
                    pc = code.layout.get().start;
                    continue;
                }};
            }
            macro_rules! go_on {
                ($step:expr) => {{
                    let step = $step;
                    match vm.settle(step, outermost) {
                        Step::Continue => activation = vm.stack.top,
                        Step::Finish(result) => return result,
                    }
                    pc = (*activation).position.get() as *const Insn;
                    registers = (*activation).env().registers();
                    continue;
                }};
            }
            /// The receiver and the slot of its field. A miss takes another shape's inline slot from the site.
            macro_rules! inline_field {
                () => {
                    (*registers)
                        .as_object()
                        .filter(|&object| object.shape().bits() == insn.counts[1].get() || switch_shape(insn, object))
                        .map(|object| (object, FieldSlot::Inline(insn.b.get().into())))
                };
            }

            match insn.opcode.get() {
                Opcode::Generic | Opcode::Call => {}
                Opcode::Trace => {
                    (*activation).position.set(pc as usize);
                    go_on!(vm.execute_traced(&*activation))
                }
                Opcode::Move => next!(register!(a)),
                Opcode::LoadValue => next!(literal!()),
                Opcode::GetOuter => {
                    let outer = (*activation).env().outwards().nth(insn.b.get().into()).unwrap_unchecked();
                    next!(*outer.registers().add(insn.a.get().into()))
                }
                Opcode::SetOuter => {
                    let outer = (*activation).env().outwards().nth(insn.b.get().into()).unwrap_unchecked();
                    vm.store(outer.registers().add(insn.dst.get().into()), operand!(a));
                    next!()
                }
                Opcode::GetGlobal => next!((*(insn.immediate.get() as *const Global)).value.get()),
                Opcode::HasBlock => decide!((*activation).env().block().is_some()),

                Opcode::GetInlineField => {
                    if let Some((object, slot)) = inline_field!() {
                        let (value, following) = (object.read(slot), &*pc.add(1));
                        // Reads often come in pairs, and the second needs no dispatch and no test of its own.
                        if following.opcode.get() == Opcode::GetInlineField && following.counts[1] == insn.counts[1] {
                            register!(dst) = value;
                            *registers.add(following.dst.get().into()) =
                                object.read(FieldSlot::Inline(following.b.get().into()));
                            pc = pc.add(2);
                            continue;
                        }
                        next_or_branch!(value, value.is_truthy())
                    }
                }
                Opcode::GetOverflowField => {
                    if let Some(object) = expected_object(*registers, insn) {
                        next!(object.read(FieldSlot::Overflow(insn.b.get().into())))
                    }
                }
                Opcode::SetInlineField => {
                    if let Some((object, slot)) = inline_field!().filter(|it| !it.0.is_frozen()) {
                        store_field(vm, insn, object, slot, operand!(a));
                        next!()
                    }
                }
                Opcode::AddInlineField => {
                    if let Some(object) = expected_object(*registers, insn).filter(|object| !object.is_frozen()) {
                        object.header().shape = ShapeId::from_bits(insn.counts[0].get());
                        store_field(vm, insn, object, FieldSlot::Inline(insn.b.get().into()), operand!(a));
                        next!()
                    }
                }

                Opcode::Jump => {
                    count(&insn.counts[1]);
                    pc = pc.byte_offset(insn.immediate.get() as isize);
                    continue;
                }
                Opcode::BranchTruthy | Opcode::ThenBranchTruthy => branch!(pc, register!(a).is_truthy()),
                Opcode::BranchFalsy | Opcode::ThenBranchFalsy => branch!(pc, !register!(a).is_truthy()),
                Opcode::BranchNil => branch!(pc, register!(a).is_nil() == (insn.b.get() != 0)),
                Opcode::BranchGiven => branch!(pc, register!(a) != Value::UNDEFINED),
                Opcode::Switch => {
                    let site = insn.site().unwrap_unchecked();
                    if let Some(target) = site.switch_table().unwrap_unchecked().take(register!(a)) {
                        pc = pc.offset(target as isize - site.pc as isize);
                        continue;
                    }
                    count(&insn.counts[0]);
                    next!()
                }
                Opcode::Loop => {
                    count(&insn.counts[0]);
                    let countdown = insn.counts[1].get() as i32;
                    if countdown > 0 && !vm.is_interrupted() {
                        insn.counts[1].set(countdown as u32 - 1);
                        next!()
                    }
                }
                Opcode::IteratorLoop => {
                    count(&insn.counts[0]);
                    let env = (*activation).env();
                    let countdown = &env.own_block().map_or(env.code(), Block::code).iterator_countdown;
                    if countdown.get() > 0 && !vm.is_interrupted() {
                        countdown.set(countdown.get() - 1);
                        next!()
                    }
                }
                Opcode::Return => {
                    let result = operand!(a);
                    if activation == outermost {
                        return Ok(result);
                    }
                    activation = vm.pop_in_place(activation);
                    pc = (*activation).position.get() as *const Insn;
                    registers = (*activation).env().registers();
                    *registers.add((*pc).dst.get().into()) = result;
                    next!()
                }
                Opcode::NewArray => {
                    let items = &insn.site().unwrap_unchecked().operands;
                    next!(Array::of_few(vm, items.iter().map(|item| item.read(registers))).value())
                }
                Opcode::ExpandArray => {
                    if let Op::ExpandArray(expansion) = insn.site().unwrap_unchecked().op
                        && let Some(array) =
                            operand!(a).as_array().filter(|array| array.value().shape() == ShapeId::ARRAY)
                        && array.len() >= expansion.before.len()
                    {
                        expansion
                            .before
                            .iter()
                            .zip(array.unguarded_slice())
                            .for_each(|(dst, &value)| *registers.add(dst.index()) = value);
                        next!()
                    }
                }

                Opcode::CallMethod => {
                    let site = insn.site().unwrap_unchecked();
                    let receiver = site.operands.get_unchecked(0).read(registers);
                    if receiver.shape().bits() == insn.counts[1].get() {
                        count(&insn.counts[0]);
                        let code = &*(insn.immediate.get() as *const Code);
                        let block =
                            if insn.b.get() == 0 { None } else { vm.literal_block(site.op, (*activation).env()) };
                        call_code!(&site.operands, code, None, block, receiver)
                    }
                }
                Opcode::CallWithoutArguments => {
                    let receiver = register!(a);
                    if receiver.shape().bits() == insn.counts[1].get() {
                        count(&insn.counts[0]);
                        call_code!(&[], &*(insn.immediate.get() as *const Code), None, None, receiver)
                    }
                }
                Opcode::CallNative => {
                    let site = insn.site().unwrap_unchecked();
                    let subject = site.operands.get_unchecked(usize::from(insn.a.get())).read(registers);
                    let base = vm.stack.register_top;
                    if subject.shape().bits() == insn.counts[1].get() && base <= vm.stack.register_limit {
                        count(&insn.counts[0]);
                        let values = place_operands(
                            &site.operands,
                            registers,
                            base,
                            site.operands.get_unchecked(0).read(registers),
                        );
                        let (method, values) = (
                            &*(insn.immediate.get() as *const Method),
                            std::slice::from_raw_parts(values, site.operands.len()),
                        );
                        finish_call!({
                            vm.stack.register_top = base.add(values.len());
                            let result = vm.call_specialized_native(site, method, values);
                            vm.stack.register_top = base;
                            result
                        })
                    }
                }
                Opcode::CallReader => {
                    if let Some(object) = expected_object(register!(a), insn) {
                        count(&insn.counts[0]);
                        next!(object.read(FieldSlot::Inline(insn.b.get().into())))
                    }
                }
                Opcode::Yield => {
                    let site = insn.site().unwrap_unchecked();
                    let takes_as_given = |closure: &Proc| {
                        let layout = closure.code().layout.get();
                        layout.plain_arity as usize == site.operands.len() - 1
                            && !(layout.spreads_array && layout.plain_arity == 1)
                    };
                    if let Some(closure) = (*activation).env().block().map(Block::uncaptured).filter(takes_as_given) {
                        let code = closure.code();
                        if insn.immediate.replace(std::ptr::from_ref(code) as u64) != std::ptr::from_ref(code) as u64 {
                            site.observe_target(Target::Block(code));
                        }
                        call_code!(&site.operands, code, Some(closure), None, closure.receiver())
                    }
                }

                Opcode::Add => arithmetic!(register!(b), fixnum::add),
                Opcode::AddLiteral => arithmetic!(literal!(), fixnum::add),
                Opcode::Subtract => arithmetic!(register!(b), fixnum::subtract),
                Opcode::SubtractLiteral => arithmetic!(literal!(), fixnum::subtract),
                Opcode::Multiply => arithmetic!(register!(b), fixnum::multiply),
                Opcode::MultiplyLiteral => arithmetic!(literal!(), fixnum::multiply),
                Opcode::Divide => arithmetic!(register!(b), fixnum::divide),
                Opcode::DivideLiteral => arithmetic!(literal!(), fixnum::divide),
                Opcode::Modulo => arithmetic!(register!(b), fixnum::modulo),
                Opcode::ModuloLiteral => arithmetic!(literal!(), fixnum::modulo),
                Opcode::And => arithmetic!(register!(b), fixnum::and),
                Opcode::AndLiteral => arithmetic!(literal!(), fixnum::and),
                Opcode::Or => arithmetic!(register!(b), fixnum::or),
                Opcode::OrLiteral => arithmetic!(literal!(), fixnum::or),
                Opcode::Xor => arithmetic!(register!(b), fixnum::xor),
                Opcode::XorLiteral => arithmetic!(literal!(), fixnum::xor),
                Opcode::ShiftLeft => arithmetic!(register!(b), fixnum::shift_left),
                Opcode::ShiftLeftLiteral => arithmetic!(literal!(), fixnum::shift_left),
                Opcode::ShiftRight => arithmetic!(register!(b), fixnum::shift_right),
                Opcode::ShiftRightLiteral => arithmetic!(literal!(), fixnum::shift_right),
                Opcode::Bit => arithmetic!(register!(b), fixnum::bit),
                Opcode::BitLiteral => arithmetic!(literal!(), fixnum::bit),
                Opcode::Less => compare!(register!(b), <),
                Opcode::LessLiteral => compare!(literal!(), <),
                Opcode::LessOrEqual => compare!(register!(b), <=),
                Opcode::LessOrEqualLiteral => compare!(literal!(), <=),
                Opcode::Greater => compare!(register!(b), >),
                Opcode::GreaterLiteral => compare!(literal!(), >),
                Opcode::GreaterOrEqual => compare!(register!(b), >=),
                Opcode::GreaterOrEqualLiteral => compare!(literal!(), >=),
                Opcode::Equal => compare!(register!(b), ==),
                Opcode::EqualLiteral => compare!(literal!(), ==),
                Opcode::NotEqual => compare!(register!(b), !=),
                Opcode::NotEqualLiteral => compare!(literal!(), !=),
                Opcode::Identical => {
                    if operand!(a).shape().bits() == insn.counts[1].get() {
                        decide!(operand!(a) == operand!(b))
                    }
                }
                Opcode::Not => {
                    if register!(a).shape().bits() == insn.counts[1].get() {
                        decide!(!register!(a).is_truthy())
                    }
                }

                Opcode::FloatAdd => float!(+, next_float),
                Opcode::FloatSubtract => float!(-, next_float),
                Opcode::FloatMultiply => float!(*, next_float),
                Opcode::FloatDivide => float!(/, next_float),
                Opcode::FloatLess => float!(<, decide),
                Opcode::FloatGreater => float!(>, decide),

                Opcode::ArrayGet => array_get!(register!(b)),
                Opcode::ArrayGetLiteral => array_get!(literal!()),
                Opcode::ArrayLength => {
                    if let Some(object) = expected_object(register!(a), insn) {
                        next!(object.value().as_array().unwrap_unchecked().cell().length)
                    }
                }
                Opcode::ArraySet => {
                    if let Some(object) = expected_object(register!(a), insn).filter(|object| object.is_writable())
                        && let Some(index) = operand!(b).as_fixnum()
                        && let array = object.value().as_array().unwrap_unchecked()
                        && (index as usize) < array.len()
                    {
                        let value = insn.site().unwrap_unchecked().operands.last().unwrap_unchecked().read(registers);
                        vm.store(array.cell().items.add(index as usize), value);
                        next!(value)
                    }
                }
                Opcode::ArrayAppend => {
                    if let Some(object) = expected_object(register!(a), insn).filter(|object| object.is_writable())
                        && let array = object.value().as_array().unwrap_unchecked().cell()
                        && array.length != array.capacity
                    {
                        vm.store(array.items.add(array.length.bits() as usize >> 1), operand!(b));
                        array.length = Value::from_bits(array.length.bits() + 2);
                        next!(object.value())
                    }
                }
            }
            if let Some(site) = insn.site().filter(|site| matches!(site.op, Op::Call(_))) {
                finish_call!(vm.call_and_quicken(site, (*activation).env()))
            }
            (*activation).position.set(pc as usize);
            go_on!(vm.execute_generic(&*activation))
        }
    }
}
