//! The Encoding class.

mod locale;

use monoruby_vm::{
    Array, Class, Encoding, FromValue, Hash, Native, NativeData, RString, Raised, Result, Tracer, Value, Vm, primitive,
    ruby_method, sym,
};

use super::support::{ascii_string, common_encoding};

/// What an Encoding object holds.
pub(crate) struct EncodingData(Encoding);

impl NativeData for EncodingData {}

#[derive(Default)]
struct Encodings {
    objects: Vec<Value>,
    /// `None` stands for the locale's.
    external: Option<Encoding>,
    internal: Option<Encoding>,
}

impl NativeData for Encodings {
    fn trace(&self, tracer: &mut Tracer) {
        self.objects.iter().for_each(|&object| tracer.mark(object));
    }
}

/// Names whose meaning depends on the defaults.
const ROLES: [&str; 4] = ["locale", "external", "filesystem", "internal"];

pub(super) fn define(vm: &mut Vm) {
    let class = vm.define_class("Encoding", vm.classes.object);
    vm.forbid_instances(class);
    let (major, minor, update) = unicode_normalization::UNICODE_VERSION;
    let version = RString::new(vm, &format!("{major}.{minor}.{update}"));
    vm.define_constant(class, "UNICODE_VERSION", version.value().freeze());
    let error = vm.define_class("EncodingError", vm.classes.standard_error);
    for path in [
        "Encoding::CompatibilityError",
        "Encoding::UndefinedConversionError",
        "Encoding::InvalidByteSequenceError",
        "Encoding::ConverterNotFoundError",
    ] {
        vm.define_class(path, error);
    }
    for encoding in Encoding::all() {
        let object = Native::new(vm, class, EncodingData(encoding)).value().freeze();
        vm.state::<Encodings>().objects.push(object);
        encoding.names().for_each(|name| define_constants(vm, class, name, object));
    }
}

/// `eucJP-ms` is both `EucJP_ms` and `EUCJP_MS`.
fn define_constants(vm: &mut Vm, class: Class, name: &str, object: Value) {
    if name.starts_with(|it: char| it.is_ascii_digit()) {
        return;
    }
    let mut constant = name.replace(['-', '.', ':'], "_");
    constant[..1].make_ascii_uppercase();
    vm.define_constant(class, &constant, object);
    if constant.contains(|it: char| it.is_ascii_lowercase()) {
        constant.make_ascii_uppercase();
        vm.define_constant(class, &constant, object);
    }
}

pub fn encoding_object(vm: &mut Vm, encoding: Encoding) -> Value {
    vm.state::<Encodings>().objects[usize::from(encoding.0)]
}

pub fn default_external(vm: &mut Vm) -> Encoding {
    vm.state::<Encodings>().external.unwrap_or_else(locale::encoding)
}

pub fn default_internal(vm: &mut Vm) -> Option<Encoding> {
    vm.state::<Encodings>().internal
}

/// Raises the error of this name under Encoding.
#[cold]
pub fn encoding_error(vm: &mut Vm, name: &str, message: impl AsRef<str>) -> Raised {
    let class = vm.class_named(&format!("Encoding::{name}")).unwrap_or(vm.classes.standard_error);
    vm.error(class, message)
}

pub(crate) fn as_encoding(vm: &Vm, value: Value) -> Option<Encoding> {
    Some(value.as_native::<EncodingData>()?.get(vm).0)
}

pub(crate) fn named(vm: &mut Vm, name: &str) -> Option<Encoding> {
    match ROLES.into_iter().find(|role| role.eq_ignore_ascii_case(name)) {
        Some("locale") => Some(locale::encoding()),
        Some("internal") => default_internal(vm),
        Some(_) => Some(default_external(vm)),
        None => Encoding::find(name),
    }
}

/// An Encoding or its name. `None` stands for "internal" while there is no such encoding.
fn resolve(vm: &mut Vm, value: Value) -> Result<Option<Encoding>> {
    if let Some(encoding) = as_encoding(vm, value) {
        return Ok(Some(encoding));
    }
    let name = RString::from_value(vm, value)?;
    if !name.encoding().is_ascii_compatible() {
        return Err(vm.argument_error("invalid encoding name (non ASCII)"));
    }
    let name = name.to_string_lossy();
    match named(vm, &name) {
        None if name.contains('\0') => Err(vm.argument_error("invalid encoding name (NUL byte)")),
        None if !name.eq_ignore_ascii_case("internal") => {
            Err(vm.argument_error(format!("unknown encoding name - {name}")))
        }
        found => Ok(found),
    }
}

/// Converts an argument that is an Encoding or its name.
pub fn to_encoding(vm: &mut Vm, value: Value) -> Result<Encoding> {
    Ok(resolve(vm, value)?.unwrap_or(Encoding::BINARY))
}

#[primitive]
fn source_encoding(vm: &mut Vm) -> Value {
    let encoding = vm.current_code().encoding();
    encoding_object(vm, encoding)
}

fn frozen_name(vm: &mut Vm, name: &'static str) -> Value {
    vm.string_literal(name.as_bytes(), Encoding::US_ASCII).value()
}

#[ruby_method("Encoding", "name", "to_s")]
fn name(vm: &mut Vm, this: Native<EncodingData>) -> Value {
    frozen_name(vm, this.get(vm).0.name())
}

fn name_array(vm: &mut Vm, names: impl Iterator<Item = &'static str>) -> Result<Array> {
    let array = Array::new(vm);
    for name in names {
        let name = frozen_name(vm, name);
        array.push(vm, name)?;
    }
    Ok(array)
}

