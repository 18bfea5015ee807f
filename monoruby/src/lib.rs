//! A Ruby 4.0 implementation with an optimising JIT.
