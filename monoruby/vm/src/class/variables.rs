//! Class variables.

use crate::{Array, Change, Class, Result, Symbol, Value, Vm};

impl Class {
    /// The modules whose class variables this one sees, nearest first.
    pub fn variable_holders(self) -> Vec<Class> {
        let mut holders = Vec::new();
        self.visit_variable_holders(|holder| holders.push(holder));
        holders
    }

    fn visit_variable_holders(self, mut visit: impl FnMut(Class)) {
        let owner = self.data().attached.get().and_then(Value::as_class);
        if owner.is_some() {
            visit(self);
        }
        owner
            .unwrap_or(self)
            .lineage()
            .for_each(|class| class.data().chain.borrow().iter().copied().for_each(&mut visit));
    }

    fn variable(self, name: Symbol) -> Option<Array> {
        self.data().variables.borrow().get(&name).copied()
    }

    /// The nearest and the farthest of its holders that have the variable.
    fn holders_of(self, name: Symbol) -> Option<(Class, Class)> {
        let mut found: Option<(Class, Class)> = None;
        self.visit_variable_holders(|holder| {
            if holder.variable(name).is_some() {
                found = Some((found.map_or(holder, |it| it.0), holder));
            }
        });
        found
    }

    /// The module that has the class variable, and its cell, if using it from here raises nothing.
    pub fn variable_cell(self, name: Symbol) -> Option<(Class, Array)> {
        let (holder, _) = self.holders_of(name).filter(|(near, far)| near == far)?;
        Some((holder, holder.variable(name)?))
    }
}

impl Vm {
    fn class_variable_holder(&mut self, class: Class, name: Symbol) -> Result<Option<Class>> {
        match class.holders_of(name) {
            Some((near, far)) if near != far => {
                let (near, far) = (self.describe_class(near), self.describe_class(far));
                Err(self.runtime_error(format!("class variable {name} of {near} is overtaken by {far}")))
            }
            found => Ok(found.map(|it| it.0)),
        }
    }

    pub fn has_class_variable(&self, class: Class, name: Symbol) -> bool {
        class.variable_holders().into_iter().any(|holder| holder.variable(name).is_some())
    }

    pub fn get_class_variable(&mut self, class: Class, name: Symbol) -> Result<Value> {
        self.class_variable_holder(class, name)?.and_then(|holder| holder.variable(name)?.get(0)).ok_or_else(|| {
            let message = format!("uninitialized class variable {name} in {}", self.describe_class(class));
            self.name_error(message, name, class.value())
        })
    }

    pub fn set_class_variable(&mut self, class: Class, name: Symbol, value: Value) -> Result<()> {
        let holder = self.class_variable_holder(class, name)?.unwrap_or(class);
        self.check_class_frozen(holder)?;
        match holder.variable(name) {
            Some(cell) => cell.set(self, 0, value),
            None => {
                self.add_class_variable(holder, name, value);
                Ok(())
            }
        }
    }

    /// Gives `holder` itself the variable, whatever it inherits.
    pub fn add_class_variable(&mut self, holder: Class, name: Symbol, value: Value) {
        let cell = Array::of(self, [value]);
        holder.data().variables.borrow_mut().insert(name, cell);
        self.heap.write_barrier(holder.value().bits() as usize);
        self.notify_jit(Change::ClassVariable(name));
    }

    pub fn remove_class_variable(&mut self, holder: Class, name: Symbol) -> Option<Value> {
        let cell = holder.data().variables.borrow_mut().shift_remove(&name)?;
        self.notify_jit(Change::ClassVariable(name));
        cell.get(0)
    }
}
