//! Rewrites a Ruby pattern in Oniguruma's dialect, and finds out which encoding it demands.
//!
//! | Ruby | Oniguruma |
//! |---|---|
//! | `\w \d \s` are ASCII unless `(?u)` | They follow the encoding, so they are narrowed here. |
//! | `(?a)` | `(?P)` |
//! | `\u{…}`, and bytes escaped one by one | The characters themselves. |
//! | `\y`, `\Y` | Plain letters, where Oniguruma has anchors. |
//! | `(?~x)` stops just before `x` would end. | It stops where `x` starts, so the rest is added here. |
//! | `\p{Age=…}` | Its characters, listed. |
//! | Assertions may be repeated. | Only inside a group with options, so they get one. |
//!
//! Comments and the white space of `/x` are dropped, so the result is always compiled without that option.

use monoruby_vm::{Encoding, Measure};

use crate::text::support::char_width;

type Result<T> = std::result::Result<T, &'static str>;

pub(super) struct Translation {
    pub text: Vec<u8>,
    /// The encoding that the pattern's characters tie it to.
    pub fixed_encoding: Option<Encoding>,
    pub has_property: bool,
}

/// The options that the translation itself depends on. They last to the end of a group.
#[derive(Clone, Copy)]
struct Mode {
    extended: bool,
    unicode_classes: bool,
}

struct Translator<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    /// Whether the text to be matched is Unicode.
    for_unicode: bool,
    mode: Mode,
    /// For each open group, the mode around it and where it starts in the output.
    open_groups: Vec<(Mode, usize)>,
    /// Where the latest assertion starts in the output.
    last_assertion: Option<usize>,
    class_depth: usize,
    out: Translation,
}

/// `source` is valid in `encoding`, which is ASCII-compatible.
pub(super) fn translate(source: &[u8], encoding: Encoding, extended: bool, for_unicode: bool) -> Result<Translation> {
    let mut translator = Translator {
        rest: source,
        encoding,
        for_unicode,
        mode: Mode { extended, unicode_classes: false },
        open_groups: Vec::new(),
        last_assertion: None,
        class_depth: 0,
        out: Translation { text: Vec::with_capacity(source.len() + 16), fixed_encoding: None, has_property: false },
    };
    while let Some(&byte) = translator.rest.first() {
        translator.token(byte)?;
    }
    Ok(translator.out)
}

impl<'a> Translator<'a> {
    fn emit(&mut self, text: impl AsRef<[u8]>) {
        self.out.text.extend_from_slice(text.as_ref());
    }

    fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn copy(&mut self, count: usize) {
        let text = self.take(count);
        self.emit(text);
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn take_character(&mut self) -> &'a [u8] {
        self.take(char_width(self.encoding, self.rest))
    }

    /// The value of up to `most` digits, and how many there were.
    fn number(&mut self, radix: u32, most: usize) -> (u32, usize) {
        let digits = self.rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (value, count) = digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
        self.take(count);
        (value, count)
    }

    fn fix_encoding(&mut self, encoding: Encoding, conflict: &'static str) -> Result<()> {
        if *self.out.fixed_encoding.get_or_insert(encoding) == encoding { Ok(()) } else { Err(conflict) }
    }

    fn token(&mut self, byte: u8) -> Result<()> {
        match byte {
            0x80.. => {
                self.fix_encoding(self.encoding, "non ASCII character in UTF-8 regexp")?;
                let character = self.take_character();
                self.emit(character);
            }
            b'\\' => self.escape()?,
            b'[' => self.open_class(),
            b']' if self.class_depth > 0 => {
                self.class_depth -= 1;
                self.copy(1);
            }
            _ if self.class_depth > 0 => self.copy(1),
            b'(' => self.open_group()?,
            b')' => {
                self.copy(1);
                if let Some((mode, start)) = self.open_groups.pop() {
                    self.mode = mode;
                    self.extend_absence(start);
                    self.allow_repetition(start);
                }
            }
            b'^' | b'$' => self.assertion(1),
            b'#' if self.mode.extended => {
                self.take(self.rest.iter().position(|&it| it == b'\n').unwrap_or(self.rest.len()));
            }
            b' ' | b'\t' | b'\n' | b'\r' | 0x0c if self.mode.extended => {
                self.take(1);
                self.separate();
            }
            _ => self.copy(1),
        }
        Ok(())
    }

