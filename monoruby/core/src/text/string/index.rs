//! Reading and replacing parts of a string by character positions, substrings and regexps.

use std::ops::Range;

use monoruby_vm::{CodeRange, FromValue, RString, Raised, Result, Value, Vm, ruby_method, sym};

use super::compare::find_substring;
use crate::collections::range::{out_of_range, span_in};
use crate::text::regexp::{find_group, is_regexp};
use crate::text::support::{
    append, char_count, char_start, char_to_byte, compatible_encoding, has_byte_chars, skip_chars,
};

#[cold]
pub(super) fn outside_error(vm: &mut Vm, index: i64) -> Raised {
    vm.index_error(format!("index {index} out of string"))
}

/// The byte offset of a character index, which may be that of the end.
#[inline]
fn offset_of(vm: &Vm, string: RString, index: i64) -> Option<usize> {
    let distance = index.unsigned_abs() as usize;
    if index >= 0 {
        char_to_byte(vm, string, distance)
    } else if has_byte_chars(string) {
        string.len().checked_sub(distance)
    } else if string.encoding().is_unicode() {
        let step_back = |at: usize, _| Some(char_start(string.encoding(), string.as_bytes(vm), at.checked_sub(1)?));
        (0..distance).try_fold(string.len(), step_back)
    } else {
        char_to_byte(vm, string, char_count(vm, string).checked_sub(distance)?)
    }
}

/// The bytes of up to `count` characters from `start`.
#[inline]
fn counted(vm: &Vm, string: RString, start: i64, count: i64) -> Option<Range<usize>> {
    let (count, start) = (usize::try_from(count).ok()?, offset_of(vm, string, start)?);
    Some(start..skip_chars(vm, string, start, count).unwrap_or(string.len()))
}

/// The start and count that a Range selects.
fn characters_in(vm: &mut Vm, string: RString, range: monoruby_vm::Range) -> Result<Option<(i64, i64)>> {
    // Ends that count from the front need no length, which may take a scan to find.
    let from_front = |end: Value| end.is_nil() || end.as_fixnum().is_some_and(|it| it >= 0);
    let length =
        if from_front(range.first()) && from_front(range.last()) { string.len() } else { char_count(vm, string) };
    Ok(span_in(vm, range, length)?.map(|(start, count)| (start as i64, count as i64)))
}

/// The bytes that the arguments of `[]` select.
#[inline]
fn select(vm: &mut Vm, this: RString, index: Value, second: Option<Value>) -> Result<Option<Range<usize>>> {
    if !index.is_fixnum() && is_regexp(index) {
        let found = find_group(vm, index, this, second.unwrap_or(Value::fixnum(0)))?;
        return Ok(found.filter(|bytes| bytes.start <= bytes.end && bytes.end <= this.len()));
    }
    if let Some(count) = second {
        let (start, count) = (i64::from_value(vm, index)?, i64::from_value(vm, count)?);
        return Ok(counted(vm, this, start, count));
    }
    if let Some(range) = index.as_range() {
        return Ok(characters_in(vm, this, range)?.and_then(|(start, count)| counted(vm, this, start, count)));
    }
    if let Some(part) = index.as_string() {
        return Ok(find_substring(vm, this, part)?.map(|start| start..start + part.len()));
    }
    let index = i64::from_value(vm, index)?;
    Ok(counted(vm, this, index, 1).filter(|bytes| !bytes.is_empty()))
}

#[ruby_method("String", "[]", "slice")]
pub(crate) fn slice(vm: &mut Vm, this: RString, index: Value, second: Option<Value>) -> Result<Option<RString>> {
    let bytes = select(vm, this, index, second)?;
    Ok(bytes.map(|bytes| index.as_string().map(|part| part.copy(vm)).unwrap_or_else(|| this.substring(vm, bytes))))
}

#[ruby_method("String", "slice!")]
fn remove_slice(vm: &mut Vm, this: RString, index: Value, second: Option<Value>) -> Result<Option<RString>> {
    vm.check_frozen(this)?;
    let Some(bytes) = select(vm, this, index, second)? else { return Ok(None) };
    let removed = index.as_string().map(|part| part.copy(vm)).unwrap_or_else(|| this.substring(vm, bytes.clone()));
    vm.check_frozen(this)?;
    if bytes.start == 0 {
        this.keep_only(bytes.end..this.len());
    } else {
        let nothing = RString::from_static(vm, b"", this.encoding());
        replace_bytes(vm, this, bytes, nothing)?;
    }
    Ok(Some(removed))
}

