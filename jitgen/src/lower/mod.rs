//! Lowering: the graph to machine instructions over virtual registers. All that compiled code knows of tags, headers,
//! allocation and the write barrier is spelled out here, so that no backend needs to.

mod control;
mod floats;
mod folding;
mod layout;
pub mod lir;
mod memory;
mod observed;

use std::mem::offset_of;

use monoruby_vm::{Stacks, Vm};

use self::folding::Folding;
use self::lir::{Call, Lir, LirBlock, LirFunction, VReg, frame};
use self::observed::TERMINATOR_MARK;
pub use self::observed::origin_of_mark;
use crate::ir::{BlockId, Callable, ExitId, Graph, Op, Repr, Routine, Terminator, Val};
use crate::machine::{Address, Base, BinaryOp, CallTarget, Comparison, Condition, Inst, Label, Operand, Width};

/// What lowering needs besides the graph.
pub struct Settings {
    /// The number of exit 0 among all the exits of all compiled code.
    pub first_site: u32,
    /// With one, the code marks where each node's instructions start, and calls its probes.
    pub observer: Option<std::rc::Rc<dyn crate::Observer>>,
    /// The address of the function's counter for [`Op::Countdown`].
    pub countdown: usize,
    /// A counter that `--jit-stress` decides by.
    pub stress_counter: usize,
}

struct Lowering<'a> {
    graph: &'a Graph,
    settings: &'a Settings,
    folding: Folding,
    function: LirFunction,
    code: Vec<Lir>,
    last_mark: u32,
}

const STACK_TOP: usize = offset_of!(Vm, stack) + offset_of!(Stacks, top);
const STACK_LIMIT: usize = offset_of!(Vm, stack) + offset_of!(Stacks, native_limit);

fn in_vm(offset: usize) -> Address<VReg> {
    Address { base: Base::Context, index: None, offset: offset as i32 }
}

fn in_frame(offset: u32) -> Address<VReg> {
    Address { base: Base::Frame, index: None, offset: offset as i32 }
}

fn at(base: impl Into<Operand<VReg>>, offset: i32) -> Address<VReg> {
    Address { base: Base::Operand(base.into()), index: None, offset }
}

fn compare(comparison: Comparison, lhs: impl Into<Operand<VReg>>, rhs: impl Into<Operand<VReg>>) -> Condition<VReg> {
    Condition::Int { comparison, lhs: lhs.into(), rhs: rhs.into() }
}

impl From<VReg> for Operand<VReg> {
    fn from(register: VReg) -> Self {
        Operand::Place(register)
    }
}

impl From<i64> for Operand<VReg> {
    fn from(constant: i64) -> Self {
        Operand::Constant(constant)
    }
}

pub fn lower(graph: &Graph, settings: &Settings) -> LirFunction {
    let nodes = || graph.blocks.iter().flat_map(|block| &block.nodes);
    let function = LirFunction {
        blocks: Vec::with_capacity(graph.blocks.len()),
        is_float: graph.nodes.iter().map(|node| node.ty.repr == Repr::Float).collect(),
        outgoing_words: 0,
        label_count: (graph.blocks.len() + graph.exits.len()) as u32,
        is_linked: nodes().any(|&val| matches!(graph[val].op, Op::Call { .. })),
    };
    let mut lowering =
        Lowering { graph, settings, folding: Folding::new(graph), function, code: Vec::new(), last_mark: 0 };
    layout::order(graph).into_iter().for_each(|block| lowering.lower_block(block));
    lowering.function
}

