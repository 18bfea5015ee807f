//! `def`, `class`, `module`, `alias`, `undef`, and assignment to constants and class variables.

use monoruby_bytecode::ChildId;

use crate::{
    Args, Array, Class, Code, CodeContext, DefaultVisibility, LexicalScope, Method, MethodBody, MethodIdentity, Result,
    Symbol, Value, Visibility, Vm, primitive, sym,
};

fn method_body(vm: &mut Vm, child: i64, owner: Class, name: Symbol, definee: Class) -> MethodBody {
    let parent = vm.current_code();
    let identity = Some(MethodIdentity { owner, name, occurrence: 0 });
    MethodBody::Bytecode(parent.child(
        vm,
        ChildId(child as u32),
        CodeContext { scope: parent.scope, definee, identity, parent: None },
    ))
}

#[primitive]
fn define_method(vm: &mut Vm, name: Symbol, child: i64) -> Result<Symbol> {
    let env = vm.current_env();
    let (owner, default) = (env.definee(vm)?, env.default_visibility());
    let body = method_body(vm, child, owner, name, owner);
    let visibility = match default {
        DefaultVisibility::Plain(visibility) => visibility,
        DefaultVisibility::ModuleFunction => Visibility::Private,
    };
    let method = Method { name, original_name: name, owner, visibility, body };
    vm.add_method(method)?;
    if default == DefaultVisibility::ModuleFunction {
        vm.add_module_function(owner, &method)?;
    }
    Ok(name)
}

#[primitive]
fn define_singleton_method(vm: &mut Vm, object: Value, name: Symbol, child: i64) -> Result<Symbol> {
    let owner = vm.singleton_class(object)?;
    let definee = vm.current_code().definee;
    let body = method_body(vm, child, owner, name, definee);
    vm.add_method(Method { name, original_name: name, owner, visibility: Visibility::Public, body })?;
    Ok(name)
}

fn run_body(vm: &mut Vm, module: Class, child: i64) -> Result<Value> {
    let (parent, child) = (vm.current_code(), ChildId(child as u32));
    let is_same =
        |scope: &&LexicalScope| scope.module == module && scope.parent.is_some_and(|it| std::ptr::eq(it, parent.scope));
    let scope = parent.last_child(child).map(|code| code.scope).filter(is_same);
    let scope = scope.unwrap_or_else(|| LexicalScope::new(module, Some(parent.scope)));
    let body: &Code = parent.child(vm, child, CodeContext { scope, definee: module, identity: None, parent: None });
    vm.call_code(body, None, module.value(), &Args::new(&[]))
}

/// The class or module that `class Name` or `module Name` reopens, if there is one.
fn existing(vm: &mut Vm, scope: Class, name: Symbol, is_module: bool) -> Result<Option<Class>> {
    let find = |_: &Vm| Some((scope, scope.own_constant(name)?));
    if find(vm).is_some_and(|found| found.1.private) && scope != vm.current_code().scope.module {
        vm.get_scoped_constant(scope.value(), name)?;
    }
    let Some(value) = vm.load_constant(name, find)? else { return Ok(None) };
    value.as_class().filter(|class| class.is_module() == is_module).map(Some).ok_or_else(|| {
        let location = find(vm).and_then(|found| found.1.location);
        let previous = location.map(|(path, line)| format!("\n{path}:{line}: previous definition of {name} was here"));
        vm.type_error(format!(
            "{name} is not a {}{}",
            if is_module { "module" } else { "class" },
            previous.unwrap_or_default()
        ))
    })
}

#[primitive]
fn open_class(vm: &mut Vm, scope: Value, name: Symbol, child: i64, superclass: Option<Value>) -> Result<Value> {
    let scope = vm.constant_scope(scope)?;
    let superclass = superclass.map(|superclass| vm.check_superclass(superclass)).transpose()?;
    let class = match existing(vm, scope, name, false)? {
        Some(class) if superclass.is_some() && class.superclass() != superclass => {
            return Err(vm.type_error(format!("superclass mismatch for class {name}")));
        }
        Some(class) => class,
        None => {
            let superclass = superclass.unwrap_or(vm.classes.object);
            let class = vm.new_class(superclass);
            vm.set_constant(scope, name, class.value())?;
            vm.call_hook(superclass.value(), sym!("inherited"), class.value())?;
            class
        }
    };
    run_body(vm, class, child)
}

#[primitive]
fn open_module(vm: &mut Vm, scope: Value, name: Symbol, child: i64) -> Result<Value> {
    let scope = vm.constant_scope(scope)?;
    let module = match existing(vm, scope, name, true)? {
        Some(module) => module,
        None => {
            let module = vm.new_module(vm.classes.module);
            vm.set_constant(scope, name, module.value())?;
            module
        }
    };
    run_body(vm, module, child)
}

#[primitive]
fn open_singleton_class(vm: &mut Vm, object: Value, child: i64) -> Result<Value> {
    let singleton = vm.singleton_class(object)?;
    run_body(vm, singleton, child)
}

#[primitive]
fn lexical_module(vm: &mut Vm) -> Class {
    vm.current_code().scope.module
}

#[primitive]
fn root_module(vm: &mut Vm) -> Class {
    vm.classes.object
}

#[primitive]
fn set_constant(vm: &mut Vm, scope: Value, name: Symbol, value: Value) -> Result<Value> {
    let scope = vm.constant_scope(scope)?;
    vm.set_constant(scope, name, value).map(|()| value)
}

/// Classes and modules are shareable as they are.
#[primitive]
fn make_shareable(vm: &mut Vm, root: Value) -> Result<()> {
    let (reached, mut seen) = (Array::of(vm, [root]), hashbrown::HashSet::new());
    for value in reached.iter() {
        if let Some(object) = value.as_object().filter(|_| value.as_class().is_none() && seen.insert(value)) {
            if !value.is_frozen() {
                vm.send(value, sym!("freeze"), &[])?;
            }
            let held = vm.references_of(object)?;
            reached.concat(vm, held)?;
        }
    }
    Ok(())
}

/// The class whose variables the calling code sees.
pub(super) fn class_variable_scope(vm: &Vm) -> Option<Class> {
    vm.current_code().class_variable_scope()
}

fn require_class_variable_scope(vm: &mut Vm) -> Result<Class> {
    class_variable_scope(vm).ok_or_else(|| vm.runtime_error("class variable access from toplevel"))
}

#[primitive(intrinsic = GetClassVariable)]
fn get_class_variable(vm: &mut Vm, name: Symbol) -> Result<Value> {
    let class = require_class_variable_scope(vm)?;
    vm.get_class_variable(class, name)
}

#[primitive(intrinsic = SetClassVariable)]
fn set_class_variable(vm: &mut Vm, name: Symbol, value: Value) -> Result<Value> {
    let class = require_class_variable_scope(vm)?;
    vm.set_class_variable(class, name, value).map(|()| value)
}

#[primitive]
fn alias_method(vm: &mut Vm, new_name: Symbol, old_name: Symbol) -> Result<()> {
    let class = vm.current_env().definee(vm)?;
    vm.alias_method(class, new_name, old_name)
}

#[primitive]
fn alias_global(vm: &mut Vm, new_name: Symbol, old_name: Symbol) {
    vm.alias_global(new_name, old_name);
}

#[primitive]
fn undef_method(vm: &mut Vm, name: Symbol) -> Result<()> {
    let class = vm.current_env().definee(vm)?;
    vm.undef_method(class, name)
}
