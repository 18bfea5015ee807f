//! Finding the spec files that are safe to run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// These use the network, write to the system's log, listen on every interface or renice other processes.
const REACH_BEYOND_THE_TEST: [&str; 8] = [
    "library/drb/",
    "library/net-",
    "library/open-uri/",
    "library/resolv/",
    "library/socket/",
    "library/syslog/",
    "core/io/nonblock_spec.rb",
    "core/process/setpriority_spec.rb",
];

/// The spec files at or under `paths`, which like the result are relative to `root`.
pub fn find(root: &Path, paths: &[PathBuf]) -> Result<Vec<String>> {
    let (mut pending, mut files) = (paths.to_vec(), Vec::new());
    while let Some(path) = pending.pop() {
        let name = path.components().skip_while(|it| it.as_os_str() == ".").collect::<PathBuf>().display().to_string();
        if name.ends_with("_spec.rb") {
            files.push(name);
        } else if root.join(&path).is_dir() || paths.contains(&path) {
            for entry in root.join(&path).read_dir().with_context(|| format!("ruby/spec has no {name}"))? {
                pending.push(path.join(entry?.file_name()));
            }
        }
    }
    files.retain(|file| !REACH_BEYOND_THE_TEST.iter().any(|start| file.starts_with(start)));
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_specs_but_for_those_that_reach_out() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join("core/io")).unwrap();
        for file in ["read_spec.rb", "nonblock_spec.rb", "helper.rb"] {
            std::fs::write(root.path().join("core/io").join(file), "").unwrap();
        }
        assert_eq!(find(root.path(), &["./core".into()]).unwrap(), ["core/io/read_spec.rb"]);
        assert!(find(root.path(), &["absent".into()]).is_err());
    }
}
