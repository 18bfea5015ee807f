//! Removes nodes that neither do anything nor feed a node or an exit that does.

use crate::ir::{ExitId, Graph, Val};

pub fn run(graph: &mut Graph) {
    let mut live = vec![false; graph.nodes.len()];
    let mut seen_chunks = vec![false; graph.states.chunk_count()];
    let mut use_exit = |work: &mut Vec<Val>, exit: Option<ExitId>| {
        for &chunk in exit.iter().flat_map(|&exit| graph.states.chunk_ids(graph[exit].state)) {
            if !std::mem::replace(&mut seen_chunks[chunk as usize], true) {
                work.extend(graph.states.chunk(chunk));
            }
        }
    };
    let mut work = Vec::new();
    for block in &graph.blocks {
        work.extend(block.nodes.iter().filter(|&&val| graph[val].op.is_essential()).chain(block.terminator.args()));
        use_exit(&mut work, block.terminator.exit());
    }
    while let Some(val) = work.pop() {
        if !std::mem::replace(&mut live[val.index()], true) {
            work.extend(&graph[val].args);
            use_exit(&mut work, graph[val].exit);
        }
    }
    for block in &mut graph.blocks {
        block.phis.retain(|val| live[val.index()]);
        block.nodes.retain(|val| live[val.index()]);
    }
}
