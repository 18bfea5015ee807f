//! Each kind of node: its tag, its struct, its Ruby class, and the fields that the class's constructor takes.

use monoruby_vm::{Result, Value, sym};
use ruby_prism_sys::{self as sys, pm_node_t, pm_node_type};

use super::tree::{Builder, Count, Field, Optional};

macro_rules! field {
    ($node:ident, $name:ident) => {
        $node.$name
    };
    ($node:ident, $wrapper:ident($name:ident)) => {
        $wrapper($node.$name)
    };
}

macro_rules! nodes {
    ($($tag:ident $struct:ident $class:ident: $($field:ident $(($wrapped:ident))?),*;)*) => {
        /// Gives `None` for a kind that the Ruby classes lack.
        ///
        /// # Safety
        /// `node` belongs to the builder's tree.
        pub unsafe fn build(builder: &mut Builder, node: *const pm_node_t) -> Option<Result<Value>> {
            // A function for each keeps the recursion's frames small.
            type Build = unsafe fn(&mut Builder, *const pm_node_t) -> Result<Value>;
            $(const $tag: u16 = pm_node_type::$tag as u16;)*
            // SAFETY: the caller's promise. A node is the struct that its tag names, and its fields are in the tree.
            unsafe {
                let build: Build = match (*node).type_ {
                    $($tag => |builder, node| {
                        let node = &*node.cast::<sys::$struct>();
                        let fields = [$(field!(node, $field $(($wrapped))?).to_ruby(builder)?),*];
                        builder.node(sym!(stringify!($class)), &node.base, &fields)
                    },)*
                    _ => return None,
                };
                Some(build(builder, node))
            }
        }
    };
}

