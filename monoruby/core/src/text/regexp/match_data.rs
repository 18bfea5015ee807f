//! MatchData: a frozen copy of the subject and byte ranges in it. Strings are cut only when they are asked for.

use std::ops::Range;
use std::rc::Rc;

use monoruby_vm::{
    Array, Class, FromValue, Hash, Keywords, Native, NativeData, RString, Raised, Result, Symbol, Tracer, Value, Vm,
    ruby_method, sym,
};

use super::construct::{from_source, quote};
use super::groups::Groups;
use super::pattern::Pattern;
use super::{Regexp, classes, display};
use crate::text::support::{append, append_ascii, byte_to_char};

#[derive(Clone)]
pub(super) struct MatchData {
    /// A Regexp, or the String that was looked for until `regexp` is called.
    pattern: Value,
    subject: RString,
    pub groups: Groups,
    /// Whether Ruby code has read it from `$~`. Until then, the loop that made it may use it for its next match.
    pub is_shared: bool,
}

type Match = Native<MatchData>;

impl NativeData for MatchData {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.pattern);
        tracer.mark(self.subject);
    }
}

impl MatchData {
    pub fn create(vm: &mut Vm, pattern: Value, subject: RString, groups: Groups) -> Match {
        let (class, subject) = (classes(vm).match_data, subject.frozen_copy(vm));
        Native::new(vm, class, MatchData { pattern, subject, groups, is_shared: false })
    }

    pub fn allocate(vm: &mut Vm, class: Class) -> Result<Value> {
        let subject = RString::new(vm, "").frozen_copy(vm);
        Ok(Native::new(
            vm,
            class,
            MatchData { pattern: subject.value(), subject, groups: Groups::default(), is_shared: true },
        )
        .value())
    }
}

fn pattern(vm: &Vm, this: Match) -> Option<Rc<Pattern>> {
    this.get(vm).pattern.as_native::<Regexp>()?.get(vm).pattern.clone()
}

fn cut(vm: &mut Vm, this: Match, span: Option<Range<usize>>) -> Value {
    let subject = this.get(vm).subject;
    span.map(|span| subject.substring(vm, span)).into()
}

fn numbered(vm: &mut Vm, this: Match, number: usize) -> Value {
    cut(vm, this, this.get(vm).groups.get(number))
}

/// The group of `regexp` that a name stands for in this match.
pub(super) fn number_of_name(vm: &Vm, regexp: Value, groups: &Groups, name: &[u8]) -> Option<usize> {
    Some(groups.choose(regexp.as_native::<Regexp>()?.get(vm).pattern.as_ref()?.groups_named(name)?))
}

pub(super) fn undefined_name_error(vm: &mut Vm, name: &[u8]) -> Raised {
    vm.index_error(format!("undefined group name reference: {}", String::from_utf8_lossy(name)))
}

/// Resolves a name, or converts an index without checking its range.
pub(super) fn group_number(vm: &mut Vm, this: Match, group: Value) -> Result<i64> {
    let name = group.as_symbol().map(Symbol::bytes).or_else(|| Some(group.as_string()?.as_bytes(vm)));
    let Some(name) = name else { return i64::from_value(vm, group) };
    match number_of_name(vm, this.get(vm).pattern, &this.get(vm).groups, name) {
        Some(number) => Ok(number as i64),
        None => {
            let name = name.to_vec();
            Err(undefined_name_error(vm, &name))
        }
    }
}

/// By name, or by an index that may count from the end.
pub(super) fn group(vm: &mut Vm, this: Match, group: Value) -> Result<Value> {
    let number = group_number(vm, this, group)?;
    let number = if number < 0 { number + this.get(vm).groups.count() as i64 } else { number };
    Ok(usize::try_from(number).map_or(Value::NIL, |number| numbered(vm, this, number)))
}

/// The bytes of a group that must exist.
fn span(vm: &mut Vm, this: Match, group: Value) -> Result<Option<Range<usize>>> {
    let number = group_number(vm, this, group)?;
    if !(0..this.get(vm).groups.count() as i64).contains(&number) {
        return Err(vm.index_error(format!("index {number} out of matches")));
    }
    Ok(this.get(vm).groups.get(number as usize))
}

fn char_span(vm: &mut Vm, this: Match, group: Value) -> Result<Option<Range<usize>>> {
    let subject = this.get(vm).subject;
    Ok(span(vm, this, group)?.map(|it| byte_to_char(vm, subject, it.start)..byte_to_char(vm, subject, it.end)))
}

