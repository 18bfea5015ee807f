//! A Ruby 4.0 implementation with an optimising JIT. This crate wires the VM, the core library and the JIT together.

use monoruby_vm::{Result, Vm};

static STARTUP_IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/startup.bin"));
/// Each file's name, its offset in the image, and its text.
static STARTUP_FILES: &[(&str, u32, &[u8])] = include!(concat!(env!("OUT_DIR"), "/startup.rs"));

/// Defines the core library. Call it on the VM's main stack.
pub fn boot(vm: &mut Vm) -> Result<()> {
    vm.without_collection(|vm| {
        monoruby_core::install(vm);
        STARTUP_FILES
            .iter()
            .try_for_each(|&(path, offset, text)| vm.run_builtin(STARTUP_IMAGE, offset, path, text).map(drop))
    })?;
    vm.booted = true;
    Ok(())
}
