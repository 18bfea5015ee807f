//! Flags, width and precision, and the padding that they ask for.

use monoruby_vm::{RString, Result, Vm};

use crate::text::support::{append, append_ascii, append_part, char_count, char_to_byte};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Style {
    pub left: bool,
    pub zero: bool,
    pub plus: bool,
    pub space: bool,
    pub alternate: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

/// A number in pieces. The runs of zeros are counts, since a template can ask for billions.
#[derive(Default)]
pub struct Numeral<'a> {
    pub is_negative: bool,
    pub prefix: &'a str,
    /// Marks two's complement, in which this digit repeats for ever on the left.
    pub endless_digit: Option<u8>,
    pub leading_digits: usize,
    pub digits: &'a str,
    pub trailing_zeros: usize,
    pub suffix: &'a str,
}

/// Appends an ASCII character `count` times.
#[inline]
fn repeat(vm: &mut Vm, out: RString, byte: u8, count: usize) -> Result<()> {
    if count > 0 {
        let range = out.code_range();
        out.push_repeated(vm, byte, count)?;
        out.set_code_range(range.join(monoruby_vm::CodeRange::Ascii));
    }
    Ok(())
}

impl Style {
    pub fn set_flag(&mut self, flag: u8) {
        *match flag {
            b'-' => &mut self.left,
            b'0' => &mut self.zero,
            b'+' => &mut self.plus,
            b' ' => &mut self.space,
            _ => &mut self.alternate,
        } = true;
    }

    fn justify(
        self,
        vm: &mut Vm,
        out: RString,
        spaces: usize,
        write: impl FnOnce(&mut Vm) -> Result<()>,
    ) -> Result<()> {
        repeat(vm, out, b' ', if self.left { 0 } else { spaces })?;
        write(vm)?;
        repeat(vm, out, b' ', if self.left { spaces } else { 0 })
    }

    /// Width and precision count characters.
    pub fn write_text(self, vm: &mut Vm, out: RString, text: RString) -> Result<()> {
        match self.precision.and_then(|count| Some((count, char_to_byte(vm, text, count)?))) {
            Some((count, end)) => {
                self.justify(vm, out, self.width.saturating_sub(count), |vm| append_part(vm, out, text, 0..end))
            }
            None if self.width == 0 => append(vm, out, text),
            None => self.justify(vm, out, self.width.saturating_sub(char_count(vm, text)), |vm| append(vm, out, text)),
        }
    }

    pub fn write_numeral(self, vm: &mut Vm, out: RString, numeral: Numeral) -> Result<()> {
        let sign = match numeral.is_negative {
            true => "-",
            false if self.plus => "+",
            false if self.space => " ",
            false => "",
        };
        let dots = numeral.endless_digit.map_or("", |_| "..");
        let texts = [sign, numeral.prefix, dots, numeral.digits, numeral.suffix];
        let length = texts.map(str::len).iter().sum::<usize>() + numeral.leading_digits + numeral.trailing_zeros;
        let room = self.width.saturating_sub(length);
        let filled = if self.zero && !self.left { room } else { 0 };
        self.justify(vm, out, room - filled, |vm| {
            for text in [sign, numeral.prefix, dots].into_iter().filter(|text| !text.is_empty()) {
                append_ascii(vm, out, text)?;
            }
            repeat(vm, out, numeral.endless_digit.unwrap_or(b'0'), numeral.leading_digits + filled)?;
            append_ascii(vm, out, numeral.digits)?;
            repeat(vm, out, b'0', numeral.trailing_zeros)?;
            if numeral.suffix.is_empty() { Ok(()) } else { append_ascii(vm, out, numeral.suffix) }
        })
    }
}
