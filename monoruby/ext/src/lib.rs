//! The parts of the standard library that CRuby writes in C. Their Ruby halves load from an installed CRuby.
//!
//! Each module names its feature with `library!`, and nothing of it is defined until a program requires that.

mod bigdecimal;
mod coverage;
mod date;
mod digest;
mod escape;
mod etc;
mod fcntl;
mod io;
mod json;
mod objspace;
mod openssl;
mod prism;
mod psych;
mod pty;
mod socket;
mod stringio;
mod strscan;
mod zlib;
