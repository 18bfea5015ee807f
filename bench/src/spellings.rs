//! One call spelled in many ways, by `bench/spellings/spellings.rb`. None may take twice as long as the plain form.

use anyhow::{Context, Result, ensure};
use harness::Ruby;

use crate::report::markdown;
use crate::workspace;

const MOST_SLOWDOWN: f64 = 2.0;

struct Spelling {
    name: String,
    nanoseconds: f64,
    bytes: u64,
    result: String,
}

fn time(ruby: &Ruby) -> Result<Vec<Spelling>> {
    let output = ruby.command().arg(workspace().join("bench/spellings/spellings.rb")).arg("5000000").output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let parse = |line: &str| {
        let [name, nanoseconds, bytes, result] = line.split('\t').collect::<Vec<_>>().try_into().ok()?;
        Some(Spelling {
            name: name.into(),
            nanoseconds: nanoseconds.parse().ok()?,
            bytes: bytes.parse().ok()?,
            result: result.into(),
        })
    };
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(|line| parse(line).with_context(|| format!("cannot read {line:?}")))
        .collect()
}

/// Prints the table. True if every spelling is right, allocates nothing and is quick enough.
pub fn compare(yjit: &Ruby, monoruby: &Ruby) -> Result<bool> {
    let (theirs, ours) = (time(yjit)?, time(monoruby)?);
    let mut lines =
        vec![["Spelling", "ns", "vs plain", "Bytes", "YJIT vs its plain", "Bar"].map(str::to_owned).to_vec()];
    let mut all_hold = true;
    for (their, our) in theirs.iter().zip(&ours) {
        let (slowdown, their_slowdown) =
            (our.nanoseconds / ours[0].nanoseconds, their.nanoseconds / theirs[0].nanoseconds);
        let holds = our.result == their.result && our.bytes == 0 && slowdown <= MOST_SLOWDOWN;
        all_hold &= holds;
        let figures = [
            format!("{:.2}", our.nanoseconds),
            format!("{slowdown:.2}x"),
            our.bytes.to_string(),
            format!("{their_slowdown:.1}x"),
        ];
        lines.push(
            [our.name.clone()].into_iter().chain(figures).chain([if holds { "" } else { "FAILS" }.into()]).collect(),
        );
    }
    print!("{}", markdown(lines));
    Ok(all_hold)
}
