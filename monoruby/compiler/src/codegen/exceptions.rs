//! `rescue` and `ensure`.

use monoruby_bytecode::{BlockArgument, Handler, HandlerAction, Helper, Op, Operand, Pc, Reg, Test};
use ruby_prism::{BeginNode, Node, RescueModifierNode, RescueNode};

use super::arguments::positional;
use super::jumps::Context;
use super::{Compiler, Dest};
use crate::builder::Label;

/// Code that a handler covers. A jump out of it leaves a gap, so it may take several entries in the table.
pub(super) struct Region<'a> {
    /// Where the current stretch began.
    pub start: Pc,
    action: HandlerAction,
    ensure_body: Option<Node<'a>>,
    /// Where `retry` goes, if these are `rescue` clauses.
    pub retry: Option<Label>,
}

impl<'a> Region<'a> {
    fn new(action: HandlerAction) -> Self {
        Region { start: 0, action, ensure_body: None, retry: None }
    }

    pub fn needs_clean_up(&self) -> bool {
        !matches!(self.action, HandlerAction::Rescue { .. })
    }
}

/// An exception that a `rescue` has caught.
#[derive(Clone, Copy)]
pub(super) struct Caught {
    exception: Reg,
    /// How many contexts are around the whole construct.
    depth: usize,
    end: Label,
}

impl<'a> Compiler<'a> {
    fn cover(&mut self, region: Region<'a>, emit: impl FnOnce(&mut Self)) {
        self.scope.contexts.push(Context::Region(Region { start: self.code.pc(), ..region }));
        emit(self);
        if let Some(Context::Region(region)) = self.scope.contexts.pop() {
            self.end_coverage(&region);
        }
    }

    pub(super) fn end_coverage(&mut self, region: &Region<'a>) {
        let (start, end) = (region.start, self.code.pc());
        if start < end {
            self.code.function.handlers.push(Handler { start, end, action: region.action });
        }
    }

    /// What leaving a region without unwinding has to do.
    pub(super) fn clean_up(&mut self, region: &Region<'a>) {
        if let HandlerAction::RestoreError { saved_error } = region.action {
            self.helper(Helper::RestoreError, &[Operand::Reg(saved_error)], Dest::Discard);
        }
        if let Some(body) = &region.ensure_body {
            self.ensure_body(body);
        }
    }

    /// Each copy of the body has its own line events.
    fn ensure_body(&mut self, body: &Node<'a>) {
        self.scope.last_line = None;
        self.expression(body, Dest::Discard);
    }

    /// The two registers that a handler writes. The code that it covers is free to use them.
    fn handler_registers(&mut self) -> [Reg; 2] {
        let mark = self.code.mark();
        let registers = [self.code.temporary(), self.code.temporary()];
        self.code.release(mark);
        registers
    }

    /// The code that a handler jumps to. If control reaches the end of `emit`, the unwinding goes on.
    fn handler_code(&mut self, target: Label, retry: Option<Label>, emit: impl FnOnce(&mut Self)) {
        let mark = self.code.mark();
        let [caught, saved_error] = [self.code.temporary(), self.code.temporary()];
        self.code.bind(target);
        self.cover(Region { retry, ..Region::new(HandlerAction::RestoreError { saved_error }) }, |this| {
            emit(this);
            this.code.emit(Op::Rethrow { src: caught });
        });
        self.code.release(mark);
    }

    pub(super) fn begin(&mut self, node: &BeginNode<'a>, dest: Dest) {
        let Some(ensure_body) = node.ensure_clause().and_then(|clause| clause.statements()) else {
            return self.begin_without_ensure(node, dest);
        };
        self.deliver_afterwards(dest, |this, dest| {
            let [caught, saved_error] = this.handler_registers();
            let (target, end) = (this.code.label(), this.code.label());
            let region = Region::new(HandlerAction::Ensure { target: target.0, caught, saved_error });
            let of_body = this.forks_of(|this| {
                this.cover(Region { ensure_body: Some(ensure_body.as_node()), ..region }, |this| {
                    this.at(this.code.offset, |this| this.begin_without_ensure(node, dest));
                })
            });
            this.ensure_body(&ensure_body.as_node());
            this.list_forks_last(of_body);
            this.code.jump(end);
            this.handler_code(target, None, |this| this.ensure_body(&ensure_body.as_node()));
            this.code.bind(end);
        });
    }

