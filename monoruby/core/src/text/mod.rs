//! Strings, symbols, encodings and regexps.

pub(crate) mod encoding;
mod interpolation;
mod pack;
pub(crate) mod regexp;
pub(crate) mod string;
pub(crate) mod support;
pub(crate) mod symbol;
pub(crate) mod transcode;

use monoruby_vm::{Allocator, Class, Method, MethodBody, Visibility, Vm, sym};

pub(crate) fn define(vm: &mut Vm) {
    encoding::define(vm);
    regexp::define(vm);
    string::define(vm);
    symbol::define(vm);
    transcode::define(vm);
}

/// Removes `new`, and makes `allocate` raise.
fn forbid_instances(vm: &mut Vm, class: Class) {
    class.data().allocator.set(Allocator::Undefined);
    let owner = vm.metaclass(class);
    vm.put_method(owner, Method::new(sym!("new"), owner, Visibility::Public, MethodBody::Undefined));
}
