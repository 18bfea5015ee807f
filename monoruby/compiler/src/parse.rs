//! Runs Prism, and reads from its C library what the Rust bindings leave out.

use std::ffi::{CStr, c_char, c_int, c_void};

use corosensei::stack::DefaultStack;
use monoruby_bytecode::{Function, FunctionKind};
use ruby_prism::{CommandLineFlag, Node, ParseOptions, ParseResult, Scope, ScopeForwardingFlag, Version};
use ruby_prism_sys::{pm_error_level_t, pm_parser_t, pm_warning_level_t};

use crate::{Fault, Options, ProgramSwitches, SyntaxError, Unit, Warning, stack_left};

const PM_ERRORS_FORMAT_PLAIN: c_int = 1;

unsafe extern "C" {
    fn pm_buffer_new() -> *mut c_void;
    fn pm_buffer_free(buffer: *mut c_void);
    fn pm_buffer_value(buffer: *const c_void) -> *const u8;
    fn pm_buffer_length(buffer: *const c_void) -> usize;
    fn pm_errors_format(parser: *const pm_parser_t, buffer: *mut c_void, format: c_int) -> c_int;
    fn pm_parser_encoding_name(parser: *const pm_parser_t) -> *const c_char;
}

pub fn prism_options(options: &Options) -> ParseOptions {
    // The bindings panic on a NUL.
    let c_string = |text: &str| text.replace('\0', "\\0");
    let mut prism = ruby_prism::Options::default()
        .version(Version::CRuby4_0)
        .filepath(&c_string(options.path))
        .frozen_string_literal(options.literals.frozen)
        .line(options.first_line);
    if let Some(encoding) = options.encoding {
        prism = prism.encoding(&c_string(encoding));
    }
    match options.kind {
        Unit::Main(switches) => prism.command_line(command_line_flags(switches)),
        Unit::Required => prism,
        Unit::Eval { outer } => prism.scope(outer_scope(outer)).scope(Scope::default()),
    }
    .build()
}

/// Under `-n` and `-p`, Prism puts the program's statements inside a `while gets` loop.
fn command_line_flags(switches: ProgramSwitches) -> Vec<CommandLineFlag> {
    let flags = [
        (switches.inline, CommandLineFlag::E),
        (switches.loops, CommandLineFlag::N),
        (switches.prints, CommandLineFlag::P),
        (switches.splits, CommandLineFlag::A),
        (switches.chomps, CommandLineFlag::L),
    ];
    flags.into_iter().filter_map(|(given, flag)| given.then_some(flag)).collect()
}

/// Everything that an eval sees around it, as one scope. Code generation finds the function that owns each name.
fn outer_scope(outer: &[&Function]) -> Scope {
    fn locals(function: &Function) -> impl Iterator<Item = &[u8]> {
        function.locals.iter().map(|&name| function.name_of(name))
    }
    let visible = outer.iter().flat_map(|function| locals(function));
    let visible = visible.filter(|name| !matches!(name, [b'%' | b'*' | b'&' | b'.', ..] | [b'_', b'1'..=b'9']));
    let method = outer.iter().find(|function| function.kind == FunctionKind::Method);
    let declares = |name: &[u8]| method.is_some_and(|method| locals(method).any(|local| local == name));
    let forwarding = if declares(b"...") {
        vec![ScopeForwardingFlag::All]
    } else {
        let anonymous = [
            ("*", ScopeForwardingFlag::Positionals),
            ("**", ScopeForwardingFlag::Keywords),
            ("&", ScopeForwardingFlag::Block),
        ];
        anonymous.into_iter().filter(|(name, _)| declares(name.as_bytes())).map(|(_, flag)| flag).collect()
    };
    Scope::default().locals(visible.map(<[u8]>::to_vec).collect()).forwarding(forwarding)
}

/// Runs Prism on `length` bytes of source with all the stack that it may need, if that can be had.
pub fn with_parser_stack<T>(length: usize, stack_limit: usize, run: impl FnOnce() -> T) -> Option<T> {
    // Prism recurses without looking at the stack, at most once per byte, and gives up at a depth of 10,000.
    let worst_case = 64 * 1024 + length.min(10_000) * 4096;
    if stack_left(stack_limit) >= worst_case {
        return Some(run());
    }
    Some(corosensei::on_stack(DefaultStack::new(worst_case).ok()?, run))
}

