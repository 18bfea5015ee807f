//! The validator, which debug builds run on the built graph and after each pass. It checks that:
//!
//! - every edge is recorded at both ends, and only a loop's back edges go to a lower number;
//! - a loop is entered by one jump, from its header's first predecessor, and its header dominates its back edges;
//! - each block records its nearest dominator;
//! - a block with phis is entered only by jumps, and each phi has one argument for each;
//! - constants and virtual closures are in no block, and no node is in two places;
//! - each definition dominates its uses, those in frame states and exits included;
//! - operands and results have the number and the representations that their operation takes;
//! - exactly the operations that can exit have one, with a state that has a slot for each register of its frames;
//! - only frame states use virtual closures, and only while the closure's frame is among theirs;
//! - a guard exits to the start of its own instruction, or of the loop that it was moved out of, and no store or call
//!   lies between the two.

mod effects;
mod operands;

use super::{BlockId, ExitId, Graph, Op, Reason, Repr, Terminator, Val};

/// The first fault found, in words.
pub type Verdict = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)*));
        }
    };
}
use ensure;

/// A block, and how many of its nodes have run. Phis are defined at 0.
type Point = (BlockId, usize);

const END: usize = usize::MAX;

struct Validator<'a> {
    graph: &'a Graph,
    /// For each block, the numbers that a walk of the dominator tree gives its subtree.
    subtrees: Vec<std::ops::Range<u32>>,
    definitions: Vec<Option<Point>>,
    /// For each chunk of frame states that has been checked: its last definition, which all its others dominate.
    chunk_ready_at: Vec<Option<Point>>,
}

pub fn validate(graph: &Graph) -> Verdict {
    check_edges(graph)?;
    let mut validator = Validator {
        graph,
        subtrees: number_subtrees(graph),
        definitions: vec![None; graph.nodes.len()],
        chunk_ready_at: vec![None; graph.states.chunk_count()],
    };
    graph.block_ids().try_for_each(|block| validator.note_definitions(block))?;
    graph.block_ids().try_for_each(|block| validator.check_block(block))?;
    effects::check(graph)
}

fn check_edges(graph: &Graph) -> Verdict {
    let mut sources = vec![Vec::new(); graph.blocks.len()];
    for from in graph.block_ids() {
        graph[from].terminator.successors().into_iter().for_each(|to| sources[to.index()].push(from));
    }
    let mut is_header = vec![false; graph.blocks.len()];
    graph.loops.iter().for_each(|it| is_header[it.header.index()] = true);
    for id in graph.block_ids() {
        let (block, sources) = (&graph[id], &sources[id.index()]);
        let mut recorded = block.predecessors.to_vec();
        recorded.sort_unstable();
        ensure!(recorded == *sources, "{id:?} records the predecessors {recorded:?}, but has {sources:?}");
        let (forward, backward) = sources.split_at(sources.partition_point(|&from| from < id));
        ensure!(forward.is_empty() == (id == Graph::ENTRY), "{id:?} is unreachable");
        if is_header[id.index()] {
            ensure!(block.predecessors.get(..1) == Some(forward), "the loop at {id:?} lacks a single way in");
        } else {
            ensure!(backward.is_empty(), "{id:?} has a back edge, but heads no loop");
        }
        let all_jump = sources.iter().all(|&from| matches!(graph[from].terminator, Terminator::Jump(_)));
        ensure!(all_jump || (block.phis.is_empty() && !is_header[id.index()]), "{id:?} has a critical edge");
        let dominator = forward.iter().copied().reduce(|one, other| graph.common_dominator(one, other));
        ensure!(block.dominator == dominator.unwrap_or(Graph::ENTRY), "{id:?} records the wrong dominator");
    }
    Ok(())
}

/// A dominator has a lower number than its children, so no walk is needed.
fn number_subtrees(graph: &Graph) -> Vec<std::ops::Range<u32>> {
    let mut sizes = vec![1; graph.blocks.len()];
    for index in (1..graph.blocks.len()).rev() {
        sizes[graph.blocks[index].dominator.index()] += sizes[index];
    }
    let mut subtrees: Vec<_> = sizes.iter().map(|&size| 0..size).collect();
    let mut next_free = vec![1; graph.blocks.len()];
    for index in 1..graph.blocks.len() {
        let parent = graph.blocks[index].dominator.index();
        let start = next_free[parent];
        subtrees[index] = start..start + sizes[index];
        (next_free[parent], next_free[index]) = (start + sizes[index], start + 1);
    }
    subtrees
}

