//! `CGI::EscapeExt`. It goes in front of the Ruby methods of `CGI::Escape`, which serve UTF-16 and its like.

use monoruby_core::text::support::{encode_char, to_encoding};
use monoruby_vm::{Args, CodeRange, Encoding, RString, Result, Symbol, Value, Vm, library, ruby_method, sym};

use super::{ENTITIES, Replacement, rewrite};

library!("cgi/escape", define);

fn define(vm: &mut Vm) -> Result<()> {
    let cgi = vm.class_named("CGI").unwrap_or_else(|| vm.define_class("CGI", vm.classes.object));
    let [escape, native] =
        ["CGI::Escape", "CGI::EscapeExt"].map(|path| vm.class_named(path).unwrap_or_else(|| vm.define_module(path)));
    vm.include_module(escape, native, true)?;
    let singleton = vm.metaclass(cgi);
    vm.include_module(singleton, native, false)
}

/// Runs `work` if the text's encoding suits it, and otherwise the Ruby method of this name.
fn natively(
    vm: &mut Vm,
    this: Value,
    name: Symbol,
    text: RString,
    extra: Option<Value>,
    work: impl FnOnce(&mut Vm) -> Result<Option<RString>>,
) -> Result<Value> {
    if text.encoding().is_ascii_compatible() {
        return Ok(work(vm)?.unwrap_or_else(|| text.copy(vm)).value());
    }
    let arguments = [text.value(), extra.unwrap_or_default()];
    let args = Args::new(&arguments[..1 + usize::from(extra.is_some())]);
    match vm.class_named("CGI::Escape").and_then(|module| module.own_method(name)) {
        Some(method) => vm.invoke(method, this, &args),
        None => Err(vm.not_implemented_error(format!("{name} needs cgi/escape.rb for {}", text.encoding()))),
    }
}

#[ruby_method("CGI::EscapeExt", "escapeHTML")]
fn escape_html(vm: &mut Vm, this: Value, text: RString) -> Result<Value> {
    natively(vm, this, sym!("escapeHTML"), text, None, |vm| super::escape_html(vm, text))
}

/// The character that a reference such as `&lt;` or `&#x3c;` stands for.
fn character_reference(text: &[u8], encoding: Encoding) -> Option<Replacement> {
    if let Some((byte, name)) = ENTITIES.into_iter().chain([(b'\'', &b"&apos;"[..])]).find(|it| text.starts_with(it.1))
    {
        return Some(Replacement::new(name.len(), &[byte]));
    }
    let (radix, prefix) = match text {
        [_, b'#', b'x' | b'X', ..] => (16, 3),
        [_, b'#', ..] => (10, 2),
        _ => return None,
    };
    let end = prefix + text[prefix..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count();
    let code = u32::from_str_radix(str::from_utf8(&text[prefix..end]).ok()?, radix).ok()?;
    let replacement = |bytes: &[u8]| (text.get(end) == Some(&b';')).then(|| Replacement::new(end + 1, bytes));
    match code {
        0..0x80 => replacement(&[code as u8]),
        0x80..0x100 if encoding.name() == "ISO-8859-1" => replacement(&[code as u8]),
        _ if encoding != Encoding::UTF_8 => None,
        // As in CRuby, a surrogate gives invalid bytes, and the last code point is left alone.
        0xd800..0xe000 => replacement(&[0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8]),
        0x80..0x10ffff => replacement(&encode_char(encoding, code)?),
        _ => None,
    }
}

#[ruby_method("CGI::EscapeExt", "unescapeHTML")]
fn unescape_html(vm: &mut Vm, this: Value, text: RString) -> Result<Value> {
    natively(vm, this, sym!("unescapeHTML"), text, None, |vm| {
        rewrite(vm, text, |byte| byte == b'&', |rest| character_reference(rest, text.encoding()))
    })
}

fn percent_encode(vm: &mut Vm, text: RString, plus_for_space: bool) -> Result<Option<RString>> {
    let digit = |value: u8| b"0123456789ABCDEF"[usize::from(value)];
    let is_reserved = |byte: u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'-' | b'.' | b'_' | b'~');
    rewrite(vm, text, is_reserved, |rest| match rest[0] {
        b' ' if plus_for_space => Some(Replacement::new(1, b"+")),
        byte => Some(Replacement::new(1, &[b'%', digit(byte >> 4), digit(byte & 15)])),
    })
}

#[ruby_method("CGI::EscapeExt", "escape")]
fn escape(vm: &mut Vm, this: Value, text: RString) -> Result<Value> {
    natively(vm, this, sym!("escape"), text, None, |vm| percent_encode(vm, text, true))
}

#[ruby_method("CGI::EscapeExt", "escapeURIComponent", "escape_uri_component")]
fn escape_component(vm: &mut Vm, this: Value, text: RString) -> Result<Value> {
    natively(vm, this, sym!("escapeURIComponent"), text, None, |vm| percent_encode(vm, text, false))
}

/// The result has the given encoding, or else the receiver's `@@accept_charset`, if it is valid in that.
fn percent_decode(
    vm: &mut Vm,
    this: Value,
    text: RString,
    encoding: Option<Value>,
    plus_for_space: bool,
) -> Result<Option<RString>> {
    let holder = this.as_class().unwrap_or_else(|| vm.real_class_of(this));
    let encoding = encoding.map_or_else(|| vm.get_class_variable(holder, sym!("@@accept_charset")), Ok)?;
    let encoding = to_encoding(vm, encoding)?;
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let is_special = |byte| byte == b'%' || byte == b'+' && plus_for_space;
    let decoded = rewrite(vm, text, is_special, |rest| match *rest {
        [b'+', ..] => Some(Replacement::new(1, b" ")),
        [_, high, low, ..] => Some(Replacement::new(3, &[(digit(high)? << 4 | digit(low)?) as u8])),
        _ => None,
    })?;
    let decoded = decoded.unwrap_or_else(|| text.copy(vm));
    decoded.set_encoding(encoding);
    if decoded.code_range() == CodeRange::Broken {
        decoded.set_encoding(text.encoding());
    }
    Ok(Some(decoded))
}

#[ruby_method("CGI::EscapeExt", "unescape")]
fn unescape(vm: &mut Vm, this: Value, text: RString, encoding: Option<Value>) -> Result<Value> {
    natively(vm, this, sym!("unescape"), text, encoding, |vm| percent_decode(vm, this, text, encoding, true))
}

#[ruby_method("CGI::EscapeExt", "unescapeURIComponent", "unescape_uri_component")]
fn unescape_component(vm: &mut Vm, this: Value, text: RString, encoding: Option<Value>) -> Result<Value> {
    let name = sym!("unescapeURIComponent");
    natively(vm, this, name, text, encoding, |vm| percent_decode(vm, this, text, encoding, false))
}
