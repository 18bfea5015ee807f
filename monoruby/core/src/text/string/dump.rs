//! `dump` and `undump`: a string as a literal of plain ASCII, and back.

use monoruby_vm::{Encoding, RString, Result, Vm, ruby_method};

use super::check_room_to_rewrite;
use super::inspect::{ESCAPES, copy_plain, widest_escape, write_ascii, write_numeric_escape};
use crate::text::support::{check_ascii_compatible, decode_char, encode_char};

pub(crate) fn dump_bytes(mut bytes: &[u8], encoding: Encoding) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len() + bytes.len() / 2 + 16);
    out.push(b'"');
    loop {
        copy_plain(&mut bytes, &mut out);
        let [first, rest @ ..] = bytes else { break };
        let wide = decode_char(encoding, bytes).filter(|it| encoding == Encoding::UTF_8 && it.1 > 1);
        let (code, width) = wide.unwrap_or((u32::from(*first), 1));
        if !write_ascii(&mut out, code, || rest.first().map(|&next| next.into())) {
            write_numeric_escape(&mut out, code, wide.is_some());
        }
        bytes = &bytes[width..];
    }
    out.push(b'"');
    out
}

#[ruby_method("String", "dump")]
fn dump(vm: &mut Vm, this: RString) -> Result<RString> {
    check_room_to_rewrite(vm, this, widest_escape)?;
    let mut out = dump_bytes(this.as_bytes(vm), this.encoding());
    if this.encoding().is_ascii_compatible() {
        return RString::from_bytes(vm, &out, this.encoding());
    }
    out.extend(format!(".dup.force_encoding(\"{}\")", this.encoding().name()).bytes());
    RString::from_bytes(vm, &out, Encoding::BINARY)
}

type Parsed<T> = std::result::Result<T, &'static str>;

const MALFORMED: &str = "invalid dumped string; not wrapped with '\"' nor '\"...\".force_encoding(\"...\")' form";

#[derive(Default)]
struct Undumper<'a> {
    rest: &'a str,
    bytes: Vec<u8>,
    has_unicode_escape: bool,
    has_high_byte_escape: bool,
}

impl Undumper<'_> {
    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next_byte(&mut self) -> Option<u8> {
        let byte = self.rest.bytes().next()?;
        self.rest = &self.rest[1..];
        Some(byte)
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length).filter(|it| !it.0.starts_with('+'))?;
        self.rest = rest;
        u32::from_str_radix(digits, 16).ok()
    }

    fn code_point(&mut self, length: usize) -> Parsed<()> {
        let code = self.hex(length).filter(|_| length <= 6).ok_or("invalid Unicode escape")?;
        let problem =
            if code > 0x10_ffff { "invalid Unicode codepoint (too large)" } else { "invalid Unicode codepoint" };
        self.bytes.extend(encode_char(Encoding::UTF_8, code).ok_or(problem)?);
        Ok(())
    }

    fn unicode_escape(&mut self) -> Parsed<()> {
        self.has_unicode_escape = true;
        if !self.skip("{") {
            return self.code_point(4);
        }
        loop {
            self.rest = self.rest.trim_ascii_start();
            if self.rest.is_empty() {
                return Err("unterminated Unicode escape");
            }
            if self.skip("}") {
                return Ok(());
            }
            self.code_point(self.rest.bytes().take_while(u8::is_ascii_hexdigit).count())?;
        }
    }

    fn escape(&mut self) -> Parsed<()> {
        match self.next_byte().ok_or("invalid escape")? {
            b'u' => self.unicode_escape()?,
            b'x' => {
                let byte = self.hex(2).ok_or("invalid hex escape")? as u8;
                self.has_high_byte_escape |= !byte.is_ascii();
                self.bytes.push(byte);
            }
            b'#' => self.bytes.push(b'#'),
            letter => match ESCAPES.iter().find(|it| it.1 == letter) {
                Some(&(byte, _)) => self.bytes.push(byte),
                None => self.bytes.extend([b'\\', letter]),
            },
        }
        if self.has_unicode_escape && self.has_high_byte_escape {
            Err("hex escape and Unicode escape are mixed")
        } else {
            Ok(())
        }
    }

    /// Reads the literal, and gives the encoding that it asks for.
    fn parse(&mut self) -> Parsed<Option<Encoding>> {
        if self.rest.len() < 2 || !self.skip("\"") {
            return Err(MALFORMED);
        }
        loop {
            match self.next_byte().ok_or("unterminated dumped string")? {
                b'"' => break,
                b'\\' => self.escape()?,
                byte => self.bytes.push(byte),
            }
        }
        if self.rest.is_empty() {
            return Ok(self.has_unicode_escape.then_some(Encoding::UTF_8));
        }
        if self.has_unicode_escape {
            return Err("dumped string contained Unicode escape but used force_encoding");
        }
        self.skip(".dup");
        let name = self.rest.strip_prefix(".force_encoding(\"").and_then(|it| it.strip_suffix("\")"));
        let name = name.filter(|it| !it.contains('"')).ok_or(MALFORMED)?;
        Encoding::find(name).map(Some).ok_or("dumped string has unknown encoding name")
    }
}

#[ruby_method("String", "undump")]
fn undump(vm: &mut Vm, this: RString) -> Result<RString> {
    check_ascii_compatible(vm, this)?;
    let text = this.to_string_lossy();
    let mut undumper = Undumper { rest: &text, ..Undumper::default() };
    let parsed = match () {
        _ if !this.is_ascii() => Err("non-ASCII character detected"),
        _ if text.contains('\0') => Err("string contains null byte"),
        _ => undumper.parse(),
    };
    let encoding = parsed.map_err(|problem| vm.runtime_error(problem))?;
    RString::from_bytes(vm, &undumper.bytes, encoding.unwrap_or(this.encoding()))
}
