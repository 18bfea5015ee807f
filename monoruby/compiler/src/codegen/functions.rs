//! Starting and finishing the functions of a file: its top level, methods, class bodies and blocks.

use monoruby_bytecode::{ChildId, Function, FunctionKind};
use ruby_prism::{BlockNode, ConstantList, LambdaNode, Node, ProgramNode};

use super::jumps::Context;
use super::{Compiler, Dest};
use crate::Unit;
use crate::builder::{Builder, Label};

/// What the walk knows of a function besides its code.
pub(super) struct Scope<'a> {
    /// Tells it from the other functions of the file, on every walk.
    pub id: u32,
    /// The body of a `for` or an `END`, whose variables belong to the function around it.
    pub borrows_locals: bool,
    /// The body of `-> { }`, which `return` and `break` simply leave.
    pub is_lambda: bool,
    /// Where `redo` goes in a block.
    pub redo: Option<Label>,
    /// The loops and handlers around the current node, outermost first.
    pub contexts: Vec<Context<'a>>,
    /// Where the latest statement started.
    pub last_line: Option<i32>,
}

impl Scope<'_> {
    pub fn new(id: u32) -> Self {
        Scope { id, borrows_locals: false, is_lambda: false, redo: None, contexts: Vec::new(), last_line: None }
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn program(&mut self, program: &ProgramNode<'a>) {
        self.declare_locals(&program.locals());
        let statements = program.statements().body();
        let loops = matches!(self.options.kind, Unit::Main(switches) if switches.loops);
        let line_loop = statements.first().filter(|_| loops).and_then(|it| it.as_while_node()?.statements());
        let written = line_loop.unwrap_or(program.statements()).body();
        for early in written.iter().filter_map(|node| node.as_pre_execution_node()) {
            self.statements(early.statements(), Dest::Discard);
        }
        self.sequence(statements.iter(), Dest::Return);
    }

    /// Compiles a function nested in the current one.
    pub(super) fn child(
        &mut self,
        kind: FunctionKind,
        name: String,
        offset: u32,
        emit: impl FnOnce(&mut Self),
    ) -> ChildId {
        let outer_code = std::mem::replace(&mut self.code, Builder::new(kind, name, offset));
        let outer_scope = std::mem::replace(&mut self.scope, Scope::new(offset));
        self.enclosing.push((outer_code, outer_scope));
        emit(self);
        let (outer_code, outer_scope) = self.enclosing.pop().expect("pushed above");
        self.scope = outer_scope;
        let code = std::mem::replace(&mut self.code, outer_code);
        let function = self.finish(code);
        self.code.child(function)
    }

    pub(super) fn finish(&mut self, code: Builder) -> Function {
        if self.error.is_some() {
            return Function::default();
        }
        let Some(function) = code.finish(|offset| self.position_of(offset)) else {
            self.fail("too many local variables and intermediate values in one scope");
            return Function::default();
        };
        debug_assert_eq!(function.verify(), Ok(()), "in {}\n{}", self.options.path, function.disassemble());
        function
    }

    /// Declares the locals that are not parameters.
    pub(super) fn declare_locals(&mut self, names: &ConstantList<'a>) {
        let states = self.flip_flops.iter().filter(|(id, _)| *id == self.scope.id).map(|(_, name)| name.as_bytes());
        for name in names.iter().map(|name| name.as_slice()).chain(states) {
            if self.code.local(name).is_none() {
                self.code.declare(name);
            }
        }
    }

    pub(super) fn block(&mut self, node: &BlockNode<'a>) -> ChildId {
        self.child(FunctionKind::Block, String::new(), node.location().start(), |this| {
            this.block_parameters(node.parameters(), &node.locals());
            this.block_body(node.body(), node.location().end());
        })
    }

    pub(super) fn lambda(&mut self, node: &LambdaNode<'a>) -> ChildId {
        self.child(FunctionKind::Block, String::new(), node.operator_loc().end(), |this| {
            this.scope.is_lambda = true;
            this.block_parameters(node.parameters(), &node.locals());
            this.block_body(node.body(), node.location().end());
        })
    }

    /// A block with no variables of its own, for `for` and `END`.
    pub(super) fn borrowing_block(
        &mut self,
        body: Option<Node<'a>>,
        end: u32,
        prologue: impl FnOnce(&mut Self),
    ) -> ChildId {
        self.child(FunctionKind::Block, String::new(), self.code.offset, |this| {
            this.scope.borrows_locals = true;
            prologue(this);
            this.block_body(body, end);
        })
    }

    fn block_body(&mut self, body: Option<Node<'a>>, end: u32) {
        self.begin_body(end);
        let (head, redo) = (self.code.loop_head(), self.code.label());
        self.scope.redo = Some(redo);
        self.expression_or_nil(body, Dest::Return);
        self.code.back_edge(redo, head);
    }
}
