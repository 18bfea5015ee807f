//! Prism's Ruby API, on the parser that the compiler links. `startup/deferred/prism_prism.rb` has the entry points.
//!
//! That parser is a later release than CRuby 4.0's Ruby classes, which cannot read its serialised form. So nodes are
//! built field by field, and tokens that those classes do not know get their earlier names.

mod nodes;
mod parser;
mod report;
mod tree;

use std::ffi::CString;

use monoruby_vm::{RString, Result, Symbol, Vm, library, primitive};
use ruby_prism_sys as sys;

library!("prism/prism", |_| Ok(()));

/// All of it is in `startup/deferred/ripper/`.
mod ripper {
    monoruby_vm::library!("ripper", |vm| monoruby_core::system::require(vm, "prism").map(drop));
}

/// Whether the string can be a `local`, a `constant` or a `method_name`.
#[primitive]
fn prism_query(vm: &mut Vm, question: Symbol, text: RString) -> Result<bool> {
    let ask = match question.bytes() {
        b"local" => sys::pm_string_query_local,
        b"constant" => sys::pm_string_query_constant,
        _ => sys::pm_string_query_method_name,
    };
    let encoding = CString::new(text.encoding().name()).unwrap_or_default();
    // SAFETY: both strings outlive the call.
    match unsafe { ask(text.as_bytes(vm).as_ptr(), text.len(), encoding.as_ptr()) } {
        ..0 => Err(vm.argument_error("Invalid or non ascii-compatible encoding")),
        answer => Ok(answer > 0),
    }
}
