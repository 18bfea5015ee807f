//! One timed run of one process.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy)]
pub struct Sample {
    /// From start to exit, warm-up included. A run that reports its warm time has repeated its job for a set time.
    pub seconds: Option<f64>,
    pub peak_megabytes: f64,
    /// optcarrot's frames per second once warm.
    pub fps: Option<f64>,
    /// What one round of a library's job takes once warm.
    pub warm_seconds: Option<f64>,
}

/// Runs `command` to its end. Also returns its output, without the lines that report speed.
pub fn measure(mut command: Command) -> Result<(Sample, String)> {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let output = io::read_to_string(child.stdout.take().context("no pipe to the child")?);
    let (status, peak_kilobytes) = wait(child)?;
    let seconds = started.elapsed().as_secs_f64();
    ensure!(status.success(), "ended with {status}");
    let (fps, output) = split_fps(&output?);
    let (output, warm_seconds) = match output.rsplit_once("warm: ") {
        Some((output, seconds)) => (output.to_owned(), Some(seconds.trim().parse()?)),
        None => (output, None),
    };
    let seconds = warm_seconds.is_none().then_some(seconds);
    Ok((Sample { seconds, peak_megabytes: peak_kilobytes as f64 / 1024.0, fps, warm_seconds }, output))
}

/// Like `Child::wait`, but also gives the child's peak resident memory.
fn wait(child: Child) -> io::Result<(ExitStatus, libc::c_long)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals, and `child` is consumed, so nothing else waits for this process.
    if unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss))
}

/// optcarrot's own `fps:` line covers only the last ten frames, so this takes the second half of its history.
fn split_fps(output: &str) -> (Option<f64>, String) {
    let (mut history, mut rest, mut in_history) = (Vec::new(), String::new(), false);
    for line in output.split_inclusive('\n') {
        match line.trim_end().split_once(',').and_then(|(_, fps)| fps.parse().ok()) {
            Some(fps) if in_history => history.push(fps),
            _ if line.starts_with("frame,fps-history") => in_history = true,
            _ if line.starts_with("fps: ") => {}
            _ => rest.push_str(line),
        }
    }
    (median(history[history.len() / 2..].iter().copied()), rest)
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fps_is_the_median_of_the_second_half() {
        let output = "frame,fps-history\n0,0\n1,1.5\n2,2.0\n3,90.0\n4,10.0\n5,30.5\nfps: 30.5\nchecksum: 7\n";
        assert_eq!(split_fps(output), (Some(30.5), "checksum: 7\n".to_owned()));
        assert_eq!(split_fps("1,2\n"), (None, "1,2\n".to_owned()));
    }

    #[test]
    fn an_even_count_has_its_median_between_two_values() {
        assert_eq!(median([4.0, 1.0, 2.0, 9.0].into_iter()), Some(3.0));
    }
}
