//! Tidying jumps once moves are known: every block was lowered with explicit jumps, and many have become empty.

use crate::machine::{Inst, Label};

fn for_each_target(inst: &mut Inst, visit: impl FnMut(&mut Label)) {
    match inst {
        Inst::Jump(target) | Inst::Branch { target, .. } | Inst::Checked { overflow: target, .. } => {
            std::iter::once(target).for_each(visit)
        }
        Inst::JumpTable { targets, .. } => targets.iter_mut().for_each(visit),
        _ => {}
    }
}

fn is_silent(inst: &Inst) -> bool {
    matches!(inst, Inst::Label(_) | Inst::Mark(_) | Inst::AlignLoop)
}

pub fn tidy(insts: &mut Vec<Inst>, label_count: u32) {
    thread(insts, label_count);
    remove_unreachable(insts, label_count);
    fall_through(insts);
    remove_unreachable(insts, label_count);
}

/// Aims each jump at where the jumps that it lands on lead.
fn thread(insts: &mut [Inst], label_count: u32) {
    let mut leads_to: Vec<Label> = (0..label_count).map(Label).collect();
    let mut next_jump = None;
    for inst in insts.iter().rev() {
        match *inst {
            Inst::Label(label) => leads_to[label.0 as usize] = next_jump.unwrap_or(label),
            Inst::Jump(target) => next_jump = Some(target),
            Inst::Mark(_) => {}
            _ => next_jump = None,
        }
    }
    // Every loop polls, so jumps cannot form a cycle.
    let resolve = |label: &mut Label| {
        while leads_to[label.0 as usize] != *label {
            *label = leads_to[label.0 as usize];
        }
    };
    insts.iter_mut().for_each(|inst| for_each_target(inst, resolve));
}

/// Drops labels that nothing jumps to, and code that nothing reaches.
fn remove_unreachable(insts: &mut Vec<Inst>, label_count: u32) {
    let mut is_target = vec![false; label_count as usize];
    insts.iter_mut().for_each(|inst| for_each_target(inst, |label| is_target[label.0 as usize] = true));
    let mut reachable = true;
    insts.retain(|inst| match inst {
        Inst::Label(label) => {
            reachable |= is_target[label.0 as usize];
            is_target[label.0 as usize]
        }
        Inst::AlignLoop => true,
        Inst::Jump(_) | Inst::JumpTable { .. } | Inst::Return(_) => std::mem::take(&mut reachable),
        _ => reachable,
    });
}

/// Drops jumps to the next instruction, turning a branch round if that makes one.
fn fall_through(insts: &mut Vec<Inst>) {
    let mut is_needless = vec![false; insts.len()];
    for at in 0..insts.len() {
        let Inst::Jump(target) = insts[at] else { continue };
        let (before, after) = insts.split_at_mut(at + 1);
        let comes_next =
            |label| after.iter().take_while(|inst| is_silent(inst)).any(|inst| *inst == Inst::Label(label));
        is_needless[at] = comes_next(target);
        if let Some(Inst::Branch { condition, target: taken }) =
            before[..at].iter_mut().rev().find(|inst| !matches!(inst, Inst::Mark(_)))
            && !is_needless[at]
            && comes_next(*taken)
        {
            (*condition, *taken) = (condition.negated(), target);
            is_needless[at] = true;
        }
    }
    let mut verdicts = is_needless.into_iter();
    insts.retain(|_| verdicts.next() != Some(true));
}
