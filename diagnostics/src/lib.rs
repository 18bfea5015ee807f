//! Shows what the JIT did, in a Ruby programmer's words.
//!
//! [`Diagnostics`] is the JIT's observer. It writes the log, the dumps and `perf`'s map as things happen, and keeps a
//! record from which the rest is made when the program has ended. It never changes what the JIT decides.

mod calls;
mod check;
mod dump;
mod listing;
mod output;
mod perf;
mod place;
mod profile;
mod record;
mod report;
mod source;
mod stats;
mod words;

use std::cell::RefCell;
use std::path::PathBuf;

use jitgen::build::EntryPoint;
use jitgen::ir::{Graph, Origin, Reason};
use jitgen::{Cause, Compilation, Observer, Obstacle, Probe, RustCallee, Unit};
use monoruby_vm::{Site, Value, Vm};

use self::dump::Dump;
pub use self::dump::Stage;
use self::listing::Listing;
use self::output::Output;
pub use self::output::WriteError;
use self::perf::PerfMap;
use self::place::{Place, title};
use self::record::Record;
pub use self::stats::StatsFormat;

/// What to show. The default is nothing.
#[derive(Default, PartialEq)]
pub struct Settings {
    /// `Some(None)` logs to standard error.
    pub log: Option<Option<PathBuf>>,
    pub stats: Option<StatsFormat>,
    pub dump: Vec<Stage>,
    /// A part of the names of the methods to dump.
    pub filter: Option<String>,
    pub report: Option<PathBuf>,
    pub check: bool,
    pub perf: bool,
    pub profile: bool,
}

pub struct Diagnostics {
    settings: Settings,
    /// The process that was started, which alone sums up. Its forks only log.
    process: u32,
    log: Option<Output>,
    report: Option<Output>,
    perf_map: Option<PerfMap>,
    dump: Dump,
    record: RefCell<Record>,
}

impl Diagnostics {
    /// Creates every file at once, so that a long run cannot end with nowhere to write.
    pub fn open(settings: Settings) -> Result<Diagnostics, WriteError> {
        let open_log = |path: &Option<PathBuf>| path.as_deref().map_or(Ok(Output::stderr()), Output::create);
        Ok(Diagnostics {
            process: std::process::id(),
            log: settings.log.as_ref().map(open_log).transpose()?,
            report: settings.report.as_deref().map(Output::create).transpose()?,
            perf_map: settings.perf.then(PerfMap::create).transpose()?,
            dump: Dump::new(&settings.dump, settings.filter.as_deref()),
            record: RefCell::default(),
            settings,
        })
    }

    /// Sums up after the program has ended. False if a check was asked for and has failed.
    pub fn finish(&self, vm: &Vm) -> Result<bool, WriteError> {
        if std::process::id() != self.process {
            return Ok(true);
        }
        let (record, stderr) = (self.record.borrow(), Output::stderr());
        stderr.write(&self.dump.closing_note());
        if self.settings.profile {
            stderr.write(&profile::tables(&record));
        }
        if let Some(format) = self.settings.stats {
            stderr.write(&stats::summary(&record, vm.heap.stats(), format));
        }
        if let Some(report) = &self.report {
            report.write(&report::page(&record));
        }
        let cliffs = if self.settings.check { check::cliffs(&record) } else { Vec::new() };
        cliffs.iter().for_each(|cliff| stderr.write(&format!("jit-check: {cliff}\n")));
        self.log.iter().chain(&self.report).try_for_each(Output::outcome)?;
        self.perf_map.iter().try_for_each(PerfMap::outcome)?;
        Ok(cliffs.is_empty())
    }

    fn log(&self, event: &str, text: impl FnOnce() -> String) {
        if let Some(log) = &self.log {
            log.write(&format!("{event:<10} {}\n", text()));
        }
    }
}

impl Observer for Diagnostics {
    fn started(&self, entry_stub: &'static [u8]) {
        self.perf_map.iter().for_each(|map| map.add(entry_stub, "(entering compiled code)"));
    }

    fn compiled(&self, vm: &Vm, compilation: &Compilation) {
        let (entry_point, mut record) = (compilation.entry_point, self.record.borrow_mut());
        match record.add_compile(compilation) {
            None => self.log("compile", || title(entry_point)),
            Some(cause) => self.log("recompile", || format!("{}: {cause}", title(entry_point))),
        }
        self.perf_map.iter().for_each(|map| map.add(compilation.machine_code, &title(entry_point)));
        self.dump.compiled(vm, compilation);
        if self.report.is_some() {
            record.listings.insert(entry_point, Listing::new(vm, compilation));
        }
    }

    fn exited(&self, vm: &Vm, unit: &Unit, exit: usize, culprit: Option<Value>) {
        let (exit, mut record) = (&unit.exits[exit], self.record.borrow_mut());
        let kind = words::exit_kind(exit.reason, unit.is_valid());
        *record.exits_by_kind.entry(kind).or_default() += 1;
        // No site is to blame for these, and when an interrupt comes differs from run to run.
        if matches!(exit.reason, Reason::Interrupt | Reason::Outgrown | Reason::Stress) {
            return;
        }
        let place = Place::of_exit(vm, unit, exit);
        let cause = words::failed_guard(vm, exit.reason, culprit).unwrap_or_else(|| kind.into());
        self.log("exit", || format!("{place}: {cause}"));
        record.add_exit(unit, place, exit.reason, cause);
    }

    fn discarded(&self, vm: &Vm, unit: &Unit, cause: Cause) {
        let mut record = self.record.borrow_mut();
        let text = match cause {
            Cause::Exits => record.describe_exits(unit),
            Cause::Outgrown => "hot enough to be compiled again with more inlining".into(),
            Cause::Replaced => "replaced by a new version of the whole method".into(),
            Cause::Tracing => words::at_caller(vm, "tracing began".into()),
            Cause::Broken(assumption) => words::at_caller(vm, words::broken(vm, assumption)),
            Cause::FrameNeeded(code) => words::at_caller(vm, format!("a builtin needed the frame of {}", code.label())),
        };
        self.log("invalidate", || format!("{}: {text}", title(unit.entry_point)));
        record.add_discard(unit, words::discard_kind(cause), text);
    }

    fn stayed_interpreted(&self, entry_point: EntryPoint, obstacle: Obstacle, work: u64) {
        if self.record.borrow_mut().add_interpreted(entry_point, obstacle, work) {
            self.log("interpret", || format!("{}: {}", title(entry_point), words::obstacle(obstacle)));
        }
    }

    fn probe(&self, graph: &Graph, origin: Origin, callee: RustCallee) -> Option<Probe> {
        let counts_calls = self.settings.profile || self.report.is_some();
        counts_calls.then(|| self.record.borrow_mut().calls.probe(Place::of_origin(&graph.states, origin), callee))
    }

    fn method_cache_missed(&self, vm: &Vm, site: &'static Site) {
        if vm.booted {
            let place = Place::at(site.code, site.pc).or_caller(vm);
            *self.record.borrow_mut().cache_misses.entry((place, words::called_name(site))).or_default() += 1;
        }
    }
}
