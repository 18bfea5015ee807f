//! Walking a function's bytecode: branches, loops and switches.
//!
//! Instructions are taken in order, so every path into one has arrived before it is built. A path that has never run
//! is an exit. Code entered in the middle of nested loops builds the rest of each outer iteration first, and then that
//! loop whole, so every loop has one way in.

use std::collections::BTreeMap;

use monoruby_vm::Value;
use monoruby_vm::bytecode::{Op as Bytecode, Operand, Pc, Reg, Switch, Test as BranchTest};

use super::frames::Scope;
use super::paths::{Condition, Path};
use super::{Builder, Ended, Flow};
use crate::dependencies::Assumption;
use crate::ir::{BlockId, Kinds, Loop, Op, Reason, Terminator, Type, Val};
use crate::runtime;

/// Bounds the estimate of a loop's iterations for each entry.
const MAX_TRIPS: f32 = 1000.0;

#[derive(Clone)]
pub struct OpenLoop {
    pub header: BlockId,
    /// Each phi with its slot.
    phis: Vec<(usize, Val)>,
}

/// One target of a multi-way branch.
pub struct SwitchArm {
    pub keys: Vec<Value>,
    pub weight: f32,
}

impl Builder<'_> {
    /// Builds the innermost frame from `start`, taking the current path there.
    pub(super) fn build_frame(&mut self, start: Pc) {
        let path = self.take_path();
        self.frame_mut().pending.insert(start, vec![path]);
        while let Some((pc, paths)) = self.next_pending() {
            self.build_from(pc, paths);
        }
    }

    pub(super) fn build_from(&mut self, pc: Pc, paths: Vec<Path>) {
        self.frame_mut().pc = pc;
        let _ = self.merge(paths).and_then(|()| self.build_run());
    }

    fn next_pending(&mut self) -> Option<(Pc, Vec<Path>)> {
        let frame = self.frame_mut();
        let next = frame.pending.first_key_value().map(|entry| *entry.0);
        match frame.deferred.last_entry() {
            Some(outer) if next.is_none_or(|next| next > frame.analysis.loop_end(*outer.key())) => {
                frame.loops.clear();
                Some(outer.remove_entry())
            }
            _ => frame.pending.pop_first(),
        }
    }

    /// Builds instructions until the path ends or reaches a jump target.
    fn build_run(&mut self) -> Flow<()> {
        loop {
            self.current_state = None;
            let pc = self.frame().pc;
            self.build_op(self.code().op(pc))?;
            if self.frame().analysis.is_target(pc + 1) {
                return Err(self.jump(pc + 1));
            }
            self.frame_mut().pc = pc + 1;
        }
    }

    fn build_op(&mut self, op: &'static Bytecode) -> Flow<()> {
        let result = match *op {
            Bytecode::Move { src, .. } => self.read(src),
            Bytecode::NewString { literal, .. } => self.copy_literal(self.code().literal(literal)),
            Bytecode::NewArray { ref items, .. } => {
                let items: Vec<_> = items.iter().map(|&item| self.read(item)).collect();
                self.new_array(&items)
            }
            Bytecode::NewLambda { body, .. } => {
                let lambda = self.make_closure(body, true);
                self.block_to_proc(lambda)
            }
            Bytecode::ExpandArray(ref expansion) => return self.expand_array(expansion),
            Bytecode::GetOuter { depth, local, .. } => {
                let scope = self.outer_scope(depth.into());
                self.read_local(scope, local)
            }
            Bytecode::SetOuter { depth, local, src } => {
                let (scope, value) = (self.outer_scope(depth.into()), self.read(src));
                self.write_local(scope, local, value);
                value
            }
            Bytecode::GetIvar { name, .. } => self.get_ivar(self.code().name(name))?,
            Bytecode::SetIvar { name, src } => self.set_ivar(self.code().name(name), src)?,
            Bytecode::GetGlobal { name, .. } => self.access_global(self.code().name(name), None)?,
            Bytecode::SetGlobal { name, src } => self.access_global(self.code().name(name), Some(src))?,
            Bytecode::GetConstant { name, .. } => self.get_constant(None, self.code().name(name))?,
            Bytecode::GetScopedConstant { scope, name, .. } => {
                let scope =
                    scope.map(|scope| self.read(scope)).unwrap_or_else(|| self.constant(self.vm.classes.object));
                self.get_constant(Some(scope), self.code().name(name))?
            }
            Bytecode::GetBlock { .. } => self.block_to_proc(self.path.slots[self.frame().layout.block_slot()]),
            Bytecode::HasBlock { .. } => self.has_block(),
            Bytecode::Call(ref call) => self.build_call(call)?,
            Bytecode::Jump { target } => return Err(self.jump(target)),
            Bytecode::Branch { test, src, target } => return self.build_branch(test, src, target),
            Bytecode::Switch(ref switch) => return self.build_switch(switch),
            Bytecode::Loop => {
                self.open_loop();
                return Ok(());
            }
            Bytecode::Once { dst, end } => {
                let saved = self.site()?.saved().ok_or_else(|| self.leave(Reason::Unreached))?;
                let value = self.constant(saved);
                self.write(dst, value);
                return Err(self.jump(end));
            }
            Bytecode::Return { src } => {
                let value = self.read(src);
                return Err(self.return_from(self.frames.len() - 1, value));
            }
            Bytecode::ReturnFromMethod { src } => {
                let value = self.read(src);
                return self.return_through(Scope::Inlined(self.frames.len() - 1), value).map(drop);
            }
            Bytecode::Break { src } => {
                let value = self.read(src);
                return self.break_from_block(value).map(drop);
            }
            Bytecode::Rethrow { src } => {
                let held = self.read(Operand::Reg(src));
                self.resume_departure(held).map_or(Ok(()), Err)?;
                return self.unwind_through_runtime(runtime::rethrow(), &[held]).map(drop);
            }
            Bytecode::EndOnce { .. } => return Err(self.leave(Reason::Unreached)),
        };
        op.for_each_write(|dst| self.write(dst, result));
        Ok(())
    }

    /// Takes the current path to `target`.
    fn jump(&mut self, target: Pc) -> Ended {
        self.jump_in(self.frames.len() - 1, target)
    }

    /// As [`Builder::jump`], in the frame at this index. The path has left those inside it.
    pub(super) fn jump_in(&mut self, frame: usize, target: Pc) -> Ended {
        let mut path = self.take_path();
        let frame = &mut self.frames[frame];
        let temporaries = frame.analysis.first_temporary..frame.layout.code.function().register_count;
        for reg in temporaries.map(Reg).filter(|&reg| !frame.analysis.is_live(target, reg)) {
            path.slots[frame.layout.slot(reg)] = Val::DEAD;
        }
        match frame.loops.get(&target) {
            _ if target > frame.pc => frame.pending.entry(target).or_default().push(path),
            None => frame.deferred.entry(target).or_default().push(path),
            Some(OpenLoop { header, phis }) => {
                let (header, phis) = (*header, phis.clone());
                phis.into_iter().for_each(|(slot, phi)| self.add_phi_input(phi, &path, slot));
                self.graph[header].predecessors.push(path.block);
                self.graph[path.block].terminator = Terminator::Jump(header);
            }
        }
        Ended
    }

    fn build_branch(&mut self, test: BranchTest, src: Reg, target: Pc) -> Flow<()> {
        let value = self.read(Operand::Reg(src));
        let jumps = match test {
            BranchTest::Truthy => self.is_truthy(value),
            BranchTest::Falsy => !self.is_truthy(value),
            BranchTest::Nil => Condition::is(value, Kinds::NIL),
            BranchTest::NotNil => !Condition::is(value, Kinds::NIL),
            BranchTest::Given => !Condition::is(value, Kinds::MISSING),
        };
        let [fell, jumped] = self.code().insn(self.frame().pc).counts.each_ref().map(|count| count.get() as f32);
        if self.decide(&jumps).is_none() && (fell == 0.0 || jumped == 0.0) {
            if fell == jumped {
                return Err(self.leave(Reason::Unreached));
            }
            self.guard(if fell == 0.0 { jumps } else { !jumps }, Reason::Unreached)?;
            return if fell == 0.0 { Err(self.jump(target)) } else { Ok(()) };
        }
        let (taken, falls) = self.fork(jumps, jumped / (fell + jumped).max(1.0));
        if taken.is_ok() {
            self.jump(target);
        }
        self.merge(falls.into_iter().collect())
    }

    /// The slots that an iteration of the loop at the current instruction may assign.
    fn slots_assigned_in_loop(&self) -> Vec<usize> {
        let frame = self.frame();
        let mut assigned = vec![false; self.path.slots.len()];
        for pc in frame.pc..=frame.analysis.loop_end(frame.pc) {
            self.code().op(pc).for_each_write(|reg| assigned[frame.layout.slot(reg)] = true);
        }
        for frame in &self.frames {
            let locals = (1..frame.analysis.first_temporary).map(Reg);
            locals
                .filter(|&reg| frame.analysis.is_assigned_by_blocks(reg))
                .for_each(|reg| assigned[frame.layout.slot(reg)] = true);
        }
        (0..assigned.len()).filter(|&slot| assigned[slot] && self.path.slots[slot] != Val::DEAD).collect()
    }

    fn expected_trips(&self) -> f32 {
        let (code, header) = self.site_position();
        let mut repeats = 0.0;
        for pc in header..=self.frame().analysis.loop_end(header) {
            code.op(pc).for_each_target(|target| {
                repeats += if target == header { code.insn(pc).counts[1].get() as f32 } else { 0.0 }
            });
        }
        let iterations = code.insn(header).counts[0].get() as f32;
        // An iterator's counts mix all its callers.
        let at_least = if code.is_iterator() { 8.0 } else { 1.0 };
        (iterations / (iterations - repeats).max(1.0)).clamp(at_least, MAX_TRIPS)
    }

    fn open_loop(&mut self) {
        let entry_state = self.state_before();
        let header = self.add_successor(self.expected_trips());
        self.terminate(Terminator::Jump(header));
        let entry = self.path.clone();
        let mut phis = Vec::new();
        for slot in self.slots_assigned_in_loop() {
            let phi = self.add_phi(header, Type::value(Kinds::ANY | Kinds::MISSING));
            self.add_phi_input(phi, &entry, slot);
            self.path.slots[slot] = phi;
            phis.push((slot, phi));
        }
        self.path.block = header;
        self.forget_mutable_facts();
        self.graph.loops.push(Loop { header, entry_state, origin: self.origin() });
        let pc = self.frame().pc;
        self.frame_mut().loops.insert(pc, OpenLoop { header, phis });
        self.current_state = None;
        self.emit_exiting(Op::Poll, &[], Type::NOTHING, Reason::Interrupt);
    }

    /// Branches on the bits of `subject`. Gives a path for each arm that can be taken, and one for other values.
    pub(super) fn switch(
        &mut self,
        subject: Val,
        arms: &[SwitchArm],
        other_weight: f32,
    ) -> (Vec<Option<Path>>, Option<Path>) {
        if let Some(value) = self.graph.known_value(subject) {
            let mut path = Some(self.take_path());
            return (arms.iter().map(|arm| path.take_if(|_| arm.keys.contains(&value))).collect(), path);
        }
        let total = arms.iter().map(|arm| arm.weight).sum::<f32>() + other_weight;
        let blocks: Vec<_> = arms.iter().map(|arm| self.add_successor(arm.weight / total.max(1.0))).collect();
        let otherwise = self.add_successor(other_weight / total.max(1.0));
        let cases = arms
            .iter()
            .zip(&blocks)
            .flat_map(|(arm, &block)| arm.keys.iter().map(move |key| (key.bits() as i64, block)));
        self.terminate(Terminator::Switch { subject, cases: cases.collect(), otherwise });
        let before = self.take_path();
        let paths = arms.iter().zip(blocks).map(|(arm, block)| {
            self.path = Path { block, ..before.clone() };
            self.refine(subject, arm.keys.iter().fold(Kinds::NONE, |kinds, &key| kinds | Kinds::of(key)));
            Some(self.take_path())
        });
        (paths.collect(), Some(Path { block: otherwise, ..before }))
    }

    fn build_switch(&mut self, switch: &'static Switch) -> Flow<()> {
        let site = self.site()?;
        if !self.vm.switch_is_valid(site.code, switch) {
            return Ok(());
        }
        let table = site.switch_table().ok_or_else(|| self.leave(Reason::Unreached))?;
        self.assumptions.add(Assumption::Switch(site));
        let subject = self.read(Operand::Reg(switch.src));
        let mut by_target = BTreeMap::<Pc, SwitchArm>::new();
        for (&(literal, target), (_, count)) in switch.arms.iter().zip(&table.arms) {
            let arm = by_target.entry(target).or_insert(SwitchArm { keys: Vec::new(), weight: 0.0 });
            arm.keys.push(site.code.literal(literal));
            arm.weight += count.get() as f32;
        }
        let (matched_none, compared) =
            (table.arms[switch.arms.len()].1.get() as f32, site.insn().counts[0].get() as f32);
        let falls_out = matched_none + compared > 0.0;
        // If no subject has ever fallen out, arms that have never run can share its exit.
        by_target.retain(|_, arm| falls_out || arm.weight > 0.0);
        let (targets, arms): (Vec<_>, Vec<_>) = by_target.into_iter().unzip();
        let (paths, other) = self.switch(subject, &arms, matched_none + compared);
        for ((target, arm), path) in targets.into_iter().zip(arms).zip(paths) {
            if self.merge(path.into_iter().collect()).is_ok() {
                if arm.weight > 0.0 {
                    self.jump(target)
                } else {
                    self.leave(Reason::Unreached)
                };
            }
        }
        self.merge(other.into_iter().collect())?;
        if !falls_out {
            return Err(self.leave(Reason::Unreached));
        }
        // Only a Float or a heap object can equal a pattern without being it.
        for kinds in [Kinds::FIXNUM, Kinds::SYMBOL, Kinds::FALSY, Kinds::TRUE] {
            let (holds, rest) = self.fork(Condition::is(subject, kinds), 0.5);
            if holds.is_ok() {
                self.jump(switch.otherwise);
            }
            self.merge(rest.into_iter().collect())?;
        }
        Ok(())
    }
}
