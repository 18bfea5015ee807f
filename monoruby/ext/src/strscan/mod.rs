//! `StringScanner`: its state, its position, and the methods that move through the text.
//!
//! The String is shared with the program, which may shorten it at any time, so every offset is checked when it is used.

mod captures;

use std::ops::Range;

use monoruby_core::text::regexp::{Reach, Scan};
use monoruby_core::text::support::{append, ascii_string, byte_to_char, char_width, check_ascii_compatible};
use monoruby_vm::{
    Allocator, Encoding, Keywords, Native, NativeData, RString, Result, Tracer, Value, Vm, library, ruby_method, sym,
};

library!("strscan", define);

#[derive(Clone, Default)]
struct StringScanner {
    /// `None` until `initialize` has run.
    string: Option<RString>,
    position: usize,
    /// Where the last match was tried from, if it succeeded.
    matched_from: Option<usize>,
    /// Boxed, as each attempt takes it out: matching may run Ruby code, during which the scanner cannot be borrowed.
    scan: Option<Box<Scan>>,
    fixed_anchor: bool,
}

type Scanner = Native<StringScanner>;

impl NativeData for StringScanner {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.string);
    }
}

fn define(vm: &mut Vm) -> Result<()> {
    let class = vm.define_class("StringScanner", vm.classes.object);
    let allocate = |vm: &mut Vm, class| Ok(Native::new(vm, class, StringScanner::default()).value());
    class.data().allocator.set(Allocator::Custom(allocate));
    let error = vm.define_class("StringScanner::Error", vm.classes.standard_error);
    if vm.classes.object.own_constant(sym!("ScanError")).is_none() {
        vm.define_constant(vm.classes.object, "ScanError", error.value());
    }
    for (name, text) in [("Version", "3.1.6"), ("Id", "$Id$")] {
        let text = ascii_string(vm, text)?.value().freeze();
        vm.define_constant(class, name, text);
    }
    Ok(())
}

/// The string and the position.
#[inline]
fn place(vm: &mut Vm, this: Scanner) -> Result<(RString, usize)> {
    match *this.get(vm) {
        StringScanner { string: Some(string), position, .. } => Ok((string, position)),
        _ => Err(vm.argument_error("uninitialized StringScanner object")),
    }
}

/// As much of `range` as the string still has.
#[inline]
fn part(vm: &mut Vm, string: RString, range: Range<usize>) -> Option<RString> {
    (range.start <= string.len()).then(|| string.substring(vm, range.start..range.end.clamp(range.start, string.len())))
}

fn restart(vm: &mut Vm, this: Scanner, position: usize) -> Scanner {
    let scanner = this.get_mut(vm);
    (scanner.position, scanner.matched_from) = (position, None);
    // That forgets the last pattern's names.
    scanner.scan.iter_mut().for_each(|scan| scan.assign(0..0));
    this
}

#[ruby_method("StringScanner", "initialize", private)]
fn initialize(vm: &mut Vm, this: Scanner, string: RString, options: Option<Value>) -> Result<()> {
    let fixed_anchor = Keywords(options.and_then(Value::as_hash)).get(vm, sym!("fixed_anchor"))?;
    let scanner = this.get_mut(vm);
    (scanner.string, scanner.fixed_anchor) = (Some(string), fixed_anchor.is_some_and(Value::is_truthy));
    Ok(())
}

#[ruby_method("StringScanner", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Scanner, original: Scanner) -> Scanner {
    *this.get_mut(vm) = original.get(vm).clone();
    this
}

#[ruby_method("StringScanner", "must_C_version", singleton)]
fn must_be_native(_vm: &Vm, this: Value) -> Value {
    this
}

#[ruby_method("StringScanner", "fixed_anchor?")]
fn has_fixed_anchor(vm: &Vm, this: Scanner) -> bool {
    this.get(vm).fixed_anchor
}

#[ruby_method("StringScanner", "string")]
fn string(vm: &mut Vm, this: Scanner) -> Result<RString> {
    Ok(place(vm, this)?.0)
}

#[ruby_method("StringScanner", "string=")]
fn set_string(vm: &mut Vm, this: Scanner, string: RString) -> RString {
    restart(vm, this, 0).get_mut(vm).string = Some(string);
    string
}

#[ruby_method("StringScanner", "concat", "<<")]
fn concat(vm: &mut Vm, this: Scanner, more: RString) -> Result<Scanner> {
    let (string, _) = place(vm, this)?;
    vm.check_frozen(string)?;
    append(vm, string, more).map(|()| this)
}

#[ruby_method("StringScanner", "reset")]
fn reset(vm: &mut Vm, this: Scanner) -> Result<Scanner> {
    place(vm, this).map(|_| restart(vm, this, 0))
}

#[ruby_method("StringScanner", "terminate")]
fn terminate(vm: &mut Vm, this: Scanner) -> Result<Scanner> {
    place(vm, this).map(|(string, _)| restart(vm, this, string.len()))
}

