//! Conditions, which compile to jumps, and the expressions that choose between two paths.

use monoruby_bytecode::{CallStyle, Literal, Operand, Test};
use ruby_prism::{FlipFlopNode, Node, StatementsNode};

use super::coverage::Arms;
use super::operands::wrapped;
use super::{Compiler, Dest};
use crate::builder::Label;

fn test_for(truth: bool) -> Test {
    if truth { Test::Truthy } else { Test::Falsy }
}

impl<'a> Compiler<'a> {
    /// Jumps to `target` if the truth of `node` is `truth`, and otherwise goes on.
    pub(super) fn jump_if(&mut self, node: &Node<'a>, truth: bool, target: Label) {
        self.at(node.location().start(), |this| {
            if let Some(inner) = wrapped(node) {
                return this.as_statement(&inner, |this| this.jump_if(&inner, truth, target));
            }
            if let Some(literal) = this.literal_of(node) {
                if matches!(literal, Literal::Nil | Literal::False) != truth {
                    this.code.jump(target);
                }
                return;
            }
            match_node!(node {
                it @ as_and_node => this.jump_if_either(&it.left(), false, &it.right(), truth, target),
                it @ as_or_node => this.jump_if_either(&it.left(), true, &it.right(), truth, target),
                it @ as_flip_flop_node => this.jump_by_test(truth, target, |this, off| this.flip_flop(&it, off)),
                it @ as_match_predicate_node => {
                    this.jump_by_test(truth, target, |this, mismatch| this.match_predicate(&it, mismatch))
                },
            } else {
                let value = this.operand(node);
                let value = this.in_register(value);
                this.code.branch(test_for(truth), value, target);
            })
        });
    }

    /// Jumps if the value that `emit` delivers passes `test`.
    pub(super) fn jump_on(&mut self, test: Test, target: Label, emit: impl FnOnce(&mut Self, Dest)) {
        let mark = self.code.mark();
        let value = self.compute(emit);
        self.code.branch(test, value, target);
        self.code.release(mark);
    }

    /// `left || right` if a true `left` decides, and `left && right` if a false one does.
    fn jump_if_either(&mut self, left: &Node<'a>, deciding: bool, right: &Node<'a>, truth: bool, target: Label) {
        let end = self.code.label();
        self.jump_if(left, deciding, if deciding == truth { target } else { end });
        self.jump_if(right, truth, target);
        self.code.bind(end);
    }

    /// Adapts a test that can only jump when it fails.
    fn jump_by_test(&mut self, truth: bool, target: Label, test: impl FnOnce(&mut Self, Label)) {
        if !truth {
            return test(self, target);
        }
        let failed = self.code.label();
        test(self, failed);
        self.code.jump(target);
        self.code.bind(failed);
    }

    /// `if` when `truth` is true, and `unless` when it is false.
    pub(super) fn conditional(
        &mut self,
        node: &Node<'a>,
        condition: &Node<'a>,
        truth: bool,
        body: Option<StatementsNode<'a>>,
        otherwise: Option<Node<'a>>,
        dest: Dest,
    ) {
        let (skipped, end) = (self.code.label(), self.code.label());
        self.jump_if(condition, !truth, skipped);
        let runs_body = self.literal_of(condition).map(|it| matches!(it, Literal::Nil | Literal::False) != truth);
        let arms = if runs_body.is_some() { Arms::UNCOUNTED } else { self.fork(node) };
        self.count_arm(arms, usize::from(!truth));
        self.as_arm(runs_body == Some(false), |this| this.statements(body, dest));
        if otherwise.is_some() || dest != Dest::Discard || arms.are_counted() {
            self.code.jump(end);
        }
        self.code.bind(skipped);
        self.count_arm(arms, usize::from(truth));
        self.as_arm(runs_body == Some(true), |this| this.expression_or_nil(otherwise, dest));
        self.code.bind(end);
    }

    /// The value of `left || right` if `deciding` is true, and of `left && right` if it is false.
    pub(super) fn short_circuit(&mut self, left: &Node<'a>, deciding: bool, right: &Node<'a>, dest: Dest) {
        let (undecided, end) = (self.code.label(), self.code.label());
        if dest == Dest::Discard {
            self.jump_if(left, deciding, end);
        } else {
            let mark = self.code.mark();
            let value = self.operand(left);
            let value = self.in_register(value);
            self.code.branch(test_for(!deciding), value, undecided);
            self.deliver(Operand::Reg(value), dest);
            self.code.jump(end);
            self.code.release(mark);
        }
        self.code.bind(undecided);
        self.expression(right, dest);
        self.code.bind(end);
    }

    /// True or false, for a node that compiles only as a condition.
    pub(super) fn truth_value(&mut self, node: &Node<'a>, dest: Dest) {
        let (failed, end) = (self.code.label(), self.code.label());
        let [yes, no] = [true, false].map(|value| self.code.boolean(value));
        self.jump_if(node, false, failed);
        self.deliver(yes, dest);
        self.code.jump(end);
        self.code.bind(failed);
        self.deliver(no, dest);
        self.code.bind(end);
    }

    fn flip_flop(&mut self, node: &FlipFlopNode<'a>, off: Label) {
        let state = self.flip_flop_state(node.operator_loc().start());
        let switch = |this: &mut Self, value: bool| {
            let value = this.code.boolean(value);
            state.inspect(|state| this.store_variable(*state, value));
        };
        let (running, on) = (self.code.label(), self.code.label());
        if let Some(state) = state {
            self.jump_on(Test::Truthy, running, |this, dest| this.load_variable(state, dest));
        }
        self.flip_flop_bound(node.left(), off);
        switch(self, true);
        if node.is_exclude_end() {
            self.code.jump(on);
        }
        self.code.bind(running);
        self.flip_flop_bound(node.right(), on);
        switch(self, false);
        self.code.bind(on);
    }

    /// Jumps unless one end of a flip-flop holds. An integer stands for that line of input.
    fn flip_flop_bound(&mut self, bound: Option<Node<'a>>, unmet: Label) {
        match bound {
            Some(number @ Node::IntegerNode { .. }) => self.jump_on(Test::Falsy, unmet, |this, dest| {
                let (number, line) = (this.operand(&number), this.global_value(b"$."));
                this.send(number, b"==", CallStyle::Explicit, &[line], dest);
            }),
            Some(condition) => self.jump_if(&condition, false, unmet),
            None => self.code.jump(unmet),
        }
    }
}
