//! Sends each kind of node to the code for its topic.

use monoruby_bytecode::{Callee, Helper, Op};
use ruby_prism::{Node, StatementsNode};

use super::{Compiler, Dest};

impl<'a> Compiler<'a> {
    pub(super) fn expression(&mut self, node: &Node<'a>, dest: Dest) {
        self.at(node.location().start(), |this| this.dispatch(node, dest));
    }

    pub(super) fn expression_or_nil(&mut self, node: Option<Node<'a>>, dest: Dest) {
        match node {
            Some(node) => self.expression(&node, dest),
            None => self.deliver_nil(dest),
        }
    }

    pub(super) fn statements(&mut self, statements: Option<StatementsNode<'a>>, dest: Dest) {
        self.sequence(statements.iter().flat_map(|statements| statements.body().iter()), dest);
    }

    /// Runs the nodes in order, for the value of the last.
    pub(super) fn sequence(&mut self, nodes: impl Iterator<Item = Node<'a>>, dest: Dest) {
        let mut last = None;
        for node in nodes {
            if let Some(earlier) = last.replace(node) {
                self.statement(&earlier, Dest::Discard);
            }
        }
        match last {
            Some(last) => self.statement(&last, dest),
            None => self.deliver_nil(dest),
        }
    }

    fn statement(&mut self, node: &Node<'a>, dest: Dest) {
        let is_inert = matches!(node, Node::StringNode { .. } | Node::InstanceVariableReadNode { .. });
        if dest != Dest::Discard || !(is_inert || self.ready_operand(node).is_some()) {
            self.as_statement(node, |this| this.expression(node, dest));
        }
    }

    fn dispatch(&mut self, node: &Node<'a>, dest: Dest) {
        if let Some(value) = self.ready_operand(node) {
            return self.deliver(value, dest);
        }
        match_node!(node {
            it @ as_call_node => self.call(&it, dest),
            it @ as_super_node => self.explicit_super(&it, dest),
            it @ as_forwarding_super_node => self.bare_super(&it, dest),
            it @ as_yield_node => self.yield_to_block(&it, dest),

            it @ as_statements_node => self.statements(Some(it), dest),
            it @ as_else_node | as_embedded_statements_node => self.statements(it.statements(), dest),
            // `BEGIN` blocks have run before the program's first statement.
            _ @ as_pre_execution_node => self.deliver_nil(dest),
            it @ as_parentheses_node => self.expression_or_nil(it.body(), dest),
            it @ as_implicit_node => self.expression(&it.value(), dest),
            it @ as_embedded_variable_node => self.expression(&it.variable(), dest),
            it @ as_shareable_constant_node => self.shareable_constant(&it, dest),

            _ @ as_local_variable_read_node | as_it_local_variable_read_node | as_instance_variable_read_node => {
                if dest != Dest::Discard {
                    self.read(node, dest);
                }
            },
            _ @ as_global_variable_read_node | as_back_reference_read_node | as_class_variable_read_node
                | as_constant_read_node | as_constant_path_node => self.read(node, dest),
            it @ as_numbered_reference_read_node => self.numbered_reference(it.number(), dest),
            it @ as_multi_write_node => self.multiple_assignment(&it, dest),
            it @ as_match_write_node => self.named_captures(&it, dest),

            it @ as_if_node => self.as_statement(node, |this| {
                this.conditional(node, &it.predicate(), true, it.statements(), it.subsequent(), dest)
            }),
            it @ as_unless_node => {
                let otherwise = it.else_clause().map(|clause| clause.as_node());
                self.as_statement(node, |this| this.conditional(node, &it.predicate(), false, it.statements(), otherwise, dest))
            },
            it @ as_and_node => self.short_circuit(&it.left(), false, &it.right(), dest),
            it @ as_or_node => self.short_circuit(&it.left(), true, &it.right(), dest),
            _ @ as_flip_flop_node | as_match_predicate_node => self.truth_value(node, dest),
            it @ as_case_node => self.case_when(&it, dest),
            it @ as_case_match_node => self.case_in(&it, dest),
            it @ as_match_required_node => self.match_required(&it, dest),
            it @ as_defined_node => self.defined(&it.value(), dest),

            it @ as_while_node => self.repeat(node, &it.predicate(), true, it.statements(), it.is_begin_modifier(), dest),
            it @ as_until_node => self.repeat(node, &it.predicate(), false, it.statements(), it.is_begin_modifier(), dest),
            it @ as_for_node => self.for_loop(&it, dest),
            it @ as_break_node => self.break_out(it.arguments()),
            it @ as_next_node => self.next(it.arguments()),
            it @ as_return_node => self.return_from_method(it.arguments()),
            _ @ as_redo_node => self.redo(),
            _ @ as_retry_node => self.retry(),
            it @ as_begin_node => self.begin(&it, dest),
            it @ as_rescue_modifier_node => self.rescue_modifier(&it, dest),

            _ @ as_string_node | as_source_file_node | as_interpolated_string_node => self.string(node, dest),
            _ @ as_symbol_node | as_interpolated_symbol_node => self.built_symbol(node, dest),
            _ @ as_x_string_node | as_interpolated_x_string_node => self.backticks(node, dest),
            it @ as_regular_expression_node | as_interpolated_regular_expression_node => {
                self.regexp(node, it.flags(), dest)
            },
            it @ as_match_last_line_node | as_interpolated_match_last_line_node => {
                self.match_last_line(node, it.flags(), dest)
            },
            it @ as_rational_node => self.rational(&it, dest),
            it @ as_imaginary_node => self.imaginary(&it, dest),
            it @ as_range_node => self.range(&it, dest),
            it @ as_array_node => self.array(&it.elements(), dest),
            it @ as_hash_node | as_keyword_hash_node => self.hash(&it.elements(), dest),
            _ @ as_source_encoding_node => self.helper(Helper::SourceEncoding, &[], dest),

            it @ as_lambda_node => {
                let body = self.lambda(&it);
                self.produce(dest, |dst| Op::NewLambda { dst, body })
            },
            it @ as_def_node => self.define_method(&it, dest),
            it @ as_class_node => self.open_class(&it, dest),
            it @ as_module_node => self.open_module(&it, dest),
            it @ as_singleton_class_node => self.open_singleton_class(&it, dest),
            it @ as_alias_method_node => self.alias_method(&it, dest),
            it @ as_alias_global_variable_node => self.alias_global(&it, dest),
            it @ as_undef_node => self.undef(&it, dest),
            it @ as_post_execution_node => self.at_exit(&it, dest),
        } else {
            self.assignment(node, dest)
        })
    }

    pub(super) fn primitive(&mut self, helper: Helper) -> Callee {
        Callee::Primitive(self.code.name(helper.name().as_bytes()))
    }
}
