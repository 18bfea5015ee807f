//! Places in the program. What happens inside a builtin is put down to the line of the program that called it.

use std::fmt;

use jitgen::Unit;
use jitgen::build::EntryPoint;
use jitgen::ir::{Exit, Origin, States};
use monoruby_vm::bytecode::{FunctionKind, Pc, Position};
use monoruby_vm::{Code, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub code: &'static Code,
    pub position: Position,
    /// The builtin that is called from here, if the place is really in there.
    pub inside: Option<&'static Code>,
}

impl Place {
    pub fn at(code: &'static Code, pc: Pc) -> Place {
        Place { code, position: code.position(pc), inside: None }
    }

    fn start_of(code: &'static Code) -> Place {
        Place { code, position: code.function().position, inside: None }
    }

    fn is_users(&self) -> bool {
        self.code.user_location().is_some()
    }

    /// Itself if it is in the program, and otherwise the first of `callers` that is.
    fn or_first(self, callers: impl IntoIterator<Item = Place>) -> Place {
        let caller = (!self.is_users()).then(|| callers.into_iter().find(Place::is_users)).flatten();
        caller.map_or(self, |caller| Place { inside: Some(self.code), ..caller })
    }

    /// Falls back on the stack as it is now.
    pub fn or_caller(self, vm: &Vm) -> Place {
        self.or_first(std::iter::once_with(|| Place::running(vm)).flatten())
    }

    /// Where the program is now.
    pub fn running(vm: &Vm) -> Option<Place> {
        vm.caller_position().map(|(code, position)| Place { code, position, inside: None })
    }

    fn inline_chain(states: &States, origin: Origin) -> impl Iterator<Item = Place> {
        states.outwards(origin).map(|origin| Place::at(states.frame(origin.frame).code, origin.pc))
    }

    pub fn of_origin(states: &States, origin: Origin) -> Place {
        Place::at(states.frame(origin.frame).code, origin.pc).or_first(Place::inline_chain(states, origin))
    }

    pub fn of_exit(vm: &Vm, unit: &Unit, exit: &Exit) -> Place {
        let chain = Place::inline_chain(&unit.states, unit.states.origin(exit.state));
        Place::at(exit.site.0, exit.site.1).or_first(chain).or_caller(vm)
    }

    pub fn of_entry(entry_point: EntryPoint) -> Place {
        match entry_point.at_loop {
            Some(at) => Place::at(entry_point.code, at.pc).or_first(at.block.map(|block| Place::start_of(block.0))),
            None => Place::start_of(entry_point.code),
        }
    }

    /// `file:line:column`. Columns count bytes, from 1.
    pub fn location(&self) -> String {
        format!("{}:{}:{}", self.code.source.path, self.position.line, self.position.column + 1)
    }

    /// The method's name, as a backtrace gives it.
    pub fn method(&self) -> String {
        let label = self.code.label();
        let is_eval = self.code.function().kind == FunctionKind::Eval;
        let label = if is_eval { format!("eval in {label}") } else { label };
        self.inside.map_or(label.clone(), |builtin| format!("{label} (inside {})", builtin.label()))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} at {}", self.method(), self.location())
    }
}

/// What a piece of compiled code is called.
pub fn title(entry_point: EntryPoint) -> String {
    format!("{}{}", if entry_point.at_loop.is_some() { "loop in " } else { "" }, Place::of_entry(entry_point))
}
