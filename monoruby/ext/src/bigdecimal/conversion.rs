//! Decimals from other objects, and back.

use monoruby_core::numeric::coerce::coercion_error;
use monoruby_core::numeric::float::to_text;
use monoruby_vm::{Array, Conversion, Keywords, RString, Result, Value, Vm, ruby_method, sym};

use super::arithmetic::divide;
use super::decimal::{Decimal, Kind, Rounding, power_of_ten};
use super::modes::{self, Modes};
use super::text::parse;
use super::{BigDecimal, DOUBLE_FIGURES, Number, digit_limit, finish, not_finite_error, with_room, wrap};

/// The digits that CRuby would store, which it does in groups of nine on each side of the point.
pub fn stored_digits(decimal: &Decimal) -> u64 {
    let groups = (i128::from(decimal.exponent) - 1).div_euclid(9) - decimal.last_power().div_euclid(9) + 1;
    9 * groups.max(1) as u64
}

fn invalid_text_error(vm: &mut Vm, text: &[u8]) -> monoruby_vm::Raised {
    if text.contains(&0) {
        return vm.argument_error("string contains null byte");
    }
    vm.argument_error(format!("invalid value for BigDecimal(): \"{}\"", String::from_utf8_lossy(text)))
}

pub fn from_text(vm: &mut Vm, text: &[u8]) -> Result<Decimal> {
    let (decimal, is_whole) = parse(text);
    if is_whole { Ok(decimal) } else { Err(invalid_text_error(vm, text)) }
}

fn from_string(vm: &mut Vm, text: RString) -> Result<Decimal> {
    match parse(text.as_bytes(vm)) {
        (decimal, true) => Ok(decimal),
        _ if text.encoding().is_ascii_compatible() => {
            let bytes = text.as_bytes(vm).to_vec();
            Err(invalid_text_error(vm, &bytes))
        }
        _ => {
            let utf8 = RString::new(vm, "UTF-8").value();
            let text = vm.send(text.value(), sym!("encode"), &[utf8]).and_then(|it| vm.to_s(it))?;
            from_text(vm, text.to_string_lossy().as_bytes())
        }
    }
}

fn from_integer(vm: &Vm, value: Value) -> Option<Decimal> {
    let small = value.as_fixnum().map(|it| Decimal::new(it < 0, it.unsigned_abs().into(), 0));
    small.or_else(|| Some(Decimal::from_integer(value.as_bignum(vm)?.into_owned())))
}

/// With `digits` of 0, the shortest form that reads back as the Float, less any seventeenth digit.
fn from_float(number: f64, digits: u64) -> Decimal {
    let shortest = parse(to_text(number).as_bytes()).0;
    match digits {
        _ if !number.is_finite() => shortest,
        0 => shortest.limited(DOUBLE_FIGURES, Rounding::Down),
        // Up to here, what looks like a tie counts as one.
        1..=14 => shortest.limited(digits, Rounding::HalfEven),
        _ => parse(format!("{number:.0$e}", digits as usize - 1).as_bytes()).0,
    }
}

fn is_instance(vm: &Vm, value: Value, class: &str) -> bool {
    vm.real_class_of(value).name() == Some(class)
}

fn from_rational(vm: &mut Vm, rational: Value, digits: u64) -> Result<Decimal> {
    let mut part = |name| {
        let part = vm.send(rational, name, &[])?;
        from_integer(vm, part).ok_or_else(|| vm.wrong_type_error(part, "Integer"))
    };
    let (numerator, denominator) = (part(sym!("numerator"))?, part(sym!("denominator"))?);
    let modes = Modes::current(vm);
    with_room(vm, divide(&numerator, &denominator, digits, modes))
}

/// The other side of an operation on `this` that wants this many digits, if it is a real number of a core class.
#[inline]
pub fn operand(vm: &mut Vm, this: Number, other: Value, digits: u64) -> Result<Option<Number>> {
    if let Some(other) = other.as_native() {
        return Ok(Some(other));
    }
    let decimal = match from_integer(vm, other).or_else(|| Some(from_float(other.as_float()?, 0))) {
        Some(decimal) => decimal,
        None if is_instance(vm, other, "Rational") => {
            let digits = stored_digits(&this.get(vm).0).max(2 * DOUBLE_FIGURES).max(digits);
            from_rational(vm, other, digits)?
        }
        None => return Ok(None),
    };
    Ok(Some(wrap(vm, decimal)))
}

#[ruby_method("BigDecimal", "coerce")]
fn coerce(vm: &mut Vm, this: Number, other: Value) -> Result<Array> {
    let other = operand(vm, this, other, 0)?.ok_or_else(|| coercion_error(vm, this.value(), other))?;
    Ok(Array::of(vm, [other.value(), this.value()]))
}

