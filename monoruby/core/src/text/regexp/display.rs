//! What a Regexp says about itself: its source, options, names and printed forms.

use monoruby_vm::{Array, Encoding, Hash, Native, RString, Result, Value, Vm, ruby_method};

use super::pattern::{IGNORE_CASE, NO_ENCODING, OPTION_LETTERS, Pattern, recode};
use super::{Regexp, pattern_of};
use crate::text::support::{characters, decode_char, default_external, default_internal, encoding_object};

/// The source as it may stand between slashes. It is in `encoding`, or ASCII-compatible if that is not. Characters
/// beyond ASCII are escaped unless they are to be shown in their own encoding.
fn write_source(out: &mut Vec<u8>, source: &[u8], encoding: Encoding, shown_in: Encoding) {
    let mut escaped = false;
    for character in characters(encoding, source) {
        let follows_backslash = std::mem::take(&mut escaped);
        match decode_char(encoding, character).map(|it| it.0) {
            Some(0x2f) if !follows_backslash => out.extend(br"\/"),
            Some(code @ (0x09..=0x0d | 0x20..=0x7e)) => {
                escaped = code == 0x5c && !follows_backslash;
                out.push(code as u8);
            }
            Some(code @ ..0x80) if follows_backslash => out.push(code as u8),
            Some(0x80..) if encoding == shown_in && encoding != Encoding::BINARY => out.extend(character),
            Some(code @ 0x80..=0xffff) if encoding.is_unicode() => out.extend(format!("\\u{code:04X}").bytes()),
            Some(code @ 0x80..) if encoding.is_unicode() => out.extend(format!("\\u{{{code:X}}}").bytes()),
            Some(code @ 0x100..) => out.extend(format!("\\x{{{code:X}}}").bytes()),
            Some(code) => out.extend(format!("\\x{code:02X}").bytes()),
            None => character.iter().for_each(|byte| out.extend(format!("\\x{byte:02X}").bytes())),
        }
    }
}

fn letters(options: u8) -> impl Iterator<Item = u8> {
    OPTION_LETTERS.into_iter().filter(move |it| options & it.1 != 0).map(|it| it.0)
}

fn as_literal(source: &[u8], encoding: Encoding, options: u8, shown_in: Encoding) -> Vec<u8> {
    let mut out = vec![b'/'];
    write_source(&mut out, source, encoding, shown_in);
    out.push(b'/');
    out.extend(letters(options).chain((options & NO_ENCODING != 0).then_some(b'n')));
    out
}

pub(super) fn for_message(source: &[u8], encoding: Encoding, options: u8) -> String {
    String::from_utf8_lossy(&as_literal(source, encoding, options & !NO_ENCODING, Encoding::UTF_8)).into_owned()
}

#[ruby_method("Regexp", "inspect")]
fn inspect(vm: &mut Vm, this: Native<Regexp>) -> Result<RString> {
    let Some(pattern) = this.get(vm).pattern.clone() else {
        return Ok(RString::new(vm, &vm.default_to_s(this.value())));
    };
    let shown_in = default_internal(vm).unwrap_or_else(|| default_external(vm));
    let shown_in = if shown_in.is_ascii_compatible() { shown_in } else { Encoding::US_ASCII };
    let text = as_literal(&pattern.source, pattern.encoding, pattern.options, shown_in);
    RString::from_bytes(
        vm,
        &text,
        if pattern.encoding.is_ascii_compatible() { pattern.encoding } else { Encoding::US_ASCII },
    )
}

/// Moves options that govern the whole source out of it.
fn hoist_options(source: &[u8], encoding: Encoding, mut options: u8) -> Option<(&[u8], u8)> {
    let mut rest = source;
    while let Some(mut inside) = rest.strip_prefix(b"(?") {
        let mut enable = true;
        rest = loop {
            let (&letter, after) = inside.split_first()?;
            inside = after;
            match (letter, OPTION_LETTERS.iter().find(|it| it.0 == letter)) {
                (_, Some((_, bit))) => options = if enable { options | bit } else { options & !bit },
                (b'-', _) if enable => enable = false,
                (b')', _) => break after,
                // The last parenthesis closes this group only if what is between them stands alone.
                (b':', _) => {
                    let body = after.strip_suffix(b")")?;
                    return Pattern::new(body, encoding, options).is_ok().then_some((body, options));
                }
                _ => return None,
            }
        };
    }
    Some((rest, options))
}

