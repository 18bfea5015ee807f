//! Range analysis: drops overflow checks that cannot fail, and guards that the ranges decide.
//!
//! Ranges are of machine words, tags included. One walk of the dominator tree narrows them by the branches and guards
//! on the way. Of a loop variable it assumes only that one which never decreases stays above where it started.

use super::Context;
use crate::ir::{BlockId, Check, Field, Graph, Op, Terminator, Test, Val};
use crate::machine::{BinaryOp, CheckedOp, Comparison};

#[derive(Clone, Copy, PartialEq)]
struct Range {
    low: i64,
    high: i64,
}

enum Change {
    Narrowed(Val, Range),
    Ordered,
}

struct Analysis<'a> {
    graph: &'a mut Graph,
    /// For a phi that has not been reached: the union of its inputs so far.
    ranges: Vec<Option<Range>>,
    /// Pairs of which the first is known to be less.
    ordered: Vec<(Val, Val)>,
    /// What to undo on leaving a subtree.
    changes: Vec<Change>,
}

impl Range {
    const ALL: Range = Range { low: i64::MIN, high: i64::MAX };

    /// `None` if a bound does not fit a word.
    fn spanning(bounds: impl IntoIterator<Item = i128> + Clone) -> Option<Range> {
        Some(Range {
            low: bounds.clone().into_iter().min()?.try_into().ok()?,
            high: bounds.into_iter().max()?.try_into().ok()?,
        })
    }

    fn combine(self, other: Range, operation: impl Fn(i128, i128) -> i128) -> Option<Range> {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        Range::spanning(corners.map(|(left, right)| operation(left.into(), right.into())))
    }

    fn union(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn is_natural(self) -> bool {
        self.low >= 0
    }

    /// `None` if the operation may wrap.
    fn apply(self, op: BinaryOp, other: Range) -> Option<Range> {
        let is_shift = other.low >= 0 && other.high < 64;
        match op {
            BinaryOp::Add => self.combine(other, |left, right| left + right),
            BinaryOp::Sub => self.combine(other, |left, right| left - right),
            BinaryOp::Mul => self.combine(other, |left, right| left * right),
            BinaryOp::MulHigh => self.combine(other, |left, right| (left * right) >> 64),
            BinaryOp::ShiftLeft if is_shift => self.combine(other, |left, right| left << right),
            BinaryOp::ShiftRightSigned if is_shift => self.combine(other, |left, right| left >> right),
            BinaryOp::Div if other.low > 0 => self.combine(other, |left, right| left / right),
            BinaryOp::And => [self, other]
                .into_iter()
                .filter(|it| it.is_natural())
                .map(|it| it.high)
                .min()
                .map(|high| Range { low: 0, high }),
            BinaryOp::Or | BinaryOp::Xor => {
                // Neither sets a bit above those that its operands use.
                let magnitude =
                    [self.low, self.high, other.low, other.high].map(|it| it ^ (it >> 63)).into_iter().max()?;
                let high = i64::MAX.checked_shr(magnitude.leading_zeros() - 1)?;
                Some(Range { low: if self.is_natural() && other.is_natural() { 0 } else { !high }, high })
            }
            _ => None,
        }
    }
}

fn unchecked(op: CheckedOp) -> BinaryOp {
    match op {
        CheckedOp::Add => BinaryOp::Add,
        CheckedOp::Sub => BinaryOp::Sub,
        CheckedOp::Mul => BinaryOp::Mul,
    }
}

/// The test as `left comparison right` with no "greater" in it, and the least difference between unequal operands.
fn normalize(test: Test, args: &[Val]) -> Option<(Comparison, Val, Val, i64)> {
    use Comparison::*;
    let (comparison, step) = match test.check {
        Check::Words(comparison) => (comparison, 1),
        Check::Fixnums(comparison) => (comparison, 2),
        _ => return None,
    };
    Some(match if test.negated { comparison.negated() } else { comparison } {
        comparison @ (Greater | GreaterOrEqual | Above | AboveOrEqual) => {
            (comparison.swapped(), args[1], args[0], step)
        }
        comparison => (comparison, args[0], args[1], step),
    })
}

pub fn run(graph: &mut Graph, _: &mut Context) {
    let mut children = vec![Vec::new(); graph.blocks.len()];
    graph.block_ids().skip(1).for_each(|block| children[graph[block].dominator.index()].push(block));
    let mut analysis =
        Analysis { ranges: vec![None; graph.nodes.len()], graph, ordered: Vec::new(), changes: Vec::new() };
    // Siblings are taken in order, so a merge comes after all its predecessors.
    let mut work = vec![(Graph::ENTRY, 0)];
    while let Some((block, changes_above)) = work.pop() {
        analysis.undo_to(changes_above);
        analysis.visit(block);
        work.extend(children[block.index()].iter().rev().map(|&child| (child, analysis.changes.len())));
    }
}

impl Analysis<'_> {
    fn range(&self, val: Val) -> Range {
        self.graph
            .bits(val)
            .map(|bits| Range { low: bits, high: bits })
            .or(self.ranges[val.index()])
            .unwrap_or(Range::ALL)
    }

    fn narrow(&mut self, val: Val, low: i64, high: i64) {
        let old = self.range(val);
        let new = Range { low: old.low.max(low), high: old.high.min(high) };
        if new != old && new.low <= new.high {
            self.changes.push(Change::Narrowed(val, old));
            self.ranges[val.index()] = Some(new);
        }
    }

    fn undo_to(&mut self, length: usize) {
        for change in self.changes.drain(length..).rev() {
            match change {
                Change::Narrowed(val, old) => self.ranges[val.index()] = Some(old),
                Change::Ordered => drop(self.ordered.pop()),
            }
        }
    }

