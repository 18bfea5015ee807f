//! Global variables.

use std::cell::Cell;

use indexmap::IndexMap;

use crate::{Change, Result, Symbol, Tracer, Value, Vm};

pub type GlobalReader = fn(&mut Vm) -> Result<Value>;
pub type GlobalWriter = fn(&mut Vm, Value) -> Result<()>;

/// Aliases share one of these. Its address never changes, so compiled code uses it directly.
#[repr(C)]
pub struct Global {
    pub value: Cell<Value>,
    pub assigned: Cell<bool>,
    pub hooks: Option<(GlobalReader, Option<GlobalWriter>)>,
}

#[derive(Default)]
pub(crate) struct Globals(IndexMap<Symbol, &'static Global, foldhash::fast::RandomState>);

impl Global {
    fn leak(hooks: Option<(GlobalReader, Option<GlobalWriter>)>) -> &'static Global {
        Box::leak(Box::new(Global { value: Cell::new(Value::NIL), assigned: Cell::new(hooks.is_some()), hooks }))
    }
}

impl Globals {
    pub fn trace(&self, tracer: &mut Tracer) {
        self.0.values().for_each(|global| tracer.mark(global.value.get()));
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

    pub fn global_names(&self) -> Vec<Symbol> {
        self.globals.0.keys().copied().collect()
    }

    pub fn get_global(&mut self, name: Symbol) -> Result<Value> {
        let global = self.global(name);
        if !global.assigned.get() && self.verbose.is_truthy() {
            self.warn(format!("global variable '{name}' not initialized"))?;
        }
        global.hooks.map_or(Ok(global.value.get()), |(reader, _)| reader(self))
    }

    pub fn set_global(&mut self, name: Symbol, value: Value) -> Result<()> {
        let global = self.global(name);
        match global.hooks {
            Some((_, Some(writer))) => writer(self, value),
            Some((_, None)) => Err(self.name_error(format!("{name} is a read-only variable"), name, Value::NIL)),
            None => {
                global.value.set(value);
                global.assigned.set(true);
                Ok(())
            }
        }
    }
}
