//! Strings, symbols, encodings and regexps.

use monoruby_vm::Vm;

pub(crate) fn define(_vm: &mut Vm) {}
