//! Finds what kinds of value loop variables hold, and drops the guards that this makes needless.
//!
//! A variable that starts as a field or an argument is never *proved* to be a number, although every iteration leaves
//! one in it. So if the loop checks for a fixnum or a Float, one guard before the loop makes the proof go through.

use hashbrown::HashMap;

use super::Context;
use crate::ir::{Check, Exit, Graph, Kinds, Op, Reason, Test, Type, Val};
use crate::lessons::Lessons;

pub fn run(graph: &mut Graph, _: &mut Context) {
    let phis: Vec<Val> = graph.blocks.iter().flat_map(|block| &block.phis).copied().collect();
    let mut guesses = guess_entries(graph);
    loop {
        infer(graph, &phis, &guesses);
        let before = guesses.len();
        guesses.retain(|&phi, &mut kinds| graph[phi].ty.kinds == kinds);
        if guesses.len() == before {
            break;
        }
    }
    guard_entries(graph, &guesses);
    for index in 0..graph.blocks.len() {
        let mut nodes = std::mem::take(&mut graph.blocks[index].nodes);
        nodes.retain(|&val| !is_proved(graph, val));
        graph.blocks[index].nodes = nodes;
    }
}

fn is_proved(graph: &Graph, val: Val) -> bool {
    let Op::Guard(Test { check: Check::Is(wanted), negated }) = graph[val].op else { return false };
    graph[graph[val].args[0]].ty.kinds.is_within(if negated { !wanted } else { wanted })
}

/// The loop phis that flow into a check for a number, with the kind that it checks for.
fn guess_entries(graph: &Graph) -> HashMap<Val, Kinds> {
    let mut work = Vec::new();
    for &val in graph.blocks.iter().flat_map(|block| &block.nodes) {
        match graph[val].op {
            Op::Guard(Test { check: Check::Is(Kinds::FIXNUM), negated: false }) => {
                work.push((graph[val].args[0], Kinds::FIXNUM))
            }
            Op::UnboxFloat => work.push((graph[val].args[0], Kinds::FLOAT)),
            _ => {}
        }
    }
    let mut wanted = HashMap::new();
    while let Some((val, kinds)) = work.pop() {
        if graph[val].op == Op::Phi && wanted.try_insert(val, kinds).is_ok() {
            work.extend(graph[val].args.iter().map(|&input| (input, kinds)));
        }
    }
    let may_guess =
        |origin: crate::ir::Origin| !Lessons::at(graph.states.frame(origin.frame).code, origin.pc).must_stay_in_loop();
    let loop_phis = graph.loops.iter().filter(|it| may_guess(it.origin)).flat_map(|it| &graph[it.header].phis);
    loop_phis
        .filter_map(|&phi| Some((phi, *wanted.get(&phi).filter(|&&kinds| input_kinds(graph, phi, 0).overlaps(kinds))?)))
        .collect()
}

fn input_kinds(graph: &Graph, phi: Val, edge: usize) -> Kinds {
    graph.edge_kinds[&phi][edge] & graph[graph[phi].args[edge]].ty.kinds
}

/// The least kinds that satisfy every phi, given the guesses about what enters loops.
fn infer(graph: &mut Graph, phis: &[Val], guesses: &HashMap<Val, Kinds>) {
    phis.iter().for_each(|&phi| graph[phi].ty.kinds = Kinds::NONE);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &phi in phis {
            let entry = guesses.get(&phi).copied().unwrap_or_else(|| input_kinds(graph, phi, 0));
            let kinds = (1..graph[phi].args.len()).fold(entry, |kinds, edge| kinds | input_kinds(graph, phi, edge));
            changed |= std::mem::replace(&mut graph[phi].ty.kinds, kinds) != kinds;
        }
    }
}

fn guard_entries(graph: &mut Graph, guesses: &HashMap<Val, Kinds>) {
    for index in 0..graph.loops.len() {
        let (header, state, origin) =
            (graph.loops[index].header, graph.loops[index].entry_state, graph.loops[index].origin);
        let preheader = graph[header].predecessors[0];
        let site = (graph.states.frame(origin.frame).code, origin.pc);
        for phi in graph[header].phis.clone() {
            let Some(&kinds) = guesses.get(&phi).filter(|&&kinds| !input_kinds(graph, phi, 0).is_within(kinds)) else {
                continue;
            };
            let (op, ty) = if kinds == Kinds::FLOAT {
                (Op::UnboxFloat, Type::FLOAT)
            } else {
                (Op::Guard(Check::Is(kinds).into()), Type::NOTHING)
            };
            let guard = graph.add_node(op, &[graph[phi].args[0]], ty, origin);
            graph[guard].exit =
                Some(graph.add_exit(Exit { state, reason: Reason::Hoisted, site, culprit: Val::DEAD, via: None }));
            graph[preheader].nodes.push(guard);
        }
    }
}