nodes! {
    PM_ALIAS_GLOBAL_VARIABLE_NODE pm_alias_global_variable_node_t AliasGlobalVariableNode: new_name, old_name,
        keyword_loc;
    PM_ALIAS_METHOD_NODE pm_alias_method_node_t AliasMethodNode: new_name, old_name, keyword_loc;
    PM_ALTERNATION_PATTERN_NODE pm_alternation_pattern_node_t AlternationPatternNode: left, right, operator_loc;
    PM_AND_NODE pm_and_node_t AndNode: left, right, operator_loc;
    PM_ARGUMENTS_NODE pm_arguments_node_t ArgumentsNode: arguments;
    PM_ARRAY_NODE pm_array_node_t ArrayNode: elements, Optional(opening_loc), Optional(closing_loc);
    PM_ARRAY_PATTERN_NODE pm_array_pattern_node_t ArrayPatternNode: constant, requireds, rest, posts,
        Optional(opening_loc), Optional(closing_loc);
    PM_ASSOC_NODE pm_assoc_node_t AssocNode: key, value, Optional(operator_loc);
    PM_ASSOC_SPLAT_NODE pm_assoc_splat_node_t AssocSplatNode: value, operator_loc;
    PM_BACK_REFERENCE_READ_NODE pm_back_reference_read_node_t BackReferenceReadNode: name;
    PM_BEGIN_NODE pm_begin_node_t BeginNode: Optional(begin_keyword_loc), statements, rescue_clause, else_clause,
        ensure_clause, Optional(end_keyword_loc);
    PM_BLOCK_ARGUMENT_NODE pm_block_argument_node_t BlockArgumentNode: expression, operator_loc;
    PM_BLOCK_LOCAL_VARIABLE_NODE pm_block_local_variable_node_t BlockLocalVariableNode: name;
    PM_BLOCK_NODE pm_block_node_t BlockNode: locals, parameters, body, opening_loc, closing_loc;
    PM_BLOCK_PARAMETER_NODE pm_block_parameter_node_t BlockParameterNode: name, Optional(name_loc), operator_loc;
    PM_BLOCK_PARAMETERS_NODE pm_block_parameters_node_t BlockParametersNode: parameters, locals, Optional(opening_loc),
        Optional(closing_loc);
    PM_BREAK_NODE pm_break_node_t BreakNode: arguments, keyword_loc;
    PM_CALL_AND_WRITE_NODE pm_call_and_write_node_t CallAndWriteNode: receiver, Optional(call_operator_loc),
        Optional(message_loc), read_name, write_name, operator_loc, value;
    PM_CALL_NODE pm_call_node_t CallNode: receiver, Optional(call_operator_loc), name, Optional(message_loc),
        Optional(opening_loc), arguments, Optional(closing_loc), Optional(equal_loc), block;
    PM_CALL_OPERATOR_WRITE_NODE pm_call_operator_write_node_t CallOperatorWriteNode: receiver,
        Optional(call_operator_loc), Optional(message_loc), read_name, write_name, binary_operator,
        binary_operator_loc, value;
    PM_CALL_OR_WRITE_NODE pm_call_or_write_node_t CallOrWriteNode: receiver, Optional(call_operator_loc),
        Optional(message_loc), read_name, write_name, operator_loc, value;
    PM_CALL_TARGET_NODE pm_call_target_node_t CallTargetNode: receiver, call_operator_loc, name, message_loc;
    PM_CAPTURE_PATTERN_NODE pm_capture_pattern_node_t CapturePatternNode: value, target, operator_loc;
    PM_CASE_MATCH_NODE pm_case_match_node_t CaseMatchNode: predicate, conditions, else_clause, case_keyword_loc,
        end_keyword_loc;
    PM_CASE_NODE pm_case_node_t CaseNode: predicate, conditions, else_clause, case_keyword_loc, end_keyword_loc;
    PM_CLASS_NODE pm_class_node_t ClassNode: locals, class_keyword_loc, constant_path,
        Optional(inheritance_operator_loc), superclass, body, end_keyword_loc, name;
    PM_CLASS_VARIABLE_AND_WRITE_NODE pm_class_variable_and_write_node_t ClassVariableAndWriteNode: name, name_loc,
        operator_loc, value;
    PM_CLASS_VARIABLE_OPERATOR_WRITE_NODE pm_class_variable_operator_write_node_t ClassVariableOperatorWriteNode: name,
        name_loc, binary_operator_loc, value, binary_operator;
    PM_CLASS_VARIABLE_OR_WRITE_NODE pm_class_variable_or_write_node_t ClassVariableOrWriteNode: name, name_loc,
        operator_loc, value;
    PM_CLASS_VARIABLE_READ_NODE pm_class_variable_read_node_t ClassVariableReadNode: name;
    PM_CLASS_VARIABLE_TARGET_NODE pm_class_variable_target_node_t ClassVariableTargetNode: name;
    PM_CLASS_VARIABLE_WRITE_NODE pm_class_variable_write_node_t ClassVariableWriteNode: name, name_loc, value,
        operator_loc;
    PM_CONSTANT_AND_WRITE_NODE pm_constant_and_write_node_t ConstantAndWriteNode: name, name_loc, operator_loc, value;
    PM_CONSTANT_OPERATOR_WRITE_NODE pm_constant_operator_write_node_t ConstantOperatorWriteNode: name, name_loc,
        binary_operator_loc, value, binary_operator;
    PM_CONSTANT_OR_WRITE_NODE pm_constant_or_write_node_t ConstantOrWriteNode: name, name_loc, operator_loc, value;
    PM_CONSTANT_PATH_AND_WRITE_NODE pm_constant_path_and_write_node_t ConstantPathAndWriteNode: target, operator_loc,
        value;
    PM_CONSTANT_PATH_NODE pm_constant_path_node_t ConstantPathNode: parent, name, delimiter_loc, name_loc;
    PM_CONSTANT_PATH_OPERATOR_WRITE_NODE pm_constant_path_operator_write_node_t ConstantPathOperatorWriteNode: target,
        binary_operator_loc, value, binary_operator;
    PM_CONSTANT_PATH_OR_WRITE_NODE pm_constant_path_or_write_node_t ConstantPathOrWriteNode: target, operator_loc,
        value;
    PM_CONSTANT_PATH_TARGET_NODE pm_constant_path_target_node_t ConstantPathTargetNode: parent, name, delimiter_loc,
        name_loc;
    PM_CONSTANT_PATH_WRITE_NODE pm_constant_path_write_node_t ConstantPathWriteNode: target, operator_loc, value;
    PM_CONSTANT_READ_NODE pm_constant_read_node_t ConstantReadNode: name;
    PM_CONSTANT_TARGET_NODE pm_constant_target_node_t ConstantTargetNode: name;
    PM_CONSTANT_WRITE_NODE pm_constant_write_node_t ConstantWriteNode: name, name_loc, value, operator_loc;
    PM_DEF_NODE pm_def_node_t DefNode: name, name_loc, receiver, parameters, body, locals, def_keyword_loc,
        Optional(operator_loc), Optional(lparen_loc), Optional(rparen_loc), Optional(equal_loc),
        Optional(end_keyword_loc);
    PM_DEFINED_NODE pm_defined_node_t DefinedNode: Optional(lparen_loc), value, Optional(rparen_loc), keyword_loc;
    PM_ELSE_NODE pm_else_node_t ElseNode: else_keyword_loc, statements, Optional(end_keyword_loc);
    PM_EMBEDDED_STATEMENTS_NODE pm_embedded_statements_node_t EmbeddedStatementsNode: opening_loc, statements,
        closing_loc;
    PM_EMBEDDED_VARIABLE_NODE pm_embedded_variable_node_t EmbeddedVariableNode: operator_loc, variable;
    PM_ENSURE_NODE pm_ensure_node_t EnsureNode: ensure_keyword_loc, statements, end_keyword_loc;
    PM_FALSE_NODE pm_false_node_t FalseNode:;
    PM_FIND_PATTERN_NODE pm_find_pattern_node_t FindPatternNode: constant, left, requireds, right,
        Optional(opening_loc), Optional(closing_loc);
    PM_FLIP_FLOP_NODE pm_flip_flop_node_t FlipFlopNode: left, right, operator_loc;
    PM_FLOAT_NODE pm_float_node_t FloatNode: value;
    PM_FOR_NODE pm_for_node_t ForNode: index, collection, statements, for_keyword_loc, in_keyword_loc,
        Optional(do_keyword_loc), end_keyword_loc;
    PM_FORWARDING_ARGUMENTS_NODE pm_forwarding_arguments_node_t ForwardingArgumentsNode:;
    PM_FORWARDING_PARAMETER_NODE pm_forwarding_parameter_node_t ForwardingParameterNode:;
    PM_FORWARDING_SUPER_NODE pm_forwarding_super_node_t ForwardingSuperNode: block;
    PM_GLOBAL_VARIABLE_AND_WRITE_NODE pm_global_variable_and_write_node_t GlobalVariableAndWriteNode: name, name_loc,
        operator_loc, value;
    PM_GLOBAL_VARIABLE_OPERATOR_WRITE_NODE pm_global_variable_operator_write_node_t GlobalVariableOperatorWriteNode:
        name, name_loc, binary_operator_loc, value, binary_operator;
    PM_GLOBAL_VARIABLE_OR_WRITE_NODE pm_global_variable_or_write_node_t GlobalVariableOrWriteNode: name, name_loc,
        operator_loc, value;
    PM_GLOBAL_VARIABLE_READ_NODE pm_global_variable_read_node_t GlobalVariableReadNode: name;
    PM_GLOBAL_VARIABLE_TARGET_NODE pm_global_variable_target_node_t GlobalVariableTargetNode: name;
    PM_GLOBAL_VARIABLE_WRITE_NODE pm_global_variable_write_node_t GlobalVariableWriteNode: name, name_loc, value,
        operator_loc;
    PM_HASH_NODE pm_hash_node_t HashNode: opening_loc, elements, closing_loc;
    PM_HASH_PATTERN_NODE pm_hash_pattern_node_t HashPatternNode: constant, elements, rest, Optional(opening_loc),
        Optional(closing_loc);
    PM_IF_NODE pm_if_node_t IfNode: Optional(if_keyword_loc), predicate, Optional(then_keyword_loc), statements,
        subsequent, Optional(end_keyword_loc);
    PM_IMAGINARY_NODE pm_imaginary_node_t ImaginaryNode: numeric;
    PM_IMPLICIT_NODE pm_implicit_node_t ImplicitNode: value;
    PM_IMPLICIT_REST_NODE pm_implicit_rest_node_t ImplicitRestNode:;
    PM_IN_NODE pm_in_node_t InNode: pattern, statements, in_keyword_loc, Optional(then_keyword_loc);
    PM_INDEX_AND_WRITE_NODE pm_index_and_write_node_t IndexAndWriteNode: receiver, Optional(call_operator_loc),
        opening_loc, arguments, closing_loc, block, operator_loc, value;
    PM_INDEX_OPERATOR_WRITE_NODE pm_index_operator_write_node_t IndexOperatorWriteNode: receiver,
        Optional(call_operator_loc), opening_loc, arguments, closing_loc, block, binary_operator, binary_operator_loc,
        value;
    PM_INDEX_OR_WRITE_NODE pm_index_or_write_node_t IndexOrWriteNode: receiver, Optional(call_operator_loc),
        opening_loc, arguments, closing_loc, block, operator_loc, value;
    PM_INDEX_TARGET_NODE pm_index_target_node_t IndexTargetNode: receiver, opening_loc, arguments, closing_loc, block;
    PM_INSTANCE_VARIABLE_AND_WRITE_NODE pm_instance_variable_and_write_node_t InstanceVariableAndWriteNode: name,
        name_loc, operator_loc, value;
    PM_INSTANCE_VARIABLE_OPERATOR_WRITE_NODE pm_instance_variable_operator_write_node_t InstanceVariableOperatorWriteNode:
        name, name_loc, binary_operator_loc, value, binary_operator;
    PM_INSTANCE_VARIABLE_OR_WRITE_NODE pm_instance_variable_or_write_node_t InstanceVariableOrWriteNode: name,
        name_loc, operator_loc, value;
    PM_INSTANCE_VARIABLE_READ_NODE pm_instance_variable_read_node_t InstanceVariableReadNode: name;
    PM_INSTANCE_VARIABLE_TARGET_NODE pm_instance_variable_target_node_t InstanceVariableTargetNode: name;
    PM_INSTANCE_VARIABLE_WRITE_NODE pm_instance_variable_write_node_t InstanceVariableWriteNode: name, name_loc, value,
        operator_loc;
    PM_INTEGER_NODE pm_integer_node_t IntegerNode: value;
    PM_INTERPOLATED_MATCH_LAST_LINE_NODE pm_interpolated_match_last_line_node_t InterpolatedMatchLastLineNode:
        opening_loc, parts, closing_loc;
    PM_INTERPOLATED_REGULAR_EXPRESSION_NODE pm_interpolated_regular_expression_node_t InterpolatedRegularExpressionNode:
        opening_loc, parts, closing_loc;
    PM_INTERPOLATED_STRING_NODE pm_interpolated_string_node_t InterpolatedStringNode: Optional(opening_loc), parts,
        Optional(closing_loc);
    PM_INTERPOLATED_SYMBOL_NODE pm_interpolated_symbol_node_t InterpolatedSymbolNode: Optional(opening_loc), parts,
        Optional(closing_loc);
    PM_INTERPOLATED_X_STRING_NODE pm_interpolated_x_string_node_t InterpolatedXStringNode: opening_loc, parts,
        closing_loc;
    PM_IT_LOCAL_VARIABLE_READ_NODE pm_it_local_variable_read_node_t ItLocalVariableReadNode:;
    PM_IT_PARAMETERS_NODE pm_it_parameters_node_t ItParametersNode:;
    PM_KEYWORD_HASH_NODE pm_keyword_hash_node_t KeywordHashNode: elements;
    PM_KEYWORD_REST_PARAMETER_NODE pm_keyword_rest_parameter_node_t KeywordRestParameterNode: name, Optional(name_loc),
        operator_loc;
    PM_LAMBDA_NODE pm_lambda_node_t LambdaNode: locals, operator_loc, opening_loc, closing_loc, parameters, body;
    PM_LOCAL_VARIABLE_AND_WRITE_NODE pm_local_variable_and_write_node_t LocalVariableAndWriteNode: name_loc,
        operator_loc, value, name, Count(depth);
    PM_LOCAL_VARIABLE_OPERATOR_WRITE_NODE pm_local_variable_operator_write_node_t LocalVariableOperatorWriteNode:
        name_loc, binary_operator_loc, value, name, binary_operator, Count(depth);
    PM_LOCAL_VARIABLE_OR_WRITE_NODE pm_local_variable_or_write_node_t LocalVariableOrWriteNode: name_loc, operator_loc,
        value, name, Count(depth);
    PM_LOCAL_VARIABLE_READ_NODE pm_local_variable_read_node_t LocalVariableReadNode: name, Count(depth);
    PM_LOCAL_VARIABLE_TARGET_NODE pm_local_variable_target_node_t LocalVariableTargetNode: name, Count(depth);
    PM_LOCAL_VARIABLE_WRITE_NODE pm_local_variable_write_node_t LocalVariableWriteNode: name, Count(depth), name_loc,
        value, operator_loc;
    PM_MATCH_LAST_LINE_NODE pm_match_last_line_node_t MatchLastLineNode: opening_loc, content_loc, closing_loc,
        unescaped;
    PM_MATCH_PREDICATE_NODE pm_match_predicate_node_t MatchPredicateNode: value, pattern, keyword_loc;
    PM_MATCH_REQUIRED_NODE pm_match_required_node_t MatchRequiredNode: value, pattern, operator_loc;
    PM_MATCH_WRITE_NODE pm_match_write_node_t MatchWriteNode: call, targets;
    PM_MODULE_NODE pm_module_node_t ModuleNode: locals, module_keyword_loc, constant_path, body, end_keyword_loc, name;
    PM_MULTI_TARGET_NODE pm_multi_target_node_t MultiTargetNode: lefts, rest, rights, Optional(lparen_loc),
        Optional(rparen_loc);
    PM_MULTI_WRITE_NODE pm_multi_write_node_t MultiWriteNode: lefts, rest, rights, Optional(lparen_loc),
        Optional(rparen_loc), operator_loc, value;
    PM_NEXT_NODE pm_next_node_t NextNode: arguments, keyword_loc;
    PM_NIL_NODE pm_nil_node_t NilNode:;
    PM_NO_KEYWORDS_PARAMETER_NODE pm_no_keywords_parameter_node_t NoKeywordsParameterNode: operator_loc, keyword_loc;
    PM_NUMBERED_PARAMETERS_NODE pm_numbered_parameters_node_t NumberedParametersNode: maximum;
    PM_NUMBERED_REFERENCE_READ_NODE pm_numbered_reference_read_node_t NumberedReferenceReadNode: Count(number);
    PM_OPTIONAL_KEYWORD_PARAMETER_NODE pm_optional_keyword_parameter_node_t OptionalKeywordParameterNode: name,
        name_loc, value;
    PM_OPTIONAL_PARAMETER_NODE pm_optional_parameter_node_t OptionalParameterNode: name, name_loc, operator_loc, value;
    PM_OR_NODE pm_or_node_t OrNode: left, right, operator_loc;
    PM_PARAMETERS_NODE pm_parameters_node_t ParametersNode: requireds, optionals, rest, posts, keywords, keyword_rest,
        block;
    PM_PARENTHESES_NODE pm_parentheses_node_t ParenthesesNode: body, opening_loc, closing_loc;
    PM_PINNED_EXPRESSION_NODE pm_pinned_expression_node_t PinnedExpressionNode: expression, operator_loc, lparen_loc,
        rparen_loc;
    PM_PINNED_VARIABLE_NODE pm_pinned_variable_node_t PinnedVariableNode: variable, operator_loc;
    PM_POST_EXECUTION_NODE pm_post_execution_node_t PostExecutionNode: statements, keyword_loc, opening_loc,
        closing_loc;
    PM_PRE_EXECUTION_NODE pm_pre_execution_node_t PreExecutionNode: statements, keyword_loc, opening_loc, closing_loc;
    PM_PROGRAM_NODE pm_program_node_t ProgramNode: locals, statements;
    PM_RANGE_NODE pm_range_node_t RangeNode: left, right, operator_loc;
    PM_RATIONAL_NODE pm_rational_node_t RationalNode: numerator, denominator;
    PM_REDO_NODE pm_redo_node_t RedoNode:;
    PM_REGULAR_EXPRESSION_NODE pm_regular_expression_node_t RegularExpressionNode: opening_loc, content_loc,
        closing_loc, unescaped;
    PM_REQUIRED_KEYWORD_PARAMETER_NODE pm_required_keyword_parameter_node_t RequiredKeywordParameterNode: name,
        name_loc;
    PM_REQUIRED_PARAMETER_NODE pm_required_parameter_node_t RequiredParameterNode: name;
    PM_RESCUE_MODIFIER_NODE pm_rescue_modifier_node_t RescueModifierNode: expression, keyword_loc, rescue_expression;
    PM_RESCUE_NODE pm_rescue_node_t RescueNode: keyword_loc, exceptions, Optional(operator_loc), reference,
        Optional(then_keyword_loc), statements, subsequent;
    PM_REST_PARAMETER_NODE pm_rest_parameter_node_t RestParameterNode: name, Optional(name_loc), operator_loc;
    PM_RETRY_NODE pm_retry_node_t RetryNode:;
    PM_RETURN_NODE pm_return_node_t ReturnNode: keyword_loc, arguments;
    PM_SELF_NODE pm_self_node_t SelfNode:;
    PM_SHAREABLE_CONSTANT_NODE pm_shareable_constant_node_t ShareableConstantNode: write;
    PM_SINGLETON_CLASS_NODE pm_singleton_class_node_t SingletonClassNode: locals, class_keyword_loc, operator_loc,
        expression, body, end_keyword_loc;
    PM_SOURCE_ENCODING_NODE pm_source_encoding_node_t SourceEncodingNode:;
    PM_SOURCE_FILE_NODE pm_source_file_node_t SourceFileNode: filepath;
    PM_SOURCE_LINE_NODE pm_source_line_node_t SourceLineNode:;
    PM_SPLAT_NODE pm_splat_node_t SplatNode: operator_loc, expression;
    PM_STATEMENTS_NODE pm_statements_node_t StatementsNode: body;
    PM_STRING_NODE pm_string_node_t StringNode: Optional(opening_loc), content_loc, Optional(closing_loc), unescaped;
    PM_SUPER_NODE pm_super_node_t SuperNode: keyword_loc, Optional(lparen_loc), arguments, Optional(rparen_loc), block;
    PM_SYMBOL_NODE pm_symbol_node_t SymbolNode: Optional(opening_loc), content_loc, Optional(closing_loc), unescaped;
    PM_TRUE_NODE pm_true_node_t TrueNode:;
    PM_UNDEF_NODE pm_undef_node_t UndefNode: names, keyword_loc;
    PM_UNLESS_NODE pm_unless_node_t UnlessNode: unless_keyword_loc, predicate, Optional(then_keyword_loc), statements,
        else_clause, Optional(end_keyword_loc);
    PM_UNTIL_NODE pm_until_node_t UntilNode: until_keyword_loc, Optional(do_keyword_loc), Optional(end_keyword_loc),
        predicate, statements;
    PM_WHEN_NODE pm_when_node_t WhenNode: when_keyword_loc, conditions, Optional(then_keyword_loc), statements;
    PM_WHILE_NODE pm_while_node_t WhileNode: while_keyword_loc, Optional(do_keyword_loc), Optional(end_keyword_loc),
        predicate, statements;
    PM_X_STRING_NODE pm_x_string_node_t XStringNode: opening_loc, content_loc, closing_loc, unescaped;
    PM_YIELD_NODE pm_yield_node_t YieldNode: keyword_loc, Optional(lparen_loc), arguments, Optional(rparen_loc);
}
