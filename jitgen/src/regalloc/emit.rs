//! Rewriting the function with its allocation, and adding what only now is known: saves around calls, and exit stubs.

use monoruby_vm::Value;

use super::operands::rename;
use super::{Allocation, Home, checker, jumps, moves};
use crate::ir::{ExitId, Graph, Reason};
use crate::lower::lir::{self, Call, Lir, LirFunction, VReg, frame};
use crate::machine::{
    Address, Base, CallTarget, Comparison, Condition, Inst, Label, MachineFunction, Operand, Place, Registers, Width,
};

/// The addresses that tie a function to the rest of the JIT.
pub struct Linkage {
    pub first_site: u32,
    /// A byte that is 0 once the code is invalid.
    pub validity_flag: usize,
    /// `fn(vm, handler_argument, frame) -> Value`, which finishes the function in the interpreter.
    pub exit_handler: usize,
    pub handler_argument: usize,
}

pub struct Emitted {
    pub function: MachineFunction,
    /// For each virtual register, where in the frame an exit or a stack walk finds it.
    pub frame_offsets: Vec<Option<u32>>,
}

struct Emitter<'a> {
    graph: &'a Graph,
    allocation: &'a Allocation,
    registers: &'a Registers,
    linkage: &'a Linkage,
    /// For each register that is used, its place in the frame.
    save_slots: Vec<Option<u32>>,
    frame_size: u32,
    out: Vec<Inst>,
    exits_taken: Vec<bool>,
    /// Each call that may exit, with where it leaves its outcome.
    call_results: Vec<(ExitId, Place)>,
}

/// Marks the start of the exit stubs.
pub const STUB_MARK: u32 = u32::MAX;

const SPARE: Place = Place::Slot(frame::RESULT);

fn in_frame(offset: u32) -> Address {
    Address { base: Base::Frame, index: None, offset: offset as i32 }
}

pub fn emit(
    graph: &Graph,
    function: &LirFunction,
    allocation: &Allocation,
    registers: &Registers,
    linkage: &Linkage,
) -> Emitted {
    let mut save_slots = vec![None; allocation.registers.len()];
    let mut size = frame::OUTGOING + 8 * function.outgoing_words;
    for home in allocation.homes.iter().flatten() {
        if let Home::Register(register) = *home {
            save_slots[usize::from(register)].get_or_insert_with(|| {
                size += 8;
                size - 8
            });
        }
    }
    let frame_size = (size + 8 * allocation.slot_count).next_multiple_of(16);
    let exits_taken = vec![false; graph.exits.len()];
    let mut emitter = Emitter {
        graph,
        allocation,
        registers,
        linkage,
        save_slots,
        frame_size,
        out: Vec::new(),
        exits_taken,
        call_results: Vec::new(),
    };
    let (mut cold, mut position) = (Vec::new(), 0);
    let mut expansions = Vec::new();
    for block in &function.blocks {
        if graph[block.id].predecessors.iter().any(|&from| from >= block.id) {
            emitter.out.push(Inst::AlignLoop);
        }
        emitter.out.push(Inst::Label(lir::block_label(block.id)));
        let mut last_mark = None;
        for lir in &block.code {
            let start = emitter.out.len();
            match lir {
                Lir::BeginCold | Lir::EndCold => {
                    std::mem::swap(&mut emitter.out, &mut cold);
                    emitter.out.extend(last_mark.filter(|_| matches!(lir, Lir::BeginCold)).map(Inst::Mark));
                }
                Lir::Inst(Inst::Mark(mark)) => emitter.out.push(Inst::Mark(*last_mark.insert(*mark))),
                _ => emitter.emit(lir, position),
            }
            if cfg!(debug_assertions) {
                let is_switch = matches!(lir, Lir::BeginCold | Lir::EndCold);
                expansions.push(if is_switch { Vec::new() } else { emitter.out[start..].to_vec() });
            }
            position += 3;
        }
    }
    emitter.out.append(&mut cold);
    let first_stub = emitter.out.len();
    emitter.exit_stubs([function.label_count, function.label_count + 1].map(Label));
    let frame_offsets: Vec<_> = allocation.homes.iter().map(|home| emitter.frame_offset((*home)?)).collect();
    if cfg!(debug_assertions) {
        let (expansions, stubs, frame_offsets) = (&expansions, &emitter.out[first_stub..], &frame_offsets);
        let subject = checker::Subject { graph, function, registers, expansions, stubs, frame_offsets };
        checker::check(&subject).unwrap_or_else(|fault| panic!("wrong register allocation in {fault}"));
    }
    let label_count = function.label_count + 2;
    jumps::tidy(&mut emitter.out, label_count);
    Emitted { function: MachineFunction { frame_size, label_count, insts: emitter.out }, frame_offsets }
}

