//! Decides which nodes need no instruction of their own, because an operand or an address can do their work.

use crate::ir::{Check, Field, Graph, Op, Terminator, Test, Val};
use crate::machine::{BinaryOp, Width};

pub struct Folding {
    uses: Vec<u32>,
    /// Loads that the comparison which uses them makes itself.
    in_comparison: Vec<bool>,
}

/// An element's index as a value and a constant to add to it.
pub fn split_index(graph: &Graph, index: Val) -> (Val, i64) {
    match (graph[index].op, &graph[index].args[..]) {
        (Op::Binary(BinaryOp::Add), &[base, offset]) => {
            graph.bits(offset).filter(|offset| offset.abs() < 1 << 20).map_or((index, 0), |offset| (base, offset))
        }
        _ => (index, 0),
    }
}

impl Folding {
    pub fn new(graph: &Graph) -> Folding {
        let mut folding = Folding { uses: vec![0; graph.nodes.len()], in_comparison: vec![false; graph.nodes.len()] };
        folding.count_uses(graph);
        for block in &graph.blocks {
            // Loads since the last write to memory.
            let mut fresh = Vec::new();
            for &val in &block.nodes {
                match graph[val].op {
                    Op::Load { field, .. } if field.width() == Width::Bits64 => fresh.push(val),
                    Op::Guard(test) => folding.fold_load(test, &graph[val].args, &fresh),
                    op if op.may_write() => fresh.clear(),
                    _ => {}
                }
            }
            if let Terminator::Branch { test, args, .. } = &block.terminator {
                folding.fold_load(*test, args, &fresh);
            }
        }
        folding
    }

    fn count_uses(&mut self, graph: &Graph) {
        let mut counted_chunks = vec![false; graph.states.chunk_count()];
        for block in &graph.blocks {
            for &val in block.phis.iter().chain(&block.nodes) {
                let is_element = matches!(
                    graph[val].op,
                    Op::Load { field: Field::Element, .. } | Op::Store { field: Field::Element, .. }
                );
                for (at, &arg) in graph[val].args.iter().enumerate() {
                    self.uses[if is_element && at == 1 { split_index(graph, arg).0 } else { arg }.index()] += 1;
                }
            }
            block.terminator.args().iter().for_each(|arg| self.uses[arg.index()] += 1);
            for exit in block.nodes.iter().filter_map(|&val| graph[val].exit).chain(block.terminator.exit()) {
                let chunks = graph
                    .states
                    .chunk_ids(graph[exit].state)
                    .iter()
                    .filter(|&&id| !std::mem::replace(&mut counted_chunks[id as usize], true));
                let culprit = Some(graph[exit].culprit).filter(|&culprit| culprit != Val::DEAD);
                chunks
                    .flat_map(|&id| graph.states.chunk(id))
                    .chain(culprit)
                    .for_each(|val| self.uses[val.index()] += 1);
            }
        }
    }

    fn fold_load(&mut self, test: Test, args: &[Val], fresh: &[Val]) {
        let is_recent = |arg: &Val| fresh.iter().rev().take(4).any(|load| load == arg);
        if matches!(test.check, Check::Words(_) | Check::Fixnums(_))
            && let Some(load) = args.iter().rev().find(|arg| self.uses[arg.index()] == 1 && is_recent(arg))
        {
            self.in_comparison[load.index()] = true;
        }
    }

    pub fn is_used(&self, val: Val) -> bool {
        self.uses[val.index()] > 0
    }

    pub fn is_in_comparison(&self, val: Val) -> bool {
        self.in_comparison[val.index()]
    }
}
