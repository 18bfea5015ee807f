//! Register allocation over the whole function.
//!
//! Invariant: a value has one place for its whole life. So exits need no tables of their own, only one map from values
//! to places, and a guard costs nothing here however many locals are live. Nothing is split: a value that loses lives
//! in a slot, which instructions use directly, and one that crosses a call is saved and restored around it.
//!
//! Values joined by phis are first gathered in bundles, so that a variable keeps its place around a loop. Bundles then
//! take registers in order of what they gain by execution counts, less the cost of the calls that they cross.

mod checker;
mod emit;
mod jumps;
mod liveness;
mod moves;
mod occupancy;
mod operands;

use smallvec::SmallVec;

pub use self::emit::{Emitted, Linkage, STUB_MARK, emit};
use self::liveness::{Life, Liveness, Span, normalize};
use self::occupancy::Occupancy;
use crate::ir::Graph;
use crate::lower::lir::{LirFunction, VReg};
use crate::machine::{Place, Registers};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Home {
    /// An index into [`Allocation::registers`].
    Register(u8),
    /// Slots are numbered hottest first.
    Slot(u32),
}

pub struct Allocation {
    /// `None` for a virtual register that no instruction names.
    pub homes: Vec<Option<Home>>,
    /// The general registers, then the float ones.
    pub registers: Vec<Place>,
    occupancy: Vec<Occupancy>,
    pub slot_count: u32,
}

struct Bundle {
    members: SmallVec<[VReg; 1]>,
    life: Life,
}

struct Allocator<'a> {
    function: &'a LirFunction,
    liveness: &'a Liveness,
    general_count: usize,
    /// The runs of all calls before each one.
    calls_before: Vec<f64>,
    partners: Vec<SmallVec<[VReg; 2]>>,
    allocation: Allocation,
}

/// `limit` caps the registers of each class.
pub fn allocate(graph: &Graph, function: &LirFunction, registers: &Registers, limit: usize) -> Allocation {
    let liveness = liveness::analyze(graph, function);
    let general: Vec<_> = registers.general.iter().take(limit).map(|&it| Place::Register(it)).collect();
    let general_count = general.len();
    let registers: Vec<_> =
        general.into_iter().chain(registers.float.iter().take(limit).map(|&it| Place::FloatRegister(it))).collect();
    let occupancy = registers.iter().map(|_| Occupancy::new(liveness.length)).collect();
    let allocation = Allocation { homes: vec![None; liveness.lives.len()], registers, occupancy, slot_count: 0 };
    let mut calls_before = vec![0.0];
    liveness.calls.iter().for_each(|call| calls_before.push(calls_before[calls_before.len() - 1] + f64::from(call.1)));
    let mut partners = vec![SmallVec::new(); liveness.lives.len()];
    for (one, other) in liveness.hints.iter().copied().chain(liveness.moves.iter().map(|it| (it.1, it.2))) {
        partners[one.index()].push(other);
        partners[other.index()].push(one);
    }
    let mut allocator = Allocator { function, liveness: &liveness, general_count, calls_before, partners, allocation };
    let bundles = allocator.coalesce();
    let spilled = allocator.assign_registers(bundles);
    allocator.assign_slots(&spilled);
    allocator.rescue_members(&spilled);
    allocator.allocation
}

fn overlap(mut one: &[Span], mut other: &[Span]) -> bool {
    while let (Some(first), Some(second)) = (one.first(), other.first()) {
        if first.1 <= second.0 {
            one = &one[one.partition_point(|span| span.1 <= second.0)..];
        } else if second.1 <= first.0 {
            other = &other[other.partition_point(|span| span.1 <= first.0)..];
        } else {
            return true;
        }
    }
    false
}

impl Allocation {
    /// The registers whose values must survive the call at this position.
    fn live_across(&self, position: u32) -> impl Iterator<Item = usize> {
        (0..self.registers.len()).filter(move |&register| self.occupancy[register].is_taken_at(position))
    }
}

