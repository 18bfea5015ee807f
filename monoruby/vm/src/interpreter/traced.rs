//! Running code that is traced: each instruction fires its events, and then does what its `Op` says.

use monoruby_bytecode::{CallStyle, Callee, EventKind, Op, Pc, Test};

use super::Step;
use super::generic::read;
use super::insn::{Opcode, translate};
use crate::{Activation, Code, Env, Method, MethodBody, Result, Site, TraceEvent, TraceKind, Value, Visibility, Vm};

impl Code {
    #[inline]
    pub(super) fn is_traced(&self) -> bool {
        self.insn(0).opcode.get() == Opcode::Trace
    }

    pub(crate) fn set_traced(&'static self, vm: &Vm, traced: bool) {
        if traced != self.is_traced() {
            let fresh = (!traced).then(|| translate(vm, self, self.is_iterator()));
            for pc in 0..self.function().ops.len() {
                let opcode = fresh.as_ref().map_or(Opcode::Trace, |fresh| fresh[pc].opcode.get());
                self.insn(pc as Pc).opcode.overwrite(opcode);
            }
        }
    }
}

impl Vm {
    /// Runs the instruction that `activation` is at. Any hook may move the environment, or end the tracing.
    #[cold]
    pub(super) fn execute_traced(&mut self, activation: &Activation) -> Step {
        let (code, pc) = (activation.env().code(), activation.pc());
        if let Err(raised) = self.fire_events_at(code, pc, false) {
            return self.handle_unwinding(activation, raised);
        }
        let env = activation.env();
        let outer = |depth: u16| env.outwards().nth(depth.into()).expect("the compiler counted these");
        let result = match *code.op(pc) {
            Op::Move { src, .. } => Ok(read(env, src)),
            Op::GetOuter { depth, local, .. } => Ok(outer(depth).get(local)),
            Op::SetOuter { depth, local, src } => {
                outer(depth).set(self, local, read(env, src));
                Ok(Value::NIL)
            }
            Op::HasBlock { .. } => Ok(env.block().is_some().into()),
            Op::Jump { target } => return self.jump_traced(activation, target),
            Op::Branch { test, src, target } if passes(test, env.get(src)) => {
                return self.jump_traced(activation, target);
            }
            Op::Branch { .. } | Op::Switch(_) | Op::Loop => Ok(Value::NIL),
            Op::Return { src } => {
                let explicit = code.function().events_at(pc).iter().find_map(|event| match event.kind {
                    EventKind::ExplicitReturn(line) => Some(line),
                    _ => None,
                });
                let line = explicit.unwrap_or(code.function().end.line);
                return Step::Finish(self.fire_exit(code, Some(line), Ok(read(env, src))));
            }
            Op::Call(_) => self.call_traced(code.site(pc), activation),
            _ => return self.execute_generic(activation),
        };
        self.complete(activation, result)
    }

    fn fire_events_at(&mut self, code: &Code, pc: Pc, on_jump: bool) -> Result<()> {
        let at_line = |kind, line| TraceEvent { line: Some(line), ..TraceEvent::new(kind, Value::NIL) };
        let mut events = code.function().events_at(pc).iter().filter(|event| event.on_jump == on_jump);
        events.try_for_each(|event| match event.kind {
            EventKind::Entry => {
                let line = code.function().position.line;
                code.boundary_events().iter().try_for_each(|&[entry, _]| self.fire(at_line(entry, line)))
            }
            EventKind::Line(line) => self.fire(at_line(TraceKind::Line, line)),
            EventKind::ExplicitReturn(_) => Ok(()),
        })
    }

    /// A backward jump does the work of its `Loop` and skips it, as the events there are for entering the loop.
    fn jump_traced(&mut self, activation: &Activation, target: Pc) -> Step {
        let (code, pc) = (activation.env().code(), activation.pc());
        let is_backward = target <= pc;
        match self.fire_events_at(code, pc, true).and_then(|()| if is_backward { self.poll() } else { Ok(()) }) {
            Ok(()) => {
                activation.move_to(activation.env(), target + Pc::from(is_backward));
                Step::Continue
            }
            Err(raised) => self.handle_unwinding(activation, raised),
        }
    }

    /// Fires the events for leaving `code`, which is ending with `result`.
    #[cold]
    pub(super) fn fire_exit(&mut self, code: &Code, line: Option<i32>, result: Result<Value>) -> Result<Value> {
        let exits = code.boundary_events().iter().rev();
        exits.fold(result, |result, &[_, exit]| {
            self.fire_return(TraceEvent { line, ..TraceEvent::new(exit, Value::NIL) }, result)
        })
    }

    fn fire_return(&mut self, event: TraceEvent, result: Result<Value>) -> Result<Value> {
        match result {
            Ok(value) => self.fire(TraceEvent { value, ..event }).map(|()| value),
            Err(raised) => Err(self.fire_while_unwinding(event, raised)),
        }
    }

    fn call_traced(&mut self, site: &'static Site, activation: &Activation) -> Result<Value> {
        let is_wanted = self.is_tracing(TraceKind::BuiltinCall) || self.is_tracing(TraceKind::BuiltinReturn);
        let builtin = if is_wanted { self.builtin_callee(site, activation.env()) } else { None };
        if builtin.is_none() {
            return self.call_and_quicken(site, activation.env());
        }
        let event = |kind| TraceEvent { builtin, ..TraceEvent::new(kind, Value::NIL) };
        self.fire(event(TraceKind::BuiltinCall))?;
        let result = self.call_and_quicken(site, activation.env());
        self.fire_return(event(TraceKind::BuiltinReturn), result)
    }

    /// The method that the site is about to call and its receiver, unless that method is the user's own code.
    fn builtin_callee(&mut self, site: &Site, env: Env) -> Option<(&'static Method, Value)> {
        let (receiver, style) = match site.call().callee {
            Callee::Method { receiver, style, .. } => (read(env, receiver), style),
            Callee::Super { .. } => (env.receiver(), CallStyle::Private),
            Callee::Yield | Callee::Primitive(_) => return None,
        };
        let method = self.find_method_for_site(site, self.class_of(receiver))?;
        let is_builtin = match method.body {
            MethodBody::Native(builtin) => builtin.has_frame(),
            MethodBody::Reader(_) | MethodBody::Writer(_) => true,
            _ => method.is_builtin(),
        };
        let is_refused = style == CallStyle::Explicit && method.visibility == Visibility::Private;
        (is_builtin && !is_refused).then_some((method, receiver))
    }
}

fn passes(test: Test, value: Value) -> bool {
    match test {
        Test::Truthy => value.is_truthy(),
        Test::Falsy => !value.is_truthy(),
        Test::Nil => value.is_nil(),
        Test::NotNil => !value.is_nil(),
        Test::Given => value != Value::UNDEFINED,
    }
}
