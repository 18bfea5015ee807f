//! Where each virtual register is live, and what it would gain from a real one.
//!
//! Instruction `i` reads at position `3i`, is in progress at `3i + 1` and writes at `3i + 2`. So what is live at the
//! middle position of a call is what must survive it.

use smallvec::SmallVec;

use super::operands::{Access, rename};
use crate::ir::{ExitId, Graph, Val};
use crate::lower::lir::{Lir, LirFunction, VReg};
use crate::machine::{Inst, Operand};

/// How often out-of-line code is taken to run, against its block.
const COLD: f32 = 0.002;
const NOT_LIVE: u32 = u32::MAX;

/// `start..end`
pub type Span = (u32, u32);

#[derive(Clone, Default)]
pub struct Life {
    /// Sorted and disjoint.
    pub spans: SmallVec<[Span; 2]>,
    /// How often it is read or written. Exits do not count: they read from anywhere at no cost.
    pub weight: f32,
}

pub struct Liveness {
    pub lives: Vec<Life>,
    /// Pairs that a move joins, with how often it runs.
    pub moves: Vec<(f32, VReg, VReg)>,
    /// Pairs that an instruction would rather find in one register.
    pub hints: Vec<(VReg, VReg)>,
    /// The middle position of each call, with how often it runs.
    pub calls: Vec<(u32, f32)>,
    pub length: u32,
}

struct Scanner<'a> {
    graph: &'a Graph,
    result: Liveness,
    /// For each register that is live at the point reached, where its span in this block ends.
    live_until: Vec<u32>,
    live: Vec<VReg>,
    /// For each register, its last write in each block that has one.
    writes: Vec<SmallVec<[(u32, u32); 1]>>,
    /// The last block in which each chunk of frame states has been read.
    chunk_seen_in: Vec<u32>,
    block: u32,
}

pub fn analyze(graph: &Graph, function: &LirFunction) -> Liveness {
    let count = function.is_float.len();
    let mut scanner = Scanner {
        graph,
        result: Liveness {
            lives: vec![Life::default(); count],
            moves: Vec::new(),
            hints: Vec::new(),
            calls: Vec::new(),
            length: 0,
        },
        live_until: vec![NOT_LIVE; count],
        live: Vec::new(),
        writes: vec![SmallVec::new(); count],
        chunk_seen_in: vec![u32::MAX; graph.states.chunk_count()],
        block: 0,
    };
    let mut extents = vec![(0, 0); graph.blocks.len()];
    let mut live_in: Vec<(VReg, u32)> = Vec::new();
    for block in &function.blocks {
        let start = scanner.result.length;
        scanner.result.length += 3 * block.code.len() as u32;
        extents[block.id.index()] = (start, scanner.result.length);
        scanner.block = block.id.0;
        let mut frequency = block.frequency;
        for (index, lir) in block.code.iter().enumerate().rev() {
            match lir {
                Lir::EndCold => frequency = block.frequency * COLD,
                Lir::BeginCold => frequency = block.frequency,
                _ => scanner.scan(lir, start + 3 * index as u32, frequency),
            }
        }
        for register in std::mem::take(&mut scanner.live) {
            let end = std::mem::replace(&mut scanner.live_until[register.index()], NOT_LIVE);
            if end != NOT_LIVE {
                scanner.result.lives[register.index()].spans.push((start, end));
                live_in.push((register, block.id.0));
            }
        }
    }
    scanner.extend_across_blocks(live_in, &extents);
    let mut result = scanner.result;
    result.lives.iter_mut().for_each(|life| normalize(&mut life.spans));
    result.calls.sort_by_key(|call| call.0);
    result
}

/// Sorts spans, and joins those that touch.
pub fn normalize(spans: &mut SmallVec<[Span; 2]>) {
    spans.sort();
    spans.dedup_by(|later, earlier| {
        let touches = later.0 <= earlier.1;
        if touches {
            earlier.1 = earlier.1.max(later.1);
        }
        touches
    });
}

