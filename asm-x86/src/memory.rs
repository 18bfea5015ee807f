//! Addresses, loads, stores and block copies.

use jitgen::machine::{Address, Base, FloatRegister, MAX_COPY_WORDS, Operand, Place, Register, Width};

use crate::emit::Emitter;
use crate::encode::Memory;
use crate::opcode::{
    LEA, LOAD, LOAD32, MOVHPS_LOAD, MOVSD_LOAD, MOVSD_STORE, MOVUPS_LOAD, MOVUPS_STORE, MOVZX8, Opcode, STORE,
    STORE_IMM32, STORE8, STORE8_IMM8, Size,
};
use crate::operand::immediate;
use crate::{CONTEXT, x64};

/// Shorter copies do not win back the `vzeroupper` that must follow 256-bit moves.
const MIN_WORDS_FOR_AVX: u8 = 8;

impl Emitter {
    /// Takes a scratch register for each of the base and the index that is not in a register.
    pub fn address(&mut self, Address { base, index, offset }: Address) -> Memory {
        if let Some((index, _)) = index {
            // Claimed first, so that loading the base does not evict it.
            self.holder(Operand::Place(index));
        }
        let memory = match base {
            Base::Context => Memory::at(CONTEXT, offset),
            Base::Frame => self.frame(offset),
            Base::Operand(Operand::Constant(pointer)) => self.absolute(pointer, offset),
            Base::Operand(pointer) => Memory::at(self.read_register(pointer), offset),
        };
        Memory { index: index.map(|(index, shift)| (self.read_register(Operand::Place(index)), shift)), ..memory }
    }

    pub fn absolute(&mut self, pointer: i64, offset: i32) -> Memory {
        let address = pointer.wrapping_add(offset.into());
        if let Ok(displacement) = i32::try_from(address) {
            Memory { base: None, index: None, displacement }
        } else if let Some((register, distance)) = self.contents.pointer_near(address) {
            Memory::at(self.contents.take(register), distance)
        } else {
            Memory::at(self.read_register(Operand::Constant(pointer)), offset)
        }
    }

    /// Computes `memory` into one scratch register, and frees any other.
    fn collapse(&mut self, memory: Memory) -> Memory {
        self.contents.release_all();
        let pointer = self.contents.take_scratch();
        self.code.op(LEA, pointer, memory);
        self.contents.forget_register(pointer);
        Memory::at(pointer, 0)
    }

    /// Brings `operand` into a register although `memory` may have taken both scratch registers.
    pub fn read_register_beside(&mut self, memory: &mut Memory, operand: Operand) -> Register {
        if self.contents.holder(operand).is_none() && self.contents.free_scratch().is_none() {
            *memory = self.collapse(*memory);
        }
        self.read_register(operand)
    }

    pub fn load_memory(&mut self, dst: Place, address: Address, width: Width) {
        let memory = self.address(address);
        if let Place::FloatRegister(float) = dst {
            return self.code.op(MOVSD_LOAD, float, memory);
        }
        let opcode = match width {
            Width::Bits8 => MOVZX8,
            Width::Bits32 => LOAD32,
            Width::Bits64 => LOAD,
        };
        self.compute(opcode, dst, memory);
    }

    pub fn load_address(&mut self, dst: Place, address: Address) {
        match address {
            Address { base: Base::Operand(Operand::Constant(pointer)), index: None, offset } => {
                self.move_operand(dst, Operand::Constant(pointer.wrapping_add(offset.into())));
            }
            Address { base: Base::Operand(pointer), index: None, offset: 0 } => self.move_operand(dst, pointer),
            _ => {
                let memory = self.address(address);
                self.compute(LEA, dst, memory);
            }
        }
    }

