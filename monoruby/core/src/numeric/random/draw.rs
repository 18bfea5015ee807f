//! Turning random words into numbers. Each kind of draw uses as many words as CRuby's, so a seed gives its sequence.

use monoruby_vm::{Conversion, FromValue, Native, RString, Raised, Range, Result, Value, Vm, ruby_method, sym};
use num_bigint::BigUint;
use smallvec::SmallVec;

use super::{Generator, default_generator, generator_of};
use crate::numeric::number::{Int, Number};

#[derive(Clone, Copy)]
enum Source {
    Generator(Native<Generator>),
    /// Anything with a `bytes` method.
    Bytes(Value),
}

const TWO_TO_53: u64 = 1 << f64::MANTISSA_DIGITS;

impl Source {
    #[inline]
    fn words<const N: usize>(self, vm: &mut Vm) -> Result<[u32; N]> {
        match self {
            Source::Generator(generator) => Ok(std::array::from_fn(|_| generator.get_mut(vm).twister.next_u32())),
            Source::Bytes(object) => {
                let bytes = vm.send(object, sym!("bytes"), &[Value::fixnum(4 * N as i64)])?;
                let bytes = RString::from_value(vm, bytes)?;
                if bytes.len() != 4 * N {
                    let problem = if bytes.len() < 4 * N { "short" } else { "long" };
                    return Err(vm.range_error(format!("random data too {problem}")));
                }
                Ok(std::array::from_fn(|at| u32::from_le_bytes(bytes.as_bytes(vm).as_chunks().0[at])))
            }
        }
    }

    /// From 0 to 1.
    #[inline]
    fn fraction(self, vm: &mut Vm, excludes_one: bool) -> Result<f64> {
        let [high, low] = self.words(vm)?.map(u64::from);
        let units = if excludes_one {
            (high >> 5) << 26 | low >> 6
        } else {
            ((u128::from(high << 32 | low) * u128::from(TWO_TO_53 + 1)) >> 64) as u64
        };
        Ok(units as f64 / TWO_TO_53 as f64)
    }

    /// From 0 to `max`, both as words with the lowest first and no zero on top. Words are drawn from the top, and the
    /// draw starts again as soon as it is bound to exceed `max`.
    fn words_up_to(self, vm: &mut Vm, max: &[u32]) -> Result<SmallVec<[u32; 4]>> {
        let mut drawn = SmallVec::from_slice(max);
        'again: loop {
            let mut is_below = false;
            for (at, &limit) in max.iter().enumerate().rev() {
                let [word] = self.words(vm)?;
                drawn[at] = if at + 1 == max.len() { word & u32::MAX >> limit.leading_zeros() } else { word };
                if !is_below && drawn[at] > limit {
                    continue 'again;
                }
                is_below |= drawn[at] < limit;
            }
            return Ok(drawn);
        }
    }

    #[inline]
    fn small_up_to(self, vm: &mut Vm, max: u64) -> Result<u64> {
        if let (Source::Generator(generator), Ok(max @ 1..)) = (self, u32::try_from(max)) {
            let (twister, mask) = (&mut generator.get_mut(vm).twister, u32::MAX >> max.leading_zeros());
            return Ok(std::iter::repeat_with(|| twister.next_u32() & mask)
                .find(|&word| word <= max)
                .map_or(0, u64::from));
        }
        let length = (u64::BITS - max.leading_zeros()).div_ceil(u32::BITS) as usize;
        let drawn = self.words_up_to(vm, &[max as u32, (max >> 32) as u32][..length])?;
        Ok(drawn.iter().rev().fold(0, |sum, &word| sum << 32 | u64::from(word)))
    }

    /// From 0 to `end`. `None` if there is no such Integer.
    fn integer(self, vm: &mut Vm, end: Int, excludes_end: bool) -> Result<Option<Value>> {
        let max = if excludes_end { end.minus(vm, Int::ONE) } else { end };
        if max.is_negative(vm) {
            return Ok(None);
        }
        if let Some(max) = max.small() {
            return Ok(Some(Value::fixnum(self.small_up_to(vm, max as u64)? as i64)));
        }
        let max = max.big(vm).magnitude().to_u32_digits();
        let drawn = BigUint::from_slice(&self.words_up_to(vm, &max)?);
        Ok(Some(vm.big_integer(drawn.into())))
    }

    fn in_range(self, vm: &mut Vm, range: Range) -> Result<Option<Value>> {
        let (first, last, excludes_end) = (range.first(), range.last(), range.excludes_end());
        if first.is_nil() || last.is_nil() {
            return Err(domain_error(vm));
        }
        let span = vm.send_if_responds(last, sym!("-"), &[first])?;
        let span = span.ok_or_else(|| vm.conversion_error(range.value(), "Integer"))?;
        let whole_span = if span.as_float().is_some() { None } else { vm.try_convert(span, Conversion::TO_INT)? };
        let offset = match whole_span.and_then(Int::cast) {
            Some(span) => self.integer(vm, span, excludes_end)?,
            None => match f64::from_value(vm, span)? {
                span if !span.is_finite() => return self.in_vast_range(vm, range),
                0.0 if !excludes_end => Some(vm.float(0.0)),
                ..=0.0 => None,
                span => Some(self.fraction(vm, excludes_end).map(|fraction| vm.float(fraction * span))?),
            },
        };
        offset.map(|offset| vm.send(first, sym!("+"), &[offset])).transpose()
    }

    /// Works from the middle, since the whole span overflows a Float.
    fn in_vast_range(self, vm: &mut Vm, range: Range) -> Result<Option<Value>> {
        let low = f64::from_value(vm, range.first()).and_then(|first| finite(vm, first))? / 2.0;
        let high = f64::from_value(vm, range.last()).and_then(|last| finite(vm, last))? / 2.0;
        if high <= low {
            return Ok(None);
        }
        let fraction = self.fraction(vm, range.excludes_end())?;
        Ok(Some(vm.float((fraction - 0.5) * (high - low) * 2.0 + (high + low))))
    }

    /// `None` if no number is within the limit.
    fn within(self, vm: &mut Vm, limit: Value) -> Result<Option<Value>> {
        if let Some(range) = limit.as_range() {
            return self.in_range(vm, range);
        }
        match limit.as_float().map(|limit| finite(vm, limit)).transpose()? {
            Some(0.0) => self.unit_float(vm).map(Some),
            Some(..0.0) => Ok(None),
            Some(limit) => self.fraction(vm, true).map(|fraction| Some(vm.float(fraction * limit))),
            None => Int::from_value(vm, limit).and_then(|limit| self.integer(vm, limit, true)),
        }
    }

    #[inline]
    fn unit_float(self, vm: &mut Vm) -> Result<Value> {
        self.fraction(vm, true).map(|fraction| vm.float(fraction))
    }
}

