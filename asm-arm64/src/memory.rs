//! Addresses, loads, stores and block copies.

use std::ops::RangeInclusive;

use jitgen::machine::{Address, Base, FloatRegister, Operand, Place, Register, Width};

use crate::emit::Emitter;
use crate::integer::is_small_addend;
use crate::{CONTEXT, SP, a64};

const UNSCALED_OFFSETS: RangeInclusive<i64> = -256..=255;
/// The offsets from which `ldur` and `ldp` reach every word of the longest copy.
const BLOCK_OFFSETS: RangeInclusive<i64> = -256..=128;
const FIRST_COPY_REGISTER: FloatRegister = 24;

/// What a load or store moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Bits8,
    Bits32,
    Bits64,
    Float,
    Vector,
}

impl From<Width> for Access {
    fn from(width: Width) -> Self {
        match width {
            Width::Bits8 => Access::Bits8,
            Width::Bits32 => Access::Bits32,
            Width::Bits64 => Access::Bits64,
        }
    }
}

impl Access {
    fn size_log2(self) -> u32 {
        match self {
            Access::Bits8 => 0,
            Access::Bits32 => 2,
            Access::Bits64 | Access::Float => 3,
            Access::Vector => 4,
        }
    }

    fn is_scaled_offset(self, offset: i64) -> bool {
        offset.trailing_zeros() >= self.size_log2() && (0..4096).contains(&(offset >> self.size_log2()))
    }

    fn reaches(self, offset: i64) -> bool {
        self.is_scaled_offset(offset) || UNSCALED_OFFSETS.contains(&offset)
    }
}

/// An address that one instruction can use.
#[derive(Clone, Copy)]
enum Memory {
    /// The access reaches the offset.
    Offset(Register, i64),
    /// The shift is 0, or that of the access's size.
    Indexed(Register, Register, u32),
}

/// Defines a method that emits a load or a store, given its mnemonics.
macro_rules! transfer {
    ($method:ident: $scaled:ident $unscaled:ident $scaled_byte:ident $unscaled_byte:ident) => {
        fn $method(&mut self, access: Access, register: u8, memory: Memory) {
            match access {
                Access::Bits8 => transfer!(self, access, memory, $scaled_byte $unscaled_byte W(register), 0),
                Access::Bits32 => transfer!(self, access, memory, $scaled $unscaled W(register), 2),
                Access::Bits64 => transfer!(self, access, memory, $scaled $unscaled X(register), 3),
                Access::Float => transfer!(self, access, memory, $scaled $unscaled D(register), 3),
                Access::Vector => transfer!(self, access, memory, $scaled $unscaled Q(register), 4),
            }
        }
    };
    (
        $self:ident, $access:ident, $memory:ident,
        $scaled:ident $unscaled:ident $class:ident($register:ident), $shift:tt
    ) => {
        match $memory {
            Memory::Offset(base, offset) if $access.is_scaled_offset(offset) => {
                a64!($self.code; $scaled $class($register), [XSP(base), offset as u32])
            }
            Memory::Offset(base, offset) => a64!($self.code; $unscaled $class($register), [XSP(base), offset as i32]),
            Memory::Indexed(base, index, 0) => a64!($self.code; $scaled $class($register), [XSP(base), X(index)]),
            Memory::Indexed(base, index, _) => {
                a64!($self.code; $scaled $class($register), [XSP(base), X(index), lsl $shift])
            }
        }
    };
}

