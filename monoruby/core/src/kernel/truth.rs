//! nil, true and false.

use monoruby_vm::{Array, Encoding, Hash, RString, Result, Value, Vm, ruby_method, sym};

#[ruby_method("NilClass", "to_s")]
#[ruby_method("TrueClass", "to_s", "inspect")]
#[ruby_method("FalseClass", "to_s", "inspect")]
fn to_s(vm: &mut Vm, this: Value) -> RString {
    let spelling = match this {
        Value::TRUE => sym!("true"),
        Value::FALSE => sym!("false"),
        _ => sym!(""),
    };
    crate::text::symbol::name(vm, spelling)
}

#[ruby_method("NilClass", "inspect")]
fn inspect(vm: &mut Vm, _this: Value) -> Result<RString> {
    RString::from_bytes(vm, b"nil", Encoding::US_ASCII)
}

#[ruby_method("NilClass", "to_a")]
fn to_a(vm: &mut Vm, _this: Value) -> Array {
    Array::new(vm)
}

#[ruby_method("NilClass", "to_h")]
fn to_h(vm: &mut Vm, _this: Value) -> Hash {
    Hash::new(vm)
}

#[ruby_method("NilClass", "to_i")]
fn to_i(_vm: &Vm, _this: Value) -> i64 {
    0
}

#[ruby_method("NilClass", "to_f")]
fn to_f(_vm: &Vm, _this: Value) -> f64 {
    0.0
}

#[ruby_method("NilClass", "=~")]
fn matches(_vm: &Vm, _this: Value, _other: Value) {}

#[ruby_method("NilClass", "&")]
#[ruby_method("TrueClass", "&")]
#[ruby_method("FalseClass", "&")]
fn and(_vm: &Vm, this: bool, other: bool) -> bool {
    this && other
}

#[ruby_method("TrueClass", "|")]
fn or(_vm: &Vm, this: bool, other: bool) -> bool {
    this || other
}

/// For a false receiver, `|` is the same.
#[ruby_method("NilClass", "^", "|")]
#[ruby_method("FalseClass", "^", "|")]
#[ruby_method("TrueClass", "^")]
fn xor(_vm: &Vm, this: bool, other: bool) -> bool {
    this != other
}
