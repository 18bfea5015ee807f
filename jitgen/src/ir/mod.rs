//! The SSA graph.
//!
//! Invariants, which [`validate`] checks:
//! - Blocks are numbered so that every edge but a loop's back edge goes to a higher number.
//! - A block with phis is entered only by jumps, so there are no critical edges. A loop is entered by one jump, from
//!   its header's first predecessor.
//! - Nothing that Ruby can observe happens between a frame state and a guard that exits to it: the interpreter starts
//!   that instruction again. So guard first, then mutate.
//! - Constants and virtual values belong to no block.

mod op;
mod print;
mod state;
mod types;
mod validate;

use std::ops::{Index, IndexMut};

use hashbrown::HashMap;
use monoruby_vm::Value;
use smallvec::SmallVec;

pub use op::*;
pub use print::Line;
pub use state::*;
pub use types::*;
pub use validate::validate;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

id!(
    /// A node, and the value that it makes.
    Val
);
id!(BlockId);

impl Val {
    /// In a frame state: a register that nothing will read.
    pub const DEAD: Val = Val(u32::MAX);
}

pub type Args = SmallVec<[Val; 4]>;

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub args: Args,
    pub ty: Type,
    pub exit: Option<ExitId>,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Terminator {
    Jump(BlockId),
    Branch {
        test: Test,
        args: Args,
        if_true: BlockId,
        if_false: BlockId,
    },
    /// Compares the subject's bits with each case's. Several cases may share a block.
    Switch {
        subject: Val,
        cases: Vec<(i64, BlockId)>,
        otherwise: BlockId,
    },
    Return(Val),
    Exit(ExitId),
    /// Ends a block that is still being built, or whose last call always unwinds.
    Unreachable,
}

pub struct Block {
    pub phis: Vec<Val>,
    pub nodes: Vec<Val>,
    pub terminator: Terminator,
    /// In the order of each phi's arguments.
    pub predecessors: SmallVec<[BlockId; 2]>,
    /// The entry block is its own.
    pub dominator: BlockId,
    /// Expected runs for each run of the function.
    pub frequency: f32,
    /// Where the terminator came from.
    pub origin: Origin,
}

pub struct Loop {
    pub header: BlockId,
    /// The state on entry, to which guards that are moved out of the loop exit.
    pub entry_state: StateId,
    pub origin: Origin,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// Outer loops come before those inside them.
    pub loops: Vec<Loop>,
    pub exits: Vec<Exit>,
    pub states: States,
    /// For each phi, what was known of each argument on its edge.
    pub edge_kinds: HashMap<Val, SmallVec<[Kinds; 8]>>,
    constants: HashMap<(i64, Repr), Val>,
    /// The constants that are addresses, which listings hide.
    addresses: Vec<Val>,
}

impl Terminator {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            Terminator::Jump(target) => [*target].into_iter().collect(),
            Terminator::Branch { if_true, if_false, .. } => [*if_true, *if_false].into(),
            Terminator::Switch { cases, otherwise, .. } => {
                let mut targets: SmallVec<_> = cases.iter().map(|case| case.1).chain([*otherwise]).collect();
                targets.sort_unstable();
                targets.dedup();
                targets
            }
            Terminator::Return(_) | Terminator::Exit(_) | Terminator::Unreachable => SmallVec::new(),
        }
    }

    pub fn args(&self) -> &[Val] {
        match self {
            Terminator::Branch { args, .. } => args,
            Terminator::Switch { subject: value, .. } | Terminator::Return(value) => std::slice::from_ref(value),
            _ => &[],
        }
    }

    fn args_mut(&mut self) -> &mut [Val] {
        match self {
            Terminator::Branch { args, .. } => args,
            Terminator::Switch { subject: value, .. } | Terminator::Return(value) => std::slice::from_mut(value),
            _ => &mut [],
        }
    }

    pub fn exit(&self) -> Option<ExitId> {
        if let Terminator::Exit(exit) = self { Some(*exit) } else { None }
    }
}

impl Graph {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// A node that is in no block yet.
    pub fn add_node(&mut self, op: Op, args: &[Val], ty: Type, origin: Origin) -> Val {
        self.nodes.push(Node { op, args: args.into(), ty, exit: None, origin });
        Val(self.nodes.len() as u32 - 1)
    }

    pub fn add_exit(&mut self, exit: Exit) -> ExitId {
        if self.exits.last() != Some(&exit) {
            self.exits.push(exit);
        }
        ExitId(self.exits.len() as u32 - 1)
    }

