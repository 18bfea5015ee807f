//! A differential fuzzer: generated Ruby programs must print the same in compiled code, in the interpreter and on CRuby.
//!
//! The programs come from the rules in `grammar/`, which also see to it that each one ends soon and is deterministic.

mod compare;
mod generate;
mod grammar;
mod shrink;
mod tree;

pub use compare::{Failure, Fuzzer};
pub use generate::source;
