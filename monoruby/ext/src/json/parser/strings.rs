//! Reading strings and keys.

use std::ops::Range;

use monoruby_vm::{CodeRange, Encoding, RString, Result, Symbol, Value, Vm, sym};

use super::reader::{KEY_CACHE_SIZE, Reader};
use crate::json::plain_prefix;

impl Reader {
    /// A substring would keep the whole document alive.
    #[inline]
    pub fn copy(&self, vm: &mut Vm, range: Range<usize>, is_ascii: bool) -> Result<RString> {
        let string = RString::with_capacity(vm, range.len(), Encoding::UTF_8)?;
        string.push_part(vm, self.source, range)?;
        string.set_code_range(if is_ascii { CodeRange::Ascii } else { CodeRange::Unknown });
        Ok(string)
    }

    /// If the string that opens here has no escapes, passes it. Gives its contents and whether they are ASCII.
    #[inline(always)]
    fn plain_string(&mut self, vm: &Vm) -> Option<(Range<usize>, bool)> {
        let inside = &self.rest(vm)[1..];
        let (length, is_ascii) = plain_prefix(inside);
        (inside.get(length) == Some(&b'"')).then(|| {
            self.at += length + 2;
            (self.at - 1 - length..self.at - 1, is_ascii)
        })
    }

    #[inline]
    pub fn string(&mut self, vm: &mut Vm) -> Result<RString> {
        match self.plain_string(vm) {
            Some((range, is_ascii)) => self.copy(vm, range, is_ascii),
            None => self.escaped_string(vm),
        }
    }

    #[inline]
    pub fn key(&mut self, vm: &mut Vm) -> Result<Value> {
        let Some((range, is_ascii)) = self.plain_string(vm) else {
            let text = self.escaped_string(vm)?;
            return self.new_key(vm, text);
        };
        let text = &self.source.as_bytes(vm)[range.clone()];
        let slot = vm.hash_bytes(text) as usize % KEY_CACHE_SIZE;
        let known = self.keys[slot];
        if known.as_string().map(|it| it.as_bytes(vm)).or_else(|| known.as_symbol().map(Symbol::bytes)) != Some(text) {
            let text = self.copy(vm, range, is_ascii)?;
            self.keys[slot] = self.new_key(vm, text)?;
        }
        Ok(self.keys[slot])
    }

    fn new_key(&self, vm: &mut Vm, text: RString) -> Result<Value> {
        match self.config.symbolize_names {
            false => Ok(text.value().freeze()),
            true if text.code_range() == CodeRange::Broken => vm.send(text.value(), sym!("to_sym"), &[]),
            true => Ok(text.to_symbol().into()),
        }
    }

    /// Where the string that opens here closes.
    fn closing_quote(&mut self, vm: &mut Vm) -> Result<usize> {
        self.at += 1;
        loop {
            self.at += plain_prefix(self.rest(vm)).0;
            self.at += match self.rest(vm) {
                [b'"', ..] => return Ok(self.at),
                [b'\\', ..] => 2,
                [] => return Err(self.error(vm, "unexpected end of input, expected closing \"")),
                _ if self.config.allow_control_characters => 1,
                _ => return Err(self.error(vm, "invalid ASCII control character in string: %s")),
            };
        }
    }

    fn escaped_string(&mut self, vm: &mut Vm) -> Result<RString> {
        let start = self.at + 1;
        let end = self.closing_quote(vm)?;
        let string = RString::with_capacity(vm, end - start, Encoding::UTF_8)?;
        self.at = start;
        while self.at < end {
            let plain_end = self.at + plain_prefix(self.rest(vm)).0;
            string.push_part(vm, self.source, self.at..plain_end)?;
            self.at = plain_end;
            if self.at < end {
                self.unescape(vm, string)?;
            }
        }
        self.at = end + 1;
        Ok(string)
    }

    /// Passes one escape or control character, and appends what it stands for.
    fn unescape(&mut self, vm: &mut Vm, string: RString) -> Result<()> {
        let (byte, length) = match *self.rest(vm) {
            [b'\\', b'u', ..] => return self.unicode_escape(vm, string),
            [b'\\', byte @ (b'"' | b'\\' | b'/'), ..] => (byte, 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b'b', ..] => (b'\x08', 2),
            [b'\\', b'f', ..] => (b'\x0c', 2),
            [b'\\', 0x20..=0xff, ..] => return Err(self.error(vm, "invalid escape character in string: %s")),
            [byte, ..] if self.config.allow_control_characters => (byte, 1),
            [_, b'\n', ..] => return Err(self.error(vm, r"Invalid unescaped newline character (\n) in string: %s")),
            _ => return Err(self.error(vm, "invalid ASCII control character in string: %s")),
        };
        self.at += length;
        string.push_bytes(vm, &[byte])
    }

    fn code_unit(&mut self, vm: &mut Vm) -> Result<u32> {
        let digits = self.rest(vm).get(2..6);
        let unit =
            digits.and_then(|it| it.iter().try_fold(0, |sum, &digit| Some(sum * 16 + char::from(digit).to_digit(16)?)));
        let unit = unit.ok_or_else(|| self.error(vm, "incomplete unicode character escape sequence at %s"))?;
        self.at += 6;
        Ok(unit)
    }

    fn unicode_escape(&mut self, vm: &mut Vm, string: RString) -> Result<()> {
        let start = self.at;
        let mut code = self.code_unit(vm)?;
        if let 0xd800..0xdc00 = code {
            let is_paired = self.rest(vm).starts_with(br"\u") && self.rest(vm).iter().take(6).all(|&it| it != b'"');
            let low = is_paired.then(|| self.code_unit(vm)).transpose()?;
            let Some(low @ 0xdc00..0xe000) = low else {
                self.at = start;
                let fault = if is_paired { "invalid" } else { "incomplete" };
                return Err(self.error(vm, &format!("{fault} surrogate pair at %s")));
            };
            code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
        }
        match char::from_u32(code) {
            Some(character) => string.push_bytes(vm, character.encode_utf8(&mut [0; 4]).as_bytes()),
            // A lone second half is kept, as invalid bytes.
            None => string.push_bytes(vm, &[0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8]),
        }
    }
}
