//! `Regexp.timeout` and interrupts. A search first runs on a budget of steps. When that is spent, the matcher starts
//! again and looks at the clock and signals as it goes. Oniguruma cannot be paused, so it gets larger and larger budgets.

use std::time::Instant;

use monoruby_vm::{FromValue, Native, RString, Raised, Result, Value, Vm, ruby_method};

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

#[inline]
pub(super) fn in_force(vm: &mut Vm, regexp: Native<Regexp>) -> Option<f64> {
    regexp.get(vm).timeout.or_else(|| vm.state::<State>().timeout)
}

/// `subject` is what `program` was chosen for.
#[inline]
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

/// As [`run`], on the text after the first `skipped` bytes. Offsets are relative to that text.
#[inline]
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
    let budget =
        if timeout.is_some() { FIRST_TIMED_BUDGET } else { FIRST_BUDGET } + BUDGET_PER_BYTE * subject.len() as u64;
    match program.run(&subject.as_bytes(vm)[skipped..], start, budget, groups) {
        Ok(found) => Ok(found),
        Err(Failure::OverBudget) => {
            LongSearch::new(vm, subject, skipped, timeout).run(vm, program, start, budget, groups)
        }
        Err(Failure::Error(message)) => Err(search_error(vm, message)),
    }
}

#[cold]
fn search_error(vm: &mut Vm, message: String) -> Raised {
    let class = classes(vm).error;
    vm.error(class, message)
}

struct LongSearch {
    subject: RString,
    /// What the subject was. Signal handlers and other threads run during the search.
    original: RString,
    skipped: usize,
    began: Instant,
    timeout: Option<f64>,
}

impl LongSearch {
    #[cold]
    fn new(vm: &mut Vm, subject: RString, skipped: usize, timeout: Option<f64>) -> LongSearch {
        LongSearch { subject, original: subject.frozen_copy(vm), skipped, began: Instant::now(), timeout }
    }

    /// Handles interrupts, and gives the share of the time limit that has been used.
    fn check(&self, vm: &mut Vm) -> Result<f64> {
        vm.poll()?;
        let used = self.timeout.map_or(0.0, |seconds| self.began.elapsed().as_secs_f64() / seconds);
        if used >= 1.0 {
            let class = classes(vm).timeout_error;
            return Err(vm.error(class, "regexp match timeout"));
        }
        Ok(used)
    }

    #[cold]
    fn run(
        &self,
        vm: &mut Vm,
        program: &Program,
        start: Start,
        mut budget: u64,
        groups: &mut Groups,
    ) -> Result<Option<usize>> {
        let mut text = Vec::new();
        text.try_reserve_exact(self.original.len() - self.skipped).map_err(|_| vm.no_memory_error())?;
        text.extend_from_slice(&self.original.as_bytes(vm)[self.skipped..]);
        loop {
            let mut checked = Ok(0.0);
            let mut may_go_on = || {
                checked = self.check(vm);
                checked.is_ok()
            };
            let outcome = match program.matcher() {
                Some(matcher) => matcher.run_long(&text, start, &mut may_go_on, groups),
                None if may_go_on() => program.run(&text, start, budget, groups),
                None => Err(Failure::OverBudget),
            };
            checked?;
            match outcome {
                Ok(_) if !self.subject.equals(self.original) => return Err(vm.runtime_error("string modified")),
                Ok(found) => return Ok(found),
                Err(Failure::Error(message)) => return Err(search_error(vm, message)),
                // Large steps waste little on reruns, but the last one should not run far past the limit.
                Err(Failure::OverBudget) => budget = (budget as f64 * (1.0 / self.check(vm)?).clamp(1.5, 3.0)) as u64,
            }
        }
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
