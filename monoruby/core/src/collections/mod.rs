//! Array, Hash, Range and the other collections.

pub(crate) mod array;
pub(crate) mod range;

use monoruby_vm::Vm;

pub(crate) fn define(_vm: &mut Vm) {}
