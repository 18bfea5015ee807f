//! `--jit-report`: one page that holds its data as JSON, and a script that shows it.

use serde::Serialize;

use crate::check;
use crate::listing::Line;
use crate::place::{Place, title};
use crate::record::{Record, ranked};
use crate::source::Sources;

/// An index into the sources, and one into that source's rows.
type RowId = (usize, usize);

#[derive(Serialize)]
struct Data<'a> {
    problems: Vec<Problem>,
    units: Vec<Unit<'a>>,
    sources: Vec<Source>,
}

#[derive(Serialize)]
struct Problem {
    count: u64,
    kind: &'static str,
    cause: String,
    method: String,
    location: String,
    row: RowId,
}

#[derive(Serialize)]
struct Unit<'a> {
    title: String,
    row: RowId,
    ir: Vec<(&'a str, Option<RowId>)>,
    asm: Vec<(&'a str, Option<RowId>)>,
}

#[derive(Serialize)]
struct Source {
    path: &'static str,
    /// Each row's line, column and text.
    rows: Vec<(i32, u32, String)>,
}

/// Methods that are in trouble as a whole come first, and then sites by count.
fn problems(record: &Record, sources: &mut Sources) -> Vec<Problem> {
    let methods = check::troubled_methods(record).map(|cliff| ((cliff.place, "method", cliff.cause), cliff.count));
    let exits = record.exits.iter().flat_map(|(&(place, _), site)| {
        site.causes.iter().map(move |(cause, &count)| ((place, "exit", cause.clone()), count))
    });
    let generic =
        record.calls.counts().into_iter().filter_map(|call| Some(((call.place, "generic", call.generic?), call.count)));
    let problem = |((place, kind, cause), count): ((Place, _, _), _)| Problem {
        count,
        kind,
        cause,
        method: place.method(),
        location: place.location(),
        row: sources.locate(place),
    };
    methods.chain(ranked(exits.chain(generic))).map(problem).collect()
}

fn located<'a>(lines: &'a [Line], sources: &mut Sources) -> Vec<(&'a str, Option<RowId>)> {
    lines.iter().map(|line| (&*line.text, line.place.map(|place| sources.locate(place)))).collect()
}

pub fn page(record: &Record) -> String {
    let mut sources = Sources::default();
    let problems = problems(record, &mut sources);
    let units = (record.listings.iter())
        .map(|(&entry_point, listing)| Unit {
            title: title(entry_point),
            row: sources.locate(Place::of_entry(entry_point)),
            ir: located(&listing.ir, &mut sources),
            asm: located(&listing.asm, &mut sources),
        })
        .collect();
    let sources = (sources.0.values())
        .map(|(source, rows)| Source {
            path: &source.path,
            rows: rows.0.iter().map(|row| (row.start.line, row.start.column, row.text().into())).collect(),
        })
        .collect();
    let data = serde_json::to_string(&Data { problems, units, sources }).expect("there are no maps");
    // Only `<` can end a script element or start a comment in one, and in JSON it can only be in a string.
    let data = data.replace('<', "\\u003c");
    format!(
        "{}<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{}</script>\n",
        include_str!("page.html"),
        include_str!("page.js")
    )
}
