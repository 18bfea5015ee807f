//! `String#split`.

use std::ops::Range;

use monoruby_vm::{Array, Block, CodeRange, RString, Result, Value, Vm, ruby_method, sym};

use super::groups::Groups;
use super::needle::{Needle, find_text, regexp_or_string};
use crate::text::support::{char_width, decode_char, invalid_bytes_error};

/// Collects or yields the fields.
struct Fields {
    subject: RString,
    array: Array,
    block: Option<Block>,
    /// How many more times the subject may be cut.
    cuts_left: usize,
    /// Empty fields that count only if another follows. `None` if trailing ones are kept.
    withheld: Option<usize>,
}

impl Fields {
    fn add(&mut self, vm: &mut Vm, span: Range<usize>) -> Result<()> {
        if let Some(withheld) = &mut self.withheld {
            if span.is_empty() {
                *withheld += 1;
                return Ok(());
            }
            (0..std::mem::take(withheld)).try_for_each(|_| self.deliver(vm, 0..0))?;
        }
        self.deliver(vm, span)
    }

    fn cut(&mut self, vm: &mut Vm, span: Range<usize>) -> Result<()> {
        self.cuts_left -= 1;
        self.add(vm, span)
    }

    fn deliver(&self, vm: &mut Vm, span: Range<usize>) -> Result<()> {
        let field = self.subject.substring(vm, span).value();
        match self.block {
            Some(block) => vm.call_block(block, &[field]).map(drop),
            None => self.array.push(vm, field),
        }
    }

    fn width_at(&self, vm: &Vm, offset: usize) -> usize {
        char_width(self.subject.encoding(), &self.subject.as_bytes(vm)[offset..])
    }

    /// The end of the run of white space, or of other characters, that starts at `offset`.
    fn skip(&self, vm: &Vm, mut offset: usize, blank: bool) -> usize {
        let (bytes, encoding) = (self.subject.as_bytes(vm), self.subject.encoding());
        let is_blank = |code| matches!(code, 0x09..=0x0d | 0x20);
        // No character of an ASCII-compatible encoding has such a byte inside it.
        if encoding.is_ascii_compatible() {
            return offset + bytes[offset..].iter().take_while(|&&byte| is_blank(u32::from(byte)) == blank).count();
        }
        while let Some((_, width)) = decode_char(encoding, &bytes[offset..]).filter(|it| is_blank(it.0) == blank) {
            offset += width;
        }
        offset
    }

    /// This and the other ways to split give where the last field starts.
    fn at_white_space(&mut self, vm: &mut Vm) -> Result<usize> {
        let mut start = self.skip(vm, 0, true);
        while self.cuts_left > 0 {
            let end = self.skip(vm, start, false);
            if end == self.subject.len() || end == start {
                break;
            }
            self.cut(vm, start..end)?;
            start = self.skip(vm, end, true);
        }
        Ok(start)
    }

    fn after_each_character(&mut self, vm: &mut Vm) -> Result<usize> {
        let mut start = 0;
        while self.cuts_left > 0 && start < self.subject.len() {
            let end = start + self.width_at(vm, start);
            self.cut(vm, start..end)?;
            start = end;
        }
        Ok(start)
    }

    fn at_text(&mut self, vm: &mut Vm, separator: RString) -> Result<usize> {
        let mut start = 0;
        while self.cuts_left > 0
            && let Some(end) = find_text(vm, self.subject, separator, start)
        {
            self.cut(vm, start..end)?;
            start = end + separator.len();
        }
        Ok(start)
    }

    fn at_matches(&mut self, vm: &mut Vm, needle: &Needle) -> Result<usize> {
        let (mut start, mut from, mut groups) = (0, 0, Groups::default());
        while self.cuts_left > 0 && needle.find(vm, self.subject, from, &mut groups)?.is_some() {
            let found = groups.whole();
            // An empty match does not end a field that has only just begun.
            if found.end <= start {
                from += self.width_at(vm, from).max(1);
                continue;
            }
            self.cut(vm, start..found.start.max(start))?;
            (1..groups.count()).filter_map(|number| groups.get(number)).try_for_each(|span| self.add(vm, span))?;
            (start, from) = (found.end, found.end);
        }
        Ok(start)
    }
}

fn check_valid(vm: &mut Vm, string: RString) -> Result<()> {
    if string.code_range() == CodeRange::Broken { Err(invalid_bytes_error(vm, string.encoding())) } else { Ok(()) }
}

/// The argument, or else `$;`.
fn choose_separator(vm: &mut Vm, separator: Option<Value>) -> Result<Option<Value>> {
    if let Some(separator) = separator.and_then(Value::non_nil) {
        return regexp_or_string(vm, separator).map(Some);
    }
    let default = vm.global(sym!("$;")).value.get().non_nil();
    if default.is_some() && vm.warn_deprecated {
        vm.warn("$; is set to non-nil value")?;
    }
    Ok(default)
}

fn limit_from(vm: &mut Vm, limit: Option<i64>) -> Result<i32> {
    let limit = limit.unwrap_or(0);
    let size = if limit < 0 { "small" } else { "big" };
    limit.try_into().map_err(|_| vm.range_error(format!("integer {limit} too {size} to convert to 'int'")))
}

#[ruby_method("String", "split")]
fn split(
    vm: &mut Vm,
    this: RString,
    separator: Option<Value>,
    limit: Option<i64>,
    block: Option<Block>,
) -> Result<Value> {
    let limit = limit_from(vm, limit)?;
    let separator = if limit == 1 { None } else { choose_separator(vm, separator)? };
    if limit != 1 {
        check_valid(vm, this)?;
    }
    // Without a block nothing can change the strings, so they need no copies.
    let (needle, subject) = match (separator, block) {
        (Some(separator), Some(_)) => Needle::for_iteration(vm, separator, this).map(|it| (Some(it.0), it.1))?,
        (Some(separator), None) => (Some(Needle::new(vm, separator, this)?), this),
        (None, Some(_)) => (None, this.frozen_copy(vm)),
        (None, None) => (None, this),
    };
    let cuts_left = usize::try_from(limit.saturating_sub(1)).unwrap_or(usize::MAX);
    let mut fields = Fields { subject, array: Array::new(vm), block, cuts_left, withheld: (limit == 0).then_some(0) };
    let last_start = match needle {
        _ if limit == 1 => 0,
        None => fields.at_white_space(vm)?,
        Some(Needle::Text(text)) => {
            check_valid(vm, text)?;
            match decode_char(text.encoding(), text.as_bytes(vm)) {
                None => fields.after_each_character(vm)?,
                Some((0x20, width)) if width == text.len() => fields.at_white_space(vm)?,
                Some(_) => fields.at_text(vm, text)?,
            }
        }
        Some(needle) => fields.at_matches(vm, &needle)?,
    };
    if !subject.is_empty() {
        fields.add(vm, last_start..subject.len())?;
    }
    Ok(if block.is_some() { this.value() } else { fields.array.value() })
}
