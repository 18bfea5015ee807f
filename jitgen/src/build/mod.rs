//! Builds the graph by abstract interpretation of bytecode, inlining as it goes.
//!
//! The abstract state says which node each register holds, and what guards and loads have shown so far. So a fact
//! that still holds is not checked twice, and a value that is known decides a branch or a call while building.
//!
//! Closures and environments start out virtual. A closure that a real node turns out to use is recorded as escaping,
//! and the graph is built again with it, and its frame's environment, allocated.

mod analysis;
mod binding;
mod blocks;
mod calls;
mod control;
mod departures;
mod emit;
mod facts;
mod frames;
mod inlining;
mod intrinsics;
mod megamorphic;
mod memory;
mod paths;
mod unwinding;
mod variables;

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use monoruby_vm::bytecode::{Function, FunctionKind, Pc, Reg};
use monoruby_vm::{Change, Code, Vm};

use self::analysis::Analysis;
use self::frames::{FrameBuild, FrameKey};
pub use self::inlining::Effort;
use self::paths::Path;
use crate::dependencies::Assumption;
use crate::ir::{Args, BlockId, Closure, Field, Graph, InlineFrame, Kinds, Op, Origin, StateId, Type, Val};

/// The current path has ended: it left the compiled code, or was handed to whoever will go on with it.
#[derive(Clone, Copy)]
pub(crate) struct Ended;

pub(crate) type Flow<T> = Result<T, Ended>;

