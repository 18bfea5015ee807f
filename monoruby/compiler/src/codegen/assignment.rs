//! Assignment: plain, with an operator, conditional and multiple.

use monoruby_bytecode::{CallStyle, Expansion, Op, Operand, Reg, Test};
use ruby_prism::{MultiWriteNode, Node, NodeList};

use super::coverage::Arms;
use super::operands::{count_before_effects, has_effects};
use super::places::Place;
use super::{CHUNK, Compiler, Dest};

pub(super) enum Operator<'a> {
    /// `=`
    Plain,
    /// `+=` and the like.
    Binary(&'a [u8]),
    /// `||=`
    Or,
    /// `&&=`
    And,
}

/// The left side of a multiple assignment.
pub(super) struct Targets<'a> {
    before: Vec<Place<'a>>,
    rest: Option<Place<'a>>,
    after: Vec<Place<'a>>,
}

/// The operator and the right side of an assignment to one place.
pub(super) fn assignment_of<'a>(node: &Node<'a>) -> Option<(Operator<'a>, Node<'a>)> {
    Some(match_node!(node {
        it @ as_local_variable_write_node | as_instance_variable_write_node | as_global_variable_write_node
            | as_class_variable_write_node | as_constant_write_node | as_constant_path_write_node => {
            (Operator::Plain, it.value())
        },
        it @ as_local_variable_operator_write_node | as_instance_variable_operator_write_node
            | as_global_variable_operator_write_node | as_class_variable_operator_write_node
            | as_constant_operator_write_node | as_constant_path_operator_write_node | as_call_operator_write_node
            | as_index_operator_write_node => (Operator::Binary(it.binary_operator().as_slice()), it.value()),
        it @ as_local_variable_or_write_node | as_instance_variable_or_write_node | as_global_variable_or_write_node
            | as_class_variable_or_write_node | as_constant_or_write_node | as_constant_path_or_write_node
            | as_call_or_write_node | as_index_or_write_node => (Operator::Or, it.value()),
        it @ as_local_variable_and_write_node | as_instance_variable_and_write_node
            | as_global_variable_and_write_node | as_class_variable_and_write_node | as_constant_and_write_node
            | as_constant_path_and_write_node | as_call_and_write_node | as_index_and_write_node => {
            (Operator::And, it.value())
        },
    } else {
        return None;
    }))
}

impl<'a> Compiler<'a> {
    pub(super) fn assignment(&mut self, node: &Node<'a>, dest: Dest) {
        let Some((operator, value)) = assignment_of(node) else { return self.fail("cannot compile this expression") };
        let mut place = self.place(node);
        let safe_receiver = match &mut place {
            Place::Accessor(accessor) => accessor.unless_nil.take(),
            _ => None,
        };
        self.unless_nil(safe_receiver, Arms::UNCOUNTED, dest, |this| match operator {
            Operator::Plain => this.plain_assignment(&place, &value, dest),
            Operator::Binary(name) => this.operator_assignment(&place, name, &value, dest),
            Operator::Or => this.conditional_assignment(&place, Test::Truthy, &value, dest),
            Operator::And => this.conditional_assignment(&place, Test::Falsy, &value, dest),
        });
    }

    fn plain_assignment(&mut self, place: &Place<'a>, value: &Node<'a>, dest: Dest) {
        let value = match place.own_local() {
            Some(local) => {
                self.expression(value, Dest::Into(local));
                Operand::Reg(local)
            }
            None => self.operand_before(value, dest != Dest::Discard && place.store_runs_code()),
        };
        self.store(place, value);
        self.deliver(value, dest);
    }

    fn operator_assignment(&mut self, place: &Place<'a>, operator: &[u8], value: &Node<'a>, dest: Dest) {
        let result = self.store_result(place, |this, dest| {
            let old = place.own_local().unwrap_or_else(|| this.compute(|this, dest| this.load(place, dest)));
            let old = this.protect(Operand::Reg(old), has_effects(value));
            let value = this.operand(value);
            this.send(old, operator, CallStyle::Explicit, &[value], dest);
        });
        self.deliver(Operand::Reg(result), dest);
    }

    /// Assigns unless the old value passes `keep_if`.
    fn conditional_assignment(&mut self, place: &Place<'a>, keep_if: Test, value: &Node<'a>, dest: Dest) {
        let (assign, done) = (self.code.label(), self.code.label());
        let result = place.own_local().unwrap_or_else(|| self.code.temporary());
        // An instance variable that is not set reads as nil. The others would raise or warn.
        if keep_if == Test::Truthy
            && !matches!(place, Place::Ivar(_))
            && let Some((helper, arguments)) = self.existence_test(place)
        {
            self.jump_on(Test::Falsy, assign, |this, dest| this.helper(helper, &arguments, dest));
        }
        self.load(place, Dest::Into(result));
        self.code.branch(keep_if, result, done);
        self.code.bind(assign);
        self.expression(value, Dest::Into(result));
        self.store(place, Operand::Reg(result));
        self.code.bind(done);
        self.deliver(Operand::Reg(result), dest);
    }

