//! One pass over a function: its frame, its control flow, and the choice of emitter for everything else.

use jitgen::machine::{Assembled, CallTarget, Inst, Label, MachineFunction, Operand, Place};

use crate::encode::{Memory, Rm};
use crate::integer::Undo;
use crate::layout::Code;
use crate::opcode::{Alu, CALL, JMP, LEA, MOVSXD, Size};
use crate::scratch::Contents;
use crate::{CONTEXT, Features, RAX, RDI, RSI, RSP, x64};

const PAGE_SIZE: u32 = 4096;

pub struct Emitter {
    pub code: Code,
    pub contents: Contents,
    pub features: Features,
    pub frame_size: u32,
    /// Set while operands are loaded between a comparison and its use.
    pub flags_live: bool,
    /// Emitted after the function's last instruction.
    pub undos: Vec<Undo>,
}

pub fn assemble(function: &MachineFunction, features: Features) -> Assembled {
    let mut emitter = Emitter {
        code: Code::new(function),
        contents: Contents::new(),
        features,
        frame_size: function.frame_size,
        flags_live: false,
        undos: Vec::new(),
    };
    emitter.make_frame();
    for inst in &function.insts {
        emitter.emit(inst);
        emitter.contents.release_all();
    }
    emitter.emit_undos();
    emitter.code.finish()
}

impl Emitter {
    fn emit(&mut self, inst: &Inst) {
        match *inst {
            Inst::Label(label) => {
                self.code.bind(label);
                self.contents.forget_all();
            }
            Inst::AlignLoop => self.code.align_loop(),
            Inst::Mark(id) => self.code.mark(id),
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
            Inst::Jump(target) => self.code.jump(target),
            Inst::Branch { condition, target } => self.branch(condition, target),
            Inst::JumpTable { index, ref targets } => self.jump_table(index, targets),
            Inst::Call(target) => self.call(target),
            Inst::Return(value) => self.leave(value),
        }
    }

    fn make_frame(&mut self) {
        x64!(self.code.bytes; push rbp; mov rbp, rsp);
        // Touching each page in turn keeps a large frame from stepping over the stack's guard page.
        let (pages, rest) = (self.frame_size / PAGE_SIZE, self.frame_size % PAGE_SIZE);
        if pages > 0 {
            x64!(self.code.bytes
                ; mov eax, pages as i32
                ; next_page:
                ; sub rsp, PAGE_SIZE as i32
                ; test [rsp], eax
                ; dec eax
                ; jnz BYTE <next_page
            );
        }
        if rest > 0 {
            self.code.alu_immediate(Alu::Sub, Size::Qword, RSP, rest as i32);
        }
    }

    fn leave(&mut self, value: Operand) {
        self.load(RAX, value);
        match self.frame_size {
            0 => x64!(self.code.bytes; pop rbp; ret),
            _ => x64!(self.code.bytes; leave; ret),
        }
    }

    fn call(&mut self, target: CallTarget) {
        let callee: Rm = match target {
            // Half the size of `mov rax, address; call rax`, and all calls to one function share the literal.
            CallTarget::Address(address) => self.code.literal(address as i64),
            CallTarget::Indirect(address) => self.absolute(address as i64, 0).into(),
            CallTarget::FirstArgumentField(offset) => Memory::at(RSI, offset).into(),
        };
        self.copy(RDI, CONTEXT);
        self.code.extended(CALL, callee);
        self.contents.forget_all();
    }

    fn jump_table(&mut self, index: Place, targets: &[Label]) {
        let index = self.read_register(Operand::Place(index));
        let table = self.contents.take_scratch();
        let target = self.contents.free_scratch().unwrap_or(index);
        let entries = self.code.table(targets);
        self.code.op(LEA, table, entries);
        self.code.op(MOVSXD, target, Memory::indexed(table, index, 2));
        self.code.op(Alu::Add.reg_rm(), target, table);
        self.code.extended(JMP, target);
        self.contents.forget_all();
    }
}
