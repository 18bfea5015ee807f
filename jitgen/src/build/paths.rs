//! Forking and joining the abstract state, and guards.

use monoruby_vm::bytecode::Pc;
use monoruby_vm::{Code, Kind, ShapeId, Value};

use super::facts::{Facts, Guarded, Known};
use super::{Builder, Ended, Flow};
use crate::dependencies::Assumption;
use crate::ir::{Args, BlockId, Check, Exit, ExitId, Kinds, Op, Reason, Terminator, Test, Type, Val};
use crate::lessons::Lessons;
use crate::machine::Comparison;

/// How often a check that has been seen to fail is taken to hold.
const USUALLY: f32 = 0.9;

/// The abstract state at the end of an unfinished block.
#[derive(Clone)]
pub struct Path {
    pub block: BlockId,
    /// The slots of every frame being built.
    pub slots: Vec<Val>,
    pub facts: Facts,
}

/// A test with its operands.
#[derive(Clone)]
pub struct Condition {
    pub test: Test,
    pub args: Args,
}

impl Condition {
    pub fn new(check: Check, args: &[Val]) -> Condition {
        Condition { test: check.into(), args: args.into() }
    }

    pub fn words(comparison: Comparison, left: Val, right: Val) -> Condition {
        Condition::new(Check::Words(comparison), &[left, right])
    }

    pub fn is(value: Val, kinds: Kinds) -> Condition {
        Condition::new(Check::Is(kinds), &[value])
    }
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition { test: !self.test, ..self }
    }
}

impl Path {
    pub fn new(block: BlockId) -> Path {
        Path { block, slots: Vec::new(), facts: Facts::default() }
    }

    /// Carries `value` to a join in an extra slot.
    pub fn with_result(mut self, value: Val) -> Path {
        self.slots.push(value);
        self
    }
}

