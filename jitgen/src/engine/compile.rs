//! The pipeline: build, optimise, lower, allocate, assemble.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use monoruby_vm::Vm;

use super::unit::{self, Unit};
use super::{Compilation, Engine, Obstacle, SITE_RUN, deopt};
use crate::build::{self, Built, Effort, EntryPoint};
use crate::ir::{Graph, validate};
use crate::lower::{self, Settings};
use crate::machine::Assembled;
use crate::passes::{self, Context};
use crate::regalloc::{self, Emitted, Linkage};

/// Registers of each class under `--jit-stress`.
const STRESS_REGISTERS: usize = 3;
const STRESS_COUNTDOWN: i64 = 20;

/// The optimised graph for an entry point.
pub fn optimize(vm: &mut Vm, entry_point: EntryPoint, effort: Effort, stress: Option<u64>) -> Built {
    let mut built = build::build(vm, entry_point, effort, stress, passes::simplify);
    check(vm, &built.graph, "building");
    let mut context = Context { shapes: &vm.shapes, assumptions: &mut built.assumptions };
    for (name, pass) in passes::PASSES {
        pass(&mut built.graph, &mut context);
        check(vm, &built.graph, name);
    }
    built
}

fn check(vm: &Vm, graph: &Graph, stage: &str) {
    if cfg!(debug_assertions)
        && let Err(fault) = validate(graph)
    {
        panic!("invalid graph after {stage}: {fault}\n{}", graph.to_text(vm));
    }
}

impl Engine {
    /// `None` if code memory is full.
    pub(super) fn compile(&self, vm: &mut Vm, entry_point: EntryPoint, effort: Effort) -> Option<Rc<Unit>> {
        let started = self.observer.is_some().then(Instant::now);
        self.free_invalid_code(vm);
        let first_site = (self.site_owners.borrow().len() * SITE_RUN) as u32;
        let stress = self.options.stress.then_some(u64::from(first_site));
        // The graph holds values where the collector does not look.
        let Built { graph, assumptions, keeps_env } =
            vm.without_collection(|vm| optimize(vm, entry_point, effort, stress));
        let is_valid = Box::new(Cell::new(true));
        let countdown =
            Box::new(Cell::new(if self.options.stress { STRESS_COUNTDOWN } else { effort.price_of_next() }));
        let (assembled, frame_offsets, is_linked) = self.generate(&graph, first_site, &is_valid, &countdown);
        let Some(machine_code) = self.place(&assembled.bytes) else {
            self.observe(|observer| observer.stayed_interpreted(entry_point, Obstacle::MemoryFull, 0));
            return None;
        };
        self.observe(|observer| {
            let duration = started.map(|started| started.elapsed()).unwrap_or_default();
            observer.compiled(
                vm,
                &Compilation {
                    entry_point,
                    graph: &graph,
                    assembled: &assembled,
                    machine_code,
                    backend: &*self.backend,
                    duration,
                },
            );
        });
        let (locations, constants) = (unit::locations(&graph, &frame_offsets), unit::heap_constants(&graph));
        let program_envs = unit::program_envs(&graph, &frame_offsets);
        let Graph { mut states, exits, .. } = graph;
        states.shrink_to_fit();
        let exit_counts = vec![Cell::new(0); exits.len()];
        let unit = Rc::new(Unit {
            entry_point,
            machine_code,
            states,
            exits,
            exit_counts,
            is_valid,
            _countdown: countdown,
            met_new_unwinding: Cell::new(false),
            first_site,
            is_linked,
            keeps_env,
            locations,
            program_envs,
            constants,
        });
        self.units.borrow_mut().insert(first_site, unit.clone());
        let runs = unit.exits.len() / SITE_RUN + 1;
        self.site_owners.borrow_mut().extend(std::iter::repeat_n(Rc::downgrade(&unit), runs));
        let mut dependents = self.dependents.borrow_mut();
        assumptions.list.into_iter().for_each(|assumption| {
            dependents.entry(assumption.threat()).or_default().push((Rc::downgrade(&unit), assumption))
        });
        Some(unit)
    }

    /// The code, each value's place in the frame, and whether the code links an activation.
    fn generate(
        &self,
        graph: &Graph,
        first_site: u32,
        is_valid: &Cell<bool>,
        countdown: &Cell<i64>,
    ) -> (Assembled, Vec<Option<u32>>, bool) {
        let registers = self.backend.registers();
        let settings = Settings {
            first_site,
            observer: self.observer.clone(),
            countdown: countdown.as_ptr() as usize,
            stress_counter: self.stress_counter.as_ptr() as usize,
        };
        let lowered = lower::lower(graph, &settings);
        let allocation = regalloc::allocate(
            graph,
            &lowered,
            registers,
            if self.options.stress { STRESS_REGISTERS } else { usize::MAX },
        );
        let linkage = Linkage {
            first_site,
            validity_flag: is_valid.as_ptr() as usize,
            exit_handler: deopt::handle_exit as *const () as usize,
            handler_argument: std::ptr::from_ref(self) as usize,
        };
        let Emitted { function, frame_offsets } = regalloc::emit(graph, &lowered, &allocation, registers, &linkage);
        let is_linked = lowered.is_linked;
        drop((lowered, allocation));
        (self.backend.assemble(&function), frame_offsets, is_linked)
    }

    fn place(&self, bytes: &[u8]) -> Option<&'static [u8]> {
        let code = self.memory.borrow_mut().add(bytes)?;
        self.backend.flush_instruction_cache(code);
        Some(code)
    }
}
