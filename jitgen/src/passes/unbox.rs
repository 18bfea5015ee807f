//! Keeps Floats in float registers across merges and loops. This leaves many boxes that nothing needs, for
//! [`sink_boxes`](super::sink_boxes) to remove.

use hashbrown::HashMap;

use super::Context;
use crate::ir::{BlockId, Graph, Kinds, Op, Replacements, Type, Val};

pub fn run(graph: &mut Graph, _: &mut Context) {
    let mut unboxed = Vec::new();
    for block in graph.block_ids() {
        for at in 0..graph[block].phis.len() {
            let phi = graph[block].phis[at];
            if graph[phi].ty == Type::value(Kinds::FLOAT) {
                // The old phi becomes the box of the new one, so its uses need no change.
                let inputs = graph[phi].args.clone();
                let float = graph.add_node(Op::Phi, &inputs, Type::FLOAT, graph[phi].origin);
                (graph[phi].op, graph[phi].args) = (Op::BoxFloat, [float].into_iter().collect());
                graph[block].phis[at] = float;
                graph[block].nodes.insert(0, phi);
                unboxed.push((block, float));
            }
        }
    }
    for (block, phi) in unboxed {
        for edge in 0..graph[phi].args.len() {
            graph[phi].args[edge] = float_at_end(graph, graph[block].predecessors[edge], graph[phi].args[edge]);
        }
    }

    let boxes = graph.blocks.iter().flat_map(|block| &block.nodes).filter(|&&val| graph[val].op == Op::BoxFloat);
    let contents: HashMap<Val, Val> = boxes.map(|&val| (val, graph[val].args[0])).collect();
    let mut replacements = Replacements::default();
    for &val in graph.blocks.iter().flat_map(|block| &block.nodes).filter(|&&val| graph[val].op == Op::UnboxFloat) {
        contents.get(&graph[val].args[0]).into_iter().for_each(|&float| replacements.insert(val, float));
    }
    graph.replace_all(&replacements);
}

/// The float in `value`, which is known to be a Float at the end of `block`.
fn float_at_end(graph: &mut Graph, block: BlockId, value: Val) -> Val {
    if let Some(number) = graph.known_value(value).and_then(|value| value.as_float()) {
        return graph.float(number);
    }
    if graph[value].op == Op::BoxFloat {
        return graph[value].args[0];
    }
    let unboxes_it = |&&val: &&Val| graph[val].op == Op::UnboxFloat && graph[val].args[0] == value;
    graph[block].nodes.iter().find(unboxes_it).copied().unwrap_or_else(|| {
        let float = graph.add_node(Op::UnboxFloat, &[value], Type::FLOAT, graph[block].origin);
        graph[block].nodes.push(float);
        float
    })
}
