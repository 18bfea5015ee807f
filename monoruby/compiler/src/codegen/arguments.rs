//! Argument lists. A call reads its operands and expands its splats only when it runs, so whatever a later argument
//! could change is copied first.

use foldhash::HashSet;
use monoruby_bytecode::{Argument, ArgumentKind, BlockArgument, Operand};
use ruby_prism::{ArgumentsNode, KeywordHashNode, Node};

use super::operands::{count_before_effects, has_effects};
use super::{CHUNK, Compiler};
use crate::builder::Mark;

pub(super) fn positional(value: Operand) -> Argument {
    Argument { kind: ArgumentKind::Positional, value }
}

pub(super) fn splat(value: Operand) -> Argument {
    Argument { kind: ArgumentKind::Splat, value }
}

pub(super) fn argument_nodes<'a>(arguments: Option<ArgumentsNode<'a>>) -> Vec<Node<'a>> {
    arguments.map(|arguments| arguments.arguments().iter().collect()).unwrap_or_default()
}

impl<'a> Compiler<'a> {
    pub(super) fn arguments_and_block(
        &mut self,
        nodes: &[Node<'a>],
        block: Option<&Node<'a>>,
    ) -> (Vec<Argument>, BlockArgument) {
        let arguments = self.arguments(nodes, block.is_some_and(has_effects));
        let block = match (block, nodes.last()) {
            (Some(block), _) => self.block_argument(block),
            (None, Some(Node::ForwardingArgumentsNode { .. })) => BlockArgument::Inherited,
            (None, _) => BlockArgument::None,
        };
        (arguments, block)
    }

    fn block_argument(&mut self, node: &Node<'a>) -> BlockArgument {
        if let Some(literal) = node.as_block_node() {
            return BlockArgument::Literal(self.block(&literal));
        }
        let Some(value) = node.as_block_argument_node().and_then(|argument| argument.expression()) else {
            return BlockArgument::Inherited;
        };
        match self.symbol_name(&value) {
            Some(name) => BlockArgument::Symbol(name),
            None => BlockArgument::Value(self.operand(&value)),
        }
    }

    pub(super) fn arguments(&mut self, nodes: &[Node<'a>], effects_follow: bool) -> Vec<Argument> {
        let Some((last, leading)) = nodes.split_last() else { return Vec::new() };
        match_node!(last {
            keywords @ as_keyword_hash_node => {
                let mut arguments = self.positional_arguments(leading, effects_follow || has_effects(last));
                self.keyword_arguments(&keywords, effects_follow, &mut arguments);
                arguments
            },
            _ @ as_forwarding_arguments_node => {
                let mut arguments = self.positional_arguments(leading, effects_follow);
                arguments.push(splat(self.anonymous_parameter(b"*")));
                arguments.push(Argument { kind: ArgumentKind::KeywordSplat, value: self.anonymous_parameter(b"**") });
                arguments
            },
        } else {
            self.positional_arguments(nodes, effects_follow)
        })
    }

    /// Values and splats. A long list is gathered into Arrays as it goes, so that it takes few registers.
    pub(super) fn positional_arguments(&mut self, nodes: &[Node<'a>], effects_follow: bool) -> Vec<Argument> {
        let before_effects = count_before_effects(nodes, effects_follow);
        let mut arguments = Vec::with_capacity(nodes.len());
        let start = self.code.mark();
        let (mut chunk_start, mut chunk_index) = (start, 0);
        for (index, node) in nodes.iter().enumerate() {
            if self.code.taken_since(chunk_start) >= CHUNK {
                if chunk_index >= CHUNK {
                    (chunk_start, chunk_index) = (start, 0);
                }
                let chunk = arguments.split_off(chunk_index);
                arguments.push(self.gather(chunk, chunk_start));
                (chunk_start, chunk_index) = (self.code.mark(), arguments.len());
            }
            arguments.push(self.positional_argument(node, index < before_effects));
        }
        arguments
    }

    fn positional_argument(&mut self, node: &Node<'a>, effects_follow: bool) -> Argument {
        let Some(node) = node.as_splat_node() else { return positional(self.operand_before(node, effects_follow)) };
        let mark = self.code.mark();
        let argument = splat(match node.expression() {
            Some(list) => self.operand(&list),
            None => self.anonymous_parameter(b"*"),
        });
        if effects_follow && node.expression().is_some() { self.gather(vec![argument], mark) } else { argument }
    }

    /// Trades arguments, and the temporaries that they took since `mark`, for the splat of a new Array.
    fn gather(&mut self, arguments: Vec<Argument>, mark: Mark) -> Argument {
        self.code.release(mark);
        splat(Operand::Reg(self.compute(|this, dest| this.build_array(arguments, dest))))
    }

    fn keyword_arguments(&mut self, node: &KeywordHashNode<'a>, effects_follow: bool, arguments: &mut Vec<Argument>) {
        let elements: Vec<_> = node.elements().iter().collect();
        let before_effects = count_before_effects(&elements, effects_follow);
        let Some(kinds) = self.keyword_kinds(&elements, before_effects) else {
            let value = self.operand(&node.as_node());
            return arguments.push(Argument { kind: ArgumentKind::KeywordSplat, value });
        };
        for (index, (element, kind)) in elements.iter().zip(kinds.iter().copied()).enumerate() {
            let value = match_node!(element {
                pair @ as_assoc_node => self.operand_before(&pair.value(), index < before_effects),
                splat @ as_assoc_splat_node => self.hash_splat_operand(&splat),
            } else {
                return self.fail("unexpected keyword argument");
            });
            // Of a repeated keyword, the last gives both the value and the place.
            if kind == ArgumentKind::KeywordSplat || !kinds[index + 1..].contains(&kind) {
                arguments.push(Argument { kind, value });
            }
        }
    }

    /// How to pass each element, or `None` if they have to be built into a Hash.
    fn keyword_kinds(&mut self, elements: &[Node<'a>], before_effects: usize) -> Option<Vec<ArgumentKind>> {
        if elements.len() > CHUNK {
            return None;
        }
        let mut names = HashSet::default();
        let has_splat = elements.iter().any(|element| element.as_assoc_node().is_none());
        let kind = |(index, element): (usize, &Node<'a>)| match element.as_assoc_node() {
            Some(pair) => self
                .symbol_name(&pair.key())
                .filter(|name| !has_splat || names.insert(*name))
                .map(ArgumentKind::Keyword),
            None => (index >= before_effects).then_some(ArgumentKind::KeywordSplat),
        };
        elements.iter().enumerate().map(kind).collect()
    }
}
