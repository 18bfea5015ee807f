//! Reflection on class variables.

use monoruby_vm::{Array, Class, Result, Value, Vm, ruby_method};

use crate::kernel::array_of;
use crate::kernel::names::NameKind::ClassVariable;

#[ruby_method("Module", "class_variables")]
fn list(vm: &mut Vm, this: Class, inherited: Option<bool>) -> Result<Array> {
    let mut names = Vec::new();
    for holder in if inherited == Some(false) { vec![this] } else { this.variable_holders() } {
        let new: Vec<_> = holder.data().variables.borrow().keys().copied().filter(|it| !names.contains(it)).collect();
        names.extend(new);
    }
    array_of(vm, names)
}

#[ruby_method("Module", "class_variable_get")]
fn get(vm: &mut Vm, this: Class, name: Value) -> Result<Value> {
    let name = ClassVariable.check(vm, this, name)?;
    vm.get_class_variable(this, name)
}

#[ruby_method("Module", "class_variable_set")]
fn set(vm: &mut Vm, this: Class, name: Value, value: Value) -> Result<Value> {
    let name = ClassVariable.check(vm, this, name)?;
    vm.set_class_variable(this, name, value).map(|()| value)
}

#[ruby_method("Module", "class_variable_defined?")]
fn is_defined(vm: &mut Vm, this: Class, name: Value) -> Result<bool> {
    ClassVariable.check(vm, this, name).map(|name| vm.has_class_variable(this, name))
}

#[ruby_method("Module", "remove_class_variable")]
fn remove(vm: &mut Vm, this: Class, name: Value) -> Result<Value> {
    let name = ClassVariable.check(vm, this, name)?;
    vm.check_class_frozen(this)?;
    let removed = vm.remove_class_variable(this, name);
    removed.ok_or_else(|| {
        let class = vm.describe_class(this);
        let message = match vm.has_class_variable(this, name) {
            true => format!("cannot remove {name} for {class}"),
            false => format!("class variable {name} not defined for {class}"),
        };
        vm.name_error(message, name, this.value())
    })
}
