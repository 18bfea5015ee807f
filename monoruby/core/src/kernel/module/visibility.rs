//! `public`, `protected`, `private` and `module_function`.

use monoruby_vm::bytecode::FunctionKind;
use monoruby_vm::{
    Array, Class, Conversion, DefaultVisibility, FromValue, Result, Symbol, Value, Visibility, Vm, primitive,
    ruby_method,
};

use crate::kernel::control::calling_env;

/// What a bare `private` or the like has set for the methods that the caller defines in `module`.
pub(super) fn default_visibility(vm: &mut Vm, module: Class) -> Result<DefaultVisibility> {
    match calling_env(vm).filter(|env| env.receiver() == module.value()) {
        Some(env) if env.definee(vm)? == module => Ok(env.default_visibility()),
        _ => Ok(DefaultVisibility::Plain(Visibility::Public)),
    }
}

fn set_default(vm: &mut Vm, visibility: DefaultVisibility) -> Result<Value> {
    let Some(env) = calling_env(vm) else { return Ok(Value::NIL) };
    if env.code().function().kind == FunctionKind::Method {
        let name = match visibility {
            DefaultVisibility::Plain(visibility) => format!("{visibility:?}").to_lowercase(),
            DefaultVisibility::ModuleFunction => "module_function".to_owned(),
        };
        vm.warn(format!("calling {name} without arguments inside a method may not have the intended effect"))?;
    }
    env.set_default_visibility(vm, visibility);
    Ok(Value::NIL)
}

/// These methods return their arguments, so that they can be chained.
fn echo(vm: &mut Vm, names: &[Value]) -> Result<Value> {
    if let [only] = names { Ok(*only) } else { Array::from_slice(vm, names).map(Array::value) }
}

fn change(vm: &mut Vm, module: Class, names: &[Value], visibility: Visibility) -> Result<()> {
    let list = if let [only] = *names { vm.try_convert(only, Conversion::TO_ARY)? } else { None };
    for name in list.map_or_else(|| Array::from_slice(vm, names), Ok)?.iter() {
        let name = Symbol::from_value(vm, name)?;
        vm.set_method_visibility(module, name, visibility)?;
    }
    Ok(())
}

fn declare(vm: &mut Vm, module: Class, names: &[Value], visibility: Visibility) -> Result<Value> {
    if names.is_empty() {
        return set_default(vm, DefaultVisibility::Plain(visibility));
    }
    change(vm, module, names, visibility)?;
    echo(vm, names)
}

#[ruby_method("Module", "public", private)]
fn public(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Value> {
    declare(vm, this, names, Visibility::Public)
}

#[ruby_method("Module", "protected", private)]
fn protected(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Value> {
    declare(vm, this, names, Visibility::Protected)
}

#[ruby_method("Module", "private", private)]
fn private(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Value> {
    declare(vm, this, names, Visibility::Private)
}

/// Where the caller's top-level definitions go: Object, or the module that `load` wrapped its file in.
#[primitive]
fn main_module(vm: &Vm) -> Class {
    let top_level = vm.caller_position().and_then(|(code, _)| code.outwards().last());
    top_level.filter(|code| code.function().kind == FunctionKind::Script).map_or(vm.classes.object, |code| code.definee)
}

/// `public` or `private` at the top level.
#[primitive]
fn main_declare(vm: &mut Vm, public: bool, names: &[Value]) -> Result<Value> {
    let visibility = if public { Visibility::Public } else { Visibility::Private };
    match vm.caller_env().filter(|_| names.is_empty()) {
        Some(env) => {
            env.set_default_visibility(vm, DefaultVisibility::Plain(visibility));
            Ok(Value::NIL)
        }
        None => declare(vm, main_module(vm), names, visibility),
    }
}

#[ruby_method("Module", "public_class_method")]
fn public_class_method(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Class> {
    let singleton = vm.metaclass(this);
    change(vm, singleton, names, Visibility::Public).map(|()| this)
}

#[ruby_method("Module", "private_class_method")]
fn private_class_method(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Class> {
    let singleton = vm.metaclass(this);
    change(vm, singleton, names, Visibility::Private).map(|()| this)
}

#[ruby_method("Module", "module_function", private)]
fn module_function(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Value> {
    if !this.is_module() {
        return Err(vm.type_error("module_function must be called for modules"));
    }
    if names.is_empty() {
        return set_default(vm, DefaultVisibility::ModuleFunction);
    }
    for &name in names {
        let name = Symbol::from_value(vm, name)?;
        let method = vm.require_method(this, name)?;
        vm.set_method_visibility(this, name, Visibility::Private)?;
        vm.add_module_function(this, method)?;
    }
    echo(vm, names)
}
