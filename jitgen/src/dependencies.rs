//! Assumptions. Each names the change that could break it, and can be checked again when that happens, so redefining
//! one method or constant invalidates only the code that would now get another answer.

use monoruby_vm::bytecode::Op;
use monoruby_vm::{Array, Change, Class, Code, FieldId, Method, ShapeId, Site, Symbol, Value, Vm, sym};

#[derive(Clone, Copy)]
pub enum Assumption {
    /// The site's call finds this method on the class.
    Call {
        site: &'static Site,
        class: Class,
        method: &'static Method,
    },
    /// A plain lookup finds this, or nothing.
    Method {
        class: Class,
        name: Symbol,
        method: Option<&'static Method>,
    },
    /// `scope::name` has this value, or without a scope, `name` as seen from the code.
    Constant {
        code: &'static Code,
        scope: Option<Class>,
        name: Symbol,
        value: Value,
    },
    /// `===` on the patterns of the site's switch is the builtin one.
    Switch(&'static Site),
    Global(Symbol),
    StableShape(ShapeId),
    /// The field of this name, in objects of this shape, keeps its type.
    FieldType {
        field: FieldId,
        shape: ShapeId,
        name: Symbol,
    },
    /// The class does not have the module among its ancestors.
    Outside {
        class: Class,
        module: Class,
    },
    /// The class variable, as seen from `scope`, is in this cell.
    ClassVariable {
        scope: Class,
        name: Symbol,
        cell: Array,
    },
    Unexposed(&'static Code),
}

/// The value of a constant, if reading it has no other effect.
pub fn constant_value(vm: &Vm, code: &'static Code, scope: Option<Class>, name: Symbol) -> Option<Value> {
    let found = match scope {
        Some(scope) => vm.find_scoped_constant(scope, name).filter(|found| !found.1.private),
        None => vm.find_lexical_constant(code.scope, name),
    };
    found?.1.plain_value()
}

impl Assumption {
    pub fn threat(&self) -> Change {
        match *self {
            Assumption::Call { site, method, .. } => Change::Method(site.method_name().unwrap_or(method.name)),
            Assumption::Method { name, .. } => Change::Method(name),
            Assumption::Constant { name, .. } => Change::Constant(name),
            Assumption::Switch(_) => Change::Method(sym!("===")),
            Assumption::Global(name) => Change::Global(name),
            Assumption::StableShape(shape) => Change::ShapeLeft(shape),
            Assumption::FieldType { field, .. } => Change::FieldWidened(field),
            Assumption::Outside { module, .. } => Change::MixedIn(module),
            Assumption::ClassVariable { name, .. } => Change::ClassVariable(name),
            Assumption::Unexposed(code) => Change::Exposed(code),
        }
    }

    /// Equal for assumptions that always stand or fall together.
    pub fn key(&self) -> (Change, usize, usize) {
        let address = |class: Class| class.value().bits() as usize;
        let (one, other) = match *self {
            Assumption::Call { site, class, .. } if site.resolves_plainly() => (address(class), 0),
            Assumption::Call { site, class, .. } => (address(class), std::ptr::from_ref(site) as usize),
            Assumption::Method { class, .. }
            | Assumption::Outside { class, .. }
            | Assumption::ClassVariable { scope: class, .. } => (address(class), 0),
            Assumption::Constant { code, scope, .. } => {
                (scope.map_or(0, address), std::ptr::from_ref(code.scope) as usize)
            }
            Assumption::Switch(site) => (0, std::ptr::from_ref(site) as usize),
            _ => (0, 0),
        };
        (self.threat(), one, other)
    }

    /// Call after its threat has happened.
    pub fn survives(&self, vm: &mut Vm) -> bool {
        let same = |old: Option<&Method>, new: Option<&Method>| match (old, new) {
            (Some(old), Some(new)) => old.same_as(new),
            (old, new) => old.is_none() && new.is_none(),
        };
        match *self {
            Assumption::Call { site, class, method } => same(Some(method), vm.find_method_for_site(site, class)),
            Assumption::Method { class, name, method } => same(method, vm.find_method(class, name)),
            Assumption::Constant { code, scope, name, value } => constant_value(vm, code, scope, name) == Some(value),
            Assumption::Switch(site) => matches!(site.op, Op::Switch(switch) if vm.switch_is_valid(site.code, switch)),
            Assumption::Outside { class, module } => !class.inherits(module),
            Assumption::ClassVariable { scope, name, cell } => scope.variable_cell(name).is_some_and(|it| it.1 == cell),
            _ => false,
        }
    }
}
