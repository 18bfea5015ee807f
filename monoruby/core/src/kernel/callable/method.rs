//! Method and UnboundMethod.

use monoruby_vm::{
    Args, Array, BoundMethod, Class, Method, MethodBody, MethodIdentity, Miss, Raised, Result, Symbol, Value,
    Visibility, Vm, primitive, ruby_method, sym,
};

use super::parameters::{
    Parameter, describe_parameters, method_arity, method_parameters, parameters_array, unnamed_parameters,
};
use crate::kernel::control::source_location;
use crate::kernel::module::attribute_location;

fn bound(vm: &mut Vm, receiver: Value, method: &'static Method, name: Symbol) -> BoundMethod {
    BoundMethod::new(vm, vm.classes.method, receiver, method, name)
}

fn unbound(vm: &mut Vm, class: Class, method: &'static Method, name: Symbol) -> BoundMethod {
    BoundMethod::new(vm, vm.classes.unbound_method, class.value(), method, name)
}

/// Whether it stands for a method that only `respond_to_missing?` knows.
fn is_missing(this: BoundMethod) -> bool {
    this.method().name != this.name()
}

fn is_bound(vm: &Vm, this: BoundMethod) -> bool {
    vm.is_a(this.value(), vm.classes.method)
}

/// The class where its lookup started.
fn start_class(vm: &Vm, this: BoundMethod) -> Class {
    this.receiver().as_class().filter(|_| !is_bound(vm, this)).unwrap_or_else(|| vm.class_of(this.receiver()))
}

/// What a call written where the builtin was called would find.
fn find_for_caller(vm: &mut Vm, class: Class, name: Symbol) -> Option<&'static Method> {
    match vm.caller_position() {
        Some((code, position)) => vm.find_method_in_scope(code.scope, position, class, name),
        None => vm.find_method(class, name),
    }
}

fn not_found_error(vm: &mut Vm, class: Class, name: Symbol, found: Option<&Method>) -> Raised {
    let subject = vm.describe_method_holder(class);
    let message = match Miss::of(found) {
        Miss::Private => format!("method '{name}' for {subject} is private"),
        Miss::Protected => format!("method '{name}' for {subject} is protected"),
        _ => format!("undefined method '{name}' for {subject}"),
    };
    vm.name_error(message, name, class.value())
}

fn method_of_object(vm: &mut Vm, receiver: Value, name: Symbol, private_too: bool) -> Result<BoundMethod> {
    let found = find_for_caller(vm, vm.class_of(receiver), name);
    let method = match found {
        Some(method) => Some(method).filter(|method| private_too || method.visibility == Visibility::Public),
        None if vm.has_method(receiver, name, private_too)? => vm.method_of(receiver, sym!("method_missing")),
        None => None,
    };
    let method = method.ok_or_else(|| not_found_error(vm, vm.class_of(receiver), name, found))?;
    Ok(bound(vm, receiver, method, name))
}

#[ruby_method("Kernel", "method")]
fn method(vm: &mut Vm, this: Value, name: Symbol) -> Result<BoundMethod> {
    method_of_object(vm, this, name, true)
}

#[ruby_method("Kernel", "public_method")]
fn public_method(vm: &mut Vm, this: Value, name: Symbol) -> Result<BoundMethod> {
    method_of_object(vm, this, name, false)
}

#[ruby_method("Kernel", "singleton_method")]
fn singleton_method(vm: &mut Vm, this: Value, name: Symbol) -> Result<BoundMethod> {
    let singleton = vm.existing_singleton_class(this);
    let is_own = |method: &&Method| singleton.is_some_and(|it| it.data().chain.borrow().contains(&method.owner));
    match vm.method_of(this, name).filter(is_own) {
        Some(method) => Ok(bound(vm, this, method, name)),
        None => {
            let shown = vm.inspect(this)?;
            Err(vm.name_error(format!("undefined singleton method '{name}' for '{shown}'"), name, this))
        }
    }
}

