//! Running code in another context: `eval`, `instance_eval` and `class_eval`.

use monoruby_vm::bytecode::FunctionKind;
use monoruby_vm::{
    Args, Block, Class, Code, Definee, Env, EvalScope, FromValue, Program, RString, Result, Value, Vm, ruby_method,
};

use super::binding::eval_in;

pub(super) fn caller_env(vm: &mut Vm) -> Result<Env> {
    vm.caller_env().ok_or_else(|| vm.runtime_error("no Ruby code is running"))
}

pub(super) fn caller_place(vm: &Vm) -> (&'static str, i32) {
    vm.caller_position().map_or(("", 0), |(code, position)| (code.source.path.as_str(), position.line))
}

/// Whether the code came from a string, not from a file.
pub(super) fn is_evaluated(code: &'static Code) -> bool {
    let kinds = code.outwards().map(|code| code.function().kind);
    kinds.take_while(|&kind| kind != FunctionKind::Script).any(|kind| kind == FunctionKind::Eval)
}

/// Compiles `text` inside `outer`. `place` holds the optional file name and line.
pub(super) fn prepare(
    vm: &mut Vm,
    text: RString,
    place: [Option<Value>; 2],
    outer: Env,
    scope: Option<EvalScope>,
) -> Result<Env> {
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

#[ruby_method("Kernel", "eval", module_function)]
fn eval(
    vm: &mut Vm,
    this: Value,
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
    let scope = EvalScope { receiver: this, module: None, definee: Definee::Inherited };
    let env = prepare(vm, text, [path, line], outer, Some(scope))?;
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
    let has_no_singleton = super::object::is_special(this) || this.as_string().is_some_and(RString::is_interned);
    let module = Some(if has_no_singleton { vm.class_of(this) } else { vm.singleton_class(this)? });
    eval_with_scope(vm, arguments, EvalScope { receiver: this, module, definee: Definee::Singleton })
}

#[ruby_method("Module", "module_eval", "class_eval")]
fn module_eval(vm: &mut Vm, this: Class, arguments: &[Value], block: Option<Block>) -> Result<Value> {
    if let Some(block) = block {
        vm.check_arity(arguments.len(), 0, Some(0))?;
        return run_in_module(vm, this, block, &Args::new(&[this.value()]));
    }
    eval_with_scope(
        vm,
        arguments,
        EvalScope { receiver: this.value(), module: Some(this), definee: Definee::Module(this) },
    )
}
