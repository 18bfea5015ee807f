//! Array, Hash, Range and the other collections.

use monoruby_vm::Vm;

pub(crate) fn define(_vm: &mut Vm) {}
