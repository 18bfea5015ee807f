//! Loading each kind of object.

use monoruby_vm::{Array, Class, FromValue, Hash, Kind, RString, Result, Symbol, Value, Vm, sym};

use super::{Loader, Prefix, damaged};
use crate::collections::{record_members, set_table_of};
use crate::marshal::classes::{Layout, call_as, core_class_of, exception_details, noun};
use crate::marshal::tag;
use crate::marshal::variables::{is_instance_variable, set_variable, variables_of};

impl Loader {
    /// Reads a value that later ones may link to.
    pub(super) fn numbered(&mut self, vm: &mut Vm, letter: u8, mut prefix: Prefix) -> Result<Value> {
        let number = self.reserve_number(vm)?;
        let object = match letter {
            tag::STRING => self.string(vm, prefix)?,
            tag::ARRAY => self.array(vm, prefix)?,
            tag::HASH | tag::HASH_WITH_DEFAULT => self.hash(vm, prefix, letter == tag::HASH_WITH_DEFAULT)?,
            tag::REGEXP => self.regexp(vm, &mut prefix)?,
            _ if prefix.names_class() => return Err(damaged(vm, "user class")),
            tag::FLOAT => self.float(vm)?,
            tag::BIGNUM => self.big_integer(vm)?,
            tag::OBJECT => self.plain(vm, prefix)?,
            tag::STRUCT => self.record(vm, prefix)?,
            tag::BY_MARSHAL_DUMP => self.by_marshal_load(vm, prefix)?,
            tag::BY_DUMP_DATA => self.by_load_data(vm, prefix)?,
            tag::CLASS | tag::MODULE | tag::CLASS_OR_MODULE => self.module(vm, letter, &mut prefix)?,
            _ => return Err(vm.argument_error(format!("dump format error({letter:#x})"))),
        };
        if prefix.has_variables {
            self.variables(vm, object)?;
        }
        if letter == tag::STRUCT && core_class_of(vm, object, "Data").is_some() {
            object.freeze();
        }
        if letter != tag::BY_MARSHAL_DUMP {
            self.unfiltered.remove(vm, Value::fixnum(number as i64))?;
        }
        self.finish(vm, object, number)
    }

    fn allocate(&mut self, vm: &mut Vm, class: Class, prefix: Prefix) -> Result<Value> {
        let object = vm.allocate_instance(class)?;
        extend(vm, object, prefix)?;
        self.enter(vm, object)
    }

    /// An instance of `base`, or of the subclass that the prefix names.
    fn allocate_builtin<T: FromValue>(&mut self, vm: &mut Vm, base: Class, prefix: Prefix) -> Result<T> {
        let class = prefix.subclass.unwrap_or(base);
        if !class.inherits(base) || (prefix.by_identity && base != vm.classes.hash) {
            return Err(damaged(vm, "user class"));
        }
        let object = self.allocate(vm, class, prefix)?;
        T::from_value(vm, object)
    }

    fn string(&mut self, vm: &mut Vm, prefix: Prefix) -> Result<Value> {
        let contents = self.input.string(vm)?;
        if prefix.is_bare() {
            return self.enter(vm, contents.value());
        }
        let string: RString = self.allocate_builtin(vm, vm.classes.string, prefix)?;
        string.replace(vm, contents);
        Ok(string.value())
    }

    fn array(&mut self, vm: &mut Vm, prefix: Prefix) -> Result<Value> {
        let array: Array = self.allocate_builtin(vm, vm.classes.array, prefix)?;
        let count = self.input.count(vm)?;
        array.reserve(vm, self.input.announce(count))?;
        for _ in 0..count {
            let element = self.item(vm)?;
            array.push(vm, element)?;
        }
        Ok(array.value())
    }

    fn hash(&mut self, vm: &mut Vm, prefix: Prefix, has_default: bool) -> Result<Value> {
        let hash: Hash = self.allocate_builtin(vm, vm.classes.hash, prefix)?;
        if prefix.by_identity {
            hash.compare_by_identity(vm)?;
        }
        let count = self.input.count(vm)?;
        hash.reserve(vm, self.input.announce(count * 2) / 2)?;
        for _ in 0..count {
            let (key, value) = (self.item(vm)?, self.item(vm)?);
            hash.insert(vm, key, value)?;
        }
        if has_default {
            let default = self.value(vm)?;
            hash.set_default(vm, default, false);
        }
        Ok(hash.value())
    }

