//! Reading and writing a string by byte positions.

use std::ops::Range;

use monoruby_vm::{CodeRange, FromValue, RString, Result, Value, Vm, primitive, ruby_method};
use num_bigint::{BigInt, Sign};

use super::index::{outside_error, replace_bytes};
use crate::collections::range::{counted_span_in, out_of_range, position_in, span_in};
use crate::text::support::{append_bytes, is_char_boundary};

#[ruby_method("String", "bytesize", intrinsic = StringByteSize)]
fn byte_size(_vm: &Vm, this: RString) -> usize {
    this.len()
}

#[primitive(intrinsic = StringByteSize)]
fn string_bytesize(_vm: &Vm, string: RString) -> usize {
    string.len()
}

#[ruby_method("String", "getbyte", intrinsic = StringGetByte)]
fn get_byte(vm: &Vm, this: RString, index: i64) -> Option<i64> {
    this.as_bytes(vm).get(position_in(index, this.len())?).map(|&byte| byte.into())
}

#[primitive(intrinsic = StringGetByte)]
fn string_getbyte(vm: &Vm, string: RString, index: i64) -> Option<i64> {
    get_byte(vm, string, index)
}

/// An Integer modulo 256.
fn low_byte(vm: &Vm, integer: Value) -> Option<u8> {
    integer.as_fixnum().map(|it| it as u8).or_else(|| {
        let number = integer.as_bignum(vm)?;
        let byte = number.iter_u32_digits().next()? as u8;
        Some(if number.sign() == Sign::Minus { byte.wrapping_neg() } else { byte })
    })
}

#[ruby_method("String", "setbyte", intrinsic = StringSetByte)]
fn set_byte(vm: &mut Vm, this: RString, index: i64, value: Value) -> Result<Value> {
    let integer = vm.to_integer(value)?;
    let byte = low_byte(vm, integer).unwrap_or(0);
    let at = position_in(index, this.len()).filter(|&at| at < this.len()).ok_or_else(|| outside_error(vm, index))?;
    vm.check_frozen(this)?;
    let range = this.known_code_range();
    let old = std::mem::replace(&mut this.as_bytes_mut(vm)?[at], byte);
    if range == CodeRange::Ascii && (old | byte).is_ascii() {
        this.set_code_range(range);
    }
    Ok(value)
}

#[ruby_method("String", "byteslice")]
fn byte_slice(vm: &mut Vm, this: RString, index: Value, count: Option<Value>) -> Result<Option<RString>> {
    let span = match (index.as_range(), count) {
        (Some(range), None) => span_in(vm, range, this.len())?,
        (_, Some(count)) => counted_span_in(i64::from_value(vm, index)?, i64::from_value(vm, count)?, this.len()),
        (None, None) => counted_span_in(i64::from_value(vm, index)?, 1, this.len()).filter(|span| span.1 == 1),
    };
    // Converting the ends of a range may have shortened the string.
    let span = span.filter(|span| span.0 <= this.len());
    Ok(span.map(|(start, count)| this.substring(vm, start..this.len().min(start + count))))
}

/// A start and a count, from those two arguments or from one Range.
fn splice_position(vm: &mut Vm, string: RString, arguments: &[Value]) -> Result<(i64, i64)> {
    if let &[start, count] = arguments {
        return Ok((i64::from_value(vm, start)?, i64::from_value(vm, count)?));
    }
    let range = monoruby_vm::Range::from_value(vm, arguments[0])?;
    let (start, count) = span_in(vm, range, string.len())?.ok_or_else(|| out_of_range(vm, range.value()))?;
    Ok((start as i64, count as i64))
}

fn whole_characters(vm: &mut Vm, string: RString, (start, count): (i64, i64)) -> Result<Range<usize>> {
    if count < 0 {
        return Err(vm.index_error(format!("negative length {count}")));
    }
    let (start, count) = counted_span_in(start, count, string.len()).ok_or_else(|| outside_error(vm, start))?;
    match [start, start + count].into_iter().find(|&offset| !is_char_boundary(vm, string, offset)) {
        Some(offset) => Err(vm.index_error(format!("offset {offset} does not land on character boundary"))),
        None => Ok(start..start + count),
    }
}

#[ruby_method("String", "bytesplice")]
fn byte_splice(vm: &mut Vm, this: RString, arguments: &[Value]) -> Result<RString> {
    vm.check_arity(arguments.len(), 2, Some(5))?;
    let position_length = match arguments {
        [_, _] => 1,
        [first, _, _] if !first.is_integer() => 1,
        [_, _, _, _] => return Err(vm.argument_error("wrong number of arguments (given 4, expected 2, 3, or 5)")),
        _ => 2,
    };
    let (target, rest) = arguments.split_at(position_length);
    let target = splice_position(vm, this, target)?;
    let source = RString::from_value(vm, rest[0])?;
    let part = if rest.len() > 1 { Some(splice_position(vm, source, &rest[1..])?) } else { None };
    let target = whole_characters(vm, this, target)?;
    let source = match part {
        Some(part) => whole_characters(vm, source, part).map(|part| source.substring(vm, part))?,
        None => source,
    };
    replace_bytes(vm, this, target, source).map(|()| this)
}

#[ruby_method("String", "append_as_bytes")]
fn append_as_bytes(vm: &mut Vm, this: RString, parts: &[Value]) -> Result<RString> {
    vm.check_frozen(this)?;
    if let Some(&wrong) = parts.iter().find(|part| part.as_string().is_none() && !part.is_integer()) {
        let class = vm.class_name_of(wrong);
        return Err(vm.type_error(format!("wrong argument type {class} (expected String or Integer)")));
    }
    let own_length = this.len();
    for &part in parts {
        if let Some(string) = part.as_string() {
            this.push_part(vm, string, 0..if string == this { own_length } else { string.len() })?;
        } else if let Some(byte) = low_byte(vm, part) {
            append_bytes(vm, this, &[byte], CodeRange::Unknown)?;
        }
    }
    Ok(this)
}

#[ruby_method("String", "sum")]
fn sum(vm: &Vm, this: RString, bits: Option<i64>) -> BigInt {
    let total: u64 = this.as_bytes(vm).iter().map(|&byte| u64::from(byte)).sum();
    match bits.unwrap_or(16) {
        bits @ 1..64 => total & ((1 << bits) - 1),
        _ => total,
    }
    .into()
}
