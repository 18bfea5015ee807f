//! `$LOADED_FEATURES`, and an index that says without a system call whether a feature is in it.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use monoruby_vm::{Array, NativeData, RString, Result, Tracer, Value, Vm};

use super::load_path::Folders;
use super::{expand, is_prefix};
use crate::system::os::{os_string, ruby_string};

/// Former libraries that are part of the core.
const CORE_FEATURES: [&str; 8] = [
    "enumerator.so",
    "thread.rb",
    "fiber.so",
    "rational.so",
    "complex.so",
    "pathname.so",
    "ruby2_keywords.rb",
    "set.rb",
];

#[derive(Default)]
struct LoadedFeatures {
    array: Option<Array>,
    /// The entries of `array` that are in `by_file_name`.
    indexed: Vec<Value>,
    by_file_name: HashMap<OsString, Vec<PathBuf>>,
    /// The entries of required files, by their real paths.
    by_real_path: HashMap<PathBuf, PathBuf>,
}

impl NativeData for LoadedFeatures {
    fn trace(&self, tracer: &mut Tracer) {
        self.array.into_iter().for_each(|array| tracer.mark(array));
        self.indexed.iter().for_each(|&entry| tracer.mark(entry));
    }
}

pub fn array(vm: &mut Vm) -> Result<Array> {
    if let Some(array) = vm.state::<LoadedFeatures>().array {
        return Ok(array);
    }
    let array = Array::new(vm);
    for name in CORE_FEATURES {
        let entry = RString::new(vm, name).value().freeze();
        array.push(vm, entry)?;
    }
    Ok(*vm.state::<LoadedFeatures>().array.insert(array))
}

/// The entries that end in the same file name. Programs may change the array, so the index checks itself first.
fn namesakes<'vm>(vm: &'vm mut Vm, file: &Path) -> Result<&'vm [PathBuf]> {
    let array = array(vm)?;
    let mut features = std::mem::take(vm.state::<LoadedFeatures>());
    let entries = array.as_slice(vm);
    if !is_prefix(&features.indexed, entries) {
        features.indexed.clear();
        features.by_file_name.clear();
    }
    let added = &entries[features.indexed.len()..];
    for entry in added.iter().filter_map(|entry| Some(PathBuf::from(os_string(entry.as_string()?, vm)))) {
        features.by_file_name.entry(entry.file_name().unwrap_or_default().to_owned()).or_default().push(entry);
    }
    features.indexed.extend(added);
    let state = vm.state::<LoadedFeatures>();
    *state = features;
    Ok(state.by_file_name.get(file.file_name().unwrap_or_default()).map_or(&[], Vec::as_slice))
}

pub fn contains(vm: &mut Vm, entry: &Path) -> Result<bool> {
    Ok(namesakes(vm, entry)?.iter().any(|it| it == entry))
}

/// The entry that stands for `name`: the name itself, or the name inside one of the folders.
pub fn entry_for(vm: &mut Vm, name: &Path, folders: Option<&Folders>) -> Result<Option<PathBuf>> {
    let expanded = folders.is_none().then(|| expand(name));
    let is_on_path = |entry: &Path| {
        let folder = entry.as_os_str().as_bytes().strip_suffix(name.as_os_str().as_bytes())?.strip_suffix(b"/")?;
        Some(folders?.contains(OsStr::from_bytes(folder)))
    };
    let stands_for = |it: &&PathBuf| *it == name || Some(*it) == expanded.as_ref() || is_on_path(it) == Some(true);
    Ok(namesakes(vm, name)?.iter().find(stands_for).cloned())
}

/// Whether the file has been required, under this name or through a link.
pub fn has_file(vm: &mut Vm, path: &Path, real_path: Option<&Path>) -> Result<bool> {
    let first_name = real_path.and_then(|real| vm.state::<LoadedFeatures>().by_real_path.get(real).cloned());
    Ok(contains(vm, path)? || first_name.map_or(Ok(false), |name| contains(vm, &name))?)
}

pub fn add(vm: &mut Vm, path: &Path, real_path: Option<&Path>) -> Result<()> {
    let (array, entry) = (array(vm)?, ruby_string(vm, path)?.value().freeze());
    if array.value().is_frozen() {
        return Err(vm.runtime_error("$LOADED_FEATURES is frozen; cannot append feature"));
    }
    vm.state::<LoadedFeatures>().by_real_path.extend(real_path.map(|real| (real.to_owned(), path.to_owned())));
    array.push(vm, entry)
}
