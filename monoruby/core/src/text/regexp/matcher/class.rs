//! The characters that a bracket class, an escape, a dot or a letter under `/i` stands for.
//!
//! They are not worked out here. Oniguruma is asked about each one, so the two engines cannot disagree.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::bytes::{ByteSet, Finder, continues_utf8_char};
use crate::text::regexp::groups::Groups;
use crate::text::regexp::oniguruma::{Charset, Compiled, Flags, Start};

/// In place of a width: some of the characters that start with this byte are members.
const DEPENDS: u8 = u8::MAX;
const ANSWER_COUNT: usize = 2048;
/// The cache is emptied when it has this many classes. Patterns keep theirs.
const CACHE_SIZE: usize = 1024;

type Spelling = (Vec<u8>, Charset, Flags);

thread_local! {
    static CLASSES: RefCell<HashMap<Spelling, Rc<Class>>> = RefCell::default();
}

pub struct Class {
    /// The width of the members that start with each byte, which is 0 if none does.
    widths: [u8; 256],
    /// The bytes that a member may start with.
    pub first_bytes: ByteSet,
    /// The bytes that may start a character which is not a member.
    pub doubtful_bytes: ByteSet,
    doubtful: Finder,
    oracle: Compiled,
    /// The latest answers about characters of several bytes.
    answers: OnceCell<Box<[Cell<u32>]>>,
}

fn accepts(oracle: &Compiled, character: &[u8]) -> bool {
    matches!(oracle.run(character, Start::At(0), 0, &mut Groups::default()), Ok(Some(_)))
}

/// Whether one character beyond ASCII can speak for them all.
fn treats_wide_characters_alike(source: &[u8], flags: Flags) -> bool {
    let is_narrowed = matches!(source, [b'(', b'?', b'W' | b'D' | b'S', ..]);
    let tells_apart = |pair: &[u8]| match pair {
        [b'\\', b'w' | b'W' | b'd' | b'D' | b's' | b'S'] => !is_narrowed,
        _ => matches!(pair, b"[:" | [b'\\', b'p' | b'P' | b'b' | b'x' | b'1'..=b'7']),
    };
    !flags.ignore_case && source.is_ascii() && !source.windows(2).any(tells_apart)
}

impl Class {
    /// `charset` is UTF-8, or has a byte for each character.
    pub fn get(source: &[u8], charset: Charset, flags: Flags) -> Option<Rc<Class>> {
        CLASSES.with_borrow_mut(|classes| {
            let spelling = (source.to_vec(), charset, flags);
            if let Some(class) = classes.get(&spelling) {
                return Some(class.clone());
            }
            if classes.len() >= CACHE_SIZE {
                classes.clear();
            }
            let class = Rc::new(Class::new(source, charset, flags)?);
            classes.insert(spelling, class.clone());
            Some(class)
        })
    }

    fn new(source: &[u8], charset: Charset, flags: Flags) -> Option<Class> {
        let (oracle, utf8) = (Compiled::new(source, charset, flags).ok()?, charset == Charset::utf8());
        let has_wide = (utf8 && treats_wide_characters_alike(source, flags)).then(|| accepts(&oracle, "é".as_bytes()));
        let widths: [u8; 256] = std::array::from_fn(|byte| match byte as u8 {
            byte if !utf8 || byte.is_ascii() => accepts(&oracle, &[byte]).into(),
            lead @ 0xc2..=0xf4 => has_wide.map_or(DEPENDS, |all| u8::from(all) * lead.leading_ones() as u8),
            _ => 0,
        });
        let starts_character = |byte: &usize| !utf8 || matches!(byte, ..0x80 | 0xc2..=0xf4);
        let doubtful_bytes =
            ByteSet::of((0..256).filter(starts_character).filter(|&it| matches!(widths[it], 0 | DEPENDS)));
        Some(Class {
            widths,
            first_bytes: ByteSet::of((0..256).filter(|&byte| widths[byte] != 0)),
            doubtful_bytes,
            doubtful: Finder::new(doubtful_bytes),
            oracle,
            answers: OnceCell::new(),
        })
    }

    pub fn has_wide_members(&self) -> bool {
        self.widths.iter().any(|&width| width > 1)
    }

    pub fn only_member(&self) -> Option<u8> {
        let mut members = (0..=u8::MAX).filter(|&byte| self.widths[usize::from(byte)] != 0);
        members.next().filter(|_| members.next().is_none())
    }

    /// The end of the character at `at`, if it is a member.
    #[inline(always)]
    pub fn step(&self, text: &[u8], at: usize) -> Option<usize> {
        match self.widths[usize::from(*text.get(at)?)] {
            0 => None,
            // As a branch, this lets the processor go on before the width has been loaded.
            1 => Some(at + 1),
            DEPENDS => self.step_by_asking(text, at),
            width => Some(at + usize::from(width)),
        }
    }

    fn step_by_asking(&self, text: &[u8], at: usize) -> Option<usize> {
        // This bit is clear in the last byte of every character.
        const IS_MEMBER: u32 = 0x40;
        let character = text.get(at..at + text[at].leading_ones() as usize)?;
        let key = character.iter().fold(0, |key, &byte| key << 8 | u32::from(byte));
        let answers = self.answers.get_or_init(|| vec![Cell::new(0); ANSWER_COUNT].into());
        let answer = &answers[(key.wrapping_mul(0x9e37_79b9) >> (32 - ANSWER_COUNT.ilog2())) as usize];
        if answer.get() & !IS_MEMBER != key {
            answer.set(key | if accepts(&self.oracle, character) { IS_MEMBER } else { 0 });
        }
        (answer.get() & IS_MEMBER != 0).then_some(at + character.len())
    }

    /// The end of the run of members that starts at `at`.
    #[inline(always)]
    pub fn run_end(&self, text: &[u8], mut at: usize) -> usize {
        loop {
            at = self.doubtful.find(text, at);
            match text.get(at) {
                Some(&byte) if self.widths[usize::from(byte)] == DEPENDS => match self.step_by_asking(text, at) {
                    Some(next) => at = next,
                    None => return at,
                },
                _ => return at,
            }
        }
    }

    /// Whether the character that ends at `at` is a member.
    #[inline]
    pub fn precedes(&self, text: &[u8], at: usize, utf8: bool) -> bool {
        previous_character(text, at, utf8).is_some_and(|start| self.step(text, start).is_some())
    }
}

/// Where the character that ends at `at` starts.
#[inline]
pub fn previous_character(text: &[u8], at: usize, utf8: bool) -> Option<usize> {
    text[..at].iter().rposition(|&byte| !(utf8 && continues_utf8_char(byte)))
}
