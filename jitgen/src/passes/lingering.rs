//! Objects that linger in a local after their last use.
//!
//! Any call may be `binding`, so a local stays in every frame state until it is assigned again. What a loop leaves in
//! one thus reaches a phi, and a phi needs its inputs to exist. But if only frame states read that phi, it can carry a
//! mark that says "the virtual object", with further phis for the object's words. An exit makes the object if it
//! finds the mark.

use hashbrown::{HashMap, HashSet};
use monoruby_vm::Value;

use crate::ir::{BlockId, Graph, Kinds, Op, Repr, StateId, Type, Val};

/// The phis that only frame states and other such phis read, with their blocks.
pub struct IdlePhis(HashMap<Val, BlockId>);

impl IdlePhis {
    pub fn new(graph: &Graph) -> IdlePhis {
        let phis = graph.block_ids().flat_map(|block| graph[block].phis.iter().map(move |&phi| (phi, block)));
        let mut idle: HashMap<Val, BlockId> = phis.collect();
        let operands = graph
            .blocks
            .iter()
            .flat_map(|block| block.nodes.iter().flat_map(|&val| &graph[val].args).chain(block.terminator.args()));
        let culprits = graph.exits.iter().map(|exit| &exit.culprit).filter(|&&val| val != Val::DEAD);
        let mut used: Vec<Val> = operands.chain(culprits).copied().filter(|&val| graph[val].op == Op::Phi).collect();
        while let Some(val) = used.pop() {
            if idle.remove(&val).is_some() {
                used.extend(&graph[val].args);
            }
        }
        IdlePhis(idle)
    }

    pub fn contains(&self, phi: Val) -> bool {
        self.0.contains_key(&phi)
    }

    /// Those that `object` can reach, in order.
    fn holding(&self, graph: &Graph, object: Val) -> Vec<Val> {
        let mut holders = vec![object];
        for next in 0.. {
            let Some(&held) = holders.get(next) else { break };
            let more: Vec<Val> = self
                .0
                .keys()
                .copied()
                .filter(|phi| graph[*phi].args.contains(&held) && !holders.contains(phi))
                .collect();
            holders.extend(more);
        }
        holders.remove(0);
        holders.sort_unstable();
        holders
    }

    /// Whether an exit could tell every object that `object`, made in `block`, stands for from the others. It could not
    /// if two of a state's values might be the same one.
    pub fn can_do_without(&self, graph: &Graph, object: Val, block: BlockId) -> bool {
        let holders = self.holding(graph, object);
        let holds_latest = |phi: &Val| self.0[phi] != block && graph.dominates(block, self.0[phi]);
        holders.is_empty()
            || graph.states_in_use().all(|state| {
                let mentioned: HashSet<Val> = graph.states.values(state).filter(|val| holders.contains(val)).collect();
                mentioned.len() <= 1
                    && !(mentioned.iter().any(holds_latest) && graph.states.values(state).any(|val| val == object))
            })
    }

    /// Takes `object` out of the phis. It must be virtual by now, and have `words` at the end of its block.
    pub fn release(&mut self, graph: &mut Graph, object: Val, words: &[Val]) {
        let holders = self.holding(graph, object);
        if holders.is_empty() {
            return;
        }
        let carried: Vec<_> = words.iter().map(|&word| self.carry(graph, &holders, object, word)).collect();
        // No Ruby value has this tag.
        let mark = graph.constant(i64::from(object.0) << 8 | 0x3c, Type::OBJECT);
        let mut entries = HashMap::new();
        for (at, &phi) in holders.iter().enumerate() {
            graph[phi].args.iter_mut().filter(|arg| **arg == object).for_each(|arg| *arg = mark);
            let [either, earlier] =
                [Op::Lingering, graph[object].op].map(|op| graph.add_node(op, &[], Type::ANY, graph[object].origin));
            let mut entry = vec![either, phi, mark, earlier, earlier];
            entry.extend(carried.iter().map(|phis| phis[at]));
            entries.insert(phi, entry);
        }
        graph.rewrite_states(|graph, state| describe(graph, state, &entries));
    }

    /// For each of `holders`, what holds this word of the object there.
    fn carry(&mut self, graph: &mut Graph, holders: &[Val], object: Val, word: Val) -> Vec<Val> {
        if graph.bits(word).is_some() {
            return vec![word; holders.len()];
        }
        let ty = graph[word].ty;
        let unused = match (ty.repr, ty.kinds) {
            (Repr::Word, _) => graph.word(0),
            (_, Kinds::FLOAT) => graph.value(Value::FLOAT_ZERO),
            _ => graph.value(Value::fixnum(0)),
        };
        let phis: Vec<_> =
            holders.iter().map(|&holder| graph.add_node(Op::Phi, &[], ty, graph[holder].origin)).collect();
        for (&holder, &phi) in holders.iter().zip(&phis) {
            let input = |arg: &Val| match holders.iter().position(|holder| holder == arg) {
                Some(at) => phis[at],
                None if *arg == object => word,
                None => unused,
            };
            graph[phi].args = graph[holder].args.iter().map(input).collect();
            graph.edge_kinds.insert(phi, graph[phi].args.iter().map(|_| Kinds::ANY).collect());
            let block = self.0[&holder];
            graph[block].phis.push(phi);
            self.0.insert(phi, block);
        }
        phis
    }
}

/// The state with a [`Op::Lingering`] in place of the phi that it mentions, and that one's entry after it.
fn describe(graph: &mut Graph, state: StateId, entries: &HashMap<Val, Vec<Val>>) -> StateId {
    let Some(entry) = graph.states.values(state).find_map(|val| entries.get(&val)) else { return state };
    let mut slots = graph.states.slots(state);
    slots.iter_mut().filter(|slot| **slot == entry[1]).for_each(|slot| *slot = entry[0]);
    slots.extend(entry);
    graph.states.add(graph.states.origin(state), &slots)
}

/// Keeps virtual the closures that only linger.
pub fn release_closures(graph: &mut Graph) {
    let inputs = graph.blocks.iter().flat_map(|block| &block.phis).flat_map(|&phi| &graph[phi].args);
    let made_in =
        |&val: &Val| if let Op::VirtualClosure(closure) = graph[val].op { Some((val, closure.block)) } else { None };
    let closures: Vec<_> = inputs.filter_map(made_in).collect();
    if closures.is_empty() {
        return;
    }
    let mut idle = IdlePhis::new(graph);
    for (closure, block) in closures {
        if idle.can_do_without(graph, closure, block) {
            idle.release(graph, closure, &[]);
        }
    }
}
