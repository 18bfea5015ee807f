//! What the registers are known to hold, and which scratch registers the current instruction has taken.
//!
//! Invariant: a slot in memory is always up to date, so forgetting is always safe. Whatever writes a register or a
//! slot must say so here before the next lookup.

use jitgen::machine::{Operand, Place, Register};

use crate::{R11, RAX};

const SCRATCH: [Register; 2] = [RAX, R11];
/// Far enough beyond any frame that no write overlaps it.
const NO_SLOT: u32 = 1 << 31;

pub struct Contents {
    /// The slot that each general register is a copy of.
    slots: [u32; 16],
    /// The constant in each of `SCRATCH`.
    constants: [Option<i64>; 2],
    /// A bit for each register that the current instruction relies on.
    taken: u16,
    last_taken: Register,
}

fn scratch_index(register: Register) -> Option<usize> {
    SCRATCH.iter().position(|&scratch| scratch == register)
}

impl Contents {
    pub fn new() -> Self {
        Contents { slots: [NO_SLOT; 16], constants: [None; 2], taken: 0, last_taken: R11 }
    }

    /// A general register that has the operand's value.
    pub fn holder(&self, operand: Operand) -> Option<Register> {
        match operand {
            Operand::Place(Place::Register(register)) => Some(register),
            Operand::Place(Place::FloatRegister(_)) => None,
            Operand::Place(Place::Slot(slot)) => self.slots.iter().position(|&held| held == slot).map(|at| at as u8),
            Operand::Constant(value) => {
                self.constants.iter().position(|&held| held == Some(value)).map(|at| SCRATCH[at])
            }
        }
    }

    /// A register that points near `address`, and the distance from it.
    pub fn pointer_near(&self, address: i64) -> Option<(Register, i32)> {
        let distance = |held: Option<i64>| i32::try_from(address.wrapping_sub(held?)).ok();
        SCRATCH.into_iter().zip(self.constants).find_map(|(register, held)| Some((register, distance(held)?)))
    }

    /// Notes that `register` equals `operand`, besides what it was known to equal.
    pub fn remember(&mut self, register: Register, operand: Operand) {
        match (operand, scratch_index(register)) {
            (Operand::Place(Place::Slot(slot)), _) => self.slots[usize::from(register)] = slot,
            (Operand::Constant(value), Some(index)) => self.constants[index] = Some(value),
            _ => {}
        }
    }

    pub fn forget_register(&mut self, register: Register) {
        self.slots[usize::from(register)] = NO_SLOT;
        if let Some(index) = scratch_index(register) {
            self.constants[index] = None;
        }
    }

    /// Forgets the slots that overlap `length` bytes of the frame.
    pub fn forget_frame_bytes(&mut self, start: u32, length: u32) {
        for slot in &mut self.slots {
            let overlaps = slot.wrapping_add(7).wrapping_sub(start) < length + 7;
            *slot = if overlaps { NO_SLOT } else { *slot };
        }
    }

    pub fn forget_slots(&mut self) {
        self.slots = [NO_SLOT; 16];
    }

    pub fn forget_all(&mut self) {
        *self = Contents::new();
    }

    pub fn is_free_scratch(&self, register: Register) -> bool {
        scratch_index(register).is_some() && self.taken & 1 << register == 0
    }

    /// The free scratch register whose contents will be missed least.
    pub fn free_scratch(&self) -> Option<Register> {
        let worth = |&(register, constant): &(Register, Option<i64>)| {
            let holds_something = constant.is_some() || self.slots[usize::from(register)] != NO_SLOT;
            (holds_something, holds_something && register == self.last_taken)
        };
        let free = SCRATCH.into_iter().zip(self.constants).filter(|&(register, _)| self.is_free_scratch(register));
        free.min_by_key(worth).map(|(register, _)| register)
    }

    /// Keeps `register` from being handed out until the next `release_all`.
    pub fn take(&mut self, register: Register) -> Register {
        if scratch_index(register).is_some() {
            self.taken |= 1 << register;
            self.last_taken = register;
        }
        register
    }

    pub fn take_scratch(&mut self) -> Register {
        self.take(self.free_scratch().expect("no instruction needs three scratch registers"))
    }

    pub fn release_all(&mut self) {
        self.taken = 0;
    }
}
