//! Removing things from the ends of a string. Each operation only says which bytes stay.

use std::ops::Range;

use monoruby_vm::{CodeRange, FromValue, RString, Result, Value, Vm, ruby_method, sym};

use super::check_not_dummy;
use super::compare::ends_with;
use super::selector::Selection;
use crate::text::support::{
    char_start, compatible_encoding, decode_char, encoding_error, has_byte_chars, has_prefix, invalid_bytes_error,
};

/// Defines a method that returns the bytes that `$keep` keeps, and one that cuts the receiver down to them.
macro_rules! trimming_methods {
    ($($keep:ident($($name:ident: $type:ty)?) => $copying:literal, $in_place:literal;)*) => {$(
        const _: () = {
            #[ruby_method("String", $copying)]
            fn copying(vm: &mut Vm, this: RString $(, $name: $type)?) -> Result<RString> {
                $keep(vm, this $(, $name)?).map(|kept| this.substring(vm, kept))
            }

            #[ruby_method("String", $in_place)]
            fn in_place(vm: &mut Vm, this: RString $(, $name: $type)?) -> Result<Option<RString>> {
                vm.check_frozen(this)?;
                let kept = $keep(vm, this $(, $name)?)?;
                Ok((kept.len() < this.len()).then(|| {
                    this.keep_only(kept);
                    this
                }))
            }
        };
    )*};
}

trimming_methods! {
    strip(selectors: &[Value]) => "strip", "strip!";
    strip_left(selectors: &[Value]) => "lstrip", "lstrip!";
    strip_right(selectors: &[Value]) => "rstrip", "rstrip!";
    chomp(separator: Option<Value>) => "chomp", "chomp!";
    chop() => "chop", "chop!";
    without_prefix(prefix: RString) => "delete_prefix", "delete_prefix!";
    without_suffix(suffix: RString) => "delete_suffix", "delete_suffix!";
}

fn strip(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<Range<usize>> {
    strip_ends(vm, this, selectors, true, true)
}

fn strip_left(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<Range<usize>> {
    strip_ends(vm, this, selectors, true, false)
}

fn strip_right(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<Range<usize>> {
    strip_ends(vm, this, selectors, false, true)
}

#[inline]
fn strip_ends(vm: &mut Vm, this: RString, selectors: &[Value], left: bool, right: bool) -> Result<Range<usize>> {
    if selectors.is_empty() {
        return strip_where(vm, this, left, right, |code| matches!(code, 0 | 9..=13 | 32));
    }
    Selection::with(vm, this, selectors, |vm, selection| {
        strip_where(vm, this, left, right, |code| selection.contains(code))
    })
}

fn strip_where(
    vm: &mut Vm,
    this: RString,
    left: bool,
    right: bool,
    goes: impl Fn(u32) -> bool,
) -> Result<Range<usize>> {
    let (encoding, bytewise, mut kept) = (this.encoding(), has_byte_chars(this), 0..this.len());
    let decode = |vm: &Vm, at: usize| {
        let bytes = &this.as_bytes(vm)[at..];
        if bytewise { Some((bytes[0].into(), 1)) } else { decode_char(encoding, bytes) }
    };
    while left && !kept.is_empty() {
        match decode(vm, kept.start).ok_or_else(|| invalid_bytes_error(vm, encoding))? {
            (code, width) if goes(code) => kept.start += width,
            _ => break,
        }
    }
    if right {
        check_not_dummy(vm, encoding)?;
        if this.code_range() == CodeRange::Broken {
            return Err(encoding_error(vm, "CompatibilityError", format!("invalid byte sequence in {encoding}")));
        }
    }
    while right && !kept.is_empty() {
        let last = if bytewise { kept.end - 1 } else { char_start(encoding, this.as_bytes(vm), kept.end - 1) };
        match decode(vm, last) {
            Some((code, _)) if goes(code) => kept.end = last,
            _ => break,
        }
    }
    Ok(kept)
}

/// Where the character before `end` starts, if it is this control character.
#[inline(always)]
fn before(vm: &Vm, string: RString, end: usize, control: u8) -> Option<usize> {
    if string.encoding().unit_width() == 1 {
        return end.checked_sub(1).filter(|&start| string.as_bytes(vm)[start] == control);
    }
    let start = end.checked_sub(string.encoding().unit_width())?;
    let (code, _) = decode_char(string.encoding(), &string.as_bytes(vm)[start..end])?;
    (code == control.into()).then_some(start)
}

/// Where the LF or CR LF before `end` starts.
#[inline]
pub(super) fn before_newline(vm: &Vm, string: RString, end: usize) -> Option<usize> {
    before(vm, string, end, b'\n').map(|end| before(vm, string, end, b'\r').unwrap_or(end))
}

#[inline]
pub(super) fn is_newline(vm: &Vm, separator: RString) -> bool {
    before(vm, separator, separator.len(), b'\n') == Some(0)
}

/// The given separator or else `$/`, as a String unless it is nil.
pub(super) fn record_separator(vm: &mut Vm, given: Option<Value>) -> Result<Option<RString>> {
    let separator = given.map_or_else(|| vm.get_global(sym!("$/")), Ok)?;
    separator.non_nil().map(|separator| RString::from_value(vm, separator)).transpose()
}

fn chomp(vm: &mut Vm, this: RString, separator: Option<Value>) -> Result<Range<usize>> {
    let Some(separator) = record_separator(vm, separator)? else { return Ok(0..this.len()) };
    let end = if separator.is_empty() {
        std::iter::successors(Some(this.len()), |&end| before_newline(vm, this, end)).last()
    } else if is_newline(vm, separator) {
        before_newline(vm, this, this.len()).or_else(|| before(vm, this, this.len(), b'\r'))
    } else if separator.len() > this.len() {
        None
    } else {
        return without_suffix(vm, this, separator);
    };
    Ok(0..end.unwrap_or(this.len()))
}

fn chop(vm: &mut Vm, this: RString) -> Result<Range<usize>> {
    let last_char = || char_start(this.encoding(), this.as_bytes(vm), this.len().saturating_sub(1));
    Ok(0..before_newline(vm, this, this.len()).unwrap_or_else(last_char))
}

fn without_prefix(vm: &mut Vm, this: RString, prefix: RString) -> Result<Range<usize>> {
    compatible_encoding(vm, this, prefix)?;
    Ok(if has_prefix(vm, this, prefix) { prefix.len() } else { 0 }..this.len())
}

fn without_suffix(vm: &mut Vm, this: RString, suffix: RString) -> Result<Range<usize>> {
    let found = suffix.code_range() != CodeRange::Broken && ends_with(vm, this, suffix)?;
    Ok(0..this.len() - if found { suffix.len() } else { 0 })
}
