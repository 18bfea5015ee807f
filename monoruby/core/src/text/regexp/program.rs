//! A pattern compiled for one way of reading text.
//!
//! Oniguruma compiles quickly and runs every pattern, so it comes first. An automaton costs far more to build, and
//! joins in once the program has searched enough text to pay for it, or when backtracking runs away.

use std::cell::{Cell, OnceCell};

use super::automaton::{Automaton, Verdict};
use super::groups::Groups;
use super::oniguruma::{Charset, Compiled, Failure, Start};
use super::pattern::{IGNORE_CASE, MULTILINE};
use super::regular::{self, Flags};

/// These are measured in bytes of text searched.
const SEARCH_COST: usize = 32;
const BUILD_COST: usize = 100_000;
const BUILD_COST_PER_PATTERN_BYTE: usize = 500;

/// The backtracking steps after which a search counts as running away.
const PATIENCE: u64 = 100_000;

pub(super) struct Program {
    compiled: Compiled,
    text: Vec<u8>,
    charset: Charset,
    flags: Flags,
    until_hot: Cell<usize>,
    automaton: OnceCell<Option<Box<Automaton>>>,
}

impl Program {
    pub fn new(text: Vec<u8>, charset: Charset, options: u8) -> Result<Program, String> {
        let flags = Flags { ignore_case: options & IGNORE_CASE != 0, multiline: options & MULTILINE != 0 };
        Ok(Program {
            compiled: Compiled::new(&text, charset, flags.ignore_case, flags.multiline)?,
            until_hot: Cell::new(BUILD_COST + BUILD_COST_PER_PATTERN_BYTE * text.len()),
            text,
            charset,
            flags,
            automaton: OnceCell::new(),
        })
    }

    pub fn names(&self) -> Vec<(Vec<u8>, Vec<usize>)> {
        self.compiled.names()
    }

    pub fn warnings(&self) -> &[String] {
        &self.compiled.warnings
    }

    pub fn is_linear(&self) -> bool {
        self.automaton().is_some_and(|automaton| automaton.is_exact)
    }

    fn automaton(&self) -> Option<&Automaton> {
        let build = || {
            let utf8 = self.charset == Charset::utf8();
            (utf8 || self.charset == Charset::bytes()).then_some(())?;
            Automaton::new(regular::read(&self.text, utf8, self.flags, !self.names().is_empty())?, utf8).map(Box::new)
        };
        self.automaton.get_or_init(build).as_deref()
    }

    /// As [`Compiled::run`].
    pub fn run(&self, text: &[u8], start: Start, budget: u64, groups: &mut Groups) -> Result<Option<usize>, Failure> {
        if self.until_hot.get() > 0 {
            match self.compiled.run(text, start, PATIENCE, groups) {
                Err(Failure::OverBudget) => self.until_hot.set(0),
                outcome => {
                    let reached = match (&outcome, start) {
                        (Ok(Some(_)), _) => groups.whole().end,
                        (_, Start::From(_)) => text.len(),
                        _ => 0,
                    };
                    let cost = SEARCH_COST + reached.saturating_sub(start.offset());
                    self.until_hot.update(|left| left.saturating_sub(cost));
                    return outcome;
                }
            }
        }
        let start = match (self.automaton().map(|automaton| automaton.run(text, start, groups)), start) {
            (Some(Verdict::NoMatch), _) => return Ok(None),
            (Some(Verdict::Match(at)), _) => return Ok(Some(at)),
            (Some(Verdict::NotBefore(at)), Start::From(_)) => Start::From(at),
            _ => start,
        };
        self.compiled.run(text, start, budget, groups)
    }
}
