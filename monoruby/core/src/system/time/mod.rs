//! Time's fields, the clock and the zones. Its methods are in `startup/deferred/time/`, and are exact at any size.

pub mod format;
mod instant;
mod scan;
mod zone;

use std::time::{SystemTime, UNIX_EPOCH};

pub(super) use instant::load_library;
use monoruby_vm::{Result, Value, Vm, primitive, sym};
pub(super) use zone::forget_local_zone;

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
