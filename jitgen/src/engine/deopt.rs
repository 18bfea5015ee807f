//! Side exits: leaving compiled code for the interpreter.
//!
//! Exits pay so that the hot path does not. Each inlined frame gets an environment, each virtual closure or object
//! a cell and each float a box, and the interpreter then runs those frames to their end on top of the compiled one.

use std::ops::ControlFlow;
use std::rc::Rc;

use monoruby_vm::bytecode::{HandlerAction, Reg};
use monoruby_vm::heap::CellKind;
use monoruby_vm::{
    Activation, Block, Env, Frame, LiveFrame, Proc, ResumedFrame, Resumption, Unwind, Value, Vm, from_raw_result,
    to_raw_result,
};
use smallvec::SmallVec;

use super::unit::{Location, Unit};
use super::{Cause, Engine};
use crate::ir::{Exit, FrameId, Origin, Reason, Val};
use crate::lower::lir::frame;

/// What a loop's code returns when it has put its state back in the interpreter's activation. It is no Ruby value.
pub(super) const LEFT_TO_INTERPRETER: u64 = 0x34;

/// These stay inline, and so on the stack where the collector sees them: inlining is not this deep.
type Frames = SmallVec<[ResumedFrame; 24]>;

/// A compiled activation that is waiting at an exit or a call.
pub(super) struct Stopped {
    pub unit: Rc<Unit>,
    pub index: usize,
    activation: *const Activation,
}

impl Stopped {
    pub fn exit(&self) -> &Exit {
        &self.unit.exits[self.index]
    }

    fn word_at(&self, offset: u32) -> u64 {
        // SAFETY: the activation is the start of the frame, and offsets come from that frame's layout.
        unsafe { *self.activation.byte_add(offset as usize).cast() }
    }

    /// The bits in a slot of the state, unless they are virtual or dead.
    fn word(&self, slot: usize) -> Option<u64> {
        match *self.unit.locations.get(self.unit.states.slot(self.exit().state, slot).index())? {
            Location::Constant(bits) => Some(bits),
            Location::Word(offset) => Some(self.word_at(offset)),
            _ => None,
        }
    }

    /// A value that needs no allocation to read.
    fn plain_value(&self, val: Val) -> Option<Value> {
        let bits = match *self.unit.locations.get(val.index())? {
            Location::Constant(bits) => bits,
            Location::Word(offset) => self.word_at(offset),
            _ => return None,
        };
        // SAFETY: the registers of a frame state hold Ruby values.
        Some(unsafe { Value::from_bits(bits) })
    }

    /// The value that failed the guard.
    pub fn culprit(&self) -> Option<Value> {
        self.plain_value(self.exit().culprit)
    }

    /// Innermost first.
    fn origins(&self) -> impl Iterator<Item = Origin> {
        self.unit.states.outwards(self.unit.states.origin(self.exit().state))
    }

    fn real_env(&self, frame: FrameId) -> Option<Env> {
        // SAFETY: this slot holds the frame's environment if it holds anything.
        unsafe { Env::from_address(self.word(self.unit.states.frame(frame).env_slot())? as usize) }
    }

    /// For a loop entered mid-run: the activation that entered it.
    fn interpreter_activation<'a>(&self) -> Option<&'a Activation> {
        // SAFETY: that activation waits below this one, untouched, until this one returns.
        unsafe { (self.word(self.unit.states.frame(FrameId(0)).activation_slot())? as *const Activation).as_ref() }
    }

    /// Lets the unwinding go by without rebuilding any frame, if it would neither end nor run any code in them.
    fn pass_unwinding_on(&self, vm: &mut Vm) -> Option<()> {
        let (states, mut error_info) = (&self.unit.states, vm.error_info);
        for origin in self.origins() {
            let frame = states.frame(origin.frame);
            if let Unwind::Return { target, .. } | Unwind::Break { target, .. } = vm.unwinding
                && self.real_env(origin.frame) == Some(target)
            {
                return None;
            }
            for action in frame.code.function().handlers_at(origin.pc) {
                match (action, vm.unwinding) {
                    (HandlerAction::RestoreError { saved_error }, _) => {
                        error_info = self.plain_value(states.slot(self.exit().state, frame.slot(saved_error)))?;
                    }
                    (HandlerAction::Rescue { .. }, Unwind::Raise(_)) | (HandlerAction::Ensure { .. }, _) => {
                        return None;
                    }
                    (HandlerAction::Rescue { .. }, _) => {}
                }
            }
        }
        if let Some((activation, root)) = self.interpreter_activation().zip(self.origins().last()) {
            // The interpreter would restore `$!` from a register that is out of date.
            let mut handlers = states.frame(root.frame).code.function().handlers_at(root.pc);
            handlers.all(|it| matches!(it, HandlerAction::Rescue { .. })).then_some(())?;
            activation.move_to(activation.env(), root.pc);
        }
        // Wherever these are inlined, the unwinding will pass through them.
        self.origins().for_each(|it| states.frame(it.frame).code.insn(it.pc).note_unwinding());
        vm.error_info = error_info;
        Some(())
    }

