//! Getting integers to where an instruction can use them, and results to their places.

use jitgen::machine::{Operand, Place, Register};

use crate::emit::Emitter;
use crate::encode::{Memory, Rm};
use crate::opcode::{Alu, LOAD, MOVQ_FROM_XMM, MOVQ_TO_XMM, STORE, STORE_IMM32, Size};
use crate::{RAX, RBP, RSP};

/// The second operand of a two-address instruction.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Rm(Rm),
    Immediate(i32),
}

impl From<Rm> for Source {
    fn from(rm: Rm) -> Self {
        Source::Rm(rm)
    }
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Source::Rm(register.into())
    }
}

pub fn immediate(operand: Operand) -> Option<i32> {
    match operand {
        Operand::Constant(value) => value.try_into().ok(),
        Operand::Place(_) => None,
    }
}

impl Emitter {
    pub fn frame(&self, offset: i32) -> Memory {
        let is_short = |displacement: i32| i8::try_from(displacement).is_ok();
        match offset.checked_sub_unsigned(self.frame_size) {
            Some(from_top) if is_short(from_top) || !is_short(offset) => Memory::at(RBP, from_top),
            _ => Memory::at(RSP, offset),
        }
    }

    pub fn slot(&self, slot: u32) -> Memory {
        self.frame(slot as i32)
    }

    /// The place itself, never a copy of it.
    pub fn place(&self, place: Place) -> Rm {
        match place {
            Place::Register(register) | Place::FloatRegister(register) => register.into(),
            Place::Slot(slot) => self.slot(slot).into(),
        }
    }

    /// A register that already has the operand's value. It may be the instruction's destination.
    pub fn holder(&mut self, operand: Operand) -> Option<Register> {
        self.contents.holder(operand).map(|register| self.contents.take(register))
    }

    pub fn read_register(&mut self, operand: Operand) -> Register {
        self.holder(operand).unwrap_or_else(|| {
            let scratch = self.contents.take_scratch();
            self.load(scratch, operand);
            scratch
        })
    }

    pub fn read(&mut self, operand: Operand) -> Rm {
        match (self.holder(operand), operand) {
            (Some(register), _) => register.into(),
            (None, Operand::Place(Place::Slot(slot))) => self.slot(slot).into(),
            (None, _) => self.read_register(operand).into(),
        }
    }

    pub fn source(&mut self, operand: Operand) -> Source {
        immediate(operand).map_or_else(|| self.read(operand).into(), Source::Immediate)
    }

    /// A source that can be combined with `first`: an instruction has only one memory operand.
    pub fn source_for(&mut self, first: Rm, operand: Operand) -> Source {
        match first {
            Rm::Register(_) => self.source(operand),
            _ => immediate(operand).map_or_else(|| self.read_register(operand).into(), Source::Immediate),
        }
    }

    pub fn load(&mut self, dst: Register, src: Operand) {
        match (self.contents.holder(src), src) {
            (Some(holder), _) if holder == dst => return,
            (_, Operand::Constant(0)) if !self.flags_live => {
                self.code.op(Alu::Xor.reg_rm().sized(Size::Default), dst, dst);
            }
            (Some(holder), _) => self.code.op(LOAD, dst, holder),
            (None, Operand::Constant(value)) => self.code.move_immediate(dst, value),
            (None, Operand::Place(Place::FloatRegister(float))) => self.code.op(MOVQ_FROM_XMM, float, dst),
            (None, Operand::Place(place)) => self.code.op(LOAD, dst, self.place(place)),
        }
        self.contents.forget_register(dst);
        self.contents.remember(dst, src);
    }

    pub fn copy(&mut self, dst: Register, src: Register) {
        self.load(dst, Operand::Place(Place::Register(src)));
    }

    /// A scratch register with the operand's value, to be overwritten.
    pub fn scratch_copy(&mut self, operand: Operand) -> Register {
        let scratch = match self.contents.holder(operand) {
            Some(holder) if self.contents.is_free_scratch(holder) => self.contents.take(holder),
            _ => self.contents.take_scratch(),
        };
        self.load(scratch, operand);
        scratch
    }

    /// A register with the value of `lhs` that a two-address instruction may overwrite while it reads `rhs`.
    pub fn accumulator(&mut self, dst: Place, lhs: Operand, rhs: Option<Source>) -> Register {
        match dst {
            Place::Register(register) if lhs == Operand::Place(dst) || rhs != Some(register.into()) => {
                self.load(register, lhs);
                register
            }
            _ => self.scratch_copy(lhs),
        }
    }

    /// Where to compute `dst` with one instruction, which reads all its operands before it writes.
    pub fn result_register(&mut self, dst: Place) -> Register {
        match dst {
            Place::Register(register) => register,
            _ => self.contents.take(self.contents.free_scratch().unwrap_or(RAX)),
        }
    }

    /// Moves a value that was just computed in `result` to its place.
    pub fn write(&mut self, dst: Place, result: Register) {
        self.contents.forget_register(result);
        self.move_register(dst, result);
    }

    /// Notes that an instruction changed `place` where it is.
    pub fn changed(&mut self, place: Place) {
        match place {
            Place::Register(register) => self.contents.forget_register(register),
            Place::FloatRegister(_) => {}
            Place::Slot(slot) => self.contents.forget_frame_bytes(slot, 8),
        }
    }

    fn move_register(&mut self, dst: Place, src: Register) {
        match dst {
            Place::Register(register) => self.copy(register, src),
            Place::FloatRegister(float) => self.code.op(MOVQ_TO_XMM, float, src),
            Place::Slot(slot) => {
                self.code.op(STORE, src, self.slot(slot));
                self.changed(dst);
                self.contents.remember(src, Operand::Place(dst));
            }
        }
    }

    pub fn move_operand(&mut self, dst: Place, src: Operand) {
        match (dst, src) {
            _ if src == Operand::Place(dst) => {}
            (Place::Register(register), _) => self.load(register, src),
            (Place::FloatRegister(float), _) => self.load_float(float, src),
            (Place::Slot(_), Operand::Place(Place::FloatRegister(float))) => self.write_float(dst, float),
            (Place::Slot(slot), _) => match immediate(src) {
                Some(value) => {
                    self.code.extended_imm32(STORE_IMM32, self.slot(slot), value);
                    self.changed(dst);
                }
                None => {
                    let register = self.read_register(src);
                    self.move_register(dst, register);
                }
            },
        }
    }
}
