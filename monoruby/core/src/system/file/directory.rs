//! Dir's system calls, and the walk behind `Dir.glob`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::{env, io};

use monoruby_vm::{Array, RString, Result, Vm, primitive};

use super::pattern::{CASE_FOLD, DOT_MATCH, Flags};
use crate::system::errno::os_error;
use crate::system::os::{FilePath, Int, checked, ruby_string, ruby_strings};

#[primitive]
fn dir_current(vm: &mut Vm) -> Result<RString> {
    let path = env::current_dir().map_err(|error| os_error(vm, &error, "", "getcwd"))?;
    ruby_string(vm, path)
}

#[primitive]
fn dir_change(vm: &mut Vm, path: FilePath) -> Result<i64> {
    path.call(vm, "chdir_path", |path| env::set_current_dir(path)).map(|()| 0)
}

#[primitive]
fn dir_make(vm: &mut Vm, path: FilePath, mode: Int) -> Result<i64> {
    path.call(vm, "dir_s_mkdir", |path| DirBuilder::new().mode(mode.0 as u32).create(path)).map(|()| 0)
}

#[primitive]
fn dir_remove(vm: &mut Vm, path: FilePath) -> Result<i64> {
    path.call(vm, "dir_s_rmdir", |path| fs::remove_dir(path)).map(|()| 0)
}

fn children(folder: &Path) -> io::Result<Vec<OsString>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
}

#[primitive]
fn dir_children(vm: &mut Vm, path: FilePath) -> Result<Array> {
    let names = path.call(vm, "dir_initialize", |path| children(path))?;
    ruby_strings(vm, names)
}

#[primitive]
fn dir_enter(vm: &mut Vm, descriptor: Int) -> Result<i64> {
    // SAFETY: it takes no pointer.
    checked(unsafe { libc::fchdir(descriptor.0) }).map(i64::from).map_err(|error| os_error(vm, &error, "", "fchdir"))
}

#[primitive]
fn dir_change_root(vm: &mut Vm, path: FilePath) -> Result<i64> {
    path.call(vm, "dir_s_chroot", |path| std::os::unix::fs::chroot(path)).map(|()| 0)
}

struct Glob<'a> {
    base: &'a Path,
    flags: Flags,
    found: Vec<OsString>,
}

impl Glob<'_> {
    /// Finds what `patterns`, one for each level, match under `prefix`, which is empty or ends in a slash.
    /// `.` is listed only where no wildcard led, since elsewhere the folder has been listed by its name.
    fn walk(&mut self, prefix: &OsStr, patterns: &[&str], lists_dot: bool) {
        let folder = self.base.join(prefix);
        let (recursive, pattern, rest) = match *patterns {
            ["**", pattern, ref rest @ ..] => (true, pattern, rest),
            [pattern, ref rest @ ..] => (false, pattern, rest),
            [] => return,
        };
        let is_literal = !pattern.contains(['*', '?', '[', '\\']);
        if pattern.is_empty() || is_literal && (!recursive || pattern == "." || pattern == "..") {
            self.step(prefix, pattern.as_ref(), rest, lists_dot);
            if !recursive {
                return;
            }
        }
        let Ok(mut names) = children(&folder) else { return };
        names.extend((lists_dot && (!recursive || self.flags.has(DOT_MATCH)) && !is_literal).then(|| ".".into()));
        names.sort();
        for name in names {
            let text = name.to_string_lossy();
            if self.flags.matches_name(pattern, &text) {
                self.step(prefix, &name, rest, false);
            }
            let is_visible = text != "." && (self.flags.has(DOT_MATCH) || !text.starts_with('.'));
            if recursive && is_visible && folder.join(&name).symlink_metadata().is_ok_and(|it| it.is_dir()) {
                self.walk(&[prefix, &name, "/".as_ref()].into_iter().collect::<OsString>(), patterns, false);
            }
        }
    }

    fn step(&mut self, prefix: &OsStr, name: &OsStr, rest: &[&str], lists_dot: bool) {
        let mut path: OsString = [prefix, name].into_iter().collect();
        if rest.is_empty() {
            if !path.is_empty() && self.base.join(&path).symlink_metadata().is_ok() {
                self.found.push(path);
            }
        } else {
            path.push("/");
            if self.base.join(&path).is_dir() {
                self.walk(&path, rest, lists_dot);
            }
        }
    }
}

#[primitive]
fn dir_glob(vm: &mut Vm, pattern: FilePath, flags: Int, base: FilePath) -> Result<Array> {
    let mut glob = Glob { base: &base.0, flags: Flags(flags.0 & !CASE_FOLD), found: Vec::new() };
    for pattern in glob.flags.expand_braces(pattern.0.to_string_lossy().into_owned()) {
        vm.poll()?;
        let mut levels: Vec<_> = pattern.split('/').collect();
        let last = levels.pop();
        levels.dedup_by(|one, other| (*one, *other) == ("**", "**"));
        levels.extend(last);
        glob.walk("".as_ref(), &levels, true);
    }
    ruby_strings(vm, glob.found)
}
