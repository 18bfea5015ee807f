//! Runs the fuzzer over a range of seeds, and saves each failure as a small script.

use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result};
use clap::Parser;
use fuzzer::Fuzzer;
use harness::Ruby;

const PROGRESS_INTERVAL: u64 = 1_000;

/// Compares monoruby's compiled code with its interpreter, and with CRuby, on generated programs.
#[derive(Parser)]
struct Options {
    /// One seed, or a range that excludes its end
    #[arg(default_value = "0..1000", value_parser = parse_seeds)]
    seeds: Range<u64>,
    /// The monoruby binary
    #[arg(long, env = "MONORUBY_EXE", default_value = "target/debug/monoruby")]
    exe: PathBuf,
    /// A command through which the binary starts, such as "qemu-aarch64 -L /usr/aarch64-linux-gnu"
    #[arg(long)]
    runner: Option<String>,
    /// Do not compare with CRuby
    #[arg(long)]
    no_cruby: bool,
    /// Run each batch in one of the three compiled modes instead of in all
    #[arg(long)]
    one_mode: bool,
    /// Processes to run at once [default: one for each core]
    #[arg(long, short)]
    jobs: Option<NonZeroUsize>,
    /// Programs that share a process
    #[arg(long, default_value = "10")]
    batch: NonZeroU64,
    /// Seconds after which a process has hung
    #[arg(long, default_value_t = 30)]
    timeout: u64,
    /// Seconds to spend on shrinking one failure
    #[arg(long, default_value_t = 120)]
    shrink_time: u64,
    /// Stop after this many failures
    #[arg(long, default_value = "5")]
    max_failures: NonZeroU64,
    /// The folder for failing scripts
    #[arg(long, default_value = "target/fuzz")]
    out: PathBuf,
    /// Print the programs instead of running them
    #[arg(long)]
    print: bool,
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    let seeds = match text.split_once("..") {
        Some((start, end)) => start.parse()?..end.parse()?,
        None => text.parse().map(|seed: u64| seed..seed.saturating_add(1))?,
    };
    Some(seeds).filter(|seeds| !seeds.is_empty()).context("the range is empty")
}

/// The counts that all jobs share.
#[derive(Default)]
struct Progress {
    taken: AtomicU64,
    checked: AtomicU64,
    failures: AtomicU64,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    if options.print {
        print!("{}", fuzzer::source(options.seeds));
        return Ok(ExitCode::SUCCESS);
    }
    let cruby = (!options.no_cruby).then(Ruby::cruby);
    let fuzzer = Fuzzer {
        monoruby: Ruby::new(&options.exe, options.runner.as_deref().unwrap_or_default())?,
        cruby: cruby.and_then(|found| found.inspect_err(|error| eprintln!("skipped CRuby: {error}")).ok()),
        one_mode: options.one_mode,
        time_limit: Duration::from_secs(options.timeout),
        shrink_limit: Duration::from_secs(options.shrink_time),
    };
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?;
    let (progress, started) = (Progress::default(), Instant::now());
    thread::scope(|scope| {
        let jobs: Vec<_> = (0..jobs.get()).map(|_| scope.spawn(|| work(&fuzzer, &options, &progress))).collect();
        jobs.into_iter().try_for_each(|job| job.join().expect("a job panicked"))
    })?;
    let (checked, failures) = (progress.checked.into_inner(), progress.failures.into_inner());
    let others = if fuzzer.cruby.is_some() { "with" } else { "without" };
    println!("{checked} programs {others} CRuby in {:.0?}: {failures} failures", started.elapsed());
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn work(fuzzer: &Fuzzer, options: &Options, progress: &Progress) -> Result<()> {
    while progress.failures.load(Relaxed) < options.max_failures.get() {
        let start = options.seeds.start.saturating_add(progress.taken.fetch_add(options.batch.get(), Relaxed));
        let seeds = start..options.seeds.end.min(start.saturating_add(options.batch.get()));
        if seeds.is_empty() {
            break;
        }
        if let Some(failure) = fuzzer.check(seeds.clone())? {
            progress.failures.fetch_add(1, Relaxed);
            let path = options.out.join(format!("seeds_{}_{}.rb", seeds.start, seeds.end));
            println!("seeds {seeds:?} failed; see {}\n{}", path.display(), failure.report);
            fs::create_dir_all(&options.out)?;
            fs::write(&path, failure.script)?;
            fs::write(path.with_extension("txt"), failure.report)?;
        }
        let count = seeds.end - seeds.start;
        let checked = progress.checked.fetch_add(count, Relaxed) + count;
        if checked % PROGRESS_INTERVAL < count {
            eprintln!("{checked} programs checked");
        }
    }
    Ok(())
}
