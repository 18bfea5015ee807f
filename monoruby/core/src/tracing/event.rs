//! What a handler may ask about the event that it is running for.

use monoruby_vm::bytecode::{Callee, FunctionKind, Op};
use monoruby_vm::{
    Array, Class, Code, Frame, LiveFrame, Native, Proc, Result, Symbol, TraceEvent, TraceKind, Value, Vm, ruby_method,
};

use super::point::{Point, is_enabled};
use super::{EVENT_NAMES, current_firing};
use crate::kernel::{binding_at, code_parameters, method_parameters, parameters_array};

#[derive(Clone, Copy)]
pub(super) struct Firing {
    pub event: TraceEvent,
    /// The nearest frame of the user's program. A thread that begins or ends has none.
    frame: Option<LiveFrame>,
}

impl Firing {
    pub fn new(vm: &Vm, event: TraceEvent) -> Firing {
        Firing { event, frame: vm.caller_frame() }
    }

    pub fn code(&self) -> Option<&'static Code> {
        match self.frame?.frame {
            Frame::Ruby { code, .. } => Some(code),
            Frame::Native(_) => None,
        }
    }

    pub fn line(&self) -> i32 {
        match (self.event.line, self.frame.map(|live| live.frame)) {
            (Some(line), _) => line,
            (None, Some(Frame::Ruby { code, pc })) => code.position(pc).line,
            (None, _) => 0,
        }
    }

    fn name(&self) -> &'static str {
        EVENT_NAMES.iter().find(|known| known.0 == self.event.kind).expect("every kind is listed").1
    }

    /// The owner and the original name of the method that it happens in.
    fn method(&self) -> Option<(Class, Symbol)> {
        match self.event.builtin {
            Some((method, _)) => Some((method.owner, method.original_name)),
            None => self.code()?.identity.map(|identity| (identity.owner, identity.name)),
        }
    }

    fn receiver(&self, vm: &mut Vm) -> Value {
        match (self.event.builtin, self.frame) {
            (Some((_, receiver)), _) => receiver,
            (None, Some(frame)) => frame.env.unwrap_or_else(|| vm.env_of(frame)).receiver(),
            (None, None) => vm.current_fiber().get(vm).thread,
        }
    }
}

fn firing(vm: &mut Vm) -> Result<Firing> {
    current_firing(vm).ok_or_else(|| vm.runtime_error("access from outside"))
}

/// The event, if it is of one of these kinds.
fn firing_of(vm: &mut Vm, kinds: &[TraceKind]) -> Result<Firing> {
    let firing = Some(firing(vm)?).filter(|firing| kinds.contains(&firing.event.kind));
    firing.ok_or_else(|| vm.runtime_error("not supported by this event"))
}

#[ruby_method("TracePoint", "event")]
fn event(vm: &mut Vm, _this: Value) -> Result<Symbol> {
    firing(vm).map(|firing| Symbol::new(firing.name()))
}

#[ruby_method("TracePoint", "lineno")]
fn lineno(vm: &mut Vm, _this: Value) -> Result<i64> {
    firing(vm).map(|firing| firing.line().into())
}

#[ruby_method("TracePoint", "path")]
fn path(vm: &mut Vm, _this: Value) -> Result<Option<String>> {
    firing(vm).map(|firing| firing.code().map(|code| code.source.path.clone()))
}

#[ruby_method("TracePoint", "method_id")]
fn method_id(vm: &mut Vm, _this: Value) -> Result<Option<Symbol>> {
    firing(vm).map(|firing| firing.method().map(|method| method.1))
}

#[ruby_method("TracePoint", "defined_class")]
fn defined_class(vm: &mut Vm, _this: Value) -> Result<Option<Class>> {
    firing(vm).map(|firing| firing.method().map(|method| method.0))
}

