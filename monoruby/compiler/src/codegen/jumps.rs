//! `break`, `next`, `redo`, `retry` and `return`, and the clean-up on the way out of `ensure` and `rescue`.

use monoruby_bytecode::{FunctionKind, Op, Operand};
use ruby_prism::{ArgumentsNode, Node};

use super::exceptions::Region;
use super::{Compiler, Dest};
use crate::builder::Label;

/// A construct that a jump may have to leave.
pub(super) enum Context<'a> {
    Loop(Loop),
    Region(Region<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub next: Label,
    pub redo: Label,
    /// Where `break` goes once it has delivered its value to `dest`.
    pub exit: Label,
    pub dest: Dest,
}

impl<'a> Compiler<'a> {
    /// The innermost `while`, and how many contexts a jump within it stays in.
    fn innermost_loop(&self) -> Option<(usize, Loop)> {
        self.scope.contexts.iter().enumerate().rev().find_map(|(index, context)| match context {
            Context::Loop(targets) => Some((index + 1, *targets)),
            Context::Region(_) => None,
        })
    }

    fn in_block(&self) -> bool {
        self.code.function.kind == FunctionKind::Block
    }

    pub(super) fn break_out(&mut self, value: Option<ArgumentsNode<'a>>) {
        match self.innermost_loop() {
            Some((kept, targets)) => self.leave_with(kept, value, targets.dest, Some(targets.exit)),
            None if self.scope.is_lambda => self.leave_with(0, value, Dest::Return, None),
            None if self.in_block() => {
                let src = self.jump_operand(value);
                self.code.emit(Op::Break { src });
            }
            None => self.fail("Invalid break"),
        }
    }

    pub(super) fn next(&mut self, value: Option<ArgumentsNode<'a>>) {
        match self.innermost_loop() {
            Some((kept, targets)) => self.leave_with(kept, value, Dest::Discard, Some(targets.next)),
            None if self.in_block() => self.leave_with(0, value, Dest::Return, None),
            None => self.fail("Invalid next"),
        }
    }

    pub(super) fn redo(&mut self) {
        let in_loop = self.innermost_loop().map(|(kept, targets)| (kept, targets.redo));
        match in_loop.or(self.scope.redo.map(|redo| (0, redo))) {
            Some((kept, redo)) => self.leave(kept, |this| this.code.jump(redo)),
            None => self.fail("Invalid redo"),
        }
    }

    pub(super) fn retry(&mut self) {
        let rescue = self.scope.contexts.iter().enumerate().rev().find_map(|(index, context)| match context {
            Context::Region(region) => Some((index, region.retry?)),
            Context::Loop(_) => None,
        });
        match rescue {
            Some((kept, retry)) => self.leave(kept, |this| this.code.jump(retry)),
            None => self.fail("Invalid retry"),
        }
    }

    pub(super) fn return_from_method(&mut self, value: Option<ArgumentsNode<'a>>) {
        if value.is_some() && self.code.function.kind == FunctionKind::Script {
            let message = "argument of top-level return is ignored".to_owned();
            self.findings.warnings.push(crate::Warning { line: None, message, verbose: false });
        }
        if self.scope.is_lambda || matches!(self.code.function.kind, FunctionKind::Method | FunctionKind::Script) {
            self.as_explicit_return(|this| this.leave_with(0, value, Dest::Return, None));
        } else {
            let src = self.jump_operand(value);
            self.code.emit(Op::ReturnFromMethod { src });
        }
    }

    /// What a jump carries: nil, its one argument, or an Array of several.
    fn jump_value(&mut self, arguments: Option<ArgumentsNode<'a>>, dest: Dest) {
        match (only_value(&arguments), arguments) {
            (Some(value), _) => self.expression(&value, dest),
            (None, Some(arguments)) => self.array(&arguments.arguments(), dest),
            (None, None) => self.deliver_nil(dest),
        }
    }

    fn jump_operand(&mut self, arguments: Option<ArgumentsNode<'a>>) -> Operand {
        match only_value(&arguments) {
            None if arguments.is_some() => Operand::Reg(self.compute(|this, dest| this.jump_value(arguments, dest))),
            value => self.operand_or_nil(value),
        }
    }

    /// Evaluates a jump's value, leaves all but `kept` contexts, delivers the value and goes to `target`.
    fn leave_with(&mut self, kept: usize, value: Option<ArgumentsNode<'a>>, dest: Dest, target: Option<Label>) {
        let jump = |this: &mut Self| target.into_iter().for_each(|target| this.code.jump(target));
        let cleans_up = |context: &Context| matches!(context, Context::Region(region) if region.needs_clean_up());
        if !self.scope.contexts[kept..].iter().any(cleans_up) {
            self.jump_value(value, dest);
            return jump(self);
        }
        let value = self.jump_operand(value);
        let value = self.protect(value, dest != Dest::Discard);
        self.leave(kept, |this| {
            this.deliver(value, dest);
            jump(this);
        });
    }

    /// Cleans up after all but `kept` contexts, innermost first, and then emits `exit`. Each clean-up is compiled
    /// as if outside the contexts left so far, so their handlers do not cover it.
    pub(super) fn leave(&mut self, kept: usize, exit: impl FnOnce(&mut Self)) {
        let mut left = Vec::new();
        while self.scope.contexts.len() > kept {
            let context = self.scope.contexts.pop();
            if let Some(Context::Region(region)) = &context {
                self.end_coverage(region);
                self.clean_up(region);
            }
            left.extend(context);
        }
        exit(self);
        for mut context in left.into_iter().rev() {
            if let Context::Region(region) = &mut context {
                region.start = self.code.pc();
            }
            self.scope.contexts.push(context);
        }
    }
}

fn only_value<'a>(arguments: &Option<ArgumentsNode<'a>>) -> Option<Node<'a>> {
    let nodes = arguments.as_ref()?.arguments();
    nodes.first().filter(|first| nodes.len() == 1 && first.as_splat_node().is_none())
}