impl Emitter<'_> {
    transfer!(ldr: ldr ldur ldrb ldurb);
    transfer!(str: str stur strb sturb);

    /// The address's base as a register and an offset. A constant one gets an offset only if `reaches` accepts it.
    fn base(&mut self, address: Address, reaches: impl Fn(i64) -> bool) -> (Register, i64) {
        let offset = i64::from(address.offset);
        match address.base {
            Base::Context => (CONTEXT, offset),
            Base::Frame => (SP, offset),
            Base::Operand(Operand::Constant(pointer)) => {
                let target = pointer.wrapping_add(offset);
                self.scratch.take_near(target, reaches).unwrap_or_else(|| (self.read_constant(target), 0))
            }
            Base::Operand(pointer) => (self.read(pointer), offset),
        }
    }

    /// Adds the address's index, if any, to `base`. The sum is then the only scratch register taken.
    fn add_index(&mut self, base: Register, address: Address) -> Register {
        let Some((index, shift)) = address.index else { return base };
        let index = self.read(Operand::Place(index));
        self.scratch.release_all();
        let sum = self.scratch.take();
        self.add_shifted(sum, base, index, shift.into());
        sum
    }

    /// Takes at most two scratch registers, and must be the first to take any.
    fn memory(&mut self, address: Address, access: Access) -> Memory {
        let (base, offset) = self.base(address, |offset| address.index.is_none() && access.reaches(offset));
        if let (Some((index, shift)), 0) = (address.index, offset)
            && [0, access.size_log2()].contains(&shift.into())
        {
            return Memory::Indexed(base, self.read(Operand::Place(index)), shift.into());
        }
        let base = self.add_index(base, address);
        self.reach(base, offset, access, None)
    }

    /// A far offset needs a temporary, which is a scratch register unless one is given.
    fn reach(&mut self, base: Register, offset: i64, access: Access, temporary: Option<Register>) -> Memory {
        if access.reaches(offset) {
            return Memory::Offset(base, offset);
        }
        let temporary = temporary.unwrap_or_else(|| self.scratch.take());
        let (pages, rest) = (offset & !0xfff, offset & 0xfff);
        if is_small_addend(pages) && access.reaches(rest) {
            self.add_small(temporary, base, pages);
            Memory::Offset(temporary, rest)
        } else {
            self.load_constant(temporary, offset);
            Memory::Indexed(base, temporary, 0)
        }
    }

    /// A general register serves as its own temporary.
    pub fn load_slot(&mut self, access: Access, dst: u8, slot: u32) {
        let memory = self.reach(SP, slot.into(), access, (access == Access::Bits64).then_some(dst));
        self.ldr(access, dst, memory);
    }

    pub fn store_slot(&mut self, access: Access, src: u8, slot: u32) {
        let memory = self.reach(SP, slot.into(), access, None);
        self.str(access, src, memory);
    }

    /// Loads into a scratch register, which is then the only one taken.
    pub fn read_memory(&mut self, address: Address, width: Width) -> Register {
        let memory = self.memory(address, width.into());
        self.scratch.release_all();
        let value = self.scratch.take();
        self.ldr(width.into(), value, memory);
        value
    }

    pub fn load_memory(&mut self, dst: Place, address: Address, width: Width) {
        if let Place::FloatRegister(float) = dst {
            let memory = self.memory(address, Access::Float);
            self.ldr(Access::Float, float, memory);
        } else {
            let memory = self.memory(address, width.into());
            self.compute(dst, |this, result| this.ldr(width.into(), result, memory));
        }
    }

    pub fn store_memory(&mut self, address: Address, src: Operand, width: Width) {
        if let Operand::Place(Place::FloatRegister(float)) = src {
            let memory = self.memory(address, Access::Float);
            self.str(Access::Float, float, memory);
        } else {
            let memory = self.memory(address, width.into());
            let value = self.read_or_zero(src);
            self.str(width.into(), value, memory);
        }
    }

    pub fn load_address(&mut self, dst: Place, address: Address) {
        if let Address { base: Base::Operand(Operand::Constant(pointer)), index: None, offset } = address {
            return self.move_operand(dst, Operand::Constant(pointer.wrapping_add(offset.into())));
        }
        let (base, offset) = self.base(address, |offset| offset == 0);
        if let (Some((index, shift)), 0) = (address.index, offset) {
            let index = self.read(Operand::Place(index));
            self.compute(dst, |this, result| this.add_shifted(result, base, index, shift.into()));
        } else {
            let base = self.add_index(base, address);
            let sum = self.add_offset(Some(dst), base, offset);
            self.write(dst, sum);
        }
    }

    /// Returns the register with the sum: `dst` if that is one, or else a scratch register.
    fn add_offset(&mut self, dst: Option<Place>, base: Register, offset: i64) -> Register {
        let large = (!is_small_addend(offset)).then(|| self.read_constant(offset));
        let sum = match dst {
            Some(dst) => self.result_register(dst),
            None => self.scratch.take(),
        };
        match large {
            Some(offset) => self.add_shifted(sum, base, offset, 0),
            None => self.add_small(sum, base, offset),
        }
        sum
    }

    /// Vector `n` carries words `2n` and `2n + 1` of the destination. Two of them move at once where they can.
    pub fn copy_words(&mut self, to: Address, from: Address, words: u8, rotate: u8) {
        let vector = |word: u8| FIRST_COPY_REGISTER + word / 2;

        let (base, start) = self.block(from, words);
        let mut word = 0;
        while word < words {
            let source = (word + rotate) % words;
            let (offset, contiguous) = (start + 8 * i64::from(source), (words - word).min(words - source));
            let register = vector(word);
            if contiguous >= 4 && offset % 16 == 0 {
                a64!(self.code; ldp Q(register), Q(register + 1), [XSP(base), offset as i32]);
                word += 4;
                continue;
            }
            self.ldr(
                if contiguous > 1 { Access::Vector } else { Access::Float },
                register,
                Memory::Offset(base, offset),
            );
            if contiguous == 1 && word + 1 < words {
                let first = self.scratch.take();
                self.ldr(Access::Bits64, first, Memory::Offset(base, start));
                a64!(self.code; mov V(register).D[1], X(first));
            }
            word += 2;
        }

        self.scratch.release_all();
        let (base, start) = self.block(to, words);
        for word in (0..words).step_by(4) {
            let (offset, register) = (start + 8 * i64::from(word), vector(word));
            match words - word {
                1 => self.str(Access::Float, register, Memory::Offset(base, offset)),
                2 => self.str(Access::Vector, register, Memory::Offset(base, offset)),
                3 => {
                    self.str(Access::Vector, register, Memory::Offset(base, offset));
                    self.str(Access::Float, register + 1, Memory::Offset(base, offset + 16));
                }
                _ => a64!(self.code; stp Q(register), Q(register + 1), [XSP(base), offset as i32]),
            }
        }
    }

    /// A base and an offset for a copy. The offset suits `ldp` if the copy is long enough to use it.
    fn block(&mut self, address: Address, words: u8) -> (Register, i64) {
        let reaches = |offset: i64| BLOCK_OFFSETS.contains(&offset) && (words < 4 || offset % 16 == 0);
        let (base, offset) = self.base(address, reaches);
        let base = self.add_index(base, address);
        let (base, offset) = if reaches(offset) { (base, offset) } else { (self.add_offset(None, base, offset), 0) };
        self.scratch.release_all_but(base);
        (base, offset)
    }
}
