//! What lowering adds for an observer: marks that tie instructions to nodes, and probes on calls into Rust.

use monoruby_vm::{Method, Site, Value};

use super::Lowering;
use super::lir::{Call, Lir};
use crate::RustCallee;
use crate::ir::{BlockId, Callable, Graph, Origin, Val};
use crate::machine::{CallTarget, Inst, Operand};
use crate::regalloc::STUB_MARK;

/// A terminator's mark is its block's number with this bit set. A node's is its own number.
pub(super) const TERMINATOR_MARK: u32 = 1 << 31;

/// `None` for the exit stubs.
pub fn origin_of_mark(graph: &Graph, mark: u32) -> Option<Origin> {
    match mark {
        STUB_MARK => None,
        _ if mark & TERMINATOR_MARK != 0 => Some(graph[BlockId(mark & !TERMINATOR_MARK)].origin),
        _ => Some(graph[Val(mark)].origin),
    }
}

impl RustCallee {
    /// `args` are those of the call's node. `None` for a call of Ruby code.
    pub fn of(graph: &Graph, target: Callable, args: &[Val]) -> Option<RustCallee> {
        let routine = match target {
            Callable::Routine(routine) => routine,
            Callable::Builtin(builtin) => return Some(RustCallee::Method(builtin.0)),
            Callable::Code(_) | Callable::AnyCode => return None,
        };
        // SAFETY: the first parameter of each of these routines is such a reference.
        Some(unsafe {
            match (routine.name, args.first().and_then(|&first| graph.bits(first))) {
                ("call_method", Some(method)) => RustCallee::Method(&*(method as *const Method)),
                ("call_site" | "call_site_converting_block", Some(site)) => {
                    RustCallee::Dispatch(&*(site as *const Site))
                }
                (name, _) => RustCallee::Routine(name),
            }
        })
    }
}

impl Lowering<'_> {
    pub(super) fn mark(&mut self, mark: u32) {
        if self.settings.observer.is_some() {
            self.last_mark = mark;
            self.inst(Inst::Mark(mark));
        }
    }

    pub(super) fn probe_call(&mut self, target: Callable, registers: &[Val], values: &[Val]) {
        let Some(observer) = &self.settings.observer else { return };
        let Some(callee) = RustCallee::of(self.graph, target, registers) else { return };
        let origin = origin_of_mark(self.graph, self.last_mark).unwrap_or_default();
        let Some(probe) = observer.probe(self.graph, origin, callee) else { return };
        let receiver = match (callee, values) {
            (RustCallee::Dispatch(_), &[receiver, ..]) => self.operand(receiver),
            _ => Operand::Constant(Value::NIL.bits() as i64),
        };
        self.code.push(Lir::Call(Box::new(Call {
            target: CallTarget::Address(probe.function as usize),
            args: vec![Operand::Constant(probe.argument as i64), receiver],
            passes_values: false,
            result: None,
            exit: None,
            catches: false,
        })));
    }
}
