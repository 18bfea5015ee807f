//! Counts calls from compiled code into Rust, with a probe before each.

use std::cell::RefCell;

use indexmap::IndexMap;
use jitgen::{Probe, RustCallee};
use monoruby_vm::bytecode::Callee;
use monoruby_vm::{ShapeId, Value, Vm};

use crate::place::Place;
use crate::words;

#[derive(Default)]
pub struct Calls(Vec<&'static Counter>);

struct Counter {
    place: Place,
    callee: RustCallee,
    /// The name of what was reached and how often, by the receiver's shape.
    reached: RefCell<IndexMap<ShapeId, (String, u64)>>,
}

pub struct CallCount {
    pub place: Place,
    pub callee: String,
    /// If the compiler could not specialise the site, what it does instead.
    pub generic: Option<String>,
    pub count: u64,
}

impl Calls {
    pub fn probe(&mut self, place: Place, callee: RustCallee) -> Probe {
        // Compiled code holds its address.
        let counter: &Counter = Box::leak(Box::new(Counter { place, callee, reached: RefCell::default() }));
        self.0.push(counter);
        Probe { function: count, argument: std::ptr::from_ref(counter) as usize }
    }

    pub fn counts(&self) -> Vec<CallCount> {
        let counts_of = |counter: &&Counter| {
            let (place, reached) = (counter.place, counter.reached.borrow().clone());
            let generic = generic_work(counter.callee);
            reached.into_values().map(move |(callee, count)| CallCount {
                place,
                callee,
                generic: generic.clone(),
                count,
            })
        };
        self.0.iter().flat_map(counts_of).collect()
    }
}

/// # Safety
/// `counter` is the address of a [`Counter`].
unsafe extern "C" fn count(vm: &mut Vm, counter: usize, receiver: Value) {
    // SAFETY: as above, and counters are never freed.
    let Counter { callee, reached, .. } = unsafe { &*(counter as *const Counter) };
    reached.borrow_mut().entry(receiver.shape()).or_insert_with(|| (reached_by(vm, *callee, receiver), 0)).1 += 1;
}

fn reached_by(vm: &mut Vm, callee: RustCallee, receiver: Value) -> String {
    match callee {
        RustCallee::Dispatch(site) if !matches!(site.call().callee, Callee::Primitive(_)) => {
            let method = vm.find_method_for_site(site, vm.class_of(receiver));
            format!("{} (generic call)", method.map_or_else(|| words::called_name(site), words::method_name))
        }
        _ => callee_name(callee),
    }
}

/// What is known of a callee before it is called.
pub fn callee_name(callee: RustCallee) -> String {
    match callee {
        // Primitives, which the compiler and the builtins call, are in no method table.
        RustCallee::Method(method) if method.owner.own_method(method.name).is_none() => {
            format!("(runtime) {}", method.name)
        }
        RustCallee::Method(method) => words::method_name(method),
        RustCallee::Dispatch(site) => words::called_name(site),
        RustCallee::Routine(name) => format!("(runtime) {name}"),
    }
}

fn generic_work(callee: RustCallee) -> Option<String> {
    match callee {
        RustCallee::Dispatch(site) => {
            let why = if site.megamorphic.get() { ": its receivers are of too many classes" } else { "" };
            Some(format!("generic call of {}{why}", words::called_name(site)))
        }
        RustCallee::Routine("get_ivar" | "set_ivar") => Some("instance variable is looked up each time".into()),
        RustCallee::Routine("access_name") => Some("constant or global is looked up each time".into()),
        RustCallee::Routine("array_to_expand") => Some("value is converted with to_ary each time".into()),
        _ => None,
    }
}
