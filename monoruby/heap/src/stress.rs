//! The `gc-stress` feature, which makes a missing root or barrier fail soon, and at the same point for the same seed.

use std::collections::HashSet;
use std::io;

use crate::block::BLOCK_SIZE;
use crate::cards::{CARD_SIZE, CardTable};
use crate::space::{Cell, Space};
use crate::{CellKind, Client, Collection, MAX_SMALL_SIZE, Tracer};

/// Repeated, it makes a word that is aligned like a pointer and faults when followed.
const POISON: u8 = 0xd8;

pub(crate) struct Stress {
    random: fastrand::Rng,
    interval: usize,
    next: Collection,
    /// Words in live cells that pointed at no cell when they were last scanned, such as leftovers on a suspended
    /// stack. If a young cell appears under one, that is chance and no missing barrier.
    dangling: HashSet<usize>,
}

impl Stress {
    pub fn from_environment() -> io::Result<Stress> {
        let seed = std::env::var("MONORUBY_GC_SEED").map_or(Ok(0), |text| text.parse());
        let seed = seed.map_err(|error| io::Error::other(format!("MONORUBY_GC_SEED is not a number: {error}")))?;
        let random = fastrand::Rng::with_seed(seed);
        let mut stress = Stress { random, interval: 0, next: Collection::Minor, dangling: HashSet::new() };
        stress.schedule(0);
        Ok(stress)
    }

    pub fn due(&self, young_bytes: usize) -> Option<Collection> {
        (young_bytes >= self.interval).then_some(self.next)
    }

    /// Short runs send inlined allocation to the slow path, where collections start.
    pub fn run_length(&mut self) -> usize {
        self.random.usize(1..=4)
    }

    /// Each collection reads the whole heap, so the interval grows with it.
    pub fn schedule(&mut self, live_bytes: usize) {
        let longest = 2048 + live_bytes / 64 + live_bytes.saturating_sub(4 << 20) / 2;
        self.interval = self.random.usize(1..=longest);
        self.next = if self.random.usize(..8) == 0 { Collection::Major } else { Collection::Minor };
    }

    /// Asks for the roots without marking them, and before a minor collection checks that every pointer from an
    /// old cell to a young one will be found.
    pub fn verify(&self, tracer: &mut Tracer, cards: &CardTable, client: &mut impl Client) -> Requests {
        let roots = record(tracer, |tracer| client.mark_roots(tracer));
        if tracer.collection() == Collection::Minor {
            let exempt = rescanned_cells(&roots, tracer, client);
            for number in 0..tracer.space.blocks.len() {
                let block = &tracer.space.blocks[number];
                if block.kind == CellKind::Bytes || block.old_count == 0 {
                    continue;
                }
                for index in 0..usize::from(block.cell_count) {
                    let cell = tracer.space.cell(number, index);
                    if tracer.space.blocks[number].is_marked(index) {
                        self.verify_cell(cell, &exempt, tracer, cards, client);
                    }
                }
            }
        }
        roots
    }

    fn verify_cell(
        &self,
        cell: Cell,
        exempt: &HashSet<usize>,
        tracer: &mut Tracer,
        cards: &CardTable,
        client: &mut impl Client,
    ) {
        let base = tracer.space.base();
        let is_dirty = |address: usize| {
            cards.dirty_mask((address - base) / BLOCK_SIZE) >> (address % BLOCK_SIZE / CARD_SIZE) & 1 != 0
        };
        let is_remembered = |slot: Option<usize>| match slot {
            _ if exempt.contains(&cell.start) => true,
            Some(slot) if cell.kind != CellKind::Foreign && cell.size > MAX_SMALL_SIZE => is_dirty(slot),
            _ => (cell.start - cell.start % CARD_SIZE..cell.range().end).step_by(CARD_SIZE).any(is_dirty),
        };
        let check = |space: &Space, slot: Option<usize>, word: usize| {
            if let Some((number, index)) = space.locate(word)
                && space.blocks[number].is_condemned(index)
                && !is_remembered(slot)
                && !self.dangling.contains(&word)
            {
                report_missing_barrier(cell, slot, space.cell(number, index));
            }
        };
        for slot in cell.range().step_by(size_of::<usize>()) {
            // SAFETY: the slot is an aligned word of an allocated cell.
            check(tracer.space, Some(slot), unsafe { *(slot as *const usize) });
        }
        if cell.kind == CellKind::Foreign {
            for word in record(tracer, |tracer| client.trace(cell.pointer(), tracer)).marks {
                check(tracer.space, None, word);
            }
        }
    }