fn convert(vm: &mut Vm, value: Value, digits: Option<u64>) -> Result<Decimal> {
    if let Some(text) = value.as_string() {
        return from_string(vm, text);
    }
    if let Some(decimal) = from_integer(vm, value).or_else(|| Some(value.as_native::<BigDecimal>()?.get(vm).0.clone()))
    {
        return Ok(decimal);
    }
    match (value.as_float(), digits.unwrap_or(0)) {
        (Some(number), 17..) if number.is_finite() && number != 0.0 => Err(vm.argument_error("precision too large.")),
        (Some(number), digits) => Ok(from_float(number, digits.min(DOUBLE_FIGURES))),
        _ if is_instance(vm, value, "Rational") => {
            let digits = digits.ok_or_else(|| vm.argument_error("can't omit precision for a Rational."))?;
            from_rational(vm, value, digits)
        }
        _ if is_instance(vm, value, "Complex") => {
            let imaginary = vm.send(value, sym!("imaginary"), &[])?;
            if !vm.is_equal(imaginary, Value::fixnum(0))? {
                return Err(vm.argument_error("Unable to make a BigDecimal from non-zero imaginary number"));
            }
            vm.check_stack()?;
            vm.send(value, sym!("real"), &[]).and_then(|real| convert(vm, real, digits))
        }
        _ => match vm.try_convert(value, Conversion::TO_STR)? {
            Some(text) => from_string(vm, text),
            None => Err(vm.type_error(format!("can't convert {} into BigDecimal", vm.type_name_of(value)))),
        },
    }
}

#[ruby_method("Kernel", "BigDecimal", module_function)]
fn make(vm: &mut Vm, _this: Value, value: Value, digits: Option<Value>, options: Keywords) -> Result<Option<Number>> {
    let raises = options.take(vm, [sym!("exception")])?[0].unwrap_or(Value::TRUE);
    if !matches!(raises, Value::TRUE | Value::FALSE) {
        let shown = vm.inspect(raises)?;
        return Err(vm.argument_error(format!("expected true or false as exception: {shown}")));
    }
    let mut limit = |digits| {
        let digits = vm.to_integer(digits).and_then(|it| monoruby_vm::FromValue::from_value(vm, it))?;
        digit_limit(vm, digits)
    };
    let digits = digits.map(&mut limit).transpose()?;
    if let Some(number) = value.as_native::<BigDecimal>().filter(|number| number.get(vm).0.is_finite()) {
        return Ok(Some(number));
    }
    match convert(vm, value, digits) {
        Ok(decimal) => finish(vm, decimal).map(Some),
        Err(raised) if raises.is_truthy() => Err(raised),
        Err(raised) => vm.rescue(raised, vm.classes.standard_error).map(|_| None),
    }
}

fn check_finite(vm: &mut Vm, decimal: &Decimal) -> Result<()> {
    if decimal.is_finite() { Ok(()) } else { Err(not_finite_error(vm, decimal)) }
}

pub fn to_integer(vm: &mut Vm, decimal: &Decimal) -> Result<Value> {
    check_finite(vm, decimal)?;
    let integer = decimal.truncated().map_err(|_| vm.argument_error("exponent is too large"))?;
    Ok(vm.big_integer(integer))
}

#[ruby_method("BigDecimal", "to_i", "to_int")]
fn to_i(vm: &mut Vm, this: Number) -> Result<Value> {
    let decimal = this.get(vm).0.clone();
    to_integer(vm, &decimal)
}

#[ruby_method("BigDecimal", "to_r")]
fn to_r(vm: &mut Vm, this: Number) -> Result<Value> {
    let decimal = this.get(vm).0.clone();
    check_finite(vm, &decimal)?;
    let power = decimal.last_power().min(0);
    let numerator = decimal.signed(with_room(vm, decimal.in_units(power))?);
    let denominator = with_room(vm, power_of_ten(-power))?;
    let (numerator, denominator) = (vm.big_integer(numerator), vm.big_integer(denominator.into_owned().into()));
    vm.send(numerator, sym!("quo"), &[denominator])
}

#[ruby_method("BigDecimal", "to_f")]
fn to_f(vm: &mut Vm, this: Number) -> Result<f64> {
    let decimal = &this.get(vm).0;
    let number: f64 = decimal.to_string().parse().unwrap_or(f64::NAN);
    let is_lost = decimal.kind == Kind::Finite && !decimal.is_zero() && (number == 0.0 || number.is_infinite());
    if is_lost && Modes::current(vm).raises(if number == 0.0 { modes::UNDERFLOW } else { modes::INFINITY }) {
        return Err(vm.float_domain_error("BigDecimal to Float conversion"));
    }
    Ok(number)
}
