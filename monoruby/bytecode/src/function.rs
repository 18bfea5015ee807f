//! Functions: the bytecode of one method, block, class body or script, with its tables.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Child, Literal, NameId, Op, Pc, Reg};

/// The text that a tree of functions was compiled from.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: String,
    /// Empty where nothing will read it again.
    pub text: Cow<'static, [u8]>,
    pub first_line: i32,
    /// The name of the encoding of its string literals.
    pub encoding: Cow<'static, str>,
    /// Part of `startup/`: its frames look like those of methods written in Rust.
    pub builtin: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    pub kind: FunctionKind,
    /// A method's name, or a label such as `<main>` or `<class:Point>`. Empty for blocks and evals.
    pub name: String,
    pub position: Position,
    pub parameters: Parameters,
    /// The name of each register from 1 on, parameters first. Those that the compiler made up, and anonymous
    /// parameters, are not identifiers. Locals start as nil.
    pub locals: Vec<NameId>,
    /// Counts `self`, the locals and the temporaries.
    pub register_count: u16,
    pub ops: Vec<Op>,
    /// Where each instruction came from.
    pub positions: Vec<Position>,
    /// Inner handlers come before those around them.
    pub handlers: Vec<Handler>,
    pub names: Vec<Box<[u8]>>,
    pub literals: Vec<Literal>,
    pub children: Vec<Child>,
    /// What tracing reports, by `pc` and then in order. Builtin code has none.
    pub events: Vec<Event>,
    /// Just past its source.
    pub end: Position,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Event {
    pub pc: Pc,
    pub kind: EventKind,
    /// It happens when the instruction jumps, and not before it runs.
    pub on_jump: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum EventKind {
    /// The body starts, now that the parameters have their defaults.
    Entry,
    /// A statement starts on this line.
    Line(i32),
    /// The instruction is the `return` on this line.
    ExplicitReturn(i32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    /// The top level of a file.
    #[default]
    Script,
    Method,
    /// Also the body of a lambda literal, a `for` loop or an `END`.
    Block,
    /// The body of a class, a module or a singleton class.
    ClassBody,
    /// Sees the locals of the functions around it, as a block does.
    Eval,
    /// What `Symbol#to_proc` runs. The VM makes these.
    SymbolProc,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: i32,
    /// In bytes, from 0.
    pub column: u32,
}

/// A caller binds arguments to registers 1 onwards in this order: required, optional, rest, post, keywords,
/// keyword rest. An optional parameter or keyword without an argument fails [`Test::Given`](crate::Test::Given),
/// and the function's first instructions compute its default. They also destructure and fetch the block.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parameters {
    pub required: u16,
    pub optional: u16,
    pub rest: bool,
    pub post: u16,
    pub keywords: Vec<Keyword>,
    pub keyword_rest: KeywordRest,
    /// The local that holds the `&block` parameter.
    pub block: Option<Reg>,
    /// `|a, |`: a lone Array argument is spread although there is one parameter.
    pub trailing_comma: bool,
    pub gather: Option<Gather>,
}

/// How a builtin block with one parameter takes a yield of any other number of values, where an ordinary block would
/// pad or trim. It lets Enumerable see all that `each` yields without allocating for the usual single value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gather {
    /// `|packed|`: several values arrive as an Array, and none as nil.
    Packed,
    /// `|yielded|`: they arrive as an Array of a class of its own, which can be told from a lone one.
    Marked,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Keyword {
    pub name: NameId,
    pub required: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeywordRest {
    #[default]
    Absent,
    Present,
    /// `**nil`
    Refused,
}

/// What to do when an instruction in `start..end` unwinds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Handler {
    pub start: Pc,
    pub end: Pc,
    pub action: HandlerAction,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum HandlerAction {
    /// Catches exceptions: puts the exception in `caught`, moves `$!` to `saved_error`, sets `$!` and jumps.
    Rescue { target: Pc, caught: Reg, saved_error: Reg },
    /// Catches every unwinding in the same way. Only [`Op::Rethrow`] may read `caught`, and `$!` is set only for
    /// an exception.
    Ensure { target: Pc, caught: Reg, saved_error: Reg },
    /// Covers the code that the two above jump to: puts `$!` back and goes on unwinding.
    RestoreError { saved_error: Reg },
}

impl Parameters {
    /// How many registers a caller fills.
    #[inline]
    pub fn bound_count(&self) -> usize {
        self.positional_count()
            + usize::from(self.rest)
            + self.keywords.len()
            + usize::from(self.keyword_rest == KeywordRest::Present)
    }

    /// Counts required, optional and post parameters.
    #[inline]
    pub fn positional_count(&self) -> usize {
        usize::from(self.required) + usize::from(self.optional) + usize::from(self.post)
    }

    #[inline]
    pub fn takes_keywords(&self) -> bool {
        !self.keywords.is_empty() || self.keyword_rest == KeywordRest::Present
    }

    /// Whether a block with these parameters spreads a lone Array argument over them.
    #[inline]
    pub fn spreads_array(&self) -> bool {
        self.positional_count() > 1 || (self.required + self.post == 1 && (self.rest || self.trailing_comma))
    }
}

impl Function {
    #[inline]
    pub fn name_of(&self, name: NameId) -> &[u8] {
        &self.names[name.0 as usize]
    }

    /// Whether it or a function nested in it uses this name.
    pub fn mentions(&self, name: &[u8]) -> bool {
        self.names.iter().any(|it| **it == *name) || self.children.iter().any(|child| child.get().mentions(name))
    }

    /// The handlers that cover `pc`, innermost first.
    pub fn handlers_at(&self, pc: Pc) -> impl Iterator<Item = HandlerAction> {
        self.handlers.iter().filter(move |handler| (handler.start..handler.end).contains(&pc)).map(|it| it.action)
    }

    pub fn events_at(&self, pc: Pc) -> &[Event] {
        let from_here = &self.events[self.events.partition_point(|event| event.pc < pc)..];
        &from_here[..from_here.partition_point(|event| event.pc == pc)]
    }
}
