//! `--jit-stats`

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use indexmap::IndexMap;
use monoruby_vm::heap;
use serde::Serialize;

use crate::place::Place;
use crate::record::{Counts, Record, ranked};

#[derive(Clone, Copy, PartialEq)]
pub enum StatsFormat {
    Text,
    Json,
}

#[derive(Serialize)]
struct Summary {
    methods_compiled: usize,
    compiles: u64,
    compile_ms: f64,
    code_bytes: usize,
    exits: u64,
    invalidations: u64,
    minor_collections: usize,
    major_collections: usize,
    total_pause_ms: f64,
    longest_pause_ms: f64,
    exits_by_reason: Counts<&'static str>,
    invalidations_by_reason: Counts<&'static str>,
    methods: Vec<MethodSummary>,
}

/// A method and its loops together.
#[derive(Default, Serialize)]
struct MethodSummary {
    name: String,
    file: String,
    line: i32,
    compiles: u64,
    compile_ms: f64,
    code_bytes: usize,
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

fn methods(record: &Record) -> Vec<MethodSummary> {
    let mut methods = IndexMap::new();
    for (&entry_point, entry) in &record.entries {
        let place = Place::of_entry(entry_point);
        let method = methods.entry((place.code, place.inside)).or_insert_with(|| MethodSummary {
            name: place.method(),
            file: place.code.source.path.clone(),
            line: place.code.function().position.line,
            ..MethodSummary::default()
        });
        method.compiles += entry.compiles;
        method.compile_ms += milliseconds(entry.compile_time);
        method.code_bytes += entry.code_bytes;
    }
    let mut methods: Vec<_> = methods.into_values().collect();
    methods.sort_by_key(|method| Reverse((method.compiles, method.code_bytes)));
    methods
}

pub fn summary(record: &Record, heap: &heap::Stats, format: StatsFormat) -> String {
    let methods = methods(record);
    let summary = Summary {
        methods_compiled: methods.len(),
        compiles: methods.iter().map(|method| method.compiles).sum(),
        compile_ms: milliseconds(record.entries.values().map(|entry| entry.compile_time).sum()),
        code_bytes: methods.iter().map(|method| method.code_bytes).sum(),
        exits: record.exits_by_kind.values().sum(),
        invalidations: record.discards_by_kind.values().sum(),
        minor_collections: heap.minor_count,
        major_collections: heap.major_count,
        total_pause_ms: milliseconds(heap.total_pause),
        longest_pause_ms: milliseconds(heap.longest_pause),
        exits_by_reason: ranked(record.exits_by_kind.clone()).into_iter().collect(),
        invalidations_by_reason: ranked(record.discards_by_kind.clone()).into_iter().collect(),
        methods,
    };
    match format {
        StatsFormat::Text => summary.to_string(),
        StatsFormat::Json => serde_json::to_string(&summary).expect("every key is a string") + "\n",
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "methods compiled: {} ({} compiles)", self.methods_compiled, self.compiles)?;
        writeln!(out, "compile time:     {:.1} ms", self.compile_ms)?;
        writeln!(out, "code size:        {} bytes", self.code_bytes)?;
        writeln!(out, "collections:      {} minor, {} major", self.minor_collections, self.major_collections)?;
        writeln!(out, "pauses:           {:.1} ms, longest {:.1} ms", self.total_pause_ms, self.longest_pause_ms)?;
        for (heading, total, reasons) in [
            ("exits:", self.exits, &self.exits_by_reason),
            ("invalidations:", self.invalidations, &self.invalidations_by_reason),
        ] {
            writeln!(out, "{heading:<17} {total}")?;
            reasons.iter().try_for_each(|(reason, count)| writeln!(out, "{count:>10}  {reason}"))?;
        }
        writeln!(out, "  compiles        ms     bytes  method")?;
        self.methods.iter().try_for_each(|MethodSummary { name, file, line, compiles, compile_ms, code_bytes }| {
            writeln!(out, "{compiles:>10}{compile_ms:>10.1}{code_bytes:>10}  {name} at {file}:{line}")
        })
    }
}