#[ruby_method("StringScanner", "pos", "pointer")]
fn position(vm: &mut Vm, this: Scanner) -> Result<usize> {
    Ok(place(vm, this)?.1)
}

#[ruby_method("StringScanner", "pos=", "pointer=")]
fn set_position(vm: &mut Vm, this: Scanner, position: i64) -> Result<i64> {
    let length = place(vm, this)?.0.len() as i64;
    let position = if position < 0 { position + length } else { position };
    if !(0..=length).contains(&position) {
        return Err(vm.range_error("index out of range"));
    }
    this.get_mut(vm).position = position as usize;
    Ok(position)
}

#[ruby_method("StringScanner", "charpos")]
fn character_position(vm: &mut Vm, this: Scanner) -> Result<usize> {
    place(vm, this).map(|(string, position)| byte_to_char(vm, string, position.min(string.len())))
}

#[ruby_method("StringScanner", "unscan")]
fn unscan(vm: &mut Vm, this: Scanner) -> Result<Scanner> {
    place(vm, this)?;
    let Some(previous) = this.get(vm).matched_from else {
        let class = vm.class_named("StringScanner::Error").unwrap_or(vm.classes.standard_error);
        return Err(vm.error(class, "unscan failed: previous match record not exist"));
    };
    Ok(restart(vm, this, previous))
}

#[ruby_method("StringScanner", "eos?")]
fn is_at_end(vm: &mut Vm, this: Scanner) -> Result<bool> {
    place(vm, this).map(|(string, position)| position >= string.len())
}

#[ruby_method("StringScanner", "rest?")]
fn has_rest(vm: &mut Vm, this: Scanner) -> Result<bool> {
    is_at_end(vm, this).map(|at_end| !at_end)
}

#[ruby_method("StringScanner", "beginning_of_line?", "bol?")]
fn is_at_line_start(vm: &mut Vm, this: Scanner) -> Result<Option<bool>> {
    let (string, position) = place(vm, this)?;
    Ok(string.as_bytes(vm).get(..position).map(|before| matches!(before, [] | [.., b'\n'])))
}

#[ruby_method("StringScanner", "rest_size")]
fn rest_size(vm: &mut Vm, this: Scanner) -> Result<usize> {
    place(vm, this).map(|(string, position)| string.len().saturating_sub(position))
}

#[ruby_method("StringScanner", "rest")]
fn rest(vm: &mut Vm, this: Scanner) -> Result<RString> {
    peek(vm, this, i64::MAX)
}

#[ruby_method("StringScanner", "peek")]
fn peek(vm: &mut Vm, this: Scanner, length: i64) -> Result<RString> {
    let (string, position) = place(vm, this)?;
    let start = position.min(string.len());
    if length < 0 && start < string.len() {
        return Err(vm.argument_error("negative string size (or size too big)"));
    }
    Ok(string.substring(vm, start..start + (length as usize).min(string.len() - start)))
}

#[ruby_method("StringScanner", "peek_byte")]
fn peek_byte(vm: &mut Vm, this: Scanner) -> Result<Option<i64>> {
    place(vm, this).map(|(string, position)| string.as_bytes(vm).get(position).map(|&byte| byte.into()))
}

/// Matches and passes as many bytes as `measure` finds at the start of the rest. With none, the match fails.
#[inline]
fn consume(
    vm: &mut Vm,
    this: Scanner,
    measure: impl FnOnce(Encoding, &[u8]) -> usize,
) -> Result<Option<(RString, Range<usize>)>> {
    let (string, start) = place(vm, this)?;
    let end = start + measure(string.encoding(), string.as_bytes(vm).get(start..).unwrap_or_default());
    let scanner = this.get_mut(vm);
    scanner.scan.get_or_insert_default().assign(start..end);
    (scanner.position, scanner.matched_from) = (end, (end > start).then_some(start));
    Ok((end > start).then_some((string, start..end)))
}

#[ruby_method("StringScanner", "getch")]
fn next_character(vm: &mut Vm, this: Scanner) -> Result<Option<RString>> {
    let measure = |encoding, rest: &[u8]| if rest.is_empty() { 0 } else { char_width(encoding, rest) };
    Ok(consume(vm, this, measure)?.map(|(string, range)| string.substring(vm, range)))
}

#[ruby_method("StringScanner", "get_byte")]
fn next_byte(vm: &mut Vm, this: Scanner) -> Result<Option<RString>> {
    Ok(consume(vm, this, |_, rest| rest.len().min(1))?.map(|(string, range)| string.substring(vm, range)))
}

#[ruby_method("StringScanner", "scan_byte")]
fn scan_byte(vm: &mut Vm, this: Scanner) -> Result<Option<i64>> {
    Ok(consume(vm, this, |_, rest| rest.len().min(1))?.map(|(string, range)| string.as_bytes(vm)[range.start].into()))
}

