//! What is known on one path: of values, beyond their types, and of memory.

use monoruby_vm::ShapeId;

use crate::ir::{Field, Kinds, Op, Val};

/// More would cost compile time, and registers.
const MAX_LOADS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub struct Known {
    pub kinds: Kinds,
    pub guarded: Option<Guarded>,
}

/// A heap object's shape, and whether it is known not to be frozen.
#[derive(Clone, Copy, PartialEq)]
pub struct Guarded {
    pub shape: ShapeId,
    pub writable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Location {
    pub field: Field,
    pub base: Val,
    pub index: Option<Val>,
}

#[derive(Clone, Default)]
pub struct Facts {
    /// Sorted by value.
    values: Vec<(Val, Known)>,
    /// Oldest first.
    contents: Vec<(Location, Val)>,
}

impl Known {
    /// What holds if either does.
    pub fn join(self, other: Known) -> Known {
        let guarded = self.guarded.zip(other.guarded).filter(|(one, other)| one.shape == other.shape);
        let guarded = guarded.map(|(one, other)| Guarded { writable: one.writable && other.writable, ..one });
        Known { kinds: self.kinds | other.kinds, guarded }
    }
}

impl Facts {
    pub fn get(&self, val: Val) -> Option<Known> {
        self.values.binary_search_by_key(&val, |entry| entry.0).ok().map(|at| self.values[at].1)
    }

    pub fn set(&mut self, val: Val, known: Known) {
        match self.values.binary_search_by_key(&val, |entry| entry.0) {
            Ok(at) => self.values[at].1 = known,
            Err(at) => self.values.insert(at, (val, known)),
        }
    }

    pub fn content(&self, location: Location) -> Option<Val> {
        self.contents.iter().rev().find(|entry| entry.0 == location).map(|entry| entry.1)
    }

    pub fn remember(&mut self, location: Location, val: Val) {
        if self.contents.len() == MAX_LOADS {
            self.contents.remove(0);
        }
        self.contents.push((location, val));
    }

    /// Forgets the memory that `op` may change.
    pub fn forget_written_by(&mut self, op: Op) {
        self.contents.retain(|entry| !op.writes(entry.0.field));
    }

    pub fn forget_memory(&mut self) {
        self.contents.clear();
    }

    /// Replaces each fact about a shape with what `weaken` leaves of it.
    pub fn weaken_shapes(&mut self, mut weaken: impl FnMut(Guarded) -> Option<Guarded>) {
        self.values.iter_mut().for_each(|(_, known)| known.guarded = known.guarded.and_then(&mut weaken));
    }

    /// Keeps what holds on both paths.
    pub fn intersect(&mut self, other: &Facts) {
        let mut theirs = other.values.iter().peekable();
        self.values.retain_mut(|(val, known)| {
            while theirs.next_if(|entry| entry.0 < *val).is_some() {}
            theirs.next_if(|entry| entry.0 == *val).map(|entry| *known = known.join(entry.1)).is_some()
        });
        self.contents.retain(|entry| other.contents.contains(entry));
    }
}
