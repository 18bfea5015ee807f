//! `refine` and `using`.

use monoruby_vm::bytecode::{Function, FunctionKind, Position};
use monoruby_vm::{
    Args, Array, Block, Class, Code, LexicalScope, Method, MethodBody, MethodIdentity, NativeData, Proc, Result, Span,
    Value, Vm, primitive, ruby_method, sym,
};

use super::mixins::require_module;
use crate::kernel::eval::run_in_module;
use crate::kernel::{array_of, classes, field};

/// Each run of a `refine` block, oldest first.
#[derive(Default)]
struct Bodies(Vec<Body>);

#[derive(Clone, Copy)]
struct Body {
    holder: Class,
    refinement: Class,
    /// All of the holder's refinements are active in it, even later ones.
    scope: &'static LexicalScope,
}

impl NativeData for Bodies {}

fn bodies_in(vm: &mut Vm, holder: Class) -> Vec<Body> {
    vm.state::<Bodies>().0.iter().filter(|body| body.holder == holder).copied().collect()
}

fn refinements_in(vm: &mut Vm, holder: Class) -> Vec<Class> {
    let mut seen = std::collections::HashSet::new();
    bodies_in(vm, holder).into_iter().map(|body| body.refinement).filter(|&it| seen.insert(it)).collect()
}

fn new_refinement(vm: &mut Vm, holder: Class, target: Class) -> Class {
    let class = classes(vm).refinement;
    let refinement = vm.new_module(class);
    refinement.data().refined.set(Some(target));
    vm.set_field(refinement.value(), sym!("%holder"), holder.value());
    for body in bodies_in(vm, holder) {
        vm.activate_refinement(body.scope, refinement, Span::EVERYWHERE);
    }
    refinement
}

#[ruby_method("Module", "refine", private)]
fn refine(vm: &mut Vm, this: Class, target: Value, block: Option<Block>) -> Result<Class> {
    let block = block.ok_or_else(|| vm.argument_error("no block given"))?.to_proc();
    let target = target.as_class().ok_or_else(|| vm.wrong_type_error(target, "Class or Module"))?;
    let existing = refinements_in(vm, this).into_iter().find(|it| it.data().refined.get() == Some(target));
    let refinement = existing.unwrap_or_else(|| new_refinement(vm, this, target));

    let scope = block.code().scope.branch_at(block.code().function().position);
    vm.state::<Bodies>().0.push(Body { holder: this, refinement, scope });
    for refinement in refinements_in(vm, this) {
        vm.activate_refinement(scope, refinement, Span::EVERYWHERE);
    }
    let code = vm.rebind_code(block.code(), |context| context.scope = scope);
    code.link(vm);
    let body = Proc::new(vm, code, block.env(), block.receiver(), block.is_lambda());
    run_in_module(vm, refinement, body.into(), &Args::new(&[])).map(|_| refinement)
}

fn last_position(function: &Function) -> Position {
    let nested = function.children.iter().map(|child| last_position(child.get()));
    function.positions.iter().copied().chain(nested).max().unwrap_or(function.position)
}

fn activate(vm: &mut Vm, code: &Code, start: Position, module: Value) -> Result<()> {
    let module = require_module(vm, module)?;
    if module.data().refined.get().is_some() {
        return Err(vm.argument_error("refinement module is not allowed"));
    }
    // The block of `Module.new` shares its scope with the code after it.
    let is_block = code.function().kind == FunctionKind::Block;
    let span = Span { start, end: if is_block { last_position(code.function()) } else { Span::EVERYWHERE.end } };
    for holder in module.ancestors().into_iter().rev() {
        for refinement in refinements_in(vm, holder) {
            vm.activate_refinement(code.scope, refinement, span);
        }
    }
    Ok(())
}

#[ruby_method("Module", "using", private)]
fn using(vm: &mut Vm, this: Value, module: Value) -> Result<Value> {
    let receiver = vm.caller_env().map(|env| env.receiver());
    match vm.caller_position() {
        Some((code, _)) if code.function().kind == FunctionKind::Method => {
            Err(vm.runtime_error("Module#using is not permitted in methods"))
        }
        Some((code, position)) if receiver == Some(this) => activate(vm, code, position, module).map(|()| this),
        _ => Err(vm.runtime_error("Module#using is not called on self")),
    }
}

#[primitive]
fn main_using(vm: &mut Vm, module: Value) -> Result<()> {
    let is_top_level = |code: &'static Code| {
        code.outwards().all(|code| matches!(code.function().kind, FunctionKind::Script | FunctionKind::Eval))
    };
    match vm.caller_position() {
        Some((code, position)) if is_top_level(code) => activate(vm, code, position, module),
        _ => Err(vm.runtime_error("main.using is permitted only at toplevel")),
    }
}

#[ruby_method("Module", "refinements")]
fn refinements(vm: &mut Vm, this: Class) -> Result<Array> {
    let refinements = refinements_in(vm, this);
    array_of(vm, refinements)
}

/// Newest first.
fn active_refinements(vm: &Vm) -> impl Iterator<Item = Class> + use<> {
    vm.caller_position().into_iter().flat_map(|(code, position)| code.scope.refinements_at(position)).rev()
}

#[ruby_method("Module", "used_refinements", singleton)]
fn used_refinements(vm: &mut Vm, _this: Value) -> Result<Array> {
    array_of(vm, active_refinements(vm))
}

#[ruby_method("Module", "used_modules", singleton)]
fn used_modules(vm: &mut Vm, _this: Value) -> Result<Array> {
    let mut holders: Vec<_> = active_refinements(vm).map(|it| field(vm, it, sym!("%holder"))).collect();
    holders.dedup();
    array_of(vm, holders)
}

#[ruby_method("Refinement", "target")]
fn target(_vm: &Vm, this: Class) -> Option<Class> {
    this.data().refined.get()
}

#[ruby_method("Refinement", "import_methods", private)]
fn import_methods(vm: &mut Vm, this: Class, modules: &[Value]) -> Result<Class> {
    let modules = modules.iter().map(|&module| require_module(vm, module)).collect::<Result<Vec<_>>>()?;
    let holder = field(vm, this, sym!("%holder")).as_class().unwrap_or(this);
    for module in modules {
        if module.ancestors().len() > 1 {
            let name = vm.describe_class(module);
            vm.warn(format!("{name} has ancestors, but Refinement#import_methods doesn't import their methods"))?;
        }
        for method in module.method_names().into_iter().filter_map(|name| module.own_method(name)) {
            let (MethodBody::Bytecode(code), false) = (method.body, method.is_builtin()) else {
                let name = format!("{}#{}", vm.describe_class(module), method.name);
                return Err(
                    vm.argument_error(format!("Can't import method which is not defined with Ruby code: {name}"))
                );
            };
            let scope = code.scope.branch_at(code.function().position);
            vm.state::<Bodies>().0.push(Body { holder, refinement: this, scope });
            for refinement in refinements_in(vm, holder) {
                vm.activate_refinement(scope, refinement, Span::EVERYWHERE);
            }
            let identity = Some(MethodIdentity { owner: this, name: method.original_name, occurrence: 0 });
            let code = vm.rebind_code(code, |context| (context.scope, context.identity) = (scope, identity));
            vm.add_method(Method { owner: this, body: MethodBody::Bytecode(code), ..*method })?;
        }
    }
    Ok(this)
}