    fn visit(&mut self, block: BlockId) {
        self.enter(block);
        let mut nodes = std::mem::take(&mut self.graph[block].nodes);
        nodes.retain(|&val| self.visit_node(val));
        self.graph[block].nodes = nodes;
        if let Terminator::Jump(target) = self.graph[block].terminator
            && target > block
            && let Some(edge) = self.graph[target].predecessors.iter().position(|&it| it == block)
        {
            for &phi in &self.graph[target].phis {
                let input = self.range(self.graph[phi].args[edge]);
                self.ranges[phi.index()] = Some(self.ranges[phi.index()].map_or(input, |so_far| so_far.union(input)));
            }
        }
    }

    /// Takes in what the way into the block shows.
    fn enter(&mut self, block: BlockId) {
        let predecessors = self.graph[block].predecessors.clone();
        if predecessors.iter().any(|&it| it >= block) {
            for &phi in &self.graph[block].phis {
                let grows = self.graph[phi].args[1..].iter().all(|&next| self.never_below(next, phi, 8));
                self.ranges[phi.index()] =
                    Some(Range { low: if grows { self.range(phi).low } else { i64::MIN }, high: i64::MAX });
            }
        } else if let [only] = predecessors[..] {
            match &self.graph[only].terminator {
                Terminator::Branch { test, args, if_true, .. } => {
                    self.learn(if *if_true == block { *test } else { !*test }, &args.clone())
                }
                Terminator::Switch { subject, cases, .. } => {
                    let keys = cases.iter().filter(|case| case.1 == block).map(|case| case.0.into());
                    if let Some(range) = Range::spanning(keys) {
                        self.narrow(*subject, range.low, range.high);
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether `val` is `start` plus checked, non-negative constants.
    fn never_below(&self, val: Val, start: Val, depth: u32) -> bool {
        let node = &self.graph[val];
        val == start
            || (depth > 0
                && match node.op {
                    Op::Checked(CheckedOp::Add) => {
                        self.graph.bits(node.args[1]).is_some_and(|step| step >= 0)
                            && self.never_below(node.args[0], start, depth - 1)
                    }
                    Op::Phi => {
                        node.args.len() <= 3 && node.args.iter().all(|&input| self.never_below(input, start, depth / 2))
                    }
                    _ => false,
                })
    }

    /// Says whether the node is still needed.
    fn visit_node(&mut self, val: Val) -> bool {
        let (op, args) = (self.graph[val].op, self.graph[val].args.clone());
        let range = match op {
            Op::Guard(test) if self.proves(test, &args) => return false,
            Op::Guard(test) => {
                self.learn(test, &args);
                None
            }
            Op::Binary(op) => self.range(args[0]).apply(op, self.range(args[1])),
            Op::Checked(op) => self.visit_checked(val, unchecked(op), self.range(args[0]), self.range(args[1])),
            Op::Tag => self.range(args[0]).combine(Range { low: 1, high: 1 }, |number, one| 2 * number + one),
            Op::Select(_) => Some(self.range(args[0]).union(self.range(args[1]))),
            Op::Load { field: Field::Length | Field::Capacity | Field::StringLength, .. } => {
                Some(Range { low: 0, high: 1 << 61 })
            }
            Op::Load { field: Field::Byte, .. } => Some(Range { low: 0, high: 255 }),
            _ => None,
        };
        self.ranges[val.index()] = range;
        true
    }

    fn visit_checked(&mut self, val: Val, op: BinaryOp, left: Range, right: Range) -> Option<Range> {
        if let Some(range) = left.apply(op, right) {
            (self.graph[val].op, self.graph[val].exit) = (Op::Binary(op), None);
            return Some(range);
        }
        // The check stays, and so a result that follows it has not wrapped.
        match op {
            BinaryOp::Add => {
                Some(Range { low: left.low.saturating_add(right.low), high: left.high.saturating_add(right.high) })
            }
            BinaryOp::Sub => {
                Some(Range { low: left.low.saturating_sub(right.high), high: left.high.saturating_sub(right.low) })
            }
            _ => (left.is_natural() && right.is_natural()).then_some(Range { low: 0, high: i64::MAX }),
        }
    }

    fn proves(&self, test: Test, args: &[Val]) -> bool {
        let Some((comparison, left, right, _)) = normalize(test, args) else { return false };
        let (one, other) = (self.range(left), self.range(right));
        let is_less = || one.high < other.low || self.ordered.iter().rev().take(16).any(|&pair| pair == (left, right));
        match comparison {
            Comparison::Less => is_less(),
            Comparison::LessOrEqual => one.high <= other.low,
            Comparison::Below => one.is_natural() && is_less(),
            Comparison::BelowOrEqual => one.is_natural() && one.high <= other.low,
            _ => false,
        }
    }

    fn learn(&mut self, test: Test, args: &[Val]) {
        let Some((comparison, left, right, step)) = normalize(test, args) else { return };
        let (one, other) = (self.range(left), self.range(right));
        let (gap, floor) = match comparison {
            Comparison::Less => (step, i64::MIN),
            Comparison::LessOrEqual => (0, i64::MIN),
            Comparison::Below if other.is_natural() => (step, 0),
            Comparison::BelowOrEqual if other.is_natural() => (0, 0),
            Comparison::Equal => {
                self.narrow(left, other.low, other.high);
                return self.narrow(right, one.low, one.high);
            }
            _ => return,
        };
        self.narrow(left, floor, other.high.saturating_sub(gap));
        self.narrow(right, one.low.max(floor).saturating_add(gap), i64::MAX);
        if gap > 0 {
            self.ordered.push((left, right));
            self.changes.push(Change::Ordered);
        }
    }
}
