//! Marking where functions and statements start, for `TracePoint`.

use monoruby_bytecode::{Event, EventKind, Op, Pc};
use ruby_prism::{Node, NodeList};

use super::Compiler;

impl<'a> Compiler<'a> {
    fn add_event(&mut self, pc: Pc, kind: EventKind) {
        if !self.options.builtin {
            self.code.function.events.push(Event { pc, kind, on_jump: false });
        }
    }

    /// Marks the end of the function's prologue. `end` is the offset just past its source.
    pub(super) fn begin_body(&mut self, end: u32) {
        self.code.function.end = self.position_of(end);
        self.add_event(self.code.pc(), EventKind::Entry);
        self.count_call();
    }

    /// Runs `emit` for a statement. It gets a line event unless the statement before it started on the same line.
    pub(super) fn as_statement<T>(&mut self, node: &Node<'a>, emit: impl FnOnce(&mut Self) -> T) -> T {
        let Some(line) = self.new_line(node) else { return emit(self) };
        let (start, earlier) = (self.code.pc(), self.code.function.events.len());
        self.add_event(start, EventKind::Line(line));
        self.count_line(line);
        let result = emit(self);
        if self.code.pc() == start {
            // The next instruction is another statement's.
            self.code.function.events.truncate(earlier);
        }
        result
    }

    fn new_line(&mut self, node: &Node<'a>) -> Option<i32> {
        if self.options.builtin {
            return None;
        }
        let first = self.position_of(first_evaluated(node, MAX_DEPTH)?).line;
        let start = self.position_of(node.location().start()).line;
        (self.scope.last_line.replace(start) != Some(start)).then_some(first)
    }

    /// Runs `emit` for a `return`, whose line is then the one that the function ends at.
    pub(super) fn as_explicit_return(&mut self, emit: impl FnOnce(&mut Self)) {
        let (start, line) = (self.code.pc(), self.position_of(self.code.offset).line);
        emit(self);
        for pc in start..self.code.pc() {
            if matches!(self.code.function.ops[pc as usize], Op::Return { .. }) {
                self.add_event(pc, EventKind::ExplicitReturn(line));
            }
        }
    }
}

/// Bounds the recursion on a long chain of calls.
const MAX_DEPTH: u8 = 32;

/// The offset of the part of `node` that runs first, whose line is the statement's in CRuby. `None` if that part is a
/// statement itself.
fn first_evaluated(node: &Node, depth: u8) -> Option<u32> {
    let inner = match_node!(node {
        it @ as_local_variable_write_node | as_instance_variable_write_node | as_class_variable_write_node
            | as_global_variable_write_node | as_constant_write_node | as_multi_write_node
            | as_match_required_node | as_match_predicate_node => Some(it.value()),
        it @ as_call_node => it.receiver(),
        it @ as_and_node | as_or_node => Some(it.left()),
        it @ as_if_node | as_unless_node => Some(it.predicate()),
        it @ as_case_match_node => it.predicate(),
        it @ as_case_node => it.predicate().or_else(|| it.conditions().first()?.as_when_node()?.conditions().first()),
        it @ as_rescue_modifier_node => Some(it.expression()),
        it @ as_return_node | as_yield_node => it.arguments().and_then(|list| list.arguments().first()),
        it @ as_array_node | as_hash_node | as_keyword_hash_node => first_of_built(&it.elements()),
        it @ as_splat_node => it.expression(),
        it @ as_interpolated_string_node | as_interpolated_x_string_node => {
            it.parts().first().filter(|part| part.as_string_node().is_none_or(|text| text.unescaped().is_empty()))
        },
        it @ as_for_node => Some(it.collection()),
        it @ as_singleton_class_node => Some(it.expression()),
        it @ as_begin_node => it.statements().map_or(Some(None), |_| None)?,
        it @ as_parentheses_node => it.body().map_or(Some(None), |_| None)?,
    } else {
        None
    });
    match inner {
        Some(inner) if depth > 0 => first_evaluated(&inner, depth - 1),
        _ => Some(node.location().start()),
    }
}

/// The first element of an Array or Hash literal, unless all are constant, which makes the literal a single step.
fn first_of_built<'a>(elements: &NodeList<'a>) -> Option<Node<'a>> {
    fn is_constant(node: &Node) -> bool {
        match_node!(node {
            _ @ as_nil_node | as_true_node | as_false_node | as_integer_node | as_float_node | as_symbol_node
                | as_rational_node | as_imaginary_node | as_regular_expression_node => true,
            it @ as_string_node => it.is_frozen(),
            it @ as_assoc_node => [it.key(), it.value()].iter().all(is_constant),
        } else {
            false
        })
    }
    elements.first().filter(|_| !elements.iter().all(|element| is_constant(&element)))
}