    /// Stores the value that `emit` delivers, and returns the register that holds it.
    fn store_result(&mut self, place: &Place<'a>, emit: impl FnOnce(&mut Self, Dest)) -> Reg {
        if let Some(local) = place.own_local() {
            emit(self, Dest::Into(local));
            return local;
        }
        let result = self.compute(emit);
        self.store(place, Operand::Reg(result));
        result
    }

    /// Assigns the value that `emit` delivers to a target such as the variable of a pattern.
    pub(super) fn assign_result(&mut self, target: &Node<'a>, emit: impl FnOnce(&mut Self, Dest)) {
        self.at(target.location().start(), |this| {
            let place = this.place(target);
            this.store_result(&place, emit);
        });
    }

    /// Under `shareable_constant_value`. There are no Ractors, so `literal` does not check other values.
    pub(super) fn shareable_constant(&mut self, node: &ruby_prism::ShareableConstantNode<'a>, dest: Dest) {
        if node.is_experimental_copy() {
            return self.fail("shareable_constant_value: experimental_copy is not supported");
        }
        let write = node.write();
        let assigned = match_node!(write {
            it @ as_constant_write_node | as_constant_path_write_node => Some(it.value()),
        } else {
            None
        });
        let is_literal = matches!(
            assigned,
            Some(
                Node::ArrayNode { .. }
                    | Node::HashNode { .. }
                    | Node::StringNode { .. }
                    | Node::InterpolatedStringNode { .. }
            )
        );
        let value = self.operand(&write);
        if is_literal || node.is_experimental_everything() {
            self.helper(monoruby_bytecode::Helper::MakeShareable, &[value], Dest::Discard);
        }
        self.deliver(value, dest);
    }

    /// Assigns a value that evaluating the target cannot change.
    pub(super) fn assign_to(&mut self, target: &Node<'a>, value: Operand) {
        self.at(target.location().start(), |this| {
            let place = this.place(target);
            this.store(&place, value);
        });
    }

    pub(super) fn targets(
        &mut self,
        before: &NodeList<'a>,
        rest: Option<Node<'a>>,
        after: &NodeList<'a>,
    ) -> Targets<'a> {
        let before = before.iter().map(|target| self.place(&target)).collect();
        let rest = rest.map(|target| self.place(&target));
        let after: Vec<_> = after.iter().map(|target| self.place(&target)).collect();
        let rest = rest.filter(|rest| !(matches!(rest, Place::Nowhere) && after.is_empty()));
        Targets { before, rest, after }
    }

    pub(super) fn multiple_assignment(&mut self, node: &MultiWriteNode<'a>, dest: Dest) {
        let targets = self.targets(&node.lefts(), node.rest(), &node.rights());
        if dest == Dest::Discard
            && targets.rest.is_none()
            && let Some(values) = node.value().as_array_node().map(|array| array.elements())
            && values.len() <= CHUNK
            && !values.iter().any(|value| matches!(value, Node::SplatNode { .. } | Node::KeywordHashNode { .. }))
        {
            return self.assign_pairwise(&targets.before, &values.iter().collect::<Vec<_>>());
        }
        let value = self.operand_before(&node.value(), dest != Dest::Discard);
        self.expand(&targets, value);
        self.deliver(value, dest);
    }

    /// `a, b = b, a` needs no Array.
    fn assign_pairwise(&mut self, places: &[Place<'a>], nodes: &[Node<'a>]) {
        let before_effects = count_before_effects(nodes, false);
        let mut values = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            let value = self.operand(node);
            let may_change = |place: &Place| place.store_runs_code() || place.own_local() == value.reg();
            values.push(self.protect(value, index < before_effects || places.iter().take(index).any(may_change)));
        }
        for (index, place) in places.iter().enumerate() {
            let value = values.get(index).copied().unwrap_or_else(|| self.code.nil());
            self.store(place, value);
        }
    }

    /// Spreads `src` over the targets. Locals are written at once, up to the first target that is something else.
    pub(super) fn expand(&mut self, targets: &Targets<'a>, src: Operand) {
        let mut delayed = Vec::new();
        let mut register = |place| match Place::own_local(place) {
            Some(local) if delayed.is_empty() => local,
            _ => {
                let temporary = self.code.temporary();
                delayed.push((place, temporary));
                temporary
            }
        };
        let before = targets.before.iter().map(&mut register).collect();
        let rest = targets.rest.as_ref().map(&mut register);
        let after = targets.after.iter().map(&mut register).collect();
        self.code.emit(Op::ExpandArray(Box::new(Expansion { src, before, rest, after })));
        for (place, value) in delayed {
            self.store(place, Operand::Reg(value));
        }
    }
}
