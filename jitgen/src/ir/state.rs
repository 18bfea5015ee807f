//! Frame states and exits: what the interpreter needs to take over.
//!
//! A state lists the slots of every inlined frame, outermost first, and then each virtual object among them,
//! followed by its words. The list is cut into chunks, which a state shares
//! with the one before it where they are equal, so a guard costs about what changed since the last.

use monoruby_vm::bytecode::{Pc, Reg};
use monoruby_vm::{Code, Method, ShapeId};

use super::{Val, id};

id!(FrameId);
id!(StateId);
id!(ExitId);

const CHUNK: usize = 8;

/// An instruction of an inlined frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub frame: FrameId,
    pub pc: Pc,
}

impl Default for Origin {
    fn default() -> Origin {
        Origin { frame: FrameId(0), pc: 0 }
    }
}

/// One function's part of the graph. Frame 0 is the function being compiled.
#[derive(Clone, Copy)]
pub struct InlineFrame {
    pub code: &'static Code,
    /// The call that it was inlined at.
    pub caller: Option<Origin>,
    /// Its first slot.
    pub base: u32,
    /// The builtin that passed the call on, if backtraces show it.
    pub via: Option<&'static Method>,
    /// It is an `initialize` called by `new`.
    pub returns_self: bool,
}

impl InlineFrame {
    /// The slots before the registers.
    pub const HEADER: usize = 4;

    /// The Proc that a block runs as, or false.
    pub fn closure_slot(&self) -> usize {
        self.base as usize
    }

    pub fn block_slot(&self) -> usize {
        self.base as usize + 1
    }

    /// The real environment, or [`Val::DEAD`] if the frame has none. With one, states leave the named locals out.
    pub fn env_slot(&self) -> usize {
        self.base as usize + 2
    }

    /// For a loop entered mid-run, the interpreter's activation.
    pub fn activation_slot(&self) -> usize {
        self.base as usize + 3
    }

    pub fn slot(&self, reg: Reg) -> usize {
        self.base as usize + InlineFrame::HEADER + reg.index()
    }

    pub fn end(&self) -> usize {
        self.slot(Reg(self.code.function().register_count))
    }
}

#[derive(Clone, Copy)]
struct State {
    at: Origin,
    /// A range of `States::chunk_lists`.
    start: u32,
    end: u32,
}

#[derive(Default)]
pub struct States {
    pub frames: Vec<InlineFrame>,
    states: Vec<State>,
    chunk_lists: Vec<u32>,
    chunks: Vec<[Val; CHUNK]>,
}

/// Why compiled code is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The path had not run when the code was compiled.
    Unreached,
    /// The culprit did not have this shape, or any other that the site had seen.
    Receiver(ShapeId),
    /// The culprit was an operand of another type.
    Operand(ShapeId),
    /// The block, Proc or method name was not one that the site had seen.
    Callee,
    /// The culprit was frozen, or did not have this shape.
    Frozen(ShapeId),
    Overflow,
    /// An operand needed the builtin's full behaviour: an index out of range, a negative divisor and the like.
    Unusual,
    /// A check that was moved before a loop failed.
    Hoisted,
    /// A `break` or `return` that only the interpreter can follow.
    Unwinding,
    /// Calls that there was no budget to inline have become worth inlining.
    Outgrown,
    Interrupt,
    StackFull,
    /// `--jit-stress`
    Stress,
    /// A call unwound, or returned to code that is no longer valid.
    AfterCall,
}

impl Reason {
    /// Whether the feedback was wrong, so that compiling again would help.
    pub fn is_misprediction(self) -> bool {
        !matches!(
            self,
            Reason::Unwinding
                | Reason::Outgrown
                | Reason::Interrupt
                | Reason::StackFull
                | Reason::Stress
                | Reason::AfterCall
        )
    }

    pub fn has_culprit(self) -> bool {
        matches!(self, Reason::Receiver(_) | Reason::Operand(_) | Reason::Frozen(_))
    }
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub state: StateId,
    pub reason: Reason,
    /// The instruction that learns from it.
    pub site: (&'static Code, Pc),
    /// The value that failed the guard, or [`Val::DEAD`]. For a call: what stands for its result, if anything does.
    pub culprit: Val,
    /// For a call: the builtin that it passes through, if backtraces show it.
    pub via: Option<&'static Method>,
}

impl PartialEq for Exit {
    fn eq(&self, other: &Exit) -> bool {
        self.reason != Reason::AfterCall
            && (self.state, self.reason, self.site, self.culprit)
                == (other.state, other.reason, other.site, other.culprit)
    }
}

impl States {
    pub fn add(&mut self, at: Origin, slots: &[Val]) -> StateId {
        let previous = self.states.last().map_or(0..0, |state| state.start as usize..state.end as usize);
        let start = self.chunk_lists.len();
        for (index, slots) in slots.chunks(CHUNK).enumerate() {
            let mut chunk = [Val::DEAD; CHUNK];
            chunk[..slots.len()].copy_from_slice(slots);
            let same =
                self.chunk_lists[previous.clone()].get(index).copied().filter(|&id| self.chunks[id as usize] == chunk);
            let id = same.unwrap_or_else(|| {
                self.chunks.push(chunk);
                self.chunks.len() as u32 - 1
            });
            self.chunk_lists.push(id);
        }
        let mut state = State { at, start: start as u32, end: self.chunk_lists.len() as u32 };
        if self.chunk_lists[previous.clone()] == self.chunk_lists[start..] {
            self.chunk_lists.truncate(start);
            (state.start, state.end) = (previous.start as u32, previous.end as u32);
        }
        self.states.push(state);
        StateId(self.states.len() as u32 - 1)
    }

    /// The innermost frame and its instruction.
    pub fn origin(&self, state: StateId) -> Origin {
        self.states[state.index()].at
    }

    pub fn frame(&self, frame: FrameId) -> &InlineFrame {
        &self.frames[frame.index()]
    }

    /// `origin` and the calls that it is inlined in, innermost first.
    pub fn outwards(&self, origin: Origin) -> impl Iterator<Item = Origin> {
        std::iter::successors(Some(origin), |origin| self.frame(origin.frame).caller)
    }

    pub fn slot(&self, state: StateId, slot: usize) -> Val {
        self.chunks[self.chunk_ids(state)[slot / CHUNK] as usize][slot % CHUNK]
    }

    pub fn slots(&self, state: StateId) -> Vec<Val> {
        self.chunk_ids(state).iter().flat_map(|&id| self.chunks[id as usize]).collect()
    }

    pub fn chunk_ids(&self, state: StateId) -> &[u32] {
        let state = self.states[state.index()];
        &self.chunk_lists[state.start as usize..state.end as usize]
    }

    /// Rounded up to whole chunks.
    pub fn slot_count(&self, state: StateId) -> usize {
        self.chunk_ids(state).len() * CHUNK
    }

    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// Its live values.
    pub fn chunk(&self, id: u32) -> impl Iterator<Item = Val> + use<> {
        self.chunks[id as usize].into_iter().filter(|&val| val != Val::DEAD)
    }

    pub fn values(&self, state: StateId) -> impl Iterator<Item = Val> {
        self.chunk_ids(state).iter().flat_map(|&id| self.chunk(id))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Val> {
        self.chunks.iter_mut().flatten()
    }

    pub fn shrink_to_fit(&mut self) {
        self.states.shrink_to_fit();
        self.chunk_lists.shrink_to_fit();
        self.chunks.shrink_to_fit();
    }
}
