//! A compile's IR and machine code as lines of text, each with the place that it came from.

use indexmap::IndexMap;
use jitgen::ir::{Callable, Op};
use jitgen::lower::origin_of_mark;
use jitgen::{Compilation, RustCallee};
use monoruby_vm::Vm;

use crate::calls::callee_name;
use crate::place::Place;

pub struct Line {
    pub text: String,
    pub place: Option<Place>,
}

pub struct Listing {
    pub ir: Vec<Line>,
    pub asm: Vec<Line>,
}

impl Listing {
    pub fn new(vm: &Vm, compilation: &Compilation) -> Listing {
        Listing { ir: ir(vm, compilation), asm: asm(compilation) }
    }
}

/// A call into Rust is given the name of the Ruby method that it is for.
pub fn ir(vm: &Vm, Compilation { graph, .. }: &Compilation) -> Vec<Line> {
    let callees: IndexMap<_, _> = (graph.blocks.iter().flat_map(|block| &block.nodes))
        .filter_map(|&val| match graph[val].op {
            Op::Call { target, .. } => {
                let word = if let Callable::Routine(routine) = target { routine.name } else { "builtin" };
                Some(((graph[val].origin, word), RustCallee::of(graph, target, &graph[val].args)?))
            }
            _ => None,
        })
        .filter(|(_, callee)| !matches!(callee, RustCallee::Routine(_)))
        .collect();
    let line = |jitgen::ir::Line { text, origin }| {
        let routine = text.split_once("call ").and_then(|(_, rest)| rest.split(' ').next());
        let callee = origin.zip(routine).and_then(|key| callees.get(&key).copied());
        let note = callee.map(|callee| format!("  # {}", callee_name(callee))).unwrap_or_default();
        Line { text: text + &note, place: origin.map(|origin| Place::of_origin(&graph.states, origin)) }
    };
    graph.listing(vm).into_iter().map(line).collect()
}

pub fn asm(Compilation { graph, assembled, backend, .. }: &Compilation) -> Vec<Line> {
    let (mut marks, mut place) = (assembled.marks.iter().peekable(), None);
    let mut lines = Vec::new();
    for (offset, text) in backend.disassemble(assembled) {
        while let Some(&(mark, _)) = marks.next_if(|mark| mark.1 <= offset) {
            place = origin_of_mark(graph, mark).map(|origin| Place::of_origin(&graph.states, origin));
            if place.is_none() {
                lines.push(Line { text: "exits:".into(), place });
            }
        }
        lines.push(Line { text: format!("{offset:6x}  {text}"), place });
    }
    lines
}
