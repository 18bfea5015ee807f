//! The end of a program: `at_exit`, the report of an uncaught exception, and the exit status.

use std::io::IsTerminal;

use monoruby_vm::{
    Args, Block, Hash, NativeData, Proc, RString, Raised, Result, Tracer, Unwind, Value, Vm, primitive, ruby_method,
    sym,
};

use super::{io, signal};

/// How the process should end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Code(i32),
    Signal(i32),
}

impl Status {
    pub const SUCCESS: Status = Status::Code(0);
    pub const FAILURE: Status = Status::Code(1);

    /// Ends the process, and leaves the heap for the system to take back.
    pub fn exit(self) -> ! {
        _ = io::drain_all();
        match self {
            Status::Code(code) => std::process::exit(code),
            Status::Signal(number) => {
                signal::die_by(number);
                std::process::exit(128 + number)
            }
        }
    }
}

#[derive(Default)]
struct ExitHooks(Vec<Proc>);

impl NativeData for ExitHooks {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.iter().for_each(|&hook| tracer.mark(hook));
    }
}

#[primitive]
fn at_exit(vm: &mut Vm, block: Option<Block>) -> Result<Proc> {
    let hook = block.ok_or_else(|| vm.argument_error("called without a block"))?.to_proc();
    vm.state::<ExitHooks>().0.push(hook);
    Ok(hook)
}

#[ruby_method("Kernel", "at_exit", module_function)]
fn kernel_at_exit(vm: &mut Vm, _this: Value, block: Option<Block>) -> Result<Proc> {
    at_exit(vm, block)
}

#[primitive]
fn process_exit_now(_vm: &Vm, code: i64) {
    Status::Code(code as i32).exit()
}

/// Makes the block the rest of the program, as the child of `fork` does.
#[primitive]
fn process_finish(vm: &mut Vm, block: Option<Block>) {
    let outcome = block.map_or(Ok(()), |block| vm.call_block(block, &[]).map(drop));
    shut_down(vm, outcome).exit()
}

/// Runs the exit hooks, reports the exception if the program ended with one, and flushes all output.
pub fn shut_down(vm: &mut Vm, outcome: Result<()>) -> Status {
    let mut error = outcome.err().map(|raised| uncaught(vm, raised));
    let mut status = error.map_or(Status::SUCCESS, |error| status_for(vm, error));
    vm.error_info = error.unwrap_or_default();
    let first_steps: [fn(&mut Vm) -> Result<()>; 2] =
        [crate::thread::fiber_scheduler::close, |vm| signal::deliver(vm, 0)];
    let mut first_steps = first_steps.into_iter();
    while let Some(result) = first_steps.next().map(|step| step(vm)).or_else(|| run_next_hook(vm)) {
        if let Err(raised) = result {
            let later = uncaught(vm, raised);
            status = status_for(vm, later);
            // One that shows among the causes is not reported again.
            if report(vm, later) {
                error = error.filter(|&first| !vm.is_caused_by(later, first));
            }
            vm.error_info = later;
        }
    }
    crate::thread::end_other_threads(vm);
    if let Some(error) = error {
        report(vm, error);
    }
    if let Err(raised) = crate::kernel::run_all_finalizers(vm) {
        vm.catch(raised);
    }
    match io::drain_all() {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => status,
        Err(error) => {
            eprintln!("monoruby: output was lost: {}", super::errno::describe(&error));
            Status::FAILURE
        }
        Ok(()) => status,
    }
}

fn run_next_hook(vm: &mut Vm) -> Option<Result<()>> {
    let hook = vm.state::<ExitHooks>().0.pop()?;
    Some(vm.call_block(hook, &[]).map(drop))
}

fn uncaught(vm: &mut Vm, raised: Raised) -> Value {
    match vm.catch(raised) {
        Unwind::Raise(error) => error,
        _ => vm.new_exception(vm.classes.local_jump_error, "unexpected jump"),
    }
}

/// The signal behind a SignalException, or behind a write to a closed standard stream.
fn fatal_signal(vm: &mut Vm, error: Value) -> Option<i32> {
    Some(vm.ivar(error, sym!("%signo"))?.as_fixnum()? as i32)
}

fn status_for(vm: &mut Vm, error: Value) -> Status {
    if vm.is_a(error, vm.classes.system_exit) {
        return Status::Code(vm.ivar(error, sym!("%status")).and_then(Value::as_fixnum).unwrap_or(0) as i32);
    }
    fatal_signal(vm, error).map_or(Status::FAILURE, Status::Signal)
}

/// Says whether it showed the error and its causes.
fn report(vm: &mut Vm, error: Value) -> bool {
    let is_silent_signal = match fatal_signal(vm, error) {
        Some(libc::SIGPIPE) => true,
        Some(_) => vm.class_name_of(error) == "SignalException",
        None => false,
    };
    if is_silent_signal || vm.is_a(error, vm.classes.system_exit) {
        return false;
    }
    if let Err(raised) = super::load::load_suggestions(vm, error) {
        // The error that ended the program matters more.
        vm.catch(raised);
    }
    let Err(raised) = write_full_message(vm, error) else { return true };
    // The program has broken `full_message` or `$stderr`, so this calls no Ruby.
    vm.catch(raised);
    _ = io::flush_all();
    let message = vm.ivar(error, sym!("%message")).and_then(Value::as_string).map(RString::to_string_lossy);
    let frames = vm.ivar(error, sym!("%frames")).and_then(Value::as_native::<monoruby_vm::Backtrace>);
    let place = frames.and_then(|frames| frames.get(vm).locations().first().map(|it| format!("{it}: ")));
    let class = vm.class_name_of(error);
    eprintln!("{}{}", place.unwrap_or_default(), message.map_or(class.clone(), |it| format!("{it} ({class})")));
    false
}

fn write_full_message(vm: &mut Vm, error: Value) -> Result<()> {
    let options = Hash::new(vm);
    options.insert(vm, sym!("highlight").into(), std::io::stderr().is_terminal().into())?;
    let text = vm.send_with(error, sym!("full_message"), &Args::new(&[options.value()]).with_keywords(true))?;
    let stderr = vm.get_global(sym!("$stderr"))?;
    io::write_line(vm, stderr, text)
}
