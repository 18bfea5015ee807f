//! Runs the scripts under `tests/scripts/` and `tests/stdlib/`, as tests named `<topic>/<behaviour>::<mode>` and
//! `stdlib/<library>/<behaviour>::<mode>`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use harness::{MODES, Ruby, Script};
use libtest_mimic::{Arguments, Trial};

/// Loading libraries takes most of these scripts' time, so they run only as users would and where most is compiled.
const STDLIB_MODES: [&str; 2] = ["default", "eager"];

fn main() -> Result<ExitCode> {
    let monoruby = Ruby::under_test(option_env!("CARGO_BIN_EXE_monoruby"))?;
    let mut tests = trials("scripts", "", &monoruby.without_libraries(), &MODES.map(|mode| mode.0))?;

    let with_libraries = Ruby::cruby().and_then(|cruby| monoruby.with_libraries_of(&cruby));
    let stdlib = trials("stdlib", "stdlib/", with_libraries.as_ref().unwrap_or(&monoruby), &STDLIB_MODES)?;
    let count = stdlib.len();
    tests.extend(stdlib.into_iter().map(|trial| trial.with_ignored_flag(with_libraries.is_err())));

    let conclusion = libtest_mimic::run(&Arguments::from_args(), tests);
    if let Err(reason) = with_libraries {
        eprintln!("skipped the {count} tests of the standard library in tests/stdlib: {reason}\n");
    }
    Ok(conclusion.exit_code())
}

fn trials(folder: &str, prefix: &str, monoruby: &Ruby, modes: &[&str]) -> Result<Vec<Trial>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(folder).canonicalize()?;
    let mut trials = Vec::new();
    for path in Script::find_all(&root)? {
        let name = path.strip_prefix(&root)?.with_extension("");
        for (mode, flags) in MODES.into_iter().filter(|mode| modes.contains(&mode.0)) {
            let (path, ruby) = (path.clone(), monoruby.with(flags));
            trials.push(Trial::test(format!("{prefix}{}::{mode}", name.display()), move || {
                Script::load(&path).and_then(|script| script.check(&ruby)).map_err(|error| format!("{error:#}").into())
            }));
        }
    }
    Ok(trials)
}
