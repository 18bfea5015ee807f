//! Searching in linear time with `regex-automata`, for what `regular` makes of a pattern.

use std::cell::RefCell;

use regex_automata::meta::{Cache, Config, Regex};
use regex_automata::util::captures::Captures;
use regex_automata::util::prefilter::Prefilter;
use regex_automata::{Anchored, Input, MatchKind};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::groups::Groups;
use super::oniguruma::Start;
use super::regular::Regular;

pub(super) enum Verdict {
    NoMatch,
    /// The groups are filled in.
    Match(usize),
    /// No match starts earlier than this, and Oniguruma has to find out the rest.
    NotBefore(usize),
}

pub(super) struct Automaton {
    regex: Regex,
    scratch: RefCell<(Cache, Captures)>,
    pub is_exact: bool,
    has_line_start: bool,
    /// Whether to try just the start of each line. That skips the rest, and needs no second pass to find the start.
    goes_by_lines: bool,
}

impl Automaton {
    /// `None` if it would be too large.
    pub fn new(Regular { expression, is_exact }: Regular, utf8: bool) -> Option<Automaton> {
        // Only literals that start the pattern are searched for. Working back from later ones can miss the leftmost match.
        let prefilter = Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, &expression).filter(Prefilter::is_fast);
        let goes_by_lines = prefilter.is_none()
            && expression.properties().look_set_prefix().contains(Look::StartLF)
            && !spans_many_lines(&expression, false);
        let config = Config::new().utf8_empty(utf8).auto_prefilter(false).prefilter(prefilter);
        let regex = Regex::builder().configure(config).build_from_hir(&expression).ok()?;
        Some(Automaton {
            scratch: RefCell::new((regex.create_cache(), regex.create_captures())),
            regex,
            is_exact,
            goes_by_lines,
            has_line_start: expression.properties().look_set().contains(Look::StartLF),
        })
    }

    pub fn run(&self, text: &[u8], start: Start, groups: &mut Groups) -> Verdict {
        let (Start::From(mut at), true) = (start, self.goes_by_lines) else { return self.search(text, start, groups) };
        loop {
            if at == 0 || text[at - 1] == b'\n' {
                match self.search(text, Start::At(at), groups) {
                    Verdict::NoMatch => {}
                    verdict => return verdict,
                }
            }
            let Some(line_length) = memchr::memchr(b'\n', &text[at..]) else { return Verdict::NoMatch };
            at += line_length + 1;
        }
    }

    fn search(&self, text: &[u8], start: Start, groups: &mut Groups) -> Verdict {
        let anchored = if matches!(start, Start::From(_)) { Anchored::No } else { Anchored::Yes };
        let input = Input::new(text).range(start.offset()..).anchored(anchored);
        let (cache, captures) = &mut *self.scratch.borrow_mut();
        if !self.is_exact {
            return self.regex.search_with(cache, &input).map_or(Verdict::NoMatch, |it| Verdict::NotBefore(it.start()));
        }
        self.regex.search_captures_with(cache, &input, captures);
        let Some(found) = captures.get_match() else { return Verdict::NoMatch };
        // In Ruby no line starts after a final newline.
        if self.has_line_start && found.end() == text.len() && text.ends_with(b"\n") {
            return Verdict::NotBefore(found.start());
        }
        groups.assign(captures.slots().chunks_exact(2).map(|ends| Some(ends[0]?.get()..ends[1]?.get())));
        Verdict::Match(found.start())
    }
}

/// Whether a newline may be repeated. A search from every line could then take quadratic time.
fn spans_many_lines(expression: &Hir, repeated: bool) -> bool {
    match expression.kind() {
        HirKind::Literal(literal) => repeated && literal.0.contains(&b'\n'),
        HirKind::Class(Class::Bytes(class)) => {
            repeated && class.iter().any(|it| (it.start()..=it.end()).contains(&b'\n'))
        }
        HirKind::Class(Class::Unicode(class)) => {
            repeated && class.iter().any(|it| (it.start()..=it.end()).contains(&'\n'))
        }
        HirKind::Repetition(repetition) => spans_many_lines(&repetition.sub, repeated || repetition.max != Some(1)),
        kind => kind.subs().iter().any(|part| spans_many_lines(part, repeated)),
    }
}
