//! Runs the parser with a program's options, and owns all that its results point into.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ops::Range;
use std::ptr::null_mut;

use monoruby_vm::{
    Array, Encoding, FromValue, Hash, Native, NativeData, RString, Result, Symbol, Value, Vm, primitive,
};
use ruby_prism_sys::{self as sys, pm_parser_t};

#[repr(C)]
struct RawToken {
    kind: c_int,
    start: *const u8,
    end: *const u8,
}

type TokenCallback = unsafe extern "C" fn(*mut pm_parser_t, *const RawToken, *mut c_void);

// Prism has these, and its bindings leave them out.
unsafe extern "C" {
    fn pm_parser_lex_callback_set(parser: *mut pm_parser_t, callback: Option<TokenCallback>, data: *mut c_void);
    fn pm_parser_lex_state(parser: *const pm_parser_t) -> c_int;
    fn pm_parser_encoding_name(parser: *const pm_parser_t) -> *const c_char;
    fn pm_token_type(kind: c_int) -> *const c_char;
}

pub struct Token {
    pub kind: &'static CStr,
    pub bytes: Range<usize>,
    /// The lexer's state after it.
    pub state: c_int,
}

pub struct Parsed {
    pub parser: *mut pm_parser_t,
    pub root: *const sys::pm_node_t,
    pub tokens: Vec<Token>,
    arena: *mut sys::pm_arena_t,
    options: *mut sys::pm_options_t,
    /// The source, and the strings of the options.
    texts: Vec<Vec<u8>>,
}

impl NativeData for Parsed {}

impl Drop for Parsed {
    fn drop(&mut self) {
        // SAFETY: this owns all three, and the parser goes before its arena.
        unsafe {
            if !self.parser.is_null() {
                sys::pm_parser_free(self.parser);
            }
            sys::pm_arena_free(self.arena);
            sys::pm_options_free(self.options);
        }
    }
}

unsafe extern "C" fn collect_token(parser: *mut pm_parser_t, token: *const RawToken, tokens: *mut c_void) {
    // SAFETY: Prism passes itself, a token of its source, and the vector that it was given. Kinds' names are static.
    unsafe {
        let (RawToken { kind, start, end }, origin) = (&*token, sys::pm_parser_start(parser).addr());
        let (kind, state) = (CStr::from_ptr(pm_token_type(*kind)), pm_parser_lex_state(parser));
        (*tokens.cast::<Vec<Token>>()).push(Token { kind, bytes: start.addr() - origin..end.addr() - origin, state });
    }
}

impl Parsed {
    pub fn encoding(&self) -> Encoding {
        // SAFETY: the parser is alive, and the names of encodings are static C strings.
        let name = unsafe { CStr::from_ptr(pm_parser_encoding_name(self.parser)) };
        Encoding::find(&name.to_string_lossy()).unwrap_or(Encoding::BINARY)
    }

    /// A copy that lives as long as the parser, with a NUL after it.
    fn keep(&mut self, bytes: &[u8]) -> *const u8 {
        self.texts.push([bytes, b"\0"].concat());
        self.texts[self.texts.len() - 1].as_ptr()
    }

    fn keep_c_string(&mut self, vm: &mut Vm, value: Value) -> Result<*const c_char> {
        let text = RString::from_value(vm, value)?;
        let text = CString::new(text.as_bytes(vm)).map_err(|_| vm.argument_error("string contains null byte"))?;
        Ok(self.keep(text.as_bytes()).cast())
    }

