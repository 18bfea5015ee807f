//! Checks an allocation in debug builds, by running the emitted code on symbols.
//!
//! It knows nothing of liveness. It follows every jump, those to cold paths and exit stubs included, and tracks which
//! virtual registers each place is sure to hold. Each operand must then be in the place that its instruction names,
//! each argument in its register, and each value of a frame state where an exit or a stack walk will look for it.

use std::ops::Range;

use smallvec::SmallVec;

use super::operands::{Access, rename};
use crate::ir::{ExitId, Graph, Reason, Val};
use crate::lower::lir::{self, Call, Lir, LirBlock, LirFunction, VReg, frame};
use crate::machine::{Address, Base, Inst, Label, Operand, Place, Registers};

/// The emitted code, before its jumps are tidied.
pub struct Subject<'a> {
    pub graph: &'a Graph,
    pub function: &'a LirFunction,
    pub registers: &'a Registers,
    /// What each of the function's instructions became, in order.
    pub expansions: &'a [Vec<Inst>],
    pub stubs: &'a [Inst],
    pub frame_offsets: &'a [Option<u32>],
}

type Verdict = Result<(), String>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Symbol {
    Operand(Operand<VReg>),
    Parameter(u8),
    /// What the last call returned.
    Outcome,
}

/// Each place, by its [`number`] and in that order, with each thing that it is equal to.
#[derive(Clone, Default)]
struct Contents(Vec<(usize, Symbol)>);

const REGISTERS_IN_CLASS: usize = 32;
const FIRST_SLOT: usize = 2 * REGISTERS_IN_CLASS;

fn number(place: Place) -> usize {
    match place {
        Place::Register(register) => register.into(),
        Place::FloatRegister(register) => REGISTERS_IN_CLASS + usize::from(register),
        Place::Slot(offset) => FIRST_SLOT + offset as usize / 8,
    }
}

fn symbol(register: VReg) -> Symbol {
    Symbol::Operand(Operand::Place(register))
}

fn places<P: Copy>(inst: &Inst<P>) -> SmallVec<[(P, Access); 5]> {
    let mut found = SmallVec::new();
    rename(inst, |place, access| found.push((place, access)));
    found
}

impl Contents {
    fn range(&self, place: Place) -> Range<usize> {
        let start = self.0.partition_point(|fact| fact.0 < number(place));
        start..start + self.0[start..].iter().take_while(|fact| fact.0 == number(place)).count()
    }

    fn held(&self, place: Place) -> impl Iterator<Item = Symbol> {
        self.0[self.range(place)].iter().map(|fact| fact.1)
    }

    fn expect(&self, place: Place, wanted: Symbol) -> Verdict {
        if self.held(place).any(|it| it == wanted) {
            return Ok(());
        }
        Err(format!("{place:?} holds {:?}, not {wanted:?}", Vec::from_iter(self.held(place))))
    }

    fn set(&mut self, place: Place, symbols: impl IntoIterator<Item = Symbol>) {
        self.0.splice(self.range(place), symbols.into_iter().map(|symbol| (number(place), symbol)));
    }

    /// Gives virtual registers new values, all at once. No place changes.
    fn assign(&mut self, assignments: &[(VReg, Symbol)]) {
        let mut facts = Vec::with_capacity(self.0.len() + assignments.len());
        for &(place, held) in &self.0 {
            let mut is_current = true;
            for &(dst, src) in assignments {
                is_current &= held != symbol(dst);
                if held == src {
                    facts.push((place, symbol(dst)));
                }
            }
            if is_current {
                facts.push((place, held));
            }
        }
        self.0 = facts;
    }

    /// Keeps what `other` holds too, and says whether anything was lost.
    fn meet(&mut self, other: &Contents) -> bool {
        let (before, mut theirs) = (self.0.len(), &other.0[..]);
        self.0.retain(|fact| {
            theirs = &theirs[theirs.iter().take_while(|it| it.0 < fact.0).count()..];
            theirs.iter().take_while(|it| it.0 == fact.0).any(|it| it == fact)
        });
        self.0.len() != before
    }
}

/// Says whether `known` changed.
fn merge(known: &mut Option<Contents>, arriving: &Contents) -> bool {
    match known {
        Some(known) => known.meet(arriving),
        None => known.replace(arriving.clone()).is_none(),
    }
}

