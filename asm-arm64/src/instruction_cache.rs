//! Making new code visible to instruction fetch.
//!
//! Arm requires the writer to clean the data cache and invalidate the instruction cache (`dc cvau`, `dsb ish`,
//! `ic ivau`, `dsb ish`), which reaches every core. Then each core that will run the code must discard what it has
//! already fetched, with an `isb` or a return from an exception.

use dynasmrt::cache_control::{prepare_for_execution, synchronize_icache};

pub fn flush(code: &[u8]) {
    synchronize_icache(code);
    prepare_for_execution(code);
    #[cfg(all(target_arch = "aarch64", target_os = "linux"))]
    synchronize_other_threads();
}

/// A thread can take the global lock without entering the kernel, so the kernel is asked to interrupt it.
#[cfg(all(target_arch = "aarch64", target_os = "linux"))]
fn synchronize_other_threads() {
    // SAFETY: the call takes no pointers and changes no memory.
    let membarrier = |command: libc::c_int| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 };
    // The first attempt in a process fails, because it has not yet registered.
    if !membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE)
        && membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE)
    {
        membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
    }
}
