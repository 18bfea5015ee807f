//! Making regexps: literals, `new`, `escape` and `union`.

use std::rc::Rc;

use monoruby_vm::{
    Args, Array, Class, Conversion, Encoding, FromValue, Keywords, Native, RString, Result, Symbol, Value, Vm,
    primitive, ruby_method, sym,
};

use super::pattern::{IGNORE_CASE, OPTION_LETTERS, OPTION_NAMES, Pattern, recode};
use super::{Regexp, classes, display, pattern_of, timeout};
use crate::text::support::{characters, decode_char};

fn compile(vm: &mut Vm, source: RString, encoding: Encoding, options: u8) -> Result<Rc<Pattern>> {
    let source = source.as_bytes(vm).to_vec();
    Pattern::get(vm, &source, encoding, options)
}

fn wrap(vm: &mut Vm, pattern: Rc<Pattern>) -> Native<Regexp> {
    let class = classes(vm).regexp;
    Native::new(vm, class, Regexp { pattern: Some(pattern), ..Regexp::default() })
}

pub(super) fn from_source(vm: &mut Vm, source: RString) -> Result<Native<Regexp>> {
    let pattern = compile(vm, source, source.encoding(), 0)?;
    Ok(wrap(vm, pattern))
}

#[primitive]
fn build_regexp(vm: &mut Vm, source: RString, options: i64, encoding: Option<Symbol>) -> Result<Value> {
    let encoding = encoding.and_then(|name| Encoding::find(&name.to_string())).unwrap_or(source.encoding());
    let error = classes(vm).error;
    if encoding != source.encoding() && source.encoding() != Encoding::BINARY && !source.is_ascii() {
        let message =
            format!("regexp encoding option '{encoding}' differs from source encoding '{}'", source.encoding());
        return Err(vm.error(error, message));
    }
    let pattern = compile(vm, source, encoding, options as u8)?;
    Ok(wrap(vm, pattern).value().freeze())
}

/// Why `build_regexp` would fail, if it would. Its warnings wait until the literal runs.
#[primitive]
fn regexp_literal_fault(
    vm: &mut Vm,
    source: RString,
    options: i64,
    encoding: Option<Symbol>,
) -> Result<Option<RString>> {
    let verbose = std::mem::replace(&mut vm.verbose, Value::NIL);
    let built = build_regexp(vm, source, options, encoding);
    vm.verbose = verbose;
    let (Err(raised), error) = (built, classes(vm).error) else { return Ok(None) };
    let exception = vm.rescue(raised, error)?;
    vm.to_s(exception).map(Some)
}

fn options_from(vm: &mut Vm, value: Value) -> Result<u8> {
    if let Some(bits) = value.as_fixnum() {
        return Ok(OPTION_NAMES.iter().map(|&(_, bit)| bits as u8 & bit).sum());
    }
    if let Some(letters) = vm.try_convert(value, Conversion::TO_STR)? {
        let add = |options, letter| Some(options | OPTION_LETTERS.iter().find(|it| it.0 == letter)?.1);
        let options = letters.as_bytes(vm).iter().copied().try_fold(0, add);
        return options
            .ok_or_else(|| vm.argument_error(format!("unknown regexp option: {}", letters.to_string_lossy())));
    }
    if value.is_truthy() && value != Value::TRUE && vm.verbose.is_truthy() {
        let shown = vm.inspect(value)?;
        vm.warn(format!("expected true or false as ignorecase: {shown}"))?;
    }
    Ok(if value.is_truthy() { IGNORE_CASE } else { 0 })
}

/// The pattern that the arguments of `Regexp.new` describe.
fn pattern_from(vm: &mut Vm, source: Value, options: Option<Value>) -> Result<Rc<Pattern>> {
    let options = options.and_then(Value::non_nil);
    if let Some(regexp) = source.as_native() {
        if options.is_some() {
            vm.warn("flags ignored")?;
        }
        return pattern_of(vm, regexp);
    }
    let options = options.map_or(Ok(0), |options| options_from(vm, options))?;
    let source = RString::from_value(vm, source)?;
    compile(vm, source, source.encoding(), options)
}

fn install(vm: &mut Vm, this: Native<Regexp>, pattern: Rc<Pattern>, timeout: Option<f64>) -> Result<Native<Regexp>> {
    vm.check_frozen(this)?;
    if this.get(vm).pattern.is_some() {
        return Err(vm.type_error("already initialized regexp"));
    }
    *this.get_mut(vm) = Regexp { pattern: Some(pattern), timeout, ..Regexp::default() };
    Ok(this)
}

#[ruby_method("Regexp", "initialize", private)]
fn initialize(
    vm: &mut Vm,
    this: Native<Regexp>,
    source: Value,
    options: Option<Value>,
    keywords: Keywords,
) -> Result<Native<Regexp>> {
    let [seconds] = keywords.take(vm, [sym!("timeout")])?;
    let pattern = pattern_from(vm, source, options)?;
    let timeout = timeout::from_value(vm, seconds.unwrap_or_default())?;
    install(vm, this, pattern, timeout)
}

#[ruby_method("Regexp", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Native<Regexp>, original: Native<Regexp>) -> Result<Native<Regexp>> {
    if this == original {
        return Ok(this);
    }
    let pattern = pattern_of(vm, original)?;
    install(vm, this, pattern, original.get(vm).timeout)
}

