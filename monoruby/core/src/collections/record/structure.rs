//! What Struct does not share with Data.

use monoruby_vm::{
    Args, Array, Block, Builtin, Class, FromValue, Hash, Keywords, MethodBody, RString, Result, Symbol, Value, Vm,
    native_entry, primitive, ruby_method, sym,
};

use super::{
    Layout, Member, Record, add_accessor, class_method, copy_members, finish_class, layout_for_query,
    put_public_method, values,
};
use crate::collections::shared::dig_into;

static CLASS_METHODS: [Builtin; 2] = [
    class_method(&["keyword_init?"], 0, native_entry!(takes_keywords)),
    class_method(&["inspect"], 0, native_entry!(inspect_class)),
];

fn takes_keywords(vm: &mut Vm, class: Value, args: &Args) -> Result<Value> {
    Ok(layout_for_query(vm, class, args)?.keyword_init.into())
}

fn inspect_class(vm: &mut Vm, class: Value, args: &Args) -> Result<Value> {
    let note = if layout_for_query(vm, class, args)?.keyword_init == Some(true) { "(keyword_init: true)" } else { "" };
    let class = Class::from_value(vm, class)?;
    Ok(RString::new(vm, &(vm.describe_class(class) + note)).value())
}

#[ruby_method("Struct", "new", singleton)]
fn define_class(vm: &mut Vm, this: Class, names: &[Value], options: Keywords, body: Option<Block>) -> Result<Class> {
    let [keyword_init] = options.take(vm, [sym!("keyword_init")])?;
    let (class_name, names) = match names {
        [first, rest @ ..] if first.as_symbol().is_none() => (first.non_nil(), rest),
        _ => (None, names),
    };
    let layout = Layout::new(vm, names, keyword_init.and_then(Value::non_nil).map(Value::is_truthy))?;
    let class = vm.new_class(this);
    if let Some(name) = class_name {
        name_class(vm, this, name, class)?;
    }
    // The JIT knows the body of `Class#new`, which `Struct.new` hides.
    let (metaclass, new) = (vm.metaclass(class), vm.require_method(vm.classes.class, sym!("new"))?);
    put_public_method(vm, metaclass, sym!("new"), new.body);
    put_public_method(vm, metaclass, sym!("[]"), new.body);
    layout.install(vm, class, &CLASS_METHODS)?;
    for member in layout.members {
        let writer = Symbol::from_bytes(&[member.name.bytes(), b"="].concat(), member.name.encoding());
        add_accessor(vm, class, writer, MethodBody::Writer(member.field))?;
    }
    finish_class(vm, this, class, body)
}

fn name_class(vm: &mut Vm, scope: Class, name: Value, class: Class) -> Result<()> {
    let name = RString::from_value(vm, name)?.to_symbol();
    let spelling = name.to_string();
    if !spelling.starts_with(char::is_uppercase) || !crate::collections::hash::is_identifier(vm, name, name.bytes())? {
        return Err(vm.name_error(format!("identifier {name} needs to be constant"), name, scope.value()));
    }
    if vm.remove_constant(scope, name).is_some() {
        vm.warn(format!("redefining constant {}::{name}", vm.describe_class(scope)))?;
    }
    vm.set_constant(scope, name, class.value())
}

#[ruby_method("Struct", "initialize", private, intrinsic = InitializeStruct)]
fn initialize(vm: &mut Vm, this: Record, args: &Args) -> Result<()> {
    vm.check_frozen(this.object)?;
    let values = args.values();
    let by_name = this.layout.keyword_init.unwrap_or(args.has_keywords() && values.len() == 1);
    if !by_name || values.is_empty() {
        if values.len() > this.layout.members.len() {
            return Err(vm.argument_error("struct size differs"));
        }
        this.fill(vm, values);
        return Ok(());
    }
    let Some(pairs) = values[0].as_hash().filter(|_| values.len() == 1) else {
        return vm.check_arity(values.len(), 0, Some(0));
    };
    this.fill(vm, &[]);
    let mut unknown = Vec::new();
    for (key, value) in pairs.iter() {
        match this.layout.find(vm, key)? {
            Some(member) => vm.set_field(this.object, member.field, value),
            None => unknown.push(vm.to_s(key)?.to_string_lossy()),
        }
    }
    if unknown.is_empty() {
        Ok(())
    } else {
        Err(vm.argument_error(format!("unknown keywords: {}", unknown.join(", "))))
    }
}

