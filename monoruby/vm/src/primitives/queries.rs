//! `defined?`, and the tests that `rescue`, `when` and `in` make.

use super::definition::class_variable_scope;
use crate::{Class, Result, Symbol, TraceEvent, TraceKind, Value, Visibility, Vm, primitive, sym};

#[primitive(intrinsic = HasIvar)]
fn has_ivar(vm: &mut Vm, holder: Value, name: Symbol) -> bool {
    vm.ivar(holder, name).is_some()
}

#[primitive]
fn has_global(vm: &mut Vm, name: Symbol) -> bool {
    vm.global(name).is_defined()
}

#[primitive]
fn has_class_variable(vm: &mut Vm, name: Symbol) -> bool {
    vm.has_class_variable(class_variable_scope(vm).unwrap_or(vm.classes.object), name)
}

#[primitive]
fn has_constant(vm: &mut Vm, name: Symbol) -> bool {
    vm.find_lexical_constant(vm.current_code().scope, name).is_some()
}

#[primitive]
fn has_scoped_constant(vm: &mut Vm, scope: Value, name: Symbol) -> bool {
    scope.as_class().and_then(|scope| vm.find_scoped_constant(scope, name)).is_some_and(|found| !found.1.private)
}

#[primitive]
fn has_method(vm: &mut Vm, caller: Value, receiver: Value, name: Symbol, private_allowed: bool) -> Result<bool> {
    match vm.refined_method_of(receiver, name).or_else(|| vm.method_of(receiver, name)) {
        Some(method) if method.visibility == Visibility::Public => Ok(true),
        Some(method) if method.visibility == Visibility::Protected => {
            Ok(private_allowed || vm.is_a(caller, method.owner))
        }
        Some(_) if private_allowed => Ok(true),
        _ => vm.has_method(receiver, name, private_allowed),
    }
}

#[primitive]
fn has_super(vm: &mut Vm, receiver: Value) -> bool {
    vm.current_code().identity.and_then(|identity| vm.find_super_method(vm.class_of(receiver), identity)).is_some()
}

#[primitive]
fn rescue_matches(vm: &mut Vm, exception: Value, classes: &[Value]) -> Result<bool> {
    for &class in classes {
        if class.as_class().is_none() {
            return Err(vm.type_error("class or module required for rescue clause"));
        }
        if vm.send(class, sym!("==="), &[exception])?.is_truthy() {
            if vm.is_tracing(TraceKind::Rescue) && !vm.current_code().source.builtin {
                vm.fire(TraceEvent::new(TraceKind::Rescue, exception))?;
            }
            return Ok(true);
        }
    }
    Ok(false)
}

#[primitive]
fn standard_error(vm: &mut Vm) -> Class {
    vm.classes.standard_error
}

#[primitive(intrinsic = RestoreError)]
fn restore_error(vm: &mut Vm, saved: Value) {
    vm.error_info = saved;
}

#[primitive]
fn raise_error(vm: &mut Vm, class: Symbol, message: Value) -> Result<()> {
    let class = vm.class_named(&class.to_string()).unwrap_or(vm.classes.runtime_error);
    let message = vm.to_s(message)?.to_string_lossy();
    Err(vm.error(class, message))
}

#[primitive]
fn any_matches(vm: &mut Vm, subject: Value, patterns: &[Value]) -> Result<bool> {
    for &pattern in patterns {
        if vm.send(pattern, sym!("==="), &[subject])?.is_truthy() {
            return Ok(true);
        }
    }
    Ok(false)
}

#[primitive]
fn any_truthy(_vm: &Vm, values: &[Value]) -> bool {
    values.iter().any(|value| value.is_truthy())
}

fn deconstruct_with(
    vm: &mut Vm,
    value: Value,
    method: Symbol,
    arguments: &[Value],
    kind: crate::Kind,
) -> Result<Value> {
    let parts = match vm.refined_method_of(value, method) {
        Some(refined) => vm.invoke(refined, value, &crate::Args::new(arguments))?,
        None if vm.responds_to(value, method, false)? => vm.send(value, method, arguments)?,
        None => return Ok(Value::NIL),
    };
    match parts {
        parts if parts.kind() == kind => Ok(parts),
        _ => Err(vm.type_error(format!("{method} must return {kind:?}"))),
    }
}

#[primitive(intrinsic = Deconstruct)]
fn deconstruct(vm: &mut Vm, value: Value) -> Result<Value> {
    deconstruct_with(vm, value, sym!("deconstruct"), &[], crate::Kind::Array)
}

#[primitive(intrinsic = DeconstructKeys)]
fn deconstruct_keys(vm: &mut Vm, value: Value, keys: Value) -> Result<Value> {
    deconstruct_with(vm, value, sym!("deconstruct_keys"), &[keys], crate::Kind::Hash)
}

#[primitive]
fn no_matching_pattern(vm: &mut Vm, value: Value, reason: &[Value]) -> Result<()> {
    let mut message = vm.inspect(value)?;
    if !reason.is_empty() {
        let reason = vm.send(vm.classes.kernel.value(), sym!("format"), reason)?;
        message = format!("{message}: {}", vm.to_s(reason)?.to_string_lossy());
    }
    Err(vm.error(vm.classes.no_matching_pattern_error, message))
}

#[primitive]
fn no_matching_pattern_key(vm: &mut Vm, value: Value, hash: Value, key: Value) -> Result<()> {
    let message = format!("{}: key not found: {}", vm.inspect(value)?, vm.inspect(key)?);
    Err(vm.error_with(
        vm.classes.no_matching_pattern_key_error,
        message,
        &[(sym!("%key"), key), (sym!("%matchee"), hash)],
    ))
}
