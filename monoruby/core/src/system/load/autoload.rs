//! Constants that load a file when they are first read. Such a constant is in its module's table without a value.

use std::collections::HashMap;

use monoruby_vm::{
    Class, Constant, NativeData, RString, Result, Symbol, Tracer, Value, Vm, primitive, ruby_method, sym,
};

use super::{is_loaded, loader, search};
use crate::system::os::{os_string, path_string};

#[derive(Default)]
struct Autoloads {
    features: HashMap<(Value, Symbol), RString>,
    /// The constants whose file is being required.
    in_progress: Vec<(Value, Symbol)>,
}

impl NativeData for Autoloads {
    fn trace(&self, tracer: &mut Tracer) {
        self.features.values().for_each(|&feature| tracer.mark(feature));
    }
}

fn is_waiting(module: Class, name: Symbol) -> bool {
    module.own_constant(name).is_some_and(|constant| constant.value.is_none())
}

/// The feature that reading the constant would require, unless that is loaded or loading already.
fn pending_feature(vm: &mut Vm, module: Class, name: Symbol) -> Result<Option<RString>> {
    let key = (module.value(), name);
    let autoloads = vm.state::<Autoloads>();
    let feature = autoloads.features.get(&key).copied().filter(|_| !autoloads.in_progress.contains(&key));
    let Some(feature) = feature.filter(|_| is_waiting(module, name)) else { return Ok(None) };
    let found = search::find_feature(vm, os_string(feature, vm).as_ref())?;
    let started = found.is_some_and(|it| is_loaded(vm, &it.path) || loader(vm).in_progress.contains(&it.path));
    Ok((!started).then_some(feature))
}

#[primitive]
fn autoload_constant(vm: &mut Vm, module: Class, name: Symbol) -> Result<()> {
    let key = (module.value(), name);
    if !vm.state::<Autoloads>().features.contains_key(&key) {
        return super::deferred::define(vm, module, name);
    }
    let Some(feature) = pending_feature(vm, module, name)? else { return Ok(()) };
    vm.state::<Autoloads>().in_progress.push(key);
    let result = vm.send(vm.main, sym!("require"), &[feature.value()]);
    vm.state::<Autoloads>().in_progress.retain(|&other| other != key);
    result?;
    vm.state::<Autoloads>().features.remove(&key);
    if is_waiting(module, name) {
        vm.remove_constant(module, name);
    }
    Ok(())
}

#[ruby_method("Module", "autoload")]
fn autoload(vm: &mut Vm, this: Class, name: Symbol, feature: Value) -> Result<()> {
    let feature = path_string(vm, feature)?.frozen_copy(vm);
    let text = name.to_string();
    if !text.starts_with(char::is_uppercase)
        || text.contains(|it: char| it.is_ascii() && !it.is_alphanumeric() && it != '_')
    {
        return Err(vm.name_error(format!("autoload must be constant name: {name}"), name, this.value()));
    }
    if feature.is_empty() {
        return Err(vm.argument_error("empty file name"));
    }
    vm.check_class_frozen(this)?;
    if this.own_constant(name).is_some() {
        return Ok(());
    }
    vm.state::<Autoloads>().features.insert((this.value(), name), feature);
    let location = vm.caller_position().map(|(code, position)| (code.source.path.as_str(), position.line));
    vm.put_constant(this, name, Constant { location, ..Constant::default() });
    vm.call_hook(this.value(), sym!("const_added"), name.into())
}

#[ruby_method("Module", "autoload?")]
fn autoload_path(vm: &mut Vm, this: Class, name: Symbol, inherit: Option<bool>) -> Result<Option<RString>> {
    let holder = this.find_constant(name).map(|found| found.0).filter(|&it| it == this || inherit != Some(false));
    holder.map_or(Ok(None), |holder| pending_feature(vm, holder, name))
}

fn caller_module(vm: &Vm) -> Class {
    let module = vm.caller_position().map_or(vm.classes.object, |(code, _)| code.scope.module);
    module.lineage().find(|class| !class.is_singleton()).unwrap_or(module)
}

#[ruby_method("Kernel", "autoload", module_function)]
fn kernel_autoload(vm: &mut Vm, _this: Value, name: Symbol, feature: Value) -> Result<()> {
    autoload(vm, caller_module(vm), name, feature)
}

#[ruby_method("Kernel", "autoload?", module_function)]
fn kernel_autoload_path(vm: &mut Vm, _this: Value, name: Symbol, inherit: Option<bool>) -> Result<Option<RString>> {
    autoload_path(vm, caller_module(vm), name, inherit)
}