impl Validator<'_> {
    fn dominates(&self, earlier: Point, later: Point) -> bool {
        if earlier.0 == later.0 {
            return earlier.1 <= later.1;
        }
        self.subtrees[earlier.0.index()].contains(&self.subtrees[later.0.index()].start)
    }

    fn note_definitions(&mut self, id: BlockId) -> Verdict {
        let block = &self.graph[id];
        for (at, &val) in block.phis.iter().map(|phi| (0, phi)).chain((1..).zip(&block.nodes)) {
            let op = self.graph[val].op;
            let belongs = match op {
                Op::Parameter(_) => id == Graph::ENTRY,
                _ => !op.is_placeless() && (op == Op::Phi) == (at == 0),
            };
            ensure!(belongs, "{val:?} does not belong where it is in {id:?}");
            ensure!(self.definitions[val.index()].replace((id, at)).is_none(), "{val:?} is in two places");
        }
        Ok(())
    }

    fn definition(&self, val: Val) -> Result<Point, String> {
        ensure!(val != Val::DEAD, "a dead register is used");
        ensure!(self.graph[val].ty.repr != Repr::Nothing, "{val:?} has no result");
        let everywhere = self.graph[val].op.is_placeless().then_some((Graph::ENTRY, 0));
        everywhere.or(self.definitions[val.index()]).ok_or_else(|| format!("{val:?} is in no block"))
    }

    fn check_use(&self, val: Val, at: Point) -> Verdict {
        ensure!(self.dominates(self.definition(val)?, at), "{val:?} does not dominate its use");
        ensure!(!self.graph[val].op.is_virtual(), "{val:?} is virtual");
        Ok(())
    }

    fn check_block(&mut self, id: BlockId) -> Verdict {
        let block = &self.graph[id];
        for &phi in &block.phis {
            self.check_phi(phi, &block.predecessors).map_err(|fault| format!("{phi:?}: {fault}"))?;
        }
        for (at, &val) in block.nodes.iter().enumerate() {
            self.check_node(val, (id, at)).map_err(|fault| format!("{val:?}: {fault}"))?;
        }
        self.check_terminator(id).map_err(|fault| format!("the end of {id:?}: {fault}"))
    }

    fn check_phi(&self, phi: Val, predecessors: &[BlockId]) -> Verdict {
        let node = &self.graph[phi];
        ensure!(node.args.len() == predecessors.len(), "the phi lacks one argument for each predecessor");
        node.args.iter().zip(predecessors).try_for_each(|(&arg, &from)| self.check_use(arg, (from, END)))?;
        operands::check_node(self.graph, node)
    }

    fn check_node(&mut self, val: Val, at: Point) -> Verdict {
        let graph = self.graph;
        let node = &graph[val];
        node.args.iter().try_for_each(|&arg| self.check_use(arg, at))?;
        operands::check_node(graph, node)?;
        let needs_exit = match node.op {
            Op::Checked(_) | Op::Guard(_) | Op::Poll | Op::CheckStack | Op::Countdown(_) | Op::Stumble => true,
            Op::Reserve(_) | Op::Call { .. } => true,
            Op::UnboxFloat => node.exit.is_some(),
            _ => false,
        };
        ensure!(node.exit.is_some() == needs_exit, "an exit is {}", if needs_exit { "missing" } else { "needless" });
        node.exit.map_or(Ok(()), |exit| self.check_exit(exit, at, matches!(node.op, Op::Call { .. })))
    }

    fn check_terminator(&mut self, id: BlockId) -> Verdict {
        let (terminator, end) = (&self.graph[id].terminator, (id, END));
        terminator.args().iter().try_for_each(|&arg| self.check_use(arg, end))?;
        operands::check_terminator(self.graph, terminator)?;
        match *terminator {
            Terminator::Jump(target) if target <= id => {
                ensure!(self.dominates((target, 0), end), "a loop's header does not dominate its back edge");
            }
            Terminator::Unreachable => {
                let last = self.graph[id].nodes.last().map(|&val| self.graph[val].op);
                ensure!(matches!(last, Some(Op::Call { .. })), "the block is unfinished");
            }
            Terminator::Exit(exit) => self.check_exit(exit, end, false)?,
            _ => {}
        }
        Ok(())
    }

    fn check_exit(&mut self, exit: ExitId, at: Point, is_call: bool) -> Verdict {
        let (graph, exit) = (self.graph, &self.graph[exit]);
        ensure!((exit.reason == Reason::AfterCall) == is_call, "the exit's reason is {:?}", exit.reason);
        if exit.culprit != Val::DEAD {
            self.check_use(exit.culprit, at)?;
        }
        let (states, origin) = (&graph.states, graph.states.origin(exit.state));
        ensure!(states.slot_count(exit.state) >= states.frame(origin.frame).end(), "the state is too short");
        for &chunk in states.chunk_ids(exit.state) {
            let ready_at = self.ready_at(chunk)?;
            ensure!(self.dominates(ready_at, at), "a value in the state does not dominate the exit");
            for val in states.chunk(chunk) {
                let Op::VirtualClosure(closure) = graph[val].op else { continue };
                ensure!(states.outwards(origin).any(|it| it.frame == closure.frame), "{val:?} outlives its frame");
            }
        }
        Ok(())
    }

    fn ready_at(&mut self, chunk: u32) -> Result<Point, String> {
        if let Some(known) = self.chunk_ready_at[chunk as usize] {
            return Ok(known);
        }
        let mut last = (Graph::ENTRY, 0);
        for val in self.graph.states.chunk(chunk) {
            let definition = self.definition(val)?;
            let earlier = definition.min(last);
            last = definition.max(last);
            ensure!(self.dominates(earlier, last), "a value in the state does not dominate the exit");
        }
        self.chunk_ready_at[chunk as usize] = Some(last);
        Ok(last)
    }
}
