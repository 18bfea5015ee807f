//! `require`, `load` and `autoload`.

mod autoload;
mod autoloading;
mod configuration;
mod gems;
mod installation;
mod load_path;
mod loaded_features;
mod locks;
mod search;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use monoruby_vm::{Array, Class, NativeData, Program, RString, Raised, Result, Value, Vm, primitive, ruby_method, sym};

use super::os::{FilePath, normalize, ruby_string};
pub(crate) use autoload::copy_autoloads;
pub(crate) use autoloading::show_autoloads_to;
pub use gems::enable_gems;
pub(super) use gems::load_suggestions;
pub use load_path::add_load_path;
use search::{Feature, Source};

/// The real path that each file had when it was loaded, by the name that its code knows it by.
#[derive(Default)]
struct Origins(HashMap<String, PathBuf>);

impl NativeData for Origins {}

pub(super) fn define(vm: &mut Vm) {
    vm.define_global("$LOAD_PATH", load_path::publish, None);
    vm.define_global("$LOADED_FEATURES", |vm| loaded_features::array(vm).map(Array::value), None);
    vm.alias_global(sym!("$:"), sym!("$LOAD_PATH"));
    vm.alias_global(sym!("$-I"), sym!("$LOAD_PATH"));
    vm.alias_global(sym!("$\""), sym!("$LOADED_FEATURES"));
    autoload::preset_autoload(vm, "RbConfig", "rbconfig");
}

/// An absolute path without `~`, `.` or `..`. Links are not followed.
fn expand(path: &Path) -> PathBuf {
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = in_home.as_deref().unwrap_or(path);
    normalize(std::path::absolute(path).as_deref().unwrap_or(path))
}

/// Every `require` asks this of two long arrays. Without an early exit it becomes vector code.
fn is_prefix(start: &[Value], whole: &[Value]) -> bool {
    let differences = start.iter().zip(whole).fold(0, |bits, (one, other)| bits | one.bits() ^ other.bits());
    start.len() <= whole.len() && differences == 0
}

/// Fixes where a file is, so that `require_relative` and `__dir__` in it do not follow a later `Dir.chdir`.
pub(super) fn note_folder(vm: &mut Vm, name: &str) {
    if let Ok(path) = Path::new(name).canonicalize() {
        vm.state::<Origins>().0.insert(name.to_owned(), path);
    }
}

/// Where the file that its code knows by `name` was loaded from.
pub(crate) fn loaded_from(vm: &mut Vm, name: &str) -> Option<PathBuf> {
    vm.state::<Origins>().0.get(name).cloned()
}

fn load_error(vm: &mut Vm, name: &Path, advice: Option<&str>) -> Raised {
    match ruby_string(vm, name) {
        Ok(path) => {
            let advice = advice.map(|advice| format!(" ({advice})")).unwrap_or_default();
            let message = format!("cannot load such file -- {}{advice}", name.display());
            vm.error_with(vm.classes.load_error, message, &[(sym!("%path"), path.value())])
        }
        Err(raised) => raised,
    }
}

/// It has no `path`, which would tell RubyGems and others that the file is missing.
fn extension_error(vm: &mut Vm, object: &Path) -> Raised {
    let mut outer_folders = object.ancestors().skip(1);
    let gem = outer_folders.find(|folder| {
        let holder = folder.parent().unwrap_or(folder);
        holder.ends_with("gems") || holder.ancestors().nth(2).is_some_and(|it| it.ends_with("extensions"))
    });
    let owner = gem.and_then(Path::file_name).map_or("it is".into(), |gem| format!("{} needs", gem.display()));
    let reason = "a C extension, and monoruby does not implement CRuby's C API";
    vm.error(vm.classes.load_error, format!("cannot load such file -- {} ({owner} {reason})", object.display()))
}

fn run(vm: &mut Vm, feature: &Feature, real_path: Option<&Path>, wrapper: Option<Class>) -> Result<()> {
    let path = feature.path.to_string_lossy();
    let text = match feature.source {
        Source::Loaded => return Ok(()),
        Source::Extension => return Err(extension_error(vm, &feature.path)),
        Source::Compiled(run) => return run(vm),
        Source::Native(library) => return super::define_library(vm, library),
        Source::Text(text) => text.into(),
        Source::File => std::fs::read(&feature.path).map_err(|_| load_error(vm, &feature.path, None))?,
    };
    vm.state::<Origins>().0.extend(real_path.map(|real| (path.to_string(), real.to_owned())));
    let script = vm.compile_required(Program { text, path: &path, first_line: 1, encoding: None }, wrapper)?;
    let mut receiver = vm.main;
    if let Some(wrapper) = wrapper {
        receiver = vm.send(receiver, sym!("clone"), &[])?;
        let singleton = vm.singleton_class(receiver)?;
        vm.include_module(singleton, wrapper, false)?;
    }
    let env = vm.script_env(&script, receiver);
    vm.run_env(env).map(drop)
}

