//! The String class, apart from the methods that take patterns or parse numbers.

mod basics;
mod bytes;
mod case;
mod compare;
mod concatenate;
mod crypt;
pub mod dedup;
mod dump;
mod index;
pub(crate) mod inspect;
mod lines;
mod pad;
mod pieces;
mod scrub;
mod selector;
mod successor;
mod translate;
mod trim;
mod unicode;

use monoruby_vm::{Encoding, RString, Result, Vm};

pub(super) use compare::{casecmp, casecmp_equal, ends_with_any};
pub(super) use dump::dump_bytes;
pub(super) use index::slice;
pub(super) use scrub::{invalid_length, scrub};
pub(super) use successor::successor;

use super::support::encoding_error;

pub(super) fn define(vm: &mut Vm) {
    vm.add_weak_sweeper(dedup::sweep);
}

/// A method like `squeeze!`: takes on the contents that `change` makes, or gives nil if they are no different.
fn change_to(vm: &mut Vm, this: RString, change: impl FnOnce(&mut Vm) -> Result<RString>) -> Result<Option<RString>> {
    vm.check_frozen(this)?;
    let changed = change(vm)?;
    if this.as_bytes(vm) == changed.as_bytes(vm) {
        return Ok(None);
    }
    vm.check_frozen(this)?;
    this.replace(vm, changed);
    Ok(Some(this))
}

/// Raises if the encoding's characters are unknown.
fn check_not_dummy(vm: &mut Vm, encoding: Encoding) -> Result<()> {
    if !encoding.is_dummy() {
        return Ok(());
    }
    Err(encoding_error(vm, "CompatibilityError", format!("incompatible encoding with this operation: {encoding}")))
}
