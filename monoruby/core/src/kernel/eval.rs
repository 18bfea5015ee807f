//! Running code in another context: `eval`, `instance_eval`, `class_eval` and Binding.

use monoruby_vm::bytecode::{FunctionKind, Reg};
use monoruby_vm::{
    Args, Array, Block, Class, Code, Definee, Env, EvalScope, FromValue, Native, NativeData, Proc, Program, RString,
    Result, Symbol, Tracer, Value, Vm, ruby_method, sym,
};

use super::control::source_location;
use super::names::NameKind;
use super::{array_of, forbid_new};

#[derive(Clone)]
struct Binding {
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

pub(super) fn define(vm: &mut Vm) {
    let class = vm.define_class("Binding", vm.classes.object);
    forbid_new(vm, class);
}

fn new_binding(vm: &mut Vm, binding: Binding) -> Native<Binding> {
    Native::new(vm, vm.class_named("Binding").unwrap_or(vm.classes.object), binding)
}

/// Makes `TOPLEVEL_BINDING` of the main script's environment. It is exposed only when the Binding is used, since most
/// programs never do that, and exposure slows compiled code.
pub(crate) fn define_toplevel_binding(vm: &mut Vm, env: Env) {
    let binding = new_binding(vm, Binding { env, path: "main", line: 0 });
    vm.define_constant(vm.classes.object, "TOPLEVEL_BINDING", binding.value());
}

pub(super) fn copy_binding(vm: &mut Vm, original: Value) -> Option<Value> {
    let binding = original.as_native::<Binding>()?.get(vm).clone();
    Some(new_binding(vm, binding).value())
}

fn caller_env(vm: &mut Vm) -> Result<Env> {
    vm.caller_env().ok_or_else(|| vm.runtime_error("no Ruby code is running"))
}

fn caller_place(vm: &Vm) -> (&'static str, i32) {
    vm.caller_position().map_or(("", 0), |(code, position)| (code.source.path.as_str(), position.line))
}

#[ruby_method("Kernel", "binding", module_function)]
fn binding(vm: &mut Vm, _this: Value) -> Result<Native<Binding>> {
    let (env, (path, line)) = (caller_env(vm)?, caller_place(vm));
    env.expose(vm);
    Ok(new_binding(vm, Binding { env, path, line }))
}

#[ruby_method("Proc", "binding")]
fn proc_binding(vm: &mut Vm, this: Proc) -> Result<Native<Binding>> {
    let code = this.code();
    let env = this.env().filter(|_| !code.source.builtin);
    let env = env.ok_or_else(|| vm.argument_error("Can't create Binding from C level Proc"))?;
    env.expose(vm);
    Ok(new_binding(vm, Binding { env, path: &code.source.path, line: code.function().position.line }))
}

/// Whether the code came from a string, not from a file.
pub(super) fn is_evaluated(code: &'static Code) -> bool {
    code.outwards().any(|code| code.function().kind == FunctionKind::Eval)
}

/// Compiles `text` inside `outer`. `place` holds the optional file name and line.
fn prepare(vm: &mut Vm, text: RString, place: [Option<Value>; 2], outer: Env, scope: Option<EvalScope>) -> Result<Env> {
    let path = match place[0].and_then(Value::non_nil) {
        Some(path) => RString::from_value(vm, path)?.to_string_lossy(),
        None => {
            let (path, line) = caller_place(vm);
            format!("(eval at {path}:{line})")
        }
    };
    let line = place[1].and_then(Value::non_nil).map_or(Ok(1), |line| i64::from_value(vm, line))?;
    let first_line =
        i32::try_from(line).map_err(|_| vm.range_error(format!("integer {line} too big to convert to 'int'")))?;
    if !text.encoding().is_ascii_compatible() {
        return Err(vm.argument_error("ASCII incompatible encoding"));
    }
    let encoding = Some(text.encoding().name());
    vm.prepare_eval(Program { text: text.as_bytes(vm).to_vec(), path: &path, first_line, encoding }, outer, scope)
}

#[ruby_method("Binding", "eval")]
fn eval_in(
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

#[ruby_method("Kernel", "eval", module_function)]
fn eval(
    vm: &mut Vm,
    _this: Value,
    text: RString,
    binding: Option<Value>,
    path: Option<Value>,
    line: Option<Value>,
) -> Result<Value> {
    if let Some(binding) = binding.and_then(Value::non_nil) {
        let binding = binding.as_native().ok_or_else(|| vm.wrong_type_error(binding, "binding"))?;
        return eval_in(vm, binding, text, path, line);
    }
    let outer = caller_env(vm)?;
    let env = prepare(vm, text, [path, line], outer, None)?;
    vm.run_env(env)
}

fn eval_with_scope(vm: &mut Vm, arguments: &[Value], scope: EvalScope) -> Result<Value> {
    vm.check_arity(arguments.len(), 1, Some(3))?;
    let (text, outer) = (RString::from_value(vm, arguments[0])?, caller_env(vm)?);
    let env = prepare(vm, text, [1, 2].map(|at| arguments.get(at).copied()), outer, Some(scope))?;
    vm.run_env(env)
}

fn run_as(vm: &mut Vm, receiver: Value, definee: Definee, args: &Args) -> Result<Value> {
    let block = args.block().ok_or_else(|| vm.no_block_error())?;
    let rebound = block.uncaptured().rebind(vm, receiver, definee);
    vm.call_block_with(rebound, &args.with_block(None))
}

/// Runs a block as if it were the body of `module`.
pub(super) fn run_in_module(vm: &mut Vm, module: Class, body: Block, args: &Args) -> Result<Value> {
    module_exec(vm, module, &args.with_block(Some(body)))
}

#[ruby_method("BasicObject", "instance_exec")]
fn instance_exec(vm: &mut Vm, this: Value, args: &Args) -> Result<Value> {
    run_as(vm, this, Definee::Singleton, args)
}

#[ruby_method("Module", "module_exec", "class_exec")]
fn module_exec(vm: &mut Vm, this: Class, args: &Args) -> Result<Value> {
    run_as(vm, this.value(), Definee::Module(this), args)
}

#[ruby_method("BasicObject", "instance_eval")]
fn instance_eval(vm: &mut Vm, this: Value, arguments: &[Value], block: Option<Block>) -> Result<Value> {
    if block.is_some() {
        vm.check_arity(arguments.len(), 0, Some(0))?;
        return instance_exec(vm, this, &Args::new(&[this]).with_block(block));
    }
    let module = if super::object::is_special(this) { vm.class_of(this) } else { vm.singleton_class(this)? };
    eval_with_scope(vm, arguments, EvalScope { receiver: this, module, definee: Definee::Singleton })
}

#[ruby_method("Module", "module_eval", "class_eval")]
fn module_eval(vm: &mut Vm, this: Class, arguments: &[Value], block: Option<Block>) -> Result<Value> {
    if let Some(block) = block {
        vm.check_arity(arguments.len(), 0, Some(0))?;
        return run_in_module(vm, this, block, &Args::new(&[this.value()]));
    }
    eval_with_scope(vm, arguments, EvalScope { receiver: this.value(), module: this, definee: Definee::Module(this) })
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
