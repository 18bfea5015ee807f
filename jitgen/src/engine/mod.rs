//! The JIT as the VM sees it: it decides what to compile, owns the code, and takes it back when it goes wrong.

mod compile;
mod deopt;
mod memory;
mod observer;
mod tiering;
mod unit;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::{Rc, Weak};

use hashbrown::{HashMap, HashSet};
use monoruby_vm::heap::Collection;
use monoruby_vm::{Activation, Change, Code, EntryStub, Env, Jit, LiveFrame, Result, ResumedFrame, Tracer, Value, Vm};

pub use self::compile::optimize;
use self::memory::CodeMemory;
pub use self::observer::*;
use self::tiering::{Account, History};
pub use self::unit::Unit;
use crate::dependencies::Assumption;
use crate::machine::Backend;

#[derive(Clone, Copy)]
pub struct Options {
    /// Calls or loop iterations before compiling. By default that depends on the function's size.
    pub threshold: Option<u32>,
    /// Makes guards fail at seeded points, and allows few registers.
    pub stress: bool,
    /// The most bytes of machine code.
    pub code_limit: usize,
    /// Gives no address to a second function, so that a profiler can name each.
    pub unique_addresses: bool,
}

const SITE_RUN: usize = 32;

type Dependents = Vec<(Weak<Unit>, Assumption)>;

/// No borrow of a field is held while Ruby code runs or the collector may.
pub struct Engine {
    backend: Box<dyn Backend>,
    options: Options,
    observer: Option<Rc<dyn Observer>>,
    entry_stub: EntryStub,
    memory: RefCell<CodeMemory>,
    /// All code that has not been freed, by the number of its first exit.
    units: RefCell<BTreeMap<u32, Rc<Unit>>>,
    /// Those of `units` that wait to be freed.
    invalid: RefCell<Vec<u32>>,
    /// The unit of each run of [`SITE_RUN`] numbers, since every walk of the stack asks.
    site_owners: RefCell<Vec<Weak<Unit>>>,
    histories: RefCell<HashMap<Account, History>>,
    dependents: RefCell<HashMap<Change, Dependents>>,
    /// Frames that were rebuilt for a builtin, by their activation and its unit.
    materialized: RefCell<HashMap<(*const Activation, u32), Vec<ResumedFrame>>>,
    stress_counter: Cell<u64>,
}

impl Engine {
    /// It lives as long as the process, since compiled code holds its address.
    pub fn install(
        vm: &mut Vm,
        backend: Box<dyn Backend>,
        options: Options,
        observer: Option<Rc<dyn Observer>>,
    ) -> std::io::Result<&'static Engine> {
        let stub = backend.entry_stub();
        let mut memory = CodeMemory::new(options.code_limit + stub.len())?;
        let stub = memory.add(&stub).ok_or_else(std::io::Error::last_os_error)?;
        backend.flush_instruction_cache(stub);
        let engine = Box::leak(Box::new(Engine {
            backend,
            options,
            observer,
            // SAFETY: the backend made this code to have that signature.
            entry_stub: unsafe { std::mem::transmute::<*const u8, EntryStub>(stub.as_ptr()) },
            memory: RefCell::new(memory),
            units: RefCell::default(),
            invalid: RefCell::default(),
            site_owners: RefCell::default(),
            histories: RefCell::default(),
            dependents: RefCell::default(),
            materialized: RefCell::default(),
            stress_counter: Cell::new(1),
        }));
        engine.observe(|observer| observer.started(stub));
        vm.install_jit(engine);
        Ok(engine)
    }

    fn observe(&self, event: impl FnOnce(&dyn Observer)) {
        if let Some(observer) = &self.observer {
            event(&**observer);
        }
    }

    fn unit_with_site(&self, site: u32) -> Rc<Unit> {
        self.site_owners.borrow()[site as usize / SITE_RUN].upgrade().expect("code on a stack is not freed")
    }

    /// Frees invalid code that no stack is in. An exit or a loop in progress holds a reference of its own.
    fn free_invalid_code(&self, vm: &Vm) {
        if self.invalid.borrow().is_empty() {
            return;
        }
        let in_use: HashSet<u32> =
            vm.compiled_sites_in_use().map(|site| self.unit_with_site(site).first_site).collect();
        let mut units = self.units.borrow_mut();
        self.invalid.borrow_mut().retain(|first_site| {
            let is_needed = in_use.contains(first_site) || Rc::strong_count(&units[first_site]) > 1;
            if let Some(unit) = (!is_needed).then(|| units.remove(first_site)).flatten() {
                if !self.options.unique_addresses {
                    self.memory.borrow_mut().release(unit.machine_code);
                }
                self.materialized.borrow_mut().retain(|key, _| key.1 != *first_site);
            }
            is_needed
        });
    }
}

impl Jit for Engine {
    fn entry_stub(&self) -> EntryStub {
        self.entry_stub
    }

    fn first_countdown(&self) -> i32 {
        self.step()
    }

    fn method_is_hot(&self, vm: &mut Vm, code: &'static Code) {
        self.on_hot_method(vm, code);
    }

    fn loop_is_hot(&self, vm: &mut Vm, activation: &Activation) -> Result<Option<Value>> {
        self.on_hot_loop(vm, activation)
    }

    fn notice(&self, vm: &mut Vm, change: Change) {
        if change == Change::TracingBegan {
            let units: Vec<_> = self.units.borrow().values().cloned().collect();
            return units.iter().for_each(|unit| self.discard(vm, unit, Cause::Tracing));
        }
        let Some(mut dependents) = self.dependents.borrow_mut().remove(&change) else { return };
        dependents.retain(|(unit, assumption)| {
            let Some(unit) = unit.upgrade().filter(|unit| unit.is_valid()) else { return false };
            if !assumption.survives(vm) {
                self.discard(vm, &unit, Cause::Broken(*assumption));
            }
            unit.is_valid()
        });
        self.dependents.borrow_mut().insert(change, dependents);
    }

    fn visit_frames(&self, activation: *const Activation, visit: &mut dyn FnMut(LiveFrame) -> ControlFlow<()>) {
        let _ = self.frames_of(activation, visit);
    }

    fn program_env(&self, activation: *const Activation) -> Option<Env> {
        self.program_env_of(activation)
    }

    fn materialize(&self, vm: &mut Vm, frame: LiveFrame) -> Env {
        self.materialize_frame(vm, frame)
    }

    #[cfg(feature = "profile")]
    fn method_cache_missed(&self, vm: &Vm, site: &'static monoruby_vm::Site) {
        self.observe(|observer| observer.method_cache_missed(vm, site));
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.units.borrow().values().flat_map(|unit| &unit.constants).for_each(|&value| tracer.mark(value));
        self.materialized.borrow().values().flatten().for_each(|frame| tracer.mark_env(frame.env));
    }

    fn after_collection(&self, vm: &Vm, _collection: Collection) {
        self.free_invalid_code(vm);
    }
}
