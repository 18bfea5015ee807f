//! The verifier refuses each kind of broken function.

use monoruby_bytecode::{Function, Literal, LiteralId, Op, Operand, Position, Reg, Test};

const RETURN: Op = Op::Return { src: Operand::Reg(Reg::SELF) };

fn branch(target: u32) -> Op {
    Op::Branch { test: Test::Truthy, src: Reg::SELF, target }
}

fn write(dst: u16, literal: u32) -> Op {
    Op::Move { dst: Reg(dst), src: Operand::Literal(LiteralId(literal)) }
}

fn fault(ops: &[Op]) -> String {
    let positions = vec![Position::default(); ops.len()];
    let literals = vec![Literal::Nil];
    Function { register_count: 2, ops: ops.to_vec(), positions, literals, ..Function::default() }.verify().unwrap_err()
}

#[test]
fn indices() {
    assert_eq!(fault(&[write(2, 0), RETURN]), "at 0: no such register");
    assert_eq!(fault(&[write(0, 0), RETURN]), "at 0: no such register");
    assert_eq!(fault(&[write(1, 1), RETURN]), "at 0: no such literal");
    assert_eq!(fault(&[branch(2), RETURN]), "at 0: no such target");
}

#[test]
fn control_flow() {
    assert_eq!(fault(&[write(1, 0)]), "control runs off the end");
    assert_eq!(fault(&[write(1, 0), branch(0), RETURN]), "at 1: a backward jump misses a loop");
    assert_eq!(fault(&[branch(2), Op::Loop, branch(1), RETURN]), "at 2: a loop is entered past its head");
    assert_eq!(fault(&[Op::Loop, Op::Loop, branch(0), branch(1), RETURN]), "at 1: loops overlap");
}

#[test]
fn a_temporary_is_written_on_every_path() {
    let ops = [branch(2), write(1, 0), Op::Return { src: Operand::Reg(Reg(1)) }];
    assert_eq!(fault(&ops), "at 2: a temporary is read before it is written");
}
