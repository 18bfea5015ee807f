//! Pattern matching. The code for a pattern goes on if it matches, and otherwise does what [`Mismatch`] says.

use monoruby_bytecode::{CallStyle, Helper, Op, Operand, Reg, Test};
use ruby_prism::{
    ArrayPatternNode, CaseMatchNode, FindPatternNode, HashPatternNode, MatchPredicateNode, MatchRequiredNode, Node,
};

use super::operands::wrapped;
use super::{Compiler, Dest};
use crate::builder::Label;

#[derive(Clone, Copy)]
enum Mismatch {
    Jump(Label),
    /// There is no other pattern to try, so the error can say why `whole` did not match.
    Raise {
        whole: Operand,
    },
}

#[derive(Clone, Copy)]
struct Subject {
    /// Never a local, which the pattern could assign.
    value: Operand,
    /// Keeps the result of `deconstruct` from one pattern to the next. Starts as nil.
    deconstructed: Option<Reg>,
}

impl From<Operand> for Subject {
    fn from(value: Operand) -> Self {
        Subject { value, deconstructed: None }
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn case_in(&mut self, node: &CaseMatchNode<'a>, dest: Dest) {
        let clauses: Vec<_> = node.conditions().iter().filter_map(|clause| clause.as_in_node()).collect();
        let arms = self.fork(&node.as_node());
        let value = self.operand_or_nil(node.predicate());
        let subject =
            self.subject(value, clauses.len() > 1 || clauses.iter().any(|it| has_alternatives(&it.pattern())));
        let end = self.code.label();
        // A lone pattern raises by itself, unless its failure has to be counted.
        let is_lone = clauses.len() == 1 && node.else_clause().is_none() && !arms.are_counted();
        for (index, clause) in clauses.iter().enumerate() {
            let next = self.code.label();
            let mismatch = if is_lone { Mismatch::Raise { whole: subject.value } } else { Mismatch::Jump(next) };
            self.pattern(&clause.pattern(), subject, mismatch);
            self.count_arm(arms, index);
            self.statements(clause.statements(), dest);
            self.code.jump(end);
            self.code.bind(next);
        }
        self.count_arm(arms, clauses.len());
        match node.else_clause() {
            Some(clause) => self.statements(clause.statements(), dest),
            None => self.helper(Helper::NoMatchingPattern, &[subject.value], dest),
        }
        self.code.bind(end);
    }

    /// `value => pattern`
    pub(super) fn match_required(&mut self, node: &MatchRequiredNode<'a>, dest: Dest) {
        let value = self.operand(&node.value());
        let subject = self.subject(value, has_alternatives(&node.pattern()));
        self.pattern(&node.pattern(), subject, Mismatch::Raise { whole: subject.value });
        self.deliver_nil(dest);
    }

    /// `value in pattern`
    pub(super) fn match_predicate(&mut self, node: &MatchPredicateNode<'a>, mismatch: Label) {
        let value = self.operand(&node.value());
        let subject = self.subject(value, has_alternatives(&node.pattern()));
        self.pattern(&node.pattern(), subject, Mismatch::Jump(mismatch));
    }

    fn subject(&mut self, value: Operand, meets_several_patterns: bool) -> Subject {
        let value = self.protect(value, true);
        let deconstructed = meets_several_patterns.then(|| self.compute(Self::deliver_nil));
        Subject { value, deconstructed }
    }

    fn pattern(&mut self, node: &Node<'a>, subject: Subject, mismatch: Mismatch) {
        self.at(node.location().start(), |this| {
            if let Some(inner) = wrapped(node) {
                return this.pattern(&inner, subject, mismatch);
            }
            match_node!(node {
                _ @ as_local_variable_target_node => this.assign_to(node, subject.value),
                it @ as_array_pattern_node => this.array_pattern(&it, subject, mismatch),
                it @ as_find_pattern_node => this.find_pattern(&it, subject, mismatch),
                it @ as_hash_pattern_node => this.hash_pattern(&it, subject.value, mismatch),
                it @ as_capture_pattern_node => {
                    this.pattern(&it.value(), subject, mismatch);
                    this.assign_to(&it.target().as_node(), subject.value)
                },
                it @ as_alternation_pattern_node => {
                    let (second, matched) = (this.code.label(), this.code.label());
                    this.pattern(&it.left(), subject, Mismatch::Jump(second));
                    this.code.jump(matched);
                    this.code.bind(second);
                    this.pattern(&it.right(), subject, mismatch);
                    this.code.bind(matched)
                },
                it @ as_if_node | as_unless_node => {
                    for pattern in it.statements().iter().flat_map(|statements| statements.body().iter()) {
                        this.as_statement(&pattern, |this| this.pattern(&pattern, subject, mismatch));
                    }
                    this.guard(&it.predicate(), node.as_if_node().is_some(), mismatch)
                },
                it @ as_pinned_variable_node => this.value_pattern(&it.variable(), subject.value, mismatch),
                it @ as_pinned_expression_node => this.value_pattern(&it.expression(), subject.value, mismatch),
            } else {
                this.value_pattern(node, subject.value, mismatch)
            })
        });
    }

    /// What to do on a mismatch. `reason` is a format for `details`.
    fn mismatch(&mut self, mismatch: Mismatch, reason: &str, details: &[Operand]) {
        match mismatch {
            Mismatch::Jump(label) => self.code.jump(label),
            Mismatch::Raise { whole } => {
                let arguments = [&[whole, self.code.ascii_string(reason)], details].concat();
                self.helper(Helper::NoMatchingPattern, &arguments, Dest::Discard);
            }
        }
    }

    /// Goes on only if `receiver.name(arguments)` is truthy.
    fn expect(&mut self, test: (Operand, &[u8], &[Operand]), mismatch: Mismatch, reason: &str, details: &[Operand]) {
        let ((receiver, name, arguments), holds) = (test, self.code.label());
        self.jump_on(Test::Truthy, holds, |this, dest| this.send(receiver, name, CallStyle::Private, arguments, dest));
        self.mismatch(mismatch, reason, details);
        self.code.bind(holds);
    }

    /// The result of a call that the language makes itself.
    pub(super) fn query(&mut self, receiver: Operand, name: &[u8], arguments: &[Operand]) -> Operand {
        Operand::Reg(self.compute(|this, dest| this.send(receiver, name, CallStyle::Explicit, arguments, dest)))
    }

    fn guard(&mut self, condition: &Node<'a>, truth: bool, mismatch: Mismatch) {
        let holds = self.code.label();
        self.jump_if(condition, truth, holds);
        self.mismatch(mismatch, "guard clause does not return true", &[]);
        self.code.bind(holds);
    }

    fn value_pattern(&mut self, node: &Node<'a>, value: Operand, mismatch: Mismatch) {
        let pattern = match node {
            Node::StringNode { .. } => self.string_operand(node),
            _ => self.operand(node),
        };
        self.expect((pattern, b"===", &[value]), mismatch, "%p === %p does not return true", &[pattern, value]);
    }

    /// Matches `pattern` against `container.name(arguments)`.
    fn element(&mut self, pattern: &Node<'a>, fetch: (Operand, &[u8], &[Operand]), mismatch: Mismatch) {
        let (container, name, arguments) = fetch;
        let fetch = |this: &mut Self, dest| this.send(container, name, CallStyle::Explicit, arguments, dest);
        let unwrapped = wrapped(pattern);
        match unwrapped.as_ref().unwrap_or(pattern) {
            variable @ Node::LocalVariableTargetNode { .. } => self.assign_result(variable, fetch),
            _ => self.at(self.code.offset, |this| {
                let element = Operand::Reg(this.compute(fetch));
                this.pattern(pattern, element.into(), mismatch);
            }),
        }
    }

    /// Binds `*name` to `array[start, count]`, with the bounds that `bounds` computes. A bare `*` needs neither.
    fn bind_slice(&mut self, splat: Option<Node<'a>>, array: Operand, bounds: impl FnOnce(&mut Self) -> [Operand; 2]) {
        if let Some(target) = splat.and_then(|splat| splat.as_splat_node()?.expression()) {
            self.assign_result(&target, |this, dest| {
                let bounds = bounds(this);
                this.send(array, b"[]", CallStyle::Explicit, &bounds, dest);
            });
        }
    }

    /// Deconstructs the subject and checks the length. Returns the Array and its length.
    fn deconstruct(&mut self, subject: Subject, count: Operand, or_more: bool, mismatch: Mismatch) -> [Operand; 2] {
        let (array, found) = (subject.deconstructed.unwrap_or_else(|| self.code.temporary()), self.code.label());
        if subject.deconstructed.is_some() {
            self.code.branch(Test::NotNil, array, found);
        }
        self.helper(Helper::Deconstruct, &[subject.value], Dest::Into(array));
        self.code.branch(Test::NotNil, array, found);
        self.mismatch(mismatch, "%p does not respond to #deconstruct", &[subject.value]);
        self.code.bind(found);
        let array = Operand::Reg(array);
        let length = self.query(array, b"length", &[]);
        let (comparison, reason) = match or_more {
            true => (b">=", "%p length mismatch (given %p, expected %p+)"),
            false => (b"==", "%p length mismatch (given %p, expected %p)"),
        };
        self.expect((length, comparison, &[count]), mismatch, reason, &[array, length, count]);
        [array, length]
    }

    fn array_pattern(&mut self, node: &ArrayPatternNode<'a>, subject: Subject, mismatch: Mismatch) {
        node.constant().inspect(|constant| self.value_pattern(constant, subject.value, mismatch));
        let (before, after) = (node.requireds().len() as i64, node.posts().len() as i64);
        let count = self.code.integer(before + after);
        let [array, length] = self.deconstruct(subject, count, node.rest().is_some(), mismatch);
        for (pattern, index) in node.requireds().iter().zip(0..) {
            let index = self.code.integer(index);
            self.element(&pattern, (array, b"[]", &[index]), mismatch);
        }
        self.bind_slice(node.rest(), array, |this| [this.code.integer(before), this.query(length, b"-", &[count])]);
        for (pattern, index) in node.posts().iter().zip(-after..) {
            let index = self.code.integer(index);
            self.element(&pattern, (array, b"[]", &[index]), mismatch);
        }
    }

    /// `[*, a, b, *]` tries each start in turn.
    fn find_pattern(&mut self, node: &FindPatternNode<'a>, subject: Subject, mismatch: Mismatch) {
        node.constant().inspect(|constant| self.value_pattern(constant, subject.value, mismatch));
        let [zero, one, count] = [0, 1, node.requireds().len() as i64].map(|value| self.code.integer(value));
        let [array, length] = self.deconstruct(subject, count, true, mismatch);
        let last_start = self.query(length, b"-", &[count]);
        let counter = self.copy_of(zero);
        let start = Operand::Reg(counter);
        let [advance, found] = std::array::from_fn(|_| self.code.label());
        let head = self.code.loop_head();
        self.expect((start, b"<=", &[last_start]), mismatch, "%p does not match to find pattern", &[array]);
        for (pattern, distance) in node.requireds().iter().zip(0..) {
            self.at(self.code.offset, |this| {
                let step = this.code.integer(distance);
                let index = if distance == 0 { start } else { this.query(start, b"+", &[step]) };
                this.element(&pattern, (array, b"[]", &[index]), Mismatch::Jump(advance));
            });
        }
        self.code.jump(found);
        self.code.bind(advance);
        self.send(start, b"+", CallStyle::Explicit, &[one], Dest::Into(counter));
        self.code.jump(head);
        self.code.bind(found);
        self.bind_slice(Some(node.left().as_node()), array, |_| [zero, start]);
        self.bind_slice(Some(node.right().as_node()), array, |this| [this.query(start, b"+", &[count]), length]);
    }

    fn hash_pattern(&mut self, node: &HashPatternNode<'a>, value: Operand, mismatch: Mismatch) {
        node.constant().inspect(|constant| self.value_pattern(constant, value, mismatch));
        let pairs = node.elements().iter().filter_map(|element| element.as_assoc_node());
        let (keys, patterns): (Vec<_>, Vec<_>) = pairs.map(|pair| (self.operand(&pair.key()), pair.value())).unzip();
        let rest_target = node.rest().and_then(|rest| rest.as_assoc_splat_node()?.value());
        let refuses_rest = matches!(node.rest(), Some(Node::NoKeywordsParameterNode { .. }));
        let needs_rest = rest_target.is_some() || refuses_rest;
        let mut hash = self.deconstruct_keys(value, if needs_rest { &[] } else { &keys }, mismatch);
        if needs_rest {
            hash = self.query(hash, b"dup", &[]);
        }
        for &key in &keys {
            let present = self.code.label();
            self.jump_on(Test::Truthy, present, |this, dest| {
                this.send(hash, b"key?", CallStyle::Explicit, &[key], dest)
            });
            match mismatch {
                Mismatch::Jump(label) => self.code.jump(label),
                Mismatch::Raise { whole } => {
                    self.helper(Helper::NoMatchingPatternKey, &[whole, hash, key], Dest::Discard)
                }
            }
            self.code.bind(present);
        }
        for (&key, pattern) in keys.iter().zip(&patterns) {
            self.element(pattern, (hash, if needs_rest { b"delete" } else { b"[]" }, &[key]), mismatch);
        }
        if let Some(target) = rest_target {
            self.assign_to(&target, hash);
        } else if refuses_rest {
            self.expect((hash, b"empty?", &[]), mismatch, "rest of %p is not empty", &[hash]);
        } else if keys.is_empty() && node.rest().is_none() {
            self.expect((hash, b"empty?", &[]), mismatch, "%p is not empty", &[hash]);
        }
    }

    /// Asks for `keys`, or for everything if there are none.
    fn deconstruct_keys(&mut self, value: Operand, keys: &[Operand], mismatch: Mismatch) -> Operand {
        let hash = self.compute(|this, dest| {
            let wanted = match keys {
                [] => this.code.nil(),
                _ => Operand::Reg(
                    this.compute(|this, dest| this.produce(dest, |dst| Op::NewArray { dst, items: keys.into() })),
                ),
            };
            this.helper(Helper::DeconstructKeys, &[value, wanted], dest);
        });
        let found = self.code.label();
        self.code.branch(Test::NotNil, hash, found);
        self.mismatch(mismatch, "%p does not respond to #deconstruct_keys", &[value]);
        self.code.bind(found);
        Operand::Reg(hash)
    }
}

/// Whether a pattern may offer its subject to more than one array pattern.
fn has_alternatives(pattern: &Node) -> bool {
    matches!(
        pattern,
        Node::AlternationPatternNode { .. }
            | Node::CapturePatternNode { .. }
            | Node::ParenthesesNode { .. }
            | Node::IfNode { .. }
            | Node::UnlessNode { .. }
    )
}
