//! `require`, `load` and `autoload`.

mod autoload;
mod search;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use monoruby_vm::{Array, Class, NativeData, Program, Raised, Result, Tracer, Value, Vm, primitive, ruby_method, sym};

use super::os::{FilePath, os_string, ruby_string};
use search::{Feature, expand};

struct Loader {
    /// `$LOAD_PATH`
    load_path: Array,
    /// `$LOADED_FEATURES`
    features: Array,
    /// The entries of `features` when it was last read, and their texts.
    known_features: (Vec<Value>, HashSet<PathBuf>),
    /// The real paths of required files, and the names that they have in `features`.
    real_paths: std::collections::HashMap<PathBuf, PathBuf>,
    /// The files whose `require` has not returned.
    in_progress: Vec<PathBuf>,
    /// The real path that each file had when it was loaded, by the name that its code knows it by.
    loaded_from: std::collections::HashMap<String, PathBuf>,
    standard_library: search::StandardLibrary,
}

#[derive(Default)]
struct LoaderState(Option<Loader>);

impl NativeData for LoaderState {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(loader) = &self.0 {
            tracer.mark(loader.load_path);
            tracer.mark(loader.features);
            loader.known_features.0.iter().for_each(|&feature| tracer.mark(feature));
        }
    }
}

fn loader(vm: &mut Vm) -> &mut Loader {
    if vm.state::<LoaderState>().0.is_none() {
        vm.state::<LoaderState>().0 = Some(Loader {
            load_path: Array::new(vm),
            features: Array::new(vm),
            known_features: Default::default(),
            real_paths: Default::default(),
            in_progress: Vec::new(),
            loaded_from: Default::default(),
            standard_library: Default::default(),
        });
    }
    vm.state::<LoaderState>().0.as_mut().expect("it was just made")
}

pub(super) fn define(vm: &mut Vm) {
    vm.define_global("$LOAD_PATH", |vm| Ok(loader(vm).load_path.value()), None);
    vm.define_global("$LOADED_FEATURES", |vm| Ok(loader(vm).features.value()), None);
    vm.alias_global(sym!("$:"), sym!("$LOAD_PATH"));
    vm.alias_global(sym!("$-I"), sym!("$LOAD_PATH"));
    vm.alias_global(sym!("$\""), sym!("$LOADED_FEATURES"));
}

/// Appends a folder to `$LOAD_PATH`.
pub fn add_load_path(vm: &mut Vm, folder: &Path) -> Result<()> {
    let folder = ruby_string(vm, expand(folder))?;
    loader(vm).load_path.push(vm, folder.value())
}

/// Fixes where a file is, so that `require_relative` and `__dir__` in it do not follow a later `Dir.chdir`.
pub(super) fn note_folder(vm: &mut Vm, name: &str) {
    if let Ok(path) = Path::new(name).canonicalize() {
        loader(vm).loaded_from.insert(name.to_owned(), path);
    }
}

/// Where the file that its code knows by `name` was loaded from.
pub(crate) fn loaded_from(vm: &mut Vm, name: &str) -> Option<PathBuf> {
    loader(vm).loaded_from.get(name).cloned()
}

/// Whether `$LOADED_FEATURES` has this entry. Programs may change that array, so the index checks itself first.
fn is_provided(vm: &mut Vm, entry: &Path) -> bool {
    let features = loader(vm).features;
    let (mut seen, mut texts) = std::mem::take(&mut loader(vm).known_features);
    if !features.as_slice(vm).starts_with(&seen) {
        (seen, texts) = Default::default();
    }
    let added = &features.as_slice(vm)[seen.len()..];
    texts.extend(added.iter().filter_map(|feature| Some(PathBuf::from(os_string(feature.as_string()?, vm)))));
    seen.extend(added);
    let provided = texts.contains(entry);
    loader(vm).known_features = (seen, texts);
    provided
}

