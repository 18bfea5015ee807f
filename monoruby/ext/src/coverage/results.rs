//! The counts, in the shapes that CRuby gives them.

use std::collections::{HashMap, HashSet};

use monoruby_vm::bytecode::Position;
use monoruby_vm::{
    Array, Code, Coverage, CoveredSource, Hash, IntoResult, Part, Result, Symbol, Value, Vm, primitive, sym,
};

use super::{Counts, method_key};

/// What has been measured under one path.
#[derive(Default)]
struct File {
    lines: Vec<Option<u64>>,
    oneshot_lines: Vec<i32>,
    /// Each fork with the count of each arm.
    forks: Vec<(Part, Vec<(Part, u64)>)>,
    methods: Vec<(&'static Code, u64)>,
}

/// An eval may claim to be at any line, and the result would hold a nil for each before it.
const MAX_LINE: usize = 1 << 24;

/// An eval's unfinished last line counts only if it has a statement.
fn last_line(CoveredSource { source, is_eval, probes }: &CoveredSource) -> usize {
    let lines = source.text.split_inclusive(|&byte| byte == b'\n');
    let count = lines.filter(|line| !is_eval || line.ends_with(b"\n")).count();
    let last_statement = probes.lines.iter().map(|line| line.0 as isize).max().unwrap_or_default();
    (source.first_line as isize - 1 + count as isize).max(last_statement) as usize
}

impl File {
    fn add(&mut self, covered: &CoveredSource, counts: &Counts) {
        self.lines.resize(self.lines.len().max(last_line(covered).min(MAX_LINE)), None);
        for &(line, counter) in &covered.probes.lines {
            if let Some(total) = self.lines.get_mut(line as usize - 1) {
                *total.get_or_insert_default() += counts.of(counter);
            }
        }
        let mut known: HashMap<Part, usize> = self.forks.iter().map(|fork| fork.0).zip(0..).collect();
        for fork in &covered.probes.forks {
            let at = *known.entry(fork.whole).or_insert_with(|| {
                self.forks.push((fork.whole, fork.arms.iter().map(|&arm| (arm, 0)).collect()));
                self.forks.len() - 1
            });
            let arms = self.forks[at].1.iter_mut().zip(fork.first_counter..).take(fork.arms.len());
            arms.for_each(|(arm, counter)| arm.1 += counts.of(counter));
        }
    }

    fn branches(&self, vm: &mut Vm) -> Result<Value> {
        let mut ids = 0..;
        let mut key = |vm: &mut Vm, part: &Part| {
            let id = Value::fixnum(ids.next().unwrap_or_default());
            placed(vm, Symbol::new(part.kind).into(), id, part.start, part.end)
        };
        let branches = Hash::new(vm);
        for (whole, arms) in &self.forks {
            let (whole, counts) = (key(vm, whole), Hash::new(vm));
            branches.insert(vm, whole, counts.value())?;
            for (arm, count) in arms {
                let arm = key(vm, arm);
                counts.insert(vm, arm, number(*count))?;
            }
        }
        Ok(branches.value())
    }

    fn methods(&self, vm: &mut Vm) -> Result<Value> {
        let methods = Hash::new(vm);
        for &(code, count) in &self.methods {
            let (function, (owner, name, _)) = (code.function(), method_key(code).expect("only methods are listed"));
            let key = placed(vm, owner.value(), name.into(), function.position, function.end);
            // A file that is loaded twice defines each method twice.
            let earlier = methods.get(vm, key)?.and_then(Value::as_fixnum).unwrap_or_default();
            methods.insert(vm, key, number(earlier as u64 + count))?;
        }
        Ok(methods.value())
    }
}

fn number(count: u64) -> Value {
    Value::fixnum(count as i64)
}

fn placed(vm: &mut Vm, first: Value, second: Value, start: Position, end: Position) -> Value {
    let [start, end] = [start, end].map(|it| [Value::fixnum(it.line.into()), Value::fixnum(it.column.into())]);
    Array::of(vm, [first, second, start[0], start[1], end[0], end[1]]).value()
}

/// By path, in the order first compiled. Loading a file again starts it afresh, and an eval adds to its path's counts.
fn measure(coverage: &Coverage, counts: &Counts) -> Vec<(&'static str, File)> {
    let (mut sources, mut index_of) = (Vec::<Vec<&CoveredSource>>::new(), HashMap::new());
    for covered in &coverage.sources {
        let at = *index_of.entry(covered.source.path.as_str()).or_insert(sources.len());
        sources.resize_with(sources.len().max(at + 1), Vec::new);
        if !covered.is_eval {
            sources[at].clear();
        }
        sources[at].push(covered);
    }
    let (mut files, mut place_of) = (Vec::new(), HashMap::new());
    for (at, sources) in sources.into_iter().enumerate() {
        let mut file = File::default();
        for covered in &sources {
            file.add(covered, counts);
            place_of.extend(covered.probes.lines.iter().map(|&(line, counter)| (counter, (at, line))));
        }
        files.push((sources[0].source.path.as_str(), file));
    }
    for &(at, line) in counts.first_hits.iter().filter_map(|counter| place_of.get(counter)) {
        files[at].1.oneshot_lines.push(line);
    }
    let mut listed = HashSet::new();
    for &code in coverage.methods.iter().rev() {
        if let Some(&at) = index_of.get(code.source.path.as_str())
            && let Some(key) = method_key(code).filter(|&key| listed.insert(key))
        {
            files[at].1.methods.push((code, counts.calls.get(&key).copied().unwrap_or_default()));
        }
    }
    files
}

/// For each path, a Hash of the kinds of count that are set up.
#[primitive]
fn coverage_results(vm: &mut Vm) -> Result<Hash> {
    let counts = std::mem::take(vm.state::<Counts>());
    let measured = vm.coverage.as_ref().map(|coverage| (coverage.instrumentation, measure(coverage, &counts)));
    let is_oneshot = counts.is_oneshot;
    *vm.state() = counts;
    let results = Hash::new(vm);
    let Some((wanted, files)) = measured else { return Ok(results) };
    for (path, file) in files {
        let (path, result) = (path.into_result(vm)?, Hash::new(vm));
        results.insert(vm, path, result.value())?;
        if is_oneshot {
            let lines = &file.oneshot_lines;
            let lines = Array::from_fn(vm, lines.len(), |at| Value::fixnum(lines[at].into()))?;
            result.insert(vm, sym!("oneshot_lines").into(), lines.value())?;
        } else if wanted.lines {
            let lines = Array::from_fn(vm, file.lines.len(), |at| file.lines[at].map(number).into())?;
            result.insert(vm, sym!("lines").into(), lines.value())?;
        }
        if wanted.branches {
            let branches = file.branches(vm)?;
            result.insert(vm, sym!("branches").into(), branches)?;
        }
        if wanted.methods {
            let methods = file.methods(vm)?;
            result.insert(vm, sym!("methods").into(), methods)?;
        }
    }
    Ok(results)
}
