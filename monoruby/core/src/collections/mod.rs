//! Array, Hash, Range and the other collections.

pub(crate) mod array;
mod enumerator;
mod hash;
pub(crate) mod range;
mod record;
mod set;
mod shared;

pub(crate) use hash::locked;
use monoruby_vm::Vm;
pub(crate) use record::record_members;
pub(crate) use set::set_table_of;

pub(crate) fn define(vm: &mut Vm) {
    enumerator::define(vm);
    range::define(vm);
    record::define(vm);
    set::define(vm);
}
