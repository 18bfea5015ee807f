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
    #[inline(always)]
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

    pub fn names_only_ascii(&self) -> bool {
        self.ranges.iter().all(|range| range.end <= 0x80)
    }

    /// Flips the entries of the codes that it names, in a table that holds `negated` throughout.
    #[inline]
    fn mark(&self, table: &mut [bool; 256]) {
        for range in &self.ranges {
            match table.get_mut(range.start as usize..range.end.min(256) as usize) {
                Some([only]) => *only = !self.negated,
                Some(several) => several.fill(!self.negated),
                None => {}
            }
        }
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
    /// Those that name characters beyond ASCII.
    wide_selectors: Vec<Selector>,
    /// Whether the other selectors let characters beyond ASCII through.
    allows_wide: bool,
}

impl Selection {
    /// Lends a selection to `work`, since moving its table would cost as much as a short string's work does.
    #[inline(always)]
    pub fn with<T>(
        vm: &mut Vm,
        subject: RString,
        texts: &[Value],
        work: impl FnOnce(&mut Vm, &Selection) -> Result<T>,
    ) -> Result<T> {
        let mut selection = Selection { small_codes: [true; 256], wide_selectors: Vec::new(), allows_wide: true };
        for (index, &text) in texts.iter().enumerate() {
            selection.add(vm, subject, text, index == 0)?;
        }
        work(vm, &selection)
    }

    fn add(&mut self, vm: &mut Vm, subject: RString, text: Value, is_first: bool) -> Result<()> {
        let text = RString::from_value(vm, text)?;
        compatible_encoding(vm, subject, text)?;
        let selector = Selector::parse(vm, text, true)?;
        if is_first {
            self.small_codes.fill(selector.negated);
            selector.mark(&mut self.small_codes);
        } else {
            let mut own = [selector.negated; 256];
            selector.mark(&mut own);
            self.small_codes.iter_mut().zip(&own).for_each(|(all, one)| *all &= one);
        }
        if selector.names_only_ascii() {
            self.allows_wide &= selector.negated;
        } else {
            self.wide_selectors.push(selector);
        }
        Ok(())
    }

    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        let large = || self.allows_wide && self.wide_selectors.iter().all(|selector| selector.contains(code));
        self.small_codes.get(code as usize).copied().unwrap_or_else(large)
    }

    /// Whether each byte of the subject is selected just when its character is.
    pub fn holds_for_bytes(&self, subject: RString) -> bool {
        has_byte_chars(subject) || ((self.wide_selectors.is_empty() || !self.allows_wide) && is_valid_utf8(subject))
    }

    /// Whether, besides, every selected character is one byte.
    pub fn selects_bytes(&self, subject: RString) -> bool {
        has_byte_chars(subject) || (!self.allows_wide && is_valid_utf8(subject))
    }
}
