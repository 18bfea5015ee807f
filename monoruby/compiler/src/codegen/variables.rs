//! Finding the function and the register of a local.

use monoruby_bytecode::{Function, FunctionKind, Op, Operand, Reg};
use ruby_prism::Node;

use super::functions::Scope;
use super::{Compiler, Dest};
use crate::builder::Builder;

/// The local behind `it`.
pub(super) const IT: &[u8] = b"%it";

#[derive(Clone, Copy)]
pub(super) struct Variable {
    /// How many functions out it lives.
    pub depth: usize,
    pub reg: Reg,
}

impl Variable {
    /// Its register, if it belongs to the current function.
    pub fn own(self) -> Option<Reg> {
        (self.depth == 0).then_some(self.reg)
    }
}

fn local_of(function: &Function, name: &[u8]) -> Option<Reg> {
    function.locals.iter().position(|&local| function.name_of(local) == name).map(|index| Reg(index as u16 + 1))
}

fn sees_outer_locals(function: &Function) -> bool {
    matches!(function.kind, FunctionKind::Block | FunctionKind::Eval)
}

impl<'a> Compiler<'a> {
    /// The functions being compiled, innermost first.
    fn open_functions(&self) -> impl Iterator<Item = (&Builder, &Scope<'a>)> {
        let enclosing = self.enclosing.iter().rev().map(|(code, scope)| (code, scope));
        std::iter::once((&self.code, &self.scope)).chain(enclosing)
    }

    /// The method, class body or script that the current code is part of, and its depth.
    pub(super) fn home(&self) -> Option<(usize, &Function)> {
        let open = self.open_functions().map(|(code, _)| &code.function);
        open.chain(self.options.kind.outer().iter().copied()).enumerate().find(|(_, it)| !sees_outer_locals(it))
    }

    /// The local that a node reads or assigns.
    pub(super) fn variable_of(&self, node: &Node<'a>) -> Option<Variable> {
        match_node!(node {
            it @ as_local_variable_read_node | as_local_variable_write_node | as_local_variable_target_node
                | as_local_variable_operator_write_node | as_local_variable_or_write_node
                | as_local_variable_and_write_node => self.find_variable(it.name().as_slice(), it.depth()),
            it @ as_required_parameter_node => self.find_variable(it.name().as_slice(), 0),
            _ @ as_it_local_variable_read_node => self.find_variable(IT, 0),
        } else {
            None
        })
    }

    /// Looks outwards, having skipped `scopes_out` of the functions that Prism counts as scopes.
    fn find_variable(&self, name: &[u8], scopes_out: u32) -> Option<Variable> {
        let scopes = self.open_functions().enumerate().filter(|(_, (_, scope))| !scope.borrows_locals);
        let open = scopes.skip(scopes_out as usize).map(|(depth, (code, _))| (depth, code.local(name)));
        let around_eval = self.options.kind.outer().iter().map(|function| local_of(function, name));
        let mut candidates = open.chain((self.enclosing.len() + 1..).zip(around_eval));
        candidates.find_map(|(depth, reg)| Some(Variable { depth, reg: reg? }))
    }

    /// The value of the method's anonymous `*` or `**` parameter.
    pub(super) fn anonymous_parameter(&mut self, name: &[u8]) -> Operand {
        match self.home().and_then(|(depth, method)| Some(Variable { depth, reg: local_of(method, name)? })) {
            Some(variable) => self.variable_operand(variable),
            None => {
                self.fail("no anonymous parameter to forward");
                self.code.nil()
            }
        }
    }

    /// The local for the state of the flip-flop at `offset`, which outlives the calls of a block. The first walk
    /// only notes that it is needed.
    pub(super) fn flip_flop_state(&mut self, offset: u32) -> Option<Variable> {
        let name = format!("%flip_flop{offset}");
        let mut functions = self.open_functions().enumerate();
        let (depth, (code, scope)) = functions.find(|(_, (code, _))| code.function.kind != FunctionKind::Block)?;
        let (reg, id) = (code.local(name.as_bytes()), scope.id);
        drop(functions);
        if reg.is_none() {
            self.flip_flops.push((id, name));
        }
        Some(Variable { depth, reg: reg? })
    }

    fn outer_depth(&mut self, variable: Variable) -> u16 {
        variable.depth.try_into().unwrap_or_else(|_| {
            self.fail("scopes are nested too deeply");
            u16::MAX
        })
    }

    pub(super) fn variable_operand(&mut self, variable: Variable) -> Operand {
        Operand::Reg(variable.own().unwrap_or_else(|| self.compute(|this, dest| this.load_variable(variable, dest))))
    }

    pub(super) fn load_variable(&mut self, variable: Variable, dest: Dest) {
        match self.outer_depth(variable) {
            0 => self.deliver(Operand::Reg(variable.reg), dest),
            depth => self.produce(dest, |dst| Op::GetOuter { dst, depth, local: variable.reg }),
        }
    }

    pub(super) fn store_variable(&mut self, variable: Variable, src: Operand) {
        match self.outer_depth(variable) {
            0 => self.code.copy(variable.reg, src),
            depth => self.code.emit(Op::SetOuter { depth, local: variable.reg, src }),
        }
    }
}
