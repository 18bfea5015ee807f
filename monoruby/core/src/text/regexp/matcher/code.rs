//! The matcher's instructions, and their making from a tree.
//!
//! Each instruction knows which bytes it can succeed in front of. That settles most forks on the spot and shows which
//! runs need never give a character back, so a typical pattern matches without touching the backtracking stack.

use std::rc::Rc;

use super::bytes::{ByteSet, END, Finder};
use super::class::Class;
use super::parse::Parsed;
use super::tree::{Anchor, Node, Repeat, UNBOUNDED};

/// Counted repetitions are written out, up to this many nodes in all.
const MAX_SIZE: usize = 100_000;
const LEAST_BRANCHES_FOR_DISPATCH: usize = 4;

pub enum Step {
    Byte(u8),
    Literal(Box<[u8]>),
    Class(Rc<Class>),
    /// As many members as there are, within bounds.
    Run {
        class: Rc<Class>,
        min: u32,
        max: u32,
        gives_back: bool,
    },
    /// As few members as will do. `stops` finds where the run may end or what follows may start.
    LazyRun {
        class: Rc<Class>,
        stops: Box<Finder>,
    },
    Anchor(Anchor),
    /// Tries the first place, and the second if that fails.
    Fork(usize, usize),
    /// Skips the forks after it whose first choice the next byte rules out.
    Dispatch(Box<[u32; END + 1]>),
    Jump(usize),
    /// Stores the position in a slot. Each group has two, and then come those of loops.
    Save(usize),
    /// Leaves a loop whose round, which started at the position in the slot, has consumed nothing.
    EndRound {
        slot: usize,
        exit: usize,
    },
    /// The body of these two follows them, up to a `Done`.
    Look {
        negated: bool,
        next: usize,
    },
    Atomic {
        next: usize,
    },
    Back(usize),
    Reference {
        group: usize,
        ignore_case: bool,
    },
    Recall(Box<Recall>),
    Done,
}

/// A place whose outcome at each position is worked out only once.
pub struct Recall {
    /// Its first row in the memo. It has one more for each of `rounds`.
    pub row: usize,
    /// The slots of the enclosing loops whose round may be empty. What follows depends on how many still are.
    pub rounds: Vec<usize>,
    /// In a look-around that captures nothing, it is enough to know that the body once succeeded from here.
    pub recalls_success: bool,
}

pub struct Instruction {
    pub step: Step,
    /// It fails unless the next byte is one of these. In UTF-8 each of them starts a character.
    pub starts: ByteSet,
}

pub struct Code {
    pub instructions: Box<[Instruction]>,
    pub slot_count: usize,
    pub memo_rows: usize,
    pub utf8: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Fast,
    /// Every choice is a fork with a [`Recall`] before it, so that no state is explored twice.
    Linear,
}

struct Builder {
    steps: Vec<Step>,
    style: Style,
    size: usize,
    slot_count: usize,
    memo_rows: usize,
    rounds: Vec<usize>,
    recalls_success: bool,
}

impl Code {
    /// `None` if it would be too large.
    pub fn new(parsed: &Parsed, utf8: bool, style: Style) -> Option<Code> {
        let slot_count = 2 * parsed.group_count;
        let mut builder =
            Builder { steps: vec![], style, size: 0, slot_count, memo_rows: 0, rounds: vec![], recalls_success: false };
        builder.node(&parsed.tree)?;
        builder.steps.push(Step::Done);
        let starts = find_starts(&builder.steps, utf8);
        (0..builder.steps.len()).for_each(|at| specialize(&mut builder.steps, &starts, at));
        (0..builder.steps.len()).for_each(|at| run_if_looping(&mut builder.steps, &starts, at));
        let instructions = builder.steps.into_iter().zip(starts).map(|(step, starts)| Instruction { step, starts });
        Some(Code {
            instructions: instructions.collect(),
            slot_count: builder.slot_count,
            memo_rows: builder.memo_rows,
            utf8,
        })
    }
}

impl Builder {
    /// Reserves a place for a step whose targets are not known yet.
    fn blank(&mut self) -> usize {
        self.steps.push(Step::Done);
        self.steps.len() - 1
    }

