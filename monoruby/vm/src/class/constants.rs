//! Constants and their lookup.

use crate::{Change, Class, Code, Encoding, LexicalScope, Raised, Result, Symbol, Value, Vm, sym};

#[derive(Clone, Copy, Default)]
pub struct Constant {
    /// `None` while it waits to be autoloaded.
    pub value: Option<Value>,
    /// Its autoload has begun, so it counts as missing until it gets a value.
    pub loading: bool,
    pub private: bool,
    pub deprecated: bool,
    /// The file and line that defined it.
    pub location: Option<(&'static str, i32)>,
}

/// A constant, with the module that holds it.
type Found = (Class, Constant);

impl Class {
    pub fn own_constant(self, name: Symbol) -> Option<Constant> {
        self.data().constants.borrow().get(&name).copied()
    }

    pub fn constant_names(self) -> Vec<Symbol> {
        self.data().constants.borrow().keys().copied().collect()
    }

    pub fn find_own_constant(self, name: Symbol) -> Option<Found> {
        Some((self, self.own_constant(name).filter(|it| it.value.is_some() || !it.loading)?))
    }

    /// The class's own constant comes before those of prepended modules.
    pub fn find_constant(self, name: Symbol) -> Option<Found> {
        self.find_own_constant(name).or_else(|| self.find_in_ancestors(|module| module.find_own_constant(name)))
    }
}

impl Constant {
    /// The value, if reading it has no other effect and so may be cached.
    pub fn plain_value(self) -> Option<Value> {
        self.value.filter(|_| !self.deprecated)
    }
}

impl Vm {
    /// Where a bare `Name` leads. Loads nothing.
    pub fn find_lexical_constant(&self, scope: &'static LexicalScope, name: Symbol) -> Option<Found> {
        let module = scope.module;
        (scope.constant_holders().find_map(|module| module.find_own_constant(name)))
            .or_else(|| module.find_constant(name))
            .or_else(|| module.is_module().then(|| self.classes.object.find_constant(name))?)
    }

    /// Where `scope::Name` leads. Loads nothing.
    pub fn find_scoped_constant(&self, scope: Class, name: Symbol) -> Option<Found> {
        let object = self.classes.object;
        scope.find_constant(name).filter(|found| found.0 != object || scope == object)
    }

    /// The value of what `find` finds, after autoloading it if need be.
    pub fn load_constant(&mut self, name: Symbol, find: impl Fn(&Vm) -> Option<Found>) -> Result<Option<Value>> {
        let mut found = find(self);
        if let Some((holder, Constant { value: None, .. })) = found {
            self.call_primitive(sym!("autoload_constant"), &[holder.value(), name.into()])?;
            found = find(self);
        }
        if let Some((holder, Constant { deprecated: true, .. })) = found {
            self.warn_of_deprecated_constant(holder, name)?;
        }
        Ok(found.and_then(|found| found.1.value))
    }

    pub fn warn_of_deprecated_constant(&mut self, holder: Class, name: Symbol) -> Result<()> {
        let holder = if holder == self.classes.object { String::new() } else { self.describe_class(holder) };
        self.warn_of_deprecation(format!("constant {holder}::{name} is deprecated"))
    }

    pub fn get_lexical_constant(&mut self, code: &'static Code, name: Symbol) -> Result<Value> {
        match self.load_constant(name, |vm| vm.find_lexical_constant(code.scope, name))? {
            Some(value) => Ok(value),
            None => self.missing_constant(code.scope.module, name),
        }
    }

    pub fn get_scoped_constant(&mut self, scope: Value, name: Symbol) -> Result<Value> {
        let scope = self.constant_scope(scope)?;
        if let Some((holder, Constant { private: true, .. })) = self.find_scoped_constant(scope, name) {
            if self.has_custom_const_missing(scope) {
                return self.missing_constant(scope, name);
            }
            let message = format!("private constant {}::{name} referenced", self.describe_class(holder));
            return Err(self.name_error(message, name, holder.value()));
        }
        match self.load_constant(name, |vm| vm.find_scoped_constant(scope, name))? {
            Some(value) => Ok(value),
            None => self.missing_constant(scope, name),
        }
    }

    pub fn constant_scope(&mut self, scope: Value) -> Result<Class> {
        match scope.as_class() {
            Some(scope) => Ok(scope),
            None => {
                let shown = self.inspect(scope)?;
                Err(self.type_error(format!("{shown} is not a class/module")))
            }
        }
    }

