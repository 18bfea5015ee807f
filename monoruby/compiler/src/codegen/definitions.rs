//! `def`, `class`, `module`, `alias`, `undef` and `END`.

use monoruby_bytecode::{BlockArgument, FunctionKind, Helper, Operand};
use ruby_prism::{
    AliasGlobalVariableNode, AliasMethodNode, ClassNode, ConstantId, ConstantList, DefNode, ModuleNode, Node,
    PostExecutionNode, SingletonClassNode, UndefNode,
};

use super::operands::has_effects;
use super::{Compiler, Dest};

fn display(name: &ConstantId) -> String {
    String::from_utf8_lossy(name.as_slice()).into_owned()
}

impl<'a> Compiler<'a> {
    pub(super) fn define_method(&mut self, node: &DefNode<'a>, dest: Dest) {
        let object = node.receiver().map(|receiver| self.operand(&receiver));
        let body = self.child(FunctionKind::Method, display(&node.name()), node.location().start(), |this| {
            this.parameters(node.parameters(), &node.locals());
            this.begin_body(node.location().end());
            // The body of an endless `def` is an expression, and has no line event.
            let endless = node.equal_loc().and_then(|_| node.body()?.as_statements_node()?.body().first());
            this.expression_or_nil(endless.or(node.body()), Dest::Return);
        });
        let (name, body) = (self.code.symbol(node.name().as_slice()), self.code.integer(body.0.into()));
        match object {
            Some(object) => self.helper(Helper::DefineSingletonMethod, &[object, name, body], dest),
            None => self.helper(Helper::DefineMethod, &[name, body], dest),
        }
    }

    pub(super) fn open_class(&mut self, node: &ClassNode<'a>, dest: Dest) {
        let scope = self.definition_scope(&node.constant_path());
        let scope = self.protect(scope, node.superclass().as_ref().is_some_and(has_effects));
        let superclass = node.superclass().map(|superclass| self.operand(&superclass));
        let body = self.class_body(
            format!("<class:{}>", display(&node.name())),
            &node.locals(),
            node.body(),
            node.location().end(),
        );
        let mut arguments = vec![scope, self.code.symbol(node.name().as_slice()), body];
        arguments.extend(superclass);
        self.helper(Helper::OpenClass, &arguments, dest);
    }

    pub(super) fn open_module(&mut self, node: &ModuleNode<'a>, dest: Dest) {
        let scope = self.definition_scope(&node.constant_path());
        let body = self.class_body(
            format!("<module:{}>", display(&node.name())),
            &node.locals(),
            node.body(),
            node.location().end(),
        );
        let name = self.code.symbol(node.name().as_slice());
        self.helper(Helper::OpenModule, &[scope, name, body], dest);
    }

    pub(super) fn open_singleton_class(&mut self, node: &SingletonClassNode<'a>, dest: Dest) {
        let object = self.operand(&node.expression());
        let body = self.class_body("singleton class".to_owned(), &node.locals(), node.body(), node.location().end());
        self.helper(Helper::OpenSingletonClass, &[object, body], dest);
    }

    /// The module that gets the constant named by `path`.
    fn definition_scope(&mut self, path: &Node<'a>) -> Operand {
        match path.as_constant_path_node().map(|path| path.parent()) {
            Some(Some(parent)) => self.operand(&parent),
            Some(None) => self.helper_value(Helper::RootModule, &[]),
            None => self.helper_value(Helper::LexicalModule, &[]),
        }
    }

    fn class_body(&mut self, label: String, locals: &ConstantList<'a>, body: Option<Node<'a>>, end: u32) -> Operand {
        let child = self.child(FunctionKind::ClassBody, label, self.code.offset, |this| {
            this.declare_locals(locals);
            this.begin_body(end);
            this.expression_or_nil(body, Dest::Return);
        });
        self.code.integer(child.0.into())
    }

    pub(super) fn alias_method(&mut self, node: &AliasMethodNode<'a>, dest: Dest) {
        let names = [node.new_name(), node.old_name()].map(|name| self.operand(&name));
        self.helper(Helper::AliasMethod, &names, Dest::Discard);
        self.deliver_nil(dest);
    }

    pub(super) fn alias_global(&mut self, node: &AliasGlobalVariableNode<'a>, dest: Dest) {
        let names = [node.new_name(), node.old_name()].map(|name| self.code.symbol(name.location().as_slice()));
        self.helper(Helper::AliasGlobal, &names, Dest::Discard);
        self.deliver_nil(dest);
    }

    pub(super) fn undef(&mut self, node: &UndefNode<'a>, dest: Dest) {
        for name in &node.names() {
            self.at(name.location().start(), |this| {
                let name = this.operand(&name);
                this.helper(Helper::UndefMethod, &[name], Dest::Discard);
            });
        }
        self.deliver_nil(dest);
    }

    pub(super) fn at_exit(&mut self, node: &PostExecutionNode<'a>, dest: Dest) {
        self.once(Dest::Discard, |this, dest| {
            let body = this.borrowing_block(node.statements().map(|it| it.as_node()), node.location().end(), |_| {});
            let callee = this.primitive(Helper::AtExit);
            this.emit_call(callee, Vec::new(), BlockArgument::Literal(body), dest);
        });
        self.deliver_nil(dest);
    }
}
