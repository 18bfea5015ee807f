//! Places: whatever can stand on the left of an assignment, with its receiver and indices already evaluated.

use monoruby_bytecode::{Argument, BlockArgument, Callee, Helper, Literal, NameId, Op, Operand, Reg};
use ruby_prism::{ConstantId, Location, Node};

use super::arguments::{argument_nodes, positional};
use super::assignment::Targets;
use super::calls::style_for;
use super::coverage::Arms;
use super::operands::SELF;
use super::variables::Variable;
use super::{Compiler, Dest};

pub(super) enum Place<'a> {
    Local(Variable),
    Ivar(NameId),
    Global(&'a [u8]),
    ClassVariable(&'a [u8]),
    Constant(&'a [u8]),
    /// `scope::Name`, or `::Name` without a scope.
    ScopedConstant(Option<Operand>, &'a [u8]),
    Accessor(Box<Accessor>),
    /// `(a, b)`
    Nested(Box<Targets<'a>>),
    /// A bare `*`.
    Nowhere,
}

/// `receiver.name` or `receiver[indices]`.
pub(super) struct Accessor {
    reader: Callee,
    writer: Callee,
    indices: Vec<Argument>,
    /// The receiver, after `&.`.
    pub unless_nil: Option<Operand>,
    offset: u32,
}

impl Place<'_> {
    pub fn own_local(&self) -> Option<Reg> {
        match self {
            Place::Local(variable) => variable.own(),
            _ => None,
        }
    }

    pub fn store_runs_code(&self) -> bool {
        !matches!(self, Place::Local(_) | Place::Ivar(_) | Place::Nowhere)
    }
}

impl<'a> Compiler<'a> {
    /// Evaluates the parts of the place that a node reads or assigns, into operands that later code cannot change.
    pub(super) fn place(&mut self, node: &Node<'a>) -> Place<'a> {
        if let Some(variable) = self.variable_of(node) {
            return Place::Local(variable);
        }
        if !self.may_descend() {
            return Place::Nowhere;
        }
        match_node!(node {
            it @ as_instance_variable_read_node | as_instance_variable_write_node | as_instance_variable_target_node
                | as_instance_variable_operator_write_node | as_instance_variable_or_write_node
                | as_instance_variable_and_write_node => Place::Ivar(self.ivar_name(it.name().as_slice())),
            it @ as_global_variable_read_node | as_global_variable_write_node | as_global_variable_target_node
                | as_global_variable_operator_write_node | as_global_variable_or_write_node
                | as_global_variable_and_write_node | as_back_reference_read_node => {
                Place::Global(it.name().as_slice())
            },
            it @ as_class_variable_read_node | as_class_variable_write_node | as_class_variable_target_node
                | as_class_variable_operator_write_node | as_class_variable_or_write_node
                | as_class_variable_and_write_node => Place::ClassVariable(it.name().as_slice()),
            it @ as_constant_read_node | as_constant_write_node | as_constant_target_node
                | as_constant_operator_write_node | as_constant_or_write_node
                | as_constant_and_write_node => Place::Constant(it.name().as_slice()),
            it @ as_constant_path_node | as_constant_path_target_node => self.scoped_constant(it.parent(), it.name()),
            it @ as_constant_path_write_node | as_constant_path_operator_write_node | as_constant_path_or_write_node
                | as_constant_path_and_write_node => self.scoped_constant(it.target().parent(), it.target().name()),
            it @ as_call_operator_write_node | as_call_or_write_node | as_call_and_write_node => {
                let name = it.message_loc().unwrap_or(it.location());
                self.accessor(it.receiver(), it.write_name().as_slice(), &[], it.is_safe_navigation(), &name)
            },
            it @ as_call_target_node => {
                self.accessor(Some(it.receiver()), it.name().as_slice(), &[], it.is_safe_navigation(), &it.message_loc())
            },
            it @ as_index_operator_write_node | as_index_or_write_node | as_index_and_write_node => {
                self.accessor(it.receiver(), b"[]=", &argument_nodes(it.arguments()), false, &it.opening_loc())
            },
            it @ as_index_target_node => {
                self.accessor(Some(it.receiver()), b"[]=", &argument_nodes(it.arguments()), false, &it.opening_loc())
            },
            it @ as_multi_target_node => Place::Nested(Box::new(self.targets(&it.lefts(), it.rest(), &it.rights()))),
            it @ as_splat_node => it.expression().map_or(Place::Nowhere, |target| self.place(&target)),
            _ @ as_implicit_rest_node => Place::Nowhere,
        } else {
            self.fail("cannot compile this expression");
            Place::Nowhere
        })
    }

    fn ivar_name(&mut self, name: &[u8]) -> NameId {
        if self.options.builtin { self.code.name(&[b"%", &name[1..]].concat()) } else { self.code.name(name) }
    }

    fn scoped_constant(&mut self, parent: Option<Node<'a>>, name: Option<ConstantId<'a>>) -> Place<'a> {
        let scope = parent.map(|parent| self.operand_before(&parent, true));
        Place::ScopedConstant(scope, name.map_or(b"", |name| name.as_slice()))
    }

    fn accessor(
        &mut self,
        receiver: Option<Node<'a>>,
        writer: &[u8],
        indices: &[Node<'a>],
        is_safe_navigation: bool,
        name: &Location,
    ) -> Place<'a> {
        let style = style_for(receiver.as_ref());
        let receiver = receiver.map_or(SELF, |receiver| self.operand_before(&receiver, true));
        let reader = writer.strip_suffix(b"=").unwrap_or(writer);
        let [reader, writer] =
            [reader, writer].map(|name| Callee::Method { receiver, name: self.code.name(name), style });
        let indices = self.positional_arguments(indices, true);
        let unless_nil = is_safe_navigation.then_some(receiver);
        Place::Accessor(Box::new(Accessor { reader, writer, indices, unless_nil, offset: name.start() }))
    }

    /// Reads a variable or a constant.
    pub(super) fn read(&mut self, node: &Node<'a>, dest: Dest) {
        let place = self.place(node);
        self.load(&place, dest);
    }

    pub(super) fn global_value(&mut self, name: &'a [u8]) -> Operand {
        Operand::Reg(self.compute(|this, dest| this.load(&Place::Global(name), dest)))
    }

    pub(super) fn load(&mut self, place: &Place<'a>, dest: Dest) {
        match *place {
            Place::Local(variable) => self.load_variable(variable, dest),
            Place::Ivar(name) => self.produce(dest, |dst| Op::GetIvar { dst, name }),
            Place::Global(name) => {
                let name = self.code.name(name);
                self.produce(dest, |dst| Op::GetGlobal { dst, name });
            }
            Place::ClassVariable(name) => {
                let name = self.code.symbol(name);
                self.helper(Helper::GetClassVariable, &[name], dest);
            }
            Place::Constant(name) => {
                let name = self.code.name(name);
                self.produce(dest, |dst| Op::GetConstant { dst, name });
            }
            Place::ScopedConstant(scope, name) => {
                let name = self.code.name(name);
                self.produce(dest, |dst| Op::GetScopedConstant { dst, scope, name });
            }
            Place::Accessor(ref accessor) => self.at(accessor.offset, |this| {
                this.emit_call(accessor.reader, accessor.indices.clone(), BlockArgument::None, dest);
            }),
            Place::Nested(_) | Place::Nowhere => self.deliver_nil(dest),
        }
    }

    pub(super) fn store(&mut self, place: &Place<'a>, src: Operand) {
        let mark = self.code.mark();
        match *place {
            Place::Local(variable) => self.store_variable(variable, src),
            Place::Ivar(name) => self.code.emit(Op::SetIvar { name, src }),
            Place::Global(name) => {
                let name = self.code.name(name);
                self.code.emit(Op::SetGlobal { name, src });
            }
            Place::ClassVariable(name) => {
                let name = self.code.symbol(name);
                self.helper(Helper::SetClassVariable, &[name, src], Dest::Discard);
            }
            Place::Constant(name) => {
                let arguments = [self.helper_value(Helper::LexicalModule, &[]), self.code.symbol(name), src];
                self.helper(Helper::SetConstant, &arguments, Dest::Discard);
            }
            Place::ScopedConstant(scope, name) => {
                let arguments = [self.scope_or_root(scope), self.code.symbol(name), src];
                self.helper(Helper::SetConstant, &arguments, Dest::Discard);
            }
            Place::Accessor(ref accessor) => self.at(accessor.offset, |this| {
                let arguments = accessor.indices.iter().copied().chain([positional(src)]).collect();
                this.unless_nil(accessor.unless_nil, Arms::UNCOUNTED, Dest::Discard, |this| {
                    this.emit_call(accessor.writer, arguments, BlockArgument::None, Dest::Discard);
                });
            }),
            Place::Nested(ref targets) => self.at(self.code.offset, |this| this.expand(targets, src)),
            Place::Nowhere => {}
        }
        self.code.release(mark);
    }

    fn scope_or_root(&mut self, scope: Option<Operand>) -> Operand {
        scope.unwrap_or_else(|| self.helper_value(Helper::RootModule, &[]))
    }

    /// The helper and arguments that tell whether a variable or a constant exists.
    pub(super) fn existence_test(&mut self, place: &Place<'a>) -> Option<(Helper, Vec<Operand>)> {
        Some(match *place {
            Place::Ivar(name) => (Helper::HasIvar, vec![SELF, self.code.literal(Literal::Symbol(name))]),
            Place::Global(name) => (Helper::HasGlobal, vec![self.code.symbol(name)]),
            Place::ClassVariable(name) => (Helper::HasClassVariable, vec![self.code.symbol(name)]),
            Place::Constant(name) => (Helper::HasConstant, vec![self.code.symbol(name)]),
            Place::ScopedConstant(scope, name) => {
                (Helper::HasScopedConstant, vec![self.scope_or_root(scope), self.code.symbol(name)])
            }
            Place::Local(_) | Place::Accessor(_) | Place::Nested(_) | Place::Nowhere => return None,
        })
    }
}
