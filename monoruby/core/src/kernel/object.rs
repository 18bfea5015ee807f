//! What every object answers: identity, equality, class, description and conversion.

use monoruby_vm::{
    Array, Class, Conversion, Hash, Kind, RString, Result, Symbol, Value, Visibility, Vm, primitive, ruby_method, sym,
};

use super::instance_variables::instance_variable_names;

#[ruby_method("BasicObject", "initialize", private, intrinsic = DoNothing)]
fn initialize(_vm: &Vm, _this: Value) {}

#[ruby_method("BasicObject", "singleton_method_added", private)]
#[ruby_method("BasicObject", "singleton_method_removed", private)]
#[ruby_method("BasicObject", "singleton_method_undefined", private)]
#[ruby_method("Module", "method_added", private)]
#[ruby_method("Module", "method_removed", private)]
#[ruby_method("Module", "method_undefined", private)]
#[ruby_method("Module", "const_added", private)]
#[ruby_method("Module", "included", private)]
#[ruby_method("Module", "extended", private)]
#[ruby_method("Module", "prepended", private)]
#[ruby_method("Class", "inherited", private)]
fn default_hook(_vm: &Vm, _this: Value, _subject: Value) {}

#[ruby_method("BasicObject", "==", "equal?", intrinsic = Identical)]
#[ruby_method("Module", "==", intrinsic = Identical)]
#[ruby_method("Kernel", "eql?")]
fn is_identical(_vm: &Vm, this: Value, other: Value) -> bool {
    this == other
}

#[ruby_method("BasicObject", "!", intrinsic = Not)]
fn not(_vm: &Vm, this: Value) -> bool {
    !this.is_truthy()
}

#[ruby_method("BasicObject", "!=", intrinsic = NotEqual)]
fn is_unequal(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    Ok(!vm.send(this, sym!("=="), &[other])?.is_truthy())
}

#[ruby_method("Kernel", "===", intrinsic = CaseEqual)]
#[ruby_method("NilClass", "===", intrinsic = CaseEqual)]
#[ruby_method("TrueClass", "===", intrinsic = CaseEqual)]
#[ruby_method("FalseClass", "===", intrinsic = CaseEqual)]
fn case_equal(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    vm.is_equal(this, other)
}

#[ruby_method("Kernel", "!~")]
fn does_not_match(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    Ok(!vm.send(this, sym!("=~"), &[other])?.is_truthy())
}

#[ruby_method("Kernel", "<=>")]
fn compare(vm: &mut Vm, this: Value, other: Value) -> Result<Option<i64>> {
    Ok(vm.is_equal(this, other)?.then_some(0))
}

#[ruby_method("Kernel", "hash")]
fn hash(vm: &Vm, this: Value) -> Value {
    Value::fixnum(vm.hash_word(this.bits()) as i64)
}

#[ruby_method("BasicObject", "__id__")]
#[ruby_method("Kernel", "object_id")]
pub(super) fn object_id(vm: &mut Vm, this: Value) -> i64 {
    this.as_object().map_or(this.bits() as i64, |object| vm.object_id(object) + FIRST_HEAP_ID)
}

/// Keeps the ids of objects clear of those of nil and true.
const FIRST_HEAP_ID: i64 = 16;

pub(super) fn object_with_id(vm: &Vm, id: i64) -> Option<Value> {
    let immediate = [Value::NIL, Value::TRUE, Value::FALSE].into_iter().find(|it| it.bits() as i64 == id);
    let fixnum = (id & 1 == 1).then(|| Value::fixnum(id >> 1));
    immediate.or(fixnum).or_else(|| vm.object_with_id(id.checked_sub(FIRST_HEAP_ID)?))
}

#[ruby_method("Kernel", "nil?", intrinsic = IsNil)]
#[ruby_method("NilClass", "nil?", intrinsic = IsNil)]
fn is_nil(_vm: &Vm, this: Value) -> bool {
    this.is_nil()
}

#[ruby_method("Kernel", "itself", intrinsic = Itself)]
fn itself(_vm: &Vm, this: Value) -> Value {
    this
}

#[ruby_method("Kernel", "class", intrinsic = ClassOf)]
fn class(vm: &Vm, this: Value) -> Class {
    vm.real_class_of(this)
}

#[ruby_method("Kernel", "singleton_class")]
fn singleton_class(vm: &mut Vm, this: Value) -> Result<Class> {
    vm.singleton_class(this)
}

fn require_module(vm: &mut Vm, value: Value) -> Result<Class> {
    value.as_class().ok_or_else(|| vm.type_error("class or module required"))
}

#[ruby_method("Kernel", "is_a?", "kind_of?", intrinsic = IsA)]
fn is_a(vm: &mut Vm, this: Value, module: Value) -> Result<bool> {
    require_module(vm, module).map(|module| vm.is_a(this, module))
}

