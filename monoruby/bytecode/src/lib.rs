//! Register bytecode for Ruby: plain data that the compiler writes, and the interpreter and the JIT read.
//!
//! The instruction set is small on purpose. Operators are ordinary [`Call`]s, which the interpreter and the JIT
//! speed up once they have seen which method answers. Anything rare is a call to a named [`Helper`].

mod disassemble;
mod function;
mod helper;
mod image;
mod op;
mod verify;

pub use function::*;
pub use helper::Helper;
pub use image::Child;
pub use op::*;
