//! Monitor, a lock that its owner may take again.

use monoruby_vm::{Allocator, Native, NativeData, Result, Tracer, Value, Vm, library, primitive, ruby_method, sym};

use super::mutex::{self, Mutex};
use super::thread_error;

library!("monitor", define);

struct Monitor {
    lock: Native<Mutex>,
    depth: usize,
}

impl NativeData for Monitor {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.lock);
    }
}

fn define(vm: &mut Vm) -> Result<()> {
    vm.define_class("Monitor", vm.classes.object).data().allocator.set(Allocator::Custom(|vm, class| {
        let lock = Native::new(vm, vm.class_named("Thread::Mutex").unwrap_or(vm.classes.object), Mutex::default());
        Ok(Native::new(vm, class, Monitor { lock, depth: 0 }).value())
    }));
    Ok(())
}

#[ruby_method("Monitor", "mon_locked?")]
fn is_locked(vm: &Vm, this: Native<Monitor>) -> bool {
    mutex::is_locked(vm, this.get(vm).lock)
}

#[ruby_method("Monitor", "mon_owned?")]
fn is_owned(vm: &Vm, this: Native<Monitor>) -> bool {
    mutex::is_owned(vm, this.get(vm).lock)
}

#[ruby_method("Monitor", "mon_check_owner")]
fn check_owner(vm: &mut Vm, this: Native<Monitor>) -> Result<()> {
    if is_owned(vm, this) { Ok(()) } else { Err(thread_error(vm, "current thread not owner")) }
}

#[ruby_method("Monitor", "try_enter")]
fn try_enter(vm: &mut Vm, this: Native<Monitor>) -> bool {
    if mutex::try_lock(vm, this.get(vm).lock) {
        this.get_mut(vm).depth = 0;
    }
    let entered = is_owned(vm, this);
    this.get_mut(vm).depth += usize::from(entered);
    entered
}

#[ruby_method("Monitor", "enter")]
#[primitive("monitor_enter")]
fn enter(vm: &mut Vm, this: Native<Monitor>) -> Result<()> {
    if !is_owned(vm, this) {
        mutex::lock(vm, this.get(vm).lock)?;
        this.get_mut(vm).depth = 0;
    }
    this.get_mut(vm).depth += 1;
    Ok(())
}

#[ruby_method("Monitor", "exit")]
#[primitive("monitor_exit")]
fn exit(vm: &mut Vm, this: Native<Monitor>) -> Result<()> {
    check_owner(vm, this)?;
    this.get_mut(vm).depth -= 1;
    if this.get(vm).depth == 0 {
        mutex::release(vm, this.get(vm).lock)?;
    }
    Ok(())
}

#[ruby_method("Monitor", "wait_for_cond")]
fn wait_for_condition(vm: &mut Vm, this: Native<Monitor>, condition: Value, timeout: Value) -> Result<bool> {
    let Monitor { lock, depth } = *this.get(vm);
    let woken = vm.send(condition, sym!("wait"), &[lock.value(), timeout]);
    this.get_mut(vm).depth = depth;
    woken.map(Value::is_truthy)
}
