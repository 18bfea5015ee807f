//! Numbers. Integer, Float and everything that reads or writes digits are here. Numeric, Rational and Complex mostly
//! pass messages on to their parts, so they are written in Ruby, in `startup/`.

mod coerce;
mod comparable;
mod conversion;
mod float;
mod integer;
mod math;
mod number;
mod parse;
mod ratio;
mod rounding;

use monoruby_vm::{Allocator, Class, CodeRange, Encoding, Method, MethodBody, RString, Raised, Result, Symbol};
use monoruby_vm::{NativeData, Value, Visibility, Vm};

/// Held here because a program may reassign the constants.
#[derive(Default)]
struct Classes {
    rational: Option<Class>,
    complex: Option<Class>,
    domain_error: Option<Class>,
}

impl NativeData for Classes {}

pub(crate) fn define(vm: &mut Vm) {
    let rational = vm.define_class("Rational", vm.classes.numeric);
    let complex = vm.define_class("Complex", vm.classes.numeric);
    for class in [rational, complex] {
        class.data().allocator.set(Allocator::Undefined);
        undefine_singleton_method(vm, class, "allocate");
    }
    for class in [vm.classes.integer, vm.classes.float, rational, complex] {
        undefine_singleton_method(vm, class, "new");
    }
    let domain_error = math::define(vm);
    float::define(vm);
    *vm.state() = Classes { rational: Some(rational), complex: Some(complex), domain_error: Some(domain_error) };
}

fn undefine_singleton_method(vm: &mut Vm, class: Class, name: &str) {
    let owner = vm.metaclass(class);
    vm.put_method(owner, Method::new(Symbol::new(name), owner, Visibility::Public, MethodBody::Undefined));
}

fn is_complex(vm: &mut Vm, value: Value) -> bool {
    vm.state::<Classes>().complex.is_some_and(|class| vm.is_a(value, class))
}

#[cold]
fn domain_error(vm: &mut Vm, message: &str) -> Raised {
    let class = vm.state::<Classes>().domain_error.unwrap_or(vm.classes.argument_error);
    vm.error(class, message)
}

fn ascii_string(vm: &mut Vm, text: &str) -> Result<RString> {
    let string = RString::from_bytes(vm, text.as_bytes(), Encoding::US_ASCII)?;
    string.set_code_range(CodeRange::Ascii);
    Ok(string)
}
