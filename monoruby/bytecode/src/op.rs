//! Instructions.
//!
//! Invariants that the JIT relies on:
//! - An instruction reads all its operands before it writes a register, and writes none if it raises.
//! - A backward jump lands on an [`Op::Loop`]. Code between that `Loop` and its last backward jump is entered only
//!   through the `Loop` (or by a handler), and two such spans nest or are disjoint.
//! - No temporary is read before it is written, and control never runs off the end.

use serde::{Deserialize, Serialize};

/// A register of the running function: `self`, then the named locals (parameters first), then temporaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reg(pub u16);

impl Reg {
    pub const SELF: Reg = Reg(0);

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// An index into [`Function::ops`](crate::Function::ops).
pub type Pc = u32;

/// An index into [`Function::names`](crate::Function::names).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NameId(pub u32);

/// An index into [`Function::literals`](crate::Function::literals).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LiteralId(pub u32);

/// An index into [`Function::children`](crate::Function::children).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChildId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operand {
    Reg(Reg),
    Literal(LiteralId),
}

/// A value that is the same object on every use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Literal {
    Nil,
    True,
    False,
    Integer(i64),
    /// Digits are in base 2^32, least significant first.
    BigInteger {
        negative: bool,
        digits: Vec<u32>,
    },
    Float(f64),
    Symbol(NameId),
    /// A frozen String.
    String(Box<[u8]>, StringEncoding),
    /// Only for [`Op::NewString`], whose copies then warn when they are first changed.
    ChilledString(Box<[u8]>, StringEncoding),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StringEncoding {
    /// That of the source file.
    Source,
    Utf8,
    Binary,
    UsAscii,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Move {
        dst: Reg,
        src: Operand,
    },
    /// A fresh, unfrozen copy of a [`Literal::String`].
    NewString {
        dst: Reg,
        literal: LiteralId,
    },
    NewArray {
        dst: Reg,
        items: Box<[Operand]>,
    },
    /// A lambda literal.
    NewLambda {
        dst: Reg,
        body: ChildId,
    },
    /// Multiple assignment.
    ExpandArray(Box<Expansion>),

    /// Reads a local of an enclosing function. `depth` is 1 for the nearest.
    GetOuter {
        dst: Reg,
        depth: u16,
        local: Reg,
    },
    SetOuter {
        depth: u16,
        local: Reg,
        src: Operand,
    },
    GetIvar {
        dst: Reg,
        name: NameId,
    },
    SetIvar {
        name: NameId,
        src: Operand,
    },
    /// Also serves `$~`, `$_`, `$&` and the other specials, except `$1` to `$n`.
    GetGlobal {
        dst: Reg,
        name: NameId,
    },
    SetGlobal {
        name: NameId,
        src: Operand,
    },
    /// `Name`, looked up lexically.
    GetConstant {
        dst: Reg,
        name: NameId,
    },
    /// `scope::Name`, or `::Name` without a scope.
    GetScopedConstant {
        dst: Reg,
        scope: Option<Operand>,
        name: NameId,
    },
    /// The block that this very function was given, as a Proc or nil: the value of a `&block` parameter.
    GetBlock {
        dst: Reg,
    },
    /// Whether `yield` has a block to call.
    HasBlock {
        dst: Reg,
    },

    Call(Box<Call>),

    Jump {
        target: Pc,
    },
    Branch {
        test: Test,
        src: Reg,
        target: Pc,
    },
    /// A shortcut for a `case` whose patterns are all fixnums, symbols, nil, true or false. It falls through to
    /// the `===` tests when the subject is of another kind or `===` is redefined.
    Switch(Box<Switch>),
    /// The target of backward jumps. Counts iterations, polls for interrupts and enters compiled loops.
    Loop,
    /// Starts code that runs only until it has completed once. From then on, writes the value that the matching
    /// [`Op::EndOnce`] saved to `dst` and jumps to `end`.
    Once {
        dst: Reg,
        end: Pc,
    },
    EndOnce {
        once: Pc,
        src: Reg,
    },

    /// Leaves this function: `return` in a method, `next` in a block. `ensure` bodies have already run.
    Return {
        src: Operand,
    },
    /// `return` in a block, an eval or a singleton class body. Unwinds like an exception, so handlers run the
    /// `ensure` bodies, this function's included.
    ReturnFromMethod {
        src: Operand,
    },
    /// `break` in a block. Unwinds as [`Op::ReturnFromMethod`] does.
    Break {
        src: Operand,
    },
    /// Goes on with the unwinding that a handler caught in `src`.
    Rethrow {
        src: Reg,
    },
}

/// When an [`Op::Branch`] jumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Test {
    Truthy,
    Falsy,
    Nil,
    NotNil,
    /// The optional parameter in the register received an argument.
    Given,
}

