//! The drivers in `bench/libraries/`, each of which gives one library a job.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use harness::Ruby;

use crate::workload::{Workload, files, name};
use crate::workspace;

/// Where Debian's packages keep gems and plain libraries, under the folder that they were unpacked into.
const DEBIAN_GEMS: &str = "gems/usr/share/rubygems-integration/all";
const DEBIAN_LIBRARIES: &str = "gems/usr/lib/ruby/vendor_ruby";

/// A driver whose library does not come with CRuby has this line, which names its gem.
const NEEDS: &str = "# gem: ";

/// The variables through which any Ruby finds CRuby's libraries and the unpacked gems.
pub fn environment(peers: Option<&Path>) -> Result<Vec<(&'static str, OsString)>> {
    let mut environment = Ruby::cruby()?.library_variables()?;
    if let Some(peers) = peers.map(std::path::absolute).transpose()? {
        // An empty last entry keeps RubyGems' own folders.
        let inherited = env::var_os("GEM_PATH").unwrap_or_default();
        environment.push((
            "GEM_PATH",
            env::join_paths([peers.join(DEBIAN_GEMS)].into_iter().chain(env::split_paths(&inherited)))?,
        ));
        environment.push(("RUBYLIB", peers.join(DEBIAN_LIBRARIES).into()));
    }
    Ok(environment)
}

pub fn workloads(peers: Option<&Path>, skipped: &mut Vec<String>) -> Result<Vec<Workload>> {
    let environment = match environment(peers) {
        Ok(variables) => variables,
        Err(error) => {
            skipped.push(format!("libraries: {error}"));
            return Ok(Vec::new());
        }
    };
    let gems = peers.map(|peers| peers.join(DEBIAN_GEMS));
    let specifications = gems.and_then(|gems| files(&gems.join("specifications"), "gemspec").ok()).unwrap_or_default();
    let is_unpacked = |gem: &str| {
        let is_its = |file: &Path| file.file_name()?.to_str()?.rsplit_once('-').map(|(name, _)| name == gem);
        specifications.iter().any(|file| is_its(file) == Some(true))
    };

    let folder = workspace().join("bench/libraries");
    let (mut workloads, mut missing) = (Vec::new(), Vec::new());
    for driver in files(&folder, "rb")? {
        match fs::read_to_string(&driver)?.lines().find_map(|line| line.strip_prefix(NEEDS)) {
            Some(gem) if !is_unpacked(gem) => missing.push(gem.to_owned()),
            _ => {
                let workload = Workload::new(name("libraries", &driver), &folder, vec![driver.into()]);
                workloads.push(Workload { environment: environment.clone(), warming: Some("--warm=3"), ..workload });
            }
        }
    }
    if !missing.is_empty() {
        skipped.push(format!("libraries that are not in PEERS/gems (see docs/libraries.md): {}", missing.join(", ")));
    }
    Ok(workloads)
}
