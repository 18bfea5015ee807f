//! Reflection on constants.

use std::collections::HashSet;

use monoruby_vm::{Array, Class, Constant, FromValue, RString, Result, Symbol, Value, Vm, ruby_method};

use crate::kernel::array_of;
use crate::kernel::control::source_location;
use crate::kernel::names::NameKind;

/// Where one name of a path such as `A::B` is looked for.
#[derive(Clone, Copy)]
struct Lookup {
    scope: Class,
    name: Symbol,
    inherit: bool,
    /// Only the first name of a path may come from Object.
    first: bool,
}

impl Lookup {
    fn find(self, vm: &Vm) -> Option<(Class, Constant)> {
        let Lookup { scope, name, .. } = self;
        match (self.inherit, self.first) {
            (false, _) => scope.find_own_constant(name),
            (true, false) => vm.find_scoped_constant(scope, name),
            (true, true) => scope
                .find_constant(name)
                .or_else(|| scope.is_module().then(|| vm.classes.object.find_constant(name))?),
        }
    }

    fn get(self, vm: &mut Vm) -> Result<Value> {
        vm.load_constant(self.name, |vm| self.find(vm))?.map_or_else(|| vm.missing_constant(self.scope, self.name), Ok)
    }
}

/// The scope that a path starts from, and its names. A Symbol is always a single name.
fn parse_path(vm: &mut Vm, this: Class, path: Value) -> Result<(Class, Vec<Symbol>)> {
    if path.as_symbol().is_some() {
        return Ok((this, vec![NameKind::Constant.check(vm, this, path)?]));
    }
    let whole = RString::from_value(vm, path)?.to_symbol();
    let (scope, mut rest) =
        whole.bytes().strip_prefix(b"::").map_or((this, whole.bytes()), |it| (vm.classes.object, it));
    let mut names = Vec::new();
    loop {
        let end = rest.windows(2).position(|pair| pair == b"::");
        let part = &rest[..end.unwrap_or(rest.len())];
        let name = if part.is_empty() { whole } else { Symbol::from_bytes(part, whole.encoding()) };
        names.push(NameKind::Constant.check(vm, this, name)?);
        match end {
            Some(end) => rest = &rest[end + 2..],
            None => return Ok((scope, names)),
        }
    }
}

/// Follows a path to its last name. If the path is `optional`, a missing scope gives `None`.
fn follow(vm: &mut Vm, this: Class, path: Value, inherit: Option<bool>, optional: bool) -> Result<Option<Lookup>> {
    let (scope, names) = parse_path(vm, this, path)?;
    let mut lookup = Lookup { scope, name: names[0], inherit: inherit.unwrap_or(true), first: true };
    for &name in &names[1..] {
        if optional && lookup.find(vm).is_none() {
            return Ok(None);
        }
        let scope = lookup.get(vm)?;
        let Some(scope) = scope.as_class() else {
            let path = vm.to_s(path)?.to_string_lossy();
            return Err(vm.type_error(format!("{path} does not refer to class/module")));
        };
        lookup = Lookup { scope, name, first: false, ..lookup };
    }
    Ok(Some(lookup))
}

#[ruby_method("Module", "const_get")]
fn get(vm: &mut Vm, this: Class, path: Value, inherit: Option<bool>) -> Result<Option<Value>> {
    follow(vm, this, path, inherit, false)?.map(|lookup| lookup.get(vm)).transpose()
}

#[ruby_method("Module", "const_defined?")]
fn is_defined(vm: &mut Vm, this: Class, path: Value, inherit: Option<bool>) -> Result<bool> {
    Ok(follow(vm, this, path, inherit, true)?.and_then(|lookup| lookup.find(vm)).is_some())
}

