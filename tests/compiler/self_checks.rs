//! The validator and the allocation checker each catch planted faults.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jitgen::ir::{BlockId, Field, Graph, Op, Terminator, Type, Val, validate};
use jitgen::lower::{Settings, lower};
use jitgen::machine::Registers;
use jitgen::regalloc::{Allocation, Linkage, allocate, emit};

use crate::with_graph;

const SAMPLE: &str = "
    def test(list, limit)
      spare = limit & 7
      i = 0
      while i < limit
        list[i] = i.to_s
        i += 1
      end
      i
    end
    3.times { test([1, 2, 3], 3) }";

/// The first node that is wanted, with its block and its position there.
fn find(graph: &Graph, is_wanted: impl Fn(Op) -> bool) -> (Val, BlockId, usize) {
    let mut nodes = graph.block_ids().flat_map(|id| (0..).zip(&graph[id].nodes).map(move |(at, &val)| (val, id, at)));
    nodes.find(|it| is_wanted(graph[it.0].op)).expect("the sample has such a node")
}

fn element_store(graph: &Graph) -> (Val, BlockId, usize) {
    find(graph, |op| matches!(op, Op::Store { field: Field::Element, .. }))
}

fn spare(graph: &Graph) -> (Val, BlockId, usize) {
    find(graph, |op| op == Op::Binary(jitgen::machine::BinaryOp::And))
}

#[track_caller]
fn rejects(complaint: &str, plant: impl FnOnce(&mut Graph)) {
    let verdict = with_graph(SAMPLE, |_, mut graph| {
        plant(&mut graph);
        validate(&graph)
    });
    assert!(verdict.as_ref().is_err_and(|fault| fault.contains(complaint)), "{verdict:?}");
}

#[test]
fn edge_recorded_at_one_end() {
    rejects("records the predecessors", |graph| graph[Graph::ENTRY].terminator = Terminator::Unreachable);
}

#[test]
fn phi_without_its_back_edge() {
    rejects("one argument for each predecessor", |graph| {
        let phi = graph[graph.loops[0].header].phis[0];
        graph[phi].args.pop();
    });
}

#[test]
fn use_before_definition() {
    rejects("does not dominate its use", |graph| {
        let (first, late) = (spare(graph).0, find(graph, |op| matches!(op, Op::Call { .. })).0);
        graph[first].args[0] = late;
    });
}

#[test]
fn state_holds_a_value_made_later() {
    rejects("does not dominate the exit", |graph| {
        let ((val, block, at), later) = (spare(graph), element_store(graph).1);
        graph[block].nodes.remove(at);
        graph[later].nodes.push(val);
    });
}

#[test]
fn float_in_integer_arithmetic() {
    rejects("is a Float where", |graph| {
        let val = spare(graph).0;
        graph[val].args[1] = graph.float(1.5);
    });
}

#[test]
fn guard_without_an_exit() {
    rejects("an exit is missing", |graph| {
        let guard = find(graph, |op| matches!(op, Op::Guard(_))).0;
        graph[guard].exit = None;
    });
}

#[test]
fn virtual_closure_as_an_operand() {
    rejects("is virtual", |graph| {
        let (store, frame) = (element_store(graph).0, jitgen::ir::FrameId(0));
        let closure =
            jitgen::ir::Closure { frame, code: graph.states.frame(frame).code, lambda: false, block: Graph::ENTRY };
        graph[store].args[2] = graph.add_node(Op::VirtualClosure(closure), &[], Type::OBJECT, graph[store].origin);
    });
}

#[test]
fn guard_after_its_instruction_has_stored() {
    rejects("would repeat a store", |graph| {
        let (_, block, store) = element_store(graph);
        let is_guard = |&val: &Val| matches!(graph[val].op, Op::Guard(_));
        let guard = graph[block].nodes[..store].iter().rposition(is_guard).expect("the store is guarded");
        graph[block].nodes[guard..=store].rotate_left(1);
    });
}

/// What the checker says of the sample's code once `plant` has changed its allocation.
fn complaint_about(plant: impl FnOnce(&Graph, &mut Allocation)) -> Option<String> {
    let registers =
        Registers { general: &[0, 1, 2, 3, 4, 5, 6, 7], float: &[0], arguments: [1, 2, 3, 4, 5], result: 0 };
    let linkage = Linkage { first_site: 0, validity_flag: 0, exit_handler: 0, handler_argument: 0 };
    with_graph(SAMPLE, |_, graph| {
        let function = lower(&graph, &Settings { first_site: 0, countdown: 0, observer: None, stress_counter: 0 });
        let mut allocation = allocate(&graph, &function, &registers, usize::MAX);
        plant(&graph, &mut allocation);
        let panic = catch_unwind(AssertUnwindSafe(|| emit(&graph, &function, &allocation, &registers, &linkage))).err();
        panic?.downcast_ref::<String>().cloned()
    })
}

#[test]
fn right_allocation_is_accepted() {
    assert_eq!(complaint_about(|_, _| {}), None);
}

#[cfg(debug_assertions)]
#[test]
fn value_that_only_exits_read_is_overwritten() {
    let complaint = complaint_about(|graph, allocation| {
        let counter = graph[graph.loops[0].header].phis[0];
        allocation.homes[spare(graph).0.index()] = allocation.homes[counter.index()];
    });
    assert!(complaint.as_ref().is_some_and(|it| it.contains("ExitId")), "{complaint:?}");
}

#[cfg(debug_assertions)]
#[test]
fn register_is_not_saved_around_a_call() {
    let complaint = complaint_about(|graph, allocation| {
        // The allocator does not know that this register is taken, and so does not save it.
        let counter = graph[graph.loops[0].header].phis[0];
        allocation.homes[counter.index()] = Some(jitgen::regalloc::Home::Register(7));
    });
    assert!(complaint.as_ref().is_some_and(|it| it.contains("holds [], not")), "{complaint:?}");
}
