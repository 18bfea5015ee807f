//! TracePoint. The VM finds the events, and this hands each to the points that want it.

mod event;
mod point;

use monoruby_vm::{
    Allocator, Block, Fiber, Native, NativeData, Result, TraceEvent, TraceKind, TraceRequest, Tracer, Value, Vm,
    library, ruby_method,
};

use self::event::Firing;
use self::point::Point;

library!("trace_point", define);

const EVENT_NAMES: [(TraceKind, &str); 15] = [
    (TraceKind::Line, "line"),
    (TraceKind::Call, "call"),
    (TraceKind::Return, "return"),
    (TraceKind::BuiltinCall, "c_call"),
    (TraceKind::BuiltinReturn, "c_return"),
    (TraceKind::BlockCall, "b_call"),
    (TraceKind::BlockReturn, "b_return"),
    (TraceKind::Class, "class"),
    (TraceKind::End, "end"),
    (TraceKind::Raise, "raise"),
    (TraceKind::Rescue, "rescue"),
    (TraceKind::ThreadBegin, "thread_begin"),
    (TraceKind::ThreadEnd, "thread_end"),
    (TraceKind::FiberSwitch, "fiber_switch"),
    (TraceKind::ScriptCompiled, "script_compiled"),
];

#[derive(Default)]
struct State {
    /// In the order that they get an event.
    enabled: Vec<Native<Point>>,
    /// The event whose handlers each fiber is running. Holding the fiber keeps the event's frame alive.
    firing: Vec<(Native<Fiber>, Firing)>,
}

impl NativeData for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.enabled.iter().for_each(|&point| tracer.mark(point));
        for (fiber, firing) in &self.firing {
            tracer.mark(*fiber);
            tracer.mark(firing.event.value);
            tracer.mark(firing.event.builtin.map(|builtin| builtin.1));
        }
    }
}

fn define(vm: &mut Vm) -> Result<()> {
    vm.define_class("TracePoint", vm.classes.object).data().allocator.set(Allocator::Undefined);
    Ok(())
}

/// Tells the VM what the enabled points now want.
fn update_tracing(vm: &mut Vm) {
    let mut request = TraceRequest::default();
    for point in vm.state::<State>().enabled.clone() {
        point.get(vm).add_to(&mut request);
    }
    vm.set_tracing(request, dispatch);
}

fn current_firing(vm: &mut Vm) -> Option<Firing> {
    let fiber = vm.current_fiber();
    vm.state::<State>().firing.iter().find(|entry| entry.0 == fiber).map(|entry| entry.1)
}

/// Runs `work` with this as the running fiber's event.
fn with_firing<T>(vm: &mut Vm, firing: Option<Firing>, work: impl FnOnce(&mut Vm) -> T) -> T {
    let (fiber, outer) = (vm.current_fiber(), current_firing(vm));
    let set = |vm: &mut Vm, firing: Option<Firing>| {
        let entries = &mut vm.state::<State>().firing;
        entries.retain(|entry| entry.0 != fiber);
        entries.extend(firing.map(|firing| (fiber, firing)));
    };
    set(vm, firing);
    let result = work(vm);
    set(vm, outer);
    result
}

fn dispatch(vm: &mut Vm, event: TraceEvent) -> Result<()> {
    // `booted` is off while a part of core loads, which the program must not see.
    if current_firing(vm).is_some() || !vm.booted {
        return Ok(());
    }
    let firing = Firing::new(vm, event);
    let enabled = vm.state::<State>().enabled.clone();
    let is_own_method = |&(method, _): &(&monoruby_vm::Method, Value)| method.owner.name() == Some("TracePoint");
    if event.builtin.as_ref().is_some_and(is_own_method) {
        return Ok(());
    }
    with_firing(vm, Some(firing), |vm| {
        for point in enabled {
            // An earlier handler may have disabled it, after which nothing keeps it alive.
            if vm.state::<State>().enabled.contains(&point) && point.get(vm).wants(vm, &firing) {
                vm.call_block(point.get(vm).handler, &[point.value()])?;
            }
        }
        Ok(())
    })
}

#[ruby_method("TracePoint", "allow_reentry", singleton)]
fn allow_reentry(vm: &mut Vm, _this: Value, block: Option<Block>) -> Result<Value> {
    let block = block.ok_or_else(|| vm.argument_error("no block given"))?;
    if current_firing(vm).is_none() {
        return Err(vm.runtime_error("No need to allow reentrance."));
    }
    with_firing(vm, None, |vm| vm.call_block(block, &[]))
}
