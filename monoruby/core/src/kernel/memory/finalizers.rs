//! `ObjectSpace.define_finalizer`. The finalizers of dead objects run at the first poll after their collection, and
//! all that are left run at exit.

use std::collections::BTreeMap;

use monoruby_vm::{Array, Block, NativeData, Result, Tracer, Value, Vm, ruby_method, sym};

use crate::kernel::object::object_id;

#[derive(Default)]
struct Finalizers {
    /// By object id: the object, which is held weakly, and what to call.
    waiting: BTreeMap<i64, (Value, Array)>,
    due: Vec<(i64, Array)>,
    /// One finalizer never interrupts another.
    running: bool,
}

impl NativeData for Finalizers {
    fn trace(&self, tracer: &mut Tracer) {
        self.waiting.values().for_each(|entry| tracer.mark(entry.1));
        self.due.iter().for_each(|entry| tracer.mark(entry.1));
    }
}

pub(super) fn define(vm: &mut Vm) {
    vm.add_weak_sweeper(make_due);
}

fn make_due(vm: &mut Vm, is_live: &dyn Fn(Value) -> bool) {
    let Finalizers { waiting, due, .. } = vm.state();
    due.extend(waiting.extract_if(.., |_, entry| !is_live(entry.0)).map(|(id, entry)| (id, entry.1)));
    if !due.is_empty() {
        vm.at_next_poll(run_due);
    }
}

pub(super) fn count_due(vm: &mut Vm) -> usize {
    vm.state::<Finalizers>().due.len()
}

pub(super) fn run_due(vm: &mut Vm) -> Result<()> {
    if !vm.booted {
        // A library is half defined.
        vm.at_next_poll(run_due);
        return Ok(());
    }
    if std::mem::replace(&mut vm.state::<Finalizers>().running, true) {
        return Ok(());
    }
    let error_info = vm.error_info;
    let outcome = call_due(vm);
    (vm.state::<Finalizers>().running, vm.error_info) = (false, error_info);
    outcome
}

/// An exception in a finalizer only warns.
fn call_due(vm: &mut Vm) -> Result<()> {
    while let Some((id, finalizers)) = vm.state::<Finalizers>().due.pop() {
        for finalizer in finalizers.iter() {
            let Err(raised) = vm.send(finalizer, sym!("call"), &[Value::fixnum(id)]) else { continue };
            let error = vm.rescue(raised, vm.classes.exception)?;
            if !vm.verbose.is_nil() {
                let report = vm.send(error, sym!("full_message"), &[])?;
                let (finalizer, report) = (vm.inspect(finalizer)?, vm.to_s(report)?.to_string_lossy());
                vm.warn(format!("Exception in finalizer {finalizer}\n{}", report.trim_end()))?;
            }
        }
    }
    Ok(())
}

pub(crate) fn run_all_finalizers(vm: &mut Vm) -> Result<()> {
    vm.state::<Finalizers>().running = true;
    loop {
        make_due(vm, &|_| false);
        if vm.state::<Finalizers>().due.is_empty() {
            return Ok(());
        }
        call_due(vm)?;
    }
}

#[ruby_method("ObjectSpace", "define_finalizer", module_function)]
fn add(vm: &mut Vm, _this: Value, object: Value, finalizer: Option<Value>, block: Option<Block>) -> Result<Array> {
    if !object.is_heap() {
        return Err(vm.argument_error(format!("cannot define finalizer for {}", vm.class_name_of(object))));
    }
    vm.check_frozen(object)?;
    let finalizer = finalizer.or(block.map(|block| block.to_proc().value()));
    let finalizer = finalizer.ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))?;
    if !vm.responds_to(finalizer, sym!("call"), true)? {
        let class = vm.class_name_of(finalizer);
        return Err(vm.argument_error(format!("wrong type argument {class} (should be callable)")));
    }
    let receiver = finalizer.as_proc().map(|it| it.receiver()).or(finalizer.as_bound_method().map(|it| it.receiver()));
    if receiver.unwrap_or(finalizer) == object {
        vm.warn("finalizer references object to be finalized")?;
    }
    let (id, empty) = (object_id(vm, object), Array::new(vm));
    let finalizers = vm.state::<Finalizers>().waiting.entry(id).or_insert((object, empty)).1;
    for known in finalizers.iter() {
        if vm.is_equal(known, finalizer)? {
            return Ok(Array::of(vm, [Value::fixnum(0), known]));
        }
    }
    finalizers.push(vm, finalizer).map(|()| Array::of(vm, [Value::fixnum(0), finalizer]))
}

/// `dup` and `clone` give the copy the original's finalizers.
pub(in crate::kernel) fn copy_finalizers(vm: &mut Vm, original: Value, copy: Value) -> Result<()> {
    if vm.state::<Finalizers>().waiting.is_empty() {
        return Ok(());
    }
    let id = object_id(vm, original);
    if let Some(&(_, finalizers)) = vm.state::<Finalizers>().waiting.get(&id) {
        let (id, finalizers) = (object_id(vm, copy), finalizers.copy_range(vm, 0..finalizers.len())?);
        vm.state::<Finalizers>().waiting.insert(id, (copy, finalizers));
    }
    Ok(())
}

#[ruby_method("ObjectSpace", "undefine_finalizer", module_function)]
fn remove(vm: &mut Vm, _this: Value, object: Value) -> Result<Value> {
    vm.check_frozen(object)?;
    let id = object_id(vm, object);
    vm.state::<Finalizers>().waiting.remove(&id);
    Ok(object)
}
