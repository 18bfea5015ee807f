//! Struct and Data: plain objects whose members are the hidden fields `%0`, `%1` and so on.

mod data;
mod structure;

use monoruby_vm::{
    Args, Array, Block, Builtin, Class, Definee, FromValue, Hash, Member, Method, MethodBody, Native, NativeEntry,
    Placement, RString, RecordLayout, Result, Symbol, Value, Visibility, Vm, primitive, ruby_method, sym,
};

use super::array::{hash_container, is_leaf};
use super::hash::{hash_store_pair, is_identifier};
use super::shared::{Equality, append_inspected, collect, mix_hash};
use crate::text::support::append;

#[derive(Clone, Copy)]
struct Layout(RecordLayout);

impl std::ops::Deref for Layout {
    type Target = RecordLayout;

    fn deref(&self) -> &RecordLayout {
        &self.0
    }
}

#[derive(Clone, Copy)]
struct Record {
    object: Value,
    layout: Layout,
}

pub(super) fn define(vm: &mut Vm) {
    let structure = vm.define_class("Struct", vm.classes.object);
    vm.mix_in(structure, vm.classes.enumerable, false);
    let data = vm.define_class("Data", vm.classes.object);
    vm.undefine_singleton_method(data, sym!("new"));
}

impl Layout {
    fn new(vm: &mut Vm, names: &[Value], keyword_init: Option<bool>) -> Result<Layout> {
        let (mut members, seen) = (Vec::new(), Hash::new(vm));
        for (index, &name) in names.iter().enumerate() {
            let name = Symbol::from_value(vm, name)?;
            if seen.insert(vm, name.into(), Value::TRUE)?.is_some() {
                return Err(vm.argument_error(format!("duplicate member: {name}")));
            }
            members.push(Member { name, field: Symbol::new(&format!("%{index}")), index: index as u32 });
        }
        Ok(Layout(RecordLayout { members: members.leak(), keyword_init, shortcut: Box::leak(Box::default()) }))
    }

    fn of(vm: &mut Vm, class: Class) -> Result<Layout> {
        vm.record_layout(class).map(Layout).ok_or_else(|| vm.type_error("uninitialized struct"))
    }

    fn named(self, name: Symbol) -> Option<Member> {
        self.members.iter().copied().find(|member| member.name == name)
    }

    fn names(self, vm: &mut Vm) -> Result<Array> {
        collect(vm, self.members.iter(), |_, member| Ok(member.name.into()))
    }

    /// Gives a new class this layout, its readers and these class methods.
    fn install(self, vm: &mut Vm, class: Class, class_methods: &'static [Builtin]) -> Result<()> {
        let layout = Native::new(vm, vm.classes.object, self.0);
        vm.set_field(class.value(), sym!("%layout"), layout.value());
        let metaclass = vm.metaclass(class);
        for builtin in class_methods.iter().chain([&MEMBERS]) {
            for name in builtin.names {
                put_public_method(vm, metaclass, Symbol::new(name), MethodBody::Native(builtin));
            }
        }
        self.members
            .iter()
            .try_for_each(|member| add_accessor(vm, class, member.name, MethodBody::Reader(member.field)))
    }
}

/// A method that each new class gets in its own singleton class.
const fn class_method(names: &'static [&'static str], arity: i32, entry: NativeEntry) -> Builtin {
    Builtin { module: module_path!(), owner: "", names, placement: Placement::Singleton, arity, intrinsic: None, entry }
}

static MEMBERS: Builtin = class_method(
    &["members"],
    0,
    monoruby_vm::native_entry!(|vm, class, args| Ok(layout_for_query(vm, class, args)?.names(vm)?.value())),
);

/// For a class method without parameters.
fn layout_for_query(vm: &mut Vm, class: Value, args: &Args) -> Result<Layout> {
    vm.check_arity(args.values().len(), 0, Some(0))?;
    let class = Class::from_value(vm, class)?;
    Layout::of(vm, class)
}

fn put_public_method(vm: &mut Vm, class: Class, name: Symbol, body: MethodBody) {
    vm.put_method(class, Method::new(name, class, Visibility::Public, body));
}

fn add_accessor(vm: &mut Vm, owner: Class, name: Symbol, body: MethodBody) -> Result<()> {
    vm.add_method(Method { name, original_name: name, owner, visibility: Visibility::Public, body })
}

/// Tells the superclass, and runs the class's body.
fn finish_class(vm: &mut Vm, superclass: Class, class: Class, body: Option<Block>) -> Result<Class> {
    vm.call_hook(superclass.value(), sym!("inherited"), class.value())?;
    if let Some(body) = body {
        let body = body.to_proc().rebind(vm, class.value(), Definee::Module(class));
        vm.call_block(body, &[class.value()])?;
    }
    Ok(class)
}

impl FromValue for Record {
    fn from_value(vm: &mut Vm, object: Value) -> Result<Record> {
        Ok(Record { object, layout: Layout::of(vm, vm.class_of(object))? })
    }
}

pub(crate) fn record_members(vm: &mut Vm, record: Value) -> Result<&'static [Member]> {
    Ok(Record::from_value(vm, record)?.layout.members)
}

impl Record {
    #[inline]
    fn get(self, vm: &mut Vm, member: Member) -> Value {
        vm.field_at(self.object, member.field, member.index, self.layout.shortcut).unwrap_or_default()
    }

    /// Sets every member, in order, so that all instances share a shape. Those past the values become nil.
    fn fill(self, vm: &mut Vm, values: &[Value]) {
        let members = self.layout.members.iter().enumerate();
        let fields = members.map(|(index, member)| (member.field, values.get(index).copied().unwrap_or_default()));
        vm.set_fields(self.object, fields, self.layout.shortcut);
    }

