//! `sub`, `gsub` and `scan`. They search a frozen copy of the receiver, which their blocks cannot disturb.

use std::ops::Range;

use monoruby_vm::{
    Array, Block, CodeRange, Conversion, Hash, Native, RString, Result, Symbol, Value, Vm, ruby_method, sym,
};

use super::groups::Groups;
use super::match_data::{MatchData, cut_groups, number_of_name, undefined_name_error};
use super::needle::Needle;
use crate::text::support::{append, append_part, char_width, decode_char, invalid_bytes_error};

/// The successive matches of a needle. An empty match moves the search on by one character.
struct Matches {
    needle: Needle,
    subject: RString,
    groups: Groups,
    from: usize,
    any: bool,
    published: Option<Native<MatchData>>,
}

impl Matches {
    fn new(vm: &mut Vm, receiver: RString, pattern: Value) -> Result<Matches> {
        let (needle, subject) = Needle::for_iteration(vm, pattern, receiver)?;
        Ok(Matches { needle, subject, groups: Groups::default(), from: 0, any: false, published: None })
    }

    fn next(&mut self, vm: &mut Vm) -> Result<Option<Range<usize>>> {
        let Some(start) = self.needle.find(vm, self.subject, self.from, &mut self.groups)? else { return Ok(None) };
        let found = self.groups.whole();
        self.from = found.end.max(start);
        if found.is_empty() || self.from == start {
            self.from += char_width(self.subject.encoding(), &self.subject.as_bytes(vm)[self.from..]).max(1);
        }
        self.any = true;
        Ok(Some(found))
    }

    /// Sets `$~` to the latest match.
    fn publish(&mut self, vm: &mut Vm) {
        match self.published.filter(|found| !found.get(vm).is_shared) {
            Some(found) => {
                found.get_mut(vm).groups.clone_from(&self.groups);
                vm.set_last_match(found.value());
            }
            None => self.published = self.needle.conclude(vm, self.subject, self.any.then_some(&self.groups)),
        }
    }

    fn check_unmodified(&self, vm: &mut Vm, receiver: RString) -> Result<()> {
        if receiver.len() == self.subject.len() { Ok(()) } else { Err(vm.runtime_error("string modified")) }
    }
}

#[derive(Clone, Copy)]
enum Replacement {
    Text(RString),
    /// Text with a backslash in it.
    Template(RString),
    Table(Hash),
    Block(Block),
}

impl Replacement {
    fn new(vm: &mut Vm, argument: Option<Value>, block: Option<Block>) -> Result<Option<Replacement>> {
        let Some(argument) = argument else { return Ok(block.map(Replacement::Block)) };
        if argument.as_string().is_none()
            && let Some(table) = vm.try_convert(argument, Conversion::TO_HASH)?
        {
            return Ok(Some(Replacement::Table(table)));
        }
        let text = vm.convert(argument, Conversion::TO_STR)?;
        Ok(Some(if text.as_bytes(vm).contains(&b'\\') { Replacement::Template(text) } else { Replacement::Text(text) }))
    }

    fn append_to(self, vm: &mut Vm, out: RString, matches: &mut Matches) -> Result<()> {
        let value = match self {
            Replacement::Text(text) => return append(vm, out, text),
            Replacement::Template(template) => return expand(vm, out, template, matches),
            Replacement::Table(table) => {
                let key = matches.subject.substring(vm, matches.groups.whole()).value();
                match table.get(vm, key)? {
                    Some(value) => value,
                    None => {
                        matches.publish(vm);
                        vm.send(table.value(), sym!("default"), &[key])?
                    }
                }
            }
            Replacement::Block(block) => {
                matches.publish(vm);
                let text = matches.subject.substring(vm, matches.groups.whole());
                vm.call_block(block, &[text.value()])?
            }
        };
        let text = vm.to_s(value)?;
        append(vm, out, text)
    }
}

/// Appends a template with its references to the match filled in.
fn expand(vm: &mut Vm, out: RString, template: RString, matches: &Matches) -> Result<()> {
    let Matches { needle, subject, groups, .. } = matches;
    let encoding = template.encoding();
    // The character at an offset, if it is ASCII, and the offset after it.
    let read = |vm: &Vm, at: usize| {
        let rest = &template.as_bytes(vm)[at..];
        let ascii = decode_char(encoding, rest).and_then(|(code, _)| u8::try_from(code).ok());
        (ascii, at + char_width(encoding, rest))
    };
    let (mut copied, mut at) = (0, 0);
    while at < template.len() {
        let backslash = at;
        let (character, after) = read(vm, at);
        at = after;
        if character != Some(b'\\') {
            continue;
        }
        let (letter, after_letter) = read(vm, at);
        at = after_letter;
        let span = match letter {
            Some(b'0' | b'&') => groups.get(0),
            Some(digit @ b'1'..=b'9') => groups.get(usize::from(digit - b'0')).filter(|_| !needle.has_names(vm)),
            Some(b'`') => Some(0..groups.whole().start),
            Some(b'\'') => Some(groups.whole().end..subject.len()),
            Some(b'+') => groups.last_capture(),
            Some(b'\\') => {
                append_part(vm, out, template, copied..after)?;
                copied = at;
                continue;
            }
            Some(b'k') if read(vm, at).0 == Some(b'<') => {
                let start = read(vm, at).1;
                at = start;
                while read(vm, at).0 != Some(b'>') {
                    if at == template.len() {
                        return Err(vm.runtime_error("invalid group name reference format"));
                    }
                    at = read(vm, at).1;
                }
                let name = template.as_bytes(vm)[start..at].to_vec();
                at = read(vm, at).1;
                groups.get(
                    number_of_name(vm, needle.value(), groups, &name).ok_or_else(|| undefined_name_error(vm, &name))?,
                )
            }
            _ => continue,
        };
        append_part(vm, out, template, copied..backslash)?;
        append_part(vm, out, *subject, span.unwrap_or_default())?;
        copied = at;
    }
    append_part(vm, out, template, copied..template.len())
}