    fn begin_without_ensure(&mut self, node: &BeginNode<'a>, dest: Dest) {
        let Some(first_clause) = node.rescue_clause() else { return self.statements(node.statements(), dest) };
        let otherwise = node.else_clause();
        self.deliver_afterwards(dest, |this, dest| {
            this.rescue(
                |this| this.statements(node.statements(), if otherwise.is_some() { Dest::Discard } else { dest }),
                |this| otherwise.iter().for_each(|clause| this.statements(clause.statements(), dest)),
                |this, caught| {
                    for clause in std::iter::successors(Some(first_clause), RescueNode::subsequent) {
                        this.at(clause.location().start(), |this| this.rescue_clause(&clause, caught, dest));
                    }
                },
            );
        });
    }

    pub(super) fn rescue_modifier(&mut self, node: &RescueModifierNode<'a>, dest: Dest) {
        self.deliver_afterwards(dest, |this, dest| {
            let fallback = |this: &mut Self, caught| {
                let unmatched = this.code.label();
                this.match_exception(caught, Vec::new(), unmatched);
                this.expression(&node.rescue_expression(), dest);
                this.finish_rescue(caught);
                this.code.bind(unmatched);
            };
            this.rescue(|this| this.expression(&node.expression(), dest), |_| {}, fallback);
        });
    }

    /// Runs `body` and then `otherwise`. If `body` raises, runs `clauses`, which either reach
    /// [`Compiler::finish_rescue`] or let the exception go on.
    pub(super) fn rescue(
        &mut self,
        body: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
        clauses: impl FnOnce(&mut Self, Caught),
    ) {
        let [caught, saved_error] = self.handler_registers();
        let [target, retry, end] = std::array::from_fn(|_| self.code.label());
        let (head, mark) = (self.code.loop_head(), self.code.mark());
        let of_body = self.forks_of(|this| {
            this.cover(Region::new(HandlerAction::Rescue { target: target.0, caught, saved_error }), body);
            this.code.release(mark);
            otherwise(this);
        });
        self.code.jump(end);
        let caught = Caught { exception: caught, depth: self.scope.contexts.len(), end };
        self.handler_code(target, Some(retry), |this| clauses(this, caught));
        self.list_forks_last(of_body);
        self.code.back_edge(retry, head);
        self.code.bind(end);
    }

    pub(super) fn finish_rescue(&mut self, caught: Caught) {
        self.leave(caught.depth, |this| this.code.jump(caught.end));
    }

    fn rescue_clause(&mut self, clause: &RescueNode<'a>, caught: Caught, dest: Dest) {
        let unmatched = self.code.label();
        self.match_exception(caught, clause.exceptions().iter().collect(), unmatched);
        if let Some(target) = clause.reference() {
            self.assign_to(&target, Operand::Reg(caught.exception));
        }
        self.scope.last_line = None;
        self.statements(clause.statements(), dest);
        self.finish_rescue(caught);
        self.code.bind(unmatched);
    }

    /// Tries the classes one by one, so that those after the first match are not evaluated.
    fn match_exception(&mut self, caught: Caught, classes: Vec<Node<'a>>, unmatched: Label) {
        let matches = |this: &mut Self, class: &[Node<'a>], dest| {
            let mut arguments = vec![positional(Operand::Reg(caught.exception))];
            arguments.extend(this.positional_arguments(class, false));
            if class.is_empty() {
                arguments.push(positional(this.helper_value(Helper::StandardError, &[])));
            }
            let callee = this.primitive(Helper::RescueMatches);
            this.emit_call(callee, arguments, BlockArgument::None, dest);
        };
        let matched = self.code.label();
        let (leading, last) = classes.split_at(classes.len().saturating_sub(1));
        for class in leading.chunks(1) {
            self.jump_on(Test::Truthy, matched, |this, dest| matches(this, class, dest));
        }
        self.jump_on(Test::Falsy, unmatched, |this, dest| matches(this, last, dest));
        self.code.bind(matched);
    }
}