struct Checker<'a> {
    subject: &'a Subject<'a>,
    /// For each label in the stubs, its index there.
    stub_starts: Vec<Option<usize>>,
    /// For each label, what the jumps to it bring: from above in this sweep, and from below in any.
    from_above: Vec<Option<Contents>>,
    from_below: Vec<Option<Contents>>,
    is_passed: Vec<bool>,
    needs_another_sweep: bool,
}

/// Facts only shrink from sweep to sweep, so a value that is missing in any of them is a fault.
pub fn check(subject: &Subject) -> Verdict {
    let mut stub_starts = vec![None; subject.function.label_count as usize];
    for (at, inst) in subject.stubs.iter().enumerate() {
        if let Inst::Label(Label(label)) = *inst {
            stub_starts.resize(stub_starts.len().max(label as usize + 1), None);
            stub_starts[label as usize] = Some(at);
        }
    }
    let mut rest = subject.expansions;
    let mut blocks: Vec<_> =
        subject.function.blocks.iter().filter_map(|it| Some((it, rest.split_off(..it.code.len())?))).collect();
    blocks.sort_by_key(|it| it.0.id);
    let labels = stub_starts.len();
    let mut checker = Checker {
        subject,
        stub_starts,
        from_above: vec![None; labels],
        from_below: vec![None; labels],
        is_passed: vec![false; labels],
        needs_another_sweep: true,
    };
    let mut entry = Contents::default();
    (0..).zip(subject.registers.arguments).for_each(|(at, it)| entry.set(Place::Register(it), [Symbol::Parameter(at)]));
    while std::mem::take(&mut checker.needs_another_sweep) {
        checker.is_passed.fill(false);
        checker.jump(lir::block_label(Graph::ENTRY), &entry)?;
        for &(block, expansions) in &blocks {
            checker.run_block(block, expansions).map_err(|fault| format!("{:?}: {fault}", block.id))?;
        }
    }
    Ok(())
}

