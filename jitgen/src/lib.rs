//! The optimising compiler: bytecode to machine-neutral code.
//!
//! [`build`] makes an SSA graph from bytecode and feedback, [`passes`] improve it, [`lower`] turns it into machine
//! instructions over virtual registers, and [`regalloc`] gives those places. A [`Backend`](machine::Backend) makes
//! bytes of the result; this crate knows none. The [`Engine`] decides when all that happens, and handles exits.

pub mod build;
pub mod dependencies;
mod engine;
pub mod ir;
mod lessons;
pub mod lower;
pub mod machine;
pub mod passes;
pub mod regalloc;
mod runtime;

pub use engine::*;
