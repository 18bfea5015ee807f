//! The symmetric half of OpenSSL, on RustCrypto. `startup/deferred/openssl/` has the classes.

mod authenticated;
mod cipher;
mod hashing;

use monoruby_vm::{Encoding, RString, Result, Vm, library, primitive};
use subtle::ConstantTimeEq;

library!("openssl", |vm| monoruby_core::system::require(vm, "digest").map(drop));

/// A binary string of zeros, of a length that Ruby chose.
fn zeros(vm: &mut Vm, length: i64) -> Result<RString> {
    let length = usize::try_from(length).map_err(|_| vm.argument_error("negative string size (or size too big)"))?;
    let bytes = RString::with_capacity(vm, length, Encoding::BINARY)?;
    bytes.resize(vm, length).map(|()| bytes)
}

/// Takes the same time wherever two strings of one length differ.
#[primitive]
fn openssl_equal(vm: &Vm, one: RString, other: RString) -> bool {
    one.as_bytes(vm).ct_eq(other.as_bytes(vm)).into()
}
