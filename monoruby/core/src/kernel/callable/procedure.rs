//! Proc, and Kernel's `proc` and `lambda`.

use monoruby_vm::bytecode::FunctionKind;
use monoruby_vm::{
    Args, Array, Block, BoundMethod, Class, Frame, Keywords, Proc, RString, Result, Value, Vm, primitive, ruby_method,
    sym,
};

use super::method;
use super::parameters::{accept_ruby2_keywords, code_arity, code_parameters, parameters_array, unnamed_parameters};
use crate::kernel::control::source_location;
use crate::kernel::field;

#[ruby_method("Kernel", "proc", module_function, intrinsic = MakeProc)]
fn to_proc(vm: &mut Vm, _this: Value, block: Option<Block>) -> Result<Proc> {
    block.map(Block::to_proc).ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))
}

/// Whether the block was written at the call that is being made.
fn is_literal(vm: &Vm, block: Block) -> bool {
    let written_there = vm.find_frame(|live| match live.frame {
        Frame::Ruby { code, pc } => Some(code.op(pc).closure().is_some() && block.code().parent == Some(code)),
        Frame::Native(_) => None,
    });
    written_there.unwrap_or(false)
}

#[ruby_method("Kernel", "lambda", module_function, intrinsic = MakeLambda)]
fn lambda(vm: &mut Vm, this: Value, block: Option<Block>) -> Result<Proc> {
    match to_proc(vm, this, block)? {
        procedure if procedure.is_lambda() => Ok(procedure),
        procedure if is_literal(vm, procedure.into()) => Ok(procedure.copy(vm, vm.classes.proc, true)),
        _ => Err(vm.argument_error("the lambda method requires a literal block")),
    }
}

#[ruby_method("Proc", "new", singleton)]
fn new(vm: &mut Vm, this: Class, args: &Args) -> Result<Proc> {
    let mut procedure = to_proc(vm, this.value(), args.block())?;
    if vm.real_class_of(procedure.value()) != this {
        procedure = procedure.copy(vm, this, procedure.is_lambda());
    }
    vm.send_with(procedure.value(), sym!("initialize"), args).map(|_| procedure)
}

#[ruby_method("Proc", "to_proc")]
fn itself(_vm: &Vm, this: Proc) -> Proc {
    this
}

#[ruby_method("Proc", "lambda?")]
fn is_lambda(_vm: &Vm, this: Proc) -> bool {
    this.is_lambda()
}

/// The Method that it was made of.
fn origin(vm: &mut Vm, procedure: Proc) -> Option<BoundMethod> {
    field(vm, procedure, sym!("%method")).as_bound_method()
}

/// Makes a lambda that only calls `method` describe itself as that does.
#[primitive]
fn proc_stand_for(vm: &mut Vm, procedure: Proc, method: Value) -> Proc {
    vm.set_field(procedure.value(), sym!("%method"), method);
    procedure
}

#[ruby_method("Proc", "arity")]
fn arity(vm: &mut Vm, this: Proc) -> i64 {
    match origin(vm, this) {
        Some(origin) => method::arity(vm, origin),
        None => code_arity(this.code(), this.is_lambda()),
    }
}

#[ruby_method("Proc", "parameters")]
fn parameters(vm: &mut Vm, this: Proc, options: Keywords) -> Result<Array> {
    let [lambda] = options.take(vm, [sym!("lambda")])?;
    let strict = lambda.and_then(Value::non_nil).map_or(this.is_lambda(), Value::is_truthy);
    match origin(vm, this) {
        Some(origin) => method::parameters(vm, origin),
        None if this.code().source.builtin => parameters_array(vm, unnamed_parameters(code_arity(this.code(), true))),
        None => parameters_array(vm, code_parameters(this.code(), strict)),
    }
}

fn place(vm: &mut Vm, procedure: Proc) -> Option<(&'static str, i32)> {
    origin(vm, procedure).map_or_else(|| procedure.code().user_location(), |origin| method::place(vm, origin))
}

#[ruby_method("Proc", "source_location")]
fn location(vm: &mut Vm, this: Proc) -> Option<Array> {
    place(vm, this).map(|(path, line)| source_location(vm, path, line))
}

#[ruby_method("Proc", "to_s", "inspect")]
fn to_s(vm: &mut Vm, this: Proc) -> Result<RString> {
    let (mut text, function) = (vm.default_to_s(this.value()), this.code().function());
    text.pop();
    if function.kind == FunctionKind::SymbolProc {
        text += &format!("(&{})", vm.inspect(monoruby_vm::Symbol::new(&function.name).into())?);
    } else if let Some((path, line)) = place(vm, this) {
        text += &format!(" {path}:{line}");
    }
    text += if this.is_lambda() { " (lambda)>" } else { ">" };
    RString::from_bytes(vm, text.as_bytes(), monoruby_vm::Encoding::BINARY)
}

#[ruby_method("Proc", "==", "eql?")]
fn equals(vm: &Vm, this: Proc, other: Value) -> bool {
    let identity = |it: Proc| (it.code(), it.env(), it.receiver(), it.is_lambda(), vm.real_class_of(it.value()));
    other.as_proc().is_some_and(|other| identity(this) == identity(other))
}

#[ruby_method("Proc", "hash")]
fn hash(vm: &Vm, this: Proc) -> Value {
    let place = std::ptr::from_ref(this.code()).addr() ^ this.env().map_or(0, |env| env.address().rotate_left(32));
    Value::fixnum(vm.hash_word(place as u64) as i64)
}

#[ruby_method("Proc", "ruby2_keywords")]
fn ruby2_keywords(vm: &mut Vm, this: Proc) -> Result<Proc> {
    vm.check_frozen(this)?;
    let obstacle = match place(vm, this) {
        _ if origin(vm, this).is_some() => "proc created from method",
        None => "proc not defined in Ruby",
        Some(_) if accept_ruby2_keywords(this.code()) => return Ok(this),
        Some(_) => "proc accepts keywords or post arguments or proc does not accept argument splat",
    };
    vm.warn(format!("Skipping set of ruby2_keywords flag for proc ({obstacle})")).map(|()| this)
}