    pub fn store_memory(&mut self, address: Address, src: Operand, width: Width) {
        let mut memory = self.address(address);
        match (src, width, immediate(src)) {
            (Operand::Place(Place::FloatRegister(float)), ..) => self.code.op(MOVSD_STORE, float, memory),
            (Operand::Constant(value), Width::Bits8, _) => self.code.extended_imm8(STORE8_IMM8, memory, value as u8),
            (Operand::Constant(value), Width::Bits32, _) => {
                self.code.extended_imm32(STORE_IMM32.sized(Size::Default), memory, value as i32);
            }
            (_, _, Some(value)) => self.code.extended_imm32(STORE_IMM32, memory, value),
            _ => {
                let register = self.read_register_beside(&mut memory, src);
                let opcode = match width {
                    Width::Bits8 => STORE8,
                    Width::Bits32 => STORE.sized(Size::Default),
                    Width::Bits64 => STORE,
                };
                self.code.op(opcode, register, memory);
            }
        }
        self.stored(address, 8);
    }

    /// Forgets the slots that a store of at most `length` bytes may have changed.
    fn stored(&mut self, address: Address, length: u32) {
        match (address.base, address.index) {
            (Base::Context, None) => {}
            (Base::Frame, None) => self.contents.forget_frame_bytes(address.offset as u32, length),
            _ => self.contents.forget_slots(),
        }
    }

    pub fn copy_words(&mut self, to: Address, from: Address, words: u8, rotate: u8) {
        let avx = self.features.avx2 && words >= MIN_WORDS_FOR_AVX;

        let source = self.block(from);
        for piece in pieces(words, rotate, avx) {
            let first = word(source, piece.from);
            if piece.wraps {
                self.vector_move(MOVSD_LOAD, piece.register, first, avx);
                match avx {
                    true => self.code.vex(MOVHPS_LOAD, piece.register, piece.register, source),
                    false => self.code.op(MOVHPS_LOAD, piece.register, source),
                }
            } else {
                self.vector_move(piece.opcode(MOVSD_LOAD, MOVUPS_LOAD), piece.register, first, avx);
            }
        }

        self.contents.release_all();
        let destination = self.block(to);
        for piece in pieces(words, rotate, avx) {
            self.vector_move(piece.opcode(MOVSD_STORE, MOVUPS_STORE), piece.register, word(destination, piece.to), avx);
        }
        if avx {
            // SSE instructions are slow while any upper half is in use.
            x64!(self.code.bytes; vzeroupper);
        }
        self.stored(to, 8 * u32::from(words));
    }

    /// An address from which a displacement reaches every word of a copy.
    fn block(&mut self, address: Address) -> Memory {
        let memory = self.address(address);
        if memory.offset_by(8 * MAX_COPY_WORDS as i32).is_some() { memory } else { self.collapse(memory) }
    }

    fn vector_move(&mut self, opcode: Opcode, register: FloatRegister, memory: Memory, avx: bool) {
        if avx { self.code.vex(opcode, register, 0, memory) } else { self.code.op(opcode, register, memory) }
    }
}

fn word(block: Memory, index: u8) -> Memory {
    Memory { displacement: block.displacement + 8 * i32::from(index), ..block }
}

/// The words of a copy that travel in one vector register.
struct Piece {
    register: FloatRegister,
    to: u8,
    from: u8,
    words: u8,
    /// It is the source's last word and then its first.
    wraps: bool,
}

impl Piece {
    fn opcode(&self, scalar: Opcode, vector: Opcode) -> Opcode {
        match self.words {
            1 => scalar,
            2 => vector,
            _ => vector.sized(Size::Ymm),
        }
    }
}

/// Pieces never overlap, so that a later load of one word is forwarded from exactly one store.
fn pieces(words: u8, rotate: u8, avx: bool) -> impl Iterator<Item = Piece> {
    let mut to = 0;
    (0..16).rev().map_while(move |register| {
        let remaining = Some(words - to).filter(|&remaining| remaining > 0)?;
        let from = (to + rotate) % words;
        let contiguous = remaining.min(words - from);
        let length = if avx && contiguous >= 4 { 4 } else { remaining.min(2) };
        let piece = Piece { register, to, from, words: length, wraps: length > contiguous };
        to += length;
        Some(piece)
    })
}
