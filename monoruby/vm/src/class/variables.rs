//! Class variables.

use crate::{Class, Result, Symbol, Value, Vm};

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

    fn variable(self, name: Symbol) -> Option<Value> {
        self.data().variables.borrow().get(&name).copied()
    }
}

impl Vm {
    fn class_variable_holder(&mut self, class: Class, name: Symbol) -> Result<Option<Class>> {
        let (mut nearest, mut farthest) = (None, None);
        class.visit_variable_holders(|holder| {
            if holder.variable(name).is_some() {
                (nearest, farthest) = (nearest.or(Some(holder)), Some(holder));
            }
        });
        match (nearest, farthest) {
            (Some(near), Some(far)) if near != far => {
                let (near, far) = (self.describe_class(near), self.describe_class(far));
                Err(self.runtime_error(format!("class variable {name} of {near} is overtaken by {far}")))
            }
            (holder, _) => Ok(holder),
        }
    }

    pub fn has_class_variable(&self, class: Class, name: Symbol) -> bool {
        class.variable_holders().into_iter().any(|holder| holder.variable(name).is_some())
    }

    pub fn get_class_variable(&mut self, class: Class, name: Symbol) -> Result<Value> {
        self.class_variable_holder(class, name)?.and_then(|holder| holder.variable(name)).ok_or_else(|| {
            let message = format!("uninitialized class variable {name} in {}", self.describe_class(class));
            self.name_error(message, name, class.value())
        })
    }

    pub fn set_class_variable(&mut self, class: Class, name: Symbol, value: Value) -> Result<()> {
        let holder = self.class_variable_holder(class, name)?.unwrap_or(class);
        self.check_class_frozen(holder)?;
        holder.data().variables.borrow_mut().insert(name, value);
        self.heap.write_barrier(holder.value().bits() as usize);
        Ok(())
    }
}
