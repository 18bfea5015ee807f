//! BigDecimal's operators.

use monoruby_core::numeric::coerce;
use monoruby_vm::{Array, FromValue, Result, Symbol, Value, Vm, ruby_method, sym};

use super::conversion::operand;
use super::decimal::{Decimal, Kind, Outcome};
use super::modes::{self, Modes};
use super::{DOUBLE_FIGURES, Number, digit_limit, finish, not_finite_error, with_room};

type Exact = fn(&Decimal, &Decimal) -> Outcome<Decimal>;

fn conclude(vm: &mut Vm, result: Outcome<Decimal>, modes: Modes) -> Result<Value> {
    let result = with_room(vm, result)?;
    if result.kind == Kind::NaN && modes.raises(modes::NAN) {
        return Err(vm.float_domain_error("Computation results to 'NaN'"));
    }
    Ok(finish(vm, result)?.value())
}

/// With `digits` of 0, only `BigDecimal.limit` rounds the result.
#[inline]
fn operate(vm: &mut Vm, this: Number, operator: Symbol, other: Value, digits: i64, exact: Exact) -> Result<Value> {
    let digits = digit_limit(vm, digits)?;
    let Some(other) = operand(vm, this, other, digits)? else {
        return coerce::apply(vm, this.value(), operator, other);
    };
    let modes = Modes::current(vm);
    let digits = if digits == 0 { modes.limit } else { digits };
    let result = exact(&this.get(vm).0, &other.get(vm).0).map(|result| result.limited(digits, modes.rounding));
    conclude(vm, result, modes)
}

macro_rules! operators {
    ($($function:ident $operator:tt, $limited:ident $name:tt: $exact:path;)*) => {$(
        #[ruby_method("BigDecimal", $operator)]
        fn $function(vm: &mut Vm, this: Number, other: Value) -> Result<Value> {
            $limited(vm, this, other, 0)
        }

        #[ruby_method("BigDecimal", $name)]
        fn $limited(vm: &mut Vm, this: Number, other: Value, digits: i64) -> Result<Value> {
            operate(vm, this, sym!($operator), other, digits, $exact)
        }
    )*};
}

operators! {
    plus "+", add "add": Decimal::plus;
    minus "-", subtract "sub": Decimal::minus;
    times "*", multiply "mult": Decimal::times;
}

/// With `digits` of 0, the quotient has a Float's digits more than either operand.
pub fn divide(left: &Decimal, right: &Decimal, digits: u64, modes: Modes) -> Outcome<Decimal> {
    let natural = left.precision().max(right.precision()).max(DOUBLE_FIGURES) + DOUBLE_FIGURES;
    let digits = match (digits, modes.limit) {
        (0, 0) => natural,
        (0, limit) => natural.min(limit),
        _ => digits,
    };
    left.quotient(right, digits, modes.rounding)
}

#[ruby_method("BigDecimal", "quo")]
fn quotient(vm: &mut Vm, this: Number, other: Value, digits: Option<i64>) -> Result<Value> {
    let digits = digit_limit(vm, digits.unwrap_or(0))?;
    let Some(other) = operand(vm, this, other, digits)? else {
        return coerce::apply(vm, this.value(), sym!("/"), other);
    };
    let modes = Modes::current(vm);
    let (left, right) = (&this.get(vm).0, &other.get(vm).0);
    if right.is_zero() && left.digit_count > 0 && modes.raises(modes::ZERO_DIVIDE) {
        return Err(vm.float_domain_error("Divide by zero"));
    }
    let result = divide(left, right, digits, modes);
    conclude(vm, result, modes)
}

#[ruby_method("BigDecimal", "/")]
fn slash(vm: &mut Vm, this: Number, other: Value) -> Result<Value> {
    quotient(vm, this, other, None)
}

