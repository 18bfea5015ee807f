//! Reads a pattern that `translate` has written and Oniguruma has accepted. Whatever is rare, or has a meaning that
//! depends on Oniguruma's workings, gives `None` and is left to Oniguruma.

use std::collections::HashMap;
use std::rc::Rc;

use super::class::Class;
use super::tree::{Anchor, Node, Repeat, UNBOUNDED, Unit};
use crate::text::regexp::oniguruma::{Charset, Flags, Names};

const MAX_DEPTH: usize = 60;
/// Calls of groups are written out, up to this many bytes of pattern in all.
const MAX_CALLED_BYTES: usize = 50_000;
/// The pairs of ASCII letters that one character, such as `ß` or `ﬁ`, stands for under `/i`.
const LIGATURES: [&[u8]; 5] = [b"ss", b"st", b"ff", b"fi", b"fl"];
const MAX_LIGATURE_RUN: usize = 6;

pub struct Parsed {
    pub tree: Node,
    /// Group 0 included.
    pub group_count: usize,
    /// Engines differ over rounds that match nothing, and Oniguruma merges a repetition of a repetition. Without
    /// these, the matcher's results are Oniguruma's exactly.
    pub is_faithful: bool,
}

#[derive(Clone, Copy)]
struct Mode {
    flags: Flags,
    /// `(?P)`
    ascii_classes: bool,
}

struct Parser<'a> {
    rest: &'a [u8],
    charset: Charset,
    names: &'a Names,
    group_count: usize,
    /// The groups that have ended, each with the pattern from the start of its body and the options there.
    closed_groups: HashMap<usize, (&'a [u8], Mode)>,
    called_bytes: usize,
    depth: usize,
    is_faithful: bool,
}

pub fn parse(pattern: &[u8], charset: Charset, flags: Flags, names: &Names) -> Option<Parsed> {
    let mut parser = Parser {
        rest: pattern,
        charset,
        names,
        group_count: 1,
        closed_groups: HashMap::new(),
        called_bytes: 0,
        depth: 0,
        is_faithful: true,
    };
    let tree = parser.choice(Mode { flags, ascii_classes: false }).filter(|_| parser.rest.is_empty())?;
    Some(Parsed { tree, group_count: parser.group_count, is_faithful: parser.is_faithful })
}