    /// Each scope is an Array of its forwarding flags and then its locals' names.
    fn set_scopes(&mut self, vm: &mut Vm, scopes: Array) -> Result<()> {
        let scopes = scopes.iter().map(|scope| {
            let scope = Array::from_value(vm, scope)?;
            let names = scope.iter().filter_map(|name| Some(name.as_symbol()?.bytes())).collect::<Vec<_>>();
            Ok((i64::from_value(vm, scope.at(0))? as u8, names))
        });
        let scopes = scopes.collect::<Result<Vec<_>>>()?;
        // SAFETY: the options are live, each index is within the count just given, and symbols' names are static.
        unsafe {
            if !sys::pm_options_scopes_init(self.options, scopes.len()) {
                return Err(vm.no_memory_error());
            }
            for (index, (forwarding, names)) in scopes.iter().enumerate() {
                let scope = sys::pm_options_scope_mut(self.options, index);
                sys::pm_options_scope_init(scope, names.len());
                sys::pm_options_scope_forwarding_set(scope, *forwarding);
                for (index, name) in names.iter().enumerate() {
                    sys::pm_string_init(sys::pm_options_scope_local_mut(scope, index), name.as_ptr(), name.len());
                }
            }
        }
        Ok(())
    }

    fn set_option(&mut self, vm: &mut Vm, name: &[u8], value: Value) -> Result<()> {
        let (options, flag) = (self.options, value.is_truthy());
        // SAFETY: the options are live, and so are the strings that they keep pointers to.
        unsafe {
            match name {
                b"filepath" => sys::pm_options_filepath_set(options, self.keep_c_string(vm, value)?),
                b"encoding" if flag => sys::pm_options_encoding_set(options, self.keep_c_string(vm, value)?),
                b"encoding" => sys::pm_options_encoding_locked_set(options, true),
                b"line" => sys::pm_options_line_set(options, i64::from_value(vm, value)? as i32),
                b"command_line" => sys::pm_options_command_line_set(options, i64::from_value(vm, value)? as u8),
                b"frozen_string_literal" => sys::pm_options_frozen_string_literal_set(options, flag),
                b"main_script" => sys::pm_options_main_script_set(options, flag),
                b"partial_script" => sys::pm_options_partial_script_set(options, flag),
                b"scopes" => Array::from_value(vm, value).and_then(|scopes| self.set_scopes(vm, scopes))?,
                b"version" => {
                    let version = CStr::from_ptr(self.keep_c_string(vm, value)?);
                    if !sys::pm_options_version_set(options, version.as_ptr(), version.count_bytes()) {
                        return Err(vm.argument_error(format!("invalid version: {}", version.to_string_lossy())));
                    }
                }
                _ => return Err(vm.argument_error(format!("unknown keyword: {}", String::from_utf8_lossy(name)))),
            }
        }
        Ok(())
    }
}

#[primitive]
fn prism_parse(vm: &mut Vm, source: RString, options: Hash, with_tokens: bool) -> Result<Native<Parsed>> {
    // SAFETY: they take nothing, and give what `Parsed` frees.
    let (arena, raw_options) = unsafe { (sys::pm_arena_new(), sys::pm_options_new()) };
    let (tokens, texts) = (Vec::new(), Vec::new());
    let mut parsed = Parsed { parser: null_mut(), root: null_mut(), tokens, arena, options: raw_options, texts };
    for (name, value) in options.iter() {
        let name = Symbol::from_value(vm, name)?;
        parsed.set_option(vm, name.bytes(), value)?;
    }
    let length = source.len();
    // A location is packed into a fixnum.
    if length >= 1 << 30 {
        return Err(vm.range_error("source is larger than 1 GiB"));
    }
    let start = parsed.keep(source.as_bytes(vm));
    // SAFETY: `parsed` owns the source, the arena and the options. Tokens are collected only during this call.
    let run = || unsafe {
        parsed.parser = sys::pm_parser_new(arena, start, length, raw_options);
        if with_tokens {
            pm_parser_lex_callback_set(parsed.parser, Some(collect_token), (&raw mut parsed.tokens).cast());
        }
        parsed.root = sys::pm_parse(parsed.parser);
    };
    monoruby_compiler::with_parser_stack(length, vm.stack.native_limit, run).ok_or_else(|| vm.no_memory_error())?;
    // A tree takes about this much.
    vm.heap.note_external(16 * length);
    Ok(Native::new(vm, vm.classes.object, parsed))
}
