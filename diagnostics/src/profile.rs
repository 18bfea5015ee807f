//! The tables that the `profile` feature prints at exit.

use crate::place::title;
use crate::record::{Record, ranked};

const ROWS: usize = 40;
const SITES_FOR_EACH_CALLEE: usize = 3;

fn table(heading: &str, rows: impl IntoIterator<Item = (String, u64)>) -> String {
    let rows = ranked(rows);
    let mut text = format!("== {heading}\n");
    text.extend(rows.iter().take(ROWS).map(|(row, count)| format!("{count:>12}  {row}\n")));
    if let Some(rest) = rows.get(ROWS..).filter(|rest| !rest.is_empty()) {
        text += &format!("{:>12}  in {} more rows\n", rest.iter().map(|row| row.1).sum::<u64>(), rest.len());
    }
    text
}

pub fn tables(record: &Record) -> String {
    let exits = |only_class_guards: bool| {
        let sites = record.exits.iter().filter(move |((_, is_class_guard), _)| *is_class_guard || !only_class_guards);
        sites.flat_map(|((place, _), site)| site.causes.iter().map(move |(cause, &n)| (format!("{place}: {cause}"), n)))
    };
    let recompiles = record.entries.iter().flat_map(|(&entry_point, entry)| {
        entry.recompiles.iter().map(move |(cause, &count)| (format!("{}: {cause}", title(entry_point)), count))
    });
    let misses = record.cache_misses.iter().map(|((place, name), &count)| (format!("{place}: {name}"), count));
    [
        table("deopts by site", exits(false)),
        table("recompiles by reason", recompiles),
        table("class-guard failures", exits(true)),
        table("method-cache misses", misses),
        table("calls from compiled code into Rust, by callee", callees(record)),
    ]
    .concat()
}

/// Each callee, with its busiest sites on the lines below it.
fn callees(record: &Record) -> Vec<(String, u64)> {
    let calls = record.calls.counts();
    let with_sites = |(callee, total): (&String, u64)| {
        let sites = ranked(calls.iter().filter(|call| call.callee == *callee).map(|call| (call.place, call.count)));
        let lines = sites.iter().take(SITES_FOR_EACH_CALLEE).map(|(place, n)| format!("\n{n:>24}  from {place}"));
        (callee.clone() + &lines.collect::<String>(), total)
    };
    ranked(calls.iter().map(|call| (&call.callee, call.count))).into_iter().map(with_sites).collect()
}