/// `None` where a bracket may stand for itself.
fn class_length(class: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0);
    loop {
        match class.get(at..)? {
            [] | [b'[', b']', ..] | [b'[', b'^', b']', ..] => return None,
            [b'[', b':', name @ ..] if depth > 0 => {
                let length = name.iter().take_while(|it| it.is_ascii_lowercase() || **it == b'^').count();
                at += name[length..].starts_with(b":]").then_some(length + 3)?;
            }
            [b'\\', ..] => at += 1,
            [b'[', ..] => depth += 1,
            [b']', ..] if depth == 1 => return Some(at + 1),
            [b']', ..] => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// Whether, under `/i` in Unicode, a class may hold a character that stands for several, as `ß` does.
fn may_hold_ligatures(class: &[u8]) -> bool {
    let is_wide =
        |pair: &[u8]| matches!(pair, b"[^" | b"[:" | [b'\\', b'p' | b'P' | b'w' | b'W' | b'D' | b'S' | b'H' | b'x']);
    !class.starts_with(b"[^") && (!class.is_ascii() || class.windows(2).any(is_wide))
}

/// Whether case folding maps it to one character, whatever stands beside it.
fn folds_alone(character: char) -> bool {
    matches!(character, ..'\u{2b0}' | '\u{400}'..'\u{530}' | '\u{2000}'..'\u{fb00}' | '\u{ff00}'..)
        && character.to_lowercase().flat_map(char::to_uppercase).count() == 1
}

/// One node for a list of them, if there is just one.
fn simplest(nodes: Vec<Node>, wrap: fn(Vec<Node>) -> Node) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(wrap, |[only]| only)
}

impl<'a> Parser<'a> {
    fn is_utf8(&self) -> bool {
        self.charset == Charset::utf8()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    fn length_through(&self, last: u8) -> Option<usize> {
        Some(self.rest.iter().position(|&it| it == last)? + 1)
    }

    fn class(&self, source: &[u8], mode: Mode) -> Option<Rc<Class>> {
        let options: &[u8] = if mode.ascii_classes { b"(?P)" } else { b"" };
        Class::get(&[options, source].concat(), self.charset, mode.flags)
    }

    fn choice(&mut self, mode: Mode) -> Option<Node> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let mut branches = vec![self.sequence(mode)?];
        while self.eat("|") {
            branches.push(self.sequence(mode)?);
        }
        self.depth -= 1;
        Some(simplest(branches, Node::Choice))
    }

    fn sequence(&mut self, mode: Mode) -> Option<Node> {
        let mut items = Vec::new();
        while !matches!(self.rest, [] | [b'|' | b')', ..]) {
            if self.eat("(?#)") {
                continue;
            }
            let item = match self.repeated(mode)? {
                Node::Class(class) => class.only_member().map_or(Node::Class(class), |byte| Node::Literal(vec![byte])),
                item => item,
            };
            match (items.last_mut(), item) {
                (Some(Node::Literal(earlier)), Node::Literal(bytes)) => earlier.extend(bytes),
                (_, item) => items.push(item),
            }
        }
        Some(simplest(items, Node::Sequence))
    }

    fn repeated(&mut self, mode: Mode) -> Option<Node> {
        let (start, depth) = (self.rest, self.depth);
        let mut item = self.atom(mode)?;
        let source = &start[..start.len() - self.rest.len()];
        loop {
            while self.eat("(?#)") {}
            let is_interval = self.rest.starts_with(b"{");
            let Some((min, max, may_be_lazy)) = self.quantifier() else { break };
            self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH && min <= max)?;
            let greedy = !(may_be_lazy && self.eat("?"));
            let is_possessive = greedy && !is_interval && self.eat("+");
            if matches!(item, Node::Literal(_)) && source[0] != b'(' {
                item = Node::Class(self.class(source, mode)?);
            }
            let merges = matches!(&item, Node::Repeat(inner) if !(inner.greedy && greedy));
            self.is_faithful &= !(merges || max > 1 && item.may_be_empty() && (is_interval || item.has_captures()));
            item = Node::Repeat(Repeat { body: Box::new(item), min, max, greedy });
            if is_possessive {
                item = Node::Atomic(Box::new(item));
            }
        }
        self.depth = depth;
        Some(item)
    }

    /// Its bounds, and whether a `?` after it makes it lazy.
    fn quantifier(&mut self) -> Option<(usize, usize, bool)> {
        let (length, bounds) = match self.rest.first()? {
            b'*' => (1, (0, UNBOUNDED, true)),
            b'+' => (1, (1, UNBOUNDED, true)),
            b'?' => (1, (0, 1, true)),
            b'{' => {
                let length = self.length_through(b'}')?;
                let text = str::from_utf8(&self.rest[1..length - 1]).ok()?;
                let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
                let bounds = match text.split_once(',') {
                    None => (number(text)?, number(text)?, false),
                    Some(("", max)) => (0, number(max)?, true),
                    Some((min, "")) => (number(min)?, UNBOUNDED, true),
                    Some((min, max)) => (number(min)?, number(max)?, true),
                };
                (length, bounds)
            }
            _ => return None,
        };
        self.take(length).and(Some(bounds))
    }

    fn atom(&mut self, mode: Mode) -> Option<Node> {
        let folds_unicode = mode.flags.ignore_case && self.is_utf8();
        // Other encodings have ligatures of their own.
        if mode.flags.ignore_case && !self.is_utf8() && self.charset != Charset::bytes() {
            return None;
        }
        let length = match *self.rest {
            [b'^', ..] => return self.take(1).and(Some(Node::Anchor(Anchor::LineStart))),
            [b'$', ..] => return self.take(1).and(Some(Node::Anchor(Anchor::LineEnd))),
            [b'(', b'?', b'W' | b'D' | b'S', b':', b'\\', _, b')', ..] => 7,
            [b'(', ..] => return self.group(mode),
            [b'[', ..] => {
                class_length(self.rest).filter(|&it| !(folds_unicode && may_hold_ligatures(&self.rest[..it])))?
            }
            [b'\\', letter, ..] => return self.escape(letter, mode),
            [] | [b'\\' | b'*' | b'+' | b'?', ..] => return None,
            [b'.', ..] => 1,
            [b'a'..=b'z' | b'A'..=b'Z', ..] if folds_unicode => return self.folded_letters(mode),
            [b'a'..=b'z' | b'A'..=b'Z', ..] if mode.flags.ignore_case => 1,
            [lead, ..] => {
                let character = self.take(if self.is_utf8() { lead.leading_ones().max(1) as usize } else { 1 })?;
                if !folds_unicode || lead.is_ascii() {
                    return Some(Node::Literal(character.into()));
                }
                str::from_utf8(character).ok().filter(|it| it.chars().all(folds_alone))?;
                return self.class(character, mode).map(Node::Class);
            }
        };
        self.class_of_length(length, mode)
    }

    fn class_of_length(&mut self, length: usize, mode: Mode) -> Option<Node> {
        let source = self.take(length)?;
        self.class(source, mode).map(Node::Class)
    }

    /// One letter, or a run in which each may form a ligature with the next.
    fn folded_letters(&mut self, mode: Mode) -> Option<Node> {
        let joins = |pair: &&[u8]| LIGATURES.iter().any(|it| it.eq_ignore_ascii_case(pair));
        let mut length = 1 + self.rest.windows(2).take_while(joins).count();
        if length > 1 && matches!(self.rest.get(length), Some(b'*' | b'+' | b'?' | b'{')) {
            length -= 1;
        }
        let letters = self.take(length).filter(|_| length <= MAX_LIGATURE_RUN && !self.rest.starts_with(b"(?#"))?;
        self.spellings(letters, mode)
    }

    fn spellings(&self, letters: &[u8], mode: Mode) -> Option<Node> {
        let starting_with = |count: usize| {
            let first = Node::Class(self.class(&letters[..count], mode)?);
            Some(match &letters[count..] {
                [] => first,
                rest => Node::Sequence(vec![first, self.spellings(rest, mode)?]),
            })
        };
        Some(simplest((1..=letters.len().min(3)).map(starting_with).collect::<Option<_>>()?, Node::Choice))
    }

    fn escape(&mut self, letter: u8, mode: Mode) -> Option<Node> {
        let node = match letter {
            b'A' => Node::Anchor(Anchor::TextStart),
            b'z' => Node::Anchor(Anchor::TextEnd),
            b'Z' => Node::Anchor(Anchor::LastLineEnd),
            b'G' => Node::Anchor(Anchor::SearchStart),
            // A text of one character starts at a boundary if that is a word character.
            b'b' | b'B' => {
                Node::Anchor(Anchor::WordBoundary { word: self.class(br"\b", mode)?, negated: letter == b'B' })
            }
            b'K' => Node::Keep,
            b'1'..=b'9' if !self.rest.get(2).is_some_and(u8::is_ascii_digit) => {
                self.reference(usize::from(letter - b'0'), mode)?
            }
            b'k' => return self.group_in_brackets().and_then(|group| self.reference(group, mode)),
            b'g' => return self.group_in_brackets().and_then(|group| self.call(group)),
            b'x' | b'p' | b'P' if self.rest.get(2) == Some(&b'{') && !(mode.flags.ignore_case && self.is_utf8()) => {
                return self.class_of_length(self.length_through(b'}')?, mode);
            }
            _ if b"wWdDsShHntrfvae".contains(&letter) => return self.class_of_length(2, mode),
            _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => Node::Literal(vec![letter]),
            _ => return None,
        };
        self.take(2).and(Some(node))
    }

    /// The one group that `\k<name>` or `\g<1>` stands for.
    fn group_in_brackets(&mut self) -> Option<usize> {
        let [_, _, b'<', name @ .., _] = self.take(self.length_through(b'>')?)? else { return None };
        match (name, self.names.iter().find(|it| it.0 == name).map(|it| &it.1[..])) {
            (_, Some(&[group])) => Some(group),
            (&[digit @ b'1'..=b'9'], None) => Some(usize::from(digit - b'0')),
            _ => None,
        }
    }

    /// Reads a group that has ended again. So it cannot be one that calls itself.
    fn call(&mut self, group: usize) -> Option<Node> {
        let &(body, mode) = self.closed_groups.get(&group)?;
        let outside = (std::mem::replace(&mut self.rest, body), std::mem::replace(&mut self.group_count, group));
        let node = self.capture(mode)?;
        self.called_bytes += 1 + body.len() - self.rest.len();
        (self.rest, self.group_count) = outside;
        (self.called_bytes <= MAX_CALLED_BYTES).then_some(node)
    }

    fn reference(&self, group: usize, mode: Mode) -> Option<Node> {
        let ignore_case = mode.flags.ignore_case;
        let is_closed = self.closed_groups.contains_key(&group);
        (is_closed && !(ignore_case && self.is_utf8())).then_some(Node::Reference { group, ignore_case })
    }

    fn group(&mut self, mode: Mode) -> Option<Node> {
        let node = match *self.rest {
            [_, b'?', sign @ (b'=' | b'!'), ..] => {
                self.take(3);
                Node::Look { body: Box::new(self.choice(mode)?), negated: sign == b'!' }
            }
            [_, b'?', b'<', sign @ (b'=' | b'!'), ..] => {
                self.take(4);
                let body = self.choice(mode)?;
                Node::Look { body: Box::new(self.look_behind(body)?), negated: sign == b'!' }
            }
            [_, b'?', b'>', ..] => {
                self.take(3);
                Node::Atomic(Box::new(self.choice(mode)?))
            }
            [_, b'?', b'<', ..] => {
                self.take(self.length_through(b'>')?);
                self.capture(mode)?
            }
            [_, b'?', ..] => return self.options(mode),
            _ => {
                self.take(1);
                // Where there are names, plain parentheses do not capture.
                if self.names.is_empty() { self.capture(mode)? } else { self.choice(mode)? }
            }
        };
        self.eat(")").then_some(node)
    }

    fn capture(&mut self, mode: Mode) -> Option<Node> {
        let (group, source) = (self.group_count, self.rest);
        self.group_count += 1;
        let body = self.choice(mode)?;
        self.closed_groups.insert(group, (source, mode));
        Some(Node::Capture(group, Box::new(body)))
    }

    /// `(?i:x)`, or `(?i)`, which takes in the rest of the group around it.
    fn options(&mut self, mut mode: Mode) -> Option<Node> {
        self.take(2);
        let mut enable = true;
        loop {
            match self.take(1)?[0] {
                b'-' => enable = false,
                b'i' => mode.flags.ignore_case = enable,
                b'm' => mode.flags.multiline = enable,
                b'P' => mode.ascii_classes = enable,
                b':' => return self.choice(mode).filter(|_| self.eat(")")),
                b')' => return self.choice(mode),
                _ => return None,
            }
        }
    }

    /// Each branch steps back by its own length, which must be fixed.
    fn look_behind(&self, body: Node) -> Option<Node> {
        let unit = if self.is_utf8() { Unit::Utf8Characters } else { Unit::Bytes };
        let step_back = |branch: Node| {
            let (least, most) = branch.lengths(unit);
            (least == most).then(|| Node::Sequence(vec![Node::Back(least), branch]))
        };
        let branches = if let Node::Choice(branches) = body { branches } else { vec![body] };
        Some(simplest(branches.into_iter().map(step_back).collect::<Option<_>>()?, Node::Choice))
    }
}
