//! `catch` and `throw`, and what a function can ask about its own call.

use monoruby_vm::bytecode::FunctionKind;
use monoruby_vm::{
    Array, Block, Code, Env, Frame, LiveFrame, RString, Result, Symbol, Unwind, Value, Vm, ruby_method, sym,
};

use super::field;

fn calling_frame(vm: &Vm) -> Option<(&'static Code, LiveFrame)> {
    vm.find_frame(|live| match live.frame {
        Frame::Ruby { code, .. } if code.function().kind != FunctionKind::SymbolProc => Some((code, live)),
        _ => None,
    })
}

/// The Ruby code that called the running builtin, even if that is in `startup/`.
pub(super) fn calling_code(vm: &Vm) -> Option<&'static Code> {
    calling_frame(vm).map(|frame| frame.0)
}

/// The environment of [`calling_code`].
pub(super) fn calling_env(vm: &mut Vm) -> Option<Env> {
    calling_frame(vm).map(|frame| vm.env_of(frame.1))
}

#[ruby_method("Kernel", "block_given?", module_function, intrinsic = BlockGiven)]
fn is_block_given(vm: &mut Vm, _this: Value) -> bool {
    let env = calling_frame(vm).map(|(_, frame)| frame.env.unwrap_or_else(|| vm.env_of(frame)));
    env.and_then(Env::block).is_some()
}

#[ruby_method("Kernel", "iterator?", module_function)]
fn is_iterator(vm: &mut Vm, this: Value) -> Result<bool> {
    vm.warn_of_deprecation("iterator? is deprecated; use block_given? instead").map(|()| is_block_given(vm, this))
}

#[ruby_method("Kernel", "__method__", module_function)]
fn method_name(vm: &Vm, _this: Value) -> Option<Symbol> {
    Some(calling_code(vm)?.identity?.name)
}

#[ruby_method("Kernel", "__callee__", module_function)]
fn called_name(vm: &Vm, this: Value) -> Option<Symbol> {
    calling_code(vm)?.outwards().find_map(|code| code.alias.get()).or_else(|| method_name(vm, this))
}

/// The tags that this fiber's `catch` calls are waiting for.
fn active_tags(vm: &mut Vm) -> Array {
    let fiber = vm.current_fiber().value();
    field(vm, fiber, sym!("%catch_tags")).as_array().unwrap_or_else(|| {
        let tags = Array::new(vm);
        vm.set_field(fiber, sym!("%catch_tags"), tags.value());
        tags
    })
}

#[ruby_method("Kernel", "catch", module_function)]
fn catch(vm: &mut Vm, _this: Value, tag: Option<Value>, block: Option<Block>) -> Result<Value> {
    let block = block.ok_or_else(|| vm.no_block_error())?;
    let wanted = tag.unwrap_or_else(|| vm.new_object(vm.classes.object));
    let (tags, error_info) = (active_tags(vm), vm.error_info);
    tags.push(vm, wanted)?;
    let result = vm.call_block(block, &[wanted]);
    tags.pop();
    result.or_else(|raised| match vm.catch(raised) {
        Unwind::Throw { tag, value } if tag == wanted => {
            vm.error_info = error_info;
            Ok(value)
        }
        other => Err(vm.unwind(other)),
    })
}

#[ruby_method("Kernel", "throw", module_function)]
fn throw(vm: &mut Vm, _this: Value, tag: Value, value: Option<Value>) -> Result<()> {
    let value = value.unwrap_or_default();
    if active_tags(vm).as_slice(vm).iter().rev().any(|&active| active == tag) {
        return Err(vm.unwind(Unwind::Throw { tag, value }));
    }
    let message = format!("uncaught throw {}", vm.inspect(tag)?);
    Err(vm.error_with(vm.classes.uncaught_throw_error, message, &[(sym!("%tag"), tag), (sym!("%value"), value)]))
}

/// `[path, line]`, as `source_location` gives.
pub(super) fn source_location(vm: &mut Vm, path: &str, line: i32) -> Array {
    let path = RString::new(vm, path);
    Array::of(vm, [path.value(), Value::fixnum(line.into())])
}
