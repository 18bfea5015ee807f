//! Method calls, `super`, `yield` and calls to helpers.

use monoruby_bytecode::{
    Argument, ArgumentKind, BlockArgument, Call, CallStyle, Callee, FunctionKind, Helper, KeywordRest, Op, Operand,
    Reg, Test,
};
use ruby_prism::{CallNode, ForwardingSuperNode, Node, SuperNode, YieldNode};

use super::arguments::{argument_nodes, positional};
use super::coverage::Arms;
use super::operands::{SELF, has_effects};
use super::variables::Variable;
use super::{Compiler, Dest};

pub(super) fn style_for(receiver: Option<&Node>) -> CallStyle {
    match receiver {
        None | Some(Node::SelfNode { .. }) => CallStyle::Private,
        Some(_) => CallStyle::Explicit,
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn emit_call(&mut self, callee: Callee, args: Vec<Argument>, block: BlockArgument, dest: Dest) {
        self.produce(dest, |dst| Op::Call(Box::new(Call { dst, callee, args: args.into(), block })));
    }

    fn call_positional(&mut self, callee: Callee, arguments: &[Operand], dest: Dest) {
        self.emit_call(callee, arguments.iter().copied().map(positional).collect(), BlockArgument::None, dest);
    }

    pub(super) fn helper(&mut self, helper: Helper, arguments: &[Operand], dest: Dest) {
        let callee = self.primitive(helper);
        self.call_positional(callee, arguments, dest);
    }

    pub(super) fn helper_value(&mut self, helper: Helper, arguments: &[Operand]) -> Operand {
        Operand::Reg(self.compute(|this, dest| this.helper(helper, arguments, dest)))
    }

    pub(super) fn send(&mut self, receiver: Operand, name: &[u8], style: CallStyle, arguments: &[Operand], dest: Dest) {
        let name = self.code.name(name);
        self.call_positional(Callee::Method { receiver, name, style }, arguments, dest);
    }

    pub(super) fn call(&mut self, node: &CallNode<'a>, dest: Dest) {
        let receiver = node.receiver();
        let is_bare = node.arguments().is_none() && node.block().is_none();
        match (&receiver, node.name().as_slice()) {
            (Some(text @ Node::StringNode { .. }), b"freeze") if is_bare => {
                let frozen = self.string_operand(text);
                if self.options.builtin {
                    self.deliver(frozen, dest);
                } else {
                    self.helper(Helper::FreezeLiteral, &[frozen], dest);
                }
            }
            (None, b"block_given?") if self.options.builtin && is_bare => {
                self.produce(dest, |dst| Op::HasBlock { dst });
            }
            (Some(module), name) if self.options.builtin && module.location().as_slice() == b"Primitive" => {
                let callee = Callee::Primitive(self.code.name(name));
                self.finish_call(callee, node, &argument_nodes(node.arguments()), dest);
            }
            _ => {
                let receiver = receiver.map_or(SELF, |receiver| self.operand(&receiver));
                self.call_on(receiver, node, dest);
            }
        }
    }

    /// The rest of a call whose receiver has been evaluated.
    pub(super) fn call_on(&mut self, receiver: Operand, node: &CallNode<'a>, dest: Dest) {
        let arguments = argument_nodes(node.arguments());
        let receiver = self.protect(receiver, arguments.iter().chain(&node.block()).any(has_effects));
        let style = if node.is_variable_call() { CallStyle::Variable } else { style_for(node.receiver().as_ref()) };
        let callee = Callee::Method { receiver, name: self.code.name(node.name().as_slice()), style };
        let arms = self.safe_navigation_fork(node);
        self.unless_nil(node.is_safe_navigation().then_some(receiver), arms, dest, |this| {
            this.finish_call(callee, node, &arguments, dest);
        });
    }

    fn finish_call(&mut self, callee: Callee, node: &CallNode<'a>, arguments: &[Node<'a>], dest: Dest) {
        let (arguments, block) = self.arguments_and_block(arguments, node.block().as_ref());
        self.code.offset = node.message_loc().or(node.opening_loc()).unwrap_or(node.location()).start();
        match arguments.last() {
            // The value of an assignment is its right side, whatever the writer returns.
            Some(assigned) if node.is_attribute_write() && dest != Dest::Discard => {
                let value = self.protect(assigned.value, true);
                self.emit_call(callee, arguments, block, Dest::Discard);
                self.deliver(value, dest);
            }
            _ => self.emit_call(callee, arguments, block, dest),
        }
    }

    /// Safe navigation: the value is nil, and `emit` is skipped, if there is a `receiver` and it is nil.
    pub(super) fn unless_nil(
        &mut self,
        receiver: Option<Operand>,
        arms: Arms,
        dest: Dest,
        emit: impl FnOnce(&mut Self),
    ) {
        let Some(receiver) = receiver else { return emit(self) };
        let (receiver, skipped, end) = (self.in_register(receiver), self.code.label(), self.code.label());
        self.code.branch(Test::Nil, receiver, skipped);
        self.count_arm(arms, 0);
        emit(self);
        self.code.jump(end);
        self.code.bind(skipped);
        self.count_arm(arms, 1);
        self.deliver(Operand::Reg(receiver), dest);
        self.code.bind(end);
    }

    pub(super) fn yield_to_block(&mut self, node: &YieldNode<'a>, dest: Dest) {
        // Prism cannot tell in an eval.
        if self.home().is_none_or(|(_, home)| home.kind != FunctionKind::Method) {
            return self.fail("Invalid yield");
        }
        let arguments = self.arguments(&argument_nodes(node.arguments()), false);
        self.emit_call(Callee::Yield, arguments, BlockArgument::None, dest);
    }

    pub(super) fn explicit_super(&mut self, node: &SuperNode<'a>, dest: Dest) {
        let (arguments, block) = self.arguments_and_block(&argument_nodes(node.arguments()), node.block().as_ref());
        let block = if block == BlockArgument::None { BlockArgument::Inherited } else { block };
        self.emit_call(Callee::Super { implicit: false }, arguments, block, dest);
    }

    pub(super) fn bare_super(&mut self, node: &ForwardingSuperNode<'a>, dest: Dest) {
        let arguments = self.current_arguments();
        let block = node.block().map_or(BlockArgument::Inherited, |block| BlockArgument::Literal(self.block(&block)));
        self.emit_call(Callee::Super { implicit: true }, arguments, block, dest);
    }

    /// The present values of the method's parameters.
    fn current_arguments(&mut self) -> Vec<Argument> {
        let Some((depth, method)) = self.home() else { return Vec::new() };
        let parameters = method.parameters.clone();
        let keywords: Vec<Vec<u8>> = parameters.keywords.iter().map(|it| method.name_of(it.name).to_vec()).collect();
        let positionals = |count: u16| std::iter::repeat_n(ArgumentKind::Positional, count.into());
        let kinds = positionals(parameters.required)
            .chain(positionals(parameters.optional))
            .chain(parameters.rest.then_some(ArgumentKind::Splat))
            .chain(positionals(parameters.post))
            .chain(keywords.iter().map(|name| ArgumentKind::Keyword(self.code.name(name))));
        let mut sources: Vec<(ArgumentKind, u16)> = kinds.zip(1..=u16::MAX).collect();
        if parameters.keyword_rest == KeywordRest::Present {
            // The named keywords come after the rest, and so win over it.
            let first_keyword = sources.len().saturating_sub(keywords.len());
            sources.insert(first_keyword, (ArgumentKind::KeywordSplat, parameters.bound_count() as u16));
        }
        let read = |(kind, reg)| Argument { kind, value: self.variable_operand(Variable { depth, reg: Reg(reg) }) };
        sources.into_iter().map(read).collect()
    }
}
