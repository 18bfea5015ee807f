//! The `monoruby` command.

use std::process::ExitCode;

use monoruby_vm::{Backtrace, Program, Unwind, Value, Vm, sym};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let path = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).ok_or("no program given")?;
    let program = Program { text: std::fs::read(&path)?, path: &path, first_line: 1, encoding: None };
    Ok(Vm::new()?.on_main_stack(|vm| {
        let result = monoruby::boot(vm).and_then(|()| vm.compile_main(program)).and_then(|script| {
            let env = vm.script_env(&script, vm.main);
            vm.run_env(env)
        });
        let Err(Unwind::Raise(error)) = result.map_err(|raised| vm.catch(raised)) else { return ExitCode::SUCCESS };
        let message = vm.ivar(error, sym!("%message")).and_then(Value::as_string).map(|it| it.to_string_lossy());
        eprintln!("{} ({})", message.unwrap_or_default(), vm.class_name_of(error));
        if let Some(frames) = vm.ivar(error, sym!("%frames")).and_then(Value::as_native::<Backtrace>) {
            frames.get(vm).locations().iter().for_each(|location| eprintln!("\tfrom {location}"));
        }
        ExitCode::FAILURE
    }))
}
