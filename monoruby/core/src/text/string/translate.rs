//! `count`, `delete`, `squeeze`, `tr` and `tr_s`.

use monoruby_vm::{Encoding, RString, Result, Value, Vm, ruby_method};

use super::selector::{Selection, Selector, check_valid, codes};
use super::{change_to, check_room_to_rewrite};
use crate::text::support::{
    ascii_length, compatible_encoding, decode_char, encode_char, has_byte_chars, is_valid_utf8,
};

#[ruby_method("String", "count")]
fn count(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<usize> {
    vm.check_arity(selectors.len(), 1, None)?;
    if let ([only], true) = (selectors, this.encoding() == Encoding::BINARY || this.is_ascii() || is_valid_utf8(this))
        && let Some(&[byte @ 0..=0x7f]) = only.as_string().filter(|it| it.is_ascii()).map(|it| it.as_bytes(vm))
    {
        return Ok(memchr::memchr_iter(byte, this.as_bytes(vm)).count());
    }
    Selection::with(vm, this, selectors, |vm, selection| count_selected(vm, this, selection))
}

fn count_selected(vm: &mut Vm, this: RString, selection: &Selection) -> Result<usize> {
    let count_bytes = |bytes: &[u8]| bytes.iter().filter(|&&byte| selection.contains(byte.into())).count();
    if selection.selects_bytes(this) {
        return Ok(count_bytes(this.as_bytes(vm)));
    }
    check_valid(vm, this)?;
    let (mut rest, mut total) = (this.as_bytes(vm), 0);
    loop {
        let ascii = if this.encoding().is_ascii_compatible() { ascii_length(rest) } else { 0 };
        total += count_bytes(&rest[..ascii]);
        let Some((code, width)) = decode_char(this.encoding(), &rest[ascii..]) else { return Ok(total) };
        total += usize::from(selection.contains(code));
        rest = &rest[ascii + width..];
    }
}

/// A copy with each byte replaced, and kept or dropped.
#[inline]
fn map_bytes(vm: &mut Vm, this: RString, mut map: impl FnMut(u8) -> (u8, bool)) -> Result<RString> {
    let copy = this.writable_copy(vm, 0)?;
    let (bytes, mut length) = (copy.as_bytes_mut(vm)?, 0);
    for at in 0..bytes.len() {
        let (byte, stays) = map(bytes[at]);
        bytes[length] = byte;
        length += usize::from(stays);
    }
    copy.keep_only(0..length);
    Ok(copy)
}

/// A copy with only the characters that pass the test.
#[inline]
fn filter(vm: &mut Vm, this: RString, is_bytewise: bool, mut stays: impl FnMut(u32) -> bool) -> Result<RString> {
    if is_bytewise {
        return map_bytes(vm, this, |byte| (byte, stays(byte.into())));
    }
    check_valid(vm, this)?;
    check_room_to_rewrite(vm, this, |_| 1)?;
    let mut kept = Vec::with_capacity(this.len());
    codes(vm, this).filter(|it| stays(it.0)).for_each(|it| push_character(&mut kept, it.1));
    RString::from_bytes(vm, &kept, this.encoding())
}

#[inline]
fn push_character(out: &mut Vec<u8>, character: &[u8]) {
    if let &[byte] = character { out.push(byte) } else { out.extend_from_slice(character) }
}

#[ruby_method("String", "delete")]
fn delete(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<RString> {
    vm.check_arity(selectors.len(), 1, None)?;
    if this.is_empty() {
        return Ok(this.copy(vm));
    }
    Selection::with(vm, this, selectors, |vm, selection| {
        filter(vm, this, selection.holds_for_bytes(this), |code| !selection.contains(code))
    })
}

#[ruby_method("String", "squeeze")]
fn squeeze(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<RString> {
    Selection::with(vm, this, selectors, |vm, selection| squeeze_selected(vm, this, selection))
}

fn squeeze_selected(vm: &mut Vm, this: RString, selection: &Selection) -> Result<RString> {
    let is_bytewise = selection.selects_bytes(this);
    if is_bytewise && !has_repeat(this.as_bytes(vm), selection) {
        return Ok(this.copy(vm));
    }
    let mut previous = u32::MAX;
    filter(vm, this, is_bytewise, |code| (std::mem::replace(&mut previous, code) != code) | !selection.contains(code))
}

/// Most text has nothing to squeeze. Blocks with no repeated byte at all are passed by vector code.
fn has_repeat(bytes: &[u8], selection: &Selection) -> bool {
    bytes.chunks(32).zip(bytes.get(1..).unwrap_or_default().chunks(32)).any(|(block, following)| {
        let pairs = || block.iter().zip(following);
        pairs().fold(false, |any, (a, b)| any | (a == b))
            && pairs().any(|(&a, &b)| a == b && selection.contains(a.into()))
    })
}

struct Translation {
    from: Selector,
    to: Selector,
    /// What the characters beyond the length of `to` become.
    last: u32,
}

impl Translation {
    /// A character that `from` lists twice takes its later place.
    fn of(&self, code: u32) -> Option<u32> {
        if self.from.negated {
            return self.from.contains(code).then_some(self.last);
        }
        let size = |range: &std::ops::Range<u32>| range.len() as u64;
        let index = self.from.ranges.iter().rposition(|range| range.contains(&code))?;
        let mut place = self.from.ranges[..index].iter().map(size).sum::<u64>();
        place += u64::from(code - self.from.ranges[index].start);
        for range in &self.to.ranges {
            if place < size(range) {
                return Some(range.start + place as u32);
            }
            place -= size(range);
        }
        Some(self.last)
    }

    /// `from` and `to` name only ASCII.
    fn apply_to_bytes(&self, bytes: &mut [u8]) {
        let mut targets = self.to.ranges.iter().cloned().flatten().chain(std::iter::repeat(self.last));
        if let [only] = &self.from.ranges[..]
            && only.len() == 1
            && !self.from.negated
        {
            let (old, new) = (only.start as u8, targets.next().unwrap_or_default() as u8);
            return bytes.iter_mut().for_each(|byte| *byte = if *byte == old { new } else { *byte });
        }
        let named = self.from.ranges.iter().cloned().flatten();
        let mut table = [self.last as u8; 256];
        if self.from.negated {
            named.for_each(|kept| table[kept as usize] = kept as u8);
        } else {
            table = std::array::from_fn(|byte| byte as u8);
            named.zip(targets).for_each(|(old, new)| table[old as usize] = new as u8);
        }
        bytes.iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
    }
}

fn translate(vm: &mut Vm, this: RString, from: RString, to: RString, squeezes: bool) -> Result<RString> {
    if this.is_empty() {
        return Ok(this.copy(vm));
    }
    if to.is_empty() {
        return delete(vm, this, &[from.value()]);
    }
    let encoding = match (compatible_encoding(vm, this, from)?, compatible_encoding(vm, this, to)?) {
        (one, other) if one == other => one,
        _ => compatible_encoding(vm, from, to)?,
    };
    let bytewise = has_byte_chars(this) && (to.is_ascii() || encoding.is_single_byte());
    let (from, to) = (Selector::parse(vm, from, true)?, Selector::parse(vm, to, false)?);
    let translation = Translation { last: to.ranges.last().map_or(0, |range| range.end - 1), from, to };
    let names_only_ascii = translation.from.names_only_ascii() && translation.to.names_only_ascii();
    if !squeezes
        && names_only_ascii
        && (this.is_ascii() || !translation.from.negated && (bytewise || is_valid_utf8(this)))
    {
        let copy = this.writable_copy(vm, 0)?;
        translation.apply_to_bytes(copy.as_bytes_mut(vm)?);
        copy.set_code_range(this.known_code_range());
        return Ok(copy);
    }

    // Small codes are looked up once each.
    let mut known = [None; 256];
    let mut previous = None;
    let mut changed = false;
    // `None` drops the character, and `Some(None)` leaves it.
    let mut step = |code: u32| {
        let new = match known.get_mut(code as usize) {
            Some(known) => *known.get_or_insert_with(|| translation.of(code)),
            None => translation.of(code),
        };
        changed |= new.is_some();
        let repeats = std::mem::replace(&mut previous, new) == new && new.is_some();
        (!(squeezes && repeats)).then_some(new)
    };
    let result = if bytewise {
        map_bytes(vm, this, |byte| {
            step(byte.into()).map_or((byte, false), |new| (new.map_or(byte, |code| code as u8), true))
        })?
    } else {
        check_valid(vm, this)?;
        check_room_to_rewrite(vm, this, |_| if names_only_ascii { 1 } else { 4 })?;
        let mut bytes = Vec::with_capacity(this.len());
        for (code, original) in codes(vm, this) {
            if let Some(new) = step(code) {
                push_character(
                    &mut bytes,
                    new.and_then(|new| encode_char(encoding, new)).as_deref().unwrap_or(original),
                );
            }
        }
        RString::from_bytes(vm, &bytes, this.encoding())?
    };
    if changed && encoding != this.encoding() && !result.is_ascii() {
        result.set_encoding(encoding);
    }
    Ok(result)
}

#[ruby_method("String", "tr")]
fn tr(vm: &mut Vm, this: RString, from: RString, to: RString) -> Result<RString> {
    translate(vm, this, from, to, false)
}

#[ruby_method("String", "tr_s")]
fn tr_squeezing(vm: &mut Vm, this: RString, from: RString, to: RString) -> Result<RString> {
    translate(vm, this, from, to, true)
}

#[ruby_method("String", "delete!")]
fn delete_in_place(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<Option<RString>> {
    change_to(vm, this, |vm| delete(vm, this, selectors))
}

#[ruby_method("String", "squeeze!")]
fn squeeze_in_place(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<Option<RString>> {
    change_to(vm, this, |vm| squeeze(vm, this, selectors))
}

#[ruby_method("String", "tr!")]
fn tr_in_place(vm: &mut Vm, this: RString, from: RString, to: RString) -> Result<Option<RString>> {
    translate_in_place(vm, this, from, to, false)
}

#[ruby_method("String", "tr_s!")]
fn tr_squeezing_in_place(vm: &mut Vm, this: RString, from: RString, to: RString) -> Result<Option<RString>> {
    translate_in_place(vm, this, from, to, true)
}

/// A character that is replaced by itself counts as a change.
fn translate_in_place(
    vm: &mut Vm,
    this: RString,
    from: RString,
    to: RString,
    squeezes: bool,
) -> Result<Option<RString>> {
    let changed = change_to(vm, this, |vm| translate(vm, this, from, to, squeezes))?;
    Ok((changed.is_some() || !this.is_empty() && count(vm, this, &[from.value()])? > 0).then_some(this))
}
