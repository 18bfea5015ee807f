//! What a parse found besides its tree, as plain arrays. A location in one is two items: its start and its length.

use std::ffi::CStr;

use monoruby_vm::{Array, Encoding, Native, RString, Result, Symbol, Value, Vm, primitive};
use ruby_prism_sys::{self as sys, pm_location_t};

use super::parser::{Parsed, Token};

fn span(location: pm_location_t) -> [Value; 2] {
    [location.start, location.length].map(|number| Value::fixnum(number.into()))
}

/// A row for each item of one of Prism's linked lists.
///
/// # Safety
/// `first` is null or starts a live list that `next` walks.
unsafe fn rows<Item, const N: usize>(
    vm: &mut Vm,
    first: *const Item,
    next: unsafe extern "C" fn(*const Item) -> *const Item,
    row: impl Fn(&mut Vm, *const Item) -> Result<[Value; N]>,
) -> Result<Array> {
    let (rows, mut item) = (Array::new(vm), first);
    while !item.is_null() {
        let row = row(vm, item)?;
        let row = Array::of(vm, row);
        rows.push(vm, row.value())?;
        // SAFETY: the caller's promise.
        item = unsafe { next(item) };
    }
    Ok(rows)
}

#[primitive]
fn prism_encoding(vm: &Vm, parsed: Native<Parsed>) -> &'static str {
    parsed.get(vm).encoding().name()
}

#[primitive]
fn prism_line_offsets(vm: &mut Vm, parsed: Native<Parsed>) -> Result<Array> {
    // SAFETY: the parser is alive, and its list has at least the first line.
    let offsets = unsafe {
        let list = &*sys::pm_parser_line_offsets(parsed.get(vm).parser);
        std::slice::from_raw_parts(list.offsets, list.size)
    };
    Array::from_fn(vm, offsets.len(), |index| Value::fixnum(offsets[index].into()))
}

#[primitive]
fn prism_data_location(vm: &mut Vm, parsed: Native<Parsed>) -> Option<Array> {
    // SAFETY: the parser is alive.
    let location = *unsafe { sys::pm_parser_data_loc(parsed.get(vm).parser).as_ref() }?;
    (location.length > 0).then(|| Array::of(vm, span(location)))
}

/// Rows of whether it is inline, and its location.
#[primitive]
fn prism_comments(vm: &mut Vm, parsed: Native<Parsed>) -> Result<Array> {
    // SAFETY: the parser is alive, and so are its comments.
    unsafe {
        rows(vm, sys::pm_parser_comments_first(parsed.get(vm).parser), sys::pm_comment_next, |_, comment| {
            let [start, length] = span(sys::pm_comment_location(comment));
            Ok([(sys::pm_comment_type(comment) == sys::pm_comment_type_t::PM_COMMENT_INLINE).into(), start, length])
        })
    }
}

/// Rows of the key's location and the value's.
#[primitive]
fn prism_magic_comments(vm: &mut Vm, parsed: Native<Parsed>) -> Result<Array> {
    // SAFETY: the parser is alive, and so are its comments.
    unsafe {
        rows(vm, sys::pm_parser_magic_comments_first(parsed.get(vm).parser), sys::pm_magic_comment_next, |_, it| {
            let (key, value) = (span(sys::pm_magic_comment_key(it)), span(sys::pm_magic_comment_value(it)));
            Ok([key[0], key[1], value[0], value[1]])
        })
    }
}

/// Rows of the type, the message, the level's number and the location, for the errors or else the warnings.
#[primitive]
fn prism_diagnostics(vm: &mut Vm, parsed: Native<Parsed>, errors: bool) -> Result<Array> {
    let (parser, encoding) = (parsed.get(vm).parser, parsed.get(vm).encoding());
    let first = if errors { sys::pm_parser_errors_first } else { sys::pm_parser_warnings_first };
    // SAFETY: the parser is alive, and so are its diagnostics and their C strings.
    unsafe {
        rows(vm, first(parser), sys::pm_diagnostic_next, |vm, it| {
            let kind = Symbol::from_bytes(CStr::from_ptr(sys::pm_diagnostic_type(it)).to_bytes(), Encoding::US_ASCII);
            let message = RString::from_bytes(vm, CStr::from_ptr(sys::pm_diagnostic_message(it)).to_bytes(), encoding)?;
            let level = if errors {
                sys::pm_diagnostic_error_level(it) as i64
            } else {
                sys::pm_diagnostic_warning_level(it) as i64
            };
            let [start, length] = span(sys::pm_diagnostic_location(it));
            Ok([kind.into(), message.value().freeze(), Value::fixnum(level), start, length])
        })
    }
}

/// What the Ruby classes call a kind of token, if they have it at all.
fn earlier_name(kind: &[u8]) -> Option<&[u8]> {
    Some(match kind {
        b"BRACE_LEFT_ARGUMENT" | b"BRACE_LEFT_HASH" => b"BRACE_LEFT",
        b"KEYWORD_DO_BLOCK" | b"KEYWORD_DO_LAMBDA" => b"KEYWORD_DO",
        b"NEWLINE_TERMINATOR" => b"IGNORED_NEWLINE",
        b"PARENTHESIS_LEFT_GROUPING" => b"PARENTHESIS_LEFT",
        b"XSTRING_BEGIN" => b"BACKTICK",
        b"WORDS_SEP_IMPLICIT" => return None,
        _ => kind,
    })
}

/// Four items for each token: its type, its location, and the lexer's state after it.
#[primitive]
fn prism_tokens(vm: &mut Vm, parsed: Native<Parsed>) -> Result<Array> {
    let tokens = Array::new(vm);
    let mut scanned = std::mem::take(&mut parsed.get_mut(vm).tokens).into_iter().peekable();
    while let Some(mut token) = scanned.next() {
        // A comment used to include its line break.
        let is_line_break = |next: &Token| {
            matches!(earlier_name(next.kind.to_bytes()), Some(b"NEWLINE" | b"IGNORED_NEWLINE"))
                && next.bytes.start <= token.bytes.end
        };
        if let Some(line_break) = scanned.next_if(|next| token.kind == c"COMMENT" && is_line_break(next)) {
            token.bytes.end = token.bytes.end.max(line_break.bytes.end);
        }
        let Some(name) = earlier_name(token.kind.to_bytes()) else { continue };
        let [start, length] = [token.bytes.start, token.bytes.len()].map(|number| Value::fixnum(number as i64));
        let kind = Symbol::from_bytes(name, Encoding::US_ASCII).into();
        tokens.extend_from_slice(vm, &[kind, start, length, Value::fixnum(token.state.into())])?;
    }
    Ok(tokens)
}
