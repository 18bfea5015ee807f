//! Character selectors such as `"^a-z_"`, which `tr`, `count`, `delete`, `squeeze` and `strip` take.

use std::ops::Range;

use monoruby_vm::{CodeRange, FromValue, RString, Raised, Result, Value, Vm};
use smallvec::SmallVec;

use crate::text::support::{compatible_encoding, decode_char, has_byte_chars, invalid_bytes_error, is_valid_utf8};

pub(super) struct Selector {
    pub negated: bool,
    pub ranges: SmallVec<[Range<u32>; 8]>,
}

/// The code and bytes of each character, up to the first invalid one.
pub(super) fn codes(vm: &Vm, string: RString) -> impl Iterator<Item = (u32, &[u8])> + Clone {
    let mut rest = string.as_bytes(vm);
    std::iter::from_fn(move || {
        let (code, width) = decode_char(string.encoding(), rest)?;
        Some((code, rest.split_off(..width)?))
    })
}

pub(super) fn check_valid(vm: &mut Vm, string: RString) -> Result<()> {
    if string.code_range() == CodeRange::Broken { Err(invalid_bytes_error(vm, string.encoding())) } else { Ok(()) }
}

impl Selector {
    #[inline]
    pub fn parse(vm: &mut Vm, text: RString, may_negate: bool) -> Result<Selector> {
        let mut selector = Selector { negated: false, ranges: SmallVec::new() };
        let backwards = if has_byte_chars(text) && text.code_range() != CodeRange::Broken {
            selector.read(text.as_bytes(vm), may_negate)
        } else {
            check_valid(vm, text)?;
            selector.read(&codes(vm, text).map(|it| it.0).collect::<SmallVec<[u32; 32]>>(), may_negate)
        };
        backwards.map_or(Ok(selector), |range| Err(backwards_error(vm, range)))
    }

    /// Stops at a range that runs backwards, and gives its ends.
    fn read<Code: Copy + Into<u32>>(&mut self, mut rest: &[Code], may_negate: bool) -> Option<(u32, u32)> {
        let is = |code: Code, byte: u8| code.into() == byte.into();
        self.negated = may_negate && matches!(*rest, [first, _, ..] if is(first, b'^'));
        rest = &rest[self.negated.into()..];
        loop {
            if matches!(*rest, [first, _, ..] if is(first, b'\\')) {
                rest = &rest[1..];
            }
            let (first, last, length) = match *rest {
                [] => return None,
                [first, dash, last, ..] if is(dash, b'-') => (first.into(), last.into(), 3),
                [only, ..] => (only.into(), only.into(), 1),
            };
            if first > last {
                return Some((first, last));
            }
            self.ranges.push(first..last + 1);
            rest = &rest[length..];
        }
    }

    pub fn contains(&self, code: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&code)) != self.negated
    }

    /// Whether it selects only ASCII. In valid UTF-8 it can then be applied to each byte.
    pub fn is_ascii(&self) -> bool {
        !self.negated && self.ranges.iter().all(|range| range.end <= 0x80)
    }

    #[inline]
    fn small_codes(&self) -> [bool; 256] {
        let mut table = [self.negated; 256];
        for range in &self.ranges {
            match table.get_mut(range.start as usize..range.end.min(256) as usize) {
                Some([only]) => *only = !self.negated,
                Some(several) => several.fill(!self.negated),
                None => {}
            }
        }
        table
    }
}

#[cold]
fn backwards_error(vm: &mut Vm, (first, last): (u32, u32)) -> Raised {
    let shown = (first < 0x80).then(|| format!("\"{}-{}\" ", first as u8 as char, last as u8 as char));
    vm.argument_error(format!("invalid range {}in string transliteration", shown.unwrap_or_default()))
}

/// The characters that all of some selectors select.
pub(super) struct Selection {
    small_codes: [bool; 256],
    /// Whether any code beyond the table may be selected. Only then are the selectors kept.
    selects_large: bool,
    selectors: Vec<Selector>,
    /// Whether the subject can be read as bytes, because no part of a longer character is selected.
    pub is_bytewise: bool,
}

impl Selection {
    #[inline]
    pub fn new(vm: &mut Vm, subject: RString, texts: &[Value]) -> Result<Selection> {
        let mut selection =
            Selection { small_codes: [true; 256], selects_large: true, selectors: Vec::new(), is_bytewise: false };
        let mut is_ascii = false;
        for &text in texts {
            let text = RString::from_value(vm, text)?;
            compatible_encoding(vm, subject, text)?;
            let selector = Selector::parse(vm, text, true)?;
            selection.small_codes.iter_mut().zip(&selector.small_codes()).for_each(|(all, one)| *all &= one);
            is_ascii |= selector.is_ascii();
            if !is_ascii {
                selection.selectors.push(selector);
            }
        }
        selection.selects_large = !is_ascii;
        selection.is_bytewise = has_byte_chars(subject) || (is_ascii && is_valid_utf8(subject));
        Ok(selection)
    }

    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        let large = || self.selects_large && self.selectors.iter().all(|selector| selector.contains(code));
        self.small_codes.get(code as usize).copied().unwrap_or_else(large)
    }
}
