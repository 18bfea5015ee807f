//! `Hash#inspect`.

use monoruby_vm::{Hash, RString, Result, Symbol, Value, Vm, ruby_method, sym};

use super::locked;
use crate::collections::array::inspect_element;
use crate::collections::shared::append_inspected;
use crate::text::support::{append, characters};

#[ruby_method("Hash", "inspect", "to_s")]
fn inspect(vm: &mut Vm, this: Hash) -> Result<RString> {
    let text = vm.guard_recursion(sym!("inspect"), this.value(), Value::NIL, |vm| {
        locked(vm, this, |vm| describe_pairs(vm, this))
    })?;
    Ok(text.unwrap_or_else(|| RString::new(vm, "{...}")))
}

fn describe_pairs(vm: &mut Vm, hash: Hash) -> Result<RString> {
    let text = RString::new(vm, "{");
    for (index, (key, value)) in hash.iter().enumerate() {
        if index > 0 {
            text.push_bytes(vm, b", ")?;
        }
        match key.as_symbol() {
            Some(name) => append_label(vm, text, name)?,
            None => {
                append_inspected(vm, text, key)?;
                text.push_bytes(vm, b" => ")?;
            }
        }
        append_inspected(vm, text, value)?;
    }
    text.push_bytes(vm, b"}").map(|()| text)
}

fn append_label(vm: &mut Vm, text: RString, name: Symbol) -> Result<()> {
    let spelling = RString::from_static(vm, name.bytes(), name.encoding());
    let stem = name.bytes().strip_suffix(b"?").or(name.bytes().strip_suffix(b"!")).unwrap_or(name.bytes());
    let label = if is_identifier(vm, name, stem)? { spelling } else { inspect_element(vm, spelling.value())? };
    append(vm, text, label)?;
    text.push_bytes(vm, b": ")
}

/// Whether `stem`, which starts `name`, could name a local variable or a constant.
pub(in crate::collections) fn is_identifier(vm: &mut Vm, name: Symbol, stem: &[u8]) -> Result<bool> {
    let is_word = stem.first().is_some_and(|first| !first.is_ascii_digit())
        && characters(name.encoding(), stem)
            .all(|it| it[0].is_ascii_alphanumeric() || it[0] == b'_' || !it[0].is_ascii());
    Ok(is_word && (stem.is_ascii() || !inspect_element(vm, name.into())?.as_bytes(vm).starts_with(b":\"")))
}
