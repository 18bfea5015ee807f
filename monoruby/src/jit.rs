//! The command line's JIT options.

use std::io;
use std::path::PathBuf;
use std::rc::Rc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use diagnostics::{Diagnostics, Settings, Stage, StatsFormat, WriteError};
use jitgen::{Engine, Options};
use monoruby::{Status, Vm};
use monoruby_core::system;

const CHECK_FAILED: Status = Status::Code(3);

// A value must be attached with `=`, so that a forgotten one cannot make the program's file an output.
#[derive(clap::Args)]
#[command(next_help_heading = "JIT")]
pub struct JitOptions {
    /// Run everything in the interpreter
    #[arg(long)]
    no_jit: bool,

    /// Compile a method or loop after N calls or iterations
    #[arg(long, value_name = "N")]
    jit_threshold: Option<u32>,

    /// Keep at most this much machine code; what does not fit is interpreted
    #[arg(long, value_name = "MB", require_equals = true, default_value_t = 128)]
    jit_mem_size: u16,

    /// Exercise the JIT's rare paths, to test it
    #[arg(long)]
    jit_stress: bool,

    /// Log each compile, exit, invalidation and recompile, to FILE or standard error
    #[arg(long, value_name = "FILE", require_equals = true)]
    jit_log: Option<Option<PathBuf>>,

    /// Print the JIT's and the collector's totals at exit
    #[arg(long, value_name = "FORMAT", require_equals = true, num_args = 0..=1, default_missing_value = "text")]
    #[arg(value_parser = one_of(&[("text", StatsFormat::Text), ("json", StatsFormat::Json)]))]
    jit_stats: Option<StatsFormat>,

    /// Print these stages of each compile, separated by commas
    #[arg(long, value_name = "STAGES", require_equals = true, value_delimiter = ',')]
    #[arg(value_parser = one_of(&[("bytecode", Stage::Bytecode), ("ir", Stage::Ir), ("asm", Stage::Asm)]))]
    jit_dump: Vec<Stage>,

    /// Dump only the methods that have NAME in their name
    #[arg(long, value_name = "NAME", require_equals = true, requires = "jit_dump")]
    jit_filter: Option<String>,

    /// Write a page that shows source, IR and machine code side by side
    #[arg(long, value_name = "FILE.html", require_equals = true)]
    jit_report: Option<PathBuf>,

    /// Exit with status 3 if hot code keeps exiting, keeps being recompiled or stays interpreted
    #[arg(long, conflicts_with = "no_jit")]
    jit_check: bool,

    /// Name compiled code for `perf report`
    #[arg(long)]
    jit_perf: bool,
}

fn one_of<T: Copy + Send + Sync>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0))
        .map(|name| choices.iter().find(|choice| choice.0 == name).expect("no other name is accepted").1)
}

fn cannot_write(WriteError { path, cause }: WriteError) -> String {
    format!("cannot write {}: {}", path.display(), system::describe(&cause))
}

impl JitOptions {
    fn names_code_for_perf(&self) -> bool {
        self.jit_perf || cfg!(feature = "perf")
    }

    /// `None` if there is nothing to show. The JIT then gathers nothing.
    pub fn open_diagnostics(&self) -> Result<Option<Rc<Diagnostics>>, String> {
        let settings = Settings {
            log: self.jit_log.clone(),
            stats: self.jit_stats,
            dump: self.jit_dump.clone(),
            filter: self.jit_filter.clone(),
            report: self.jit_report.clone(),
            check: self.jit_check,
            perf: self.names_code_for_perf(),
            profile: cfg!(feature = "profile"),
        };
        (settings != Settings::default())
            .then(|| Diagnostics::open(settings).map(Rc::new).map_err(cannot_write))
            .transpose()
    }

    /// Called before the core library is defined.
    pub fn install(&self, vm: &mut Vm, diagnostics: Option<Rc<Diagnostics>>) -> io::Result<()> {
        if !self.no_jit {
            let options = Options {
                threshold: self.jit_threshold,
                stress: self.jit_stress,
                code_limit: usize::from(self.jit_mem_size) << 20,
                unique_addresses: self.names_code_for_perf(),
            };
            Engine::install(vm, monoruby::host_backend(), options, diagnostics.map(|it| it as _))?;
        }
        Ok(())
    }
}

/// Called after the program has ended and its output is flushed.
pub fn finish(diagnostics: &Diagnostics, vm: &Vm, status: Status) -> Result<Status, String> {
    let passed = diagnostics.finish(vm).map_err(cannot_write)?;
    Ok(if passed || matches!(status, Status::Signal(_)) { status } else { CHECK_FAILED })
}
