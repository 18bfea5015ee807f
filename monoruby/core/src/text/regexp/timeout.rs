//! `Regexp.timeout` and interrupts. A search cannot be paused, so it runs on a budget of backtracking steps. When that
//! is spent, the clock and signals are looked at, and it starts again with a larger one.

use std::time::Instant;

use monoruby_vm::{FromValue, Native, RString, Result, Value, Vm, ruby_method};

use super::groups::Groups;
use super::oniguruma::{Failure, MAX_TEXT, Start};
use super::program::Program;
use super::{Regexp, State, classes, pattern_of};

const FIRST_TIMED_BUDGET: u64 = 1 << 16;
/// So large that only a search that has run away starts again.
const FIRST_BUDGET: u64 = 1 << 25;
const BUDGET_PER_BYTE: u64 = 64;
/// The seconds in 2^64 nanoseconds.
const LONGEST: f64 = 18_446_744_073.709_553;

pub(super) fn from_value(vm: &mut Vm, value: Value) -> Result<Option<f64>> {
    match value.non_nil().map(|value| f64::from_value(vm, value)).transpose()? {
        Some(..=0.0) => {
            let shown = vm.to_s(value)?.to_string_lossy();
            Err(vm.argument_error(format!("invalid timeout: {shown}")))
        }
        seconds => Ok(seconds.map(|it| it.min(LONGEST))),
    }
}

pub(super) fn in_force(vm: &mut Vm, regexp: Native<Regexp>) -> Option<f64> {
    regexp.get(vm).timeout.or_else(|| vm.state::<State>().timeout)
}

/// `subject` is what `program` was chosen for.
pub(super) fn run(
    vm: &mut Vm,
    program: &Program,
    subject: RString,
    start: Start,
    timeout: Option<f64>,
    groups: &mut Groups,
) -> Result<Option<usize>> {
    run_after(vm, program, subject, 0, start, timeout, groups)
}

/// As [`run`], on the text that follows the first `skipped` bytes. Offsets count from there.
pub(super) fn run_after(
    vm: &mut Vm,
    program: &Program,
    subject: RString,
    skipped: usize,
    start: Start,
    timeout: Option<f64>,
    groups: &mut Groups,
) -> Result<Option<usize>> {
    if subject.len() > MAX_TEXT {
        return Err(vm.range_error("string too long for a regexp"));
    }
    let clock = timeout.map(|seconds| (Instant::now(), seconds));
    let mut budget =
        if clock.is_some() { FIRST_TIMED_BUDGET } else { FIRST_BUDGET + BUDGET_PER_BYTE * subject.len() as u64 };
    loop {
        match program.run(&subject.as_bytes(vm)[skipped..], start, budget, groups) {
            Ok(found) => return Ok(found),
            Err(Failure::Error(message)) => {
                let class = classes(vm).error;
                return Err(vm.error(class, message));
            }
            Err(Failure::OverBudget) => {}
        }
        let before = subject.copy(vm);
        vm.poll()?;
        if !subject.equals(before) {
            return Err(vm.runtime_error("string modified"));
        }
        let used = clock.map_or(0.0, |(began, seconds)| began.elapsed().as_secs_f64() / seconds);
        if used >= 1.0 {
            let class = classes(vm).timeout_error;
            return Err(vm.error(class, "regexp match timeout"));
        }
        // Large steps waste little on reruns, but the last one should not run far past the limit.
        budget = (budget as f64 * (1.0 / used).clamp(1.5, 3.0)) as u64;
    }
}

#[ruby_method("Regexp", "timeout")]
fn timeout(vm: &mut Vm, this: Native<Regexp>) -> Result<Option<f64>> {
    pattern_of(vm, this)?;
    Ok(this.get(vm).timeout)
}

#[ruby_method("Regexp", "timeout", singleton)]
fn default_timeout(vm: &mut Vm, _: Value) -> Option<f64> {
    vm.state::<State>().timeout
}

#[ruby_method("Regexp", "timeout=", singleton)]
fn set_default_timeout(vm: &mut Vm, _: Value, seconds: Value) -> Result<Value> {
    vm.state::<State>().timeout = from_value(vm, seconds)?;
    Ok(seconds)
}
