//! The `monoruby` command.

mod closed_streams;
mod fault;
mod jit;
mod options;
mod repl;
mod source;

use std::io::Write;

use monoruby::{Status, Vm};
use monoruby_core::system;
use monoruby_vm::{Program, ReserveAllocator};

use options::{Failure, Options};
use source::Source;

#[global_allocator]
static ALLOCATOR: ReserveAllocator = ReserveAllocator;

fn main() {
    let status = Options::from_process().and_then(run).unwrap_or_else(|message| {
        _ = writeln!(std::io::stderr(), "monoruby: {message}");
        Status::FAILURE
    });
    status.exit()
}

fn run(mut options: Options) -> Result<Status, Failure> {
    if options.prints_version {
        writeln!(std::io::stdout(), "{}", system::DESCRIPTION).map_err(|error| system::describe(&error))?;
    }
    if !options.runs_program() {
        return Ok(Status::SUCCESS);
    }
    let is_interactive = options.is_interactive();
    let source = if is_interactive { Source::none() } else { Source::read(&mut options)? };
    let Source { name, text, first_line } = source;
    let jit = options.jit();

    // The VM is never dropped: the system takes its memory back faster than finalisers would.
    let cannot_start = |error| format!("cannot start: {}", system::describe(&error));
    let diagnostics = jit.open_diagnostics()?;
    let vm = Box::leak(Vm::new().map_err(cannot_start)?);
    vm.keeps_source_text = diagnostics.is_some();
    // SAFETY: the VM has been leaked.
    unsafe {
        fault::watch(vm);
        ReserveAllocator::interrupt(vm);
    }
    jit.install(vm, diagnostics.clone()).map_err(cannot_start)?;
    let status = system::handle_signals(vm, |vm| {
        monoruby::run(vm, |vm| {
            options.apply(vm, &name)?;
            if is_interactive {
                return repl::run(vm);
            }
            let program = Program { text, path: &name, first_line, encoding: options.source_encoding };
            if options.check_only {
                vm.compile_main(program, options.switches, None)?;
                monoruby::eval(vm, "puts 'Syntax OK'")
            } else {
                system::run_main(vm, program, options.switches)
            }
            .map(drop)
        })
    });
    diagnostics.map_or(Ok(status), |diagnostics| jit::finish(&diagnostics, vm, status))
}
