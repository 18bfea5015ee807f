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

/// Before a long string is rewritten into a `Vec`, which cannot fail to grow. `widest` is the most that a byte becomes.
#[inline]
fn check_room_to_rewrite(vm: &mut Vm, this: RString, widest: impl Fn(u8) -> usize) -> Result<()> {
    // The VM's reserve covers shorter ones.
    const LONG: usize = 1 << 20;
    if this.len() < LONG {
        return Ok(());
    }
    let length: usize = this.as_bytes(vm).iter().map(|&byte| widest(byte)).sum();
    vm.check_room(2 * length)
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
