//! Numbers. Integer, Float and everything that reads or writes digits are here. Numeric, Rational and Complex mostly
//! pass messages on to their parts, so they are written in Ruby, in `startup/`.

pub mod coerce;
mod comparable;
mod conversion;
pub mod float;
mod format;
mod integer;
mod math;
mod number;
mod parse;
mod parse_exact;
mod random;
mod ratio;
mod rounding;

use monoruby_vm::{Allocator, Class, FieldShortcut, NativeData, Raised, Symbol, Value, Vm, sym};

pub use self::integer::decimal::{decimal_text, from_decimal_digits};
pub(crate) use self::number::Int;
pub(crate) use self::random::IndexSource;
pub(crate) use self::ratio::whole_if_possible;

/// Held here because a program may reassign the constants.
#[derive(Default)]
struct Classes {
    rational: Option<Class>,
    complex: Option<Class>,
    domain_error: Option<Class>,
    /// For Rational and for Complex.
    shortcuts: Option<&'static [FieldShortcut; 2]>,
}

impl NativeData for Classes {}

const REAL_ONLY_METHODS: &str = "% < <= > >= between? ceil clamp div divmod floor i modulo negative? positive? \
    remainder round step truncate";

pub(crate) fn define(vm: &mut Vm) {
    let rational = vm.define_class("Rational", vm.classes.numeric);
    let complex = vm.define_class("Complex", vm.classes.numeric);
    for class in [rational, complex] {
        class.data().allocator.set(Allocator::Undefined);
        vm.undefine_singleton_method(class, sym!("allocate"));
    }
    for class in [vm.classes.integer, vm.classes.float, rational, complex] {
        vm.undefine_singleton_method(class, sym!("new"));
    }
    let domain_error = math::define(vm);
    float::define(vm);
    random::define(vm);
    *vm.state() = Classes {
        rational: Some(rational),
        complex: Some(complex),
        domain_error: Some(domain_error),
        shortcuts: Some(Box::leak(Box::default())),
    };
    let unit = ratio::new_complex(vm, Value::fixnum(0), Value::fixnum(1));
    vm.define_constant(complex, "I", unit);
    for name in REAL_ONLY_METHODS.split(' ') {
        vm.put_undefined(complex, Symbol::new(name));
    }
}

fn is_complex(vm: &mut Vm, value: Value) -> bool {
    vm.state::<Classes>().complex.is_some_and(|class| vm.is_a(value, class))
}

#[cold]
fn domain_error(vm: &mut Vm, message: &str) -> Raised {
    let class = vm.state::<Classes>().domain_error.unwrap_or(vm.classes.argument_error);
    vm.error(class, message)
}
