//! The main program, and the constants and globals that describe it and this Ruby.

use std::ffi::OsString;

use monoruby_vm::{
    Array, FromValue, NativeData, Program, ProgramSwitches, RString, Result, Tracer, Value, Vm, ruby_method, sym,
};

use super::os::ruby_string;

macro_rules! ruby_version {
    () => {
        "4.0.6"
    };
}

#[cfg(target_arch = "x86_64")]
macro_rules! platform {
    () => {
        "x86_64-linux"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! platform {
    () => {
        "aarch64-linux"
    };
}

/// `RUBY_DESCRIPTION`
pub const DESCRIPTION: &str =
    concat!("monoruby ", env!("CARGO_PKG_VERSION"), " (ruby ", ruby_version!(), ") [", platform!(), "]");

#[derive(Default)]
struct Invocation {
    name: Value,
    /// `Process.argv0`, which assigning `$0` does not change.
    original_name: Value,
    arguments: Value,
}

impl NativeData for Invocation {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.name);
        tracer.mark(self.original_name);
        tracer.mark(self.arguments);
    }
}

pub(super) fn define(vm: &mut Vm) {
    let object = vm.classes.object;
    let ruby = vm.define_module("Ruby");
    let facts = [
        ("RUBY_VERSION", ruby_version!()),
        ("RUBY_ENGINE", "monoruby"),
        ("RUBY_ENGINE_VERSION", env!("CARGO_PKG_VERSION")),
        ("RUBY_PLATFORM", platform!()),
        ("RUBY_DESCRIPTION", DESCRIPTION),
        ("RUBY_COPYRIGHT", "monoruby - Copyright (C) the monoruby authors"),
        ("RUBY_RELEASE_DATE", "2027-01-02"),
        ("RUBY_REVISION", env!("CARGO_PKG_VERSION")),
    ];
    let facts = facts.map(|(name, text)| (name, RString::new(vm, text).value().freeze()));
    for (name, value) in facts.into_iter().chain([("RUBY_PATCHLEVEL", Value::fixnum(0))]) {
        vm.define_constant(object, name, value);
        vm.define_constant(ruby, &name["RUBY_".len()..], value);
    }

    let arguments = Array::new(vm).value();
    vm.define_constant(object, "ARGV", arguments);
    let name = RString::new(vm, "monoruby").value().freeze();
    *vm.state() = Invocation { name, original_name: name, arguments };
    vm.define_global("$*", |vm| Ok(vm.state::<Invocation>().arguments), None);
    vm.define_global("$$", |_| Ok(Value::fixnum(std::process::id().into())), None);
    vm.define_global("$0", |vm| Ok(vm.state::<Invocation>().name), Some(set_name));
    vm.alias_global(sym!("$PROGRAM_NAME"), sym!("$0"));
}

fn set_name(vm: &mut Vm, name: Value) -> Result<()> {
    let name = RString::from_value(vm, name).and_then(|it| super::process::set_title(vm, Value::NIL, it))?;
    vm.state::<Invocation>().name = name.frozen_copy(vm).value();
    Ok(())
}

#[ruby_method("Process", "argv0", module_function)]
fn original_name(vm: &mut Vm, _this: Value) -> Value {
    vm.state::<Invocation>().original_name
}

/// Sets `$0` and `ARGV`.
pub fn set_arguments(vm: &mut Vm, name: &str, arguments: &[OsString]) -> Result<()> {
    let name = RString::new(vm, name).value().freeze();
    let invocation = vm.state::<Invocation>();
    (invocation.name, invocation.original_name) = (name, name);
    let argv = invocation.arguments;
    let argv = Array::from_value(vm, argv)?;
    arguments.iter().try_for_each(|argument| {
        let argument = ruby_string(vm, argument)?;
        argv.push(vm, argument.value())
    })
}

/// Runs the main program, and returns the value of its last expression.
pub fn run_main(vm: &mut Vm, program: Program, switches: ProgramSwitches) -> Result<Value> {
    super::load::note_folder(vm, program.path);
    let outer = crate::kernel::toplevel_locals(vm);
    let script = vm.compile_main(program, switches, outer)?;
    if let Some(offset) = script.data_offset {
        let source = script.code.source;
        let data = super::io::data_section(vm, &source.path, &source.text, offset)?;
        vm.define_constant(vm.classes.object, "DATA", data);
    }
    let env = vm.main_env(&script, outer);
    crate::kernel::define_toplevel_binding(vm, env);
    vm.run_env(env)
}
