//! Starting, signalling and waiting for other processes. `startup/process/spawn.rb` reads the arguments.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use monoruby_vm::{Array, FromValue, Keywords, RString, Result, Value, Vm, primitive, sym};

use crate::system::errno::{OrRaise, os_error};
use crate::system::flush_all;
use crate::system::os::{FilePath, Int, checked, os_string, retry};

/// `$?`, of which each thread has its own.
pub(super) fn last_status(vm: &mut Vm) -> Result<Value> {
    let thread = crate::thread::current(vm);
    Ok(crate::kernel::field(vm, thread, monoruby_vm::sym!("%last_status")))
}

#[primitive]
fn process_set_last_status(vm: &mut Vm, status: Value) -> Value {
    let thread = crate::thread::current(vm);
    vm.set_field(thread.value(), monoruby_vm::sym!("%last_status"), status);
    status
}

fn word(vm: &mut Vm, value: Value) -> Result<std::ffi::OsString> {
    let word = RString::from_value(vm, value)?;
    if word.as_bytes(vm).contains(&0) {
        Err(vm.argument_error("string contains null byte"))
    } else {
        Ok(os_string(word, vm))
    }
}

/// `words` are the program, its `argv[0]` and its arguments. `environment` has names and values by turns, and
/// `redirects` has pairs that the child gives to `dup2` in order, with -1 as the source to close the target.
fn build_command(
    vm: &mut Vm,
    words: Array,
    environment: Array,
    redirects: Array,
    options: Keywords,
) -> Result<Command> {
    let mut command = Command::new(word(vm, words.at(0))?);
    command.arg0(word(vm, words.at(1))?);
    for argument in words.iter().skip(2) {
        command.arg(word(vm, argument)?);
    }
    let names = [sym!("chdir"), sym!("unsetenv_others"), sym!("pgroup"), sym!("umask")];
    let [folder, clear, group, mask] = options.take(vm, names)?.map(|option| option.filter(|it| it.is_truthy()));
    if let Some(folder) = folder {
        let folder = FilePath::from_value(vm, folder)?;
        // A failure in the child would be blamed on the program.
        folder.call(vm, "", |path| path.metadata())?;
        command.current_dir(folder.0);
    }
    if clear.is_some() {
        command.env_clear();
    }
    if let Some(group) = group {
        command.process_group(Int::from_value(vm, group)?.0);
    }
    for at in (0..environment.len() as i64).step_by(2) {
        let name = word(vm, environment.at(at))?;
        match environment.at(at + 1).non_nil() {
            Some(value) => command.env(name, word(vm, value)?),
            None => command.env_remove(name),
        };
    }
    let mask = mask.map(|mask| Int::from_value(vm, mask)).transpose()?;
    let redirects = redirects.iter().map(|it| Ok(Int::from_value(vm, it)?.0)).collect::<Result<Vec<_>>>()?;
    // Even with nothing to do, this rules out `posix_spawn`, which need not report a missing program.
    // SAFETY: between `fork` and `exec` this makes only async-signal-safe calls.
    unsafe {
        command.pre_exec(move || {
            mask.map(|mask| libc::umask(mask.0 as u32));
            redirects.chunks_exact(2).try_for_each(|pair| {
                checked(if pair[0] < 0 { libc::close(pair[1]) } else { libc::dup2(pair[0], pair[1]) }).map(drop)
            })
        })
    };
    _ = flush_all();
    Ok(command)
}

/// Returns the child's id, or with `replace` becomes the program.
#[primitive]
fn process_start(
    vm: &mut Vm,
    replace: bool,
    words: Array,
    environment: Array,
    redirects: Array,
    options: Keywords,
) -> Result<i64> {
    let mut command = build_command(vm, words, environment, redirects, options)?;
    let child = if replace { Err(command.exec()) } else { command.spawn() };
    child
        .map(|child| child.id().into())
        .map_err(|error: io::Error| os_error(vm, &error, "", &command.get_program().to_string_lossy()))
}

#[primitive]
fn process_fork(vm: &mut Vm) -> Result<i64> {
    _ = flush_all();
    // SAFETY: any other native thread is in a system call, so the child inherits no lock that one holds.
    let child = checked(unsafe { libc::fork() }).or_raise(vm)?;
    if child == 0 {
        crate::thread::become_only_thread(vm);
    }
    Ok(child.into())
}

/// The child's id and its status word. The id is 0 if none has ended and the flags say not to wait.
#[primitive]
fn process_wait(vm: &mut Vm, process: Int, flags: Int) -> Result<Array> {
    let mut status = 0;
    // SAFETY: the call fills in one `int`.
    let child = retry(vm, || checked(unsafe { libc::waitpid(process.0, &mut status, flags.0) }))?.or_raise(vm)?;
    Ok(Array::of(vm, [child, status].map(|it| Value::fixnum(it.into()))))
}

#[primitive]
fn process_kill(vm: &mut Vm, process: Int, signal: Int) -> Result<()> {
    _ = flush_all();
    // SAFETY: it takes no pointer.
    checked(unsafe { libc::kill(process.0, signal.0) }).or_raise(vm)?;
    // A signal to this process is handled before the call returns.
    vm.poll()
}
