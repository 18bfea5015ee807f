//! Reading a document by recursive descent.

use monoruby_core::text::string::dedup::dedup;
use monoruby_vm::{Array, Hash, RString, Result, Value, Vm, sym};

use super::ParserConfig;

/// A collection's first elements wait on the native stack, which the collector scans, so that most are allocated once
/// and at their final size.
const WAITING: usize = 16;
pub(super) const KEY_CACHE_SIZE: usize = 256;

/// It lives on the native stack, which keeps its values alive.
pub(super) struct Reader {
    pub config: ParserConfig,
    /// Frozen, as callbacks run while it is being read.
    pub source: RString,
    pub at: usize,
    /// Recent keys, each in a slot that its text picks.
    pub keys: [Value; KEY_CACHE_SIZE],
}

pub(super) fn read_document(vm: &mut Vm, config: ParserConfig, source: RString) -> Result<Value> {
    let mut reader = Reader { config, source: source.frozen_copy(vm), at: 0, keys: [Value::FALSE; KEY_CACHE_SIZE] };
    let document = reader.value(vm, 0)?;
    reader.next_token(vm)?;
    if reader.at < reader.source.len() {
        return Err(reader.error(vm, "unexpected token at end of stream %s"));
    }
    Ok(document)
}

impl Reader {
    #[inline]
    pub fn rest<'a>(&self, vm: &'a Vm) -> &'a [u8] {
        self.source.as_bytes(vm).get(self.at..).unwrap_or_default()
    }

    /// Skips spaces and comments, and gives the byte after them, or 0 at the end.
    #[inline(always)]
    fn next_token(&mut self, vm: &mut Vm) -> Result<u8> {
        loop {
            match *self.rest(vm) {
                [byte @ (b'"' | b',' | b'0'..=0xff), ..] => return Ok(byte),
                [b' ', b' ', b' ', b' ', ..] => self.at += 4,
                [b' ' | b'\n' | b'\t' | b'\r', ..] => self.at += 1,
                [b'/', ..] => self.skip_comment(vm)?,
                [byte, ..] => return Ok(byte),
                [] => return Ok(0),
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self, vm: &mut Vm) -> Result<()> {
        self.at += match self.rest(vm) {
            [_, b'/', line @ ..] => 2 + line.iter().take_while(|&&byte| byte != b'\n').count(),
            [_, b'*', inside @ ..] => match inside.windows(2).position(|pair| pair == b"*/") {
                Some(length) => length + 4,
                None => return Err(self.error(vm, "unterminated comment, expected closing '*/'")),
            },
            _ => return Err(self.error(vm, "unexpected token %s")),
        };
        Ok(())
    }

    #[inline]
    fn value(&mut self, vm: &mut Vm, depth: i64) -> Result<Value> {
        let value = match self.next_token(vm)? {
            b'"' => {
                let string = self.string(vm)?;
                if self.config.freeze { dedup(vm, string) } else { string.value() }
            }
            b'-' if self.rest(vm).starts_with(b"-I") => self.special_float(vm, b"-Infinity", f64::NEG_INFINITY)?,
            b'-' | b'0'..=b'9' => self.number(vm)?,
            b'{' => self.object(vm, depth + 1)?.value(),
            b'[' => self.array(vm, depth + 1)?.value(),
            b't' => self.word(vm, b"true", Value::TRUE)?,
            b'f' => self.word(vm, b"false", Value::FALSE)?,
            b'n' => self.word(vm, b"null", Value::NIL)?,
            b'N' => self.special_float(vm, b"NaN", f64::NAN)?,
            b'I' => self.special_float(vm, b"Infinity", f64::INFINITY)?,
            0 => return Err(self.error(vm, "unexpected end of input")),
            _ => return Err(self.error(vm, "unexpected character: %s")),
        };
        self.loaded(vm, if self.config.freeze { value.freeze() } else { value })
    }

    #[inline]
    fn loaded(&self, vm: &mut Vm, value: Value) -> Result<Value> {
        self.config.on_load.map_or(Ok(value), |callback| vm.send(callback, sym!("call"), &[value]))
    }

    #[inline]
    fn word(&mut self, vm: &mut Vm, word: &[u8], value: Value) -> Result<Value> {
        if !self.rest(vm).starts_with(word) {
            return Err(self.error(vm, "unexpected token %s"));
        }
        self.at += word.len();
        Ok(value)
    }

    #[cold]
    fn special_float(&mut self, vm: &mut Vm, word: &[u8], number: f64) -> Result<Value> {
        if !self.config.allow_nan {
            return Err(self.error(vm, "unexpected token %s"));
        }
        let value = vm.float(number);
        self.word(vm, word, value)
    }

    fn number(&mut self, vm: &mut Vm) -> Result<Value> {
        let text = self.rest(vm);
        let Some((length, is_integer)) = measure_number(text) else { return Err(self.error(vm, "invalid number: %s")) };
        let start = self.at;
        self.at += length;
        if is_integer && length <= 18 {
            let (sign, digits) = if text[0] == b'-' { (-1, &text[1..length]) } else { (1, &text[..length]) };
            return Ok(Value::fixnum(sign * digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))));
        }
        if !is_integer && self.config.decimal_maker.is_none() {
            let number = str::from_utf8(&text[..length]).ok().and_then(|text| text.parse().ok());
            return Ok(vm.float(number.unwrap_or_default()));
        }
        let text = self.copy(vm, start..self.at, true)?.value();
        match self.config.decimal_maker {
            Some((receiver, method)) if !is_integer => vm.send(receiver, method, &[text]),
            _ => vm.send(text, sym!("to_i"), &[]),
        }
    }

    /// Passes the opening bracket, and says whether any element follows.
    #[inline(always)]
    fn open(&mut self, vm: &mut Vm, depth: i64, closer: u8) -> Result<bool> {
        self.at += 1;
        if self.next_token(vm)? == closer {
            self.at += 1;
            return Ok(false);
        }
        if self.config.max_nesting != 0 && depth > self.config.max_nesting {
            let class = crate::json::json_class(vm, sym!("NestingError"))?;
            return Err(vm.error(class, format!("nesting of {depth} is too deep")));
        }
        vm.check_stack().map(|()| true)
    }

    /// Passes a comma or the closing bracket, and says whether another element follows.
    #[inline(always)]
    fn has_more(&mut self, vm: &mut Vm, closer: u8, problem: &str) -> Result<bool> {
        let token = self.next_token(vm)?;
        if token != b',' && token != closer {
            return Err(self.error(vm, problem));
        }
        self.at += 1;
        if token == b',' && self.config.allow_trailing_comma && self.next_token(vm)? == closer {
            self.at += 1;
            return Ok(false);
        }
        Ok(token == b',')
    }

    #[inline(never)]
    fn array(&mut self, vm: &mut Vm, depth: i64) -> Result<Array> {
        const PROBLEM: &str = "expected ',' or ']' after array value";
        let (mut waiting, mut count) = ([Value::FALSE; WAITING], 0);
        let mut more = self.open(vm, depth, b']')?;
        while more && count < WAITING {
            waiting[count] = self.value(vm, depth)?;
            count += 1;
            more = self.has_more(vm, b']', PROBLEM)?;
        }
        let array = Array::from_slice(vm, &waiting[..count])?;
        while more {
            let element = self.value(vm, depth)?;
            array.push(vm, element)?;
            vm.poll()?;
            more = self.has_more(vm, b']', PROBLEM)?;
        }
        Ok(array)
    }

    #[inline]
    fn pair(&mut self, vm: &mut Vm, depth: i64, is_first: bool) -> Result<(Value, Value)> {
        if self.next_token(vm)? != b'"' {
            return Err(
                self.error(vm, if is_first { "expected object key, got %s" } else { "expected object key, got: %s" })
            );
        }
        let key = self.key(vm)?;
        let key = self.loaded(vm, key)?;
        if self.next_token(vm)? != b':' {
            let detail = if is_first { "" } else { ", got: %s" };
            return Err(self.error(vm, &format!("expected ':' after object key{detail}")));
        }
        self.at += 1;
        Ok((key, self.value(vm, depth)?))
    }

    #[inline(never)]
    fn object(&mut self, vm: &mut Vm, depth: i64) -> Result<Hash> {
        let start = self.at;
        let mut more = self.open(vm, depth, b'}')?;
        let (hash, mut duplicate) = (Hash::new(vm), None);
        let mut waiting = [(Value::FALSE, Value::FALSE); WAITING];
        while more {
            let mut count = 0;
            while more && count < WAITING {
                waiting[count] = self.pair(vm, depth, count == 0 && hash.is_empty())?;
                count += 1;
                more = self.has_more(vm, b'}', "expected ',' or '}' after object value, got: %s")?;
            }
            if hash.is_empty() {
                hash.reserve(vm, if more { 2 * count } else { count })?;
            }
            for &(key, value) in &waiting[..count] {
                if hash.insert(vm, key, value)?.is_some() {
                    duplicate.get_or_insert(key);
                }
            }
        }
        duplicate.map_or(Ok(()), |key| self.report_duplicate(vm, key, start)).map(|()| hash)
    }
}

/// How many digits start `text`.
#[inline]
fn count_digits(text: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, tail) = text.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        // A digit becomes its value, and only those stay under the high bit. Carries may mark later bytes.
        let values = u64::from_le_bytes(word) ^ (ONES * 0x30);
        let others = (values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80);
        if others != 0 {
            return index * 8 + others.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The length of the number that starts `text`, and whether it is an integer.
#[inline]
fn measure_number(text: &[u8]) -> Option<(usize, bool)> {
    let digits_from = |start: usize| {
        let count = count_digits(text.get(start..)?);
        (count > 0).then_some(start + count)
    };
    let start = usize::from(text[0] == b'-');
    let whole = digits_from(start).filter(|&end| end == start + 1 || text[start] != b'0')?;
    let fraction = if text.get(whole) == Some(&b'.') { digits_from(whole + 1)? } else { whole };
    let end = match text[fraction..] {
        [b'e' | b'E', b'+' | b'-', ..] => digits_from(fraction + 2)?,
        [b'e' | b'E', ..] => digits_from(fraction + 1)?,
        _ => fraction,
    };
    Some((end, end == whole))
}