impl Builder<'_> {
    /// Ends the current path here, for the caller to go on with later.
    pub(super) fn take_path(&mut self) -> Path {
        let empty = Path::new(self.path.block);
        std::mem::replace(&mut self.path, empty)
    }

    pub(super) fn frequency(&self) -> f32 {
        self.graph[self.path.block].frequency
    }

    pub(super) fn terminate(&mut self, terminator: Terminator) -> Ended {
        let origin = self.origin();
        let block = &mut self.graph[self.path.block];
        (block.terminator, block.origin) = (terminator, origin);
        Ended
    }

    pub(super) fn known_on(&self, path: &Path, val: Val) -> Known {
        path.facts.get(val).unwrap_or(Known { kinds: self.graph[val].ty.kinds, guarded: None })
    }

    pub(super) fn kinds(&self, val: Val) -> Kinds {
        self.known_on(&self.path, val).kinds
    }

    pub(super) fn refine(&mut self, val: Val, kinds: Kinds) {
        let known = self.known_on(&self.path, val);
        if !known.kinds.is_within(kinds) {
            self.path.facts.set(val, Known { kinds: known.kinds & kinds, ..known });
        }
    }

    pub(super) fn set_shape(&mut self, val: Val, shape: ShapeId, writable: bool) {
        self.path.facts.set(val, Known { kinds: Kinds::OBJECT, guarded: Some(Guarded { shape, writable }) });
    }

    /// The value's shape, if it is known. Every Float counts as a flonum.
    pub(super) fn known_shape(&mut self, val: Val) -> Option<ShapeId> {
        let known = self.known_on(&self.path, val);
        if let Op::VirtualClosure(_) = self.graph[val].op {
            return Some(ShapeId::PROC);
        }
        known.guarded.map(|it| it.shape).or(known.kinds.shape()).or_else(|| {
            let shape = self.graph.known_value(val)?.shape();
            self.assume_stable(shape).then_some(shape)
        })
    }

    pub(super) fn assume_stable(&mut self, shape: ShapeId) -> bool {
        let stable = self.vm.shapes[shape].stable;
        if stable {
            self.assumptions.add(Assumption::StableShape(shape));
        }
        stable
    }

    /// Forgets what unknown code could change.
    pub(super) fn forget_mutable_facts(&mut self) {
        let mut facts = std::mem::take(&mut self.path.facts);
        facts.forget_memory();
        facts.weaken_shapes(|it| self.assume_stable(it.shape).then_some(Guarded { writable: false, ..it }));
        self.path.facts = facts;
    }

    pub(super) fn has_shape(&self, val: Val, shape: ShapeId) -> Condition {
        match Kinds::of_shape(shape) {
            Kinds::OBJECT => Condition::new(Check::Shape { shape, writable: false, given: self.kinds(val) }, &[val]),
            kinds => Condition::is(val, kinds),
        }
    }

    pub(super) fn is_writable(&self, val: Val, shape: ShapeId) -> Condition {
        Condition::new(Check::Shape { shape, writable: true, given: self.kinds(val) }, &[val])
    }

    /// The test that `value` is truthy. That of a comparison's result is the comparison.
    pub(super) fn is_truthy(&mut self, value: Val) -> Condition {
        let booleans = [self.graph.value(Value::TRUE), self.graph.value(Value::FALSE)];
        match (self.graph[value].op, &self.graph[value].args[..]) {
            (Op::Select(test), [if_true, if_false, args @ ..]) if [*if_true, *if_false] == booleans => {
                Condition { test, args: args.into() }
            }
            _ => !Condition::is(value, Kinds::FALSY),
        }
    }

    /// The answer, if it is the same on every run of this path.
    pub(super) fn decide(&mut self, condition: &Condition) -> Option<bool> {
        let (first, last) = (condition.args[0], condition.args[condition.args.len() - 1]);
        let (kinds, constants) = (self.kinds(first), self.graph.bits(first).zip(self.graph.bits(last)));
        let holds = match condition.test.check {
            Check::Is(wanted) if kinds.is_within(wanted) => Some(true),
            Check::Is(wanted) => (!kinds.overlaps(wanted)).then_some(false),
            Check::Shape { .. } if !kinds.overlaps(Kinds::OBJECT) => Some(false),
            Check::Shape { shape, writable, .. } => match self.known_shape(first)? {
                known if known != shape => Some(false),
                _ => (!writable || self.known_on(&self.path, first).guarded?.writable).then_some(true),
            },
            Check::Floats(comparison) => constants
                .map(|(left, right)| comparison.holds(f64::from_bits(left as u64), f64::from_bits(right as u64))),
            Check::Words(comparison) | Check::Fixnums(comparison) => match comparison {
                Comparison::Equal | Comparison::NotEqual if first == last => Some(comparison == Comparison::Equal),
                Comparison::Equal | Comparison::NotEqual if self.are_distinct(first, last) => {
                    Some(comparison == Comparison::NotEqual)
                }
                _ => constants.map(|(left, right)| comparison.holds(left, right)),
            },
        };
        holds.map(|holds| holds != condition.test.negated)
    }

    fn are_distinct(&self, one: Val, other: Val) -> bool {
        [one, other].iter().all(|&val| self.graph[val].ty.repr == crate::ir::Repr::Value)
            && !self.kinds(one).overlaps(self.kinds(other))
    }

    /// Records that the condition holds on the current path.
    fn learn(&mut self, condition: &Condition) {
        let (val, negated) = (condition.args[0], condition.test.negated);
        match condition.test.check {
            Check::Is(kinds) => self.refine(val, if negated { !kinds } else { kinds }),
            Check::Shape { shape, writable, .. } if !negated => self.set_shape(val, shape, writable),
            Check::Words(Comparison::Equal) if !negated && self.graph.known_value(condition.args[1]).is_some() => {
                self.refine(val, self.kinds(condition.args[1]));
            }
            _ => {}
        }
    }

    /// Goes on where the condition holds, if it ever does, and gives the path on which it does not.
    pub(super) fn fork(&mut self, condition: Condition, probability: f32) -> (Flow<()>, Option<Path>) {
        match self.decide(&condition) {
            Some(true) => return (Ok(()), None),
            Some(false) => return (Err(Ended), Some(self.take_path())),
            None => {}
        }
        let [if_true, if_false] = [probability, 1.0 - probability].map(|share| self.add_successor(share));
        self.terminate(Terminator::Branch { test: condition.test, args: condition.args.clone(), if_true, if_false });
        let before = self.path.clone();
        self.path.block = if_false;
        self.learn(&!condition.clone());
        let otherwise = std::mem::replace(&mut self.path, Path { block: if_true, ..before });
        self.learn(&condition);
        (Ok(()), Some(otherwise))
    }

    /// A block that runs after this share of the current one's runs.
    pub(super) fn add_successor(&mut self, share: f32) -> BlockId {
        self.graph.add_block(&[self.path.block], self.frequency() * share, self.origin())
    }

    /// Makes the join of `paths` the current path.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>) -> Flow<()> {
        if paths.len() <= 1 {
            self.path = paths.pop().ok_or(Ended)?;
            return Ok(());
        }
        let predecessors: Vec<_> = paths.iter().map(|path| path.block).collect();
        let frequency = predecessors.iter().map(|&block| self.graph[block].frequency).sum();
        let mut merged =
            Path { block: self.graph.add_block(&predecessors, frequency, self.origin()), ..paths[0].clone() };
        for path in &paths {
            self.graph[path.block].terminator = Terminator::Jump(merged.block);
            merged.facts.intersect(&path.facts);
        }
        for (slot, val) in merged.slots.iter_mut().enumerate() {
            let first = *val;
            if paths.iter().any(|path| path.slots[slot] == Val::DEAD) {
                *val = Val::DEAD;
            } else if paths.iter().any(|path| path.slots[slot] != first) {
                let known = paths.iter().map(|path| self.known_on(path, path.slots[slot])).reduce(Known::join);
                let ty = Type { kinds: known.map_or(Kinds::ANY, |known| known.kinds), ..self.graph[first].ty };
                *val = self.add_phi(merged.block, ty);
                paths.iter().for_each(|path| self.add_phi_input(*val, path, slot));
                known
                    .filter(|known| known.guarded.is_some())
                    .into_iter()
                    .for_each(|known| merged.facts.set(*val, known));
            }
        }
        self.path = merged;
        Ok(())
    }

    pub(super) fn add_phi(&mut self, block: BlockId, ty: Type) -> Val {
        let phi = self.graph.add_node(Op::Phi, &[], ty, self.origin());
        self.graph[block].phis.push(phi);
        phi
    }

    pub(super) fn add_phi_input(&mut self, phi: Val, path: &Path, slot: usize) {
        let input = path.slots[slot];
        let kinds = self.known_on(path, input).kinds;
        self.graph[phi].args.push(input);
        self.graph.edge_kinds.entry(phi).or_default().push(kinds);
    }

    /// Merges paths made by [`Path::with_result`], and gives the result.
    pub(super) fn join(&mut self, paths: Vec<Path>) -> Flow<Val> {
        self.merge(paths)?;
        self.path.slots.pop().ok_or(Ended)
    }

    /// Ends the current path with `result`, unless it has ended, and adds it to those that will be joined.
    pub(super) fn collect(&mut self, results: &mut Vec<Path>, result: Flow<Val>) {
        results.extend(result.ok().map(|value| self.take_path().with_result(value)));
    }

    pub(super) fn if_else(
        &mut self,
        condition: Condition,
        probability: f32,
        then: impl FnOnce(&mut Self) -> Flow<Val>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let (holds, fails) = self.fork(condition, probability);
        let mut results = Vec::new();
        let result = holds.and_then(|()| then(self));
        self.collect(&mut results, result);
        let result = self.merge(fails.into_iter().collect()).and_then(|()| otherwise(self));
        self.collect(&mut results, result);
        self.join(results)
    }

    /// Builds `fast`, and then `general` for the paths that it has declined.
    pub(super) fn with_fallback(
        &mut self,
        fast: impl FnOnce(&mut Self) -> Flow<Val>,
        general: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let outer = std::mem::take(&mut self.declined);
        let mut results = Vec::new();
        let result = fast(self);
        self.collect(&mut results, result);
        let declined = std::mem::replace(&mut self.declined, outer);
        let result = self.merge(declined).and_then(|()| general(self));
        self.collect(&mut results, result);
        self.join(results)
    }

    /// Leaves the current path to the nearest fallback. It must have changed nothing.
    pub(super) fn decline(&mut self) -> Ended {
        let path = self.take_path();
        self.declined.push(path);
        Ended
    }

    pub(super) fn or_decline<T>(&mut self, option: Option<T>) -> Flow<T> {
        option.ok_or_else(|| self.decline())
    }

    /// Goes on only if the condition holds. Otherwise declines if that has `happened` before, and exits if not.
    pub(super) fn require(&mut self, condition: Condition, reason: Reason, happened: bool) -> Flow<()> {
        self.require_at(self.site_position(), condition, reason, happened)
    }

    /// As [`Builder::require`], with another instruction to learn from a failure.
    pub(super) fn require_at(
        &mut self,
        site: (&'static Code, Pc),
        condition: Condition,
        reason: Reason,
        happened: bool,
    ) -> Flow<()> {
        if happened || self.decide(&condition) == Some(false) {
            let (holds, fails) = self.fork(condition, USUALLY);
            self.declined.extend(fails);
            return holds;
        }
        self.guard_at(site, condition, reason)
    }

    /// Requires an operand to be in the range that an intrinsic handles.
    pub(super) fn require_usual(&mut self, condition: Condition) -> Flow<()> {
        self.require(condition, Reason::Unusual, self.lessons().saw_unusual_operands())
    }

    pub(super) fn require_writable(&mut self, object: Val) -> Flow<()> {
        let shape = self.known_shape(object).filter(|shape| shape.kind() != Kind::Immediate);
        let shape = self.or_decline(shape)?;
        self.require(self.is_writable(object, shape), Reason::Frozen(shape), self.lessons().saw_frozen())
    }

    pub(super) fn guard(&mut self, condition: Condition, reason: Reason) -> Flow<()> {
        self.guard_at(self.site_position(), condition, reason)
    }

    fn guard_at(&mut self, site: (&'static Code, Pc), condition: Condition, reason: Reason) -> Flow<()> {
        match (self.decide(&condition), condition.test.check) {
            (Some(true), _) => return Ok(()),
            (Some(false), _) => return Err(self.leave(reason)),
            (None, Check::Is(Kinds::FLOAT)) if !condition.test.negated => {
                self.unbox_float(condition.args[0], reason);
            }
            (None, check) => {
                let op = Op::Guard(condition.test);
                // A shape can change, so an earlier guard proves nothing that the facts do not.
                if matches!(check, Check::Shape { .. }) || self.find_computed(op, &condition.args).is_none() {
                    let guard = self.emit_exiting(op, &condition.args, Type::NOTHING, reason);
                    self.graph[guard].exit = Some(self.exit_at(site, reason, condition.args[0]));
                    self.note_computed(guard);
                }
            }
        }
        self.learn(&condition);
        Ok(())
    }

    /// An exit that starts the current instruction again.
    pub(super) fn exit_at(&mut self, site: (&'static Code, Pc), reason: Reason, culprit: Val) -> ExitId {
        let state = self.state_before();
        let is_value = culprit != Val::DEAD && self.graph[culprit].ty.repr == crate::ir::Repr::Value;
        let culprit = if is_value && reason.has_culprit() { culprit } else { Val::DEAD };
        self.graph.add_exit(Exit { state, reason, site, culprit, via: None })
    }

    /// Ends the path by going back to the interpreter.
    pub(super) fn leave(&mut self, reason: Reason) -> Ended {
        let exit = self.exit_at(self.site_position(), reason, Val::DEAD);
        self.terminate(Terminator::Exit(exit))
    }

    /// Builds `arm` for each shape in `cases`, which are weighted. Other shapes exit, or decline if `open`.
    pub(super) fn dispatch(
        &mut self,
        value: Val,
        cases: &[(ShapeId, u32)],
        open: bool,
        reason: fn(ShapeId) -> Reason,
        mut arm: impl FnMut(&mut Self, ShapeId) -> Flow<Val>,
    ) -> Flow<Val> {
        if let Some(shape) = self.known_shape(value) {
            return arm(self, shape);
        }
        let kinds = self.kinds(value);
        let cases: Vec<_> = cases.iter().filter(|case| kinds.overlaps(Kinds::of_shape(case.0))).collect();
        let open = open || cases.is_empty() || self.lessons().distrusts_feedback();
        let total = cases.iter().map(|case| case.1 as f32 + 1.0).sum::<f32>();
        let mut remaining = if open { total / USUALLY } else { total };
        let mut results = Vec::new();
        for (at, &&(shape, weight)) in cases.iter().enumerate() {
            let (condition, weight) = (self.has_shape(value, shape), weight as f32 + 1.0);
            let (holds, rest) = match !open && at + 1 == cases.len() {
                true => (self.guard(condition, reason(cases[0].0)), None),
                false => self.fork(condition, (weight / remaining).min(0.999)),
            };
            remaining = (remaining - weight).max(1.0);
            let result = holds.and_then(|()| arm(self, shape));
            self.collect(&mut results, result);
            match rest {
                Some(rest) => self.path = rest,
                None => return self.join(results),
            }
        }
        self.decline();
        self.join(results)
    }

    pub(super) fn lessons(&self) -> Lessons {
        let (code, pc) = self.site_position();
        Lessons::at(code, pc)
    }
}
