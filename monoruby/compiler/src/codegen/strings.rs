//! Strings, symbols, backticks and regexps, with or without interpolation.

use monoruby_bytecode::{CallStyle, Helper, Literal, NameId, Op, Operand, StringEncoding};
use ruby_prism::{MatchWriteNode, Node};
use ruby_prism_sys::pm_regular_expression_flags as RegexpFlag;

use super::operands::SELF;
use super::{CHUNK, Compiler, Dest};
use crate::FixedRegexp;

/// A stretch of a literal with no interpolation in it.
pub(super) struct Text {
    bytes: Vec<u8>,
    encoding: StringEncoding,
}

impl Text {
    pub fn literal(&self) -> Literal {
        Literal::String(self.bytes.as_slice().into(), self.encoding)
    }

    fn chilled_literal(&self) -> Literal {
        Literal::ChilledString(self.bytes.as_slice().into(), self.encoding)
    }
}

enum Part<'a> {
    Text(Text),
    Code(Node<'a>),
}

const EMPTY: Text = Text { bytes: Vec::new(), encoding: StringEncoding::Source };

impl<'a> Compiler<'a> {
    /// The contents of a literal that has no interpolation.
    pub(super) fn text_of(&self, node: &Node<'a>) -> Option<Text> {
        let (bytes, utf8, binary) = match_node!(node {
            it @ as_string_node | as_x_string_node | as_symbol_node | as_regular_expression_node
                | as_match_last_line_node => {
                (it.unescaped().to_vec(), it.is_forced_utf8_encoding(), it.is_forced_binary_encoding())
            },
            _ @ as_source_file_node => (self.options.path.into(), true, false),
        } else {
            return None;
        });
        let encoding = match (utf8 && !self.utf8_source, binary) {
            (true, _) => StringEncoding::Utf8,
            (_, true) => StringEncoding::Binary,
            _ => StringEncoding::Source,
        };
        Some(Text { bytes, encoding })
    }

    /// The name of a symbol literal, unless an escape gave it an encoding other than the source's.
    pub(super) fn symbol_name(&mut self, node: &Node<'a>) -> Option<NameId> {
        let symbol = node.as_symbol_node()?;
        let recoded = symbol.is_forced_binary_encoding() || (symbol.is_forced_utf8_encoding() && !self.utf8_source);
        (!recoded || symbol.unescaped().is_ascii()).then(|| self.code.name(symbol.unescaped()))
    }

