//! The conversions and tests that all of `startup/` shares. A program cannot override them.

use monoruby_vm::{Array, Class, Conversion, Hash, RString, Result, Symbol, Value, Vm, primitive};

#[primitive]
fn to_long(_vm: &Vm, number: i64) -> i64 {
    number
}

#[primitive]
fn to_int(vm: &mut Vm, value: Value) -> Result<Value> {
    vm.to_integer(value)
}

#[primitive]
fn to_str(_vm: &Vm, string: RString) -> RString {
    string
}

#[primitive]
fn to_ary(_vm: &Vm, array: Array) -> Array {
    array
}

#[primitive]
fn try_to_ary(vm: &mut Vm, value: Value) -> Result<Option<Array>> {
    vm.try_convert(value, Conversion::TO_ARY)
}

#[primitive]
fn to_hash(_vm: &Vm, hash: Hash) -> Hash {
    hash
}

/// A Symbol, from a Symbol or a String.
#[primitive]
fn to_name(_vm: &Vm, name: Symbol) -> Symbol {
    name
}

#[primitive]
fn check_frozen(vm: &mut Vm, value: Value) -> Result<Value> {
    vm.check_frozen(value).map(|()| value)
}

#[primitive]
fn allocate_instance(vm: &mut Vm, class: Class) -> Result<Value> {
    vm.allocate_instance(class)
}

#[primitive(intrinsic = ClassOf)]
fn class_of(vm: &Vm, value: Value) -> Class {
    vm.real_class_of(value)
}

#[primitive(intrinsic = IsA)]
fn is_a(vm: &Vm, value: Value, module: Class) -> bool {
    vm.is_a(value, module)
}

#[primitive(intrinsic = Identical)]
fn identical(_vm: &Vm, one: Value, other: Value) -> bool {
    one == other
}
