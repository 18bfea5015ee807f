//! The machine-neutral instruction set, and the [`Backend`] that turns it into bytes.
//!
//! Invariant: a backend knows instructions and nothing of Ruby. It accepts any operand in any position, and uses
//! scratch registers of its own where the CPU does not. No instruction changes anything but its destination (and a
//! call, every register), and a destination may be the same place as any operand. No flags live between instructions.
//!
//! A function's frame is `frame_size` bytes, addressed upwards from 0 by [`Place::Slot`] and [`Base::Frame`]. It is
//! linked by the CPU's frame pointer as a C frame is, so that profilers can walk through it.

use std::ops::Range;

/// A general register, by the CPU's own number.
pub type Register = u8;
/// A floating-point register, by the CPU's own number.
pub type FloatRegister = u8;

/// Labels of one function are numbered densely from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// Where a 64-bit value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Register(Register),
    FloatRegister(FloatRegister),
    /// A byte offset in the frame.
    Slot(u32),
}

/// `P` is a virtual register before allocation and a [`Place`] after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand<P = Place> {
    Place(P),
    /// An integer, or the bits of a float.
    Constant(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base<P = Place> {
    Operand(Operand<P>),
    /// The pointer that the entry stub was given first. It stays in a register of the backend's.
    Context,
    /// Byte 0 of the frame.
    Frame,
}

/// `base + (index << shift) + offset`, with a shift of at most 3. It need not be aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address<P = Place> {
    pub base: Base<P>,
    pub index: Option<(P, u8)>,
    pub offset: i32,
}

/// Narrow loads extend with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Bits8,
    Bits32,
    Bits64,
}

/// Wrapping 64-bit arithmetic. Shift counts are in `0..64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// The upper half of the signed 128-bit product.
    MulHigh,
    /// Signed and truncating. The divisor is not 0, and the quotient fits.
    Div,
    /// The remainder of `Div`.
    Rem,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightSigned,
    ShiftRightUnsigned,
    RotateRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CheckedOp {
    Add,
    Sub,
    Mul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    FloatNegate,
    FloatAbs,
    FloatSqrt,
    IntToFloat,
    /// Truncates. The result is unspecified if it does not fit.
    FloatToInt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// This and the three below are unsigned.
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
    /// `lhs & rhs == 0`
    NoBits,
    /// `lhs & rhs != 0`
    AnyBits,
}

/// Each is false if either side is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatComparison {
    Equal,
    Less,
    LessOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition<P = Place> {
    Int {
        comparison: Comparison,
        lhs: Operand<P>,
        rhs: Operand<P>,
    },
    /// As `Int`, with `lhs` loaded. For a narrow width, `rhs` fits it and the comparison is not a signed one.
    Memory {
        comparison: Comparison,
        lhs: Address<P>,
        width: Width,
        rhs: Operand<P>,
    },
    Float {
        comparison: FloatComparison,
        negated: bool,
        lhs: Operand<P>,
        rhs: Operand<P>,
    },
}

/// Only `Move`, and 64-bit `Load` and `Store`, take either class of register. Elsewhere a float is in a
/// float register, a slot or a constant, and an integer in a general register, a slot or a constant.
#[derive(Clone, Debug, PartialEq)]
pub enum Inst<P = Place> {
    Label(Label),
    /// Pads, harmlessly if run, so that a loop starts where the CPU fetches best.
    AlignLoop,
    /// Emits nothing. Its offset is reported in [`Assembled::marks`].
    Mark(u32),

    /// Copies 64 bits.
    Move {
        dst: P,
        src: Operand<P>,
    },
    Load {
        dst: P,
        address: Address<P>,
        width: Width,
    },
    Store {
        address: Address<P>,
        src: Operand<P>,
        width: Width,
    },
    LoadAddress {
        dst: P,
        address: Address<P>,
    },
    /// Reads `words` (at most [`MAX_COPY_WORDS`]) 64-bit words from `from`, and only then writes word
    /// `(i + rotate) % words` of them to word `i` of `to`. Uses vector moves. `rotate` is below `words`.
    CopyWords {
        to: Address<P>,
        from: Address<P>,
        words: u8,
        rotate: u8,
    },

    Binary {
        op: BinaryOp,
        dst: P,
        lhs: Operand<P>,
        rhs: Operand<P>,
    },
    /// On signed overflow, jumps with every place as it was before, `dst` included.
    Checked {
        op: CheckedOp,
        dst: P,
        lhs: Operand<P>,
        rhs: Operand<P>,
        overflow: Label,
    },
    Float {
        op: FloatOp,
        dst: P,
        lhs: Operand<P>,
        rhs: Operand<P>,
    },
    Unary {
        op: UnaryOp,
        dst: P,
        src: Operand<P>,
    },
    /// Chooses between two integers without a branch.
    Select {
        dst: P,
        condition: Condition<P>,
        if_true: Operand<P>,
        if_false: Operand<P>,
    },

    Jump(Label),
    Branch {
        condition: Condition<P>,
        target: Label,
    },
    /// Jumps to `targets[index]`. The index is in range.
    JumpTable {
        index: P,
        targets: Box<[Label]>,
    },
    /// Calls a C function or another compiled function, with the context as its first argument and the next ones
    /// already in [`Registers::arguments`]. Its result is then in [`Registers::result`].
    Call(CallTarget),
    Return(Operand<P>),
}

pub const MAX_COPY_WORDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallTarget {
    Address(usize),
    /// The function whose address is stored at this address.
    Indirect(usize),
    /// The function whose address is stored at this offset from the pointer in `Registers::arguments[0]`.
    FirstArgumentField(i32),
}

