//! Array. The methods that yield are in `startup/array/`.
//!
//! Converting an argument may run Ruby code that changes or freezes the array, so lengths are read after conversions.

mod build;
mod equality;
mod order;
mod primitives;
mod read;
mod rearrange;
mod sets;
mod shuffle;
mod text;
mod write;

use monoruby_vm::{Result, Vm};

pub(crate) use equality::{hash_container, is_leaf};
pub(crate) use order::ordering_from;
pub(crate) use primitives::has_builtin_each;
pub(crate) use text::inspect_element;

/// A number of elements that a caller asked for.
#[inline]
fn non_negative(vm: &mut Vm, count: i64, complaint: &str) -> Result<usize> {
    usize::try_from(count).map_err(|_| vm.argument_error(complaint))
}

/// Whether `$VERBOSE` asks for the warnings about code that is merely odd.
fn is_verbose(vm: &Vm) -> bool {
    vm.verbose.is_truthy()
}
