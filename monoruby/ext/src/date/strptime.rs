//! `Date._strptime`: reading text by a format, into a Hash of the fields that it names.

use std::ops::RangeInclusive;

use monoruby_core::system::time::format::{DAYS, MONTHS};
use monoruby_vm::{Hash, RString, Result, Symbol, Value, Vm, primitive, sym};

use super::zones::{date_zone_offset, zone_length};

struct Reader<'a> {
    source: RString,
    /// A copy of the source's bytes.
    text: &'a [u8],
    at: usize,
    fields: Hash,
    century: Option<Value>,
    /// The hours that AM or PM adds.
    half_day: Option<i64>,
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'\x0b'
}

/// Whether the format goes on with digits, so that a field of no fixed width has to leave some.
fn expects_digits(format: &[u8]) -> bool {
    match format {
        [b'%', b'E' | b'O', letter, ..] | [b'%', letter, ..] => b"CDdeFGgHIjkLlMmNQRrSsTUuVvWwXxYy".contains(letter),
        _ => format.first().is_some_and(u8::is_ascii_digit),
    }
}

/// The letter of the directive whose `%` has been passed, and the rest of the format.
fn split_directive(format: &[u8]) -> Option<(u8, &[u8])> {
    let colons = format.iter().take(3).take_while(|&&byte| byte == b':').count();
    match &format[colons..] {
        [b'z', rest @ ..] => Some((b'z', rest)),
        _ if colons > 0 => None,
        [b'E', letter, rest @ ..] if b"cCxXyY".contains(letter) => Some((*letter, rest)),
        [b'O', letter, rest @ ..] if b"deHImMSuUVwWy".contains(letter) => Some((*letter, rest)),
        [letter, rest @ ..] => Some((*letter, rest)),
        [] => None,
    }
}