impl Checker<'_> {
    /// `None` stands for a point that nothing reaches.
    fn run_block(&mut self, block: &LirBlock, expansions: &[Vec<Inst>]) -> Verdict {
        let (mut contents, mut set_aside) = (None, None);
        self.arrive(lir::block_label(block.id), &mut contents);
        for (lir, code) in block.code.iter().zip(expansions) {
            match (lir, &mut contents) {
                (Lir::BeginCold | Lir::EndCold, _) => std::mem::swap(&mut contents, &mut set_aside),
                (&Lir::Inst(Inst::Label(label)), _) => self.arrive(label, &mut contents),
                (_, Some(contents)) => self.run(lir, code, contents).map_err(|fault| format!("{fault} in {code:?}"))?,
                (_, None) => {}
            }
            if let Some(Inst::Jump(_) | Inst::JumpTable { .. } | Inst::Return(_)) = code.last() {
                contents = None;
            }
        }
        if contents.is_some() || set_aside.is_some() { Err("control runs off its end".into()) } else { Ok(()) }
    }

    fn arrive(&mut self, Label(label): Label, contents: &mut Option<Contents>) {
        let label = label as usize;
        self.is_passed[label] = true;
        let fallen = std::mem::replace(contents, self.from_above[label].take());
        for arriving in [&fallen, &self.from_below[label]].into_iter().flatten() {
            merge(contents, arriving);
        }
    }

    fn jump(&mut self, target: Label, contents: &Contents) -> Verdict {
        let label = target.0 as usize;
        if self.stub_starts[label].is_some() {
            return self.check_exit(target, contents);
        } else if self.is_passed[label] {
            self.needs_another_sweep |= merge(&mut self.from_below[label], contents);
        } else {
            merge(&mut self.from_above[label], contents);
        }
        Ok(())
    }

    fn run(&mut self, lir: &Lir, code: &[Inst], contents: &mut Contents) -> Verdict {
        code.iter().try_for_each(|inst| self.step(lir, inst, contents))?;
        let assignments: SmallVec<[_; 4]> = match lir {
            &Lir::Inst(Inst::Move { dst, src }) => [(dst, Symbol::Operand(src))].into_iter().collect(),
            Lir::Moves(moves) => moves.iter().map(|&(dst, src)| (dst, Symbol::Operand(src))).collect(),
            Lir::Parameters(parameters) => parameters.iter().map(|&(dst, at)| (dst, Symbol::Parameter(at))).collect(),
            Lir::Call(call) => call.result.map(|result| (result, Symbol::Outcome)).into_iter().collect(),
            _ => return Ok(()),
        };
        contents.assign(&assignments);
        Ok(())
    }

    /// Runs one of the instructions that `lir` became.
    fn step(&mut self, lir: &Lir, inst: &Inst, contents: &mut Contents) -> Verdict {
        match (inst, lir) {
            (&Inst::Move { dst, src: Operand::Place(src) }, _) => {
                contents.set(dst, Vec::from_iter(contents.held(src)));
                return Ok(());
            }
            (&Inst::Move { dst, src: Operand::Constant(bits) }, _) => {
                contents.set(dst, [Symbol::Operand(Operand::Constant(bits))]);
                return Ok(());
            }
            (Inst::Call(_), Lir::Call(call)) => return self.call(call, contents),
            _ => {}
        }
        let intended = if let Lir::Inst(intended) = lir { places(intended) } else { SmallVec::new() };
        let mut written = None;
        for (at, (place, access)) in places(inst).into_iter().enumerate() {
            let register = intended.get(at).map(|it| it.0);
            match access {
                Access::Read => contents.expect(place, register.map_or(Symbol::Outcome, symbol))?,
                Access::Write => written = Some((place, register)),
            }
        }
        match *inst {
            Inst::Jump(target) | Inst::Branch { target, .. } | Inst::Checked { overflow: target, .. } => {
                self.jump(target, contents)?
            }
            Inst::JumpTable { ref targets, .. } => targets.iter().try_for_each(|&it| self.jump(it, contents))?,
            Inst::Store { address: Address { base: Base::Frame, offset, .. }, .. } => {
                contents.set(Place::Slot(offset as u32), [])
            }
            _ => {}
        }
        if let Some((place, register)) = written {
            let fresh = register.map(symbol);
            contents.0.retain(|fact| Some(fact.1) != fresh);
            contents.set(place, fresh);
        }
        Ok(())
    }

    fn call(&self, call: &Call, contents: &mut Contents) -> Verdict {
        let registers = self.subject.registers;
        for (&register, &arg) in registers.arguments.iter().zip(&call.args) {
            contents.expect(Place::Register(register), Symbol::Operand(arg))?;
        }
        contents.0.retain(|fact| fact.0 >= FIRST_SLOT && fact.1 != Symbol::Outcome);
        contents.set(Place::Register(registers.result), [Symbol::Outcome]);
        // A stack walk reads the state while the call runs.
        call.exit.map_or(Ok(()), |exit| self.check_state(exit, |slot, wanted| contents.expect(slot, wanted)))
    }

    /// Follows an exit's stub as far as its call to the handler.
    fn check_exit(&self, label: Label, contents: &Contents) -> Verdict {
        let (graph, stubs) = (self.subject.graph, self.subject.stubs);
        let exit = ExitId(label.0 - lir::exit_label(graph, ExitId(0)).0);
        let start = |Label(label)| self.stub_starts[label as usize].ok_or("a stub jumps out of the stubs");
        let (mut at, mut writes) = (start(label)?, Vec::new());
        while !matches!(stubs[at], Inst::Call(_)) {
            match stubs[at] {
                Inst::Jump(target) => at = start(target)?,
                Inst::Move { dst, src } => writes.push((dst, src.place())),
                Inst::LoadAddress { dst, .. } => writes.push((dst, None)),
                _ => {}
            }
            at += 1;
        }
        let expect = |slot: Place, wanted: Symbol| {
            let source = writes.iter().rev().try_fold(slot, |place, it| if it.0 == place { it.1 } else { Some(place) });
            contents.expect(source.ok_or_else(|| format!("the stub overwrites {slot:?}"))?, wanted)
        };
        if graph[exit].reason == Reason::AfterCall {
            expect(Place::Slot(frame::RESULT), Symbol::Outcome)?;
        }
        self.check_state(exit, expect)
    }

    fn check_state(&self, id: ExitId, expect: impl Fn(Place, Symbol) -> Verdict) -> Verdict {
        let (graph, exit) = (self.subject.graph, &self.subject.graph[id]);
        let values = graph.states.values(exit.state).chain(Some(exit.culprit).filter(|&it| it != Val::DEAD));
        values.filter(|&val| !graph[val].op.is_placeless()).try_for_each(|val| {
            let offset = self.subject.frame_offsets[val.index()].ok_or_else(|| format!("{val:?} has no place"))?;
            expect(Place::Slot(offset), symbol(val.into())).map_err(|it| format!("{id:?}: {it}"))
        })
    }
}
