//! Where a feature's file is: on `$LOAD_PATH`, in the binary, or in an installed CRuby's standard library.

use std::env;
use std::path::{Path, PathBuf};

use monoruby_vm::{FromValue, Library, Result, Vm};

use super::{add_load_path, is_provided, loader};
use crate::system::etc;
use crate::system::os::{FilePath, normalize};
use crate::system::startup::run_deferred;

/// Libraries that CRuby builds from C or for its own installation. An empty one is part of the core.
const BUILTIN_FEATURES: &[(&str, Builtin)] = &[
    ("rbconfig.rb", Builtin::Text(include_str!("../../../lib/rbconfig.rb"))),
    ("rbconfig/sizeof.rb", Builtin::Text(include_str!("../../../lib/rbconfig/sizeof.rb"))),
    ("fcntl.rb", Builtin::Text(include_str!("../../../lib/fcntl.rb"))),
    ("etc.rb", Builtin::Compiled(|vm| run_deferred(vm, "etc", etc::define))),
    ("stringio.rb", Builtin::Compiled(|vm| run_deferred(vm, "stringio", |_| {}))),
    ("complex.rb", Builtin::Text("")),
    ("enumerator.rb", Builtin::Text("")),
    ("fiber.rb", Builtin::Text("")),
    ("io/wait.rb", Builtin::Text("")),
    ("rational.rb", Builtin::Text("")),
    ("ruby2_keywords.rb", Builtin::Text("")),
    ("set.rb", Builtin::Text("")),
];

/// Files of the standard library that need parts of CRuby's core that are not here, and would load only halfway.
const UNSUPPORTED_FEATURES: &[&str] = &["pathname.rb", "rubygems.rb"];

#[derive(Clone, Copy)]
pub enum Builtin {
    Text(&'static str),
    /// Runs files of `startup/deferred/`, which may call primitives.
    Compiled(fn(&mut Vm) -> Result<()>),
    Native(&'static Library),
}

pub struct Feature {
    pub path: PathBuf,
    /// The library, if it is in the binary.
    pub builtin: Option<Builtin>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum StandardLibrary {
    #[default]
    NotSought,
    OnLoadPath,
    Missing,
}

/// An absolute path without `~`, `.` or `..`. Links are not followed.
pub fn expand(path: &Path) -> PathBuf {
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
    let path = in_home.as_deref().unwrap_or(path);
    normalize(std::path::absolute(path).as_deref().unwrap_or(path))
}

/// Whether the name says where the file is, so that `$LOAD_PATH` plays no part.
fn is_explicit(name: &Path) -> bool {
    name.is_absolute() || [".", "..", "~"].iter().any(|start| name.starts_with(start))
}

fn is_file(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_dir())
}

fn candidates(vm: &mut Vm, name: &Path) -> Result<Vec<PathBuf>> {
    if is_explicit(name) {
        return Ok(vec![expand(name)]);
    }
    let folders = loader(vm).load_path;
    folders.iter().map(|folder| Ok(expand(&FilePath::from_value(vm, folder)?.0.join(name)))).collect()
}

/// The file for `load`, which falls back on the current folder.
pub fn find_file(vm: &mut Vm, name: &Path) -> Result<Option<PathBuf>> {
    let found = candidates(vm, name)?.into_iter().chain([name.to_owned()]).find(|path| is_file(path));
    if found.is_none() && !is_explicit(name) && add_standard_library(vm)? { find_file(vm, name) } else { Ok(found) }
}

/// The file for `require`. One that is loaded already wins over one that comes earlier on the path.
pub fn find_feature(vm: &mut Vm, name: &Path) -> Result<Option<Feature>> {
    if name.extension().is_some_and(|it| it == "so") {
        return Ok(native_feature(&name.with_extension("")));
    }
    let file =
        if name.extension().is_some_and(|it| it == "rb") { name.to_owned() } else { name.with_added_extension("rb") };
    let paths = candidates(vm, &file)?;
    let loaded = paths.iter().chain([&file]).find(|path| is_provided(vm, path));
    if let Some(path) =
        loaded.or_else(|| paths.iter().find(|path| is_file(path)).filter(|path| !is_passed_over(&file, path)))
    {
        return Ok(Some(Feature { path: path.clone(), builtin: None }));
    }
    if let Some(&(_, builtin)) = BUILTIN_FEATURES.iter().find(|feature| file == Path::new(feature.0)) {
        return Ok(Some(Feature { path: file, builtin: Some(builtin) }));
    }
    if !is_explicit(name) && add_standard_library(vm)? { find_feature(vm, name) } else { Ok(native_feature(name)) }
}

/// What stands in for one of CRuby's C extensions.
fn native_feature(name: &Path) -> Option<Feature> {
    let library = Library::named(name.to_str()?)?;
    Some(Feature { path: name.with_added_extension("so"), builtin: Some(Builtin::Native(library)) })
}

/// Whether `path` is in the standard library, and is a feature that is builtin or unsupported.
fn is_passed_over(file: &Path, path: &Path) -> bool {
    BUILTIN_FEATURES.iter().map(|feature| &feature.0).chain(UNSUPPORTED_FEATURES).any(|name| file == Path::new(name))
        && standard_library_folder().is_some_and(|folder| path.starts_with(folder))
}

fn standard_library_folder() -> Option<PathBuf> {
    if let Some(folder) = env::var_os("MONORUBY_STDLIB") {
        return Some(expand(Path::new(&folder))).filter(|folder| folder.is_dir());
    }
    let prefix_of = |folder: PathBuf| Some(folder.join("ruby").canonicalize().ok()?.parent()?.parent()?.to_owned());
    let prefixes = env::split_paths(&env::var_os("PATH")?).filter_map(prefix_of).collect::<Vec<_>>();
    prefixes.into_iter().map(|prefix| prefix.join("lib/ruby/4.0.0")).find(|folder| folder.is_dir())
}

/// Puts the standard library at the end of `$LOAD_PATH` the first time, and says whether it did.
fn add_standard_library(vm: &mut Vm) -> Result<bool> {
    if loader(vm).standard_library != StandardLibrary::NotSought {
        return Ok(false);
    }
    let folder = standard_library_folder();
    loader(vm).standard_library = if folder.is_some() { StandardLibrary::OnLoadPath } else { StandardLibrary::Missing };
    folder.map_or(Ok(false), |folder| add_load_path(vm, &folder).map(|()| true))
}

/// What a LoadError adds when the feature may be in a standard library that was not found.
pub fn advice(vm: &mut Vm, name: &Path) -> &'static str {
    if UNSUPPORTED_FEATURES.iter().any(|feature| name.with_extension("rb") == Path::new(feature)) {
        return " (monoruby does not support this library)";
    }
    if loader(vm).standard_library != StandardLibrary::Missing || is_explicit(name) {
        return "";
    }
    " (for the standard library, install CRuby 4.0 and put it on PATH, or set MONORUBY_STDLIB to its lib/ruby/4.0.0)"
}
