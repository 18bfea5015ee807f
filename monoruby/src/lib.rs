//! A Ruby 4.0 implementation with an optimising JIT. This crate wires the VM, the core library and the JIT together.
//!
//! [`Ruby`] runs Ruby inside a Rust program:
//!
//! ```
//! let mut ruby = monoruby::Ruby::new()?;
//! ruby.define_function("twice", |_, (number,): (i64,)| Ok(number * 2))?;
//! assert_eq!(ruby.eval::<Vec<i64>>("[1, 21].map { twice(it) }")?, [2, 42]);
//! # Ok::<(), monoruby::Error>(())
//! ```
//!
//! [`run`] and [`eval`] are the layer below it, on which the command is built. They work on the bare [`Vm`].

mod embedding;

pub use embedding::{Arguments, Error, FromRuby, IntoRuby, Object, Parameters, Ruby};
use jitgen::machine::Backend;
pub use monoruby_core::system::Status;
use monoruby_core::system::{StartupImage, run_main, shut_down};
// Its libraries register themselves, so it only needs linking.
use monoruby_ext as _;
use monoruby_vm::{Program, ProgramSwitches};
pub use monoruby_vm::{Result, Value, Vm};

const STARTUP: StartupImage = StartupImage {
    bytecode: include_bytes!(concat!(env!("OUT_DIR"), "/startup.bin")),
    files: include!(concat!(env!("OUT_DIR"), "/startup.rs")),
};

/// The life of one program on a new VM: defines the core library, does `work`, runs the exit hooks, reports an
/// uncaught exception and flushes all output. Values are safe from the collector only inside `work`.
pub fn run(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Result<()>) -> Status {
    vm.on_main_stack(|vm| {
        let outcome = boot(vm).and_then(|()| work(vm));
        shut_down(vm, outcome)
    })
}

/// Runs Ruby source at the top level, inside [`run`].
pub fn eval(vm: &mut Vm, source: &str) -> Result<Value> {
    run_main(vm, Program { text: source.into(), path: "-e", first_line: 1, encoding: None }, ProgramSwitches::NONE)
}

/// Defines the core library. Call it on the VM's main stack.
pub fn boot(vm: &mut Vm) -> Result<()> {
    vm.without_collection(|vm| {
        monoruby_core::install(vm);
        STARTUP.run(vm)
    })?;
    (vm.booted, vm.has_started) = (true, true);
    Ok(())
}

/// The code generator for this CPU.
#[cfg(target_arch = "x86_64")]
pub fn host_backend() -> Box<dyn Backend> {
    Box::new(asm_x86::X86Backend::new())
}

/// The code generator for this CPU.
#[cfg(target_arch = "aarch64")]
pub fn host_backend() -> Box<dyn Backend> {
    Box::new(asm_arm64::Arm64Backend::new())
}

#[cfg(test)]
mod tests {
    use monoruby_vm::{BUILTINS, Placement};

    /// A primitive is looked up only when it is called, so nothing else notices a missing one.
    #[test]
    fn every_primitive_that_startup_code_calls_exists() {
        let primitives = BUILTINS.iter().filter(|builtin| builtin.placement == Placement::Primitive);
        let known: Vec<&str> = primitives.flat_map(|primitive| primitive.names).copied().collect();
        let mut missing = Vec::new();
        for &(path, _, text) in super::STARTUP.files {
            for call in str::from_utf8(text).unwrap().split("Primitive.").skip(1) {
                let name = call.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
                if !known.iter().any(|known| known.trim_end_matches(['?', '!']) == name) {
                    missing.push(format!("{path}: {name}"));
                }
            }
        }
        assert_eq!(missing, [""; 0]);
    }
}
