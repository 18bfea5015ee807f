//! The module's methods, which are defined when a program first names `Marshal`.

use monoruby_vm::{Conversion, FromValue, Keywords, RString, Result, Symbol, Value, Vm, library, ruby_method, sym};

use super::dump::Dumper;
use super::load::{Input, Loader};
use super::{MAJOR_VERSION, MINOR_VERSION};

// Not plain "marshal", which `require` does not find in CRuby.
library!("<marshal>", define);

pub(crate) fn load_library(vm: &mut Vm) -> Result<()> {
    crate::system::define_library(vm, &LIBRARY)
}

fn define(vm: &mut Vm) -> Result<()> {
    let marshal = vm.define_module("Marshal");
    vm.define_constant(marshal, "MAJOR_VERSION", Value::fixnum(MAJOR_VERSION.into()));
    vm.define_constant(marshal, "MINOR_VERSION", Value::fixnum(MINOR_VERSION.into()));
    Ok(())
}

/// Raises unless the stream has these methods, and puts it in binary mode.
fn prepare_stream(vm: &mut Vm, stream: Value, needed: &[Symbol]) -> Result<()> {
    for &name in needed {
        if !vm.responds_to(stream, name, true)? {
            return Err(vm.type_error("instance of IO needed"));
        }
    }
    vm.send_if_responds(stream, sym!("binmode"), &[]).map(drop)
}

#[ruby_method("Marshal", "dump", module_function)]
fn dump(vm: &mut Vm, _this: Value, object: Value, stream: Option<Value>, limit: Option<Value>) -> Result<Value> {
    let (stream, limit) = match stream {
        Some(only) if limit.is_none() && only.is_integer() => (None, stream),
        _ => (stream, limit),
    };
    let limit = limit.and_then(Value::non_nil).map_or(Ok(-1), |limit| i64::from_value(vm, limit))?;
    let Some(stream) = stream else { return Dumper::dump(vm, object, limit).map(RString::value) };
    prepare_stream(vm, stream, &[sym!("write")])?;
    let data = Dumper::dump(vm, object, limit)?;
    vm.send(stream, sym!("write"), &[data.value()]).map(|_| stream)
}

#[ruby_method("Marshal", "load", "restore", singleton)]
fn load(vm: &mut Vm, _this: Value, source: Value, filter: Option<Value>, options: Keywords) -> Result<Value> {
    let [freeze] = options.take(vm, [sym!("freeze")])?;
    let input = match vm.try_convert(source, Conversion::TO_STR)? {
        Some(data) => Input::of_string(vm, data),
        None => {
            prepare_stream(vm, source, &[sym!("getbyte"), sym!("read")])?;
            Input::of_stream(vm, source)
        }
    };
    Loader::load(vm, input, filter.filter(|filter| filter.is_truthy()), freeze.is_some_and(Value::is_truthy))
}

#[ruby_method("Encoding", "_dump")]
fn dump_encoding(vm: &mut Vm, this: Value, _limit: Option<Value>) -> Result<Value> {
    vm.send(this, sym!("name"), &[])
}

#[ruby_method("Encoding", "_load", singleton)]
fn load_encoding(vm: &mut Vm, class: Value, name: Value) -> Result<Value> {
    vm.send(class, sym!("find"), &[name])
}
