//! The JIT's backend for x86-64.
