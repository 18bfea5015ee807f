//! What every builtin that reads or builds text needs: characters, compatibility and appending.

mod characters;
mod joining;

pub use characters::*;
pub use joining::*;

pub use super::encoding::{default_external, default_internal, encoding_error, encoding_object, to_encoding};
