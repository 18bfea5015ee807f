//! Machine instructions over virtual registers, before allocation.
//!
//! It is not SSA: a register may be written more than once. Inside a block, liveness is worked out as if the
//! instructions ran straight through, so lowering must [keep](Lir::Keep) alive whatever a local jump carries.

use crate::ir::{BlockId, ExitId, Val, id};
use crate::machine::{CallTarget, Inst, Label, Operand};

id!(
    /// The first ones are the graph's values, with the same numbers.
    VReg
);

impl From<Val> for VReg {
    fn from(val: Val) -> VReg {
        VReg(val.0)
    }
}

pub enum Lir {
    Inst(Inst<VReg>),
    /// Receives these machine arguments.
    Parameters(Vec<(VReg, u8)>),
    /// All at once.
    Moves(Vec<(VReg, Operand<VReg>)>),
    Call(Box<Call>),
    /// The next instruction may jump to this exit, which reads its state.
    MayExit(ExitId),
    Keep(VReg),
    /// What lies between these two is rarely run, and is placed out of line.
    BeginCold,
    EndCold,
}

pub struct Call {
    pub target: CallTarget,
    pub args: Vec<Operand<VReg>>,
    /// Whether a pointer to the frame's outgoing values follows `args`.
    pub passes_values: bool,
    pub result: Option<VReg>,
    /// Where it goes if it unwinds or the code has been invalidated.
    pub exit: Option<ExitId>,
    /// Whether the code that follows deals with an unwinding instead.
    pub catches: bool,
}

pub struct LirBlock {
    pub id: BlockId,
    pub frequency: f32,
    pub code: Vec<Lir>,
}

pub struct LirFunction {
    /// In the order that they are laid out.
    pub blocks: Vec<LirBlock>,
    /// For each virtual register.
    pub is_float: Vec<bool>,
    /// The most values that any call passes in memory.
    pub outgoing_words: u32,
    pub label_count: u32,
    /// Whether it links an activation into the VM's stack. One that calls no Ruby need not.
    pub is_linked: bool,
}

/// Labels are numbered for the blocks, then for the exits, then as needed.
pub fn block_label(block: BlockId) -> Label {
    Label(block.0)
}

pub fn exit_label(graph: &crate::ir::Graph, exit: ExitId) -> Label {
    Label(graph.blocks.len() as u32 + exit.0)
}

/// The fixed start of every frame, in bytes. Then come the outgoing values, the saved registers and the spill slots.
pub mod frame {
    use std::mem::offset_of;

    use monoruby_vm::Activation;

    pub const CALLER: u32 = offset_of!(Activation, caller) as u32;
    pub const POSITION: u32 = offset_of!(Activation, position) as u32;
    /// The outcome of a call that exits. Parallel moves also break cycles through it.
    pub const RESULT: u32 = 16;
    pub const OUTGOING: u32 = 24;

    /// What an activation's position holds at the exit with this number.
    pub fn position(site: u32) -> i64 {
        i64::from(site) << 1 | 1
    }
}