#[ruby_method("Regexp", "compile", singleton)]
fn new_instance(vm: &mut Vm, class: Class, args: &Args) -> Result<Value> {
    let regexp = vm.allocate_instance(class)?;
    vm.send_with(regexp, sym!("initialize"), args)?;
    Ok(regexp)
}

#[ruby_method("Regexp", "linear_time?", singleton)]
fn is_linear_time(vm: &mut Vm, _: Value, source: Value, options: Option<Value>, keywords: Keywords) -> Result<bool> {
    keywords.take(vm, [sym!("timeout")])?;
    Ok(pattern_from(vm, source, options)?.is_linear())
}

fn try_to_regexp(vm: &mut Vm, value: Value) -> Result<Option<Native<Regexp>>> {
    vm.try_convert(value, Conversion { class: "Regexp", method: || sym!("to_regexp"), cast: Value::as_native })
}

#[ruby_method("Regexp", "try_convert", singleton)]
fn try_convert(vm: &mut Vm, _: Value, value: Value) -> Result<Option<Native<Regexp>>> {
    try_to_regexp(vm, value)
}

/// A Symbol's name, or a String through `to_str`.
#[inline]
pub(super) fn text_operand(vm: &mut Vm, value: Value) -> Result<RString> {
    match value.as_symbol() {
        Some(symbol) => Ok(RString::from_symbol(vm, symbol)),
        None => RString::from_value(vm, value),
    }
}

/// The letter that follows a backslash to stand for each byte, or 0 if the byte stands for itself.
const QUOTED_AS: [u8; 256] = {
    let (special, letters) = (b"\t\n\x0b\x0c\r[]{}()|-*.\\?+^$# ", b"tnvfr[]{}()|-*.\\?+^$# ");
    let (mut table, mut at) = ([0; 256], 0);
    while at < special.len() {
        table[special[at] as usize] = letters[at];
        at += 1;
    }
    table
};

pub(super) fn quote(vm: &mut Vm, text: RString) -> Result<RString> {
    let encoding = if text.is_ascii() { Encoding::US_ASCII } else { text.encoding() };
    let mut quoted = Vec::with_capacity(2 * text.len());
    if encoding.is_single_byte() || encoding == Encoding::UTF_8 {
        for &byte in text.as_bytes(vm) {
            match QUOTED_AS[usize::from(byte)] {
                0 => quoted.push(byte),
                letter => quoted.extend_from_slice(&[b'\\', letter]),
            }
        }
        return RString::from_bytes(vm, &quoted, encoding);
    }
    for character in characters(encoding, text.as_bytes(vm)) {
        match decode_char(encoding, character).and_then(|(code, _)| QUOTED_AS.get(code as usize)) {
            None | Some(0) => quoted.extend_from_slice(character),
            Some(&letter) => quoted.extend_from_slice(&recode(&[b'\\', letter], Encoding::US_ASCII, encoding)),
        }
    }
    RString::from_bytes(vm, &quoted, encoding)
}

#[ruby_method("Regexp", "escape", "quote", singleton)]
fn escape(vm: &mut Vm, _: Value, text: Value) -> Result<RString> {
    let text = text_operand(vm, text)?;
    quote(vm, text)
}

#[ruby_method("Regexp", "union", singleton)]
fn union(vm: &mut Vm, _: Value, patterns: &[Value]) -> Result<Native<Regexp>> {
    let listed = if let [only] = *patterns { vm.try_convert(only, Conversion::TO_ARY)? } else { None };
    let patterns = listed.map_or_else(|| Array::from_slice(vm, patterns), Ok)?;
    let source = match *patterns.as_slice(vm) {
        [] => RString::new(vm, "(?!)"),
        [only] => match try_to_regexp(vm, only)? {
            Some(regexp) => return Ok(regexp),
            None => escape(vm, Value::NIL, only)?,
        },
        _ => {
            let mut union = Union { source: RString::new(vm, ""), fixed: None, has_ascii_part: false };
            patterns.iter().try_for_each(|pattern| union.add(vm, pattern))?;
            union.source.set_encoding(union.fixed.unwrap_or(Encoding::US_ASCII));
            union.source
        }
    };
    from_source(vm, source)
}

struct Union {
    source: RString,
    fixed: Option<Encoding>,
    has_ascii_part: bool,
}

impl Union {
    fn add(&mut self, vm: &mut Vm, pattern: Value) -> Result<()> {
        let is_first = self.fixed.is_none() && !self.has_ascii_part;
        let (part, is_fixed) = match try_to_regexp(vm, pattern)? {
            Some(regexp) => (display::to_s(vm, regexp)?, pattern_of(vm, regexp)?.is_fixed()),
            None => escape(vm, Value::NIL, pattern).map(|text| (text, !text.is_ascii()))?,
        };
        let encoding = part.encoding();
        if !is_fixed {
            self.has_ascii_part = true;
        } else if let Some(earlier) = self.fixed.replace(encoding).filter(|&it| it != encoding) {
            let (earlier, encoding) = (earlier.name(), encoding.name());
            return Err(vm.argument_error(format!("incompatible encodings: {earlier} and {encoding}")));
        }
        if let Some(wide) = self.fixed.filter(|it| self.has_ascii_part && !it.is_ascii_compatible()) {
            return Err(vm.argument_error(format!("ASCII incompatible encoding: {wide}")));
        }
        if !is_first {
            self.source.push_bytes(vm, &recode(b"|", Encoding::US_ASCII, encoding))?;
        }
        self.source.push_part(vm, part, 0..part.len())
    }
}
