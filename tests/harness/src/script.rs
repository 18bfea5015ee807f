//! A script test: a Ruby file, the directives in its leading comment, and the output that CRuby gave for it.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

use crate::{Ending, Ruby, diff};

const DEFAULT_TIME_LIMIT_SECONDS: u64 = 60;

/// A Ruby file whose `.out` and `.err` neighbours hold what it must print.
pub struct Script {
    path: PathBuf,
    /// From `# status: N`.
    status: i64,
    /// From `# flags: ...`.
    flags: Vec<String>,
}

impl Script {
    /// Every `<topic>/<behaviour>.rb` under `root`, sorted. Deeper folders hold files that the scripts load.
    pub fn find_all(root: &Path) -> Result<Vec<PathBuf>> {
        let mut scripts = Vec::new();
        for topic in fs::read_dir(root)? {
            let topic = topic?.path();
            for file in fs::read_dir(&topic).with_context(|| format!("{} is not a topic folder", topic.display()))? {
                scripts.push(file?.path());
            }
        }
        scripts.retain(|path| path.extension().is_some_and(|extension| extension == "rb"));
        scripts.sort();
        Ok(scripts)
    }

    pub fn load(path: &Path) -> Result<Self> {
        ensure!(path.extension().is_some_and(|extension| extension == "rb"), "a script's name ends in .rb");
        let source = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut script = Self { path: path.to_owned(), status: 0, flags: Vec::new() };
        for comment in String::from_utf8_lossy(&source).lines().map_while(|line| line.strip_prefix('#')) {
            match comment.trim().split_once(':') {
                Some(("status", status)) => script.status = status.trim().parse().context("bad `# status:` line")?,
                Some(("flags", flags)) => script.flags.extend(flags.split_whitespace().map(String::from)),
                _ => {}
            }
        }
        Ok(script)
    }

    /// Runs the script, and fails with every way in which it differs from what is expected.
    pub fn check(&self, ruby: &Ruby) -> Result<()> {
        let stdout = self.expected("out")?.context("no .out file; write it with `cargo run -p harness -- SCRIPT`")?;
        let stderr = self.expected("err")?.unwrap_or_default();
        let ruby = ruby.with(&self.flags);
        let outcome = ruby.run(&self.path, time_limit()?)?;
        let command = format!("{ruby} {}", self.path.display());
        ensure!(outcome.ending != Ending::TimedOut, "{command}\ntimed out; TEST_TIMEOUT sets the limit in seconds");

        let mut report = String::new();
        if outcome.ending != Ending::Status(self.status) {
            report += &format!("{}, expected status {}\n", outcome.ending, self.status);
        }
        for (stream, expected, actual) in [("stderr", stderr, outcome.stderr), ("stdout", stdout, outcome.stdout)] {
            if expected != actual {
                report += &format!("{stream} differs:\n{}", diff(&expected, &actual));
            }
        }
        ensure!(report.is_empty(), "{command}\n{report}");
        Ok(())
    }

    /// Writes the expected files from a run on CRuby. Nothing is written if its exit status is not the declared one.
    pub fn record(&self, cruby: &Ruby) -> Result<()> {
        let needs_gems = std::path::absolute(&self.path)?.ancestors().nth(2).is_some_and(|it| it.ends_with("stdlib"));
        // These three would add to error messages.
        let switch =
            if needs_gems { "--disable=did_you_mean,error_highlight,syntax_suggest" } else { "--disable-gems" };
        let flags = self.flags.iter().filter(|flag| !flag.starts_with("--jit-"));
        let outcome = cruby.with([switch]).with(flags).run(&self.path, time_limit()?)?;
        ensure!(
            outcome.ending == Ending::Status(self.status),
            "CRuby {}; if that is meant, declare it with a leading `# status: N`\n{}",
            outcome.ending,
            String::from_utf8_lossy(&outcome.stderr)
        );
        fs::write(self.path.with_extension("out"), outcome.stdout)?;
        let stderr_path = self.path.with_extension("err");
        if !outcome.stderr.is_empty() {
            fs::write(stderr_path, outcome.stderr)?;
        } else if stderr_path.exists() {
            fs::remove_file(stderr_path)?;
        }
        Ok(())
    }

    fn expected(&self, extension: &str) -> Result<Option<Vec<u8>>> {
        match fs::read(self.path.with_extension(extension)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => Ok(Some(bytes?)),
        }
    }
}

/// How long one test process may run: `TEST_TIMEOUT` seconds, or a minute.
pub fn time_limit() -> Result<Duration> {
    let seconds = env::var("TEST_TIMEOUT").map_or(Ok(DEFAULT_TIME_LIMIT_SECONDS), |text| text.parse());
    Ok(Duration::from_secs(seconds.context("TEST_TIMEOUT must be a number of seconds")?))
}
