//! `scrub`: replacing invalid bytes.

use monoruby_vm::{Block, CodeRange, Encoding, FromValue, Measure, RString, Result, Value, Vm, ruby_method};

use crate::text::support::{encode_char, incompatible_error};

/// How many bytes one replacement stands for: the longest start of a character, or else one code unit.
pub(crate) fn invalid_length(encoding: Encoding, bytes: &[u8]) -> usize {
    let unit = encoding.unit_width();
    match encoding.measure(bytes) {
        Measure::Invalid(fitting) => (fitting / unit * unit).max(unit).min(bytes.len()),
        _ => bytes.len(),
    }
}

fn checked_replacement(vm: &mut Vm, encoding: Encoding, replacement: Value) -> Result<RString> {
    let replacement = RString::from_value(vm, replacement)?;
    match replacement.code_range() {
        CodeRange::Broken => {
            let shown = vm.inspect(replacement.value())?;
            Err(vm.argument_error(format!("replacement must be valid byte sequence '{shown}'")))
        }
        CodeRange::Ascii if encoding.unit_width() == 1 => Ok(replacement),
        _ if replacement.encoding() == encoding => Ok(replacement),
        _ => Err(incompatible_error(vm, encoding, replacement.encoding())),
    }
}

#[ruby_method("String", "scrub")]
pub(crate) fn scrub(vm: &mut Vm, this: RString, replacement: Option<Value>, block: Option<Block>) -> Result<RString> {
    let replacement = replacement.and_then(Value::non_nil);
    if replacement.is_some() && block.is_some() {
        return Err(vm.argument_error("both of block and replacement given"));
    }
    let text = this.copy(vm);
    if this.code_range() != CodeRange::Broken {
        return Ok(text);
    }
    let encoding = text.encoding();
    let mut replacement = match replacement {
        Some(replacement) => checked_replacement(vm, encoding, replacement)?,
        None => {
            let mark = if encoding.is_unicode() { char::REPLACEMENT_CHARACTER } else { '?' };
            RString::from_bytes(vm, &encode_char(encoding, mark.into()).unwrap_or_default(), encoding)?
        }
    };
    let result = RString::with_capacity(vm, text.len(), encoding)?;
    let mut at = 0;
    loop {
        let start = at;
        while let Measure::Valid(width) = encoding.measure(&text.as_bytes(vm)[at..]) {
            at += width;
        }
        result.push_part(vm, text, start..at)?;
        if at == text.len() {
            return Ok(result);
        }
        let invalid = at..at + invalid_length(encoding, &text.as_bytes(vm)[at..]);
        at = invalid.end;
        if let Some(block) = block {
            let invalid = text.substring(vm, invalid);
            let answer = vm.call_block(block, &[invalid.value()])?;
            replacement = checked_replacement(vm, encoding, answer)?;
        }
        result.push_part(vm, replacement, 0..replacement.len())?;
    }
}

#[ruby_method("String", "scrub!")]
fn scrub_in_place(vm: &mut Vm, this: RString, replacement: Option<Value>, block: Option<Block>) -> Result<RString> {
    let was_broken = this.code_range() == CodeRange::Broken;
    let scrubbed = scrub(vm, this, replacement, block)?;
    if was_broken {
        vm.check_frozen(this)?;
        this.replace(vm, scrubbed);
    }
    Ok(this)
}
