//! `defined?`. It evaluates only receivers and the scopes of constants, each once, and is nil if they raise.

use monoruby_bytecode::{Helper, Op, Operand, Test};
use ruby_prism::{CallNode, ConstantPathNode, Node};

use super::arguments::argument_nodes;
use super::assignment::assignment_of;
use super::operands::{SELF, wrapped};
use super::places::Place;
use super::{Compiler, Dest};
use crate::builder::Label;

/// The one expression that parentheses or a plain `begin` hold.
fn sole_content<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    let Some(begin) = node.as_begin_node() else { return wrapped(node) };
    let body =
        begin.statements().filter(|_| begin.rescue_clause().is_none() && begin.ensure_clause().is_none())?.body();
    body.first().filter(|_| body.len() == 1)
}

impl<'a> Compiler<'a> {
    pub(super) fn defined(&mut self, node: &Node<'a>, dest: Dest) {
        self.deliver_afterwards(dest, |this, dest| {
            let answer = |this: &mut Self| {
                let (undefined, end) = (this.code.label(), this.code.label());
                let description = this.describe(node, undefined);
                let description = this.code.ascii_string(description);
                this.deliver(description, dest);
                this.code.jump(end);
                this.code.bind(undefined);
                this.deliver_nil(dest);
                this.code.bind(end);
            };
            let may_evaluate = match_node!(node {
                it @ as_call_node => it.receiver().is_some() || it.arguments().is_some(),
                _ @ as_constant_path_node | as_array_node | as_hash_node => true,
            } else {
                sole_content(node).is_some()
            });
            if !may_evaluate {
                return answer(this);
            }
            let swallow = |this: &mut Self, caught| {
                this.deliver_nil(dest);
                this.finish_rescue(caught);
            };
            this.rescue(answer, |_| {}, swallow);
        });
    }

    /// Jumps to `undefined` unless `node` is defined, and returns what it is.
    fn describe(&mut self, node: &Node<'a>, undefined: Label) -> &'static str {
        let mut description = "expression";
        self.at(node.location().start(), |this| description = this.describe_node(node, undefined));
        description
    }

    fn describe_node(&mut self, node: &Node<'a>, undefined: Label) -> &'static str {
        if let Some(inner) = sole_content(node) {
            return self.describe(&inner, undefined);
        }
        let variable = |this: &mut Self, description| {
            let place = this.place(node);
            this.require_place(&place, undefined);
            description
        };
        let parts = |this: &mut Self, parts: Vec<Node<'a>>| {
            parts.iter().for_each(|part| _ = this.describe(part, undefined));
            "expression"
        };
        match_node!(node {
            _ @ as_nil_node => "nil",
            _ @ as_true_node => "true",
            _ @ as_false_node => "false",
            _ @ as_self_node => "self",
            it @ as_parentheses_node => if it.body().is_none() { "nil" } else { "expression" },
            it @ as_begin_node => {
                let is_empty = it.statements().is_none() && it.rescue_clause().is_none() && it.ensure_clause().is_none();
                if is_empty { "nil" } else { "expression" }
            },
            _ @ as_local_variable_read_node | as_it_local_variable_read_node => "local-variable",
            _ @ as_instance_variable_read_node => variable(self, "instance-variable"),
            _ @ as_global_variable_read_node => variable(self, "global-variable"),
            _ @ as_class_variable_read_node => variable(self, "class variable"),
            _ @ as_constant_read_node => variable(self, "constant"),
            it @ as_constant_path_node => {
                self.require_scoped_constant(&it, undefined);
                "constant"
            },
            _ @ as_back_reference_read_node | as_numbered_reference_read_node => {
                self.jump_on(Test::Nil, undefined, |this, dest| this.expression(node, dest));
                "global-variable"
            },
            it @ as_call_node => {
                if matches!(it.block(), Some(Node::BlockNode { .. })) {
                    return "expression";
                }
                self.require_method(&it, undefined);
                "method"
            },
            _ @ as_yield_node => {
                self.jump_on(Test::Falsy, undefined, |this, dest| this.produce(dest, |dst| Op::HasBlock { dst }));
                "yield"
            },
            _ @ as_super_node | as_forwarding_super_node => {
                self.require(Helper::HasSuper, &[SELF], undefined);
                "super"
            },
            it @ as_array_node | as_hash_node | as_keyword_hash_node => parts(self, it.elements().iter().collect()),
            it @ as_assoc_node => parts(self, vec![it.key(), it.value()]),
            it @ as_assoc_splat_node => parts(self, it.value().into_iter().collect()),
            it @ as_splat_node => parts(self, it.expression().into_iter().collect()),
            _ @ as_multi_write_node => "assignment",
        } else {
            if assignment_of(node).is_some() { "assignment" } else { "expression" }
        })
    }

    fn require(&mut self, helper: Helper, arguments: &[Operand], undefined: Label) {
        self.jump_on(Test::Falsy, undefined, |this, dest| this.helper(helper, arguments, dest));
    }

    fn require_place(&mut self, place: &Place<'a>, undefined: Label) {
        if let Some((helper, arguments)) = self.existence_test(place) {
            self.require(helper, &arguments, undefined);
        }
    }

    fn require_scoped_constant(&mut self, node: &ConstantPathNode<'a>, undefined: Label) -> Place<'a> {
        let scope = node.parent().map(|parent| self.value_if_defined(&parent, undefined));
        let place = Place::ScopedConstant(scope, node.name().map_or(b"", |name| name.as_slice()));
        self.require_place(&place, undefined);
        place
    }

    /// Returns the receiver.
    fn require_method(&mut self, node: &CallNode<'a>, undefined: Label) -> Operand {
        for argument in argument_nodes(node.arguments()) {
            self.describe(&argument, undefined);
        }
        let receiver = node.receiver().map_or(SELF, |receiver| self.value_if_defined(&receiver, undefined));
        let (name, private_allowed) = (self.code.symbol(node.name().as_slice()), node.receiver().is_none());
        let private_allowed = self.code.boolean(private_allowed);
        self.require(Helper::HasMethod, &[SELF, receiver, name, private_allowed], undefined);
        receiver
    }

    fn value_if_defined(&mut self, node: &Node<'a>, undefined: Label) -> Operand {
        let evaluate = |this: &mut Self, dest| {
            match_node!(node {
                call @ as_call_node => {
                    let receiver = this.require_method(&call, undefined);
                    this.call_on(receiver, &call, dest)
                },
                path @ as_constant_path_node => {
                    let constant = this.require_scoped_constant(&path, undefined);
                    this.load(&constant, dest)
                },
            } else {
                this.describe(node, undefined);
                this.expression(node, dest)
            })
        };
        Operand::Reg(self.compute(|this, dest| this.at(node.location().start(), |this| evaluate(this, dest))))
    }
}
