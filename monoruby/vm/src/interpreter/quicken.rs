//! Choosing a specialised instruction for a call that has just resolved.

use monoruby_bytecode::{BlockArgument, Callee, Operand};

use super::insn::{LITERAL, Opcode};
use crate::code::MAX_PLAIN_ARITY;
use crate::site::Cached;
use crate::{FieldSlot, Insn, Intrinsic, Kind, Method, MethodBody, ShapeId, Site, Value, Vm, sym};

/// Stands in for the hits of instructions that are too cheap to count them.
const UNCOUNTED_HITS: u32 = 1 << 20;

/// The register and literal forms of a fixnum operation, and whether its operands may be exchanged.
fn fixnum_opcodes(intrinsic: Intrinsic) -> Option<(Opcode, Opcode, bool)> {
    use Opcode::*;
    Some(match intrinsic {
        Intrinsic::Add => (Add, AddLiteral, true),
        Intrinsic::Subtract => (Subtract, SubtractLiteral, false),
        Intrinsic::Multiply => (Multiply, MultiplyLiteral, true),
        Intrinsic::Divide => (Divide, DivideLiteral, false),
        Intrinsic::Modulo => (Modulo, ModuloLiteral, false),
        Intrinsic::IntegerAnd => (And, AndLiteral, true),
        Intrinsic::IntegerOr => (Or, OrLiteral, true),
        Intrinsic::IntegerXor => (Xor, XorLiteral, true),
        Intrinsic::IntegerShiftLeft => (ShiftLeft, ShiftLeftLiteral, false),
        Intrinsic::IntegerShiftRight => (ShiftRight, ShiftRightLiteral, false),
        Intrinsic::IntegerBit => (Bit, BitLiteral, false),
        Intrinsic::Less => (Less, LessLiteral, false),
        Intrinsic::LessOrEqual => (LessOrEqual, LessOrEqualLiteral, false),
        Intrinsic::Greater => (Greater, GreaterLiteral, false),
        Intrinsic::GreaterOrEqual => (GreaterOrEqual, GreaterOrEqualLiteral, false),
        Intrinsic::NumberEqual => (Equal, EqualLiteral, true),
        Intrinsic::NotEqual => (NotEqual, NotEqualLiteral, true),
        _ => return None,
    })
}

fn float_opcode(intrinsic: Intrinsic) -> Option<Opcode> {
    Some(match intrinsic {
        Intrinsic::Add => Opcode::FloatAdd,
        Intrinsic::Subtract => Opcode::FloatSubtract,
        Intrinsic::Multiply => Opcode::FloatMultiply,
        Intrinsic::Divide => Opcode::FloatDivide,
        Intrinsic::Less => Opcode::FloatLess,
        Intrinsic::Greater => Opcode::FloatGreater,
        _ => return None,
    })
}

impl Vm {
    /// Specialises a generic call for `values`, which it has just been given, if its cache says how.
    pub(super) fn quicken_call(&mut self, site: &'static Site, values: &[Value]) {
        let (call, insn) = (site.call(), site.insn());
        let subject = usize::from(matches!(call.callee, Callee::Primitive(_)));
        let simple = site.plain && call.block == BlockArgument::None;
        let opcode = match (call.callee, values.get(subject)) {
            (Callee::Yield, _) => simple.then_some(Opcode::Yield),
            (_, Some(receiver)) => {
                let shape = receiver.shape();
                let Cached::Method(method) = site.cached(shape) else {
                    return insn.opcode.set(Opcode::Call);
                };
                site.specialize_for(shape);
                self.opcode_for_method(site, method, &values[subject..], simple)
            }
            _ => None,
        };
        insn.opcode.set(opcode.unwrap_or(Opcode::Call));
    }

