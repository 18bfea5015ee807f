//! Running a command in a process session of its own, since some specs signal their whole process group.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use harness::Ending;

/// Runs `command` for at most `limit`, then kills whatever is left in its session.
pub fn run(command: &mut Command, limit: Duration) -> io::Result<Ending> {
    // SAFETY: both calls are async-signal-safe. The second stops the child outliving an interrupted runner.
    let command = unsafe {
        command.pre_exec(|| {
            let failed = libc::setsid() == -1 || libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) == -1;
            if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
        })
    };
    let mut leader = command.spawn()?;
    let deadline = Instant::now() + limit;
    while !has_ended(leader.id()) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(5));
    }
    let timed_out = !has_ended(leader.id());
    kill_session(leader.id().cast_signed())?;
    let status = leader.wait()?;
    Ok(match status.code() {
        _ if timed_out => Ending::TimedOut,
        Some(code) => Ending::Status(code.into()),
        None => Ending::Signal(status.signal().unwrap_or_default()),
    })
}

/// Leaves the child unreaped, so that no other session can be given its id yet.
fn has_ended(child: u32) -> bool {
    // SAFETY: all zeroes is a valid `siginfo_t`, and its pid stays zero while the child runs.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_PID, child, &mut info, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT);
        info.si_pid() != 0
    }
}

fn kill_session(session: libc::pid_t) -> io::Result<()> {
    for process in fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()) {
        // SAFETY: neither call touches memory.
        unsafe {
            if libc::getsid(process) == session {
                libc::kill(process, libc::SIGKILL);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    /// Returns once every process that the script started has closed its output.
    fn shell(script: &str, limit: Duration) -> (Ending, String) {
        let (mut reader, writer) = io::pipe().unwrap();
        let ending = run(Command::new("sh").args(["-c", script]).stdout(writer), limit).unwrap();
        let mut output = String::new();
        reader.read_to_string(&mut output).unwrap();
        (ending, output)
    }

    #[test]
    fn leftovers_are_killed() {
        let ended = shell("(sleep 20; echo survived) & exit 3", Duration::from_secs(60));
        assert_eq!(ended, (Ending::Status(3), String::new()));
    }

    #[test]
    fn slow_command_times_out() {
        assert_eq!(shell("sleep 20; echo survived", Duration::from_millis(50)), (Ending::TimedOut, String::new()));
    }
}
