//! Characters in bytes. Where bytes are invalid, each code unit counts as a character.

use memchr::memmem;
use monoruby_vm::{CodeRange, Encoding, Measure, RString, Raised, Result, Scheme, Vm};
use smallvec::SmallVec;

/// The bytes of one character.
pub type CharBytes = SmallVec<[u8; 8]>;

/// The width of the first character, which is 0 only if there are no bytes.
#[inline]
pub fn char_width(encoding: Encoding, bytes: &[u8]) -> usize {
    match encoding.measure(bytes) {
        Measure::Valid(width) => width,
        _ => encoding.unit_width().min(bytes.len()),
    }
}

pub fn characters(encoding: Encoding, mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    std::iter::from_fn(move || bytes.split_off(..char_width(encoding, bytes)).filter(|it| !it.is_empty()))
}

/// Whether positions in characters and in bytes are the same.
#[inline]
pub fn has_byte_chars(string: RString) -> bool {
    string.known_code_range() == CodeRange::Ascii || string.encoding().is_single_byte() || string.is_ascii()
}

#[inline]
pub fn is_valid_utf8(string: RString) -> bool {
    string.encoding().scheme() == Scheme::Utf8 && string.code_range() != CodeRange::Broken
}

/// Programs such as the parser gem convert to it so that indexing takes constant time.
#[inline]
fn is_utf32(string: RString) -> bool {
    string.encoding().unit_width() == 4
}

#[inline]
fn starts_utf8_char(byte: u8) -> bool {
    byte as i8 >= -0x40
}

/// The sums are kept in bytes so that the loop becomes vector code.
fn count_utf8_chars(bytes: &[u8]) -> usize {
    let count = |chunk: &[u8]| chunk.iter().fold(0, |sum: u8, &byte| sum.wrapping_add(starts_utf8_char(byte).into()));
    bytes.chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}

#[inline]
pub fn char_count(vm: &Vm, string: RString) -> usize {
    byte_to_char(vm, string, string.len())
}

/// The number of characters that start before this byte offset.
#[inline]
pub fn byte_to_char(vm: &Vm, string: RString, offset: usize) -> usize {
    let bytes = &string.as_bytes(vm)[..offset.min(string.len())];
    if has_byte_chars(string) {
        bytes.len()
    } else if is_valid_utf8(string) {
        count_utf8_chars(bytes)
    } else if is_utf32(string) {
        bytes.len().div_ceil(4)
    } else {
        characters(string.encoding(), bytes).count()
    }
}

/// The byte offset after this many characters, or `None` if there are fewer.
#[inline]
pub fn char_to_byte(vm: &Vm, string: RString, count: usize) -> Option<usize> {
    skip_chars(vm, string, 0, count)
}

/// The byte offset that lies `count` characters past the boundary `offset`, or `None` if there are fewer.
#[inline]
pub fn skip_chars(vm: &Vm, string: RString, offset: usize, count: usize) -> Option<usize> {
    let bytes = string.as_bytes(vm);
    if count > bytes.len() - offset {
        return None;
    }
    if has_byte_chars(string) { Some(offset + count) } else { skip_wide_chars(string, bytes, offset, count) }
}

fn skip_wide_chars(string: RString, bytes: &[u8], mut offset: usize, mut count: usize) -> Option<usize> {
    if is_valid_utf8(string) {
        // No character is shorter than a byte, so a leap of `count` bytes cannot overshoot.
        while count > 8 {
            let leap = bytes.get(offset..offset + count)?;
            offset += count;
            count -= count_utf8_chars(leap);
        }
        let mut starts = (offset..=bytes.len()).filter(|&at| bytes.get(at).is_none_or(|&it| starts_utf8_char(it)));
        return starts.nth(count);
    }
    if is_utf32(string) {
        return (count <= (bytes.len() - offset).div_ceil(4)).then(|| bytes.len().min(offset + count * 4));
    }
    let mut characters = characters(string.encoding(), &bytes[offset..]);
    (0..count).try_fold(offset, |offset, _| Some(offset + characters.next()?.len()))
}

