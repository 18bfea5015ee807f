//! Times monoruby beside CRuby and other builds. Single runs swing widely, so the contestants take turns and only
//! medians from one invocation are compared.

mod libraries;
mod measure;
mod operations;
mod report;
mod ruby_bench;
mod spellings;
mod workload;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use harness::{Ruby, diff};

use crate::measure::{Sample, measure};
use crate::report::Row;
use crate::workload::{Optcarrot, Workload};

/// Times monoruby beside `ruby` and `ruby --yjit` (CRuby 4.0 from PATH, or from CRUBY).
#[derive(Parser)]
struct Options {
    /// Run only workloads whose names contain one of these: startup, programs/NAME, libraries/NAME, optcarrot/opt,
    /// optcarrot/default, games/NAME, ruby-bench/NAME. Or one of: operations, operations/FILTER, spellings
    filters: Vec<String>,
    /// The binary to time [default: build the release binary]
    #[arg(long, env = "MONORUBY_EXE")]
    exe: Option<PathBuf>,
    /// Also time another monoruby binary
    #[arg(long, value_name = "OTHER_BINARY")]
    compare: Option<PathBuf>,
    /// Also time monoruby's interpreter; for operations, time both Rubies without a JIT
    #[arg(long)]
    no_jit: bool,
    /// Leave out a contestant
    #[arg(long, value_delimiter = ',', value_parser = ["yjit", "ruby"])]
    skip: Vec<String>,
    /// Runs of each workload by each contestant
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
    /// A checkout of optcarrot [default: PEERS/optcarrot]
    #[arg(long, value_name = "DIR")]
    optcarrot: Option<PathBuf>,
    /// The folder that holds outside checkouts
    #[arg(long, env = "PEERS", value_name = "DIR")]
    peers: Option<PathBuf>,
    /// Frames that optcarrot runs
    #[arg(long, default_value_t = 3000, value_parser = clap::value_parser!(u32).range(20..))]
    frames: u32,
    /// Time nothing; check that every frame's pixels match CRuby's, in both of optcarrot's modes
    #[arg(long)]
    check_frames: bool,
    /// With --check-frames, a command through which monoruby starts, such as an emulator
    #[arg(long, requires = "check_frames")]
    runner: Option<String>,
}

impl Options {
    /// The binary to time, started through `runner`.
    fn monoruby(&self, runner: &str) -> Result<Ruby> {
        Ruby::new(&self.exe.clone().map_or_else(build_release, Ok)?, runner)
    }
}

