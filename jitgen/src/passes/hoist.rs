//! Moves work that is the same on every iteration to before its loop.
//!
//! Textbook hoisting moves only what is safe anywhere, and in Ruby almost everything sits behind a guard. So guards
//! move too, and exit to the start of the loop. That can fail for a guard that the loop would never have reached,
//! which teaches its site to stay where it is. A load moves with a guard for the shape that made it safe.

use hashbrown::{HashMap, HashSet};

use super::Context;
use crate::dependencies::Assumption;
use crate::ir::{
    Args, BlockId, Check, Exit, Field, Graph, Kinds, Op, Origin, Reason, Replacements, StateId, Test, Type, Val,
};
use crate::lessons::Lessons;
use crate::machine::BinaryOp;

/// Work that saves no guard moves only from blocks with this share of the iterations, as it then needs a register.
const COMMON: f32 = 0.3;

struct Hoister<'a, 'b> {
    graph: &'a mut Graph,
    context: &'a mut Context<'b>,
    preheader: BlockId,
    entry_state: StateId,
    /// The nodes of the loop that have not moved.
    inside: HashSet<Val>,
    /// The kinds of operation in the loop that write memory.
    writers: Vec<Op>,
    hoisted: HashMap<(Op, Args), Val>,
    replacements: Replacements,
}

pub fn run(graph: &mut Graph, context: &mut Context) {
    for index in (0..graph.loops.len()).rev() {
        let (header, entry_state) = (graph.loops[index].header, graph.loops[index].entry_state);
        let origin = graph.loops[index].origin;
        if Lessons::at(graph.states.frame(origin.frame).code, origin.pc).repels_guards() {
            continue;
        }
        let body = graph.loop_body(header);
        let inside: HashSet<Val> =
            body.iter().flat_map(|&block| graph[block].phis.iter().chain(&graph[block].nodes)).copied().collect();
        let writers: HashSet<Op> = inside.iter().map(|&val| graph[val].op).filter(|op| op.may_write()).collect();
        let preheader = graph[header].predecessors[0];
        let (writers, hoisted, replacements) = (writers.into_iter().collect(), HashMap::new(), Replacements::default());
        let mut hoister = Hoister { graph, context, preheader, entry_state, inside, writers, hoisted, replacements };
        let (once, common) = (hoister.graph[preheader].frequency, hoister.graph[header].frequency * COMMON);
        for &block in &body {
            let frequency = hoister.graph[block].frequency;
            hoister.sweep(block, frequency > once, frequency > once.max(common));
        }
        // Colder blocks can now use what later ones have moved.
        body.iter().for_each(|&block| hoister.sweep(block, false, false));
        let replacements = hoister.replacements;
        graph.replace_all(&replacements);
    }
}

impl Hoister<'_, '_> {
    fn sweep(&mut self, block: BlockId, move_guards: bool, move_values: bool) {
        let mut nodes = std::mem::take(&mut self.graph[block].nodes);
        nodes.retain(|&val| !self.try_to_move(val, move_guards, move_values));
        self.graph[block].nodes = nodes;
    }

    fn try_to_move(&mut self, val: Val, move_guards: bool, move_values: bool) -> bool {
        let args: Args = self.graph[val].args.iter().map(|&arg| self.replacements.resolve(arg)).collect();
        let (op, ty, origin) = (self.generalized(self.graph[val].op), self.graph[val].ty, self.graph[val].origin);
        if args.iter().any(|arg| self.inside.contains(arg)) || !self.is_invariant(val, &args) {
            return false;
        }
        let known = self.hoisted.get(&(op, args.clone())).copied().filter(|&known| self.graph[known].ty == ty);
        let site = self.graph[val]
            .exit
            .map_or((self.graph.states.frame(origin.frame).code, origin.pc), |exit| self.graph[exit].site);
        let worthwhile = if matches!(op, Op::Guard(_)) { move_guards } else { move_values };
        if known.is_none() && (!worthwhile || Lessons::at(site.0, site.1).must_stay_in_loop()) {
            return false;
        }
        if let Op::Load { shape: Some(shape), .. } = op {
            let guard = Op::Guard(Check::Shape { shape, writable: false, given: Kinds::ANY }.into());
            self.place(guard, &args[..1], Type::NOTHING, origin, site);
        }
        if let Op::Guard(Test { check: Check::Shape { shape, .. }, .. }) = op
            && self.is_written(Field::Shape)
        {
            self.context.assumptions.add(Assumption::StableShape(shape));
        }
        let moved = known.unwrap_or_else(|| self.place(op, &args, ty, origin, site));
        self.replacements.insert(val, moved);
        true
    }

    /// Before the loop, nothing that the path had shown about a value is known.
    fn generalized(&self, op: Op) -> Op {
        match op {
            Op::Guard(Test { check: Check::Shape { shape, writable, .. }, negated }) => {
                Op::Guard(Test { check: Check::Shape { shape, writable, given: Kinds::ANY }, negated })
            }
            op => op,
        }
    }

    fn is_written(&self, field: Field) -> bool {
        self.writers.iter().any(|writer| writer.writes(field))
    }

    /// Whether it gives the same on every iteration, and can run before the guards that it now follows.
    fn is_invariant(&self, val: Val, args: &[Val]) -> bool {
        match self.graph[val].op {
            Op::Binary(op) => !matches!(op, BinaryOp::Div | BinaryOp::Rem),
            Op::Checked(_) | Op::Tag | Op::Float(_) | Op::Unary(_) | Op::Select(_) => true,
            Op::UnboxFloat => self.graph[val].exit.is_some(),
            Op::Guard(Test { check: Check::Shape { shape, writable, .. }, .. }) => {
                !self.is_written(Field::Shape) || (!writable && self.context.shapes[shape].stable)
            }
            Op::Guard(_) => true,
            Op::Load { field, shape } if !self.is_written(field) => match field {
                Field::Local(_) | Field::Global | Field::EnvOuter | Field::EnvBlock => true,
                Field::Ivar(..) if shape.is_none() => self.hoisted.values().any(|&moved| {
                    moved == args[0] && matches!(self.graph[moved].op, Op::Load { field: Field::Overflow, .. })
                }),
                _ => shape.is_some(),
            },
            _ => false,
        }
    }

    fn place(
        &mut self,
        op: Op,
        args: &[Val],
        ty: Type,
        origin: Origin,
        site: (&'static monoruby_vm::Code, u32),
    ) -> Val {
        if let Some(&known) = self.hoisted.get(&(op, Args::from(args))).filter(|&&known| self.graph[known].ty == ty) {
            return known;
        }
        let val = self.graph.add_node(op, args, ty, origin);
        if matches!(op, Op::Guard(_) | Op::Checked(_) | Op::UnboxFloat) {
            let exit = Exit { state: self.entry_state, reason: Reason::Hoisted, site, culprit: Val::DEAD, via: None };
            self.graph[val].exit = Some(self.graph.add_exit(exit));
        }
        self.graph[self.preheader].nodes.push(val);
        self.hoisted.insert((op, args.into()), val);
        val
    }
}
