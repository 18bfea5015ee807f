//! Exceptions: making and raising them.

mod backtrace;
mod details;
mod report;

pub use report::limit_backtraces;

use monoruby_vm::{Args, Class, Conversion, Hash, RString, Raised, Result, Value, Vm, ruby_method, sym};

pub(super) use backtrace::count_argument;
pub(crate) use backtrace::select_frames;

use super::copy::clone_object;
use super::field;
use super::object::convert_to_string;

pub(super) fn define(vm: &mut Vm) {
    let it = vm.classes;
    vm.define_class("SecurityError", it.exception);
    vm.define_class("ThreadError", it.standard_error);
    vm.define_class("ClosedQueueError", it.stop_iteration);
    vm.define_global("$!", |vm| Ok(vm.error_info), None);
    backtrace::define(vm);
}

#[ruby_method("Exception", "initialize", private)]
fn initialize(vm: &mut Vm, this: Value, arguments: &[Value]) -> Value {
    vm.set_field(this, sym!("%message"), arguments.first().copied().unwrap_or_default());
    this
}

#[ruby_method("Exception", "exception", singleton)]
fn instantiate(vm: &mut Vm, this: Class, args: &Args) -> Result<Value> {
    let exception = vm.allocate_instance(this)?;
    vm.send_with(exception, sym!("initialize"), args).map(|_| exception)
}

#[ruby_method("Exception", "exception")]
fn with_message(vm: &mut Vm, this: Value, message: Option<Value>) -> Result<Value> {
    let Some(message) = message.filter(|&message| message != this) else { return Ok(this) };
    let copy = clone_object(vm, this, None)?;
    vm.set_field(copy, sym!("%message"), message);
    Ok(copy)
}

#[ruby_method("Exception", "to_s")]
fn to_s(vm: &mut Vm, this: Value) -> Result<RString> {
    match field(vm, this, sym!("%message")).non_nil() {
        Some(message) => convert_to_string(vm, this, message),
        None => Ok(RString::new(vm, &vm.class_name_of(this))),
    }
}

#[ruby_method("Exception", "message")]
fn message(vm: &mut Vm, this: Value) -> Result<RString> {
    let text = vm.send(this, sym!("to_s"), &[])?;
    vm.to_s(text)
}

#[ruby_method("Exception", "inspect")]
fn inspect(vm: &mut Vm, this: Value) -> Result<String> {
    let (class, text) = (vm.class_name_of(this), vm.to_s(this)?);
    Ok(match text.to_string_lossy() {
        plain if plain.is_empty() => class,
        plain if plain.contains('\n') => format!("#<{class}:{}>", vm.inspect(text.value())?),
        plain => format!("#<{class}: {plain}>"),
    })
}

#[ruby_method("Exception", "cause")]
fn cause(vm: &mut Vm, this: Value) -> Value {
    field(vm, this, sym!("%cause"))
}

#[ruby_method("Exception", "==")]
fn equals(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    if this == other || vm.real_class_of(this) != vm.real_class_of(other) {
        return Ok(this == other);
    }
    let messages = [this, other].map(|it| field(vm, it, sym!("%message")));
    let backtraces = [backtrace::backtrace(vm, this)?, backtrace::backtrace(vm, other)?];
    Ok(vm.is_equal(messages[0], messages[1])? && vm.is_equal(backtraces[0], backtraces[1])?)
}

/// Takes `cause:` out of the keywords. Any others are part of the message.
fn split_cause(vm: &mut Vm, args: &Args) -> Result<(Option<Value>, Option<Hash>)> {
    let Some(keywords) = args.split_keywords().1.0 else { return Ok((None, None)) };
    let others = keywords.copy(vm)?;
    Ok((others.remove(vm, sym!("cause").into())?, Some(others).filter(|it| !it.is_empty())))
}

fn exception_from(vm: &mut Vm, source: Value, message: Option<Value>) -> Result<Value> {
    if message.is_none()
        && let Some(text) = vm.try_convert(source, Conversion::TO_STR)?
    {
        return instantiate(vm, vm.classes.runtime_error, &Args::new(&[text.value()]));
    }
    if !vm.responds_to(source, sym!("exception"), true)? {
        return Err(vm.type_error("exception class/object expected"));
    }
    let exception = vm.send(source, sym!("exception"), message.as_slice())?;
    if vm.is_a(exception, vm.classes.exception) {
        Ok(exception)
    } else {
        Err(vm.type_error("exception object expected"))
    }
}

fn set_cause(vm: &mut Vm, exception: Value, given: Value) -> Result<()> {
    if !given.is_nil() && !vm.is_a(given, vm.classes.exception) {
        return Err(vm.type_error("exception object expected"));
    }
    if given != exception {
        if vm.is_caused_by(given, exception) {
            return Err(vm.argument_error("circular causes"));
        }
        let keeps_old_cause = given.is_nil() && vm.ivar(exception, sym!("%cause")).is_some();
        if !exception.is_frozen() && !keeps_old_cause {
            vm.set_field(exception, sym!("%cause"), given);
        }
    }
    Ok(())
}

/// The exception that the arguments of `raise` describe.
pub(crate) fn exception_to_raise(vm: &mut Vm, args: &Args) -> Result<Value> {
    let (cause, keywords) = split_cause(vm, args)?;
    let positional = args.split_keywords().0;
    let count = positional.len() + usize::from(keywords.is_some());
    vm.check_arity(count, 0, Some(3))?;
    let mut values = positional.iter().copied().chain(keywords.map(Hash::value));
    let exception = match values.next() {
        Some(source) => exception_from(vm, source, values.next())?,
        None if cause.is_some() => return Err(vm.argument_error("only cause is given with no arguments")),
        None => vm.error_info.non_nil().unwrap_or_else(|| vm.new_exception(vm.classes.runtime_error, "")),
    };
    if let Some(backtrace) = values.next() {
        vm.send(exception, sym!("set_backtrace"), &[backtrace])?;
    }
    cause.map_or(Ok(()), |cause| set_cause(vm, exception, cause))?;
    Ok(exception)
}

#[ruby_method("Kernel", "raise", "fail", module_function)]
fn raise(vm: &mut Vm, _this: Value, args: &Args) -> Result<Value> {
    exception_to_raise(vm, args).and_then(|exception| Err(raise_from_caller(vm, exception)))
}

/// Raises with a backtrace that leaves out the running builtin.
pub(super) fn raise_from_caller(vm: &mut Vm, exception: Value) -> Raised {
    if vm.lacks_backtrace(exception) {
        let frames = vm.capture_backtrace();
        frames.get_mut(vm).0.remove(0);
        vm.set_field(exception, sym!("%frames"), frames.value());
        if let Err(raised) = call_overridden_set_backtrace(vm, exception) {
            return raised;
        }
    }
    vm.raise(exception)
}

fn call_overridden_set_backtrace(vm: &mut Vm, exception: Value) -> Result<()> {
    if vm.method_of(exception, sym!("set_backtrace")).is_some_and(|method| !method.is_builtin()) {
        let lines = vm.send(exception, sym!("backtrace"), &[])?;
        vm.send(exception, sym!("set_backtrace"), &[lines])?;
    }
    Ok(())
}
