//! Derives a builtin's arity, conversions and registration from its signature.
