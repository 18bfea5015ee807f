//! Constants that load a file when they are first read. Such a constant is in its module's table without a value,
//! and lookups pass over it while its file is loading.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use monoruby_vm::{
    Class, Constant, NativeData, RString, Result, Symbol, Tracer, Value, Vm, primitive, ruby_method, sym,
};

use super::autoloading::{is_loading, while_loading};
use super::search::{self, Feature, Source};
use super::{loaded_features, locks};
use crate::system::os::{os_string, path_string};
use crate::system::startup::define_deferred;

pub(super) type Slot = (Class, Symbol);

#[derive(Default)]
struct Autoloads {
    features: HashMap<Slot, RString>,
    /// Those that no program asked for, and that `autoload?` therefore does not show.
    presets: Vec<Slot>,
    /// The slots by their feature's file stem, so that a `require` finds its own without resolving every feature.
    by_stem: HashMap<std::ffi::OsString, Vec<Slot>>,
}

impl NativeData for Autoloads {
    fn trace(&self, tracer: &mut Tracer) {
        self.features.values().for_each(|&feature| tracer.mark(feature));
    }
}

fn stem(path: &Path) -> std::ffi::OsString {
    let is_ruby = path.extension().is_some_and(|extension| extension == "rb");
    if is_ruby { path.file_stem() } else { path.file_name() }.unwrap_or_default().to_owned()
}

pub(super) fn waiting((module, name): Slot) -> Option<Constant> {
    module.own_constant(name).filter(|constant| constant.value.is_none())
}

/// The feature that reading the constant would require, and its file if there is one.
fn pending(vm: &mut Vm, slot: Slot) -> Result<Option<(RString, Option<Feature>)>> {
    let feature = vm.state::<Autoloads>().features.get(&slot).copied();
    let Some(feature) = feature.filter(|_| is_awaited(slot)) else { return Ok(None) };
    Ok(Some((feature, search::find_feature(vm, os_string(feature, vm).as_ref())?)))
}

/// Whether there is nothing left for a `require` of the feature to do, at least in this thread.
fn is_provided(vm: &mut Vm, file: &Feature) -> Result<bool> {
    Ok(matches!(file.source, Source::Loaded)
        || locks::is_held_here(vm, &file.path)
        || loaded_features::has_file(vm, &file.path, file.real_path().as_deref())?)
}

fn is_being_required(vm: &mut Vm, name: &Path) -> Result<bool> {
    let has_namesake = locks::keys::<PathBuf>(vm).any(|file| stem(file) == stem(name));
    Ok(has_namesake && search::find_feature(vm, name)?.is_some_and(|file| locks::is_held_here(vm, &file.path)))
}

fn register(vm: &mut Vm, slot: Slot, feature: RString, constant: Constant) {
    let stem = stem(os_string(feature, vm).as_ref());
    let autoloads = vm.state::<Autoloads>();
    autoloads.features.insert(slot, feature);
    autoloads.by_stem.entry(stem).or_default().push(slot);
    vm.put_constant(slot.0, slot.1, constant);
}

/// Provides a top-level constant that CRuby has loaded before any program starts.
pub(super) fn preset_autoload(vm: &mut Vm, name: &str, feature: &str) {
    let slot = (vm.classes.object, Symbol::new(name));
    if slot.0.own_constant(slot.1).is_none() {
        let feature = RString::new(vm, feature);
        register(vm, slot, feature, Constant::default());
        vm.state::<Autoloads>().presets.push(slot);
    }
}

/// Whether reading the constant would load its file.
pub(super) fn is_awaited(slot: Slot) -> bool {
    waiting(slot).is_some_and(|constant| !constant.loading)
}

/// Runs a `require` of `path`, which stands in for any autoloads of that file.
pub(super) fn while_requiring(vm: &mut Vm, path: &Path, load: impl FnOnce(&mut Vm) -> Result<()>) -> Result<()> {
    let mut slots = Vec::new();
    for slot in vm.state::<Autoloads>().by_stem.get(&stem(path)).cloned().unwrap_or_default() {
        if pending(vm, slot)?.and_then(|it| it.1).is_some_and(|file| file.path == path) {
            slots.push(slot);
        }
    }
    while_loading(vm, &slots, load)
}

#[primitive]
fn autoload_constant(vm: &mut Vm, module: Class, name: Symbol) -> Result<()> {
    let slot = (module, name);
    let Some(feature) = vm.state::<Autoloads>().features.get(&slot).copied() else {
        return define_deferred(vm, module, name);
    };
    let load = |vm: &mut Vm| {
        if !is_awaited(slot) {
            return Ok(());
        }
        let outcome = while_loading(vm, &[slot], |vm| vm.send(vm.main, sym!("require"), &[feature.value()]));
        if outcome.is_ok() && waiting(slot).is_some_and(|constant| constant.loading) {
            vm.remove_constant(module, name);
            if vm.verbose.is_truthy() {
                let (file, constant) = (feature.to_string_lossy(), vm.constant_path(module, name));
                vm.warn(format!("Expected {file} to define {constant} but it didn't"))?;
            }
        }
        outcome.map(drop)
    };
    locks::exclusively(vm, &slot, load).map(drop)
}

/// Gives a copy of a module its original's autoloads.
pub(crate) fn copy_autoloads(vm: &mut Vm, from: Class, to: Class) {
    for name in from.constant_names().into_iter().filter(|&name| is_awaited((from, name))) {
        if let Some(feature) = vm.state::<Autoloads>().features.get(&(from, name)).copied() {
            register(vm, (to, name), feature, waiting((from, name)).unwrap_or_default());
        }
    }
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
    let slot = (this, name);
    let replaces =
        vm.state::<Autoloads>().features.contains_key(&slot) && waiting(slot).is_some() && !is_loading(vm, slot);
    if this.own_constant(name).is_some() && !replaces {
        return Ok(());
    }
    let location = vm.caller_position().map(|(code, position)| (code.source.path.as_str(), position.line));
    vm.state::<Autoloads>().presets.retain(|preset| *preset != slot);
    // A file may name itself, and is then under way already.
    let loading = is_being_required(vm, os_string(feature, vm).as_ref())?;
    register(vm, slot, feature, Constant { location, loading, ..Constant::default() });
    vm.call_hook(this.value(), sym!("const_added"), name.into())
}

#[ruby_method("Module", "autoload?")]
fn autoload_path(vm: &mut Vm, this: Class, name: Symbol, inherit: Option<bool>) -> Result<Option<RString>> {
    let holder = this.find_constant(name).map(|found| found.0).filter(|&it| it == this || inherit != Some(false));
    let holder = holder.filter(|&holder| !vm.state::<Autoloads>().presets.contains(&(holder, name)));
    let Some((feature, file)) = holder.map_or(Ok(None), |holder| pending(vm, (holder, name)))? else { return Ok(None) };
    Ok((!file.map_or(Ok(false), |file| is_provided(vm, &file))?).then_some(feature))
}

fn caller_module(vm: &Vm) -> Class {
    let module = vm.caller_position().map_or(vm.classes.object, |(code, _)| code.definee);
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
