//! Medians and ratios, as Markdown tables.

use crate::measure::{Sample, median};

/// Ratios as (contestant, baseline), shown where both ran. Above 1, the contestant is faster.
const RATIOS: [(&str, &str); 4] =
    [("monoruby", "ruby"), ("monoruby", "yjit"), ("monoruby", "other"), ("no-jit", "ruby")];

/// Groups of workloads that get a row for their geometric mean.
const AVERAGED_GROUPS: [&str; 4] = ["programs/", "libraries/", "games/", crate::ruby_bench::GROUP];

/// In a mean no ratio counts for more, so that one loop which the optimiser deletes cannot carry it.
const RATIO_CAP: f64 = 20.0;

/// One workload's median for each contestant.
pub struct Row {
    name: String,
    medians: Vec<Sample>,
}

impl Row {
    pub fn new(name: &str, samples: &[Vec<Sample>]) -> Self {
        let medians = samples.iter().filter_map(|samples| {
            Some(Sample {
                seconds: median(samples.iter().filter_map(|sample| sample.seconds)),
                peak_megabytes: median(samples.iter().map(|sample| sample.peak_megabytes))?,
                fps: median(samples.iter().filter_map(|sample| sample.fps)),
                warm_seconds: median(samples.iter().filter_map(|sample| sample.warm_seconds)),
            })
        });
        Self { name: name.to_owned(), medians: medians.collect() }
    }
}

struct Measure {
    title: &'static str,
    decimals: usize,
    value: fn(&Sample) -> Option<f64>,
    /// How many times as fast the first value is as the second, for measures of speed.
    speedup: Option<fn(f64, f64) -> f64>,
}

const MEASURES: [Measure; 4] = [
    Measure {
        title: "Warm job, ms",
        decimals: 1,
        value: |it| Some(it.warm_seconds? * 1e3),
        speedup: Some(|a, b| b / a),
    },
    Measure {
        title: "Whole process, ms",
        decimals: 1,
        value: |it| Some(it.seconds? * 1e3),
        speedup: Some(|a, b| b / a),
    },
    Measure { title: "Frames per second", decimals: 0, value: |it| it.fps, speedup: Some(|a, b| a / b) },
    Measure { title: "Peak memory, MB", decimals: 1, value: |it| Some(it.peak_megabytes), speedup: None },
];

pub fn tables(contestants: &[&str], rows: &[Row]) -> String {
    MEASURES.iter().filter_map(|measure| table(measure, contestants, rows)).collect()
}

fn table(measure: &Measure, contestants: &[&str], rows: &[Row]) -> Option<String> {
    let column = |name| contestants.iter().position(|contestant| *contestant == name);
    let pairs =
        RATIOS.iter().filter_map(|&(ours, baseline)| Some((column(ours)?, column(baseline)?, measure.speedup?)));
    let pairs: Vec<_> = pairs.collect();
    let mut heading = vec![measure.title.to_owned()];
    heading.extend(contestants.iter().map(ToString::to_string));
    heading
        .extend(pairs.iter().map(|&(ours, baseline, _)| format!("{} vs {}", contestants[ours], contestants[baseline])));

    let mut lines = vec![heading];
    let mut add_line = |name: &str, values: Vec<String>, ratios: &[f64]| {
        let ratios = ratios.iter().map(|ratio| format!("{ratio:.2}x"));
        lines.push([name.to_owned()].into_iter().chain(values).chain(ratios).collect());
    };
    let mut all_ratios = Vec::new();
    for row in rows {
        let Some(values) = row.medians.iter().map(measure.value).collect::<Option<Vec<f64>>>() else { continue };
        let ratios: Vec<f64> = pairs.iter().map(|&(a, b, speedup)| speedup(values[a], values[b])).collect();
        add_line(&row.name, values.iter().map(|value| format!("{value:.*}", measure.decimals)).collect(), &ratios);
        all_ratios.push((&row.name, ratios));
    }
    for group in AVERAGED_GROUPS {
        let members: Vec<_> = all_ratios.iter().filter(|(name, _)| name.starts_with(group)).collect();
        if members.len() > 1 && !pairs.is_empty() {
            let means =
                (0..pairs.len()).map(|pair| capped_geometric_mean(members.iter().map(|(_, ratios)| ratios[pair])));
            add_line(&format!("{group} geomean"), vec![String::new(); contestants.len()], &means.collect::<Vec<_>>());
        }
    }
    (lines.len() > 1).then(|| markdown(lines))
}

pub fn capped_geometric_mean(ratios: impl Iterator<Item = f64>) -> f64 {
    let logarithms: Vec<f64> = ratios.map(|ratio| ratio.min(RATIO_CAP).ln()).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

pub fn markdown(mut lines: Vec<Vec<String>>) -> String {
    let widths = (0..lines[0].len()).map(|column| lines.iter().map(|line| line[column].len()).max().unwrap_or(0));
    let widths: Vec<usize> = widths.collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let mut text = String::new();
    for line in lines {
        text += &format!("| {:<1$} |", line[0], widths[0]);
        text.extend(line.iter().zip(&widths).skip(1).map(|(cell, width)| format!(" {cell:>width$} |")));
        text.push('\n');
    }
    text + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_favour_the_faster_and_are_capped_in_the_mean() {
        let run = |seconds, fps| {
            vec![Sample { seconds: Some(seconds), peak_megabytes: 10.0, fps: Some(fps), warm_seconds: None }]
        };
        let rows = [
            Row::new("games/a", &[run(2.0, 100.0), run(1.0, 500.0)]),
            Row::new("games/b", &[run(8.0, 10.0), run(1.0, 900.0)]),
        ];
        let text = tables(&["yjit", "monoruby"], &rows);
        let ratios: Vec<_> = text.split_whitespace().filter(|cell| cell.ends_with('x')).collect();
        assert_eq!(ratios, ["2.00x", "8.00x", "4.00x", "5.00x", "90.00x", "10.00x"]);
    }
}
