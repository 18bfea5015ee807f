//! Objects as bytes, in CRuby's format 4.8.
//!
//! Each value starts with a letter for its type. A symbol or an object that comes up again is written as its number,
//! so both directions must count them in the same order.

mod api;
mod classes;
mod dump;
mod float;
mod load;
mod variables;

pub(crate) use api::load_library;

const MAJOR_VERSION: u8 = 4;
const MINOR_VERSION: u8 = 8;

mod tag {
    pub const NIL: u8 = b'0';
    pub const TRUE: u8 = b'T';
    pub const FALSE: u8 = b'F';
    pub const FIXNUM: u8 = b'i';
    pub const BIGNUM: u8 = b'l';
    pub const FLOAT: u8 = b'f';
    pub const SYMBOL: u8 = b':';
    pub const SYMBOL_LINK: u8 = b';';
    pub const OBJECT_LINK: u8 = b'@';
    pub const STRING: u8 = b'"';
    pub const REGEXP: u8 = b'/';
    pub const ARRAY: u8 = b'[';
    pub const HASH: u8 = b'{';
    pub const HASH_WITH_DEFAULT: u8 = b'}';
    pub const OBJECT: u8 = b'o';
    pub const STRUCT: u8 = b'S';
    pub const CLASS: u8 = b'c';
    pub const MODULE: u8 = b'm';
    /// Only old versions of Ruby write this.
    pub const CLASS_OR_MODULE: u8 = b'M';
    pub const BY_MARSHAL_DUMP: u8 = b'U';
    pub const BY_DUMP: u8 = b'u';
    pub const BY_DUMP_DATA: u8 = b'd';

    // These come before a value's own letter.
    pub const HAS_VARIABLES: u8 = b'I';
    pub const EXTENDED: u8 = b'e';
    pub const SUBCLASS: u8 = b'C';
}
