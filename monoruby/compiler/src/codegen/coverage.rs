//! Counting lines, branches and calls for the `coverage` library. The places in the source are those that CRuby reports.

use std::ops::Range;

use monoruby_bytecode::Helper;
use ruby_prism::{CallNode, ElseNode, Location, Node, StatementsNode};

use super::{Compiler, Dest};
use crate::{Fork, Part};

/// The counter of a fork's first arm, if its arms are counted.
#[derive(Clone, Copy)]
pub(super) struct Arms(Option<usize>);

/// A [`Part`] in offsets.
type Stretch = (&'static str, Range<u32>);

impl Arms {
    pub const UNCOUNTED: Arms = Arms(None);

    pub fn are_counted(self) -> bool {
        self.0.is_some()
    }
}

fn range(location: Location) -> Range<u32> {
    location.start()..location.end()
}

/// Where the statements are, or else what stands for them.
fn body_or(statements: Option<StatementsNode>, empty: Range<u32>) -> Range<u32> {
    statements.map_or(empty, |statements| range(statements.location()))
}

fn else_arm(clause: Option<ElseNode>, whole: &Node) -> Stretch {
    ("else", clause.map_or(range(whole.location()), |clause| body_or(clause.statements(), range(clause.location()))))
}

impl<'a> Compiler<'a> {
    fn take_counters(&mut self, count: usize) -> usize {
        let taken = &mut self.findings.probes.counters_taken;
        self.options.instrumentation.first_counter + std::mem::replace(taken, *taken + count)
    }

    fn count(&mut self, counter: usize) {
        let counter = self.code.integer(counter as i64);
        self.helper(Helper::CountProbe, &[counter], Dest::Discard);
    }

    pub(super) fn count_line(&mut self, line: i32) {
        if self.options.instrumentation.lines && line > 0 {
            let counter = self.take_counters(1);
            self.findings.probes.lines.push((line, counter));
            self.count(counter);
        }
    }

    /// Blocks count too, as `define_method` may make a method of any.
    pub(super) fn count_call(&mut self) {
        if self.options.instrumentation.methods {
            self.helper(Helper::CountCall, &[], Dest::Discard);
        }
    }

    pub(super) fn count_arm(&mut self, arms: Arms, index: usize) {
        arms.0.into_iter().for_each(|first| self.count(first + index));
    }

    fn add_fork(&mut self, whole: Stretch, arms: Vec<Stretch>) -> Arms {
        let first_counter = self.take_counters(arms.len());
        let part = |(kind, range): Stretch| Part {
            kind,
            start: self.position_of(range.start),
            end: self.position_of(range.end),
        };
        let fork = Fork { whole: part(whole), arms: arms.into_iter().map(part).collect(), first_counter };
        self.findings.probes.forks.push(fork);
        Arms(Some(first_counter))
    }

    /// The arms of an `if` or `unless` are for a true and then a false condition, and those of a `case` end with `else`.
    pub(super) fn fork(&mut self, node: &Node<'a>) -> Arms {
        if !self.options.instrumentation.branches {
            return Arms::UNCOUNTED;
        }
        let whole = || range(node.location());
        let (kind, arms) = match_node!(node {
            it @ as_if_node => {
                let after_condition = it.predicate().location().end();
                let otherwise = match it.subsequent() {
                    Some(chained @ Node::IfNode { .. }) => ("else", range(chained.location())),
                    clause => else_arm(clause.and_then(|clause| clause.as_else_node()), node),
                };
                ("if", vec![("then", body_or(it.statements(), after_condition..after_condition)), otherwise])
            },
            it @ as_unless_node => {
                ("unless", vec![else_arm(it.else_clause(), node), ("then", body_or(it.statements(), whole()))])
            },
            it @ as_case_node | as_case_match_node => {
                let arm = |clause: Node| match_node!(clause {
                    it @ as_when_node => Some(("when", body_or(it.statements(), range(clause.location())))),
                    it @ as_in_node => Some(("in", body_or(it.statements(), range(clause.location())))),
                } else {
                    None
                });
                ("case", it.conditions().iter().filter_map(arm).chain([else_arm(it.else_clause(), node)]).collect())
            },
            it @ as_while_node => ("while", vec![("body", body_or(it.statements(), whole()))]),
            it @ as_until_node => ("until", vec![("body", body_or(it.statements(), whole()))]),
        } else {
            return Arms::UNCOUNTED;
        });
        self.add_fork((kind, whole()), arms)
    }

    /// The arms of `&.` are for making the call and for skipping it.
    pub(super) fn safe_navigation_fork(&mut self, node: &CallNode<'a>) -> Arms {
        if !self.options.instrumentation.branches || !node.is_safe_navigation() {
            return Arms::UNCOUNTED;
        }
        let last = match node.arguments() {
            Some(arguments) => node.closing_loc().or(Some(arguments.location())),
            None => node.message_loc(),
        };
        let without_block = node.location().start()..last.unwrap_or(node.location()).end();
        self.add_fork(("&.", without_block.clone()), vec![("then", without_block.clone()), ("else", without_block)])
    }

    /// Runs `emit` for an arm of an `if`. One that a literal condition rules out is not reported as code that never ran.
    pub(super) fn as_arm(&mut self, is_dead: bool, emit: impl FnOnce(&mut Self)) {
        let (lines, forks) = (self.findings.probes.lines.len(), self.findings.probes.forks.len());
        emit(self);
        if is_dead {
            self.findings.probes.lines.truncate(lines);
            self.findings.probes.forks.truncate(forks);
        }
    }

    /// Runs `emit`, and gives the places of the forks that it found.
    pub(super) fn forks_of(&mut self, emit: impl FnOnce(&mut Self)) -> Range<usize> {
        let earlier = self.findings.probes.forks.len();
        emit(self);
        earlier..self.findings.probes.forks.len()
    }

    /// Lists these forks after all that were found since, for code that CRuby compiles in another order.
    pub(super) fn list_forks_last(&mut self, forks: Range<usize>) {
        self.findings.probes.forks[forks.start..].rotate_left(forks.len());
    }
}
