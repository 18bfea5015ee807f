//! Writes the expected output of the given script tests by running them on CRuby.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use harness::{Ruby, Script};

fn main() -> Result<ExitCode> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    ensure!(!paths.is_empty(), "usage: cargo run -p harness -- SCRIPT.rb...");
    let cruby = Ruby::cruby()?;
    let mut code = ExitCode::SUCCESS;
    for path in paths {
        if let Err(error) = Script::load(&path).and_then(|script| script.record(&cruby)) {
            eprintln!("{}: {error:#}", path.display());
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}
