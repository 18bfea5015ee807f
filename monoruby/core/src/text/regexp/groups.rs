//! The byte ranges that one match captured.

use std::ops::Range;

use smallvec::SmallVec;

const UNMATCHED: (usize, usize) = (usize::MAX, usize::MAX);

/// Group 0 is the whole match.
#[derive(Default, PartialEq)]
pub(super) struct Groups(SmallVec<[(usize, usize); 6]>);

impl Clone for Groups {
    #[inline]
    fn clone(&self) -> Groups {
        Groups(SmallVec::from_slice(&self.0))
    }

    fn clone_from(&mut self, source: &Groups) {
        self.0.clear();
        self.0.extend_from_slice(&source.0);
    }
}

impl Groups {
    #[inline]
    pub fn assign(&mut self, spans: impl IntoIterator<Item = Option<Range<usize>>>) {
        self.0.clear();
        for span in spans {
            self.0.push(span.map_or(UNMATCHED, |span| (span.start, span.end)));
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn get(&self, number: usize) -> Option<Range<usize>> {
        self.0.get(number).filter(|&&span| span != UNMATCHED).map(|&(start, end)| start..end)
    }

    #[inline]
    pub fn whole(&self) -> Range<usize> {
        self.get(0).unwrap_or_default()
    }

    /// The highest-numbered capture that took part.
    pub fn last_capture(&self) -> Option<Range<usize>> {
        (1..self.count()).rev().find_map(|number| self.get(number))
    }

    /// Of groups that share a name, the one that the name stands for.
    pub fn choose(&self, numbers: &[usize]) -> usize {
        let matched = numbers.iter().rev().find(|&&number| self.get(number).is_some());
        matched.or(numbers.last()).copied().unwrap_or_default()
    }
}
