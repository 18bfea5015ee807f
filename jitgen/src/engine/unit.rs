//! A compiled function, with what its exits and stack walks need.

use std::cell::Cell;
use std::num::NonZeroU32;

use monoruby_vm::Value;

use crate::build::EntryPoint;
use crate::ir::{Closure, Departure, Exit, Graph, Op, Repr, States, Val};

/// Where a value in a frame state is, once registers have been saved.
#[derive(Clone, Copy)]
pub(super) enum Location {
    Nowhere,
    Constant(u64),
    /// An offset in the frame.
    Word(u32),
    Float(u32),
    ConstantFloat(f64),
    Closure(Closure),
    Unwinding(Departure),
    Lingering,
    Object {
        words: u8,
        inner: Option<(u8, u8)>,
    },
}

pub struct Unit {
    pub entry_point: EntryPoint,
    pub machine_code: &'static [u8],
    pub states: States,
    pub exits: Vec<Exit>,
    /// How often each exit has been taken.
    pub exit_counts: Vec<Cell<u32>>,
    /// Compiled code reads this after each call. It is boxed so that its address is known before the code is.
    pub(super) is_valid: Box<Cell<bool>>,
    /// Compiled code counts this down, so it must live as long.
    pub(super) _countdown: Box<Cell<i64>>,
    /// Whether a call has unwound into its frames that had not when it was compiled.
    pub(super) met_new_unwinding: Cell<bool>,
    pub(super) first_site: u32,
    pub(super) is_linked: bool,
    pub(super) keeps_env: bool,
    pub(super) locations: Vec<Location>,
    /// For each exit, the offset of what [`Jit::program_env`](monoruby_vm::Jit::program_env) gives. Each match asks.
    pub(super) program_envs: Vec<Option<NonZeroU32>>,
    /// The objects that the code refers to.
    pub(super) constants: Vec<Value>,
}

impl Unit {
    pub fn is_valid(&self) -> bool {
        self.is_valid.get()
    }

    /// No other unit ever has the same.
    pub fn id(&self) -> u32 {
        self.first_site
    }

    pub(super) fn address(&self) -> usize {
        self.machine_code.as_ptr() as usize
    }
}

pub(super) fn locations(graph: &Graph, frame_offsets: &[Option<u32>]) -> Vec<Location> {
    let locate = |(node, offset): (&crate::ir::Node, &Option<u32>)| match (node.op, node.ty.repr, *offset) {
        (Op::Constant(bits), Repr::Float, _) => Location::ConstantFloat(f64::from_bits(bits as u64)),
        (Op::Constant(bits), ..) => Location::Constant(bits as u64),
        (Op::VirtualClosure(closure), ..) => Location::Closure(closure),
        (Op::VirtualObject { words, inner }, ..) => Location::Object { words, inner },
        (Op::VirtualUnwinding(departure), ..) => Location::Unwinding(departure),
        (Op::Lingering, ..) => Location::Lingering,
        (_, Repr::Float, Some(offset)) => Location::Float(offset),
        (_, _, offset) => offset.map_or(Location::Nowhere, Location::Word),
    };
    graph.nodes.iter().zip(frame_offsets).map(locate).collect()
}

pub(super) fn program_envs(graph: &Graph, frame_offsets: &[Option<u32>]) -> Vec<Option<NonZeroU32>> {
    let states = &graph.states;
    let locate = |exit: &Exit| {
        let mut frames = states.outwards(states.origin(exit.state)).map(|origin| states.frame(origin.frame));
        let env = states.slot(exit.state, frames.find(|frame| frame.code.user_location().is_some())?.env_slot());
        NonZeroU32::new((*frame_offsets.get(env.index())?)?)
    };
    graph.exits.iter().map(locate).collect()
}

pub(super) fn heap_constants(graph: &Graph) -> Vec<Value> {
    (0..graph.nodes.len() as u32).filter_map(|id| graph.known_value(Val(id))).filter(|value| value.is_heap()).collect()
}
