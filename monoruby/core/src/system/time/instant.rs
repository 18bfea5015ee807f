//! Making a Time. Its fields are:
//!
//! - `%nanoseconds` since the epoch, an Integer or a Rational
//! - `%view`, which [`super::zone`] describes
//! - `%date`, which is `year << 9 | month << 5 | day`

use monoruby_vm::{
    Array, Class, FieldShortcut, FromValue, Keywords, NativeData, Result, Value, Vm, library, primitive, ruby_method,
    sym,
};

use super::time_now;
use super::zone::{fixed_view, local_view, utc_view};
use crate::numeric::Int;
use crate::system::startup::{define_library, run_deferred};

const NANOSECONDS: i64 = 1_000_000_000;
const DAY: i64 = 86_400;
/// The calendar repeats every 400 years.
const CYCLE_DAYS: i64 = 146_097;
const CYCLE: i64 = CYCLE_DAYS * DAY;

#[derive(Default)]
struct TimeClass(Option<(Class, &'static FieldShortcut)>);

impl NativeData for TimeClass {}

// Plain "time" is a library of its own.
library!("<time>", define);

pub(in crate::system) fn load_library(vm: &mut Vm) -> Result<()> {
    define_library(vm, &LIBRARY)?;
    run_deferred(vm, "time", |_| {})
}

fn define(vm: &mut Vm) -> Result<()> {
    let class = vm.define_class("Time", vm.classes.object);
    class.data().hidden_fields.set(3);
    vm.state::<TimeClass>().0 = Some((class, Box::leak(Box::default())));
    Ok(())
}

fn time_class(vm: &mut Vm) -> (Class, &'static FieldShortcut) {
    vm.state::<TimeClass>().0.expect("the class is defined before its methods")
}

/// The whole seconds in `nanoseconds`, once `offset` seconds are added.
#[inline]
fn seconds_in(vm: &mut Vm, time: Value, nanoseconds: Value, offset: Value) -> Result<Int> {
    if let (Some(nanoseconds), Some(offset)) = (nanoseconds.as_fixnum(), offset.as_fixnum()) {
        return Ok(Int::new(vm, nanoseconds.div_euclid(NANOSECONDS) + offset));
    }
    vm.send(time, sym!("__seconds_in"), &[nanoseconds, offset]).and_then(|seconds| Int::from_value(vm, seconds))
}

/// Splits seconds into whole cycles of the calendar, and a rest that is near enough to the epoch for a zone's rules.
#[inline]
fn split_cycles(vm: &mut Vm, seconds: Int) -> Result<(Int, i64)> {
    if let Some(near) = seconds.small().filter(|seconds| seconds.abs() <= 1 << 50) {
        return Ok((Int::ZERO, near));
    }
    let cycle = Int::new(vm, CYCLE);
    let (cycles, rest) = seconds.divide(vm, cycle)?;
    let kept = if seconds.is_negative(vm) { -2 } else { 2 };
    let moved = Int::new(vm, kept);
    Ok((cycles.minus(vm, moved), rest.saturated(vm) + kept * CYCLE))
}

/// Years are counted from March, so that the leap day comes last.
fn packed_date(seconds: i64) -> i64 {
    let days = seconds.div_euclid(DAY) + 719_468;
    let (cycle, day) = (days.div_euclid(CYCLE_DAYS), days.rem_euclid(CYCLE_DAYS) as u32);
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (year * 365 + year / 4 - year / 100);
    let month = (day * 5 + 2) / 153;
    let within_year = ((month + 2) % 12 + 1) << 5 | (day - (month * 153 + 2) / 5 + 1);
    (cycle * 400 + i64::from(year + month / 10)) << 9 | i64::from(within_year)
}

#[primitive("time_set_view")]
fn set_view(vm: &mut Vm, time: Value, nanoseconds: Value, view: Array) -> Result<Value> {
    vm.check_frozen(time)?;
    let nanoseconds = crate::numeric::whole_if_possible(vm, nanoseconds);
    let wall = seconds_in(vm, time, nanoseconds, view.at(1))?;
    let (cycles, rest) = split_cycles(vm, wall)?;
    let mut date = Int::new(vm, packed_date(rest));
    if cycles != Int::ZERO {
        date = Int::new(vm, 400 << 9).times(vm, cycles)?.plus(vm, date);
    }
    let fields = [(sym!("%nanoseconds"), nanoseconds), (sym!("%view"), view.value()), (sym!("%date"), date.value())];
    let shortcut = time_class(vm).1;
    vm.set_fields(time, fields.into_iter(), shortcut);
    Ok(time)
}

#[primitive("time_local_view")]
fn local_view_at(vm: &mut Vm, seconds: Int) -> Result<Array> {
    split_cycles(vm, seconds).and_then(|(_, near)| local_view(vm, near))
}

/// `place` is `:local`, `:utc` or an offset.
#[primitive("time_set")]
fn set(vm: &mut Vm, time: Value, nanoseconds: Value, place: Value) -> Result<Value> {
    let view = match place.as_symbol() {
        Some(kind) if kind == sym!("utc") => utc_view(vm)?,
        Some(_) => seconds_in(vm, time, nanoseconds, Value::fixnum(0)).and_then(|it| local_view_at(vm, it))?,
        None => fixed_view(vm, place)?,
    };
    set_view(vm, time, nanoseconds, view)
}

/// A plain Time, not yet set.
#[primitive]
fn time_allocate(vm: &mut Vm) -> Value {
    let class = time_class(vm).0;
    vm.new_object(class)
}

fn zone_option(vm: &mut Vm, options: Keywords) -> Result<Option<Value>> {
    Ok(options.take(vm, [sym!("in")])?[0].and_then(Value::non_nil))
}

#[ruby_method("Time", "now", singleton)]
fn now(vm: &mut Vm, class: Class, options: Keywords) -> Result<Value> {
    let (zone, time, nanoseconds) = (zone_option(vm, options)?, vm.allocate_instance(class)?, time_now(vm));
    let nanoseconds = vm.integer(nanoseconds);
    match zone {
        Some(zone) => vm.send(time, sym!("__set_in_zone"), &[nanoseconds, zone]),
        None => set(vm, time, nanoseconds, sym!("local").into()),
    }
}

#[ruby_method("Time", "at", singleton)]
fn at(
    vm: &mut Vm,
    class: Class,
    moment: Value,
    fraction: Option<Value>,
    unit: Option<Value>,
    options: Keywords,
) -> Result<Value> {
    let (zone, time) = (zone_option(vm, options)?, vm.allocate_instance(class)?);
    if let (Some(seconds), None, None) = (Int::cast(moment), fraction, zone) {
        let nanoseconds = Int::new(vm, NANOSECONDS).times(vm, seconds)?;
        return set(vm, time, nanoseconds.value(), sym!("local").into());
    }
    let unit = fraction.map(|_| unit.unwrap_or(sym!("microsecond").into()));
    vm.send(time, sym!("__set_epoch"), &[moment, fraction.into(), unit.into(), fraction.is_none().into(), zone.into()])
}
