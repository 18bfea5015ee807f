//! `bigdecimal.so`, for the bigdecimal gem, whose Ruby half has the powers and the roots.
//!
//! The `bigdecimal` crate has no NaN, infinities or signed zero, so [`decimal`] builds on the big integers instead.

mod arithmetic;
mod conversion;
mod decimal;
mod modes;
mod queries;
mod rounding;
mod text;

use monoruby_core::text::support::ascii_string;
use monoruby_vm::{Class, Native, NativeData, Raised, Result, Value, Vm, library};

use decimal::{Decimal, Kind};
use modes::Modes;

library!("bigdecimal", define);

/// Objects of it are frozen. The name is the one that type errors show.
struct BigDecimal(Decimal);

impl NativeData for BigDecimal {}

type Number = Native<BigDecimal>;

/// Held here because a program may reassign the constant.
#[derive(Default)]
struct Registered(Option<Class>);

impl NativeData for Registered {}

/// The digits that a Float is good for.
const DOUBLE_FIGURES: u64 = 16;

const CONSTANTS: [(&str, i64); 22] = [
    ("BASE", 1_000_000_000),
    ("EXCEPTION_ALL", modes::ALL_EXCEPTIONS),
    ("EXCEPTION_INFINITY", modes::INFINITY),
    ("EXCEPTION_OVERFLOW", modes::INFINITY),
    ("EXCEPTION_NaN", modes::NAN),
    ("EXCEPTION_UNDERFLOW", modes::UNDERFLOW),
    ("EXCEPTION_ZERODIVIDE", modes::ZERO_DIVIDE),
    ("ROUND_MODE", modes::ROUND_MODE),
    ("ROUND_UP", 1),
    ("ROUND_DOWN", 2),
    ("ROUND_HALF_UP", 3),
    ("ROUND_HALF_DOWN", 4),
    ("ROUND_CEILING", 5),
    ("ROUND_FLOOR", 6),
    ("ROUND_HALF_EVEN", 7),
    ("SIGN_NaN", 0),
    ("SIGN_POSITIVE_ZERO", 1),
    ("SIGN_NEGATIVE_ZERO", -1),
    ("SIGN_POSITIVE_FINITE", 2),
    ("SIGN_NEGATIVE_FINITE", -2),
    ("SIGN_POSITIVE_INFINITE", 3),
    ("SIGN_NEGATIVE_INFINITE", -3),
];

fn define(vm: &mut Vm) -> Result<()> {
    let class = vm.define_class("BigDecimal", vm.classes.numeric);
    vm.forbid_instances(class);
    vm.state::<Registered>().0 = Some(class);
    for (name, number) in CONSTANTS {
        vm.define_constant(class, name, Value::fixnum(number));
    }
    for (name, decimal) in [("INFINITY", Decimal::infinity(false)), ("NAN", Decimal::nan())] {
        let number = wrap(vm, decimal);
        vm.define_constant(class, name, number.value());
    }
    let version = ascii_string(vm, "4.0.1")?;
    vm.define_constant(class, "VERSION", version.value().freeze());
    Ok(())
}

fn wrap(vm: &mut Vm, decimal: Decimal) -> Number {
    let class = vm.state::<Registered>().0.unwrap_or(vm.classes.numeric);
    vm.heap.note_external(decimal.digit_count as usize / 2);
    let number = Native::new(vm, class, BigDecimal(decimal));
    number.value().freeze();
    number
}

/// As [`wrap`], but raises for an infinity or NaN if the modes ask for that.
fn finish(vm: &mut Vm, decimal: Decimal) -> Result<Number> {
    match decimal.kind {
        Kind::NaN if Modes::current(vm).raises(modes::NAN) => Err(not_finite_error(vm, &decimal)),
        Kind::Infinite if Modes::current(vm).raises(modes::INFINITY) => Err(not_finite_error(vm, &decimal)),
        _ => Ok(wrap(vm, decimal)),
    }
}

#[cold]
fn not_finite_error(vm: &mut Vm, decimal: &Decimal) -> Raised {
    let explanation = if decimal.kind == Kind::NaN { " (Not a Number)" } else { "" };
    vm.float_domain_error(format!("Computation results in '{decimal}'{explanation}"))
}

/// The outcome of work that may need more digits than memory has.
fn with_room<T>(vm: &mut Vm, outcome: decimal::Outcome<T>) -> Result<T> {
    outcome.map_err(|decimal::TooLarge| vm.no_memory_error())
}

/// A count of significant digits, where 0 leaves it open.
fn digit_limit(vm: &mut Vm, digits: i64) -> Result<u64> {
    u64::try_from(digits).map_err(|_| vm.argument_error("negative precision"))
}
