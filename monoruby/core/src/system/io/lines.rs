//! Where a line ends, for IO and StringIO alike.

use monoruby_vm::{
    Array, Conversion, Encoding, FromValue, Keywords, Measure, RString, Result, Value, Vm, primitive, sym,
};

use super::globals::IoGlobals;
use crate::text::transcode::transcode;

/// How far past its limit a line may run to finish a character.
const MOST_EXTRA_BYTES: usize = 16;

/// The arguments of `gets` and its kin.
#[derive(Clone, Copy)]
pub struct LineFormat {
    /// Without one the line is all that is left. An empty one asks for paragraphs.
    separator: Option<RString>,
    pub limit: usize,
    chomp: bool,
}

pub struct Line {
    /// The bytes that it takes from the input.
    pub length: usize,
    /// Those of them that the program sees.
    pub kept: usize,
    pub ending: Ending,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Separator,
    Limit,
    EndOfInput,
}

impl LineFormat {
    /// A negative limit is none.
    #[inline]
    pub fn new(separator: Value, limit: i64, chomp: bool) -> LineFormat {
        LineFormat { separator: separator.as_string(), limit: usize::try_from(limit).unwrap_or(usize::MAX), chomp }
    }

    #[inline]
    pub fn parse(vm: &mut Vm, arguments: &[Value], keywords: Keywords) -> Result<LineFormat> {
        let (separator, limit) = separator_and_limit(vm, arguments)?;
        Ok(LineFormat::new(separator, limit, keywords.get(vm, sym!("chomp"))?.is_some_and(Value::is_truthy)))
    }

    #[inline]
    pub fn wants_paragraphs(&self) -> bool {
        self.separator.is_some_and(RString::is_empty)
    }

    /// Spells the separator as input in `encoding` does. `transcoded` says that the program sees another encoding.
    #[inline]
    pub fn for_input(mut self, vm: &mut Vm, encoding: Encoding, transcoded: bool) -> Result<LineFormat> {
        if let Some(separator) = self.separator.filter(|it| it.encoding() != encoding && !it.is_empty())
            && if separator.is_ascii() { encoding.unit_width() > 1 } else { transcoded }
        {
            self.separator = Some(transcode(vm, separator, encoding)?);
        }
        Ok(self)
    }

    /// The line that `input` starts with, or `None` if that depends on what follows. No separator ends within the
    /// first `searched` bytes.
    #[inline]
    pub fn cut(&self, vm: &Vm, input: &[u8], encoding: Encoding, searched: usize, is_all: bool) -> Option<Line> {
        let window = &input[..input.len().min(self.limit)];
        if let Some(separator) = self.separator {
            let separator = if separator.is_empty() { b"\n\n" } else { separator.as_bytes(vm) };
            let from = searched.saturating_sub(separator.len()).min(window.len());
            if let Some(start) = find(window, from, separator, encoding.unit_width()) {
                let (length, has_return) =
                    (start + separator.len(), separator == b"\n" && window[..start].ends_with(b"\r"));
                let kept = if self.chomp { start - usize::from(has_return) } else { length };
                return Some(Line { length, kept, ending: Ending::Separator });
            }
        }
        if window.len() < self.limit {
            return is_all.then_some(Line { length: input.len(), kept: input.len(), ending: Ending::EndOfInput });
        }
        let most = self.limit + MOST_EXTRA_BYTES;
        let whole = (self.limit..=most.min(input.len())).find(|&it| it == most || !is_split(&input[..it], encoding));
        whole.or(is_all.then_some(input.len())).map(|length| Line { length, kept: length, ending: Ending::Limit })
    }
}

/// Where the first separator after `from` starts, on a multiple of `unit`.
#[inline]
fn find(window: &[u8], mut from: usize, separator: &[u8], unit: usize) -> Option<usize> {
    loop {
        from += match *separator {
            [byte] => memchr::memchr(byte, &window[from..]),
            _ => memchr::memmem::find(&window[from..], separator),
        }?;
        if unit == 1 || from.is_multiple_of(unit) {
            return Some(from);
        }
        from += 1;
    }
}

/// Whether the text stops in the middle of a character.
fn is_split(mut text: &[u8], encoding: Encoding) -> bool {
    if encoding == Encoding::UTF_8 {
        text = &text[text.iter().rposition(|byte| byte & 0xc0 != 0x80).unwrap_or(text.len())..];
    }
    while !text.is_empty() && !encoding.is_single_byte() {
        text = match encoding.measure(text) {
            Measure::Valid(length) => &text[length..],
            Measure::Invalid(_) => &text[encoding.unit_width().min(text.len())..],
            Measure::Incomplete => return true,
        };
    }
    false
}

#[inline]
fn separator_and_limit(vm: &mut Vm, arguments: &[Value]) -> Result<(Value, i64)> {
    vm.check_arity(arguments.len(), 0, Some(2))?;
    let (separator, limit) = match *arguments {
        [Value::NIL] => (Value::NIL, Value::NIL),
        [only] => match vm.try_convert(only, Conversion::TO_STR)? {
            Some(separator) => (separator.value(), Value::NIL),
            None => (vm.state::<IoGlobals>().line_separator, only),
        },
        [Value::NIL, limit] => (Value::NIL, limit),
        [separator, limit] => (RString::from_value(vm, separator)?.value(), limit),
        _ => (vm.state::<IoGlobals>().line_separator, Value::NIL),
    };
    Ok((separator, limit.non_nil().map_or(Ok(-1), |limit| i64::from_value(vm, limit))?))
}

/// The separator and the limit for `method`, which would loop for ever on a limit of 0.
#[primitive]
fn io_line_arguments(vm: &mut Vm, method: RString, arguments: &[Value]) -> Result<Array> {
    let (separator, limit) = separator_and_limit(vm, arguments)?;
    if limit == 0 {
        return Err(vm.argument_error(format!("invalid limit: 0 for {}", method.to_string_lossy())));
    }
    let limit = vm.integer(limit);
    Ok(Array::of(vm, [separator, limit]))
}
