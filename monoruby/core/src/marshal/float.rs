//! A dumped Float is text.

use smallvec::SmallVec;

pub type FloatText = SmallVec<[u8; 32]>;

/// The shortest digits that read back as the number, with an exponent in place of any trailing zeros.
pub fn to_text(number: f64) -> FloatText {
    if number.is_nan() {
        return b"nan"[..].into();
    }
    let mut text = FloatText::from_slice(if number.is_sign_negative() { b"-" } else { b"" });
    if number.is_infinite() || number == 0.0 {
        text.extend_from_slice(if number == 0.0 { b"0" } else { b"inf" });
        return text;
    }
    let (digits, point) = shortest_digits(number.abs());
    let is_positional = (-3..=digits.len() as i32).contains(&point);
    let (whole, fraction) = digits.split_at(if is_positional { point.max(0) as usize } else { 1 });
    text.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if !fraction.is_empty() {
        text.push(b'.');
        text.extend((point..0).filter(|_| is_positional).map(|_| b'0'));
        text.extend_from_slice(fraction);
    }
    if !is_positional {
        text.push(b'e');
        text.extend(itoa::Buffer::new().format(point - 1).bytes());
    }
    text
}

/// The significant digits of a positive number, and how far after the start of them its point lies.
fn shortest_digits(number: f64) -> (FloatText, i32) {
    let mut buffer = ryu::Buffer::new();
    let (mantissa, exponent) = crate::numeric::float::split_scientific(buffer.format_finite(number));
    let all = || mantissa.bytes().filter(u8::is_ascii_digit);
    let leading_zeros = all().take_while(|&digit| digit == b'0').count();
    let mut digits: FloatText = all().skip(leading_zeros).collect();
    while digits.last() == Some(&b'0') {
        digits.pop();
    }
    (digits, mantissa.find('.').unwrap_or(mantissa.len()) as i32 + exponent - leading_zeros as i32)
}

/// Text that is no number gives zero, as in CRuby.
pub fn from_text(text: &[u8]) -> f64 {
    let (digits, low_bits) = text.split_at(memchr::memchr(0, text).unwrap_or(text.len()));
    let number: f64 = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()).unwrap_or_default();
    if low_bits.len() > 1 && number.is_normal() { with_low_bits(number, &low_bits[1..]) } else { number }
}

/// Ruby 1.8 wrote what follows the mantissa's first 37 bits as bytes.
fn with_low_bits(number: f64, bytes: &[u8]) -> f64 {
    let low = u16::from_be_bytes([bytes[0], bytes.get(1).copied().unwrap_or(0)]);
    f64::from_bits(number.to_bits() & !0xffff | u64::from(low))
}