/// What the allocator may use. Compiled functions preserve none of these for their caller.
pub struct Registers {
    pub general: &'static [Register],
    pub float: &'static [FloatRegister],
    /// The C convention's second to sixth integer arguments. A function finds its own there on entry. A `Move` or
    /// `LoadAddress` may name them even if they are not in `general`, and disturbs none but its destination.
    pub arguments: [Register; 5],
    /// Valid only as the source of a `Move` that directly follows a `Call`.
    pub result: Register,
}

pub struct MachineFunction {
    /// A multiple of 16. The function starts by making its frame.
    pub frame_size: u32,
    pub label_count: u32,
    pub insts: Vec<Inst>,
}

/// Position-independent code, to be placed at a multiple of 64 and entered at byte 0.
pub struct Assembled {
    pub bytes: Vec<u8>,
    /// Each [`Inst::Mark`] with its offset, in order.
    pub marks: Vec<(u32, u32)>,
    /// Where `bytes` holds tables and constants instead of instructions.
    pub data: Vec<Range<u32>>,
}

/// How Rust calls a compiled function: `stub(context, a, b, c, d, function)`.
pub type EntryStub = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> u64;

pub trait Backend {
    fn registers(&self) -> &'static Registers;

    fn assemble(&self, function: &MachineFunction) -> Assembled;

    /// The code of the [`EntryStub`]. It saves the registers that C preserves and installs the context.
    fn entry_stub(&self) -> Vec<u8>;

    /// Makes freshly written code visible to instruction fetch.
    fn flush_instruction_cache(&self, code: &[u8]);

    /// Each instruction's offset and text.
    fn disassemble(&self, code: &Assembled) -> Vec<(u32, String)>;
}

impl<P> Operand<P> {
    pub fn place(self) -> Option<P> {
        if let Operand::Place(place) = self { Some(place) } else { None }
    }
}

impl<P> Condition<P> {
    /// Holds exactly when `self` does not.
    pub fn negated(mut self) -> Self {
        match &mut self {
            Condition::Int { comparison, .. } | Condition::Memory { comparison, .. } => {
                *comparison = comparison.negated()
            }
            Condition::Float { negated, .. } => *negated = !*negated,
        }
        self
    }
}

impl Comparison {
    /// Holds exactly when `self` does not.
    pub fn negated(self) -> Self {
        use Comparison::*;
        match self {
            Equal => NotEqual,
            NotEqual => Equal,
            Less => GreaterOrEqual,
            LessOrEqual => Greater,
            Greater => LessOrEqual,
            GreaterOrEqual => Less,
            Below => AboveOrEqual,
            BelowOrEqual => Above,
            Above => BelowOrEqual,
            AboveOrEqual => Below,
            NoBits => AnyBits,
            AnyBits => NoBits,
        }
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        use Comparison::*;
        match self {
            Less => Greater,
            LessOrEqual => GreaterOrEqual,
            Greater => Less,
            GreaterOrEqual => LessOrEqual,
            Below => Above,
            BelowOrEqual => AboveOrEqual,
            Above => Below,
            AboveOrEqual => BelowOrEqual,
            Equal | NotEqual | NoBits | AnyBits => self,
        }
    }

    pub fn holds(self, lhs: i64, rhs: i64) -> bool {
        use Comparison::*;
        match self {
            Equal => lhs == rhs,
            Less => lhs < rhs,
            LessOrEqual => lhs <= rhs,
            Below => (lhs as u64) < rhs as u64,
            BelowOrEqual => lhs as u64 <= rhs as u64,
            NoBits => lhs & rhs == 0,
            NotEqual | GreaterOrEqual | Greater | AboveOrEqual | Above | AnyBits => !self.negated().holds(lhs, rhs),
        }
    }
}

impl BinaryOp {
    pub fn apply(self, lhs: i64, rhs: i64) -> i64 {
        match self {
            BinaryOp::Add => lhs.wrapping_add(rhs),
            BinaryOp::Sub => lhs.wrapping_sub(rhs),
            BinaryOp::Mul => lhs.wrapping_mul(rhs),
            BinaryOp::MulHigh => ((i128::from(lhs) * i128::from(rhs)) >> 64) as i64,
            BinaryOp::Div => lhs.checked_div(rhs).unwrap_or(0),
            BinaryOp::Rem => lhs.checked_rem(rhs).unwrap_or(0),
            BinaryOp::And => lhs & rhs,
            BinaryOp::Or => lhs | rhs,
            BinaryOp::Xor => lhs ^ rhs,
            BinaryOp::ShiftLeft => lhs.wrapping_shl(rhs as u32),
            BinaryOp::ShiftRightSigned => lhs.wrapping_shr(rhs as u32),
            BinaryOp::ShiftRightUnsigned => (lhs as u64).wrapping_shr(rhs as u32) as i64,
            BinaryOp::RotateRight => lhs.rotate_right(rhs as u32),
        }
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::MulHigh | Self::And | Self::Or | Self::Xor)
    }
}

impl CheckedOp {
    /// `None` on overflow.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        match self {
            CheckedOp::Add => lhs.checked_add(rhs),
            CheckedOp::Sub => lhs.checked_sub(rhs),
            CheckedOp::Mul => lhs.checked_mul(rhs),
        }
    }
}

impl FloatOp {
    pub fn apply(self, lhs: f64, rhs: f64) -> f64 {
        match self {
            FloatOp::Add => lhs + rhs,
            FloatOp::Sub => lhs - rhs,
            FloatOp::Mul => lhs * rhs,
            FloatOp::Div => lhs / rhs,
        }
    }
}

impl FloatComparison {
    pub fn holds(self, lhs: f64, rhs: f64) -> bool {
        match self {
            FloatComparison::Equal => lhs == rhs,
            FloatComparison::Less => lhs < rhs,
            FloatComparison::LessOrEqual => lhs <= rhs,
        }
    }
}
