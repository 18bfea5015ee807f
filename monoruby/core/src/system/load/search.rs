//! What a name given to `require` or `load` means: a file on `$LOAD_PATH`, or a library in the binary.

use std::path::{Path, PathBuf};

use monoruby_vm::{Library, Result, Vm};

use super::installation::installation;
use super::load_path::{self, Folders, is_file};
use super::{configuration, expand, loaded_features};

/// Libraries that CRuby builds from C or for its own installation, and that have no Rust module to be a [`Library`].
const BUILTIN_FEATURES: &[(&str, Source)] = &[
    ("rbconfig.rb", Source::Compiled(configuration::define)),
    ("rubygems/defaults/monoruby.rb", Source::Text(include_str!("../../../lib/rubygems/defaults/monoruby.rb"))),
    ("rbconfig/sizeof.so", Source::Text(include_str!("../../../lib/rbconfig/sizeof.rb"))),
];

/// Native libraries whose bare name means a Ruby file in a gem, which RubyGems must get the chance to find.
const WRAPPED_BY_GEMS: [&str; 1] = ["bigdecimal"];

#[derive(Clone, Copy)]
pub enum Source {
    /// The feature is in `$LOADED_FEATURES`.
    Loaded,
    File,
    /// A shared object built for CRuby.
    Extension,
    Text(&'static str),
    /// Runs files of `startup/deferred/`, which may call primitives.
    Compiled(fn(&mut Vm) -> Result<()>),
    Native(&'static Library),
}

pub struct Feature {
    /// Its entry in `$LOADED_FEATURES`.
    pub path: PathBuf,
    pub source: Source,
}

impl Feature {
    pub fn real_path(&self) -> Option<PathBuf> {
        matches!(self.source, Source::File).then(|| self.path.canonicalize().ok())?
    }
}

/// Whether the name says where the file is, so that `$LOAD_PATH` plays no part.
pub fn is_explicit(name: &Path) -> bool {
    name.is_absolute() || [".", "..", "~"].iter().any(|start| name.starts_with(start))
}

/// The folders to look in, or `None` for an explicit name.
fn folders_for(vm: &mut Vm, name: &Path) -> Result<Option<std::rc::Rc<Folders>>> {
    (!is_explicit(name)).then(|| load_path::folders(vm)).transpose()
}

fn locate(name: &Path, folders: Option<&Folders>) -> Option<PathBuf> {
    folders.map_or_else(|| Some(expand(name)).filter(|path| is_file(path)), |folders| folders.find(name))
}

/// The file for `load`, which falls back on the current folder.
pub fn find_file(vm: &mut Vm, name: &Path) -> Result<Option<PathBuf>> {
    let found = locate(name, folders_for(vm, name)?.as_deref());
    let found = found.or_else(|| is_file(name).then(|| name.to_owned()));
    let can_widen = found.is_none() && !is_explicit(name);
    if can_widen && load_path::add_standard_library(vm)? { find_file(vm, name) } else { Ok(found) }
}

/// The feature for `require`. Ruby source wins over an extension, and what is loaded over what is earlier on the path.
pub fn find_feature(vm: &mut Vm, name: &Path) -> Result<Option<Feature>> {
    let extension = name.extension().and_then(|it| it.to_str()).filter(|it| matches!(*it, "rb" | "so"));
    let stem = if extension.is_some() { name.with_extension("") } else { name.to_owned() };
    let (script, object) = (stem.with_added_extension("rb"), stem.with_added_extension("so"));
    let (may_be_script, may_be_object) = (extension != Some("so"), extension != Some("rb"));
    let folders = folders_for(vm, name)?;
    let folders = folders.as_deref();

    if may_be_script {
        if let Some(feature) = loaded(vm, &script, folders)? {
            return Ok(Some(feature));
        }
        let builtin = builtin(&script);
        let is_kept = |path: &PathBuf| builtin.is_none() || !installation(vm).as_ref().is_ok_and(|it| it.holds(path));
        if let Some(path) = locate(&script, folders).filter(is_kept) {
            // On any engine but CRuby, prism.rb reaches its parser through this file and the ffi gem.
            let is_replaced =
                path.ends_with("prism/ffi.rb") && installation(vm).as_ref().is_ok_and(|it| it.holds(&path));
            let source =
                is_replaced.then(|| Library::named("prism/prism")).flatten().map_or(Source::File, Source::Native);
            return Ok(Some(Feature { path, source }));
        }
        if builtin.is_some() {
            return Ok(builtin);
        }
        let needs_no_cruby = may_be_object && listed(&object).is_some();
        if folders.is_some() && !needs_no_cruby && load_path::add_standard_library(vm)? {
            return find_feature(vm, name);
        }
    }
    if may_be_object {
        let awaits_gem = may_be_script && WRAPPED_BY_GEMS.iter().any(|it| name == Path::new(it));
        if !awaits_gem || installation(vm).is_err() {
            let found = find_extension(vm, &object, folders)?;
            if found.is_some() {
                return Ok(found);
            }
        }
    }
    loaded(vm, name, folders)
}

fn loaded(vm: &mut Vm, name: &Path, folders: Option<&Folders>) -> Result<Option<Feature>> {
    Ok(loaded_features::entry_for(vm, name, folders)?.map(|path| Feature { path, source: Source::Loaded }))
}

/// A native library stands in for the C extension of its name, even when that is required by its whole path.
fn find_extension(vm: &mut Vm, object: &Path, folders: Option<&Folders>) -> Result<Option<Feature>> {
    if let Some(feature) = loaded(vm, object, folders)?.or_else(|| builtin(object)) {
        return Ok(Some(feature));
    }
    if folders.is_some() && load_path::add_standard_library(vm)? {
        let folders = load_path::folders(vm)?;
        return find_extension(vm, object, Some(&folders));
    }
    let Some(path) = locate(object, folders) else { return Ok(None) };
    let stand_in = load_path::folders(vm)?.names_of(&path).find_map(builtin);
    Ok(stand_in.or(Some(Feature { path, source: Source::Extension })))
}

fn listed(file: &Path) -> Option<Source> {
    BUILTIN_FEATURES.iter().find(|feature| file.as_os_str() == feature.0).map(|feature| feature.1)
}

fn builtin(file: &Path) -> Option<Feature> {
    let native = file.to_str()?.strip_suffix(".so").and_then(Library::named).map(Source::Native);
    Some(Feature { source: native.or_else(|| listed(file))?, path: file.to_owned() })
}
