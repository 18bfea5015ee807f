//! The clock and the time zone. Time itself is in `startup/deferred/time/`, where its arithmetic is exact at any size.

pub mod format;

use std::ffi::OsString;
use std::time::{SystemTime, UNIX_EPOCH};

use monoruby_vm::{Array, Encoding, NativeData, Result, Value, Vm, primitive, sym};
use tz::TimeZone;

/// The zone that `TZ` named when it was last looked at.
#[derive(Default)]
struct LocalZone(Option<(Option<OsString>, TimeZone)>);

impl NativeData for LocalZone {}

pub(super) fn time_at(vm: &mut Vm, seconds: i64, nanoseconds: i64) -> Result<Value> {
    let arguments = [vm.integer(seconds), vm.integer(nanoseconds), sym!("nsec").into()];
    let class = vm.get_scoped_constant(vm.classes.object.value(), sym!("Time"))?;
    vm.send(class, sym!("at"), &arguments)
}

/// `other <=> time`, or nil if that asks `time` in turn.
#[primitive]
fn time_compare_reversed(vm: &mut Vm, time: Value, other: Value) -> Result<Option<Value>> {
    vm.guard_recursion(sym!("<=>"), time, Value::NIL, |vm| vm.send(other, sym!("<=>"), &[time]))
}

/// Nanoseconds since the epoch.
#[primitive]
fn time_now(_vm: &Vm) -> i64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or_else(|early| -(early.duration().as_nanos() as i64), |age| age.as_nanos() as i64)
}

/// The local zone's offset, abbreviation and daylight saving at a moment. As in C, an unknown zone is UTC.
#[primitive]
fn time_local_zone(vm: &mut Vm, seconds: i64) -> Result<Array> {
    let name = std::env::var_os("TZ");
    let cached = &mut vm.state::<LocalZone>().0;
    cached.take_if(|zone| zone.0 != name);
    let (_, zone) = cached.get_or_insert_with(|| {
        let zone = name.as_ref().map_or_else(TimeZone::local, |name| TimeZone::from_posix_tz(&name.to_string_lossy()));
        (name, zone.unwrap_or_else(|_| TimeZone::utc()))
    });
    let kind = zone.find_local_time_type(seconds).copied().unwrap_or(tz::LocalTimeType::utc());
    let abbreviation = Some(kind.time_zone_designation()).filter(|it| !it.is_empty()).unwrap_or("UTC");
    let abbreviation = monoruby_vm::RString::from_bytes(vm, abbreviation.as_bytes(), Encoding::US_ASCII)?;
    Ok(Array::of(vm, [Value::fixnum(kind.ut_offset().into()), abbreviation.value(), kind.is_dst().into()]))
}
