//! The text being generated, and how strings and numbers are spelled in it.

use monoruby_core::numeric::float::to_text;

use crate::json::plain_prefix;

#[derive(Default)]
pub(super) struct Output {
    pub bytes: Vec<u8>,
    /// Set when memory has run out, so that each write need not be checked.
    pub is_full: bool,
}

impl Output {
    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        if self.bytes.capacity() - self.bytes.len() >= text.len() || self.grow(text.len()) {
            self.bytes.extend_from_slice(text);
        }
    }

    #[cold]
    fn grow(&mut self, extra: usize) -> bool {
        self.is_full |= self.bytes.try_reserve(extra.max(512)).is_err();
        !self.is_full
    }

    #[inline]
    pub fn push_integer(&mut self, number: i64) {
        self.push(itoa::Buffer::new().format(number).as_bytes());
    }

    /// As `Float#to_s`, but positional down to 1e-9, and with no `.0` before an exponent.
    pub fn push_float(&mut self, number: f64) {
        match number.abs() {
            0.0 | 1e-4..1e15 => self.push(ryu::Buffer::new().format_finite(number).as_bytes()),
            1e-9..1e-4 => self.push(number.to_string().as_bytes()),
            _ => self.push(to_text(number).replace(".0e", "e").as_bytes()),
        }
    }

    /// `text` is valid UTF-8.
    #[inline]
    pub fn push_string(&mut self, mut text: &[u8], ascii_only: bool, script_safe: bool) {
        self.push(b"\"");
        loop {
            let (plain, rest) = text.split_at(plain_prefix(text).0);
            if ascii_only || script_safe {
                self.push_cautiously(plain, ascii_only, script_safe);
            } else {
                self.push(plain);
            }
            let [byte, rest @ ..] = rest else { break };
            self.push_escape(*byte);
            text = rest;
        }
        self.push(b"\"");
    }

    fn push_escape(&mut self, byte: u8) {
        let letter = match byte {
            b'"' | b'\\' | b'/' => byte,
            b'\n' => b'n',
            b'\r' => b'r',
            b'\t' => b't',
            b'\x08' => b'b',
            b'\x0c' => b'f',
            _ => return self.push_code_unit(byte.into()),
        };
        self.push(&[b'\\', letter]);
    }

    fn push_code_unit(&mut self, unit: u16) {
        let digit = |shift: u16| b"0123456789abcdef"[usize::from(unit >> shift & 15)];
        self.push(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
    }

    fn push_cautiously(&mut self, plain: &[u8], ascii_only: bool, script_safe: bool) {
        let is_escaped = |character| match character {
            '/' => script_safe,
            '\u{2028}' | '\u{2029}' => true,
            _ => ascii_only && !char::is_ascii(&character),
        };
        for piece in str::from_utf8(plain).unwrap_or_default().split_inclusive(is_escaped) {
            let last = piece.chars().next_back().filter(|&last| is_escaped(last));
            self.push(&piece.as_bytes()[..piece.len() - last.map_or(0, char::len_utf8)]);
            match last {
                Some('/') => self.push_escape(b'/'),
                Some(last) => last.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.push_code_unit(unit)),
                None => {}
            }
        }
    }
}
