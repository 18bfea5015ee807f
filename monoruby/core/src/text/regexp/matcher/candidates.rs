//! Skips the positions where no match can start.

use std::rc::Rc;

use memchr::memmem;

use super::bytes::{ByteSet, END, Finder, peek};
use super::class::Class;
use super::code::{Code, Instruction, Step};
use super::tree::{Anchor, Node, Repeat, UNBOUNDED, Unit};

pub struct Candidates {
    /// The pattern starts with `\A` or `\G`, so there is only one.
    pub is_anchored: bool,
    starts_line: bool,
    first_byte: Finder,
    may_start_at_end: bool,
    /// What may follow a first byte that is ASCII.
    second_bytes: Option<ByteSet>,
    landmark: Option<Landmark>,
    /// An unbounded run that starts the pattern. A start inside one could end it nowhere new.
    leading_run: Option<Rc<Class>>,
}

/// Something that every match holds, and what can come between the start of the match and it.
struct Landmark {
    /// `None` stands for the end of the text.
    literal: Option<Box<memmem::Finder<'static>>>,
    least_before: usize,
    most_before: usize,
    bytes_before: ByteSet,
}

/// The nodes that every match passes, in order.
fn flatten<'a>(node: &'a Node, items: &mut Vec<&'a Node>) {
    match node {
        Node::Sequence(nodes) => nodes.iter().for_each(|node| flatten(node, items)),
        Node::Capture(_, body) => flatten(body, items),
        _ => items.push(node),
    }
}

fn starts_with(node: &Node, is_wanted: fn(&Anchor) -> bool) -> bool {
    match node {
        Node::Anchor(anchor) => is_wanted(anchor),
        Node::Sequence(nodes) => nodes.first().is_some_and(|first| starts_with(first, is_wanted)),
        Node::Choice(branches) => branches.iter().all(|branch| starts_with(branch, is_wanted)),
        Node::Capture(_, body) | Node::Atomic(body) => starts_with(body, is_wanted),
        _ => false,
    }
}

impl Landmark {
    fn choose(items: &[&Node], first_byte: &Finder) -> Option<Landmark> {
        let at = |index: usize, literal: Option<&Vec<u8>>| {
            let (lengths, bytes) = (|it: &&Node| it.lengths(Unit::Bytes), items[..index].iter().map(|it| it.bytes()));
            Landmark {
                literal: literal.map(|bytes| Box::new(memmem::Finder::new(bytes).into_owned())),
                least_before: items[..index].iter().map(lengths).fold(0, |sum, it| it.0.saturating_add(sum)),
                most_before: items[..index].iter().map(lengths).fold(0, |sum, it| it.1.saturating_add(sum)),
                bytes_before: bytes.fold(ByteSet::default(), ByteSet::union),
            }
        };
        let end = items.iter().position(|it| matches!(it, Node::Anchor(Anchor::TextEnd))).map(|index| at(index, None));
        if end.as_ref().is_some_and(|end| end.most_before != UNBOUNDED) {
            return end;
        }
        let least_length = if matches!(first_byte, Finder::Table(_)) { 1 } else { 2 };
        let literals = items.iter().enumerate().rev().filter_map(|(index, item)| match item {
            Node::Literal(bytes) if bytes.len() >= least_length => Some((index, bytes)),
            _ => None,
        });
        literals.max_by_key(|it| it.1.len()).map(|(index, bytes)| at(index, Some(bytes))).or(end)
    }

    /// The first and last starts, from `from` on, that can reach the next landmark.
    fn next_span(&self, text: &[u8], from: usize) -> Option<(usize, usize)> {
        let rest = text.get(from.checked_add(self.least_before)?..)?;
        let distance = match self.literal.as_ref().map(|literal| (literal, literal.needle())) {
            None => rest.len(),
            Some((_, &[byte])) => memchr::memchr(byte, rest)?,
            Some((literal, _)) => literal.find(rest)?,
        };
        let found = from + self.least_before + distance;
        let before = text[from.max(found.saturating_sub(self.most_before))..found].iter().rev();
        Some((found - before.take_while(|&&byte| self.bytes_before.contains(byte.into())).count(), from + distance))
    }
}

impl Candidates {
    pub fn new(tree: &Node, code: &Code) -> Candidates {
        let starts = code.instructions[0].starts;
        let (mut items, first_byte) = (Vec::new(), Finder::new(starts));
        flatten(tree, &mut items);
        let leading_run = match items.first() {
            Some(Node::Repeat(Repeat { body, max: UNBOUNDED, .. })) if !tree.has_references() => Some(&**body),
            _ => None,
        };
        Candidates {
            is_anchored: starts_with(tree, |it| matches!(it, Anchor::TextStart | Anchor::SearchStart)),
            starts_line: starts_with(tree, |it| matches!(it, Anchor::LineStart | Anchor::TextStart)),
            may_start_at_end: starts.contains(END),
            second_bytes: match &code.instructions[..] {
                [Instruction { step: Step::Byte(_) | Step::Class(_), .. }, second, ..] => Some(second.starts),
                _ => None,
            },
            landmark: Landmark::choose(&items, &first_byte),
            first_byte,
            leading_run: if let Some(Node::Class(class)) = leading_run { Some(class.clone()) } else { None },
        }
    }

    /// The first candidate from `at` on. Starts before `horizon` are known to have a landmark within reach.
    #[inline]
    pub fn next(&self, text: &[u8], mut at: usize, horizon: &mut usize) -> Option<usize> {
        while at <= text.len() {
            if let Some(landmark) = self.landmark.as_ref().filter(|_| at >= *horizon) {
                let (first, last) = landmark.next_span(text, at)?;
                (at, *horizon) = (first, last + 1);
            }
            at = self.first_byte.find(text, at);
            if at == text.len() && !self.may_start_at_end {
                break;
            } else if self.starts_line && at > 0 && text[at - 1] != b'\n' {
                at += memchr::memchr(b'\n', &text[at..])? + 1;
            } else if self
                .second_bytes
                .as_ref()
                .is_some_and(|it| text[at].is_ascii() && !it.contains(peek(text, at + 1)))
            {
                at += 1;
            } else if self.landmark.is_none() || at < *horizon {
                return Some(at);
            }
        }
        None
    }

    /// Where to look on from when the attempt at `at` has failed.
    #[inline]
    pub fn after_failure(&self, text: &[u8], at: usize) -> usize {
        self.leading_run.as_ref().map_or(at, |class| class.run_end(text, at)).max(at + 1)
    }
}
