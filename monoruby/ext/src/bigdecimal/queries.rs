//! Comparing decimals, and asking about their digits.

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};

use monoruby_core::numeric::coerce;
use monoruby_vm::{Array, Result, Symbol, Value, Vm, ruby_method, sym};
use num_bigint::BigInt;

use super::Number;
use super::conversion::operand;
use super::decimal::Kind;

/// The outer `None` is for something that is not a real number of a core class, and the inner one for NaN.
fn order(vm: &mut Vm, this: Number, other: Value) -> Result<Option<Option<Ordering>>> {
    if let Some(small) = other.as_fixnum() {
        return Ok(Some(this.get(vm).0.compare(&super::Decimal::new(small < 0, small.unsigned_abs().into(), 0))));
    }
    Ok(operand(vm, this, other, 0)?.map(|other| this.get(vm).0.compare(&other.get(vm).0)))
}

#[ruby_method("BigDecimal", "<=>")]
fn compare(vm: &mut Vm, this: Number, other: Value) -> Result<Value> {
    match order(vm, this, other)? {
        Some(order) => Ok(order.map(|order| Value::fixnum(order as i64)).into()),
        None => coerce::compare(vm, this.value(), sym!("<=>"), other),
    }
}

#[ruby_method("BigDecimal", "==", "===", "eql?")]
fn equals(vm: &mut Vm, this: Number, other: Value) -> Result<bool> {
    match order(vm, this, other)? {
        Some(order) => Ok(order == Some(Ordering::Equal)),
        None => Ok(coerce::compare(vm, this.value(), sym!("=="), other)?.is_truthy()),
    }
}

fn relate(vm: &mut Vm, this: Number, operator: Symbol, other: Value, holds: fn(Ordering) -> bool) -> Result<Value> {
    match order(vm, this, other)? {
        Some(order) => Ok(order.is_some_and(holds).into()),
        None => coerce::relate(vm, this.value(), operator, other),
    }
}

macro_rules! relations {
    ($($function:ident $operator:tt)*) => {$(
        #[ruby_method("BigDecimal", $operator)]
        fn $function(vm: &mut Vm, this: Number, other: Value) -> Result<Value> {
            relate(vm, this, sym!($operator), other, Ordering::$function)
        }
    )*};
}

relations! { is_lt "<" is_le "<=" is_gt ">" is_ge ">=" }

#[ruby_method("BigDecimal", "hash")]
fn hash(vm: &Vm, this: Number) -> i64 {
    let mut hasher = DefaultHasher::new();
    this.get(vm).0.hash(&mut hasher);
    vm.hash_word(hasher.finish()) as i64 >> 1
}

#[ruby_method("BigDecimal", "+@", "dup", "clone")]
fn itself(_vm: &Vm, this: Number) -> Number {
    this
}

#[ruby_method("BigDecimal", "zero?")]
fn is_zero(vm: &Vm, this: Number) -> bool {
    this.get(vm).0.is_zero()
}

#[ruby_method("BigDecimal", "nonzero?")]
fn unless_zero(vm: &Vm, this: Number) -> Option<Number> {
    (!is_zero(vm, this)).then_some(this)
}

#[ruby_method("BigDecimal", "nan?")]
fn is_nan(vm: &Vm, this: Number) -> bool {
    this.get(vm).0.kind == Kind::NaN
}

#[ruby_method("BigDecimal", "finite?")]
fn is_finite(vm: &Vm, this: Number) -> bool {
    this.get(vm).0.is_finite()
}

#[ruby_method("BigDecimal", "infinite?")]
fn infinite_sign(vm: &Vm, this: Number) -> Option<i64> {
    (this.get(vm).0.kind == Kind::Infinite).then(|| sign(vm, this).signum())
}

#[ruby_method("BigDecimal", "sign")]
fn sign(vm: &Vm, this: Number) -> i64 {
    let decimal = &this.get(vm).0;
    let size = match decimal.kind {
        Kind::NaN => 0,
        Kind::Finite => 2 - i64::from(decimal.is_zero()),
        Kind::Infinite => 3,
    };
    if decimal.negative { -size } else { size }
}

#[ruby_method("BigDecimal", "exponent")]
fn exponent(vm: &Vm, this: Number) -> i64 {
    this.get(vm).0.exponent
}

#[ruby_method("BigDecimal", "n_significant_digits")]
fn significant_digits(vm: &Vm, this: Number) -> usize {
    this.get(vm).0.digit_count as usize
}

#[ruby_method("BigDecimal", "precision")]
fn precision(vm: &Vm, this: Number) -> usize {
    this.get(vm).0.precision() as usize
}

#[ruby_method("BigDecimal", "scale")]
fn scale(vm: &Vm, this: Number) -> BigInt {
    (-this.get(vm).0.last_power()).max(0).into()
}

#[ruby_method("BigDecimal", "precision_scale")]
fn precision_and_scale(vm: &mut Vm, this: Number) -> Array {
    let parts = [vm.big_integer(precision(vm, this).into()), vm.big_integer(scale(vm, this))];
    Array::of(vm, parts)
}
