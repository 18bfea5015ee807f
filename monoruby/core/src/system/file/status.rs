//! File::Stat, and the questions about a file that File and FileTest answer with one.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::time::UNIX_EPOCH;

use monoruby_vm::{FromValue, Native, NativeData, Result, Value, Vm, ruby_method, sym};

use crate::system::io::{Io, is_io};
use crate::system::os::{FilePath, c_string};
use crate::system::time::time_at;

/// Nothing until it is initialised.
pub struct Stat(pub Option<Metadata>);

impl NativeData for Stat {}

/// The receiver of File::Stat's methods.
struct Known(Metadata);

impl FromValue for Known {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Known> {
        let metadata = Native::<Stat>::from_value(vm, value)?.get(vm).0.clone();
        metadata.map(Known).ok_or_else(|| vm.type_error("uninitialized File::Stat"))
    }
}

/// An argument that is a path or an IO.
enum Subject {
    Named(FilePath),
    Open(Io),
}

impl FromValue for Subject {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Subject> {
        let io = if value.as_string().is_some() { None } else { vm.send_if_responds(value, sym!("to_io"), &[])? };
        match io.filter(|&io| is_io(io)) {
            Some(io) => Io::from_value(vm, io).map(Subject::Open),
            None => FilePath::from_value(vm, value).map(Subject::Named),
        }
    }
}

impl Subject {
    fn metadata(&self, vm: &mut Vm, site: &str) -> Result<Metadata> {
        match self {
            Subject::Named(path) => path.call(vm, site, |path| path.metadata()),
            Subject::Open(io) => io.with_file(vm, File::metadata),
        }
    }

    fn metadata_if_any(&self, vm: &mut Vm) -> Result<Option<Metadata>> {
        match self {
            Subject::Named(path) => Ok(path.0.metadata().ok()),
            Subject::Open(_) => self.metadata(vm, "").map(Some),
        }
    }
}

fn new_stat(vm: &mut Vm, metadata: Metadata) -> Native<Stat> {
    Native::new(vm, vm.class_named("File::Stat").unwrap_or(vm.classes.object), Stat(Some(metadata)))
}

#[ruby_method("File::Stat", "initialize", private)]
fn initialize(vm: &mut Vm, this: Native<Stat>, path: FilePath) -> Result<()> {
    this.get_mut(vm).0 = Some(path.call(vm, "rb_stat_init", |path| path.metadata())?);
    Ok(())
}

#[ruby_method("File::Stat", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Native<Stat>, other: Known) {
    this.get_mut(vm).0 = Some(other.0);
}

#[ruby_method("File", "stat", singleton)]
fn stat(vm: &mut Vm, _this: Value, path: FilePath) -> Result<Native<Stat>> {
    path.call(vm, "rb_file_s_stat", |path| path.metadata()).map(|metadata| new_stat(vm, metadata))
}

#[ruby_method("File", "lstat", singleton)]
fn lstat(vm: &mut Vm, _this: Value, path: FilePath) -> Result<Native<Stat>> {
    path.call(vm, "rb_file_s_lstat", |path| path.symlink_metadata()).map(|metadata| new_stat(vm, metadata))
}

#[ruby_method("IO", "stat")]
fn stat_open(vm: &mut Vm, this: Io) -> Result<Native<Stat>> {
    this.with_file(vm, File::metadata).map(|metadata| new_stat(vm, metadata))
}

macro_rules! fields {
    ($($name:literal $function:ident: |$it:ident| $body:expr,)*) => {$(
        #[ruby_method("File::Stat", $name)]
        fn $function(_vm: &Vm, this: Known) -> i64 {
            let $it = this.0;
            $body as i64
        }
    )*};
}

fields! {
    "dev" device: |it| it.dev(),
    "dev_major" device_major: |it| libc::major(it.dev()),
    "dev_minor" device_minor: |it| libc::minor(it.dev()),
    "rdev" special_device: |it| it.rdev(),
    "rdev_major" special_major: |it| libc::major(it.rdev()),
    "rdev_minor" special_minor: |it| libc::minor(it.rdev()),
    "ino" inode: |it| it.ino(),
    "mode" mode: |it| it.mode(),
    "nlink" links: |it| it.nlink(),
    "uid" user: |it| it.uid(),
    "gid" group: |it| it.gid(),
    "size" size: |it| it.size(),
    "blksize" block_size: |it| it.blksize(),
    "blocks" blocks: |it| it.blocks(),
}

/// Each question is a method of File::Stat, and one of File and FileTest that has the default for a missing file.
macro_rules! questions {
    ($($name:literal $function:ident -> $answer:ty: |$it:ident| $body:expr,)*) => {$(
        mod $function {
            use super::*;

            #[ruby_method("File::Stat", $name)]
            fn of_stat(_vm: &Vm, this: Known) -> $answer {
                let $it = this.0;
                $body
            }

            #[ruby_method("File", $name, singleton)]
            #[ruby_method("FileTest", $name, module_function)]
            fn of_file(vm: &mut Vm, _this: Value, file: Subject) -> Result<$answer> {
                Ok(file.metadata_if_any(vm)?.map(|it| of_stat(vm, Known(it))).unwrap_or_default())
            }
        }
    )*};
}

