//! What Data does not share with Struct.

use monoruby_vm::{
    Args, Array, Block, Builtin, Class, Conversion, FromValue, Hash, Intrinsic, Keywords, RString, Raised, Result,
    Symbol, Value, Vm, native_entry, ruby_method, sym,
};

use super::{Layout, Member, Record, class_method, copy_members, finish_class, to_h};

static CLASS_METHODS: [Builtin; 1] =
    [Builtin { intrinsic: Some(Intrinsic::DataNew), ..class_method(&["new", "[]"], -1, native_entry!(new)) }];

#[ruby_method("Data", "define", singleton)]
fn define_class(vm: &mut Vm, this: Class, names: &[Value], body: Option<Block>) -> Result<Class> {
    let layout = Layout::new(vm, names, None)?;
    if let Some(member) = layout.members.iter().find(|member| member.name.bytes().ends_with(b"=")) {
        return Err(vm.argument_error(format!("invalid data member: {}", member.name)));
    }
    let class = vm.new_class(this);
    layout.install(vm, class, &CLASS_METHODS)?;
    vm.undefine_singleton_method(class, sym!("define"));
    finish_class(vm, this, class, body)
}

/// `initialize` always gets keywords.
fn new(vm: &mut Vm, class: Value, args: &Args) -> Result<Value> {
    let class = Class::from_value(vm, class)?;
    let record = Record { layout: Layout::of(vm, class)?, object: vm.allocate_instance(class)? };
    let (members, values) = (record.layout.members, args.values());
    if args.has_keywords() {
        vm.check_arity(if values.len() > 1 { values.len() } else { 0 }, 0, Some(0))?;
        return vm.send_with(record.object, sym!("initialize"), args).map(|_| record.object);
    }
    vm.check_arity(values.len(), 0, Some(members.len()))?;
    if values.len() == members.len()
        && vm.method_of(record.object, sym!("initialize")).is_some_and(|it| it.is_builtin())
    {
        record.fill(vm, values);
        return Ok(record.object.freeze());
    }
    let keywords = Hash::new(vm);
    for (member, &value) in members.iter().zip(values) {
        keywords.insert(vm, member.name.into(), value)?;
    }
    call_initialize(vm, record.object, keywords, args.block())
}

fn call_initialize(vm: &mut Vm, object: Value, keywords: Hash, block: Option<Block>) -> Result<Value> {
    let arguments = [keywords.value()];
    vm.send_with(object, sym!("initialize"), &Args::new(&arguments).with_keywords(true).with_block(block))?;
    Ok(object)
}

#[ruby_method("Data", "initialize", private, intrinsic = InitializeData)]
fn initialize(vm: &mut Vm, this: Record, values: &[Value]) -> Result<()> {
    vm.check_frozen(this.object)?;
    let pairs = match *values {
        [] => Hash::new(vm),
        [only] if only.as_hash().is_some() => Hash::from_value(vm, only)?,
        _ => return vm.check_arity(values.len(), 0, Some(0)),
    };
    let (members, mut given, mut unknown) = (this.layout.members, Vec::new(), None);
    this.fill(vm, &[]);
    for (key, value) in pairs.iter() {
        match find(vm, this.layout, key)? {
            (_, Some(member)) => {
                vm.set_field(this.object, member.field, value);
                given.push(member.name);
            }
            (key, None) => unknown.get_or_insert_with(|| Array::new(vm)).push(vm, key)?,
        }
    }
    let mut missing = members.iter().filter(|member| !given.contains(&member.name)).peekable();
    if missing.peek().is_some() {
        return Err(keyword_error(vm, "missing", missing.map(|member| member.name.into())));
    }
    this.object.freeze();
    unknown.map_or(Ok(()), |keys| Err(keyword_error(vm, "unknown", keys.iter())))
}

/// The key as a Symbol or a String, and the member that it names.
fn find(vm: &mut Vm, layout: Layout, key: Value) -> Result<(Value, Option<Member>)> {
    let key = if key.as_symbol().is_some() {
        key
    } else {
        vm.try_convert(key, Conversion::TO_STR)?.map_or(key, RString::value)
    };
    Ok((key, layout.named(Symbol::from_value(vm, key)?)))
}

#[ruby_method("Data", "deconstruct_keys")]
fn deconstruct_keys(vm: &mut Vm, this: Record, keys: Value) -> Result<Hash> {
    this.deconstruct_keys(vm, keys, |vm, key| find(vm, this.layout, key))
}

fn keyword_error(vm: &mut Vm, problem: &str, keys: impl Iterator<Item = Value>) -> Raised {
    match keys.map(|key| vm.inspect(key)).collect::<Result<Vec<_>>>() {
        Ok(keys) => vm.argument_error(monoruby_vm::keyword_message(problem, &keys)),
        Err(raised) => raised,
    }
}

#[ruby_method("Data", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Record, original: Value) -> Result<Value> {
    copy_members(vm, this, original).map(Value::freeze)
}

#[ruby_method("Data", "with")]
fn with(vm: &mut Vm, this: Record, changes: Keywords) -> Result<Value> {
    let Some(changes) = changes.0 else { return Ok(this.object) };
    let keywords = to_h(vm, this, None)?;
    crate::collections::hash::insert_all(vm, keywords, changes)?;
    let copy = vm.allocate_instance(vm.real_class_of(this.object))?;
    call_initialize(vm, copy, keywords, None)
}

#[ruby_method("Data", "inspect", "to_s")]
fn inspect(vm: &mut Vm, this: Record) -> Result<RString> {
    this.describe(vm, "data")
}
