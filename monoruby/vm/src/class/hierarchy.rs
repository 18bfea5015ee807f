//! Making classes, singleton classes and mixins.

use super::{Allocator, ClassData};
use crate::{Change, Class, Kind, Native, Result, Symbol, Value, Vm};

impl Class {
    /// The first answer that `search` gives for the modules of the lookup order. It must not change the hierarchy.
    #[inline]
    pub fn find_in_ancestors<T>(self, mut search: impl FnMut(Class) -> Option<T>) -> Option<T> {
        self.lineage().find_map(|class| class.data().chain.borrow().iter().find_map(|&module| search(module)))
    }

    pub fn ancestors(self) -> Vec<Class> {
        let mut ancestors = Vec::with_capacity(self.lineage().map(|class| class.data().chain.borrow().len()).sum());
        self.lineage().for_each(|class| ancestors.extend_from_slice(&class.data().chain.borrow()));
        ancestors
    }

    /// `self <= other`
    #[inline]
    pub fn inherits(self, other: Class) -> bool {
        if other.is_module() {
            self.find_in_ancestors(|module| (module == other).then_some(())).is_some()
        } else {
            self.lineage().any(|class| class == other)
        }
    }
}

impl Vm {
    /// The new object has a shape of its own, whose class the caller sets.
    pub(super) fn make_class(&mut self, data: ClassData, superclass: Option<Class>) -> Class {
        let shape = self.shapes.add_root(self.classes.class, Kind::Class, 0);
        let object = Native::with_shape(self, shape, data).value();
        let class = self.keep(object).as_class().expect("its shape is a class's");
        class.data().chain.replace(vec![class]);
        class.data().superclass.set(superclass);
        if let Some(superclass) = superclass {
            superclass.data().has_heirs.set(true);
            class.data().allocator.set(superclass.data().allocator.get());
            if !class.is_singleton() {
                superclass.data().subclasses.borrow_mut().push(class);
            }
        }
        class
    }

    fn make_singleton_class(&mut self, owner: Value, superclass: Class) -> Class {
        let singleton =
            self.make_class(ClassData { attached: Some(owner).into(), ..ClassData::default() }, Some(superclass));
        // Until it needs a singleton class of its own, it answers as its superclass does.
        let answers_as =
            if owner.as_class().is_some() { self.classes.class } else { self.class_of(superclass.value()) };
        self.shapes.set_class(singleton.value().shape(), answers_as);
        singleton.data().allocator.set(Allocator::Undefined);
        singleton
    }

    pub(super) fn attach_metaclass(&mut self, class: Class) {
        let superclass = class.superclass().map_or(self.classes.class, |superclass| self.metaclass(superclass));
        let metaclass = self.make_singleton_class(class.value(), superclass);
        self.shapes.set_class(class.value().shape(), metaclass);
    }

    /// An anonymous class. `inherited` is not called.
    pub fn new_class(&mut self, superclass: Class) -> Class {
        let class = self.make_class(ClassData::default(), Some(superclass));
        self.attach_metaclass(class);
        class
    }

    /// What `Class.allocate` gives: a class with no superclass, and so with no instances.
    pub fn new_uninitialized_class(&mut self) -> Class {
        let class = self.make_class(ClassData::default(), None);
        let refuse = |vm: &mut Vm, _| Err(vm.type_error("can't instantiate uninitialized class"));
        class.data().allocator.set(Allocator::Custom(refuse));
        self.attach_metaclass(class);
        class
    }

    /// Gives an uninitialised class its superclass.
    pub fn initialize_class(&mut self, class: Class, superclass: Class) {
        let (metaclass, super_metaclass) = (self.metaclass(class), self.metaclass(superclass));
        class.data().superclass.set(Some(superclass));
        class.data().allocator.set(superclass.data().allocator.get());
        superclass.data().subclasses.borrow_mut().push(class);
        metaclass.data().superclass.set(Some(super_metaclass));
        for (heir, parent) in [(class, superclass), (metaclass, super_metaclass)] {
            parent.data().has_heirs.set(true);
            self.ancestors_added(heir, parent.ancestors());
        }
    }

    /// An anonymous module that is an instance of `class`.
    pub fn new_module(&mut self, class: Class) -> Class {
        let module = self.make_class(ClassData { is_module: true, ..ClassData::default() }, None);
        let metaclass = self.make_singleton_class(module.value(), class);
        self.shapes.set_class(module.value().shape(), metaclass);
        module
    }

    pub fn check_superclass(&mut self, superclass: Value) -> Result<Class> {
        match superclass.as_class().filter(|class| !class.is_module()) {
            Some(class) if class.is_singleton() => Err(self.type_error("can't make subclass of singleton class")),
            Some(class) if class == self.classes.class => Err(self.type_error("can't make subclass of Class")),
            Some(class) if !class.inherits(self.classes.basic_object) => {
                Err(self.type_error("can't inherit uninitialized class"))
            }
            Some(class) => Ok(class),
            None => {
                let given = match superclass.as_class() {
                    Some(_) => format!("an instance of {}", self.class_name_of(superclass)),
                    None => self.describe_receiver(superclass),
                };
                Err(self.type_error(format!("superclass must be an instance of Class (given {given})")))
            }
        }
    }

    /// Defines a builtin class at a path such as `File::Stat`.
    pub fn define_class(&mut self, path: &str, superclass: Class) -> Class {
        let class = self.new_class(superclass);
        self.define_at_path(path, class)
    }