/// `before..., *rest, after... = src`. Converts with `to_ary`, and pads with nil. Writes in the order listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expansion {
    pub src: Operand,
    pub before: Box<[Reg]>,
    pub rest: Option<Reg>,
    pub after: Box<[Reg]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    pub src: Reg,
    /// No two patterns are equal.
    pub arms: Box<[(LiteralId, Pc)]>,
    pub otherwise: Pc,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub dst: Reg,
    pub callee: Callee,
    /// Positional arguments and splats, then keywords and keyword splats.
    pub args: Box<[Argument]>,
    pub block: BlockArgument,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Callee {
    Method {
        receiver: Operand,
        name: NameId,
        style: CallStyle,
    },
    /// The compiler lists the arguments of an `implicit` (bare) `super` too.
    Super {
        implicit: bool,
    },
    Yield,
    /// A Rust function that Ruby code can neither see nor redefine: a [`Helper`](crate::Helper), or
    /// `Primitive.name(...)` in builtin source.
    Primitive(NameId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallStyle {
    /// `receiver.name`: visibility applies.
    Explicit,
    /// `name()`, `self.name`, and calls that the language makes itself, such as `===` for `when`.
    Private,
    /// A bare `name` that could have been a local. A miss raises NameError.
    Variable,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub kind: ArgumentKind,
    pub value: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    Positional,
    /// `*value`. The call converts it with `to_a` and copies the elements.
    Splat,
    /// `name: value`. Names are distinct within a call.
    Keyword(NameId),
    /// `**value`. The call converts it with `to_hash`, treats nil as empty, and copies the pairs.
    KeywordSplat,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum BlockArgument {
    None,
    Literal(ChildId),
    /// `&value`. The call converts it with `to_proc`.
    Value(Operand),
    /// `&:name`.
    Symbol(NameId),
    /// The block that `yield` would call: what `super` passes by default.
    Inherited,
}

impl Operand {
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        match self {
            Operand::Reg(reg) => Some(reg),
            Operand::Literal(_) => None,
        }
    }
}

impl Op {
    /// Calls `visit` with each register that the instruction reads. `self` is left out where it is implied.
    pub fn for_each_read(&self, mut visit: impl FnMut(Reg)) {
        let mut read = |operand: Operand| operand.reg().into_iter().for_each(&mut visit);
        match self {
            Op::Move { src, .. }
            | Op::SetOuter { src, .. }
            | Op::SetIvar { src, .. }
            | Op::SetGlobal { src, .. }
            | Op::GetScopedConstant { scope: Some(src), .. }
            | Op::Return { src }
            | Op::ReturnFromMethod { src }
            | Op::Break { src } => read(*src),
            Op::Branch { src, .. } | Op::EndOnce { src, .. } | Op::Rethrow { src } => read(Operand::Reg(*src)),
            Op::NewArray { items, .. } => items.iter().copied().for_each(read),
            Op::ExpandArray(expansion) => read(expansion.src),
            Op::Switch(switch) => read(Operand::Reg(switch.src)),
            Op::Call(call) => {
                if let Callee::Method { receiver, .. } = call.callee {
                    read(receiver);
                }
                call.args.iter().for_each(|argument| read(argument.value));
                if let BlockArgument::Value(block) = call.block {
                    read(block);
                }
            }
            _ => {}
        }
    }

    /// Calls `visit` with each register that the instruction writes. [`Op::Once`] writes only when it jumps.
    pub fn for_each_write(&self, mut visit: impl FnMut(Reg)) {
        match self {
            Op::Move { dst, .. }
            | Op::NewString { dst, .. }
            | Op::NewArray { dst, .. }
            | Op::NewLambda { dst, .. }
            | Op::GetOuter { dst, .. }
            | Op::GetIvar { dst, .. }
            | Op::GetGlobal { dst, .. }
            | Op::GetConstant { dst, .. }
            | Op::GetScopedConstant { dst, .. }
            | Op::GetBlock { dst }
            | Op::HasBlock { dst }
            | Op::Once { dst, .. } => visit(*dst),
            Op::Call(call) => visit(call.dst),
            Op::ExpandArray(expansion) => {
                expansion.before.iter().chain(&expansion.rest).chain(&expansion.after).copied().for_each(visit);
            }
            _ => {}
        }
    }

    /// Calls `visit` with each place that the instruction may jump to.
    pub fn for_each_target(&self, mut visit: impl FnMut(Pc)) {
        match self {
            Op::Jump { target } | Op::Branch { target, .. } | Op::Once { end: target, .. } => visit(*target),
            Op::Switch(switch) => switch.arms.iter().map(|arm| arm.1).chain([switch.otherwise]).for_each(visit),
            _ => {}
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Op::Jump { .. } | Op::Return { .. } | Op::ReturnFromMethod { .. } | Op::Break { .. } | Op::Rethrow { .. }
        )
    }

    /// The block or lambda literal that the instruction closes over the running function's locals.
    pub fn closure(&self) -> Option<ChildId> {
        match self {
            Op::NewLambda { body, .. } => Some(*body),
            Op::Call(call) => match call.block {
                BlockArgument::Literal(body) => Some(body),
                _ => None,
            },
            _ => None,
        }
    }
}
