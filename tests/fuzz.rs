//! A short run of the differential fuzzer on fixed seeds, which also compares with CRuby where it is installed.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use fuzzer::Fuzzer;
use harness::{Ruby, time_limit};
use libtest_mimic::{Arguments, Trial};

const PROGRAMS: u64 = 300;
const BATCH: u64 = 10;

fn main() -> Result<ExitCode> {
    let fuzzer = Arc::new(Fuzzer {
        monoruby: Ruby::under_test(option_env!("CARGO_BIN_EXE_monoruby"))?,
        cruby: Ruby::cruby().inspect_err(|error| eprintln!("skipped CRuby: {error}")).ok(),
        one_mode: false,
        time_limit: time_limit()?,
        shrink_limit: time_limit()? / 4,
    });
    let trials = (0..PROGRAMS / BATCH).map(|batch| {
        let (fuzzer, seeds) = (fuzzer.clone(), batch * BATCH..(batch + 1) * BATCH);
        Trial::test(format!("seeds {seeds:?}"), move || match fuzzer.check(seeds)? {
            Some(failure) => Err(format!("{}\n{}", failure.report, failure.script).into()),
            None => Ok(()),
        })
    });
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}
