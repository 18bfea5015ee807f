//! The exception classes that carry more than a message.

use monoruby_vm::{Array, Backtrace, Code, Keywords, Result, Symbol, Value, Vm, ruby_method, sym};

use super::initialize;
use crate::kernel::names::NameKind;
use crate::kernel::{array_of, field};

macro_rules! readers {
    ($($function:ident: $class:literal $name:literal $field:literal $(or $missing:literal)?,)*) => {$(
        #[ruby_method($class, $name)]
        fn $function(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
            let value = vm.ivar(this, sym!($field));
            $(value.ok_or_else(|| vm.argument_error($missing))?;)?
            Ok(value)
        }
    )*};
}

readers! {
    missing_name: "NameError" "name" "%name",
    name_receiver: "NameError" "receiver" "%receiver" or "no receiver is available",
    call_arguments: "NoMethodError" "args" "%args",
    frozen_receiver: "FrozenError" "receiver" "%receiver" or "no receiver is available",
    key_receiver: "KeyError" "receiver" "%receiver" or "no receiver is available",
    missing_key: "KeyError" "key" "%key" or "no key is available",
    unmatched_key: "NoMatchingPatternKeyError" "key" "%key" or "no key is available",
    matchee: "NoMatchingPatternKeyError" "matchee" "%matchee" or "no matchee is available",
    iteration_result: "StopIteration" "result" "%result",
    jump_reason: "LocalJumpError" "reason" "%reason",
    jump_value: "LocalJumpError" "exit_value" "%exit_value",
    thrown_tag: "UncaughtThrowError" "tag" "%tag",
    thrown_value: "UncaughtThrowError" "value" "%value",
    load_path: "LoadError" "path" "%path",
    syntax_path: "SyntaxError" "path" "%path",
    exit_status: "SystemExit" "status" "%status",
}

/// Sets the message, and a hidden field for each keyword that was given.
fn initialize_with<const N: usize>(
    vm: &mut Vm,
    this: Value,
    message: Option<Value>,
    options: Keywords,
    fields: [(Symbol, Symbol); N],
) -> Result<Value> {
    for (value, (_, field)) in options.take(vm, fields.map(|it| it.0))?.into_iter().zip(fields) {
        if let Some(value) = value {
            vm.set_field(this, field, value);
        }
    }
    Ok(initialize(vm, this, message.as_slice()))
}

#[ruby_method("FrozenError", "initialize", private)]
fn initialize_with_receiver(vm: &mut Vm, this: Value, message: Option<Value>, options: Keywords) -> Result<Value> {
    initialize_with(vm, this, message, options, [(sym!("receiver"), sym!("%receiver"))])
}

#[ruby_method("KeyError", "initialize", private)]
fn initialize_key_error(vm: &mut Vm, this: Value, message: Option<Value>, options: Keywords) -> Result<Value> {
    initialize_with(vm, this, message, options, [(sym!("receiver"), sym!("%receiver")), (sym!("key"), sym!("%key"))])
}

#[ruby_method("NoMatchingPatternKeyError", "initialize", private)]
fn initialize_pattern_error(vm: &mut Vm, this: Value, message: Option<Value>, options: Keywords) -> Result<Value> {
    initialize_with(vm, this, message, options, [(sym!("matchee"), sym!("%matchee")), (sym!("key"), sym!("%key"))])
}

#[ruby_method("NameError", "initialize", private)]
#[ruby_method("NoMethodError", "initialize", private)]
fn initialize_name_error(vm: &mut Vm, this: Value, arguments: &[Value], options: Keywords) -> Result<Value> {
    for (field, &value) in
        [sym!("%name"), sym!("%args"), sym!("%private_call")].into_iter().zip(arguments.iter().skip(1))
    {
        vm.set_field(this, field, value);
    }
    initialize_with_receiver(vm, this, arguments.first().copied(), options)
}

/// The message is a format, which is given the tag.
#[ruby_method("UncaughtThrowError", "initialize", private)]
fn initialize_throw(vm: &mut Vm, this: Value, tag: Value, value: Value, template: Option<Value>) -> Result<Value> {
    vm.set_field(this, sym!("%tag"), tag);
    vm.set_field(this, sym!("%value"), value);
    let message = template.map(|it| vm.send(vm.classes.kernel.value(), sym!("format"), &[it, tag])).transpose()?;
    Ok(initialize(vm, this, message.as_slice()))
}

/// The locals of the code that raised it, for did_you_mean.
#[ruby_method("NameError", "local_variables")]
fn local_variables(vm: &mut Vm, this: Value) -> Result<Array> {
    let frames = field(vm, this, sym!("%frames")).as_native::<Backtrace>();
    let code = frames.and_then(|frames| frames.get(vm).locations().first()?.code);
    let locals_of = |code: &'static Code| code.function().locals.iter().map(|&name| code.name(name));
    let names = code.into_iter().flat_map(Code::outwards).flat_map(locals_of);
    let mut seen = std::collections::HashSet::new();
    array_of(vm, names.filter(|&name| NameKind::Local.allows(name) && seen.insert(name)))
}

#[ruby_method("NoMethodError", "private_call?")]
fn is_private_call(vm: &mut Vm, this: Value) -> bool {
    field(vm, this, sym!("%private_call")).is_truthy()
}

#[ruby_method("SyntaxError", "initialize", private)]
fn initialize_syntax_error(vm: &mut Vm, this: Value, message: Option<Value>) -> Value {
    let message = message.unwrap_or_else(|| monoruby_vm::RString::new(vm, "compile error").value());
    initialize(vm, this, &[message])
}

#[ruby_method("SystemExit", "initialize", private)]
fn initialize_exit(vm: &mut Vm, this: Value, arguments: &[Value]) -> Value {
    let (status, rest) = match arguments {
        [success @ (Value::TRUE | Value::FALSE), rest @ ..] => (Value::fixnum((!success.is_truthy()).into()), rest),
        [status, rest @ ..] if status.is_integer() => (*status, rest),
        _ => (Value::fixnum(0), arguments),
    };
    vm.set_field(this, sym!("%status"), status);
    initialize(vm, this, rest)
}

#[ruby_method("SystemExit", "success?")]
fn is_success(vm: &mut Vm, this: Value) -> bool {
    field(vm, this, sym!("%status")).non_nil().is_none_or(|status| status == Value::fixnum(0))
}
