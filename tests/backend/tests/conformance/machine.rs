//! Running assembled code.

use dynasmrt::mmap::{ExecutableBuffer, MutableBuffer};
use jitgen::machine::{Backend, EntryStub, MachineFunction};

/// Room for the largest frame that a test makes.
const STACK_SIZE: usize = 64 << 20;

pub struct Machine {
    pub backend: Box<dyn Backend + Send>,
    stub: ExecutableBuffer,
}

/// Runs `test` with the host's backend, with and without the optional features of the CPU.
pub fn on_each_machine(test: impl Fn(&Machine) + Sync) {
    let backends: Vec<Box<dyn Backend + Send>> = if cfg!(target_arch = "aarch64") {
        vec![Box::new(asm_arm64::Arm64Backend::new())]
    } else {
        vec![Box::new(asm_x86::X86Backend::new()), Box::new(asm_x86::X86Backend::with_features(Default::default()))]
    };
    std::thread::scope(|scope| {
        for backend in backends {
            let run = || test(&Machine { stub: install(&*backend, &backend.entry_stub()), backend });
            std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, run).unwrap();
        }
    });
}

fn install(backend: &dyn Backend, bytes: &[u8]) -> ExecutableBuffer {
    let mut buffer = MutableBuffer::new(bytes.len()).unwrap();
    buffer.set_len(bytes.len());
    buffer.copy_from_slice(bytes);
    let code = buffer.make_exec().unwrap();
    backend.flush_instruction_cache(&code);
    code
}

impl Machine {
    pub fn install(&self, function: &MachineFunction) -> ExecutableBuffer {
        install(&*self.backend, &self.backend.assemble(function).bytes)
    }

    pub fn stub(&self) -> EntryStub {
        // SAFETY: the buffer holds the backend's entry stub.
        unsafe { std::mem::transmute::<*const u8, EntryStub>(self.stub.as_ptr()) }
    }

    /// The code touches no memory but its frame and what its test gave it.
    pub fn call(&self, code: &ExecutableBuffer, context: usize, [a, b, c, d]: [usize; 4]) -> i64 {
        // SAFETY: the code is a whole function from this backend, and the tests keep its memory alive.
        unsafe { self.stub()(context, a, b, c, d, code.as_ptr() as usize) as i64 }
    }

    pub fn run(&self, function: &MachineFunction, arguments: [usize; 4]) -> i64 {
        self.call(&self.install(function), 0, arguments)
    }

    pub fn argument(&self, index: usize) -> jitgen::machine::Place {
        jitgen::machine::Place::Register(self.backend.registers().arguments[index])
    }
}
