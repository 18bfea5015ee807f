//! What every builtin that reads or builds text needs: characters, compatibility and appending.

mod characters;
mod joining;

pub(crate) use characters::*;
pub(crate) use joining::*;

pub(crate) use super::encoding::{default_external, default_internal, encoding_error, encoding_object, to_encoding};
