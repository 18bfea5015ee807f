//! Listing and tracing global variables, and the special ones that belong to no class.

use monoruby_vm::{Array, Block, Conversion, Result, Symbol, Value, Vm, ruby_method, sym};

use super::array_of;

pub(super) fn define(vm: &mut Vm) {
    for name in ["$-a", "$-l", "$-p"] {
        vm.define_global(name, |_| Ok(Value::FALSE), None);
    }
    vm.define_global(
        "$=",
        |vm| vm.warn_of_deprecation("variable $= is no longer effective").map(|()| Value::FALSE),
        Some(|vm, _| vm.warn_of_deprecation("variable $= is no longer effective; ignored")),
    );
    vm.define_global("$;", |vm| Ok(vm.global(sym!("$;")).value.get()), Some(set_field_pattern));
    vm.alias_global(sym!("$-F"), sym!("$;"));
}

/// `String#split` reads the variable's own value.
fn set_field_pattern(vm: &mut Vm, mut pattern: Value) -> Result<()> {
    if !pattern.is_nil() {
        if !vm.class_named("Regexp").is_some_and(|regexp| vm.is_a(pattern, regexp)) {
            let text = vm.try_convert(pattern, Conversion::TO_STR)?;
            pattern = text.ok_or_else(|| vm.type_error("value of $; must be String or Regexp"))?.value();
        }
        vm.warn_of_deprecation("non-nil '$;' is deprecated")?;
    }
    vm.global(sym!("$;")).value.set(pattern);
    Ok(())
}

#[ruby_method("Kernel", "global_variables", module_function)]
fn global_variables(vm: &mut Vm, _this: Value) -> Result<Array> {
    let groups = (1..=9).map(|number| Symbol::new(&format!("${number}")));
    array_of(vm, vm.global_names().into_iter().chain(groups))
}

#[ruby_method("Kernel", "trace_var", module_function)]
fn trace(
    vm: &mut Vm,
    this: Value,
    name: Symbol,
    command: Option<Value>,
    block: Option<Block>,
) -> Result<Option<Array>> {
    let command = command.or_else(|| block.map(|block| block.to_proc().value()));
    let command = command.ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))?;
    if command.is_nil() {
        return untrace(vm, this, name, None);
    }
    let others = vm.global(name).tracers();
    let tracers = Array::of(vm, [command]);
    others.map_or(Ok(()), |others| tracers.concat(vm, others))?;
    vm.set_global_tracers(name, tracers);
    Ok(None)
}

/// Returns the commands that it removed.
#[ruby_method("Kernel", "untrace_var", module_function)]
fn untrace(vm: &mut Vm, _this: Value, name: Symbol, command: Option<Value>) -> Result<Option<Array>> {
    if !vm.global_names().contains(&name) {
        return Err(vm.name_error(format!("undefined global variable {name}"), name, Value::NIL));
    }
    let command = command.and_then(Value::non_nil);
    let (kept, removed) = (Array::new(vm), Array::new(vm));
    for tracer in vm.global(name).tracers().into_iter().flat_map(Array::iter) {
        let goes = command.is_none_or(|command| command == tracer && removed.is_empty());
        if goes { removed } else { kept }.push(vm, tracer)?;
    }
    vm.set_global_tracers(name, kept);
    Ok((command.is_none() || !removed.is_empty()).then_some(removed))
}
