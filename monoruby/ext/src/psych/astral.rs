//! libyaml writes a character beyond U+FFFF as `\U0001F600`, and the port writes it as it is.
//!
//! To get libyaml's bytes, each such character goes to the port with padding behind it, and comes out replaced by its
//! escape. The padding forces double quotes and takes the escape's other nine columns, so lines fold in the same places.

use std::borrow::Cow;
use std::io::Write;

/// Written as `\x01\x01-`.
const PADDING: &str = "\x01\x01-";
const WRITTEN_LENGTH: usize = 4 + 9;

fn starts_astral(byte: &u8) -> bool {
    *byte >= 0xf0
}

pub fn pad(text: &str) -> Cow<'_, str> {
    if !text.as_bytes().iter().any(starts_astral) {
        return text.into();
    }
    let is_astral = |character: char| character > '\u{ffff}';
    text.split_inclusive(is_astral)
        .flat_map(|part| [part, if part.ends_with(is_astral) { PADDING } else { "" }])
        .collect()
}

/// Takes the port's output, less a last character whose padding is yet to come.
pub fn take_escaped(written: &mut Vec<u8>) -> Vec<u8> {
    let (mut escaped, mut rest) = (Vec::with_capacity(written.len()), &written[..]);
    loop {
        let (plain, astral) = rest.split_at(rest.iter().position(starts_astral).unwrap_or(rest.len()));
        escaped.extend_from_slice(plain);
        let Some((padded, after)) = astral.split_at_checked(WRITTEN_LENGTH) else {
            *written = astral.to_vec();
            return escaped;
        };
        let character = String::from_utf8_lossy(padded).chars().next().unwrap_or_default();
        write!(escaped, "\\U{:08X}", u32::from(character)).expect("a Vec takes any bytes");
        rest = after;
    }
}
