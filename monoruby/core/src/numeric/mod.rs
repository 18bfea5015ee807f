//! Numbers.

use monoruby_vm::Vm;

pub(crate) fn define(_vm: &mut Vm) {}
