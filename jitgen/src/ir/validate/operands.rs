//! The operands that each operation takes, and what it makes.

use super::{Verdict, ensure};
use crate::ir::{Check, Field, Graph, Node, Op, Repr, Terminator, Test, Val};
use crate::machine::UnaryOp;

#[derive(Clone, Copy, Debug)]
enum Wanted {
    Exactly(Repr),
    /// A value or a word. Arithmetic works on tagged bits, so it takes and makes either.
    Bits,
    Anything,
}

const VALUE: Wanted = Wanted::Exactly(Repr::Value);
const WORD: Wanted = Wanted::Exactly(Repr::Word);
const FLOAT: Wanted = Wanted::Exactly(Repr::Float);
const NOTHING: Wanted = Wanted::Exactly(Repr::Nothing);
const BITS: Wanted = Wanted::Bits;

impl Wanted {
    fn admits(self, repr: Repr) -> bool {
        match self {
            Wanted::Exactly(wanted) => repr == wanted,
            Wanted::Bits => matches!(repr, Repr::Value | Repr::Word),
            Wanted::Anything => true,
        }
    }
}

fn check_args(graph: &Graph, args: &[Val], wanted: &[Wanted]) -> Verdict {
    ensure!(args.len() == wanted.len(), "{} operands are given for {}", args.len(), wanted.len());
    for (&arg, wanted) in args.iter().zip(wanted) {
        let repr = graph[arg].ty.repr;
        ensure!(wanted.admits(repr), "{arg:?} is a {repr:?} where {wanted:?} is wanted");
    }
    Ok(())
}

fn of_test(test: Test) -> Vec<Wanted> {
    match test.check {
        Check::Words(_) => vec![BITS, BITS],
        Check::Fixnums(_) => vec![VALUE, VALUE],
        Check::Floats(_) => vec![FLOAT, FLOAT],
        Check::Is(_) | Check::Shape { .. } => vec![VALUE],
    }
}

fn of_address(field: Field) -> Vec<Wanted> {
    match field {
        Field::Element => vec![WORD, VALUE],
        Field::Byte => vec![WORD, BITS],
        Field::AnyIvar => vec![VALUE, WORD],
        _ => vec![BITS],
    }
}

pub fn check_node(graph: &Graph, node: &Node) -> Verdict {
    let (count, own) = (node.args.len(), Wanted::Exactly(node.ty.repr));
    let content = |field: Field| Wanted::Exactly(field.ty().repr);
    let (args, result) = match node.op {
        Op::Constant(_)
        | Op::VirtualClosure(_)
        | Op::VirtualObject { .. }
        | Op::VirtualUnwinding(_)
        | Op::Lingering
        | Op::Parameter(_) => (vec![], Wanted::Anything),
        Op::Phi => (vec![own; count], Wanted::Anything),
        Op::Binary(_) | Op::Checked(_) => (vec![BITS, BITS], BITS),
        Op::Tag => (vec![BITS], VALUE),
        Op::Float(_) => (vec![FLOAT, FLOAT], FLOAT),
        Op::Unary(UnaryOp::IntToFloat) => (vec![BITS], FLOAT),
        Op::Unary(UnaryOp::FloatToInt) => (vec![FLOAT], WORD),
        Op::Unary(_) => (vec![FLOAT], FLOAT),
        Op::BoxFloat => (vec![FLOAT], VALUE),
        Op::UnboxFloat => (vec![VALUE], FLOAT),
        Op::Select(test) => ([vec![own, own], of_test(test)].concat(), BITS),
        Op::Guard(test) => (of_test(test), NOTHING),
        Op::Poll | Op::CheckStack | Op::Countdown(_) | Op::Stumble => (vec![], NOTHING),
        Op::Load { field, .. } => (of_address(field), content(field)),
        Op::Store { field, .. } => ([of_address(field), vec![content(field)]].concat(), NOTHING),
        Op::Allocate { .. } => (vec![BITS; count], BITS),
        Op::Reserve(_) => (vec![VALUE, VALUE], NOTHING),
        Op::CopyElements { fixed: None } => (vec![WORD, WORD, BITS], NOTHING),
        Op::CopyElements { .. } | Op::ReverseElements => (vec![WORD, WORD], NOTHING),
        Op::CallLeaf(_) => (vec![Wanted::Anything; count], Wanted::Anything),
        Op::Call { registers, .. } => {
            ((0..count).map(|at| if at < registers.into() { BITS } else { VALUE }).collect(), VALUE)
        }
    };
    ensure!(result.admits(node.ty.repr), "it makes a {:?} where {result:?} is wanted", node.ty.repr);
    check_args(graph, &node.args, &args)
}

pub fn check_terminator(graph: &Graph, terminator: &Terminator) -> Verdict {
    let wanted = match terminator {
        Terminator::Branch { test, .. } => of_test(*test),
        Terminator::Switch { .. } => vec![BITS],
        Terminator::Return(_) => vec![VALUE],
        Terminator::Jump(_) | Terminator::Exit(_) | Terminator::Unreachable => vec![],
    };
    check_args(graph, terminator.args(), &wanted)
}
