//! The JIT's backend for aarch64.
