//! The baseline, the examples that passed, and what the two add up to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result};

/// Each spec file, with the number of its examples that CRuby passes.
pub type Baseline = BTreeMap<String, usize>;

/// Each spec file, with the examples that passed.
pub type Passes = BTreeMap<String, BTreeSet<String>>;

fn rows(text: &str) -> impl Iterator<Item = Result<(&str, &str)>> {
    text.lines().map(|line| line.split_once('\t').with_context(|| format!("no tab in the line {line:?}")))
}

pub fn parse_baseline(text: &str) -> Result<Baseline> {
    let entry = |(file, count): (&str, &str)| Ok((file.into(), count.parse().with_context(|| file.to_owned())?));
    rows(text).map(|row| entry(row?)).collect()
}

pub fn format_baseline(baseline: &Baseline) -> String {
    baseline.iter().map(|(file, count)| format!("{file}\t{count}\n")).collect()
}

pub fn parse_passes(text: &str) -> Result<Passes> {
    let mut passes = Passes::new();
    for row in rows(text) {
        let (file, example) = row?;
        passes.entry(file.into()).or_default().insert(example.into());
    }
    Ok(passes)
}

pub fn format_passes(passes: &Passes) -> String {
    passes.iter().flat_map(|(file, examples)| examples.iter().map(move |it| format!("{file}\t{it}\n"))).collect()
}

/// The passes in a log that `preload.rb` finished. Examples that share a description are numbered.
pub fn parse_log(log: &str) -> Option<BTreeSet<String>> {
    let mut seen = HashMap::new();
    let examples = log.strip_suffix("finished\n")?.lines().filter_map(|line| {
        let (outcome, name) = line.split_once('\t')?;
        let count = *seen.entry(name).and_modify(|count| *count += 1).or_insert(1);
        (outcome == "pass").then(|| if count == 1 { name.to_owned() } else { format!("{name} #{count}") })
    });
    Some(examples.collect())
}

/// Passed and possible examples for each directory, those of its subdirectories included.
pub fn scores<'a>(baseline: &'a Baseline, passes: &Passes) -> BTreeMap<&'a str, (usize, usize)> {
    let mut scores = BTreeMap::<_, (usize, usize)>::new();
    for (file, &possible) in baseline {
        for (end, _) in file.match_indices('/').take(2) {
            let score = scores.entry(&file[..end]).or_default();
            score.0 += passes.get(file).map_or(0, BTreeSet::len).min(possible);
            score.1 += possible;
        }
    }
    scores
}

/// What passed `earlier` and not `now`, in the files that ran now.
pub fn regressions(earlier: &Passes, now: &Passes) -> Vec<String> {
    let both = now.iter().filter_map(|(file, now)| Some((file, earlier.get(file)?.difference(now))));
    both.flat_map(|(file, lost)| lost.map(move |example| format!("{file}: {example}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_capped_for_each_file() {
        let baseline = parse_baseline("core/a/x.rb\t1\ncore/b/y.rb\t3\n").unwrap();
        let passes = parse_passes("core/a/x.rb\tone\ncore/a/x.rb\ttwo\n").unwrap();
        assert_eq!(scores(&baseline, &passes), [("core", (1, 4)), ("core/a", (1, 1)), ("core/b", (0, 3))].into());
    }

    #[test]
    fn regressions_tell_namesakes_apart_and_skip_files_not_run() {
        let earlier = parse_passes("x.rb\tsame\nx.rb\tsame #2\ny.rb\tother\n").unwrap();
        let now = [("x.rb".into(), parse_log("fail\tsame\npass\tsame\nfinished\n").unwrap())].into();
        assert_eq!(regressions(&earlier, &now), ["x.rb: same"]);
        assert_eq!(format_passes(&now), "x.rb\tsame #2\n");
    }

    #[test]
    fn unfinished_log_counts_for_nothing() {
        assert_eq!(parse_log("pass\tone\n"), None);
    }
}
