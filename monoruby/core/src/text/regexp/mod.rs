//! Regexp, MatchData, `$~`, and the String methods that take patterns.
//!
//! A [`Regexp`] object shares a cached [`pattern::Pattern`], which is compiled once for each way of reading text that
//! it meets. Every String method searches through a [`needle::Needle`], which is a Regexp or a plain String.

mod age;
mod construct;
mod dead_ends;
mod display;
mod groups;
mod last_match;
mod locate;
mod match_data;
mod matcher;
mod matching;
mod needle;
mod oniguruma;
mod pattern;
mod program;
mod scanning;
mod split;
mod substitute;
mod timeout;
mod translate;

use std::ops::Range;
use std::rc::Rc;

use monoruby_vm::{Allocator, Class, Native, NativeData, RString, Result, Tracer, Value, Vm, sym};

use match_data::MatchData;
use needle::Needle;
use pattern::Pattern;
pub use scanning::{Reach, Scan};

#[derive(Default)]
struct Regexp {
    /// `None` until `initialize` has run.
    pattern: Option<Rc<Pattern>>,
    /// The frozen String that `source` returns, made on demand.
    source: Value,
    timeout: Option<f64>,
    dead_ends: dead_ends::DeadEnds,
}

impl NativeData for Regexp {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.source);
    }
}

#[derive(Clone, Copy)]
struct Classes {
    regexp: Class,
    match_data: Class,
    error: Class,
    timeout_error: Class,
}

#[derive(Default)]
struct State {
    classes: Option<Classes>,
    patterns: pattern::Cache,
    /// `Regexp.timeout`
    timeout: Option<f64>,
}

impl NativeData for State {}

#[inline]
fn classes(vm: &mut Vm) -> Classes {
    vm.state::<State>().classes.expect("`define` runs before any Ruby code")
}

pub(super) fn define(vm: &mut Vm) {
    let regexp = vm.define_class("Regexp", vm.classes.object);
    regexp.data().allocator.set(Allocator::Custom(|vm, class| Ok(Native::new(vm, class, Regexp::default()).value())));
    for (name, bit) in pattern::OPTION_NAMES {
        vm.define_constant(regexp, name, Value::fixnum(bit.into()));
    }
    let error = vm.define_class("RegexpError", vm.classes.standard_error);
    let timeout_error = vm.define_class("Regexp::TimeoutError", error);

    // Only `dup` and `clone` may allocate one.
    let match_data = vm.define_class("MatchData", vm.classes.object);
    match_data.data().allocator.set(Allocator::Custom(MatchData::allocate));
    for name in [sym!("new"), sym!("allocate")] {
        vm.undefine_singleton_method(match_data, name);
    }

    vm.state::<State>().classes = Some(Classes { regexp, match_data, error, timeout_error });
    last_match::define(vm);
}

#[inline]
fn pattern_of(vm: &mut Vm, regexp: Native<Regexp>) -> Result<Rc<Pattern>> {
    regexp.get(vm).pattern.clone().ok_or_else(|| vm.type_error("uninitialized Regexp"))
}

pub(crate) fn is_regexp(value: Value) -> bool {
    value.as_native::<Regexp>().is_some()
}

/// The bytes that a group, given by number or name, captures in the first match. Sets `$~`.
pub(crate) fn find_group(vm: &mut Vm, regexp: Value, string: RString, group: Value) -> Result<Option<Range<usize>>> {
    let needle = Needle::new(vm, regexp, string)?;
    let Some((_, found)) = needle.match_from(vm, string, 0)? else { return Ok(None) };
    let number = match_data::group_number(vm, found, group)?;
    let groups = &found.get(vm).groups;
    let number = if number < 0 { Some(number + groups.count() as i64).filter(|&it| it > 0) } else { Some(number) };
    Ok(number.and_then(|number| groups.get(number as usize)))
}
