//! `--jit-check`: performance cliffs. Warming up costs exits and recompiles too, so the limits are well above that.

use std::fmt;

use crate::place::Place;
use crate::record::{Record, commonest};
use crate::words;

/// Exits at a site, or interpreted calls and iterations, from which on they matter.
const HOT: u64 = 10_000;
/// A site that fails in this many versions of a method is one that recompiling does not cure.
const FAILED_VERSIONS: usize = 3;
const RECOMPILES: u64 = 7;

pub struct Cliff {
    pub place: Place,
    pub cause: String,
    pub count: u64,
}

impl fmt::Display for Cliff {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.place, self.cause)
    }
}

pub fn cliffs(record: &Record) -> Vec<Cliff> {
    exiting_sites(record).chain(troubled_methods(record)).collect()
}

fn exiting_sites(record: &Record) -> impl Iterator<Item = Cliff> {
    record.exits.iter().filter_map(|(&(place, _), site)| {
        let count = site.count();
        let keeps_exiting = site.unwindings >= HOT || count >= HOT && site.failed_versions() >= FAILED_VERSIONS;
        let cause = || format!("keeps exiting ({count} times): {}", commonest(&site.causes));
        keeps_exiting.then(|| Cliff { place, cause: cause(), count })
    })
}

/// Those that keep being recompiled, and those that stay interpreted.
pub fn troubled_methods(record: &Record) -> impl Iterator<Item = Cliff> {
    let recompiled = record.entries.iter().filter(|(_, entry)| entry.compiles > RECOMPILES).map(|(&at, entry)| {
        let count = entry.compiles - 1;
        let cause = format!("keeps being recompiled ({count} times): {}", commonest(&entry.recompiles));
        Cliff { place: Place::of_entry(at), cause, count }
    });
    let interpreted = record.interpreted.iter().filter(|(_, it)| it.1 >= HOT).map(|(&at, &(obstacle, count))| {
        let cause = format!("stays interpreted ({count} calls or iterations): {}", words::obstacle(obstacle));
        Cliff { place: Place::of_entry(at), cause, count }
    });
    recompiled.chain(interpreted)
}
