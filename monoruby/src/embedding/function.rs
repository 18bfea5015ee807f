//! Rust closures as the bodies of Ruby methods.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use monoruby_core::system;
use monoruby_vm::{Array, Native, NativeData, Result, Symbol, Value, Vm, library, primitive, sym};

// Its Ruby half defines a method that calls `host_function_call`.
library!("monoruby/host_function", |_| Ok(()));

type Body = dyn Fn(&mut Vm, Value, Array) -> Result<Value>;

struct HostFunction(Rc<Body>);

impl NativeData for HostFunction {}

pub fn define(
    vm: &mut Vm,
    owner: Value,
    name: &str,
    body: impl Fn(&mut Vm, Value, Array) -> Result<Value> + 'static,
) -> Result<()> {
    system::require(vm, "monoruby/host_function.so")?;
    let function = Native::new(vm, vm.classes.object, HostFunction(Rc::new(body)));
    let definer = vm.get_scoped_constant(vm.classes.object.value(), sym!("Monoruby"))?;
    vm.send(definer, sym!("__define_host_function"), &[owner, Symbol::new(name).into(), function.value()]).map(drop)
}

/// A panic must not unwind through compiled code, so it becomes a RuntimeError.
#[primitive]
fn host_function_call(vm: &mut Vm, function: Native<HostFunction>, this: Value, arguments: Array) -> Result<Value> {
    vm.check_stack()?;
    // The closure may write to standard output itself.
    _ = system::flush_all();
    let body = function.get(vm).0.clone();
    catch_unwind(AssertUnwindSafe(|| body(vm, this, arguments))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(vm.runtime_error(format!("Rust code panicked: {}", message.unwrap_or("no message"))))
    })
}
