//! Ruby source to bytecode: Prism parses, and one walk over its tree writes the instructions.

mod builder;
mod codegen;
mod layout;
mod parse;
mod probes;

pub use parse::with_parser_stack;
pub use probes::*;

use monoruby_bytecode::{Function, StringEncoding};

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub path: &'a str,
    pub first_line: i32,
    pub kind: Unit<'a>,
    /// The source encoding where no magic comment names one. `None` is UTF-8.
    pub encoding: Option<&'a str>,
    pub literals: LiteralSwitches,
    pub instrumentation: Instrumentation,
    /// For `startup/`: `Primitive.name(...)` calls a primitive, `block_given?` is an instruction, and the instance
    /// variable `@x` is the hidden `%x`.
    pub builtin: bool,
    /// The lowest usable stack address, or 0 for no check.
    pub stack_limit: usize,
}

/// What the command line says about the string literals of every file.
#[derive(Clone, Copy, Debug)]
pub struct LiteralSwitches {
    /// Stands in for a missing `frozen_string_literal` comment. With neither, literals are chilled.
    pub frozen: Option<bool>,
    /// Each String remembers where it was written.
    pub debug: bool,
}

/// What the command line says about the program's first file.
#[derive(Clone, Copy, Debug)]
pub struct ProgramSwitches {
    /// `-e`, under which a bare regexp or range as a condition is no cause for a warning.
    pub inline: bool,
    /// `-n`
    pub loops: bool,
    /// `-p`
    pub prints: bool,
    /// `-a`
    pub splits: bool,
    /// `-l`
    pub chomps: bool,
}

impl LiteralSwitches {
    pub const NONE: Self = Self { frozen: None, debug: false };
}

impl ProgramSwitches {
    pub const NONE: Self = Self { inline: false, loops: false, prints: false, splits: false, chomps: false };
}

impl Default for ProgramSwitches {
    fn default() -> Self {
        Self::NONE
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Unit<'a> {
    /// The program's first file, named `<main>`.
    Main(ProgramSwitches),
    /// Any other file, named `<top (required)>`.
    Required,
    /// `outer` holds the functions whose locals the code sees, innermost first.
    Eval { outer: &'a [&'a Function] },
}

#[derive(Debug)]
pub struct Compiled {
    pub function: Function,
    /// The name of the source encoding.
    pub encoding: String,
    pub warnings: Vec<Warning>,
    pub regexps: Vec<FixedRegexp>,
    pub probes: Probes,
    /// Where the text after the `__END__` line starts.
    pub data_offset: Option<usize>,
}

/// A regexp literal without interpolation, for the caller to check. It holds the arguments of `Helper::BuildRegexp`.
#[derive(Debug)]
pub struct FixedRegexp {
    pub line: i32,
    pub source: Vec<u8>,
    pub source_encoding: StringEncoding,
    pub options: i64,
    pub encoding: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub line: Option<i32>,
    pub message: String,
    /// Shown only when `$VERBOSE` is true.
    pub verbose: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Syntax,
    /// The magic comment names no usable encoding, which Ruby reports as an ArgumentError.
    Encoding,
    /// The stack ran out, which Ruby reports as a SystemStackError.
    TooDeep,
}

pub fn compile(text: &[u8], options: &Options) -> Result<Compiled, SyntaxError> {
    let prism_options = parse::prism_options(options);
    let parsed = parse::parse(text, &prism_options, options)?;
    let encoding = parse::encoding_name(&parsed);
    let (function, findings) = codegen::generate(&parsed, options, &encoding)?;
    let warnings = [parse::warnings(&parsed), findings.warnings].concat();
    Ok(Compiled {
        function,
        encoding,
        warnings,
        regexps: findings.regexps,
        probes: findings.probes,
        data_offset: parse::data_offset(&parsed),
    })
}

impl SyntaxError {
    fn too_deep() -> Self {
        SyntaxError { message: "stack level too deep".to_owned(), fault: Fault::TooDeep }
    }
}

impl<'a> Unit<'a> {
    fn outer(self) -> &'a [&'a Function] {
        match self {
            Unit::Eval { outer } => outer,
            Unit::Main(_) | Unit::Required => &[],
        }
    }
}

/// How many bytes of stack are left above `limit`.
#[inline]
fn stack_left(limit: usize) -> usize {
    let marker = 0u8;
    (&raw const marker).addr().saturating_sub(limit)
}
