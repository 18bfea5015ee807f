//! Strings, symbols, encodings and regexps.

pub(crate) mod encoding;
mod interpolation;
mod pack;
pub(crate) mod regexp;
#[allow(dead_code, unused_imports)]
pub(crate) mod support;

use monoruby_vm::Vm;

pub(crate) fn define(vm: &mut Vm) {
    encoding::define(vm);
    regexp::define(vm);
}
