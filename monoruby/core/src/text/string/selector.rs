//! Character selectors such as `"^a-z_"`, which `tr`, `count`, `delete`, `squeeze` and `strip` take.

use std::ops::RangeInclusive;

use monoruby_vm::{CodeRange, FromValue, RString, Result, Value, Vm};
use smallvec::SmallVec;

use crate::text::support::{compatible_encoding, decode_char, invalid_bytes_error};

pub(super) struct Selector {
    pub negated: bool,
    pub ranges: SmallVec<[RangeInclusive<u32>; 8]>,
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
    pub fn parse(vm: &mut Vm, text: RString, may_negate: bool) -> Result<Selector> {
        const CARET: u32 = b'^' as u32;
        const DASH: u32 = b'-' as u32;
        const BACKSLASH: u32 = b'\\' as u32;
        check_valid(vm, text)?;
        let codes: SmallVec<[u32; 32]> = codes(vm, text).map(|it| it.0).collect();
        let negated = may_negate && matches!(codes[..], [CARET, _, ..]);
        let (mut rest, mut ranges) = (&codes[negated.into()..], SmallVec::new());
        loop {
            if let [BACKSLASH, _, ..] = rest {
                rest = &rest[1..];
            }
            let (first, last, length) = match *rest {
                [] => return Ok(Selector { negated, ranges }),
                [first, DASH, last, ..] => (first, last, 3),
                [only, ..] => (only, only, 1),
            };
            if first > last {
                let shown = (first < 0x80).then(|| format!("\"{}-{}\" ", first as u8 as char, last as u8 as char));
                let shown = shown.unwrap_or_default();
                return Err(vm.argument_error(format!("invalid range {shown}in string transliteration")));
            }
            ranges.push(first..=last);
            rest = &rest[length..];
        }
    }

    pub fn contains(&self, code: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&code)) != self.negated
    }

    fn small_codes(&self) -> [bool; 256] {
        let mut table = [self.negated; 256];
        for range in &self.ranges {
            table[*range.start().min(&256) as usize..=*range.end().min(&255) as usize].fill(!self.negated);
        }
        table
    }
}

/// The characters that all of some selectors select.
pub(super) struct Selection {
    small_codes: [bool; 256],
    selectors: SmallVec<[Selector; 1]>,
}

impl Selection {
    pub fn new(vm: &mut Vm, subject: RString, texts: &[Value]) -> Result<Selection> {
        let mut selection = Selection { small_codes: [true; 256], selectors: SmallVec::new() };
        for &text in texts {
            let text = RString::from_value(vm, text)?;
            compatible_encoding(vm, subject, text)?;
            let selector = Selector::parse(vm, text, true)?;
            let own = selector.small_codes();
            if selection.selectors.is_empty() {
                selection.small_codes = own;
            } else {
                selection.small_codes.iter_mut().zip(own).for_each(|(all, one)| *all &= one);
            }
            selection.selectors.push(selector);
        }
        Ok(selection)
    }

    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        let large = || self.selectors.iter().all(|selector| selector.contains(code));
        self.small_codes.get(code as usize).copied().unwrap_or_else(large)
    }
}