    /// The text that a regexp or a module is made from. It takes the variables, since they hold its encoding.
    fn encoded_text(&mut self, vm: &mut Vm, text: RString, prefix: &mut Prefix) -> Result<Value> {
        if std::mem::take(&mut prefix.has_variables) {
            self.variables(vm, text.value())?;
        }
        Ok(text.value())
    }

    fn regexp(&mut self, vm: &mut Vm, prefix: &mut Prefix) -> Result<Value> {
        let class = self.class_at(vm, sym!("Regexp"))?;
        let regexp = self.allocate_builtin(vm, class, *prefix)?;
        let (source, options) = (self.input.string(vm)?, self.input.byte(vm)?);
        let source = self.encoded_text(vm, source, prefix)?;
        vm.copy_fields(source, regexp);
        call_as(vm, class, sym!("initialize"), regexp, &[source, Value::fixnum(options.into())]).map(|_| regexp)
    }

    fn module(&mut self, vm: &mut Vm, letter: u8, prefix: &mut Prefix) -> Result<Value> {
        if prefix.extensions.is_some() {
            return Err(damaged(vm, "extended module"));
        }
        let text = self.input.string(vm)?;
        self.encoded_text(vm, text, prefix)?;
        let path = text.to_symbol();
        let found = match letter {
            tag::CLASS => self.class_at(vm, path)?,
            tag::MODULE => self.module_at(vm, path)?,
            _ => self.any_module_at(vm, path)?,
        };
        if !variables_of(vm, text.value()).is_empty() {
            return Err(vm.argument_error(format!("instance variable to {} \"{path}\"", noun(found))));
        }
        Ok(found.value())
    }

    fn plain(&mut self, vm: &mut Vm, prefix: Prefix) -> Result<Value> {
        let class = self.class(vm)?;
        let object = self.allocate(vm, class, prefix)?;
        let restore = match (object.kind(), self.layouts.of(class)) {
            (Kind::Object, Layout::Plain) => {
                return self.pairs(vm, |vm, name, value| set_variable(vm, object, name, value)).map(|()| object);
            }
            (Kind::Range, _) => restore_range,
            (Kind::Object, Layout::Exception) => restore_exception,
            (Kind::Object, Layout::ChildStatus) => restore_child_status,
            (_, Layout::Set) => restore_set,
            _ => return Err(vm.argument_error("dump format error")),
        };
        let (state, is_set) = (Hash::new(vm), self.layouts.of(class) == Layout::Set);
        self.pairs(vm, |vm, name, value| {
            let is_state = if is_set { name == sym!("@hash") } else { !is_instance_variable(name) };
            if is_state {
                state.insert(vm, name.into(), value).map(drop)
            } else {
                set_variable(vm, object, name, value)
            }
        })?;
        restore(vm, object, State(state)).map(|()| object)
    }

    fn record(&mut self, vm: &mut Vm, prefix: Prefix) -> Result<Value> {
        let class = self.class(vm)?;
        if self.layouts.of(class) != Layout::Record {
            return Err(vm.type_error(format!("class {} not a struct", vm.describe_class(class))));
        }
        let incompatible = |vm: &mut Vm, detail: &str| {
            vm.type_error(format!("struct {} not compatible ({detail})", vm.describe_class(class)))
        };
        let record = self.allocate(vm, class, prefix)?;
        let members = record_members(vm, record)?;
        if self.input.long(vm)? != members.len() as i64 {
            return Err(incompatible(vm, "struct size differs"));
        }
        for member in members {
            let name = self.symbol(vm)?;
            if name != member.name {
                return Err(incompatible(vm, &format!(":{name} for :{}", member.name)));
            }
            let value = self.value(vm)?;
            vm.set_field(record, member.field, value);
        }
        Ok(record)
    }

    fn by_marshal_load(&mut self, vm: &mut Vm, prefix: Prefix) -> Result<Value> {
        let class = self.class(vm)?;
        if let Some(name @ ("Rational" | "Complex")) = class.name() {
            let parts = self.value(vm)?;
            return exact_number(vm, class, name, parts);
        }
        let object = self.allocate(vm, class, prefix)?;
        if !vm.responds_to(object, sym!("marshal_load"), true)? {
            let class = vm.describe_class(class);
            return Err(vm.type_error(format!("instance of {class} needs to have method 'marshal_load'")));
        }
        let contents = self.value(vm)?;
        vm.send(object, sym!("marshal_load"), &[contents]).map(|_| object)
    }

