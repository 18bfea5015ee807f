//! ObjectSpace's view of the heap.

use std::collections::BTreeMap;

use monoruby_vm::{Array, Class, Hash, Kind, Result, Symbol, Value, Vm, primitive, ruby_method};

use super::statistics::{census, free_slots};
use crate::kernel::array_of;
use crate::kernel::object::object_with_id;

#[primitive]
fn object_space_instances(vm: &mut Vm, kind: Value) -> Result<Array> {
    let kind = kind.as_class().ok_or_else(|| vm.type_error("class or module required"))?;
    // Every class has a metaclass, asked for or not.
    let is_listed = |vm: &Vm, value: Value| {
        vm.is_a(value, kind) && value.as_class().and_then(|it| it.data().attached.get()?.as_class()).is_none()
    };
    if kind.inherits(vm.classes.module) {
        let modules: Vec<_> = vm.all_modules().filter(|module| is_listed(vm, module.value())).collect();
        return array_of(vm, modules);
    }
    vm.all_objects(is_listed)
}

/// What CRuby calls the layout of such an object, less the `T_`.
pub fn type_name(vm: &Vm, value: Value) -> &'static str {
    let by_class = |class: Class| match class.name()? {
        "Regexp" => Some("REGEXP"),
        "MatchData" => Some("MATCH"),
        "Struct" | "Data" => Some("STRUCT"),
        "IO" => Some("FILE"),
        "Rational" => Some("RATIONAL"),
        "Complex" => Some("COMPLEX"),
        _ => None,
    };
    match value.kind() {
        Kind::Array => "ARRAY",
        Kind::String => "STRING",
        Kind::Hash => "HASH",
        Kind::Float => "FLOAT",
        Kind::Bignum => "BIGNUM",
        Kind::Range => "STRUCT",
        Kind::Class if value.as_class().is_some_and(Class::is_module) => "MODULE",
        Kind::Class => "CLASS",
        kind => {
            let otherwise = if kind == Kind::Object { "OBJECT" } else { "DATA" };
            vm.class_of(value).lineage().find_map(by_class).unwrap_or(otherwise)
        }
    }
}

#[ruby_method("ObjectSpace", "count_objects", module_function)]
fn count_objects(vm: &mut Vm, _this: Value, into: Option<Value>) -> Result<Hash> {
    let into = into.map(|it| it.as_hash().ok_or_else(|| vm.type_error("non-hash given"))).transpose()?;
    let (counts, census) = (into.unwrap_or_else(|| Hash::new(vm)), census(vm));
    vm.check_frozen(counts)?;
    let objects = vm.all_objects(|_, _| true)?;
    let mut by_type = BTreeMap::from([("IMEMO", census.allocated.saturating_sub(objects.len()))]);
    objects.iter().for_each(|object| *by_type.entry(type_name(vm, object)).or_default() += 1);
    counts.iter().try_for_each(|(key, _)| counts.insert(vm, key, Value::fixnum(0)).map(drop))?;
    let totals = [("TOTAL".to_owned(), census.capacity), ("FREE".to_owned(), free_slots(census))];
    for (name, count) in totals.into_iter().chain(by_type.into_iter().map(|(name, it)| (format!("T_{name}"), it))) {
        counts.insert(vm, Symbol::new(&name).into(), Value::fixnum(count as i64))?;
    }
    Ok(counts)
}

#[ruby_method("ObjectSpace", "_id2ref", module_function)]
fn find_by_id(vm: &mut Vm, _this: Value, id: i64) -> Result<Value> {
    vm.warn_of_deprecation("ObjectSpace._id2ref is deprecated")?;
    object_with_id(vm, id).ok_or_else(|| vm.range_error(format!("{id} is not id value")))
}
