//! Ruby's object model and interpreter.
//!
//! This crate knows no method of any core class beyond those that pass a call on, and no JIT beyond the [`Jit`] trait.
//! Whatever allocates or calls Ruby takes `&mut Vm`, and a slice of a payload borrows `&Vm`, so the borrow checker
//! finds slices that could go stale.

extern crate self as monoruby_vm;

mod backtrace;
mod builtin;
mod call;
mod class;
mod code;
mod convert;
mod coverage;
mod encoding;
mod env;
mod error;
mod fiber;
mod frame;
mod gc;
mod globals;
mod interpreter;
mod inventory;
mod jit;
mod load;
mod object;
mod primitives;
mod reserve;
mod scope;
mod shape;
mod shape_table;
mod site;
mod states;
mod symbol;
mod tracing;
mod value;
mod vm;
mod warning;

pub use backtrace::*;
pub use builtin::*;
pub use call::{Args, Keywords, Miss, keyword_message};
pub use class::*;
pub use code::{Code, CodeContext, MethodIdentity};
pub use convert::*;
pub use coverage::*;
pub use encoding::*;
pub use env::*;
pub use error::*;
pub use fiber::{Fiber, FiberState, Stacks};
pub use frame::*;
pub use gc::WeakSweeper;
pub use globals::{Global, GlobalReader, GlobalWriter};
pub use interpreter::{Insn, ResumedFrame, Resumption};
pub use inventory::OBJECT_CELLS;
pub use jit::*;
#[doc(hidden)]
pub use linkme;
pub use load::*;
pub use monoruby_bytecode as bytecode;
pub use monoruby_compiler::{Instrumentation, Part};
pub use monoruby_compiler::{LiteralSwitches, ProgramSwitches};
pub use monoruby_heap as heap;
pub use monoruby_macros::{primitive, ruby_method};
pub use object::*;
pub use reserve::{ReserveAllocator, out_of_memory};
pub use scope::*;
pub use shape::*;
pub use shape_table::*;
pub use site::*;
pub use symbol::*;
pub use tracing::{TraceEvent, TraceHook, TraceKind, TraceKinds, TraceRequest};
pub use value::*;
pub use vm::*;
pub use warning::WarningCategories;
