//! The graph as text. It holds no addresses, so it is the same on every run.

use std::fmt::Write;

use monoruby_vm::Vm;

use super::{BlockId, Callable, Check, ExitId, Graph, Op, Origin, Repr, Terminator, Test, Val};

/// One line of a listing.
pub struct Line {
    pub text: String,
    /// `None` for a block's heading.
    pub origin: Option<Origin>,
}

impl Graph {
    pub fn listing(&self, vm: &Vm) -> Vec<Line> {
        let mut lines = Vec::new();
        for id in self.block_ids() {
            let block = &self[id];
            lines.push(Line { text: format!("block{}:", id.0), origin: None });
            for &val in block.phis.iter().chain(&block.nodes) {
                lines.push(Line { text: format!("  {}", self.describe_node(vm, val)), origin: Some(self[val].origin) });
            }
            lines.push(Line { text: format!("  {}", self.describe_terminator(vm, id)), origin: Some(block.origin) });
        }
        lines
    }

    pub fn to_text(&self, vm: &Vm) -> String {
        self.listing(vm).into_iter().map(|line| line.text + "\n").collect()
    }

    fn describe_value(&self, val: Val) -> String {
        match (self.bits(val), self[val].ty.repr) {
            (Some(_), Repr::Value) => self.known_value(val).map(|value| format!("{value:?}")).unwrap_or_default(),
            (Some(bits), Repr::Float) => format!("{:?}f", f64::from_bits(bits as u64)),
            (Some(bits), _) if self.addresses.contains(&val) && bits != 0 => "<address>".into(),
            (Some(bits), _) => format!("#{bits}"),
            (None, _) => format!("v{}", val.0),
        }
    }

    fn describe_args(&self, args: &[Val]) -> String {
        args.iter().map(|&arg| self.describe_value(arg)).collect::<Vec<_>>().join(", ")
    }

    fn describe_exit(&self, exit: ExitId) -> String {
        let reason = format!("{:?}", self[exit].reason);
        format!("exit {} @{}", reason.split('(').next().unwrap_or_default(), self.states.origin(self[exit].state).pc)
    }

    fn describe_node(&self, vm: &Vm, val: Val) -> String {
        let node = &self[val];
        let mut text = match node.ty.repr {
            Repr::Nothing => String::new(),
            Repr::Value => format!("v{}: {:?} = ", val.0, node.ty.kinds),
            repr => format!("v{}: {repr:?} = ", val.0),
        };
        text += &describe_op(vm, node.op);
        if !node.args.is_empty() {
            let _ = write!(text, " {}", self.describe_args(&node.args));
        }
        if let Some(exit) = node.exit.filter(|_| !matches!(node.op, Op::Call { .. })) {
            let _ = write!(text, " else {}", self.describe_exit(exit));
        }
        text
    }

    fn describe_terminator(&self, vm: &Vm, block: BlockId) -> String {
        match &self[block].terminator {
            Terminator::Jump(target) => format!("jump block{}", target.0),
            Terminator::Branch { test, args, if_true, if_false } => {
                format!(
                    "if {} {} then block{} else block{}",
                    describe_test(vm, *test),
                    self.describe_args(args),
                    if_true.0,
                    if_false.0
                )
            }
            Terminator::Switch { subject, cases, otherwise } => {
                format!("switch {}, {} cases, else block{}", self.describe_value(*subject), cases.len(), otherwise.0)
            }
            Terminator::Return(value) => format!("return {}", self.describe_value(*value)),
            Terminator::Exit(exit) => self.describe_exit(*exit),
            Terminator::Unreachable => "unreachable".into(),
        }
    }
}

fn describe_test(vm: &Vm, test: Test) -> String {
    let check = match test.check {
        Check::Words(comparison) | Check::Fixnums(comparison) => format!("{comparison:?}"),
        Check::Floats(comparison) => format!("Float{comparison:?}"),
        Check::Is(kinds) => format!("Is({kinds:?})"),
        Check::Shape { shape, writable, .. } => {
            format!("{}({})", if writable { "Writable" } else { "Shape" }, vm.describe_shape(shape))
        }
    };
    if test.negated { format!("not {check}") } else { check }
}

fn describe_op(vm: &Vm, op: Op) -> String {
    match op {
        Op::Constant(bits) => format!("constant {bits}"),
        Op::Parameter(index) => format!("parameter {index}"),
        Op::Phi => "phi".into(),
        Op::VirtualClosure(closure) => format!("closure {}", closure.code.label()),
        Op::VirtualObject { .. } => "virtual object".into(),
        Op::VirtualUnwinding(_) => "virtual unwinding".into(),
        Op::Lingering => "lingering".into(),
        Op::Binary(op) => format!("{op:?}"),
        Op::Checked(op) => format!("Checked{op:?}"),
        Op::Tag => "tag".into(),
        Op::Float(op) => format!("Float{op:?}"),
        Op::Unary(op) => format!("{op:?}"),
        Op::BoxFloat => "box".into(),
        Op::UnboxFloat => "unbox".into(),
        Op::Select(test) => format!("select {}", describe_test(vm, test)),
        Op::Guard(test) => format!("guard {}", describe_test(vm, test)),
        Op::Poll => "poll".into(),
        Op::CheckStack => "check_stack".into(),
        Op::Countdown(cost) => format!("countdown {cost}"),
        Op::Stumble => "stumble".into(),
        Op::Load { field, .. } => format!("load {field:?}"),
        Op::Store { field, .. } => format!("store {field:?}"),
        Op::Allocate { size, .. } => format!("allocate({size})"),
        Op::Reserve(count) => format!("reserve({count})"),
        Op::CopyElements { fixed: Some((words, rotate)) } => format!("copy({words}, rotate {rotate})"),
        Op::CopyElements { fixed: None } => "copy".into(),
        Op::ReverseElements => "reverse".into(),
        Op::CallLeaf(routine) | Op::Call { target: Callable::Routine(routine), .. } => format!("call {}", routine.name),
        Op::Call { target: Callable::AnyCode, .. } => "call any code".into(),
        Op::Call { target: Callable::Builtin(_), .. } => "call builtin".into(),
        Op::Call { target: Callable::Code(code), .. } => format!("call {}", code.label()),
    }
}
