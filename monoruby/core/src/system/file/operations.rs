//! File's methods that change the file system.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{self as unix, PermissionsExt};
use std::path::{Path, PathBuf};

use monoruby_vm::{FromValue, RString, Result, Value, Vm, primitive, ruby_method};

use crate::system::errno::os_error;
use crate::system::io::Io;
use crate::system::os::{FilePath, Int, c_string, checked, ruby_string};

/// Returns the number of paths.
fn for_each_path(vm: &mut Vm, paths: &[Value], call: impl Fn(&PathBuf) -> io::Result<()>) -> Result<usize> {
    let paths = paths.iter().map(|&path| FilePath::from_value(vm, path)).collect::<Result<Vec<_>>>()?;
    paths.iter().try_for_each(|path| path.call(vm, "apply2files", &call)).map(|()| paths.len())
}

fn for_pair(vm: &mut Vm, site: &str, from: &Path, to: &Path, result: io::Result<()>) -> Result<i64> {
    result.map(|()| 0).map_err(|error| os_error(vm, &error, site, &format!("({}, {})", from.display(), to.display())))
}

#[ruby_method("File", "delete", "unlink", singleton)]
fn delete(vm: &mut Vm, _this: Value, paths: &[Value]) -> Result<usize> {
    for_each_path(vm, paths, |path| fs::remove_file(path))
}

#[ruby_method("File", "rename", singleton)]
fn rename(vm: &mut Vm, _this: Value, from: FilePath, to: FilePath) -> Result<i64> {
    for_pair(vm, "rb_file_s_rename", &from.0, &to.0, fs::rename(&from.0, &to.0))
}

#[ruby_method("File", "link", singleton)]
fn link(vm: &mut Vm, _this: Value, from: FilePath, to: FilePath) -> Result<i64> {
    for_pair(vm, "rb_file_s_link", &from.0, &to.0, fs::hard_link(&from.0, &to.0))
}

#[ruby_method("File", "symlink", singleton)]
fn symlink(vm: &mut Vm, _this: Value, from: FilePath, to: FilePath) -> Result<i64> {
    for_pair(vm, "rb_file_s_symlink", &from.0, &to.0, unix::symlink(&from.0, &to.0))
}

#[ruby_method("File", "readlink", singleton)]
fn readlink(vm: &mut Vm, _this: Value, path: FilePath) -> Result<RString> {
    let target = path.call(vm, "rb_readlink", |path| path.read_link())?;
    ruby_string(vm, target)
}

#[ruby_method("File", "mkfifo", singleton)]
fn make_fifo(vm: &mut Vm, _this: Value, path: FilePath, mode: Option<Int>) -> Result<i64> {
    let mode = mode.map_or(0o666, |mode| mode.0 as u32);
    // SAFETY: the path is a C string.
    path.call(vm, "rb_file_s_mkfifo", |path| checked(unsafe { libc::mkfifo(c_string(path)?.as_ptr(), mode) }))
        .map(i64::from)
}

fn set_length(file: &File, length: i64) -> io::Result<i64> {
    file.set_len(length.try_into().map_err(|_| io::Error::from_raw_os_error(libc::EINVAL))?).map(|()| 0)
}

#[ruby_method("File", "truncate", singleton)]
fn truncate(vm: &mut Vm, _this: Value, path: FilePath, length: i64) -> Result<i64> {
    path.call(vm, "rb_file_s_truncate", |path| set_length(&File::options().write(true).open(path)?, length))
}

#[ruby_method("File", "truncate")]
fn truncate_open(vm: &mut Vm, this: Value, length: i64) -> Result<i64> {
    Io::for_writing(vm, this)?.with_file(vm, |file| set_length(file, length))
}

#[ruby_method("File", "chmod", singleton)]
fn chmod(vm: &mut Vm, _this: Value, mode: Int, paths: &[Value]) -> Result<usize> {
    for_each_path(vm, paths, |path| fs::set_permissions(path, Permissions::from_mode(mode.0 as u32)))
}

#[ruby_method("File", "lchmod", singleton)]
fn chmod_link(vm: &mut Vm, _this: Value, mode: Int, paths: &[Value]) -> Result<usize> {
    for_each_path(vm, paths, |path| {
        let (path, flags) = (c_string(path)?, libc::AT_SYMLINK_NOFOLLOW);
        // SAFETY: the path is a C string.
        checked(unsafe { libc::fchmodat(libc::AT_FDCWD, path.as_ptr(), mode.0 as u32, flags) }).map(drop)
    })
}

#[ruby_method("File", "chmod")]
fn chmod_open(vm: &mut Vm, this: Io, mode: Int) -> Result<i64> {
    this.with_file(vm, |file| file.set_permissions(Permissions::from_mode(mode.0 as u32))).map(|()| 0)
}

/// A user or a group. Nil and -1 leave it as it is.
struct Owner(Option<u32>);

impl FromValue for Owner {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Owner> {
        Ok(Owner(value.non_nil().map(|id| i64::from_value(vm, id)).transpose()?.map(|id| id as u32)))
    }
}

#[ruby_method("File", "chown", singleton)]
fn chown(vm: &mut Vm, _this: Value, user: Owner, group: Owner, paths: &[Value]) -> Result<usize> {
    for_each_path(vm, paths, |path| unix::chown(path, user.0, group.0))
}

#[ruby_method("File", "lchown", singleton)]
fn chown_link(vm: &mut Vm, _this: Value, user: Owner, group: Owner, paths: &[Value]) -> Result<usize> {
    for_each_path(vm, paths, |path| unix::lchown(path, user.0, group.0))
}

#[ruby_method("File", "chown")]
fn chown_open(vm: &mut Vm, this: Io, user: Owner, group: Owner) -> Result<i64> {
    this.with_file(vm, |file| unix::fchown(file, user.0, group.0)).map(|()| 0)
}

#[ruby_method("File", "umask", singleton)]
fn umask(_vm: &Vm, _this: Value, mask: Option<Int>) -> i64 {
    // SAFETY: `umask` cannot fail. It can only be read by setting it.
    unsafe {
        let old = libc::umask(0);
        libc::umask(mask.map_or(old, |mask| mask.0 as u32));
        old.into()
    }
}

/// `times` are the seconds and nanoseconds of access, then those of modification.
#[primitive]
fn file_set_times(vm: &mut Vm, times: monoruby_vm::Array, follow: bool, paths: &[Value]) -> Result<usize> {
    let mut time = |at| {
        Ok(libc::timespec {
            tv_sec: i64::from_value(vm, times.at(at))?,
            tv_nsec: i64::from_value(vm, times.at(at + 1))?,
        })
    };
    let (times, flags) = ([time(0)?, time(2)?], if follow { 0 } else { libc::AT_SYMLINK_NOFOLLOW });
    for_each_path(vm, paths, |path| {
        // SAFETY: the path is a C string, and there are two times.
        checked(unsafe { libc::utimensat(libc::AT_FDCWD, c_string(path)?.as_ptr(), times.as_ptr(), flags) }).map(drop)
    })
}
