//! Arrays as text.

use monoruby_vm::{Array, Conversion, Encoding, FromValue, RString, Result, Value, Vm, ruby_method, sym};

use super::equality::is_leaf;
use super::non_negative;
use crate::text::string::inspect::{inspect_encoding, write_numeric_escape};
use crate::text::support::{append, append_ascii, ascii_string, characters, decode_char};

#[ruby_method("Array", "inspect", "to_s")]
fn inspect(vm: &mut Vm, this: Array) -> Result<RString> {
    let show = |vm: &mut Vm| {
        let text = ascii_string(vm, "[")?;
        for (index, element) in this.iter().enumerate() {
            let shown = inspect_element(vm, element)?;
            if index == 0 {
                text.set_encoding(shown.encoding());
            } else {
                append_ascii(vm, text, ", ")?;
            }
            append(vm, text, shown)?;
        }
        append_ascii(vm, text, "]").map(|()| text)
    };
    vm.guard_recursion(sym!("inspect"), this.value(), Value::NIL, show)?.map_or_else(|| ascii_string(vm, "[...]"), Ok)
}

/// `inspect`, escaped if it is in an encoding that could not be joined to that of other elements.
pub(crate) fn inspect_element(vm: &mut Vm, element: Value) -> Result<RString> {
    let shown = vm.send(element, sym!("inspect"), &[])?;
    let shown = vm.to_s(shown)?;
    let encoding = shown.encoding();
    if shown.is_ascii() || encoding == inspect_encoding(vm) {
        return Ok(shown);
    }
    let mut escaped = Vec::new();
    for bytes in characters(encoding, shown.as_bytes(vm)) {
        match decode_char(encoding, bytes) {
            Some((code @ 0x20..0x7f, _)) => escaped.push(code as u8),
            Some((code, _)) => write_numeric_escape(&mut escaped, code, encoding.is_unicode()),
            None => bytes.iter().for_each(|&byte| write_numeric_escape(&mut escaped, byte.into(), false)),
        }
    }
    RString::from_bytes(vm, &escaped, Encoding::US_ASCII)
}

struct Joiner {
    text: RString,
    separator: Option<RString>,
    /// The first piece gives the text its encoding.
    has_piece: bool,
}

impl Joiner {
    fn add_elements(&mut self, vm: &mut Vm, array: Array) -> Result<()> {
        for (index, element) in array.iter().enumerate() {
            if let Some(separator) = self.separator.filter(|_| index > 0) {
                append(vm, self.text, separator)?;
            }
            self.add(vm, element)?;
        }
        Ok(())
    }

    fn add(&mut self, vm: &mut Vm, element: Value) -> Result<()> {
        let piece = if is_leaf(element) {
            vm.to_s(element)?
        } else if let Some(array) = element.as_array() {
            return self.add_nested(vm, element, array);
        } else if let Some(string) = vm.try_convert(element, Conversion::TO_STR)? {
            string
        } else if let Some(array) = vm.try_convert(element, Conversion::TO_ARY)? {
            return self.add_nested(vm, element, array);
        } else {
            vm.to_s(element)?
        };
        if !std::mem::replace(&mut self.has_piece, true) && self.text.is_empty() {
            self.text.set_encoding(piece.encoding());
        }
        append(vm, self.text, piece)
    }

    fn add_nested(&mut self, vm: &mut Vm, element: Value, array: Array) -> Result<()> {
        let added = vm.guard_recursion(sym!("join"), element, Value::NIL, |vm| self.add_elements(vm, array))?;
        added.ok_or_else(|| vm.argument_error("recursive array join"))
    }
}

#[ruby_method("Array", "join")]
fn join(vm: &mut Vm, this: Array, separator: Option<Value>) -> Result<RString> {
    let separator = match separator.and_then(Value::non_nil) {
        None => default_separator(vm)?,
        given => given,
    };
    if this.is_empty() {
        return ascii_string(vm, "");
    }
    let separator = separator.map(|separator| RString::from_value(vm, separator)).transpose()?;
    let between = separator.map_or(0, RString::len);
    let size_of = |element: Value| element.as_string().map_or(1, RString::len) + between;
    let text = RString::with_capacity(vm, this.iter().map(size_of).fold(0, usize::saturating_add), Encoding::US_ASCII)?;
    Joiner { text, separator, has_piece: false }.add_elements(vm, this).map(|()| text)
}

fn default_separator(vm: &mut Vm) -> Result<Option<Value>> {
    let separator = vm.get_global(sym!("$,"))?.non_nil();
    if separator.is_some() && vm.warn_deprecated {
        vm.warn("$, is set to non-nil value")?;
    }
    Ok(separator)
}

#[ruby_method("Array", "*")]
fn repeat(vm: &mut Vm, this: Array, times: Value) -> Result<Value> {
    if !times.is_fixnum()
        && let Some(separator) = vm.try_convert(times, Conversion::TO_STR)?
    {
        return join(vm, this, Some(separator.value())).map(Value::from);
    }
    let times = i64::from_value(vm, times)?;
    let length = non_negative(vm, times, "negative argument")?.saturating_mul(this.len());
    if length > Array::MAX_LENGTH {
        return Err(vm.argument_error("argument too big"));
    }
    let repeated = Array::with_capacity(vm, length)?;
    repeated.push_part(vm, this, 0..this.len().min(length))?;
    while repeated.len() < length {
        repeated.push_part(vm, repeated, 0..repeated.len().min(length - repeated.len()))?;
    }
    Ok(repeated.value())
}
