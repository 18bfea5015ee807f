//! Where everything lands: jumps, padding, and the data after the code.
//!
//! Jumps and padding are left out of the bytes until every label is known. Each starts at its greatest size and only
//! shrinks, so a distance is never underestimated and a fixed number of linear passes is always right.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, VecAssembler};
use foldhash::HashMap;
use jitgen::machine::{Assembled, Label, MachineFunction};

use crate::encode::Rm;
use crate::opcode::ConditionCode;

const LOOP_ALIGNMENT: u32 = 32;
const DATA_ALIGNMENT: usize = 16;
const SHORT_JUMP_SIZE: u32 = 2;
/// The second pass finds the jumps that only the first one's savings bring in range.
const SHRINKING_PASSES: usize = 2;
const INT3: u8 = 0xcc;

/// The no-op of each length that Intel and AMD recommend.
const NOPS: [&[u8]; 9] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// A point in the code: after so many bytes and so many gaps.
#[derive(Clone, Copy)]
struct Position {
    bytes: u32,
    gaps: u32,
}

#[derive(Clone, Copy)]
enum Filling {
    Jump(Option<ConditionCode>, Label),
    Padding,
}

/// Room for something whose size depends on the layout.
struct Gap {
    after_bytes: u32,
    size: u32,
    filling: Filling,
}

pub struct Code {
    /// dynasm's own labels may be used between points that no gap separates.
    pub bytes: VecAssembler<X64Relocation>,
    gaps: Vec<Gap>,
    labels: Vec<Option<Position>>,
    marks: Vec<(u32, Position)>,
    data: Vec<u8>,
    /// By value and size.
    literals: HashMap<(i64, usize), u32>,
    /// The end of each rip-relative displacement, and the offset in `data` that it refers to.
    data_references: Vec<(Position, u32)>,
    tables: Vec<(u32, Box<[Label]>)>,
}

impl Code {
    pub fn new(function: &MachineFunction) -> Self {
        let mut bytes = VecAssembler::new(0);
        bytes.reserve_ops(function.insts.len() * 6);
        Code {
            bytes,
            gaps: Vec::new(),
            labels: vec![None; function.label_count as usize],
            marks: Vec::new(),
            data: Vec::new(),
            literals: HashMap::default(),
            data_references: Vec::new(),
            tables: Vec::new(),
        }
    }

    fn position(&self) -> Position {
        Position { bytes: self.bytes.offset().0 as u32, gaps: self.gaps.len() as u32 }
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = Some(self.position());
    }

    pub fn mark(&mut self, id: u32) {
        self.marks.push((id, self.position()));
    }

    pub fn jump(&mut self, target: Label) {
        self.gap(5, Filling::Jump(None, target));
    }

    pub fn jump_if(&mut self, condition: ConditionCode, target: Label) {
        self.gap(6, Filling::Jump(Some(condition), target));
    }

    pub fn align_loop(&mut self) {
        self.gap(LOOP_ALIGNMENT - 1, Filling::Padding);
    }

    fn gap(&mut self, size: u32, filling: Filling) {
        self.gaps.push(Gap { after_bytes: self.position().bytes, size, filling });
    }

    pub fn literal(&mut self, value: i64) -> Rm {
        self.sized_literal(value, 8)
    }

    /// A literal that is the low half of an aligned vector.
    pub fn vector_literal(&mut self, value: i64) -> Rm {
        self.sized_literal(value, 16)
    }

    fn sized_literal(&mut self, value: i64, size: usize) -> Rm {
        Rm::Data(*self.literals.entry((value, size)).or_insert_with(|| {
            let start = self.data.len().next_multiple_of(size);
            self.data.resize(start + size, 0);
            self.data[start..start + 8].copy_from_slice(&value.to_le_bytes());
            start as u32
        }))
    }

    /// A table of 32-bit distances from its own start to each target.
    pub fn table(&mut self, targets: &[Label]) -> Rm {
        let start = self.data.len();
        self.data.resize(start + 4 * targets.len(), 0);
        self.tables.push((start as u32, targets.into()));
        Rm::Data(start as u32)
    }

    /// Ends an instruction with the distance to `offset` in the data.
    pub fn data_displacement(&mut self, offset: u32) {
        self.bytes.push_i32(0);
        self.data_references.push((self.position(), offset));
    }

