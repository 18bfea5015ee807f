//! Method tables and lookup.
//!
//! Caches are kept by name. Changing a method flushes only the lookups and call sites for that name, so a cache hit
//! checks no version.

use hashbrown::HashMap;

use crate::{
    Builtin, Change, Class, Code, Frame, Intrinsic, MethodIdentity, Proc, Result, Site, Symbol, Value, Vm, sym,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Protected,
    Private,
}

/// Never changes: a redefinition, an alias or a change of visibility makes another.
#[derive(Clone, Copy)]
pub struct Method {
    pub name: Symbol,
    /// Differs from `name` for an alias.
    pub original_name: Symbol,
    pub owner: Class,
    pub visibility: Visibility,
    pub body: MethodBody,
}

#[derive(Clone, Copy)]
pub enum MethodBody {
    Bytecode(&'static Code),
    Native(&'static Builtin),
    /// Reads the field of this name.
    Reader(Symbol),
    Writer(Symbol),
    /// From `define_method`. The Proc is a permanent lambda.
    Proc(Proc),
    /// Left by `undef`. No lookup returns it.
    Undefined,
    /// Changes only the visibility of a method further up. No lookup returns it.
    Inherited,
}

#[derive(Default)]
struct NameInfo {
    lookups: HashMap<Class, Option<&'static Method>>,
    /// The entry of `lookups` last used: a builtin mostly asks about one class again and again.
    latest: Option<(Class, Option<&'static Method>)>,
    /// Sites whose cache depends on a method, constant or global of this name.
    sites: Vec<&'static Site>,
    /// Some refinement defines a method of this name.
    is_refined: bool,
}

#[derive(Default)]
pub(crate) struct NameTable(Vec<Option<Box<NameInfo>>>);

impl NameTable {
    #[inline]
    fn existing(&mut self, name: Symbol) -> Option<&mut NameInfo> {
        self.0.get_mut(name.index())?.as_deref_mut()
    }

    fn entry(&mut self, name: Symbol) -> &mut NameInfo {
        if self.0.len() <= name.index() {
            self.0.resize_with(name.index() + 1, || None);
        }
        self.0[name.index()].get_or_insert_default()
    }

    pub fn watch(&mut self, name: Symbol, site: &'static Site) {
        self.entry(name).sites.push(site);
    }
}

impl Method {
    pub fn new(name: Symbol, owner: Class, visibility: Visibility, body: MethodBody) -> &'static Method {
        Method { name, original_name: name, owner, visibility, body }.leak()
    }

    pub fn leak(self) -> &'static Method {
        Box::leak(Box::new(self))
    }

    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        match self.body {
            MethodBody::Native(builtin) => builtin.intrinsic,
            _ => None,
        }
    }

    /// Whether the runtime supplied it, in Rust or in Ruby.
    pub fn is_builtin(&self) -> bool {
        matches!(self.body, MethodBody::Native(_)) || self.code().is_some_and(|code| code.source.builtin)
    }

    pub fn code(&self) -> Option<&'static Code> {
        match self.body {
            MethodBody::Bytecode(code) => Some(code),
            MethodBody::Proc(body) => Some(body.code()),
            _ => None,
        }
    }

    /// Whether a call to either does the same.
    pub fn same_as(&self, other: &Method) -> bool {
        self.visibility == other.visibility && self.same_body(other)
    }

    /// Whether both come from one piece of source, wherever each has been copied to.
    pub fn same_definition(&self, other: &Method) -> bool {
        self.definition_id() == other.definition_id()
    }

    /// A number that only methods with the same definition share.
    pub fn definition_id(&self) -> usize {
        match self.body {
            MethodBody::Bytecode(code) => std::ptr::from_ref(code.function()).addr(),
            MethodBody::Proc(body) => {
                std::ptr::from_ref(body.code().function()).addr()
                    ^ body.env().map_or(0, |it| it.address().rotate_left(32))
            }
            MethodBody::Native(builtin) => std::ptr::from_ref(builtin).addr(),
            MethodBody::Reader(field) => field.index() << 2 | 1,
            MethodBody::Writer(field) => field.index() << 2 | 3,
            MethodBody::Undefined | MethodBody::Inherited => 0,
        }
    }

    /// The helpers of `startup/` are no part of the language.
    pub fn is_internal(&self) -> bool {
        let name = self.name.bytes();
        name.starts_with(b"__") && !name.ends_with(b"__") && self.is_builtin()
    }

    pub fn same_body(&self, other: &Method) -> bool {
        use MethodBody::*;
        match (self.body, other.body) {
            (Bytecode(one), Bytecode(other)) => one == other,
            (Native(one), Native(other)) => std::ptr::eq(one, other),
            (Reader(one), Reader(other)) | (Writer(one), Writer(other)) => one == other,
            (Proc(one), Proc(other)) => one == other,
            _ => false,
        }
    }
}

