//! The compiler's [helpers](monoruby_bytecode::Helper) that need only the object model. The core library has the rest.

mod definition;
mod literals;
mod queries;
