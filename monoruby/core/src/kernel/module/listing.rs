//! Which methods a module or an object has.

use monoruby_vm::Visibility::{self, Private, Protected, Public};
use monoruby_vm::{Array, Class, MethodBody, Result, Symbol, Value, Vm, ruby_method};

use crate::kernel::array_of;

const CALLABLE: &[Visibility] = &[Public, Protected];

/// A bit for each symbol. They are numbered densely, so this is quicker than hashing.
#[derive(Default)]
struct SymbolSet(Vec<u64>);

impl SymbolSet {
    /// Says whether the symbol is new.
    fn insert(&mut self, symbol: Symbol) -> bool {
        let (word, bit) = (symbol.index() / 64, 1 << (symbol.index() % 64));
        if self.0.len() <= word {
            self.0.resize(word + 1, 0);
        }
        let is_new = self.0[word] & bit == 0;
        self.0[word] |= bit;
        is_new
    }
}

/// The first entry of each name decides, as in a lookup.
fn list(vm: &mut Vm, modules: Vec<Class>, wanted: &[Visibility]) -> Result<Array> {
    let mut seen = SymbolSet::default();
    let mut names = Vec::with_capacity(modules.iter().map(|module| module.data().methods.borrow().len()).sum());
    for module in modules {
        let methods = module.data().methods.borrow();
        let listed = methods.values().filter(|method| {
            seen.insert(method.name)
                && wanted.contains(&method.visibility)
                && !matches!(method.body, MethodBody::Undefined)
                && !method.is_internal()
        });
        names.extend(listed.map(|method| method.name));
    }
    array_of(vm, names)
}

/// A refinement also has the methods of what it refines.
fn modules_of_module(module: Class, inherited: Option<bool>) -> Vec<Class> {
    let holders = [module].into_iter().chain(module.data().refined.get());
    if inherited == Some(false) { vec![module] } else { holders.flat_map(Class::ancestors).collect() }
}

/// The lookup order of an object, or its part up to the object's class.
fn modules_of_object(vm: &Vm, object: Value, inherited: Option<bool>) -> Vec<Class> {
    let mut modules = vm.class_of(object).ancestors();
    if inherited == Some(false) {
        let class = vm.real_class_of(object);
        modules.truncate(modules.iter().position(|&module| module == class).map_or(0, |at| at + 1));
    }
    modules
}

fn visibility_in(vm: &mut Vm, module: Class, name: Symbol, inherited: Option<bool>) -> Option<Visibility> {
    match inherited {
        Some(false) => module.own_method(name).filter(|method| !matches!(method.body, MethodBody::Undefined)),
        _ => vm.find_method(module, name),
    }
    .map(|method| method.visibility)
}

macro_rules! by_visibility {
    ($($wanted:expr => $list:ident $list_name:literal, $test:ident $test_name:literal $(, $own:ident $own_name:literal)?;)*) => {$(
        #[ruby_method("Module", $list_name)]
        fn $list(vm: &mut Vm, this: Class, inherited: Option<bool>) -> Result<Array> {
            list(vm, modules_of_module(this, inherited), $wanted)
        }

        #[ruby_method("Module", $test_name)]
        fn $test(vm: &mut Vm, this: Class, name: Symbol, inherited: Option<bool>) -> bool {
            visibility_in(vm, this, name, inherited).is_some_and(|visibility| $wanted.contains(&visibility))
        }

        $(#[ruby_method("Kernel", $own_name)]
        fn $own(vm: &mut Vm, this: Value, inherited: Option<bool>) -> Result<Array> {
            list(vm, modules_of_object(vm, this, inherited), $wanted)
        })?
    )*};
}

by_visibility! {
    CALLABLE => instance_methods "instance_methods", has_method "method_defined?";
    &[Public] => public_instance_methods "public_instance_methods", has_public "public_method_defined?",
        public_methods "public_methods";
    &[Protected] => protected_instance_methods "protected_instance_methods", has_protected "protected_method_defined?",
        protected_methods "protected_methods";
    &[Private] => private_instance_methods "private_instance_methods", has_private "private_method_defined?",
        private_methods "private_methods";
}

#[ruby_method("Module", "undefined_instance_methods")]
fn undefined_instance_methods(vm: &mut Vm, this: Class) -> Result<Array> {
    let is_undefined =
        |name: &Symbol| this.own_method(*name).is_some_and(|it| matches!(it.body, MethodBody::Undefined));
    array_of(vm, this.method_names().into_iter().filter(is_undefined))
}

#[ruby_method("Kernel", "methods")]
fn methods(vm: &mut Vm, this: Value, inherited: Option<bool>) -> Result<Array> {
    if inherited == Some(false) {
        return singleton_methods(vm, this, inherited);
    }
    list(vm, vm.class_of(this).ancestors(), CALLABLE)
}

#[ruby_method("Kernel", "singleton_methods")]
fn singleton_methods(vm: &mut Vm, this: Value, inherited: Option<bool>) -> Result<Array> {
    let modules = if inherited == Some(false) {
        vm.existing_singleton_class(this).into_iter().collect()
    } else {
        let singletons = vm.class_of(this).lineage().take_while(|class| class.is_singleton());
        singletons.flat_map(|class| class.data().chain.borrow().clone()).collect()
    };
    list(vm, modules, CALLABLE)
}
