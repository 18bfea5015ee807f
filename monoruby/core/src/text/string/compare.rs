//! Equality, order, and tests for a substring.

use std::cmp::Ordering;

use monoruby_vm::{CodeRange, Conversion, FromValue, RString, Result, Value, Vm, ruby_method, sym};

use super::case::{Case, converted_case};
use crate::text::support::{
    characters, common_encoding, compatible_encoding, decode_char, find_bytes, has_byte_chars, is_char_boundary,
};

#[ruby_method("String", "==", "===", intrinsic = StringEqual)]
fn equal(vm: &mut Vm, this: RString, other: Value) -> Result<bool> {
    match other.as_string() {
        Some(other) => Ok(this == other || this.equals(other)),
        None => Ok(vm.responds_to(other, sym!("to_str"), false)? && vm.is_equal(other, this.value())?),
    }
}

#[ruby_method("String", "eql?")]
fn eql(_vm: &Vm, this: RString, other: Value) -> bool {
    other.as_string().is_some_and(|other| this.equals(other))
}

#[ruby_method("String", "hash")]
fn hash(vm: &Vm, this: RString) -> Value {
    Value::fixnum(vm.hash_bytes(this.as_bytes(vm)) as i64)
}

/// By bytes, and then by encoding if the same bytes mean different things.
#[inline]
pub(crate) fn order(vm: &Vm, left: RString, right: RString) -> Ordering {
    let by_encoding = || if left.equals(right) { Ordering::Equal } else { left.encoding().0.cmp(&right.encoding().0) };
    left.as_bytes(vm).cmp(right.as_bytes(vm)).then_with(by_encoding)
}

#[ruby_method("String", "<=>")]
fn compare(vm: &mut Vm, this: RString, other: Value) -> Result<Option<i64>> {
    if let Some(other) = vm.try_convert(other, Conversion::TO_STR)? {
        return Ok(Some(order(vm, this, other) as i64));
    }
    let ask_other = |vm: &mut Vm| vm.send_if_responds(other, sym!("<=>"), &[this.value()]);
    let inverse = vm.guard_recursion(sym!("<=>"), this.value(), other, ask_other)?;
    let Some(inverse) = inverse.flatten().and_then(Value::non_nil) else { return Ok(None) };
    for (test, answer) in [(sym!(">"), -1), (sym!("<"), 1)] {
        if vm.send(inverse, test, &[Value::fixnum(0)])?.is_truthy() {
            return Ok(Some(answer));
        }
    }
    Ok(Some(0))
}

/// The other side of a comparison that ignores case, if there can be one.
fn comparable(vm: &mut Vm, this: RString, other: Value) -> Result<Option<RString>> {
    Ok(vm.try_convert(other, Conversion::TO_STR)?.filter(|&other| common_encoding(this, other).is_some()))
}

#[ruby_method("String", "casecmp")]
pub(crate) fn casecmp(vm: &mut Vm, this: RString, other: Value) -> Result<Option<i64>> {
    let Some(other) = comparable(vm, this, other)? else { return Ok(None) };
    if has_byte_chars(this) && has_byte_chars(other) {
        let blocks = |string: RString| string.as_bytes(vm).as_chunks::<16>().0;
        let differ = |(one, other): &(&[u8; 16], &[u8; 16])| {
            one.iter().zip(*other).fold(0, |any, (a, b)| any | (a.to_ascii_lowercase() ^ b.to_ascii_lowercase())) != 0
        };
        let same = 16 * blocks(this).iter().zip(blocks(other)).take_while(|pair| !differ(pair)).count();
        let lowered = |string: RString| string.as_bytes(vm)[same..].iter().map(u8::to_ascii_lowercase);
        return Ok(Some(lowered(this).cmp(lowered(other)) as i64));
    }
    let keys = |string: RString| {
        characters(string.encoding(), string.as_bytes(vm)).map(move |bytes| {
            match decode_char(string.encoding(), bytes) {
                Some((code @ ..0x80, _)) => ((code as u8).to_ascii_lowercase(), &[][..]),
                _ => (0x80, bytes),
            }
        })
    };
    Ok(Some(keys(this).cmp(keys(other)) as i64))
}

#[ruby_method("String", "casecmp?")]
pub(crate) fn casecmp_equal(vm: &mut Vm, this: RString, other: Value) -> Result<Option<bool>> {
    let Some(other) = comparable(vm, this, other)? else { return Ok(None) };
    if this.is_ascii() && other.is_ascii() {
        return Ok(Some(this.as_bytes(vm).eq_ignore_ascii_case(other.as_bytes(vm))));
    }
    Ok(Some(converted_case(vm, this, Case::Fold, &[])?.equals(converted_case(vm, other, Case::Fold, &[])?)))
}

pub(super) fn find_substring(vm: &mut Vm, string: RString, part: RString) -> Result<Option<usize>> {
    compatible_encoding(vm, string, part)?;
    Ok(if part.code_range() == CodeRange::Broken { None } else { find_bytes(vm, string, part.as_bytes(vm), 0) })
}

#[ruby_method("String", "include?")]
fn includes(vm: &mut Vm, this: RString, part: RString) -> Result<bool> {
    Ok(find_substring(vm, this, part)?.is_some())
}

pub(super) fn ends_with(vm: &mut Vm, string: RString, suffix: RString) -> Result<bool> {
    compatible_encoding(vm, string, suffix)?;
    Ok(string.as_bytes(vm).ends_with(suffix.as_bytes(vm)) && is_char_boundary(vm, string, string.len() - suffix.len()))
}

#[ruby_method("String", "end_with?")]
pub(crate) fn ends_with_any(vm: &mut Vm, this: RString, suffixes: &[Value]) -> Result<bool> {
    for &suffix in suffixes {
        let suffix = RString::from_value(vm, suffix)?;
        if ends_with(vm, this, suffix)? {
            return Ok(true);
        }
    }
    Ok(false)
}