/// `None` if nothing matches.
fn substitute(
    vm: &mut Vm,
    this: RString,
    pattern: Value,
    replacement: Replacement,
    all: bool,
) -> Result<Option<RString>> {
    let mut matches = Matches::new(vm, this, pattern)?;
    let subject = matches.subject;
    let mut next = matches.next(vm)?;
    if next.is_none() {
        matches.publish(vm);
        return Ok(None);
    }
    let out = RString::with_capacity(vm, subject.len() + subject.len() / 8, subject.encoding())?;
    let mut copied = 0;
    while let Some(found) = next {
        append_part(vm, out, subject, copied..found.start.max(copied))?;
        copied = found.end.max(copied);
        replacement.append_to(vm, out, &mut matches)?;
        matches.check_unmodified(vm, this)?;
        next = if all { matches.next(vm)? } else { None };
    }
    append_part(vm, out, subject, copied..subject.len())?;
    matches.publish(vm);
    Ok(Some(out))
}

fn replace_in_place(vm: &mut Vm, this: RString, result: Option<RString>) -> Result<Value> {
    let Some(result) = result else { return Ok(Value::NIL) };
    vm.check_frozen(this)?;
    this.replace(vm, result);
    Ok(this.value())
}

fn replace_first(
    vm: &mut Vm,
    this: RString,
    pattern: Value,
    argument: Option<Value>,
    block: Option<Block>,
) -> Result<Option<RString>> {
    let replacement = Replacement::new(vm, argument, block)?
        .ok_or_else(|| vm.argument_error("wrong number of arguments (given 1, expected 2)"))?;
    substitute(vm, this, pattern, replacement, false)
}

fn enumerator(vm: &mut Vm, this: RString, method: Symbol, pattern: Value) -> Result<Value> {
    vm.send(this.value(), sym!("enum_for"), &[method.into(), pattern])
}

#[ruby_method("String", "sub")]
fn sub(vm: &mut Vm, this: RString, pattern: Value, argument: Option<Value>, block: Option<Block>) -> Result<RString> {
    Ok(replace_first(vm, this, pattern, argument, block)?.unwrap_or_else(|| this.copy(vm)))
}

#[ruby_method("String", "sub!")]
fn sub_in_place(
    vm: &mut Vm,
    this: RString,
    pattern: Value,
    argument: Option<Value>,
    block: Option<Block>,
) -> Result<Value> {
    vm.check_frozen(this)?;
    let result = replace_first(vm, this, pattern, argument, block)?;
    replace_in_place(vm, this, result)
}

#[ruby_method("String", "gsub")]
fn gsub(vm: &mut Vm, this: RString, pattern: Value, argument: Option<Value>, block: Option<Block>) -> Result<Value> {
    let Some(replacement) = Replacement::new(vm, argument, block)? else {
        return enumerator(vm, this, sym!("gsub"), pattern);
    };
    Ok(substitute(vm, this, pattern, replacement, true)?.unwrap_or_else(|| this.copy(vm)).value())
}

#[ruby_method("String", "gsub!")]
fn gsub_in_place(
    vm: &mut Vm,
    this: RString,
    pattern: Value,
    argument: Option<Value>,
    block: Option<Block>,
) -> Result<Value> {
    vm.check_frozen(this)?;
    let Some(replacement) = Replacement::new(vm, argument, block)? else {
        return enumerator(vm, this, sym!("gsub!"), pattern);
    };
    let result = substitute(vm, this, pattern, replacement, true)?;
    replace_in_place(vm, this, result)
}

#[ruby_method("String", "scan")]
fn scan(vm: &mut Vm, this: RString, pattern: Value, block: Option<Block>) -> Result<Value> {
    let mut matches = Matches::new(vm, this, pattern)?;
    if matches.subject.code_range() == CodeRange::Broken {
        return Err(invalid_bytes_error(vm, this.encoding()));
    }
    let items = Array::new(vm);
    while let Some(found) = matches.next(vm)? {
        let item = match matches.groups.count() {
            1 => matches.subject.substring(vm, found).value(),
            _ => cut_groups(vm, matches.subject, &matches.groups, 1)?.value(),
        };
        match block {
            Some(block) => {
                matches.publish(vm);
                vm.call_block(block, &[item])?;
                matches.check_unmodified(vm, this)?;
            }
            None => items.push(vm, item)?,
        }
    }
    matches.publish(vm);
    Ok(if block.is_some() { this.value() } else { items.value() })
}
