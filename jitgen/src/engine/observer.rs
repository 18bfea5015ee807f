//! What the engine tells diagnostics.

use std::time::Duration;

use monoruby_vm::{Code, Method, Site, Value, Vm};

use super::Unit;
use crate::build::EntryPoint;
use crate::dependencies::Assumption;
use crate::ir::{Graph, Origin};
use crate::machine::{Assembled, Backend};

/// Why compiled code was discarded.
#[derive(Clone, Copy)]
pub enum Cause {
    /// Its exits have cost enough to compile it again.
    Exits,
    /// It is hot enough for a version that inlines more.
    Outgrown,
    /// A newer version covers it.
    Replaced,
    Broken(Assumption),
    /// A builtin needed the environment of this code, which had been optimised away.
    FrameNeeded(&'static Code),
    /// A `TracePoint` wants events from methods or blocks.
    Tracing,
}

/// Everything about one compile, while it is at hand.
pub struct Compilation<'a> {
    pub entry_point: EntryPoint,
    pub graph: &'a Graph,
    pub assembled: &'a Assembled,
    pub machine_code: &'static [u8],
    pub backend: &'a dyn Backend,
    pub duration: Duration,
}

/// Why code that is due to be compiled is not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    MemoryFull,
    StackTooDeep,
}

/// What a call from compiled code into Rust is for.
#[derive(Clone, Copy)]
pub enum RustCallee {
    /// A method that was found while compiling.
    Method(&'static Method),
    /// Whichever method the site finds for its receiver.
    Dispatch(&'static Site),
    /// The name of any other routine.
    Routine(&'static str),
}

/// Compiled code calls `function` with `argument` and, for a dispatch, the receiver. It may not allocate or run Ruby.
#[derive(Clone, Copy)]
pub struct Probe {
    pub function: unsafe extern "C" fn(&mut Vm, usize, Value),
    pub argument: usize,
}

/// Hears what the JIT does. Without one, none of this is gathered.
pub trait Observer {
    fn started(&self, entry_stub: &'static [u8]);

    fn compiled(&self, vm: &Vm, compilation: &Compilation);

    /// `exit` is an index into the unit's exits.
    fn exited(&self, vm: &Vm, unit: &Unit, exit: usize, culprit: Option<Value>);

    fn discarded(&self, vm: &Vm, unit: &Unit, cause: Cause);

    /// The interpreter has run `work` more calls or iterations of code that should have been compiled by now.
    fn stayed_interpreted(&self, entry_point: EntryPoint, obstacle: Obstacle, work: u64);

    /// Asked for each call into Rust that is being compiled. A probe runs just before that call.
    fn probe(&self, graph: &Graph, origin: Origin, callee: RustCallee) -> Option<Probe>;

    /// Heard only with the `profile` feature.
    fn method_cache_missed(&self, vm: &Vm, site: &'static Site);
}
