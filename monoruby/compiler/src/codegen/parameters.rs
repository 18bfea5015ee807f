//! Parameter lists, and the prologue that fetches the block, fills in defaults and destructures.

use monoruby_bytecode::{Gather, Keyword, KeywordRest, Op, Operand, Reg, Test};
use ruby_prism::{ConstantId, ConstantList, Node, NodeList, ParametersNode};

use super::variables::IT;
use super::{Compiler, Dest};

/// The work that parameters leave for the start of the function.
#[derive(Default)]
struct Prologue<'a> {
    block: Option<Reg>,
    defaults: Vec<(Reg, Node<'a>)>,
    patterns: Vec<(Reg, Node<'a>)>,
}

impl<'a> Compiler<'a> {
    pub(super) fn block_parameters(&mut self, node: Option<Node<'a>>, locals: &ConstantList<'a>) {
        let node = node.as_ref();
        if let Some(numbered) = node.and_then(Node::as_numbered_parameters_node) {
            for number in 1..=numbered.maximum() {
                self.code.declare(&[b'_', b'0' + number]);
            }
            self.code.function.parameters.required = numbered.maximum().into();
        } else if node.and_then(Node::as_it_parameters_node).is_some() {
            self.code.declare(IT);
            self.code.function.parameters.required = 1;
        }
        self.parameters(node.and_then(Node::as_block_parameters_node).and_then(|list| list.parameters()), locals);
        let parameters = &self.code.function.parameters;
        if self.options.builtin && parameters.required == 1 && parameters.bound_count() == 1 {
            self.code.function.parameters.gather = match locals.iter().next().map(|name| name.as_slice()) {
                Some(b"packed") => Some(Gather::Packed),
                Some(b"yielded") => Some(Gather::Marked),
                _ => None,
            };
        }
    }

    /// Declares the parameters and then the other locals, and emits the prologue.
    pub(super) fn parameters(&mut self, node: Option<ParametersNode<'a>>, locals: &ConstantList<'a>) {
        let mut prologue = Prologue::default();
        if let Some(node) = node {
            self.declare_positional(&node, &mut prologue);
            self.declare_keywords_and_block(&node, &mut prologue);
        }
        self.declare_locals(locals);
        if let Some(dst) = prologue.block {
            self.code.emit(Op::GetBlock { dst });
        }
        for (parameter, default) in prologue.defaults {
            let given = self.code.label();
            self.code.branch(Test::Given, parameter, given);
            if self.literal_of(&default).is_none() {
                // The default can read its own parameter.
                self.deliver_nil(Dest::Into(parameter));
            }
            self.expression(&default, Dest::Into(parameter));
            self.code.bind(given);
        }
        for (parameter, pattern) in prologue.patterns {
            self.assign_to(&pattern, Operand::Reg(parameter));
        }
    }

    /// Names that start with `_` may repeat. Only the first can be read; the others become `%_`.
    fn declare_parameter(&mut self, name: &[u8]) -> Reg {
        match self.code.local(name) {
            Some(_) => self.code.declare(&[b"%", name].concat()),
            None => self.code.declare(name),
        }
    }

    fn declare_named_or(&mut self, name: Option<ConstantId<'a>>, anonymous: &[u8]) -> Reg {
        self.declare_parameter(name.map_or(anonymous, |name| name.as_slice()))
    }

    /// Declares a parameter that the source has no name for.
    pub(super) fn declare_unnamed(&mut self) -> Reg {
        self.code.declare(format!("%{}", self.code.function.locals.len() + 1).as_bytes())
    }

    fn declare_required(&mut self, nodes: &NodeList<'a>, prologue: &mut Prologue<'a>) -> u16 {
        for node in nodes {
            match node.as_required_parameter_node() {
                Some(parameter) => _ = self.declare_parameter(parameter.name().as_slice()),
                None => prologue.patterns.push((self.declare_unnamed(), node)),
            }
        }
        nodes.len() as u16
    }

    fn declare_positional(&mut self, node: &ParametersNode<'a>, prologue: &mut Prologue<'a>) {
        let required = self.declare_required(&node.requireds(), prologue);
        for optional in node.optionals().iter().filter_map(|node| node.as_optional_parameter_node()) {
            prologue.defaults.push((self.declare_parameter(optional.name().as_slice()), optional.value()));
        }
        let rest = node.rest().and_then(|rest| rest.as_rest_parameter_node());
        let has_rest = rest.is_some() || forwards_all(node);
        if has_rest {
            self.declare_named_or(rest.and_then(|rest| rest.name()), b"*");
        }
        let post = self.declare_required(&node.posts(), prologue);
        let parameters = &mut self.code.function.parameters;
        parameters.required = required;
        parameters.optional = node.optionals().len() as u16;
        parameters.rest = has_rest;
        parameters.post = post;
        parameters.trailing_comma = matches!(node.rest(), Some(Node::ImplicitRestNode { .. }));
    }

    fn declare_keywords_and_block(&mut self, node: &ParametersNode<'a>, prologue: &mut Prologue<'a>) {
        for keyword in &node.keywords() {
            let (name, default) = match_node!(keyword {
                it @ as_required_keyword_parameter_node => (it.name().as_slice(), None),
                it @ as_optional_keyword_parameter_node => (it.name().as_slice(), Some(it.value())),
            } else {
                return self.fail("unexpected keyword parameter");
            });
            let (reg, name) = (self.declare_parameter(name), self.code.name(name));
            self.code.function.parameters.keywords.push(Keyword { name, required: default.is_none() });
            prologue.defaults.extend(default.map(|default| (reg, default)));
        }
        self.code.function.parameters.keyword_rest = match node.keyword_rest() {
            None => KeywordRest::Absent,
            Some(Node::NoKeywordsParameterNode { .. }) => KeywordRest::Refused,
            Some(rest) => {
                self.declare_named_or(rest.as_keyword_rest_parameter_node().and_then(|rest| rest.name()), b"**");
                KeywordRest::Present
            }
        };
        if node.block().is_some() || forwards_all(node) {
            let name = node.block().and_then(|block| block.as_block_parameter_node()?.name());
            // An anonymous block can only be passed on, which needs no Proc.
            let is_named = name.is_some();
            let reg = self.declare_named_or(name, b"&");
            self.code.function.parameters.block = Some(reg);
            prologue.block = is_named.then_some(reg);
        }
        if forwards_all(node) {
            self.code.declare(b"...");
        }
    }
}

fn forwards_all(node: &ParametersNode) -> bool {
    matches!(node.keyword_rest(), Some(Node::ForwardingParameterNode { .. }))
}
