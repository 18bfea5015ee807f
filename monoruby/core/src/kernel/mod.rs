//! Objects, modules, exceptions, procs and control flow.

use monoruby_vm::Vm;

pub(crate) fn define(_vm: &mut Vm) {}
