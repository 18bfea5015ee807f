//! Numbers, ranges and the literals that need no instruction.

use monoruby_bytecode::{Helper, Literal, Op, Operand};
use ruby_prism::{ImaginaryNode, Integer, Node, RangeNode, RationalNode};

use super::operands::has_effects;
use super::{Compiler, Dest};

fn integer_literal(integer: &Integer) -> Literal {
    let (negative, digits) = integer.to_u32_digits();
    let magnitude = match *digits {
        [low] => Some(i128::from(low)),
        [low, high] => Some(i128::from(high) << 32 | i128::from(low)),
        _ => None,
    };
    let value = magnitude.and_then(|magnitude| i64::try_from(if negative { -magnitude } else { magnitude }).ok());
    value.map_or_else(|| Literal::BigInteger { negative, digits: digits.to_vec() }, Literal::Integer)
}

impl<'a> Compiler<'a> {
    /// The value of a node that is the same object on every evaluation.
    pub(super) fn literal_of(&mut self, node: &Node<'a>) -> Option<Literal> {
        match_node!(node {
            _ @ as_nil_node => Some(Literal::Nil),
            _ @ as_true_node => Some(Literal::True),
            _ @ as_false_node => Some(Literal::False),
            it @ as_integer_node => Some(integer_literal(&it.value())),
            it @ as_float_node => Some(Literal::Float(it.value())),
            _ @ as_symbol_node => self.symbol_name(node).map(Literal::Symbol),
            it @ as_string_node => {
                (it.is_frozen() && !self.options.literals.debug).then(|| self.text_of(node))?.map(|text| text.literal())
            },
            it @ as_source_line_node => Some(Literal::Integer(self.position_of(it.location().start()).line.into())),
        } else {
            None
        })
    }

    /// Runs `emit` until it has completed once, and reuses its value from then on.
    pub(super) fn once(&mut self, dest: Dest, emit: impl FnOnce(&mut Self, Dest)) {
        let (dst, once, end) = (self.register_for(dest), self.code.pc(), self.code.label());
        self.code.emit(Op::Once { dst, end: end.0 });
        emit(self, Dest::Into(dst));
        self.code.emit(Op::EndOnce { once, src: dst });
        self.code.bind(end);
        self.deliver(Operand::Reg(dst), dest);
    }

    pub(super) fn rational(&mut self, node: &RationalNode<'a>, dest: Dest) {
        let parts = [node.numerator(), node.denominator()].map(|part| self.code.literal(integer_literal(&part)));
        self.once(dest, |this, dest| this.helper(Helper::BuildRational, &parts, dest));
    }

    pub(super) fn imaginary(&mut self, node: &ImaginaryNode<'a>, dest: Dest) {
        self.once(dest, |this, dest| {
            let number = this.operand(&node.numeric());
            this.helper(Helper::BuildImaginary, &[number], dest);
        });
    }

    pub(super) fn range(&mut self, node: &RangeNode<'a>, dest: Dest) {
        let build = |this: &mut Self, dest| {
            let first = this.operand_or_nil(node.left());
            let first = this.protect(first, node.right().as_ref().is_some_and(has_effects));
            let last = this.operand_or_nil(node.right());
            let exclude_end = this.code.boolean(node.is_exclude_end());
            this.helper(Helper::BuildRange, &[first, last, exclude_end], dest);
        };
        let is_fixed = |end| matches!(end, None | Some(Node::IntegerNode { .. } | Node::NilNode { .. }));
        if is_fixed(node.left()) && is_fixed(node.right()) { self.once(dest, build) } else { build(self, dest) }
    }
}
