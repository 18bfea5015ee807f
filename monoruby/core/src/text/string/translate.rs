//! `count`, `delete`, `squeeze`, `tr` and `tr_s`.

use monoruby_vm::{CodeRange, Encoding, RString, Result, Value, Vm, ruby_method};

use super::change_to;
use super::selector::{Selection, Selector, check_valid, codes};
use crate::text::support::{compatible_encoding, encode_char, has_byte_chars};

#[ruby_method("String", "count")]
fn count(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<usize> {
    vm.check_arity(selectors.len(), 1, None)?;
    if let ([only], true) = (selectors, this.encoding() == Encoding::UTF_8 && this.code_range() != CodeRange::Broken)
        && let Some(&[byte @ 0..=0x7f]) = only.as_string().filter(|it| it.is_ascii()).map(|it| it.as_bytes(vm))
    {
        return Ok(memchr::memchr_iter(byte, this.as_bytes(vm)).count());
    }
    let selection = Selection::new(vm, this, selectors)?;
    if has_byte_chars(this) {
        return Ok(this.as_bytes(vm).iter().filter(|&&byte| selection.contains(byte.into())).count());
    }
    check_valid(vm, this)?;
    Ok(codes(vm, this).filter(|it| selection.contains(it.0)).count())
}

/// A copy with each byte replaced or dropped.
#[inline]
fn map_bytes(vm: &mut Vm, this: RString, mut map: impl FnMut(u8) -> Option<u8>) -> Result<RString> {
    let copy = this.writable_copy(vm, 0)?;
    let (bytes, mut length) = (copy.as_bytes_mut(vm)?, 0);
    for at in 0..bytes.len() {
        if let Some(byte) = map(bytes[at]) {
            bytes[length] = byte;
            length += 1;
        }
    }
    copy.resize(vm, length).map(|()| copy)
}

/// A copy with only the characters that pass the test.
fn filter(vm: &mut Vm, this: RString, mut stays: impl FnMut(u32) -> bool) -> Result<RString> {
    if has_byte_chars(this) {
        return map_bytes(vm, this, |byte| stays(byte.into()).then_some(byte));
    }
    check_valid(vm, this)?;
    let mut kept = Vec::new();
    codes(vm, this).filter(|it| stays(it.0)).for_each(|it| kept.extend_from_slice(it.1));
    RString::from_bytes(vm, &kept, this.encoding())
}

#[ruby_method("String", "delete")]
fn delete(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<RString> {
    vm.check_arity(selectors.len(), 1, None)?;
    if this.is_empty() {
        return Ok(this.copy(vm));
    }
    let selection = Selection::new(vm, this, selectors)?;
    filter(vm, this, |code| !selection.contains(code))
}

#[ruby_method("String", "squeeze")]
fn squeeze(vm: &mut Vm, this: RString, selectors: &[Value]) -> Result<RString> {
    let selection = Selection::new(vm, this, selectors)?;
    let mut previous = None;
    filter(vm, this, |code| previous.replace(code) != Some(code) || !selection.contains(code))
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
        let size = |range: &std::ops::RangeInclusive<u32>| u64::from(range.end() - range.start()) + 1;
        let index = self.from.ranges.iter().rposition(|range| range.contains(&code))?;
        let mut place = self.from.ranges[..index].iter().map(size).sum::<u64>();
        place += u64::from(code - self.from.ranges[index].start());
        for range in &self.to.ranges {
            if place < size(range) {
                return Some(range.start() + place as u32);
            }
            place -= size(range);
        }
        Some(self.last)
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
    let translation = Translation { last: to.ranges.last().map_or(0, |range| *range.end()), from, to };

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
        map_bytes(vm, this, |byte| Some(step(byte.into())?.map_or(byte, |code| code as u8)))?
    } else {
        check_valid(vm, this)?;
        let mut bytes = Vec::new();
        for (code, original) in codes(vm, this) {
            if let Some(new) = step(code) {
                bytes.extend_from_slice(new.and_then(|new| encode_char(encoding, new)).as_deref().unwrap_or(original));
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
    change_to(vm, this, |vm| tr(vm, this, from, to))
}

#[ruby_method("String", "tr_s!")]
fn tr_squeezing_in_place(vm: &mut Vm, this: RString, from: RString, to: RString) -> Result<Option<RString>> {
    change_to(vm, this, |vm| tr_squeezing(vm, this, from, to))
}