    pub fn define_module(&mut self, path: &str) -> Class {
        let module = self.new_module(self.classes.module);
        self.define_at_path(path, module)
    }

    fn define_at_path(&mut self, path: &str, class: Class) -> Class {
        let (scope, name) = path.rsplit_once("::").unwrap_or(("Object", path));
        let scope = self.class_named(scope).expect("builtin scopes are defined before their members");
        self.define_constant(scope, name, class.value());
        class
    }

    /// The class or module at a path, without inheritance or autoloading.
    pub fn class_named(&self, path: &str) -> Option<Class> {
        path.split("::")
            .try_fold(self.classes.object, |scope, name| scope.own_constant(Symbol::new(name))?.value?.as_class())
    }

    /// The singleton class of a class or module.
    pub fn metaclass(&mut self, class: Class) -> Class {
        self.existing_singleton_class(class.value()).unwrap_or_else(|| {
            let superclass = class.superclass().map_or(self.classes.class, |superclass| self.metaclass(superclass));
            self.give_singleton_class(class.value(), superclass)
        })
    }

    pub fn existing_singleton_class(&self, value: Value) -> Option<Class> {
        Some(self.class_of(value)).filter(|class| class.data().attached.get() == Some(value))
    }

    pub fn singleton_class(&mut self, value: Value) -> Result<Class> {
        match value.as_string() {
            Some(string) if string.is_interned() => return Err(self.type_error("can't define singleton")),
            Some(string) if !value.is_frozen() => self.thaw(string)?,
            _ => {}
        }
        let singleton = match (value.kind(), value.as_class()) {
            _ if matches!(value, Value::NIL | Value::TRUE | Value::FALSE) => return Ok(self.class_of(value)),
            (Kind::Immediate | Kind::Float | Kind::Bignum, _) => return Err(self.type_error("can't define singleton")),
            (_, Some(class)) => {
                // Once a program holds a metaclass, that must answer as a class does.
                let metaclass = self.metaclass(class);
                self.metaclass(metaclass);
                metaclass
            }
            _ => self
                .existing_singleton_class(value)
                .unwrap_or_else(|| self.give_singleton_class(value, self.class_of(value))),
        };
        if value.is_frozen() {
            singleton.value().freeze();
        }
        Ok(singleton)
    }

    fn give_singleton_class(&mut self, value: Value, superclass: Class) -> Class {
        let singleton = self.make_singleton_class(value, superclass);
        if let Some(object) = value.as_object() {
            self.reshape(object, singleton, None);
        }
        singleton
    }

    /// `append_features` or `prepend_features`.
    pub fn include_module(&mut self, target: Class, module: Class, prepend: bool) -> Result<()> {
        self.check_class_frozen(target)?;
        if module.inherits(target) {
            return Err(self.argument_error(format!("cyclic {} detected", if prepend { "prepend" } else { "include" })));
        }
        self.mix_in(target, module, prepend);
        Ok(())
    }

    /// As [`Vm::include_module`], without the checks.
    pub fn mix_in(&mut self, target: Class, module: Class, prepend: bool) {
        let added = module.ancestors();
        let includers = target.data().includers.borrow().clone();
        for host in includers.into_iter().chain([target]) {
            splice_chain(host, target, &added, prepend);
        }
        self.ancestors_added(target, added);
    }

    /// Flushes whatever these modules may now answer.
    fn ancestors_added(&mut self, heir: Class, added: Vec<Class>) {
        for module in added {
            for name in module.method_names() {
                self.method_changed_in(heir, name);
            }
            for name in module.constant_names() {
                self.constant_changed(name);
            }
            let variables: Vec<_> = module.data().variables.borrow().keys().copied().collect();
            variables.into_iter().for_each(|name| self.notify_jit(Change::ClassVariable(name)));
            module.data().memberships.get().inspect(|table| table.clear());
            self.notify_jit(Change::MixedIn(module));
        }
    }

    pub fn check_class_frozen(&mut self, class: Class) -> Result<()> {
        let owner = class.data().attached.get().unwrap_or(class.value());
        if !class.value().is_frozen() && !owner.is_frozen() {
            return Ok(());
        }
        let what = self.class_name_of(owner);
        let message = format!("can't modify frozen {what}: {}", self.to_s(owner)?.to_string_lossy());
        Err(self.error_with(self.classes.frozen_error, message, &[(crate::sym!("%receiver"), owner)]))
    }
}

/// Puts `added` next to `anchor` in the chain of `host`. A module that is there already stays, and those after it in
/// `added` follow it.
fn splice_chain(host: Class, anchor: Class, added: &[Class], prepend: bool) {
    let position = |module| host.data().chain.borrow().iter().position(|&it| it == module);
    let Some(anchor_at) = position(anchor) else { return };
    let mut next = match prepend {
        true => anchor.data().chain.borrow().first().and_then(|&first| position(first)).unwrap_or(anchor_at),
        false => anchor_at + 1,
    };
    for &module in added {
        let before_anchor = |at| position(anchor).is_some_and(|anchor_at| at < anchor_at);
        match position(module).filter(|&at| !prepend || before_anchor(at)) {
            Some(at) => next = next.max(at + 1),
            None if !prepend && host.superclass().is_some_and(|superclass| superclass.inherits(module)) => {}
            None => {
                host.data().chain.borrow_mut().insert(next, module);
                module.data().includers.borrow_mut().push(host);
                next += 1;
            }
        }
    }
}
