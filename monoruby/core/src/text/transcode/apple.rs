//! UTF8-MAC: UTF-8 with its characters decomposed, as in the names of files on macOS.

use unicode_normalization::char::{compose, decompose_canonical};

/// Apple leaves these whole, so that they survive a round trip through its older encodings.
fn stays_whole(character: char) -> bool {
    matches!(character, '\u{2000}'..='\u{2fff}' | '\u{f900}'..='\u{faff}' | '\u{10000}'..)
}

pub(super) fn write_decomposed(character: char, output: &mut Vec<u8>) {
    let mut write = |part: char| output.extend(part.encode_utf8(&mut [0; 4]).bytes());
    if stays_whole(character) { write(character) } else { decompose_canonical(character, write) }
}

/// `base` with the marks at the start of `rest` that it combines with, and their length.
pub(super) fn read_marks(mut base: char, rest: &[u8]) -> (char, usize) {
    const LONGEST_MARKS: usize = 12;
    let text = rest[..rest.len().min(LONGEST_MARKS)].utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let mut length = 0;
    for mark in text.chars() {
        let Some(combined) = compose(base, mark).filter(|&it| !stays_whole(it)) else { break };
        (base, length) = (combined, length + mark.len_utf8());
    }
    (base, length)
}
