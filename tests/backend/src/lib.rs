//! What the tests of all backends share. The conformance suite itself is in `tests/`.

pub mod evaluate;
pub mod samples;

use jitgen::machine::{Address, Base, Inst, MachineFunction, Operand, Place};

/// A function whose labels are those that `insts` binds.
pub fn function(frame_size: u32, insts: Vec<Inst>) -> MachineFunction {
    let labels = insts.iter().filter_map(|inst| if let Inst::Label(label) = inst { Some(label.0 + 1) } else { None });
    MachineFunction { frame_size, label_count: labels.max().unwrap_or(0), insts }
}

pub fn at(place: Place) -> Operand {
    Operand::Place(place)
}

pub fn float(value: f64) -> Operand {
    Operand::Constant(value.to_bits() as i64)
}

pub fn field(pointer: Operand, offset: i32) -> Address {
    Address { base: Base::Operand(pointer), index: None, offset }
}

pub fn context(offset: i32) -> Address {
    Address { base: Base::Context, index: None, offset }
}

pub fn frame(offset: i32) -> Address {
    Address { base: Base::Frame, index: None, offset }
}
