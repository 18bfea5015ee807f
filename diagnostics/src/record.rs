//! What has happened so far. Tables keep the order of first appearance, so that ties rank the same on every run.

use std::cmp::Reverse;
use std::hash::Hash;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use jitgen::build::EntryPoint;
use jitgen::ir::Reason;
use jitgen::{Compilation, Obstacle, Unit};

use crate::calls::Calls;
use crate::listing::Listing;
use crate::place::Place;
use crate::words::counted;

pub type Counts<Key> = IndexMap<Key, u64>;

#[derive(Default)]
pub struct Record {
    pub entries: IndexMap<EntryPoint, Entry>,
    /// By whether a class guard failed, too.
    pub exits: IndexMap<(Place, bool), ExitSite>,
    pub exits_by_kind: Counts<&'static str>,
    pub discards_by_kind: Counts<&'static str>,
    pub interpreted: IndexMap<EntryPoint, (Obstacle, u64)>,
    pub calls: Calls,
    pub cache_misses: Counts<(Place, String)>,
    /// The latest version of each entry point, kept only for the report.
    pub listings: IndexMap<EntryPoint, Listing>,
}

/// All the versions of one method or loop.
#[derive(Default)]
pub struct Entry {
    pub compiles: u64,
    pub compile_time: Duration,
    pub code_bytes: usize,
    pub recompiles: Counts<String>,
    /// Why its last version was discarded.
    discarded: Option<String>,
    /// The mispredictions of its latest version.
    exits: Counts<(Place, String)>,
}

#[derive(Default)]
pub struct ExitSite {
    pub causes: Counts<String>,
    /// The units in which a prediction failed here, by entry point.
    failed_versions: IndexMap<EntryPoint, IndexSet<u32>>,
    /// Exits that compiling again cannot prevent.
    pub unwindings: u64,
}

impl ExitSite {
    pub fn count(&self) -> u64 {
        self.causes.values().sum()
    }

    /// The most versions of any one method or loop that have failed here.
    pub fn failed_versions(&self) -> usize {
        self.failed_versions.values().map(IndexSet::len).max().unwrap_or(0)
    }
}

impl Record {
    /// For a recompile, gives its cause.
    pub fn add_compile(&mut self, compilation: &Compilation) -> Option<String> {
        let entry = self.entries.entry(compilation.entry_point).or_default();
        entry.compiles += 1;
        entry.compile_time += compilation.duration;
        entry.code_bytes += compilation.machine_code.len();
        entry.exits.clear();
        entry.discarded.take().inspect(|cause| *entry.recompiles.entry(cause.clone()).or_default() += 1)
    }

    pub fn add_exit(&mut self, unit: &Unit, place: Place, reason: Reason, cause: String) {
        let site = self.exits.entry((place, reason.has_culprit())).or_default();
        if reason.is_misprediction() {
            site.failed_versions.entry(unit.entry_point).or_default().insert(unit.id());
            *self.entries.entry(unit.entry_point).or_default().exits.entry((place, cause.clone())).or_default() += 1;
        } else if unit.is_valid() {
            site.unwindings += 1;
        }
        *site.causes.entry(cause).or_default() += 1;
    }

    /// Names the exit that the unit took most often.
    pub fn describe_exits(&self, unit: &Unit) -> String {
        let exits = self.entries.get(&unit.entry_point).map(|entry| ranked(entry.exits.clone())).unwrap_or_default();
        let total = counted(exits.iter().map(|exit| exit.1).sum(), "exit");
        match exits.first() {
            Some(((place, cause), count)) => format!("{total}, {count} at {}: {cause}", place.location()),
            None => total,
        }
    }

    pub fn add_discard(&mut self, unit: &Unit, kind: &'static str, cause: String) {
        *self.discards_by_kind.entry(kind).or_default() += 1;
        self.entries.entry(unit.entry_point).or_default().discarded = Some(cause);
    }

    /// Whether this is news.
    pub fn add_interpreted(&mut self, entry_point: EntryPoint, obstacle: Obstacle, work: u64) -> bool {
        let before = self.interpreted.get(&entry_point).copied();
        self.interpreted.insert(entry_point, (obstacle, before.map_or(0, |before| before.1) + work));
        before.is_none_or(|before| before.0 != obstacle)
    }
}

/// Adds up the counts of equal keys, and puts the largest first.
pub fn ranked<Key: Hash + Eq>(counts: impl IntoIterator<Item = (Key, u64)>) -> Vec<(Key, u64)> {
    let mut sums = Counts::new();
    counts.into_iter().for_each(|(key, count)| *sums.entry(key).or_default() += count);
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|sum| Reverse(sum.1));
    sums
}

pub fn commonest(causes: &Counts<String>) -> &str {
    causes.iter().max_by_key(|cause| cause.1).map_or("", |cause| cause.0)
}
