//! A program that is evaluated as it is built, and then checked against the real machine.

use std::cell::UnsafeCell;

use backend_tests::evaluate::{FRAME_ADDRESS, HEAP_SIZE, State, WINDOW_SIZE};
use backend_tests::{at, context, function};
use fastrand::Rng;
use jitgen::machine::{Address, Base, Inst, Label, Operand, Place, Width};

use crate::machine::Machine;
use crate::values::{integer, pick};

/// Frame sizes and window offsets, around the limits of each way to address a slot.
const SMALL_FRAMES: [(u32, u32); 3] = [(160, 0), (512, 64), (1024, 800)];
const LARGE_FRAMES: [(u32, u32); 4] = [(4352, 4032), (40_000, 32_704), (70_000, 69_840), (0x100_1000, 0x100_0040)];

/// The heap's last byte is kept for recording which way branches went.
const TRAIL: i32 = HEAP_SIZE as i32 - 1;

/// What the context points to.
#[repr(C)]
struct Context {
    heap: [u8; HEAP_SIZE],
    /// Each place's value before and after the program.
    places: [i64; 64 + WINDOW_SIZE / 8],
}

pub struct Program<'a> {
    machine: &'a Machine,
    pub rng: &'a mut Rng,
    context: Box<UnsafeCell<Context>>,
    frame_size: u32,
    initial: State,
    pub state: State,
    body: Vec<Inst>,
    label_count: u32,
}

impl<'a> Program<'a> {
    /// Starts with random values everywhere.
    pub fn new(machine: &'a Machine, rng: &'a mut Rng) -> Self {
        let context = Box::new(UnsafeCell::new(Context { heap: [0; _], places: [0; _] }));
        let (frame_size, window_offset) = match rng.u8(..) {
            0 => pick(rng, &LARGE_FRAMES),
            1..32 => pick(rng, &LARGE_FRAMES[..3]),
            _ => pick(rng, &SMALL_FRAMES),
        };
        let mut state = State {
            general: std::array::from_fn(|_| integer(rng)),
            float: std::array::from_fn(|_| crate::values::float_bits(rng)),
            window: [0; _],
            window_offset,
            heap: [0; _],
            heap_address: context.get() as i64,
        };
        rng.fill(&mut state.window);
        rng.fill(&mut state.heap);
        Program { machine, rng, context, frame_size, initial: state.clone(), state, body: Vec::new(), label_count: 0 }
    }