    /// Outermost first.
    fn rebuild(&self, vm: &mut Vm) -> Frames {
        let origins: SmallVec<[Origin; 8]> = self.origins().collect();
        let mut rebuilder = Rebuilder { stopped: self, envs: SmallVec::new(), made: SmallVec::new() };
        vm.without_collection(|vm| origins.into_iter().rev().map(|origin| rebuilder.frame(vm, origin)).collect())
    }
}

struct Rebuilder<'a> {
    stopped: &'a Stopped,
    envs: SmallVec<[(FrameId, Env); 8]>,
    /// Whatever is in several slots is still made only once.
    made: SmallVec<[(Val, Value); 4]>,
}

impl Rebuilder<'_> {
    fn frame(&mut self, vm: &mut Vm, origin: Origin) -> ResumedFrame {
        let stopped = self.stopped;
        let (states, state) = (&stopped.unit.states, stopped.exit().state);
        let layout = states.frame(origin.frame);
        let entered_from = || stopped.interpreter_activation().filter(|_| layout.caller.is_none());
        let env = stopped.real_env(origin.frame).or_else(|| Some(entered_from()?.promote(vm))).unwrap_or_else(|| {
            let mut procedure = |slot| self.value(vm, states.slot(state, slot))?.as_proc();
            let (closure, block) = (procedure(layout.closure_slot()), procedure(layout.block_slot()));
            Env::new(vm, layout.code, closure, block.map(Block::from))
        });
        self.envs.push((origin.frame, env));
        for reg in (0..layout.code.function().register_count).map(Reg) {
            if let Some(value) = self.captured(vm, states.slot(state, layout.slot(reg))) {
                env.set(vm, reg, value);
            }
        }
        ResumedFrame { env, pc: origin.pc, via: layout.via, returns_self: layout.returns_self }
    }

    fn env_of(&self, frame: FrameId) -> Option<Env> {
        self.envs.iter().find(|it| it.0 == frame).map(|it| it.1)
    }

    /// What the state lists for a virtual value. Whatever mentions one comes before its own entry.
    fn entry(&self, val: Val) -> Option<Vec<Val>> {
        let mut slots = self.stopped.unit.states.slots(self.stopped.exit().state);
        Some(slots.split_off(slots.iter().rposition(|&slot| slot == val)? + 1))
    }

    /// A value for Ruby code to hold, which captures the environment of a closure.
    fn captured(&mut self, vm: &mut Vm, val: Val) -> Option<Value> {
        let value = self.value(vm, val)?;
        if let Location::Closure(_) = self.stopped.unit.locations[val.index()] {
            value.as_proc().map(|procedure| Block::from(procedure).to_proc());
        }
        Some(value)
    }

    fn value(&mut self, vm: &mut Vm, val: Val) -> Option<Value> {
        if let Some(made) = self.made.iter().find(|made| made.0 == val) {
            return Some(made.1);
        }
        let made = match *self.stopped.unit.locations.get(val.index())? {
            Location::Float(offset) => vm.float(f64::from_bits(self.stopped.word_at(offset))),
            Location::ConstantFloat(number) => vm.float(number),
            Location::Closure(closure) => {
                let env = self.env_of(closure.frame)?;
                Proc::new(vm, closure.code, Some(env), env.receiver(), closure.lambda).value()
            }
            Location::Unwinding(departure) => {
                let (target, value) = (self.env_of(departure.frame)?, self.captured(vm, self.entry(val)?[0])?);
                vm.hold(departure.block.map_or(Unwind::Return { target, value }, |block| Unwind::Break {
                    target,
                    block,
                    value,
                }))
            }
            Location::Lingering => {
                let [phi, mark, earlier] = *self.entry(val)?.first_chunk()?;
                let held = self.value(vm, phi)?;
                if Some(held) == self.stopped.plain_value(mark) { self.captured(vm, earlier)? } else { held }
            }
            Location::Object { words, inner } => self.object(vm, val, words.into(), inner)?,
            _ => return self.stopped.plain_value(val),
        };
        self.made.push((val, made));
        Some(made)
    }

    fn object(&mut self, vm: &mut Vm, val: Val, words: usize, inner: Option<(u8, u8)>) -> Option<Value> {
        let contents = &self.entry(val)?[..words];
        let cell = vm.allocate(CellKind::Object, words * size_of::<Value>()).cast::<u64>();
        for (at, &word) in contents.iter().enumerate() {
            let pointer =
                inner.filter(|inner| usize::from(inner.0) == at).map(|inner| cell.as_ptr() as u64 + u64::from(inner.1));
            let bits = pointer.or_else(|| Some(self.value(vm, word)?.bits()))?;
            // SAFETY: the cell has this many words, and is too young to need the barrier.
            unsafe { cell.add(at).write(bits) };
        }
        // SAFETY: these are the words that compiled code would have given the object.
        Some(unsafe { Value::from_bits(cell.as_ptr() as u64) })
    }
}

