//! What `startup/deferred/marshal/` needs to see and rebuild an object without calling its methods.

use monoruby_vm::{Array, Class, Encoding, Hash, Kind, RString, Result, Symbol, Value, Vm, primitive, sym};

/// A dump may name a variable anything. One that is no instance variable goes into a field with this prefix, so that
/// it cannot stand in for a builtin's hidden state.
const FOREIGN: &[u8] = b"%%";

#[primitive]
fn marshal_kind(_vm: &Vm, object: Value) -> Symbol {
    match object.kind() {
        Kind::Object => sym!("object"),
        Kind::Array => sym!("array"),
        Kind::String => sym!("string"),
        Kind::Hash => sym!("hash"),
        Kind::Range => sym!("range"),
        Kind::Class => sym!("module"),
        _ => sym!("native"),
    }
}

/// Names and values, or nil if there are none.
#[primitive]
fn marshal_variables(vm: &mut Vm, object: Value) -> Result<Option<Hash>> {
    let mut variables = None;
    for field in vm.field_names(object) {
        let name = match field.bytes().strip_prefix(FOREIGN) {
            Some(name) => Symbol::from_bytes(name, field.encoding()),
            None if field.bytes().starts_with(b"@") => field,
            None => continue,
        };
        let value = vm.ivar(object, field).unwrap_or_default();
        variables.get_or_insert_with(|| Hash::new(vm)).insert(vm, name.into(), value)?;
    }
    Ok(variables)
}

#[primitive]
fn marshal_set_variable(vm: &mut Vm, object: Value, name: Symbol, value: Value) -> Result<()> {
    let is_ivar = name.bytes().starts_with(b"@");
    let field = if is_ivar { name } else { Symbol::from_bytes(&[FOREIGN, name.bytes()].concat(), name.encoding()) };
    vm.set_ivar(object, field, value)
}

#[primitive]
fn marshal_field(vm: &mut Vm, object: Value, name: Symbol) -> Option<Value> {
    vm.ivar(object, name)
}

#[primitive]
fn marshal_set_field(vm: &mut Vm, object: Value, name: Symbol, value: Value) {
    vm.set_field(object, name, value);
}

#[primitive]
fn marshal_allocate(vm: &mut Vm, class: Class) -> Result<Value> {
    vm.allocate_instance(class)
}

#[primitive]
fn marshal_responds(vm: &mut Vm, object: Value, name: Symbol) -> Result<bool> {
    vm.responds_to(object, name, true)
}

/// The modules that extend the object, the latest first, or nil if it has no singleton class.
#[primitive]
fn marshal_extensions(vm: &mut Vm, object: Value) -> Result<Option<Array>> {
    let Some(singleton) = vm.existing_singleton_class(object) else { return Ok(None) };
    if !singleton.method_names().is_empty() || marshal_variables(vm, singleton.value())?.is_some() {
        return Err(vm.type_error("singleton can't be dumped"));
    }
    let chain = singleton.data().chain.borrow().clone();
    let modules: Vec<_> = chain.into_iter().filter(|&it| it != singleton).map(Class::value).collect();
    Array::from_slice(vm, &modules).map(Some)
}

#[primitive]
fn marshal_bytes(vm: &mut Vm, string: RString) -> RString {
    let bytes = string.substring(vm, 0..string.len());
    bytes.set_encoding(Encoding::BINARY);
    bytes
}

#[primitive]
fn marshal_mark_keywords(_vm: &Vm, hash: Hash) {
    hash.mark_ruby2_keywords();
}

/// The module's own constant, even a private one. An autoload runs.
#[primitive]
fn marshal_constant(vm: &mut Vm, scope: Class, name: Symbol) -> Result<Option<Value>> {
    vm.load_constant(name, |_| scope.find_own_constant(name))
}
