//! The standard streams, and the global variables that steer input and output.

use std::fs::File;
use std::os::fd::FromRawFd;

use monoruby_vm::{Class, FromValue, NativeData, RString, Result, Tracer, Value, Vm, sym};

use super::new_io;

#[derive(Default)]
pub struct IoGlobals {
    /// `STDOUT`, whatever `$stdout` is now.
    pub original_output: Value,
    pub output: Value,
    pub error: Value,
    /// `$/`
    pub line_separator: Value,
    /// `$,`
    pub field_separator: Value,
    /// `$\`
    pub record_separator: Value,
    /// `$.`
    pub line_number: i64,
}

impl NativeData for IoGlobals {
    fn trace(&self, tracer: &mut Tracer) {
        [
            self.original_output,
            self.output,
            self.error,
            self.line_separator,
            self.field_separator,
            self.record_separator,
        ]
        .into_iter()
        .for_each(|value| tracer.mark(value));
    }
}

/// Defines a global that is a field of [`IoGlobals`], and is assigned through a check.
macro_rules! checked_global {
    ($vm:ident, $name:literal, $field:ident, $check:ident) => {
        $vm.define_global(
            $name,
            |vm| Ok(vm.state::<IoGlobals>().$field),
            Some(|vm, value| $check(vm, $name, value).map(|value| vm.state::<IoGlobals>().$field = value)),
        )
    };
}

pub(super) fn define(vm: &mut Vm, io: Class) {
    let [input, output, error] = [(0, "<STDIN>"), (1, "<STDOUT>"), (2, "<STDERR>")].map(|(descriptor, path)| {
        // SAFETY: Rust's runtime makes sure that the standard descriptors are open, and a stream never closes them.
        let file = unsafe { File::from_raw_fd(descriptor) };
        let object = new_io(vm, io, file, descriptor != 0, path);
        vm.define_constant(vm.classes.object, path.trim_matches(['<', '>']), object);
        object
    });
    let line_separator = RString::new(vm, "\n").value().freeze();
    *vm.state() = IoGlobals { original_output: output, output, error, line_separator, ..IoGlobals::default() };
    let stdin = vm.global(sym!("$stdin"));
    stdin.value.set(input);
    stdin.assigned.set(true);
    checked_global!(vm, "$stdout", output, writer);
    checked_global!(vm, "$stderr", error, writer);
    checked_global!(vm, "$/", line_separator, separator);
    checked_global!(vm, "$-0", line_separator, separator);
    checked_global!(vm, "$,", field_separator, separator);
    checked_global!(vm, "$\\", record_separator, separator);
    vm.alias_global(sym!("$>"), sym!("$stdout"));
    vm.define_global(
        "$.",
        |vm| Ok(Value::fixnum(vm.state::<IoGlobals>().line_number)),
        Some(|vm, value| i64::from_value(vm, value).map(|number| vm.state::<IoGlobals>().line_number = number)),
    );
    let write_last_line = |vm: &mut Vm, line| {
        vm.set_last_line(line);
        Ok(())
    };
    vm.define_global("$<", |vm| vm.get_scoped_constant(vm.classes.object.value(), sym!("ARGF")), None);
    vm.define_global(
        "$FILENAME",
        |vm| vm.get_global(sym!("$<")).and_then(|argf| vm.send(argf, sym!("filename"), &[])),
        None,
    );
    vm.define_global("$_", |vm| Ok(vm.last_line()), Some(write_last_line));
}

pub fn define_argf(vm: &mut Vm) {
    let class = vm.new_class(vm.classes.object);
    class.data().name.set(Some("ARGF.class"));
    class.data().has_permanent_name.set(true);
    vm.mix_in(class, vm.classes.enumerable, false);
    let argf = vm.new_object(class);
    vm.define_constant(vm.classes.object, "ARGF", argf);
}

fn writer(vm: &mut Vm, name: &str, value: Value) -> Result<Value> {
    if vm.responds_to(value, sym!("write"), false)? {
        return Ok(value);
    }
    Err(vm.type_error(format!("{name} must have write method, {} given", vm.class_name_of(value))))
}

fn separator(vm: &mut Vm, name: &str, value: Value) -> Result<Value> {
    if value.is_nil() {
        return Ok(value);
    }
    let string = value.as_string().ok_or_else(|| vm.type_error(format!("value of {name} must be String")))?;
    if vm.warn_deprecated {
        vm.warn(format!("non-nil '{name}' is deprecated"))?;
    }
    Ok(if matches!(name, "$/" | "$-0") && !value.is_frozen() { string.frozen_copy(vm).value() } else { value })
}