    pub fn finish(mut self) -> Assembled {
        let mut offsets = Offsets { labels: &self.labels, gap_totals: Vec::with_capacity(self.gaps.len() + 1) };
        for _ in 0..SHRINKING_PASSES {
            offsets.measure(&self.gaps);
            shrink_jumps(&mut self.gaps, &offsets);
        }
        settle_padding(&mut self.gaps);
        offsets.measure(&self.gaps);

        let fixed = self.bytes.finalize().expect("dynasm's labels are bound and in range");
        let mut bytes = Vec::with_capacity(fixed.len() + offsets.total() + DATA_ALIGNMENT + self.data.len());
        let mut copied = 0;
        for gap in &self.gaps {
            bytes.extend_from_slice(&fixed[copied..gap.after_bytes as usize]);
            copied = gap.after_bytes as usize;
            fill(&mut bytes, gap, &offsets);
        }
        bytes.extend_from_slice(&fixed[copied..]);

        let code_end = bytes.len() as u32;
        if !self.data.is_empty() {
            bytes.resize(bytes.len().next_multiple_of(DATA_ALIGNMENT), INT3);
        }
        let data_start = bytes.len() as u32;
        bytes.extend_from_slice(&self.data);
        let mut write_distance = |at: u32, from: u32, to: u32| {
            bytes[at as usize..][..4].copy_from_slice(&to.wrapping_sub(from).to_le_bytes());
        };
        for &(position, target) in &self.data_references {
            let end = offsets.of(position);
            write_distance(end - 4, end, data_start + target);
        }
        for (offset, targets) in &self.tables {
            let table = data_start + offset;
            for (entry, &target) in (table..).step_by(4).zip(targets) {
                write_distance(entry, table, offsets.of_label(target));
            }
        }

        Assembled {
            marks: self.marks.iter().map(|&(id, position)| (id, offsets.of(position))).collect(),
            data: Vec::from_iter((!self.data.is_empty()).then_some(code_end..bytes.len() as u32)),
            bytes,
        }
    }
}

/// Turns positions into offsets, for the sizes that the gaps had when last measured.
struct Offsets<'a> {
    labels: &'a [Option<Position>],
    /// The size of the first `n` gaps together.
    gap_totals: Vec<u32>,
}

impl Offsets<'_> {
    fn measure(&mut self, gaps: &[Gap]) {
        let mut total = 0;
        self.gap_totals.clear();
        self.gap_totals.push(0);
        self.gap_totals.extend(gaps.iter().map(|gap| {
            total += gap.size;
            total
        }));
    }

    fn total(&self) -> usize {
        self.gap_totals.last().map_or(0, |&total| total as usize)
    }

    fn of(&self, position: Position) -> u32 {
        position.bytes + self.gap_totals[position.gaps as usize]
    }

    fn of_label(&self, label: Label) -> u32 {
        self.of(self.labels[label.0 as usize].expect("a jump's target is bound"))
    }
}

fn shrink_jumps(gaps: &mut [Gap], offsets: &Offsets) {
    for (index, gap) in gaps.iter_mut().enumerate() {
        let Filling::Jump(_, target) = gap.filling else { continue };
        let start = offsets.of(Position { bytes: gap.after_bytes, gaps: index as u32 });
        let target = offsets.of_label(target);
        match target.checked_sub(start + gap.size) {
            Some(0) => gap.size = 0,
            Some(1..=127) => gap.size = SHORT_JUMP_SIZE,
            None if start + SHORT_JUMP_SIZE - target <= 128 => gap.size = SHORT_JUMP_SIZE,
            _ => {}
        }
    }
}

fn settle_padding(gaps: &mut [Gap]) {
    let mut total = 0;
    for gap in gaps {
        if let Filling::Padding = gap.filling {
            let start = gap.after_bytes + total;
            gap.size = start.next_multiple_of(LOOP_ALIGNMENT) - start;
        }
        total += gap.size;
    }
}

fn fill(bytes: &mut Vec<u8>, gap: &Gap, offsets: &Offsets) {
    let end = bytes.len() + gap.size as usize;
    match gap.filling {
        Filling::Padding => {
            while bytes.len() < end {
                bytes.extend_from_slice(NOPS[(end - bytes.len()).min(NOPS.len()) - 1]);
            }
        }
        Filling::Jump(condition, target) => {
            let [a, b, c, d] = offsets.of_label(target).wrapping_sub(end as u32).to_le_bytes();
            match (gap.size, condition) {
                (0, _) => {}
                (SHORT_JUMP_SIZE, None) => bytes.extend([0xeb, a]),
                (SHORT_JUMP_SIZE, Some(condition)) => bytes.extend([0x70 + condition.0, a]),
                (_, None) => bytes.extend([0xe9, a, b, c, d]),
                (_, Some(condition)) => bytes.extend([0x0f, 0x80 + condition.0, a, b, c, d]),
            }
        }
    }
}
