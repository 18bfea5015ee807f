//! The state that libraries keep for a VM, one value of each type. Builtins such as `=~` look theirs up on every call.

use std::any::TypeId;
use std::hash::BuildHasher;
use std::ptr::NonNull;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::{NativeData, Tracer, Vm};

const RECENT_COUNT: usize = 64;

pub(crate) struct States {
    /// Each is a Box, freed only with this.
    all: HashMap<TypeId, NonNull<dyn NativeData>>,
    /// Indexed by a hash of the type, which is known at compile time.
    recent: [Option<(TypeId, NonNull<()>)>; RECENT_COUNT],
}

impl Default for States {
    fn default() -> States {
        States { all: HashMap::new(), recent: [None; RECENT_COUNT] }
    }
}

impl States {
    pub fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: they are alive, and a collection cannot start while one is borrowed from the VM.
        self.all.values().for_each(|state| unsafe { state.as_ref() }.trace(tracer));
    }

    #[cold]
    fn find(&mut self, id: TypeId, make: fn() -> Box<dyn NativeData>) -> NonNull<()> {
        self.all.entry(id).or_insert_with(|| Box::leak(make()).into()).cast()
    }
}

impl Drop for States {
    fn drop(&mut self) {
        // SAFETY: each came from a Box, and is not used again.
        self.all.values().for_each(|state| drop(unsafe { Box::from_raw(state.as_ptr()) }));
    }
}

impl Vm {
    /// State that a library keeps for this VM, made on first use. It is a root, and needs no write barrier.
    #[inline]
    pub fn state<T: NativeData + Default>(&mut self) -> &mut T {
        let id = TypeId::of::<T>();
        let index = FixedState::default().hash_one(id) as usize % RECENT_COUNT;
        let state = match self.states.recent[index] {
            Some((known, state)) if known == id => state,
            _ => {
                let state = self.states.find(id, || Box::new(T::default()));
                self.states.recent[index] = Some((id, state));
                state
            }
        };
        // SAFETY: states are kept under their own type, and the borrow of the VM makes this the only view.
        unsafe { state.cast().as_mut() }
    }
}
