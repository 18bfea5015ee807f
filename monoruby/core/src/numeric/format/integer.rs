//! `%d`, `%b`, `%o` and `%x`.

use monoruby_vm::{RString, Result, Value, Vm};
use num_bigint::BigInt;
use num_traits::One;

use super::layout::{Numeral, Style};
use crate::numeric::conversion::to_integer;
use crate::numeric::integer::small_digits;

/// The digits of a negative number, starting with one copy of the digit that repeats on their left.
fn twos_complement(number: &BigInt, radix: u32) -> String {
    let digit_bits = u64::from(radix.ilog2());
    let width = (number.bits().div_ceil(digit_bits) + 1) * digit_bits;
    let mut digits = ((BigInt::one() << width) + number).to_str_radix(radix);
    let repeats = digits.bytes().take_while(|&digit| digit == digits.as_bytes()[0]).count();
    digits.split_off(repeats - 1)
}

pub fn write(vm: &mut Vm, out: RString, style: Style, conversion: u8, value: Value) -> Result<()> {
    let number = to_integer(vm, value)?;
    let (radix, prefix) = match conversion {
        b'b' => (2, "0b"),
        b'B' => (2, "0B"),
        b'o' => (8, "0"),
        b'x' => (16, "0x"),
        b'X' => (16, "0X"),
        _ => (10, ""),
    };
    let is_complement = number.is_negative(vm) && radix != 10 && !style.plus && !style.space;
    let (mut decimal, mut buffer, mut spelled) = (itoa::Buffer::new(), [0; _], String::new());
    let digits = match number.small() {
        Some(small) if radix == 10 => decimal.format(small.unsigned_abs()),
        Some(small @ 0..) if conversion != b'X' => small_digits(small, radix, &mut buffer),
        _ => {
            let big = number.big(vm);
            spelled += &if is_complement { twos_complement(&big, radix) } else { big.magnitude().to_str_radix(radix) };
            if conversion == b'X' {
                spelled.make_ascii_uppercase();
            }
            &spelled
        }
    };
    let is_zero = digits == "0";
    let leading_digits = style.precision.unwrap_or(0).saturating_sub(digits.len() + if is_complement { 2 } else { 0 });
    // Octal's prefix only makes sure that the first digit is a zero.
    let has_prefix = style.alternate && !is_zero && !(radix == 8 && (is_complement || leading_digits > 0));
    let hides_zero = is_zero && style.precision == Some(0) && !(style.alternate && radix == 8);
    let numeral = Numeral {
        is_negative: number.is_negative(vm) && !is_complement,
        prefix: if has_prefix { prefix } else { "" },
        endless_digit: digits.bytes().next().filter(|_| is_complement),
        leading_digits,
        digits: if hides_zero { "" } else { digits },
        ..Numeral::default()
    };
    Style { zero: style.zero && style.precision.is_none(), ..style }.write_numeral(vm, out, numeral)
}
