//! Strings, symbols, encodings and regexps.

pub mod encoding;
mod interpolation;
mod pack;
pub mod regexp;
pub mod string;
pub mod support;
pub(crate) mod symbol;
pub mod transcode;

use monoruby_vm::Vm;

pub(crate) fn define(vm: &mut Vm) {
    encoding::define(vm);
    regexp::define(vm);
    string::define(vm);
    symbol::define(vm);
    transcode::define(vm);
}
