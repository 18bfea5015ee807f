//! What the builder needs to know of a function's bytecode before it starts.

use hashbrown::HashMap;
use monoruby_vm::bytecode::{Function, HandlerAction, Op, Pc, Reg};

pub struct Analysis {
    /// The first temporary. Registers before it are `self` and the named locals, which never die.
    pub first_temporary: u16,
    words: usize,
    /// For each instruction, the temporaries that are live before it.
    live: Vec<u64>,
    is_target: Vec<bool>,
    /// For each `Loop`, its last backward jump.
    loop_ends: HashMap<Pc, Pc>,
    /// The locals that a nested block assigns.
    assigned_by_blocks: Vec<bool>,
    /// Whether a nested block has a `return`.
    pub blocks_return: bool,
}

impl Analysis {
    pub fn new(function: &Function) -> Analysis {
        let first_temporary = function.locals.len() as u16 + 1;
        let words = usize::from(function.register_count.saturating_sub(first_temporary)).div_ceil(64);
        let mut analysis = Analysis {
            first_temporary,
            words,
            live: vec![0; words * (function.ops.len() + 1)],
            is_target: vec![false; function.ops.len() + 1],
            loop_ends: HashMap::new(),
            assigned_by_blocks: vec![false; first_temporary.into()],
            blocks_return: false,
        };
        for (pc, op) in (0..).zip(&function.ops) {
            analysis.is_target[pc as usize] |= matches!(op, Op::Loop);
            op.for_each_target(|target| {
                analysis.is_target[target as usize] = true;
                if target <= pc {
                    analysis.loop_ends.insert(target, pc);
                }
            });
        }
        analysis.survey_blocks(function, 1);
        while analysis.propagate_liveness(function) {}
        analysis
    }

    fn survey_blocks(&mut self, function: &Function, nesting: u16) {
        for child in function.ops.iter().filter_map(Op::closure) {
            let block = function.children[child.0 as usize].get();
            for op in &block.ops {
                self.blocks_return |= matches!(op, Op::ReturnFromMethod { .. });
                if let Op::SetOuter { depth, local, .. } = *op
                    && depth == nesting
                {
                    self.assigned_by_blocks[local.index()] = true;
                }
            }
            self.survey_blocks(block, nesting + 1);
        }
    }

    /// One backward sweep. Says whether anything changed.
    fn propagate_liveness(&mut self, function: &Function) -> bool {
        let (words, first) = (self.words, self.first_temporary);
        let set = |live: &mut [u64], reg: Reg, on: bool| {
            if let Some(bit) = reg.0.checked_sub(first).map(usize::from) {
                live[bit / 64] = live[bit / 64] & !(1 << (bit % 64)) | u64::from(on) << (bit % 64);
            }
        };
        let (mut changed, mut live, mut on_unwind) = (false, vec![0; words], vec![0; words]);
        for (pc, op) in function.ops.iter().enumerate().rev() {
            let add = |live: &mut [u64], from: usize| {
                live.iter_mut().zip(&self.live[from * words..]).for_each(|(it, more)| *it |= more)
            };
            live.fill(0);
            op.for_each_target(|target| add(&mut live, target as usize));
            if op.falls_through() {
                add(&mut live, pc + 1);
            }
            op.for_each_write(|reg| set(&mut live, reg, false));
            op.for_each_read(|reg| set(&mut live, reg, true));
            for action in function.handlers_at(pc as Pc) {
                match action {
                    HandlerAction::Rescue { target, caught, saved_error }
                    | HandlerAction::Ensure { target, caught, saved_error } => {
                        on_unwind.fill(0);
                        add(&mut on_unwind, target as usize);
                        [caught, saved_error].into_iter().for_each(|reg| set(&mut on_unwind, reg, false));
                        live.iter_mut().zip(&on_unwind).for_each(|(it, more)| *it |= more);
                    }
                    HandlerAction::RestoreError { saved_error } => set(&mut live, saved_error, true),
                }
            }
            let stored = &mut self.live[pc * words..][..words];
            changed |= *stored != *live;
            stored.copy_from_slice(&live);
        }
        changed
    }

    #[inline]
    pub fn is_live(&self, pc: Pc, reg: Reg) -> bool {
        reg.0
            .checked_sub(self.first_temporary)
            .map(usize::from)
            .is_none_or(|bit| self.live[pc as usize * self.words + bit / 64] >> (bit % 64) & 1 == 1)
    }

    pub fn is_target(&self, pc: Pc) -> bool {
        self.is_target[pc as usize]
    }

    pub fn loop_end(&self, header: Pc) -> Pc {
        self.loop_ends.get(&header).copied().unwrap_or(header)
    }

    pub fn is_assigned_by_blocks(&self, reg: Reg) -> bool {
        self.assigned_by_blocks.get(reg.index()) == Some(&true)
    }
}
