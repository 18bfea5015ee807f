//! Guard first, then mutate: an exit starts its instruction again, so that instruction must have done nothing yet.
//!
//! A store or a call marks its instruction as *begun*, and with it each call that it is inlined in. So one origin, the
//! innermost begun one, describes a point in the graph. It moves outwards as blocks of other instructions follow.

use super::{Verdict, ensure};
use crate::ir::{BlockId, ExitId, Graph, Op, Origin, Reason};

pub fn check(graph: &Graph) -> Verdict {
    // A pass may have put nodes from elsewhere at the start of a block, so a loop's own origin is the surer one.
    let mut starts: Vec<Origin> =
        graph.blocks.iter().map(|block| block.nodes.first().map_or(block.origin, |&val| graph[val].origin)).collect();
    graph.loops.iter().for_each(|it| starts[it.header.index()] = it.origin);
    let mut begun_on_entry = vec![None::<Origin>; graph.blocks.len()];
    let mut is_stale = true;
    while std::mem::take(&mut is_stale) {
        for block in graph.block_ids() {
            let begun = check_block(graph, block, begun_on_entry[block.index()])?;
            for next in graph[block].terminator.successors() {
                // An inlined frame has a higher number than its caller.
                let depth = |origin: Option<Origin>| origin.map(|it| it.frame);
                let begun = still_running(graph, begun, starts[next.index()]);
                if depth(begun) > depth(begun_on_entry[next.index()]) {
                    begun_on_entry[next.index()] = begun;
                    is_stale |= next <= block;
                }
            }
        }
    }
    Ok(())
}

/// The innermost of `begun` and its callers that `now` is part of.
fn still_running(graph: &Graph, begun: Option<Origin>, now: Origin) -> Option<Origin> {
    graph.states.outwards(begun?).find(|&origin| graph.states.outwards(now).any(|it| it == origin))
}

fn check_block(graph: &Graph, block: BlockId, mut begun: Option<Origin>) -> Result<Option<Origin>, String> {
    let mut precedes_loop = false;
    for &val in &graph[block].nodes {
        let node = &graph[val];
        match node.exit.map(|exit| (exit, graph[exit].reason)) {
            Some((exit, Reason::Hoisted)) => {
                let is_its_loop = |it: &crate::ir::Loop| {
                    it.entry_state == graph[exit].state && graph[it.header].predecessors[0] == block
                };
                ensure!(graph.loops.iter().any(is_its_loop), "{val:?} does not exit to the loop that follows it");
                precedes_loop = true;
                continue;
            }
            Some((_, Reason::AfterCall)) | None => {}
            Some((exit, _)) => check_exit(graph, exit, node.origin, begun).map_err(|it| format!("{val:?}: {it}"))?,
        }
        // Making room in an array changes nothing that Ruby can see.
        if node.op.may_write() && !matches!(node.op, Op::Reserve(_)) {
            ensure!(!precedes_loop, "{val:?} would be skipped by an exit to the loop that follows it");
            begun = Some(node.origin);
        }
    }
    if let Some(exit) = graph[block].terminator.exit() {
        check_exit(graph, exit, graph[block].origin, begun).map_err(|it| format!("the end of {block:?}: {it}"))?;
    }
    Ok(begun)
}

fn check_exit(graph: &Graph, exit: ExitId, origin: Origin, begun: Option<Origin>) -> Verdict {
    ensure!(graph.states.origin(graph[exit].state) == origin, "it exits to another instruction");
    ensure!(still_running(graph, begun, origin) != Some(origin), "its exit would repeat a store or a call");
    Ok(())
}
