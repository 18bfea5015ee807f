//! Matching for `StringScanner`, which makes no MatchData and may hide the text before its position from a pattern.

use std::ops::Range;
use std::rc::Rc;

use memchr::memmem;
use monoruby_vm::{CodeRange, Conversion, Encoding, RString, Result, Value, Vm};

use super::dead_ends::Opening;
use super::groups::Groups;
use super::oniguruma::Start;
use super::pattern::{NO_ENCODING, Pattern};
use super::{Regexp, pattern_of, timeout};
use crate::text::support::{compatible_encoding, find_bytes, invalid_bytes_error, is_char_boundary};

#[derive(Clone, Copy)]
pub struct Reach {
    pub position: usize,
    /// Whether the match may start after `position`.
    pub searches: bool,
    /// Whether `\A` and look-behind see the text before `position`.
    pub sees_behind: bool,
}

/// The outcome of the last attempt.
#[derive(Clone, Default)]
pub struct Scan {
    /// Relative to `origin`.
    groups: Groups,
    origin: usize,
    /// The pattern, if it has named groups.
    named: Option<Rc<Pattern>>,
}

impl Scan {
    /// Tries a Regexp, or anything with `to_str`.
    #[inline]
    pub fn attempt(&mut self, vm: &mut Vm, pattern: Value, subject: RString, reach: Reach) -> Result<bool> {
        self.named = None;
        let Some(regexp) = pattern.as_native::<Regexp>() else {
            let text = vm.convert(pattern, Conversion::TO_STR)?;
            return self.attempt_text(vm, text, subject, reach);
        };
        let opening = Opening::at(vm, subject, reach.position).filter(|_| !reach.searches);
        if opening.is_some_and(|opening| regexp.get(vm).dead_ends.contains(opening)) {
            return Ok(false);
        }
        let pattern = pattern_of(vm, regexp)?;
        let program = pattern.program_for(vm, subject)?;
        // Even a failure must record names, and may have to warn about `/n`.
        if let Some(opening) = opening.filter(|_| pattern.names.is_empty() && pattern.options & NO_ENCODING == 0)
            && program.rules_out(subject.as_bytes(vm), reach.position)
        {
            regexp.get(vm).dead_ends.insert(opening);
            return Ok(false);
        }
        self.named = Some(pattern).filter(|pattern| !pattern.names.is_empty());
        if reach.position > subject.len() {
            return Ok(false);
        }
        // From the middle of a character, only UTF-8 is sure to fall back into step before the text ends.
        let encoding = subject.encoding();
        if encoding != Encoding::UTF_8
            && !is_char_boundary(vm, subject, reach.position)
            && encoding.scan(&subject.as_bytes(vm)[reach.position..]) == CodeRange::Broken
        {
            return Err(invalid_bytes_error(vm, encoding));
        }
        self.origin = if reach.sees_behind { 0 } else { reach.position };
        let offset = reach.position - self.origin;
        let start = if reach.searches { Start::From(offset) } else { Start::At(offset) };
        let limit = timeout::in_force(vm, regexp);
        Ok(timeout::run_after(vm, &program, subject, self.origin, start, limit, &mut self.groups)?.is_some())
    }

    fn attempt_text(&mut self, vm: &mut Vm, text: RString, subject: RString, reach: Reach) -> Result<bool> {
        if text.encoding() != subject.encoding() {
            compatible_encoding(vm, subject, text)?;
        }
        let (Some(rest), wanted) = (subject.as_bytes(vm).get(reach.position..), text.as_bytes(vm)) else {
            return Ok(false);
        };
        let start = match (reach.searches, subject.encoding()) {
            (false, _) => rest.starts_with(wanted).then_some(reach.position),
            (true, Encoding::UTF_8) => memmem::find(rest, wanted).map(|at| reach.position + at),
            (true, _) => find_bytes(vm, subject, wanted, reach.position),
        };
        Ok(start.map(|start| self.assign(start..start + text.len())).is_some())
    }

    /// Records a match that no pattern made.
    #[inline]
    pub fn assign(&mut self, whole: Range<usize>) {
        (self.origin, self.named) = (0, None);
        self.groups.assign([Some(whole)]);
    }

    pub fn group_count(&self) -> usize {
        self.groups.count()
    }

    #[inline]
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        self.groups.get(number).map(|span| self.origin + span.start..self.origin + span.end)
    }

    pub fn group_named(&self, name: &[u8]) -> Option<usize> {
        Some(self.groups.choose(self.named.as_ref()?.groups_named(name)?))
    }

    pub fn names(&self) -> Vec<Vec<u8>> {
        self.named.iter().flat_map(|pattern| &pattern.names).map(|(name, _)| name.clone()).collect()
    }
}
