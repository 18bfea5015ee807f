//! The command line's JIT options.

use std::io;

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

impl JitOptions {
    /// Called before the core library is defined.
    pub fn install(&self, _vm: &mut Vm) -> io::Result<()> {
        Ok(())
    }

    /// Called after the program has ended and its output is flushed.
    pub fn finish(&self, _vm: &mut Vm, status: Status) -> Status {
        status
    }
}
