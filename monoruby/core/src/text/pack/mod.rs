//! `Array#pack` and `String#unpack`.

mod directive;
mod packer;
mod transfer;
mod unpacker;