/// The text of every group from `first` on.
pub(super) fn cut_groups(vm: &mut Vm, subject: RString, groups: &Groups, first: usize) -> Result<Array> {
    let parts = Array::with_capacity(vm, groups.count().saturating_sub(first))?;
    for number in first..groups.count() {
        let part = groups.get(number).map(|span| subject.substring(vm, span));
        parts.push(vm, part.into())?;
    }
    Ok(parts)
}

#[ruby_method("MatchData", "to_a")]
fn to_a(vm: &mut Vm, this: Match) -> Result<Array> {
    let MatchData { subject, groups, .. } = this.get(vm).clone();
    cut_groups(vm, subject, &groups, 0)
}

#[ruby_method("MatchData", "captures", "deconstruct")]
fn captures(vm: &mut Vm, this: Match) -> Result<Array> {
    let MatchData { subject, groups, .. } = this.get(vm).clone();
    cut_groups(vm, subject, &groups, 1)
}

#[ruby_method("MatchData", "to_s")]
pub(super) fn whole(vm: &mut Vm, this: Match) -> Value {
    cut(vm, this, Some(this.get(vm).groups.whole()))
}

#[ruby_method("MatchData", "pre_match")]
pub(super) fn pre_match(vm: &mut Vm, this: Match) -> Value {
    cut(vm, this, Some(0..this.get(vm).groups.whole().start))
}

#[ruby_method("MatchData", "post_match")]
pub(super) fn post_match(vm: &mut Vm, this: Match) -> Value {
    cut(vm, this, Some(this.get(vm).groups.whole().end..this.get(vm).subject.len()))
}

pub(super) fn last_capture(vm: &mut Vm, this: Match) -> Value {
    cut(vm, this, this.get(vm).groups.last_capture())
}

#[ruby_method("MatchData", "[]")]
fn element(vm: &mut Vm, this: Match, index: Value, length: Option<Value>) -> Result<Value> {
    let arguments = match length.and_then(Value::non_nil) {
        Some(length) => &[index, length][..],
        None if index.as_range().is_some() => &[index],
        None => return group(vm, this, index),
    };
    let all = to_a(vm, this)?;
    vm.send(all.value(), sym!("[]"), arguments)
}

#[ruby_method("MatchData", "values_at")]
fn values_at(vm: &mut Vm, this: Match, indexes: &[Value]) -> Result<Array> {
    let values = Array::new(vm);
    for &index in indexes {
        if index.as_range().is_some() {
            let all = to_a(vm, this)?;
            let some = vm.send(all.value(), sym!("values_at"), &[index])?;
            let some = Array::from_value(vm, some)?;
            values.concat(vm, some)?;
        } else {
            let value = group(vm, this, index)?;
            values.push(vm, value)?;
        }
    }
    Ok(values)
}

#[ruby_method("MatchData", "match")]
fn matched_text(vm: &mut Vm, this: Match, group: Value) -> Result<Value> {
    let span = span(vm, this, group)?;
    Ok(cut(vm, this, span))
}

#[ruby_method("MatchData", "match_length")]
fn match_length(vm: &mut Vm, this: Match, group: Value) -> Result<Option<usize>> {
    Ok(char_span(vm, this, group)?.map(|span| span.len()))
}

#[ruby_method("MatchData", "begin")]
fn begin(vm: &mut Vm, this: Match, group: Value) -> Result<Option<usize>> {
    Ok(span(vm, this, group)?.map(|span| byte_to_char(vm, this.get(vm).subject, span.start)))
}

#[ruby_method("MatchData", "end")]
fn end(vm: &mut Vm, this: Match, group: Value) -> Result<Option<usize>> {
    Ok(span(vm, this, group)?.map(|span| byte_to_char(vm, this.get(vm).subject, span.end)))
}

#[ruby_method("MatchData", "bytebegin")]
fn byte_begin(vm: &mut Vm, this: Match, group: Value) -> Result<Option<usize>> {
    Ok(span(vm, this, group)?.map(|span| span.start))
}

#[ruby_method("MatchData", "byteend")]
fn byte_end(vm: &mut Vm, this: Match, group: Value) -> Result<Option<usize>> {
    Ok(span(vm, this, group)?.map(|span| span.end))
}

fn ends(vm: &mut Vm, span: Option<Range<usize>>) -> Array {
    Array::of(vm, span.map_or([Value::NIL; 2], |span| [span.start, span.end].map(|it| Value::fixnum(it as i64))))
}

#[ruby_method("MatchData", "offset")]
fn offset(vm: &mut Vm, this: Match, group: Value) -> Result<Array> {
    char_span(vm, this, group).map(|span| ends(vm, span))
}

#[ruby_method("MatchData", "byteoffset")]
fn byte_offset(vm: &mut Vm, this: Match, group: Value) -> Result<Array> {
    span(vm, this, group).map(|span| ends(vm, span))
}

