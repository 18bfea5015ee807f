//! Moves the boxing of a Float to where a Ruby value is first needed, or leaves it to the exits.
//!
//! A Float that is no flonum has an identity, which shows in `[nan].include?(nan)`. So each is boxed once, at a point
//! that dominates all its uses and is in no further loop, rather than at each use.

use hashbrown::HashMap;

use super::Context;
use crate::ir::{BlockId, Graph, Op, Val};

/// A box moves only to a block with less than this share of its runs. One that stays also serves the exits.
const RARELY: f32 = 0.5;

pub fn run(graph: &mut Graph, _: &mut Context) {
    let needed_in = find_uses(graph);
    let mut loop_header = vec![Graph::ENTRY; graph.blocks.len()];
    for header in graph.loops.iter().map(|it| it.header) {
        graph.loop_body(header).into_iter().for_each(|block| loop_header[block.index()] = header);
    }
    let mut floats = HashMap::new();
    // Backwards, so that no box is met again where it has moved to.
    for home in graph.block_ids().rev() {
        let mut nodes = std::mem::take(&mut graph[home].nodes);
        nodes.retain(|&val| {
            if graph[val].op != Op::BoxFloat {
                return true;
            }
            if let Some(mut block) = needed_in.get(&val).copied() {
                while loop_header[block.index()] > home {
                    block = graph[loop_header[block.index()]].dominator;
                }
                if block == home || graph[block].frequency >= graph[home].frequency * RARELY {
                    return true;
                }
                graph[block].nodes.insert(0, val);
            }
            floats.insert(val, graph[val].args[0]);
            false
        });
        graph[home].nodes = nodes;
    }
    graph.states.values_mut().for_each(|val| *val = floats.get(val).copied().unwrap_or(*val));
}

/// For each box that more than frame states use, the nearest block that dominates those uses.
fn find_uses(graph: &Graph) -> HashMap<Val, BlockId> {
    let mut needed_in = HashMap::new();
    for id in graph.block_ids() {
        let block = &graph[id];
        let by_phis = block.phis.iter().flat_map(|&phi| graph[phi].args.iter().zip(&block.predecessors));
        let by_others = block.nodes.iter().flat_map(|&val| &graph[val].args).chain(block.terminator.args());
        for (&val, &at) in by_phis.chain(by_others.map(|val| (val, &id))).filter(|it| graph[*it.0].op == Op::BoxFloat) {
            needed_in.entry(val).and_modify(|known| *known = graph.common_dominator(*known, at)).or_insert(at);
        }
    }
    needed_in
}