#[ruby_method("Kernel", "instance_of?", intrinsic = IsInstanceOf)]
fn is_instance_of(vm: &mut Vm, this: Value, class: Value) -> Result<bool> {
    Ok(require_module(vm, class)? == vm.real_class_of(this))
}

#[ruby_method("Kernel", "freeze")]
#[ruby_method("Module", "freeze")]
pub(super) fn freeze(vm: &Vm, this: Value) -> Value {
    if let Some(singleton) = vm.existing_singleton_class(this) {
        singleton.value().freeze();
    }
    this.freeze()
}

#[ruby_method("Kernel", "frozen?", intrinsic = IsFrozen)]
fn is_frozen(_vm: &Vm, this: Value) -> bool {
    this.is_frozen()
}

#[ruby_method("Kernel", "respond_to?", intrinsic = RespondsTo)]
fn responds_to(vm: &mut Vm, this: Value, name: Symbol, private_too: Option<bool>) -> Result<bool> {
    let private_too = private_too.unwrap_or(false);
    match vm.refined_method_of(this, name) {
        Some(refined) => Ok(private_too || refined.visibility == Visibility::Public),
        None => vm.has_method(this, name, private_too),
    }
}

#[ruby_method("Kernel", "respond_to_missing?", private)]
fn responds_to_missing(_vm: &Vm, _this: Value, _name: Value, _private_too: Value) -> bool {
    false
}

#[ruby_method("Kernel", "to_s")]
fn to_s(vm: &Vm, this: Value) -> String {
    vm.default_to_s(this)
}

/// The instance variables that `inspect` shows.
fn inspected_names(vm: &mut Vm, this: Value) -> Result<Vec<Symbol>> {
    let chosen = vm.send_if_responds(this, sym!("instance_variables_to_inspect"), &[])?.and_then(Value::non_nil);
    let mut names = instance_variable_names(vm, this);
    if let Some(chosen) = chosen {
        let chosen = chosen.as_array().ok_or_else(|| {
            let class = vm.class_name_of(chosen);
            vm.type_error(format!(
                "Expected #instance_variables_to_inspect to return an Array or nil, but it returned {class}"
            ))
        })?;
        names.retain(|&name| chosen.as_slice(vm).contains(&name.into()));
    }
    Ok(names)
}

#[ruby_method("Kernel", "instance_variables_to_inspect", private)]
fn instance_variables_to_inspect(_vm: &Vm, _this: Value) {}

#[ruby_method("Kernel", "inspect")]
fn inspect(vm: &mut Vm, this: Value) -> Result<String> {
    let (mut text, names) = (vm.default_to_s(this), inspected_names(vm, this)?);
    if names.is_empty() {
        return Ok(text);
    }
    text.pop();
    let fields = vm.guard_recursion(sym!("inspect"), this, Value::NIL, |vm| {
        let mut fields = Vec::new();
        for name in names {
            if let Some(value) = vm.ivar(this, name) {
                fields.push(format!("{name}={}", vm.inspect(value)?));
            }
        }
        Ok(fields.join(", "))
    })?;
    Ok(format!("{text} {}>", fields.as_deref().unwrap_or("...")))
}

#[primitive]
fn kernel_main(vm: &Vm) -> Value {
    vm.main
}

#[ruby_method("Kernel", "Array", module_function)]
fn convert_to_array(vm: &mut Vm, _this: Value, value: Value) -> Result<Array> {
    if let Some(array) = vm.try_convert(value, Conversion::TO_ARY)? {
        return Ok(array);
    }
    Ok(vm.try_convert(value, Conversion::TO_A)?.unwrap_or_else(|| Array::of(vm, [value])))
}

#[ruby_method("Kernel", "String", module_function)]
pub(super) fn convert_to_string(vm: &mut Vm, _this: Value, value: Value) -> Result<RString> {
    if let Some(string) = vm.try_convert(value, Conversion::TO_STR)? {
        return Ok(string);
    }
    let to_s = Conversion { class: "String", method: || sym!("to_s"), cast: Value::as_string };
    vm.try_convert(value, to_s)?
        .ok_or_else(|| vm.type_error(format!("can't convert {} into String", vm.type_name_of(value))))
}

#[ruby_method("Kernel", "Hash", module_function)]
fn convert_to_hash(vm: &mut Vm, _this: Value, value: Value) -> Result<Hash> {
    match vm.try_convert(value, Conversion::TO_HASH)? {
        Some(hash) => Ok(hash),
        None if value.is_nil() || value.as_array().is_some_and(Array::is_empty) => Ok(Hash::new(vm)),
        None => Err(vm.type_error(format!("can't convert {} into Hash", vm.class_name_of(value)))),
    }
}

/// Whether the value has no identity apart from what it stands for, so that a copy is the value itself.
pub(super) fn is_special(value: Value) -> bool {
    matches!(value.kind(), Kind::Immediate | Kind::Float | Kind::Bignum)
}
