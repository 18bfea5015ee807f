//! Scalar replacement: an object that is only filled in and read is never allocated, unless an exit needs it.
//!
//! Its words become ordinary values, and each frame state that refers to it lists them. Every store to it must be in
//! the block that made it, as those of an inlined `initialize` are. Its contents then need no phis: later blocks all
//! see the same ones.

use hashbrown::HashMap;

use super::Context;
use super::lingering::IdlePhis;
use crate::ir::{BlockId, Check, Exit, ExitId, Field, Graph, Op, Replacements, StateId, Terminator, Test, Val};

/// Replacing an object can free those that it held, which the next round finds.
const MAX_ROUNDS: usize = 3;
/// Bigger objects would cost more in registers than they do to allocate.
const MAX_WORDS: usize = 24;

struct Object {
    block: BlockId,
    /// At the point that the walk has reached.
    words: Vec<Val>,
}

type Objects = HashMap<Val, Object>;

/// What a node does to an object.
enum Access {
    Read(usize),
    Write(usize),
    /// Takes the pointer to an array's inline elements.
    Items,
    CheckShape(Check),
}

pub fn run(graph: &mut Graph, _: &mut Context) {
    for _ in 0..MAX_ROUNDS {
        let mut objects = candidates(graph);
        if objects.is_empty() {
            return;
        }
        let mut idle = IdlePhis::new(graph);
        drop_escaping(graph, &idle, &mut objects);
        objects.retain(|&val, object| idle.can_do_without(graph, val, object.block));
        if objects.is_empty() {
            return;
        }
        for (val, words) in replace(graph, objects) {
            idle.release(graph, val, &words);
        }
    }
}

fn candidates(graph: &mut Graph) -> Objects {
    let (zero, mut objects) = (graph.word(0), Objects::new());
    for block in graph.block_ids() {
        for &val in graph[block].nodes.iter().filter(|&&val| graph[val].ty == crate::ir::Type::OBJECT) {
            if let Op::Allocate { size, .. } = graph[val].op
                && size as usize / 8 <= MAX_WORDS
            {
                let words = graph[val].args.iter().copied().chain(std::iter::repeat(zero)).take(size as usize / 8);
                objects.insert(val, Object { block, words: words.collect() });
            }
        }
    }
    objects
}

/// The object that a node's first argument is, or holds the elements of.
fn subject(graph: &Graph, first: Val) -> Val {
    if let Op::Load { field: Field::Items, .. } = graph[first].op { graph[first].args[0] } else { first }
}

/// `None` for anything that needs the object to exist.
fn access(graph: &Graph, val: Val) -> Option<Access> {
    let node = &graph[val];
    let word = |field: Field| match field {
        Field::Element => {
            let index = usize::try_from(graph.known_value(node.args[1])?.as_fixnum()?).ok()?;
            Some(size_of::<monoruby_vm::ArrayCell>() / 8 + index)
        }
        Field::Ivar(_, monoruby_vm::FieldSlot::Overflow(_)) | Field::Overflow | Field::AnyIvar => None,
        _ => (field.offset() % 8 == 0).then_some(field.offset() as usize / 8),
    };
    match node.op {
        Op::Load { field: Field::Items, .. } => Some(Access::Items),
        Op::Load { field, .. } if field.ty().repr == crate::ir::Repr::Value => word(field).map(Access::Read),
        Op::Store { field: field @ (Field::Shape | Field::Ivar(..) | Field::Element), .. } => {
            word(field).map(Access::Write)
        }
        Op::Guard(Test { check: check @ Check::Shape { .. }, negated: false }) => Some(Access::CheckShape(check)),
        _ => None,
    }
}

/// Applies a node to the contents of its object. `None` if it cannot do without the object.
fn apply(graph: &Graph, val: Val, block: BlockId, object: &mut Object) -> Option<()> {
    match access(graph, val)? {
        Access::Items => Some(()),
        // A word that was never written is read only on a path that a guard has already left.
        Access::Read(word) => {
            object.words.get(word).filter(|&&it| graph[it].ty.repr == crate::ir::Repr::Value).map(drop)
        }
        Access::Write(word) => {
            *object.words.get_mut(word).filter(|_| block == object.block)? = *graph[val].args.last()?;
            Some(())
        }
        // The header holds nothing but the shape unless the object is frozen.
        Access::CheckShape(Check::Shape { shape, .. }) => {
            (graph.bits(object.words[0])? == i64::from(shape.bits())).then_some(())
        }
        Access::CheckShape(_) => None,
    }
}