    fn blank_fork(&mut self) -> usize {
        if self.style == Style::Linear {
            let recall =
                Recall { row: self.memo_rows, rounds: self.rounds.clone(), recalls_success: self.recalls_success };
            self.memo_rows += 1 + self.rounds.len();
            self.steps.push(Step::Recall(Box::new(recall)));
        }
        self.blank()
    }

    fn node(&mut self, node: &Node) -> Option<()> {
        self.size = Some(self.size + 1).filter(|&size| size <= MAX_SIZE)?;
        let step = match node {
            Node::Literal(bytes) if bytes.len() == 1 => Step::Byte(bytes[0]),
            Node::Literal(bytes) => Step::Literal(bytes[..].into()),
            Node::Class(class) => Step::Class(class.clone()),
            Node::Anchor(anchor) => Step::Anchor(anchor.clone()),
            &Node::Back(count) => Step::Back(count),
            &Node::Reference { group, ignore_case } => Step::Reference { group, ignore_case },
            Node::Keep => Step::Save(0),
            Node::Capture(group, body) => {
                self.steps.push(Step::Save(2 * group));
                self.node(body)?;
                Step::Save(2 * group + 1)
            }
            Node::Sequence(items) => return items.iter().try_for_each(|item| self.node(item)),
            Node::Choice(branches) => return self.choice(branches),
            Node::Repeat(repeat) => return self.repeat(repeat),
            Node::Atomic(body) => return self.enclosed(body, false, |next| Step::Atomic { next }),
            &Node::Look { ref body, negated } => {
                return self.enclosed(body, !body.has_captures(), |next| Step::Look { negated, next });
            }
        };
        self.steps.push(step);
        Some(())
    }

    fn enclosed(&mut self, body: &Node, recalls_success: bool, step: impl Fn(usize) -> Step) -> Option<()> {
        let start = self.blank();
        let outside = (std::mem::take(&mut self.rounds), std::mem::replace(&mut self.recalls_success, recalls_success));
        self.node(body)?;
        (self.rounds, self.recalls_success) = outside;
        self.steps.push(Step::Done);
        self.steps[start] = step(self.steps.len());
        Some(())
    }

    fn choice(&mut self, branches: &[Node]) -> Option<()> {
        if self.style == Style::Fast && branches.len() >= LEAST_BRANCHES_FOR_DISPATCH {
            self.steps.push(Step::Dispatch(Box::new([0; END + 1])));
        }
        let (last, others) = branches.split_last()?;
        let mut jumps = Vec::new();
        for branch in others {
            let fork = self.blank_fork();
            self.node(branch)?;
            jumps.push(self.blank());
            self.steps[fork] = Step::Fork(fork + 1, self.steps.len());
        }
        self.node(last)?;
        let end = self.steps.len();
        jumps.into_iter().for_each(|jump| self.steps[jump] = Step::Jump(end));
        Some(())
    }

    fn repeat(&mut self, &Repeat { ref body, min, max, greedy }: &Repeat) -> Option<()> {
        if let (Node::Class(class), Style::Fast) = (&**body, self.style) {
            let run = |max: usize| {
                let (min, max) = (min.try_into().ok()?, max.try_into().unwrap_or(u32::MAX));
                Some(Step::Run { class: class.clone(), min, max, gives_back: min < max })
            };
            if greedy {
                self.steps.push(run(max)?);
                return Some(());
            }
            if max == UNBOUNDED {
                self.steps.extend(run(min).filter(|_| min > 0));
                self.steps.push(Step::LazyRun { class: class.clone(), stops: Box::new(Finder::Nothing) });
                return Some(());
            }
        }
        // Each fork, with where one more round starts.
        let mut forks = Vec::new();
        let written_out = if max == UNBOUNDED { min.max(1) } else { max };
        for round in 1..=written_out {
            if round > min {
                let fork = self.blank_fork();
                forks.push((fork, fork + 1));
            }
            if max == UNBOUNDED && round == written_out { forks.push(self.endless(body)?) } else { self.node(body)? }
        }
        let exit = self.steps.len();
        for (fork, more) in forks {
            self.steps[fork] = if greedy { Step::Fork(more, exit) } else { Step::Fork(exit, more) };
        }
        Some(())
    }

