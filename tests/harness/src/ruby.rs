//! Starting a Ruby executable and collecting what it did.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fmt, io};

use anyhow::{Context, Result, ensure};
use process_control::{ChildExt, Control};

/// Output past this many bytes is dropped, so that a program that prints for ever cannot fill memory.
const OUTPUT_LIMIT: usize = 16 << 20;

/// A command that runs Ruby programs: an optional emulator, an executable and its flags.
#[derive(Clone, Debug)]
pub struct Ruby {
    words: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Status(i64),
    Signal(i32),
    TimedOut,
}

/// Everything that a finished program showed.
#[derive(Debug)]
pub struct Outcome {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Ruby {
    /// `executable`, started through `runner` (such as `qemu-aarch64 -L DIR`) unless that is empty.
    pub fn new(executable: &Path, runner: &str) -> Result<Self> {
        // Programs run in their own folder, where a relative path would name something else.
        let path = executable.canonicalize().with_context(|| format!("cannot find {}", executable.display()))?;
        let words = runner.split_whitespace().map(OsString::from).chain([path.into()]).collect();
        Ok(Self { words, environment: Vec::new() })
    }

    /// The binary that `cargo test` built, or `MONORUBY_EXE`, behind Cargo's runner for this target if one is set.
    pub fn under_test(built: Option<&str>) -> Result<Self> {
        let executable = env::var_os("MONORUBY_EXE").or(built.map(OsString::from));
        let executable = executable.context("no monoruby binary was built, and MONORUBY_EXE is not set")?;
        let runner = format!("CARGO_TARGET_{}_UNKNOWN_LINUX_GNU_RUNNER", env::consts::ARCH.to_uppercase());
        Self::new(Path::new(&executable), &env::var(runner).unwrap_or_default())
    }

    /// CRuby 4.0: `CRUBY`, or else `ruby` on the path.
    pub fn cruby() -> Result<Self> {
        let cruby =
            Self { words: vec![env::var_os("CRUBY").unwrap_or_else(|| "ruby".into())], environment: Vec::new() };
        let advice = "put CRuby 4.0 on PATH or name it in CRUBY";
        let output = cruby.command().arg("-v").output().with_context(|| format!("cannot run {cruby}: {advice}"))?;
        let version = String::from_utf8_lossy(&output.stdout);
        ensure!(version.starts_with("ruby 4.0."), "{cruby} is {}: {advice}", version.trim());
        Ok(cruby)
    }

    /// The same command with more flags.
    pub fn with(&self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { words: self.words.iter().cloned().chain(flags.into_iter().map(Into::into)).collect(), ..self.clone() }
    }

    /// The same command with one more environment variable.
    pub fn with_variable(&self, name: &'static str, value: impl Into<OsString>) -> Self {
        Self { environment: self.environment.iter().cloned().chain([(name, value.into())]).collect(), ..self.clone() }
    }

    /// A monoruby that finds no standard library, whatever is installed.
    pub fn without_libraries(&self) -> Self {
        self.with(["--disable-gems"]).with_variable("MONORUBY_STDLIB", "/nonexistent")
    }

    /// A monoruby that finds the standard library and gems of `cruby`.
    pub fn with_libraries_of(&self, cruby: &Ruby) -> Result<Self> {
        Ok(cruby.library_variables()?.into_iter().fold(self.clone(), |ruby, it| ruby.with_variable(it.0, it.1)))
    }

    /// The environment in which monoruby shares this CRuby's libraries, by having it first on the path.
    pub fn library_variables(&self) -> Result<Vec<(&'static str, OsString)>> {
        let folder = self.command().args(["-e", "print RbConfig::CONFIG['bindir']"]).output()?.stdout;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [String::from_utf8(folder)?.into()].into_iter().chain(env::split_paths(&inherited));
        Ok(vec![("PATH", env::join_paths(folders)?), ("MONORUBY_STDLIB", OsString::new())])
    }

    /// The command, with no input and with the settings that change a Ruby's output made the same everywhere.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdin(Stdio::null()).env("LANG", "C.UTF-8").env("TZ", "UTC");
        for name in ["LC_ALL", "LC_CTYPE", "RUBYOPT", "BUNDLER_SETUP"] {
            command.env_remove(name);
        }
        command.envs(self.environment.iter().cloned());
        command
    }

    /// Runs `script` from its own folder and by its bare name, so that no message depends on where it is kept.
    pub fn run(&self, script: &Path, limit: Duration) -> Result<Outcome> {
        let script = std::path::absolute(script)?;
        let (folder, name) = script.parent().zip(script.file_name()).context("a script must be a file")?;
        let mut command = self.command();
        command.arg(name).current_dir(folder).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().with_context(|| format!("cannot run {self}"))?;
        let control = child.controlled_with_output().stdout_filter(up_to_limit()).stderr_filter(up_to_limit());
        let Some(output) = control.time_limit(limit).terminate_for_timeout().wait()? else {
            return Ok(Outcome { ending: Ending::TimedOut, stdout: Vec::new(), stderr: Vec::new() });
        };
        let ending = output.status.code().map(Ending::Status).or(output.status.signal().map(Ending::Signal));
        let ending = ending.context("the process neither exited nor was killed")?;
        Ok(Outcome { ending, stdout: output.stdout, stderr: output.stderr })
    }
}

fn up_to_limit() -> impl FnMut(&[u8]) -> io::Result<bool> + Send + 'static {
    let mut total = 0;
    move |chunk| {
        total += chunk.len();
        Ok(total <= OUTPUT_LIMIT)
    }
}

impl fmt::Display for Ruby {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.words.join(" ".as_ref()).display())
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "exited with status {status}"),
            Self::Signal(signal) => write!(f, "was killed by signal {signal}"),
            Self::TimedOut => write!(f, "timed out"),
        }
    }
}