impl Lowering<'_> {
    fn lower_block(&mut self, id: BlockId) {
        let graph = self.graph;
        if id == Graph::ENTRY {
            self.prologue();
        }
        for &val in &graph[id].nodes {
            if graph[val].op.is_essential() || (self.folding.is_used(val) && !self.folding.is_in_comparison(val)) {
                self.mark(val.0);
                self.lower_node(val);
            }
        }
        self.mark(id.0 | TERMINATOR_MARK);
        self.lower_terminator(id);
        self.function.blocks.push(LirBlock { id, frequency: graph[id].frequency, code: self.code.drain(..).collect() });
    }

    fn prologue(&mut self) {
        let parameter =
            |&val: &Val| if let Op::Parameter(index) = self.graph[val].op { Some((val.into(), index)) } else { None };
        self.code.push(Lir::Parameters(self.graph[Graph::ENTRY].nodes.iter().filter_map(parameter).collect()));
        if self.function.is_linked {
            let caller = self.load(in_vm(STACK_TOP));
            self.store(in_frame(frame::CALLER), caller);
            self.store(in_frame(frame::POSITION), frame::position(self.settings.first_site));
            let activation = self.address_of(in_frame(0));
            self.store(in_vm(STACK_TOP), activation);
        }
    }

    fn lower_terminator(&mut self, block: BlockId) {
        let graph = self.graph;
        match &graph[block].terminator {
            &Terminator::Jump(target) => {
                let edge = graph[target]
                    .predecessors
                    .iter()
                    .position(|&it| it == block)
                    .expect("edges are recorded at both ends");
                let moves: Vec<_> =
                    graph[target].phis.iter().map(|&phi| (phi.into(), self.operand(graph[phi].args[edge]))).collect();
                self.code.extend((!moves.is_empty()).then_some(Lir::Moves(moves)));
                self.inst(Inst::Jump(lir::block_label(target)));
            }
            Terminator::Branch { test, args, if_true, if_false } => {
                let (holds, fails) = if test.negated { (if_false, if_true) } else { (if_true, if_false) };
                self.jump_unless(test.check.into(), args, control::Target::Label(lir::block_label(*fails)));
                self.inst(Inst::Jump(lir::block_label(*holds)));
            }
            Terminator::Switch { subject, cases, otherwise } => self.lower_switch(*subject, cases, *otherwise),
            &Terminator::Return(value) => {
                let value = self.operand(value);
                if self.function.is_linked {
                    let caller = self.load(in_frame(frame::CALLER));
                    self.store(in_vm(STACK_TOP), caller);
                }
                self.inst(Inst::Return(value));
            }
            &Terminator::Exit(exit) => {
                let label = self.exit_to(exit);
                self.inst(Inst::Jump(label));
            }
            Terminator::Unreachable => {
                self.inst(Inst::Return(Operand::Constant(monoruby_vm::Value::UNDEFINED.bits() as i64)))
            }
        }
    }

    fn lower_node(&mut self, val: Val) {
        let node = &self.graph[val];
        let (dst, args) = (VReg::from(val), &node.args[..]);
        let exit = || node.exit.expect("this operation has an exit");
        match node.op {
            Op::Constant(_) | Op::Parameter(_) | Op::Phi => {}
            Op::VirtualClosure(_) | Op::VirtualObject { .. } | Op::VirtualUnwinding(_) | Op::Lingering => {}
            Op::BoxFloat => self.box_float(dst, args[0]),
            Op::Binary(op) => {
                let (lhs, rhs) = (self.operand(args[0]), self.operand(args[1]));
                self.inst(match (op, rhs) {
                    (BinaryOp::Mul, Operand::Constant(factor)) if factor > 0 && factor.count_ones() == 1 => {
                        Inst::Binary {
                            op: BinaryOp::ShiftLeft,
                            dst,
                            lhs,
                            rhs: i64::from(factor.trailing_zeros()).into(),
                        }
                    }
                    _ => Inst::Binary { op, dst, lhs, rhs },
                });
            }
            Op::Checked(op) => {
                let (lhs, rhs) = (self.operand(args[0]), self.operand(args[1]));
                let overflow = self.exit_to(exit());
                self.inst(Inst::Checked { op, dst, lhs, rhs, overflow });
            }
            Op::Tag => {
                let word = self.register(args[0]);
                self.inst(Inst::LoadAddress { dst, address: Address { index: Some((word, 0)), ..at(word, 1) } });
            }
            Op::Float(op) => {
                let (lhs, rhs) = (self.operand(args[0]), self.operand(args[1]));
                self.inst(Inst::Float { op, dst, lhs, rhs });
            }
            Op::Unary(op) => {
                let src = self.operand(args[0]);
                self.inst(Inst::Unary { op, dst, src });
            }
            Op::UnboxFloat => self.unbox_float(dst, args[0], node.exit),
            Op::Select(test) => {
                let (if_true, if_false) = (self.operand(args[0]), self.operand(args[1]));
                let condition = self.condition(test, &args[2..]);
                self.inst(Inst::Select { dst, condition, if_true, if_false });
            }
            Op::Guard(test) => self.jump_unless(test, args, control::Target::Exit(exit())),
            // Code that calls nothing cannot recurse, and ends soon unless it loops.
            Op::CheckStack if !self.function.is_linked => {}
            Op::Poll if !self.function.is_linked && self.function.blocks.is_empty() => {}
            Op::CheckStack => {
                let pointer = self.address_of(in_frame(0));
                self.exit_if(
                    Condition::Memory {
                        comparison: Comparison::Above,
                        lhs: in_vm(STACK_LIMIT),
                        width: Width::Bits64,
                        rhs: pointer.into(),
                    },
                    exit(),
                );
            }
            Op::Poll => {
                let lhs = in_vm(offset_of!(Vm, interrupt));
                self.exit_if(
                    Condition::Memory { comparison: Comparison::NotEqual, lhs, width: Width::Bits8, rhs: 0.into() },
                    exit(),
                );
            }
            Op::Countdown(cost) => {
                let counter = at(self.settings.countdown as i64, 0);
                let old = self.load(counter);
                let new = self.binary(BinaryOp::Sub, old, i64::from(cost));
                self.store(counter, new);
                self.exit_if(compare(Comparison::Less, new, 0), exit());
            }
            Op::Stumble => {
                let counter = at(self.settings.stress_counter as i64, 0);
                let old = self.load(counter);
                let scrambled = self.binary(BinaryOp::Mul, old, 69_069);
                let new = self.binary(BinaryOp::Add, scrambled, 1);
                self.store(counter, new);
                self.exit_if(compare(Comparison::NoBits, new, 0x3f << 24), exit());
            }
            Op::Load { field, .. } => {
                let address = self.field_address(field, args);
                self.inst(Inst::Load { dst, address, width: field.width() });
            }
            Op::Store { field, kinds } => self.lower_store(field, kinds, args),
            Op::Allocate { size, inner } => self.allocate(dst, self.graph[val].ty.repr, size as usize, inner, args),
            Op::Reserve(count) => self.reserve(args[0], args[1], count, exit()),
            Op::CopyElements { fixed } => self.copy_elements(fixed, args),
            Op::ReverseElements => self.reverse_elements(args[0], args[1]),
            Op::CallLeaf(routine) => {
                let args = self.operands(args);
                self.call_leaf(routine, args, dst);
            }
            Op::Call { target, registers } => self.lower_call(dst, target, args.split_at(registers.into()), exit()),
        }
    }

    fn lower_call(&mut self, result: VReg, target: Callable, (registers, values): (&[Val], &[Val]), exit: ExitId) {
        self.probe_call(target, registers, values);
        for (offset, &value) in (frame::OUTGOING..).step_by(8).zip(values) {
            let value = self.operand(value);
            self.store(in_frame(offset), value);
        }
        self.function.outgoing_words = self.function.outgoing_words.max(values.len() as u32);
        let target = match target {
            Callable::Routine(routine) => CallTarget::Address(routine.address),
            Callable::Builtin(builtin) => CallTarget::Address(builtin.1),
            Callable::Code(_) | Callable::AnyCode => {
                CallTarget::FirstArgumentField(offset_of!(monoruby_vm::Code, entry) as i32)
            }
        };
        let args = self.operands(registers);
        self.store(in_frame(frame::POSITION), frame::position(self.settings.first_site + exit.0));
        self.code.push(Lir::Call(Box::new(Call {
            target,
            args,
            passes_values: !values.is_empty(),
            result: Some(result),
            exit: Some(exit),
            catches: self.graph[Val(result.0)].ty.kinds.overlaps(crate::ir::Kinds::MISSING),
        })));
    }

    fn call_leaf(&mut self, routine: Routine, args: Vec<Operand<VReg>>, result: VReg) {
        self.probe_call(Callable::Routine(routine), &[], &[]);
        let target = CallTarget::Address(routine.address);
        self.code.push(Lir::Call(Box::new(Call {
            target,
            args,
            passes_values: false,
            result: Some(result),
            exit: None,
            catches: false,
        })));
    }

    fn inst(&mut self, inst: Inst<VReg>) {
        self.code.push(Lir::Inst(inst));
    }

    fn temporary(&mut self) -> VReg {
        self.function.is_float.push(false);
        VReg(self.function.is_float.len() as u32 - 1)
    }

    fn label(&mut self) -> Label {
        self.function.label_count += 1;
        Label(self.function.label_count - 1)
    }

    fn operand(&self, val: Val) -> Operand<VReg> {
        match self.graph[val].op {
            Op::Constant(bits) => bits.into(),
            _ => VReg::from(val).into(),
        }
    }

    fn operands(&self, vals: &[Val]) -> Vec<Operand<VReg>> {
        vals.iter().map(|&val| self.operand(val)).collect()
    }

    fn register(&mut self, val: Val) -> VReg {
        match self.operand(val) {
            Operand::Place(register) => register,
            constant => self.copy(constant),
        }
    }

    fn define(&mut self, inst: impl FnOnce(VReg) -> Inst<VReg>) -> VReg {
        let dst = self.temporary();
        self.inst(inst(dst));
        dst
    }

    fn copy(&mut self, src: impl Into<Operand<VReg>>) -> VReg {
        self.define(|dst| Inst::Move { dst, src: src.into() })
    }

    fn binary(&mut self, op: BinaryOp, lhs: impl Into<Operand<VReg>>, rhs: impl Into<Operand<VReg>>) -> VReg {
        self.define(|dst| Inst::Binary { op, dst, lhs: lhs.into(), rhs: rhs.into() })
    }

    fn load(&mut self, address: Address<VReg>) -> VReg {
        self.define(|dst| Inst::Load { dst, address, width: Width::Bits64 })
    }

    fn address_of(&mut self, address: Address<VReg>) -> VReg {
        self.define(|dst| Inst::LoadAddress { dst, address })
    }

    fn store(&mut self, address: Address<VReg>, src: impl Into<Operand<VReg>>) {
        self.inst(Inst::Store { address, src: src.into(), width: Width::Bits64 });
    }

    fn branch(&mut self, condition: Condition<VReg>, target: Label) {
        self.inst(Inst::Branch { condition, target });
    }

    /// The label for the next instruction to jump to.
    fn exit_to(&mut self, exit: ExitId) -> Label {
        self.code.push(Lir::MayExit(exit));
        lir::exit_label(self.graph, exit)
    }

    fn exit_if(&mut self, condition: Condition<VReg>, exit: ExitId) {
        let target = self.exit_to(exit);
        self.branch(condition, target);
    }

    /// Out-of-line code that starts at `entry` and comes back here. `result` is what either way leaves a value in.
    fn cold(&mut self, entry: Label, result: Option<VReg>, body: impl FnOnce(&mut Self, Label)) {
        let done = self.label();
        self.code.extend(result.map(Lir::Keep));
        self.code.push(Lir::BeginCold);
        self.inst(Inst::Label(entry));
        body(self, done);
        self.inst(Inst::Jump(done));
        self.code.push(Lir::EndCold);
        self.inst(Inst::Label(done));
    }
}