/// Loads a feature unless it is loaded or this thread is loading it, and says whether it did.
pub fn require(vm: &mut Vm, name: impl AsRef<OsStr>) -> Result<bool> {
    let name = Path::new(&name);
    let mut found = search::find_feature(vm, name)?;
    if gems::consult(vm, name, found.as_ref())? {
        found = search::find_feature(vm, name)?;
    }
    let Some(feature) = found else {
        let advice = (!search::is_explicit(name)).then(|| installation::installation(vm).as_ref().err()).flatten();
        return Err(load_error(vm, name, advice.map(String::as_str)));
    };
    if matches!(feature.source, Source::Loaded) {
        return Ok(false);
    }
    let (path, real_path) = (&feature.path, feature.real_path());
    let real_path = real_path.as_deref();
    let loaded = locks::exclusively(vm, path, |vm| {
        if loaded_features::has_file(vm, path, real_path)? {
            return Ok(false);
        }
        autoload::while_requiring(vm, path, |vm| run(vm, &feature, real_path, None))?;
        loaded_features::add(vm, path, real_path).map(|()| true)
    })?;
    if loaded.is_none() && vm.verbose.is_truthy() {
        vm.warn(format!("loading in progress, circular require considered harmful - {}", path.display()))?;
    }
    Ok(loaded == Some(true))
}

#[ruby_method("Kernel", "require", module_function)]
fn kernel_require(vm: &mut Vm, _this: Value, name: FilePath) -> Result<bool> {
    require(vm, name.0)
}

/// The folder of the calling file. An `eval` has that of the file name that it was given.
fn caller_folder(vm: &mut Vm) -> Option<PathBuf> {
    let name = vm.caller_position()?.0.source.path.as_str();
    let folder = || {
        Some(Path::new(name).parent().unwrap_or(name.as_ref()))
            .map(|it| if it == "" { Path::new(".") } else { it }.to_owned())
    };
    loaded_from(vm, name)
        .and_then(|path| Some(path.parent()?.to_owned()))
        .or_else(|| folder().filter(|_| !name.starts_with("(eval at ")))
}

#[ruby_method("Kernel", "__dir__", module_function)]
fn current_folder(vm: &mut Vm, _this: Value) -> Result<Option<RString>> {
    caller_folder(vm).map(|folder| ruby_string(vm, folder)).transpose()
}

#[ruby_method("Kernel", "require_relative", module_function)]
fn require_relative(vm: &mut Vm, _this: Value, name: FilePath) -> Result<bool> {
    let folder = caller_folder(vm).or_else(|| name.0.is_absolute().then(PathBuf::new));
    let folder = folder.ok_or_else(|| vm.error(vm.classes.load_error, "cannot infer basepath"))?;
    require(vm, expand(&folder.join(name.0)))
}

#[ruby_method("Kernel", "load", module_function)]
fn load(vm: &mut Vm, _this: Value, name: FilePath, wrap: Option<Value>) -> Result<bool> {
    let path = search::find_file(vm, &name.0)?.ok_or_else(|| load_error(vm, &name.0, None))?;
    let wrapper = wrap.filter(|wrap| wrap.is_truthy()).map(|wrap| {
        wrap.as_class().filter(|module| module.is_module()).unwrap_or_else(|| vm.new_module(vm.classes.module))
    });
    let file = Feature { path, source: Source::File };
    run(vm, &file, file.real_path().as_deref(), wrapper).map(|()| true)
}

/// The file that `require` would load. A library in the binary answers with the file that it stands in for.
#[primitive]
fn load_resolve_feature(vm: &mut Vm, name: FilePath) -> Result<Option<RString>> {
    let Some(Feature { path, .. }) = search::find_feature(vm, &name.0)? else { return Ok(None) };
    let path = search::find_file(vm, &path)?.unwrap_or(path);
    ruby_string(vm, path).map(Some)
}