    fn has_custom_const_missing(&mut self, scope: Class) -> bool {
        self.method_of(scope.value(), sym!("const_missing")).is_some_and(|method| !method.is_builtin())
    }

    /// Calls `const_missing`.
    pub fn missing_constant(&mut self, scope: Class, name: Symbol) -> Result<Value> {
        if name == sym!("RubyVM") {
            return self.call_primitive(sym!("ruby_vm_stand_in"), &[]);
        }
        if self.has_custom_const_missing(scope) {
            return self.send(scope.value(), sym!("const_missing"), &[name.into()]);
        }
        Err(self.uninitialized_constant_error(scope, name))
    }

    pub fn uninitialized_constant_error(&mut self, scope: Class, name: Symbol) -> Raised {
        let mut described = self.overridden_description(scope, sym!("name"));
        if described.is_none() && scope.name().is_none() {
            described = self.overridden_description(scope, sym!("inspect"));
        }
        let path = described.map_or_else(|| self.constant_path(scope, name), |scope| format!("{scope}::{name}"));
        self.name_error(format!("uninitialized constant {path}"), name, scope.value())
    }

    pub fn constant_path(&self, scope: Class, name: Symbol) -> String {
        if scope == self.classes.object { name.to_string() } else { format!("{}::{name}", self.describe_class(scope)) }
    }

    /// Defines a builtin constant.
    pub fn define_constant(&mut self, scope: Class, name: &str, value: Value) {
        self.put_constant(scope, Symbol::new(name), Constant { value: Some(value), ..Constant::default() });
    }

    /// Enters a constant in a table, with no checks or hooks. An anonymous module gets its name.
    pub fn put_constant(&mut self, scope: Class, name: Symbol, constant: Constant) {
        scope.data().constants.borrow_mut().insert(name, constant);
        self.heap.write_barrier(scope.value().bits() as usize);
        if let Some(module) = constant.value.and_then(Value::as_class) {
            self.name_module(module, scope, name);
        }
        self.constant_changed(name);
    }

    /// The constant's path, if any of it is in an encoding other than UTF-8.
    fn foreign_path(&self, scope: Class, name: Symbol) -> Option<Symbol> {
        let outer = scope.data().foreign_name.get();
        let is_foreign = |part: &Symbol| part.encoding() != Encoding::UTF_8 && !part.bytes().is_ascii();
        let encoding = [name].into_iter().chain(outer).find(is_foreign)?.encoding();
        let prefix = match outer {
            Some(outer) => [outer.bytes(), b"::"].concat(),
            None => self.constant_path(scope, sym!("")).into_bytes(),
        };
        Some(Symbol::from_bytes(&[&prefix, name.bytes()].concat(), encoding))
    }

    fn name_module(&mut self, module: Class, scope: Class, name: Symbol) {
        let permanent = scope == self.classes.object || scope.data().has_permanent_name.get();
        if module.data().has_permanent_name.get() || (module.name().is_some() && !permanent) {
            return;
        }
        module.data().name.set(Some(self.constant_path(scope, name).leak()));
        module.data().name_string.take();
        module.data().foreign_name.set(self.foreign_path(scope, name));
        module.data().has_permanent_name.set(permanent);
        for name in module.constant_names().into_iter().filter(|_| permanent) {
            if let Some(inner) = module.own_constant(name).and_then(|constant| constant.value?.as_class()) {
                self.name_module(inner, module, name);
            }
        }
    }

    /// Assigns a constant as Ruby code does.
    pub fn set_constant(&mut self, scope: Class, name: Symbol, value: Value) -> Result<()> {
        self.check_class_frozen(scope)?;
        let old = scope.own_constant(name).unwrap_or_default();
        if old.value.is_some() {
            self.warn(format!("already initialized constant {}", self.constant_path(scope, name)))?;
            if let Some((path, line)) = old.location {
                self.write_warning(&format!("{path}:{line}: warning: previous definition of {name} was here\n"))?;
            }
        }
        let location = self.caller_position().map(|(code, position)| (code.source.path.as_str(), position.line));
        self.put_constant(scope, name, Constant { value: Some(value), location, ..old });
        self.call_hook(scope.value(), sym!("const_added"), name.into())
    }

    pub fn remove_constant(&mut self, scope: Class, name: Symbol) -> Option<Constant> {
        let removed = scope.data().constants.borrow_mut().shift_remove(&name);
        self.constant_changed(name);
        removed
    }

    pub(crate) fn constant_changed(&mut self, name: Symbol) {
        self.reset_sites(name);
        self.notify_jit(Change::Constant(name));
    }
}
