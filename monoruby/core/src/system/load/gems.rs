//! RubyGems. CRuby loads it before every program; here it waits until a program could tell the difference.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use monoruby_vm::{NativeData, Result, Value, Vm, sym};

use super::autoload::{is_awaited, preset_autoload};
use super::installation::{Installation, installation};
use super::search::{Feature, Source, is_explicit};
use crate::system::os::ruby_string;
use crate::system::startup::run_deferred;

#[derive(Default)]
struct Gems {
    enabled: bool,
    /// The default gems that have another version installed, once that has been looked up.
    upgraded: Option<HashSet<String>>,
}

impl NativeData for Gems {}

/// Makes gems available, with the constants that programs take for granted because RubyGems loads them.
pub fn enable_gems(vm: &mut Vm, did_you_mean: bool) -> Result<()> {
    vm.state::<Gems>().enabled = true;
    preset_autoload(vm, "Gem", "rubygems");
    preset_autoload(vm, "Monitor", "monitor");
    preset_autoload(vm, "MonitorMixin", "monitor");
    if did_you_mean {
        preset_autoload(vm, "DidYouMean", "did_you_mean");
    }
    run_deferred(vm, "gem", |_| {})?;
    // Under `bundle exec`, RubyGems sets the bundle up as it loads.
    if env::var_os("BUNDLER_SETUP").is_some() && is_dormant(vm) { rubygems(vm).map(drop) } else { Ok(()) }
}

/// Loads `did_you_mean` if it may have something to add to the report of this error.
pub fn load_suggestions(vm: &mut Vm, error: Value) -> Result<()> {
    let (object, name) = (vm.classes.object, sym!("DidYouMean"));
    let kinds = ["NameError", "KeyError", "LoadError", "NoMatchingPatternKeyError"];
    let is_correctable = kinds.into_iter().any(|kind| vm.class_named(kind).is_some_and(|class| vm.is_a(error, class)));
    if is_correctable && is_awaited((object, name)) && installation(vm).is_ok() {
        vm.get_scoped_constant(object.value(), name)?;
    }
    Ok(())
}

fn is_dormant(vm: &mut Vm) -> bool {
    vm.state::<Gems>().enabled && is_awaited((vm.classes.object, sym!("Gem"))) && installation(vm).is_ok()
}

fn rubygems(vm: &mut Vm) -> Result<Value> {
    vm.get_scoped_constant(vm.classes.object.value(), sym!("Gem"))
}

/// Loads RubyGems if it has a say in what `name` means, and activates the gem that it picks. Says whether it did, in
/// which case the search must be repeated. Once loaded, RubyGems wraps `require` and does all this itself.
pub fn consult(vm: &mut Vm, name: &Path, found: Option<&Feature>) -> Result<bool> {
    let has_a_say = match found {
        None => !is_explicit(name) && is_dormant(vm),
        Some(Feature { path, source: Source::File }) => {
            is_part_of_rubygems(path) && is_dormant(vm) || !is_explicit(name) && is_upgraded(vm, name, path)
        }
        Some(_) => false,
    };
    if !has_a_say {
        return Ok(false);
    }
    let rubygems = rubygems(vm)?;
    if !is_explicit(name) {
        let name = ruby_string(vm, name)?;
        vm.send(rubygems, sym!("try_activate"), &[name.value()])?;
    }
    Ok(true)
}

/// These files count on `rubygems.rb` having run, and it would find them half loaded.
fn is_part_of_rubygems(file: &Path) -> bool {
    file.ends_with("bundler.rb")
        || file.iter().rev().skip(1).take(3).any(|part| part == "rubygems" || part == "bundler")
}

/// Whether the file is a default gem's, and the user has installed another version of that gem.
fn is_upgraded(vm: &mut Vm, name: &Path, file: &Path) -> bool {
    if !super::load_path::has_standard_library(vm) || !is_dormant(vm) {
        return false;
    }
    let Some(installation) = installation(vm).as_ref().ok().filter(|it| it.holds(file)) else { return false };
    let upgraded = vm.state::<Gems>().upgraded.get_or_insert_with(|| upgraded_gems(installation));
    let stem = name.with_extension("").to_string_lossy().to_lowercase().replace('/', "-") + "-";
    upgraded.iter().any(|gem| stem.strip_prefix(gem).is_some_and(|rest| rest.starts_with('-')))
}

fn upgraded_gems(installation: &Installation) -> HashSet<String> {
    let own = installation.library.with_file_name("gems").join("4.0.0");
    let home = env::home_dir().unwrap_or_default();
    let data_home = env::var_os("XDG_DATA_HOME").map_or_else(|| home.join(".local/share"), PathBuf::from);
    let mut folders = vec![own.clone(), home.join(".gem/ruby/4.0.0"), data_home.join("gem/ruby/4.0.0")];
    for list in ["GEM_HOME", "GEM_PATH"].into_iter().filter_map(env::var_os) {
        folders.extend(env::split_paths(&list));
    }
    let defaults: HashSet<_> = gem_names(&own.join("specifications/default")).collect();
    let installed = folders.iter().flat_map(|folder| gem_names(&folder.join("specifications")));
    installed.filter(|name| defaults.contains(name)).collect()
}

/// A specification is called `NAME-VERSION.gemspec` or `NAME-VERSION-PLATFORM.gemspec`.
fn gem_names(specifications: &Path) -> impl Iterator<Item = String> + use<> {
    specifications.read_dir().into_iter().flatten().flatten().map(|entry| {
        let file = entry.file_name().to_string_lossy().into_owned();
        let words = file.split('-').take_while(|word| !word.starts_with(|it: char| it.is_ascii_digit()));
        words.collect::<Vec<_>>().join("-")
    })
}
