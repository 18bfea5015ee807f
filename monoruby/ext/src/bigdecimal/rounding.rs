//! `round` and its kin.

use monoruby_vm::{FromValue, Result, Value, Vm, ruby_method, sym};

use super::conversion::to_integer;
use super::decimal::{Decimal, Rounding};
use super::modes::{Modes, rounding_of, rounding_of_half};
use super::{Number, finish, with_room};

pub fn as_c_int(vm: &mut Vm, number: i64) -> Result<i32> {
    let size = if number < 0 { "small" } else { "big" };
    i32::try_from(number).map_err(|_| vm.range_error(format!("integer {number} too {size} to convert to 'int'")))
}

fn round_to(vm: &mut Vm, this: Number, places: i64, rounding: Rounding, as_integer: bool) -> Result<Value> {
    let power = -i128::from(as_c_int(vm, places)?);
    let rounded = this.get(vm).0.rounded(power, rounding);
    if as_integer { to_integer(vm, &rounded) } else { Ok(finish(vm, rounded)?.value()) }
}

#[ruby_method("BigDecimal", "round")]
fn round(vm: &mut Vm, this: Number, places: Option<Value>, mode: Option<Value>) -> Result<Value> {
    let (places, mode) =
        if mode.is_none() && places.and_then(Value::as_hash).is_some() { (None, places) } else { (places, mode) };
    let places = places.map_or(Ok(0), |places| i64::from_value(vm, places))?;
    let rounding = match (mode, mode.and_then(Value::as_hash)) {
        (_, Some(options)) => {
            let half = options.get(vm, sym!("half").into())?;
            rounding_of_half(vm, half.unwrap_or_default())?
        }
        (Some(mode), _) => rounding_of(vm, mode)?,
        (None, _) => Modes::current(vm).rounding,
    };
    round_to(vm, this, places, rounding, mode.is_none() && places < 1)
}

#[ruby_method("BigDecimal", "floor")]
fn floor(vm: &mut Vm, this: Number, places: Option<i64>) -> Result<Value> {
    round_to(vm, this, places.unwrap_or(0), Rounding::Floor, places.is_none())
}

#[ruby_method("BigDecimal", "ceil")]
fn ceil(vm: &mut Vm, this: Number, places: Option<i64>) -> Result<Value> {
    round_to(vm, this, places.unwrap_or(0), Rounding::Ceiling, places.is_none())
}

#[ruby_method("BigDecimal", "truncate")]
fn truncate(vm: &mut Vm, this: Number, places: Option<i64>) -> Result<Value> {
    round_to(vm, this, places.unwrap_or(0), Rounding::Down, places.is_none())
}

#[ruby_method("BigDecimal", "fix")]
fn whole_part(vm: &mut Vm, this: Number) -> Result<Value> {
    round_to(vm, this, 0, Rounding::Down, false)
}

#[ruby_method("BigDecimal", "frac")]
fn fraction(vm: &mut Vm, this: Number) -> Result<Number> {
    let decimal = &this.get(vm).0;
    let fraction = match decimal.is_finite() {
        true if decimal.last_power() >= 0 => Ok(Decimal::zero(decimal.negative)),
        true => decimal.minus(&decimal.rounded(0, Rounding::Down)),
        false => Ok(decimal.clone()),
    };
    with_room(vm, fraction).and_then(|fraction| finish(vm, fraction))
}
