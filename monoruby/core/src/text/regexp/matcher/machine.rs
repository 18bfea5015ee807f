//! Runs the matcher's code at one position, by backtracking.

use super::bytes::peek;
use super::class::{Class, previous_character};
use super::code::{Code, Recall, Step};
use super::tree::Anchor;

pub const UNSET: usize = usize::MAX;
/// The work between two calls of [`Machine::may_go_on`].
const FUEL_BETWEEN_CHECKS: isize = 1 << 16;

/// What to do when a later step fails.
#[derive(Clone, Copy)]
pub enum Entry {
    Resume {
        place: usize,
        at: usize,
    },
    /// Ends a run before `at`, and not before `floor`.
    GiveBack {
        place: u32,
        at: usize,
        floor: usize,
    },
    /// Takes one more character into the lazy run at this place.
    Extend {
        place: usize,
        at: usize,
    },
    Restore {
        slot: usize,
        value: usize,
    },
    /// Notes in the memo that everything from one state has failed.
    Remember {
        bit: usize,
    },
    /// The bottom of the entries of a look-around or an atomic group.
    Barrier,
}

pub enum Stopped {
    OutOfFuel,
    OutOfMemory,
}

type Outcome<T> = Result<T, Stopped>;

pub struct Machine<'a> {
    pub code: &'a Code,
    pub text: &'a [u8],
    /// Where `\G` is.
    pub search_start: usize,
    pub stack: &'a mut Vec<Entry>,
    pub slots: &'a mut [usize],
    /// For each row at each position, a bit for having failed and then one for having succeeded.
    pub memo: &'a mut [u64],
    /// Spent on forks, failures and the bytes of runs.
    pub fuel: isize,
    /// Asked when the fuel has run out.
    pub may_go_on: &'a mut dyn FnMut() -> bool,
}

