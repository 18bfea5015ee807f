//! `Array#pack` and `String#unpack`.

mod directive;
mod packer;
mod pointer;
mod transfer;
mod unpacker;
