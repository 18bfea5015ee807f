//! Inlined frames: their registers, their closures and their states.
//!
//! A frame's registers are slots of the abstract state. If it also has a real environment, each assignment to a named
//! local is written through to it, and those that other code may assign are *shared*: read from there too.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashMap;
use monoruby_vm::bytecode::{ChildId, Operand, Pc, Reg};
use monoruby_vm::{Code, Env, Method, ProcCell, ShapeId, Site};

use super::analysis::Analysis;
use super::control::OpenLoop;
use super::paths::Path;
use super::{Builder, Ended, Flow};
use crate::dependencies::Assumption;
use crate::ir::{Closure, Field, FrameId, InlineFrame, Op, Origin, Reason, StateId, Terminator, Type, Val};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FrameKey(u32);

impl FrameKey {
    pub const ROOT: FrameKey = FrameKey(0);
}

pub struct FrameBuild {
    pub id: FrameId,
    pub layout: InlineFrame,
    pub analysis: Rc<Analysis>,
    pub has_env: bool,
    /// For a block: whether it runs as a lambda, if that is known.
    pub lambda: Option<bool>,
    pub pc: Pc,
    /// Paths waiting at later instructions.
    pub pending: BTreeMap<Pc, Vec<Path>>,
    pub loops: HashMap<Pc, OpenLoop>,
    /// Paths back to loops that this code was entered in the middle of.
    pub deferred: BTreeMap<Pc, Vec<Path>>,
    /// Paths out of the frame, with their results.
    pub returns: Vec<Path>,
    /// Paths that `break` out of the current call, with their results.
    pub breaks: Vec<Path>,
}

/// Where a frame's enclosing function keeps its locals.
#[derive(Clone, Copy)]
pub enum Scope {
    /// An index into the frames being built.
    Inlined(usize),
    Env(Val),
}

/// How a frame is called.
#[derive(Clone, Copy)]
pub struct Invocation {
    pub code: &'static Code,
    pub closure: Val,
    pub lambda: Option<bool>,
    pub block: Val,
    pub via: Option<&'static Method>,
    pub returns_self: bool,
}

impl FrameBuild {
    pub fn is_named(&self, reg: Reg) -> bool {
        (1..self.analysis.first_temporary).contains(&reg.0)
    }

    pub fn is_shared(&self, reg: Reg) -> bool {
        self.has_env
            && self.is_named(reg)
            && (self.layout.code.exposed.get() || self.analysis.is_assigned_by_blocks(reg))
    }

    pub fn has_handler(&self) -> bool {
        self.layout.code.function().handlers_at(self.pc).next().is_some()
    }
}

