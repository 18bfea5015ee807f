//! `GC.stat` and its like. A slot is the cell of an object, and a page is a block of such cells.

use monoruby_vm::heap::{Census, Collection};
use monoruby_vm::{Hash, OBJECT_CELLS, Result, Symbol, Value, Vm, ruby_method, sym};

use super::collector::History;

type Figure = (&'static str, fn(&mut Vm) -> usize);

const FIGURES: &[Figure] = &[
    ("count", |vm| count(vm, Value::NIL)),
    ("time", |vm| vm.state::<History>().measured.as_millis() as usize),
    ("heap_allocated_pages", |vm| census(vm).blocks),
    ("heap_available_slots", |vm| census(vm).capacity),
    ("heap_live_slots", |vm| census(vm).allocated),
    ("heap_free_slots", |vm| free_slots(census(vm))),
    ("heap_final_slots", super::finalizers::count_due),
    ("heap_marked_slots", |vm| census(vm).old),
    ("heap_eden_pages", |vm| census(vm).blocks),
    ("total_allocated_objects", |vm| vm.heap.cells_ever_allocated(&OBJECT_CELLS)),
    ("total_freed_objects", |vm| vm.heap.cells_ever_allocated(&OBJECT_CELLS) - census(vm).allocated),
    ("minor_gc_count", |vm| vm.heap.stats().minor_count),
    ("major_gc_count", |vm| vm.heap.stats().major_count),
    ("old_objects", |vm| census(vm).old),
    ("live_bytes", |vm| vm.heap.stats().live_bytes),
    ("committed_bytes", |vm| vm.heap.stats().committed_bytes),
    ("total_allocated_bytes", |vm| vm.heap.stats().allocated_bytes),
];

pub(super) fn census(vm: &mut Vm) -> Census {
    vm.heap.census(&OBJECT_CELLS)
}

pub(super) fn free_slots(census: Census) -> usize {
    census.capacity - census.allocated
}

/// The entry that a Symbol names, or all of them in the given Hash or a new one.
fn answer(vm: &mut Vm, wanted: Option<Value>, entries: &[(&str, Value)]) -> Result<Value> {
    let wanted = wanted.and_then(Value::non_nil).unwrap_or_else(|| Hash::new(vm).value());
    if let Some(key) = wanted.as_symbol() {
        let found = entries.iter().find(|entry| entry.0.as_bytes() == key.bytes());
        return found.map(|entry| entry.1).ok_or_else(|| vm.argument_error(format!("unknown key: {key}")));
    }
    let hash = wanted.as_hash().ok_or_else(|| vm.type_error("non-hash or symbol given"))?;
    vm.check_frozen(hash)?;
    entries.iter().try_for_each(|&(name, value)| hash.insert(vm, Symbol::new(name).into(), value).map(drop))?;
    Ok(wanted)
}

#[ruby_method("GC", "count", singleton)]
fn count(vm: &Vm, _this: Value) -> usize {
    vm.heap.stats().minor_count + vm.heap.stats().major_count
}

#[ruby_method("GC", "stat", singleton)]
fn stat(vm: &mut Vm, _this: Value, wanted: Option<Value>) -> Result<Value> {
    let key = wanted.and_then(Value::as_symbol);
    let figures = FIGURES.iter().filter(|figure| key.is_none_or(|key| key.bytes() == figure.0.as_bytes()));
    let entries: Vec<_> = figures.map(|(name, measure)| (*name, Value::fixnum(measure(vm) as i64))).collect();
    answer(vm, wanted, &entries)
}

#[ruby_method("GC", "latest_gc_info", singleton)]
fn latest_collection(vm: &mut Vm, _this: Value, wanted: Option<Value>) -> Result<Value> {
    let latest = vm.state::<History>().latest;
    describe_collection(vm, latest, wanted)
}

/// A collection runs to its end in one pause, so none is ever under way and each sweeps at once.
pub(super) fn describe_collection(
    vm: &mut Vm,
    collection: Option<(Collection, bool)>,
    wanted: Option<Value>,
) -> Result<Value> {
    let reason = |requested, asked: Symbol, due: Symbol| if requested { asked } else { due };
    let major = collection.filter(|it| it.0 == Collection::Major);
    let entries = [
        ("major_by", major.map(|it| reason(it.1, sym!("force"), sym!("oldgen"))).into()),
        ("need_major_by", vm.heap.needs_major_collection().then(|| sym!("oldgen")).into()),
        ("gc_by", collection.map(|it| reason(it.1, sym!("method"), sym!("newobj"))).into()),
        ("have_finalizer", (super::finalizers::count_due(vm) > 0).into()),
        ("immediate_sweep", collection.is_some().into()),
        ("state", sym!("none").into()),
    ];
    answer(vm, wanted, &entries)
}
