//! A pattern compiled for one way of reading text.
//!
//! Oniguruma compiles quickly and runs every pattern, so it comes first. A [`Matcher`] costs more to build, and takes
//! over once the program has searched enough to pay for it, or when backtracking runs away.

use std::cell::{Cell, OnceCell};

use super::groups::Groups;
use super::matcher::Matcher;
use super::oniguruma::{Charset, Compiled, Failure, Flags, Names, Start};
use super::pattern::{IGNORE_CASE, MULTILINE};

/// These are measured in bytes of text searched.
const SEARCH_COST: usize = 64;
const BUILD_COST: usize = 10_000;
const BUILD_COST_PER_PATTERN_BYTE: usize = 50;

/// The backtracking steps after which Oniguruma's search counts as running away.
const PATIENCE: u64 = 100_000;
const PATIENCE_PER_BYTE: u64 = 16;

pub(super) struct Program {
    compiled: Compiled,
    text: Vec<u8>,
    charset: Charset,
    flags: Flags,
    until_hot: Cell<usize>,
    matcher: OnceCell<Option<Box<Matcher>>>,
}

impl Program {
    pub fn new(text: Vec<u8>, charset: Charset, options: u8) -> Result<Program, String> {
        let flags = Flags { ignore_case: options & IGNORE_CASE != 0, multiline: options & MULTILINE != 0 };
        Ok(Program {
            compiled: Compiled::new(&text, charset, flags)?,
            until_hot: Cell::new(BUILD_COST + BUILD_COST_PER_PATTERN_BYTE * text.len()),
            text,
            charset,
            flags,
            matcher: OnceCell::new(),
        })
    }

    pub fn names(&self) -> Names {
        self.compiled.names()
    }

    pub fn warnings(&self) -> &[String] {
        &self.compiled.warnings
    }

    pub fn is_linear(&self) -> bool {
        self.matcher().is_some_and(Matcher::is_linear)
    }

    pub fn matcher(&self) -> Option<&Matcher> {
        let build = || Matcher::new(&self.text, self.charset, self.flags, &self.names()).map(Box::new);
        self.matcher.get_or_init(build).as_deref()
    }

    /// The last offset up to `at` where a match may start.
    pub fn last_candidate(&self, text: &[u8], at: usize) -> Option<usize> {
        let Some(Some(matcher)) = self.matcher.get() else { return Some(at) };
        (0..=at).rfind(|&offset| matcher.may_match_at(text, offset))
    }

    /// Whether the byte at `offset` is known to start no match, whatever lies around it.
    #[inline]
    pub fn rules_out(&self, text: &[u8], offset: usize) -> bool {
        matches!(self.matcher.get(), Some(Some(matcher)) if matcher.is_faithful() && !matcher.may_match_at(text, offset))
    }

    /// As [`Compiled::run`]. Where there may be a matcher to run it in linear time, a search gives up early.
    #[inline]
    pub fn run(&self, text: &[u8], start: Start, budget: u64, groups: &mut Groups) -> Result<Option<usize>, Failure> {
        match self.matcher.get() {
            Some(Some(matcher)) if matcher.is_faithful() && matcher.can_start_at(text, start.offset()) => {
                matcher.run(text, start, budget, groups)
            }
            Some(None) => self.compiled.run(text, start, budget, groups),
            _ => self.run_cold(text, start, budget, groups),
        }
    }

    #[inline(never)]
    fn run_cold(&self, text: &[u8], start: Start, budget: u64, groups: &mut Groups) -> Result<Option<usize>, Failure> {
        let cost = SEARCH_COST + if let Start::From(offset) = start { text.len() - offset } else { 0 };
        self.until_hot.update(|left| left.saturating_sub(cost));
        if self.until_hot.get() == 0 && self.matcher.get().is_none() {
            self.matcher();
            return self.run(text, start, budget, groups);
        }
        self.compiled.run(text, start, budget.min(PATIENCE + PATIENCE_PER_BYTE * text.len() as u64), groups)
    }
}
