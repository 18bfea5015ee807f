//! Module and Class: making them, naming them, and their place in the hierarchy.

mod class_variables;
mod constants;
mod listing;
mod methods;
mod mixins;
mod refinements;
mod visibility;

use monoruby_vm::{Args, Array, Block, Class, Encoding, RString, Result, Symbol, Value, Vm, ruby_method, sym};

pub(super) use methods::attribute_location;

use super::array_of;
use super::eval::run_in_module;
use super::names::NameKind;

#[ruby_method("Module", "initialize", private)]
fn initialize_module(vm: &mut Vm, this: Class, body: Option<Block>) -> Result<()> {
    body.map_or(Ok(()), |body| run_in_module(vm, this, body, &Args::new(&[this.value()])).map(drop))
}

#[ruby_method("Class", "new", singleton)]
fn new_class(vm: &mut Vm, this: Class, superclass: Option<Value>, body: Option<Block>) -> Result<Value> {
    if this != vm.classes.class {
        return vm.allocate_instance(this);
    }
    let superclass = superclass.map_or(Ok(vm.classes.object), |superclass| vm.check_superclass(superclass))?;
    let class = vm.new_class(superclass);
    vm.call_hook(superclass.value(), sym!("inherited"), class.value())?;
    initialize_module(vm, class, body).map(|()| class.value())
}

#[ruby_method("Class", "allocate", singleton)]
fn allocate_class(vm: &mut Vm, this: Class) -> Result<Value> {
    if this == vm.classes.class { Ok(vm.new_uninitialized_class().value()) } else { vm.allocate_instance(this) }
}

#[ruby_method("Class", "initialize", private)]
fn initialize_class(vm: &mut Vm, this: Class, superclass: Option<Value>, body: Option<Block>) -> Result<()> {
    if this.inherits(vm.classes.basic_object) {
        return Err(vm.type_error("already initialized class"));
    }
    let superclass = superclass.map_or(Ok(vm.classes.object), |superclass| vm.check_superclass(superclass))?;
    vm.initialize_class(this, superclass);
    vm.call_hook(superclass.value(), sym!("inherited"), this.value())?;
    initialize_module(vm, this, body)
}

#[ruby_method("Class", "allocate")]
fn allocate(vm: &mut Vm, this: Class) -> Result<Value> {
    vm.allocate_instance(this)
}

#[ruby_method("Class", "superclass")]
fn superclass(vm: &mut Vm, this: Class) -> Result<Option<Class>> {
    match this.superclass() {
        None if this != vm.classes.basic_object => Err(vm.type_error("uninitialized class")),
        superclass => Ok(superclass),
    }
}

#[ruby_method("Class", "subclasses")]
fn subclasses(vm: &mut Vm, this: Class) -> Result<Array> {
    let subclasses = this.data().subclasses.borrow().clone();
    array_of(vm, subclasses.into_iter().rev())
}

#[ruby_method("Class", "attached_object")]
fn attached_object(vm: &mut Vm, this: Class) -> Result<Value> {
    let owner = this.data().attached.get();
    owner.ok_or_else(|| vm.type_error(format!("'{}' is not a singleton class", vm.describe_class(this))))
}

#[ruby_method("Module", "singleton_class?")]
fn is_singleton_class(_vm: &Vm, this: Class) -> bool {
    this.is_singleton()
}

fn encoding_of_name(name: &str) -> Encoding {
    if name.is_ascii() { Encoding::US_ASCII } else { Encoding::UTF_8 }
}

#[ruby_method("Module", "name")]
fn name(vm: &mut Vm, this: Class) -> Option<RString> {
    if let Some(known) = this.data().name_string.get() {
        return Some(known);
    }
    let foreign = this.data().foreign_name.get().map(|name| (name.bytes(), name.encoding()));
    let (bytes, encoding) = foreign.or_else(|| this.name().map(|name| (name.as_bytes(), encoding_of_name(name))))?;
    this.data().name_string.set(Some(vm.string_literal(bytes, encoding)));
    this.data().name_string.get()
}

