//! The Symbol class. Most of its methods are String's, applied to the name.

use monoruby_vm::{Array, CodeRange, Encoding, NativeData, Proc, RString, Result, Symbol, Value, Vm, ruby_method};

use super::string;
use super::string::inspect::{inspect as inspect_string, inspect_encoding, is_printable};
use super::support::{char_count, characters, decode_char, encoding_object};

pub(super) fn define(vm: &mut Vm) {
    vm.forbid_instances(vm.classes.symbol);
}

#[ruby_method("Symbol", "to_s", "id2name")]
fn chilled_name(vm: &mut Vm, this: Symbol) -> RString {
    to_s(vm, this).chill(monoruby_vm::Chill::SymbolName)
}

pub(crate) fn to_s(vm: &mut Vm, this: Symbol) -> RString {
    RString::from_symbol(vm, this)
}

/// What `name` has returned, by symbol. String literals keep these alive.
#[derive(Default)]
struct Names(Vec<Option<RString>>);

impl NativeData for Names {}

#[ruby_method("Symbol", "name")]
pub(crate) fn name(vm: &mut Vm, this: Symbol) -> RString {
    if let Some(&Some(name)) = vm.state::<Names>().0.get(this.index()) {
        return name;
    }
    let name = vm.string_literal(this.bytes(), this.encoding());
    let names = &mut vm.state::<Names>().0;
    names.resize(names.len().max(this.index() + 1), None);
    *names[this.index()].insert(name)
}

#[ruby_method("Symbol", "to_sym", "intern", intrinsic = Itself)]
fn to_sym(_vm: &Vm, this: Value) -> Value {
    this
}

#[ruby_method("Symbol", "to_proc")]
fn to_proc(vm: &mut Vm, this: Symbol) -> Proc {
    vm.symbol_proc(this)
}

#[ruby_method("Symbol", "==", "===", intrinsic = Identical)]
fn equal(_vm: &Vm, this: Value, other: Value) -> bool {
    this == other
}

#[ruby_method("Symbol", "<=>")]
fn compare(_vm: &Vm, this: Symbol, other: Value) -> Option<i64> {
    let key = |symbol: Symbol| (symbol.bytes(), symbol.encoding().0);
    Some(key(this).cmp(&key(other.as_symbol()?)) as i64)
}

#[ruby_method("Symbol", "casecmp")]
fn casecmp(vm: &mut Vm, this: Symbol, other: Value) -> Result<Option<i64>> {
    let (this, other) = (to_s(vm, this), other.as_symbol().map(|other| to_s(vm, other)));
    other.map_or(Ok(None), |other| string::casecmp(vm, this, other.value()))
}

#[ruby_method("Symbol", "casecmp?")]
fn casecmp_equal(vm: &mut Vm, this: Symbol, other: Value) -> Result<Option<bool>> {
    let (this, other) = (to_s(vm, this), other.as_symbol().map(|other| to_s(vm, other)));
    other.map_or(Ok(None), |other| string::casecmp_equal(vm, this, other.value()))
}

#[ruby_method("Symbol", "length", "size")]
fn length(vm: &mut Vm, this: Symbol) -> usize {
    if this.code_range() == CodeRange::Ascii {
        return this.bytes().len();
    }
    let name = to_s(vm, this);
    char_count(vm, name)
}

#[ruby_method("Symbol", "empty?")]
fn is_empty(_vm: &Vm, this: Symbol) -> bool {
    this.bytes().is_empty()
}

#[ruby_method("Symbol", "encoding")]
fn encoding(vm: &mut Vm, this: Symbol) -> Value {
    encoding_object(vm, this.encoding())
}

#[ruby_method("Symbol", "[]", "slice")]
fn slice(vm: &mut Vm, this: Symbol, index: Value, second: Option<Value>) -> Result<Option<RString>> {
    let name = to_s(vm, this);
    string::slice(vm, name, index, second)
}

#[ruby_method("Symbol", "succ", "next")]
fn successor(vm: &mut Vm, this: Symbol) -> Result<Symbol> {
    let name = to_s(vm, this);
    string::successor(vm, name).map(RString::to_symbol)
}

#[ruby_method("Symbol", "end_with?")]
fn ends_with(vm: &mut Vm, this: Symbol, suffixes: &[Value]) -> Result<bool> {
    let name = to_s(vm, this);
    string::ends_with_any(vm, name, suffixes)
}

#[ruby_method("Symbol", "all_symbols", singleton)]
fn all_symbols(vm: &mut Vm, _: Value) -> Result<Array> {
    Array::from_slice(vm, &Symbol::all().map(Value::from).collect::<Vec<_>>())
}

const OPERATORS: &str = "+ - * / % ** +@ -@ ~ ! != !~ == === =~ < <= <=> << > >= >> & | ^ [] []= `";

/// Whether `:` and then these bytes is a symbol literal. Characters beyond ASCII have been replaced by letters.
fn is_bare(name: &[u8]) -> bool {
    let is_word_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let is_word = |word: &[u8]| word.first().is_some_and(|it| !it.is_ascii_digit()) && word.iter().all(is_word_byte);
    match name {
        [b'$', only] if b"~*$?!@/\\;,.=:<>\"&`'+0".contains(only) => true,
        [b'$', b'-', option] => is_word_byte(option),
        [b'$', b'1'..=b'9', digits @ ..] => digits.iter().all(u8::is_ascii_digit),
        [b'@', b'@', word @ ..] | [b'@' | b'$', word @ ..] => is_word(word),
        [word @ .., b'?' | b'!' | b'='] if is_word(word) => true,
        _ => is_word(name) || OPERATORS.split(' ').any(|operator| operator.as_bytes() == name),
    }
}

/// Whether `inspect` shows the name without quotes.
pub(crate) fn needs_no_quotes(vm: &mut Vm, symbol: Symbol) -> bool {
    let encoding = symbol.encoding();
    if encoding == Encoding::US_ASCII {
        return is_bare(symbol.bytes());
    }
    let simplified = characters(encoding, symbol.bytes()).map(|bytes| match decode_char(encoding, bytes)?.0 {
        code @ ..0x80 => Some(code as u8),
        code => is_printable(encoding, code).then_some(b'a'),
    });
    encoding == inspect_encoding(vm) && simplified.collect::<Option<Vec<u8>>>().is_some_and(|name| is_bare(&name))
}

#[ruby_method("Symbol", "inspect")]
fn inspect(vm: &mut Vm, this: Symbol) -> Result<RString> {
    let name = to_s(vm, this);
    let shown = if needs_no_quotes(vm, this) { name } else { inspect_string(vm, name)? };
    let literal = RString::with_capacity(vm, shown.len() + 1, shown.encoding())?;
    literal.push_bytes(vm, b":")?;
    literal.push_part(vm, shown, 0..shown.len()).map(|()| literal)
}
