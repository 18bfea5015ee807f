//! `=~`, `===`, `match` and `match?`, from either side.

use monoruby_vm::{Block, Conversion, Native, RString, Result, Value, Vm, ruby_method, sym};

use super::construct::{from_source, text_operand};
use super::groups::Groups;
use super::locate::char_offset;
use super::needle::{Needle, regexp_or_string};
use super::{Regexp, pattern_of};
use crate::text::support::byte_to_char;

fn no_match<T>(vm: &mut Vm) -> Result<Option<T>> {
    vm.set_last_match(Value::NIL);
    Ok(None)
}

#[ruby_method("Regexp", "=~")]
fn position(vm: &mut Vm, this: Native<Regexp>, subject: Value) -> Result<Option<usize>> {
    Ok(first_match(vm, this, subject)?.map(|(subject, start)| byte_to_char(vm, subject, start)))
}

/// Sets `$~`, and gives the subject and the byte where the attempt started.
#[inline]
fn first_match(vm: &mut Vm, this: Native<Regexp>, subject: Value) -> Result<Option<(RString, usize)>> {
    let Some(subject) = subject.non_nil() else { return no_match(vm) };
    let subject = text_operand(vm, subject)?;
    Ok(Needle::of_regexp(vm, this, subject)?.match_from(vm, subject, 0)?.map(|(start, _)| (subject, start)))
}

#[ruby_method("Regexp", "~")]
fn position_in_last_line(vm: &mut Vm, this: Native<Regexp>) -> Result<Option<usize>> {
    let line = vm.last_line().as_string();
    position(vm, this, line.into())
}

#[ruby_method("Regexp", "===")]
fn case_equals(vm: &mut Vm, this: Native<Regexp>, subject: Value) -> Result<bool> {
    let subject =
        if subject.as_symbol().is_some() { subject } else { vm.try_convert(subject, Conversion::TO_STR)?.into() };
    Ok(first_match(vm, this, subject)?.is_some())
}

#[ruby_method("Regexp", "match")]
fn match_data(
    vm: &mut Vm,
    this: Native<Regexp>,
    subject: Value,
    position: Option<i64>,
    block: Option<Block>,
) -> Result<Option<Value>> {
    pattern_of(vm, this)?;
    let Some(subject) = subject.non_nil() else { return no_match(vm) };
    let (subject, position) = (text_operand(vm, subject)?, position.unwrap_or(0));
    let Some(from) = char_offset(vm, subject, position).or((position > 0).then(|| subject.len())) else {
        return no_match(vm);
    };
    let found = Needle::of_regexp(vm, this, subject)?.match_from(vm, subject, from)?;
    found.map(|(_, found)| block.map_or(Ok(found.value()), |block| vm.call_block(block, &[found.value()]))).transpose()
}

#[ruby_method("Regexp", "match?")]
fn matches(vm: &mut Vm, this: Native<Regexp>, subject: Value, position: Option<i64>) -> Result<bool> {
    let Some(subject) = subject.non_nil() else { return Ok(false) };
    let subject = text_operand(vm, subject)?;
    let Some(from) = position.map_or(Some(0), |position| char_offset(vm, subject, position)) else { return Ok(false) };
    Ok(Needle::of_regexp(vm, this, subject)?.find(vm, subject, from, &mut Groups::default())?.is_some())
}

/// Here a String is the source of a pattern, and not text to look for.
#[inline]
fn to_regexp(vm: &mut Vm, pattern: Value) -> Result<Native<Regexp>> {
    if let Some(regexp) = pattern.as_native() {
        return Ok(regexp);
    }
    let source = regexp_or_string(vm, pattern).and_then(|source| text_operand(vm, source))?;
    from_source(vm, source)
}

#[ruby_method("String", "=~")]
#[ruby_method("Symbol", "=~")]
fn text_position(vm: &mut Vm, this: Value, pattern: Value) -> Result<Value> {
    let this = text_operand(vm, this)?.value();
    match pattern.as_native() {
        Some(regexp) => Ok(position(vm, regexp, this)?.map(|it| Value::fixnum(it as i64)).into()),
        None if pattern.as_string().is_some() => Err(vm.type_error("type mismatch: String given")),
        None => vm.send(pattern, sym!("=~"), &[this]),
    }
}

#[ruby_method("String", "match")]
#[ruby_method("Symbol", "match")]
fn text_match_data(
    vm: &mut Vm,
    this: Value,
    pattern: Value,
    position: Option<Value>,
    block: Option<Block>,
) -> Result<Value> {
    let arguments = [text_operand(vm, this)?.value(), position.unwrap_or_default()];
    let regexp = to_regexp(vm, pattern)?;
    let found = vm.send(regexp.value(), sym!("match"), &arguments[..1 + usize::from(position.is_some())])?;
    block.filter(|_| !found.is_nil()).map_or(Ok(found), |block| vm.call_block(block, &[found]))
}

#[ruby_method("String", "match?")]
#[ruby_method("Symbol", "match?")]
fn text_matches(vm: &mut Vm, this: Value, pattern: Value, position: Option<i64>) -> Result<bool> {
    let regexp = to_regexp(vm, pattern)?;
    matches(vm, regexp, this, position)
}
