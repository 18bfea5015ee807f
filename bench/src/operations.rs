//! Core operations, each timed on a small and a large input by `bench/operations/harness.rb`, and held to the bars.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use harness::Ruby;

use crate::report::{capped_geometric_mean, markdown};
use crate::workload::files;
use crate::workspace;

const LEAST_RATIO: f64 = 0.8;
const LEAST_MEAN: f64 = 1.5;
/// Fixed costs blur growth, so only this many times CRuby's counts as faster growth, and only if it ends up slower.
const MOST_GROWTH: f64 = 4.0;

/// One operation on one input, as one Ruby ran it.
struct Timing {
    name: String,
    has_bar: bool,
    nanoseconds: f64,
    value: String,
}

/// One operation's nanoseconds on the small and the large input.
struct Comparison {
    name: String,
    has_bar: bool,
    theirs: [f64; 2],
    ours: [f64; 2],
}

impl Comparison {
    fn ratios(&self) -> [f64; 2] {
        [0, 1].map(|size| self.theirs[size] / self.ours[size])
    }

    fn worst_ratio(&self) -> f64 {
        let [small, large] = self.ratios();
        small.min(large)
    }

    /// How many times as much our time grows with the input as theirs does.
    fn growth(&self) -> f64 {
        let [small, large] = self.ratios();
        small / large
    }

    fn verdict(&self) -> &'static str {
        match () {
            () if !self.has_bar => "no bar",
            () if self.growth() > MOST_GROWTH && self.ratios()[1] < 1.0 => "GROWS FASTER",
            () if self.worst_ratio() < LEAST_RATIO => "SLOW",
            () => "",
        }
    }
}

/// Prints the table for the operations whose `topic/name` contains one of `filters`. True if every bar holds.
pub fn compare(cruby: &Ruby, monoruby: &Ruby, filters: &[&str]) -> Result<bool> {
    let folder = workspace().join("bench/operations");
    let harness = folder.join("harness.rb");
    let (mut comparisons, mut wrong) = (Vec::new(), Vec::new());
    for topic in files(&folder, "rb")?.into_iter().filter(|topic| *topic != harness) {
        let expected = time(cruby, &harness, &topic, filters)?;
        let actual = time(monoruby, &harness, &topic, filters)?;
        for theirs in expected.as_chunks::<2>().0 {
            let name = theirs[0].name.clone();
            let ours: Vec<_> = actual.iter().filter(|timing| timing.name == name).collect();
            if ours.iter().map(|timing| &timing.value).eq(theirs.iter().map(|timing| &timing.value)) {
                let (has_bar, ours) = (theirs[0].has_bar, [0, 1].map(|size| ours[size].nanoseconds));
                comparisons.push(Comparison {
                    name,
                    has_bar,
                    ours,
                    theirs: theirs.each_ref().map(|it| it.nanoseconds),
                });
            } else {
                wrong.push(name);
            }
        }
    }
    ensure!(!comparisons.is_empty() || !wrong.is_empty(), "no operation matches {}", filters.join(", "));
    comparisons.sort_by(|a, b| a.worst_ratio().total_cmp(&b.worst_ratio()));
    let (summary, bars_hold) = summary(&comparisons);
    print!("{}{summary}", table(&comparisons));
    for name in &wrong {
        println!("FAILED {name}: its value is not CRuby's");
    }
    Ok(bars_hold && wrong.is_empty())
}

fn time(ruby: &Ruby, harness: &Path, topic: &Path, filters: &[&str]) -> Result<Vec<Timing>> {
    let mut command: Command = ruby.command();
    let output = command.arg(harness).arg(topic).args(filters).env("LANG", "C.UTF-8").output()?;
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{} ended with {}", topic.display(), output.status);
    String::from_utf8_lossy(&output.stdout).lines().map(parse).collect()
}

fn parse(line: &str) -> Result<Timing> {
    let [name, bar, nanoseconds, value] = line.splitn(4, '\t').collect::<Vec<_>>()[..] else {
        bail!("an operation printed {line:?}");
    };
    let nanoseconds = nanoseconds.parse().with_context(|| format!("{name} measured nothing"))?;
    Ok(Timing { name: name.to_owned(), has_bar: bar == "bar", nanoseconds, value: value.to_owned() })
}

fn table(comparisons: &[Comparison]) -> String {
    let heading = ["Operation", "Small, ns", "vs CRuby", "Large, ns", "vs CRuby", "Growth", "Bar"];
    let mut lines = vec![heading.map(str::to_owned).to_vec()];
    lines.extend(comparisons.iter().map(|it| {
        let mut line = vec![it.name.clone()];
        for (nanoseconds, ratio) in it.ours.into_iter().zip(it.ratios()) {
            line.extend([format!("{nanoseconds:.0}"), format!("{ratio:.2}x")]);
        }
        line.extend([format!("{:.1}", it.growth()), it.verdict().to_owned()]);
        line
    }));
    markdown(lines)
}

fn summary(comparisons: &[Comparison]) -> (String, bool) {
    let barred: Vec<_> = comparisons.iter().filter(|it| it.has_bar).collect();
    let failing = barred.iter().filter(|it| !it.verdict().is_empty()).count();
    let mean = capped_geometric_mean(barred.iter().flat_map(|it| it.ratios()));
    let mean_holds = barred.is_empty() || mean >= LEAST_MEAN;
    let text = format!(
        "{} operations with a bar; {failing} under {LEAST_RATIO}x or growing faster than CRuby's\n\
         geometric mean {mean:.2}x, which {} the bar of {LEAST_MEAN}x\n",
        barred.len(),
        if mean_holds { "meets" } else { "FAILS" },
    );
    (text, failing == 0 && mean_holds)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comparison(ours: [f64; 2], has_bar: bool) -> Comparison {
        Comparison { name: String::new(), has_bar, theirs: [100.0, 1000.0], ours }
    }

    #[test]
    fn slowness_and_growth_each_fail() {
        assert_eq!(comparison([130.0, 500.0], true).verdict(), "SLOW");
        assert_eq!(comparison([20.0, 1100.0], true).verdict(), "GROWS FASTER");
        assert_eq!(comparison([10.0, 900.0], true).verdict(), "");
    }

    #[test]
    fn an_operation_with_no_bar_stays_out_of_the_mean() {
        let (text, holds) = summary(&[comparison([50.0, 125.0], true), comparison([900.0, 9000.0], false)]);
        assert!(holds && text.contains("mean 4.00x"), "{text}");
    }
}
