//! Global variables.

use std::cell::Cell;

use indexmap::IndexMap;

use crate::{Array, Change, Result, Symbol, Tracer, Value, Vm, sym};

pub type GlobalReader = fn(&mut Vm) -> Result<Value>;
pub type GlobalWriter = fn(&mut Vm, Value) -> Result<()>;

/// Aliases share one of these. Its address never changes, so compiled code uses it directly.
#[repr(C)]
pub struct Global {
    pub value: Cell<Value>,
    /// False also while it is traced, which keeps it off every fast path.
    pub assigned: Cell<bool>,
    /// The commands of `trace_var`, newest first, and whether it has been assigned.
    trace: Cell<Option<(Array, bool)>>,
    pub hooks: Option<(GlobalReader, Option<GlobalWriter>)>,
}

#[derive(Default)]
pub(crate) struct Globals(IndexMap<Symbol, &'static Global, foldhash::fast::RandomState>);

impl Global {
    fn leak(hooks: Option<(GlobalReader, Option<GlobalWriter>)>) -> &'static Global {
        let (value, assigned) = (Cell::new(Value::NIL), Cell::new(hooks.is_some()));
        Box::leak(Box::new(Global { value, assigned, trace: Cell::new(None), hooks }))
    }

    pub fn is_defined(&self) -> bool {
        self.trace.get().map_or(self.assigned.get(), |(_, assigned)| assigned)
    }

    pub fn tracers(&self) -> Option<Array> {
        self.trace.get().map(|(tracers, _)| tracers)
    }
}

impl Globals {
    pub fn trace(&self, tracer: &mut Tracer) {
        for global in self.0.values() {
            tracer.mark(global.value.get());
            tracer.mark(global.tracers());
        }
    }
}

impl Vm {
    pub fn global(&mut self, name: Symbol) -> &'static Global {
        self.globals.0.entry(name).or_insert_with(|| Global::leak(None))
    }

    /// Defines a special variable. Without a writer it is read-only.
    pub fn define_global(&mut self, name: &str, reader: GlobalReader, writer: Option<GlobalWriter>) {
        self.bind_global(Symbol::new(name), Global::leak(Some((reader, writer))));
    }

    pub fn alias_global(&mut self, new_name: Symbol, old_name: Symbol) {
        let global = self.global(old_name);
        self.bind_global(new_name, global);
    }

    fn bind_global(&mut self, name: Symbol, global: &'static Global) {
        if self.globals.0.insert(name, global).is_some() {
            self.reset_sites(name);
            self.notify_jit(Change::Global(name));
        }
    }

    /// Has each of `tracers`, a String or something to call, run after every assignment. The Array must not change.
    pub fn set_global_tracers(&mut self, name: Symbol, tracers: Array) {
        let global = self.global(name);
        let assigned = global.is_defined();
        global.trace.set((!tracers.is_empty()).then_some((tracers, assigned)));
        global.assigned.set(assigned && tracers.is_empty());
        let aliases = self.globals.0.iter().filter(|entry| std::ptr::eq(*entry.1, global));
        for name in aliases.map(|entry| *entry.0).collect::<Vec<_>>() {
            self.bind_global(name, global);
        }
    }

    /// An assignment that a tracer makes to its own variable is not traced.
    #[cold]
    fn run_tracers(&mut self, tracers: Array, value: Value) -> Result<()> {
        let run = |vm: &mut Vm, command: Value| match command.as_string() {
            Some(_) => {
                let binding = vm.get_scoped_constant(vm.classes.object.value(), sym!("TOPLEVEL_BINDING"))?;
                vm.send(binding, sym!("eval"), &[command])
            }
            None => vm.send(command, sym!("call"), &[value]),
        };
        let run_all = |vm: &mut Vm| tracers.iter().try_for_each(|command| run(vm, command).map(drop));
        self.guard_recursion(sym!("trace_var"), tracers.value(), Value::NIL, run_all).map(drop)
    }

    pub fn global_names(&self) -> Vec<Symbol> {
        self.globals.0.keys().copied().collect()
    }

    pub fn get_global(&mut self, name: Symbol) -> Result<Value> {
        let global = self.global(name);
        if !global.is_defined() && self.verbose.is_truthy() {
            self.warn(format!("global variable '{name}' not initialized"))?;
        }
        global.hooks.map_or(Ok(global.value.get()), |(reader, _)| reader(self))
    }

    pub fn set_global(&mut self, name: Symbol, value: Value) -> Result<()> {
        let global = self.global(name);
        match global.hooks {
            Some((_, Some(writer))) => writer(self, value)?,
            Some((_, None)) => {
                return Err(self.name_error(format!("{name} is a read-only variable"), name, Value::NIL));
            }
            None => global.value.set(value),
        }
        let Some(tracers) = global.tracers() else {
            global.assigned.set(true);
            return Ok(());
        };
        global.trace.set(Some((tracers, true)));
        self.run_tracers(tracers, value)
    }
}
