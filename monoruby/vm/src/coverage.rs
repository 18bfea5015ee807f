//! What the VM gathers while the `coverage` library is set up. That library keeps the counts.

use monoruby_bytecode::Source;
use monoruby_compiler::{Instrumentation, Probes};

use crate::Code;

pub struct Coverage {
    /// For the next source that is compiled.
    pub instrumentation: Instrumentation,
    pub includes_evals: bool,
    pub sources: Vec<CoveredSource>,
    /// The body of each method that has been defined, in order, if methods are counted.
    pub methods: Vec<&'static Code>,
}

pub struct CoveredSource {
    pub source: &'static Source,
    pub is_eval: bool,
    pub probes: Probes,
}