#[ruby_method("Module", "instance_method")]
fn instance_method(vm: &mut Vm, this: Class, name: Symbol) -> Result<BoundMethod> {
    let method = find_for_caller(vm, this, name).ok_or_else(|| not_found_error(vm, this, name, None))?;
    Ok(unbound(vm, this, method, name))
}

#[ruby_method("Module", "public_instance_method")]
fn public_instance_method(vm: &mut Vm, this: Class, name: Symbol) -> Result<BoundMethod> {
    match instance_method(vm, this, name)? {
        found if found.method().visibility == Visibility::Public => Ok(found),
        found => Err(not_found_error(vm, this, name, Some(found.method()))),
    }
}

/// A class's method relies on the layout of its instances, so it runs on nothing else.
pub(in crate::kernel) fn check_bindable(vm: &mut Vm, method: &Method, class: Class, relation: &str) -> Result<()> {
    let owner = method.owner.data().refined.get().unwrap_or(method.owner);
    if owner.is_module() || class.inherits(owner) {
        return Ok(());
    }
    Err(vm.type_error(match (owner.is_singleton(), relation) {
        (true, "a subclass") => "can't bind singleton method to a different class".into(),
        (true, _) => "singleton method called for a different object".into(),
        (false, _) => format!("bind argument must be {relation} of {}", vm.describe_class(owner)),
    }))
}

#[ruby_method("UnboundMethod", "bind")]
fn bind(vm: &mut Vm, this: BoundMethod, receiver: Value) -> Result<BoundMethod> {
    check_bindable(vm, this.method(), vm.class_of(receiver), "an instance")?;
    Ok(bound(vm, receiver, this.method(), this.name()))
}

#[ruby_method("UnboundMethod", "bind_call")]
fn bind_call(vm: &mut Vm, this: BoundMethod, args: &Args) -> Result<Value> {
    vm.check_arity(args.values().len(), 1, None)?;
    let receiver = args.values()[0];
    check_bindable(vm, this.method(), vm.class_of(receiver), "an instance")?;
    if is_missing(this) {
        return vm.call_missing(receiver, this.name(), &args.without_first(), Miss::Undefined);
    }
    vm.invoke(this.method(), receiver, &args.without_first())
}

#[ruby_method("Method", "unbind")]
fn unbind(vm: &mut Vm, this: BoundMethod) -> BoundMethod {
    unbound(vm, vm.class_of(this.receiver()), this.method(), this.name())
}

#[ruby_method("Method", "receiver")]
fn receiver(_vm: &Vm, this: BoundMethod) -> Value {
    this.receiver()
}

#[ruby_method("Method", "name")]
#[ruby_method("UnboundMethod", "name")]
fn name(_vm: &Vm, this: BoundMethod) -> Symbol {
    this.name()
}

#[ruby_method("Method", "original_name")]
#[ruby_method("UnboundMethod", "original_name")]
fn original_name(_vm: &Vm, this: BoundMethod) -> Symbol {
    if is_missing(this) { this.name() } else { this.method().original_name }
}

#[ruby_method("Method", "owner")]
#[ruby_method("UnboundMethod", "owner")]
fn owner(vm: &Vm, this: BoundMethod) -> Class {
    if is_missing(this) { start_class(vm, this) } else { this.method().owner }
}

#[ruby_method("Method", "arity")]
#[ruby_method("UnboundMethod", "arity")]
pub(super) fn arity(_vm: &Vm, this: BoundMethod) -> i64 {
    if is_missing(this) { -1 } else { method_arity(this.method()) }
}

fn parameter_list(this: BoundMethod) -> Vec<Parameter> {
    if is_missing(this) { unnamed_parameters(-1) } else { method_parameters(this.method()) }
}

#[ruby_method("Method", "parameters")]
#[ruby_method("UnboundMethod", "parameters")]
pub(super) fn parameters(vm: &mut Vm, this: BoundMethod) -> Result<Array> {
    parameters_array(vm, parameter_list(this))
}

/// Whether one positional argument and a block are all that it takes.
#[primitive]
fn method_is_unary(_vm: &Vm, this: BoundMethod) -> bool {
    matches!(parameter_list(this)[..], [("req", _)] | [("req", _), ("block", _)])
}