    pub fn note_dangling_words(&mut self, tracer: Tracer) {
        if tracer.collection() == Collection::Major {
            self.dangling.clear();
        }
        self.dangling.extend(tracer.log.dangling);
    }
}

/// The cells that the roots rescan, and those that tracing them rescans in turn.
fn rescanned_cells(roots: &Requests, tracer: &mut Tracer, client: &mut impl Client) -> HashSet<usize> {
    let (mut found, mut pending) = (HashSet::new(), roots.rescans.clone());
    while let Some(cell) = pending.pop() {
        if found.insert(cell.start) && cell.kind == CellKind::Foreign {
            pending.extend(record(tracer, |tracer| client.trace(cell.pointer(), tracer)).rescans);
        }
    }
    found
}

fn report_missing_barrier(holder: Cell, slot: Option<usize>, target: Cell) -> ! {
    let describe = |cell: Cell| {
        // SAFETY: an allocated cell is aligned, and at least two words long.
        let words = unsafe { *(cell.start as *const [usize; 2]) };
        format!("{:?} cell {:#x} ({} bytes, starting {words:x?})", cell.kind, cell.start, cell.size)
    };
    let place = slot.map_or("through Client::trace".to_owned(), |slot| format!("at offset {}", slot - holder.start));
    eprintln!(
        "gc-stress: missing write barrier: old {} points {place} to young {}",
        describe(holder),
        describe(target)
    );
    std::process::abort()
}

/// What a client asked of a tracer that only listened.
#[derive(Default)]
pub(crate) struct Requests {
    marks: Vec<usize>,
    rescans: Vec<Cell>,
}

impl Requests {
    pub fn replay(self, tracer: &mut Tracer) {
        self.marks.into_iter().for_each(|word| tracer.mark(word));
        self.rescans.into_iter().for_each(|cell| tracer.rescan(cell.start));
        // Excusing the many stale words among the roots would only blunt the check.
        tracer.log.dangling.clear();
    }
}

fn record(tracer: &mut Tracer, ask: impl FnOnce(&mut Tracer)) -> Requests {
    tracer.log.recording = Some(Requests::default());
    ask(tracer);
    tracer.log.recording.take().unwrap_or_default()
}

#[derive(Default)]
pub(crate) struct TraceLog {
    recording: Option<Requests>,
    dangling: Vec<usize>,
}

impl TraceLog {
    #[inline]
    pub fn intercepts_mark(&mut self, space: &Space, word: usize) -> bool {
        if !space.contains(word) {
            return true;
        }
        match &mut self.recording {
            Some(requests) => requests.marks.push(word),
            None if space.locate(word).is_none() => self.dangling.push(word),
            None => return false,
        }
        true
    }

    pub fn intercepts_rescan(&mut self, cell: Cell) -> bool {
        self.recording.as_mut().map(|requests| requests.rescans.push(cell)).is_some()
    }
}

pub(crate) fn poison_dead_cells(space: &Space, number: usize) {
    for index in space.blocks[number].condemned_cells() {
        let cell = space.cell(number, index);
        // SAFETY: the cell is dead and finalized.
        unsafe { cell.pointer().write_bytes(POISON, cell.size) };
    }
}