    /// The parts of any string-like literal, with adjacent text joined. The first is always text.
    fn parts_of(&self, node: &Node<'a>) -> Vec<Part<'a>> {
        fn children<'a>(node: &Node<'a>) -> Option<Vec<Node<'a>>> {
            match_node!(node {
                it @ as_interpolated_string_node | as_interpolated_symbol_node | as_interpolated_x_string_node
                    | as_interpolated_regular_expression_node | as_interpolated_match_last_line_node => {
                    Some(it.parts().iter().collect())
                },
            } else {
                None
            })
        }
        let Some(mut pending) = children(node) else { return vec![Part::Text(self.text_of(node).unwrap_or(EMPTY))] };
        pending.reverse();
        let mut parts = vec![Part::Text(EMPTY)];
        while let Some(node) = pending.pop() {
            match (self.text_of(&node), parts.last_mut()) {
                (Some(text), Some(Part::Text(last))) if last.bytes.is_empty() => *last = text,
                (Some(text), Some(Part::Text(last))) if last.encoding == text.encoding => last.bytes.extend(text.bytes),
                (Some(text), _) => parts.push(Part::Text(text)),
                (None, _) => match children(&node) {
                    Some(nested) => pending.extend(nested.into_iter().rev()),
                    None => parts.push(Part::Code(node)),
                },
            }
        }
        parts
    }

    /// A string-like literal as a String, which is frozen if it has no interpolation.
    pub(super) fn string_operand(&mut self, node: &Node<'a>) -> Operand {
        match self.parts_of(node).as_slice() {
            [Part::Text(text)] => self.code.literal(text.literal()),
            parts => Operand::Reg(self.compute(|this, dest| this.interpolate(parts, dest))),
        }
    }

    pub(super) fn string(&mut self, node: &Node<'a>, dest: Dest) {
        match self.parts_of(node).as_slice() {
            [Part::Text(_)] if dest == Dest::Discard => {}
            [Part::Text(text)] => match (self.frozen_string_literals, self.options.literals.debug) {
                (Some(true), false) => {
                    let frozen = self.code.literal(text.literal());
                    self.deliver(frozen, dest);
                }
                (Some(true), true) => self.once(dest, |this, dest| {
                    let string = Operand::Reg(this.compute(|this, dest| this.traceable_string(text.literal(), dest)));
                    this.helper(Helper::FreezeString, &[string], dest);
                }),
                (Some(false), _) => self.new_string(text.literal(), dest),
                (None, false) => self.new_string(text.chilled_literal(), dest),
                (None, true) => self.traceable_string(text.chilled_literal(), dest),
            },
            parts => self.interpolate(parts, dest),
        }
    }

    fn new_string(&mut self, model: Literal, dest: Dest) {
        let literal = self.code.literal_id(model);
        self.produce(dest, |dst| Op::NewString { dst, literal });
    }

    /// A new String that knows where it was written.
    fn traceable_string(&mut self, model: Literal, dest: Dest) {
        let string = Operand::Reg(self.compute(|this, dest| this.new_string(model, dest)));
        let place = format!("{}:{}", self.options.path, self.position_of(self.code.offset).line);
        let place = self.code.literal(Literal::String(place.as_bytes().into(), StringEncoding::Utf8));
        self.helper(Helper::NoteCreation, &[string, place], dest);
    }

    fn interpolate(&mut self, parts: &[Part<'a>], dest: Dest) {
        let mark = self.code.mark();
        let mut operands = Vec::with_capacity(parts.len());
        for part in parts {
            if self.code.taken_since(mark) >= CHUNK {
                self.code.release(mark);
                let so_far = self.helper_value(Helper::Interpolate, &operands);
                operands = vec![self.code.literal(EMPTY.literal()), so_far];
            }
            operands.push(match part {
                Part::Text(text) => self.code.literal(text.literal()),
                Part::Code(node) => Operand::Reg(self.compute(|this, dest| this.stringify(node, dest))),
            });
        }
        self.helper(Helper::Interpolate, &operands, dest);
    }

    fn stringify(&mut self, node: &Node<'a>, dest: Dest) {
        self.at(node.location().start(), |this| {
            let statements = node.as_embedded_statements_node().and_then(|it| it.statements()).map(|it| it.body());
            let only_statement = statements.filter(|body| body.len() == 1).and_then(|body| body.first());
            let value = this.operand(only_statement.as_ref().unwrap_or(node));
            this.helper(Helper::Stringify, &[value], dest);
        });
    }

    pub(super) fn built_symbol(&mut self, node: &Node<'a>, dest: Dest) {
        let name = self.string_operand(node);
        self.helper(Helper::Intern, &[name], dest);
    }

    pub(super) fn backticks(&mut self, node: &Node<'a>, dest: Dest) {
        let command = self.string_operand(node);
        self.send(SELF, b"`", CallStyle::Private, &[command], dest);
    }

    pub(super) fn regexp(&mut self, node: &Node<'a>, flags: u16, dest: Dest) {
        // The bits of `Regexp#options`.
        const FIXED_ENCODING: i64 = 16;
        const OPTIONS: [(RegexpFlag, i64); 4] = [
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_IGNORE_CASE, 1),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_EXTENDED, 2),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_MULTI_LINE, 4),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_ASCII_8BIT, 32),
        ];
        const ENCODINGS: [(RegexpFlag, &str); 3] = [
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_EUC_JP, "EUC-JP"),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_WINDOWS_31J, "Windows-31J"),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_UTF_8, "UTF-8"),
        ];
        let has = |flag: RegexpFlag| flags & flag as u16 != 0;
        let encoding = ENCODINGS.into_iter().find(|(flag, _)| has(*flag)).map(|(_, name)| name);
        let options: i64 = OPTIONS.into_iter().filter(|(flag, _)| has(*flag)).map(|(_, bit)| bit).sum();
        let options = options | encoding.map_or(0, |_| FIXED_ENCODING);
        let build = |this: &mut Self, dest| {
            let options = this.code.integer(options);
            let mut arguments = vec![this.string_operand(node), options];
            arguments.extend(encoding.map(|name| this.code.symbol(name.as_bytes())));
            this.helper(Helper::BuildRegexp, &arguments, dest);
        };
        let mut parts = self.parts_of(node);
        let is_fixed = parts.iter().all(|part| matches!(part, Part::Text(_)));
        if let (Some(Part::Text(text)), []) = (parts.pop(), parts.as_slice()) {
            let (line, source, source_encoding) = (self.position_of(self.code.offset).line, text.bytes, text.encoding);
            self.findings.regexps.push(FixedRegexp { line, source, source_encoding, options, encoding });
        }
        if is_fixed || has(RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_ONCE) {
            self.once(dest, build);
        } else {
            build(self, dest);
        }
    }

    /// A regexp literal as a condition matches `$_`.
    pub(super) fn match_last_line(&mut self, node: &Node<'a>, flags: u16, dest: Dest) {
        let regexp = Operand::Reg(self.compute(|this, dest| this.regexp(node, flags, dest)));
        let line = self.global_value(b"$_");
        self.send(regexp, b"=~", CallStyle::Explicit, &[line], dest);
    }

    /// `/(?<name>.)/ =~ text` assigns a local for each group.
    pub(super) fn named_captures(&mut self, node: &MatchWriteNode<'a>, dest: Dest) {
        self.deliver_afterwards(dest, |this, dest| {
            this.expression(&node.call().as_node(), dest);
            for target in node.targets().iter().filter_map(|target| target.as_local_variable_target_node()) {
                let name = this.code.symbol(target.name().as_slice());
                this.assign_result(&target.as_node(), |this, dest| this.helper(Helper::MatchGroup, &[name], dest));
            }
        });
    }

    /// `$1` and so on. Prism gives 0 for a number too large to be a group.
    pub(super) fn numbered_reference(&mut self, number: u32, dest: Dest) {
        if number == 0 {
            return self.deliver_nil(dest);
        }
        let number = self.code.integer(number.into());
        self.helper(Helper::MatchGroup, &[number], dest);
    }
}
