//! GC and ObjectSpace.

mod collector;
mod finalizers;
mod objects;
mod statistics;
mod weak_maps;

pub(super) use finalizers::copy_finalizers;
pub(crate) use finalizers::run_all_finalizers;
use monoruby_vm::Vm;
pub use objects::type_name;

pub(super) fn define(vm: &mut Vm) {
    vm.define_module("ObjectSpace");
    collector::define(vm);
    finalizers::define(vm);
    weak_maps::define(vm);
}