/// Whether the file has been required, under this name or through a link.
fn is_loaded(vm: &mut Vm, path: &Path) -> bool {
    let first_name = |vm: &mut Vm| loader(vm).real_paths.get(&path.canonicalize().ok()?).cloned();
    is_provided(vm, path) || first_name(vm).is_some_and(|name| is_provided(vm, &name))
}

fn load_error(vm: &mut Vm, name: &Path, advice: &str) -> Raised {
    match ruby_string(vm, name) {
        Ok(path) => {
            let message = format!("cannot load such file -- {}{advice}", name.display());
            vm.error_with(vm.classes.load_error, message, &[(sym!("%path"), path.value())])
        }
        Err(raised) => raised,
    }
}

fn run_file(vm: &mut Vm, feature: &Feature, wrapper: Option<Class>) -> Result<()> {
    let path = feature.path.to_string_lossy();
    let text = match feature.builtin {
        Some(search::Builtin::Text(text)) => text.into(),
        Some(search::Builtin::Compiled(run)) => return run(vm),
        Some(search::Builtin::Native(library)) => return super::define_library(vm, library),
        None => std::fs::read(&feature.path).map_err(|_| load_error(vm, &feature.path, ""))?,
    };
    note_folder(vm, &path);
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

/// Loads a feature unless it is loaded or loading, and says whether it did.
pub fn require(vm: &mut Vm, name: impl AsRef<OsStr>) -> Result<bool> {
    let name = Path::new(&name);
    let Some(feature) = search::find_feature(vm, name)? else {
        if is_provided(vm, name) {
            return Ok(false);
        }
        let advice = search::advice(vm, name);
        return Err(load_error(vm, name, advice));
    };
    if is_loaded(vm, &feature.path) {
        return Ok(false);
    }
    if loader(vm).in_progress.contains(&feature.path) {
        if vm.verbose.is_truthy() {
            vm.warn(format!("loading in progress, circular require considered harmful - {}", feature.path.display()))?;
        }
        return Ok(false);
    }
    loader(vm).in_progress.push(feature.path.clone());
    let result = autoload::while_requiring(vm, &feature.path, |vm| run_file(vm, &feature, None));
    loader(vm).in_progress.retain(|path| *path != feature.path);
    result?;
    let entry = ruby_string(vm, &feature.path)?.value().freeze();
    let features = loader(vm).features;
    vm.check_frozen(features)?;
    features.push(vm, entry)?;
    if let Ok(real) = feature.path.canonicalize() {
        loader(vm).real_paths.insert(real, feature.path);
    }
    Ok(true)
}

#[ruby_method("Kernel", "require", module_function)]
fn kernel_require(vm: &mut Vm, _this: Value, name: FilePath) -> Result<bool> {
    require(vm, name.0)
}

/// The folder of the calling file. An `eval` has that of the file name that it was given.
fn caller_folder(vm: &mut Vm) -> Option<PathBuf> {
    let name = vm.caller_position()?.0.source.path.as_str();
    let folder = || Path::new(name).parent().map(|it| if it == Path::new("") { Path::new(".") } else { it }.to_owned());
    loaded_from(vm, name)
        .and_then(|path| Some(path.parent()?.to_owned()))
        .or_else(|| folder().filter(|_| !name.starts_with("(eval at ")))
}

#[ruby_method("Kernel", "__dir__", module_function)]
fn current_folder(vm: &mut Vm, _this: Value) -> Result<Option<monoruby_vm::RString>> {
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
    let path = search::find_file(vm, &name.0)?.ok_or_else(|| load_error(vm, &name.0, ""))?;
    let wrapper = wrap.filter(|wrap| wrap.is_truthy()).map(|wrap| {
        wrap.as_class().filter(|module| module.is_module()).unwrap_or_else(|| vm.new_module(vm.classes.module))
    });
    run_file(vm, &Feature { path, builtin: None }, wrapper).map(|()| true)
}

#[primitive]
fn load_resolve_feature(vm: &mut Vm, name: FilePath) -> Result<Option<monoruby_vm::RString>> {
    search::find_feature(vm, &name.0)?.map(|feature| ruby_string(vm, feature.path)).transpose()
}
