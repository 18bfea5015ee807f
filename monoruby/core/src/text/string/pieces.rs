//! A string's bytes, characters and code points. The `each_` methods in `startup/` use the primitives here.

use monoruby_vm::{Array, Block, RString, Result, Value, Vm, primitive, ruby_method};

use crate::text::support::{char_width, decode_char, invalid_bytes_error};

/// Gathers pieces into an Array, or yields them. `piece` gives the one at an offset, and the offset after it.
#[inline]
pub(super) fn collect(
    vm: &mut Vm,
    this: RString,
    block: Option<Block>,
    piece: impl Fn(&mut Vm, RString, usize) -> Result<(Value, usize)>,
) -> Result<Value> {
    let text = if block.is_some() { this.frozen_copy(vm) } else { this };
    let (pieces, mut at) = (Array::new(vm), 0);
    while at < text.len() {
        let (value, next) = piece(vm, text, at)?;
        at = next;
        match block {
            Some(block) => vm.call_block(block, &[value]).map(drop)?,
            None => pieces.push(vm, value)?,
        }
    }
    Ok(if block.is_some() { this.value() } else { pieces.value() })
}

#[ruby_method("String", "bytes")]
fn bytes(vm: &mut Vm, this: RString, block: Option<Block>) -> Result<Value> {
    let byte_at = |vm: &Vm, text: RString, at: usize| Value::fixnum(text.as_bytes(vm)[at].into());
    if block.is_some() {
        return collect(vm, this, block, |vm, text, at| Ok((byte_at(vm, text, at), at + 1)));
    }
    let bytes = Array::with_capacity(vm, this.len())?;
    (0..this.len()).try_for_each(|at| bytes.push(vm, byte_at(vm, this, at)))?;
    Ok(bytes.value())
}

#[inline]
fn char_end(vm: &Vm, text: RString, at: usize) -> usize {
    at + char_width(text.encoding(), &text.as_bytes(vm)[at..])
}

#[ruby_method("String", "chars")]
fn chars(vm: &mut Vm, this: RString, block: Option<Block>) -> Result<Value> {
    collect(vm, this, block, |vm, text, at| {
        let end = char_end(vm, text, at);
        Ok((text.substring(vm, at..end).value(), end))
    })
}

fn code_at(vm: &mut Vm, text: RString, at: usize) -> Result<(Value, usize)> {
    let bytes = &text.as_bytes(vm)[at..];
    let found =
        if text.encoding().is_single_byte() { Some((bytes[0].into(), 1)) } else { decode_char(text.encoding(), bytes) };
    let (code, width) = found.ok_or_else(|| invalid_bytes_error(vm, text.encoding()))?;
    Ok((Value::fixnum(code.into()), at + width))
}

#[ruby_method("String", "codepoints")]
fn code_points(vm: &mut Vm, this: RString, block: Option<Block>) -> Result<Value> {
    collect(vm, this, block, code_at)
}

/// The contents as they are now, for iterating while a block may change the string.
#[primitive]
fn string_snapshot(vm: &mut Vm, string: RString) -> RString {
    string.code_range();
    string.frozen_copy(vm)
}

#[primitive]
fn string_copy(vm: &mut Vm, string: RString) -> RString {
    string.copy(vm)
}

#[primitive]
fn string_char_at(vm: &mut Vm, text: RString, offset: i64) -> RString {
    text.substring(vm, offset as usize..char_end(vm, text, offset as usize))
}

#[primitive]
fn string_char_end(vm: &Vm, text: RString, offset: i64) -> usize {
    char_end(vm, text, offset as usize)
}

#[primitive]
fn string_code_at(vm: &mut Vm, text: RString, offset: i64) -> Result<Value> {
    Ok(code_at(vm, text, offset as usize)?.0)
}
