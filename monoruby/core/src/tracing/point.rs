//! Making, enabling and disabling a TracePoint.

use std::collections::HashSet;

use monoruby_vm::bytecode::{EventKind, Function, FunctionKind};
use monoruby_vm::{
    Args, Block, Class, Code, FromValue, Keywords, Native, NativeData, Proc, Result, Symbol, TraceKind, TraceKinds,
    TraceRequest, Tracer, Value, Vm, ruby_method, sym,
};

use super::event::Firing;
use super::{EVENT_NAMES, State, update_tracing};
use crate::thread::{self, Thread};

pub(super) struct Point {
    pub handler: Proc,
    kinds: TraceKinds,
    /// These two narrow it while it is enabled.
    thread: Option<Value>,
    target: Option<Target>,
}

struct Target {
    /// The method or block, and all that is written inside it.
    functions: HashSet<*const Function>,
    line: Option<i64>,
}

/// The events that a point with a target gets.
const TARGETED: TraceKinds = {
    use TraceKind::*;
    TraceKinds::of(&[Line, Call, Return, BlockCall, BlockReturn, Class, End, Rescue])
};

impl NativeData for Point {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.handler.value());
        tracer.mark(self.thread);
    }
}

impl Point {
    pub fn add_to(&self, request: &mut TraceRequest) {
        match &self.target {
            Some(target) => request.add_in(self.kinds, target.functions.iter().copied()),
            None => request.add_everywhere(self.kinds),
        }
    }

    pub fn wants(&self, vm: &Vm, firing: &Firing) -> bool {
        let kind = firing.event.kind;
        let is_in = |target: &Target| {
            TARGETED.contains(kind)
                && firing.code().is_some_and(|code| target.functions.contains(&std::ptr::from_ref(code.function())))
                && (kind != TraceKind::Line || target.line.is_none_or(|line| line == i64::from(firing.line())))
        };
        self.kinds.contains(kind)
            && self.thread.is_none_or(|thread| thread == vm.current_fiber().get(vm).thread)
            && self.target.as_ref().is_none_or(is_in)
    }
}

fn kinds_named(vm: &mut Vm, name: Value) -> Result<TraceKinds> {
    let to_sym = monoruby_vm::Conversion { class: "Symbol", method: || sym!("to_sym"), cast: Value::as_symbol };
    let name: Symbol = vm.convert(name, to_sym)?;
    match name.bytes() {
        b"a_call" => Ok(TraceKinds::of(&[TraceKind::Call, TraceKind::BlockCall, TraceKind::BuiltinCall])),
        b"a_return" => Ok(TraceKinds::of(&[TraceKind::Return, TraceKind::BlockReturn, TraceKind::BuiltinReturn])),
        bytes => match EVENT_NAMES.iter().find(|known| known.1.as_bytes() == bytes) {
            Some(&(kind, _)) => Ok(TraceKinds::of(&[kind])),
            None => Err(vm.argument_error(format!("unknown event: {name}"))),
        },
    }
}

#[ruby_method("TracePoint", "new", singleton)]
fn new(vm: &mut Vm, this: Class, args: &Args) -> Result<Native<Point>> {
    let all = TraceKinds::of(&EVENT_NAMES.map(|known| known.0));
    let mut kinds = if args.values().is_empty() { all } else { TraceKinds::default() };
    for &name in args.values() {
        kinds = kinds.union(kinds_named(vm, name)?);
    }
    let handler = args.block().ok_or_else(|| vm.argument_error("must be called with a block"))?.to_proc();
    Ok(Native::new(vm, this, Point { handler, kinds, thread: None, target: None }))
}

#[ruby_method("TracePoint", "trace", singleton)]
fn trace(vm: &mut Vm, this: Class, args: &Args) -> Result<Native<Point>> {
    new(vm, this, args).inspect(|&point| set_enabled(vm, point, true))
}

#[ruby_method("TracePoint", "enabled?")]
pub(super) fn is_enabled(vm: &mut Vm, this: Native<Point>) -> bool {
    vm.state::<State>().enabled.contains(&this)
}

fn set_enabled(vm: &mut Vm, this: Native<Point>, enabled: bool) {
    if enabled == is_enabled(vm, this) {
        return;
    }
    let mut points = std::mem::take(&mut vm.state::<State>().enabled);
    if enabled {
        // The newest comes first, and those with a target after the rest.
        points.insert(0, this);
        points.sort_by_key(|point| point.get(vm).target.is_some());
    } else {
        points.retain(|&point| point != this);
        let point = this.get_mut(vm);
        (point.thread, point.target) = (None, None);
    }
    vm.state::<State>().enabled = points;
    update_tracing(vm);
}