/// Where the character that holds the byte at `offset` starts. The end of the bytes is its own start.
#[inline]
pub fn char_start(encoding: Encoding, bytes: &[u8], offset: usize) -> usize {
    let Some(&byte) = bytes.get(offset) else { return offset };
    if (encoding == Encoding::UTF_8 && starts_utf8_char(byte)) || encoding.is_single_byte() {
        return offset;
    }
    find_char_start(encoding, bytes, offset)
}

fn find_char_start(encoding: Encoding, bytes: &[u8], offset: usize) -> usize {
    // Step back to a place that cannot be inside a character, or is harmless if it is, and read forwards from there.
    let mut at = match encoding.scheme() {
        Scheme::Utf8 => offset.saturating_sub(3),
        _ if encoding.unit_width() > 1 => (offset - offset % encoding.unit_width()).saturating_sub(4),
        Scheme::EucJp | Scheme::EucKr => bytes[..offset].iter().rposition(u8::is_ascii).unwrap_or(0),
        _ => bytes[..offset].iter().rposition(|&byte| byte < b'0').unwrap_or(0),
    };
    loop {
        let next = at + char_width(encoding, &bytes[at..]);
        if next > offset {
            return at;
        }
        at = next;
    }
}

#[inline]
pub fn is_char_boundary(vm: &Vm, string: RString, offset: usize) -> bool {
    string.known_code_range() == CodeRange::Ascii
        || char_start(string.encoding(), string.as_bytes(vm), offset) == offset
}

/// Whether the bytes of `prefix` start the string, and end where a character does.
#[inline]
pub fn has_prefix(vm: &Vm, string: RString, prefix: RString) -> bool {
    let (bytes, wanted) = (string.as_bytes(vm), prefix.as_bytes(vm));
    wanted.first().is_none_or(|first| bytes.first() == Some(first))
        && (wanted.len() <= 1 || bytes.starts_with(wanted))
        && is_char_boundary(vm, string, wanted.len())
}

/// Setting up a substring search costs more than most searches do, so a few guesses by the first byte come first.
#[inline]
fn find_slice(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    const GUESSES: usize = 4;
    let Some((&first, others)) = needle.split_first() else { return Some(0) };
    let mut from = 0;
    for _ in 0..GUESSES {
        from += memchr::memchr(first, &haystack[from..])? + 1;
        if others.is_empty() || haystack[from..].starts_with(others) {
            return Some(from - 1);
        }
    }
    Some(from + memmem::find(&haystack[from..], needle)?)
}

/// The length of the run of ASCII that starts the bytes.
#[inline]
pub fn ascii_length(bytes: &[u8]) -> usize {
    let whole =
        8 * bytes.as_chunks().0.iter().take_while(|&&it| u64::from_ne_bytes(it) & 0x8080_8080_8080_8080 == 0).count();
    whole + bytes[whole..].iter().take_while(|byte| byte.is_ascii()).count()
}

/// The first offset from `from` where `needle` starts a character.
#[inline]
pub fn find_bytes(vm: &Vm, string: RString, needle: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let rest = string.as_bytes(vm).get(from..)?;
        let at = from + find_slice(rest, needle)?;
        if is_char_boundary(vm, string, at) {
            return Some(at);
        }
        from = at + 1;
    }
}

/// The code and width of the first character, if it is valid.
#[inline]
pub fn decode_char(encoding: Encoding, bytes: &[u8]) -> Option<(u32, usize)> {
    let Measure::Valid(width) = encoding.measure(bytes) else { return None };
    let payload = |byte: u8, bits: u8| u32::from(byte & ((1 << bits) - 1));
    let code = match (encoding, &bytes[..width]) {
        (_, &[only]) => only.into(),
        (Encoding::UTF_8, &[a, b]) => payload(a, 5) << 6 | payload(b, 6),
        (Encoding::UTF_8, &[a, b, c]) => payload(a, 4) << 12 | payload(b, 6) << 6 | payload(c, 6),
        (Encoding::UTF_16LE, &[low, high]) | (Encoding::UTF_16BE, &[high, low]) => {
            u16::from_be_bytes([high, low]).into()
        }
        (_, &[high, low]) if !matches!(encoding.scheme(), Scheme::Utf8 | Scheme::Cesu8) => {
            u16::from_be_bytes([high, low]).into()
        }
        (_, bytes) => code_of(encoding, bytes),
    };
    Some((code, width))
}

