//! `include`, `prepend` and `extend`.

use monoruby_vm::{Array, Class, Result, Symbol, Value, Vm, ruby_method, sym};

use crate::kernel::array_of;

pub(super) fn require_module(vm: &mut Vm, value: Value) -> Result<Class> {
    value.as_class().filter(|it| it.is_module()).ok_or_else(|| vm.wrong_type_error(value, "Module"))
}

/// Has each module, last first, add itself to `target` through `action`, and then calls its `hook`.
fn mix(vm: &mut Vm, target: Value, modules: &[Value], verb: &str, action: Symbol, hook: Symbol) -> Result<Value> {
    vm.check_arity(modules.len(), 1, None)?;
    for &module in modules {
        if require_module(vm, module)?.data().refined.get().is_some() {
            return Err(vm.type_error(format!("Cannot {verb} refinement")));
        }
    }
    for &module in modules.iter().rev() {
        vm.send(module, action, &[target])?;
        vm.call_hook(module, hook, target)?;
    }
    Ok(target)
}

#[ruby_method("Module", "include")]
fn include(vm: &mut Vm, this: Value, modules: &[Value]) -> Result<Value> {
    mix(vm, this, modules, "include", sym!("append_features"), sym!("included"))
}

#[ruby_method("Module", "prepend")]
fn prepend(vm: &mut Vm, this: Value, modules: &[Value]) -> Result<Value> {
    mix(vm, this, modules, "prepend", sym!("prepend_features"), sym!("prepended"))
}

#[ruby_method("Kernel", "extend")]
fn extend(vm: &mut Vm, this: Value, modules: &[Value]) -> Result<Value> {
    mix(vm, this, modules, "extend object with", sym!("extend_object"), sym!("extended"))
}

fn add_features(vm: &mut Vm, module: Value, target: Value, prepend: bool) -> Result<Value> {
    let features = require_module(vm, module)?;
    let target = target.as_class().ok_or_else(|| vm.wrong_type_error(target, "Class"))?;
    vm.include_module(target, features, prepend).map(|()| module)
}

#[ruby_method("Module", "append_features", private)]
fn append_features(vm: &mut Vm, this: Value, target: Value) -> Result<Value> {
    add_features(vm, this, target, false)
}

#[ruby_method("Module", "prepend_features", private)]
fn prepend_features(vm: &mut Vm, this: Value, target: Value) -> Result<Value> {
    add_features(vm, this, target, true)
}

#[ruby_method("Module", "extend_object", private)]
fn extend_object(vm: &mut Vm, this: Value, object: Value) -> Result<Value> {
    if !crate::kernel::object::is_special(object) {
        vm.check_frozen(object)?;
    }
    let singleton = vm.singleton_class(object)?;
    add_features(vm, this, singleton.value(), false).map(|_| object)
}

#[ruby_method("Module", "ancestors")]
fn ancestors(vm: &mut Vm, this: Class) -> Result<Array> {
    array_of(vm, this.ancestors())
}

#[ruby_method("Module", "included_modules")]
fn included_modules(vm: &mut Vm, this: Class) -> Result<Array> {
    array_of(vm, this.ancestors().into_iter().filter(|&it| it.is_module() && it != this))
}

#[ruby_method("Module", "include?")]
fn includes(vm: &mut Vm, this: Class, module: Value) -> Result<bool> {
    require_module(vm, module).map(|module| module != this && this.inherits(module))
}
