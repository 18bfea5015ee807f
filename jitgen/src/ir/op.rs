//! Operations. Arithmetic is on machine words: the builder spells out the tagging, so passes see every step.

use std::mem::offset_of;

use monoruby_vm::bytecode::Reg;
use monoruby_vm::{
    ArrayCell, BoundMethodCell, Code, EnvCell, FieldSlot, HashCell, Header, Method, ProcCell, RangeCell, ShapeId,
    Shortcut, StringCell, Symbol,
};

use super::{BlockId, FrameId, Kinds, Type};
use crate::machine::{BinaryOp, CheckedOp, Comparison, FloatComparison, FloatOp, UnaryOp, Width};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(i64),
    /// One of the function's machine arguments, after the VM.
    Parameter(u8),
    Phi,
    /// A block or lambda literal that has not been allocated. Only frame states may use it.
    VirtualClosure(Closure),
    /// What is left of an [`Op::Allocate`] that only frame states need. Each of them lists its words.
    VirtualObject {
        words: u8,
        inner: Option<(u8, u8)>,
    },
    /// A `break` or `return` that waits for an `ensure` body. Each frame state lists its value.
    VirtualUnwinding(Departure),
    /// A phi's value, or a virtual one if that is a mark. Each frame state lists the phi, the mark and the virtual one.
    Lingering,

    Binary(BinaryOp),
    /// Exits on overflow.
    Checked(CheckedOp),
    /// A word that fits, as a fixnum.
    Tag,
    Float(FloatOp),
    Unary(UnaryOp),
    /// May make a new object, so two are never the same node.
    BoxFloat,
    /// Exits unless the value is a Float.
    UnboxFloat,
    /// `(if_true, if_false, operands of the test...)`
    Select(Test),
    /// Exits unless the test holds.
    Guard(Test),
    /// Exits if an interrupt is waiting.
    Poll,
    /// Exits if the native stack is nearly full.
    CheckStack,
    /// Exits once all those in the function have added up, each by its own cost, to the price of a bigger version.
    Countdown(u8),
    /// Exits now and then, for `--jit-stress`.
    Stumble,

    /// `(base)` or `(base, index)`. `shape` is the base's, if that is what makes the load safe.
    Load {
        field: Field,
        shape: Option<ShapeId>,
    },
    /// `(base, value)` or `(base, index, value)`, with the write barrier unless `kinds` rules it out.
    Store {
        field: Field,
        kinds: Kinds,
    },
    /// A cell of this many bytes that starts with the arguments. Word `inner.0` gets the cell's address plus `inner.1`.
    Allocate {
        size: u32,
        inner: Option<(u8, u8)>,
    },
    /// `(array, length)`: makes room for this many more elements. Exits if there is no memory.
    Reserve(u32),
    /// `(to, from)` or `(to, from, bytes)`: copies elements, with the barrier. The fixed form may also rotate them.
    CopyElements {
        fixed: Option<(u8, u8)>,
    },
    /// `(start, end)`: reverses elements, with the barrier.
    ReverseElements,

    /// Calls Rust code that runs no Ruby, changes nothing that compiled code has loaded, and cannot fail.
    CallLeaf(Routine),
    /// May do anything. The first `registers` arguments are passed as such, and then a pointer to the rest if there
    /// are any. Exits, with the outcome, if this code has been invalidated, or if the call unwinds and
    /// its type does not allow for a missing result.
    Call {
        target: Callable,
        registers: u8,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Closure {
    /// The frame whose locals it closes over.
    pub frame: FrameId,
    pub code: &'static Code,
    pub lambda: bool,
    /// Where it is made.
    pub block: BlockId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Departure {
    pub frame: FrameId,
    /// For a `break`: the block of the call that it leaves. Otherwise it leaves the frame.
    pub block: Option<&'static Code>,
}

/// A Rust function that compiled code calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Routine {
    pub name: &'static str,
    pub address: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callable {
    Routine(Routine),
    /// Through its entry, whatever that is at the time.
    Code(&'static Code),
    /// The same, for the code that is its first argument.
    AnyCode,
    /// Through its [`NativeEntry`](monoruby_vm::NativeEntry).
    Builtin(BuiltinMethod),
}

/// A method that is written in Rust, and the address of its entry.
#[derive(Clone, Copy)]
pub struct BuiltinMethod(pub &'static Method, pub usize);

impl PartialEq for BuiltinMethod {
    fn eq(&self, other: &BuiltinMethod) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for BuiltinMethod {}

impl std::hash::Hash for BuiltinMethod {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub check: Check,
    pub negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// Of two words or values.
    Words(Comparison),
    /// Of two fixnums.
    Fixnums(Comparison),
    Floats(FloatComparison),
    /// The value is one of these kinds: a single one other than `OBJECT`, or `FALSY`.
    Is(Kinds),
    /// The value, which is one of `given`, has this shape and, if `writable`, is not frozen.
    Shape {
        shape: ShapeId,
        writable: bool,
        given: Kinds,
    },
}

impl From<Check> for Test {
    fn from(check: Check) -> Test {
        Test { check, negated: false }
    }
}

impl std::ops::Not for Test {
    type Output = Test;

    fn not(self) -> Test {
        Test { negated: !self.negated, ..self }
    }
}

/// A place in memory, relative to a base. A store changes only what loads of the same field see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Shape,
    /// The base is the object, or its overflow payload.
    Ivar(Symbol, FieldSlot),
    Overflow,
    Items,
    Length,
    Capacity,
    /// The base is an array's items, and the index a fixnum.
    Element,
    StringBytes,
    StringLength,
    StringCapacity,
    CodeRange,
    Flags,
    /// The base is a string's bytes, and the index a word.
    Byte,
    HashEntries,
    HashLive,
    HashUsed,
    HashIterations,
    /// The base of these two is an entry of a Hash. A deleted one's key is missing.
    EntryKey,
    EntryValue,
    RangeFirst,
    RangeLast,
    RangeExcludesEnd,
    /// The base is an environment.
    Local(Reg),
    /// The base is the variable's address.
    Global,
    /// The base is the address of `$!`.
    ErrorInfo,
    /// The whole first word of a header.
    Header,
    /// The base is an object, and the index an offset in bytes.
    AnyIvar,
    /// The base of these three is an entry of a [`ShapeTable`](monoruby_vm::ShapeTable).
    TableKey,
    ShortcutOffset,
    ShortcutCode,
    CodeArity,

    // These never change.
    Argument(u16),
    ProcCode,
    ProcEnv,
    ProcReceiver,
    ProcIsLambda,
    EnvClosure,
    EnvOuter,
    EnvBlock,
    MethodReceiver,
    MethodEntry,
}

impl Field {
    pub fn offset(self) -> i32 {
        const WORD: usize = size_of::<u64>();
        (match self {
            Field::Shape => offset_of!(Header, shape),
            Field::Ivar(_, FieldSlot::Inline(index)) => size_of::<Header>() + index as usize * WORD,
            Field::Ivar(_, FieldSlot::Overflow(index)) => index as usize * WORD,
            Field::Overflow => offset_of!(Header, overflow),
            Field::Items => offset_of!(ArrayCell, items),
            Field::Length => offset_of!(ArrayCell, length),
            Field::Capacity => offset_of!(ArrayCell, capacity),
            Field::Element | Field::Byte | Field::AnyIvar | Field::ErrorInfo | Field::Header | Field::TableKey => 0,
            Field::ShortcutOffset => offset_of!(Shortcut, offset),
            Field::ShortcutCode => offset_of!(Shortcut, code),
            Field::CodeArity => offset_of!(Code, direct_arity),
            Field::StringBytes => offset_of!(StringCell, bytes),
            Field::StringLength => offset_of!(StringCell, length),
            Field::StringCapacity => offset_of!(StringCell, capacity),
            Field::CodeRange => Header::CODE_RANGE,
            Field::Flags => Header::FLAGS,
            Field::HashEntries => HashCell::ENTRIES,
            Field::HashLive => HashCell::LIVE,
            Field::HashUsed => HashCell::USED,
            Field::HashIterations => HashCell::ITERATIONS,
            Field::EntryKey => HashCell::KEY,
            Field::EntryValue => HashCell::VALUE,
            Field::RangeFirst => offset_of!(RangeCell, first),
            Field::RangeLast => offset_of!(RangeCell, last),
            Field::RangeExcludesEnd => offset_of!(RangeCell, excludes_end),
            Field::Local(reg) => size_of::<EnvCell>() + reg.index() * WORD,
            Field::Global => offset_of!(monoruby_vm::Global, value),
            Field::Argument(index) => usize::from(index) * WORD,
            Field::ProcCode => offset_of!(ProcCell, code),
            Field::ProcEnv => offset_of!(ProcCell, env),
            Field::ProcReceiver => offset_of!(ProcCell, receiver),
            Field::ProcIsLambda => offset_of!(ProcCell, lambda),
            Field::EnvClosure => offset_of!(EnvCell, closure),
            Field::EnvOuter => offset_of!(EnvCell, outer),
            Field::EnvBlock => offset_of!(EnvCell, block),
            Field::MethodReceiver => offset_of!(BoundMethodCell, receiver),
            Field::MethodEntry => offset_of!(BoundMethodCell, method),
        }) as i32
    }

    pub fn width(self) -> Width {
        match self {
            Field::Byte | Field::ProcIsLambda | Field::CodeRange | Field::Flags => Width::Bits8,
            Field::Shape | Field::TableKey | Field::ShortcutOffset | Field::CodeArity => Width::Bits32,
            Field::HashLive | Field::HashUsed | Field::HashIterations => Width::Bits32,
            _ => Width::Bits64,
        }
    }

    pub fn ty(self) -> Type {
        use Field::*;
        match self {
            Ivar(..) | Element | RangeFirst | RangeLast | RangeExcludesEnd | Global | ProcReceiver | MethodReceiver => {
                Type::ANY
            }
            AnyIvar | ErrorInfo | EntryValue => Type::ANY,
            Local(_) | Argument(_) | EntryKey => Type::value(Kinds::ANY | Kinds::MISSING),
            Length | Capacity => Type::FIXNUM,
            EnvClosure | EnvBlock => Type::BLOCK,
            _ => Type::WORD,
        }
    }

    pub fn is_immutable(self) -> bool {
        use Field::*;
        matches!(
            self,
            Argument(_)
                | ProcCode
                | ProcEnv
                | ProcReceiver
                | ProcIsLambda
                | EnvClosure
                | EnvOuter
                | EnvBlock
                | MethodReceiver
                | MethodEntry
        )
    }
}

impl Op {
    /// Whether it belongs to no block, and its value to no register.
    pub fn is_placeless(self) -> bool {
        matches!(self, Op::Constant(_)) || self.is_virtual()
    }

    /// Whether only frame states may use it.
    pub fn is_virtual(self) -> bool {
        matches!(self, Op::VirtualClosure(_) | Op::VirtualObject { .. } | Op::VirtualUnwinding(_) | Op::Lingering)
    }

    /// Whether it must run even if nothing uses its result.
    pub fn is_essential(self) -> bool {
        use Op::*;
        matches!(
            self,
            Guard(_)
                | UnboxFloat
                | Poll
                | CheckStack
                | Countdown(_)
                | Stumble
                | Store { .. }
                | Reserve(_)
                | CopyElements { .. }
                | ReverseElements
                | CallLeaf(_)
                | Call { .. }
        )
    }

    pub fn may_write(self) -> bool {
        matches!(
            self,
            Op::Store { .. } | Op::Reserve(_) | Op::CopyElements { .. } | Op::ReverseElements | Op::Call { .. }
        )
    }

    /// Whether it may change what a load of `field` sees.
    pub fn writes(self, field: Field) -> bool {
        match self {
            Op::Store { field: written, .. } => written == field,
            Op::Reserve(_) => matches!(field, Field::Items | Field::Capacity),
            Op::CopyElements { .. } | Op::ReverseElements => field == Field::Element,
            Op::Call { .. } => !field.is_immutable(),
            _ => false,
        }
    }
}
