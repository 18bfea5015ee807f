//! Code as text.

use jitgen::machine::Assembled;
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Operand};

pub fn disassemble(code: &Assembled) -> Vec<(u32, String)> {
    let decoder = InstDecoder::default();
    let mut data = code.data.iter().peekable();
    let mut lines = Vec::new();
    for (offset, word) in (0..).step_by(4).zip(code.bytes.chunks(4)) {
        data.next_if(|range| range.end <= offset);
        if !data.peek().is_some_and(|range| range.contains(&offset)) {
            let decoded = decoder.decode(&mut U8Reader::new(word));
            lines.push((offset, decoded.map_or_else(|error| format!("({error})"), |found| text(&found, offset))));
        }
    }
    lines
}

/// The library prints a distance, to which this adds the offset that it leads to.
fn text(instruction: &Instruction, offset: u32) -> String {
    let distance = instruction.operands.iter().find_map(|operand| match operand {
        Operand::PCOffset(distance) => Some(distance),
        _ => None,
    });
    match distance {
        Some(distance) => format!("{instruction} ({:#x})", i64::from(offset) + distance),
        None => instruction.to_string(),
    }
}
