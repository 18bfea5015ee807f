//! What the `coverage` library asks the compiler to count, and which counter it gave to what.

use monoruby_bytecode::Position;

#[derive(Clone, Copy, Debug)]
pub struct Instrumentation {
    pub lines: bool,
    pub branches: bool,
    pub methods: bool,
    /// The program's counters are numbered throughout.
    pub first_counter: usize,
}

impl Instrumentation {
    pub const NONE: Self = Self { lines: false, branches: false, methods: false, first_counter: 0 };
}

#[derive(Debug, Default)]
pub struct Probes {
    pub counters_taken: usize,
    /// Lines and their counters. A line may have several.
    pub lines: Vec<(i32, usize)>,
    /// One in an `ensure` body is listed for each copy of that.
    pub forks: Vec<Fork>,
}

/// A construct that chooses between paths. Its arms have consecutive counters.
#[derive(Debug)]
pub struct Fork {
    pub whole: Part,
    pub arms: Vec<Part>,
    pub first_counter: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    /// Its name in a result, such as `if` or `then`.
    pub kind: &'static str,
    pub start: Position,
    pub end: Position,
}