    /// One round and the fork after it. Gives that fork and the start of the round.
    fn endless(&mut self, body: &Node) -> Option<(usize, usize)> {
        let start = self.steps.len();
        if !body.may_be_empty() {
            self.node(body)?;
            return Some((self.blank_fork(), start));
        }
        self.steps.push(Step::Save(self.slot_count));
        self.rounds.push(self.slot_count);
        self.slot_count += 1;
        self.node(body)?;
        let (slot, end) = (self.rounds.pop()?, self.blank());
        let fork = self.blank_fork();
        self.steps[end] = Step::EndRound { slot, exit: fork + 1 };
        Some((fork, start))
    }
}

fn find_starts(steps: &[Step], utf8: bool) -> Vec<ByteSet> {
    let anything = ByteSet::of((0..=END).filter(|byte| !(utf8 && (0x80..0xc0).contains(byte))));
    let mut starts = vec![ByteSet::default(); steps.len() + 1];
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for (at, step) in steps.iter().enumerate().rev() {
            let following = starts[at + 1];
            let found = match *step {
                Step::Byte(byte) => ByteSet::of([byte.into()]),
                Step::Literal(ref bytes) => ByteSet::of([bytes[0].into()]),
                Step::Class(ref class) | Step::Run { ref class, min: 1.., .. } => class.first_bytes,
                Step::Run { ref class, .. } | Step::LazyRun { ref class, .. } => class.first_bytes.union(following),
                Step::Anchor(Anchor::TextEnd) => following.intersection(ByteSet::of([END])),
                Step::Anchor(Anchor::LineEnd | Anchor::LastLineEnd) => {
                    following.intersection(ByteSet::of([b'\n'.into(), END]))
                }
                Step::Anchor(_) | Step::Dispatch(_) | Step::Save(_) | Step::Atomic { .. } | Step::Recall(_) => {
                    following
                }
                Step::Fork(first, second) => starts[first].union(starts[second]),
                Step::Jump(next) | Step::Look { negated: true, next } => starts[next],
                Step::Look { negated: false, next } => following.intersection(starts[next]),
                Step::EndRound { exit, .. } => following.union(starts[exit]),
                Step::Back(_) | Step::Reference { .. } | Step::Done => anything,
            };
            is_settled &= std::mem::replace(&mut starts[at], found) == found;
        }
    }
    starts
}

/// In a loop such as `(?:[^"\\]|\\.)*`, a member that follows a member can only lead back to the class.
fn run_if_looping(steps: &mut [Step], starts: &[ByteSet], at: usize) {
    const MOST_HOPS: usize = 8;
    let Step::Class(class) = &steps[at] else { return };
    let is_ruled_out = |place: usize| starts[place].intersection(class.first_bytes).is_empty();
    let only_way_on = |&place: &usize| match steps[place] {
        Step::Jump(next) => Some(next),
        Step::Dispatch(_) => Some(place + 1),
        Step::Fork(first, second) if is_ruled_out(second) => Some(first),
        Step::Fork(first, second) if is_ruled_out(first) => Some(second),
        _ => None,
    };
    if std::iter::successors(Some(at + 1), only_way_on).take(MOST_HOPS).any(|place| place == at) {
        steps[at] = Step::Run { class: class.clone(), min: 1, max: u32::MAX, gives_back: false };
    }
}

/// Fills in what a step takes from those after it.
fn specialize(steps: &mut [Step], starts: &[ByteSet], at: usize) {
    let Some((step, later)) = steps[at..].split_first_mut() else { return };
    match step {
        Step::Run { class, gives_back, .. } => {
            *gives_back &=
                !matches!(later[0], Step::Done) && !class.first_bytes.intersection(starts[at + 1]).is_empty();
        }
        Step::LazyRun { class, stops } => **stops = Finder::new(class.doubtful_bytes.union(starts[at + 1])),
        Step::Dispatch(targets) => {
            for (byte, target) in targets.iter_mut().enumerate() {
                let mut place = at + 1;
                while let Step::Fork(first, second) = later[place - at - 1]
                    && second > place
                    && !starts[first].contains(byte)
                {
                    place = second;
                }
                *target = place as u32;
            }
        }
        _ => {}
    }
}