impl Emitter<'_> {
    /// Slots count down from the top of the frame, where they have the shortest addresses.
    fn frame_offset(&self, home: Home) -> Option<u32> {
        match home {
            Home::Register(register) => self.save_slots[usize::from(register)],
            Home::Slot(slot) => Some(self.frame_size - 8 - 8 * slot),
        }
    }

    fn place(&self, register: VReg) -> Place {
        match self.allocation.homes[register.index()].expect("every register that is named has a home") {
            Home::Register(register) => self.allocation.registers[usize::from(register)],
            slot => Place::Slot(self.frame_offset(slot).unwrap_or_default()),
        }
    }

    fn operand(&self, operand: Operand<VReg>) -> Operand {
        match operand {
            Operand::Place(register) => Operand::Place(self.place(register)),
            Operand::Constant(constant) => Operand::Constant(constant),
        }
    }

    fn argument(&self, index: usize) -> Place {
        Place::Register(self.registers.arguments[index])
    }

    fn emit(&mut self, lir: &Lir, position: u32) {
        let moves = match lir {
            Lir::Inst(inst) => {
                let inst = rename(inst, |register, _| self.place(register));
                let is_needless = matches!(inst, Inst::Move { dst, src } if src == Operand::Place(dst));
                return self.out.extend((!is_needless).then_some(inst));
            }
            Lir::Parameters(parameters) => parameters
                .iter()
                .map(|&(dst, index)| (self.place(dst), Operand::Place(self.argument(index.into()))))
                .collect(),
            Lir::Moves(moves) => moves.iter().map(|&(dst, src)| (self.place(dst), self.operand(src))).collect(),
            Lir::Call(call) => return self.call(call, position + 1),
            Lir::MayExit(exit) => return self.exits_taken[exit.index()] = true,
            Lir::Keep(_) | Lir::BeginCold | Lir::EndCold => return,
        };
        moves::sequence(moves, SPARE, &mut self.out);
    }

    /// Each of these registers that is used, with its place in the frame.
    fn saved(&self, registers: impl Iterator<Item = usize>) -> Vec<(Place, Place)> {
        registers
            .filter_map(|register| Some((self.allocation.registers[register], Place::Slot(self.save_slots[register]?))))
            .collect()
    }

    fn save(&mut self, saved: &[(Place, Place)]) {
        self.out.extend(saved.iter().map(|&(register, slot)| Inst::Move { dst: slot, src: Operand::Place(register) }));
    }

    fn call(&mut self, call: &Call, position: u32) {
        let saved = self.saved(self.allocation.live_across(position));
        self.save(&saved);
        let arguments =
            call.args.iter().enumerate().map(|(index, &arg)| (self.argument(index), self.operand(arg))).collect();
        moves::sequence(arguments, SPARE, &mut self.out);
        if call.passes_values {
            self.out
                .push(Inst::LoadAddress { dst: self.argument(call.args.len()), address: in_frame(frame::OUTGOING) });
        }
        self.out.push(Inst::Call(call.target));
        let result = call.result.map_or(SPARE, |result| self.place(result));
        self.out.push(Inst::Move { dst: result, src: Operand::Place(Place::Register(self.registers.result)) });
        if let Some(exit) = call.exit {
            self.exit_after_call(exit, result, call.catches);
        }
        self.out.extend(saved.iter().map(|&(register, slot)| Inst::Move { dst: register, src: Operand::Place(slot) }));
    }

    fn exit_after_call(&mut self, exit: ExitId, result: Place, catches: bool) {
        let target = lir::exit_label(self.graph, exit);
        let unwinds = Condition::Int {
            comparison: Comparison::Equal,
            lhs: Operand::Place(result),
            rhs: Operand::Constant(Value::UNDEFINED.bits() as i64),
        };
        let flag = Address {
            base: Base::Operand(Operand::Constant(self.linkage.validity_flag as i64)),
            index: None,
            offset: 0,
        };
        let is_invalid = Condition::Memory {
            comparison: Comparison::Equal,
            lhs: flag,
            width: Width::Bits8,
            rhs: Operand::Constant(0),
        };
        let conditions = (!catches).then_some(unwinds).into_iter().chain([is_invalid]);
        self.out.extend(conditions.map(|condition| Inst::Branch { condition, target }));
        self.call_results.push((exit, result));
    }

    /// A guard's stub says which it is and saves every register. A call has done both, and adds its outcome.
    fn exit_stubs(&mut self, [save_all, leave]: [Label; 2]) {
        self.out.push(Inst::Mark(STUB_MARK));
        for (exit, result) in std::mem::take(&mut self.call_results) {
            let keep_result = Inst::Move { dst: Place::Slot(frame::RESULT), src: Operand::Place(result) };
            self.out.extend([Inst::Label(lir::exit_label(self.graph, exit)), keep_result, Inst::Jump(leave)]);
        }
        for exit in (0..self.graph.exits.len() as u32).map(ExitId).filter(|exit| self.exits_taken[exit.index()]) {
            debug_assert!(self.graph[exit].reason != Reason::AfterCall);
            let say_which = Inst::Move {
                dst: Place::Slot(frame::POSITION),
                src: Operand::Constant(frame::position(self.linkage.first_site + exit.0)),
            };
            self.out.extend([Inst::Label(lir::exit_label(self.graph, exit)), say_which, Inst::Jump(save_all)]);
        }
        self.out.push(Inst::Label(save_all));
        self.save(&self.saved(0..self.save_slots.len()));
        self.out.extend([
            Inst::Label(leave),
            Inst::Move { dst: self.argument(0), src: Operand::Constant(self.linkage.handler_argument as i64) },
            Inst::LoadAddress { dst: self.argument(1), address: in_frame(0) },
            Inst::Call(CallTarget::Address(self.linkage.exit_handler)),
            Inst::Move { dst: SPARE, src: Operand::Place(Place::Register(self.registers.result)) },
            Inst::Return(Operand::Place(SPARE)),
        ]);
    }
}
