//! One thread at a time loads a feature or autoloads a constant. The others wait for it.

use std::collections::HashMap;
use std::hash::Hash;

use monoruby_vm::{NativeData, Result, Tracer, Value, Vm, sym};

/// For each key, the thread that works on it and the Mutex that this thread holds meanwhile.
struct Locks<Key>(HashMap<Key, (Value, Value)>);

impl<Key> Default for Locks<Key> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<Key: 'static> NativeData for Locks<Key> {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.values().flat_map(|&(thread, mutex)| [thread, mutex]).for_each(|value| tracer.mark(value));
    }
}

pub trait Key: Clone + Eq + Hash + 'static {}

impl<T: Clone + Eq + Hash + 'static> Key for T {}

fn thread_class(vm: &mut Vm) -> Result<Value> {
    vm.get_scoped_constant(vm.classes.object.value(), sym!("Thread"))
}

pub fn current_thread(vm: &mut Vm) -> Result<Value> {
    let class = thread_class(vm)?;
    vm.send(class, sym!("current"), &[])
}

pub fn is_held_here<K: Key>(vm: &mut Vm, key: &K) -> Result<bool> {
    let holder = vm.state::<Locks<K>>().0.get(key).copied();
    holder.map_or(Ok(false), |(thread, _)| Ok(thread == current_thread(vm)?))
}

/// Runs `work` once no other thread holds the key. Gives `None` if this thread holds it already.
pub fn exclusively<K: Key, T>(vm: &mut Vm, key: &K, work: impl FnOnce(&mut Vm) -> Result<T>) -> Result<Option<T>> {
    let (thread, class) = (current_thread(vm)?, thread_class(vm)?);
    let class = vm.get_scoped_constant(class, sym!("Mutex"))?;
    let mutex = vm.send(class, sym!("new"), &[])?;
    vm.send(mutex, sym!("lock"), &[])?;
    let claim = |vm: &mut Vm| {
        loop {
            let (holder, held) = *vm.state::<Locks<K>>().0.entry(key.clone()).or_insert((thread, mutex));
            if holder == thread {
                return (held == mutex).then(|| work(vm)).transpose();
            }
            vm.send(held, sym!("lock"), &[])?;
            // A thread that `fork` left behind never takes its own entry out.
            release(vm, key, held)?;
        }
    };
    vm.ensure(claim, |vm| release(vm, key, mutex))
}

fn release<K: Key>(vm: &mut Vm, key: &K, mutex: Value) -> Result<()> {
    let locks = &mut vm.state::<Locks<K>>().0;
    if locks.get(key).is_some_and(|lock| lock.1 == mutex) {
        locks.remove(key);
    }
    vm.send(mutex, sym!("unlock"), &[]).map(drop)
}
