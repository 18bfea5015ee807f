//! When to compile, and when to compile again. Only counters decide, so the same input gives the same decisions.
//!
//! A function is compiled once it has cost the interpreter about what compiling it would. Exits do not throw its code
//! away: they, and the interpreting that follows them, add to the same account. The price triples with each version,
//! so sites that warm up late are taken in together, and recompiling ends. A first version inlines little, and
//! counts the calls that it had to leave: see [`Effort`].

use std::cell::Cell;
use std::rc::Rc;

use monoruby_vm::bytecode::FunctionKind;
use monoruby_vm::{Activation, Block, Code, Raised, Result, Value, Vm};

use super::deopt::{LEFT_TO_INTERPRETER, Stopped};
use super::unit::Unit;
use super::{Cause, Engine, Obstacle};
use crate::build::{Effort, EntryPoint, LoopEntry};
use crate::ir::Reason;
use crate::lessons::Lessons;

/// Calls or iterations before a small function is compiled.
const DEFAULT_THRESHOLD: u32 = 1600;
/// Calls or iterations between two reports from the interpreter.
const STEP: u32 = 200;
/// An exit costs about this many.
const EXIT_COST: u64 = 20;
const MAX_BACKOFF: u32 = 7;
/// A function that was called this often while it warmed up gets compiled whole, and not from its loop.
const CALLS_FOR_WHOLE: u32 = 4;
/// Native stack that the compiler may use.
const COMPILER_STACK: usize = 256 << 10;

/// A function, and for an iterator its block.
pub(super) type Account = (&'static Code, Option<&'static Code>);

#[derive(Default)]
pub(super) struct History {
    /// Calls and iterations that the interpreter has run since the last compile.
    work: u64,
    /// The function's count of interpreted calls at the last compile, less the calls that have exited since.
    calls_before: u32,
    versions: u32,
    effort: Effort,
    /// The last version did not fit in code memory.
    found_no_room: bool,
    whole: Option<Rc<Unit>>,
    loops: Vec<Rc<Unit>>,
}

impl EntryPoint {
    fn account(&self) -> Account {
        (self.code, self.at_loop.and_then(|at| Some(at.block?.0)))
    }
}

impl Engine {
    /// How many calls or iterations pass between two reports from the interpreter.
    pub(super) fn step(&self) -> i32 {
        self.options.threshold.unwrap_or(STEP).min(i32::MAX as u32) as i32
    }

    /// Big functions wait longer: they cost more to compile, and have more paths to be seen first.
    fn price(&self, code: &Code, history: &History) -> u64 {
        let size = code.function().ops.len() as u64;
        let first =
            self.options.threshold.map_or(u64::from(DEFAULT_THRESHOLD) + (size * size / 2000).min(8 * size), u64::from);
        first.max(1) * 3_u64.pow(history.versions.min(MAX_BACKOFF))
    }

    fn with_history<T>(&self, account: Account, work: impl FnOnce(&mut History) -> T) -> T {
        work(self.histories.borrow_mut().entry(account).or_default())
    }

    /// Adds to an account, and says whether compiling is now worth it.
    fn charge(&self, account: Account, work: u64) -> bool {
        self.with_history(account, |history| {
            history.work += work;
            history.work >= self.price(account.0, history)
        })
    }

    fn is_due(&self, vm: &Vm, entry_point: EntryPoint) -> bool {
        if vm.is_jit_suspended() {
            return false;
        }
        let (account, work) = (entry_point.account(), self.step() as u64 + 1);
        let is_worth_it = self.charge(account, work);
        let has_stack = monoruby_vm::heap::stack_pointer() > vm.stack.native_limit + COMPILER_STACK;
        self.observe(|observer| {
            if self.with_history(account, |history| history.found_no_room) {
                observer.stayed_interpreted(entry_point, Obstacle::MemoryFull, work);
            } else if is_worth_it && !has_stack {
                observer.stayed_interpreted(entry_point, Obstacle::StackTooDeep, work);
            }
        });
        is_worth_it && has_stack
    }

    /// Compiles a version that replaces the function's others, if it is for the whole function.
    fn add_version(&self, vm: &mut Vm, entry_point: EntryPoint) -> Option<Rc<Unit>> {
        let (code, account) = (entry_point.code, entry_point.account());
        if entry_point.at_loop.is_none() {
            let replaced: Vec<_> =
                self.with_history(account, |history| history.whole.iter().chain(&history.loops).cloned().collect());
            replaced.iter().for_each(|unit| self.discard(vm, unit, Cause::Replaced));
        }
        // A threshold is given to test the compiler, which a small budget would mostly keep from inlining.
        let is_unlimited = self.options.threshold.is_some() && !self.options.stress;
        let effort = if is_unlimited { Effort::MOST } else { self.with_history(account, |history| history.effort) };
        vm.being_compiled = Some(code);
        let unit = self.compile(vm, entry_point, effort);
        vm.being_compiled = None;
        self.with_history(account, |history| {
            (history.work, history.calls_before, history.versions) = (0, code.calls.get(), history.versions + 1);
            history.found_no_room = unit.is_none();
            match entry_point.at_loop {
                Some(_) => history.loops.extend(unit.clone()),
                None => {
                    code.install(unit.as_ref().map(|unit| unit.address()));
                    history.whole = unit.clone();
                }
            }
        });
        unit
    }

    fn can_compile_whole(code: &Code) -> bool {
        matches!(code.function().kind, FunctionKind::Method | FunctionKind::Block | FunctionKind::SymbolProc)
            && !code.is_iterator()
    }