    fn opcode_for_method(
        &mut self,
        site: &'static Site,
        method: &'static Method,
        values: &[Value],
        simple: bool,
    ) -> Option<Opcode> {
        let (call, insn) = (site.call(), site.insn());
        match method.body {
            MethodBody::Bytecode(code)
                if site.plain && matches!(call.block, BlockArgument::None | BlockArgument::Literal(_)) =>
            {
                code.link(self);
                insn.immediate.set(std::ptr::from_ref(code) as u64);
                insn.b.set(u16::from(call.block != BlockArgument::None));
                let bare_receiver = site.operands[0].register().filter(|_| simple && call.args.is_empty());
                insn.a.set(bare_receiver.unwrap_or(0));
                let opcode = if bare_receiver.is_some() { Opcode::CallWithoutArguments } else { Opcode::CallMethod };
                (code.layout.get().plain_arity as usize == call.args.len()).then_some(opcode)
            }
            MethodBody::Reader(name) if simple && call.args.is_empty() => {
                let FieldSlot::Inline(index) = self.shapes.find_field(values[0].shape(), name)? else { return None };
                insn.a.set(site.operands[0].register()?);
                insn.b.set(index as u16);
                Some(Opcode::CallReader)
            }
            MethodBody::Native(builtin) if simple => {
                let receiver = if let Callee::Method { receiver, .. } = call.callee { Some(receiver) } else { None };
                let operands: Vec<_> =
                    receiver.into_iter().chain(call.args.iter().map(|argument| argument.value)).collect();
                let intrinsic = builtin.intrinsic.filter(|_| operands.len() == values.len());
                intrinsic.and_then(|intrinsic| self.opcode_for_intrinsic(site, intrinsic, &operands, values)).or_else(
                    || {
                        insn.counts[0].set(0);
                        insn.immediate.set(std::ptr::from_ref(method) as u64);
                        insn.a.set(u16::from(matches!(call.callee, Callee::Primitive(_))));
                        (call.args.len() < MAX_PLAIN_ARITY).then_some(Opcode::CallNative)
                    },
                )
            }
            _ => None,
        }
    }

    fn opcode_for_intrinsic(
        &mut self,
        site: &'static Site,
        intrinsic: Intrinsic,
        operands: &[Operand],
        values: &[Value],
    ) -> Option<Opcode> {
        let insn: &Insn = site.insn();
        if operands.iter().take(2).filter(|operand| operand.reg().is_none()).count() > 1 {
            return None;
        }
        [&insn.a, &insn.b]
            .into_iter()
            .zip(operands)
            .for_each(|(field, &operand)| insn.encode(site.code, field, operand));
        let (left_is_literal, right_is_literal) =
            (insn.a.get() == LITERAL, operands.len() > 1 && insn.b.get() == LITERAL);
        if intrinsic != Intrinsic::ArrayGet {
            insn.counts[0].set(UNCOUNTED_HITS);
        }
        match (intrinsic, values) {
            (Intrinsic::Not, [_]) if !left_is_literal => Some(Opcode::Not),
            (Intrinsic::Identical, [_, _]) => Some(Opcode::Identical),
            (_, [left, right]) if left.is_fixnum() && right.is_fixnum() => {
                let (opcode, literal_opcode, commutes) = fixnum_opcodes(intrinsic)?;
                if intrinsic == Intrinsic::NotEqual {
                    self.method_of(*left, sym!("=="))?.intrinsic().filter(|&it| it == Intrinsic::NumberEqual)?;
                    self.names.watch(sym!("=="), site);
                }
                if left_is_literal {
                    insn.a.set(commutes.then_some(insn.b.get())?);
                }
                Some(if left_is_literal || right_is_literal { literal_opcode } else { opcode })
            }
            (_, [left, right]) if left.shape() == ShapeId::FLONUM && right.is_flonum() => float_opcode(intrinsic),
            (_, [array, arguments @ ..]) if array.kind() == Kind::Array && !left_is_literal => {
                match (intrinsic, arguments) {
                    (Intrinsic::ArrayGet, [index]) if index.is_fixnum() => {
                        Some(if right_is_literal { Opcode::ArrayGetLiteral } else { Opcode::ArrayGet })
                    }
                    (Intrinsic::ArraySet, [index, _]) if index.is_fixnum() => Some(Opcode::ArraySet),
                    (Intrinsic::ArrayAppend, [_]) => Some(Opcode::ArrayAppend),
                    (Intrinsic::ArrayLength, []) => Some(Opcode::ArrayLength),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