fn integer_length(text: &[u8], radix: u32) -> usize {
    let is_digit = |byte: &u8| char::from(*byte).is_digit(radix);
    let sign = usize::from(matches!(text, [b'+' | b'-', ..]));
    let prefix = if radix == 16 && matches!(&text[sign..], [b'0', b'x', first, ..] if is_digit(first)) { 2 } else { 0 };
    match text[sign + prefix..].iter().take_while(|byte| is_digit(byte)).count() {
        0 => 0,
        digits => sign + prefix + digits,
    }
}

#[ruby_method("StringScanner", "scan_integer")]
fn scan_integer(vm: &mut Vm, this: Scanner, options: Keywords) -> Result<Option<Value>> {
    let base = options.take(vm, [sym!("base")])?[0].unwrap_or(Value::fixnum(10));
    let Some(radix @ (10 | 16)) = base.as_fixnum() else {
        let shown = vm.inspect(base)?;
        return Err(vm.argument_error(format!("Unsupported integer base: {shown}, expected 10 or 16")));
    };
    let (string, _) = place(vm, this)?;
    check_ascii_compatible(vm, string)?;
    let Some((_, range)) = consume(vm, this, |_, rest| integer_length(rest, radix as u32))? else { return Ok(None) };
    let text = str::from_utf8(&string.as_bytes(vm)[range.clone()]).unwrap_or_default();
    Ok(Some(match i64::from_str_radix(text, radix as u32) {
        Ok(number) => vm.integer(number),
        Err(_) => {
            let digits = string.substring(vm, range);
            vm.send(digits.value(), sym!("to_i"), &[base])?
        }
    }))
}

/// Gives the text up to the end of the match, or its length.
#[inline]
fn attempt(vm: &mut Vm, this: Scanner, pattern: Value, searches: bool, advances: bool, as_text: bool) -> Result<Value> {
    let (string, position) = place(vm, this)?;
    let scanner = this.get_mut(vm);
    scanner.matched_from = None;
    let reach = Reach { position, searches, sees_behind: scanner.fixed_anchor };
    let mut scan = scanner.scan.take().unwrap_or_default();
    let end = scan.attempt(vm, pattern, string, reach)?.then(|| scan.group(0)).flatten().map(|whole| whole.end);
    let scanner = this.get_mut(vm);
    (scanner.scan, scanner.matched_from) = (Some(scan), end.and(Some(position)));
    let Some(end) = end else { return Ok(Value::NIL) };
    if advances {
        scanner.position = end;
    }
    Ok(if as_text { part(vm, string, position..end).into() } else { Value::fixnum(end as i64 - position as i64) })
}

macro_rules! attempts {
    ($($function:ident $name:tt: searches $searches:literal, advances $advances:literal, text $text:literal;)*) => {$(
        #[ruby_method("StringScanner", $name)]
        fn $function(vm: &mut Vm, this: Scanner, pattern: Value) -> Result<Value> {
            attempt(vm, this, pattern, $searches, $advances, $text)
        }
    )*};
}

attempts! {
    scan "scan": searches false, advances true, text true;
    skip "skip": searches false, advances true, text false;
    check "check": searches false, advances false, text true;
    matches "match?": searches false, advances false, text false;
    scan_until "scan_until": searches true, advances true, text true;
    skip_until "skip_until": searches true, advances true, text false;
    check_until "check_until": searches true, advances false, text true;
    exists "exist?": searches true, advances false, text false;
}

#[ruby_method("StringScanner", "scan_full")]
fn scan_full(vm: &mut Vm, this: Scanner, pattern: Value, advances: bool, as_text: bool) -> Result<Value> {
    attempt(vm, this, pattern, false, advances, as_text)
}

#[ruby_method("StringScanner", "search_full")]
fn search_full(vm: &mut Vm, this: Scanner, pattern: Value, advances: bool, as_text: bool) -> Result<Value> {
    attempt(vm, this, pattern, true, advances, as_text)
}

#[ruby_method("StringScanner", "inspect")]
fn inspect(vm: &mut Vm, this: Scanner) -> Result<String> {
    const CONTEXT: usize = 5;
    let (class, position) = (vm.class_name_of(this.value()), this.get(vm).position);
    let Some(string) = this.get(vm).string else { return Ok(format!("#<{class} (uninitialized)>")) };
    let (bytes, length) = (string.as_bytes(vm), string.len());
    if position >= length {
        return Ok(format!("#<{class} fin>"));
    }
    let dots = |is_cut| if is_cut { &b"..."[..] } else { b"" };
    let before = [dots(position > CONTEXT), &bytes[position.saturating_sub(CONTEXT)..position]].concat();
    let after = [&bytes[position..length.min(position + CONTEXT)], dots(length - position > CONTEXT)].concat();
    let mut quote =
        |bytes: &[u8]| RString::from_bytes(vm, bytes, Encoding::BINARY).and_then(|it| vm.inspect(it.value()));
    let before = if position == 0 { String::new() } else { quote(&before)? + " " };
    Ok(format!("#<{class} {position}/{length} {before}@ {}>", quote(&after)?))
}
