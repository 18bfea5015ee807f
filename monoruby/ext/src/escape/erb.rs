//! `ERB::Escape`.

use monoruby_core::system::require;
use monoruby_vm::{Conversion, Result, Value, Vm, library, ruby_method, sym};

library!("erb/escape", define);

fn define(vm: &mut Vm) -> Result<()> {
    if vm.class_named("ERB").is_none() {
        vm.define_class("ERB", vm.classes.object);
    }
    vm.define_module("ERB::Escape");
    Ok(())
}

/// Unlike `CGI.escapeHTML`, it gives the String itself when there is nothing to escape.
#[ruby_method("ERB::Escape", "html_escape", module_function)]
fn html_escape(vm: &mut Vm, _this: Value, value: Value) -> Result<Value> {
    let text = vm.convert(value, Conversion { class: "String", method: || sym!("to_s"), cast: Value::as_string })?;
    if text.encoding().is_ascii_compatible() {
        return Ok(super::escape_html(vm, text)?.unwrap_or(text).value());
    }
    require(vm, "cgi/escape")?;
    let cgi = vm.get_scoped_constant(vm.classes.object.value(), sym!("CGI"))?;
    vm.send(cgi, sym!("escapeHTML"), &[text.value()])
}
