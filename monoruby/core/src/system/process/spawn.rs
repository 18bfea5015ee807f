//! Starting another program. `startup/process/spawn.rb` reads the arguments.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use monoruby_vm::{Array, FromValue, Keywords, RString, Result, Value, Vm, primitive, sym};

use super::resources::Limit;
use crate::system::errno::os_error;
use crate::system::io::{drain_all, flush_all, set_nonblocking};
use crate::system::os::{FilePath, Int, checked, os_string};

/// What the child does to itself before it becomes the program.
struct Preparation {
    mask: Option<Int>,
    limits: Vec<(Int, libc::rlimit)>,
    /// Pairs for `dup2`, in order. A source of -1 closes the target.
    redirects: Vec<i32>,
    /// Whether it starts a session, with its standard input as the terminal.
    leads_session: bool,
}

impl Preparation {
    /// It makes only async-signal-safe calls.
    fn apply(&self) -> io::Result<()> {
        // SAFETY: the only pointer is to a whole `rlimit`.
        unsafe {
            self.mask.map(|mask| libc::umask(mask.0 as u32));
            for (resource, limit) in &self.limits {
                checked(libc::setrlimit(resource.0 as _, limit))?;
            }
            for pair in self.redirects.chunks_exact(2) {
                match *pair {
                    [-1, target] => _ = libc::close(target),
                    _ => _ = checked(libc::dup2(pair[0], pair[1]))?,
                }
            }
            if self.leads_session {
                checked(libc::setsid())?;
                checked(libc::ioctl(0, libc::TIOCSCTTY, 0))?;
            }
        }
        // Other programs expect their standard streams to block, though our pipes do not.
        (0..=2).for_each(|descriptor| _ = set_nonblocking(descriptor, false));
        Ok(())
    }
}

fn word(vm: &mut Vm, value: Value) -> Result<OsString> {
    let word = RString::from_value(vm, value)?;
    if word.as_bytes(vm).contains(&0) {
        Err(vm.argument_error("string contains null byte"))
    } else {
        Ok(os_string(word, vm))
    }
}

/// `words` are the program, its `argv[0]` and its arguments. `environment` has names and values by turns.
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
    let names = [
        sym!("chdir"),
        sym!("unsetenv_others"),
        sym!("pgroup"),
        sym!("umask"),
        sym!("uid"),
        sym!("gid"),
        sym!("limits"),
        sym!("session"),
    ];
    let [folder, clear, process_group, mask, user, group, limits, session] =
        options.take(vm, names)?.map(|option| option.filter(|it| it.is_truthy()));
    if let Some(folder) = folder {
        let folder = FilePath::from_value(vm, folder)?;
        // A failure in the child would be blamed on the program.
        folder.call(vm, "", |path| path.metadata())?;
        command.current_dir(folder.0);
    }
    if clear.is_some() {
        command.env_clear();
    }
    let mut number = |option: Option<Value>| option.map(|it| Int::from_value(vm, it)).transpose();
    number(process_group)?.map(|it| command.process_group(it.0));
    number(user)?.map(|it| command.uid(it.0 as u32));
    number(group)?.map(|it| command.gid(it.0 as u32));
    let mask = number(mask)?;
    for at in (0..environment.len() as i64).step_by(2) {
        let name = word(vm, environment.at(at))?;
        match environment.at(at + 1).non_nil() {
            Some(value) => command.env(name, word(vm, value)?),
            None => command.env_remove(name),
        };
    }
    let limits = limits.and_then(Value::as_array).into_iter().flat_map(Array::iter).filter_map(Value::as_array);
    let read_limit = |it: Array| {
        let (soft, hard) = (Limit::from_value(vm, it.at(1))?, Limit::from_value(vm, it.at(2))?);
        Ok((Int::from_value(vm, it.at(0))?, libc::rlimit { rlim_cur: soft.0, rlim_max: hard.0 }))
    };
    let limits = limits.map(read_limit).collect::<Result<_>>()?;
    let redirects = redirects.iter().map(|it| Ok(Int::from_value(vm, it)?.0)).collect::<Result<_>>()?;
    let preparation = Preparation { mask, limits, redirects, leads_session: session.is_some() };
    // This also rules out `posix_spawn`, which need not report a missing program.
    // SAFETY: the preparation may run between `fork` and `exec`.
    unsafe { command.pre_exec(move || preparation.apply()) };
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
    _ = if replace { drain_all() } else { flush_all() };
    let child = if replace { Err(command.exec()) } else { command.spawn() };
    child.map(|child| child.id().into()).map_err(|error| {
        // A search of `PATH` passes over what cannot be run.
        let program: &OsStr = command.get_program();
        let was_sought = Path::new(program).file_name() == Some(program);
        let is_missing = was_sought && error.raw_os_error() == Some(libc::EACCES);
        let error = if is_missing { io::Error::from_raw_os_error(libc::ENOENT) } else { error };
        os_error(vm, &error, "", &program.to_string_lossy())
    })
}
