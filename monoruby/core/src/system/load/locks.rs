//! One thread at a time loads a feature or autoloads a constant. The others wait for it.

use std::collections::HashMap;
use std::hash::Hash;

use monoruby_vm::{NativeData, Result, Tracer, Vm};

use crate::thread::{Sleep, ThreadHandle, current, is_alive, park, wake};

pub trait Key: Clone + Eq + Hash + 'static {}

impl<T: Clone + Eq + Hash + 'static> Key for T {}

struct Lock {
    holder: ThreadHandle,
    waiters: Vec<ThreadHandle>,
}

struct Locks<K>(HashMap<K, Lock>);

impl<K> Default for Locks<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Key> NativeData for Locks<K> {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.values().flat_map(|lock| lock.waiters.iter().chain([&lock.holder])).for_each(|&it| tracer.mark(it));
    }
}

pub fn keys<K: Key>(vm: &mut Vm) -> impl Iterator<Item = &K> {
    vm.state::<Locks<K>>().0.keys()
}

/// A thread that `fork` left behind holds nothing.
fn holder<K: Key>(vm: &mut Vm, key: &K) -> Option<ThreadHandle> {
    vm.state::<Locks<K>>().0.get(key).map(|lock| lock.holder).filter(|&thread| is_alive(vm, thread))
}

pub fn is_held_here<K: Key>(vm: &mut Vm, key: &K) -> bool {
    holder(vm, key) == Some(current(vm))
}

/// Runs `work` once no other thread holds the key. Gives `None` if this thread holds it already.
pub fn exclusively<K: Key, T>(vm: &mut Vm, key: &K, work: impl FnOnce(&mut Vm) -> Result<T>) -> Result<Option<T>> {
    let thread = current(vm);
    while let Some(holder) = holder(vm, key) {
        if holder == thread {
            return Ok(None);
        }
        waiters(vm, key, |waiters| waiters.push(thread));
        let slept = park(vm, Sleep { needs_a_thread: true, ..Sleep::default() });
        waiters(vm, key, |waiters| waiters.retain(|&waiter| waiter != thread));
        slept?;
    }
    vm.state::<Locks<K>>().0.insert(key.clone(), Lock { holder: thread, waiters: Vec::new() });
    let outcome = work(vm);
    let lock = vm.state::<Locks<K>>().0.remove(key);
    lock.into_iter().flat_map(|lock| lock.waiters).for_each(|waiter| wake(vm, waiter));
    outcome.map(Some)
}

fn waiters<K: Key>(vm: &mut Vm, key: &K, change: impl FnOnce(&mut Vec<ThreadHandle>)) {
    if let Some(lock) = vm.state::<Locks<K>>().0.get_mut(key) {
        change(&mut lock.waiters);
    }
}
