//! Which scratch registers the current instruction has taken, and the constants that earlier ones left in them.
//!
//! A pointer takes three instructions to build, so it is worth keeping for its neighbours.

use jitgen::machine::Register;

const FIRST: Register = 15;
const COUNT: usize = 3;

#[derive(Clone, Copy, Default)]
struct Use {
    taken: bool,
    constant: Option<i64>,
    last_taken: u32,
}

#[derive(Default)]
pub struct Scratch {
    uses: [Use; COUNT],
    clock: u32,
}

impl Scratch {
    fn take_at(&mut self, index: usize) -> Register {
        self.clock += 1;
        self.uses[index].taken = true;
        self.uses[index].last_taken = self.clock;
        FIRST + index as u8
    }

    /// Takes a register to overwrite: the free one whose contents will be missed least.
    pub fn take(&mut self) -> Register {
        let free = (0..COUNT).filter(|&index| !self.uses[index].taken);
        let index = free.min_by_key(|&index| self.uses[index].constant.map(|_| self.uses[index].last_taken));
        let index = index.expect("no instruction needs four scratch registers");
        self.uses[index].constant = None;
        self.take_at(index)
    }

    /// Takes a register whose constant is an acceptable distance below `value`, and returns the distance too.
    pub fn take_near(&mut self, value: i64, acceptable: impl Fn(i64) -> bool) -> Option<(Register, i64)> {
        let distances = (0..COUNT).filter_map(|index| Some((index, value.wrapping_sub(self.uses[index].constant?))));
        let (index, distance) = distances.into_iter().find(|&(_, distance)| acceptable(distance))?;
        Some((self.take_at(index), distance))
    }

    pub fn remember(&mut self, register: Register, value: i64) {
        self.uses[usize::from(register - FIRST)].constant = Some(value);
    }

    pub fn forget_all(&mut self) {
        *self = Scratch::default();
    }

    pub fn release(&mut self, register: Register) {
        if let Some(scratch) = self.uses.get_mut(usize::from(register.wrapping_sub(FIRST))) {
            scratch.taken = false;
        }
    }

    pub fn release_all(&mut self) {
        self.release_all_but(None);
    }

    pub fn release_all_but(&mut self, kept: impl Into<Option<Register>>) {
        let kept = kept.into();
        for (register, scratch) in (FIRST..).zip(&mut self.uses) {
            scratch.taken &= kept == Some(register);
        }
    }
}