#[ruby_method("TracePoint", "callee_id")]
fn callee_id(vm: &mut Vm, _this: Value) -> Result<Option<Symbol>> {
    let firing = firing(vm)?;
    if let Some((method, _)) = firing.event.builtin {
        return Ok(Some(method.name));
    }
    let (Some(code), Some((_, original))) = (firing.code(), firing.method()) else { return Ok(None) };
    // Frames do not record the name that they were called by, but the instruction of the caller has it.
    let body = code.outwards().take_while(|outer| outer.identity == code.identity).last();
    let mut follows_body = false;
    let written = vm.find_frame(|live| {
        let Frame::Ruby { code, pc } = live.frame else { return None };
        std::mem::replace(&mut follows_body, Some(code) == body).then(|| match code.op(pc) {
            Op::Call(call) => match call.callee {
                Callee::Method { name, .. } => Some(code.name(name)),
                _ => None,
            },
            _ => None,
        })
    });
    let receiver = firing.receiver(vm);
    let is_alias = |&name: &Symbol| vm.method_of(receiver, name).is_some_and(|it| it.original_name == original);
    Ok(code.alias.get().or(written.flatten().filter(is_alias)).or(Some(original)))
}

#[ruby_method("TracePoint", "self")]
fn receiver(vm: &mut Vm, _this: Value) -> Result<Value> {
    firing(vm).map(|firing| firing.receiver(vm))
}

#[ruby_method("TracePoint", "binding")]
fn binding(vm: &mut Vm, _this: Value) -> Result<Option<Value>> {
    let firing = firing(vm)?;
    let frame = firing.frame.filter(|_| firing.event.builtin.is_none());
    Ok(frame.map(|frame| {
        let env = vm.env_of(frame);
        binding_at(vm, env, firing.line())
    }))
}

#[ruby_method("TracePoint", "parameters")]
fn parameters(vm: &mut Vm, _this: Value) -> Result<Array> {
    use TraceKind::*;
    let firing = firing_of(vm, &[Call, Return, BlockCall, BlockReturn, BuiltinCall, BuiltinReturn])?;
    let parameters = match (firing.event.builtin, firing.frame.and_then(|frame| frame.env)) {
        (Some((method, _)), _) => method_parameters(method),
        (None, Some(env)) => {
            let is_strict =
                env.code().function().kind == FunctionKind::Method || env.closure().is_some_and(Proc::is_lambda);
            code_parameters(env.code(), is_strict)
        }
        (None, None) => unreachable!("these events come from the interpreter"),
    };
    parameters_array(vm, parameters)
}

#[ruby_method("TracePoint", "return_value")]
fn return_value(vm: &mut Vm, _this: Value) -> Result<Value> {
    firing_of(vm, &[TraceKind::Return, TraceKind::BlockReturn, TraceKind::BuiltinReturn]).map(|it| it.event.value)
}

#[ruby_method("TracePoint", "raised_exception")]
fn raised_exception(vm: &mut Vm, _this: Value) -> Result<Value> {
    firing_of(vm, &[TraceKind::Raise, TraceKind::Rescue]).map(|firing| firing.event.value)
}

#[ruby_method("TracePoint", "eval_script")]
fn eval_script(vm: &mut Vm, _this: Value) -> Result<Value> {
    firing_of(vm, &[TraceKind::ScriptCompiled]).map(|firing| firing.event.value)
}

#[ruby_method("TracePoint", "instruction_sequence")]
fn instruction_sequence(vm: &mut Vm, _this: Value) -> Result<Value> {
    firing_of(vm, &[TraceKind::ScriptCompiled])?;
    Err(vm.not_implemented_error("there is no RubyVM::InstructionSequence"))
}

#[ruby_method("TracePoint", "inspect")]
fn inspect(vm: &mut Vm, this: Native<Point>) -> Result<String> {
    let Some(firing) = current_firing(vm) else {
        return Ok(format!("#<TracePoint:{}>", if is_enabled(vm, this) { "enabled" } else { "disabled" }));
    };
    let place = format!("{}:{}", firing.code().map_or("", |code| &code.source.path), firing.line());
    let detail = match (firing.event.kind, firing.method()) {
        (TraceKind::ThreadBegin | TraceKind::ThreadEnd, _) => {
            let thread = firing.receiver(vm);
            vm.inspect(thread)?
        }
        (TraceKind::Line, Some((_, name))) => format!("{place} in '{name}'"),
        (TraceKind::Call | TraceKind::Return | TraceKind::BuiltinCall | TraceKind::BuiltinReturn, Some((_, name))) => {
            format!("'{name}' {place}")
        }
        _ => place,
    };
    Ok(format!("#<TracePoint:{} {detail}>", firing.name()))
}
