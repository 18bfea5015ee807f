//! Describing a parameter list.

use monoruby_vm::bytecode::{FunctionKind, KeywordRest};
use monoruby_vm::{Array, Code, Method, MethodBody, Result, Symbol, Vm, sym};

use crate::kernel::array_of;

/// The kind, as `parameters` names it, and the name.
pub(crate) type Parameter = (&'static str, Option<Symbol>);

/// The arity of a method or lambda if `strict`, and otherwise of a proc.
pub(super) fn code_arity(code: &Code, strict: bool) -> i64 {
    let function = code.function();
    if function.kind == FunctionKind::SymbolProc {
        return -2;
    }
    let it = &function.parameters;
    let needs_keywords = it.keywords.iter().any(|keyword| keyword.required);
    let required = i64::from(it.required + it.post);
    let varies = it.rest || (strict && (it.optional > 0 || (it.takes_keywords() && !needs_keywords)));
    let least = required + i64::from(needs_keywords);
    if varies { -least - 1 } else { least }
}

pub(in crate::kernel) fn method_arity(method: &Method) -> i64 {
    match (method.body, method.code()) {
        // Like a builtin in Rust, one in Ruby says only whether its count is fixed.
        (_, Some(code)) if code.source.builtin => code_arity(code, true).max(-1),
        (_, Some(code)) => code_arity(code, true),
        (MethodBody::Native(builtin), _) => builtin.arity.into(),
        (MethodBody::Writer(_), _) => 1,
        _ => 0,
    }
}

pub(crate) fn code_parameters(code: &Code, strict: bool) -> Vec<Parameter> {
    let function = code.function();
    if function.kind == FunctionKind::SymbolProc {
        return unnamed_parameters(-2);
    }
    let it = &function.parameters;
    let required = if strict { "req" } else { "opt" };
    let counts = [(required, it.required), ("opt", it.optional), ("rest", it.rest.into()), (required, it.post)];
    let positional = counts.into_iter().flat_map(|(kind, count)| std::iter::repeat_n(kind, count.into()));
    let keywords = it.keywords.iter().map(|keyword| if keyword.required { "keyreq" } else { "key" });
    let kinds = positional.chain(keywords).chain((it.keyword_rest == KeywordRest::Present).then_some("keyrest"));
    let name_at = |at: usize| {
        // The compiler writes a repeated `_name` as `%_name`, and other names of its own with `%` too.
        let name = function.name_of(function.locals[at]);
        let name = name.strip_prefix(b"%").map_or(Some(name), |rest| rest.starts_with(b"_").then_some(rest))?;
        Some(Symbol::from_bytes(name, code.encoding()))
    };
    let mut parameters: Vec<_> = kinds.enumerate().map(|(at, kind)| (kind, name_at(at))).collect();
    let keywords_at = it.positional_count() + usize::from(it.rest);
    parameters[keywords_at..][..it.keywords.len()].sort_by_key(|keyword| keyword.0 == "key");
    parameters.extend((it.keyword_rest == KeywordRest::Refused).then_some(("nokey", None)));
    parameters.extend(code.ruby2_keywords.get().then_some(("keyrest", Some(sym!("**")))));
    parameters.extend(it.block.map(|reg| ("block", name_at(reg.index() - 1))));
    parameters
}

pub(super) fn unnamed_parameters(arity: i64) -> Vec<Parameter> {
    let required = if arity < 0 { -arity - 1 } else { arity };
    (0..required).map(|_| ("req", None)).chain((arity < 0).then_some(("rest", None))).collect()
}

pub(crate) fn method_parameters(method: &Method) -> Vec<Parameter> {
    match method.code().filter(|code| !code.source.builtin) {
        Some(code) => code_parameters(code, true),
        None => unnamed_parameters(method_arity(method)),
    }
}

pub(crate) fn parameters_array(vm: &mut Vm, parameters: Vec<Parameter>) -> Result<Array> {
    let array = Array::new(vm);
    for (kind, name) in parameters {
        let parameter = array_of(vm, [Symbol::new(kind)].into_iter().chain(name))?;
        array.push(vm, parameter.value())?;
    }
    Ok(array)
}

/// The list as `Method#inspect` shows it.
pub(super) fn describe_parameters(parameters: &[Parameter]) -> String {
    let describe = |&(kind, name): &Parameter| {
        let name = name.map(|name| name.to_string());
        let bare = name.as_deref().unwrap_or_default().trim_start_matches(['*', '&']);
        match kind {
            "req" => name.unwrap_or_else(|| "_".into()),
            "opt" => format!("{bare}=..."),
            "keyreq" => format!("{bare}:"),
            "key" => format!("{bare}: ..."),
            "rest" => format!("*{bare}"),
            "keyrest" => format!("**{bare}"),
            "nokey" => "**nil".into(),
            _ => format!("&{bare}"),
        }
    };
    let text = parameters.iter().map(describe).collect::<Vec<_>>().join(", ");
    text.strip_suffix("*, **, &").map_or_else(|| text.clone(), |before| format!("{before}..."))
}

/// Has a trailing splat pass keywords on. False if the code has none, or takes keywords itself.
pub(in crate::kernel) fn accept_ruby2_keywords(code: &Code) -> bool {
    let it = &code.function().parameters;
    let suitable = it.rest && it.post == 0 && it.keywords.is_empty() && it.keyword_rest == KeywordRest::Absent;
    code.ruby2_keywords.set(suitable);
    suitable
}
