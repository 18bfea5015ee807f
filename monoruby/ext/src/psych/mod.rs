//! YAML's events, read and written by a port of libyaml. `startup/deferred/psych.rb` has the classes.

mod astral;
mod emitter;
mod parser;

use std::ffi::CStr;

use libyaml_rs::{
    YAML_ANY_ENCODING, YAML_UTF8_ENCODING, YAML_UTF16BE_ENCODING, YAML_UTF16LE_ENCODING, yaml_encoding_t,
};
use monoruby_vm::{Class, Encoding, RString, Result, Value, Vm, library, primitive, sym};

library!("psych", |_| Ok(()));

/// The encoding for one of Psych::Parser's constants.
fn encoding_numbered(number: i64) -> yaml_encoding_t {
    match number {
        1 => YAML_UTF8_ENCODING,
        2 => YAML_UTF16LE_ENCODING,
        3 => YAML_UTF16BE_ENCODING,
        _ => YAML_ANY_ENCODING,
    }
}

/// A String, or nil for a null pointer.
///
/// # Safety
/// `text` is null or a C string.
unsafe fn optional_string(vm: &mut Vm, text: *const u8) -> Result<Value> {
    if text.is_null() {
        return Ok(Value::NIL);
    }
    // SAFETY: the caller's promise.
    Ok(RString::from_bytes(vm, unsafe { CStr::from_ptr(text.cast()) }.to_bytes(), Encoding::UTF_8)?.value())
}

/// An exception with this message, whose `initialize` has not run.
#[primitive]
fn psych_exception(vm: &mut Vm, class: Class, message: Value) -> Result<Value> {
    let exception = vm.allocate_instance(class)?;
    vm.set_field(exception, sym!("%message"), message);
    Ok(exception)
}