pub fn parse<'a>(
    text: &'a [u8],
    prism_options: &'a ParseOptions,
    options: &Options,
) -> Result<ParseResult<'a>, SyntaxError> {
    if u32::try_from(text.len()).is_err() {
        return Err(SyntaxError { message: "source is larger than 4 GiB".to_owned(), fault: Fault::Syntax });
    }
    let run = || ruby_prism::parse_with_options(text, prism_options);
    let parsed = with_parser_stack(text.len(), options.stack_limit, run).ok_or_else(SyntaxError::too_deep)?;
    if parsed.is_failure() {
        Err(SyntaxError { message: format_errors(&parsed, options.path), fault: fault_of(&parsed) })
    } else {
        Ok(parsed)
    }
}

/// The parser, which lives as long as `parsed`.
fn parser_of(parsed: &ParseResult) -> *const pm_parser_t {
    match parsed.node() {
        Node::ProgramNode { parser, .. } => parser,
        _ => unreachable!("the root of a tree is a program"),
    }
}

fn fault_of(failed: &ParseResult) -> Fault {
    // SAFETY: the parser is alive, and has at least one error.
    let level =
        unsafe { ruby_prism_sys::pm_diagnostic_error_level(ruby_prism_sys::pm_parser_errors_first(parser_of(failed))) };
    if level == pm_error_level_t::PM_ERROR_LEVEL_ARGUMENT { Fault::Encoding } else { Fault::Syntax }
}

/// What the `frozen_string_literal` comment, or else the command line, says.
pub fn frozen_string_literals(parsed: &ParseResult) -> Option<bool> {
    // SAFETY: the parser is alive.
    let setting = unsafe { ruby_prism_sys::pm_parser_frozen_string_literal(parser_of(parsed)) };
    (setting != 0).then_some(setting > 0)
}

fn format_errors(parsed: &ParseResult, path: &str) -> String {
    // Prism indents each error to its column, so a cascade of them on one long line would take gigabytes.
    const MOST_COLUMNS: u64 = 1 << 24;
    let columns: u64 = parsed.errors().map(|error| u64::from(error.location().end_column())).sum();
    if let Some(first) = parsed.errors().next().filter(|_| columns > MOST_COLUMNS) {
        return format!("{path}:{}: {}", first.location().start_line(), String::from_utf8_lossy(first.message()));
    }
    // SAFETY: the parser is alive and has errors, so the buffer holds text. It is copied before the buffer is freed.
    unsafe {
        let buffer = pm_buffer_new();
        pm_errors_format(parser_of(parsed), buffer, PM_ERRORS_FORMAT_PLAIN);
        let text = std::slice::from_raw_parts(pm_buffer_value(buffer), pm_buffer_length(buffer));
        let message = String::from_utf8_lossy(text).into_owned();
        pm_buffer_free(buffer);
        message
    }
}

pub fn encoding_name(parsed: &ParseResult) -> String {
    // SAFETY: the parser is alive, and the names of encodings are static C strings.
    unsafe { CStr::from_ptr(pm_parser_encoding_name(parser_of(parsed))) }.to_string_lossy().into_owned()
}

pub fn warnings(parsed: &ParseResult) -> Vec<Warning> {
    // SAFETY: the parser is alive.
    let mut raw = unsafe { ruby_prism_sys::pm_parser_warnings_first(parser_of(parsed)) };
    let convert = |warning: ruby_prism::Diagnostic| {
        // SAFETY: `raw` walks the same list as the iterator, so it points at this warning.
        let level = unsafe {
            let level = ruby_prism_sys::pm_diagnostic_warning_level(raw);
            raw = ruby_prism_sys::pm_diagnostic_next(raw);
            level
        };
        Warning {
            line: Some(warning.location().start_line()),
            message: String::from_utf8_lossy(warning.message()).into_owned(),
            verbose: level == pm_warning_level_t::PM_WARNING_LEVEL_VERBOSE,
        }
    };
    parsed.warnings().map(convert).collect()
}

pub fn data_offset(parsed: &ParseResult) -> Option<usize> {
    let section = parsed.data_loc()?;
    let marker_line = section.as_slice().split_inclusive(|&byte| byte == b'\n').next()?;
    Some(section.start() as usize + marker_line.len())
}
