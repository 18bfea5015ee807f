//! The bytes at which a regexp has been found unable to start a match.
//!
//! A lexer tries hundreds of regexps at each position, and nearly all fail on the first byte. This lies in the Regexp's
//! own cell, so that such a failure reads nothing of the pattern or its program.

use std::cell::Cell;

use monoruby_vm::{CodeRange, Encoding, RString, Vm};

/// A bit for each ASCII byte. ASCII text and other UTF-8 text have a set each, since they take different programs.
#[derive(Default)]
pub(super) struct DeadEnds([Cell<u64>; 4]);

/// Which bit stands for a place in a text.
#[derive(Clone, Copy)]
pub(super) struct Opening(usize);

impl Opening {
    #[inline]
    pub fn at(vm: &Vm, subject: RString, position: usize) -> Option<Opening> {
        let byte = usize::from(subject.as_bytes(vm).get(position).copied().filter(u8::is_ascii)?);
        match subject.known_code_range() {
            CodeRange::Ascii => Some(Opening(byte)),
            CodeRange::Valid if subject.encoding() == Encoding::UTF_8 => Some(Opening(128 + byte)),
            _ => None,
        }
    }
}

impl DeadEnds {
    #[inline]
    pub fn contains(&self, Opening(bit): Opening) -> bool {
        self.0[bit / 64].get() >> (bit % 64) & 1 != 0
    }

    pub fn insert(&self, Opening(bit): Opening) {
        self.0[bit / 64].update(|word| word | 1 << (bit % 64));
    }
}
