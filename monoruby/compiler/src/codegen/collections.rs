//! Array and Hash literals.

use monoruby_bytecode::{Argument, ArgumentKind, BlockArgument, Helper, Op, Operand, Reg};
use ruby_prism::{AssocSplatNode, Node, NodeList};

use super::operands::count_before_effects;
use super::{CHUNK, Compiler, Dest};

/// Whether a node is `**a, **b`, which adds nothing to an Array if the hashes are empty.
fn is_only_hash_splats(node: &Node) -> bool {
    let elements = node.as_keyword_hash_node().map(|hash| hash.elements());
    elements.is_some_and(|elements| elements.iter().all(|element| element.as_assoc_splat_node().is_some()))
}

impl<'a> Compiler<'a> {
    pub(super) fn array(&mut self, elements: &NodeList<'a>, dest: Dest) {
        let mut nodes: Vec<_> = elements.iter().collect();
        if dest == Dest::Discard && nodes.iter().all(|node| node.as_splat_node().is_none()) {
            return self.sequence(nodes.into_iter(), dest);
        }
        let hash_splats = nodes.pop_if(|last| is_only_hash_splats(last));
        let mut items = self.positional_arguments(&nodes, hash_splats.is_some());
        if let Some(hash) = hash_splats {
            items.push(Argument { kind: ArgumentKind::KeywordSplat, value: self.operand(&hash) });
        }
        self.build_array(items, dest);
    }

    pub(super) fn build_array(&mut self, items: Vec<Argument>, dest: Dest) {
        if items.iter().all(|item| item.kind == ArgumentKind::Positional) {
            self.produce(dest, |dst| Op::NewArray { dst, items: items.iter().map(|item| item.value).collect() });
        } else {
            let callee = self.primitive(Helper::BuildArray);
            self.emit_call(callee, items, BlockArgument::None, dest);
        }
    }

    pub(super) fn hash(&mut self, elements: &NodeList<'a>, dest: Dest) {
        let mut nodes = Vec::with_capacity(2 * elements.len());
        for element in elements {
            match element.as_assoc_node() {
                Some(pair) => nodes.extend([pair.key(), pair.value()]),
                None => nodes.push(element),
            }
        }
        let before_effects = count_before_effects(&nodes, false);
        let mut mark = self.code.mark();
        let mut hash = None;
        let mut pairs = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let splat = node.as_assoc_splat_node();
            let is_key = pairs.len() % 2 == 0;
            if splat.is_some() || (is_key && self.code.taken_since(mark) >= CHUNK) {
                self.code.release(mark);
                let so_far = self.add_pairs(hash, &std::mem::take(&mut pairs));
                (hash, mark) = (Some(so_far), self.code.mark());
                if let Some(splat) = splat {
                    let other = self.hash_splat_operand(&splat);
                    self.helper(Helper::MergeHash, &[Operand::Reg(so_far), other], Dest::Into(so_far));
                    self.code.release(mark);
                    continue;
                }
            }
            // A Hash would only freeze a copy of a String key.
            pairs.push(match node {
                Node::StringNode { .. } if is_key => self.string_operand(node),
                _ => self.operand_before(node, index < before_effects),
            });
        }
        if hash.is_none() {
            return self.helper(Helper::BuildHash, &pairs, dest);
        }
        let hash = self.add_pairs(hash, &pairs);
        self.deliver(Operand::Reg(hash), dest);
    }

    /// Adds keys and values to the Hash under construction, starting one if there is none.
    fn add_pairs(&mut self, hash: Option<Reg>, pairs: &[Operand]) -> Reg {
        let Some(hash) = hash else { return self.compute(|this, dest| this.helper(Helper::BuildHash, pairs, dest)) };
        if !pairs.is_empty() {
            self.helper(Helper::ExtendHash, &[&[Operand::Reg(hash)], pairs].concat(), Dest::Into(hash));
        }
        hash
    }

    pub(super) fn hash_splat_operand(&mut self, splat: &AssocSplatNode<'a>) -> Operand {
        match splat.value() {
            Some(value) => self.operand(&value),
            None => self.anonymous_parameter(b"**"),
        }
    }
}