    pub(super) fn on_hot_method(&self, vm: &mut Vm, code: &'static Code) {
        if Engine::can_compile_whole(code) {
            code.countdown.set(self.step());
            if self.is_due(vm, EntryPoint { code, at_loop: None }) {
                self.add_version(vm, EntryPoint { code, at_loop: None });
            }
        }
    }

    pub(super) fn on_hot_loop(&self, vm: &mut Vm, activation: &Activation) -> Result<Option<Value>> {
        let (env, pc) = (activation.env(), activation.pc());
        let code = env.code();
        let is_iterator = code.is_iterator();
        let block = env.own_block().filter(|_| is_iterator);
        let at =
            LoopEntry { pc, block: block.map(|block| (block.code(), block.is_lambda())), captured: env.is_captured() };
        let entry_point = EntryPoint { code, at_loop: Some(at) };
        let account = entry_point.account();
        let mut unit = self.with_history(account, |history| {
            history.loops.iter().find(|unit| unit.entry_point == entry_point).cloned()
        });
        if unit.is_none() && self.is_due(vm, entry_point) {
            let calls = self.with_history(account, |history| code.calls.get().wrapping_sub(history.calls_before));
            if calls >= CALLS_FOR_WHOLE && Engine::can_compile_whole(code) {
                self.add_version(vm, EntryPoint { code, at_loop: None });
            } else {
                unit = self.add_version(vm, entry_point);
            }
        }
        let countdown = if unit.is_some() { 0 } else { self.step() };
        if is_iterator {
            block.map_or(code, Block::code).iterator_countdown.set(countdown);
        } else {
            code.insn(pc).counts[1].set(countdown as u32);
        }
        unit.map_or(Ok(None), |unit| run_loop(vm, activation, &unit))
    }

    /// Learns from an exit, and discards the code if its exits have now cost enough.
    pub(super) fn note_exit(&self, vm: &mut Vm, stopped: &Stopped) {
        let (unit, exit) = (&stopped.unit, stopped.exit());
        let count: &Cell<u32> = &unit.exit_counts[stopped.index];
        let is_same_lesson = |(other, count): (&crate::ir::Exit, &Cell<u32>)| {
            count.get() > 0 && other.site == exit.site && other.reason == exit.reason
        };
        if count.get() == 0 && !unit.exits.iter().zip(&unit.exit_counts).any(is_same_lesson) {
            Lessons::teach(exit.site.0, exit.site.1, exit.reason);
            if exit.reason == Reason::Hoisted {
                let header = unit.states.origin(exit.state);
                Lessons::strike(unit.states.frame(header.frame).code, header.pc);
            }
        }
        count.set(count.get().saturating_add(1));
        self.observe(|observer| {
            observer.exited(vm, unit, stopped.index, stopped.culprit().filter(|_| exit.reason.has_culprit()))
        });
        let account = unit.entry_point.account();
        if unit.entry_point.at_loop.is_none() {
            self.with_history(account, |history| history.calls_before = history.calls_before.wrapping_sub(1));
        }
        if exit.reason == Reason::Outgrown && unit.is_valid() {
            // Its next version is already paid for.
            self.with_history(account, |history| {
                (history.effort, history.work) = (history.effort.next(), u64::MAX / 2);
                // Or a loop, which reports sooner than calls do, would be compiled in place of the whole.
                if unit.entry_point.at_loop.is_none() {
                    history.calls_before = account.0.calls.get().wrapping_sub(CALLS_FOR_WHOLE);
                }
            });
            return self.discard(vm, unit, Cause::Outgrown);
        }
        let unwinds = exit.reason == Reason::AfterCall && unit.is_valid();
        let is_new = |it: crate::ir::Origin| !Lessons::at(unit.states.frame(it.frame).code, it.pc).saw_unwinding();
        if unwinds && count.get() == 1 && unit.states.outwards(unit.states.origin(exit.state)).any(is_new) {
            unit.met_new_unwinding.set(true);
        }
        let is_misprediction = exit.reason.is_misprediction() || (unwinds && unit.met_new_unwinding.get());
        if is_misprediction && unit.is_valid() && self.charge(account, EXIT_COST) {
            self.discard(vm, unit, Cause::Exits);
        }
    }

    /// Stops new runs of the code, and makes those in progress exit after their current call.
    pub(super) fn discard(&self, vm: &mut Vm, unit: &Rc<Unit>, cause: Cause) {
        if !unit.is_valid.replace(false) {
            return;
        }
        self.observe(|observer| observer.discarded(vm, unit, cause));
        self.invalid.borrow_mut().push(unit.first_site);
        let code = unit.entry_point.code;
        self.with_history(unit.entry_point.account(), |history| {
            history.loops.retain(|other| !Rc::ptr_eq(other, unit));
            if history.whole.take_if(|whole| Rc::ptr_eq(whole, unit)).is_some() {
                code.install(None);
                // A few interpreted calls record what the exits ran into.
                code.countdown.set(if matches!(cause, Cause::Exits | Cause::Outgrown) {
                    self.step().min(2)
                } else {
                    self.step()
                });
            }
        });
    }
}

/// The compiled frame stands in for the activation on the stack, and hands back to it, so the stack does not grow.
fn run_loop(vm: &mut Vm, activation: &Activation, unit: &Unit) -> Result<Option<Value>> {
    let env = if unit.keeps_env { activation.promote(vm) } else { activation.env() };
    env.publish(vm);
    vm.stack.top = activation.caller;
    let activation: *const Activation = activation;
    // SAFETY: the code was compiled for this loop, block and kind of environment.
    let result = unsafe { vm.call_compiled(unit.address(), [activation as usize, env.address(), 0, 0]) };
    vm.stack.top = activation;
    match result {
        Value::UNDEFINED => Err(Raised::already()),
        result => Ok((result.bits() != LEFT_TO_INTERPRETER).then_some(result)),
    }
}
