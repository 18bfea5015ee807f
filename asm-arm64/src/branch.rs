//! Branches, and how far they reach.
//!
//! A function is first assembled with the shortest form of every reference to a label. If one falls short, the function
//! is assembled again with longer forms for all that came near their limit. The margin doubles each time, so a second
//! attempt nearly always succeeds and there are at most six.

use dynasmrt::DynamicLabel;
use jitgen::machine::{Label, Register};

use crate::a64;
use crate::emit::Emitter;

/// The first retry lengthens references that use more than 15/16 of their reach.
const FIRST_MARGIN_LOG2: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Of `tbz`.
    BitTest,
    /// Of `b.cond`, `cbz` and the load of a literal.
    Conditional,
    Anywhere,
}

impl Reach {
    fn bytes(self) -> u32 {
        match self {
            Reach::BitTest => 32 << 10,
            Reach::Conditional => 1 << 20,
            Reach::Anywhere => u32::MAX,
        }
    }
}

struct Reference {
    offset: u32,
    target: DynamicLabel,
    reach: Reach,
}

/// The function's references in order. Every attempt makes the same ones, and starts from the last one's reaches.
#[derive(Default)]
pub struct References {
    all: Vec<Reference>,
    made: usize,
    failed_attempts: u32,
}

impl References {
    /// Records a reference from `offset`, and returns the reach that it must have.
    pub fn add(&mut self, offset: u32, target: DynamicLabel, shortest: Reach) -> Reach {
        let reach = self.all.get(self.made).map_or(shortest, |earlier| earlier.reach);
        let reference = Reference { offset, target, reach };
        match self.all.get_mut(self.made) {
            Some(earlier) => *earlier = reference,
            None => self.all.push(reference),
        }
        self.made += 1;
        reach
    }

    /// Corrects the offset of a reference whose form starts with another instruction.
    fn move_last_to(&mut self, offset: u32) {
        self.all[self.made - 1].offset = offset;
    }

    /// Ends an attempt. If it failed, prepares the next.
    pub fn all_reach(&mut self, offset_of: impl Fn(DynamicLabel) -> u32) -> bool {
        let distance = |reference: &Reference| offset_of(reference.target).abs_diff(reference.offset);
        if self.all.iter().all(|reference| distance(reference) < reference.reach.bytes()) {
            return true;
        }
        let with_margin = |reach: Reach| reach.bytes() - (reach.bytes() >> (FIRST_MARGIN_LOG2 - self.failed_attempts));
        for reference in &mut self.all {
            let enough = [Reach::BitTest, Reach::Conditional]
                .into_iter()
                .find(|&reach| distance(reference) < with_margin(reach));
            reference.reach = reference.reach.max(enough.unwrap_or(Reach::Anywhere));
        }
        self.made = 0;
        self.failed_attempts += 1;
        false
    }
}

/// A test of the flags, in Arm's words.
#[derive(Clone, Copy)]
pub enum Flags {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
}

impl Flags {
    pub fn negated_if(self, negate: bool) -> Self {
        use Flags::*;
        if negate { [Ne, Eq, Lo, Hs, Pl, Mi, Vc, Vs, Ls, Hi, Lt, Ge, Le, Gt][self as usize] } else { self }
    }
}

/// Expands the macro `$emit` with the name of `$flags`, which dynasm must know when this crate is built.
macro_rules! with_name_of {
    ($flags:expr, $emit:ident) => {
        match $flags {
            Flags::Eq => $emit!(eq),
            Flags::Ne => $emit!(ne),
            Flags::Hs => $emit!(hs),
            Flags::Lo => $emit!(lo),
            Flags::Mi => $emit!(mi),
            Flags::Pl => $emit!(pl),
            Flags::Vs => $emit!(vs),
            Flags::Vc => $emit!(vc),
            Flags::Hi => $emit!(hi),
            Flags::Ls => $emit!(ls),
            Flags::Ge => $emit!(ge),
            Flags::Lt => $emit!(lt),
            Flags::Gt => $emit!(gt),
            Flags::Le => $emit!(le),
        }
    };
}
pub(crate) use with_name_of;

/// What a single branch instruction can ask.
#[derive(Clone, Copy)]
pub enum Test {
    Flags(Flags),
    Zero { register: Register, negated: bool },
    BitClear { register: Register, bit: u32, negated: bool },
}

impl Test {
    fn negated(self) -> Self {
        match self {
            Test::Flags(flags) => Test::Flags(flags.negated_if(true)),
            Test::Zero { register, negated } => Test::Zero { register, negated: !negated },
            Test::BitClear { register, bit, negated } => Test::BitClear { register, bit, negated: !negated },
        }
    }
}

impl Emitter<'_> {
    pub fn jump(&mut self, target: Label) {
        let target = self.label(target);
        a64!(self.code; b =>target);
    }

    pub fn jump_if(&mut self, test: Test, target: Label) {
        let target = self.label(target);
        let shortest = if let Test::BitClear { .. } = test { Reach::BitTest } else { Reach::Conditional };
        match (self.references.add(self.offset(), target, shortest), test) {
            (Reach::Anywhere, _) => {
                let skip = self.code.new_dynamic_label();
                self.near_jump_if(test.negated(), skip);
                a64!(self.code; b =>target; =>skip);
            }
            // Unlike a branch over a branch, this keeps a passing guard from jumping.
            (Reach::Conditional, Test::BitClear { register, bit, negated }) => {
                a64!(self.code; tst X(register), 1u64 << bit);
                self.references.move_last_to(self.offset());
                self.near_jump_if(Test::Flags(Flags::Eq.negated_if(negated)), target);
            }
            _ => self.near_jump_if(test, target),
        }
    }

    fn near_jump_if(&mut self, test: Test, target: DynamicLabel) {
        macro_rules! branch {
            ($name:ident) => { a64!(self.code; b.$name =>target) };
        }
        match test {
            Test::Flags(flags) => with_name_of!(flags, branch),
            Test::Zero { register, negated: false } => a64!(self.code; cbz X(register), =>target),
            Test::Zero { register, negated: true } => a64!(self.code; cbnz X(register), =>target),
            Test::BitClear { register, bit, negated: false } => a64!(self.code; tbz X(register), bit, =>target),
            Test::BitClear { register, bit, negated: true } => a64!(self.code; tbnz X(register), bit, =>target),
        }
    }
}