pub(super) fn replace_bytes(vm: &mut Vm, this: RString, bytes: Range<usize>, new: RString) -> Result<()> {
    let encoding = compatible_encoding(vm, this, new)?;
    vm.check_frozen(this)?;
    let stays_ascii = this.known_code_range() == CodeRange::Ascii && new.is_ascii();
    this.splice(vm, bytes, new)?;
    this.set_encoding(encoding);
    if stays_ascii {
        this.set_code_range(CodeRange::Ascii);
    }
    Ok(())
}

fn replace_counted(vm: &mut Vm, this: RString, start: i64, count: i64, new: Value) -> Result<()> {
    if count < 0 {
        return Err(vm.index_error(format!("negative length {count}")));
    }
    let new = RString::from_value(vm, new)?;
    compatible_encoding(vm, this, new)?;
    let bytes = counted(vm, this, start, count).ok_or_else(|| outside_error(vm, start))?;
    replace_bytes(vm, this, bytes, new)
}

fn replace_group(vm: &mut Vm, this: RString, regexp: Value, group: Value, new: Value) -> Result<()> {
    let is_name = group.as_symbol().is_some() || group.as_string().is_some();
    let group = if is_name { group } else { vm.to_integer(group)? };
    let Some(bytes) = find_group(vm, regexp, this, group)? else {
        let message = why_no_group(vm, this, regexp, group)?;
        return Err(vm.index_error(message));
    };
    let new = RString::from_value(vm, new)?;
    if bytes.start > bytes.end || bytes.end > this.len() {
        return Err(outside_error(vm, bytes.start as i64));
    }
    replace_bytes(vm, this, bytes, new)
}

#[cold]
fn why_no_group(vm: &mut Vm, this: RString, regexp: Value, group: Value) -> Result<String> {
    let Some(found) = vm.send(regexp, sym!("match"), &[this.value()])?.non_nil() else {
        return Ok("regexp not matched".into());
    };
    let Some(number) = group.as_fixnum() else { return Ok(format!("regexp group {} not matched", vm.inspect(group)?)) };
    let count = vm.send(found, sym!("size"), &[])?;
    let count = i64::from_value(vm, count)?;
    Ok(if number.abs() >= count {
        format!("index {number} out of regexp")
    } else {
        format!("regexp group {} not matched", number.rem_euclid(count))
    })
}

#[ruby_method("String", "[]=")]
fn set_slice(vm: &mut Vm, this: RString, index: Value, second: Option<Value>, new: Value) -> Result<Value> {
    if is_regexp(index) {
        replace_group(vm, this, index, second.unwrap_or(Value::fixnum(0)), new)?;
    } else if let (Some(part), None) = (index.as_string(), second) {
        let new = RString::from_value(vm, new)?;
        let start = find_substring(vm, this, part)?.ok_or_else(|| vm.index_error("string not matched"))?;
        replace_bytes(vm, this, start..start + part.len(), new)?;
    } else if let (Some(range), None) = (index.as_range(), second) {
        let span = characters_in(vm, this, range)?.filter(|span| offset_of(vm, this, span.0).is_some());
        let (start, count) = span.ok_or_else(|| out_of_range(vm, index))?;
        replace_counted(vm, this, start, count, new)?;
    } else {
        let start = i64::from_value(vm, index)?;
        let count = second.map_or(Ok(1), |count| i64::from_value(vm, count))?;
        replace_counted(vm, this, start, count, new)?;
    }
    Ok(new)
}

#[ruby_method("String", "insert")]
fn insert(vm: &mut Vm, this: RString, index: i64, new: RString) -> Result<RString> {
    if index == -1 {
        vm.check_frozen(this)?;
        append(vm, this, new)?;
    } else {
        replace_counted(vm, this, if index < 0 { index + 1 } else { index }, 0, new.value())?;
    }
    Ok(this)
}
