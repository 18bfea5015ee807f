//! The positions at which one register or slot is taken.

use super::liveness::Span;

pub struct Occupancy(Vec<u64>);

/// Each word that a span touches, with the span's bits in it.
fn masks((start, end): Span) -> impl Iterator<Item = (usize, u64)> {
    let (first, last) = (start as usize / 64, (end as usize - 1) / 64);
    (first..=last).map(move |word| {
        let from_start = if word == first { u64::MAX << (start % 64) } else { u64::MAX };
        let to_end = if word == last { u64::MAX >> (63 - (end - 1) % 64) } else { u64::MAX };
        (word, from_start & to_end)
    })
}

impl Occupancy {
    pub fn new(length: u32) -> Occupancy {
        Occupancy(vec![0; length as usize / 64 + 2])
    }

    pub fn is_taken_at(&self, position: u32) -> bool {
        self.0[position as usize / 64] >> (position % 64) & 1 == 1
    }

    pub fn is_free(&self, spans: &[Span]) -> bool {
        spans.iter().all(|&span| masks(span).all(|(word, mask)| self.0[word] & mask == 0))
    }

    pub fn take(&mut self, spans: &[Span]) {
        spans.iter().flat_map(|&span| masks(span)).for_each(|(word, mask)| self.0[word] |= mask);
    }
}