impl Builder<'_> {
    pub(super) fn frame(&self) -> &FrameBuild {
        &self.frames[self.frames.len() - 1]
    }

    pub(super) fn frame_mut(&mut self) -> &mut FrameBuild {
        let innermost = self.frames.len() - 1;
        &mut self.frames[innermost]
    }

    pub(super) fn code(&self) -> &'static Code {
        self.frame().layout.code
    }

    pub(super) fn origin(&self) -> Origin {
        Origin { frame: self.frame().id, pc: self.frame().pc }
    }

    pub(super) fn site_position(&self) -> (&'static Code, Pc) {
        (self.code(), self.frame().pc)
    }

    /// The current instruction's feedback. Without any it has never run, and the path ends.
    pub(super) fn site(&mut self) -> Flow<&'static Site> {
        self.code().insn(self.frame().pc).site().ok_or_else(|| self.leave(Reason::Unreached))
    }

    pub(super) fn push_frame(&mut self, layout: InlineFrame, key: FrameKey, lambda: Option<bool>) {
        let function = layout.code.function();
        let analysis =
            self.escapes.analyses.entry(function).or_insert_with(|| Rc::new(Analysis::new(function))).clone();
        let has_env = layout.code.needs_env.get() || layout.code.exposed.get() || self.escapes.real_envs.contains(&key);
        if has_env && !layout.code.exposed.get() {
            self.assumptions.add(Assumption::Unexposed(layout.code));
        }
        self.frames.push(FrameBuild {
            id: FrameId(self.frame_keys.len() as u32),
            layout,
            analysis,
            has_env,
            lambda,
            pc: 0,
            pending: BTreeMap::new(),
            loops: HashMap::new(),
            deferred: BTreeMap::new(),
            returns: Vec::new(),
            breaks: Vec::new(),
        });
        self.frame_keys.push(key);
        self.graph.states.frames.push(layout);
        self.path.slots.resize(layout.end(), Val::DEAD);
        self.current_state = None;
    }

    /// `values` holds `self` and the parameters.
    pub(super) fn initialize_frame(&mut self, closure: Val, block: Val, values: &[Val]) {
        let (layout, nil) = (self.frame().layout, self.nil());
        let locals: Vec<_> = values
            .iter()
            .copied()
            .chain(std::iter::repeat(nil))
            .take(self.frame().analysis.first_temporary.into())
            .collect();
        self.path.slots[layout.closure_slot()] = closure;
        self.path.slots[layout.block_slot()] = block;
        for (reg, &value) in (0..).map(Reg).zip(&locals) {
            self.path.slots[layout.slot(reg)] = if self.frame().is_shared(reg) { Val::DEAD } else { value };
        }
        if self.frame().has_env {
            let zero = self.word(0);
            let outer = if layout.code.parent.is_some() { self.load(Field::ProcEnv, closure) } else { zero };
            let mut words = vec![zero; Env::HEADER_WORDS];
            words[0] = self.address(layout.code);
            for (field, value) in [(Field::EnvClosure, closure), (Field::EnvOuter, outer), (Field::EnvBlock, block)] {
                words[field.offset() as usize / 8] = value;
            }
            words.extend(locals);
            let size = Env::size_for(layout.code) as u32;
            self.path.slots[layout.env_slot()] = self.emit(Op::Allocate { size, inner: None }, &words, Type::WORD);
        }
    }

    /// Builds a callee in place. `values` holds its `self` and parameters.
    pub(super) fn inline(&mut self, invocation: Invocation, values: &[Val]) -> Flow<Val> {
        let Invocation { code, closure, lambda, block, via, returns_self } = invocation;
        let (caller, state) = (self.origin(), self.current_state);
        let fresh = FrameKey(self.escapes.frame_keys.len() as u32 + 1);
        let key =
            *self.escapes.frame_keys.entry((self.frame_keys[caller.frame.index()], caller.pc, code)).or_insert(fresh);
        let base = self.path.slots.len() as u32;
        self.push_frame(InlineFrame { code, caller: Some(caller), base, via, returns_self }, key, lambda);
        self.initialize_frame(closure, block, values);
        self.build_frame(0);
        let returns = self.frames.pop().map(|frame| frame.returns).unwrap_or_default();
        self.current_state = state;
        let result = self.join(returns)?;
        Ok(if returns_self { values[0] } else { result })
    }

    /// Ends the current path by returning from the frame at this index.
    pub(super) fn return_from(&mut self, index: usize, value: Val) -> Ended {
        if index == 0 {
            return self.terminate(Terminator::Return(value));
        }
        let path = self.unwind_to(index - 1, value);
        self.frames[index].returns.push(path);
        Ended
    }

    /// Ends the current path by leaving the call that the frame at this index is making.
    pub(super) fn break_to(&mut self, index: usize, value: Val) -> Ended {
        let path = self.unwind_to(index, value);
        self.frames[index].breaks.push(path);
        Ended
    }

    /// The current path without the frames inside the one at `index`, carrying `value`.
    fn unwind_to(&mut self, index: usize, value: Val) -> Path {
        self.check_outlives(value, index);
        let mut path = self.take_path();
        path.slots.truncate(self.frames[index].layout.end());
        path.with_result(value)
    }

    /// A virtual closure can go only where its frame is still there to rebuild it from.
    pub(super) fn check_outlives(&mut self, value: Val, destination: usize) {
        if let Op::VirtualClosure(closure) = self.graph[value].op
            && !self.frames[..=destination].iter().any(|frame| frame.id == closure.frame)
        {
            self.outlived.push(value);
        }
    }

    pub(super) fn read(&mut self, operand: Operand) -> Val {
        match operand {
            Operand::Reg(reg) => self.read_local(Scope::Inlined(self.frames.len() - 1), reg),
            Operand::Literal(literal) => self.constant(self.code().literal(literal)),
        }
    }

    pub(super) fn receiver(&mut self) -> Val {
        self.read(Operand::Reg(Reg::SELF))
    }

    pub(super) fn write(&mut self, reg: Reg, value: Val) {
        self.write_local(Scope::Inlined(self.frames.len() - 1), reg, value);
    }

    pub(super) fn read_local(&mut self, scope: Scope, reg: Reg) -> Val {
        match scope {
            Scope::Env(env) => self.load(Field::Local(reg), env),
            Scope::Inlined(index) => match &self.frames[index] {
                frame if frame.is_shared(reg) => self.load(Field::Local(reg), self.path.slots[frame.layout.env_slot()]),
                frame => self.path.slots[frame.layout.slot(reg)],
            },
        }
    }

    pub(super) fn write_local(&mut self, scope: Scope, reg: Reg, value: Val) {
        match scope {
            Scope::Env(env) => self.store(Field::Local(reg), env, value),
            Scope::Inlined(index) => {
                self.check_outlives(value, index);
                let frame = &self.frames[index];
                let (layout, writes_through) = (frame.layout, frame.has_env && frame.is_named(reg));
                if !frame.is_shared(reg) {
                    self.path.slots[layout.slot(reg)] = value;
                }
                if writes_through {
                    self.store(Field::Local(reg), self.path.slots[layout.env_slot()], value);
                }
            }
        }
    }

    /// The scope that a block's frame or environment is written in.
    pub(super) fn enclosing(&mut self, scope: Scope) -> Scope {
        match scope {
            Scope::Env(env) => Scope::Env(self.load(Field::EnvOuter, env)),
            Scope::Inlined(index) => {
                let closure = self.path.slots[self.frames[index].layout.closure_slot()];
                match self.frame_of_closure(closure) {
                    Some(outer) => Scope::Inlined(outer),
                    None => Scope::Env(self.load(Field::ProcEnv, closure)),
                }
            }
        }
    }

    pub(super) fn outer_scope(&mut self, depth: usize) -> Scope {
        (0..depth).fold(Scope::Inlined(self.frames.len() - 1), |scope, _| self.enclosing(scope))
    }

    /// The index of the frame that made this closure, if it is still being built.
    pub(super) fn frame_of_closure(&self, closure: Val) -> Option<usize> {
        let made_in = self.closures.get(&closure)?.frame;
        self.frames.iter().position(|frame| frame.id == made_in)
    }

    /// The block that `yield` calls.
    pub(super) fn home_block(&mut self) -> Val {
        match self.outer_scope(self.code().outwards().count() - 1) {
            Scope::Inlined(index) => self.path.slots[self.frames[index].layout.block_slot()],
            Scope::Env(env) => self.load(Field::EnvBlock, env),
        }
    }

    pub(super) fn make_closure(&mut self, body: ChildId, lambda: bool) -> Val {
        let closure =
            Closure { frame: self.frame().id, code: self.code().block(self.vm, body), lambda, block: self.path.block };
        let val = if self.escapes.real_closures.contains(&(self.frame_keys[closure.frame.index()], closure.code)) {
            let env = self.path.slots[self.frame().layout.env_slot()];
            let body = [self.address(closure.code), env, self.receiver(), self.word(0), self.word(lambda.into())];
            self.allocate_object(ShapeId::PROC, false, size_of::<ProcCell>(), &body)
        } else {
            self.graph.add_node(Op::VirtualClosure(closure), &[], Type::OBJECT, self.origin())
        };
        self.closures.insert(val, closure);
        val
    }

    /// The state from which the interpreter starts the current instruction.
    pub(super) fn state_before(&mut self) -> StateId {
        let state = self.current_state.unwrap_or_else(|| self.add_state(false));
        *self.current_state.insert(state)
    }

    /// The state in which the interpreter receives the outcome of the current instruction.
    pub(super) fn state_during(&mut self) -> StateId {
        self.add_state(true)
    }

    fn add_state(&mut self, started: bool) -> StateId {
        let mut slots = self.path.slots.clone();
        for (index, frame) in self.frames.iter().enumerate() {
            let (analysis, first) = (&frame.analysis, frame.layout.slot(Reg::SELF));
            let operands_are_spent = (started || index + 1 < self.frames.len()) && !frame.has_handler();
            let registers = &mut slots[first..frame.layout.end()];
            if frame.has_env {
                registers[1..analysis.first_temporary.into()].fill(Val::DEAD);
            }
            for (reg, slot) in (0..).map(Reg).zip(registers).skip(analysis.first_temporary.into()) {
                if !analysis.is_live(frame.pc, reg) || (operands_are_spent && !analysis.is_live(frame.pc + 1, reg)) {
                    *slot = Val::DEAD;
                }
            }
        }
        if !self.departures.is_empty() {
            let entries: Vec<_> = slots.iter().filter_map(|held| Some([*held, *self.departures.get(held)?])).collect();
            slots.extend(entries.as_flattened());
        }
        self.graph.states.add(self.origin(), &slots)
    }
}
