//! Calling blocks, and leaving them by `break` and `return`.

use monoruby_vm::bytecode::FunctionKind;
use monoruby_vm::{Code, Target};

use super::calls::CallInfo;
use super::frames::{Invocation, Scope};
use super::paths::Condition;
use super::{Builder, Flow};
use crate::ir::{Field, Kinds, Op, Reason, Type, Val};
use crate::machine::Comparison;
use crate::runtime;

/// A site that has called more blocks than this has a case for none of them.
const MAX_BLOCK_CASES: usize = 4;

impl Builder<'_> {
    pub(super) fn has_block(&mut self) -> Val {
        let block = self.home_block();
        self.boolean(!Condition::is(block, Kinds::FALSY))
    }

    /// A Proc or nil.
    pub(super) fn block_to_proc(&mut self, block: Val) -> Val {
        if self.kinds(block) == Kinds::FALSE {
            return self.nil();
        }
        if matches!(self.graph[block].op, Op::VirtualClosure(_) | Op::Constant(_)) {
            return block;
        }
        let procedure = self.call_leaf(runtime::capture_block(), &[block], Type::value(Kinds::OBJECT | Kinds::NIL));
        if self.kinds(block) == Kinds::OBJECT {
            self.blocks_of_procs.insert(block, block);
            return block;
        }
        self.blocks_of_procs.insert(procedure, block);
        procedure
    }

    /// `closure` is a Proc, or false for a missing block.
    pub(super) fn call_closure(&mut self, closure: Val, info: &CallInfo) -> Flow<Val> {
        let constant =
            self.graph.known_value(closure).and_then(|value| value.as_proc()).map(|it| (it.code(), it.is_lambda()));
        let made_here = self.closures.get(&closure).map(|it| (it.code, it.lambda));
        if let Some((code, lambda)) = made_here.or(constant).or(self.known_procs.get(&closure).copied()) {
            return self.invoke_closure(closure, code, lambda, info);
        }
        let seen =
            info.site.targets().into_iter().filter_map(|(target, count)| {
                if let Target::Block(code) = target { Some((code, count)) } else { None }
            });
        let seen: Vec<_> = seen.collect();
        if info.forwarded || seen.is_empty() || seen.len() > MAX_BLOCK_CASES {
            return self.call_any_closure(closure, info);
        }
        self.require_usual(!Condition::is(closure, Kinds::FALSY))?;
        let actual = self.load(Field::ProcCode, closure);
        let mut results = Vec::new();
        for (at, &(code, _)) in seen.iter().enumerate() {
            let is_this = Condition::words(Comparison::Equal, actual, self.address(code));
            let (holds, rest) = match seen.len() - at {
                1 => (self.require(is_this, Reason::Callee, self.lessons().distrusts_feedback()), None),
                left => self.fork(is_this, 1.0 / left as f32),
            };
            let result = holds.and_then(|()| {
                let is_lambda = self.is_lambda(closure);
                // A lambda takes plain arguments as any block does, and checks its kind if it returns or breaks.
                let parameters = &code.function().parameters;
                if parameters.bound_count() == info.args.len()
                    && usize::from(parameters.required) == info.args.len()
                    && !parameters.trailing_comma
                {
                    return self.invoke_closure_as(closure, code, None, info);
                }
                self.if_else(
                    is_lambda,
                    0.1,
                    |this| Err(this.decline()),
                    |this| this.invoke_closure(closure, code, false, info),
                )
            });
            self.collect(&mut results, result);
            if self.merge(rest.into_iter().collect()).is_err() {
                break;
            }
        }
        self.join(results)
    }

    fn is_lambda(&mut self, closure: Val) -> Condition {
        Condition::words(Comparison::NotEqual, self.load(Field::ProcIsLambda, closure), self.word(0))
    }

    fn invoke_closure(&mut self, closure: Val, code: &'static Code, lambda: bool, info: &CallInfo) -> Flow<Val> {
        self.invoke_closure_as(closure, code, Some(lambda), info)
    }

    fn invoke_closure_as(
        &mut self,
        closure: Val,
        code: &'static Code,
        lambda: Option<bool>,
        info: &CallInfo,
    ) -> Flow<Val> {
        if code.function().kind == FunctionKind::SymbolProc && self.kinds(info.block) != Kinds::FALSE {
            return Err(self.decline());
        }
        let receiver = match self.frame_of_closure(closure) {
            Some(index) => self.read_local(Scope::Inlined(index), monoruby_vm::bytecode::Reg::SELF),
            None => self.load(Field::ProcReceiver, closure),
        };
        self.invoke(
            Invocation { code, closure, lambda, block: info.block, via: info.via, returns_self: false },
            receiver,
            info,
        )
    }

    /// Builds `as_lambda` and `as_block` for whichever the block at this index may be running as.
    fn by_kind_of_block(
        &mut self,
        index: usize,
        as_lambda: impl FnOnce(&mut Self) -> Flow<Val>,
        as_block: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        match self.frames[index].lambda {
            Some(true) => as_lambda(self),
            Some(false) => as_block(self),
            None => {
                let is_lambda = self.is_lambda(self.path.slots[self.frames[index].layout.closure_slot()]);
                self.if_else(is_lambda, 0.5, as_lambda, as_block)
            }
        }
    }

    /// Returns from the nearest lambda or method at or around `scope`. The path always ends.
    pub(super) fn return_through(&mut self, scope: Scope, value: Val) -> Flow<Val> {
        let index = match scope {
            Scope::Env(env) => return self.unwind_through_runtime(runtime::start_return(), &[env, value]),
            Scope::Inlined(index) => index,
        };
        match self.frames[index].layout.code.function().kind {
            FunctionKind::Method => Err(self.depart(index, None, value)),
            FunctionKind::Block => self.by_kind_of_block(
                index,
                |this| Err(this.depart(index, None, value)),
                |this| {
                    let outer = this.enclosing(scope);
                    this.return_through(outer, value)
                },
            ),
            _ => Err(self.leave(Reason::Unwinding)),
        }
    }

    /// The path always ends.
    pub(super) fn break_from_block(&mut self, value: Val) -> Flow<Val> {
        let (index, block) = (self.frames.len() - 1, self.code());
        let as_block = |this: &mut Self| match this.enclosing(Scope::Inlined(index)) {
            Scope::Env(env) => {
                let block = this.address(block);
                this.unwind_through_runtime(runtime::start_break(), &[env, block, value])
            }
            Scope::Inlined(owner) => {
                let (code, pc) = (this.frames[owner].layout.code, this.frames[owner].pc);
                let call_is_running = code.op(pc).closure().is_some_and(|body| code.block(this.vm, body) == block);
                Err(if call_is_running {
                    this.depart(owner, Some(block), value)
                } else {
                    this.leave(Reason::Unwinding)
                })
            }
        };
        self.by_kind_of_block(index, |this| Err(this.depart(index, None, value)), as_block)
    }
}