impl Allocator<'_> {
    /// Joins the two ends of each move, hottest first, unless they are ever live together.
    fn coalesce(&self) -> Vec<Bundle> {
        let lives = &self.liveness.lives;
        let mut bundles: Vec<_> =
            (0..).zip(lives).map(|(id, life)| Bundle { members: [VReg(id)].into(), life: life.clone() }).collect();
        let mut bundle_of: Vec<usize> = (0..lives.len()).collect();
        let mut moves = self.liveness.moves.clone();
        moves.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, dst, src) in moves {
            let (mut kept, mut joined) = (bundle_of[dst.index()], bundle_of[src.index()]);
            if kept == joined || overlap(&bundles[kept].life.spans, &bundles[joined].life.spans) {
                continue;
            }
            if bundles[kept].members.len() < bundles[joined].members.len() {
                std::mem::swap(&mut kept, &mut joined);
            }
            let Bundle { members, life } =
                std::mem::replace(&mut bundles[joined], Bundle { members: SmallVec::new(), life: Life::default() });
            members.iter().for_each(|member| bundle_of[member.index()] = kept);
            let bundle = &mut bundles[kept];
            bundle.members.extend(members);
            bundle.life.weight += life.weight;
            bundle.life.spans.extend(life.spans);
            normalize(&mut bundle.life.spans);
        }
        bundles.retain(|bundle| !bundle.life.spans.is_empty());
        bundles
    }

    /// The memory accesses that a register would save, less a save and a restore for each call crossed.
    fn gain(&self, life: &Life) -> f32 {
        let calls = &self.liveness.calls;
        let runs_before = |position| self.calls_before[calls.partition_point(|call| call.0 < position)];
        life.weight - 2.0 * life.spans.iter().map(|span| runs_before(span.1) - runs_before(span.0)).sum::<f64>() as f32
    }

    /// Gives back the bundles that got none.
    fn assign_registers(&mut self, bundles: Vec<Bundle>) -> Vec<Bundle> {
        // A long life blocks more of the others. The root of its length is a compromise that measures well.
        let length = |life: &Life| life.spans.iter().map(|span| span.1 - span.0).sum::<u32>() as f32;
        let mut ranked: Vec<_> =
            bundles.into_iter().map(|bundle| (self.gain(&bundle.life) / length(&bundle.life).sqrt(), bundle)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        ranked.retain(|(priority, bundle)| {
            *priority < 0.0 || bundle.life.weight == 0.0 || !self.try_register(&bundle.members, &bundle.life.spans)
        });
        ranked.into_iter().map(|it| it.1).collect()
    }

    fn try_register(&mut self, members: &[VReg], spans: &[Span]) -> bool {
        let allocation = &mut self.allocation;
        let class = if self.function.is_float[members[0].index()] {
            self.general_count..allocation.registers.len()
        } else {
            0..self.general_count
        };
        let partners = members.iter().take(8).flat_map(|member| &self.partners[member.index()]).take(8);
        let preferred = partners.filter_map(|partner| match allocation.homes[partner.index()] {
            Some(Home::Register(register)) => Some(usize::from(register)).filter(|it| class.contains(it)),
            _ => None,
        });
        let Some(register) =
            preferred.chain(class.clone()).find(|&register| allocation.occupancy[register].is_free(spans))
        else {
            return false;
        };
        allocation.occupancy[register].take(spans);
        members.iter().for_each(|member| allocation.homes[member.index()] = Some(Home::Register(register as u8)));
        true
    }

    fn assign_slots(&mut self, spilled: &[Bundle]) {
        let mut hottest_first: Vec<_> = spilled.iter().collect();
        hottest_first.sort_by(|one, other| other.life.weight.total_cmp(&one.life.weight));
        let mut slots: Vec<Occupancy> = Vec::new();
        for bundle in hottest_first {
            let slot = slots.iter().position(|slot| slot.is_free(&bundle.life.spans)).unwrap_or_else(|| {
                slots.push(Occupancy::new(self.liveness.length));
                slots.len() - 1
            });
            slots[slot].take(&bundle.life.spans);
            bundle
                .members
                .iter()
                .for_each(|member| self.allocation.homes[member.index()] = Some(Home::Slot(slot as u32)));
        }
        self.allocation.slot_count = slots.len() as u32;
    }

    /// A variable that lives in a slot may still have stretches that are worth a register, and the moves to get there.
    fn rescue_members(&mut self, spilled: &[Bundle]) {
        let mut move_costs = vec![0.0; self.liveness.lives.len()];
        for &(frequency, dst, src) in &self.liveness.moves {
            [dst, src].into_iter().for_each(|end| move_costs[end.index()] += frequency);
        }
        let members = spilled.iter().filter(|bundle| bundle.members.len() > 1).flat_map(|bundle| &bundle.members);
        let gains = members.map(|&member| {
            (self.gain(&self.liveness.lives[member.index()]) - 1.5 * move_costs[member.index()], member)
        });
        let mut worthwhile: Vec<_> = gains.filter(|it| it.0 > 0.0).collect();
        worthwhile.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, member) in worthwhile {
            self.try_register(&[member], &self.liveness.lives[member.index()].spans);
        }
    }
}
