//! An object's variables as a dump sees them.

use monoruby_vm::{Hash, Result, Symbol, Value, Vm, primitive};
use smallvec::SmallVec;

/// A dump may name a variable anything. One that is no instance variable goes into a field with this prefix, so that
/// it cannot stand in for a builtin's hidden state.
const FOREIGN: &[u8] = b"%%";

#[derive(Clone, Copy)]
pub struct Variable {
    pub name: Symbol,
    pub field: Symbol,
}

pub type Variables = SmallVec<[Variable; 8]>;

pub fn is_instance_variable(name: Symbol) -> bool {
    name.bytes().starts_with(b"@")
}

/// Oldest first.
pub fn variables_of(vm: &Vm, object: Value) -> Variables {
    if vm.shapes[object.shape()].field_count == 0 {
        return Variables::new();
    }
    let visible = vm.shapes.fields(object.shape()).filter_map(|(field, _)| {
        let foreign = || Some(Symbol::from_bytes(field.bytes().strip_prefix(FOREIGN)?, field.encoding()));
        Some(Variable { name: if is_instance_variable(field) { field } else { foreign()? }, field })
    });
    let mut variables: Variables = visible.collect();
    variables.reverse();
    variables
}

#[primitive("marshal_set_variable")]
pub fn set_variable(vm: &mut Vm, object: Value, name: Symbol, value: Value) -> Result<()> {
    let foreign = || Symbol::from_bytes(&[FOREIGN, name.bytes()].concat(), name.encoding());
    vm.set_ivar(object, if is_instance_variable(name) { name } else { foreign() }, value)
}

/// Names and values.
#[primitive]
fn marshal_variables(vm: &mut Vm, object: Value) -> Result<Hash> {
    let variables = Hash::new(vm);
    for Variable { name, field } in variables_of(vm, object) {
        let value = vm.ivar(object, field).unwrap_or_default();
        variables.insert(vm, name.into(), value)?;
    }
    Ok(variables)
}