pub(super) fn place(vm: &mut Vm, this: BoundMethod) -> Option<(&'static str, i32)> {
    match this.method().body {
        _ if is_missing(this) => None,
        MethodBody::Reader(_) | MethodBody::Writer(_) => attribute_location(vm, this.method()),
        _ => this.method().code()?.user_location(),
    }
}

#[ruby_method("Method", "source_location")]
#[ruby_method("UnboundMethod", "source_location")]
fn location(vm: &mut Vm, this: BoundMethod) -> Option<Array> {
    place(vm, this).map(|(path, line)| source_location(vm, path, line))
}

/// Where the body was first defined, which for an alias may be further up than its owner.
fn identity(method: &Method) -> MethodIdentity {
    let own = MethodIdentity { owner: method.owner, name: method.original_name, occurrence: 0 };
    method.code().and_then(|code| code.identity).unwrap_or(own)
}

#[ruby_method("Method", "super_method")]
#[ruby_method("UnboundMethod", "super_method")]
fn super_method(vm: &mut Vm, this: BoundMethod) -> Option<BoundMethod> {
    let method = vm.find_super_method(start_class(vm, this), identity(this.method())).filter(|_| !is_missing(this))?;
    Some(BoundMethod::new(vm, vm.real_class_of(this.value()), this.receiver(), method, method.name))
}

#[ruby_method("Method", "==", "eql?")]
#[ruby_method("UnboundMethod", "==", "eql?")]
fn equals(vm: &Vm, this: BoundMethod, other: Value) -> bool {
    other.as_bound_method().is_some_and(|other| {
        is_bound(vm, this) == is_bound(vm, other)
            && (!is_bound(vm, this) || this.receiver() == other.receiver())
            && this.method().same_definition(other.method())
            && (identity(this.method()).owner == identity(other.method()).owner || this.method().code().is_none())
            && (this.name() == other.name() || !(is_missing(this) || is_missing(other)))
    })
}

#[ruby_method("Method", "hash")]
#[ruby_method("UnboundMethod", "hash")]
fn hash(vm: &Vm, this: BoundMethod) -> Value {
    let receiver = if is_bound(vm, this) { this.receiver().bits() } else { 0 };
    Value::fixnum(vm.hash_word(receiver ^ this.method().definition_id() as u64) as i64)
}

/// As in `Point(Comparable)#` or `Point.`.
fn describe_holder(vm: &mut Vm, this: BoundMethod) -> Result<String> {
    let owner = if is_missing(this) { owner(vm, this) } else { identity(this.method()).owner };
    let receiver = this.receiver();
    if !is_bound(vm, this) {
        return Ok(format!("{}#", vm.inspect(owner.value())?));
    }
    let (class, actual, separator) = match owner.data().attached.get() {
        Some(attached) => (receiver, attached, '.'),
        None if receiver.as_class().is_some() => (vm.class_of(receiver).value(), owner.value(), '#'),
        None if !vm.real_class_of(receiver).inherits(owner) => (vm.class_of(receiver).value(), owner.value(), '#'),
        None => (vm.real_class_of(receiver).value(), owner.value(), '#'),
    };
    let detail = if actual == class { String::new() } else { format!("({})", vm.inspect(actual)?) };
    Ok(format!("{}{detail}{separator}", vm.inspect(class)?))
}

#[ruby_method("Method", "inspect", "to_s")]
#[ruby_method("UnboundMethod", "inspect", "to_s")]
fn inspect(vm: &mut Vm, this: BoundMethod) -> Result<String> {
    let (holder, name, original) = (describe_holder(vm, this)?, this.name(), original_name(vm, this));
    let alias = if original == name { String::new() } else { format!("({original})") };
    let parameters = describe_parameters(&parameter_list(this));
    let place = place(vm, this).map(|(path, line)| format!(" {path}:{line}")).unwrap_or_default();
    Ok(format!("#<{}: {holder}{name}{alias}({parameters}){place}>", vm.class_name_of(this.value())))
}
