//! `$~`, and the variables that are views of it.

use monoruby_vm::{FromValue, Native, Result, Value, Vm, primitive, ruby_method};

use super::match_data::{self, MatchData};

fn current(vm: &mut Vm) -> Option<Native<MatchData>> {
    vm.last_match().as_native()
}

fn share(vm: &mut Vm) -> Value {
    current(vm).inspect(|found| found.get_mut(vm).is_shared = true).into()
}

fn view(vm: &mut Vm, part: fn(&mut Vm, Native<MatchData>) -> Value) -> Result<Value> {
    Ok(current(vm).map(|found| part(vm, found)).into())
}

fn assign(vm: &mut Vm, value: Value) -> Result<()> {
    if !value.is_nil() {
        Native::<MatchData>::from_value(vm, value)?;
    }
    vm.set_last_match(value);
    Ok(())
}

pub(super) fn define(vm: &mut Vm) {
    vm.define_global("$~", |vm| Ok(share(vm)), Some(assign));
    vm.define_global("$&", |vm| view(vm, match_data::whole), None);
    vm.define_global("$`", |vm| view(vm, match_data::pre_match), None);
    vm.define_global("$'", |vm| view(vm, match_data::post_match), None);
    vm.define_global("$+", |vm| view(vm, match_data::last_capture), None);
}

#[primitive]
fn match_group(vm: &mut Vm, group: Value) -> Result<Value> {
    current(vm).map_or(Ok(Value::NIL), |found| match_data::group(vm, found, group))
}

#[ruby_method("Regexp", "last_match", singleton)]
fn last_match(vm: &mut Vm, _: Value, group: Option<Value>) -> Result<Value> {
    match group {
        Some(group) => match_group(vm, group),
        None => Ok(share(vm)),
    }
}
