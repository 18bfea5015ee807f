//! The command line's JIT options.

use std::io;

use jitgen::machine::Backend;
use jitgen::{Engine, Options};
use monoruby::{Status, Vm};

#[derive(clap::Args)]
#[command(next_help_heading = "JIT")]
pub struct JitOptions {
    /// Run everything in the interpreter
    #[arg(long)]
    no_jit: bool,

    /// Compile a method or loop after N calls or iterations
    #[arg(long, value_name = "N")]
    jit_threshold: Option<u32>,

    /// Exercise the JIT's rare paths, to test it
    #[arg(long)]
    jit_stress: bool,
}

#[cfg(target_arch = "x86_64")]
fn host_backend() -> Box<dyn Backend> {
    Box::new(asm_x86::X86Backend::new())
}

#[cfg(target_arch = "aarch64")]
fn host_backend() -> Box<dyn Backend> {
    Box::new(asm_arm64::Arm64Backend::new())
}

impl JitOptions {
    /// Called before the core library is defined.
    pub fn install(&self, vm: &mut Vm) -> io::Result<()> {
        if !self.no_jit {
            let options = Options { threshold: self.jit_threshold, stress: self.jit_stress, code_limit: 128 << 20 };
            let observer = std::env::var("JITDBG").ok().map(|it| std::rc::Rc::new(Debugging(it)) as _);
            Engine::install(vm, host_backend(), options, observer)?;
        }
        Ok(())
    }

    /// Called after the program has ended and its output is flushed.
    pub fn finish(&self, _vm: &mut Vm, status: Status) -> Status {
        status
    }
}

struct Debugging(String);

impl jitgen::Observer for Debugging {
    fn compiled(&self, vm: &Vm, it: &jitgen::Compilation) {
        let label = it.entry_point.code.label();
        eprintln!(
            "compile {label} {:?} nodes={} bytes={} {:?}",
            it.entry_point.at_loop.map(|it| it.pc),
            it.graph.nodes.len(),
            it.machine_code.len(),
            it.duration
        );
        if !self.0.is_empty() && label.contains(&self.0) {
            eprintln!("{}", it.graph.to_text(vm));
            for (offset, text) in it.backend.disassemble(it.assembled) {
                eprintln!("{:x} {text}", it.machine_code.as_ptr() as usize + offset as usize);
            }
        }
    }
    fn exited(&self, _: &Vm, unit: &jitgen::Unit, exit: usize, culprit: Option<monoruby_vm::Value>) {
        let (it, count) = (unit.exits[exit], unit.exit_counts[exit].get());
        if count.is_power_of_two() && count.trailing_zeros() % 4 == 0 {
            eprintln!(
                "exit x{count} {} {:?} {} {:?} {culprit:?}",
                unit.entry_point.code.label(),
                it.reason,
                it.site.0.label(),
                it.site.0.position(it.site.1)
            );
        }
    }
    fn discarded(&self, _: &Vm, unit: &jitgen::Unit, cause: jitgen::Cause) {
        eprintln!("discard {} {}", unit.entry_point.code.label(), matches!(cause, jitgen::Cause::Exits));
    }
    fn ran_out_of_memory(&self, _: &Vm, _: jitgen::build::EntryPoint) {}
}
