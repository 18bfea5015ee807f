//! Block order. Edges become fall-throughs hottest first, and the chains that rarely run go last.

use crate::ir::{BlockId, Graph, Terminator};

/// A chain is cold if it runs less than this share as often as the code that leads to it.
const COLD: f32 = 0.02;

pub fn order(graph: &Graph) -> Vec<BlockId> {
    let mut edges = Vec::new();
    for from in graph.block_ids() {
        let forward = graph[from].terminator.successors().into_iter().filter(|&to| to > from);
        edges.extend(forward.map(|to| (graph[from].frequency.min(graph[to].frequency), from, to)));
    }
    edges.sort_by(|one, other| other.0.total_cmp(&one.0));
    // Every edge here goes to a higher number, so chains cannot form cycles.
    let mut next = vec![None; graph.blocks.len()];
    let mut has_previous = vec![false; graph.blocks.len()];
    for (_, from, to) in edges {
        if next[from.index()].is_none()
            && !has_previous[to.index()]
            && !matches!(graph[to].terminator, Terminator::Exit(_))
        {
            next[from.index()] = Some(to);
            has_previous[to.index()] = true;
        }
    }
    let mut is_cold = vec![false; graph.blocks.len()];
    for block in graph.block_ids().skip(1) {
        let forward = || graph[block].predecessors.iter().filter(|&&it| it < block);
        let is_unlikely = |from: &BlockId| {
            graph[block].frequency < graph[*from].frequency * COLD
                && !matches!(graph[*from].terminator, Terminator::Switch { .. })
        };
        is_cold[block.index()] = forward().all(|from| is_cold[from.index()] || is_unlikely(from));
    }
    let mut heads: Vec<_> = graph.block_ids().filter(|block| !has_previous[block.index()]).collect();
    heads.sort_by_key(|head| is_cold[head.index()]);
    heads.into_iter().flat_map(|head| std::iter::successors(Some(head), |block| next[block.index()])).collect()
}
