//! The benchmarks of a ruby-bench checkout, run through `bench/ruby-bench/harness.rb`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;

use crate::workload::{Workload, files};
use crate::{libraries, workspace};

pub const GROUP: &str = "ruby-bench/";

/// The folder in `PEERS` for checkouts of the gems that Debian lacks, or packages without their sample data.
const GEMS: &str = "ruby-bench-gems";

pub fn workloads(peers: Option<&Path>, skipped: &mut Vec<String>) -> Result<Vec<Workload>> {
    let checkout = peers.map(|peers| std::path::absolute(peers.join("ruby-bench"))).transpose()?;
    let (Some(checkout), Ok(mut environment)) = (checkout.filter(|it| it.is_dir()), libraries::environment(peers))
    else {
        skipped.push("ruby-bench: it needs a checkout in PEERS, and CRuby".to_owned());
        return Ok(Vec::new());
    };
    if let Some((_, folders)) = environment.iter_mut().find(|variable| variable.0 == "RUBYLIB") {
        let gems = fs::read_dir(checkout.with_file_name(GEMS)).into_iter().flatten().flatten();
        *folders = env::join_paths(gems.map(|gem| gem.path().join("lib")).chain(env::split_paths(folders)))?;
    }
    let benchmarks = checkout.join("benchmarks");
    let workload = |script: PathBuf| {
        let path = script.strip_prefix(&benchmarks).unwrap_or(&script).with_extension("");
        let name = format!("{GROUP}{}", path.to_string_lossy().trim_end_matches("/benchmark"));
        let arguments = vec!["-I".into(), workspace().join("bench/ruby-bench").into(), script.into()];
        Workload { environment: environment.clone(), ..Workload::new(name, &checkout, arguments) }
    };
    let mut scripts = files(&benchmarks, "rb")?;
    for entry in fs::read_dir(&benchmarks)? {
        let folder = entry?.path();
        // Those for Ractors need a harness that starts some.
        if folder.is_dir() && !folder.to_string_lossy().ends_with("-ractor") {
            let only = Some(folder.join("benchmark.rb")).filter(|script| script.is_file());
            scripts.extend(only.map_or_else(|| files(&folder, "rb"), |script| Ok(vec![script]))?);
        }
    }
    scripts.sort();
    Ok(scripts.into_iter().map(workload).collect())
}
