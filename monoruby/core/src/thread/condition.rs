//! ConditionVariable.

use monoruby_vm::{Native, Result, Value, Vm, ruby_method, sym};

use super::wait::{WaitList, Waiter};

/// The lock may be anything that can `sleep`.
#[ruby_method("Thread::ConditionVariable", "wait")]
fn wait(vm: &mut Vm, this: Native<WaitList>, lock: Value, timeout: Option<Value>) -> Result<Value> {
    let waiter = Waiter::current(vm, lock);
    this.get_mut(vm).enlist(waiter);
    let result = vm.send(lock, sym!("sleep"), &[timeout.unwrap_or_default()]);
    this.get_mut(vm).dismiss(waiter);
    result
}

#[ruby_method("Thread::ConditionVariable", "signal")]
fn signal(vm: &mut Vm, this: Native<WaitList>) -> Result<Native<WaitList>> {
    WaitList::wake_one(vm, |vm| this.get_mut(vm)).map(|()| this)
}

#[ruby_method("Thread::ConditionVariable", "broadcast")]
fn broadcast(vm: &mut Vm, this: Native<WaitList>) -> Result<Native<WaitList>> {
    WaitList::wake_all(vm, |vm| this.get_mut(vm)).map(|()| this)
}
