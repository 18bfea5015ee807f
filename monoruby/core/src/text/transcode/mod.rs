//! Converting text between encodings, by way of Unicode.

mod charset;

pub(crate) use charset::Charset;
