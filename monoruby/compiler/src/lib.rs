//! Ruby source to bytecode: Prism parses, and one walk over its tree writes the instructions.

mod builder;
mod codegen;
mod layout;
mod parse;

pub use parse::with_parser_stack;

use monoruby_bytecode::Function;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub path: &'a str,
    pub first_line: i32,
    pub kind: Unit<'a>,
    /// The source encoding where no magic comment names one. `None` is UTF-8.
    pub encoding: Option<&'a str>,
    /// For `startup/`: `Primitive.name(...)` calls a primitive, `block_given?` is an instruction, and the instance
    /// variable `@x` is the hidden `%x`.
    pub builtin: bool,
    /// The lowest usable stack address, or 0 for no check.
    pub stack_limit: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Unit<'a> {
    /// The program's first file, named `<main>`.
    Main,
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
    /// Where the text after the `__END__` line starts.
    pub data_offset: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub line: i32,
    pub message: String,
    /// Shown only when `$VERBOSE` is true.
    pub verbose: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    /// The stack ran out, which Ruby reports as a SystemStackError.
    pub too_deep: bool,
}

pub fn compile(text: &[u8], options: &Options) -> Result<Compiled, SyntaxError> {
    let prism_options = parse::prism_options(options);
    let parsed = parse::parse(text, &prism_options, options)?;
    let encoding = parse::encoding_name(&parsed);
    let function = codegen::generate(&parsed, options, &encoding)?;
    Ok(Compiled { function, encoding, warnings: parse::warnings(&parsed), data_offset: parse::data_offset(&parsed) })
}

impl SyntaxError {
    fn too_deep() -> Self {
        SyntaxError { message: "stack level too deep".to_owned(), too_deep: true }
    }
}

impl<'a> Unit<'a> {
    fn outer(self) -> &'a [&'a Function] {
        match self {
            Unit::Eval { outer } => outer,
            Unit::Main | Unit::Required => &[],
        }
    }
}

/// How many bytes of stack are left above `limit`.
#[inline]
fn stack_left(limit: usize) -> usize {
    let marker = 0u8;
    (&raw const marker).addr().saturating_sub(limit)
}
