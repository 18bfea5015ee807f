//! Array, Hash, Range and the other collections.

pub(crate) mod array;
mod enumerator;
mod hash;
pub(crate) mod range;
mod record;
mod set;
mod shared;

use monoruby_vm::Vm;

pub(crate) fn define(vm: &mut Vm) {
    enumerator::define(vm);
    range::define(vm);
    record::define(vm);
    set::define(vm);
}
