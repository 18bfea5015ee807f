//! Finding the roots that only the machine's stack and registers hold.

use std::arch::asm;

#[inline]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: this only reads a register.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    pointer
}

/// Spills the callee-saved registers to the stack, and calls `f` with an address at or below them.
///
/// Whatever a caller keeps in a register is then between that address and the stack's base: either this function's
/// prologue saved it, or the spill did.
#[inline(never)]
pub fn with_spilled_registers<R>(f: impl FnOnce(usize) -> R) -> R {
    let mut registers = [0usize; if cfg!(target_arch = "x86_64") { 6 } else { 20 }];
    // SAFETY: the stores fill `registers` exactly.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "mov [rax], rbx",
            "mov [rax + 8], rbp",
            "mov [rax + 16], r12",
            "mov [rax + 24], r13",
            "mov [rax + 32], r14",
            "mov [rax + 40], r15",
            in("rax") registers.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
        // The compiler may park a pointer in a floating-point register too.
        #[cfg(target_arch = "aarch64")]
        asm!(
            "stp x19, x20, [x0]",
            "stp x21, x22, [x0, 16]",
            "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]",
            "stp x27, x28, [x0, 64]",
            "stp x29, x30, [x0, 80]",
            "stp d8, d9, [x0, 96]",
            "stp d10, d11, [x0, 112]",
            "stp d12, d13, [x0, 128]",
            "stp d14, d15, [x0, 144]",
            in("x0") registers.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
    }
    let result = f(stack_pointer().min(registers.as_ptr() as usize));
    // Keeps the spill in place until `f` is done, which also rules out a tail call.
    std::hint::black_box(&registers);
    result
}