    fn assertion(&mut self, length: usize) {
        let start = self.out.text.len();
        self.last_assertion = Some(start);
        self.copy(length);
        self.allow_repetition(start);
    }

    /// If the group at `start` is `(?~x)`, lets it also take all but the last character of the `x` that stopped it.
    fn extend_absence(&mut self, start: usize) {
        let Some([absent @ .., b')']) = self.out.text[start..].strip_prefix(b"(?~") else { return };
        let Some(spare @ 1..) = shortest_match(absent, self.encoding).map(|length| length.saturating_sub(1)) else {
            return;
        };
        let tail = [b"(?:(?=", absent, format!(")(?m:.){{1,{spare}}})?)").as_bytes()].concat();
        self.out.text.splice(start..start, *b"(?:");
        self.emit(tail);
    }

    /// Wraps the output from `start` on, if it holds an assertion and a quantifier comes next.
    fn allow_repetition(&mut self, start: usize) {
        let next = if self.mode.extended { self.rest.trim_ascii_start() } else { self.rest };
        if self.last_assertion >= Some(start) && matches!(next, [b'*' | b'+' | b'?' | b'{', ..]) {
            self.out.text.splice(start..start, *b"(?-:");
            self.emit(")");
        }
    }

    /// Keeps the tokens around dropped white space apart, where together they would spell another.
    fn separate(&mut self) {
        if let (Some(last), Some(next)) = (self.out.text.last(), self.rest.first())
            && (b"*+?}(".contains(last) && b"?+".contains(next)
                || b"0123456789{,".contains(last) && b"0123456789,}".contains(next))
        {
            self.emit("(?#)");
        }
    }

    fn open_class(&mut self) {
        if self.class_depth > 0 && self.rest.starts_with(b"[:") {
            // Ruby counts these ASCII symbols as punctuation, and no others.
            for (bracket, opening) in [("[:punct:]", "["), ("[:^punct:]", "[^")] {
                if self.for_unicode && self.eat(bracket) {
                    return self.emit(format!(r"{opening}\p{{P}}$+<=>^`|~]"));
                }
            }
            // Ruby counts the two joiners as parts of words.
            for (bracket, opening) in [("[:word:]", "["), ("[:^word:]", "[^")] {
                if self.for_unicode && self.eat(bracket) {
                    return self.emit(format!(r"{opening}[:word:]\x{{200c}}\x{{200d}}]"));
                }
            }
            let name = self.rest[2..].iter().take_while(|it| it.is_ascii_lowercase() || **it == b'^').count();
            if self.rest[2 + name..].starts_with(b":]") {
                return self.copy(name + 4);
            }
        }
        self.class_depth += 1;
        self.copy(if self.rest.starts_with(b"[^") { 2 } else { 1 });
        if self.rest.starts_with(b"]") && self.rest[1..].contains(&b']') {
            self.copy(1);
        }
    }

