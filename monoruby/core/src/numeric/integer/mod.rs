//! Integer: predicates, conversions and digits.

pub(super) mod arithmetic;
pub(super) mod bits;
pub(super) mod decimal;
pub(super) mod gcd;
mod modular;
mod words;

use monoruby_vm::{Array, Conversion, Encoding, RString, Result, Value, Vm, ruby_method};
use num_integer::Integer;
use num_traits::Zero;

use super::domain_error;
use super::number::{CInt, Int};
use crate::text::support::{ascii_string, default_internal, encode_char_or_raise, to_encoding};

#[ruby_method("Integer", "zero?", intrinsic = IsZero)]
fn is_zero(_vm: &Vm, this: Int) -> bool {
    this == Int::ZERO
}

#[ruby_method("Integer", "even?", intrinsic = IntegerIsEven)]
fn is_even(vm: &Vm, this: Int) -> bool {
    !this.is_odd(vm)
}

#[ruby_method("Integer", "odd?", intrinsic = IntegerIsOdd)]
fn is_odd(vm: &Vm, this: Int) -> bool {
    this.is_odd(vm)
}

#[ruby_method("Integer", "to_i", "to_int", intrinsic = ToInteger)]
#[ruby_method("Integer", "ord", "numerator", intrinsic = Itself)]
fn to_i(_vm: &Vm, this: Value) -> Value {
    this
}

#[ruby_method("Integer", "to_f", intrinsic = ToFloat)]
fn to_f(vm: &Vm, this: Int) -> f64 {
    this.to_f64(vm)
}

#[ruby_method("Integer", "try_convert", singleton)]
fn try_convert(vm: &mut Vm, _class: Value, value: Value) -> Result<Option<Value>> {
    vm.try_convert(value, Conversion::TO_INT)
}

#[ruby_method("Integer", "size")]
fn size(vm: &Vm, this: Int) -> usize {
    this.bits(vm).div_ceil(8).max(8) as usize
}

pub(super) fn check_radix(vm: &mut Vm, radix: i32) -> Result<u32> {
    if (2..=36).contains(&radix) { Ok(radix as u32) } else { Err(vm.argument_error(format!("invalid radix {radix}"))) }
}

/// Writes the sign and digits at the end of the buffer.
pub(super) fn small_digits(number: i64, radix: u32, buffer: &mut [u8; 65]) -> &str {
    let (mut rest, mut start, radix) = (number.unsigned_abs(), buffer.len(), u64::from(radix));
    while rest > 0 || start == buffer.len() {
        let higher = if radix.is_power_of_two() { rest >> radix.ilog2() } else { rest / radix };
        start -= 1;
        buffer[start] = b"0123456789abcdefghijklmnopqrstuvwxyz"[(rest - higher * radix) as usize];
        rest = higher;
    }
    if number < 0 {
        start -= 1;
        buffer[start] = b'-';
    }
    str::from_utf8(&buffer[start..]).unwrap_or_default()
}

#[ruby_method("Integer", "to_s", "inspect")]
fn to_s(vm: &mut Vm, this: Int, radix: Option<CInt>) -> Result<RString> {
    let radix = check_radix(vm, radix.map_or(10, |radix| radix.0))?;
    match (this.small(), this.signed(), radix) {
        (Some(small), _, 10) => ascii_string(vm, itoa::Buffer::new().format(small)),
        (Some(small), ..) => ascii_string(vm, small_digits(small, radix, &mut [0; _])),
        (_, Some(wide), 10) => ascii_string(vm, itoa::Buffer::new().format(wide)),
        (.., 10) => {
            let digits = decimal::decimal_text(this.big(vm).magnitude());
            ascii_string(vm, &if this.is_negative(vm) { format!("-{digits}") } else { digits })
        }
        _ => ascii_string(vm, &this.big(vm).to_str_radix(radix)),
    }
}

#[ruby_method("Integer", "chr")]
fn chr(vm: &mut Vm, this: Int, encoding: Option<Value>) -> Result<RString> {
    let code = this.small().ok_or_else(|| vm.range_error("bignum out of char range"))?;
    let encoding = match (encoding, code) {
        (Some(encoding), _) => to_encoding(vm, encoding)?,
        (None, 0..=127) => Encoding::US_ASCII,
        (None, 256..) => default_internal(vm).unwrap_or(Encoding::BINARY),
        (None, _) => Encoding::BINARY,
    };
    let bytes = encode_char_or_raise(vm, encoding, code)?;
    RString::from_bytes(vm, &bytes, encoding)
}

#[ruby_method("Integer", "digits")]
fn digits(vm: &mut Vm, this: Int, radix: Option<Int>) -> Result<Array> {
    let radix = radix.unwrap_or_else(|| Int::new(vm, 10));
    let saturated = radix.saturated(vm);
    match saturated {
        ..0 => return Err(vm.argument_error("negative radix")),
        0 | 1 => return Err(vm.argument_error(format!("invalid radix {saturated}"))),
        _ if this.is_negative(vm) => return Err(domain_error(vm, "out of domain")),
        _ => {}
    }
    let digits = Array::new(vm);
    if let Some(mut rest) = this.small() {
        while rest != 0 || digits.is_empty() {
            digits.push(vm, Value::fixnum(rest % saturated))?;
            rest /= saturated;
        }
    } else if saturated <= 256 {
        for digit in this.big(vm).magnitude().to_radix_le(saturated as u32) {
            digits.push(vm, Value::fixnum(digit.into()))?;
        }
    } else {
        let (mut rest, radix) = (this.big(vm).into_owned(), radix.big(vm).into_owned());
        while !rest.is_zero() {
            let digit;
            (rest, digit) = rest.div_rem(&radix);
            let digit = vm.big_integer(digit);
            digits.push(vm, digit)?;
            vm.poll()?;
        }
    }
    Ok(digits)
}