#[ruby_method("MatchData", "size", "length")]
fn size(vm: &Vm, this: Match) -> usize {
    this.get(vm).groups.count()
}

#[ruby_method("MatchData", "string")]
fn string(vm: &Vm, this: Match) -> RString {
    this.get(vm).subject
}

#[ruby_method("MatchData", "regexp")]
fn regexp(vm: &mut Vm, this: Match) -> Result<Native<Regexp>> {
    if let Some(text) = this.get(vm).pattern.as_string() {
        let source = quote(vm, text)?;
        this.get_mut(vm).pattern = from_source(vm, source)?.value();
    }
    Native::from_value(vm, this.get(vm).pattern)
}

#[ruby_method("MatchData", "names")]
fn names(vm: &mut Vm, this: Match) -> Result<Array> {
    regexp(vm, this).and_then(|regexp| display::names(vm, regexp))
}

fn captures_by_name(vm: &mut Vm, this: Match, symbolize: bool) -> Result<Hash> {
    let captures = Hash::new(vm);
    let Some(pattern) = pattern(vm, this) else { return Ok(captures) };
    for (name, numbers) in &pattern.names {
        let name = RString::from_bytes(vm, name, pattern.encoding)?;
        let text = numbered(vm, this, this.get(vm).groups.choose(numbers));
        captures.insert(vm, if symbolize { name.to_symbol().into() } else { name.value() }, text)?;
    }
    Ok(captures)
}

#[ruby_method("MatchData", "named_captures")]
fn named_captures(vm: &mut Vm, this: Match, keywords: Keywords) -> Result<Hash> {
    let [symbolize] = keywords.take(vm, [sym!("symbolize_names")])?;
    captures_by_name(vm, this, symbolize.is_some_and(Value::is_truthy))
}

#[ruby_method("MatchData", "deconstruct_keys")]
fn deconstruct_keys(vm: &mut Vm, this: Match, keys: Value) -> Result<Hash> {
    let all = captures_by_name(vm, this, true)?;
    if keys.is_nil() {
        return Ok(all);
    }
    let keys = keys.as_array().ok_or_else(|| vm.wrong_type_error(keys, "Array"))?;
    let chosen = Hash::new(vm);
    for key in keys.iter().take_while(|_| keys.len() <= all.len()) {
        key.as_symbol().ok_or_else(|| vm.wrong_type_error(key, "Symbol"))?;
        let Some(text) = all.get(vm, key)? else { break };
        chosen.insert(vm, key, text)?;
    }
    Ok(chosen)
}

#[ruby_method("MatchData", "==", "eql?")]
fn equals(vm: &mut Vm, this: Match, other: Value) -> Result<bool> {
    let Some(other) = other.as_native::<MatchData>() else { return Ok(false) };
    let (one, another) = (regexp(vm, this)?, regexp(vm, other)?);
    let same_regexp = display::equals(vm, one, another.value())?;
    let (this, other) = (this.get(vm), other.get(vm));
    Ok(same_regexp && this.groups == other.groups && this.subject.equals(other.subject))
}

#[ruby_method("MatchData", "hash")]
fn hash(vm: &mut Vm, this: Match) -> Result<i64> {
    let of_regexp = regexp(vm, this).and_then(|regexp| display::hash(vm, regexp))?;
    let MatchData { subject, groups, .. } = this.get(vm);
    Ok(vm.hash_word(vm.hash_bytes(subject.as_bytes(vm)) ^ of_regexp as u64 ^ groups.whole().start as u64) as i64 >> 1)
}

#[ruby_method("MatchData", "inspect")]
fn inspect(vm: &mut Vm, this: Match) -> Result<RString> {
    let out = RString::new(vm, &format!("#<{}", vm.class_name_of(this.value())));
    let pattern = pattern(vm, this);
    for number in 0..this.get(vm).groups.count() {
        let name = pattern.iter().flat_map(|it| &it.names).find(|it| it.1.contains(&number));
        match name {
            _ if number == 0 => append_ascii(vm, out, " ")?,
            Some((name, _)) => out.push_bytes(vm, &[b" ", &name[..], b":"].concat())?,
            None => append_ascii(vm, out, &format!(" {number}:"))?,
        }
        let text = numbered(vm, this, number);
        let shown = vm.send(text, sym!("inspect"), &[])?;
        let shown = vm.to_s(shown)?;
        append(vm, out, shown)?;
    }
    append_ascii(vm, out, ">")?;
    Ok(out)
}

#[ruby_method("MatchData", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Match, original: Match) -> Result<Match> {
    vm.check_frozen(this)?;
    *this.get_mut(vm) = original.get(vm).clone();
    Ok(this)
}