fn finite(vm: &mut Vm, number: f64) -> Result<f64> {
    if number.is_finite() { Ok(number) } else { Err(domain_error(vm)) }
}

fn domain_error(vm: &mut Vm) -> Raised {
    let error = vm
        .get_scoped_constant(vm.classes.object.value(), sym!("SystemCallError"))
        .and_then(|class| vm.send(class, sym!("new"), &[Value::fixnum(libc::EDOM.into())]));
    error.map_or_else(|raised| raised, |error| vm.raise(error))
}

fn invalid_limit_error(vm: &mut Vm, limit: Value) -> Raised {
    match vm.to_s(limit) {
        Ok(shown) => vm.argument_error(format!("invalid argument - {}", shown.to_string_lossy())),
        Err(raised) => raised,
    }
}

fn draw_or_raise(vm: &mut Vm, source: Source, limit: Option<Value>) -> Result<Value> {
    let Some(limit) = limit else { return source.unit_float(vm) };
    let drawn = if limit.is_nil() { None } else { source.within(vm, limit)? };
    drawn.ok_or_else(|| invalid_limit_error(vm, limit))
}

#[ruby_method("Random::Base", "rand")]
#[ruby_method("Random", "rand", singleton)]
fn rand(vm: &mut Vm, this: Value, limit: Option<Value>) -> Result<Value> {
    let source = Source::Generator(generator_of(vm, this)?);
    draw_or_raise(vm, source, limit)
}

#[ruby_method("Kernel", "rand", module_function)]
fn kernel_rand(vm: &mut Vm, _this: Value, limit: Option<Value>) -> Result<Option<Value>> {
    let source = Source::Generator(default_generator(vm)?);
    let limit = limit.and_then(Value::non_nil).unwrap_or(Int::ZERO.value());
    if let Some(range) = limit.as_range() {
        return source.in_range(vm, range);
    }
    match Int::from_value(vm, limit)? {
        Int::ZERO => source.unit_float(vm).map(Some),
        limit => {
            let magnitude = if limit.is_negative(vm) { Int::ZERO.minus(vm, limit) } else { limit };
            source.integer(vm, magnitude, true)
        }
    }
}

/// The generator that an instance of Random, or the class itself, stands for.
fn builtin_source(vm: &mut Vm, object: Value) -> Result<Option<Source>> {
    if object.as_native::<Generator>().is_none() && vm.class_named("Random").map(Value::from) != Some(object) {
        return Ok(None);
    }
    generator_of(vm, object).map(|generator| Some(Source::Generator(generator)))
}

#[ruby_method("Random::Formatter", "random_number", "rand")]
fn random_number(vm: &mut Vm, this: Value, limit: Option<Value>) -> Result<Value> {
    let source = builtin_source(vm, this)?.unwrap_or(Source::Bytes(this));
    let Some(limit) = limit.and_then(Value::non_nil) else { return source.unit_float(vm) };
    if Number::cast(limit).is_none() && limit.as_range().is_none() && !vm.responds_to(limit, sym!("to_int"), true)? {
        return Err(invalid_limit_error(vm, limit));
    }
    source.within(vm, limit)?.map_or_else(|| source.unit_float(vm), Ok)
}

/// Where `shuffle` and `sample` get their indices: the object given as `random:`, or else the default generator.
#[derive(Clone, Copy)]
pub(crate) struct IndexSource(std::result::Result<Source, Value>);

impl IndexSource {
    pub(crate) fn new(vm: &mut Vm, random: Option<Value>) -> Result<IndexSource> {
        Ok(IndexSource(match random {
            Some(random) => builtin_source(vm, random)?.ok_or(random),
            None => Ok(Source::Generator(default_generator(vm)?)),
        }))
    }

    /// `limit` is positive.
    #[inline]
    pub(crate) fn below(self, vm: &mut Vm, limit: usize) -> Result<usize> {
        match self.0 {
            Ok(source) => Ok(source.small_up_to(vm, limit as u64 - 1)? as usize),
            Err(random) => ask_for_index(vm, random, limit),
        }
    }
}

fn ask_for_index(vm: &mut Vm, random: Value, limit: usize) -> Result<usize> {
    let drawn = vm.send(random, sym!("rand"), &[Value::fixnum(limit as i64)])?;
    let drawn = vm.to_integer(drawn).and_then(|drawn| i64::from_value(vm, drawn))?;
    usize::try_from(drawn)
        .ok()
        .filter(|&index| index < limit)
        .ok_or_else(|| vm.range_error(format!("random number too {} {drawn}", if drawn < 0 { "small" } else { "big" })))
}