    pub fn slot(&self, index: u32) -> Place {
        Place::Slot(self.state.window_offset + 8 * index)
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    /// Binds a label, after which a backend can assume nothing about its registers.
    pub fn start_block(&mut self) {
        let label = self.new_label();
        self.body.push(Inst::Label(label));
    }

    pub fn set(&mut self, place: Place, value: i64) {
        if self.body.is_empty() {
            self.initial.set(place, value);
            self.state.set(place, value);
        } else {
            self.push(Inst::Move { dst: place, src: Operand::Constant(value) });
            if self.rng.u8(..4) == 0 {
                self.start_block();
            }
        }
    }

    /// `place` after setting it to `value`, or else the constant.
    pub fn operand(&mut self, place: Option<Place>, value: i64) -> Operand {
        place.inspect(|&place| self.set(place, value)).map_or(Operand::Constant(value), at)
    }

    /// Sets the address's base and index so that it points at `length` bytes of the heap or the frame. An address that
    /// has neither gets a new offset instead.
    pub fn aim(&mut self, mut address: Address, length: usize) -> Address {
        let (start, size) = match address.base {
            Base::Frame => (FRAME_ADDRESS + i64::from(self.state.window_offset), WINDOW_SIZE),
            _ => (self.state.heap_address, TRAIL as usize),
        };
        let alignment = pick(self.rng, &[1, 8, 16]);
        let target = start + (self.rng.usize(..=size - length) / alignment * alignment) as i64;
        let miss = |this: &Self, address| target.wrapping_sub(this.state.address(address));
        match (address.base, address.index) {
            (Base::Operand(Operand::Constant(pointer)), index) if index.is_none() || self.rng.bool() => {
                address.base = Base::Operand(Operand::Constant(pointer.wrapping_add(miss(self, address))));
            }
            (Base::Operand(Operand::Place(base)), index) if index.is_none_or(|(index, _)| index != base) => {
                self.set(base, self.state.get(at(base)).wrapping_add(miss(self, address)));
            }
            (base, Some((index, shift))) => {
                let step = (1 << shift) + i64::from(base == Base::Operand(at(index)));
                self.set(index, 0);
                self.set(index, miss(self, address) / step);
                address.offset = address.offset.wrapping_add(miss(self, address) as i32);
            }
            (_, None) => address.offset = address.offset.wrapping_add(miss(self, address) as i32),
        }
        address
    }

    /// Adds an instruction, unless what it would do is unspecified.
    pub fn push(&mut self, inst: Inst) -> bool {
        self.step(inst).is_some()
    }

    fn step(&mut self, inst: Inst) -> Option<Option<Label>> {
        let jump = self.state.step(&inst).ok()?;
        self.body.push(inst);
        Some(jump)
    }

    /// Adds an instruction that may jump over whatever `skipped` adds.
    pub fn push_jump(&mut self, inst: impl FnOnce(Label) -> Inst, skipped: impl FnOnce(&mut Self)) -> bool {
        let label = self.new_label();
        let Some(jump) = self.step(inst(label)) else { return false };
        let state_at_jump = self.state.clone();
        let trail = i64::from(self.state.heap[TRAIL as usize]) + 1;
        self.push(Inst::Store { address: context(TRAIL), src: Operand::Constant(trail & 0xff), width: Width::Bits8 });
        skipped(self);
        self.body.push(Inst::Label(label));
        if jump.is_some() {
            self.state = state_at_jump;
        }
        true
    }

    pub fn check(mut self) {
        let backend = &self.machine.backend;
        let registers = backend.registers();
        let places: Vec<Place> = (0..WINDOW_SIZE as u32 / 8)
            .map(|index| self.slot(index))
            .chain(registers.general.iter().copied().map(Place::Register))
            .chain(registers.float.iter().copied().map(Place::FloatRegister))
            .collect();
        let homes = || places.iter().copied().zip((HEAP_SIZE as i32..).step_by(8).map(context));
        let width = Width::Bits64;
        let (start, end) = (self.new_label(), self.new_label());
        let mut insts: Vec<Inst> = homes().map(|(dst, address)| Inst::Load { dst, address, width }).collect();
        insts.extend([Inst::Label(start), Inst::Mark(0)]);
        insts.extend(self.body.iter().cloned());
        insts.extend([Inst::Mark(1), Inst::Label(end)]);
        insts.extend(homes().map(|(place, address)| Inst::Store { address, src: at(place), width }));
        insts.push(Inst::Return(Operand::Constant(0)));
        let function = function(self.frame_size, insts);

        let context = self.context.get_mut();
        context.heap = self.initial.heap;
        for (home, &place) in context.places.iter_mut().zip(&places) {
            *home = self.initial.get(at(place));
        }
        self.machine.call(&self.machine.install(&function), self.context.get() as usize, [0; 4]);

        let context = self.context.get_mut();
        let mut wrong = Vec::new();
        for (&place, &actual) in places.iter().zip(&context.places) {
            let (before, expected) = (self.initial.get(at(place)), self.state.get(at(place)));
            if actual != expected {
                wrong.push(format!("{place:?} was {before:#x}, and became {actual:#x} instead of {expected:#x}"));
            }
        }
        if context.heap != self.state.heap {
            wrong.push(format!("the heap became {:x?} instead of {:x?}", context.heap, self.state.heap));
        }
        if !wrong.is_empty() {
            let code = backend.assemble(&function);
            let body = code.marks[0].1..code.marks[code.marks.len() - 1].1;
            wrong.extend(self.body.iter().map(|inst| format!("{inst:?}")));
            let lines = backend.disassemble(&code).into_iter().filter(|(offset, _)| body.contains(offset));
            wrong.extend(lines.map(|(offset, text)| format!("{offset:6x}  {text}")));
            panic!("{}", wrong.join("\n"));
        }
    }
}