    /// The members that a pattern asks for, up to the first key for which `find` has none.
    fn deconstruct_keys(
        self,
        vm: &mut Vm,
        keys: Value,
        find: impl Fn(&mut Vm, Value) -> Result<(Value, Option<Member>)>,
    ) -> Result<Hash> {
        if keys.is_nil() {
            return to_h(vm, self, None);
        }
        let keys = keys.as_array().ok_or_else(|| vm.wrong_type_error(keys, "Array or nil"))?;
        let hash = Hash::new(vm);
        if keys.len() <= self.layout.members.len() {
            for key in keys.iter() {
                let (key, Some(member)) = find(vm, key)? else { break };
                let value = self.get(vm, member);
                hash.insert(vm, key, value)?;
            }
        }
        Ok(hash)
    }

    fn compare(self, vm: &mut Vm, other: Value, operator: Symbol, same: Equality) -> Result<bool> {
        if self.object == other || vm.real_class_of(self.object) != vm.real_class_of(other) {
            return Ok(self.object == other);
        }
        let other = Record { object: other, ..self };
        for &member in self.layout.members {
            let (left, right) = (self.get(vm, member), other.get(vm, member));
            let is_same = match !is_leaf(left) && left != right {
                true => vm.guard_recursion(operator, self.object, other.object, |vm| same(vm, left, right))?,
                false => Some(same(vm, left, right)?),
            };
            if is_same != Some(true) {
                // The comparison further up the stack decides for a record that contains itself.
                return Ok(is_same.is_none());
            }
        }
        Ok(true)
    }

    fn describe(self, vm: &mut Vm, kind: &str) -> Result<RString> {
        let class = vm.real_class_of(self.object);
        let name = class.name().filter(|name| !name.starts_with('#'));
        let text = RString::new(vm, &format!("#<{kind} {}", name.unwrap_or_default()));
        let listed = vm.guard_recursion(sym!("inspect"), self.object, Value::NIL, |vm| {
            let mut separator = if name.is_some() { " " } else { "" };
            for &member in self.layout.members {
                text.push_bytes(vm, std::mem::replace(&mut separator, ", ").as_bytes())?;
                self.describe_member(vm, text, member)?;
            }
            text.push_bytes(vm, b">")
        })?;
        Ok(listed.map_or_else(|| RString::new(vm, &format!("#<{kind} {}:...>", vm.describe_class(class))), |()| text))
    }

    fn describe_member(self, vm: &mut Vm, text: RString, member: Member) -> Result<()> {
        if is_identifier(vm, member.name, member.name.bytes())? {
            let label = RString::from_static(vm, member.name.bytes(), member.name.encoding());
            append(vm, text, label)?;
        } else {
            append_inspected(vm, text, member.name.into())?;
        }
        text.push_bytes(vm, b"=")?;
        let value = self.get(vm, member);
        append_inspected(vm, text, value)
    }
}

#[ruby_method("Struct", "members")]
#[ruby_method("Data", "members")]
#[primitive("struct_members")]
fn members(vm: &mut Vm, this: Record) -> Result<Array> {
    this.layout.names(vm)
}

#[ruby_method("Struct", "to_a", "values", "deconstruct")]
#[ruby_method("Data", "deconstruct")]
fn values(vm: &mut Vm, this: Record) -> Result<Array> {
    collect(vm, this.layout.members.iter(), |vm, &member| Ok(this.get(vm, member)))
}

#[ruby_method("Struct", "to_h")]
#[ruby_method("Data", "to_h")]
fn to_h(vm: &mut Vm, this: Record, block: Option<Block>) -> Result<Hash> {
    let hash = Hash::with_capacity(vm, this.layout.members.len())?;
    for &member in this.layout.members {
        let (key, value) = (member.name.into(), this.get(vm, member));
        match block {
            Some(block) => vm.call_block(block, &[key, value]).and_then(|pair| hash_store_pair(vm, hash, pair))?,
            None => drop(hash.insert(vm, key, value)?),
        }
    }
    Ok(hash)
}

#[ruby_method("Struct", "==")]
#[ruby_method("Data", "==")]
fn equals(vm: &mut Vm, this: Record, other: Value) -> Result<bool> {
    this.compare(vm, other, sym!("=="), Vm::is_equal)
}

#[ruby_method("Struct", "eql?")]
#[ruby_method("Data", "eql?")]
fn is_eql(vm: &mut Vm, this: Record, other: Value) -> Result<bool> {
    this.compare(vm, other, sym!("eql?"), Vm::is_eql)
}

#[ruby_method("Struct", "hash")]
#[ruby_method("Data", "hash")]
fn hash_code(vm: &mut Vm, this: Record) -> Result<Value> {
    let members = this.layout.members;
    let combine = |vm: &mut Vm| {
        members.iter().try_fold(vm.real_class_of(this.object).value().bits(), |mixed, &member| {
            let value = this.get(vm, member);
            mix_hash(vm, mixed, value)
        })
    };
    let may_recur = members.iter().any(|&member| !is_leaf(this.get(vm, member)));
    let hash = if may_recur { hash_container(vm, this.object, combine)? } else { combine(vm)? };
    Ok(Value::fixnum(hash as i64 >> 1))
}

fn copy_members(vm: &mut Vm, this: Record, original: Value) -> Result<Value> {
    if this.object != original {
        vm.check_frozen(this.object)?;
        if vm.real_class_of(this.object) != vm.real_class_of(original) {
            return Err(vm.type_error("initialize_copy should take same class object"));
        }
        for &member in this.layout.members {
            let value = Record { object: original, ..this }.get(vm, member);
            // `dup` has copied the fields already.
            if value.is_nil() || this.get(vm, member) != value {
                vm.set_field(this.object, member.field, value);
            }
        }
    }
    Ok(this.object)
}
