//! Random sequences over a handful of places, so that what one instruction leaves in a register meets the next.

use backend_tests::evaluate::{is_shift, size_of};
use backend_tests::{at, field, frame};
use fastrand::Rng;
use jitgen::machine::{Address, Base, Condition, Inst, MAX_COPY_WORDS, Operand, Place, Registers, UnaryOp, Width};

use crate::machine::on_each_machine;
use crate::program::Program;
use crate::values::*;

const PROGRAMS: u64 = 8000;
const STEPS: usize = 60;

#[test]
fn random_programs() {
    on_each_machine(|machine| {
        for seed in 0..PROGRAMS {
            let mut rng = Rng::with_seed(seed);
            let mut program = Program::new(machine, &mut rng);
            let pool = Pool::new(&mut program, machine.backend.registers());
            for _ in 0..STEPS {
                pool.add_instruction(&mut program);
            }
            program.check();
        }
    });
}

/// The places and constants of one program.
struct Pool {
    integers: [Place; 6],
    floats: [Place; 4],
    constants: [i64; 3],
}

impl Pool {
    fn new(program: &mut Program, registers: &Registers) -> Self {
        let [s, t, u] = [0, 1, program.rng.u32(2..20)].map(|index| program.slot(index));
        let [a, b, c] = [(); 3].map(|()| Place::Register(pick(program.rng, registers.general)));
        let [x, y] = [(); 2].map(|()| Place::FloatRegister(pick(program.rng, registers.float)));
        Pool { integers: [a, b, c, s, t, u], floats: [x, y, s, u], constants: [(); 3].map(|()| integer(program.rng)) }
    }

    fn place(&self, program: &mut Program) -> Place {
        pick(program.rng, &self.integers)
    }

    fn float_place(&self, program: &mut Program) -> Place {
        pick(program.rng, &self.floats)
    }

    fn any_place(&self, program: &mut Program) -> Place {
        if program.rng.u8(..5) == 0 { self.float_place(program) } else { self.place(program) }
    }

    fn operand(&self, program: &mut Program) -> Operand {
        match program.rng.u8(..10) {
            0 => Operand::Constant(integer(program.rng)),
            1 | 2 => Operand::Constant(pick(program.rng, &self.constants)),
            _ => at(self.place(program)),
        }
    }

    fn float_operand(&self, program: &mut Program) -> Operand {
        if program.rng.u8(..4) == 0 {
            Operand::Constant(float_bits(program.rng))
        } else {
            at(self.float_place(program))
        }
    }

    fn any_operand(&self, program: &mut Program) -> Operand {
        if program.rng.u8(..5) == 0 { self.float_operand(program) } else { self.operand(program) }
    }

    fn operand_of(&self, program: &mut Program, value: i64) -> Operand {
        let place = program.rng.bool().then(|| self.place(program));
        program.operand(place, value)
    }

    fn any_address(&self, program: &mut Program) -> Address {
        let base = match program.rng.u8(..5) {
            0 => Base::Context,
            _ => Base::Operand(self.operand(program)),
        };
        let index = program.rng.bool().then(|| (self.place(program), program.rng.u8(..4)));
        Address { base, index, offset: pick(program.rng, OFFSETS) }
    }

    fn valid_address(&self, program: &mut Program, length: usize) -> Address {
        let mut address = self.any_address(program);
        if program.rng.u8(..4) == 0 {
            address.base = Base::Frame;
        }
        program.aim(address, length)
    }

    fn condition(&self, program: &mut Program) -> Condition {
        let comparison = pick(program.rng, &COMPARISONS);
        match program.rng.u8(..4) {
            0 => {
                let width = pick(program.rng, &WIDTHS);
                let value = (integer(program.rng) as u64 >> (64 - 8 * size_of(width))) as i64;
                let rhs = if width == Width::Bits64 { self.operand(program) } else { self.operand_of(program, value) };
                Condition::Memory { comparison, lhs: self.valid_address(program, size_of(width)), width, rhs }
            }
            1 => Condition::Float {
                comparison: pick(program.rng, &FLOAT_COMPARISONS),
                negated: program.rng.bool(),
                lhs: self.float_operand(program),
                rhs: self.float_operand(program),
            },
            _ => Condition::Int { comparison, lhs: self.operand(program), rhs: self.operand(program) },
        }
    }

