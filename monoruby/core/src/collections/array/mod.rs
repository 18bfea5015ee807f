//! Array. The methods that yield are in `startup/array/`.
//!
//! Converting an argument may run Ruby code that changes or freezes the array, so lengths are read after conversions.

mod build;
mod primitives;
mod read;
mod write;

use monoruby_vm::{Result, Vm};

/// A number of elements that a caller asked for.
#[inline]
fn non_negative(vm: &mut Vm, count: i64, complaint: &str) -> Result<usize> {
    usize::try_from(count).map_err(|_| vm.argument_error(complaint))
}

/// Whether `$VERBOSE` asks for the warnings about code that is merely odd.
fn is_verbose(vm: &Vm) -> bool {
    vm.verbose.is_truthy()
}
