//! Ruby's core classes: the methods that are written in Rust. Those that yield are in `startup/`.
//!
//! Builtins register themselves through `#[ruby_method]`. Each area's `define` adds its classes, constants and globals.

pub mod collections;
pub mod kernel;
mod marshal;
pub mod numeric;
pub mod system;
pub mod text;
pub mod thread;
mod tracing;

use monoruby_vm::Vm;

/// Defines the classes, and then every method written in Rust.
pub fn install(vm: &mut Vm) {
    kernel::define(vm);
    numeric::define(vm);
    text::define(vm);
    collections::define(vm);
    system::define(vm);
    thread::define(vm);
    vm.install_builtins(None);
}
