//! Runs ruby/spec, one file to a process, and scores it against what CRuby passes.

mod files;
mod results;
mod session;

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use harness::Ruby;

use results::{Baseline, Passes};

/// Runs ruby/spec and prints the score by directory. Fails if an example has regressed.
#[derive(Parser)]
struct Options {
    /// The directories or files to run, such as core/array [default: language core command_line]
    paths: Vec<PathBuf>,

    /// The folder that holds the checkouts `spec` and `mspec`
    #[arg(long, env = "PEERS", value_name = "DIR")]
    peers: PathBuf,

    /// The files that may run: on each line a path, a tab and the number of examples that CRuby passes
    /// [default: ask CRuby, once]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// The Ruby to test
    #[arg(long, env = "MONORUBY_EXE", default_value = "target/debug/monoruby")]
    exe: PathBuf,

    /// Give it this flag, also where a spec starts it again; may be repeated
    #[arg(long = "flag", value_name = "FLAG", allow_hyphen_values = true)]
    flags: Vec<String>,

    /// Write the examples that pass to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Name each example that passed in this saved file and no longer does [default: the last run with no regression]
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,

    /// Seconds that one file may run
    #[arg(long, default_value_t = 60)]
    timeout: u32,

    /// Files to run at once
    #[arg(long, default_value = "1")]
    jobs: NonZeroUsize,
}

/// What the runner remembers from one run to the next.
const KNOWN_BASELINE: &str = "target/spec/baseline.tsv";
const KNOWN_PASSES: &str = "target/spec/passes.tsv";

fn main() -> Result<ExitCode> {
    let mut options = Options::parse();
    options.peers = std::path::absolute(&options.peers)?;
    options.exe = std::path::absolute(&options.exe)?;
    for needed in ["spec/spec_helper.rb", "mspec/bin/mspec-run"] {
        ensure!(options.peers.join(needed).is_file(), "{} has no {needed}", options.peers.display());
    }
    let baseline = match &options.baseline {
        Some(path) => options.select(read(path, results::parse_baseline)?)?,
        None => options.ask_cruby()?,
    };
    let mut earlier = match &options.against {
        Some(path) => read(path, results::parse_passes)?,
        None => recall(KNOWN_PASSES, results::parse_passes)?,
    };

    let ruby = Subject { exe: &options.exe, flags: &options.flags };
    let passes = options.run_files(ruby, baseline.keys().collect())?;
    for (directory, (passed, possible)) in results::scores(&baseline, &passes) {
        let percent = 100.0 * passed as f64 / possible.max(1) as f64;
        println!("{directory:<32} {passed:>6} / {possible:<6} {percent:>5.1}%");
    }
    let regressions = results::regressions(&earlier, &passes);
    regressions.iter().for_each(|example| println!("regressed: {example}"));
    if let Some(path) = &options.save {
        write(path, &results::format_passes(&passes))?;
    }
    if options.against.is_none() && regressions.is_empty() {
        earlier.extend(passes);
        write(Path::new(KNOWN_PASSES), &results::format_passes(&earlier))?;
    }
    Ok(if regressions.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read<T>(path: &Path, parse: fn(&str) -> Result<T>) -> Result<T> {
    let text = fs::read_to_string(path).map_err(Into::into);
    text.and_then(|text| parse(&text)).with_context(|| format!("cannot read {}", path.display()))
}

fn recall<T: Default>(path: &str, parse: fn(&str) -> Result<T>) -> Result<T> {
    if Path::new(path).exists() { read(Path::new(path), parse) } else { Ok(T::default()) }
}

fn write(path: &Path, text: &str) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The Ruby that runs the specs.
#[derive(Clone, Copy)]
struct Subject<'a> {
    exe: &'a Path,
    flags: &'a [String],
}

impl Options {
    /// The baseline of the chosen files. CRuby runs those that it has not run before.
    fn ask_cruby(&self) -> Result<Baseline> {
        let usual = ["language", "core", "command_line"].map(PathBuf::from);
        let files = files::find(&self.peers.join("spec"), if self.paths.is_empty() { &usual } else { &self.paths })?;
        let mut known = recall(KNOWN_BASELINE, results::parse_baseline)?;
        let new: Vec<_> = files.iter().filter(|&file| !known.contains_key(file)).collect();
        if !new.is_empty() {
            println!("counting what CRuby passes in {} files", new.len());
            let exe = Ruby::cruby()?.command().args(["-e", "print RbConfig.ruby"]).output()?.stdout;
            let passes = self.run_files(Subject { exe: Path::new(&String::from_utf8(exe)?), flags: &[] }, new)?;
            known.extend(passes.into_iter().map(|(file, examples)| (file, examples.len())));
            write(Path::new(KNOWN_BASELINE), &results::format_baseline(&known))?;
        }
        known.retain(|file, passed| *passed > 0 && files.binary_search(file).is_ok());
        Ok(known)
    }

    fn select(&self, mut baseline: Baseline) -> Result<Baseline> {
        let within = |file: &String, path| Path::new(file).starts_with(path);
        for path in &self.paths {
            ensure!(baseline.keys().any(|file| within(file, path)), "the baseline has nothing in {}", path.display());
        }
        baseline.retain(|file, _| self.paths.is_empty() || self.paths.iter().any(|path| within(file, path)));
        Ok(baseline)
    }

    fn run_files(&self, ruby: Subject, files: Vec<&String>) -> Result<Passes> {
        let waiting = Mutex::new(files.into_iter());
        let work = || -> Result<Passes> {
            let files = std::iter::from_fn(|| waiting.lock().ok()?.next());
            files.map(|file| Ok((file.clone(), self.run_file(ruby, file)?))).collect()
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs.get()).map(|_| scope.spawn(work)).collect();
            let parts = workers.into_iter().map(|worker| worker.join().expect("a worker panicked"));
            Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }

    /// The examples that pass, which are none if the file does not run to its end.
    fn run_file(&self, ruby: Subject, file: &str) -> Result<BTreeSet<String>> {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path().canonicalize()?;
        let (preload, log) = (folder.join("preload.rb"), folder.join("log"));
        fs::write(&preload, include_str!("preload.rb"))?;

        let mut command = Ruby::new(ruby.exe, "")?.with(ruby.flags).command();
        command.arg(self.peers.join("mspec/bin/mspec-run")).arg("-B").arg(preload).arg(file);
        command.env("RUBY_EXE", ruby.exe).env("RUBY_FLAGS", ruby.flags.join(" "));
        command.env("SPEC_EXAMPLE_LOG", &log).env("SPEC_TEMP_DIR", folder.join("temp"));
        command.current_dir(self.peers.join("spec")).stdout(Stdio::null()).stderr(Stdio::null());
        let ending = session::run(&mut command, Duration::from_secs(self.timeout.into()))
            .with_context(|| format!("cannot run {}", ruby.exe.display()))?;

        let finished = matches!(ending, harness::Ending::Status(0 | 1));
        let passes = fs::read_to_string(log).ok().filter(|_| finished).and_then(|log| results::parse_log(&log));
        Ok(passes.unwrap_or_else(|| {
            println!("unfinished: {file} {ending}");
            BTreeSet::new()
        }))
    }
}