/// Switches the point for the time of the block, or for good without one. Then it says whether it was enabled.
fn switch(vm: &mut Vm, this: Native<Point>, enabled: bool, block: Option<Block>) -> Result<Value> {
    let (was_enabled, thread) = (is_enabled(vm, this), this.get(vm).thread);
    set_enabled(vm, this, enabled);
    let Some(block) = block else { return Ok(was_enabled.into()) };
    let restore = |vm: &mut Vm| {
        this.get_mut(vm).thread = thread.filter(|_| was_enabled);
        set_enabled(vm, this, was_enabled);
        Ok(())
    };
    vm.ensure(|vm| vm.call_block(block, &[]), restore)
}

#[ruby_method("TracePoint", "enable")]
fn enable(vm: &mut Vm, this: Native<Point>, keywords: Keywords, block: Option<Block>) -> Result<Value> {
    let [target, line, thread] = keywords.take(vm, [sym!("target"), sym!("target_line"), sym!("target_thread")])?;
    let [target, line] = [target, line].map(|option| option.and_then(Value::non_nil));
    let thread = match thread.filter(|&thread| thread != sym!("default").into()) {
        Some(thread) if thread.is_truthy() => Some(Native::<Thread>::from_value(vm, thread)?.value()),
        Some(_) => None,
        None => (block.is_some() && target.is_none()).then(|| thread::current(vm).value()),
    };
    let was_enabled = is_enabled(vm, this);
    if this.get(vm).target.is_some() || (was_enabled && target.is_some()) {
        return Err(vm.argument_error("can't nest-enable a targeting TracePoint"));
    }
    if thread.is_some() && this.get(vm).thread.is_some() {
        return Err(vm.argument_error("can not override target_thread filter"));
    }
    let target = match (target, line) {
        (Some(target), line) => Some(target_of(vm, this.get(vm).kinds, target, line)?),
        (None, Some(_)) => return Err(vm.argument_error("only target_line is specified")),
        (None, None) => None,
    };
    if !was_enabled {
        let point = this.get_mut(vm);
        (point.thread, point.target) = (thread, target);
    }
    switch(vm, this, true, block)
}

#[ruby_method("TracePoint", "disable")]
fn disable(vm: &mut Vm, this: Native<Point>, block: Option<Block>) -> Result<Value> {
    if block.is_some() && this.get(vm).target.is_some() {
        return Err(vm.argument_error("can't disable a targeting TracePoint in a block"));
    }
    switch(vm, this, false, block)
}

fn target_of(vm: &mut Vm, kinds: TraceKinds, target: Value, line: Option<Value>) -> Result<Target> {
    let code: Option<&Code> = target.as_proc().map(Proc::code).or_else(|| target.as_bound_method()?.method().code());
    let code = code.filter(|code| code.user_location().is_some());
    let code = code.ok_or_else(|| vm.argument_error("specified target is not supported"))?;
    if line.is_some() && !kinds.contains(TraceKind::Line) {
        return Err(vm.argument_error("target_line is specified, but line event is not specified"));
    }
    let line = line.map(|line| i64::from_value(vm, line)).transpose()?;
    let mut functions = vec![code.function()];
    let mut next = 0;
    while let Some(&function) = functions.get(next) {
        functions.extend(function.children.iter().map(|child| child.get()));
        next += 1;
    }
    let has_boundary = code.boundary_events().iter().any(|events| kinds.overlaps(TraceKinds::of(events)));
    if !has_boundary && !functions.iter().any(|function| has_event(function, kinds, line)) {
        return Err(vm.argument_error("can not enable any hooks"));
    }
    Ok(Target { functions: functions.into_iter().map(std::ptr::from_ref).collect(), line })
}

fn has_event(function: &Function, kinds: TraceKinds, only_line: Option<i64>) -> bool {
    let boundary: &[TraceKind] = match function.kind {
        FunctionKind::Method => &[TraceKind::Call, TraceKind::Return],
        FunctionKind::Block => &[TraceKind::BlockCall, TraceKind::BlockReturn],
        _ => &[TraceKind::Class, TraceKind::End],
    };
    let is_wanted_line =
        |kind| matches!(kind, EventKind::Line(line) if only_line.is_none_or(|only| only == i64::from(line)));
    kinds.overlaps(TraceKinds::of(boundary))
        || (kinds.contains(TraceKind::Rescue) && !function.handlers.is_empty())
        || (kinds.contains(TraceKind::Line) && function.events.iter().any(|event| is_wanted_line(event.kind)))
}
