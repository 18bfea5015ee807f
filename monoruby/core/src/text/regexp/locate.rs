//! String methods that find one occurrence of a pattern: `index`, `partition`, `start_with?` and their kin.

use monoruby_vm::{Array, Conversion, RString, Result, Value, Vm, ruby_method};

use super::construct::text_operand;
use super::groups::Groups;
use super::is_regexp;
use super::needle::{Needle, regexp_or_string};
use crate::text::support::{byte_to_char, char_count, char_to_byte, has_prefix, is_char_boundary};

type Search = fn(&Needle, &mut Vm, RString, usize, &mut Groups) -> Result<Option<usize>>;

/// The byte offset of a character position, which counts from the end if it is negative.
pub(super) fn char_offset(vm: &Vm, string: RString, position: i64) -> Option<usize> {
    let position = if position < 0 { position + char_count(vm, string) as i64 } else { position };
    char_to_byte(vm, string, position.try_into().ok()?)
}

fn byte_offset(vm: &mut Vm, string: RString, position: i64) -> Result<Option<usize>> {
    let position = if position < 0 { position + string.len() as i64 } else { position };
    match usize::try_from(position).ok().filter(|&offset| offset <= string.len()) {
        Some(offset) if !is_char_boundary(vm, string, offset) => {
            Err(vm.index_error(format!("offset {offset} does not land on character boundary")))
        }
        offset => Ok(offset),
    }
}

/// Conversion may run Ruby code, so it comes before any offset is worked out.
fn convert_pattern(vm: &mut Vm, pattern: Value) -> Result<Value> {
    if is_regexp(pattern) { Ok(pattern) } else { Ok(vm.convert(pattern, Conversion::TO_STR)?.value()) }
}

/// The bytes of the match. Only a Regexp sets `$~`.
fn locate(
    vm: &mut Vm,
    subject: RString,
    pattern: Value,
    from: Option<usize>,
    search: Search,
) -> Result<Option<std::ops::Range<usize>>> {
    let Some(from) = from else {
        if is_regexp(pattern) {
            vm.set_last_match(Value::NIL);
        }
        return Ok(None);
    };
    let (needle, mut groups) = (Needle::new(vm, pattern, subject)?, Groups::default());
    let found = search(&needle, vm, subject, from, &mut groups)?.map(|_| &groups);
    if needle.is_regexp() {
        needle.conclude(vm, subject, found);
    }
    Ok(found.map(Groups::whole))
}

/// A backward search from beyond the end starts at the end.
fn or_end(offset: Option<usize>, position: Option<i64>, string: RString) -> Option<usize> {
    offset.or(position.is_none_or(|it| it > 0).then(|| string.len()))
}

#[ruby_method("String", "index")]
fn index(vm: &mut Vm, this: RString, pattern: Value, position: Option<i64>) -> Result<Option<usize>> {
    let pattern = convert_pattern(vm, pattern)?;
    let from = position.map_or(Some(0), |position| char_offset(vm, this, position));
    Ok(locate(vm, this, pattern, from, Needle::find)?.map(|found| byte_to_char(vm, this, found.start)))
}

#[ruby_method("String", "rindex")]
fn rindex(vm: &mut Vm, this: RString, pattern: Value, position: Option<i64>) -> Result<Option<usize>> {
    let pattern = convert_pattern(vm, pattern)?;
    let from = or_end(position.and_then(|position| char_offset(vm, this, position)), position, this);
    Ok(locate(vm, this, pattern, from, Needle::find_back)?.map(|found| byte_to_char(vm, this, found.start)))
}

#[ruby_method("String", "byteindex")]
fn byte_index(vm: &mut Vm, this: RString, pattern: Value, position: Option<i64>) -> Result<Option<usize>> {
    let pattern = convert_pattern(vm, pattern)?;
    let from = byte_offset(vm, this, position.unwrap_or(0))?;
    Ok(locate(vm, this, pattern, from, Needle::find)?.map(|found| found.start))
}

#[ruby_method("String", "byterindex")]
fn byte_rindex(vm: &mut Vm, this: RString, pattern: Value, position: Option<i64>) -> Result<Option<usize>> {
    let pattern = convert_pattern(vm, pattern)?;
    let from = or_end(position.map_or(Ok(None), |position| byte_offset(vm, this, position))?, position, this);
    Ok(locate(vm, this, pattern, from, Needle::find_back)?.map(|found| found.start))
}

/// What comes before the separator, the separator, and what follows. Without one, `this` is cut at `otherwise`.
fn three_parts(
    vm: &mut Vm,
    this: RString,
    pattern: Value,
    from: usize,
    search: Search,
    otherwise: usize,
) -> Result<Array> {
    let found = locate(vm, this, pattern, Some(from), search)?;
    let middle = found.clone().unwrap_or(otherwise..otherwise);
    let before = this.substring(vm, 0..middle.start);
    let after = this.substring(vm, middle.end..this.len());
    let separator = match found.and(pattern.as_string()) {
        Some(separator) => separator.copy(vm),
        None => this.substring(vm, middle),
    };
    Ok(Array::of(vm, [before.value(), separator.value(), after.value()]))
}

#[ruby_method("String", "partition")]
fn partition(vm: &mut Vm, this: RString, pattern: Value) -> Result<Array> {
    let pattern = regexp_or_string(vm, pattern)?;
    three_parts(vm, this, pattern, 0, Needle::find, this.len())
}

#[ruby_method("String", "rpartition")]
fn rpartition(vm: &mut Vm, this: RString, pattern: Value) -> Result<Array> {
    let pattern = regexp_or_string(vm, pattern)?;
    three_parts(vm, this, pattern, this.len(), Needle::find_back, 0)
}

#[ruby_method("String", "start_with?")]
#[ruby_method("Symbol", "start_with?")]
fn starts_with(vm: &mut Vm, this: Value, prefixes: &[Value]) -> Result<bool> {
    let (this, mut groups) = (text_operand(vm, this)?, Groups::default());
    for &prefix in prefixes {
        if let Some(text) = prefix.as_string().filter(|text| text.encoding() == this.encoding()) {
            if has_prefix(vm, this, text) {
                return Ok(true);
            }
            continue;
        }
        let needle = Needle::new(vm, prefix, this)?;
        let found = needle.find_prefix(vm, this, &mut groups)?;
        if needle.is_regexp() {
            needle.conclude(vm, this, found.then_some(&groups));
        }
        if found {
            return Ok(true);
        }
    }
    Ok(false)
}