    fn add_few(&self, program: &mut Program) {
        for _ in 0..program.rng.u8(..4) {
            self.add_instruction(program);
        }
    }

    fn add_instruction(&self, program: &mut Program) {
        let (dst, width) = (self.place(program), pick(program.rng, &WIDTHS));
        let (lhs, rhs) = (self.operand(program), self.operand(program));
        let inst = match program.rng.u8(..32) {
            0..8 => Inst::Move { dst: self.any_place(program), src: self.any_operand(program) },
            8..17 => {
                let (op, count) = (pick(program.rng, &BINARY_OPS), program.rng.i64(0..64));
                Inst::Binary { op, dst, lhs, rhs: if is_shift(op) { self.operand_of(program, count) } else { rhs } }
            }
            17 | 18 => {
                let op = pick(program.rng, &CHECKED_OPS);
                let checked = |overflow| Inst::Checked { op, dst, lhs, rhs, overflow };
                program.push_jump(checked, |program| self.add_few(program));
                return;
            }
            19 | 20 => {
                let condition = self.condition(program);
                program.push_jump(|target| Inst::Branch { condition, target }, |program| self.add_few(program));
                return;
            }
            21 | 22 => Inst::Select { dst, condition: self.condition(program), if_true: lhs, if_false: rhs },
            23 => Inst::Load { dst: self.any_place(program), address: self.valid_address(program, 8), width },
            24 | 25 => Inst::Store { src: self.any_operand(program), address: self.valid_address(program, 8), width },
            26 => Inst::LoadAddress { dst, address: self.any_address(program) },
            27 => {
                let words = program.rng.u8(1..=MAX_COPY_WORDS as u8);
                let [to, from] = [(); 2].map(|()| self.valid_address(program, 8 * usize::from(words)));
                Inst::CopyWords { to, from, words, rotate: program.rng.u8(..words) }
            }
            28 => Inst::Float {
                op: pick(program.rng, &FLOAT_OPS),
                dst: self.float_place(program),
                lhs: self.float_operand(program),
                rhs: self.float_operand(program),
            },
            29 => match pick(program.rng, &UNARY_OPS) {
                op @ UnaryOp::IntToFloat => Inst::Unary { op, dst: self.float_place(program), src: lhs },
                op @ UnaryOp::FloatToInt => Inst::Unary { op, dst, src: self.float_operand(program) },
                op => Inst::Unary { op, dst: self.float_place(program), src: self.float_operand(program) },
            },
            30 => return self.store_through_frame_pointer(program, width),
            _ if program.rng.bool() => Inst::AlignLoop,
            _ => {
                let index = program.rng.usize(..3);
                program.set(dst, index as i64);
                let table = |label| Inst::JumpTable { index: dst, targets: vec![label; index + 1].into() };
                program.push_jump(table, |program| self.add_few(program));
                return;
            }
        };
        program.push(inst);
    }

    /// Changes a slot behind the back of a backend that remembers it.
    fn store_through_frame_pointer(&self, program: &mut Program, width: Width) {
        let (pointer, Place::Slot(slot)) = (self.place(program), self.integers[3]) else { unreachable!() };
        if pointer != Place::Slot(slot) {
            program.push(Inst::LoadAddress { dst: pointer, address: frame(slot as i32 + 24) });
            let src = Operand::Constant(integer(program.rng));
            program.push(Inst::Store { address: field(at(pointer), -24), src, width });
            program.push(Inst::Move { dst: pointer, src: at(Place::Slot(slot)) });
        }
    }
}
