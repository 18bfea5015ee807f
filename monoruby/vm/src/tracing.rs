//! Which events `TracePoint` wants, and which code is traced to get them.
//!
//! Code that is not traced pays nothing. Tracing a [`Code`] replaces the opcode of each of its instructions, and events
//! that belong to no instruction cost one test of [`Tracing::wanted`].

use hashbrown::HashSet;
use monoruby_bytecode::{Function, FunctionKind};

use crate::{Change, Code, Method, Raised, Result, Value, Vm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TraceKind {
    Line,
    Call,
    Return,
    BuiltinCall,
    BuiltinReturn,
    BlockCall,
    BlockReturn,
    Class,
    End,
    Raise,
    Rescue,
    ThreadBegin,
    ThreadEnd,
    FiberSwitch,
    ScriptCompiled,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct TraceKinds(u16);

/// It happens in the nearest frame of the user's program.
#[derive(Clone, Copy)]
pub struct TraceEvent {
    pub kind: TraceKind,
    /// `None` for that of the frame's instruction.
    pub line: Option<i32>,
    /// The builtin that the frame is calling, and its receiver.
    pub builtin: Option<(&'static Method, Value)>,
    /// What was returned, raised or compiled.
    pub value: Value,
}

pub type TraceHook = fn(&mut Vm, TraceEvent) -> Result<()>;

/// What the enabled trace points ask for, together.
#[derive(Default)]
pub struct TraceRequest {
    everywhere: TraceKinds,
    in_targets: TraceKinds,
    targets: HashSet<*const Function>,
}

#[derive(Default)]
pub(crate) struct Tracing {
    wanted: TraceKinds,
    request: TraceRequest,
    hook: Option<TraceHook>,
    /// All of the user's code that is linked.
    codes: Vec<&'static Code>,
}

impl TraceKinds {
    /// Those that instructions of any function fire.
    const OF_INSTRUCTIONS: TraceKinds =
        TraceKinds::of(&[TraceKind::Line, TraceKind::BuiltinCall, TraceKind::BuiltinReturn]);
    const OF_METHODS: TraceKinds = TraceKinds::of(&[TraceKind::Call, TraceKind::Return]);
    const OF_BLOCKS: TraceKinds = TraceKinds::of(&[TraceKind::BlockCall, TraceKind::BlockReturn]);

    pub const fn of(kinds: &[TraceKind]) -> TraceKinds {
        match kinds {
            [] => TraceKinds(0),
            [first, rest @ ..] => TraceKinds(1 << *first as u16 | TraceKinds::of(rest).0),
        }
    }

    #[inline]
    pub fn contains(self, kind: TraceKind) -> bool {
        self.0 & 1 << kind as u16 != 0
    }

    pub fn overlaps(self, other: TraceKinds) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn union(self, other: TraceKinds) -> TraceKinds {
        TraceKinds(self.0 | other.0)
    }
}

impl TraceEvent {
    pub fn new(kind: TraceKind, value: Value) -> TraceEvent {
        TraceEvent { kind, line: None, builtin: None, value }
    }
}

impl TraceRequest {
    pub fn add_everywhere(&mut self, kinds: TraceKinds) {
        self.everywhere = self.everywhere.union(kinds);
    }

    pub fn add_in(&mut self, kinds: TraceKinds, functions: impl IntoIterator<Item = *const Function>) {
        self.in_targets = self.in_targets.union(kinds);
        self.targets.extend(functions);
    }

    fn covers(&self, code: &Code) -> bool {
        let is_target = self.targets.contains(&std::ptr::from_ref(code.function()));
        let kinds = if is_target { self.everywhere.union(self.in_targets) } else { self.everywhere };
        kinds.overlaps(TraceKinds::OF_INSTRUCTIONS)
            || code.boundary_events().iter().flatten().any(|&kind| kinds.contains(kind))
    }
}

impl Code {
    /// The events for entering it and for leaving it, outermost first.
    pub fn boundary_events(&self) -> &'static [[TraceKind; 2]] {
        const METHOD: [TraceKind; 2] = [TraceKind::Call, TraceKind::Return];
        const BLOCK: [TraceKind; 2] = [TraceKind::BlockCall, TraceKind::BlockReturn];
        match self.function().kind {
            FunctionKind::Method => &[METHOD],
            // The body that `define_method` was given is both.
            FunctionKind::Block if self.parent.is_some_and(|parent| parent.identity != self.identity) => {
                &[METHOD, BLOCK]
            }
            FunctionKind::Block => &[BLOCK],
            FunctionKind::ClassBody if self.scope.module.is_singleton() => &[],
            FunctionKind::ClassBody => &[[TraceKind::Class, TraceKind::End]],
            FunctionKind::Script | FunctionKind::Eval | FunctionKind::SymbolProc => &[],
        }
    }
}

impl Vm {
    /// Replaces what is traced. `hook` gets every event of the requested kinds, and must sort them out itself.
    pub fn set_tracing(&mut self, request: TraceRequest, hook: TraceHook) {
        let was_suspended = self.is_jit_suspended();
        self.tracing.wanted = request.everywhere.union(request.in_targets);
        (self.tracing.request, self.tracing.hook) = (request, Some(hook));
        self.tracing.codes.iter().for_each(|code| code.set_traced(self, self.tracing.request.covers(code)));
        if self.is_jit_suspended() && !was_suspended {
            self.notify_jit(Change::TracingBegan);
        }
    }

    /// Whether methods or blocks are traced. Any compiled code might have inlined them, so there is none meanwhile.
    pub fn is_jit_suspended(&self) -> bool {
        self.tracing
            .wanted
            .overlaps(TraceKinds::OF_INSTRUCTIONS.union(TraceKinds::OF_METHODS).union(TraceKinds::OF_BLOCKS))
    }

    pub(crate) fn note_linked(&mut self, code: &'static Code) {
        if code.user_location().is_some() {
            self.tracing.codes.push(code);
            if self.tracing.wanted != TraceKinds::default() {
                code.set_traced(self, self.tracing.request.covers(code));
            }
        }
    }

    #[inline]
    pub fn is_tracing(&self, kind: TraceKind) -> bool {
        self.tracing.wanted.contains(kind)
    }

    #[inline]
    pub fn fire(&mut self, event: TraceEvent) -> Result<()> {
        match self.tracing.hook {
            Some(hook) if self.is_tracing(event.kind) => hook(self, event),
            _ => Ok(()),
        }
    }

    /// Fires an event while the stack unwinds. That goes on unless the hook starts another unwinding.
    pub fn fire_while_unwinding(&mut self, event: TraceEvent, raised: Raised) -> Raised {
        let reason = self.catch(raised);
        self.fire(event).err().unwrap_or_else(|| self.unwind(reason))
    }
}
