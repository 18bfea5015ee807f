//! `strftime`, for Time and for Date.

use monoruby_vm::{Array, FromValue, RString, Result, Value, Vm, primitive, sym};

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// A wider field than this is a mistake.
const MAX_WIDTH: usize = 60_000;

/// Date has more directives than Time, and differs in a few corners.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Time { is_utc: bool },
    Date,
}

struct Moment {
    /// Is asked for what the numbers do not say, such as its zone and its fraction of a second.
    time: Value,
    year: i64,
    month: i64,
    day: i64,
    year_day: i64,
    week_day: i64,
    hour: i64,
    minute: i64,
    second: i64,
    offset: i64,
    dialect: Dialect,
}

/// The flags and the width between `%` and the letter.
#[derive(Default, PartialEq)]
struct Directive {
    padding: Option<u8>,
    unpadded: bool,
    upcase: bool,
    swap_case: bool,
    colons: usize,
    width: Option<usize>,
}

/// Most times fit without an allocation.
type Text = smallvec::SmallVec<[u8; 64]>;

enum Field {
    /// With its usual width and padding.
    Number(i64, usize, u8),
    Text(Text),
    /// Padded already.
    Finished(Text),
}

#[inline]
fn push_two_digits(out: &mut Text, number: i64) {
    out.push(b'0' + number as u8 / 10);
    out.push(b'0' + number as u8 % 10);
}

impl Directive {
    /// Also returns the rest of the format, from the letter on.
    fn parse(mut format: &[u8], dialect: Dialect) -> (Directive, &[u8]) {
        let mut it = Directive::default();
        while let [byte, rest @ ..] = format {
            match (byte, it.width) {
                // Date takes flags, a width and colons only in that order.
                (b'-' | b'_' | b'^' | b'#', Some(_)) if dialect == Dialect::Date => break,
                (_, _) if dialect == Dialect::Date && it.colons > 0 && *byte != b':' => break,
                (b'0'..=b'9', Some(width)) => {
                    it.width = Some(width.saturating_mul(10).saturating_add((byte - b'0').into()))
                }
                (b'1'..=b'9', None) => it.width = Some((byte - b'0').into()),
                (b'0', _) => it.padding = Some(b'0'),
                (b'_', _) => it.padding = Some(b' '),
                (b'-', _) => it.unpadded = true,
                (b'^', _) => it.upcase = true,
                (b'#', _) => it.swap_case = true,
                (b':', _) => it.colons += 1,
                (b'E', _) if rest.first().is_some_and(|letter| b"cCxXyY".contains(letter)) => {}
                (b'O', _) if rest.first().is_some_and(|letter| b"deHkIlmMSuUVwWy".contains(letter)) => {}
                _ => break,
            }
            format = rest;
        }
        (it, format)
    }

    fn write(&self, field: Field, letter: u8, out: &mut Text) {
        match field {
            Field::Finished(text) => out.extend_from_slice(&text),
            Field::Number(number @ 0..100, 2, b'0') if *self == Directive::default() => {
                push_two_digits(out, number);
            }
            Field::Number(number @ 0..10_000, 4, b'0') if *self == Directive::default() => {
                push_two_digits(out, number / 100);
                push_two_digits(out, number % 100);
            }
            Field::Number(number, width, padding) => {
                let width = if self.unpadded { 0 } else { self.width.unwrap_or(width) };
                let (padding, mut buffer) = (self.padding.unwrap_or(padding), itoa::Buffer::new());
                let text = buffer.format(number).as_bytes();
                // Zeros go after the sign, and spaces before it.
                let (sign, digits) = text.split_at(usize::from(number < 0 && padding == b'0'));
                out.extend_from_slice(sign);
                out.resize(out.len() + width.saturating_sub(text.len()), padding);
                out.extend_from_slice(digits);
            }
            Field::Text(mut text) => {
                match letter {
                    b'p' | b'Z' if self.swap_case => text.make_ascii_lowercase(),
                    _ if self.upcase || self.swap_case && b"aAbBhP".contains(&letter) => text.make_ascii_uppercase(),
                    _ => {}
                }
                let width = self.width.filter(|_| !self.unpadded).unwrap_or(0);
                out.resize(out.len() + width.saturating_sub(text.len()), self.padding.unwrap_or(b' '));
                out.extend_from_slice(&text);
            }
        }
    }
}