impl Scanner<'_> {
    fn scan(&mut self, lir: &Lir, position: u32, frequency: f32) {
        let read_all = |this: &mut Self, operands: &mut dyn Iterator<Item = &Operand<VReg>>| {
            for operand in operands {
                if let Operand::Place(register) = *operand {
                    this.read(register, position + 1, frequency);
                }
            }
        };
        match lir {
            Lir::Inst(inst) => {
                rename(inst, |register, access| match access {
                    Access::Write => self.write(register, position, frequency),
                    Access::Read => self.read(register, position + 1, frequency),
                });
                if let Inst::Binary { dst, lhs: Operand::Place(source), .. }
                | Inst::Checked { dst, lhs: Operand::Place(source), .. }
                | Inst::Float { dst, lhs: Operand::Place(source), .. }
                | Inst::Move { dst, src: Operand::Place(source) } = *inst
                {
                    self.result.hints.push((dst, source));
                }
            }
            Lir::Parameters(parameters) => parameters.iter().for_each(|it| self.write(it.0, position, frequency)),
            Lir::Moves(moves) => {
                for &(dst, src) in moves {
                    self.write(dst, position, 0.0);
                    if let Operand::Place(src) = src {
                        self.result.moves.push((frequency, dst, src));
                    }
                }
                moves.iter().filter_map(|it| it.1.place()).for_each(|src| self.read(src, position + 1, 0.0));
            }
            Lir::Call(call) => {
                call.result.into_iter().for_each(|result| self.write(result, position, frequency));
                call.exit.into_iter().for_each(|exit| self.read_exit(exit, position + 3));
                read_all(self, &mut call.args.iter());
                self.result.calls.push((position + 1, frequency));
            }
            &Lir::MayExit(exit) => self.read_exit(exit, position + 4),
            &Lir::Keep(register) => self.read(register, position + 1, 0.0),
            Lir::BeginCold | Lir::EndCold => {}
        }
    }

    fn read(&mut self, register: VReg, until: u32, frequency: f32) {
        self.result.lives[register.index()].weight += frequency;
        let live_until = &mut self.live_until[register.index()];
        if *live_until == NOT_LIVE {
            *live_until = until;
            self.live.push(register);
        }
    }

    fn write(&mut self, register: VReg, position: u32, frequency: f32) {
        let end = std::mem::replace(&mut self.live_until[register.index()], NOT_LIVE);
        let life = &mut self.result.lives[register.index()];
        life.weight += frequency;
        life.spans.push((position + 2, if end == NOT_LIVE { position + 3 } else { end }));
        let writes = &mut self.writes[register.index()];
        if writes.last().is_none_or(|write| write.0 != self.block) {
            writes.push((self.block, position + 2));
        }
    }

    /// A chunk that a later exit of this block has read is live already.
    fn read_exit(&mut self, exit: ExitId, until: u32) {
        let graph = self.graph;
        let read = |this: &mut Self, val: Val| {
            if !graph[val].op.is_placeless() {
                this.read(val.into(), until, 0.0);
            }
        };
        for &chunk in graph.states.chunk_ids(graph[exit].state) {
            if std::mem::replace(&mut self.chunk_seen_in[chunk as usize], self.block) != self.block {
                graph.states.chunk(chunk).for_each(|val| read(self, val));
            }
        }
        if graph[exit].culprit != Val::DEAD {
            read(self, graph[exit].culprit);
        }
    }

    /// Follows each register back from the blocks that need it on entry to those that write it.
    fn extend_across_blocks(&mut self, mut live_in: Vec<(VReg, u32)>, extents: &[Span]) {
        live_in.sort_unstable();
        let mut visited_by = vec![u32::MAX; extents.len()];
        let mut write_in = vec![(u32::MAX, 0); extents.len()];
        let mut work = Vec::new();
        for uses in live_in.chunk_by(|one, other| one.0 == other.0) {
            let register = uses[0].0;
            self.writes[register.index()]
                .iter()
                .for_each(|&(block, position)| write_in[block as usize] = (register.0, position));
            let spans = &mut self.result.lives[register.index()].spans;
            work.extend(uses.iter().map(|it| it.1 as usize));
            while let Some(block) = work.pop() {
                for predecessor in self.graph.blocks[block].predecessors.iter().map(|it| it.index()) {
                    if std::mem::replace(&mut visited_by[predecessor], register.0) == register.0 {
                        continue;
                    }
                    let (writer, position) = write_in[predecessor];
                    if writer == register.0 {
                        spans.push((position, extents[predecessor].1));
                    } else {
                        spans.push(extents[predecessor]);
                        work.push(predecessor);
                    }
                }
            }
            normalize(spans);
            spans.shrink_to_fit();
        }
    }
}
