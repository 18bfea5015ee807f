//! Runs a script in each way that must agree, and shrinks it if they do not.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use harness::{Ending, Outcome, Ruby, diff};

use crate::generate::script;
use crate::shrink::shrink;

const SUCCESS: Ending = Ending::Status(0);
const UNCAUGHT_EXCEPTION: Ending = Ending::Status(1);

pub struct Fuzzer {
    pub monoruby: Ruby,
    pub cruby: Option<Ruby>,
    /// Whether each batch is run in one of the compiled modes, by its seed, instead of in all.
    pub one_mode: bool,
    /// A process that runs longer than this has hung.
    pub time_limit: Duration,
    /// Shrinking a failure stops after this long.
    pub shrink_limit: Duration,
}

/// A script on which one way of running differs from the interpreter, or on which the interpreter itself fails.
pub struct Failure {
    pub script: String,
    pub report: String,
}

impl Fuzzer {
    /// Checks the programs for `seeds`. They share each process, since starting one costs more than a program does.
    pub fn check(&self, seeds: Range<u64>) -> Result<Option<Failure>> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("generated.rb");
        let programs = script(seeds.clone());
        let mut script = programs.render();
        fs::write(&file, &script)?;
        let Some(mut fault) = self.first_fault(&file, &self.rivals(seeds.start), self.time_limit)? else {
            return Ok(None);
        };

        // Nearly every step of shrinking can cause an uncaught exception, so it would lose this one's cause.
        if fault.rival.is_some() || fault.ending != UNCAUGHT_EXCEPTION {
            let (rivals, started) = (Vec::from_iter(fault.rival.clone()), Instant::now());
            // Each step that keeps a hang waits out the limit.
            let limit = if fault.ending == Ending::TimedOut { self.time_limit / 4 } else { self.time_limit };
            shrink(programs, |smaller| {
                if started.elapsed() >= self.shrink_limit || fs::write(&file, smaller).is_err() {
                    return false;
                }
                let Ok(Some(found)) = self.first_fault(&file, &rivals, limit) else { return false };
                let alike = found.ending == fault.ending && found.rival.is_some() == fault.rival.is_some();
                if alike {
                    (script, fault) = (smaller.to_owned(), found);
                }
                alike
            });
        }
        Ok(Some(Failure { script, report: fault.report }))
    }

    /// What is compared with the interpreter. A program runs 40 rounds, too few for the default threshold.
    fn rivals(&self, seed: u64) -> Vec<Rival> {
        let mut rng = Rng::with_seed(seed);
        let threshold = |calls: u32| self.monoruby.with([format!("--jit-threshold={calls}")]);
        let mut compiled =
            vec![threshold(2), threshold(rng.u32(7..=30)), threshold(rng.u32(2..=12)).with(["--jit-stress"])];
        if self.one_mode {
            compiled = vec![compiled.swap_remove(rng.usize(..compiled.len()))];
        }
        let cruby = self.cruby.as_ref().map(|cruby| Rival { ruby: cruby.with(["--disable-gems"]), is_cruby: true });
        compiled.into_iter().map(|ruby| Rival { ruby, is_cruby: false }).chain(cruby).collect()
    }

    /// Standard error is not compared, because CRuby warns of oddities such as a literal in a condition.
    fn first_fault(&self, file: &Path, rivals: &[Rival], limit: Duration) -> Result<Option<Fault>> {
        let interpreter = self.monoruby.with(["--no-jit"]);
        let expected = interpreter.run(file, limit)?;
        if expected.ending != SUCCESS {
            return Ok(Some(Fault { rival: None, ending: expected.ending, report: abnormal(&interpreter, &expected) }));
        }
        for rival in rivals {
            let actual = rival.ruby.run(file, limit)?;
            let report = if actual.ending != SUCCESS && rival.is_cruby {
                // It has faults of its own, such as failing to compile a `return` under nested handlers.
                eprintln!("skipped one comparison with CRuby, which {}", actual.ending);
                continue;
            } else if actual.ending != SUCCESS {
                abnormal(&rival.ruby, &actual)
            } else if actual.stdout != expected.stdout {
                format!("{} (+) differs from --no-jit (-)\n{}", rival.ruby, diff(&expected.stdout, &actual.stdout))
            } else {
                continue;
            };
            return Ok(Some(Fault { rival: Some(rival.clone()), ending: actual.ending, report }));
        }
        Ok(None)
    }
}

#[derive(Clone)]
struct Rival {
    ruby: Ruby,
    is_cruby: bool,
}

struct Fault {
    /// What disagreed with the interpreter, or `None` if the interpreter itself failed.
    rival: Option<Rival>,
    ending: Ending,
    report: String,
}

fn abnormal(ruby: &Ruby, outcome: &Outcome) -> String {
    let stderr = String::from_utf8_lossy(&outcome.stderr);
    format!("{ruby} {}\n{}", outcome.ending, stderr.split_inclusive('\n').take(20).collect::<String>())
}
