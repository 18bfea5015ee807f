//! `JSON::Ext::Generator`: the `to_json` methods, which the json library mixes into the core classes.

mod output;
mod state;
mod writer;

use monoruby_core::system::require;
use monoruby_vm::{Allocator, Array, Hash, Native, RString, Result, Value, Vm, library, ruby_method};

use super::module_named;
use state::State;
use writer::Writer;

library!("json/ext/generator", define);

fn define(vm: &mut Vm) -> Result<()> {
    super::define_namespace(vm)?;
    module_named(vm, "JSON::Ext::Generator");
    module_named(vm, "JSON::Ext::Generator::GeneratorMethods");
    for name in ["Object", "Hash", "Array", "Integer", "Float", "String", "TrueClass", "FalseClass", "NilClass"] {
        module_named(vm, &format!("JSON::Ext::Generator::GeneratorMethods::{name}"));
    }
    let class = vm.define_class(state::CLASS_PATH, vm.classes.object);
    class.data().allocator.set(Allocator::Custom(|vm, class| Ok(Native::new(vm, class, State::DEFAULT).value())));
    require(vm, "json/ext/generator/state").map(drop)
}

/// `options` are a State, a Hash or nil.
fn generate(
    vm: &mut Vm,
    options: Option<Value>,
    write: impl FnOnce(&mut Writer, &mut Vm) -> Result<()>,
) -> Result<RString> {
    let options = options.unwrap_or_default();
    let mut writer = match options.as_native() {
        Some(state) => Writer::with_object(vm, state),
        None if options.as_hash().is_some() => Writer::new(State::DEFAULT.configured(vm, options)?),
        None => Writer::new(State::DEFAULT),
    };
    write(&mut writer, vm)?;
    writer.finish(vm)
}

#[ruby_method("JSON::Ext::Generator::GeneratorMethods::Object", "to_json")]
fn object_to_json(vm: &mut Vm, this: Value, options: Option<Value>) -> Result<RString> {
    let text = vm.to_s(this)?;
    string_to_json(vm, text, options)
}

#[ruby_method("JSON::Ext::Generator::GeneratorMethods::String", "to_json")]
fn string_to_json(vm: &mut Vm, this: RString, options: Option<Value>) -> Result<RString> {
    generate(vm, options, |writer, vm| writer.string(vm, this))
}

#[ruby_method("JSON::Ext::Generator::GeneratorMethods::Hash", "to_json")]
fn hash_to_json(vm: &mut Vm, this: Hash, options: Option<Value>) -> Result<RString> {
    generate(vm, options, |writer, vm| writer.object(vm, this))
}

#[ruby_method("JSON::Ext::Generator::GeneratorMethods::Array", "to_json")]
fn array_to_json(vm: &mut Vm, this: Array, options: Option<Value>) -> Result<RString> {
    generate(vm, options, |writer, vm| writer.array(vm, this))
}

#[ruby_method("JSON::Ext::Generator::GeneratorMethods::Integer", "to_json")]
#[ruby_method("JSON::Ext::Generator::GeneratorMethods::Float", "to_json")]
#[ruby_method("JSON::Ext::Generator::GeneratorMethods::TrueClass", "to_json")]
#[ruby_method("JSON::Ext::Generator::GeneratorMethods::FalseClass", "to_json")]
#[ruby_method("JSON::Ext::Generator::GeneratorMethods::NilClass", "to_json")]
fn scalar_to_json(vm: &mut Vm, this: Value, options: Option<Value>) -> Result<RString> {
    generate(vm, options, |writer, vm| writer.value(vm, this))
}