#[ruby_method("Module", "to_s", "inspect")]
fn to_s(vm: &mut Vm, this: Class) -> Result<RString> {
    if let Some(name) = this.data().foreign_name.get() {
        return RString::from_bytes(vm, name.bytes(), name.encoding());
    }
    let text = match (this.data().attached.get().and_then(Value::as_class), this.data().refined.get()) {
        (Some(owner), _) => format!("#<Class:{}>", vm.inspect(owner.value())?),
        (_, Some(refined)) => {
            let holder = super::field(vm, this, sym!("%holder"));
            format!("#<refinement:{}@{}>", vm.inspect(refined.value())?, vm.inspect(holder)?)
        }
        _ => vm.describe_class(this),
    };
    RString::from_bytes(vm, text.as_bytes(), encoding_of_name(&text))
}

#[ruby_method("Module", "set_temporary_name")]
fn set_temporary_name(vm: &mut Vm, this: Class, name: Value) -> Result<Class> {
    if this.data().has_permanent_name.get() {
        return Err(vm.runtime_error("can't change permanent name"));
    }
    let name = name.non_nil().map(|name| vm.convert(name, monoruby_vm::Conversion::TO_STR)).transpose()?;
    let name = name.map(RString::to_string_lossy);
    if let Some(name) = &name {
        if name.is_empty() {
            return Err(vm.argument_error("empty class/module name"));
        }
        let mut parts = name.strip_prefix("::").unwrap_or(name).split("::");
        if parts.all(|part| NameKind::Constant.allows(Symbol::new(part))) {
            return Err(vm.argument_error("the temporary name must not be a constant path to avoid confusion"));
        }
    }
    rename(this, name, &mut Vec::new());
    Ok(this)
}

/// Also renames the modules inside it that have no permanent name.
fn rename(module: Class, name: Option<String>, done: &mut Vec<Class>) {
    done.push(module);
    module.data().name_string.take();
    module.data().foreign_name.set(None);
    module.data().name.set(name.map(|name| &*name.leak()));
    for constant in module.constant_names() {
        let inner = module.own_constant(constant).and_then(|it| it.value?.as_class());
        if let Some(inner) = inner.filter(|it| !it.data().has_permanent_name.get() && !done.contains(it)) {
            rename(inner, module.name().map(|name| format!("{name}::{constant}")), done);
        }
    }
}

#[ruby_method("Module", "===", intrinsic = ModuleIncludes)]
fn has_instance(vm: &Vm, this: Class, value: Value) -> bool {
    vm.is_a(value, this)
}

#[ruby_method("Module", "<=>")]
fn compare(_vm: &Vm, this: Class, other: Value) -> Option<i64> {
    match other.as_class()? {
        other if other == this => Some(0),
        other if this.inherits(other) => Some(-1),
        other => other.inherits(this).then_some(1),
    }
}

macro_rules! comparisons {
    ($($function:ident $name:literal $operator:tt,)*) => {$(
        #[ruby_method("Module", $name)]
        fn $function(vm: &mut Vm, this: Class, other: Value) -> Result<Option<bool>> {
            other.as_class().ok_or_else(|| vm.type_error("compared with non class/module"))?;
            Ok(compare(vm, this, other).map(|order| order $operator 0))
        }
    )*};
}

comparisons! {
    is_descendant "<" <,
    is_descendant_or_same "<=" <=,
    is_ancestor ">" >,
    is_ancestor_or_same ">=" >=,
}

#[ruby_method("Module", "nesting", singleton)]
fn nesting(vm: &mut Vm, _this: Value) -> Result<Array> {
    let caller = vm.caller_position();
    array_of(vm, caller.into_iter().flat_map(|(code, _)| code.scope.nesting()))
}
