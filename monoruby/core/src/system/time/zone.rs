//! What a time is seen from. A *view* is a frozen Array, which many times share:
//!
//! 0. `:utc`, `:local`, `:fixed`, or `:object` for a zone that the program supplies
//! 1. the offset, in seconds east of UTC
//! 2. an abbreviation, that object, or nil
//! 3. whether daylight saving is in force

use monoruby_vm::{Array, Encoding, NativeData, RString, Result, Symbol, Tracer, Value, Vm, primitive, sym};
use tz::{LocalTimeType, TimeZone};

#[derive(Default)]
struct Views {
    /// What `TZ` names, with the views that it has given.
    local: Option<(TimeZone, Vec<(LocalTimeType, Array)>)>,
    utc: Option<Array>,
    last_fixed: Option<Array>,
}

impl NativeData for Views {
    fn trace(&self, tracer: &mut Tracer) {
        self.local.iter().flat_map(|local| &local.1).for_each(|known| tracer.mark(known.1));
        tracer.mark(self.utc);
        tracer.mark(self.last_fixed);
    }
}

/// Call this when `TZ` changes.
pub(in crate::system) fn forget_local_zone(vm: &mut Vm) {
    vm.state::<Views>().local = None;
}

fn new_view(vm: &mut Vm, kind: Symbol, offset: Value, abbreviation: Option<&str>, is_dst: bool) -> Result<Array> {
    let name = abbreviation.map(|name| RString::from_bytes(vm, name.as_bytes(), Encoding::US_ASCII)).transpose()?;
    let view = Array::of(vm, [kind.into(), offset, Value::from(name).freeze(), is_dst.into()]);
    view.value().freeze();
    Ok(view)
}

/// As in C, an unknown zone is UTC.
fn zone_from_environment() -> TimeZone {
    let named = |name: std::ffi::OsString| TimeZone::from_posix_tz(&name.to_string_lossy());
    std::env::var_os("TZ").map_or_else(TimeZone::local, named).unwrap_or_else(|_| TimeZone::utc())
}

pub(super) fn local_view(vm: &mut Vm, seconds: i64) -> Result<Array> {
    let (zone, views) = vm.state::<Views>().local.get_or_insert_with(|| (zone_from_environment(), Vec::new()));
    let kind = zone.find_local_time_type(seconds).copied().unwrap_or(LocalTimeType::utc());
    if let Some(known) = views.iter().find(|known| known.0 == kind) {
        return Ok(known.1);
    }
    let abbreviation = Some(kind.time_zone_designation()).filter(|it| !it.is_empty()).unwrap_or("UTC");
    let offset = Value::fixnum(kind.ut_offset().into());
    let view = new_view(vm, sym!("local"), offset, Some(abbreviation), kind.is_dst())?;
    vm.state::<Views>().local.iter_mut().for_each(|local| local.1.push((kind, view)));
    Ok(view)
}

pub(super) fn utc_view(vm: &mut Vm) -> Result<Array> {
    if let Some(view) = vm.state::<Views>().utc {
        return Ok(view);
    }
    let view = new_view(vm, sym!("utc"), Value::fixnum(0), Some("UTC"), false)?;
    Ok(*vm.state::<Views>().utc.insert(view))
}

pub(super) fn fixed_view(vm: &mut Vm, offset: Value) -> Result<Array> {
    if let Some(view) = vm.state::<Views>().last_fixed.filter(|view| view.at(1) == offset) {
        return Ok(view);
    }
    let view = new_view(vm, sym!("fixed"), offset, None, false)?;
    Ok(*vm.state::<Views>().last_fixed.insert(view))
}

/// `:utc`, or the seconds in `+HH`, `+HHMM`, `+HH:MM:SS` and the like or in a military letter. Nil for other text.
#[primitive]
fn time_parse_offset(vm: &Vm, text: RString) -> Option<Value> {
    let seconds = match *Some(text.as_bytes(vm)).filter(|_| text.is_ascii())? {
        [b'U', b'T', b'C'] | [b'Z'] | [b'-', b'0', b'0', b':', b'0', b'0'] => return Some(sym!("utc").into()),
        [letter] => (memchr::memchr(letter, b"YXWVUTSRQPONZABCDEFGHIKLM")? as i64 - 12) * 3600,
        [b'+', ref clock @ ..] => clock_seconds(clock)?,
        [b'-', ref clock @ ..] => -clock_seconds(clock)?,
        _ => return None,
    };
    Some(Value::fixnum(seconds))
}

fn clock_seconds(text: &[u8]) -> Option<i64> {
    let stride = if text.get(2) == Some(&b':') { 3 } else { 2 };
    if text.last().is_none_or(|&last| last == b':') || text.len() > 2 * stride + 2 {
        return None;
    }
    text.chunks(stride).zip([3600, 60, 1]).try_fold(0, |seconds, (part, unit)| {
        let ([tens @ b'0'..=b'9', ones @ b'0'..=b'9'] | [tens @ b'0'..=b'9', ones @ b'0'..=b'9', b':']) = *part else {
            return None;
        };
        let count = i64::from((tens - b'0') * 10 + (ones - b'0'));
        (unit == 3600 || count < 60).then_some(seconds + count * unit)
    })
}
