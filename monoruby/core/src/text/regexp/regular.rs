//! Reads a pattern that Oniguruma has accepted as a regular expression in the strict sense, as far as it is one.
//!
//! Which characters a class, an escape or a letter under `/i` stands for is not worked out here: Oniguruma is asked
//! about each one, so the two cannot disagree.

use regex_syntax::hir::{
    Capture, Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition,
};

use super::groups::Groups;
use super::oniguruma::{Charset, Compiled, Start};

const MAX_DEPTH: usize = 40;

pub(super) struct Regular {
    /// Matches wherever the pattern does.
    pub expression: Hir,
    /// Whether it matches nowhere else, with the same ends and groups.
    pub is_exact: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Flags {
    pub ignore_case: bool,
    pub multiline: bool,
}

struct Reader<'a> {
    rest: &'a [u8],
    /// Otherwise each byte is a character.
    utf8: bool,
    /// Where there are names, plain parentheses do not capture.
    has_names: bool,
    captures: u32,
    depth: usize,
    is_exact: bool,
}

/// If only the start of the pattern is regular, that is the expression.
pub(super) fn read(pattern: &[u8], utf8: bool, flags: Flags, has_names: bool) -> Option<Regular> {
    let start = || Reader { rest: pattern, utf8, has_names, captures: 0, depth: 0, is_exact: true };
    let mut reader = start();
    if let Some(expression) = reader.alternatives(flags).filter(|_| reader.rest.is_empty()) {
        return Some(Regular { expression, is_exact: reader.is_exact });
    }
    if has_outer_alternatives(pattern) || pattern.windows(2).any(|it| it == br"\G") {
        return None;
    }
    let mut reader = start();
    let expression = Hir::concat(std::iter::from_fn(|| reader.repeated(flags)).collect());
    (expression.properties().minimum_len() > Some(1)).then_some(Regular { expression, is_exact: false })
}