    fn open_group(&mut self) -> Result<()> {
        if self.eat("(?#") {
            self.emit("(?#)");
            loop {
                match self.take_character() {
                    b"" => return Err("end pattern in group"),
                    b")" => return Ok(()),
                    b"\\" => _ = self.take_character(),
                    _ => {}
                }
            }
        }
        self.open_groups.push((self.mode, self.out.text.len()));
        if matches!(self.rest, [_, b'?', b'=' | b'!', ..] | [_, b'?', b'<', b'=' | b'!', ..]) {
            self.last_assertion = Some(self.out.text.len());
        }
        match self.rest {
            [_, b'?', b'-' | b'a'..=b'z' | b'A'..=b'Z', ..] => return self.options(),
            [_, b'?', b'(', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => return Err("invalid condition pattern"),
            [_, b'?', ..] => self.copy(2),
            _ => self.copy(1),
        }
        Ok(())
    }

    /// `(?imx-imx)` or `(?imx-imx:`
    fn options(&mut self) -> Result<()> {
        self.take(2);
        let mut settings = [(b'i', None), (b'm', None), (b'P', None)];
        let mut enable = true;
        let end = loop {
            match (self.take(1), enable) {
                (b"-", _) => enable = false,
                (b"i", _) => settings[0].1 = Some(enable),
                (b"m", _) => settings[1].1 = Some(enable),
                (b"x", _) => self.mode.extended = enable,
                (letter @ (b"a" | b"d" | b"u"), true) => {
                    settings[2].1 = Some(letter == b"a");
                    self.mode.unicode_classes = letter == b"u";
                }
                (end @ (b":" | b")"), _) => break end,
                (b"", _) => return Err("end pattern in group"),
                _ => return Err("undefined group option"),
            }
        };
        let letters = |wanted| settings.iter().filter(move |it| it.1 == Some(wanted)).map(|it| it.0);
        self.emit("(?");
        self.out.text.extend(letters(true).chain([b'-']).chain(letters(false)));
        self.emit(end);
        if end == b")" {
            self.open_groups.pop();
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<()> {
        match self.rest[1..] {
            [] => return Err("too short escape sequence"),
            // Below \200, these may be back references.
            [b'2'..=b'7', b'0'..=b'7', b'0'..=b'7', ..] | [b'0' | b'x' | b'c' | b'C' | b'M', ..] => {
                return self.escaped_character();
            }
            [b'u', ..] => return self.unicode_escape(),
            [letter @ (b'w' | b'W' | b'd' | b'D' | b's' | b'S'), ..] if !self.mode.unicode_classes => {
                self.take(2);
                return self.ascii_class(letter);
            }
            [b'p' | b'P', b'{', ..] => {
                self.out.has_property = true;
                if self.age_property().is_none() {
                    self.copy(2);
                }
            }
            [b'A' | b'Z' | b'z' | b'G' | b'K' | b'b' | b'B', ..] if self.class_depth == 0 => self.assertion(2),
            [b'y' | b'Y' | 0x80.., ..] => _ = self.take(1),
            _ => self.copy(2),
        }
        Ok(())
    }

    /// Takes the `\p{…}` or `\P{…}` that comes next, if it names an age.
    fn age_property(&mut self) -> Option<()> {
        let end = self.rest.iter().position(|&byte| byte == b'}').filter(|_| self.for_unicode)?;
        let name = str::from_utf8(&self.rest[3..end]).ok()?.to_ascii_lowercase().replace([' ', '_', '-'], "");
        let members = super::age::class_members(name.strip_prefix('^').unwrap_or(&name).strip_prefix("age=")?)?;
        let negation = if (self.rest[1] == b'P') != name.starts_with('^') { "^" } else { "" };
        self.take(end + 1);
        self.emit(format!("[{negation}{members}]"));
        Some(())
    }

    fn ascii_class(&mut self, letter: u8) -> Result<()> {
        if self.class_depth == 0 {
            self.emit([b'(', b'?', letter.to_ascii_uppercase(), b':', b'\\', letter, b')']);
            return Ok(());
        }
        if matches!(self.rest, [b'-', next, ..] if *next != b']') {
            return Err("unmatched range specifier in char-class");
        }
        if matches!(self.out.text[..], [.., before, b'-'] if !b"\\[^]".contains(&before)) {
            return Err("char-class value at end of range");
        }
        self.emit(if letter.is_ascii_uppercase() { "[^" } else { "[" });
        self.emit(match letter.to_ascii_lowercase() {
            b'w' => "0-9A-Z_a-z]",
            b'd' => "0-9]",
            _ => r"\t-\r ]",
        });
        Ok(())
    }

    fn emit_code(&mut self, byte: u8) {
        self.emit(format!("\\x{{{byte:x}}}"));
    }

    /// One character, spelt as one or more escaped bytes.
    fn escaped_character(&mut self) -> Result<()> {
        let mut bytes = vec![self.escaped_byte()?];
        if bytes.is_ascii() || self.encoding == Encoding::US_ASCII {
            self.emit_code(bytes[0]);
            return Ok(());
        }
        while let problem @ (Measure::Incomplete | Measure::Invalid(_)) = self.encoding.measure(&bytes) {
            if problem != Measure::Incomplete {
                return Err("invalid multibyte escape");
            }
            if !self.rest.starts_with(b"\\") {
                return Err("too short escaped multibyte character");
            }
            bytes.push(self.escaped_byte()?);
        }
        self.emit(bytes);
        self.fix_encoding(self.encoding, "escaped non ASCII character in UTF-8 regexp")
    }

    fn escaped_byte(&mut self) -> Result<u8> {
        let (mut meta, mut control) = (false, false);
        let byte = loop {
            self.take(1);
            let (prefix, duplicate) = if self.eat("M-") {
                (&mut meta, "duplicate meta prefix escape")
            } else if self.eat("C-") || self.eat("c") {
                (&mut control, "duplicate ctrl prefix escape")
            } else {
                break self.plain_escaped_byte()?;
            };
            if std::mem::replace(prefix, true) {
                return Err(duplicate);
            }
            match self.rest.first() {
                Some(b'\\') => {}
                Some(0..0x80) => break self.take(1)[0],
                _ => return Err("too short escape sequence"),
            }
        };
        Ok(if control { byte & 0x1f } else { byte } | if meta { 0x80 } else { 0 })
    }

    /// What follows the backslash.
    fn plain_escaped_byte(&mut self) -> Result<u8> {
        if matches!(self.rest, [b'0'..=b'7', ..]) {
            return self.number(8, 3).0.try_into().or(Err("invalid escape code"));
        }
        match self.take(1) {
            b"x" => match self.number(16, 2) {
                (_, 0) => Err("invalid hex escape"),
                (byte, _) => Ok(byte as u8),
            },
            b"" | b"C" => Err("too short escape sequence"),
            b"M" => Err("too short meta escape"),
            letter => control_escape(letter[0]).ok_or("unexpected escape sequence"),
        }
    }

    fn unicode_escape(&mut self) -> Result<()> {
        self.take(2);
        if !self.eat("{") {
            let (code, 4) = self.number(16, 4) else { return Err("invalid Unicode escape") };
            return self.code_point(code);
        }
        let mut any = false;
        loop {
            self.rest = self.rest.trim_ascii_start();
            match self.number(16, 7) {
                (_, 0) => return if any && self.eat("}") { Ok(()) } else { Err("invalid Unicode list") },
                (_, 7) => return Err("invalid Unicode range"),
                (code, _) => self.code_point(code)?,
            }
            any = true;
        }
    }

    fn code_point(&mut self, code: u32) -> Result<()> {
        let character = char::from_u32(code).ok_or("invalid Unicode range")?;
        if character.is_ascii() {
            self.emit_code(code as u8);
            return Ok(());
        }
        self.emit(character.encode_utf8(&mut [0; 4]));
        self.fix_encoding(Encoding::UTF_8, "UTF-8 character in non UTF-8 regexp")
    }
}

/// The fewest characters that a translated pattern matches, if it is only a choice between runs of single characters.
fn shortest_match(mut rest: &[u8], encoding: Encoding) -> Option<usize> {
    let (mut shortest, mut length) = (usize::MAX, 0);
    while !rest.is_empty() {
        let width = match rest {
            [b'|', ..] => {
                (shortest, length, rest) = (shortest.min(length), 0, &rest[1..]);
                continue;
            }
            [b'(', b'?', b'W' | b'D' | b'S', b':', b'\\', _, b')', ..] => 7,
            [b'\\', b'x', b'{', ..] => rest.iter().position(|&byte| byte == b'}')? + 1,
            [b'\\', next, ..] if next.is_ascii_punctuation() || b"hHnrtfvae ".contains(next) => 2,
            [b'\\' | b'(' | b'[' | b'{' | b'*' | b'+' | b'?' | b'^' | b'$', ..] => return None,
            _ => char_width(encoding, rest),
        };
        (length, rest) = (length + 1, rest.get(width..)?);
    }
    Some(shortest.min(length))
}

/// The byte that a backslash and this letter stand for.
pub(super) fn control_escape(letter: u8) -> Option<u8> {
    b"\\ntrfvae".iter().position(|&it| it == letter).map(|at| b"\\\n\t\r\x0c\x0b\x07\x1b"[at])
}
