//! Code as text, in Intel's syntax.

use jitgen::machine::Assembled;
use yaxpeax_arch::LengthedInstruction;
use yaxpeax_x86::long_mode::{AbsoluteAddressFormatter, InstDecoder};

pub fn disassemble(code: &Assembled) -> Vec<(u32, String)> {
    // All data follows the last instruction.
    let end = code.data.first().map_or(code.bytes.len(), |data| data.start as usize);
    let decoder = InstDecoder::default();
    let mut lines = Vec::new();
    let mut offset = 0;
    while offset < end {
        let (length, text) = match decoder.decode_slice(&code.bytes[offset..end]) {
            Ok(instruction) => {
                let text = AbsoluteAddressFormatter::new(offset as u64).display(&instruction).to_string();
                (instruction.len().to_const() as usize, text)
            }
            Err(error) => (1, format!("({error})")),
        };
        lines.push((offset as u32, text));
        offset += length;
    }
    lines
}
