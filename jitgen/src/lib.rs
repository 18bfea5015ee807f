//! The optimising compiler: bytecode to machine-neutral code.

pub mod machine;
