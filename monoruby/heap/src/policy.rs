//! When to collect. Only byte counts decide, so the same program collects at the same points on every run.

use crate::Collection;

const MIN_NURSERY: usize = 3 << 20;
const MIN_MAJOR_THRESHOLD: usize = 8 << 20;
/// By how many quarters the old generation may come to grow between major collections.
const MOST_QUARTERS: usize = 4;
const MAJORS_PER_QUARTER: usize = 6;

pub(crate) struct Policy {
    young_bytes: usize,
    external_since_major: usize,
    /// The size of the old generation at which the next collection is a major one.
    major_threshold: usize,
    majors: usize,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy { young_bytes: 0, external_since_major: 0, major_threshold: MIN_MAJOR_THRESHOLD, majors: 0 }
    }
}

impl Policy {
    #[cfg(feature = "gc-stress")]
    pub fn young_bytes(&self) -> usize {
        self.young_bytes
    }

    #[inline]
    pub fn note_allocation(&mut self, bytes: usize) {
        self.young_bytes = self.young_bytes.saturating_add(bytes);
    }

    pub fn note_external(&mut self, bytes: usize) {
        self.note_allocation(bytes);
        self.external_since_major = self.external_since_major.saturating_add(bytes);
    }

    #[inline]
    pub fn due(&self, old_bytes: usize) -> Option<Collection> {
        if self.young_bytes < nursery_size(old_bytes) {
            return None;
        }
        Some(if self.needs_major(old_bytes) { Collection::Major } else { Collection::Minor })
    }

    /// The heap cannot see how much outside memory old cells own. Guessing a quarter bounds what dead ones hold.
    #[inline]
    pub fn needs_major(&self, old_bytes: usize) -> bool {
        old_bytes + self.external_since_major / 4 >= self.major_threshold
    }

    pub fn note_collection(&mut self, kind: Collection, old_bytes: usize) {
        self.young_bytes = 0;
        if kind == Collection::Major {
            self.external_since_major = 0;
            // A program that keeps needing them trades more memory for fewer.
            self.majors += 1;
            let growth =
                old_bytes.max(MIN_MAJOR_THRESHOLD) / 4 * self.majors.div_ceil(MAJORS_PER_QUARTER).min(MOST_QUARTERS);
            self.major_threshold = MIN_MAJOR_THRESHOLD.max(old_bytes + growth);
        }
    }

    /// How much free memory the program may use before the next major collection.
    pub fn headroom(&self, old_bytes: usize) -> usize {
        self.major_threshold.saturating_sub(old_bytes) + nursery_size(self.major_threshold)
    }
}

/// Growing with the old generation keeps the card table scan a constant share of the allocation it pays for.
#[inline]
fn nursery_size(old_bytes: usize) -> usize {
    MIN_NURSERY.max(old_bytes / 16)
}
