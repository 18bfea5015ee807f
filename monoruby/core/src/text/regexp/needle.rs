//! What a String method looks for: a Regexp or a String.
//!
//! Invariant: a needle is used only on the subject that it was made for, or a copy, and no Ruby code changes that
//! subject in between. A program reads past the end of text that is not valid in its encoding.

use std::rc::Rc;

use memchr::memmem;
use monoruby_vm::{CodeRange, Conversion, Native, RString, Result, Value, Vm};

use super::groups::Groups;
use super::match_data::MatchData;
use super::oniguruma::Start;
use super::program::Program;
use super::{Regexp, pattern_of, timeout};
use crate::text::support::{char_start, compatible_encoding, find_bytes, has_prefix, is_char_boundary};

pub(super) enum Needle {
    Text(RString),
    Regexp { regexp: Native<Regexp>, program: Rc<Program>, timeout: Option<f64> },
}

/// A Regexp, or a String through `to_str`.
pub(super) fn regexp_or_string(vm: &mut Vm, pattern: Value) -> Result<Value> {
    if pattern.as_native::<Regexp>().is_some() {
        return Ok(pattern);
    }
    let text = vm.try_convert(pattern, Conversion::TO_STR)?;
    text.map(RString::value).ok_or_else(|| vm.wrong_type_error(pattern, "Regexp"))
}

impl Needle {
    /// Anything but a Regexp is converted by `to_str`.
    #[inline]
    pub fn new(vm: &mut Vm, pattern: Value, subject: RString) -> Result<Needle> {
        let Some(regexp) = pattern.as_native::<Regexp>() else {
            let text = vm.convert(pattern, Conversion::TO_STR)?;
            compatible_encoding(vm, subject, text)?;
            return Ok(Needle::Text(text));
        };
        Needle::of_regexp(vm, regexp, subject)
    }

    #[inline(always)]
    pub fn of_regexp(vm: &mut Vm, regexp: Native<Regexp>, subject: RString) -> Result<Needle> {
        let program = pattern_of(vm, regexp)?.program_for(vm, subject)?;
        Ok(Needle::Regexp { regexp, program, timeout: timeout::in_force(vm, regexp) })
    }

    /// For searches between which Ruby code runs: the needle, and a frozen copy of the subject to use it on.
    pub fn for_iteration(vm: &mut Vm, pattern: Value, subject: RString) -> Result<(Needle, RString)> {
        let pattern = regexp_or_string(vm, pattern)?;
        let pattern = pattern.as_string().map_or(pattern, |text| text.frozen_copy(vm).value());
        // Scanning first leaves the result with both strings.
        subject.code_range();
        let subject = subject.frozen_copy(vm);
        Ok((Needle::new(vm, pattern, subject)?, subject))
    }

    /// Fills `groups` with the first match at or after `from`, and gives where its attempt started.
    #[inline]
    pub fn find(&self, vm: &mut Vm, subject: RString, from: usize, groups: &mut Groups) -> Result<Option<usize>> {
        match self {
            _ if from > subject.len() => Ok(None),
            Needle::Text(text) => Ok(note_text(find_text(vm, subject, *text, from), *text, groups)),
            Needle::Regexp { program, timeout, .. } => {
                timeout::run(vm, program, subject, Start::From(from), *timeout, groups)
            }
        }
    }

    /// As [`Needle::find`], for the last match that starts at or before `from`.
    pub fn find_back(&self, vm: &mut Vm, subject: RString, from: usize, groups: &mut Groups) -> Result<Option<usize>> {
        let (program, timeout) = match self {
            Needle::Text(text) => return Ok(note_text(find_text_back(vm, subject, *text, from), *text, groups)),
            Needle::Regexp { program, timeout, .. } => (program, *timeout),
        };
        let mut at = from.min(subject.len());
        loop {
            let Some(candidate) = program.last_candidate(subject.as_bytes(vm), at) else { return Ok(None) };
            at = candidate;
            let start = if at == from { Start::At(at) } else { Start::Candidate(at) };
            let found = timeout::run(vm, program, subject, start, timeout, groups)?;
            if found.is_some() || at == 0 {
                return Ok(found);
            }
            at = if subject.is_ascii() { at - 1 } else { char_start(subject.encoding(), subject.as_bytes(vm), at - 1) };
        }
    }

    /// Whether a match starts the subject.
    pub fn find_prefix(&self, vm: &mut Vm, subject: RString, groups: &mut Groups) -> Result<bool> {
        match self {
            Needle::Text(text) => Ok(has_prefix(vm, subject, *text)),
            Needle::Regexp { program, timeout, .. } => {
                Ok(timeout::run(vm, program, subject, Start::At(0), *timeout, groups)?.is_some())
            }
        }
    }

    pub fn is_regexp(&self) -> bool {
        matches!(self, Needle::Regexp { .. })
    }

    pub fn has_names(&self, vm: &Vm) -> bool {
        let Needle::Regexp { regexp, .. } = self else { return false };
        regexp.get(vm).pattern.as_ref().is_some_and(|pattern| !pattern.names.is_empty())
    }

    pub fn value(&self) -> Value {
        match *self {
            Needle::Text(text) => text.value(),
            Needle::Regexp { regexp, .. } => regexp.value(),
        }
    }

    /// Makes `$~` of a match.
    pub fn publish(&self, vm: &mut Vm, subject: RString, groups: &Groups) -> Native<MatchData> {
        let found = MatchData::create(vm, self.value(), subject, groups.clone());
        vm.set_last_match(found.value());
        found
    }

    /// Sets `$~` to the outcome of a search.
    pub fn conclude(&self, vm: &mut Vm, subject: RString, groups: Option<&Groups>) -> Option<Native<MatchData>> {
        let found = groups.map(|groups| self.publish(vm, subject, groups));
        if found.is_none() {
            vm.set_last_match(Value::NIL);
        }
        found
    }

    /// Searches and sets `$~`. Gives where the attempt started, and the match.
    pub fn match_from(&self, vm: &mut Vm, subject: RString, from: usize) -> Result<Option<(usize, Native<MatchData>)>> {
        let mut groups = Groups::default();
        let start = self.find(vm, subject, from, &mut groups)?;
        Ok(start.zip(self.conclude(vm, subject, start.map(|_| &groups))))
    }
}

fn note_text(start: Option<usize>, text: RString, groups: &mut Groups) -> Option<usize> {
    start.inspect(|&start| groups.assign([Some(start..start + text.len())]))
}

/// The first occurrence that starts on a character boundary. Broken text occurs nowhere.
pub(super) fn find_text(vm: &Vm, subject: RString, text: RString, from: usize) -> Option<usize> {
    if text.code_range() == CodeRange::Broken {
        return None;
    }
    find_bytes(vm, subject, text.as_bytes(vm), from)
}

fn find_text_back(vm: &Vm, subject: RString, text: RString, mut from: usize) -> Option<usize> {
    if text.code_range() == CodeRange::Broken {
        return None;
    }
    loop {
        let before = &subject.as_bytes(vm)[..subject.len().min(from + text.len())];
        let at = match *text.as_bytes(vm) {
            [byte] => memchr::memrchr(byte, before),
            ref bytes => memmem::rfind(before, bytes),
        }?;
        if is_char_boundary(vm, subject, at) {
            return Some(at);
        }
        from = at.checked_sub(1)?;
    }
}