#[ruby_method("Module", "const_source_location")]
fn location(vm: &mut Vm, this: Class, path: Value, inherit: Option<bool>) -> Result<Option<Array>> {
    // A constant whose autoload has begun counts as missing, but still has its place.
    let loading = |lookup: Lookup| lookup.scope.own_constant(lookup.name).filter(|constant| constant.loading);
    let lookup = follow(vm, this, path, inherit, true)?;
    let found = lookup.and_then(|lookup| loading(lookup).or_else(|| Some(lookup.find(vm)?.1)));
    Ok(found.map(|constant| match constant.location {
        Some((path, line)) => source_location(vm, path, line),
        None => Array::new(vm),
    }))
}

#[ruby_method("Module", "const_set")]
fn set(vm: &mut Vm, this: Class, name: Symbol, value: Value) -> Result<Value> {
    NameKind::Constant.check(vm, this, name)?;
    vm.set_constant(this, name, value).map(|()| value)
}

#[ruby_method("Module", "const_missing")]
fn missing(vm: &mut Vm, this: Class, name: Symbol) -> Result<()> {
    Err(vm.uninitialized_constant_error(this, name))
}

fn require_own(vm: &mut Vm, module: Class, name: Symbol) -> Result<Constant> {
    vm.check_class_frozen(module)?;
    module.own_constant(name).ok_or_else(|| {
        vm.name_error(format!("constant {}::{name} not defined", vm.describe_class(module)), name, module.value())
    })
}

#[ruby_method("Module", "remove_const", private)]
fn remove(vm: &mut Vm, this: Class, name: Symbol) -> Result<Option<Value>> {
    if !NameKind::Constant.allows(name) {
        return Err(vm.name_error(format!("'{name}' is not allowed as a constant name"), name, this.value()));
    }
    if require_own(vm, this, name)?.deprecated {
        vm.warn_of_deprecated_constant(this, name)?;
    }
    Ok(vm.remove_constant(this, name).and_then(|constant| constant.value))
}

fn change(vm: &mut Vm, module: Class, names: &[Value], change: fn(&mut Constant)) -> Result<()> {
    for &name in names {
        let name = Symbol::from_value(vm, name)?;
        let mut constant = require_own(vm, module, name)?;
        change(&mut constant);
        vm.put_constant(module, name, constant);
    }
    Ok(())
}

#[ruby_method("Module", "private_constant")]
fn private_constant(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Class> {
    change(vm, this, names, |constant| constant.private = true).map(|()| this)
}

#[ruby_method("Module", "public_constant")]
fn public_constant(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Class> {
    change(vm, this, names, |constant| constant.private = false).map(|()| this)
}

#[ruby_method("Module", "deprecate_constant")]
fn deprecate_constant(vm: &mut Vm, this: Class, names: &[Value]) -> Result<Class> {
    change(vm, this, names, |constant| constant.deprecated = true).map(|()| this)
}

fn public_names(vm: &mut Vm, modules: impl IntoIterator<Item = Class>) -> Result<Array> {
    let (mut seen, mut names) = (HashSet::new(), Vec::new());
    for module in modules {
        let constants = module.data().constants.borrow();
        names.extend(constants.iter().filter(|(name, it)| seen.insert(**name) && !it.private).map(|(name, _)| *name));
    }
    array_of(vm, names)
}

#[ruby_method("Module", "constants")]
fn constants(vm: &mut Vm, this: Class, inherit: Option<bool>) -> Result<Array> {
    let object = vm.classes.object;
    let ancestors = if inherit == Some(false) { Vec::new() } else { this.ancestors() };
    public_names(vm, [this].into_iter().chain(ancestors.into_iter().take_while(|&it| it != object || this == object)))
}

/// `Module.constants` lists those that the caller can name.
#[ruby_method("Module", "constants", singleton)]
fn visible_constants(vm: &mut Vm, this: Class, inherit: Option<bool>) -> Result<Array> {
    match vm.caller_position().filter(|_| inherit.is_none() && this == vm.classes.module) {
        Some((code, _)) => {
            let inherited = [code.scope.module, vm.classes.object].into_iter().flat_map(Class::ancestors);
            public_names(vm, code.scope.nesting().chain(inherited))
        }
        None => constants(vm, this, inherit),
    }
}
