//! Reading and writing the characters of one encoding, with whatever state that takes.

use monoruby_vm::{Encoding, Measure};

use super::recent::{Direction, recall};
use super::{Charset, apple};
use crate::text::string::invalid_length;
use crate::text::support::{characters, decode_char};

#[derive(Clone, Copy)]
enum Framing {
    None,
    /// UTF-16 and UTF-32, which start with a mark that says which end comes first.
    ByteOrderMark {
        passed: bool,
        little_endian: Encoding,
    },
    /// UTF8-MAC, where one character is a base and its marks.
    Decomposed,
    /// ISO-2022-JP: EUC-JP without its high bits, and escapes to switch between ASCII and kanji.
    Escapes {
        in_kanji: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Codec {
    /// The encoding of the characters inside the framing.
    pub inner: Encoding,
    charset: Charset,
    framing: Framing,
}

pub(super) enum Read {
    Character(char),
    /// The bytes only changed the state.
    Shift,
    Undefined,
    /// This many more bytes were looked at to tell.
    Invalid {
        looked_ahead: usize,
    },
    Incomplete,
}

const BYTE_ORDER_MARK: char = '\u{feff}';

impl Codec {
    pub fn of(encoding: Encoding) -> Option<Codec> {
        let marked = |little_endian| Framing::ByteOrderMark { passed: false, little_endian };
        let (inner, framing) = match encoding {
            Encoding::UTF_16 => (Encoding::UTF_16BE, marked(Encoding::UTF_16LE)),
            Encoding::UTF_32 => (Encoding::UTF_32BE, marked(Encoding::UTF_32LE)),
            _ if encoding.name() == "ISO-2022-JP" => (Encoding::EUC_JP, Framing::Escapes { in_kanji: false }),
            _ if encoding.name() == "UTF8-MAC" => (Encoding::UTF_8, Framing::Decomposed),
            _ => (encoding, Framing::None),
        };
        Some(Codec { inner, charset: Charset::of(inner)?, framing })
    }

    /// Reads each byte as a character of its own, so that any text can pass through unchanged.
    pub fn transparent(encoding: Encoding) -> Codec {
        let charset = Charset::Unicode { encoding: Encoding::BINARY, limit: '\u{ff}' };
        Codec {
            inner: if encoding.is_single_byte() { encoding } else { Encoding::BINARY },
            charset,
            framing: Framing::None,
        }
    }

    /// Whether ASCII stands for itself wherever a character starts.
    pub fn passes_ascii(&self) -> bool {
        matches!(self.framing, Framing::None) && self.inner.is_ascii_compatible()
    }

    /// The first character and its length, where it is plain to see.
    #[inline]
    pub fn peek(&self, bytes: &[u8]) -> Option<(char, usize)> {
        let (code, width) = decode_char(self.inner, bytes).filter(|_| matches!(self.framing, Framing::None))?;
        let unicode = match self.charset {
            Charset::Unicode { limit, .. } => Some(code).filter(|&code| code <= limit.into()),
            table => recall(self.inner, Direction::Decode, code, || table.decode(&bytes[..width]).map(u32::from)),
        };
        Some((char::from_u32(unicode?)?, width))
    }

    /// What comes first in `bytes`, and its length.
    pub fn read(&mut self, bytes: &[u8]) -> (Read, usize) {
        match self.framing {
            Framing::ByteOrderMark { passed: false, little_endian } => self.read_mark(bytes, little_endian),
            Framing::Escapes { in_kanji } => self.read_escaped(bytes, in_kanji),
            Framing::Decomposed => match self.read_plain(bytes) {
                (Read::Character(base), length) => {
                    let (character, marks) = apple::read_marks(base, &bytes[length..]);
                    (Read::Character(character), length + marks)
                }
                fault => fault,
            },
            _ => self.read_plain(bytes),
        }
    }

    fn read_plain(&self, bytes: &[u8]) -> (Read, usize) {
        match self.inner.measure(bytes) {
            Measure::Valid(width) => {
                (self.charset.decode(&bytes[..width]).map_or(Read::Undefined, Read::Character), width)
            }
            Measure::Incomplete => (Read::Incomplete, bytes.len()),
            Measure::Invalid(fitting) => {
                let (length, unit) = (invalid_length(self.inner, bytes), self.inner.unit_width());
                (Read::Invalid { looked_ahead: if fitting < unit { 0 } else { fitting + 1 - length } }, length)
            }
        }
    }

    fn read_mark(&mut self, bytes: &[u8], little_endian: Encoding) -> (Read, usize) {
        let Some(unit) = bytes.get(..self.inner.unit_width()) else { return (Read::Incomplete, bytes.len()) };
        let is_mark = |&order: &Encoding| decode_char(order, unit).is_some_and(|it| it.0 == BYTE_ORDER_MARK.into());
        let Some(order) = [self.inner, little_endian].into_iter().find(is_mark).and_then(Codec::of) else {
            return (Read::Invalid { looked_ahead: 0 }, unit.len());
        };
        *self = order;
        (Read::Shift, unit.len())
    }

    fn read_escaped(&mut self, bytes: &[u8], in_kanji: bool) -> (Read, usize) {
        match *bytes {
            [0x1b, b'$', b'@' | b'B', ..] | [0x1b, b'(', b'B' | b'J', ..] => {
                self.framing = Framing::Escapes { in_kanji: bytes[1] == b'$' };
                (Read::Shift, 3)
            }
            [] | [0x1b] | [0x1b, b'$' | b'('] => (Read::Incomplete, bytes.len()),
            [0x1b, b'$' | b'(', ..] => (Read::Invalid { looked_ahead: 1 }, 2),
            [0x1b, ..] => (Read::Invalid { looked_ahead: 1 }, 1),
            [byte @ 0..=0x7f, ..] if !in_kanji => (Read::Character(byte.into()), 1),
            [0x21..=0x7e] => (Read::Incomplete, 1),
            [row @ 0x21..=0x7e, cell @ 0x21..=0x7e, ..] => self.read_plain(&[row | 0x80, cell | 0x80]),
            _ => (Read::Invalid { looked_ahead: 0 }, 1),
        }
    }

    /// Says whether the encoding has the character.
    #[inline(always)]
    pub fn write(&mut self, character: char, output: &mut Vec<u8>) -> bool {
        match (self.framing, self.inner, u16::try_from(character)) {
            (Framing::None, Encoding::UTF_16LE, Ok(unit)) => output.extend(unit.to_le_bytes()),
            (Framing::None, Encoding::UTF_16BE, Ok(unit)) => output.extend(unit.to_be_bytes()),
            _ if character.is_ascii() && self.passes_ascii() => output.push(character as u8),
            (Framing::None, Encoding::UTF_8, _) => {
                // A copy of a fixed length needs no call or loop.
                let mut bytes = [0; 4];
                let end = output.len() + character.encode_utf8(&mut bytes).len();
                output.extend_from_slice(&bytes);
                output.truncate(end);
            }
            _ => return self.write_by_charset(character, output),
        }
        true
    }

    fn write_by_charset(&mut self, character: char, output: &mut Vec<u8>) -> bool {
        if matches!(self.framing, Framing::Decomposed) {
            apple::write_decomposed(character, output);
            return true;
        }
        if matches!(self.framing, Framing::None) && !matches!(self.charset, Charset::Unicode { .. }) {
            let look_up = || Some(decode_char(self.inner, &self.charset.encode(character)?)?.0);
            let Some(code) = recall(self.inner, Direction::Encode, character.into(), look_up) else { return false };
            output.extend(code.to_be_bytes().into_iter().skip(code.leading_zeros() as usize / 8));
            return true;
        }
        let can_frame = |bytes: &[u8]| !matches!((self.framing, bytes), (Framing::Escapes { .. }, [0x8e | 0x8f, ..]));
        let Some(bytes) = self.charset.encode(character).filter(|it| can_frame(it)) else { return false };
        self.write_encoded(&bytes, output);
        true
    }

    /// Writes text that is in the inner encoding.
    pub fn write_encoded(&mut self, bytes: &[u8], output: &mut Vec<u8>) {
        match self.framing {
            Framing::None | Framing::Decomposed | Framing::ByteOrderMark { passed: true, .. } => {
                output.extend_from_slice(bytes)
            }
            Framing::ByteOrderMark { little_endian, .. } => {
                self.framing = Framing::ByteOrderMark { passed: true, little_endian };
                self.write(BYTE_ORDER_MARK, output);
                output.extend_from_slice(bytes);
            }
            Framing::Escapes { .. } => {
                for character in characters(self.inner, bytes) {
                    self.shift(character.len() > 1, output);
                    output.extend(character.iter().map(|byte| byte & 0x7f));
                }
            }
        }
    }

    fn shift(&mut self, to_kanji: bool, output: &mut Vec<u8>) {
        if let Framing::Escapes { in_kanji } = &mut self.framing
            && std::mem::replace(in_kanji, to_kanji) != to_kanji
        {
            output.extend(if to_kanji { b"\x1b$B" } else { b"\x1b(B" });
        }
    }

    /// Returns to the initial state.
    pub fn finish(&mut self, output: &mut Vec<u8>) {
        self.shift(false, output);
    }
}
