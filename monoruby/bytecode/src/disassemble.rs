//! Bytecode as text. Locals go by their names, and temporaries are `t0` onwards.

use crate::{
    Argument, ArgumentKind, BlockArgument, Call, CallStyle, Callee, Function, HandlerAction, KeywordRest, Literal,
    LiteralId, NameId, Op, Operand, Pc, Reg, StringEncoding, Test,
};

fn comma_separated(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// Anonymous parameters are named after their prefix, which is shown once.
fn marked(prefix: &str, name: String, suffix: &str) -> String {
    if name == prefix { name } else { format!("{prefix}{name}{suffix}") }
}

impl Function {
    /// The signature, instructions and handlers of this function, without its children.
    pub fn disassemble(&self) -> String {
        let mut lines = vec![self.describe_signature()];
        lines.extend((0..self.ops.len() as Pc).map(|pc| format!("{pc:4}  {}", self.describe_op(pc))));
        for handler in &self.handlers {
            lines.push(format!("  in {}...{}: {}", handler.start, handler.end, self.describe_action(handler.action)));
        }
        lines.join("\n") + "\n"
    }

    /// The instruction at `pc`, on one line.
    pub fn describe_op(&self, pc: Pc) -> String {
        let reg = |reg: &Reg| self.describe_reg(*reg);
        let operand = |operand: &Operand| self.describe_operand(*operand);
        let name = |name: &NameId| self.describe_name(*name);
        match &self.ops[pc as usize] {
            Op::Move { dst, src } => format!("{} = {}", reg(dst), operand(src)),
            Op::NewString { dst, literal } => format!("{} = new_string {}", reg(dst), self.describe_literal(*literal)),
            Op::NewArray { dst, items } => format!("{} = [{}]", reg(dst), comma_separated(items.iter().map(operand))),
            Op::NewLambda { dst, body } => format!("{} = lambda #{}", reg(dst), body.0),
            Op::ExpandArray(expansion) => {
                let rest = expansion.rest.iter().map(|rest| format!("*{}", reg(rest)));
                let targets = expansion.before.iter().map(reg).chain(rest).chain(expansion.after.iter().map(reg));
                format!("{} = expand {}", comma_separated(targets), operand(&expansion.src))
            }
            Op::GetOuter { dst, depth, local } => format!("{} = outer {depth}:{}", reg(dst), local.0),
            Op::SetOuter { depth, local, src } => format!("outer {depth}:{} = {}", local.0, operand(src)),
            Op::GetIvar { dst, name: id } => format!("{} = ivar {}", reg(dst), name(id)),
            Op::SetIvar { name: id, src } => format!("ivar {} = {}", name(id), operand(src)),
            Op::GetGlobal { dst, name: id } => format!("{} = global {}", reg(dst), name(id)),
            Op::SetGlobal { name: id, src } => format!("global {} = {}", name(id), operand(src)),
            Op::GetConstant { dst, name: id } => format!("{} = constant {}", reg(dst), name(id)),
            Op::GetScopedConstant { dst, scope, name: id } => {
                format!("{} = constant {}::{}", reg(dst), scope.as_ref().map(operand).unwrap_or_default(), name(id))
            }
            Op::GetBlock { dst } => format!("{} = get_block", reg(dst)),
            Op::HasBlock { dst } => format!("{} = has_block", reg(dst)),
            Op::Call(call) => self.describe_call(call),
            Op::Jump { target } => format!("jump {target}"),
            Op::Branch { test, src, target } => {
                let test = match test {
                    Test::Truthy => "truthy",
                    Test::Falsy => "falsy",
                    Test::Nil => "nil",
                    Test::NotNil => "not_nil",
                    Test::Given => "given",
                };
                format!("jump {target} if {test} {}", reg(src))
            }
            Op::Switch(switch) => {
                let arms = switch.arms.iter().map(|(key, pc)| format!("{} => {pc}", self.describe_literal(*key)));
                format!("switch {} {{{}}} else {}", reg(&switch.src), comma_separated(arms), switch.otherwise)
            }
            Op::Loop => "loop".to_owned(),
            Op::Once { dst, end } => format!("{} = once until {end}", reg(dst)),
            Op::EndOnce { once, src } => format!("end_once {once} with {}", reg(src)),
            Op::Return { src } => format!("return {}", operand(src)),
            Op::ReturnFromMethod { src } => format!("return_from_method {}", operand(src)),
            Op::Break { src } => format!("break {}", operand(src)),
            Op::Rethrow { src } => format!("rethrow {}", reg(src)),
        }
    }

    fn describe_signature(&self) -> String {
        let parameters = &self.parameters;
        let repeat = |count: u16, marks| std::iter::repeat_n(marks, usize::from(count));
        let marks = repeat(parameters.required, ("", ""))
            .chain(repeat(parameters.optional, ("", " = ?")))
            .chain(repeat(parameters.rest.into(), ("*", "")))
            .chain(repeat(parameters.post, ("", "")))
            .chain(parameters.keywords.iter().map(|keyword| ("", if keyword.required { ":" } else { ": ?" })))
            .chain(repeat((parameters.keyword_rest == KeywordRest::Present).into(), ("**", "")));
        let mut list: Vec<String> = marks
            .zip(&self.locals)
            .map(|((prefix, suffix), name)| marked(prefix, self.describe_name(*name), suffix))
            .collect();
        list.extend(parameters.trailing_comma.then(String::new));
        list.extend((parameters.keyword_rest == KeywordRest::Refused).then(|| "**nil".to_owned()));
        list.extend(parameters.block.map(|block| marked("&", self.describe_reg(block), "")));
        format!("{:?} {}({})", self.kind, self.name, comma_separated(list))
    }

    fn describe_action(&self, action: HandlerAction) -> String {
        let catch = |kind: &str, target: Pc, caught: Reg, saved: Reg| {
            format!("{kind} at {target} into {}, saving $! in {}", self.describe_reg(caught), self.describe_reg(saved))
        };
        match action {
            HandlerAction::Rescue { target, caught, saved_error } => catch("rescue", target, caught, saved_error),
            HandlerAction::Ensure { target, caught, saved_error } => catch("ensure", target, caught, saved_error),
            HandlerAction::RestoreError { saved_error } => {
                format!("restore $! from {}", self.describe_reg(saved_error))
            }
        }
    }

    fn describe_call(&self, call: &Call) -> String {
        let (callee, note) = match call.callee {
            Callee::Method { receiver, name, style } => {
                let note = match style {
                    CallStyle::Explicit => "",
                    CallStyle::Private => " private",
                    CallStyle::Variable => " variable",
                };
                (format!("{}.{}", self.describe_operand(receiver), self.describe_name(name)), note)
            }
            Callee::Super { implicit } => ("super".to_owned(), if implicit { " implicit" } else { "" }),
            Callee::Yield => ("yield".to_owned(), ""),
            Callee::Primitive(name) => (self.describe_name(name), ""),
        };
        let block = match call.block {
            BlockArgument::None => None,
            BlockArgument::Literal(body) => Some(format!("&#{}", body.0)),
            BlockArgument::Value(value) => Some(format!("&{}", self.describe_operand(value))),
            BlockArgument::Symbol(name) => Some(format!("&:{}", self.describe_name(name))),
            BlockArgument::Inherited => Some("&".to_owned()),
        };
        let arguments = comma_separated(call.args.iter().map(|it| self.describe_argument(*it)).chain(block));
        format!("{} = {callee}({arguments}){note}", self.describe_reg(call.dst))
    }

    fn describe_argument(&self, argument: Argument) -> String {
        let value = self.describe_operand(argument.value);
        match argument.kind {
            ArgumentKind::Positional => value,
            ArgumentKind::Splat => marked("*", value, ""),
            ArgumentKind::Keyword(name) => format!("{}: {value}", self.describe_name(name)),
            ArgumentKind::KeywordSplat => marked("**", value, ""),
        }
    }

    fn describe_operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Reg(reg) => self.describe_reg(reg),
            Operand::Literal(literal) => self.describe_literal(literal),
        }
    }

    fn describe_reg(&self, reg: Reg) -> String {
        match reg.index().checked_sub(1) {
            None => "self".to_owned(),
            Some(local) if local < self.locals.len() => self.describe_name(self.locals[local]),
            Some(beyond) => format!("t{}", beyond - self.locals.len()),
        }
    }

    fn describe_name(&self, name: NameId) -> String {
        String::from_utf8_lossy(self.name_of(name)).into_owned()
    }

    fn describe_literal(&self, literal: LiteralId) -> String {
        match &self.literals[literal.0 as usize] {
            Literal::Nil => "nil".to_owned(),
            Literal::True => "true".to_owned(),
            Literal::False => "false".to_owned(),
            Literal::Integer(value) => value.to_string(),
            Literal::BigInteger { negative, digits } => {
                let digits: String = digits.iter().rev().map(|digit| format!("{digit:08x}")).collect();
                format!("{}0x{}", if *negative { "-" } else { "" }, digits.trim_start_matches('0'))
            }
            Literal::Float(value) => format!("{value:?}"),
            Literal::Symbol(name) => format!(":{}", self.describe_name(*name)),
            Literal::String(bytes, encoding) | Literal::ChilledString(bytes, encoding) => {
                let suffix = match encoding {
                    StringEncoding::Source => "",
                    StringEncoding::Utf8 => "u",
                    StringEncoding::Binary => "b",
                    StringEncoding::UsAscii => "a",
                };
                format!("\"{}\"{suffix}", bytes.escape_ascii())
            }
        }
    }
}
