//! Builtin constants that start-up leaves for their first use. They wait in their tables as autoloads do.

use monoruby_vm::{Class, Constant, Result, Symbol, Vm};

use super::search::Feature;

type Definer = fn(&mut Vm) -> Result<()>;

const DEFERRED: &[(&str, &[&str], Definer)] = &[
    ("Object", &["Errno"], |vm| {
        crate::system::errno::define_errno(vm);
        Ok(())
    }),
    ("Object", &["RbConfig"], |vm| super::require(vm, "rbconfig").map(drop)),
    ("Process", &["Tms"], |vm| run(vm, include_str!("../../../lib/deferred/process.rb"))),
    ("IO", &["EAGAINWaitReadable", "EAGAINWaitWritable", "EWOULDBLOCKWaitReadable", "EWOULDBLOCKWaitWritable"], |vm| {
        run(vm, include_str!("../../../lib/deferred/io.rb"))
    }),
];

fn run(vm: &mut Vm, text: &'static str) -> Result<()> {
    super::run_file(vm, &Feature { path: "<internal:deferred>".into(), builtin: Some(text) }, None)
}

pub(super) fn declare(vm: &mut Vm) {
    for (owner, names, _) in DEFERRED {
        let owner = vm.class_named(owner).expect("the modules are defined before the loader");
        names.iter().for_each(|name| vm.put_constant(owner, Symbol::new(name), Constant::default()));
    }
}

/// Does nothing for any other constant.
pub(super) fn define(vm: &mut Vm, module: Class, name: Symbol) -> Result<()> {
    let entry =
        DEFERRED.iter().find(|it| Some(it.0) == module.name() && it.1.iter().any(|it| it.as_bytes() == name.bytes()));
    entry.map_or(Ok(()), |entry| entry.2(vm))
}
