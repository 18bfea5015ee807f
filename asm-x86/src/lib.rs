//! The JIT's backend for x86-64, with the System V calling convention.
//!
//! ```text
//! rbp + 8    return address
//! rbp        the caller's rbp
//! ...        slots, addressed from rbp or rsp, whichever is shorter
//! rsp        slot 0
//! rsp - 8    red zone, where a division may keep rdx
//! ```
//!
//! The context is in r15. rax, r11 and the upper xmm registers are scratch.

mod condition;
mod disassemble;
mod emit;
mod encode;
mod float;
mod integer;
mod layout;
mod memory;
mod opcode;
mod operand;
mod scratch;

use dynasmrt::SimpleAssembler;
use jitgen::machine::{Assembled, Backend, MachineFunction, Register, Registers};

/// Assembles instructions whose operands are fixed. [`encode`] does the others.
macro_rules! x64 {
    ($assembler:expr; $($instructions:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        dynasmrt::dynasm!($assembler; .arch x64; $($instructions)*)
    }};
}
use x64;

const RAX: Register = 0;
const RCX: Register = 1;
const RDX: Register = 2;
const RBX: Register = 3;
const RSP: Register = 4;
const RBP: Register = 5;
const RSI: Register = 6;
const RDI: Register = 7;
const R11: Register = 11;
const CONTEXT: Register = 15;

/// `CopyWords` needs eight vector registers of 128 bits.
static SSE_REGISTERS: Registers = Registers {
    // Divisions and some shifts must save rdx and rcx, so these come last.
    general: &[RBX, RDI, RSI, 8, 9, 10, 12, 13, 14, RCX, RDX],
    float: &[0, 1, 2, 3, 4, 5, 6, 7],
    arguments: [RSI, RDX, RCX, 8, 9],
    result: RAX,
};

/// Six are enough when they have 256 bits.
static AVX_REGISTERS: Registers = Registers { float: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9], ..SSE_REGISTERS };

/// What the CPU offers beyond the first x86-64. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    pub bmi2: bool,
    /// Older CPUs with only AVX split 256-bit moves in two, and gain nothing from them.
    pub avx2: bool,
    /// A 64-bit division of small numbers takes no longer than a 32-bit one.
    pub fast_division: bool,
}

impl Features {
    fn of_host() -> Self {
        #[cfg(target_arch = "x86_64")]
        return Features {
            bmi2: is_x86_feature_detected!("bmi2"),
            avx2: is_x86_feature_detected!("avx2"),
            // No flag announces the fast divider, but it came with the SHA extensions: in Zen and in Ice Lake.
            fast_division: is_x86_feature_detected!("sha"),
        };
        #[cfg(not(target_arch = "x86_64"))]
        Features::default()
    }
}

pub struct X86Backend {
    /// `None` for the host's. Asking the CPU is slow in a virtual machine, so that waits for the first compile.
    features: Option<Features>,
}

impl X86Backend {
    /// A backend that uses whatever this CPU offers.
    pub fn new() -> Self {
        X86Backend { features: None }
    }

    pub fn with_features(features: Features) -> Self {
        X86Backend { features: Some(features) }
    }

    fn features(&self) -> Features {
        self.features.unwrap_or_else(Features::of_host)
    }
}

impl Default for X86Backend {
    fn default() -> Self {
        Self::new()
    }
}

impl Backend for X86Backend {
    fn registers(&self) -> &'static Registers {
        if self.features().avx2 { &AVX_REGISTERS } else { &SSE_REGISTERS }
    }

    fn assemble(&self, function: &MachineFunction) -> Assembled {
        emit::assemble(function, self.features())
    }

    fn entry_stub(&self) -> Vec<u8> {
        let mut stub = SimpleAssembler::new();
        x64!(stub
            ; push rbp
            ; mov rbp, rsp
            ; push rbx
            ; push r12
            ; push r13
            ; push r14
            ; push r15
            ; push rax // Aligns the stack.
            ; mov r15, rdi
            ; call r9
            ; pop rcx
            ; pop r15
            ; pop r14
            ; pop r13
            ; pop r12
            ; pop rbx
            ; pop rbp
            ; ret
        );
        stub.finalize()
    }

    /// Instruction fetch is coherent with stores on x86.
    fn flush_instruction_cache(&self, _code: &[u8]) {}

    fn disassemble(&self, code: &Assembled) -> Vec<(u32, String)> {
        disassemble::disassemble(code)
    }
}
