//! Prism's syntax tree to bytecode.