fn code_of(encoding: Encoding, bytes: &[u8]) -> u32 {
    let width = bytes.len();
    let big_endian = |bytes: &[u8]| bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
    let utf8 = |bytes: &[u8]| {
        let lead = u32::from(bytes[0] & (0x7f >> bytes.len()));
        bytes[1..].iter().fold(lead, |code, &byte| code << 6 | u32::from(byte & 0x3f))
    };
    let surrogates = |high: u32, low: u32| 0x10000 + ((high & 0x3ff) << 10 | low & 0x3ff);
    match (encoding.scheme(), bytes) {
        (Scheme::Cesu8, _) if width == 6 => surrogates(utf8(&bytes[..3]), utf8(&bytes[3..])),
        (Scheme::Utf8 | Scheme::Cesu8, _) => utf8(bytes),
        (Scheme::Utf16Big, &[a, b, c, d]) | (Scheme::Utf16Little, &[b, a, d, c]) => {
            surrogates(big_endian(&[a, b]), big_endian(&[c, d]))
        }
        (Scheme::Utf16Little | Scheme::Utf32Little, _) => big_endian(bytes).swap_bytes() >> (32 - 8 * width),
        _ => big_endian(bytes),
    }
}

/// The bytes of the character with this code, if the encoding has one.
pub fn encode_char(encoding: Encoding, code: u32) -> Option<CharBytes> {
    if (code < 0x80 && encoding.unit_width() == 1) || (code < 0x100 && encoding == Encoding::BINARY) {
        return Some(CharBytes::from_buf_and_len([code as u8; 8], 1));
    }
    let units = || char::from_u32(code).map(|it| SmallVec::<[u16; 2]>::from_slice(it.encode_utf16(&mut [0; 2])));
    let bytes: CharBytes = match encoding.scheme() {
        Scheme::Cesu8 if code > 0xffff => {
            let triple = |unit: u16| [0xed, 0x80 | (unit >> 6) as u8 & 0x3f, 0x80 | unit as u8 & 0x3f];
            units()?.into_iter().flat_map(triple).collect()
        }
        Scheme::Utf8 | Scheme::Cesu8 => return Some(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes().into()),
        Scheme::Utf16Big => units()?.into_iter().flat_map(u16::to_be_bytes).collect(),
        Scheme::Utf16Little => units()?.into_iter().flat_map(u16::to_le_bytes).collect(),
        Scheme::Utf32Big => code.to_be_bytes()[..].into(),
        Scheme::Utf32Little => code.to_le_bytes()[..].into(),
        _ => code.to_be_bytes()[(code.leading_zeros() as usize / 8).min(3)..].into(),
    };
    (encoding.measure(&bytes) == Measure::Valid(bytes.len())).then_some(bytes)
}

/// As [`encode_char`], with the RangeError of `Integer#chr`.
pub fn encode_char_or_raise(vm: &mut Vm, encoding: Encoding, code: i64) -> Result<CharBytes> {
    let limit = match encoding.scheme() {
        _ if encoding.is_single_byte() => 0xff,
        Scheme::Utf8 => u32::from(char::MAX).into(),
        _ => u32::MAX.into(),
    };
    if !(0..=limit).contains(&code) {
        return Err(vm.range_error(format!("{code} out of char range")));
    }
    encode_char(encoding, code as u32)
        .ok_or_else(|| vm.range_error(format!("invalid codepoint 0x{code:X} in {encoding}")))
}

#[cold]
pub fn invalid_bytes_error(vm: &mut Vm, encoding: Encoding) -> Raised {
    vm.argument_error(format!("invalid byte sequence in {}", encoding.name()))
}