impl Class {
    /// This class's own entry, which may be `Undefined` or `Inherited`.
    pub fn own_method(self, name: Symbol) -> Option<&'static Method> {
        self.data().methods.borrow().get(&name).copied()
    }

    pub fn method_names(self) -> Vec<Symbol> {
        self.data().methods.borrow().keys().copied().collect()
    }
}

impl Vm {
    #[inline]
    pub fn method_of(&mut self, receiver: Value, name: Symbol) -> Option<&'static Method> {
        self.find_method(self.class_of(receiver), name)
    }

    #[inline]
    pub fn find_method(&mut self, class: Class, name: Symbol) -> Option<&'static Method> {
        match self.names.existing(name).and_then(|info| info.latest) {
            Some((latest, method)) if latest == class => method,
            _ => self.find_method_in_table(class, name),
        }
    }

    fn find_method_in_table(&mut self, class: Class, name: Symbol) -> Option<&'static Method> {
        let info = self.names.entry(name);
        let Some(&method) = info.lookups.get(&class) else { return self.find_uncached_method(class, name) };
        info.latest = Some((class, method));
        method
    }

    #[cold]
    fn find_uncached_method(&mut self, class: Class, name: Symbol) -> Option<&'static Method> {
        let method = match class.find_in_ancestors(|module| module.own_method(name)) {
            Some(Method { body: MethodBody::Undefined, .. }) => None,
            Some(Method { body: MethodBody::Inherited, .. }) => self.search_methods(&class.ancestors(), 0, name),
            found => found,
        };
        let info = self.names.entry(name);
        info.lookups.insert(class, method);
        info.latest = Some((class, method));
        method
    }

    /// The method of a refinement that a call written in the running Ruby code would find. This serves `send` and the
    /// like, and calls that the syntax implies.
    #[inline]
    pub fn refined_method_of(&mut self, receiver: Value, name: Symbol) -> Option<&'static Method> {
        self.names.existing(name).filter(|info| info.is_refined)?;
        let (code, pc) = self.find_frame(|live| match live.frame {
            Frame::Ruby { code, pc } => Some((code, pc)),
            Frame::Native(_) => None,
        })?;
        let found = self.find_method_in_scope(code.scope, code.position(pc), self.class_of(receiver), name);
        found.filter(|method| method.owner.data().refined.get().is_some())
    }

    /// What `super` calls from the method `from`, on an instance of `class`.
    pub fn find_super_method(&mut self, class: Class, from: MethodIdentity) -> Option<&'static Method> {
        if let Some(refined) = from.owner.data().refined.get() {
            return self.find_method(refined, from.name);
        }
        // This lookup is what tells a later change that something may depend on the class.
        self.find_method(class, from.name);
        let ancestors = class.ancestors();
        let mut places = ancestors.iter().enumerate().filter(|(_, module)| **module == from.owner);
        // A module's method may be bound to an object that does not include the module.
        let start = places.nth(from.occurrence).map_or(0, |(at, _)| at + 1);
        self.search_methods(&ancestors, start, from.name)
    }

    fn search_methods(&mut self, ancestors: &[Class], start: usize, name: Symbol) -> Option<&'static Method> {
        let (at, method) = (start..ancestors.len()).find_map(|at| Some((at, ancestors[at].own_method(name)?)))?;
        let occurrence = ancestors[..at].iter().filter(|&&module| module == ancestors[at]).count();
        match method.body {
            MethodBody::Undefined => None,
            MethodBody::Inherited => {
                let inherited = self.search_methods(ancestors, at + 1, name)?;
                Some(Method { visibility: method.visibility, owner: method.owner, ..*inherited }.leak())
            }
            // A module that is in the order twice needs code that knows where its `super` goes on from.
            MethodBody::Bytecode(code) if occurrence > 0 => {
                let identity = code.identity.map(|identity| MethodIdentity { occurrence, ..identity });
                Some(Method { body: MethodBody::Bytecode(self.code_with_identity(code, identity)), ..*method }.leak())
            }
            _ => Some(method),
        }
    }

    /// Enters a method in a table, with no checks or hooks.
    pub fn put_method(&mut self, class: Class, method: &'static Method) {
        class.data().methods.borrow_mut().insert(method.name, method);
        if class.data().refined.get().is_some() {
            self.names.entry(method.name).is_refined = true;
        }
        self.method_changed_in(class, method.name);
    }

    /// Hides any inherited method of this name, without checks or hooks.
    pub fn put_undefined(&mut self, class: Class, name: Symbol) {
        self.put_method(class, Method::new(name, class, Visibility::Public, MethodBody::Undefined));
    }

    pub fn undefine_singleton_method(&mut self, class: Class, name: Symbol) {
        let metaclass = self.metaclass(class);
        self.put_undefined(metaclass, name);
    }

    /// For a class whose instances only the runtime makes: removes `new`, and makes `allocate` raise.
    pub fn forbid_instances(&mut self, class: Class) {
        class.data().allocator.set(crate::Allocator::Undefined);
        self.undefine_singleton_method(class, sym!("new"));
    }

    /// Defines a method in its owner, and calls `method_added`.
    pub fn add_method(&mut self, mut method: Method) -> Result<()> {
        let class = method.owner;
        self.check_class_frozen(class)?;
        let always_private = matches!(
            method.name.bytes(),
            b"initialize" | b"initialize_copy" | b"initialize_clone" | b"initialize_dup" | b"respond_to_missing?"
        );
        if always_private && !class.is_singleton() {
            method.visibility = Visibility::Private;
        }
        self.warn_of_definition(&method)?;
        if let Some(coverage) = self.coverage.as_mut().filter(|coverage| coverage.instrumentation.methods) {
            coverage.methods.extend(method.code());
        }
        self.put_method(class, method.leak());
        self.call_method_hook(class, method.name, sym!("method_added"), sym!("singleton_method_added"))
    }

    fn call_method_hook(&mut self, class: Class, name: Symbol, hook: Symbol, singleton_hook: Symbol) -> Result<()> {
        match class.data().attached.get() {
            Some(owner) => self.call_hook(owner, singleton_hook, name.into()),
            None => self.call_hook(class.value(), hook, name.into()),
        }
    }

    /// Calls a hook such as `inherited`. Builtin code, which runs before any is overridden, is spared the cost.
    pub fn call_hook(&mut self, receiver: Value, hook: Symbol, argument: Value) -> Result<()> {
        if self.booted {
            self.send(receiver, hook, &[argument])?;
        }
        Ok(())
    }

    /// The body for `define_method`: a lambda that knows which method it is, for `super` and `__method__`.
    pub fn method_body_from_proc(&mut self, body: Proc, owner: Class, name: Symbol) -> MethodBody {
        let code = self.code_with_identity(body.code(), Some(MethodIdentity { owner, name, occurrence: 0 }));
        let lambda =
            Proc::new(self, code, body.env(), body.receiver(), true).rebind(self, body.receiver(), body.definee());
        self.keep(lambda.value());
        MethodBody::Proc(lambda)
    }

    /// The method that `alias`, `undef` or `private` names. A module's may also come from Object.
    pub fn require_method(&mut self, class: Class, name: Symbol) -> Result<&'static Method> {
        let fallback = class.data().refined.get().or(class.is_module().then_some(self.classes.object));
        self.find_method(class, name).or_else(|| self.find_method(fallback?, name)).ok_or_else(|| {
            let message = format!("undefined method '{name}' for {}", self.describe_method_holder(class));
            self.name_error(message, name, class.value())
        })
    }

    /// As in "undefined method 'x' for class 'Point'". A metaclass goes by the name of its class.
    pub fn describe_method_holder(&self, class: Class) -> String {
        let class = class.data().attached.get().and_then(Value::as_class).unwrap_or(class);
        format!("{} '{}'", if class.is_module() { "module" } else { "class" }, self.describe_class(class))
    }

    pub fn alias_method(&mut self, class: Class, new_name: Symbol, old_name: Symbol) -> Result<()> {
        self.check_class_frozen(class)?;
        let method = self.require_method(class, old_name)?;
        let body = match method.body {
            // Frames do not record the name that they were called by, so code that asks gets a copy for each name.
            MethodBody::Bytecode(code) if !code.source.builtin && code.function().mentions(b"__callee__") => {
                let copy = self.rebind_code(code, |_| {});
                copy.alias.set(Some(new_name));
                MethodBody::Bytecode(copy)
            }
            body => body,
        };
        let alias = Method { name: new_name, owner: class, body, ..*method };
        // Builtins with two names count as two methods.
        if !self.booted && new_name != old_name {
            return self.add_method(alias);
        }
        self.note_shared_body(method.owner, old_name);
        self.add_method(alias)?;
        self.note_shared_body(class, new_name);
        Ok(())
    }

    pub fn undef_method(&mut self, class: Class, name: Symbol) -> Result<()> {
        self.check_class_frozen(class)?;
        self.warn_of_removal("undefining", class, name)?;
        self.require_method(class, name)?;
        self.put_undefined(class, name);
        self.call_method_hook(class, name, sym!("method_undefined"), sym!("singleton_method_undefined"))
    }

    pub fn remove_method(&mut self, class: Class, name: Symbol) -> Result<()> {
        self.check_class_frozen(class)?;
        self.warn_of_removal("removing", class, name)?;
        if class.own_method(name).is_none_or(|method| matches!(method.body, MethodBody::Undefined)) {
            let message = format!("method '{name}' not defined in {}", self.describe_class(class));
            return Err(self.name_error(message, name, class.value()));
        }
        class.data().methods.borrow_mut().shift_remove(&name);
        self.method_changed(name);
        self.call_method_hook(class, name, sym!("method_removed"), sym!("singleton_method_removed"))
    }

    pub fn set_method_visibility(&mut self, class: Class, name: Symbol, visibility: Visibility) -> Result<()> {
        self.check_class_frozen(class)?;
        let found = self.require_method(class, name)?;
        match class.own_method(name) {
            Some(own) => self.put_method(class, Method { visibility, ..*own }.leak()),
            None if found.visibility == visibility => {}
            None => self.add_method(Method {
                name,
                original_name: name,
                owner: class,
                visibility,
                body: MethodBody::Inherited,
            })?,
        }
        Ok(())
    }

    /// Copies a method to the module's singleton class, as `module_function` does.
    pub fn add_module_function(&mut self, module: Class, method: &Method) -> Result<()> {
        let owner = self.metaclass(module);
        let body = match method.body {
            MethodBody::Bytecode(code) => {
                let identity = MethodIdentity { owner, name: method.original_name, occurrence: 0 };
                MethodBody::Bytecode(self.code_with_identity(code, Some(identity)))
            }
            body => body,
        };
        self.note_shared_body(owner, method.name);
        self.add_method(Method { owner, body, visibility: Visibility::Public, ..*method })?;
        self.note_shared_body(owner, method.name);
        Ok(())
    }

    /// Flushes everything that knows what a call of this name finds.
    pub fn method_changed(&mut self, name: Symbol) {
        if let Some(info) = self.names.existing(name) {
            info.lookups.clear();
            info.latest = None;
            self.reset_sites(name);
        }
        self.notify_jit(Change::Method(name));
    }

    /// As [`Vm::method_changed`], for a change to one class. Most are to a new one, which no cache can know about.
    pub(super) fn method_changed_in(&mut self, class: Class, name: Symbol) {
        let is_inherited = class.data().has_heirs.get() || !class.data().includers.borrow().is_empty();
        if is_inherited
            || self.names.existing(name).is_some_and(|info| info.is_refined || info.lookups.contains_key(&class))
        {
            self.method_changed(name);
        }
    }

    pub(crate) fn reset_sites(&mut self, name: Symbol) {
        if let Some(info) = self.names.existing(name) {
            info.sites.drain(..).for_each(Site::reset);
        }
    }
}
