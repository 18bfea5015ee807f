//! Input, output, files, loading and the process.

use monoruby_vm::Vm;

pub(crate) fn define(_vm: &mut Vm) {}