fn has_outer_alternatives(mut pattern: &[u8]) -> bool {
    let mut depth = 0;
    while let Some(&byte) = pattern.first() {
        let mut length = 1;
        match byte {
            b'\\' => length = 2,
            b'[' => length = class_length(pattern).unwrap_or(usize::MAX),
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'|' if depth == 0 => return true,
            _ => {}
        }
        let Some(rest) = pattern.get(length..) else { return true };
        pattern = rest;
    }
    false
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

impl<'a> Reader<'a> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    fn take_through(&mut self, last: u8) -> Option<&'a [u8]> {
        self.take(self.rest.iter().position(|&it| it == last)? + 1)
    }

    fn alternatives(&mut self, flags: Flags) -> Option<Hir> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.eat("|") {
            let mut items = Vec::new();
            while !matches!(self.rest, [] | [b'|' | b')', ..]) {
                items.push(self.repeated(flags)?);
            }
            branches.push(Hir::concat(items));
        }
        let several = branches.len() > 1;
        let expression = Hir::alternation(branches);
        // A start that the branches share has been taken out of them, which may change the one that wins.
        self.is_exact &= !(several && matches!(expression.kind(), HirKind::Concat(_)));
        Some(expression)
    }

    fn repeated(&mut self, flags: Flags) -> Option<Hir> {
        let item = self.atom(flags)?;
        let (min, max, may_be_lazy) = match self.rest {
            [b'*', ..] => self.take(1).and(Some((0, None, true)))?,
            [b'+', ..] => self.take(1).and(Some((1, None, true)))?,
            [b'?', ..] => self.take(1).and(Some((0, Some(1), true)))?,
            [b'{', ..] => self.interval()?,
            [b'(', b'?', b'#', ..] => return None,
            _ => return Some(item),
        };
        let greedy = !(may_be_lazy && self.eat("?"));
        if matches!(self.rest, [b'*' | b'+' | b'?' | b'{', ..] | [b'(', b'?', b'#', ..])
            || max < Some(min.max(1)) && max.is_some()
        {
            return None;
        }
        // Engines differ over rounds that match nothing, and Oniguruma merges a repetition of a repetition.
        let may_be_empty = item.properties().minimum_len() == Some(0);
        let merges = matches!(item.kind(), HirKind::Repetition(inner) if !(inner.greedy && greedy));
        self.is_exact &= !may_be_empty && !merges;
        Some(Hir::repetition(Repetition { min, max, greedy, sub: Box::new(item) }))
    }

    fn interval(&mut self) -> Option<(u32, Option<u32>, bool)> {
        let text = str::from_utf8(self.take_through(b'}')?).ok()?;
        let text = &text[1..text.len() - 1];
        let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
        Some(match text.split_once(',') {
            None => (number(text)?, number(text), false),
            Some(("", max)) => (0, Some(number(max)?), true),
            Some((min, "")) => (number(min)?, None, true),
            Some((min, max)) => (number(min)?, Some(number(max)?), true),
        })
    }

    fn atom(&mut self, flags: Flags) -> Option<Hir> {
        let anchors = [("^", Look::StartLF), ("$", Look::EndLF), (r"\A", Look::Start), (r"\z", Look::End)];
        let boundaries = [(r"\b", Look::WordAscii), (r"\B", Look::WordAsciiNegate)];
        let utf8 = self.utf8;
        if let Some((_, look)) =
            anchors.into_iter().chain(boundaries.into_iter().filter(|_| !utf8)).find(|it| self.eat(it.0))
        {
            return Some(Hir::look(look));
        }
        let length = match *self.rest {
            [b'(', b'?', b'W' | b'D' | b'S', b':', b'\\', _, b')', ..] => 7,
            [b'(', ..] => return self.group(flags),
            [b'[', ..] => class_length(self.rest)?,
            [b'.', ..] | [b'\\', b'h' | b'H' | b'n' | b't' | b'r' | b'f' | b'v' | b'a' | b'e', ..] => {
                1 + usize::from(self.rest[0] == b'\\')
            }
            [b'\\', b'x', b'{', ..] => self.rest.iter().position(|&it| it == b'}')? + 1,
            [b'\\', byte, ..] if byte.is_ascii_punctuation() || byte == b' ' => {
                return self.take(2).map(|_| Hir::literal([byte]));
            }
            [] | [b'\\' | b'*' | b'+' | b'?' | b'{' | b'|' | b')', ..] => return None,
            [_, ..] if flags.ignore_case => 1,
            [lead, ..] => {
                return self.take(if utf8 { lead.leading_ones().max(1) as usize } else { 1 }).map(Hir::literal);
            }
        };
        let source = self.take(length)?;
        self.one_character(source, flags)
    }

    fn group(&mut self, mut flags: Flags) -> Option<Hir> {
        let captures = match self.rest {
            [_, b'?', b'<', b'=' | b'!', ..] => return None,
            [_, b'?', b'<', ..] => self.take_through(b'>').is_some(),
            [_, b'?', ..] => {
                let (options, mut enable) = (self.take_through(b':')?, true);
                for option in &options[2..options.len() - 1] {
                    match option {
                        b'-' => enable = false,
                        b'i' => flags.ignore_case = enable,
                        b'm' => flags.multiline = enable,
                        _ => return None,
                    }
                }
                false
            }
            _ => self.eat("(") && !self.has_names,
        };
        self.captures += u32::from(captures);
        let index = self.captures;
        self.depth += 1;
        let inside = (self.depth <= MAX_DEPTH).then(|| self.alternatives(flags))??;
        self.depth -= 1;
        self.eat(")")
            .then(|| if captures { Hir::capture(Capture { index, name: None, sub: Box::new(inside) }) } else { inside })
    }

    /// The class of the characters that `source` matches.
    fn one_character(&self, source: &[u8], flags: Flags) -> Option<Hir> {
        // In UTF-8, one character beyond ASCII has to be able to speak for them all.
        let tells_apart = |pair: &[u8]| matches!(pair, b"[:" | br"\p" | br"\P" | [b'\\', b'1'..=b'7']);
        let is_wide_class =
            |pair: &[u8]| matches!(pair, [b'\\', b'w' | b'W' | b'd' | b'D' | b's' | b'S']) && source[0] == b'[';
        if self.utf8
            && (flags.ignore_case
                || !source.is_ascii()
                || source.windows(2).any(|it| tells_apart(it) || is_wide_class(it)))
        {
            return None;
        }
        let charset = if self.utf8 { Charset::utf8() } else { Charset::bytes() };
        let compiled = Compiled::new(source, charset, flags.ignore_case, flags.multiline).ok()?;
        let accepts = |text: &[u8]| matches!(compiled.run(text, Start::At(0), 0, &mut Groups::default()), Ok(Some(_)));
        let members = (0..=if self.utf8 { 0x7f } else { 0xff }).filter(|&byte| accepts(&[byte]));
        let class = ClassBytes::new(members.map(|byte| ClassBytesRange::new(byte, byte)));
        if self.utf8 && accepts("\u{80}".as_bytes()) {
            let mut class = class.to_unicode_class()?;
            class.union(&ClassUnicode::new([ClassUnicodeRange::new('\u{80}', char::MAX)]));
            return Some(Hir::class(Class::Unicode(class)));
        }
        // An empty class would let groups be optimised away.
        (!class.ranges().is_empty()).then(|| Hir::class(Class::Bytes(class)))
    }
}
