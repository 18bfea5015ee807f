//! The `objspace` library: the sizes and references of objects. The dumps are in `startup/deferred/objspace.rb`.

mod allocations;

use monoruby_core::kernel::type_name;
use monoruby_vm::{Array, Class, Result, Value, Visibility, Vm, library, primitive, ruby_method};

library!("objspace", define);

/// These describe CRuby's own structures.
const UNIMPLEMENTED: [&str; 7] = [
    "trace_object_allocations_debug_start",
    "count_imemo_objects",
    "count_symbols",
    "internal_class_of",
    "internal_super_of",
    "reachable_objects_from_root",
    "_dump_shapes",
];

fn define(vm: &mut Vm) -> Result<()> {
    let module = vm.class_named("ObjectSpace").ok_or_else(|| vm.type_error("ObjectSpace is not a module"))?;
    let singleton = vm.metaclass(module);
    UNIMPLEMENTED.into_iter().for_each(|name| vm.define_unimplemented(singleton, name, Visibility::Public));
    allocations::define(vm);
    Ok(())
}

#[ruby_method("ObjectSpace", "memsize_of", module_function)]
fn memory_size(vm: &Vm, _this: Value, value: Value) -> usize {
    vm.memory_size_of(value)
}

#[ruby_method("ObjectSpace", "memsize_of_all", module_function)]
fn total_memory_size(vm: &mut Vm, _this: Value, kind: Option<Class>) -> Result<usize> {
    let objects = vm.all_objects(|vm, object| kind.is_none_or(|kind| vm.is_a(object, kind)))?;
    Ok(objects.iter().map(|object| vm.memory_size_of(object)).sum())
}

#[ruby_method("ObjectSpace", "reachable_objects_from", module_function)]
fn references(vm: &mut Vm, _this: Value, value: Value) -> Result<Option<Array>> {
    value.as_object().map(|object| vm.references_of(object)).transpose()
}

#[primitive]
fn objspace_type(vm: &Vm, value: Value) -> String {
    type_name(vm, value).to_owned()
}

#[primitive]
fn objspace_address(_vm: &Vm, value: Value) -> Option<String> {
    value.is_heap().then(|| format!("{:#x}", value.bits()))
}

#[primitive]
fn objspace_is_frozen(_vm: &Vm, value: Value) -> bool {
    value.is_frozen()
}
