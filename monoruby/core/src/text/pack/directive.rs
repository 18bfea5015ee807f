//! The template language that `pack` and `unpack` share.

use monoruby_vm::{RString, Result, Vm};

use crate::text::support::check_ascii_compatible;

const NATIVE_IS_BIG: bool = cfg!(target_endian = "big");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Count {
    Absent,
    /// `*`
    All,
    Exactly(usize),
}

impl Count {
    pub fn or(self, absent: usize, all: usize) -> usize {
        match self {
            Count::Absent => absent,
            Count::All => all,
            Count::Exactly(count) => count,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NumberKind {
    Signed,
    Unsigned,
    Float,
}

/// The layout of a number of fixed size.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub kind: NumberKind,
    pub size: usize,
    pub big_endian: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Directive {
    pub letter: u8,
    pub count: Count,
    pub number: Option<Number>,
}

/// Read one directive at a time, so that errors come in the order in which Ruby meets them.
pub(super) struct Template {
    text: RString,
    at: usize,
    /// "pack" or "unpack"
    operation: &'static str,
}

impl Template {
    pub fn new(vm: &mut Vm, text: RString, operation: &'static str) -> Result<Template> {
        check_ascii_compatible(vm, text)?;
        Ok(Template { text, at: 0, operation })
    }

    fn take_if(&mut self, vm: &Vm, accept: impl Fn(&u8) -> bool) -> Option<u8> {
        let byte = self.text.as_bytes(vm).get(self.at).copied().filter(accept)?;
        self.at += 1;
        Some(byte)
    }

    pub fn next(&mut self, vm: &mut Vm) -> Result<Option<Directive>> {
        let letter = loop {
            match self.take_if(vm, |_| true) {
                None => return Ok(None),
                Some(b' ' | b'\t'..=b'\r') => {}
                Some(b'#') => while self.take_if(vm, |&it| it != b'\n').is_some() {},
                Some(letter) => break letter,
            }
        };
        let (mut native_size, mut big_endian) = (false, None);
        while let Some(modifier) = self.take_if(vm, |it| b"_!<>".contains(it)) {
            if !b"sSiIlLqQjJ".contains(&letter) {
                return Err(
                    vm.argument_error(format!("'{}' allowed only after types sSiIlLqQjJ", char::from(modifier)))
                );
            }
            if matches!(modifier, b'_' | b'!') {
                native_size = true;
            } else if big_endian.replace(modifier == b'>').is_some() {
                return Err(vm.range_error("Can't use both '<' and '>'"));
            }
        }
        let count = self.count(vm)?;
        let number = number_layout(letter, native_size, big_endian.unwrap_or(NATIVE_IS_BIG));
        if number.is_none() && !b"aAZbBhHUwmMuxX@pP".contains(&letter) {
            return Err(vm.argument_error(self.describe_unknown(vm, letter)));
        }
        Ok(Some(Directive { letter, count, number }))
    }

    fn count(&mut self, vm: &mut Vm) -> Result<Count> {
        if self.take_if(vm, |&it| it == b'*').is_some() {
            return Ok(Count::All);
        }
        let mut count = Count::Absent;
        while let Some(digit) = self.take_if(vm, u8::is_ascii_digit) {
            let longer = (count.or(0, 0) as i64).checked_mul(10).and_then(|it| it.checked_add((digit - b'0').into()));
            count = Count::Exactly(longer.ok_or_else(|| vm.range_error("pack length too big"))? as usize);
        }
        Ok(count)
    }

    fn describe_unknown(&self, vm: &Vm, letter: u8) -> String {
        if letter == b'%' {
            return "% is not supported".into();
        }
        let show = |&byte: &u8| match byte {
            b' '..=b'~' => char::from(byte).to_string(),
            _ => format!("\\x{byte:02X}"),
        };
        let template: String = self.text.as_bytes(vm).iter().map(show).collect();
        format!("unknown {} directive '{}' in '{template}'", self.operation, show(&letter))
    }
}

fn number_layout(letter: u8, native_size: bool, big_endian: bool) -> Option<Number> {
    let integer = if letter.is_ascii_lowercase() { NumberKind::Signed } else { NumberKind::Unsigned };
    let (kind, size, big_endian) = match letter {
        b'c' | b'C' => (integer, 1, big_endian),
        b's' | b'S' => (integer, 2, big_endian),
        b'l' | b'L' if native_size => (integer, size_of::<std::ffi::c_long>(), big_endian),
        b'i' | b'I' | b'l' | b'L' => (integer, 4, big_endian),
        b'q' | b'Q' | b'j' | b'J' => (integer, 8, big_endian),
        b'n' | b'v' => (NumberKind::Unsigned, 2, letter == b'n'),
        b'N' | b'V' => (NumberKind::Unsigned, 4, letter == b'N'),
        b'f' | b'F' => (NumberKind::Float, 4, big_endian),
        b'd' | b'D' => (NumberKind::Float, 8, big_endian),
        b'e' | b'g' => (NumberKind::Float, 4, letter == b'g'),
        b'E' | b'G' => (NumberKind::Float, 8, letter == b'G'),
        _ => return None,
    };
    Some(Number { kind, size, big_endian })
}

/// How `b`, `B`, `h` and `H` spread digits over bytes.
#[derive(Clone, Copy)]
pub(super) struct Digits {
    pub bits: usize,
    high_first: bool,
}

impl Digits {
    pub fn of(letter: u8) -> Digits {
        Digits { bits: if letter.eq_ignore_ascii_case(&b'b') { 1 } else { 4 }, high_first: letter.is_ascii_uppercase() }
    }

    pub fn per_byte(self) -> usize {
        8 / self.bits
    }

    /// The byte that holds a digit, and how far up in it.
    pub fn place(self, index: usize) -> (usize, usize) {
        let shift = index * self.bits % 8;
        (index * self.bits / 8, if self.high_first { 8 - self.bits - shift } else { shift })
    }
}