    pub fn add_block(&mut self, predecessors: &[BlockId], frequency: f32, origin: Origin) -> BlockId {
        let dominator = predecessors.iter().copied().reduce(|one, other| self.common_dominator(one, other));
        self.blocks.push(Block {
            phis: Vec::new(),
            nodes: Vec::new(),
            terminator: Terminator::Unreachable,
            predecessors: predecessors.into(),
            dominator: dominator.unwrap_or(Graph::ENTRY),
            frequency,
            origin,
        });
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn common_dominator(&self, mut one: BlockId, mut other: BlockId) -> BlockId {
        while one != other {
            let later = if one > other { &mut one } else { &mut other };
            *later = self[*later].dominator;
        }
        one
    }

    pub fn dominates(&self, earlier: BlockId, mut later: BlockId) -> bool {
        while later > earlier {
            later = self[later].dominator;
        }
        later == earlier
    }

    pub fn constant(&mut self, bits: i64, ty: Type) -> Val {
        if let Some(&known) = self.constants.get(&(bits, ty.repr)) {
            return known;
        }
        let constant = self.add_node(Op::Constant(bits), &[], ty, Origin::default());
        self.constants.insert((bits, ty.repr), constant);
        constant
    }

    pub fn word(&mut self, bits: i64) -> Val {
        self.constant(bits, Type::WORD)
    }

    pub fn address(&mut self, address: usize) -> Val {
        let constant = self.word(address as i64);
        self.addresses.push(constant);
        constant
    }

    pub fn value(&mut self, value: Value) -> Val {
        self.constant(value.bits() as i64, Type::value(Kinds::of(value)))
    }

    pub fn float(&mut self, number: f64) -> Val {
        self.constant(number.to_bits() as i64, Type::FLOAT)
    }

    /// The bits of a constant.
    #[inline]
    pub fn bits(&self, val: Val) -> Option<i64> {
        if let Op::Constant(bits) = self[val].op { Some(bits) } else { None }
    }

    /// The Ruby value of a constant.
    pub fn known_value(&self, val: Val) -> Option<Value> {
        // SAFETY: a constant of this representation was made from a live value, or from arithmetic on fixnums.
        self.bits(val).filter(|_| self[val].ty.repr == Repr::Value).map(|bits| unsafe { Value::from_bits(bits as u64) })
    }

    /// Rewrites every use by `replacements`, following chains, and drops the replaced nodes from their blocks.
    pub fn replace_all(&mut self, replacements: &Replacements) {
        if replacements.0.is_empty() {
            return;
        }
        let rewrite = |val: &mut Val| *val = replacements.resolve(*val);
        for block in &mut self.blocks {
            for list in [&mut block.phis, &mut block.nodes] {
                list.retain(|&val| replacements.resolve(val) == val);
                list.iter().for_each(|val| self.nodes[val.index()].args.iter_mut().for_each(rewrite));
            }
            block.terminator.args_mut().iter_mut().for_each(rewrite);
        }
        self.states.values_mut().for_each(rewrite);
        self.exits.iter_mut().for_each(|exit| rewrite(&mut exit.culprit));
    }

    /// The states of the exits that blocks have, and of the loops' entries.
    pub fn states_in_use(&self) -> impl Iterator<Item = StateId> {
        let exits = self
            .blocks
            .iter()
            .flat_map(|block| block.nodes.iter().filter_map(|&val| self[val].exit).chain(block.terminator.exit()));
        exits.map(|exit| self[exit].state).chain(self.loops.iter().map(|it| it.entry_state))
    }

    pub fn rewrite_states(&mut self, mut rewrite: impl FnMut(&mut Graph, StateId) -> StateId) {
        let mut rewritten = HashMap::new();
        for state in self.states_in_use().collect::<Vec<_>>() {
            rewritten.entry(state).or_insert_with(|| rewrite(self, state));
        }
        let states = self
            .exits
            .iter_mut()
            .map(|exit| &mut exit.state)
            .chain(self.loops.iter_mut().map(|it| &mut it.entry_state));
        states.for_each(|state| *state = rewritten.get(state).copied().unwrap_or(*state));
    }

    /// The blocks of a loop, in order.
    pub fn loop_body(&self, header: BlockId) -> Vec<BlockId> {
        let mut inside = vec![false; self.blocks.len() - header.index()];
        let mut work = self[header].predecessors[1..].to_vec();
        inside[0] = !work.is_empty();
        while let Some(block) = work.pop() {
            if !std::mem::replace(&mut inside[block.index() - header.index()], true) {
                work.extend(&self[block].predecessors);
            }
        }
        (header.0..).zip(inside).filter(|it| it.1).map(|it| BlockId(it.0)).collect()
    }
}

/// Nodes that a pass has found to be the same as others.
#[derive(Default)]
pub struct Replacements(Vec<Val>);

impl Replacements {
    pub fn insert(&mut self, old: Val, new: Val) {
        if self.0.len() <= old.index() {
            self.0.resize(old.index() + 1, Val::DEAD);
        }
        self.0[old.index()] = new;
    }

    #[inline]
    pub fn resolve(&self, mut val: Val) -> Val {
        while let Some(&next) = self.0.get(val.index()).filter(|&&next| next != Val::DEAD) {
            val = next;
        }
        val
    }
}

macro_rules! index_by {
    ($($id:ty => $field:ident: $item:ty,)*) => {$(
        impl Index<$id> for Graph {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Graph {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

index_by! {
    Val => nodes: Node,
    BlockId => blocks: Block,
    ExitId => exits: Exit,
}
