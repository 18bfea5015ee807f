//! The walk over Prism's tree. Each module adds the methods for one topic to [`Compiler`].
//!
//! Two rules keep the code both tight and exact:
//! - An expression writes its [`Dest`] as its last act. So the destination may be a local that the expression still
//!   reads, or a temporary that it uses on the way.
//! - An operand may be a local, which is read only when its instruction runs. If other code runs first,
//!   [`Compiler::protect`] copies it.

/// Picks the first arm whose cast accepts the node. An arm with several casts is compiled for each of their types.
macro_rules! match_node {
    ($node:ident { $($binding:tt @ $($cast:ident)|+ => $body:expr,)* } else $otherwise:block) => {
        $($(if let Some($binding) = $node.$cast() { $body } else)+)* $otherwise
    };
}

mod arguments;
mod assignment;
mod calls;
mod case;
mod collections;
mod conditions;
mod coverage;
mod defined;
mod definitions;
mod events;
mod exceptions;
mod expressions;
mod functions;
mod jumps;
mod literals;
mod loops;
mod operands;
mod parameters;
mod patterns;
mod places;
mod strings;
mod variables;

use monoruby_bytecode::{Function, FunctionKind, Position, Reg};
use ruby_prism::ParseResult;

use self::functions::Scope;
use crate::builder::Builder;
use crate::{Fault, FixedRegexp, Options, Probes, SyntaxError, Unit, Warning, stack_left};

/// Where the value of an expression goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dest {
    Discard,
    Into(Reg),
    /// Out of the function. Used only where no `ensure` or `rescue` clause has to be left first.
    Return,
}

/// How many temporaries a long literal fills before it folds them into one.
const CHUNK: usize = 128;

/// What the walk notices besides the code.
#[derive(Default)]
pub struct Findings {
    pub warnings: Vec<Warning>,
    pub regexps: Vec<FixedRegexp>,
    pub probes: Probes,
}

struct Compiler<'a> {
    options: &'a Options<'a>,
    line_offsets: &'a [u32],
    utf8_source: bool,
    /// `None` makes them chilled.
    frozen_string_literals: Option<bool>,
    findings: Findings,
    code: Builder,
    scope: Scope<'a>,
    /// The functions around the current one, outermost first.
    enclosing: Vec<(Builder, Scope<'a>)>,
    /// The flip-flops met so far: the [`Scope::id`] of the function that keeps the state, and the state's name.
    flip_flops: Vec<(u32, String)>,
    /// How many more nodes may be visited. An `ensure` body is compiled several times, so nested ones multiply.
    fuel: usize,
    /// After an error the walk goes no deeper, and what it wrote is thrown away.
    error: Option<SyntaxError>,
}

pub fn generate(parsed: &ParseResult, options: &Options, encoding: &str) -> Result<(Function, Findings), SyntaxError> {
    let program = parsed.node().as_program_node().expect("the root of a tree is a program");
    let (kind, name) = match options.kind {
        Unit::Main(_) => (FunctionKind::Script, "<main>"),
        Unit::Required => (FunctionKind::Script, "<top (required)>"),
        Unit::Eval { .. } => (FunctionKind::Eval, ""),
    };
    let mut flip_flops = Vec::new();
    // Locals are numbered before any code is written, so a file with flip-flops takes a second walk.
    loop {
        let known = flip_flops.len();
        let mut compiler = Compiler {
            options,
            line_offsets: parsed.line_offsets(),
            utf8_source: encoding == "UTF-8",
            frozen_string_literals: crate::parse::frozen_string_literals(parsed).or(options.builtin.then_some(false)),
            findings: Findings::default(),
            code: Builder::new(kind, name.to_owned(), 0),
            scope: Scope::new(u32::MAX),
            enclosing: Vec::new(),
            flip_flops,
            fuel: 1_000_000 + 16 * parsed.source().len(),
            error: None,
        };
        compiler.program(&program);
        let code = std::mem::replace(&mut compiler.code, Builder::new(kind, String::new(), 0));
        let function = compiler.finish(code);
        match compiler.error {
            Some(error) => return Err(error),
            None if compiler.flip_flops.len() == known => return Ok((function, compiler.findings)),
            None => flip_flops = compiler.flip_flops,
        }
    }
}

impl Compiler<'_> {
    fn position_of(&self, offset: u32) -> Position {
        let index = self.line_offsets.partition_point(|&start| start <= offset) - 1;
        Position { line: self.options.first_line.wrapping_add(index as i32), column: offset - self.line_offsets[index] }
    }

    fn fail(&mut self, reason: &str) {
        let message = format!("{}:{}: {reason}", self.options.path, self.position_of(self.code.offset).line);
        self.error.get_or_insert(SyntaxError { message, fault: Fault::Syntax });
    }

    /// Whether the walk may go a level deeper. Every recursion asks.
    fn may_descend(&mut self) -> bool {
        const STACK_FOR_ONE_LEVEL: usize = 16 * 1024;
        if self.error.is_some() {
            return false;
        }
        if stack_left(self.options.stack_limit) < STACK_FOR_ONE_LEVEL {
            self.error = Some(SyntaxError::too_deep());
        } else if self.fuel == 0 {
            self.fail("ensure clauses are nested too deeply");
        } else {
            self.fuel -= 1;
        }
        self.error.is_none()
    }

    /// Runs `emit` at a place in the source, and frees the temporaries that it took.
    fn at(&mut self, offset: u32, emit: impl FnOnce(&mut Self)) {
        if self.may_descend() {
            let mark = self.code.mark();
            let outer_offset = std::mem::replace(&mut self.code.offset, offset);
            emit(self);
            self.code.offset = outer_offset;
            self.code.release(mark);
        }
    }
}
