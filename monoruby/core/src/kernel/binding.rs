//! Binding: an environment, and its locals by name.

use monoruby_vm::bytecode::{FunctionKind, Reg};
use monoruby_vm::{Array, Env, Native, NativeData, Proc, RString, Result, Symbol, Tracer, Value, Vm, ruby_method, sym};

use super::control::source_location;
use super::eval::{caller_env, caller_place, prepare};
use super::names::NameKind;
use super::{array_of, classes};

#[derive(Clone)]
pub(super) struct Binding {
    /// Each eval that adds locals puts its own environment around this one.
    env: Env,
    path: &'static str,
    line: i32,
}

impl NativeData for Binding {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_env(self.env);
    }
}

fn new_binding(vm: &mut Vm, binding: Binding) -> Native<Binding> {
    let class = classes(vm).binding;
    Native::new(vm, class, binding)
}

/// Makes `TOPLEVEL_BINDING` of the main script's environment. It is exposed only when the Binding is used, since most
/// programs never do that, and exposure slows compiled code.
pub(crate) fn define_toplevel_binding(vm: &mut Vm, env: Env) {
    if let Some(binding) = toplevel_binding(vm) {
        binding.get_mut(vm).env = env;
        return;
    }
    let binding = new_binding(vm, Binding { env, path: "main", line: 0 });
    vm.define_constant(vm.classes.object, "TOPLEVEL_BINDING", binding.value());
}

fn toplevel_binding(vm: &Vm) -> Option<Native<Binding>> {
    vm.classes.object.own_constant(sym!("TOPLEVEL_BINDING"))?.value?.as_native()
}

/// The environment of `TOPLEVEL_BINDING`, if a library that ran before the main script has added locals to it.
pub(crate) fn toplevel_locals(vm: &Vm) -> Option<Env> {
    Some(toplevel_binding(vm)?.get(vm).env).filter(|env| env.code().function().kind == FunctionKind::Eval)
}

pub(crate) fn binding_at(vm: &mut Vm, env: Env, line: i32) -> Value {
    env.expose(vm);
    new_binding(vm, Binding { env, path: &env.code().source.path, line }).value()
}

pub(super) fn copy_binding(vm: &mut Vm, original: Value) -> Option<Value> {
    let binding = original.as_native::<Binding>()?.get(vm).clone();
    Some(new_binding(vm, binding).value())
}

#[ruby_method("Kernel", "binding", module_function)]
fn binding(vm: &mut Vm, _this: Value) -> Result<Native<Binding>> {
    let (env, (path, line)) = (caller_env(vm)?, caller_place(vm));
    env.expose(vm);
    Ok(new_binding(vm, Binding { env, path, line }))
}

#[ruby_method("Proc", "binding")]
fn proc_binding(vm: &mut Vm, this: Proc) -> Result<Native<Binding>> {
    if let Some(method) = super::field(vm, this, sym!("%method")).as_bound_method()
        && let Some(code) = method.method().code().filter(|code| !code.source.builtin)
    {
        let env = vm.env_without_locals(code, method.receiver());
        return Ok(new_binding(vm, Binding { env, path: &code.source.path, line: code.function().position.line }));
    }
    let code = this.code();
    let env = this.env().filter(|_| !code.source.builtin);
    let env = env.ok_or_else(|| vm.argument_error("Can't create Binding from C level Proc"))?;
    env.expose(vm);
    Ok(new_binding(vm, Binding { env, path: &code.source.path, line: code.function().position.line }))
}

#[ruby_method("Binding", "eval")]
pub(super) fn eval_in(
    vm: &mut Vm,
    this: Native<Binding>,
    text: RString,
    path: Option<Value>,
    line: Option<Value>,
) -> Result<Value> {
    let env = prepare(vm, text, [path, line], this.get(vm).env, None)?;
    if locals_of(env).next().is_some() {
        this.get_mut(vm).env = env;
    }
    vm.run_env(env)
}

fn is_numbered_parameter(name: Symbol) -> bool {
    matches!(name.bytes(), [b'_', b'1'..=b'9'])
}

fn all_locals(env: Env) -> impl Iterator<Item = (Symbol, Reg)> {
    let code = env.code();
    code.function().locals.iter().zip(1..).map(|(&name, reg)| (code.name(name), Reg(reg)))
}

/// The locals of one function that the program can name.
fn locals_of(env: Env) -> impl Iterator<Item = (Symbol, Reg)> {
    all_locals(env).filter(|&(name, _)| NameKind::Local.allows(name) && !is_numbered_parameter(name))
}

fn local_names(vm: &mut Vm, env: Env) -> Result<Array> {
    let mut seen = std::collections::HashSet::new();
    array_of(vm, env.outwards().flat_map(locals_of).map(|local| local.0).filter(|&name| seen.insert(name)))
}

