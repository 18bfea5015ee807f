//! Objects, modules, exceptions, procs and control flow.

mod binding;
mod callable;
mod control;
mod copy;
mod eval;
mod exception;
mod fiber;
mod globals;
mod instance_variables;
mod memory;
mod module;
mod names;
mod object;
mod primitives;
mod truth;
mod warning;

pub(crate) use binding::{binding_at, define_toplevel_binding, toplevel_locals};
pub(crate) use callable::{code_parameters, method_parameters, parameters_array};
pub use exception::limit_backtraces;
pub(crate) use exception::{exception_to_raise, select_frames};
pub(crate) use memory::run_all_finalizers;
pub use memory::type_name;
use monoruby_vm::{Array, Class, NativeData, Result, Symbol, Value, Visibility, Vm};

/// Kept apart from their constants, which a program may change.
#[derive(Clone, Copy)]
struct Classes {
    binding: Class,
    location: Class,
    refinement: Class,
}

#[derive(Default)]
struct State(Option<Classes>);

impl NativeData for State {}

fn classes(vm: &mut Vm) -> Classes {
    vm.state::<State>().0.expect("they are defined before any method runs")
}

pub(crate) fn define(vm: &mut Vm) {
    let it = vm.classes;
    for class in [it.nil, it.true_class, it.false_class, it.method, it.unbound_method] {
        vm.forbid_instances(class);
    }
    vm.define_class("Thread", it.object);
    let [binding, _, location] = ["Binding", "Thread::Backtrace", "Thread::Backtrace::Location"].map(|path| {
        let class = vm.define_class(path, it.object);
        vm.forbid_instances(class);
        class
    });
    let refinement = vm.define_class("Refinement", it.module);
    vm.state::<State>().0 = Some(Classes { binding, location, refinement });
    let kernel_singleton = vm.metaclass(it.kernel);
    vm.define_unimplemented(it.kernel, "syscall", Visibility::Private);
    vm.define_unimplemented(kernel_singleton, "syscall", Visibility::Public);
    exception::define(vm);
    fiber::define(vm);
    globals::define(vm);
    memory::define(vm);
    warning::define(vm);
}

/// An Array of values that no collection can free meanwhile, such as symbols and classes.
fn array_of(vm: &mut Vm, items: impl IntoIterator<Item = impl Into<Value>>) -> Result<Array> {
    Array::from_slice(vm, &items.into_iter().map(Into::into).collect::<Vec<_>>())
}

/// A hidden field, or nil.
pub(crate) fn field(vm: &mut Vm, holder: impl Into<Value>, name: Symbol) -> Value {
    vm.ivar(holder.into(), name).unwrap_or_default()
}

/// An option that must be exactly true, false or nil.
fn strict_flag(vm: &mut Vm, name: &str, value: Option<Value>) -> Result<Option<bool>> {
    match value.unwrap_or_default() {
        Value::NIL => Ok(None),
        flag @ (Value::TRUE | Value::FALSE) => Ok(Some(flag.is_truthy())),
        other => {
            let shown = vm.inspect(other)?;
            Err(vm.argument_error(format!("expected true or false as {name}: {shown}")))
        }
    }
}
