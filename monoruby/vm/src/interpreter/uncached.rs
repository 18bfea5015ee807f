//! Instructions of files and class bodies, run without a [`Site`](crate::Site).
//!
//! Such code nearly always runs once, so caches would only take memory and time, and then have to be reset by the
//! definitions that follow.

use monoruby_bytecode::{ArgumentKind, BlockArgument, Call, CallStyle, Callee, Op, Pc};

use super::generic::{INLINE_OPERANDS, read};
use crate::{Args, Env, Result, Value, Visibility, Vm};

impl Vm {
    /// The value of the instruction at `pc`, or `None`, before any effect, if it needs a site.
    pub(super) fn evaluate_uncached(&mut self, env: Env, pc: Pc) -> Option<Result<Value>> {
        let code = env.code();
        match *code.op(pc) {
            Op::NewString { literal, .. } => Some(Ok(self.copy_string_literal(code.literal(literal)))),
            Op::GetConstant { name, .. } => Some(self.get_lexical_constant(code, code.name(name))),
            Op::GetScopedConstant { scope, name, .. } => {
                let scope = scope.map_or(self.classes.object.value(), |scope| read(env, scope));
                Some(self.get_scoped_constant(scope, code.name(name)))
            }
            Op::Call(ref call) => self.call_uncached(env, pc, call),
            _ => None,
        }
    }

    fn call_uncached(&mut self, env: Env, pc: Pc, call: &Call) -> Option<Result<Value>> {
        let code = env.code();
        if call.block != BlockArgument::None || call.args.iter().any(|it| it.kind != ArgumentKind::Positional) {
            return None;
        }
        let mut buffer = [Value::FALSE; INLINE_OPERANDS];
        let values = buffer.get_mut(..call.args.len())?;
        values.iter_mut().zip(&call.args).for_each(|(slot, argument)| *slot = read(env, argument.value));
        let (method, receiver) = match call.callee {
            Callee::Primitive(name) => (self.find_primitive(code.name(name))?, env.receiver()),
            // Builtin code has its own rules for finding methods.
            Callee::Method { receiver, name, style } if !code.source.builtin || style != CallStyle::Explicit => {
                let receiver = read(env, receiver);
                let class = self.class_of(receiver);
                let method = self.find_method_in_scope(code.scope, code.position(pc), class, code.name(name))?;
                if style == CallStyle::Explicit && method.visibility != Visibility::Public {
                    return None;
                }
                (method, receiver)
            }
            _ => return None,
        };
        Some(self.invoke(method, receiver, &Args::new(values)))
    }
}