impl Reader<'_> {
    fn accept(&mut self, word: &[u8]) -> bool {
        let found = self.text[self.at..].get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn literal(&mut self, byte: u8) -> bool {
        self.text.get(self.at) == Some(&byte) && self.accept(&[byte])
    }

    fn digits(&mut self, most: usize) -> Option<&str> {
        let start = self.at;
        self.at += self.text[start..].iter().take(most).take_while(|it| it.is_ascii_digit()).count();
        str::from_utf8(&self.text[start..self.at]).ok().filter(|it| !it.is_empty())
    }

    /// An Integer of any size, and its count of digits.
    fn integer(&mut self, vm: &mut Vm, signs: &[u8], most: usize) -> Option<(Value, usize)> {
        let start = self.at;
        self.at += usize::from(self.text.get(start).is_some_and(|it| signs.contains(it)));
        let count = self.digits(most)?.len();
        let text = str::from_utf8(&self.text[start..self.at]).ok()?;
        Some((if let Ok(small) = text.parse() { vm.integer(small) } else { vm.big_integer(text.parse().ok()?) }, count))
    }

    fn bounded(&mut self, width: usize, range: RangeInclusive<i64>) -> Option<Value> {
        self.digits(width)?.parse().ok().filter(|it| range.contains(it)).map(Value::fixnum)
    }

    /// Two digits, of which a space may stand for the first.
    fn padded(&mut self, range: RangeInclusive<i64>) -> Option<Value> {
        let width = if self.accept(b" ") { 1 } else { 2 };
        self.bounded(width, range)
    }

    fn name(&mut self, names: &[&str], first: i64) -> Option<Value> {
        let index = names.iter().position(|name| self.accept(name.as_bytes()) || self.accept(&name.as_bytes()[..3]))?;
        Some(Value::fixnum(first + index as i64))
    }

    fn short_year(&mut self) -> Option<Value> {
        let year = self.bounded(2, 0..=99)?;
        self.century.get_or_insert(Value::fixnum(if year.as_fixnum()? >= 69 { 19 } else { 20 }));
        Some(year)
    }

    /// Whether the text fits the format.
    fn read(&mut self, vm: &mut Vm, mut format: &[u8]) -> Result<bool> {
        while let [byte, rest @ ..] = format {
            format = rest;
            let directive = split_directive(rest).filter(|_| *byte == b'%');
            let fits = match directive {
                _ if is_space(*byte) => {
                    self.at += self.text[self.at..].iter().take_while(|&&it| is_space(it)).count();
                    true
                }
                _ if self.at == self.text.len() => false,
                None => self.literal(*byte),
                Some((letter, rest)) => {
                    format = rest;
                    self.directive(vm, letter, expects_digits(rest))?
                }
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn directive(&mut self, vm: &mut Vm, letter: u8, is_crowded: bool) -> Result<bool> {
        let width = |usual| if is_crowded { usual } else { usize::MAX };
        let (name, value) = match letter {
            b'c' => return self.read(vm, b"%a %b %e %H:%M:%S %Y"),
            b'+' => return self.read(vm, b"%a %b %e %H:%M:%S %Z %Y"),
            b'D' | b'x' => return self.read(vm, b"%m/%d/%y"),
            b'F' => return self.read(vm, b"%Y-%m-%d"),
            b'v' => return self.read(vm, b"%e-%b-%Y"),
            b'T' | b'X' => return self.read(vm, b"%H:%M:%S"),
            b'R' => return self.read(vm, b"%H:%M"),
            b'r' => return self.read(vm, b"%I:%M:%S %p"),
            b'n' | b't' => return self.read(vm, b" "),
            b'%' => return Ok(self.literal(b'%')),
            b'z' | b'Z' => return self.zone(vm),
            b'C' => {
                self.century = self.integer(vm, b"+-", width(2)).map(|it| it.0);
                return Ok(self.century.is_some());
            }
            b'p' | b'P' => {
                let markers = [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)];
                self.half_day = markers.into_iter().find(|it| self.accept(it.0.as_bytes())).map(|it| it.1);
                return Ok(self.half_day.is_some());
            }
            b'Y' | b'G' => {
                self.century = None;
                (
                    if letter == b'Y' { sym!("year") } else { sym!("cwyear") },
                    self.integer(vm, b"+-", width(4)).map(|it| it.0),
                )
            }
            b'y' => (sym!("year"), self.short_year()),
            b'g' => (sym!("cwyear"), self.short_year()),
            b'B' | b'b' | b'h' => (sym!("mon"), self.name(&MONTHS, 1)),
            b'm' => (sym!("mon"), self.bounded(2, 1..=12)),
            b'd' | b'e' => (sym!("mday"), self.padded(1..=31)),
            b'j' => (sym!("yday"), self.bounded(3, 1..=366)),
            b'A' | b'a' => (sym!("wday"), self.name(&DAYS, 0)),
            b'w' => (sym!("wday"), self.bounded(1, 0..=6)),
            b'u' => (sym!("cwday"), self.bounded(1, 1..=7)),
            b'V' => (sym!("cweek"), self.bounded(2, 1..=53)),
            b'U' => (sym!("wnum0"), self.bounded(2, 0..=53)),
            b'W' => (sym!("wnum1"), self.bounded(2, 0..=53)),
            b'H' | b'k' => (sym!("hour"), self.padded(0..=24)),
            b'I' | b'l' => (sym!("hour"), self.padded(1..=12)),
            b'M' => (sym!("min"), self.bounded(2, 0..=59)),
            b'S' => (sym!("sec"), self.bounded(2, 0..=60)),
            b's' => (sym!("seconds"), self.integer(vm, b"-", usize::MAX).map(|it| it.0)),
            b'Q' => {
                let milliseconds = self.integer(vm, b"-", usize::MAX);
                (sym!("seconds"), milliseconds.map(|it| decimal_fraction(vm, it.0, 3)).transpose()?)
            }
            b'L' | b'N' => {
                let digits = self.integer(vm, b"+-", width(if letter == b'L' { 3 } else { 9 }));
                (sym!("sec_fraction"), digits.map(|it| decimal_fraction(vm, it.0, it.1)).transpose()?)
            }
            _ => return Ok(self.literal(b'%') && self.literal(letter)),
        };
        value.map_or(Ok(false), |value| self.set(vm, name, value).map(|()| true))
    }

    fn set(&self, vm: &mut Vm, name: Symbol, value: Value) -> Result<()> {
        self.fields.insert(vm, name.into(), value).map(drop)
    }

    fn take(&mut self, vm: &mut Vm, length: usize) -> Result<RString> {
        self.at += length;
        RString::from_bytes(vm, &self.text[self.at - length..self.at], self.source.encoding())
    }

    fn zone(&mut self, vm: &mut Vm) -> Result<bool> {
        let Some(length) = zone_length(&self.text[self.at..]) else { return Ok(false) };
        let zone = self.take(vm, length)?;
        let offset = date_zone_offset(vm, zone)?;
        self.set(vm, sym!("zone"), zone.value())?;
        self.set(vm, sym!("offset"), offset).map(|()| true)
    }

    fn finish(mut self, vm: &mut Vm) -> Result<Hash> {
        if self.at < self.text.len() {
            let leftover = self.take(vm, self.text.len() - self.at)?;
            self.set(vm, sym!("leftover"), leftover.value())?;
        }
        for name in [sym!("cwyear"), sym!("year")] {
            if let Some((century, year)) = self.century.zip(self.fields.get(vm, name.into())?) {
                let years = vm.send(century, sym!("*"), &[Value::fixnum(100)])?;
                let year = vm.send(years, sym!("+"), &[year])?;
                self.set(vm, name, year)?;
            }
        }
        let hour = self.fields.get(vm, sym!("hour").into())?.and_then(Value::as_fixnum);
        if let Some((half_day, hour)) = self.half_day.zip(hour) {
            self.set(vm, sym!("hour"), Value::fixnum(hour % 12 + half_day))?;
        }
        Ok(self.fields)
    }
}

fn decimal_fraction(vm: &mut Vm, numerator: Value, places: usize) -> Result<Value> {
    let scale = vm.send(Value::fixnum(10), sym!("**"), &[Value::fixnum(places as i64)])?;
    vm.send(numerator, sym!("quo"), &[scale])
}

/// Nil if the text does not fit.
#[primitive]
fn date_strptime(vm: &mut Vm, source: RString, format: RString) -> Result<Option<Hash>> {
    for (text, role) in [(source, "string"), (format, "format")] {
        if !text.encoding().is_ascii_compatible() {
            return Err(vm.argument_error(format!("invalid {role} (not ASCII compatible)")));
        }
    }
    let (text, format) = (source.as_bytes(vm).to_vec(), format.as_bytes(vm).to_vec());
    let mut reader = Reader { source, text: &text, at: 0, fields: Hash::new(vm), century: None, half_day: None };
    reader.read(vm, &format)?.then(|| reader.finish(vm)).transpose()
}
