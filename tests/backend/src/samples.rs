//! Typical instruction sequences, whose assembly each backend keeps as a snapshot.

use std::fmt::Write;

use jitgen::machine::Operand::Constant;
use jitgen::machine::{
    Address, Backend, Base, BinaryOp, CallTarget, CheckedOp, Comparison, Condition, FloatComparison, FloatOp, Inst,
    Label, Operand, Place, Registers, UnaryOp, Width,
};

use crate::{at, context, field, float, frame, function};

const POINTER: i64 = 0x7f12_3456_7000;
/// Bound after each sample's last instruction and a return.
const EXIT: Label = Label(0);

/// Each sample's name and disassembly.
pub fn listing(backend: &dyn Backend) -> String {
    let mut text = String::new();
    for (name, frame_size, mut insts) in samples(backend.registers()) {
        insts.extend([Inst::Return(Constant(0)), Inst::Label(EXIT), Inst::Return(Constant(1))]);
        writeln!(text, "{name}:").unwrap();
        for (offset, instruction) in backend.disassemble(&backend.assemble(&function(frame_size, insts))) {
            writeln!(text, "{offset:6x}  {instruction}").unwrap();
        }
    }
    text
}

fn binary(op: BinaryOp, dst: Place, lhs: Place, rhs: Operand) -> Inst {
    Inst::Binary { op, dst, lhs: at(lhs), rhs }
}

fn checked(op: CheckedOp, dst: Place, lhs: Place, rhs: Operand) -> Inst {
    Inst::Checked { op, dst, lhs: at(lhs), rhs, overflow: EXIT }
}

fn compare(comparison: Comparison, lhs: Place, rhs: Operand) -> Condition {
    Condition::Int { comparison, lhs: at(lhs), rhs }
}

fn exit_if(condition: Condition) -> Inst {
    Inst::Branch { condition, target: EXIT }
}

fn load(dst: Place, address: Address) -> Inst {
    Inst::Load { dst, address, width: Width::Bits64 }
}

fn samples(registers: &Registers) -> Vec<(&'static str, u32, Vec<Inst>)> {
    use BinaryOp::*;
    use Comparison::*;
    let [a, b, c] = [0, 1, 2].map(|index| Place::Register(registers.general[index]));
    let [x, y] = [0, 1].map(|index| Place::FloatRegister(registers.float[index]));
    let [slot, other_slot] = [8, 16].map(Place::Slot);
    let element = |shift, offset| Address { base: Base::Operand(at(b)), index: Some((c, shift)), offset };
    let floats = |comparison, negated| Condition::Float { comparison, negated, lhs: at(x), rhs: at(y) };
    let in_memory = |comparison, width, rhs| Condition::Memory { comparison, lhs: field(at(a), 4), width, rhs };

    let constants = [0, 1, -1, 0xffff_ffff, 0x5555_5555_5555_5555, POINTER, -0x1_0000_0002];
    let constants = constants.map(|value| Inst::Move { dst: a, src: Constant(value) }).to_vec();
    let arithmetic = vec![
        binary(Add, a, a, Constant(2)),
        binary(Add, a, b, at(c)),
        binary(Sub, a, b, Constant(0x5000)),
        binary(Sub, a, b, at(a)),
        binary(Mul, a, b, Constant(5)),
        binary(Mul, a, b, Constant(100)),
        binary(And, a, b, Constant(0xff)),
        binary(And, a, a, Constant(0x3f0)),
        binary(Xor, a, a, Constant(-1)),
        binary(ShiftLeft, a, b, Constant(1)),
        binary(ShiftRightSigned, a, a, Constant(1)),
        binary(RotateRight, a, b, Constant(3)),
        binary(ShiftLeft, a, b, at(c)),
    ];
    let division = vec![binary(Rem, a, b, at(c)), binary(MulHigh, a, b, Constant(0x6666_6666_6666_6667))];
    let overflow = vec![
        checked(CheckedOp::Add, a, a, Constant(2)),
        checked(CheckedOp::Sub, a, b, at(c)),
        checked(CheckedOp::Mul, a, b, at(c)),
    ];
    let slots = vec![
        binary(Add, slot, slot, Constant(2)),
        binary(Or, a, a, at(slot)),
        exit_if(compare(Less, slot, Constant(100))),
        load(a, field(at(slot), 8)),
        load(other_slot, field(at(slot), 16)),
        binary(Add, b, b, at(other_slot)),
    ];
    let addresses = vec![
        load(a, field(at(b), 0)),
        load(a, field(at(b), -8)),
        load(a, context(0x1_0008)),
        load(a, element(3, 0)),
        Inst::Load { dst: a, address: element(0, 16), width: Width::Bits8 },
        load(a, field(Constant(POINTER), 8)),
        load(x, field(Constant(POINTER + 0x40), 8)),
        Inst::Store { address: field(at(b), 4), src: Constant(0), width: Width::Bits32 },
        Inst::LoadAddress { dst: a, address: element(2, 24) },
    ];
    let conditions = vec![
        exit_if(compare(Equal, a, Constant(0))),
        exit_if(compare(Less, a, Constant(0))),
        exit_if(compare(NoBits, a, Constant(1))),
        exit_if(compare(AnyBits, a, Constant(7))),
        exit_if(compare(AboveOrEqual, a, at(b))),
        exit_if(in_memory(NotEqual, Width::Bits32, Constant(77))),
        exit_if(in_memory(AnyBits, Width::Bits64, Constant(0x400))),
        Inst::Select { dst: a, condition: compare(Greater, b, at(c)), if_true: Constant(20), if_false: Constant(0) },
    ];
    let floating_point = vec![
        Inst::Float { op: FloatOp::Sub, dst: x, lhs: at(y), rhs: at(x) },
        Inst::Float { op: FloatOp::Mul, dst: x, lhs: float(0.1), rhs: at(y) },
        Inst::Float { op: FloatOp::Add, dst: x, lhs: at(x), rhs: float(2.0) },
        Inst::Unary { op: UnaryOp::FloatAbs, dst: x, src: at(x) },
        Inst::Unary { op: UnaryOp::IntToFloat, dst: x, src: at(a) },
        exit_if(floats(FloatComparison::Less, true)),
        exit_if(floats(FloatComparison::Equal, false)),
    ];
    let copies = vec![
        Inst::CopyWords { to: field(at(a), 0), from: field(at(a), 0), words: 16, rotate: 8 },
        Inst::CopyWords { to: element(3, 0), from: frame(0), words: 3, rotate: 2 },
    ];
    let control = vec![
        Inst::AlignLoop,
        Inst::Label(Label(1)),
        Inst::Call(CallTarget::Address(POINTER as usize)),
        Inst::Call(CallTarget::Indirect(POINTER as usize)),
        Inst::Call(CallTarget::FirstArgumentField(16)),
        Inst::Move { dst: c, src: at(Place::Register(registers.result)) },
        Inst::JumpTable { index: c, targets: [Label(1), Label(2), EXIT].into() },
        Inst::Label(Label(2)),
    ];
    let large_frame = [0, 0x9000, 0x1_0008].map(|slot| Inst::Move { dst: Place::Slot(slot), src: at(a) }).to_vec();
    vec![
        ("constants", 0, constants),
        ("arithmetic", 0, arithmetic),
        ("division", 0, division),
        ("overflow", 0, overflow),
        ("slots", 32, slots),
        ("addresses", 0, addresses),
        ("conditions", 0, conditions),
        ("floating point", 0, floating_point),
        ("copies", 32, copies),
        ("control", 0, control),
        ("large frame", 0x1_0010, large_frame),
    ]
}
