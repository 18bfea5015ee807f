//! What each instruction means, written as plainly as possible.

use jitgen::machine::{Address, Base, BinaryOp, Condition, Inst, Label, Operand, Place, UnaryOp, Width};

pub const HEAP_SIZE: usize = 192;
pub const WINDOW_SIZE: usize = 160;
/// Stands for the frame's real address, which therefore must not be left in any place.
pub const FRAME_ADDRESS: i64 = 0x5a5a_0000_0000;

/// The instruction's precondition does not hold, or CPUs may differ on its result.
#[derive(Debug)]
pub struct Unspecified;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub general: [i64; 32],
    pub float: [i64; 32],
    /// The part of the frame that programs may use.
    pub window: [u8; WINDOW_SIZE],
    pub window_offset: u32,
    /// What the context points to.
    pub heap: [u8; HEAP_SIZE],
    pub heap_address: i64,
}

pub fn size_of(width: Width) -> usize {
    match width {
        Width::Bits8 => 1,
        Width::Bits32 => 4,
        Width::Bits64 => 8,
    }
}

impl State {
    fn bytes(&mut self, address: i64, length: usize) -> Result<&mut [u8], Unspecified> {
        let window_address = FRAME_ADDRESS + i64::from(self.window_offset);
        [(self.heap_address, &mut self.heap[..]), (window_address, &mut self.window[..])]
            .into_iter()
            .find_map(|(start, region)| region.get_mut(address.wrapping_sub(start) as usize..)?.get_mut(..length))
            .ok_or(Unspecified)
    }

    pub fn load(&mut self, address: i64, width: Width) -> Result<i64, Unspecified> {
        let mut word = [0; 8];
        word[..size_of(width)].copy_from_slice(self.bytes(address, size_of(width))?);
        Ok(i64::from_le_bytes(word))
    }

    pub fn store(&mut self, address: i64, width: Width, value: i64) -> Result<(), Unspecified> {
        self.bytes(address, size_of(width))?.copy_from_slice(&value.to_le_bytes()[..size_of(width)]);
        Ok(())
    }

    pub fn get(&self, operand: Operand) -> i64 {
        match operand {
            Operand::Constant(value) => value,
            Operand::Place(Place::Register(register)) => self.general[usize::from(register)],
            Operand::Place(Place::FloatRegister(register)) => self.float[usize::from(register)],
            Operand::Place(Place::Slot(slot)) => {
                let start = (slot - self.window_offset) as usize;
                i64::from_le_bytes(*self.window[start..].first_chunk().expect("the slot is in the window"))
            }
        }
    }

    pub fn set(&mut self, place: Place, value: i64) {
        match place {
            Place::Register(register) => self.general[usize::from(register)] = value,
            Place::FloatRegister(register) => self.float[usize::from(register)] = value,
            Place::Slot(slot) => {
                self.store(FRAME_ADDRESS + i64::from(slot), Width::Bits64, value).expect("the slot is in the window");
            }
        }
    }

    fn get_float(&self, operand: Operand) -> f64 {
        f64::from_bits(self.get(operand) as u64)
    }

    pub fn address(&self, Address { base, index, offset }: Address) -> i64 {
        let base = match base {
            Base::Operand(pointer) => self.get(pointer),
            Base::Context => self.heap_address,
            Base::Frame => FRAME_ADDRESS,
        };
        let index = index.map_or(0, |(place, shift)| self.get(Operand::Place(place)) << shift);
        base.wrapping_add(index).wrapping_add(offset.into())
    }

    fn holds(&mut self, condition: Condition) -> Result<bool, Unspecified> {
        Ok(match condition {
            Condition::Int { comparison, lhs, rhs } => comparison.holds(self.get(lhs), self.get(rhs)),
            Condition::Memory { comparison, lhs, width, rhs } => {
                use jitgen::machine::Comparison::*;
                let signed = matches!(comparison, Less | LessOrEqual | Greater | GreaterOrEqual);
                require(width == Width::Bits64 || !signed && self.get(rhs) >> (8 * size_of(width)) == 0)?;
                comparison.holds(self.load(self.address(lhs), width)?, self.get(rhs))
            }
            Condition::Float { comparison, negated, lhs, rhs } => {
                comparison.holds(self.get_float(lhs), self.get_float(rhs)) != negated
            }
        })
    }