impl Moment {
    /// The ISO 8601 year and week, which are those of the week's Thursday.
    fn iso_week(&self, vm: &mut Vm) -> Result<(i64, i64)> {
        if self.dialect == Dialect::Date {
            // Its years need not be Gregorian.
            return Ok((self.ask_number(vm, sym!("cwyear"))?, self.ask_number(vm, sym!("cweek"))?));
        }
        let length = |year: i64| if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) { 366 } else { 365 };
        let (year, thursday) = match self.year_day + 2 - (self.week_day + 6) % 7 {
            day if day < 0 => (self.year.saturating_sub(1), day + length(self.year.saturating_sub(1))),
            day if day >= length(self.year) => (self.year.saturating_add(1), day - length(self.year)),
            day => (self.year, day),
        };
        Ok((year, thursday / 7 + 1))
    }

    fn offset_text(&self, directive: &Directive) -> Option<Text> {
        let (hours, minutes, seconds) = (self.offset.abs() / 3600, self.offset.abs() / 60 % 60, self.offset.abs() % 60);
        let shown = match directive.colons {
            3 if minutes == 0 && seconds == 0 => 0,
            0 | 1 => 1,
            3 if seconds == 0 => 1,
            2 | 3 => 2,
            _ => return None,
        };
        // RFC 3339 writes an unknown local offset as -00:00.
        let sign = if self.offset < 0 || self.dialect == (Dialect::Time { is_utc: true }) && directive.unpadded {
            '-'
        } else {
            '+'
        };
        let least = if self.dialect == Dialect::Date && directive.unpadded { 1 } else { 2 };
        let after_hours = shown * (2 + usize::from(directive.colons > 0));
        let width = directive.width.unwrap_or(0).saturating_sub(after_hours + 1).max(least);
        let mut text = Text::new();
        match directive.padding {
            Some(b' ') => text.extend(format!("{:>1$}", format!("{sign}{hours}"), width + 1).bytes()),
            _ if width == 2 && hours < 100 => {
                text.push(sign as u8);
                push_two_digits(&mut text, hours);
            }
            _ => text.extend(format!("{sign}{hours:0width$}").bytes()),
        }
        for &part in &[minutes, seconds][..shown] {
            if directive.colons > 0 {
                text.push(b':');
            }
            push_two_digits(&mut text, part);
        }
        Some(text)
    }

    fn ask(&self, vm: &mut Vm, name: monoruby_vm::Symbol, arguments: &[Value]) -> Result<String> {
        let answer = vm.send(self.time, name, arguments)?;
        Ok(vm.to_s(answer)?.to_string_lossy())
    }

    fn ask_number(&self, vm: &mut Vm, name: monoruby_vm::Symbol) -> Result<i64> {
        vm.send(self.time, name, &[]).and_then(|it| i64::from_value(vm, it))
    }

    fn field(&self, vm: &mut Vm, directive: &Directive, letter: u8) -> Result<Option<Field>> {
        let two_digits = |number| Field::Number(number, 2, b'0');
        let year = |year| Field::Number(year, if year < 0 { 5 } else { 4 }, b'0');
        let text = |text: &str| Field::Text(Text::from_slice(text.as_bytes()));
        let (month, day) = (MONTHS[(self.month - 1) as usize % 12], DAYS[self.week_day as usize % 7]);
        let mut composite = |format: &str| self.format(vm, format.as_bytes()).map(Field::Text);
        Ok(Some(match letter {
            b'z' => return Ok(self.offset_text(directive).map(Field::Finished)),
            _ if directive.colons > 0 => return Ok(None),
            b'Y' => year(self.year),
            b'C' => two_digits(self.year.div_euclid(100)),
            b'y' => two_digits(self.year.rem_euclid(100)),
            b'm' => two_digits(self.month),
            b'd' => two_digits(self.day),
            b'e' => Field::Number(self.day, 2, b' '),
            b'j' => Field::Number(self.year_day, 3, b'0'),
            b'H' => two_digits(self.hour),
            b'k' => Field::Number(self.hour, 2, b' '),
            b'I' => two_digits((self.hour + 11) % 12 + 1),
            b'l' => Field::Number((self.hour + 11) % 12 + 1, 2, b' '),
            b'M' => two_digits(self.minute),
            b'S' => two_digits(self.second),
            b'u' => Field::Number((self.week_day + 6) % 7 + 1, 1, b'0'),
            b'w' => Field::Number(self.week_day, 1, b'0'),
            b'G' => year(self.iso_week(vm)?.0),
            b'g' => two_digits(self.iso_week(vm)?.0.rem_euclid(100)),
            b'V' => two_digits(self.iso_week(vm)?.1),
            b'U' => two_digits((self.year_day + 6 - self.week_day) / 7),
            b'W' => two_digits((self.year_day + 6 - (self.week_day + 6) % 7) / 7),
            b'B' => text(month),
            b'b' | b'h' => text(&month[..3]),
            b'A' => text(day),
            b'a' => text(&day[..3]),
            b'p' => text(if self.hour < 12 { "AM" } else { "PM" }),
            b'P' => text(if self.hour < 12 { "am" } else { "pm" }),
            b'n' => text("\n"),
            b't' => text("\t"),
            b'%' => text("%"),
            b'c' => composite("%a %b %e %H:%M:%S %Y")?,
            b'D' | b'x' => composite("%m/%d/%y")?,
            b'F' => composite("%Y-%m-%d")?,
            b'T' | b'X' => composite("%H:%M:%S")?,
            b'R' => composite("%H:%M")?,
            b'r' => composite("%I:%M:%S %p")?,
            b'v' => composite("%e-%^b-%Y")?,
            b'+' if self.dialect == Dialect::Date => composite("%a %b %e %H:%M:%S %Z %Y")?,
            b'Q' if self.dialect == Dialect::Date => {
                Field::Number(self.ask_number(vm, sym!("__milliseconds"))?, 1, b'0')
            }
            b's' if self.dialect == Dialect::Date => Field::Number(self.ask_number(vm, sym!("__epoch"))?, 1, b'0'),
            b's' => Field::Number(self.ask_number(vm, sym!("to_i"))?, 1, b'0'),
            b'Z' => text(&self.ask(vm, sym!("__abbreviation"), &[])?),
            b'L' | b'N' => {
                let digits = directive.width.unwrap_or(if letter == b'L' { 3 } else { 9 });
                Field::Finished(self.ask(vm, sym!("__fraction"), &[Value::fixnum(digits as i64)])?.as_bytes().into())
            }
            _ => return Ok(None),
        }))
    }

    fn format(&self, vm: &mut Vm, whole: &[u8]) -> Result<Text> {
        let (mut format, mut out) = (whole, Text::new());
        while let Some(percent) = format.iter().position(|&byte| byte == b'%') {
            format[..percent].iter().for_each(|&byte| out.push(byte));
            let (directive, rest) = Directive::parse(&format[percent + 1..], self.dialect);
            if directive.width.is_some_and(|width| width > MAX_WIDTH) {
                let error = std::io::Error::from_raw_os_error(libc::ERANGE);
                return Err(crate::system::errno::os_error(vm, &error, "", &String::from_utf8_lossy(whole)));
            }
            let letter = match rest.first() {
                Some(&letter) => letter,
                None if directive.colons > 0 || self.dialect == Dialect::Date => 0,
                None => return Err(vm.argument_error(format!("invalid format: {}", String::from_utf8_lossy(whole)))),
            };
            if let Some(field) = self.field(vm, &directive, letter)? {
                directive.write(field, letter, &mut out);
                format = &rest[1..];
            } else {
                out.push(b'%');
                format = &format[percent + 1..];
            }
        }
        out.extend_from_slice(format);
        Ok(out)
    }
}

#[primitive]
fn time_format(vm: &mut Vm, time: Value, format: RString, fields: Array, is_utc: bool) -> Result<RString> {
    strftime(vm, time, format, fields, Dialect::Time { is_utc })
}

/// `fields` are the year, month, day, day of the year, day of the week, hour, minute, second and offset.
pub fn strftime(vm: &mut Vm, time: Value, format: RString, fields: Array, dialect: Dialect) -> Result<RString> {
    let mut numbers = [0; 9];
    for (number, field) in numbers.iter_mut().zip(fields.iter()) {
        *number = i64::from_value(vm, field)?;
    }
    let [year, month, day, year_day, week_day, hour, minute, second, offset] = numbers;
    let moment = Moment { time, year, month, day, year_day, week_day, hour, minute, second, offset, dialect };
    let pattern = Text::from_slice(format.as_bytes(vm));
    let text = moment.format(vm, &pattern)?;
    RString::from_bytes(vm, &text, format.encoding())
}
