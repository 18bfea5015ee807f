//! `Integer()`, `Float()`, and String's conversions to those two classes.

use monoruby_vm::{
    Conversion, FromValue, Keywords, RString, Raised, Result, Symbol, Value, Vm, primitive, ruby_method, sym,
};

use super::integer::check_radix;
use super::number::{CInt, Int, Number};
use super::parse::{Scanner, Whole};
use super::{is_complex, ratio};
use crate::text::support::check_ascii_compatible;

#[cold]
pub fn invalid_text_error(vm: &mut Vm, function: &str, text: RString) -> Raised {
    match vm.inspect(text.value()) {
        Ok(shown) => vm.argument_error(format!("invalid value for {function}(): {shown}")),
        Err(raised) => raised,
    }
}

/// The number at the start of a string, and whether it is the whole string. A radix that is not positive yields to a
/// prefix such as `0x`.
fn read_integer(vm: &mut Vm, text: RString, radix: i32) -> Result<(Int, bool)> {
    check_ascii_compatible(vm, text)?;
    let fallback = check_radix(vm, if matches!(radix, 0 | -1) { 10 } else { radix.saturating_abs() })?;
    let mut scanner = Scanner::new(text.as_bytes(vm));
    let (number, is_finished) = (scanner.integer(fallback, radix <= 0), scanner.is_finished());
    Ok(match number {
        Some(Whole::Small(small)) => (Int::new(vm, small), is_finished),
        Some(Whole::Big(big)) => (Int::from_big(vm, big), is_finished),
        None => (Int::ZERO, false),
    })
}

#[ruby_method("String", "to_i")]
fn string_to_i(vm: &mut Vm, this: RString, radix: Option<CInt>) -> Result<Int> {
    match radix.map_or(10, |radix| radix.0) {
        radix @ ..0 => Err(vm.argument_error(format!("invalid radix {radix}"))),
        radix => Ok(read_integer(vm, this, radix)?.0),
    }
}

#[ruby_method("String", "hex")]
fn hex(vm: &mut Vm, this: RString) -> Result<Int> {
    Ok(read_integer(vm, this, 16)?.0)
}

#[ruby_method("String", "oct")]
fn oct(vm: &mut Vm, this: RString) -> Result<Int> {
    Ok(read_integer(vm, this, -8)?.0)
}

#[ruby_method("String", "to_f")]
fn string_to_f(vm: &mut Vm, this: RString) -> Result<f64> {
    check_ascii_compatible(vm, this)?;
    Ok(Scanner::new(this.as_bytes(vm)).float(false).unwrap_or_default())
}

fn parse_integer(vm: &mut Vm, text: RString, radix: i32) -> Result<Int> {
    match read_integer(vm, text, radix)? {
        (number, true) => Ok(number),
        _ => Err(invalid_text_error(vm, "Integer", text)),
    }
}

/// A conversion that the program asked for by name.
fn convert_explicitly<T>(
    vm: &mut Vm,
    value: Value,
    class: &str,
    method: Symbol,
    cast: fn(&mut Vm, Value) -> Option<T>,
) -> Result<T> {
    if let Some(cast) = cast(vm, value) {
        return Ok(cast);
    }
    let result = if value.is_nil() { None } else { vm.send_if_responds(value, method, &[])? };
    let Some(result) = result else {
        return Err(vm.type_error(format!("can't convert {} into {class}", vm.type_name_of(value))));
    };
    cast(vm, result).ok_or_else(|| {
        let (from, gives) = (vm.class_name_of(value), vm.type_name_of(result));
        vm.type_error(format!("can't convert {from} into {class} ({from}#{method} gives {gives})"))
    })
}

/// `None` in place of a StandardError.
fn quietly<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Result<T>) -> Result<Option<T>> {
    work(vm).map(Some).or_else(|raised| vm.rescue(raised, vm.classes.standard_error).map(|_| None))
}