#[ruby_method("Struct", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Record, original: Value) -> Result<Value> {
    copy_members(vm, this, original)
}

#[ruby_method("Struct", "size", "length")]
#[primitive("struct_size")]
fn size(_vm: &Vm, this: Record) -> usize {
    this.layout.members.len()
}

fn name_of(key: Value) -> Option<Symbol> {
    key.as_symbol().or_else(|| key.as_string().map(RString::to_symbol))
}

impl Layout {
    /// A negative index counts from the end.
    fn at(self, index: i64) -> Option<Member> {
        let index = if index < 0 { index + self.members.len() as i64 } else { index };
        self.members.get(usize::try_from(index).ok()?).copied()
    }

    /// The member that a name or an index stands for.
    fn find(self, vm: &mut Vm, key: Value) -> Result<Option<Member>> {
        match name_of(key) {
            Some(name) => Ok(self.named(name)),
            None => Ok(self.at(i64::from_value(vm, key)?)),
        }
    }
}

#[ruby_method("Struct", "deconstruct_keys")]
fn deconstruct_keys(vm: &mut Vm, this: Record, keys: Value) -> Result<Hash> {
    this.deconstruct_keys(vm, keys, |vm, key| Ok((key, this.layout.find(vm, key)?)))
}

fn require_member(vm: &mut Vm, record: Record, key: Value) -> Result<Member> {
    let Some(name) = name_of(key) else { return require_index(vm, record, key) };
    record.layout.named(name).ok_or_else(|| vm.name_error(format!("no member '{name}' in struct"), name, record.object))
}

fn require_index(vm: &mut Vm, record: Record, index: Value) -> Result<Member> {
    let index = i64::from_value(vm, index)?;
    record.layout.at(index).ok_or_else(|| {
        let problem = if index < 0 { "small" } else { "large" };
        vm.index_error(format!("offset {index} too {problem} for struct(size:{})", record.layout.members.len()))
    })
}

#[ruby_method("Struct", "[]")]
#[primitive("struct_get")]
fn get(vm: &mut Vm, this: Record, key: Value) -> Result<Value> {
    require_member(vm, this, key).map(|member| this.get(vm, member))
}

#[ruby_method("Struct", "[]=")]
fn set(vm: &mut Vm, this: Record, key: Value, value: Value) -> Result<Value> {
    let member = require_member(vm, this, key)?;
    vm.set_ivar(this.object, member.field, value).map(|()| value)
}

#[ruby_method("Struct", "dig")]
fn dig(vm: &mut Vm, this: Record, key: Value, path: &[Value]) -> Result<Value> {
    let value = this.layout.find(vm, key)?.map(|member| this.get(vm, member));
    dig_into(vm, value.into(), path)
}

#[ruby_method("Struct", "values_at")]
fn values_at(vm: &mut Vm, this: Record, selectors: &[Value]) -> Result<Array> {
    let selected = Array::new(vm);
    for &selector in selectors {
        if selector.as_range().is_some() {
            let values = values(vm, this)?;
            let span = vm.send(values.value(), sym!("values_at"), &[selector])?;
            Array::from_value(vm, span).and_then(|span| selected.concat(vm, span))?;
        } else {
            let value = require_index(vm, this, selector).map(|member| this.get(vm, member))?;
            selected.push(vm, value)?;
        }
    }
    Ok(selected)
}

#[ruby_method("Struct", "inspect", "to_s")]
fn inspect(vm: &mut Vm, this: Record) -> Result<RString> {
    this.describe(vm, "struct")
}
