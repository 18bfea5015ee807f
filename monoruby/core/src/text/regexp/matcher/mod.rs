//! A backtracking matcher for hot patterns, on text that is UTF-8 or has a byte for each character.
//!
//! Ruby programs run short searches by the million, most of them anchored and with captures. Oniguruma and general
//! automata both spend longer setting one up than this takes to finish it.
//!
//! A search that does more than a linear amount of work starts again with a memo of the states that have failed. It
//! then takes linear time, and finds the same match.

mod bytes;
mod candidates;
mod class;
mod code;
mod machine;
mod parse;
mod tree;

use std::cell::{Cell, OnceCell};

use super::groups::Groups;
use super::oniguruma::{Charset, Failure, Flags, Names, Start};
use candidates::Candidates;
use code::{Code, Style};
use machine::{Entry, Machine, Stopped, UNSET};
use parse::Parsed;
use tree::Node;

/// The work that any search may do before it counts as running away.
const LEAST_FUEL: usize = 4096;
/// A search whose memo would be larger goes without.
const MAX_MEMO_WORDS: usize = 1 << 27;
/// A longer stack is freed after its search.
const KEPT_STACK_ENTRIES: usize = 1024;

pub(super) struct Matcher {
    parsed: Parsed,
    fast: Code,
    linear: OnceCell<Option<Code>>,
    candidates: Candidates,
    /// Taken by the running search. Another, from a signal handler or a thread, makes its own.
    scratch: Cell<Option<Box<Scratch>>>,
}

#[derive(Default)]
struct Scratch {
    stack: Vec<Entry>,
    slots: Vec<usize>,
}

/// What one search runs, and what limits it.
struct Plan<'a> {
    code: &'a Code,
    memo: &'a mut [u64],
    fuel: usize,
    may_go_on: &'a mut dyn FnMut() -> bool,
}

type Found = Result<Option<usize>, Failure>;

impl Matcher {
    /// `None` if the pattern is one for Oniguruma alone.
    pub fn new(pattern: &[u8], charset: Charset, flags: Flags, names: &Names) -> Option<Matcher> {
        let utf8 = charset == Charset::utf8();
        let parsed = (utf8 || charset.is_single_byte()).then(|| parse::parse(pattern, charset, flags, names))??;
        let fast = Code::new(&parsed, utf8, Style::Fast)?;
        let candidates = Candidates::new(&parsed.tree, &fast);
        Some(Matcher { parsed, fast, linear: OnceCell::new(), candidates, scratch: Cell::new(None) })
    }

    /// Whether its results are always Oniguruma's.
    #[inline]
    pub fn is_faithful(&self) -> bool {
        self.parsed.is_faithful
    }

    /// A StringScanner can stand inside a character.
    #[inline]
    pub fn can_start_at(&self, text: &[u8], offset: usize) -> bool {
        !(self.fast.utf8 && text.get(offset).is_some_and(|&byte| bytes::continues_utf8_char(byte)))
    }

    /// Judges by the next byte alone.
    #[inline]
    pub fn may_match_at(&self, text: &[u8], offset: usize) -> bool {
        self.fast.instructions[0].starts.contains(bytes::peek(text, offset))
    }

    /// The memo does not say where a body ended or what it captured, so such bodies are run each time.
    pub fn is_linear(&self) -> bool {
        let is_run_again = |node: &Node| match node {
            Node::Look { body, .. } => body.has_captures(),
            _ => matches!(node, Node::Atomic(_)),
        };
        !self.parsed.tree.any(is_run_again) && self.linear_code().is_some()
    }

    /// With back-references, what happens from a state depends on how it was reached.
    fn linear_code(&self) -> Option<&Code> {
        let build =
            || Code::new(&self.parsed, self.fast.utf8, Style::Linear).filter(|_| !self.parsed.tree.has_references());
        self.linear.get_or_init(build).as_ref()
    }

    /// As `Compiled::run`, but it also gives up when the work is more than linear.
    #[inline]
    pub fn run(&self, text: &[u8], start: Start, budget: u64, groups: &mut Groups) -> Found {
        let (instructions, offset) = (&self.fast.instructions, start.offset());
        if self.has_one_candidate(start) && !self.may_match_at(text, offset) {
            return Ok(None);
        }
        let fuel = (LEAST_FUEL + 2 * instructions.len() * (text.len() - offset)).min(budget as usize);
        self.search(Plan { code: &self.fast, memo: &mut [], fuel, may_go_on: &mut || false }, text, start, groups)
    }

    /// For a search that has run away. It goes on for as long as `may_go_on` says so.
    pub fn run_long(
        &self,
        text: &[u8],
        start: Start,
        may_go_on: &mut dyn FnMut() -> bool,
        groups: &mut Groups,
    ) -> Found {
        let mut memo = Vec::new();
        let linear = self.linear_code().filter(|code| {
            let words = (2 * code.memo_rows * (text.len() + 1)).div_ceil(64);
            (words <= MAX_MEMO_WORDS && memo.try_reserve_exact(words).is_ok()).then(|| memo.resize(words, 0)).is_some()
        });
        self.search(
            Plan { code: linear.unwrap_or(&self.fast), memo: &mut memo, fuel: 0, may_go_on },
            text,
            start,
            groups,
        )
    }

    #[inline]
    fn has_one_candidate(&self, start: Start) -> bool {
        self.candidates.is_anchored || !matches!(start, Start::From(_))
    }

    #[inline(always)]
    fn search(
        &self,
        Plan { code, memo, fuel, may_go_on }: Plan,
        text: &[u8],
        start: Start,
        groups: &mut Groups,
    ) -> Found {
        let (is_only, mut horizon) = (self.has_one_candidate(start), 0);
        let first =
            if is_only { Some(start.offset()) } else { self.candidates.next(text, start.offset(), &mut horizon) };
        let Some(mut at) = first else { return Ok(None) };

        let mut scratch = self.scratch.take().unwrap_or_default();
        let Scratch { stack, slots } = &mut *scratch;
        slots.resize(code.slot_count, UNSET);
        let search_start = if matches!(start, Start::Candidate(_)) { UNSET } else { start.offset() };
        let mut machine = Machine { code, text, search_start, stack, slots, memo, fuel: fuel as isize, may_go_on };
        let captures = 2..2 * self.parsed.group_count;
        let found = loop {
            machine.slots[0] = at;
            machine.slots[captures.clone()].as_chunks_mut().0.iter_mut().for_each(|[_, end]| *end = UNSET);
            match machine.run(0, at) {
                Ok(Some(end)) => {
                    machine.slots[1] = end;
                    let span = |&[start, end]: &[usize; 2]| (end != UNSET).then(|| start.min(end)..end);
                    groups.assign(machine.slots[..captures.end].as_chunks().0.iter().map(span));
                    break Ok(Some(at));
                }
                Ok(None) if is_only => break Ok(None),
                Ok(None) => match self.candidates.next(text, self.candidates.after_failure(text, at), &mut horizon) {
                    Some(next) => at = next,
                    None => break Ok(None),
                },
                Err(Stopped::OutOfFuel) => break Err(Failure::OverBudget),
                Err(Stopped::OutOfMemory) => break Err(Failure::Error("failed to allocate memory".into())),
            }
        };
        scratch.stack.clear();
        if scratch.stack.capacity() <= KEPT_STACK_ENTRIES {
            self.scratch.set(Some(scratch));
        }
        found
    }
}
