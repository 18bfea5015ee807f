//! `$LOAD_PATH`, and finding files on it with few system calls.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use monoruby_vm::{Array, FromValue, NativeData, Result, Tracer, Value, Vm, sym};

use super::installation::installation;
use super::{expand, is_prefix};
use crate::system::os::{FilePath, ruby_string};
use crate::system::startup::run_deferred;

#[derive(Default)]
struct LoadPath {
    array: Option<Array>,
    has_standard_library: bool,
    /// Whether Ruby code has seen the array.
    is_published: bool,
    /// The last reading of the array, if all its entries were absolute strings.
    expansion: Option<(Vec<Value>, Rc<Folders>)>,
    /// Folders that exist or never change, by their absolute entries.
    known: HashMap<PathBuf, Rc<Folder>>,
}

impl NativeData for LoadPath {
    fn trace(&self, tracer: &mut Tracer) {
        self.array.into_iter().for_each(|array| tracer.mark(array));
        self.expansion.iter().flat_map(|it| &it.0).for_each(|&entry| tracer.mark(entry));
    }
}

struct Folder {
    /// With links followed.
    path: PathBuf,
    /// Whether it belongs to CRuby or to a gem, so that a running program is not expected to add files to it.
    is_installed: bool,
    names: std::cell::OnceCell<HashSet<OsString>>,
}

impl Folder {
    fn lacks(&self, name: &OsStr) -> bool {
        let list = || self.path.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
        self.is_installed && !self.names.get_or_init(list).contains(name)
    }
}

/// The load path at one moment.
pub struct Folders {
    in_order: Vec<Rc<Folder>>,
    paths: HashSet<OsString>,
}

impl Folders {
    pub fn contains(&self, folder: &OsStr) -> bool {
        self.paths.contains(folder)
    }

    /// The first file of this name. Listings only spare system calls: where they show none, every folder is asked.
    pub fn find(&self, name: &Path) -> Option<PathBuf> {
        let first = name.iter().next()?;
        let look = |folder: &Rc<Folder>| Some(expand(&folder.path.join(name))).filter(|path| is_file(path));
        let likely = self.in_order.iter().filter(|folder| !folder.lacks(first)).find_map(look);
        likely.or_else(|| self.in_order.iter().filter(|folder| folder.lacks(first)).find_map(look))
    }

    /// The names under which `require` would reach this file.
    pub fn names_of<'a>(&self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        let folders = file.ancestors().filter(|folder| self.contains(folder.as_os_str()));
        folders.filter_map(|folder| file.strip_prefix(folder).ok())
    }
}

pub fn is_file(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_dir())
}

fn array(vm: &mut Vm) -> Array {
    let array = vm.state::<LoadPath>().array.unwrap_or_else(|| Array::new(vm));
    *vm.state::<LoadPath>().array.insert(array)
}

/// Reads `$LOAD_PATH`. Libraries take the standard library's folders in it for granted.
pub fn publish(vm: &mut Vm) -> Result<Value> {
    if !std::mem::replace(&mut vm.state::<LoadPath>().is_published, true) {
        add_standard_library(vm)?;
        run_deferred(vm, "load_path", |_| {})?;
    }
    Ok(array(vm).value())
}

/// Appends a folder to `$LOAD_PATH`.
pub fn add_load_path(vm: &mut Vm, folder: &Path) -> Result<()> {
    let folder = ruby_string(vm, expand(folder))?;
    array(vm).push(vm, folder.value())
}

pub fn has_standard_library(vm: &mut Vm) -> bool {
    vm.state::<LoadPath>().has_standard_library
}

/// Appends CRuby's folders the first time, and says whether it did.
pub fn add_standard_library(vm: &mut Vm) -> Result<bool> {
    if std::mem::replace(&mut vm.state::<LoadPath>().has_standard_library, true) {
        return Ok(false);
    }
    let Ok(installation) = installation(vm) else { return Ok(false) };
    for folder in &installation.load_path {
        let entry = ruby_string(vm, folder)?.value();
        // RubyGems puts gems before the first entry with this mark.
        vm.set_field(entry, sym!("@gem_prelude_index"), entry);
        array(vm).push(vm, entry)?;
    }
    Ok(true)
}

/// The folders that `$LOAD_PATH` names now. As in CRuby its strings are frozen here, so the same entries mean the same.
pub fn folders(vm: &mut Vm) -> Result<Rc<Folders>> {
    let array = array(vm);
    if let Some((seen, folders)) = vm.state::<LoadPath>().expansion.take()
        && seen.len() == array.len()
        && is_prefix(&seen, array.as_slice(vm))
    {
        vm.state::<LoadPath>().expansion = Some((seen, folders.clone()));
        return Ok(folders);
    }
    let has_only_strings = array.iter().all(|entry| entry.as_string().is_some());
    let entries = array.iter().map(|entry| Ok(FilePath::from_value(vm, entry)?.0)).collect::<Result<Vec<_>>>()?;
    let in_order: Vec<_> = entries.iter().map(|entry| folder(vm, entry)).collect();
    let folders = Rc::new(Folders { paths: in_order.iter().map(|it| it.path.clone().into()).collect(), in_order });
    if has_only_strings && entries.iter().all(|entry| entry.is_absolute()) {
        vm.state::<LoadPath>().expansion = Some((array.iter().map(Value::freeze).collect(), folders.clone()));
    }
    Ok(folders)
}

fn folder(vm: &mut Vm, entry: &Path) -> Rc<Folder> {
    let path = expand(entry);
    if let Some(folder) = vm.state::<LoadPath>().known.get(&path) {
        return folder.clone();
    }
    let is_installed = path.iter().any(|part| part == "gems")
        || has_standard_library(vm) && installation(vm).as_ref().is_ok_and(|it| it.holds(&path));
    let real = path.canonicalize();
    let is_settled = is_installed || real.is_ok();
    let folder = Rc::new(Folder { path: real.unwrap_or(path.clone()), is_installed, names: Default::default() });
    if is_settled {
        vm.state::<LoadPath>().known.insert(path, folder.clone());
    }
    folder
}
