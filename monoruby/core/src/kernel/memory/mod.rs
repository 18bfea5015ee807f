//! GC and ObjectSpace.

mod finalizers;
mod weak_maps;

pub(super) use finalizers::copy_finalizers;
pub(crate) use finalizers::run_all_finalizers;
use monoruby_vm::heap::Collection;
use monoruby_vm::{Array, Class, Hash, Keywords, Result, Symbol, Value, Vm, primitive, ruby_method, sym};

use super::array_of;

pub(super) fn define(vm: &mut Vm) {
    vm.define_module("GC");
    vm.define_module("ObjectSpace");
    finalizers::define(vm);
    weak_maps::define(vm);
}

#[ruby_method("GC", "start", singleton)]
#[ruby_method("GC", "garbage_collect")]
#[ruby_method("ObjectSpace", "garbage_collect", module_function)]
fn start(vm: &mut Vm, _this: Value, options: Keywords) -> Result<()> {
    let [full, ..] = options.take(vm, [sym!("full_mark"), sym!("immediate_mark"), sym!("immediate_sweep")])?;
    vm.collect(if full.is_none_or(Value::is_truthy) { Collection::Major } else { Collection::Minor });
    finalizers::run_due(vm)
}

#[ruby_method("GC", "enable", singleton)]
fn enable(vm: &mut Vm, _this: Value) -> bool {
    std::mem::replace(&mut vm.collection_disabled, false)
}

#[ruby_method("GC", "disable", singleton)]
fn disable(vm: &mut Vm, _this: Value) -> bool {
    std::mem::replace(&mut vm.collection_disabled, true)
}

#[ruby_method("GC", "count", singleton)]
fn count(vm: &Vm, _this: Value) -> usize {
    vm.heap.stats().minor_count + vm.heap.stats().major_count
}

#[ruby_method("GC", "total_time", singleton)]
fn total_nanoseconds(vm: &Vm, _this: Value) -> usize {
    vm.heap.stats().total_pause.as_nanos() as usize
}

#[ruby_method("GC", "stat", singleton)]
fn stat(vm: &mut Vm, this: Value, wanted: Option<Value>) -> Result<Value> {
    let stats = vm.heap.stats();
    let figures = [
        ("count", count(vm, this)),
        ("time", stats.total_pause.as_millis() as usize),
        ("minor_gc_count", stats.minor_count),
        ("major_gc_count", stats.major_count),
        ("live_bytes", stats.live_bytes),
        ("committed_bytes", stats.committed_bytes),
        ("total_allocated_bytes", stats.allocated_bytes),
    ];
    let figures = figures.map(|(name, figure)| (Symbol::new(name), Value::fixnum(figure as i64)));
    let wanted = wanted.and_then(Value::non_nil).unwrap_or_else(|| Hash::new(vm).value());
    if let Some(key) = wanted.as_symbol() {
        let found = figures.iter().find(|figure| figure.0 == key);
        return found.map(|figure| figure.1).ok_or_else(|| vm.argument_error(format!("unknown key: {key}")));
    }
    let hash = wanted.as_hash().ok_or_else(|| vm.type_error("non-hash or symbol given"))?;
    vm.check_frozen(hash)?;
    figures.into_iter().try_for_each(|(name, figure)| hash.insert(vm, name.into(), figure).map(drop))?;
    Ok(wanted)
}

/// The heap does not tell objects from their payloads, so only classes and modules can be listed.
#[primitive]
fn object_space_modules(vm: &mut Vm, kind: Class) -> Result<Array> {
    if !kind.inherits(vm.classes.module) {
        return Err(vm.not_implemented_error("ObjectSpace.each_object lists only classes and modules"));
    }
    let is_listed = |module: &Class| {
        vm.is_a(module.value(), kind) && module.data().attached.get().and_then(Value::as_class).is_none()
    };
    array_of(vm, vm.all_modules().filter(is_listed).collect::<Vec<_>>())
}
