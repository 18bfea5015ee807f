//! Making, copying and measuring strings, and their encoding tags.

use monoruby_vm::{
    Args, CodeRange, Conversion, Encoding, FromValue, Keywords, RString, Result, ShapeId, Value, Vm, ruby_method, sym,
};

use crate::text::support::{char_count, char_width, decode_char, encoding_object, invalid_bytes_error, to_encoding};

#[ruby_method("String", "initialize", private)]
fn initialize(vm: &mut Vm, this: RString, source: Option<Value>, keywords: Keywords) -> Result<RString> {
    let [encoding, capacity] = keywords.take(vm, [sym!("encoding"), sym!("capacity")])?;
    if let Some(source) = source {
        replace(vm, this, source)?;
    }
    if let Some(encoding) = encoding.and_then(Value::non_nil) {
        force_encoding(vm, this, encoding)?;
    }
    if let Some(capacity) = capacity.and_then(Value::non_nil) {
        let capacity = usize::try_from(i64::from_value(vm, capacity)?).unwrap_or(0);
        vm.check_frozen(this)?;
        this.reserve(vm, capacity.saturating_sub(this.len()))?;
    }
    Ok(this)
}

#[ruby_method("String", "replace")]
#[ruby_method("String", "initialize_copy", private)]
fn replace(vm: &mut Vm, this: RString, other: Value) -> Result<RString> {
    vm.check_frozen(this)?;
    let other = RString::from_value(vm, other)?;
    this.replace(vm, other);
    Ok(this)
}

#[ruby_method("String", "try_convert", singleton)]
fn try_convert(vm: &mut Vm, _: Value, value: Value) -> Result<Option<RString>> {
    vm.try_convert(value, Conversion::TO_STR)
}

#[ruby_method("Kernel", "String", module_function)]
fn convert(vm: &mut Vm, _: Value, value: Value) -> Result<RString> {
    if let Some(string) = vm.try_convert(value, Conversion::TO_STR)? {
        return Ok(string);
    }
    let Some(text) = vm.send_if_responds(value, sym!("to_s"), &[])? else {
        return Err(vm.type_error(format!("can't convert {} into String", vm.type_name_of(value))));
    };
    text.as_string().ok_or_else(|| {
        let (from, gives) = (vm.class_name_of(value), vm.type_name_of(text));
        vm.type_error(format!("can't convert {from} into String ({from}#to_s gives {gives})"))
    })
}

/// Whether it is a String with no subclass, singleton class or instance variables.
pub(super) fn is_plain(string: RString) -> bool {
    string.value().as_object().is_some_and(|object| object.shape() == ShapeId::STRING)
}

#[ruby_method("String", "dup")]
pub(super) fn dup(vm: &mut Vm, this: RString) -> Result<Value> {
    if is_plain(this) {
        return Ok(this.copy(vm).value());
    }
    let general = vm.require_method(vm.classes.kernel, sym!("dup"))?;
    vm.invoke(general, this.value(), &Args::new(&[]))
}

#[ruby_method("String", "+@")]
fn unfrozen(vm: &mut Vm, this: RString) -> RString {
    if this.value().is_frozen() || this.is_chilled() { copy_with_class(vm, this) } else { this }
}

/// A copy of the same class, without instance variables.
pub(crate) fn copy_with_class(vm: &mut Vm, string: RString) -> RString {
    if is_plain(string) {
        return string.copy(vm);
    }
    let copy = RString::with_class(vm, vm.real_class_of(string.value()));
    copy.replace(vm, string);
    copy
}

#[ruby_method("String", "freeze")]
fn freeze(_vm: &Vm, this: RString) -> Value {
    this.value().freeze()
}

#[ruby_method("String", "to_s", "to_str", intrinsic = StringToS)]
fn to_s(vm: &mut Vm, this: RString) -> RString {
    if is_plain(this) || vm.real_class_of(this.value()) == vm.classes.string { this } else { this.copy(vm) }
}

#[ruby_method("String", "length", "size", intrinsic = StringLength)]
fn length(vm: &Vm, this: RString) -> usize {
    char_count(vm, this)
}

#[ruby_method("String", "empty?", intrinsic = StringIsEmpty)]
fn is_empty(_vm: &Vm, this: RString) -> bool {
    this.is_empty()
}

#[ruby_method("String", "clear")]
fn clear(vm: &mut Vm, this: RString) -> Result<RString> {
    vm.check_frozen(this)?;
    this.clear();
    Ok(this)
}

#[ruby_method("String", "chr")]
fn first_char(vm: &mut Vm, this: RString) -> RString {
    this.substring(vm, 0..char_width(this.encoding(), this.as_bytes(vm)))
}

#[ruby_method("String", "ord")]
fn ord(vm: &mut Vm, this: RString) -> Result<i64> {
    match decode_char(this.encoding(), this.as_bytes(vm)) {
        Some((code, _)) => Ok(code.into()),
        None if this.is_empty() => Err(vm.argument_error("empty string")),
        None => Err(invalid_bytes_error(vm, this.encoding())),
    }
}

#[ruby_method("String", "encoding")]
fn encoding(vm: &mut Vm, this: RString) -> Value {
    encoding_object(vm, this.encoding())
}

#[ruby_method("String", "force_encoding")]
fn force_encoding(vm: &mut Vm, this: RString, encoding: Value) -> Result<RString> {
    vm.check_frozen(this)?;
    retag(this, to_encoding(vm, encoding)?);
    Ok(this)
}

/// Changes the encoding, and keeps what still holds of the code range.
fn retag(string: RString, encoding: Encoding) {
    let range = string.known_code_range();
    if encoding != string.encoding() {
        string.set_encoding(encoding);
        if range == CodeRange::Ascii && encoding.is_ascii_compatible() {
            string.set_code_range(range);
        }
    }
}

#[ruby_method("String", "b")]
fn binary(vm: &mut Vm, this: RString) -> RString {
    let copy = this.copy(vm);
    retag(copy, Encoding::BINARY);
    copy
}

#[ruby_method("String", "ascii_only?")]
fn is_ascii_only(_vm: &Vm, this: RString) -> bool {
    this.is_ascii()
}

#[ruby_method("String", "valid_encoding?")]
fn is_valid(_vm: &Vm, this: RString) -> bool {
    this.code_range() != CodeRange::Broken
}