impl Machine<'_> {
    #[inline(always)]
    fn spend(&mut self, work: usize) -> Outcome<()> {
        self.fuel -= work as isize;
        if self.fuel < 0 { self.refuel() } else { Ok(()) }
    }

    #[cold]
    fn refuel(&mut self) -> Outcome<()> {
        self.fuel = FUEL_BETWEEN_CHECKS;
        if (self.may_go_on)() { Ok(()) } else { Err(Stopped::OutOfFuel) }
    }

    #[inline(always)]
    fn push(&mut self, entry: Entry) -> Outcome<()> {
        self.stack.try_reserve(1).map_err(|_| Stopped::OutOfMemory)?;
        self.stack.push(entry);
        Ok(())
    }

    #[inline(always)]
    fn may_start(&self, place: usize, at: usize) -> bool {
        self.code.instructions[place].starts.contains(peek(self.text, at))
    }

    /// Where the code from `place` reaches its `Done`. Failing pops the stack through the nearest barrier.
    pub fn run(&mut self, mut place: usize, mut at: usize) -> Outcome<Option<usize>> {
        let (instructions, text) = (&*self.code.instructions, self.text);
        loop {
            // Steps that jump go round the loop themselves. The others say where in the text the next one starts.
            let reached = match instructions[place].step {
                Step::Byte(byte) => (text.get(at) == Some(&byte)).then_some(at + 1),
                Step::Literal(ref bytes) => {
                    let end = at + bytes.len();
                    text.get(at..end).filter(|found| found.iter().zip(bytes).all(|(a, b)| a == b)).map(|_| end)
                }
                Step::Class(ref class) => class.step(text, at),
                Step::Run { ref class, min, max, gives_back } => match span_of_run(class, text, at, min, max) {
                    Some((floor, end)) => {
                        self.spend(end - at)?;
                        if gives_back && end > floor {
                            self.push(Entry::GiveBack { place: place as u32 + 1, at: end, floor })?;
                        }
                        Some(end)
                    }
                    None => None,
                },
                Step::LazyRun { ref class, ref stops } => loop {
                    let stop = stops.find(text, at);
                    self.spend(stop - at + 1)?;
                    if self.may_start(place + 1, stop) {
                        self.push(Entry::Extend { place, at: stop })?;
                        break Some(stop);
                    }
                    let Some(next) = class.step(text, stop) else { break None };
                    at = next;
                },
                Step::Anchor(ref anchor) => self.holds(anchor, at).then_some(at),
                Step::Fork(first, second) => {
                    self.spend(1)?;
                    let next = peek(text, at);
                    place = match [first, second].map(|it| instructions[it].starts.contains(next)) {
                        [true, true] => self.push(Entry::Resume { place: second, at }).map(|()| first)?,
                        [true, false] => first,
                        [false, true] => second,
                        [false, false] => match self.backtrack()? {
                            Some(resumed) => {
                                at = resumed.1;
                                resumed.0
                            }
                            None => return Ok(None),
                        },
                    };
                    continue;
                }
                Step::Dispatch(ref targets) => {
                    place = targets[peek(text, at)] as usize;
                    continue;
                }
                Step::Jump(next) => {
                    place = next;
                    continue;
                }
                Step::Save(slot) => {
                    // With nothing to go back to, a failure ends the attempt, and the next one clears the slots.
                    if !self.stack.is_empty() {
                        self.push(Entry::Restore { slot, value: self.slots[slot] })?;
                    }
                    self.slots[slot] = at;
                    Some(at)
                }
                Step::EndRound { slot, exit } => {
                    place = if self.slots[slot] == at { exit } else { place + 1 };
                    continue;
                }
                Step::Look { negated, next } => {
                    let holds = (self.may_start(place + 1, at) && self.run_once(place + 1, at)?.is_some()) != negated;
                    place = next - 1;
                    holds.then_some(at)
                }
                Step::Atomic { next } => {
                    let end = self.run_once(place + 1, at)?;
                    place = next - 1;
                    end
                }
                Step::Back(count) => (0..count).try_fold(at, |at, _| previous_character(text, at, self.code.utf8)),
                Step::Reference { group, ignore_case } => self.repeat_of(group, ignore_case, at)?,
                Step::Recall(ref recall) => match self.recall(recall, at)? {
                    Some(true) => return Ok(Some(at)),
                    Some(false) => None,
                    None => Some(at),
                },
                Step::Done => return Ok(Some(at)),
            };
            (place, at) = match reached {
                Some(reached) => (place + 1, reached),
                None if self.stack.is_empty() => return self.spend(1).map(|()| None),
                None => match self.backtrack()? {
                    Some(resumed) => resumed,
                    None => return Ok(None),
                },
            };
        }
    }

    /// The place and position of the latest choice that is left.
    fn backtrack(&mut self) -> Outcome<Option<(usize, usize)>> {
        self.spend(1)?;
        while let Some(entry) = self.stack.pop() {
            match entry {
                Entry::Resume { place, at } => return Ok(Some((place, at))),
                Entry::GiveBack { place, at, floor } => {
                    let starts = &self.code.instructions[place as usize].starts;
                    if let Some(kept) = self.text[floor..at].iter().rposition(|&byte| starts.contains(byte.into())) {
                        self.stack.push(Entry::GiveBack { place, at: floor + kept, floor });
                        return Ok(Some((place as usize, floor + kept)));
                    }
                }
                Entry::Extend { place, at } => {
                    if let Step::LazyRun { class, .. } = &self.code.instructions[place].step
                        && let Some(next) = class.step(self.text, at)
                    {
                        return Ok(Some((place, next)));
                    }
                }
                Entry::Restore { slot, value } => self.slots[slot] = value,
                Entry::Remember { bit } => self.memo[bit / 64] |= 1 << (bit % 64),
                Entry::Barrier => break,
            }
        }
        Ok(None)
    }

    /// Runs a body and drops the choices that it leaves. Its captures are undone if a later step fails.
    fn run_once(&mut self, place: usize, at: usize) -> Outcome<Option<usize>> {
        let bottom = self.stack.len();
        self.push(Entry::Barrier)?;
        let end = self.run(place, at)?;
        let mut kept = bottom;
        for index in bottom..self.stack.len() {
            match self.stack[index] {
                entry @ Entry::Restore { .. } => {
                    self.stack[kept] = entry;
                    kept += 1;
                }
                Entry::Remember { bit } => self.memo[bit / 64] |= 2 << (bit % 64),
                _ => {}
            }
        }
        self.stack.truncate(kept);
        Ok(end)
    }

    /// Whether the code from here succeeds, if that is known.
    fn recall(&mut self, recall: &Recall, at: usize) -> Outcome<Option<bool>> {
        let row = recall.row + recall.rounds.iter().filter(|&&slot| self.slots[slot] == at).count();
        let bit = 2 * (at * self.code.memo_rows + row);
        match self.memo[bit / 64] >> (bit % 64) & 3 {
            1 => Ok(Some(false)),
            2 if recall.recalls_success => Ok(Some(true)),
            _ => self.push(Entry::Remember { bit }).map(|()| None),
        }
    }

    #[inline(always)]
    fn holds(&self, anchor: &Anchor, at: usize) -> bool {
        let text = self.text;
        match anchor {
            // No line starts after a final newline.
            Anchor::LineStart => at == 0 || (text[at - 1] == b'\n' && at < text.len()),
            Anchor::LineEnd => text.get(at).is_none_or(|&byte| byte == b'\n'),
            Anchor::TextStart => at == 0,
            Anchor::TextEnd => at == text.len(),
            Anchor::LastLineEnd => matches!(text[at..], [] | [b'\n']),
            Anchor::SearchStart => at == self.search_start,
            Anchor::WordBoundary { word, negated } => {
                (word.precedes(text, at, self.code.utf8) != word.step(text, at).is_some()) != *negated
            }
        }
    }

    /// The end of a copy of the group's text that starts at `at`.
    fn repeat_of(&mut self, group: usize, ignore_case: bool, at: usize) -> Outcome<Option<usize>> {
        let Some(earlier) = self.text.get(self.slots[2 * group]..self.slots[2 * group + 1]) else { return Ok(None) };
        let Some(found) = self.text[at..].get(..earlier.len()) else { return Ok(None) };
        self.spend(earlier.len())?;
        let is_same = if ignore_case { found.eq_ignore_ascii_case(earlier) } else { found == earlier };
        Ok(is_same.then_some(at + earlier.len()))
    }
}

/// Where the least and the most members that a run may take end.
#[inline(always)]
fn span_of_run(class: &Class, text: &[u8], at: usize, min: u32, max: u32) -> Option<(usize, usize)> {
    let mut end = at;
    for _ in 0..min {
        end = class.step(text, end)?;
    }
    let floor = end;
    if max == u32::MAX {
        return Some((floor, class.run_end(text, floor)));
    }
    for _ in min..max {
        let Some(next) = class.step(text, end) else { break };
        end = next;
    }
    Some((floor, end))
}
