//! Passes over the finished graph. Each must keep the invariants listed in [`crate::ir`].

mod dead_code;
mod hoist;
mod lingering;
mod phi_kinds;
mod ranges;
mod scalars;
mod sink_boxes;
mod trivial_phis;
mod unbox;

use crate::build::Assumptions;
use crate::ir::Graph;

/// What a pass may consult or add to besides the graph.
pub struct Context<'a> {
    pub shapes: &'a monoruby_vm::Shapes,
    pub assumptions: &'a mut Assumptions,
}

pub type Pass = fn(&mut Graph, &mut Context);

/// In order. The graph has been [simplified](simplify) before the first.
pub const PASSES: &[(&str, Pass)] = &[
    ("scalars", scalars::run),
    ("phi kinds", phi_kinds::run),
    ("unbox", unbox::run),
    ("hoist", hoist::run),
    ("ranges", ranges::run),
    ("dead code", |graph, _| dead_code::run(graph)),
    ("sink boxes", sink_boxes::run),
];

/// Removes what the builder had to make before it knew better.
pub fn simplify(graph: &mut Graph) {
    trivial_phis::run(graph);
    dead_code::run(graph);
    lingering::release_closures(graph);
}
