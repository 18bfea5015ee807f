//! Starting `return` and `break` from blocks, and finding the handler for any unwinding.

use monoruby_bytecode::{FunctionKind, HandlerAction};

use super::Step;
use crate::{Activation, Code, Env, Frame, Native, NativeData, Proc, Raised, Tracer, Unwind, Value, Vm, sym};

/// An unwinding other than an exception, while an `ensure` body runs.
struct Suspended(Unwind);

impl NativeData for Suspended {
    fn trace(&self, tracer: &mut Tracer) {
        match self.0 {
            Unwind::Raise(value) => tracer.mark(value),
            Unwind::Return { target, value } | Unwind::Break { target, value, .. } => {
                tracer.mark_env(target);
                tracer.mark(value);
            }
            Unwind::Throw { tag, value } => [tag, value].into_iter().for_each(|it| tracer.mark(it)),
        }
    }
}

fn is_lambda(env: Env) -> bool {
    env.closure().is_some_and(Proc::is_lambda)
}

impl Vm {
    /// Starts a `return` from the nearest lambda or method at or around `env`.
    pub fn return_from(&mut self, env: Env, value: Value) -> Raised {
        let is_script = |env: Env| env.code().function().kind == FunctionKind::Script;
        let target = env.outwards().find(|&env| is_lambda(env) || is_script(env)).unwrap_or_else(|| env.home());
        let is_running = self.find_frame(|frame| frame.env.filter(|&env| env == target)).is_some();
        let is_evaluated = || {
            env.outwards().take_while(|&env| env != target).any(|env| env.code().function().kind == FunctionKind::Eval)
        };
        if !is_running || (is_script(target) && is_evaluated()) {
            return self.local_jump_error("unexpected return", sym!("return"), value);
        }
        if target.code().function().kind == FunctionKind::ClassBody {
            // `class << self` in a method returns from that method, which is the next frame.
            let mut passed = false;
            let opener =
                self.find_frame(|frame| std::mem::replace(&mut passed, frame.env == Some(target)).then_some(frame));
            let opener = opener.map(|frame| self.env_of(frame));
            return match opener.filter(|env| env.home().code().function().kind == FunctionKind::Method) {
                Some(opener) => self.return_from(opener, value),
                None => self.local_jump_error("unexpected return", sym!("return"), value),
            };
        }
        self.unwind(Unwind::Return { target, value })
    }

    pub(super) fn break_from(&mut self, env: Env, value: Value) -> Raised {
        match env.outer().filter(|_| !is_lambda(env)) {
            Some(outer) => self.break_to(outer, env.code(), value),
            None => self.unwind(Unwind::Return { target: env, value }),
        }
    }

    /// Starts a `break` from the call in `target` that was given `block`.
    pub fn break_to(&mut self, target: Env, block: &'static Code, value: Value) -> Raised {
        let waiting = self.find_frame(|live| match live.frame {
            Frame::Ruby { code, pc } if live.env == Some(target) => Some(passes_block(code, pc, block)),
            _ => None,
        });
        if waiting != Some(true) {
            return self.local_jump_error("break from proc-closure", sym!("break"), value);
        }
        self.unwind(Unwind::Break { target, block, value })
    }

    /// Stops the unwinding, and gives the exception or else an object that stands for it.
    pub fn hold_unwinding(&mut self, raised: Raised) -> Value {
        let reason = self.catch(raised);
        self.hold(reason)
    }

    /// What [`Vm::rethrow`] takes to go on with this unwinding.
    pub fn hold(&mut self, reason: Unwind) -> Value {
        match reason {
            Unwind::Raise(exception) => exception,
            other => Native::new(self, self.internal_class, Suspended(other)).value(),
        }
    }

    /// Makes `held` the value of `$!` if it is an exception, and gives the value that `$!` had.
    pub fn enter_handler(&mut self, held: Value) -> Value {
        let current = if held.as_native::<Suspended>().is_some() { self.error_info } else { held };
        std::mem::replace(&mut self.error_info, current)
    }

    /// Goes on with an unwinding that was held.
    pub fn rethrow(&mut self, caught: Value) -> Raised {
        let reason = caught.as_native::<Suspended>().map_or(Unwind::Raise(caught), |suspended| suspended.get(self).0);
        self.unwind(reason)
    }

    /// The current instruction is unwinding. Moves to the handler that takes it, or ends the function.
    #[inline(never)]
    pub(super) fn handle_unwinding(&mut self, activation: &Activation, raised: Raised) -> Step {
        let (env, pc, reason) = (activation.env(), activation.pc(), self.unwinding);
        env.code().insn(pc).note_unwinding();
        if let Unwind::Break { target, block, value } = reason
            && target == env
            && passes_block(env.code(), pc, block)
        {
            return self.complete(activation, Ok(value));
        }
        for action in env.code().function().handlers_at(pc) {
            let (target, caught, saved_error) = match (action, reason) {
                (HandlerAction::RestoreError { saved_error }, _) => {
                    self.error_info = env.get(saved_error);
                    continue;
                }
                (HandlerAction::Rescue { target, caught, saved_error }, Unwind::Raise(_))
                | (HandlerAction::Ensure { target, caught, saved_error }, _) => (target, caught, saved_error),
                _ => continue,
            };
            let held = self.hold_unwinding(raised);
            let saved = self.enter_handler(held);
            env.set(self, caught, held);
            env.set(self, saved_error, saved);
            activation.move_to(env, target);
            return Step::Continue;
        }
        let result = match reason {
            Unwind::Return { target, value } if target == env => Ok(value),
            _ => Err(raised),
        };
        Step::Finish(if env.code().is_traced() { self.fire_exit(env.code(), None, result) } else { result })
    }
}

fn passes_block(code: &Code, pc: monoruby_bytecode::Pc, block: &Code) -> bool {
    code.op(pc).closure().is_some_and(|child| code.last_child(child) == Some(block))
}
