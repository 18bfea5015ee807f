//! Coverage. The compiler adds calls to the two counting primitives here, so covered code is compiled like any other.

mod results;

use std::collections::HashMap;

use monoruby_vm::bytecode::{EventKind, Function};
use monoruby_vm::{
    Array, Class, Code, Coverage, Instrumentation, NativeData, Program, RString, Result, Symbol, Value, Vm, library,
    primitive,
};

library!("coverage", define);

#[derive(Default)]
struct Counts {
    is_running: bool,
    /// By counter. It grows when one past its end counts.
    probes: Vec<u64>,
    /// The counters that have left 0 since the last clearing, in order.
    first_hits: Vec<usize>,
    /// Whether clearing leaves the counts of lines, so that each is reported once.
    is_oneshot: bool,
    calls: HashMap<MethodKey, u64>,
    /// Code from an earlier measurement still counts, so its counters are not given out again.
    next_counter: usize,
}

/// The owner, the name and the definition.
type MethodKey = (Class, Symbol, *const Function);

impl NativeData for Counts {}

impl Counts {
    fn of(&self, counter: usize) -> u64 {
        self.probes.get(counter).copied().unwrap_or_default()
    }
}

/// `None` for a block that is not itself the body of a method.
fn method_key(code: &Code) -> Option<MethodKey> {
    let identity = code.identity.filter(|_| code.parent.is_none_or(|parent| parent.identity != code.identity))?;
    Some((identity.owner, identity.name, code.function()))
}

fn define(vm: &mut Vm) -> Result<()> {
    vm.define_module("Coverage");
    Ok(())
}

#[primitive]
fn count_probe(vm: &mut Vm, counter: i64) {
    let (counts, counter) = (vm.state::<Counts>(), counter as usize);
    if counts.is_running {
        counts.probes.resize(counts.probes.len().max(counter + 1), 0);
        if counts.probes[counter] == 0 {
            counts.first_hits.push(counter);
        }
        counts.probes[counter] += 1;
    }
}

#[primitive]
fn count_call(vm: &mut Vm) {
    if let Some(method) = method_key(vm.current_code())
        && let counts @ Counts { is_running: true, .. } = vm.state::<Counts>()
    {
        *counts.calls.entry(method).or_default() += 1;
    }
}

#[primitive]
fn coverage_set_up(vm: &mut Vm, lines: bool, is_oneshot: bool, branches: bool, methods: bool, includes_evals: bool) {
    let counts = vm.state::<Counts>();
    counts.is_oneshot = is_oneshot;
    let instrumentation =
        Instrumentation { lines: lines || is_oneshot, branches, methods, first_counter: counts.next_counter };
    vm.coverage = Some(Coverage { instrumentation, includes_evals, sources: Vec::new(), methods: Vec::new() });
}

#[primitive]
fn coverage_set_running(vm: &mut Vm, is_running: bool) {
    vm.state::<Counts>().is_running = is_running;
}

#[primitive]
fn coverage_stop(vm: &mut Vm) {
    if let Some(coverage) = vm.coverage.take() {
        *vm.state() = Counts { next_counter: coverage.instrumentation.first_counter, ..Counts::default() };
    }
}

#[primitive]
fn coverage_clear(vm: &mut Vm) {
    let sources = vm.coverage.iter().flat_map(|coverage| &coverage.sources);
    let lines: Vec<_> = sources.flat_map(|covered| &covered.probes.lines).map(|line| line.1).collect();
    let counts = vm.state::<Counts>();
    let kept: Vec<_> = lines.into_iter().filter(|&counter| counts.is_oneshot && counts.of(counter) > 0).collect();
    counts.probes.fill(0);
    kept.into_iter().for_each(|counter| counts.probes[counter] = 1);
    counts.first_hits.clear();
    counts.calls.clear();
}

/// The lines of this source on which a statement starts, in any order.
#[primitive]
fn coverage_statement_lines(vm: &mut Vm, text: RString, path: RString) -> Result<Array> {
    let path = path.to_string_lossy();
    let program = Program { text: text.as_bytes(vm).to_vec(), path: &path, first_line: 1, encoding: None };
    let (mut functions, lines) = (vec![vm.compile_uncovered(program)?], Array::new(vm));
    while let Some(function) = functions.pop() {
        functions.extend(function.children.iter().map(|child| child.get()));
        for event in &function.events {
            if let EventKind::Line(line) = event.kind {
                lines.push(vm, Value::fixnum(line.into()))?;
            }
        }
    }
    Ok(lines)
}
