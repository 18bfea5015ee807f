//! The text handling of Date and DateTime. The classes are in `startup/deferred/date_core/`, where their arithmetic is
//! exact at any size and the JIT can inline it.

mod strptime;
mod zones;

use monoruby_core::system::time::format::{Dialect, strftime};
use monoruby_core::text::regexp::{Reach, Scan};
use monoruby_core::text::support::ascii_string;
use monoruby_vm::{Array, Class, Encoding, FromValue, Hash, RString, Result, Symbol, Value, Vm, library, primitive};

library!("date_core", |_| Ok(()));

/// An instance with no fields, which `allocate` would fill in.
#[primitive]
fn date_blank(vm: &mut Vm, class: Class) -> Result<Value> {
    vm.allocate_instance(class)
}

/// `role` names the text in the error.
#[primitive]
fn date_text(vm: &mut Vm, text: RString, role: Symbol) -> Result<RString> {
    if !text.encoding().is_ascii_compatible() {
        return Err(vm.argument_error(format!("{role} should have ASCII compatible encoding")));
    }
    Ok(text)
}

#[primitive]
fn date_format(vm: &mut Vm, date: Value, format: RString, fields: Array, as_ascii: bool) -> Result<RString> {
    let text = strftime(vm, date, format, fields, Dialect::Date)?;
    if as_ascii {
        text.set_encoding(Encoding::US_ASCII);
    }
    Ok(text)
}

/// These primitives match without setting `$~`, which would be the caller's.
fn search(vm: &mut Vm, pattern: Value, text: RString) -> Result<Option<Scan>> {
    let mut scan = Scan::default();
    Ok(scan.attempt(vm, pattern, text, Reach { position: 0, searches: true, sees_behind: true })?.then_some(scan))
}

/// The captures of the first match, which is replaced in `text` by a space.
#[primitive]
fn date_extract(vm: &mut Vm, pattern: Value, text: RString) -> Result<Option<Array>> {
    let Some(scan) = search(vm, pattern, text)? else { return Ok(None) };
    let captures = Array::with_capacity(vm, scan.group_count())?;
    for number in 1..scan.group_count() {
        let capture = scan.group(number).map(|range| text.substring(vm, range));
        captures.push(vm, capture.into())?;
    }
    let space = ascii_string(vm, " ")?;
    text.splice(vm, scan.group(0).unwrap_or_default(), space)?;
    Ok(Some(captures))
}

/// The text of each named group that took part in the first match.
#[primitive]
fn date_named_captures(vm: &mut Vm, pattern: Value, text: RString) -> Result<Option<Hash>> {
    let Some(scan) = search(vm, pattern, text)? else { return Ok(None) };
    let captures = Hash::new(vm);
    for name in scan.names() {
        if let Some(range) = scan.group_named(&name).and_then(|number| scan.group(number)) {
            let capture = text.substring(vm, range);
            captures.insert(vm, Symbol::new(&String::from_utf8_lossy(&name)).into(), capture.value())?;
        }
    }
    Ok(Some(captures))
}

#[primitive]
fn date_float(vm: &mut Vm, number: Value) -> Result<f64> {
    if number.is_nil() || number.as_string().is_some() {
        let kind = if number.is_nil() { "nil" } else { "string" };
        return Err(vm.type_error(format!("no implicit conversion to float from {kind}")));
    }
    f64::from_value(vm, number)
}
