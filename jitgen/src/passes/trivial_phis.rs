//! Removes phis that merge only one value. The builder makes one for every register that a loop might assign.

use crate::ir::{Graph, Replacements};

pub fn run(graph: &mut Graph) {
    let mut replacements = Replacements::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &phi in graph.blocks.iter().flat_map(|block| &block.phis) {
            let mut inputs =
                graph[phi].args.iter().map(|&input| replacements.resolve(input)).filter(|&input| input != phi);
            if replacements.resolve(phi) == phi
                && let Some(only) = inputs.next()
                && inputs.all(|input| input == only)
            {
                replacements.insert(phi, only);
                changed = true;
            }
        }
    }
    graph.replace_all(&replacements);
}