/// What `Integer(value)` gives.
pub fn to_integer(vm: &mut Vm, value: Value) -> Result<Int> {
    match (Number::cast(value), value.as_string()) {
        (Some(Number::Int(integer)), _) => return Ok(integer),
        (Some(Number::Float(float)), _) => return Int::truncating(vm, float),
        (_, Some(text)) => return parse_integer(vm, text, 0),
        _ => {}
    }
    if let Some(integer) =
        quietly(vm, |vm| vm.send_if_responds(value, sym!("to_int"), &[]))?.flatten().and_then(Int::cast)
    {
        return Ok(integer);
    }
    match vm.try_convert(value, Conversion::TO_STR)? {
        Some(text) => parse_integer(vm, text, 0),
        None => convert_explicitly(vm, value, "Integer", sym!("to_i"), |_, result| Int::cast(result)),
    }
}

/// What `Float(value)` gives.
fn to_float_object(vm: &mut Vm, value: Value) -> Result<Value> {
    let number = if let Some(integer) = Int::cast(value) {
        integer.to_f64(vm)
    } else if let Some((numerator, denominator)) = ratio::parts(vm, value) {
        ratio::quotient_as_float(vm, numerator, denominator)
    } else if value.as_float().is_none()
        && let Some(text) = vm.try_convert(value, Conversion::TO_STR)?
    {
        parse_float(vm, text)?
    } else {
        return convert_explicitly(vm, value, "Float", sym!("to_f"), |_, result| result.as_float().map(|_| result));
    };
    Ok(vm.float(number))
}

pub fn to_float(vm: &mut Vm, value: Value) -> Result<f64> {
    to_float_object(vm, value).and_then(|float| f64::from_value(vm, float))
}

fn parse_float(vm: &mut Vm, text: RString) -> Result<f64> {
    check_ascii_compatible(vm, text)?;
    let mut scanner = Scanner::new(text.as_bytes(vm));
    match scanner.float(true).filter(|_| scanner.is_finished()) {
        Some(number) => Ok(number),
        None if text.as_bytes(vm).contains(&0) => Err(vm.argument_error("string for Float contains null byte")),
        None => Err(invalid_text_error(vm, "Float", text)),
    }
}

/// Checks the value of an `exception:` keyword.
#[primitive("numeric_wants_exception")]
fn wants_exception(vm: &mut Vm, option: Value) -> Result<bool> {
    if option != Value::TRUE && option != Value::FALSE {
        let shown = vm.inspect(option)?;
        return Err(vm.argument_error(format!("expected true or false as exception: {shown}")));
    }
    Ok(option.is_truthy())
}

/// Gives `None` for a failure if the keywords say `exception: false`.
#[inline]
fn honouring_exception<T>(
    vm: &mut Vm,
    keywords: Keywords,
    convert: impl FnOnce(&mut Vm) -> Result<T>,
) -> Result<Option<T>> {
    let [option] = keywords.take(vm, [sym!("exception")])?;
    if wants_exception(vm, option.unwrap_or(Value::TRUE))? { convert(vm).map(Some) } else { quietly(vm, convert) }
}

#[ruby_method("Kernel", "Integer", module_function)]
fn kernel_integer(
    vm: &mut Vm,
    _this: Value,
    value: Value,
    radix: Option<Value>,
    keywords: Keywords,
) -> Result<Option<Int>> {
    let radix = radix.and_then(Value::non_nil).map(|radix| CInt::from_value(vm, radix)).transpose()?;
    honouring_exception(vm, keywords, |vm| match radix {
        None | Some(CInt(0)) => to_integer(vm, value),
        Some(CInt(radix)) => match vm.try_convert(value, Conversion::TO_STR)? {
            Some(text) => parse_integer(vm, text, radix),
            None => Err(vm.argument_error("base specified for non string value")),
        },
    })
}

#[ruby_method("Kernel", "Float", module_function)]
fn kernel_float(vm: &mut Vm, _this: Value, value: Value, keywords: Keywords) -> Result<Option<Value>> {
    honouring_exception(vm, keywords, |vm| to_float_object(vm, value))
}

/// Calls `to_r`, unless the value is a Rational.
#[primitive]
fn rational_convert(vm: &mut Vm, value: Value) -> Result<Value> {
    convert_explicitly(vm, value, "Rational", sym!("to_r"), |vm, result| ratio::parts(vm, result).map(|_| result))
}

#[primitive]
fn complex_convert(vm: &mut Vm, value: Value) -> Result<Value> {
    convert_explicitly(vm, value, "Complex", sym!("to_c"), |vm, result| is_complex(vm, result).then_some(result))
}