/// What every exit calls. Its result is the compiled function's.
pub(super) extern "C" fn handle_exit(vm: &mut Vm, engine: &Engine, activation: *const Activation) -> Value {
    let stopped = engine.stopped(activation);
    let reason = stopped.exit().reason;
    if reason == Reason::StackFull {
        unlink(vm, &stopped);
        return to_raw_result(Err(vm.stack_overflow()));
    }
    // SAFETY: a call's stub has stored its outcome there.
    let outcome = (reason == Reason::AfterCall).then(|| unsafe { Value::from_bits(stopped.word_at(frame::RESULT)) });
    let outcome =
        outcome.map(|returned| stopped.culprit().filter(|_| returned != Value::UNDEFINED).unwrap_or(returned));
    let materialized = engine.take_materialized(&stopped);
    if outcome == Some(Value::UNDEFINED) && materialized.is_none() && stopped.pass_unwinding_on(vm).is_some() {
        unlink(vm, &stopped);
        return Value::UNDEFINED;
    }
    let frames = materialized.map_or_else(|| stopped.rebuild(vm), |frames| Frames::from_slice(&frames));
    unlink(vm, &stopped);
    engine.note_exit(vm, &stopped);
    let how = outcome.map_or(Resumption::Execute, |outcome| Resumption::Complete(from_raw_result(outcome)));
    // `stopped` keeps the code that this returns to from being freed.
    to_raw_result(match stopped.interpreter_activation() {
        None => vm.resume_frames(&frames, how),
        // SAFETY: the marker is only ever compared.
        Some(activation) => vm
            .resume_frames_in(activation, &frames, how)
            .map(|result| result.unwrap_or(unsafe { Value::from_bits(LEFT_TO_INTERPRETER) })),
    })
}

fn unlink(vm: &mut Vm, stopped: &Stopped) {
    if stopped.unit.is_linked {
        vm.stack.top = stopped.word_at(frame::CALLER) as *const Activation;
    }
}

impl Engine {
    fn stopped(&self, activation: *const Activation) -> Stopped {
        // SAFETY: the activation is compiled code's, which has stored where it is.
        let site = (unsafe { (*activation).position.get() } >> 1) as u32;
        let unit = self.unit_with_site(site);
        Stopped { index: (site - unit.first_site) as usize, unit, activation }
    }

    pub(super) fn program_env_of(&self, activation: *const Activation) -> Option<Env> {
        let stopped = self.stopped(activation);
        let offset = stopped.unit.program_envs[stopped.index]?;
        // SAFETY: the frame keeps the environment there during this call.
        unsafe { Env::from_address(stopped.word_at(offset.get()) as usize) }
    }

    fn take_materialized(&self, stopped: &Stopped) -> Option<Vec<ResumedFrame>> {
        if stopped.unit.is_valid() {
            None
        } else {
            self.materialized.borrow_mut().remove(&(stopped.activation, stopped.unit.first_site))
        }
    }

    pub(super) fn frames_of(
        &self,
        activation: *const Activation,
        visit: &mut dyn FnMut(LiveFrame) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let stopped = self.stopped(activation);
        let lookup = || self.materialized.borrow().get(&(activation, stopped.unit.first_site)).cloned();
        let materialized = if stopped.unit.is_valid() { None } else { lookup() };
        let native = |method| LiveFrame { frame: Frame::Native(method), env: None, activation, depth: 0 };
        stopped.exit().via.map(native).into_iter().try_for_each(&mut *visit)?;
        for (origin, depth) in stopped.origins().zip((0..stopped.origins().count()).rev()) {
            let layout = stopped.unit.states.frame(origin.frame);
            let env =
                materialized.as_ref().map_or_else(|| stopped.real_env(origin.frame), |frames| Some(frames[depth].env));
            visit(LiveFrame { frame: Frame::Ruby { code: layout.code, pc: origin.pc }, env, activation, depth })?;
            layout.via.map(native).into_iter().try_for_each(&mut *visit)?;
        }
        ControlFlow::Continue(())
    }

    /// Rebuilds the activation's frames now. It exits with them as soon as its call returns.
    pub(super) fn materialize_frame(&self, vm: &mut Vm, frame: LiveFrame) -> Env {
        let stopped = self.stopped(frame.activation);
        let frames = stopped.rebuild(vm);
        self.materialized.borrow_mut().insert((frame.activation, stopped.unit.first_site), frames.to_vec());
        self.discard(vm, &stopped.unit, Cause::FrameNeeded(frames[frame.depth].env.code()));
        frames[frame.depth].env
    }
}
