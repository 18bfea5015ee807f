//! What a scanner's last match captured.

use std::ops::Range;

use monoruby_core::text::regexp::Scan;
use monoruby_vm::{Array, Encoding, FromValue, Hash, RString, Result, Symbol, Value, Vm, ruby_method};

use super::{Scanner, part, place};

#[inline]
fn last_match(vm: &Vm, this: Scanner) -> Option<&Scan> {
    let scanner = this.get(vm);
    scanner.matched_from.and(scanner.scan.as_deref())
}

/// The part of the string that `choose` picks, if there is a match.
#[inline]
fn text(vm: &mut Vm, this: Scanner, choose: impl FnOnce(&Scan) -> Option<Range<usize>>) -> Result<Option<RString>> {
    let (string, _) = place(vm, this)?;
    Ok(last_match(vm, this).and_then(choose).and_then(|range| part(vm, string, range)))
}

#[ruby_method("StringScanner", "matched?")]
fn has_matched(vm: &mut Vm, this: Scanner) -> Result<bool> {
    place(vm, this).map(|_| last_match(vm, this).is_some())
}

#[ruby_method("StringScanner", "matched")]
fn matched(vm: &mut Vm, this: Scanner) -> Result<Option<RString>> {
    text(vm, this, |scan| scan.group(0))
}

#[ruby_method("StringScanner", "matched_size")]
fn matched_size(vm: &mut Vm, this: Scanner) -> Result<Option<usize>> {
    place(vm, this).map(|_| Some(last_match(vm, this)?.group(0)?.len()))
}

#[ruby_method("StringScanner", "pre_match")]
fn before_match(vm: &mut Vm, this: Scanner) -> Result<Option<RString>> {
    text(vm, this, |scan| Some(0..scan.group(0)?.start))
}

#[ruby_method("StringScanner", "post_match")]
fn after_match(vm: &mut Vm, this: Scanner) -> Result<Option<RString>> {
    text(vm, this, |scan| Some(scan.group(0)?.end..usize::MAX))
}

#[ruby_method("StringScanner", "size")]
fn size(vm: &mut Vm, this: Scanner) -> Result<Option<usize>> {
    place(vm, this).map(|_| last_match(vm, this).map(Scan::group_count))
}

#[ruby_method("StringScanner", "[]")]
fn group(vm: &mut Vm, this: Scanner, key: Value) -> Result<Option<RString>> {
    let Some(count) = size(vm, this)? else { return Ok(None) };
    let name = key.as_symbol().map(Symbol::bytes).or_else(|| Some(key.as_string()?.as_bytes(vm)));
    let number = match name.map(|name| last_match(vm, this).and_then(|scan| scan.group_named(name)).ok_or(name)) {
        Some(Ok(number)) => number as i64,
        Some(Err(name)) => {
            let message = format!("undefined group name reference: {}", String::from_utf8_lossy(name));
            return Err(vm.index_error(message));
        }
        None => i64::from_value(vm, key)?,
    };
    let number = if number < 0 { number + count as i64 } else { number };
    text(vm, this, |scan| scan.group(number.try_into().ok()?))
}

fn groups(vm: &mut Vm, this: Scanner, keys: impl Iterator<Item = Value>) -> Result<Array> {
    let texts = Array::with_capacity(vm, keys.size_hint().0)?;
    for key in keys {
        let text = group(vm, this, key)?;
        texts.push(vm, text.into())?;
    }
    Ok(texts)
}

#[ruby_method("StringScanner", "captures")]
fn captures(vm: &mut Vm, this: Scanner) -> Result<Option<Array>> {
    size(vm, this)?.map(|count| groups(vm, this, (1..count as i64).map(Value::fixnum))).transpose()
}

#[ruby_method("StringScanner", "values_at")]
fn values_at(vm: &mut Vm, this: Scanner, keys: &[Value]) -> Result<Option<Array>> {
    size(vm, this)?.map(|_| groups(vm, this, keys.iter().copied())).transpose()
}

#[ruby_method("StringScanner", "named_captures")]
fn named_captures(vm: &mut Vm, this: Scanner) -> Result<Hash> {
    place(vm, this)?;
    let captures = Hash::new(vm);
    for name in this.get(vm).scan.as_deref().map(Scan::names).unwrap_or_default() {
        let name = RString::from_bytes(vm, &name, Encoding::UTF_8)?.value();
        let text = group(vm, this, name)?;
        captures.insert(vm, name.freeze(), text.into())?;
    }
    Ok(captures)
}
