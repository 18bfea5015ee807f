//! Reflection on instance variables. Hidden fields are out of its reach, since their names do not start with `@`.

use monoruby_vm::{Array, Result, Symbol, Value, Vm, ruby_method};

use super::array_of;
use super::names::NameKind::InstanceVariable;

pub(super) fn instance_variable_names(vm: &Vm, holder: Value) -> Vec<Symbol> {
    let mut names = vm.field_names(holder);
    names.retain(|name| name.bytes().starts_with(b"@"));
    names
}

#[ruby_method("Kernel", "instance_variables")]
fn list(vm: &mut Vm, this: Value) -> Result<Array> {
    array_of(vm, instance_variable_names(vm, this))
}

/// The name and value of a variable that is set, whose spelling therefore needs no checking.
#[inline]
fn existing(vm: &mut Vm, holder: Value, name: Value) -> Option<(Symbol, Value)> {
    let name = name.as_symbol().filter(|name| name.bytes().first() == Some(&b'@'))?;
    Some((name, vm.ivar(holder, name)?))
}

#[ruby_method("Kernel", "instance_variable_get", intrinsic = GetIvar)]
fn get(vm: &mut Vm, this: Value, name: Value) -> Result<Option<Value>> {
    match existing(vm, this, name) {
        Some((_, value)) => Ok(Some(value)),
        None => InstanceVariable.check(vm, this, name).map(|name| vm.ivar(this, name)),
    }
}

#[ruby_method("Kernel", "instance_variable_defined?")]
fn is_defined(vm: &mut Vm, this: Value, name: Value) -> Result<bool> {
    Ok(get(vm, this, name)?.is_some())
}

#[ruby_method("Kernel", "instance_variable_set", intrinsic = SetIvar)]
fn set(vm: &mut Vm, this: Value, name: Value, value: Value) -> Result<Value> {
    let name = existing(vm, this, name).map_or_else(|| InstanceVariable.check(vm, this, name), |found| Ok(found.0))?;
    vm.set_ivar(this, name, value).map(|()| value)
}

#[ruby_method("Kernel", "remove_instance_variable")]
fn remove(vm: &mut Vm, this: Value, name: Value) -> Result<Value> {
    let name = InstanceVariable.check(vm, this, name)?;
    vm.remove_ivar(this, name)?
        .ok_or_else(|| vm.name_error(format!("instance variable {name} not defined"), name, this))
}
