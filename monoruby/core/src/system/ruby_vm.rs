//! The stand-in for CRuby's `RubyVM`, which `startup/deferred/ruby_vm.rb` describes.

use monoruby_vm::{Class, Program, RString, Result, Value, Vm, primitive};

use super::os::Int;
use super::startup::run_deferred;

const NAME: &str = "Monoruby::RubyVM";

#[primitive]
fn ruby_vm_stand_in(vm: &mut Vm) -> Result<Option<Class>> {
    if vm.class_named(NAME).is_none() {
        run_deferred(vm, "ruby_vm", |_| {})?;
    }
    Ok(vm.class_named(NAME))
}

#[primitive]
fn ruby_vm_compile(vm: &mut Vm, source: RString, file: RString, line: Int, runs: bool) -> Result<Value> {
    let (text, path) = (source.as_bytes(vm).to_vec(), file.to_string_lossy());
    let program = Program { text, path: &path, first_line: line.0, encoding: Some(source.encoding().name()) };
    let script = vm.compile_required(program, None)?;
    let env = vm.script_env(&script, vm.main);
    if runs { vm.run_env(env) } else { Ok(Value::NIL) }
}