    /// Runs an instruction other than a call or a return. The result is where it jumps.
    pub fn step(&mut self, inst: &Inst) -> Result<Option<Label>, Unspecified> {
        match *inst {
            Inst::Label(_) | Inst::AlignLoop | Inst::Mark(_) => {}
            Inst::Move { dst, src } => self.set(dst, self.get(src)),
            Inst::Load { dst, address, width } => {
                require(width == Width::Bits64 || !matches!(dst, Place::FloatRegister(_)))?;
                let value = self.load(self.address(address), width)?;
                self.set(dst, value);
            }
            Inst::Store { address, src, width } => {
                require(width == Width::Bits64 || !matches!(src, Operand::Place(Place::FloatRegister(_))))?;
                self.store(self.address(address), width, self.get(src))?;
            }
            Inst::LoadAddress { dst, address } => self.set(dst, self.address(address)),
            Inst::CopyWords { to, from, words, rotate } => {
                let length = 8 * usize::from(words);
                let mut copied = self.bytes(self.address(from), length)?.to_vec();
                copied.rotate_left(8 * usize::from(rotate));
                self.bytes(self.address(to), length)?.copy_from_slice(&copied);
            }
            Inst::Binary { op, dst, lhs, rhs } => self.set(dst, binary(op, self.get(lhs), self.get(rhs))?),
            Inst::Checked { op, dst, lhs, rhs, overflow } => match op.apply(self.get(lhs), self.get(rhs)) {
                Some(value) => self.set(dst, value),
                None => return Ok(Some(overflow)),
            },
            Inst::Float { op, dst, lhs, rhs } => {
                self.set(dst, bits(op.apply(self.get_float(lhs), self.get_float(rhs)))?)
            }
            Inst::Unary { op, dst, src } => self.set(dst, unary(op, self.get(src))?),
            Inst::Select { dst, condition, if_true, if_false } => {
                let chosen = if self.holds(condition)? { if_true } else { if_false };
                self.set(dst, self.get(chosen));
            }
            Inst::Jump(target) => return Ok(Some(target)),
            Inst::Branch { condition, target } => return Ok(self.holds(condition)?.then_some(target)),
            Inst::JumpTable { index, ref targets } => {
                return Ok(Some(*targets.get(self.get(Operand::Place(index)) as usize).ok_or(Unspecified)?));
            }
            Inst::Call(_) | Inst::Return(_) => return Err(Unspecified),
        }
        Ok(None)
    }
}

fn require(precondition: bool) -> Result<(), Unspecified> {
    if precondition { Ok(()) } else { Err(Unspecified) }
}

/// Which NaN an operation gives depends on the CPU.
fn bits(value: f64) -> Result<i64, Unspecified> {
    require(!value.is_nan()).map(|()| value.to_bits() as i64)
}

pub fn is_shift(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, ShiftLeft | ShiftRightSigned | ShiftRightUnsigned | RotateRight)
}

fn binary(op: BinaryOp, lhs: i64, rhs: i64) -> Result<i64, Unspecified> {
    require(!matches!(op, BinaryOp::Div | BinaryOp::Rem) || lhs.checked_div(rhs).is_some())?;
    require(!is_shift(op) || (0..64).contains(&rhs))?;
    Ok(op.apply(lhs, rhs))
}

fn unary(op: UnaryOp, operand: i64) -> Result<i64, Unspecified> {
    let float = f64::from_bits(operand as u64);
    match op {
        UnaryOp::FloatNegate => Ok(operand ^ i64::MIN),
        UnaryOp::FloatAbs => Ok(operand & i64::MAX),
        UnaryOp::FloatSqrt => bits(float.sqrt()),
        UnaryOp::IntToFloat => bits(operand as f64),
        UnaryOp::FloatToInt => require((i64::MIN as f64..-(i64::MIN as f64)).contains(&float)).map(|()| float as i64),
    }
}
