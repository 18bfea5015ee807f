//! Cutting a string into lines. An empty separator means paragraphs, and none means the whole string.

use std::ops::Range;

use monoruby_vm::{Array, Block, Keywords, RString, Result, Value, Vm, primitive, ruby_method, sym};

use super::pieces::collect;
use super::trim::{before_newline, is_newline, record_separator};
use crate::text::support::{compatible_encoding, decode_char, encode_char, find_bytes};
use crate::text::transcode::transcode;

/// The separator in the encoding of `text`, safe from later changes.
fn separator_for(vm: &mut Vm, text: RString, given: Option<Value>) -> Result<Option<RString>> {
    let Some(separator) = record_separator(vm, given)? else { return Ok(None) };
    if !text.encoding().is_ascii_compatible() && separator.as_bytes(vm) == b"\n" {
        return transcode(vm, separator, text.encoding()).map(Some);
    }
    compatible_encoding(vm, text, separator)?;
    Ok(Some(separator.frozen_copy(vm)))
}

/// The end of the LF or CR LF at `at`.
fn after_newline(vm: &Vm, text: RString, at: usize) -> Option<usize> {
    let after = |at: usize, control: u8| {
        let (code, width) = decode_char(text.encoding(), &text.as_bytes(vm)[at..])?;
        (code == control.into()).then_some(at + width)
    };
    after(after(at, b'\r').unwrap_or(at), b'\n')
}

/// The first two newlines in a row from `start`.
fn paragraph_break(vm: &Vm, text: RString, start: usize) -> Option<Range<usize>> {
    let newline = encode_char(text.encoding(), b'\n'.into())?;
    let mut end = start;
    loop {
        end = find_bytes(vm, text, &newline, end)? + newline.len();
        if let Some(second) = after_newline(vm, text, end) {
            return Some(before_newline(vm, text, end)?.max(start)..second);
        }
    }
}

/// Where the line after the one at `start` starts.
fn next_line(vm: &Vm, text: RString, start: usize, separator: RString) -> usize {
    let next = if separator.is_empty() {
        let first = paragraph_break(vm, text, start).map(|found| found.end);
        std::iter::successors(first, |&at| after_newline(vm, text, at)).last()
    } else {
        find_bytes(vm, text, separator.as_bytes(vm), start).map(|at| at + separator.len())
    };
    next.unwrap_or(text.len())
}

/// The line that spans these bytes.
fn line(vm: &mut Vm, text: RString, bytes: Range<usize>, separator: RString, chomp: bool) -> RString {
    let end = if separator.is_empty() {
        paragraph_break(vm, text, bytes.start).map(|found| if chomp { found.start } else { found.end })
    } else if !chomp {
        None
    } else if is_newline(vm, separator) {
        before_newline(vm, text, bytes.end)
    } else {
        text.as_bytes(vm)[bytes.clone()].ends_with(separator.as_bytes(vm)).then(|| bytes.end - separator.len())
    };
    text.substring(vm, bytes.start..end.unwrap_or(bytes.end).max(bytes.start))
}

#[ruby_method("String", "lines")]
fn lines(
    vm: &mut Vm,
    this: RString,
    separator: Option<Value>,
    keywords: Keywords,
    block: Option<Block>,
) -> Result<Value> {
    let [chomp] = keywords.take(vm, [sym!("chomp")])?;
    let Some(separator) = separator_for(vm, this, separator)? else {
        let whole = this.copy(vm).value();
        return match block {
            Some(block) => vm.call_block(block, &[whole]).map(|_| this.value()),
            None => Ok(Array::of(vm, [whole]).value()),
        };
    };
    collect(vm, this, block, |vm, text, start| {
        let end = next_line(vm, text, start, separator);
        Ok((line(vm, text, start..end, separator, chomp.is_some_and(Value::is_truthy)).value(), end))
    })
}

#[primitive]
fn string_line_separator(vm: &mut Vm, text: RString, given: Value) -> Result<Option<RString>> {
    separator_for(vm, text, Some(given))
}

#[primitive]
fn string_next_line(vm: &Vm, text: RString, start: i64, separator: RString) -> usize {
    next_line(vm, text, start as usize, separator)
}

#[primitive]
fn string_line(vm: &mut Vm, text: RString, start: i64, end: i64, separator: RString, chomp: bool) -> RString {
    line(vm, text, start as usize..end as usize, separator, chomp)
}