#[ruby_method("Encoding", "names")]
fn names(vm: &mut Vm, this: Native<EncodingData>) -> Result<Array> {
    let encoding = this.get(vm).0;
    let roles: Vec<_> = ROLES.into_iter().filter(|role| named(vm, role) == Some(encoding)).collect();
    name_array(vm, encoding.names().chain(roles))
}

#[ruby_method("Encoding", "inspect")]
fn inspect(vm: &mut Vm, this: Native<EncodingData>) -> Result<RString> {
    let encoding = this.get(vm).0;
    ascii_string(vm, &format!("#<Encoding:{encoding}{}>", if encoding.is_dummy() { " (dummy)" } else { "" }))
}

#[ruby_method("Encoding", "dummy?")]
fn is_dummy(vm: &Vm, this: Native<EncodingData>) -> bool {
    this.get(vm).0.is_dummy()
}

#[ruby_method("Encoding", "ascii_compatible?")]
fn is_ascii_compatible(vm: &Vm, this: Native<EncodingData>) -> bool {
    this.get(vm).0.is_ascii_compatible()
}

#[ruby_method("Encoding", "find", singleton)]
fn find(vm: &mut Vm, _: Value, name: Value) -> Result<Option<Value>> {
    Ok(resolve(vm, name)?.map(|encoding| encoding_object(vm, encoding)))
}

#[ruby_method("Encoding", "list", singleton)]
fn list(vm: &mut Vm, _: Value) -> Result<Array> {
    let objects = vm.state::<Encodings>().objects.clone();
    Array::from_slice(vm, &objects)
}

#[ruby_method("Encoding", "name_list", singleton)]
fn name_list(vm: &mut Vm, _: Value) -> Result<Array> {
    name_array(vm, Encoding::all().map(Encoding::name).chain(alias_names()))
}

fn alias_names() -> impl Iterator<Item = &'static str> {
    Encoding::all().flat_map(|encoding| encoding.names().skip(1)).chain(ROLES)
}

#[ruby_method("Encoding", "aliases", singleton)]
fn aliases(vm: &mut Vm, _: Value) -> Result<Hash> {
    let aliases = Hash::new(vm);
    for alias in alias_names() {
        if let Some(encoding) = named(vm, alias) {
            let (alias, name) = (frozen_name(vm, alias), frozen_name(vm, encoding.name()));
            aliases.insert(vm, alias, name)?;
        }
    }
    Ok(aliases)
}

#[ruby_method("Encoding", "locale_charmap", singleton)]
fn locale_charmap(vm: &mut Vm, _: Value) -> Result<RString> {
    ascii_string(vm, locale::charmap())
}

#[ruby_method("Encoding", "default_external", singleton)]
fn external(vm: &mut Vm, _: Value) -> Value {
    let encoding = default_external(vm);
    encoding_object(vm, encoding)
}

#[ruby_method("Encoding", "default_internal", singleton)]
fn internal(vm: &mut Vm, _: Value) -> Option<Value> {
    default_internal(vm).map(|encoding| encoding_object(vm, encoding))
}

#[ruby_method("Encoding", "default_external=", singleton)]
fn set_external(vm: &mut Vm, _: Value, encoding: Value) -> Result<Value> {
    if vm.verbose.is_truthy() {
        vm.warn("setting Encoding.default_external")?;
    }
    if encoding.is_nil() {
        return Err(vm.argument_error("default external can not be nil"));
    }
    vm.state::<Encodings>().external = Some(to_encoding(vm, encoding)?);
    Ok(encoding)
}

#[ruby_method("Encoding", "default_internal=", singleton)]
fn set_internal(vm: &mut Vm, _: Value, encoding: Value) -> Result<Value> {
    if vm.verbose.is_truthy() {
        vm.warn("setting Encoding.default_internal")?;
    }
    vm.state::<Encodings>().internal = encoding.non_nil().map(|it| to_encoding(vm, it)).transpose()?;
    Ok(encoding)
}

/// The encoding of a String, Symbol, Regexp or Encoding.
fn encoding_of(vm: &mut Vm, value: Value) -> Result<Option<Encoding>> {
    if vm.class_named("Regexp").is_some_and(|regexp| vm.is_a(value, regexp)) {
        let encoding = vm.send(value, sym!("encoding"), &[])?;
        return Ok(as_encoding(vm, encoding));
    }
    let of_text = value.as_string().map(RString::encoding).or(value.as_symbol().map(|it| it.encoding()));
    Ok(of_text.or_else(|| as_encoding(vm, value)))
}

#[ruby_method("Encoding", "compatible?", singleton)]
fn compatible(vm: &mut Vm, _: Value, left: Value, right: Value) -> Result<Option<Value>> {
    let (Some(first), Some(second)) = (encoding_of(vm, left)?, encoding_of(vm, right)?) else { return Ok(None) };
    let common = match (left.as_string(), right.as_string()) {
        (Some(left), Some(right)) => common_encoding(left, right),
        _ if first == second => Some(first),
        (_, Some(right)) if right.is_empty() => Some(first),
        _ if !first.is_ascii_compatible() || !second.is_ascii_compatible() => None,
        (_, None) if second == Encoding::US_ASCII => Some(first),
        (None, _) if first == Encoding::US_ASCII => Some(second),
        (Some(left), _) if left.is_ascii() => Some(second),
        (_, Some(right)) if right.is_ascii() => Some(second),
        _ => None,
    };
    Ok(common.map(|encoding| encoding_object(vm, encoding)))
}
