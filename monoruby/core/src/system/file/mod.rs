//! The file system: File's class methods, File::Stat and Dir.

mod directory;
mod listing;
mod name;
mod operations;
mod pattern;
mod status;

use monoruby_vm::{Allocator, Native, RString, Value, Vm};

use super::os::define_numbers;

const FILE_CONSTANTS: &[(&str, i32)] = &[
    ("RDONLY", libc::O_RDONLY),
    ("WRONLY", libc::O_WRONLY),
    ("RDWR", libc::O_RDWR),
    ("APPEND", libc::O_APPEND),
    ("CREAT", libc::O_CREAT),
    ("EXCL", libc::O_EXCL),
    ("NONBLOCK", libc::O_NONBLOCK),
    ("TRUNC", libc::O_TRUNC),
    ("NOCTTY", libc::O_NOCTTY),
    ("SYNC", libc::O_SYNC),
    ("DSYNC", libc::O_DSYNC),
    ("RSYNC", libc::O_RSYNC),
    ("NOFOLLOW", libc::O_NOFOLLOW),
    ("DIRECT", libc::O_DIRECT),
    ("TMPFILE", libc::O_TMPFILE),
    ("NOATIME", libc::O_NOATIME),
    ("BINARY", 0),
    ("SHARE_DELETE", 0),
    ("LOCK_SH", libc::LOCK_SH),
    ("LOCK_EX", libc::LOCK_EX),
    ("LOCK_UN", libc::LOCK_UN),
    ("LOCK_NB", libc::LOCK_NB),
    ("FNM_NOESCAPE", pattern::NO_ESCAPE),
    ("FNM_PATHNAME", pattern::PATHNAME),
    ("FNM_DOTMATCH", pattern::DOT_MATCH),
    ("FNM_CASEFOLD", pattern::CASE_FOLD),
    ("FNM_EXTGLOB", pattern::BRACES),
    ("FNM_SYSCASE", 0),
    ("FNM_SHORTNAME", 0),
];

pub(super) fn define(vm: &mut Vm) {
    let io = vm.class_named("IO").expect("IO is defined first");
    let file = vm.define_class("File", io);
    let constants = vm.define_module("File::Constants");
    define_numbers(vm, constants, FILE_CONSTANTS);
    vm.mix_in(io, constants, false);
    for (module, name, text) in [
        (constants, "NULL", "/dev/null"),
        (file, "SEPARATOR", "/"),
        (file, "Separator", "/"),
        (file, "PATH_SEPARATOR", ":"),
    ] {
        let text = RString::new(vm, text).value().freeze();
        vm.define_constant(module, name, text);
    }
    vm.define_constant(file, "ALT_SEPARATOR", Value::NIL);
    vm.define_module("FileTest");
    let stat = vm.define_class("File::Stat", vm.classes.object);
    stat.data().allocator.set(Allocator::Custom(|vm, class| Ok(Native::new(vm, class, status::Stat(None)).value())));
    vm.mix_in(stat, vm.classes.comparable, false);
}
