//! Runs every script under `tests/scripts/` in every mode, as tests named `<topic>/<behaviour>::<mode>`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use harness::{MODES, Ruby, Script};
use libtest_mimic::{Arguments, Trial};

fn main() -> Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/scripts").canonicalize()?;
    let monoruby = Ruby::under_test(option_env!("CARGO_BIN_EXE_monoruby"))?;
    let mut trials = Vec::new();
    for path in Script::find_all(&root)? {
        let name = path.strip_prefix(&root)?.with_extension("");
        for (mode, flags) in MODES {
            let (path, ruby) = (path.clone(), monoruby.with(flags));
            trials.push(Trial::test(format!("{}::{mode}", name.display()), move || {
                Script::load(&path).and_then(|script| script.check(&ruby)).map_err(|error| format!("{error:#}").into())
            }));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
