//! `Hash#inspect`.

use monoruby_vm::{Hash, RString, Result, Symbol, Value, Vm, ruby_method, sym};

use super::locked;
use crate::collections::array::inspect_element;
use crate::collections::shared::append_inspected;
use crate::text::support::{append, append_ascii, ascii_string, characters};

#[ruby_method("Hash", "inspect", "to_s")]
fn inspect(vm: &mut Vm, this: Hash) -> Result<RString> {
    let text = vm.guard_recursion(sym!("inspect"), this.value(), Value::NIL, |vm| {
        locked(vm, this, |vm| describe_pairs(vm, this))
    })?;
    text.map_or_else(|| ascii_string(vm, "{...}"), Ok)
}

fn describe_pairs(vm: &mut Vm, hash: Hash) -> Result<RString> {
    let text = ascii_string(vm, "{")?;
    for (index, (key, value)) in hash.iter().enumerate() {
        let (shown, separator) = match key.as_symbol() {
            Some(name) => (label(vm, name)?, ": "),
            None => (inspect_element(vm, key)?, " => "),
        };
        if index == 0 {
            text.set_encoding(shown.encoding());
        } else {
            append_ascii(vm, text, ", ")?;
        }
        append(vm, text, shown)?;
        append_ascii(vm, text, separator)?;
        append_inspected(vm, text, value)?;
    }
    append_ascii(vm, text, "}").map(|()| text)
}

fn label(vm: &mut Vm, name: Symbol) -> Result<RString> {
    let spelling = RString::from_static(vm, name.bytes(), name.encoding());
    let stem = name.bytes().strip_suffix(b"?").or(name.bytes().strip_suffix(b"!")).unwrap_or(name.bytes());
    if is_identifier(vm, name, stem)? { Ok(spelling) } else { inspect_element(vm, spelling.value()) }
}

/// Whether `stem`, which starts `name`, could name a local variable or a constant.
pub(in crate::collections) fn is_identifier(vm: &mut Vm, name: Symbol, stem: &[u8]) -> Result<bool> {
    let is_word = stem.first().is_some_and(|first| !first.is_ascii_digit())
        && characters(name.encoding(), stem)
            .all(|it| it[0].is_ascii_alphanumeric() || it[0] == b'_' || !it[0].is_ascii());
    Ok(is_word && (stem.is_ascii() || !inspect_element(vm, name.into())?.as_bytes(vm).starts_with(b":\"")))
}
