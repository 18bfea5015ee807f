//! Jumps of every length, tables, literals, padding and marks.

use backend_tests::{at, float, function};
use jitgen::machine::Operand::Constant;
use jitgen::machine::{
    BinaryOp, CheckedOp, Comparison, Condition, FloatComparison, FloatOp, Inst, Label, Place, UnaryOp,
};

use crate::machine::{Machine, on_each_machine};

fn increment(place: Place) -> Inst {
    Inst::Binary { op: BinaryOp::Add, dst: place, lhs: at(place), rhs: Constant(1) }
}

fn branch(comparison: Comparison, lhs: Place, rhs: i64, target: Label) -> Inst {
    Inst::Branch { condition: Condition::Int { comparison, lhs: at(lhs), rhs: Constant(rhs) }, target }
}

/// Jumps of each kind, which are taken if the first argument is 0 and not if it is 1.
fn conditional_jumps(machine: &Machine, target: Label) -> Vec<Inst> {
    let (input, spare) = (machine.argument(0), machine.argument(2));
    let floats = |comparison, negated, rhs| Inst::Branch {
        condition: Condition::Float { comparison, negated, lhs: at(Place::Slot(0)), rhs: Constant(rhs) },
        target,
    };
    vec![
        branch(Comparison::Equal, input, 0, target),
        branch(Comparison::NoBits, input, 1, target),
        branch(Comparison::Less, input, 1, target),
        floats(FloatComparison::Equal, false, 0),
        floats(FloatComparison::Equal, true, 1),
        Inst::Checked { op: CheckedOp::Sub, dst: spare, lhs: at(spare), rhs: Constant(1), overflow: target },
    ]
}

/// `lengths` counts the increments in the filler, of four bytes each, and the moves, which take three on x86-64.
fn check_jumps_over(machine: &Machine, lengths: impl IntoIterator<Item = (usize, usize)>) {
    let (input, count, spare) = (machine.argument(0), machine.argument(1), machine.argument(2));
    let (target, start) = (Label(0), Label(1));
    for (length, moves) in lengths {
        for jump in conditional_jumps(machine, target) {
            let prepare = [
                Inst::Move { dst: Place::Slot(0), src: at(input) },
                Inst::Binary { op: BinaryOp::Xor, dst: spare, lhs: at(input), rhs: Constant(i64::MIN) },
            ];
            let mut filler = vec![increment(count); length];
            filler.extend(vec![Inst::Move { dst: machine.argument(3), src: at(input) }; moves]);
            let taken = [Inst::Label(target), Inst::Return(Constant(-1))];
            let not_taken = [Inst::Return(at(count))];
            let jump = [jump];
            let forward = [&prepare[..], &jump, &filler, &not_taken, &taken].concat();
            let skip = [Inst::Jump(start)];
            let backward = [&prepare[..], &skip, &taken, &filler, &[Inst::Label(start)], &jump, &not_taken].concat();
            for (insts, count) in [(forward, length as i64), (backward, 0)] {
                let code = machine.install(&function(16, insts));
                let results = [0, 1].map(|input| machine.call(&code, 0, [input, 0, 0, 0]));
                assert_eq!(results, [-1, count], "{jump:?} over {length} instructions");
            }
        }
    }
}

#[test]
fn jumps_around_the_limits_of_short_encodings() {
    let lengths = || (0..40).chain(8184..8194).flat_map(|length| (0..4).map(move |moves| (length, moves)));
    on_each_machine(|machine| check_jumps_over(machine, lengths()));
}

#[test]
fn jumps_over_more_than_a_megabyte() {
    on_each_machine(|machine| check_jumps_over(machine, [(262_145, 0)]));
}

/// Whether one jump is short depends on the size of those that it spans.
#[test]
fn overlapping_jumps() {
    on_each_machine(|machine| {
        let (input, count) = (machine.argument(0), machine.argument(1));
        for (blocks, span) in (1..40).map(|span| (100, span)).chain([(12_000, 4090), (12_000, 4096)]) {
            let mut insts = Vec::new();
            for block in 0..blocks + span {
                insts.extend([Inst::Label(Label(block)), increment(count)]);
                if block < blocks {
                    insts.push(branch(Comparison::AnyBits, input, 1, Label(block + span)));
                }
            }
            insts.push(Inst::Return(at(count)));
            let code = machine.install(&function(0, insts));
            let jumps = blocks.div_ceil(span);
            let expected = [blocks + span, jumps + blocks + span - jumps * span].map(i64::from);
            assert_eq!([0, 1].map(|input| machine.call(&code, 0, [input, 0, 0, 0])), expected, "span {span}");
        }
    });
}

#[test]
fn tables_and_literals_in_a_function_of_megabytes() {
    const ARMS: u32 = 400;
    on_each_machine(|machine| {
        let (input, count) = (machine.argument(0), machine.argument(1));
        let x = Place::FloatRegister(machine.backend.registers().float[0]);
        let mut insts = vec![Inst::JumpTable { index: input, targets: (0..ARMS).rev().map(Label).collect() }];
        for arm in 0..ARMS {
            insts.extend([
                Inst::Label(Label(arm)),
                Inst::Float { op: FloatOp::Mul, dst: x, lhs: float(f64::from(arm) + 0.123), rhs: float(1000.1) },
                Inst::Unary { op: UnaryOp::FloatToInt, dst: count, src: at(x) },
                Inst::Return(at(count)),
            ]);
            insts.extend(vec![increment(count); 1400]);
        }
        let code = machine.install(&function(0, insts));
        for arm in 0..ARMS {
            let expected = ((f64::from(arm) + 0.123) * 1000.1) as i64;
            assert_eq!(machine.call(&code, 0, [(ARMS - 1 - arm) as usize, 0, 0, 0]), expected);
        }
    });
}

#[test]
fn an_aligned_loop_is_marked_where_it_starts() {
    on_each_machine(|machine| {
        let count = machine.argument(0);
        for before in 0..16 {
            let mut insts = vec![Inst::Mark(7), Inst::Mark(3)];
            insts.extend(vec![increment(count); before]);
            insts.extend([Inst::AlignLoop, Inst::Label(Label(0)), Inst::Mark(9), increment(count)]);
            insts.extend([branch(Comparison::Less, count, 100, Label(0)), Inst::Return(at(count))]);
            let function = function(0, insts);
            assert_eq!(machine.run(&function, [0; 4]), 100);

            let code = machine.backend.assemble(&function);
            let [(7, first), (3, second), (9, start)] = code.marks[..] else { panic!("{:?}", code.marks) };
            assert_eq!((first, start % 16), (second, 0));
            let lines = machine.backend.disassemble(&code);
            assert!(lines.iter().any(|(offset, text)| *offset == start && text.starts_with("add")), "{lines:?}");
        }
    });
}

#[test]
fn arithmetic_gives_nan() {
    on_each_machine(|machine| {
        let x = Place::FloatRegister(machine.backend.registers().float[0]);
        let result = machine.argument(0);
        for inst in [
            Inst::Float { op: FloatOp::Div, dst: x, lhs: float(0.0), rhs: float(0.0) },
            Inst::Float { op: FloatOp::Add, dst: x, lhs: float(1.0), rhs: float(f64::NAN) },
            Inst::Unary { op: UnaryOp::FloatSqrt, dst: x, src: float(-1.0) },
        ] {
            let insts = vec![inst, Inst::Move { dst: result, src: at(x) }, Inst::Return(at(result))];
            assert!(f64::from_bits(machine.run(&function(0, insts), [0; 4]) as u64).is_nan());
        }
    });
}
