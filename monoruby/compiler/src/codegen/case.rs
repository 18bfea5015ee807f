//! `case` with `when`. All the tests come first, then the `else`, then the bodies.

use foldhash::HashSet;
use monoruby_bytecode::{BlockArgument, CallStyle, Helper, Literal, LiteralId, Op, Operand, Pc, Switch, Test};
use ruby_prism::{CaseNode, Node, WhenNode};

use super::arguments::positional;
use super::{Compiler, Dest};
use crate::builder::Label;

const FIXNUMS: std::ops::Range<i64> = -(1 << 62)..1 << 62;

impl<'a> Compiler<'a> {
    pub(super) fn case_when(&mut self, node: &CaseNode<'a>, dest: Dest) {
        let clauses = node.conditions().iter().filter_map(|clause| clause.as_when_node());
        let clauses: Vec<_> = clauses.map(|clause| (clause, self.code.label())).collect();
        let (otherwise, end) = (self.code.label(), self.code.label());
        let (arms, mark) = (self.fork(&node.as_node()), self.code.mark());
        let subject = node.predicate().map(|subject| {
            let subject = self.operand(&subject);
            if let Some(table) = self.switch_arms(&clauses) {
                let src = self.in_register(subject);
                self.code.emit(Op::Switch(Box::new(Switch { src, arms: table, otherwise: otherwise.0 })));
            }
            self.protect(subject, true)
        });
        for (clause, body) in &clauses {
            for pattern in &clause.conditions() {
                self.at(pattern.location().start(), |this| this.when_test(subject, &pattern, *body));
            }
        }
        self.code.release(mark);
        self.code.bind(otherwise);
        self.count_arm(arms, clauses.len());
        let of_else = self.forks_of(|this| this.statements(node.else_clause().and_then(|it| it.statements()), dest));
        for (index, (clause, body)) in clauses.into_iter().enumerate() {
            self.code.jump(end);
            self.code.bind(body);
            self.count_arm(arms, index);
            self.statements(clause.statements(), dest);
        }
        self.list_forks_last(of_else);
        self.code.bind(end);
    }

    /// A table of the patterns, if there are several and each matches by identity.
    fn switch_arms(&mut self, clauses: &[(WhenNode<'a>, Label)]) -> Option<Box<[(LiteralId, Pc)]>> {
        let mut arms = Vec::new();
        let mut seen = HashSet::default();
        for (clause, body) in clauses {
            for pattern in &clause.conditions() {
                let literal = self.literal_of(&pattern).filter(|literal| match literal {
                    Literal::Integer(value) => FIXNUMS.contains(value),
                    other => matches!(other, Literal::Nil | Literal::True | Literal::False | Literal::Symbol(_)),
                })?;
                let key = self.code.literal_id(literal);
                if seen.insert(key) {
                    arms.push((key, body.0));
                }
            }
        }
        (arms.len() >= 2).then(|| arms.into())
    }

    fn when_test(&mut self, subject: Option<Operand>, pattern: &Node<'a>, body: Label) {
        match (subject, pattern) {
            (_, Node::SplatNode { .. }) => self.jump_on(Test::Truthy, body, |this, dest| {
                let patterns = this.positional_arguments(std::slice::from_ref(pattern), false);
                let callee = this.primitive(if subject.is_some() { Helper::AnyMatches } else { Helper::AnyTruthy });
                let arguments = subject.map(positional).into_iter().chain(patterns).collect();
                this.emit_call(callee, arguments, BlockArgument::None, dest);
            }),
            (Some(subject), _) => self.jump_on(Test::Truthy, body, |this, dest| {
                let pattern = match pattern {
                    Node::StringNode { .. } => this.string_operand(pattern),
                    _ => this.operand(pattern),
                };
                this.send(pattern, b"===", CallStyle::Private, &[subject], dest);
            }),
            (None, _) => self.jump_if(pattern, true, body),
        }
    }
}