/// Where compiled code is entered.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EntryPoint {
    pub code: &'static Code,
    /// `None` for a call.
    pub at_loop: Option<LoopEntry>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoopEntry {
    pub pc: Pc,
    /// For an iterator: the code of its block, and whether that is a lambda.
    pub block: Option<(&'static Code, bool)>,
    /// Whether a Proc or Binding refers to the environment.
    pub captured: bool,
}

pub struct Built {
    pub graph: Graph,
    pub assumptions: Assumptions,
    /// For a loop entry: the compiled code goes on using the interpreter's environment, which must be on the heap.
    pub keeps_env: bool,
}

/// Without repeats, in the order that they were made.
#[derive(Default)]
pub struct Assumptions {
    pub list: Vec<Assumption>,
    keys: HashSet<(Change, usize, usize)>,
}

impl Assumptions {
    pub fn add(&mut self, assumption: Assumption) {
        if self.keys.insert(assumption.key()) {
            self.list.push(assumption);
        }
    }
}

/// What one attempt at building passes to the next.
#[derive(Default)]
struct Escapes {
    /// A frame's identity across attempts, by its caller's, the call and its code.
    frame_keys: HashMap<(FrameKey, Pc, &'static Code), FrameKey>,
    real_envs: HashSet<FrameKey>,
    real_closures: HashSet<(FrameKey, &'static Code)>,
    analyses: HashMap<*const Function, Rc<Analysis>>,
}

pub(crate) struct Builder<'a> {
    vm: &'a mut Vm,
    graph: Graph,
    assumptions: Assumptions,
    escapes: &'a mut Escapes,
    /// The state of a generator that picks the guards that stumble under `--jit-stress`.
    stress: Option<u64>,
    /// How many more instructions may be inlined.
    budget: isize,

    path: Path,
    /// The frames being built, outermost first.
    frames: Vec<FrameBuild>,
    /// The key of every frame so far.
    frame_keys: Vec<FrameKey>,
    /// The state before the current instruction, once a guard has needed it.
    current_state: Option<StateId>,
    /// Paths that an intrinsic has left for the general call.
    declined: Vec<Path>,

    /// Value numbering: nodes that depend only on their arguments, with their blocks.
    computed: HashMap<(Op, Args), (Val, BlockId)>,
    /// The closures, virtual or allocated, that were made here.
    closures: HashMap<Val, Closure>,
    /// Virtual closures that have outlived their frames.
    outlived: Vec<Val>,
    /// Procs from elsewhere whose code, and whether they are lambdas, the entry point has checked.
    known_procs: HashMap<Val, (&'static Code, bool)>,
    /// For the value of a `&block` parameter, the block.
    blocks_of_procs: HashMap<Val, Val>,
    /// The literal that each new String was copied from.
    models_of_strings: HashMap<Val, monoruby_vm::Value>,
    /// The value that each virtual unwinding carries.
    departures: HashMap<Val, Val>,
    hash_literals: HashMap<Val, intrinsics::HashLiteral>,
    /// For a length stored by an append, the array and the node that reserved room.
    appends: HashMap<Val, (Val, Val)>,
}

/// `simplify` must remove dead nodes and needless phis, so that they do not count as escapes.
pub fn build(
    vm: &mut Vm,
    entry: EntryPoint,
    effort: Effort,
    stress: Option<u64>,
    simplify: impl Fn(&mut Graph),
) -> Built {
    let mut escapes = Escapes::default();
    if entry.at_loop.is_some_and(|at| at.captured) {
        escapes.real_envs.insert(FrameKey::ROOT);
    }
    loop {
        let mut builder = Builder::new(vm, &mut escapes, effort.budget(entry.code), stress);
        let keeps_env = builder.build_root(entry);
        simplify(&mut builder.graph);
        if !builder.record_escapes() {
            return Built { graph: builder.graph, assumptions: builder.assumptions, keeps_env };
        }
    }
}

impl<'a> Builder<'a> {
    fn new(vm: &'a mut Vm, escapes: &'a mut Escapes, budget: isize, stress: Option<u64>) -> Builder<'a> {
        let mut graph = Graph::default();
        let path = Path::new(graph.add_block(&[], 1.0, Origin::default()));
        Builder {
            vm,
            graph,
            assumptions: Assumptions::default(),
            escapes,
            stress,
            budget,
            path,
            frames: Vec::new(),
            frame_keys: Vec::new(),
            current_state: None,
            declined: Vec::new(),
            computed: HashMap::new(),
            closures: HashMap::new(),
            outlived: Vec::new(),
            known_procs: HashMap::new(),
            blocks_of_procs: HashMap::new(),
            models_of_strings: HashMap::new(),
            departures: HashMap::new(),
            hash_literals: HashMap::new(),
            appends: HashMap::new(),
        }
    }

    /// Says whether the root frame has a real environment.
    fn build_root(&mut self, entry: EntryPoint) -> bool {
        let code = entry.code;
        let root = InlineFrame { code, caller: None, base: 0, via: None, returns_self: false };
        self.push_frame(root, FrameKey::ROOT, None);
        let has_env = self.frame().has_env;
        let start = match entry.at_loop {
            None => self.enter_by_call(code),
            Some(at) => self.enter_at_loop(code, at),
        };
        if code.parent.is_some() {
            self.enclosing(frames::Scope::Inlined(0));
        }
        self.build_frame(start);
        has_env
    }

    /// The machine arguments are those of an [`Entry`](monoruby_vm::Entry).
    fn enter_by_call(&mut self, code: &'static Code) -> Pc {
        let is_block = match code.function().kind {
            FunctionKind::Method | FunctionKind::ClassBody => false,
            FunctionKind::Script => code.parent.is_some(),
            _ => true,
        };
        let closure = if is_block { self.emit(Op::Parameter(1), &[], Type::OBJECT) } else { self.no_block() };
        let block = self.emit(Op::Parameter(2), &[], Type::BLOCK);
        let arguments = self.emit(Op::Parameter(3), &[], Type::WORD);
        let parameters = &code.function().parameters;
        let may_be_missing = parameters.optional > 0 || !parameters.keywords.is_empty();
        let values: Vec<_> = (0..=parameters.bound_count() as u16)
            .map(|index| {
                let value = self.load(Field::Argument(index), arguments);
                if index == 0 || !may_be_missing {
                    self.graph[value].ty = Type::ANY;
                }
                value
            })
            .collect();
        self.initialize_frame(closure, block, &values);
        self.emit_exiting(Op::CheckStack, &[], Type::NOTHING, crate::ir::Reason::StackFull);
        self.emit_exiting(Op::Poll, &[], Type::NOTHING, crate::ir::Reason::Interrupt);
        0
    }

    /// The machine arguments are the interpreter's activation and its environment.
    fn enter_at_loop(&mut self, code: &'static Code, at: LoopEntry) -> Pc {
        let frame = self.frame().layout;
        self.frame_mut().pc = at.pc;
        self.path.slots[frame.activation_slot()] = self.emit(Op::Parameter(0), &[], Type::WORD);
        let env = self.emit(Op::Parameter(1), &[], Type::WORD);
        let block = self.load(Field::EnvBlock, env);
        self.path.slots[frame.closure_slot()] = self.load(Field::EnvClosure, env);
        self.path.slots[frame.block_slot()] = block;
        if let Some(known) = at.block {
            self.known_procs.insert(block, known);
            self.refine(block, Kinds::OBJECT);
            self.load(Field::ProcEnv, block);
            self.load(Field::ProcReceiver, block);
        }
        if self.frame().has_env {
            self.path.slots[frame.env_slot()] = env;
        }
        for reg in (0..code.function().register_count).map(Reg) {
            if self.frame().analysis.is_live(at.pc, reg) && !self.frame().is_shared(reg) {
                self.path.slots[frame.slot(reg)] = self.load_once(Field::Local(reg), env);
            }
        }
        at.pc
    }

    /// Notes the virtual closures that cannot stay so, and says whether there were any.
    fn record_escapes(&mut self) -> bool {
        let graph = &self.graph;
        let used = graph.blocks.iter().flat_map(|block| {
            let nodes = block.phis.iter().chain(&block.nodes);
            nodes.flat_map(|&val| &graph[val].args).chain(block.terminator.args())
        });
        let mut found = false;
        for &val in used.chain(&self.outlived) {
            if let Op::VirtualClosure(closure) = graph[val].op {
                let frame = self.frame_keys[closure.frame.index()];
                self.escapes.real_envs.insert(frame);
                self.escapes.real_closures.insert((frame, closure.code));
                found = true;
            }
        }
        found
    }
}