    fn by_load_data(&mut self, vm: &mut Vm, prefix: Prefix) -> Result<Value> {
        let class = self.class(vm)?;
        let object = self.allocate(vm, class, prefix)?;
        if object.kind() != Kind::Native && self.layouts.of(class) != Layout::Opaque {
            return Err(vm.argument_error("dump format error"));
        }
        if !vm.responds_to(object, sym!("_load_data"), true)? {
            let class = vm.describe_class(class);
            return Err(vm.type_error(format!("class {class} needs to have instance method '_load_data'")));
        }
        let contents = self.value(vm)?;
        vm.send(object, sym!("_load_data"), &[contents]).map(|_| object)
    }

    /// The object takes its number after the variables of its string do.
    pub(super) fn by_load(&mut self, vm: &mut Vm, mut prefix: Prefix) -> Result<Value> {
        let path = self.symbol(vm)?;
        // CRuby dumps a NameError's message as an object of this class, which loads as its text.
        let class = if path == sym!("NameError::message") { None } else { Some(self.class_at(vm, path)?.value()) };
        if let Some(class) = class
            && !vm.responds_to(class, sym!("_load"), true)?
        {
            return Err(vm.type_error(format!("class {path} needs to have method '_load'")));
        }
        let text = self.input.string(vm)?;
        let contents = self.encoded_text(vm, text, &mut prefix)?;
        let object = class.map_or(Ok(contents), |class| vm.send(class, sym!("_load"), &[contents]))?;
        extend(vm, object, prefix)?;
        let number = self.reserve_number(vm)?;
        self.finish(vm, object, number)
    }
}

fn extend(vm: &mut Vm, object: Value, prefix: Prefix) -> Result<()> {
    while let Some(module) = prefix.extensions.and_then(Array::pop) {
        call_as(vm, vm.classes.module, sym!("extend_object"), module, &[object])?;
    }
    Ok(())
}

fn exact_number(vm: &mut Vm, class: Class, name: &str, parts: Value) -> Result<Value> {
    let parts = parts.as_array().ok_or_else(|| vm.wrong_type_error(parts, "Array"))?;
    let &[one, other] = parts.as_slice(vm) else {
        let (name, length) = (name.to_lowercase(), parts.len());
        return Err(vm.argument_error(format!("marshaled {name} must have an array whose length is 2 but {length}")));
    };
    match name {
        "Complex" => vm.send(class.value(), sym!("rect"), &[one, other]),
        _ if one.is_integer() && other.is_integer() => vm.call_primitive(sym!("build_rational"), &[one, other]),
        _ => Err(vm.type_error("not an integer")),
    }
}

/// The pairs of an object that stand for its hidden state.
#[derive(Clone, Copy)]
struct State(Hash);

impl State {
    fn get(self, vm: &mut Vm, name: Symbol) -> Result<Value> {
        self.0.get(vm, name.into()).map(Value::from)
    }
}

fn restore_range(vm: &mut Vm, range: Value, state: State) -> Result<()> {
    let parts = [state.get(vm, sym!("begin"))?, state.get(vm, sym!("end"))?, state.get(vm, sym!("excl"))?];
    call_as(vm, vm.classes.range, sym!("initialize"), range, &parts).map(drop)
}

fn restore_exception(vm: &mut Vm, error: Value, state: State) -> Result<()> {
    if let Some(cause) = state.get(vm, sym!("cause"))?.non_nil()
        && (!vm.is_a(cause, vm.classes.exception) || vm.is_caused_by(cause, error))
    {
        return Err(damaged(vm, "cause"));
    }
    let message = state.get(vm, sym!("mesg"))?;
    vm.set_field(error, sym!("%message"), message);
    if let Some(backtrace) = state.get(vm, sym!("bt"))?.non_nil() {
        call_as(vm, vm.classes.exception, sym!("set_backtrace"), error, &[backtrace])?;
    }
    for (name, field) in exception_details() {
        if let Some(value) = state.0.get(vm, name.into())? {
            vm.set_field(error, field, value);
        }
    }
    Ok(())
}

fn restore_child_status(vm: &mut Vm, status: Value, state: State) -> Result<()> {
    let parts = [state.get(vm, sym!("pid"))?, state.get(vm, sym!("status"))?];
    if !parts.iter().all(|part| part.is_fixnum()) {
        return Err(damaged(vm, "status"));
    }
    vm.send(status, sym!("__set"), &parts).map(drop)
}

fn restore_set(vm: &mut Vm, set: Value, state: State) -> Result<()> {
    let elements = state.get(vm, sym!("@hash"))?.as_hash().ok_or_else(|| damaged(vm, "set"))?;
    let table = set_table_of(vm, set)?;
    if elements.compares_by_identity() {
        table.compare_by_identity(vm)?;
    }
    elements.iter().try_for_each(|(element, _)| table.insert(vm, element, Value::TRUE).map(drop))
}
