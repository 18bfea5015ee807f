//! Checks what the interpreter and the JIT take on trust:
//! - Every register, name, literal, child and jump target exists, and nothing writes `self`.
//! - Arguments come in order, and neither the keywords of a call nor the patterns of a switch repeat.
//! - Loops are entered at their heads and nest, and so do handlers, which come before the code that they jump to.
//! - No temporary is read before it is written, and control never runs off the end.

use std::collections::HashSet;

use crate::{
    ArgumentKind, BlockArgument, Call, Callee, Function, Handler, HandlerAction, Literal, LiteralId, NameId, Op,
    Operand, Pc, Reg, Test,
};

type Verdict = Result<(), String>;

fn require(holds: bool, fault: &str) -> Verdict {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

fn at(pc: usize) -> impl Fn(String) -> String {
    move |fault| format!("at {pc}: {fault}")
}

/// The target and the registers written by a handler that catches.
fn catch_of(handler: &Handler) -> Option<(Pc, [Reg; 2])> {
    match handler.action {
        HandlerAction::Rescue { target, caught, saved_error }
        | HandlerAction::Ensure { target, caught, saved_error } => Some((target, [caught, saved_error])),
        HandlerAction::RestoreError { .. } => None,
    }
}

fn targets_of(op: &Op) -> Vec<usize> {
    let mut targets = Vec::new();
    op.for_each_target(|target| targets.push(target as usize));
    targets
}

impl Function {
    /// Describes the first broken invariant of this function, if any. Its children are not checked.
    pub fn verify(&self) -> Result<(), String> {
        self.verify_tables()?;
        self.ops.iter().enumerate().try_for_each(|(pc, op)| self.verify_op(pc, op).map_err(at(pc)))?;
        self.verify_handlers()?;
        self.verify_loops()?;
        self.verify_temporaries()
    }

    fn verify_tables(&self) -> Verdict {
        require(self.ops.last().is_some_and(|op| !op.falls_through()), "control runs off the end")?;
        require(self.positions.len() == self.ops.len(), "positions do not match instructions")?;
        require(self.locals.len() < usize::from(self.register_count), "more locals than registers")?;
        require(self.parameters.bound_count() <= self.locals.len(), "more parameters than locals")?;
        require(self.parameters.block.is_none_or(|block| self.is_local(block)), "the block parameter is no local")?;
        let keywords = self.parameters.keywords.iter().map(|keyword| keyword.name);
        let symbols = self.literals.iter().filter_map(|literal| match literal {
            Literal::Symbol(name) => Some(*name),
            _ => None,
        });
        self.locals.iter().copied().chain(keywords).chain(symbols).try_for_each(|name| self.verify_name(name))
    }

    fn is_local(&self, reg: Reg) -> bool {
        (1..=self.locals.len()).contains(&reg.index())
    }

    fn is_writable(&self, reg: Reg) -> bool {
        (1..self.register_count).contains(&reg.0)
    }

    fn verify_name(&self, name: NameId) -> Verdict {
        require((name.0 as usize) < self.names.len(), "no such name")
    }

    fn checked_literal(&self, literal: LiteralId) -> Result<&Literal, String> {
        self.literals.get(literal.0 as usize).ok_or_else(|| "no such literal".to_owned())
    }

    fn verify_operand(&self, operand: Operand) -> Verdict {
        match operand {
            Operand::Reg(_) => Ok(()),
            Operand::Literal(literal) => self.checked_literal(literal).map(drop),
        }
    }

    fn verify_op(&self, pc: usize, op: &Op) -> Verdict {
        let mut registers_exist = true;
        op.for_each_read(|reg| registers_exist &= reg.0 < self.register_count);
        op.for_each_write(|reg| registers_exist &= self.is_writable(reg));
        require(registers_exist, "no such register")?;
        require(targets_of(op).iter().all(|&target| target < self.ops.len()), "no such target")?;
        require(op.closure().is_none_or(|child| (child.0 as usize) < self.children.len()), "no such child")?;
        match op {
            Op::Move { src, .. } | Op::Return { src } | Op::ReturnFromMethod { src } | Op::Break { src } => {
                self.verify_operand(*src)
            }
            Op::NewString { literal, .. } => require(
                matches!(self.checked_literal(*literal)?, Literal::String(..) | Literal::ChilledString(..)),
                "not a string literal",
            ),
            Op::NewArray { items, .. } => items.iter().try_for_each(|item| self.verify_operand(*item)),
            Op::ExpandArray(expansion) => self.verify_operand(expansion.src),
            Op::GetOuter { depth, local, .. } => require(*depth > 0 && *local != Reg::SELF, "no such outer local"),
            Op::SetOuter { depth, local, src } => {
                require(*depth > 0 && *local != Reg::SELF, "no such outer local").and(self.verify_operand(*src))
            }
            Op::GetIvar { name, .. } | Op::GetGlobal { name, .. } | Op::GetConstant { name, .. } => {
                self.verify_name(*name)
            }
            Op::SetIvar { name, src } | Op::SetGlobal { name, src } => {
                self.verify_name(*name).and(self.verify_operand(*src))
            }
            Op::GetScopedConstant { scope, name, .. } => {
                self.verify_name(*name).and(scope.map_or(Ok(()), |scope| self.verify_operand(scope)))
            }
            Op::Call(call) => self.verify_call(call),
            Op::Branch { test: Test::Given, src, .. } => {
                require((1..=self.parameters.bound_count()).contains(&src.index()), "not a parameter")
            }
            Op::Switch(switch) => {
                let mut seen = HashSet::new();
                switch.arms.iter().try_for_each(|(key, _)| {
                    let identity = match self.checked_literal(*key)? {
                        Literal::Nil => (0, 0),
                        Literal::True => (1, 0),
                        Literal::False => (2, 0),
                        Literal::Integer(value) => (3, *value),
                        Literal::Symbol(name) => (4, name.0.into()),
                        _ => return Err("a switch cannot match this literal".to_owned()),
                    };
                    require(seen.insert(identity), "a pattern repeats")
                })
            }
            Op::EndOnce { once, .. } => {
                let start = self.ops.get(*once as usize);
                require(matches!(start, Some(Op::Once { end, .. }) if *end as usize > pc), "no matching once")
            }
            _ => Ok(()),
        }
    }

    fn verify_call(&self, call: &Call) -> Verdict {
        match call.callee {
            Callee::Method { receiver, name, .. } => self.verify_operand(receiver).and(self.verify_name(name))?,
            Callee::Primitive(name) => self.verify_name(name)?,
            Callee::Super { .. } | Callee::Yield => {}
        }
        let mut keywords = HashSet::new();
        let mut in_keywords = false;
        for argument in &call.args {
            self.verify_operand(argument.value)?;
            let is_keyword = !matches!(argument.kind, ArgumentKind::Positional | ArgumentKind::Splat);
            require(is_keyword || !in_keywords, "a positional argument follows keywords")?;
            in_keywords = is_keyword;
            if let ArgumentKind::Keyword(name) = argument.kind {
                self.verify_name(name).and(require(keywords.insert(name), "a keyword repeats"))?;
            }
        }
        match call.block {
            BlockArgument::Value(value) => self.verify_operand(value),
            BlockArgument::Symbol(name) => self.verify_name(name),
            _ => Ok(()),
        }
    }

    fn verify_handlers(&self) -> Verdict {
        for (index, handler) in self.handlers.iter().enumerate() {
            require(handler.start < handler.end && handler.end as usize <= self.ops.len(), "bad handler range")?;
            if let Some((target, written)) = catch_of(handler) {
                require((handler.end..self.ops.len() as Pc).contains(&target), "bad handler target")?;
                require(written.iter().all(|&reg| self.is_writable(reg)), "a handler writes no register")?;
            }
            for later in &self.handlers[index + 1..] {
                let disjoint = later.end <= handler.start || handler.end <= later.start;
                let around = later.start <= handler.start && handler.end <= later.end;
                require(disjoint || around, "an outer handler comes before an inner one")?;
            }
        }
        Ok(())
    }

    fn verify_loops(&self) -> Verdict {
        // For each instruction, the first that jumps forward to it and the last that jumps back to it.
        let mut first_entry: Vec<usize> = (0..self.ops.len()).collect();
        let mut loop_end = vec![None; self.ops.len()];
        for (pc, op) in self.ops.iter().enumerate() {
            for target in targets_of(op) {
                if target <= pc {
                    require(self.ops[target] == Op::Loop, "a backward jump misses a loop").map_err(at(pc))?;
                    loop_end[target] = Some(pc);
                }
                first_entry[target] = first_entry[target].min(pc);
            }
        }
        let mut open: Vec<(usize, usize)> = Vec::new();
        for pc in 0..self.ops.len() {
            while open.pop_if(|(_, end)| *end < pc).is_some() {}
            if let Some(&(head, end)) = open.last() {
                require(first_entry[pc] >= head, "a loop is entered past its head").map_err(at(pc))?;
                require(loop_end[pc].is_none_or(|inner_end| inner_end <= end), "loops overlap").map_err(at(pc))?;
            }
            open.extend(loop_end[pc].map(|end| (pc, end)));
        }
        Ok(())
    }

    /// One pass is enough: a backward jump brings at least the temporaries that its loop was entered with.
    fn verify_temporaries(&self) -> Verdict {
        let mut written_at: Vec<Option<RegisterSet>> = vec![None; self.ops.len()];
        let mut on_entry = RegisterSet(vec![0; usize::from(self.register_count).div_ceil(64)]);
        (0..=self.locals.len()).for_each(|index| on_entry.insert(Reg(index as u16)));
        written_at[0] = Some(on_entry);
        for (pc, op) in self.ops.iter().enumerate() {
            let Some(before) = written_at[pc].take() else { continue };
            let mut all_written = true;
            op.for_each_read(|reg| all_written &= before.contains(reg));
            for handler in self.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&(pc as Pc))) {
                if let HandlerAction::RestoreError { saved_error } = handler.action {
                    all_written &= before.contains(saved_error);
                }
                if let Some((target, written)) = catch_of(handler) {
                    let mut caught = before.clone();
                    written.into_iter().for_each(|reg| caught.insert(reg));
                    caught.flow_into(&mut written_at[target as usize]);
                }
            }
            require(all_written, "a temporary is read before it is written").map_err(at(pc))?;
            let mut after = before.clone();
            op.for_each_write(|reg| after.insert(reg));
            for target in targets_of(op).into_iter().filter(|&target| target > pc) {
                after.flow_into(&mut written_at[target]);
            }
            if op.falls_through() {
                if matches!(op, Op::Once { .. }) { before } else { after }.flow_into(&mut written_at[pc + 1]);
            }
        }
        Ok(())
    }
}

#[derive(Clone)]
struct RegisterSet(Vec<u64>);

impl RegisterSet {
    fn insert(&mut self, reg: Reg) {
        self.0[reg.index() / 64] |= 1 << (reg.0 % 64);
    }

    fn contains(&self, reg: Reg) -> bool {
        self.0.get(reg.index() / 64).is_some_and(|word| word & (1 << (reg.0 % 64)) != 0)
    }

    /// Keeps in `merged` only what every path so far has written.
    fn flow_into(&self, merged: &mut Option<RegisterSet>) {
        match merged {
            Some(merged) => merged.0.iter_mut().zip(&self.0).for_each(|(word, other)| *word &= other),
            None => *merged = Some(self.clone()),
        }
    }
}