questions! {
    "file?" regular -> bool: |it| it.is_file(),
    "directory?" directory -> bool: |it| it.is_dir(),
    "pipe?" pipe -> bool: |it| it.file_type().is_fifo(),
    "socket?" socket -> bool: |it| it.file_type().is_socket(),
    "blockdev?" block_device -> bool: |it| it.file_type().is_block_device(),
    "chardev?" character_device -> bool: |it| it.file_type().is_char_device(),
    "zero?" empty -> bool: |it| it.size() == 0,
    "size?" nonzero_size -> Option<usize>: |it| Some(it.size() as usize).filter(|&size| size > 0),
    "setuid?" sets_user -> bool: |it| it.mode() & libc::S_ISUID != 0,
    "setgid?" sets_group -> bool: |it| it.mode() & libc::S_ISGID != 0,
    "sticky?" sticky -> bool: |it| it.mode() & libc::S_ISVTX != 0,
    "owned?" owned -> bool: |it| it.uid() == crate::system::process::effective_user(),
    "grpowned?" group_owned -> bool: |it| crate::system::process::is_in_group(it.gid()),
    "world_readable?" world_readable -> Option<i64>: |it| permissions_if(&it, libc::S_IROTH),
    "world_writable?" world_writable -> Option<i64>: |it| permissions_if(&it, libc::S_IWOTH),
}

fn permissions_if(metadata: &Metadata, bit: u32) -> Option<i64> {
    (metadata.mode() & bit != 0).then_some((metadata.mode() & 0o777).into())
}

macro_rules! access_checks {
    ($($name:literal $function:ident: $mode:ident $flags:expr,)*) => {$(
        #[ruby_method("File", $name, singleton)]
        #[ruby_method("FileTest", $name, module_function)]
        fn $function(_vm: &Vm, _this: Value, path: FilePath) -> bool {
            may_access(&path, libc::$mode, $flags)
        }
    )*};
}

access_checks! {
    "readable?" readable: R_OK libc::AT_EACCESS,
    "writable?" writable: W_OK libc::AT_EACCESS,
    "executable?" executable: X_OK libc::AT_EACCESS,
    "readable_real?" really_readable: R_OK 0,
    "writable_real?" really_writable: W_OK 0,
    "executable_real?" really_executable: X_OK 0,
}

fn may_access(path: &FilePath, mode: i32, flags: i32) -> bool {
    // SAFETY: the path is a C string.
    c_string(&path.0).is_ok_and(|path| unsafe { libc::faccessat(libc::AT_FDCWD, path.as_ptr(), mode, flags) } == 0)
}

macro_rules! times {
    ($($name:literal $function:ident: |$it:ident| $body:expr,)*) => {$(
        mod $function {
            use super::*;

            #[ruby_method("File::Stat", $name)]
            fn of_stat(vm: &mut Vm, this: Known) -> Result<Value> {
                let $it = this.0;
                let (seconds, nanoseconds) = $body.map_err(|_: io::Error| {
                    vm.not_implemented_error(concat!($name, " is unimplemented on this filesystem"))
                })?;
                time_at(vm, seconds, nanoseconds)
            }

            #[ruby_method("File", $name, singleton)]
            fn of_file(vm: &mut Vm, _this: Value, file: Subject) -> Result<Value> {
                file.metadata(vm, concat!("rb_file_s_", $name)).and_then(|it| of_stat(vm, Known(it)))
            }

            #[ruby_method("File", $name)]
            fn of_open(vm: &mut Vm, this: Io) -> Result<Value> {
                of_file(vm, Value::NIL, Subject::Open(this))
            }
        }
    )*};
}

times! {
    "atime" accessed: |it| Ok((it.atime(), it.atime_nsec())),
    "mtime" modified: |it| Ok((it.mtime(), it.mtime_nsec())),
    "ctime" changed: |it| Ok((it.ctime(), it.ctime_nsec())),
    "birthtime" created: |it| it.created().map(|time| {
        let age = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        (age.as_secs() as i64, age.subsec_nanos().into())
    }),
}

#[ruby_method("File::Stat", "ftype")]
fn file_type(_vm: &Vm, this: Known) -> &'static str {
    match this.0.mode() & libc::S_IFMT {
        libc::S_IFREG => "file",
        libc::S_IFDIR => "directory",
        libc::S_IFCHR => "characterSpecial",
        libc::S_IFBLK => "blockSpecial",
        libc::S_IFIFO => "fifo",
        libc::S_IFLNK => "link",
        libc::S_IFSOCK => "socket",
        _ => "unknown",
    }
}

#[ruby_method("File", "exist?", singleton)]
#[ruby_method("FileTest", "exist?", module_function)]
fn exists(vm: &mut Vm, _this: Value, file: Subject) -> Result<bool> {
    Ok(file.metadata_if_any(vm)?.is_some())
}

#[ruby_method("File", "symlink?", singleton)]
#[ruby_method("FileTest", "symlink?", module_function)]
fn is_symlink(_vm: &Vm, _this: Value, path: FilePath) -> bool {
    path.0.is_symlink()
}

#[ruby_method("File", "size", singleton)]
#[ruby_method("FileTest", "size", module_function)]
fn file_size(vm: &mut Vm, _this: Value, file: Subject) -> Result<usize> {
    Ok(file.metadata(vm, "rb_file_s_size")?.size() as usize)
}

#[ruby_method("File", "identical?", singleton)]
#[ruby_method("FileTest", "identical?", module_function)]
fn are_identical(vm: &mut Vm, _this: Value, one: Subject, other: Subject) -> Result<bool> {
    let both = one.metadata_if_any(vm)?.zip(other.metadata_if_any(vm)?);
    Ok(both.is_some_and(|(one, other)| (one.dev(), one.ino()) == (other.dev(), other.ino())))
}
