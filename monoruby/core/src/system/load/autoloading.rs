//! Autoloads that are under way. Until the file has finished, only the thread that loads it sees the constant change:
//! the others still see an autoload, and wait when they read it. So no thread gets a class that is half defined.
//!
//! Lookups know nothing of threads. Instead, each turn begins by putting its thread's view into the constant tables.

use monoruby_vm::{Constant, NativeData, Result, Tracer, Vm};

use super::autoload::{Slot, waiting};
use crate::thread::{ThreadHandle, current};

struct Loading {
    slot: Slot,
    thread: ThreadHandle,
    /// What the other threads see.
    awaited: Constant,
    /// What `thread` sees, while it is another's turn.
    put_aside: Option<Constant>,
}

#[derive(Default)]
struct Loadings(Vec<Loading>);

impl NativeData for Loadings {
    fn trace(&self, tracer: &mut Tracer) {
        for loading in &self.0 {
            tracer.mark(loading.thread);
            tracer.mark(loading.put_aside.and_then(|constant| constant.value).unwrap_or_default());
        }
    }
}

pub fn is_loading(vm: &mut Vm, slot: Slot) -> bool {
    vm.state::<Loadings>().0.iter().any(|loading| loading.slot == slot)
}

/// Runs `load`, which should define these constants. If it fails they wait again, and otherwise lookups go on passing
/// over those that it did not define.
pub fn while_loading<T>(vm: &mut Vm, slots: &[Slot], load: impl FnOnce(&mut Vm) -> Result<T>) -> Result<T> {
    let thread = current(vm);
    for (slot, awaited) in slots.iter().filter_map(|&slot| Some((slot, waiting(slot)?))) {
        vm.state::<Loadings>().0.push(Loading { slot, thread, awaited, put_aside: None });
        vm.put_constant(slot.0, slot.1, Constant { loading: true, ..awaited });
    }
    let outcome = load(vm);
    vm.state::<Loadings>().0.retain(|loading| loading.thread != thread || !slots.contains(&loading.slot));
    for (slot, constant) in slots.iter().filter(|_| outcome.is_err()).filter_map(|&slot| Some((slot, waiting(slot)?))) {
        vm.put_constant(slot.0, slot.1, Constant { loading: false, ..constant });
    }
    outcome
}

/// Makes the constants that are being autoloaded what `thread` should see.
pub(crate) fn show_autoloads_to(vm: &mut Vm, thread: ThreadHandle) {
    let mut loadings = std::mem::take(&mut vm.state::<Loadings>().0);
    for loading in loadings.iter_mut().filter(|it| it.thread != thread && it.put_aside.is_none()) {
        let (module, name) = loading.slot;
        loading.put_aside = module.own_constant(name);
        if loading.put_aside.is_some() {
            vm.put_constant(module, name, loading.awaited);
        }
    }
    loadings.retain_mut(|loading| {
        let Some(own) = loading.put_aside.take_if(|_| loading.thread == thread) else { return true };
        // Another thread may have finished the same file meanwhile.
        let is_unfinished = waiting(loading.slot).is_some();
        if is_unfinished {
            vm.put_constant(loading.slot.0, loading.slot.1, own);
        }
        is_unfinished
    });
    vm.state::<Loadings>().0 = loadings;
}
