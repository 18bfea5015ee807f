//! What to inline. Frames are built in bytecode order, so what is only warm must leave room for what is hot.

use monoruby_vm::Code;
use monoruby_vm::bytecode::Op;

use super::Builder;
use super::frames::Invocation;
use crate::ir::{Op as Node, Reason, Type};

const MAX_DEPTH: usize = 14;
/// Instructions in a callee that is inlined whatever the budget.
const TINY: usize = 4;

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

/// How much a version may inline in all. Most functions that get warm never get hot, and compiling all that they call
/// would cost more than it ever saves. So each call that is left for lack of budget counts its runs, and the next
/// version is made when they have cost about what it will.
#[derive(Clone, Copy, Default)]
pub struct Effort(usize);

/// In instructions.
const BUDGETS: [isize; 4] = [100, 500, 2_500, isize::MAX / 2];
/// In runs of the calls that were left.
const PRICES: [i64; 4] = [150_000, 600_000, 2_500_000, i64::MAX];

/// A call that is left with a block also allocates it, and its iterator starts in the interpreter.
const COST_WITH_BLOCK: u8 = 10;

impl Effort {
    pub const MOST: Effort = Effort(BUDGETS.len() - 1);

    pub fn next(self) -> Effort {
        Effort((self.0 + 1).min(Effort::MOST.0))
    }

    pub fn price_of_next(self) -> i64 {
        PRICES[self.0]
    }

    /// A big function is dear to compile whatever it inlines, so it gets more at once.
    pub(super) fn budget(self, root: &Code) -> isize {
        BUDGETS[self.0] + root.function().ops.len() as isize
    }
}

impl Builder<'_> {
    /// Call before anything is done that the call would repeat.
    pub(super) fn decide_inlining(&mut self, invocation: &Invocation) -> bool {
        if !self.is_worth_inlining(invocation) {
            return false;
        }
        let size = |code: &Code| code.function().ops.len();
        let block = self.closures.get(&invocation.block).map_or(0, |block| size(block.code));
        // Having inlined an iterator, it would be a waste to allocate its block.
        let is_owed =
            self.closures.contains_key(&invocation.closure) || self.known_procs.contains_key(&invocation.closure);
        let is_small = size(invocation.code) + block <= TINY;
        if !is_owed && !is_small && (size(invocation.code) + block) as isize > self.budget {
            let cost = if block > 0 { COST_WITH_BLOCK } else { 1 };
            self.emit_exiting(Node::Countdown(cost), &[], Type::NOTHING, Reason::Outgrown);
            return false;
        }
        self.budget -= size(invocation.code) as isize;
        true
    }

    fn is_worth_inlining(&self, invocation: &Invocation) -> bool {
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
