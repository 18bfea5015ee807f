//! `--jit-dump` and `--jit-filter`

use std::cell::{Cell, RefCell};

use indexmap::IndexSet;
use jitgen::Compilation;
use monoruby_vm::{Code, Vm};

use crate::listing::{self, Line};
use crate::output::Output;
use crate::place::{Place, title};
use crate::source::Sources;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Bytecode,
    Ir,
    Asm,
}

pub struct Dump {
    stages: Vec<Stage>,
    filter: String,
    has_dumped: Cell<bool>,
    /// The code that a chosen method was inlined into.
    hosts: RefCell<IndexSet<String>>,
    sources: RefCell<Sources>,
}

impl Dump {
    pub fn new(stages: &[Stage], filter: Option<&str>) -> Dump {
        Dump {
            stages: stages.into(),
            filter: filter.unwrap_or_default().into(),
            has_dumped: Cell::new(false),
            hosts: RefCell::default(),
            sources: RefCell::default(),
        }
    }

    pub fn compiled(&self, vm: &Vm, compilation: &Compilation) {
        if self.stages.is_empty() {
            return;
        }
        let (entry_point, frames) = (compilation.entry_point, &compilation.graph.states.frames);
        if !Place::of_entry(entry_point).method().contains(&self.filter) {
            if frames.iter().any(|frame| frame.code.label().contains(&self.filter)) {
                self.hosts.borrow_mut().insert(title(entry_point));
            }
            return;
        }
        self.has_dumped.set(true);
        for stage in &self.stages {
            let (name, lines) = match stage {
                Stage::Bytecode => {
                    let block = entry_point.at_loop.and_then(|at| Some(at.block?.0));
                    ("bytecode", [entry_point.code].into_iter().chain(block).flat_map(bytecode).collect())
                }
                Stage::Ir => ("ir", listing::ir(vm, compilation)),
                Stage::Asm => ("asm", listing::asm(compilation)),
            };
            Output::stderr().write(&format!("== {name} of {}\n{}", title(entry_point), self.annotated(&lines)));
        }
    }

    /// Quotes the source wherever the lines move on to another part of it.
    fn annotated(&self, lines: &[Line]) -> String {
        let (mut text, mut last_row, mut sources) = (String::new(), None, self.sources.borrow_mut());
        for line in lines {
            if let Some(place) = line.place {
                let row = sources.locate(place);
                if last_row.replace(row) != Some(row) {
                    text += &format!("; {}  {}\n", place.location(), sources.row(row).text().trim());
                }
            }
            text.extend([&line.text, "\n"]);
        }
        text
    }

    /// Explains a dump that stayed empty.
    pub fn closing_note(&self) -> String {
        if self.filter.is_empty() || self.has_dumped.get() {
            return String::new();
        }
        let hosts: String = self.hosts.borrow().iter().map(|host| format!("  it was inlined into {host}\n")).collect();
        format!("jit-dump: no compiled method has '{}' in its name\n{hosts}", self.filter)
    }
}

/// The disassembly is a signature, a line for each instruction, and then the handlers.
fn bytecode(code: &'static Code) -> Vec<Line> {
    let function = code.function();
    let places = (0..function.ops.len()).map(|pc| Some(Place::at(code, pc as _)));
    let places = [None].into_iter().chain(places).chain(std::iter::repeat(None));
    function.disassemble().lines().zip(places).map(|(text, place)| Line { text: text.into(), place }).collect()
}
