//! The JIT's backend for aarch64, with Arm's standard calling convention.
//!
//! ```text
//! x29 + 8    return address
//! x29        the caller's x29
//! ...        slots, addressed from sp
//! sp         slot 0
//! ```
//!
//! The context is in x28. x15 to x17 and v24 to v31 are scratch. x18 belongs to the platform and is never touched.

mod branch;
mod condition;
mod disassemble;
mod emit;
mod float;
mod instruction_cache;
mod integer;
mod memory;
mod operand;
mod scratch;

use dynasmrt::SimpleAssembler;
use jitgen::machine::{Assembled, Backend, MachineFunction, Register, Registers};

macro_rules! a64 {
    ($assembler:expr; $($instructions:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        #[allow(clippy::useless_conversion, reason = "dynasm calls `into` on every register number")]
        {
            dynasmrt::dynasm!($assembler; .arch aarch64; $($instructions)*)
        }
    }};
}
use a64;

const CONTEXT: Register = 28;
/// Register 31 is the stack pointer as a base or beside an immediate, and zero elsewhere.
const SP: Register = 31;
const ZERO: Register = 31;

static REGISTERS: Registers = Registers {
    general: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 19, 20, 21, 22, 23, 24, 25, 26, 27],
    float: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23],
    arguments: [1, 2, 3, 4, 5],
    result: 0,
};

#[derive(Default)]
pub struct Arm64Backend;

impl Arm64Backend {
    pub fn new() -> Self {
        Arm64Backend
    }
}

impl Backend for Arm64Backend {
    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn assemble(&self, function: &MachineFunction) -> Assembled {
        emit::assemble(function)
    }

    fn entry_stub(&self) -> Vec<u8> {
        let mut stub = SimpleAssembler::new();
        a64!(stub
            ; stp x29, x30, [sp, -160]!
            ; mov x29, sp
            ; stp x19, x20, [sp, 16]
            ; stp x21, x22, [sp, 32]
            ; stp x23, x24, [sp, 48]
            ; stp x25, x26, [sp, 64]
            ; stp x27, x28, [sp, 80]
            ; stp d8, d9, [sp, 96]
            ; stp d10, d11, [sp, 112]
            ; stp d12, d13, [sp, 128]
            ; stp d14, d15, [sp, 144]
            ; mov X(CONTEXT), x0
            ; blr x5
            ; ldp x19, x20, [sp, 16]
            ; ldp x21, x22, [sp, 32]
            ; ldp x23, x24, [sp, 48]
            ; ldp x25, x26, [sp, 64]
            ; ldp x27, x28, [sp, 80]
            ; ldp d8, d9, [sp, 96]
            ; ldp d10, d11, [sp, 112]
            ; ldp d12, d13, [sp, 128]
            ; ldp d14, d15, [sp, 144]
            ; ldp x29, x30, [sp], 160
            ; ret
        );
        stub.finalize()
    }

    fn flush_instruction_cache(&self, code: &[u8]) {
        instruction_cache::flush(code);
    }

    fn disassemble(&self, code: &Assembled) -> Vec<(u32, String)> {
        disassemble::disassemble(code)
    }
}
