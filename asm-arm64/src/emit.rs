//! One pass over a function: its frame, its calls, its data, and the choice of emitter for everything else.

use std::ops::Range;

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, VecAssembler};
use foldhash::HashMap;
use jitgen::machine::{Address, Assembled, Base, CallTarget, Inst, Label, MachineFunction, Operand, Place, Width};

use crate::branch::References;
use crate::scratch::Scratch;
use crate::{CONTEXT, REGISTERS, a64};

const PAGE_SIZE: u32 = 4096;
const LOOP_ALIGNMENT: u32 = 16;

pub struct Emitter<'a> {
    pub code: VecAssembler<Aarch64Relocation>,
    pub scratch: Scratch,
    pub references: &'a mut References,
    frame_size: u32,
    labels: Vec<DynamicLabel>,
    marks: Vec<(u32, u32)>,
    literals: Vec<(DynamicLabel, i64)>,
    literal_labels: HashMap<i64, DynamicLabel>,
    tables: Vec<(Range<u32>, &'a [Label])>,
}

pub fn assemble(function: &MachineFunction) -> Assembled {
    let mut references = References::default();
    loop {
        let mut emitter = Emitter::new(function, &mut references);
        emitter.make_frame();
        for inst in &function.insts {
            emitter.emit(inst);
            emitter.scratch.release_all();
        }
        if let Some(assembled) = emitter.finish() {
            return assembled;
        }
    }
}

impl<'a> Emitter<'a> {
    fn new(function: &MachineFunction, references: &'a mut References) -> Self {
        let mut code = VecAssembler::new(0);
        code.reserve_ops(function.insts.len() * 8);
        Emitter {
            labels: (0..function.label_count).map(|_| code.new_dynamic_label()).collect(),
            code,
            scratch: Scratch::default(),
            references,
            frame_size: function.frame_size,
            marks: Vec::new(),
            literals: Vec::new(),
            literal_labels: HashMap::default(),
            tables: Vec::new(),
        }
    }

    pub fn offset(&self) -> u32 {
        self.code.offset().0 as u32
    }

    pub fn label(&self, label: Label) -> DynamicLabel {
        self.labels[label.0 as usize]
    }

    pub fn literal(&mut self, value: i64) -> DynamicLabel {
        *self.literal_labels.entry(value).or_insert_with(|| {
            let label = self.code.new_dynamic_label();
            self.literals.push((label, value));
            label
        })
    }

    fn emit(&mut self, inst: &'a Inst) {
        match *inst {
            Inst::Label(label) => {
                let label = self.label(label);
                a64!(self.code; =>label);
                self.scratch.forget_all();
            }
            Inst::AlignLoop => {
                while !self.offset().is_multiple_of(LOOP_ALIGNMENT) {
                    a64!(self.code; nop);
                }
            }
            Inst::Mark(id) => self.marks.push((id, self.offset())),
            Inst::Move { dst, src } => self.move_operand(dst, src),
            Inst::Load { dst, address, width } => self.load_memory(dst, address, width),
            Inst::Store { address, src, width } => self.store_memory(address, src, width),
            Inst::LoadAddress { dst, address } => self.load_address(dst, address),
            Inst::CopyWords { to, from, words, rotate } => self.copy_words(to, from, words, rotate),
            Inst::Binary { op, dst, lhs, rhs } => self.binary(op, dst, lhs, rhs),
            Inst::Checked { op, dst, lhs, rhs, overflow } => self.checked(op, dst, lhs, rhs, overflow),
            Inst::Float { op, dst, lhs, rhs } => self.float_binary(op, dst, lhs, rhs),
            Inst::Unary { op, dst, src } => self.unary(op, dst, src),
            Inst::Select { dst, condition, if_true, if_false } => self.select(dst, condition, if_true, if_false),
            Inst::Jump(target) => self.jump(target),
            Inst::Branch { condition, target } => self.branch(condition, target),
            Inst::JumpTable { index, ref targets } => self.jump_table(index, targets),
            Inst::Call(target) => self.call(target),
            Inst::Return(value) => self.leave(value),
        }
    }

    fn make_frame(&mut self) {
        a64!(self.code; stp x29, x30, [sp, -16]!; mov x29, sp);
        // Touching each page in turn keeps a large frame from stepping over the stack's guard page.
        let (pages, rest) = (self.frame_size / PAGE_SIZE, self.frame_size % PAGE_SIZE);
        if pages > 0 {
            self.load_constant(16, pages.into());
            a64!(self.code
                ; next_page:
                ; sub sp, sp, PAGE_SIZE >> 12, lsl 12
                ; str xzr, [sp]
                ; subs x16, x16, 1
                ; b.ne <next_page
            );
        }
        if rest > 0 {
            a64!(self.code; sub sp, sp, rest);
        }
    }

    fn leave(&mut self, value: Operand) {
        self.load(REGISTERS.result, value);
        if self.frame_size > 0 {
            a64!(self.code; mov sp, x29);
        }
        a64!(self.code; ldp x29, x30, [sp], 16; ret);
    }

    fn call(&mut self, target: CallTarget) {
        let mut stored_at = |pointer, offset| {
            self.read_memory(Address { base: Base::Operand(pointer), index: None, offset }, Width::Bits64)
        };
        let callee = match target {
            CallTarget::Address(address) => self.read_constant(address as i64),
            CallTarget::Indirect(address) => stored_at(Operand::Constant(address as i64), 0),
            CallTarget::FirstArgumentField(offset) => {
                stored_at(Operand::Place(Place::Register(REGISTERS.arguments[0])), offset)
            }
        };
        a64!(self.code; mov x0, X(CONTEXT); blr X(callee));
        self.scratch.forget_all();
    }

    /// The table follows the jump, where `adr` always reaches it. It holds distances from its own start.
    fn jump_table(&mut self, index: Place, targets: &'a [Label]) {
        let index = self.read(Operand::Place(index));
        let (table, target) = (self.scratch.take(), self.scratch.take());
        let entries = self.code.new_dynamic_label();
        a64!(self.code
            ; adr X(table), =>entries
            ; ldrsw X(target), [X(table), X(index), lsl 2]
            ; add X(target), X(table), X(target)
            ; br X(target)
            ; =>entries
        );
        let start = self.offset();
        self.code.extend(std::iter::repeat_n(0u8, 4 * targets.len()));
        self.tables.push((start..self.offset(), targets));
    }

    /// `None` if a reference fell short, and the function must be assembled again.
    fn finish(mut self) -> Option<Assembled> {
        let code_end = self.offset();
        for &(label, value) in &self.literals {
            a64!(self.code; .align 8; =>label; .i64 value);
        }
        let literals = (!self.literals.is_empty()).then_some(code_end..self.offset());

        let offset_of = |label| self.code.labels().resolve_dynamic(label).expect("a jump's target is bound").0 as u32;
        if !self.references.all_reach(offset_of) {
            return None;
        }
        let mut entries = Vec::new();
        for (table, targets) in &self.tables {
            let distances = targets.iter().map(|&target| offset_of(self.label(target)).wrapping_sub(table.start));
            entries.extend(table.clone().step_by(4).zip(distances));
        }
        let mut bytes = self.code.finalize().expect("a function is smaller than the 128 MB that `b` reaches");
        for (offset, distance) in entries {
            bytes[offset as usize..][..4].copy_from_slice(&distance.to_le_bytes());
        }
        let data = self.tables.into_iter().map(|(table, _)| table).chain(literals).collect();
        Some(Assembled { bytes, marks: self.marks, data })
    }
}
