//! A collection from start to end: mark, finalize, sweep.

use std::time::Instant;

use crate::block::Role;
use crate::size_class::class_of;
use crate::{CellKind, Client, Collection, Heap, Tracer, run_index};

impl Heap {
    pub fn collect(&mut self, kind: Collection, client: &mut impl Client) {
        let started = Instant::now();
        self.retire_runs();
        self.supplies.iter_mut().for_each(|supply| supply.block = None);
        if kind == Collection::Major {
            self.condemn_old_cells();
        }
        self.mark(kind, client);
        self.finalize(client);
        self.sweep();

        self.policy.note_collection(kind, self.stats.live_bytes);
        #[cfg(feature = "gc-stress")]
        self.stress.schedule(self.stats.live_bytes);
        match kind {
            Collection::Minor => self.stats.minor_count += 1,
            Collection::Major => {
                self.stats.major_count += 1;
                self.space.discard_free_pages(self.policy.headroom(self.stats.live_bytes));
                self.stats.committed_bytes = self.space.committed_bytes();
                // What parsing, compiling and finalised cells have freed lies between live blocks, where `free` keeps it.
                // SAFETY: it takes no pointer.
                #[cfg(target_env = "gnu")]
                let _ = unsafe { libc::malloc_trim(0) };
            }
        }
        let pause = started.elapsed();
        self.stats.total_pause += pause;
        self.stats.longest_pause = self.stats.longest_pause.max(pause);
    }

    /// Makes every cell young again, which is all that sets a major collection apart.
    fn condemn_old_cells(&mut self) {
        self.supplies.iter_mut().for_each(|supply| supply.partial_blocks.clear());
        self.young_blocks.clear();
        for (number, block) in self.space.blocks.iter_mut().enumerate() {
            if matches!(block.role, Role::Small | Role::Large) {
                block.condemn_all();
                self.young_blocks.push(number);
            }
        }
    }

    fn mark(&mut self, kind: Collection, client: &mut impl Client) {
        let mut tracer = Tracer::new(&mut self.space, kind);
        #[cfg(feature = "gc-stress")]
        let roots = self.stress.verify(&mut tracer, &self.cards, client);
        // Cards come first, while the only marked cells are the old ones.
        tracer.take_dirty_cards(&self.cards);
        #[cfg(not(feature = "gc-stress"))]
        client.mark_roots(&mut tracer);
        #[cfg(feature = "gc-stress")]
        roots.replay(&mut tracer);
        tracer.drain(client);
        client.after_marking(&tracer);
        #[cfg(feature = "gc-stress")]
        self.stress.note_dangling_words(tracer);
    }

    fn finalize(&self, client: &mut impl Client) {
        for &number in &self.young_blocks {
            let block = &self.space.blocks[number];
            if block.kind == CellKind::Foreign {
                block.condemned_cells().for_each(|index| client.finalize(self.space.cell(number, index).pointer()));
            }
        }
    }

    fn sweep(&mut self) {
        // Backwards, so that the lowest partial block is the first to be filled again.
        for number in self.young_blocks.drain(..).rev() {
            #[cfg(feature = "gc-stress")]
            crate::stress::poison_dead_cells(&self.space, number);
            let block = &mut self.space.blocks[number];
            self.stats.live_bytes -= block.old_bytes();
            block.sweep();
            self.stats.live_bytes += block.old_bytes();
            if block.old_count == 0 {
                self.space.release(number);
            } else if block.cell_count - block.old_count > block.cell_count / 8 {
                // A fuller block would give too few cells for the cost of searching and sweeping it again.
                self.supplies[run_index(block.kind, class_of(block.cell_size))].partial_blocks.push(number);
            }
        }
        self.space.finish_releasing();
    }
}
