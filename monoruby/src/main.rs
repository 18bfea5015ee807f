//! The `monoruby` command.

mod jit;
mod options;

use std::io::Write;

use monoruby::{Status, Vm};
use monoruby_core::system;
use monoruby_vm::Program;

use options::Options;

fn main() {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        _ = system::flush_all();
        report_panic(panic);
    }));
    let status = run(&Options::from_command_line()).unwrap_or_else(|message| {
        _ = writeln!(std::io::stderr(), "monoruby: {message}");
        Status::FAILURE
    });
    status.exit()
}

/// The error is for what goes wrong while there is no program to raise it in.
fn run(options: &Options) -> Result<Status, String> {
    if options.prints_version() {
        writeln!(std::io::stdout(), "{}", system::DESCRIPTION).map_err(|error| system::describe(&error))?;
    }
    if !options.runs_program() {
        return Ok(Status::SUCCESS);
    }
    let name = options.program_name();
    let text = options.read_program().map_err(|error| format!("{} -- {name} (LoadError)", system::describe(&error)))?;

    // The VM is never dropped: the system takes its memory back faster than finalisers would.
    let cannot_start = |error| format!("cannot start: {}", system::describe(&error));
    let diagnostics = options.jit.open_diagnostics()?;
    let vm = Box::leak(Vm::new().map_err(cannot_start)?);
    options.jit.install(vm, diagnostics.clone()).map_err(cannot_start)?;
    let status = system::handle_signals(vm, |vm| {
        monoruby::run(vm, |vm| {
            options.set_warnings(vm)?;
            system::set_arguments(vm, &name, options.arguments())?;
            let inherited = std::env::var_os("RUBYLIB").unwrap_or_default();
            for folder in options.load_path.iter().cloned().chain(std::env::split_paths(&inherited)) {
                if !folder.as_os_str().is_empty() {
                    system::add_load_path(vm, &folder)?;
                }
            }
            if !options.libraries.is_empty() {
                // Libraries may use TOPLEVEL_BINDING, which comes with the first program that runs.
                monoruby::eval(vm, "")?;
            }
            options.libraries.iter().try_for_each(|library| system::require(vm, library).map(drop))?;
            system::run_main(vm, Program { text, path: &name, first_line: 1, encoding: None }).map(drop)
        })
    });
    diagnostics.map_or(Ok(status), |diagnostics| jit::finish(&diagnostics, vm, status))
}
