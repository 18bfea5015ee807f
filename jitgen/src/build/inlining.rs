//! What to inline. Frames are built in bytecode order, so what is only warm must leave room for what is hot.

use monoruby_vm::Code;
use monoruby_vm::bytecode::Op;

use super::Builder;
use super::frames::Invocation;

const MAX_DEPTH: usize = 14;

/// The most instructions in a callee, and the most nodes in the graph so far, for which it is inlined.
#[derive(Clone, Copy)]
struct Allowance {
    callee: usize,
    graph: usize,
}

/// No bigger than the call that it replaces.
const COLD: Allowance = Allowance { callee: 10, graph: 2_000 };
const WARM: Allowance = Allowance { callee: 40, graph: 6_000 };
/// Each level multiplies the code, so only a small function gains.
const RECURSIVE: Allowance = Allowance { callee: 40, graph: 400 };
const HOT: Allowance = Allowance { callee: 250, graph: 16_000 };
/// Inlining is what keeps a closure, and the locals that it sees, out of the heap.
const WITH_CLOSURE: Allowance = Allowance { callee: 1000, graph: 30_000 };

/// Shares of the runs of the enclosing loop or function.
const WARM_SHARE: f32 = 0.002;
const HOT_SHARE: f32 = 0.1;

impl Builder<'_> {
    pub(super) fn should_inline(&self, invocation: &Invocation) -> bool {
        let (code, ops) = (invocation.code, &invocation.code.function().ops);
        let recursions = self.frames.iter().filter(|frame| frame.layout.code == code).count();
        let is_known_closure = |val| self.closures.contains_key(val) || self.known_procs.contains_key(val);
        let takes_closure = [&invocation.closure, &invocation.block].into_iter().any(is_known_closure);
        let share = self.frequency() / self.enclosing_loop_frequency();
        let allowance = match () {
            () if takes_closure => WITH_CLOSURE,
            () if self.is_in_recursion(code) => RECURSIVE,
            () if share < WARM_SHARE => COLD,
            // A loop of its own pays for the call, and would bring its callees along.
            () if share < HOT_SHARE || ops.contains(&Op::Loop) => WARM,
            () => HOT,
        };
        let fits = ops.len() <= allowance.callee && self.graph.nodes.len() <= allowance.graph;
        let has_feedback = code.calls.get() > 0;
        fits && has_feedback && self.frames.len() < MAX_DEPTH && recursions <= if takes_closure { 3 } else { 1 }
    }

    /// Whether any function, iterators aside, would then be among the frames twice.
    fn is_in_recursion(&self, callee: &'static Code) -> bool {
        let codes: Vec<_> = self
            .frames
            .iter()
            .map(|frame| frame.layout.code)
            .filter(|code| !code.source.builtin)
            .chain([callee])
            .collect();
        (1..codes.len()).any(|at| codes[..at].contains(&codes[at]))
    }

    fn enclosing_loop_frequency(&self) -> f32 {
        let open = self
            .frames
            .iter()
            .flat_map(|frame| frame.loops.iter().filter(|(pc, _)| frame.analysis.loop_end(**pc) >= frame.pc));
        open.map(|(_, open)| self.graph[open.header].frequency).fold(1.0, f32::max)
    }
}