#[ruby_method("Regexp", "to_s")]
pub(super) fn to_s(vm: &mut Vm, this: Native<Regexp>) -> Result<RString> {
    let pattern = pattern_of(vm, this)?;
    let narrow = if pattern.encoding.is_ascii_compatible() { pattern.encoding } else { Encoding::UTF_8 };
    let source = recode(&pattern.source, pattern.encoding, narrow);
    let (source, options) = hoist_options(&source, narrow, pattern.options).unwrap_or((&source, pattern.options));
    let mut out = b"(?".to_vec();
    out.extend(letters(options));
    if letters(!options).next().is_some() {
        out.push(b'-');
        out.extend(letters(!options));
    }
    out.push(b':');
    write_source(&mut out, source, narrow, narrow);
    out.push(b')');
    RString::from_bytes(vm, &recode(&out, narrow, pattern.encoding), pattern.encoding)
}

#[ruby_method("Regexp", "source")]
fn source(vm: &mut Vm, this: Native<Regexp>) -> Result<Value> {
    if this.get(vm).source.is_nil() {
        let pattern = pattern_of(vm, this)?;
        this.get_mut(vm).source = RString::from_bytes(vm, &pattern.source, pattern.encoding)?.value().freeze();
    }
    Ok(this.get(vm).source)
}

#[ruby_method("Regexp", "options")]
fn options(vm: &mut Vm, this: Native<Regexp>) -> Result<i64> {
    Ok(pattern_of(vm, this)?.options.into())
}

#[ruby_method("Regexp", "casefold?")]
fn ignores_case(vm: &mut Vm, this: Native<Regexp>) -> Result<bool> {
    Ok(pattern_of(vm, this)?.options & IGNORE_CASE != 0)
}

#[ruby_method("Regexp", "fixed_encoding?")]
fn has_fixed_encoding(vm: &Vm, this: Native<Regexp>) -> bool {
    this.get(vm).pattern.as_ref().is_some_and(|pattern| pattern.is_fixed())
}

#[ruby_method("Regexp", "encoding")]
fn encoding(vm: &mut Vm, this: Native<Regexp>) -> Value {
    encoding_object(vm, this.get(vm).pattern.as_ref().map_or(Encoding::BINARY, |pattern| pattern.encoding))
}

#[ruby_method("Regexp", "==", "eql?")]
pub(super) fn equals(vm: &mut Vm, this: Native<Regexp>, other: Value) -> Result<bool> {
    let Some(other) = other.as_native().filter(|&other| other != this) else { return Ok(other == this.value()) };
    let (one, other) = (pattern_of(vm, this)?, pattern_of(vm, other)?);
    Ok((one.options ^ other.options) & !NO_ENCODING == 0
        && one.encoding == other.encoding
        && one.source == other.source)
}

#[ruby_method("Regexp", "hash")]
pub(super) fn hash(vm: &mut Vm, this: Native<Regexp>) -> Result<i64> {
    let pattern = pattern_of(vm, this)?;
    Ok(vm.hash_word(vm.hash_bytes(&pattern.source) ^ u64::from(pattern.options & !NO_ENCODING)) as i64 >> 1)
}

#[ruby_method("Regexp", "names")]
pub(super) fn names(vm: &mut Vm, this: Native<Regexp>) -> Result<Array> {
    let (pattern, names) = (pattern_of(vm, this)?, Array::new(vm));
    for (name, _) in &pattern.names {
        let name = RString::from_bytes(vm, name, pattern.encoding)?;
        names.push(vm, name.value())?;
    }
    Ok(names)
}

#[ruby_method("Regexp", "named_captures")]
fn named_captures(vm: &mut Vm, this: Native<Regexp>) -> Result<Hash> {
    let (pattern, captures) = (pattern_of(vm, this)?, Hash::new(vm));
    for (name, numbers) in &pattern.names {
        let numbers: Vec<_> = numbers.iter().map(|&number| Value::fixnum(number as i64)).collect();
        let (name, numbers) = (RString::from_bytes(vm, name, pattern.encoding)?, Array::from_slice(vm, &numbers)?);
        captures.insert(vm, name.value(), numbers.value())?;
    }
    Ok(captures)
}
