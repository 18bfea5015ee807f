//! Where each object was allocated, while `trace_object_allocations` is on.

use std::collections::HashMap;

use monoruby_vm::{Frame, NativeData, RString, Symbol, Value, Vm, primitive, ruby_method};

#[derive(Clone, Copy)]
struct Origin {
    path: &'static str,
    line: i32,
    /// The name of the running method's owner, and its own.
    method: Option<(Option<&'static str>, Symbol)>,
    generation: usize,
}

/// The objects are held weakly.
#[derive(Default)]
struct Origins(HashMap<Value, Origin>);

impl NativeData for Origins {}

pub(super) fn define(vm: &mut Vm) {
    vm.add_weak_sweeper(|vm, is_live| vm.state::<Origins>().0.retain(|&object, _| is_live(object)));
}

fn record(vm: &mut Vm, object: Value) {
    let Some((code, position)) = vm.caller_position() else { return };
    let method = vm.find_frame(|live| match live.frame {
        Frame::Native(method) => Some(Some((method.owner.name(), method.name))),
        Frame::Ruby { code, .. } => Some(code.identity.map(|it| (it.owner.name(), it.name))),
    });
    let generation = vm.heap.stats().minor_count + vm.heap.stats().major_count;
    let origin = Origin { path: &code.source.path, line: position.line, method: method.flatten(), generation };
    vm.state::<Origins>().0.insert(object, origin);
}

fn origin(vm: &mut Vm, object: Value) -> Option<Origin> {
    vm.state::<Origins>().0.get(&object).copied()
}

#[primitive]
fn objspace_record_allocations(vm: &mut Vm, on: bool) {
    vm.observe_allocations(on.then_some(record));
}

#[ruby_method("ObjectSpace", "trace_object_allocations_clear", module_function)]
fn clear(vm: &mut Vm, _this: Value) {
    vm.state::<Origins>().0.clear();
}

#[ruby_method("ObjectSpace", "allocation_sourcefile", module_function)]
fn path(vm: &mut Vm, _this: Value, object: Value) -> Option<RString> {
    origin(vm, object).map(|origin| RString::new(vm, origin.path))
}

#[ruby_method("ObjectSpace", "allocation_sourceline", module_function)]
fn line(vm: &mut Vm, _this: Value, object: Value) -> Option<i64> {
    origin(vm, object).map(|origin| origin.line.into())
}

#[ruby_method("ObjectSpace", "allocation_class_path", module_function)]
fn class_path(vm: &mut Vm, _this: Value, object: Value) -> Option<RString> {
    origin(vm, object)?.method?.0.map(|name| RString::new(vm, name))
}

#[ruby_method("ObjectSpace", "allocation_method_id", module_function)]
fn method_name(vm: &mut Vm, _this: Value, object: Value) -> Option<Symbol> {
    Some(origin(vm, object)?.method?.1)
}

#[ruby_method("ObjectSpace", "allocation_generation", module_function)]
fn generation(vm: &mut Vm, _this: Value, object: Value) -> Option<usize> {
    origin(vm, object).map(|origin| origin.generation)
}
