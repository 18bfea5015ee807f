//! Defining, aliasing and removing methods.

use std::collections::HashMap;

use monoruby_vm::{
    Array, Block, Class, DefaultVisibility, FromValue, Method, MethodBody, MethodIdentity, NativeData, Result, Symbol,
    Value, Visibility, Vm, ruby_method,
};

use super::visibility::default_visibility;
use crate::kernel::callable::{accept_ruby2_keywords, check_bindable};
use crate::kernel::control::calling_code;
use crate::kernel::names::{NameKind, affixed};

/// Where each attribute method was defined. It has no code that could say.
#[derive(Default)]
struct AttributeLocations(HashMap<(Class, Symbol), (&'static str, i32)>);

impl NativeData for AttributeLocations {}

pub(in crate::kernel) fn attribute_location(vm: &mut Vm, method: &Method) -> Option<(&'static str, i32)> {
    let locations = &vm.state::<AttributeLocations>().0;
    method.owner.find_in_ancestors(|module| locations.get(&(module, method.original_name)).copied())
}

fn define_attributes(vm: &mut Vm, owner: Class, names: &[Value], read: bool, write: bool) -> Result<Array> {
    let visibility = match default_visibility(vm, owner)? {
        DefaultVisibility::Plain(visibility) => visibility,
        DefaultVisibility::ModuleFunction => {
            vm.warn_if_verbose("attribute accessor as module_function")?;
            Visibility::Private
        }
    };
    // In `startup/`, an instance variable is a hidden field.
    let sigil = if calling_code(vm).is_some_and(|code| code.source.builtin) { "%" } else { "@" };
    let defined = Array::new(vm);
    for &name in names {
        let name = Symbol::from_value(vm, name)?;
        let field = affixed(sigil, NameKind::Attribute.check(vm, owner, name)?, "");
        let reader = read.then_some((name, MethodBody::Reader(field)));
        let writer = write.then(|| (affixed("", name, "="), MethodBody::Writer(field)));
        for (name, body) in reader.into_iter().chain(writer) {
            if let Some((code, position)) = vm.caller_position() {
                vm.state::<AttributeLocations>().0.insert((owner, name), (&code.source.path, position.line));
            }
            vm.add_method(Method { name, original_name: name, owner, visibility, body })?;
            defined.push(vm, name.into())?;
        }
    }
    Ok(defined)
}

#[ruby_method("Module", "attr_reader")]
fn attr_reader(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Array> {
    define_attributes(vm, this, names, true, false)
}

#[ruby_method("Module", "attr_writer")]
fn attr_writer(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Array> {
    define_attributes(vm, this, names, false, true)
}

#[ruby_method("Module", "attr_accessor")]
fn attr_accessor(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Array> {
    define_attributes(vm, this, names, true, true)
}

#[ruby_method("Module", "attr")]
fn attr(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Array> {
    let [name, writable @ (Value::TRUE | Value::FALSE)] = *names else { return attr_reader(vm, this, names) };
    vm.warn_of_deprecation("optional boolean argument is obsoleted")?;
    define_attributes(vm, this, &[name], true, writable.is_truthy())
}

/// The body that `define_method` makes of a Proc, a Method or an UnboundMethod.
fn body_from(vm: &mut Vm, owner: Class, name: Symbol, given: Option<Value>, block: Option<Block>) -> Result<Method> {
    let given = given.or_else(|| block.map(|block| block.to_proc().value()));
    let given = given.ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))?;
    let (body, original_name) = if let Some(procedure) = given.as_proc() {
        (vm.method_body_from_proc(procedure, owner, name), name)
    } else if let Some(bound) = given.as_bound_method() {
        let method = bound.method();
        check_bindable(vm, method, owner, "a subclass")?;
        let identity = Some(MethodIdentity { owner, name: method.original_name, occurrence: 0 });
        let body = match method.body {
            MethodBody::Bytecode(code) => MethodBody::Bytecode(vm.rebind_code(code, |it| it.identity = identity)),
            body => body,
        };
        (body, method.original_name)
    } else {
        let class = vm.class_name_of(given);
        return Err(vm.type_error(format!("wrong argument type {class} (expected Proc/Method/UnboundMethod)")));
    };
    Ok(Method { name, original_name, owner, visibility: Visibility::Public, body })
}

#[ruby_method("Module", "define_method")]
fn define_method(vm: &mut Vm, this: Class, name: Symbol, body: Option<Value>, block: Option<Block>) -> Result<Symbol> {
    let method = body_from(vm, this, name, body, block)?;
    match default_visibility(vm, this)? {
        DefaultVisibility::Plain(visibility) => vm.add_method(Method { visibility, ..method })?,
        DefaultVisibility::ModuleFunction => {
            vm.add_method(Method { visibility: Visibility::Private, ..method })?;
            vm.add_module_function(this, &method)?;
        }
    }
    Ok(name)
}

#[ruby_method("Kernel", "define_singleton_method")]
fn define_singleton(
    vm: &mut Vm,
    this: Value,
    name: Symbol,
    body: Option<Value>,
    block: Option<Block>,
) -> Result<Symbol> {
    let singleton = vm.singleton_class(this)?;
    let method = body_from(vm, singleton, name, body, block)?;
    vm.add_method(method).map(|()| name)
}

#[ruby_method("Module", "alias_method")]
fn alias_method(vm: &mut Vm, this: Class, new_name: Symbol, old_name: Symbol) -> Result<Symbol> {
    vm.alias_method(this, new_name, old_name).map(|()| new_name)
}

#[ruby_method("Module", "remove_method")]
fn remove_method(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Class> {
    names.iter().try_for_each(|&name| Symbol::from_value(vm, name).and_then(|name| vm.remove_method(this, name)))?;
    Ok(this)
}

#[ruby_method("Module", "undef_method")]
fn undef_method(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Class> {
    names.iter().try_for_each(|&name| Symbol::from_value(vm, name).and_then(|name| vm.undef_method(this, name)))?;
    Ok(this)
}

#[ruby_method("Module", "ruby2_keywords", private)]
fn ruby2_keywords(vm: &mut Vm, this: Class, names: &[Value]) -> Result<()> {
    vm.check_class_frozen(this)?;
    for &name in names {
        let name = Symbol::from_value(vm, name)?;
        vm.require_method(this, name)?;
        let obstacle = match this.own_method(name).map(Method::code) {
            None => "can only set in method defining module",
            Some(None) => "method not defined in Ruby",
            Some(Some(code)) if accept_ruby2_keywords(code) => continue,
            Some(_) => "method accepts keywords or post arguments or method does not accept argument splat",
        };
        vm.warn(format!("Skipping set of ruby2_keywords flag for {name} ({obstacle})"))?;
    }
    Ok(())
}