/// The whole quotient and what is left. `floors` chooses between rounding the quotient down and towards zero.
fn divide_whole(vm: &mut Vm, this: Number, other: Number, floors: bool) -> Result<(Decimal, Decimal)> {
    let (left, right) = (&this.get(vm).0, &other.get(vm).0);
    let outcome = match (left.kind, right.kind) {
        (Kind::NaN, _) | (_, Kind::NaN) | (Kind::Infinite, Kind::Infinite) => {
            return Ok((Decimal::nan(), Decimal::nan()));
        }
        _ if right.is_zero() => return Err(vm.zero_division_error()),
        (Kind::Infinite, _) => return Ok((Decimal::infinity(left.negative != right.negative), Decimal::nan())),
        (_, Kind::Infinite) => Ok((0.into(), left.clone())),
        _ => left.divide_whole(right),
    };
    let outcome =
        outcome.and_then(|(quotient, rest)| match floors && !rest.is_zero() && rest.negative != right.negative {
            true => Ok((Decimal::from_integer(quotient - 1), rest.plus(right)?)),
            false => Ok((Decimal::from_integer(quotient), rest)),
        });
    with_room(vm, outcome)
}

fn rest_of_division(vm: &mut Vm, this: Number, operator: Symbol, other: Value, floors: bool) -> Result<Value> {
    let Some(other) = operand(vm, this, other, 0)? else { return coerce::apply(vm, this.value(), operator, other) };
    let (_, rest) = divide_whole(vm, this, other, floors)?;
    Ok(finish(vm, rest)?.value())
}

#[ruby_method("BigDecimal", "%", "modulo")]
fn modulo(vm: &mut Vm, this: Number, other: Value) -> Result<Value> {
    rest_of_division(vm, this, sym!("%"), other, true)
}

#[ruby_method("BigDecimal", "remainder")]
fn remainder(vm: &mut Vm, this: Number, other: Value) -> Result<Value> {
    rest_of_division(vm, this, sym!("remainder"), other, false)
}

fn floored_quotient(vm: &mut Vm, this: Number, other: Number) -> Result<(Value, Decimal)> {
    let (quotient, rest) = divide_whole(vm, this, other, true)?;
    if !quotient.is_finite() {
        return Err(not_finite_error(vm, &quotient));
    }
    let quotient = with_room(vm, quotient.truncated())?;
    Ok((vm.big_integer(quotient), rest))
}

#[ruby_method("BigDecimal", "divmod")]
fn divmod(vm: &mut Vm, this: Number, other: Value) -> Result<Value> {
    let Some(other) = operand(vm, this, other, 0)? else {
        return coerce::apply(vm, this.value(), sym!("divmod"), other);
    };
    let (quotient, rest) = floored_quotient(vm, this, other)?;
    let rest = finish(vm, rest)?;
    Ok(Array::of(vm, [quotient, rest.value()]).value())
}

#[ruby_method("BigDecimal", "div")]
fn div(vm: &mut Vm, this: Number, other: Value, digits: Option<Value>) -> Result<Value> {
    if let Some(digits) = digits.and_then(Value::non_nil) {
        return i64::from_value(vm, digits).and_then(|digits| quotient(vm, this, other, Some(digits)));
    }
    let Some(other) = operand(vm, this, other, 0)? else { return coerce::apply(vm, this.value(), sym!("div"), other) };
    Ok(floored_quotient(vm, this, other)?.0)
}

#[ruby_method("BigDecimal", "-@")]
fn negate(vm: &mut Vm, this: Number) -> Result<Number> {
    let decimal = &this.get(vm).0;
    let negated = decimal.with_sign(!decimal.negative);
    finish(vm, negated)
}

#[ruby_method("BigDecimal", "abs")]
fn abs(vm: &mut Vm, this: Number) -> Result<Number> {
    let magnitude = this.get(vm).0.with_sign(false);
    finish(vm, magnitude)
}

#[ruby_method("BigDecimal", "_decimal_shift")]
fn shift(vm: &mut Vm, this: Number, places: i64) -> Result<Number> {
    let decimal = &this.get(vm).0;
    if decimal.digit_count == 0 {
        return Ok(this);
    }
    let shifted = Decimal::new(decimal.negative, decimal.digits.clone(), decimal.last_power() + i128::from(places));
    finish(vm, shifted)
}
