//! `"#{}"` and `:"#{}"`.

use monoruby_vm::{CodeRange, Encoding, RString, Result, Symbol, Value, Vm, primitive, ruby_method, sym};

use super::support::{append, append_ascii, append_bytes};

/// Leaves fixnums and symbols for `interpolate` to write in place, unless their `to_s` has been redefined.
#[primitive(intrinsic = Stringify)]
fn stringify(vm: &mut Vm, value: Value) -> Result<Value> {
    if value.as_string().is_some() {
        return Ok(value);
    }
    if let Some(refined) = vm.refined_method_of(value, sym!("to_s")) {
        let text = vm.invoke(refined, value, &monoruby_vm::Args::new(&[]))?;
        return Ok(text.as_string().unwrap_or_else(|| RString::new(vm, &vm.default_to_s(value))).value());
    }
    let written_in_place = value.is_fixnum() || value.as_symbol().is_some();
    if written_in_place && vm.method_of(value, sym!("to_s")).is_some_and(|method| method.is_builtin()) {
        return Ok(value);
    }
    vm.to_s(value).map(RString::value)
}

fn byte_length(part: Value) -> usize {
    match (part.as_string(), part.as_fixnum(), part.as_symbol()) {
        (Some(string), ..) => string.len(),
        (_, Some(number), _) => {
            number.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1 + usize::from(number < 0)
        }
        (.., symbol) => symbol.map_or(0, |it| it.bytes().len()),
    }
}

#[primitive]
fn interpolate(vm: &mut Vm, parts: &[Value]) -> Result<RString> {
    // The empty literal that leads "#{a}#{b}" gives the encoding only if there is just one part after it.
    let parts = match parts {
        [first, _, _, ..] if first.as_string().is_some_and(RString::is_empty) => &parts[1..],
        _ => parts,
    };
    let encoding = parts.first().and_then(|it| it.as_string()).map_or(Encoding::US_ASCII, RString::encoding);
    let result = RString::with_capacity(vm, parts.iter().copied().map(byte_length).sum(), encoding)?;
    for &part in parts {
        if let Some(string) = part.as_string() {
            append(vm, result, string)?;
            if result.encoding() == Encoding::US_ASCII && string.encoding() != Encoding::US_ASCII {
                result.set_encoding(string.encoding());
            }
        } else if let Some(number) = part.as_fixnum() {
            append_ascii(vm, result, itoa::Buffer::new().format(number))?;
        } else if let Some(symbol) = part.as_symbol() {
            if symbol.code_range() == CodeRange::Ascii && result.encoding().is_ascii_compatible() {
                append_bytes(vm, result, symbol.bytes(), CodeRange::Ascii)?;
            } else {
                let name = RString::from_symbol(vm, symbol);
                append(vm, result, name)?;
            }
        }
    }
    Ok(result)
}

#[primitive]
fn intern(vm: &mut Vm, string: RString) -> Result<Symbol> {
    to_symbol(vm, string)
}

#[ruby_method("String", "to_sym", "intern")]
pub(crate) fn to_symbol(vm: &mut Vm, this: RString) -> Result<Symbol> {
    if this.code_range() == CodeRange::Broken {
        let message = format!("invalid symbol in encoding {} :{}", this.encoding().name(), vm.inspect(this.value())?);
        let class = vm.class_named("EncodingError").unwrap_or(vm.classes.standard_error);
        return Err(vm.error(class, message));
    }
    Ok(this.to_symbol())
}