#[ruby_method("Kernel", "local_variables", module_function)]
fn local_variables(vm: &mut Vm, _this: Value) -> Result<Array> {
    caller_env(vm).and_then(|env| local_names(vm, env))
}

#[ruby_method("Binding", "local_variables")]
fn binding_variables(vm: &mut Vm, this: Native<Binding>) -> Result<Array> {
    local_names(vm, this.get(vm).env)
}

fn find_local(vm: &mut Vm, binding: Native<Binding>, name: Symbol) -> Result<Option<(Env, Reg)>> {
    NameKind::Local.check(vm, binding, name)?;
    if is_numbered_parameter(name) {
        return Err(vm.name_error(
            format!("numbered parameter '{name}' is not a local variable"),
            name,
            binding.value(),
        ));
    }
    let env = binding.get(vm).env;
    env.expose(vm);
    Ok(env.outwards().find_map(|env| Some((env, locals_of(env).find(|local| local.0 == name)?.1))))
}

#[ruby_method("Binding", "local_variable_defined?")]
fn has_local(vm: &mut Vm, this: Native<Binding>, name: Symbol) -> Result<bool> {
    Ok(find_local(vm, this, name)?.is_some())
}

#[ruby_method("Binding", "local_variable_get")]
fn get_local(vm: &mut Vm, this: Native<Binding>, name: Symbol) -> Result<Value> {
    find_local(vm, this, name)?.map(|(env, reg)| env.get(reg)).ok_or_else(|| {
        let message = format!("local variable '{name}' is not defined for {}", vm.default_to_s(this.value()));
        vm.name_error(message, name, this.value())
    })
}

#[ruby_method("Binding", "local_variable_set")]
fn set_local(vm: &mut Vm, this: Native<Binding>, name: Symbol, value: Value) -> Result<Value> {
    let (env, reg) = match find_local(vm, this, name)? {
        Some(local) => local,
        None => {
            let env = vm.env_with_local(this.get(vm).env, name);
            this.get_mut(vm).env = env;
            (env, Reg(1))
        }
    };
    env.set(vm, reg, value);
    Ok(value)
}

#[ruby_method("Binding", "receiver")]
fn receiver(vm: &Vm, this: Native<Binding>) -> Value {
    this.get(vm).env.receiver()
}

#[ruby_method("Binding", "source_location")]
fn binding_location(vm: &mut Vm, this: Native<Binding>) -> Array {
    let Binding { path, line, .. } = *this.get(vm);
    source_location(vm, path, line)
}

/// The `it` or the numbered parameters of the block that the Binding was made in.
fn implicit_parameters(vm: &Vm, binding: Native<Binding>) -> Vec<(Symbol, Env, Reg)> {
    let Some(env) = binding.get(vm).env.outwards().find(|env| env.code().function().kind != FunctionKind::Eval) else {
        return Vec::new();
    };
    let parameters =
        all_locals(env).map(|(name, reg)| (if name.bytes() == b"%it" { sym!("it") } else { name }, name, reg));
    parameters.filter(|it| it.0 != it.1 || is_numbered_parameter(it.0)).map(|it| (it.0, env, it.2)).collect()
}

fn find_implicit_parameter(vm: &mut Vm, binding: Native<Binding>, name: Symbol) -> Result<Option<Value>> {
    if !is_numbered_parameter(name) && name != sym!("it") {
        return Err(vm.name_error(format!("'{name}' is not an implicit parameter"), name, binding.value()));
    }
    Ok(implicit_parameters(vm, binding).into_iter().find(|it| it.0 == name).map(|(_, env, reg)| env.get(reg)))
}

#[ruby_method("Binding", "implicit_parameters")]
fn implicit_parameter_names(vm: &mut Vm, this: Native<Binding>) -> Result<Array> {
    array_of(vm, implicit_parameters(vm, this).into_iter().map(|it| it.0))
}

#[ruby_method("Binding", "implicit_parameter_defined?")]
fn has_implicit_parameter(vm: &mut Vm, this: Native<Binding>, name: Symbol) -> Result<bool> {
    Ok(find_implicit_parameter(vm, this, name)?.is_some())
}

#[ruby_method("Binding", "implicit_parameter_get")]
fn get_implicit_parameter(vm: &mut Vm, this: Native<Binding>, name: Symbol) -> Result<Value> {
    find_implicit_parameter(vm, this, name)?.ok_or_else(|| {
        let message = format!("implicit parameter '{name}' is not defined for {}", vm.default_to_s(this.value()));
        vm.name_error(message, name, this.value())
    })
}
