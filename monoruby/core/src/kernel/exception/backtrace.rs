//! Backtraces as Ruby sees them: of exceptions, and of the caller.

use monoruby_vm::{
    Array, Backtrace, Frame, FromValue, Location, Native, NativeData, RString, Result, Value, Vm, ruby_method, sym,
};

use crate::kernel::{classes, field};

struct BacktraceLocation(Location);

impl NativeData for BacktraceLocation {}

pub(super) fn define(vm: &mut Vm) {
    vm.define_global(
        "$@",
        |vm| vm.error_info.non_nil().map_or(Ok(Value::NIL), |error| vm.send(error, sym!("backtrace"), &[])),
        Some(|vm, backtrace| {
            let error = vm.error_info.non_nil().ok_or_else(|| vm.argument_error("$! not set"))?;
            vm.send(error, sym!("set_backtrace"), &[backtrace]).map(drop)
        }),
    );
}

/// Location objects, or else their descriptions.
fn to_array(vm: &mut Vm, locations: Vec<Location>, as_objects: bool) -> Result<Array> {
    let class = as_objects.then(|| classes(vm).location);
    let array = Array::with_capacity(vm, locations.len())?;
    for location in locations {
        let item = match class {
            Some(class) => Native::new(vm, class, BacktraceLocation(location)).value(),
            None => RString::new(vm, &location.to_string()).value(),
        };
        array.push(vm, item)?;
    }
    Ok(array)
}

/// Describes the frames that the raise recorded, once.
fn described_frames(vm: &mut Vm, exception: Value, as_objects: bool) -> Result<Value> {
    let cache = if as_objects { sym!("%locations") } else { sym!("%backtrace") };
    let frames = field(vm, exception, sym!("%frames")).as_native::<Backtrace>();
    if let Some(frames) = frames.filter(|_| field(vm, exception, cache).is_nil()) {
        let described = to_array(vm, frames.get(vm).locations(), as_objects)?;
        vm.set_field(exception, cache, described.value());
    }
    Ok(field(vm, exception, cache))
}

#[ruby_method("Exception", "backtrace")]
pub(super) fn backtrace(vm: &mut Vm, this: Value) -> Result<Value> {
    described_frames(vm, this, false)
}

#[ruby_method("Exception", "backtrace_locations")]
fn backtrace_locations(vm: &mut Vm, this: Value) -> Result<Value> {
    described_frames(vm, this, true)
}

#[ruby_method("Exception", "set_backtrace")]
fn set_backtrace(vm: &mut Vm, this: Value, given: Value) -> Result<Value> {
    vm.check_frozen(this)?;
    let locations = |array: Array| -> Option<Vec<Location>> {
        array.iter().map(|item| Some(item.as_native::<BacktraceLocation>()?.get(vm).0.clone())).collect()
    };
    let lines = if given.is_nil() {
        backtrace_locations(vm, this)?;
        vm.set_field(this, sym!("%frames"), Value::NIL);
        given
    } else if given.as_string().is_some() {
        Array::of(vm, [given]).value()
    } else if given.as_array().is_some_and(|lines| lines.iter().all(|line| line.as_string().is_some())) {
        given
    } else if let Some(locations) = given.as_array().and_then(locations) {
        vm.set_field(this, sym!("%locations"), given);
        to_array(vm, locations, false)?.value()
    } else {
        return Err(vm.type_error("backtrace must be an Array of String or an Array of Thread::Backtrace::Location"));
    };
    vm.set_field(this, sym!("%backtrace"), lines);
    Ok(lines)
}

pub(in crate::kernel) fn count_argument(vm: &mut Vm, value: Value, what: &str) -> Result<usize> {
    let count = i64::from_value(vm, value)?;
    usize::try_from(count).map_err(|_| vm.argument_error(format!("negative {what} ({count})")))
}

/// The part of a backtrace that a start and a length, or a Range, select.
pub(crate) fn select_frames(
    vm: &mut Vm,
    mut locations: Vec<Location>,
    start: Value,
    length: Option<Value>,
    as_objects: bool,
) -> Result<Value> {
    let length = length.and_then(Value::non_nil);
    if start.as_range().is_some() && length.is_none() {
        let all = to_array(vm, locations, as_objects)?;
        return vm.send(all.value(), sym!("[]"), &[start]);
    }
    let start = count_argument(vm, start, "level")?;
    let length = length.map_or(Ok(usize::MAX), |length| count_argument(vm, length, "size"))?;
    if start > locations.len() {
        return Ok(Value::NIL);
    }
    to_array(vm, locations.drain(start..).take(length).collect(), as_objects).map(Array::value)
}

fn callers(vm: &mut Vm, start: Option<Value>, length: Option<Value>, as_objects: bool) -> Result<Value> {
    let start = start.unwrap_or(Value::fixnum(1));
    // Each frame of the program gives at least one location, so a short answer needs no walk of a deep stack.
    let mut wanted =
        start.as_fixnum().zip(length.and_then(Value::as_fixnum)).map_or(i64::MAX, |it| it.0.max(0) + it.1.max(0));
    let mut frames = Backtrace::default();
    vm.find_frame(|live| {
        frames.0.push(live.frame);
        wanted -= i64::from(matches!(live.frame, Frame::Ruby { code, .. } if code.user_location().is_some()));
        (wanted < 0).then_some(())
    });
    frames.0.remove(0);
    select_frames(vm, frames.locations(), start, length, as_objects)
}

#[ruby_method("Kernel", "caller", module_function)]
fn caller(vm: &mut Vm, _this: Value, start: Option<Value>, length: Option<Value>) -> Result<Value> {
    callers(vm, start, length, false)
}

#[ruby_method("Kernel", "caller_locations", module_function)]
fn caller_locations(vm: &mut Vm, _this: Value, start: Option<Value>, length: Option<Value>) -> Result<Value> {
    callers(vm, start, length, true)
}

#[ruby_method("Thread::Backtrace::Location", "path")]
fn path(vm: &Vm, this: Native<BacktraceLocation>) -> &'static str {
    this.get(vm).0.path
}

#[ruby_method("Thread::Backtrace::Location", "absolute_path")]
fn absolute_path(vm: &mut Vm, this: Native<BacktraceLocation>) -> Option<String> {
    let code = this.get(vm).0.code.filter(|code| !crate::kernel::eval::is_evaluated(code))?;
    Some(crate::system::loaded_from(vm, &code.source.path)?.to_string_lossy().into_owned())
}

#[ruby_method("Thread::Backtrace::Location", "lineno")]
fn line(vm: &Vm, this: Native<BacktraceLocation>) -> i64 {
    this.get(vm).0.line.into()
}

#[ruby_method("Thread::Backtrace::Location", "label")]
fn label(vm: &Vm, this: Native<BacktraceLocation>) -> String {
    this.get(vm).0.label.clone()
}

#[ruby_method("Thread::Backtrace::Location", "base_label")]
fn base_label(vm: &Vm, this: Native<BacktraceLocation>) -> String {
    this.get(vm).0.base_label.clone()
}

#[ruby_method("Thread::Backtrace::Location", "to_s")]
fn to_s(vm: &Vm, this: Native<BacktraceLocation>) -> String {
    this.get(vm).0.to_string()
}

#[ruby_method("Thread::Backtrace::Location", "inspect")]
fn inspect(vm: &mut Vm, this: Native<BacktraceLocation>) -> Result<String> {
    let text = RString::new(vm, &to_s(vm, this));
    vm.inspect(text.value())
}