struct Contestant {
    name: &'static str,
    ruby: Ruby,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    if options.filters.iter().any(|filter| filter.starts_with("operations")) {
        return compare_operations(&options);
    }
    if options.filters == ["spellings"] {
        let monoruby = options.monoruby("")?;
        let all_hold = spellings::compare(&Ruby::cruby()?.with(["--yjit"]), &monoruby)?;
        return Ok(if all_hold { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    let scratch = tempfile::tempdir()?;
    let mut skipped = Vec::new();
    let workloads = workloads(&options, scratch.path(), &mut skipped)?;
    ensure!(!workloads.is_empty(), "no workload to run{}", skipped.iter().fold(String::new(), |a, b| a + "; " + b));
    let contestants = contestants(&options, &mut skipped)?;

    let runs = if options.check_frames { 1 } else { options.runs.get() };
    let mut rows = Vec::new();
    let mut code = ExitCode::SUCCESS;
    for workload in &workloads {
        eprintln!("running {}", workload.name);
        match race(workload, &contestants, runs) {
            Ok(_) if options.check_frames => println!("{}: all {} frames match CRuby's", workload.name, options.frames),
            Ok(samples) => rows.push(Row::new(&workload.name, &samples)),
            // A gem is missing, so CRuby cannot run it either.
            Err(error) if workload.name.starts_with(ruby_bench::GROUP) && error.to_string() == contestants[0].name => {
                skipped.push(format!("{}: CRuby cannot run it here", workload.name));
            }
            Err(error) => {
                println!("FAILED {}: {error:#}", workload.name);
                code = ExitCode::FAILURE;
            }
        }
    }
    print!("{}", report::tables(&contestants.iter().map(|contestant| contestant.name).collect::<Vec<_>>(), &rows));
    for reason in skipped {
        println!("skipped {reason}");
    }
    Ok(code)
}

fn compare_operations(options: &Options) -> Result<ExitCode> {
    let filters = options.filters.iter().map(|filter| Some(filter.strip_prefix("operations")?.trim_start_matches('/')));
    let filters: Vec<_> = filters.collect::<Option<_>>().context("operations run apart from other workloads")?;
    let monoruby = options.monoruby("")?;
    let variables = Ruby::cruby()?.library_variables()?;
    let monoruby = variables.into_iter().fold(monoruby, |ruby, (name, value)| ruby.with_variable(name, value));
    let (cruby, monoruby) = if options.no_jit {
        (Ruby::cruby()?, monoruby.with(["--no-jit"]))
    } else {
        (Ruby::cruby()?.with(["--yjit"]), monoruby)
    };
    Ok(if operations::compare(&cruby, &monoruby, &filters)? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is inside the workspace")
}

fn workloads(options: &Options, scratch: &Path, skipped: &mut Vec<String>) -> Result<Vec<Workload>> {
    let mut workloads = Vec::new();
    if !options.check_frames {
        workloads.push(Workload::startup());
        workloads.extend(Workload::programs()?);
        workloads.extend(libraries::workloads(options.peers.as_deref(), skipped)?);
        workloads.extend(ruby_bench::workloads(options.peers.as_deref(), skipped)?);
    }
    match options.optcarrot.clone().or(options.peers.as_ref().map(|peers| peers.join("optcarrot"))) {
        None => skipped.push("optcarrot: name a checkout with --optcarrot or PEERS".to_owned()),
        Some(checkout) => {
            let optcarrot = Optcarrot::new(checkout, options.frames, options.check_frames)?;
            workloads.extend(optcarrot.both_modes());
            match optcarrot.other_games(scratch) {
                Ok(games) => workloads.extend(games),
                Err(error) => skipped.push(format!("optcarrot's other games: {error:#}")),
            }
        }
    }
    let filters = &options.filters;
    workloads.retain(|workload| filters.is_empty() || filters.iter().any(|filter| workload.name.contains(filter)));
    Ok(workloads)
}

/// CRuby comes first, so that its output is what the others are held to.
fn contestants(options: &Options, skipped: &mut Vec<String>) -> Result<Vec<Contestant>> {
    let mut contestants = Vec::new();
    let mut enter = |name, ruby| contestants.push(Contestant { name, ruby });
    match Ruby::cruby() {
        cruby if options.check_frames => enter("yjit", cruby?.with(["--yjit"])),
        Ok(cruby) => {
            enter("ruby", cruby.clone());
            enter("yjit", cruby.with(["--yjit"]));
        }
        Err(error) => skipped.push(format!("CRuby: {error}")),
    }
    let runner = options.runner.as_deref().unwrap_or_default();
    if let Some(other) = &options.compare {
        enter("other", Ruby::new(other, runner)?);
    }
    let monoruby = options.monoruby(runner)?;
    if options.no_jit {
        enter("no-jit", monoruby.with(["--no-jit"]));
    }
    enter("monoruby", monoruby);
    contestants.retain(|contestant| options.check_frames || !options.skip.iter().any(|name| name == contestant.name));
    Ok(contestants)
}

/// Builds first, so that a stale binary is never timed.
fn build_release() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    let status = cargo.args(["build", "--release", "-p", "monoruby"]).current_dir(workspace()).status()?;
    ensure!(status.success(), "monoruby did not build");
    let this = std::env::current_exe()?;
    Ok(this.ancestors().nth(2).context("this program is not in a target folder")?.join("release/monoruby"))
}

/// Each contestant's samples. A time counts only if the output is right.
fn race(workload: &Workload, contestants: &[Contestant], runs: usize) -> Result<Vec<Vec<Sample>>> {
    let mut samples = vec![Vec::new(); contestants.len()];
    let mut expected = workload.expected.clone();
    for _ in 0..runs * workload.repeats {
        for (Contestant { name, ruby }, samples) in contestants.iter().zip(&mut samples) {
            let run = |more: Option<&str>| {
                let mut command = ruby.command();
                command.args(&workload.arguments).args(more).envs(workload.environment.clone());
                command.current_dir(&workload.folder);
                measure(command).context(*name)
            };
            let (mut sample, output) = run(None)?;
            if workload.warming.is_some() {
                sample.warm_seconds = run(workload.warming)?.0.warm_seconds;
            }
            let expected = expected.get_or_insert_with(|| output.clone());
            ensure!(*expected == output, "{name} printed\n{}", diff(expected.as_bytes(), output.as_bytes()));
            samples.push(sample);
        }
    }
    Ok(samples)
}
