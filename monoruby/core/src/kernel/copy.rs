//! `dup` and `clone`, for objects and for modules.

use monoruby_vm::{
    Args, BoundMethod, Class, Hash, Keywords, LexicalScope, Method, MethodBody, MethodIdentity, Result, Value, Vm,
    ruby_method, sym,
};

use super::object::{freeze, is_special};

/// An object of the same class with the same fields, ready for `initialize_copy`.
fn allocate_copy(vm: &mut Vm, original: Value) -> Result<Value> {
    let class = vm.real_class_of(original);
    let copy = if let Some(module) = original.as_class() {
        match module.superclass() {
            _ if module.is_module() => vm.new_module(class).value(),
            _ if module.is_singleton() => return Err(vm.type_error("can't copy singleton class")),
            Some(superclass) => vm.new_class(superclass).value(),
            None if module != vm.classes.basic_object => vm.new_uninitialized_class().value(),
            None => return Err(vm.type_error("can't copy the root class")),
        }
    } else if let Some(procedure) = original.as_proc() {
        procedure.copy(vm, class, procedure.is_lambda()).value()
    } else if let Some(bound) = original.as_bound_method() {
        BoundMethod::new(vm, class, bound.receiver(), bound.method(), bound.name()).value()
    } else if let Some(binding) = super::binding::copy_binding(vm, original) {
        binding
    } else {
        vm.allocate_instance(class)?
    };
    vm.copy_fields(original, copy);
    super::memory::copy_finalizers(vm, original, copy).map(|()| copy)
}

#[ruby_method("Kernel", "dup")]
fn dup(vm: &mut Vm, this: Value) -> Result<Value> {
    if is_special(this) {
        return Ok(this);
    }
    let copy = allocate_copy(vm, this)?;
    if let (Some(from), Some(to)) = (this.as_class(), copy.as_class()) {
        copy_module(vm, from, to);
        copy_singleton_class(vm, this, copy)?;
    }
    vm.send(copy, sym!("initialize_dup"), &[this])?;
    Ok(copy)
}

fn freeze_option(vm: &mut Vm, options: Keywords) -> Result<Option<bool>> {
    match options.take(vm, [sym!("freeze")])?[0].unwrap_or_default() {
        Value::NIL => Ok(None),
        flag @ (Value::TRUE | Value::FALSE) => Ok(Some(flag.is_truthy())),
        other => Err(vm.argument_error(format!("unexpected value for freeze: {}", vm.class_name_of(other)))),
    }
}

#[ruby_method("Kernel", "clone")]
fn clone(vm: &mut Vm, this: Value, options: Keywords) -> Result<Value> {
    let frozen = freeze_option(vm, options)?;
    if !is_special(this) {
        return clone_object(vm, this, frozen);
    }
    if frozen == Some(false) {
        return Err(vm.argument_error(format!("can't unfreeze {}", vm.class_name_of(this))));
    }
    Ok(this)
}

/// The copy is as frozen as the original, unless `frozen` says.
pub(super) fn clone_object(vm: &mut Vm, original: Value, frozen: Option<bool>) -> Result<Value> {
    let copy = allocate_copy(vm, original)?;
    if let (Some(from), Some(to)) = (original.as_class(), copy.as_class()) {
        copy_module(vm, from, to);
    }
    copy_singleton_class(vm, original, copy)?;
    if let Some(frozen) = frozen {
        let options = Hash::new(vm);
        options.insert(vm, sym!("freeze").into(), frozen.into())?;
        vm.send_with(copy, sym!("initialize_clone"), &Args::new(&[original, options.value()]).with_keywords(true))?;
    } else {
        vm.send(copy, sym!("initialize_clone"), &[original])?;
    }
    if let (Some(original), Some(copy), None) = (original.as_string(), copy.as_string(), frozen) {
        copy.chill_like(original);
    }
    Ok(if frozen.unwrap_or(original.is_frozen()) { freeze(vm, copy) } else { copy })
}

fn copy_singleton_class(vm: &mut Vm, original: Value, copy: Value) -> Result<()> {
    if let Some(from) = vm.existing_singleton_class(original) {
        let to = vm.singleton_class(copy)?;
        vm.copy_fields(from.value(), to.value());
        copy_module(vm, from, to);
    }
    Ok(())
}

/// Copies the mixins, constants, class variables and methods.
fn copy_module(vm: &mut Vm, from: Class, to: Class) {
    let chain = from.data().chain.borrow().clone();
    for &module in chain.iter().filter(|&&module| module != from) {
        module.data().includers.borrow_mut().push(to);
    }
    to.data().chain.replace(chain.into_iter().map(|module| if module == from { to } else { module }).collect());
    to.data().constants.replace(from.data().constants.borrow().clone());
    let variables = from.data().variables.borrow().clone();
    variables.into_iter().for_each(|(name, cell)| vm.add_class_variable(to, name, cell.at(0)));
    vm.heap.write_barrier(to.value().bits() as usize);
    crate::system::copy_autoloads(vm, from, to);
    if !to.is_module() {
        to.data().allocator.set(from.data().allocator.get());
    }
    for method in from.method_names().into_iter().filter_map(|name| from.own_method(name)) {
        let body = moved_body(vm, method, from, to);
        vm.put_method(to, Method { owner: to, body, ..*method }.leak());
    }
}

/// A body whose `super` and constants start from `to` where the original's start from `from`.
fn moved_body(vm: &mut Vm, method: &Method, from: Class, to: Class) -> MethodBody {
    match method.body {
        MethodBody::Bytecode(code) => MethodBody::Bytecode(vm.rebind_code(code, |context| {
            context.identity =
                context.identity.map(|it| if it.owner == from { MethodIdentity { owner: to, ..it } } else { it });
            if context.scope.module == from {
                (context.scope, context.definee) = (LexicalScope::new(to, context.scope.parent), to);
            }
        })),
        MethodBody::Proc(body) => vm.method_body_from_proc(body, to, method.original_name),
        body => body,
    }
}

#[ruby_method("Kernel", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Value, original: Value) -> Result<Value> {
    if this != original {
        vm.check_frozen(this)?;
        if vm.real_class_of(this) != vm.real_class_of(original) {
            return Err(vm.type_error("initialize_copy should take same class object"));
        }
    }
    Ok(this)
}

#[ruby_method("Kernel", "initialize_dup", private)]
fn initialize_dup(vm: &mut Vm, this: Value, original: Value) -> Result<Value> {
    vm.send(this, sym!("initialize_copy"), &[original]).map(|_| this)
}

#[ruby_method("Kernel", "initialize_clone", private)]
fn initialize_clone(vm: &mut Vm, this: Value, original: Value, options: Keywords) -> Result<Value> {
    freeze_option(vm, options)?;
    initialize_dup(vm, this, original)
}