fn drop_escaping(graph: &Graph, idle: &IdlePhis, objects: &mut Objects) {
    let mut trial: Objects =
        objects.iter().map(|(&val, it)| (val, Object { block: it.block, words: it.words.clone() })).collect();
    for block in graph.block_ids() {
        for &val in graph[block].phis.iter().filter(|&&phi| !idle.contains(phi)).chain(&graph[block].nodes) {
            for (at, &arg) in graph[val].args.iter().enumerate() {
                let owner = subject(graph, arg);
                if trial.get_mut(&owner).is_some_and(|object| at > 0 || apply(graph, val, block, object).is_none()) {
                    trial.remove(&owner);
                }
            }
        }
        graph[block].terminator.args().iter().for_each(|&arg| drop(trial.remove(&subject(graph, arg))));
    }
    objects.retain(|val, _| trial.contains_key(val));
}

/// Gives each object's last words, in order.
fn replace(graph: &mut Graph, mut objects: Objects) -> Vec<(Val, Vec<Val>)> {
    let mut replacements = Replacements::default();
    for block in graph.block_ids() {
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&val| {
            let owner = graph[val].args.first().map(|&first| subject(graph, first));
            if let Some(object) = owner.and_then(|owner| objects.get_mut(&owner)) {
                apply(graph, val, block, object);
                if let Some(Access::Read(word)) = access(graph, val) {
                    replacements.insert(val, object.words[word]);
                }
                return false;
            }
            graph[val].exit = graph[val].exit.map(|exit| describe_at_exit(graph, exit, &objects));
            !objects.contains_key(&val)
        });
        graph[block].nodes = nodes;
        match graph[block].terminator {
            Terminator::Exit(exit) => {
                graph[block].terminator = Terminator::Exit(describe_at_exit(graph, exit, &objects))
            }
            Terminator::Jump(header) if header > block => {
                if let Some(entered) = graph.loops.iter().position(|it| it.header == header) {
                    graph.loops[entered].entry_state = describe(graph, graph.loops[entered].entry_state, &objects);
                }
            }
            _ => {}
        }
    }
    for (&val, object) in &objects {
        if let Op::Allocate { inner, .. } = graph[val].op {
            graph[val].op = Op::VirtualObject { words: object.words.len() as u8, inner };
            graph[val].args.clear();
        }
    }
    graph.replace_all(&replacements);
    let last_words = |object: Object| object.words.into_iter().map(|word| replacements.resolve(word)).collect();
    let mut replaced: Vec<_> = objects.into_iter().map(|(val, object)| (val, last_words(object))).collect();
    replaced.sort_unstable_by_key(|it| it.0);
    replaced
}

fn describe_at_exit(graph: &mut Graph, exit: ExitId, objects: &Objects) -> ExitId {
    let (old, state) = (graph[exit], describe(graph, graph[exit].state, objects));
    let culprit = if objects.contains_key(&old.culprit) { Val::DEAD } else { old.culprit };
    if (state, culprit) == (old.state, old.culprit) { exit } else { graph.add_exit(Exit { state, culprit, ..old }) }
}

/// The state, followed by each of `objects` that it refers to and that object's words.
fn describe(graph: &mut Graph, state: StateId, objects: &Objects) -> StateId {
    let mut mentioned: Vec<Val> = graph.states.values(state).filter(|val| objects.contains_key(val)).collect();
    if mentioned.is_empty() {
        return state;
    }
    mentioned.sort_unstable();
    mentioned.dedup();
    let mut slots = graph.states.slots(state);
    slots.extend(mentioned.iter().flat_map(|val| [*val].into_iter().chain(objects[val].words.iter().copied())));
    graph.states.add(graph.states.origin(state), &slots)
}
