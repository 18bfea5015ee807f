//! Turns labels into places, and tidies what a walk over the tree leaves behind: unreachable code, chains of jumps
//! and loops that never repeat. Code generation can then emit each construct in its general form.

use std::collections::BTreeMap;

use monoruby_bytecode::{Event, Function, HandlerAction, Op, Pc, Test};

pub fn lay_out(function: &mut Function, labels: &[Pc]) {
    retarget(function, |label| labels[label as usize]);
    let mut kept = reachable(function);
    let mut events = Events::take_from(function);
    invert_branches_over_jumps(function, &kept, &mut events);
    thread_jumps(&mut function.ops, &kept, &mut events);
    kept = reachable(function);
    // Before more is dropped: a handler whose first instruction is needless still runs from the next one.
    function.handlers.retain(|handler| handler_target(handler.action).is_none_or(|target| kept[target]));
    events.put_back(function, &kept);
    drop_needless(function, &mut kept);
    compact(function, &kept);
}

/// The function's events while its jumps change. Those of a jump that is bypassed pass to the one that bypasses it.
struct Events {
    of_jumps: BTreeMap<usize, Vec<Event>>,
}

impl Events {
    fn take_from(function: &mut Function) -> Events {
        let mut of_jumps = BTreeMap::<_, Vec<_>>::new();
        let is_of_jump = |event: &mut Event| matches!(function.ops.get(event.pc as usize), Some(Op::Jump { .. }));
        for event in function.events.extract_if(.., is_of_jump) {
            of_jumps.entry(event.pc as usize).or_default().push(event);
        }
        Events { of_jumps }
    }

    fn bypass(&mut self, jump: usize, by: usize) {
        if let Some(events) = self.of_jumps.get(&jump).cloned() {
            let moved = events.into_iter().map(|event| Event { pc: by as Pc, on_jump: true, ..event });
            self.of_jumps.entry(by).or_default().extend(moved);
        }
    }

    fn put_back(self, function: &mut Function, reached: &[bool]) {
        function.events.extend(self.of_jumps.into_values().flatten());
        function.events.retain(|event| reached[event.pc as usize]);
        function.events.sort_by_key(|event| event.pc);
    }
}

fn for_each_target(op: &mut Op, mut visit: impl FnMut(&mut Pc)) {
    match op {
        Op::Jump { target } | Op::Branch { target, .. } | Op::Once { end: target, .. } => visit(target),
        Op::Switch(switch) => {
            switch.arms.iter_mut().for_each(|(_, target)| visit(target));
            visit(&mut switch.otherwise);
        }
        _ => {}
    }
}

fn handler_target(action: HandlerAction) -> Option<usize> {
    match action {
        HandlerAction::Rescue { target, .. } | HandlerAction::Ensure { target, .. } => Some(target as usize),
        HandlerAction::RestoreError { .. } => None,
    }
}

fn retarget(function: &mut Function, map: impl Fn(Pc) -> Pc) {
    for op in &mut function.ops {
        for_each_target(op, |target| *target = map(*target));
    }
    for handler in &mut function.handlers {
        if let HandlerAction::Rescue { target, .. } | HandlerAction::Ensure { target, .. } = &mut handler.action {
            *target = map(*target);
        }
    }
}

/// One pass finds them all: loops are entered at their heads, and handlers are listed in the order that they end,
/// which is before their targets.
fn reachable(function: &Function) -> Vec<bool> {
    let mut reached = vec![false; function.ops.len() + 1];
    reached[0] = true;
    let mut handlers = function.handlers.iter().peekable();
    let mut last_unwinding = None;
    for (pc, op) in function.ops.iter().enumerate() {
        while let Some(handler) = handlers.next_if(|handler| handler.end as usize <= pc) {
            if let Some(target) = handler_target(handler.action) {
                reached[target] |= last_unwinding >= Some(handler.start as usize);
            }
        }
        if reached[pc] {
            op.for_each_target(|target| reached[target as usize] = true);
            reached[pc + 1] |= op.falls_through();
            if !matches!(op, Op::Move { .. } | Op::Jump { .. } | Op::Branch { .. } | Op::Return { .. }) {
                last_unwinding = Some(pc);
            }
        }
    }
    reached
}

/// Makes one instruction of `break if done` and the like.
fn invert_branches_over_jumps(function: &mut Function, reached: &[bool], events: &mut Events) {
    let ops = &mut function.ops;
    let mut is_target = vec![false; reached.len()];
    for (op, _) in ops.iter().zip(reached).filter(|(_, reached)| **reached) {
        op.for_each_target(|target| is_target[target as usize] = true);
    }
    for pc in 1..ops.len() {
        let next = pc as Pc + 1;
        if let [Op::Branch { test, target, .. }, Op::Jump { target: far }] = &mut ops[pc - 1..=pc]
            && *target == next
            && *far > next
            && !is_target[pc]
        {
            *test = match test {
                Test::Truthy => Test::Falsy,
                Test::Falsy => Test::Truthy,
                Test::Nil => Test::NotNil,
                Test::NotNil => Test::Nil,
                Test::Given => continue,
            };
            std::mem::swap(target, far);
            events.bypass(pc, pc - 1);
            events.of_jumps.remove(&pc);
        }
    }
}

/// Sends a jump to a forward jump straight to where that one leads. Backward jumps are left to close their loops.
fn thread_jumps(ops: &mut [Op], reached: &[bool], events: &mut Events) {
    for pc in (0..ops.len()).rev().filter(|&pc| reached[pc]) {
        let (op, later) = ops[pc..].split_first_mut().expect("pc is in range");
        if matches!(op, Op::Once { .. }) {
            continue;
        }
        for_each_target(op, |target| {
            let landing = (*target as usize).checked_sub(pc + 1).and_then(|distance| later.get(distance));
            if let Some(&Op::Jump { target: further }) = landing
                && further > *target
            {
                events.bypass(*target as usize, pc);
                *target = further;
            }
        });
    }
}

/// Drops jumps to the next instruction that have no event, and loop heads that nothing jumps back to.
fn drop_needless(function: &Function, kept: &mut [bool]) {
    let ops = &function.ops;
    let mut repeats = vec![false; kept.len()];
    let mut next_kept = ops.len();
    for (pc, op) in ops.iter().enumerate().rev() {
        kept[pc] &= match op {
            Op::Loop => repeats[pc],
            Op::Jump { target } => {
                !(pc + 1..=next_kept).contains(&(*target as usize)) || !function.events_at(pc as Pc).is_empty()
            }
            _ => true,
        };
        if kept[pc] {
            op.for_each_target(|target| repeats[target as usize] = true);
            next_kept = pc;
        }
    }
}

fn compact(function: &mut Function, kept: &[bool]) {
    fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
        let mut kept = kept.iter();
        items.retain(|_| kept.next() == Some(&true));
        items.shrink_to_fit();
    }
    let count_before = |count: &mut Pc, &kept: &bool| Some(std::mem::replace(count, *count + Pc::from(kept)));
    let new_pcs: Vec<Pc> = kept.iter().scan(0, count_before).collect();
    let new_pc = |pc: Pc| new_pcs[pc as usize];
    function.handlers.retain_mut(|handler| {
        (handler.start, handler.end) = (new_pc(handler.start), new_pc(handler.end));
        handler.start < handler.end
    });
    function.events.iter_mut().for_each(|event| event.pc = new_pc(event.pc));
    retain(&mut function.ops, kept);
    retain(&mut function.positions, kept);
    retarget(function, new_pc);
    for op in &mut function.ops {
        if let Op::EndOnce { once, .. } = op {
            *once = new_pc(*once);
        }
    }
}
