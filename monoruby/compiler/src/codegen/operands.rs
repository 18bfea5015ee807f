//! Getting values into operands, and out to their destinations.

use monoruby_bytecode::{Op, Operand, Reg};
use ruby_prism::Node;

use super::{Compiler, Dest};

pub(super) const SELF: Operand = Operand::Reg(Reg::SELF);

/// The only statement between a pair of parentheses, or the value that `{name:}` stands for.
pub(super) fn wrapped<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    if let Some(implicit) = node.as_implicit_node() {
        return Some(implicit.value());
    }
    let body = node.as_parentheses_node()?.body()?;
    match body.as_statements_node() {
        Some(statements) => statements.body().first().filter(|_| statements.body().len() == 1),
        None => Some(body),
    }
}

/// Whether evaluating `node` might run Ruby code or assign a variable. Any call can change the caller's locals,
/// through a block or a binding.
pub(super) fn has_effects(node: &Node) -> bool {
    !is_inert(node, 4)
}

/// Looks only `depth` levels down, which keeps the walk linear.
fn is_inert(node: &Node, depth: u8) -> bool {
    let inert = |node: Node| depth > 0 && is_inert(&node, depth - 1);
    match_node!(node {
        _ @ as_local_variable_read_node | as_it_local_variable_read_node | as_instance_variable_read_node
            | as_self_node | as_nil_node | as_true_node | as_false_node | as_integer_node | as_float_node
            | as_symbol_node | as_string_node | as_lambda_node | as_block_node | as_forwarding_arguments_node => true,
        it @ as_array_node => !it.is_contains_splat() && it.elements().iter().all(inert),
        // Splats and `&` are converted by the call itself, once it has read its operands.
        it @ as_splat_node | as_block_argument_node => it.expression().is_none_or(inert),
        it @ as_assoc_splat_node => it.value().is_none_or(inert),
        it @ as_keyword_hash_node => it.elements().iter().all(inert),
        it @ as_assoc_node => it.key().as_symbol_node().is_some() && inert(it.value()),
    } else {
        wrapped(node).is_some_and(inert)
    })
}

/// How many of the nodes have one with effects after them.
pub(super) fn count_before_effects(nodes: &[Node], effects_follow: bool) -> usize {
    if effects_follow { nodes.len() } else { nodes.iter().rposition(has_effects).unwrap_or(0) }
}

impl<'a> Compiler<'a> {
    /// The operand for a node that takes no instruction to evaluate.
    pub(super) fn ready_operand(&mut self, node: &Node<'a>) -> Option<Operand> {
        match node {
            Node::SelfNode { .. } => Some(SELF),
            Node::LocalVariableReadNode { .. } | Node::ItLocalVariableReadNode { .. } => {
                self.variable_of(node)?.own().map(Operand::Reg)
            }
            _ => self.literal_of(node).map(|literal| self.code.literal(literal)),
        }
    }

    /// Evaluates `node`, into a new temporary unless its value is at hand.
    pub(super) fn operand(&mut self, node: &Node<'a>) -> Operand {
        if let Some(ready) = self.ready_operand(node) {
            return ready;
        }
        if let Some(inner) = wrapped(node).filter(|_| self.may_descend()) {
            return match node {
                Node::ParenthesesNode { .. } => self.as_statement(&inner, |this| this.operand(&inner)),
                _ => self.operand(&inner),
            };
        }
        if let Some(assigned) = self.variable_of(node).and_then(|variable| variable.own()) {
            self.expression(node, Dest::Discard);
            return Operand::Reg(assigned);
        }
        Operand::Reg(self.compute(|this, dest| this.expression(node, dest)))
    }

    /// An operand that keeps its value if `effects_follow` before it is used.
    pub(super) fn operand_before(&mut self, node: &Node<'a>, effects_follow: bool) -> Operand {
        let operand = self.operand(node);
        self.protect(operand, effects_follow)
    }

    pub(super) fn operand_or_nil(&mut self, node: Option<Node<'a>>) -> Operand {
        match node {
            Some(node) => self.operand(&node),
            None => self.code.nil(),
        }
    }

    /// Copies a local to a temporary if `effects_follow`.
    pub(super) fn protect(&mut self, operand: Operand, effects_follow: bool) -> Operand {
        match operand {
            Operand::Reg(reg) if effects_follow && self.code.is_local(reg) => Operand::Reg(self.copy_of(operand)),
            _ => operand,
        }
    }

    pub(super) fn in_register(&mut self, operand: Operand) -> Reg {
        operand.reg().unwrap_or_else(|| self.copy_of(operand))
    }

    pub(super) fn copy_of(&mut self, src: Operand) -> Reg {
        let dst = self.code.temporary();
        self.code.copy(dst, src);
        dst
    }

    /// Takes one temporary, for the value that `emit` delivers. It may use that temporary on the way.
    pub(super) fn compute(&mut self, emit: impl FnOnce(&mut Self, Dest)) -> Reg {
        let mark = self.code.mark();
        let result = self.code.spare();
        emit(self, Dest::Into(result));
        self.code.release(mark);
        self.code.temporary()
    }

    /// The register that the last instruction of an expression writes.
    pub(super) fn register_for(&mut self, dest: Dest) -> Reg {
        match dest {
            Dest::Into(reg) => reg,
            Dest::Discard | Dest::Return => self.code.spare(),
        }
    }

    /// Ends an expression with an instruction that writes its value.
    pub(super) fn produce(&mut self, dest: Dest, op: impl FnOnce(Reg) -> Op) {
        let dst = self.register_for(dest);
        self.code.emit(op(dst));
        self.deliver(Operand::Reg(dst), dest);
    }

    pub(super) fn deliver(&mut self, src: Operand, dest: Dest) {
        match dest {
            Dest::Discard => {}
            Dest::Into(dst) => self.code.copy(dst, src),
            Dest::Return => self.code.emit(Op::Return { src }),
        }
    }

    pub(super) fn deliver_nil(&mut self, dest: Dest) {
        if dest != Dest::Discard {
            let nil = self.code.nil();
            self.deliver(nil, dest);
        }
    }

    /// For a construct that has work left once its value is known: holds the value in a temporary until the end.
    pub(super) fn deliver_afterwards(&mut self, dest: Dest, emit: impl FnOnce(&mut Self, Dest)) {
        if dest == Dest::Discard {
            return emit(self, dest);
        }
        let result = self.code.temporary();
        emit(self, Dest::Into(result));
        self.deliver(Operand::Reg(result), dest);
    }
}
