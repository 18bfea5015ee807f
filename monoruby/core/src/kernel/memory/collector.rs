//! Steering the collector, and remembering what it did.

use std::time::Duration;

use monoruby_vm::heap::Collection;
use monoruby_vm::{
    Array, Hash, Keywords, NativeData, RString, Result, Tracer, Value, Visibility, Vm, primitive, ruby_method, sym,
};

use super::finalizers;

/// Objects never move, so most of these are as in a CRuby that cannot compact. The rest describe CRuby's own heap.
const UNIMPLEMENTED: [&str; 7] = [
    "compact",
    "auto_compact",
    "auto_compact=",
    "latest_compact_info",
    "verify_compaction_references",
    "stat_heap",
    "verify_internal_consistency",
];

#[derive(Default)]
pub(super) struct History {
    /// The latest collection's kind, and whether `GC.start` asked for it.
    pub latest: Option<(Collection, bool)>,
    is_requested: bool,
    /// The heap's total pause when the latest collection ended.
    pause_so_far: Duration,
    /// The pauses that fell while `measure_total_time` was on.
    pub measured: Duration,
    skips_measuring: bool,
    stress: Option<Value>,
    is_profiling: bool,
    profile: Vec<Sample>,
}

/// One collection, for `GC::Profiler`.
#[derive(Clone, Copy)]
struct Sample {
    cause: (Collection, bool),
    pause: Duration,
    /// The processor time that the process had used.
    at: Duration,
    live_bytes: usize,
    committed_bytes: usize,
    slots: usize,
}

impl NativeData for History {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.stress);
    }
}

pub(super) fn define(vm: &mut Vm) {
    let module = vm.define_module("GC");
    let singleton = vm.metaclass(module);
    UNIMPLEMENTED.into_iter().for_each(|name| vm.define_unimplemented(singleton, name, Visibility::Public));
    vm.after_collection = record;
}

fn record(vm: &mut Vm, kind: Collection) {
    let stats = vm.heap.stats().clone();
    let history = vm.state::<History>();
    let pause = stats.total_pause - std::mem::replace(&mut history.pause_so_far, stats.total_pause);
    let cause = (kind, std::mem::take(&mut history.is_requested));
    history.latest = Some(cause);
    if !history.skips_measuring {
        history.measured += pause;
    }
    if history.is_profiling {
        let (at, slots) = (processor_time().saturating_sub(pause), super::statistics::census(vm).capacity);
        let (live_bytes, committed_bytes) = (stats.live_bytes, stats.committed_bytes);
        vm.state::<History>().profile.push(Sample { cause, pause, at, live_bytes, committed_bytes, slots });
    }
}

fn processor_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[ruby_method("GC", "start", singleton)]
#[ruby_method("GC", "garbage_collect")]
#[ruby_method("ObjectSpace", "garbage_collect", module_function)]
fn start(vm: &mut Vm, _this: Value, options: Keywords) -> Result<()> {
    let [full, ..] = options.take(vm, [sym!("full_mark"), sym!("immediate_mark"), sym!("immediate_sweep")])?;
    vm.state::<History>().is_requested = true;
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

#[ruby_method("GC", "stress", singleton)]
fn stress(vm: &mut Vm, _this: Value) -> Value {
    vm.state::<History>().stress.unwrap_or(Value::FALSE)
}

/// In an Integer, the lowest bit asks for minor collections.
#[ruby_method("GC", "stress=", singleton)]
fn set_stress(vm: &mut Vm, _this: Value, mode: Value) -> Value {
    let kind = if mode.as_fixnum().is_some_and(|bits| bits & 1 == 1) { Collection::Minor } else { Collection::Major };
    vm.heap.collect_before_every_cell(mode.is_truthy().then_some(kind));
    *vm.state::<History>().stress.insert(mode)
}

#[ruby_method("GC", "measure_total_time", singleton)]
fn measures_time(vm: &mut Vm, _this: Value) -> bool {
    !vm.state::<History>().skips_measuring
}

#[ruby_method("GC", "measure_total_time=", singleton)]
fn set_measures_time(vm: &mut Vm, _this: Value, flag: Value) -> Value {
    vm.state::<History>().skips_measuring = !flag.is_truthy();
    flag
}

#[ruby_method("GC", "total_time", singleton)]
fn total_nanoseconds(vm: &mut Vm, _this: Value) -> usize {
    vm.state::<History>().measured.as_nanos() as usize
}

#[ruby_method("GC", "config", singleton)]
fn config(vm: &mut Vm, _this: Value, changes: Option<Value>) -> Result<Hash> {
    let (full_marks, implementation) = (sym!("rgengc_allow_full_mark").into(), sym!("implementation").into());
    if let Some(changes) = changes.and_then(Value::non_nil) {
        let changes = changes.as_hash().ok_or_else(|| vm.argument_error("ArgumentError"))?;
        if changes.get(vm, implementation)?.is_some() {
            return Err(vm.argument_error("Attempting to set read-only key \"Implementation\""));
        }
        if let Some(allowed) = changes.get(vm, full_marks)? {
            vm.major_collection_disabled = !allowed.is_truthy();
        }
    }
    let (settings, name) = (Hash::new(vm), RString::new(vm, "monoruby"));
    settings.insert(vm, full_marks, (!vm.major_collection_disabled).into())?;
    settings.insert(vm, implementation, name.value().freeze())?;
    Ok(settings)
}

/// Whether `GC::Profiler` records, after any change.
#[primitive]
fn gc_profiling(vm: &mut Vm, change: Option<bool>) -> bool {
    let history = vm.state::<History>();
    history.is_profiling = change.unwrap_or(history.is_profiling);
    history.is_profiling
}

#[primitive]
fn gc_clear_profile(vm: &mut Vm) {
    vm.state::<History>().profile.clear();
}

/// For each collection, `[flags, seconds, seconds before it, bytes in use, all bytes, slots]`.
#[primitive]
fn gc_profile(vm: &mut Vm) -> Result<Array> {
    let rows = Array::new(vm);
    for sample in vm.state::<History>().profile.clone() {
        let flags = super::statistics::describe_collection(vm, Some(sample.cause), None)?;
        let (pause, at) = (vm.float(sample.pause.as_secs_f64()), vm.float(sample.at.as_secs_f64()));
        let [live, all, slots] =
            [sample.live_bytes, sample.committed_bytes, sample.slots].map(|it| Value::fixnum(it as i64));
        let row = Array::of(vm, [flags, pause, at, live, all, slots]);
        rows.push(vm, row.value())?;
    }
    Ok(rows)
}
