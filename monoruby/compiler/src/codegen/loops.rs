//! `while`, `until` and `for`.

use monoruby_bytecode::{BlockArgument, CallStyle, Callee, Operand, Test};
use ruby_prism::{ForNode, MultiTargetNode, Node, StatementsNode};

use super::jumps::{Context, Loop};
use super::{Compiler, Dest};

impl<'a> Compiler<'a> {
    /// Repeats `body` for as long as the truth of `condition` is `truth`.
    pub(super) fn repeat(
        &mut self,
        node: &Node<'a>,
        condition: &Node<'a>,
        truth: bool,
        body: Option<StatementsNode<'a>>,
        body_first: bool,
        dest: Dest,
    ) {
        let [next, redo, finished, exit] = std::array::from_fn(|_| self.code.label());
        let targets = Loop { next, redo, exit, dest };
        let arms = self.fork(node);
        let run_body = |this: &mut Self| {
            this.count_arm(arms, 0);
            this.statements(body, Dest::Discard);
        };
        let head = self.code.loop_head();
        if body_first {
            self.in_loop(targets, run_body);
            self.code.bind(next);
            let (test, test_again, again) = (self.code.loop_head(), self.code.label(), self.code.label());
            self.in_loop(Loop { next: test_again, ..targets }, |this| this.jump_if(condition, truth, again));
            // A `next` makes the condition a loop of its own, which has to end before the outer one does.
            let condition_loops = self.code.jumps_since(test, test_again);
            self.code.back_edge(test_again, test);
            self.code.back_edge(redo, head);
            self.code.alias(again, if condition_loops { redo } else { head });
        } else {
            let start = self.code.label();
            let of_condition = self.forks_of(|this| {
                this.in_loop(Loop { redo: start, ..targets }, |this| this.jump_if(condition, !truth, finished))
            });
            self.code.bind(start);
            let body_head = self.code.loop_head();
            self.in_loop(targets, run_body);
            self.list_forks_last(of_condition);
            self.code.back_edge(redo, body_head);
            self.code.bind(next);
            self.code.jump(head);
        }
        self.code.bind(finished);
        self.deliver_nil(dest);
        self.code.bind(exit);
    }

    fn in_loop(&mut self, targets: Loop, emit: impl FnOnce(&mut Self)) {
        self.scope.contexts.push(Context::Loop(targets));
        emit(self);
        self.scope.contexts.pop();
    }

    pub(super) fn for_loop(&mut self, node: &ForNode<'a>, dest: Dest) {
        let receiver = self.operand(&node.collection());
        let body =
            self.borrowing_block(
                node.statements().map(|body| body.as_node()),
                node.location().end(),
                |this| match node.index().as_multi_target_node() {
                    Some(targets) if targets.lefts().is_empty() && targets.rights().is_empty() => {
                        this.bind_lone_splat(&node.index());
                    }
                    Some(targets) => this.bind_loop_variables(&targets),
                    None => {
                        let element = this.declare_unnamed();
                        this.code.function.parameters.required = 1;
                        this.assign_to(&node.index(), Operand::Reg(element));
                    }
                },
            );
        let callee = Callee::Method { receiver, name: self.code.name(b"each"), style: CallStyle::Explicit };
        self.emit_call(callee, Vec::new(), BlockArgument::Literal(body), dest);
    }

    /// `for a, *b, c in` takes its values as `|a, *b, c|` does.
    fn bind_loop_variables(&mut self, node: &MultiTargetNode<'a>) {
        let rest = node.rest().filter(|rest| rest.as_splat_node().is_some());
        let parameters = &mut self.code.function.parameters;
        parameters.required = node.lefts().len() as u16;
        parameters.rest = rest.is_some();
        parameters.post = node.rights().len() as u16;
        parameters.trailing_comma = parameters.positional_count() == 1 && rest.is_none();
        let targets = node.lefts().iter().chain(rest).chain(&node.rights());
        for (target, parameter) in targets.map(|target| (target, self.declare_unnamed())).collect::<Vec<_>>() {
            self.assign_to(&target, Operand::Reg(parameter));
        }
    }

    /// `for *a in` spreads a lone Array, which `|*a|` would not.
    fn bind_lone_splat(&mut self, target: &Node<'a>) {
        let values = self.declare_unnamed();
        self.code.function.parameters.rest = true;
        let (list, one, several) = (Operand::Reg(values), self.code.integer(1), self.code.label());
        self.jump_on(Test::Falsy, several, |this, dest| {
            let length = this.query(list, b"length", &[]);
            this.send(length, b"==", CallStyle::Explicit, &[one], dest);
        });
        self.send(list, b"first", CallStyle::Explicit, &[], Dest::Into(values));
        self.code.bind(several);
        self.assign_to(target, list);
    }
}
