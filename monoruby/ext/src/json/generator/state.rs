//! `JSON::State`: the generator's options, and the depth that it has reached.

use monoruby_vm::{
    Class, Conversion, FromValue, Native, NativeData, Proc, RString, Result, Symbol, Tracer, Value, Vm, ruby_method,
    sym,
};

use super::Writer;

pub(super) const CLASS_PATH: &str = "JSON::Ext::Generator::State";

/// The strings are frozen, and `None` if they are empty.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub indent: Option<RString>,
    pub space: Option<RString>,
    pub space_before: Option<RString>,
    pub object_nl: Option<RString>,
    pub array_nl: Option<RString>,
    pub as_json: Option<Proc>,
    /// 0 is no limit.
    pub max_nesting: i64,
    pub depth: i64,
    pub buffer_initial_length: i64,
    pub allow_nan: bool,
    pub ascii_only: bool,
    pub script_safe: bool,
    pub strict: bool,
    /// `None` allows it with a warning.
    pub allow_duplicate_key: Option<bool>,
}

impl NativeData for State {
    fn trace(&self, tracer: &mut Tracer) {
        for text in [self.indent, self.space, self.space_before, self.object_nl, self.array_nl] {
            tracer.mark(text);
        }
        tracer.mark(self.as_json);
    }
}

fn spacing(vm: &mut Vm, value: Value) -> Result<Option<RString>> {
    if !value.is_truthy() {
        return Ok(None);
    }
    let text = value.as_string().ok_or_else(|| vm.wrong_type_error(value, "String"))?;
    Ok((!text.is_empty()).then(|| text.frozen_copy(vm)))
}

fn count(vm: &mut Vm, value: Value) -> Result<i64> {
    if value.is_truthy() { i64::from_value(vm, value) } else { Ok(0) }
}

impl State {
    pub const DEFAULT: State = State {
        indent: None,
        space: None,
        space_before: None,
        object_nl: None,
        array_nl: None,
        as_json: None,
        max_nesting: 100,
        depth: 0,
        buffer_initial_length: 1024,
        allow_nan: false,
        ascii_only: false,
        script_safe: false,
        strict: false,
        allow_duplicate_key: None,
    };

    /// Ignores a name that is no option.
    fn set(&mut self, vm: &mut Vm, name: &[u8], value: Value) -> Result<()> {
        let is_on = value.is_truthy();
        match name {
            b"indent" => self.indent = spacing(vm, value)?,
            b"space" => self.space = spacing(vm, value)?,
            b"space_before" => self.space_before = spacing(vm, value)?,
            b"object_nl" => self.object_nl = spacing(vm, value)?,
            b"array_nl" => self.array_nl = spacing(vm, value)?,
            b"as_json" => {
                let to_proc = Conversion { class: "Proc", method: || sym!("to_proc"), cast: Value::as_proc };
                self.as_json = is_on.then(|| vm.convert(value, to_proc)).transpose()?;
            }
            b"max_nesting" => self.max_nesting = count(vm, value)?,
            b"depth" => self.depth = count(vm, value)?,
            b"buffer_initial_length" if is_on => {
                let length = value.as_fixnum().ok_or_else(|| vm.wrong_type_error(value, "Integer"))?;
                self.buffer_initial_length = if length > 0 { length } else { self.buffer_initial_length };
            }
            b"allow_nan" => self.allow_nan = is_on,
            b"ascii_only" => self.ascii_only = is_on,
            b"script_safe" | b"escape_slash" => self.script_safe = is_on,
            b"strict" => self.strict = is_on,
            b"allow_duplicate_key" => self.allow_duplicate_key = Some(is_on),
            _ => {}
        }
        Ok(())
    }

    pub fn configured(mut self, vm: &mut Vm, options: Value) -> Result<State> {
        if options.is_truthy() {
            for (name, value) in options.as_hash().ok_or_else(|| vm.wrong_type_error(options, "Hash"))?.iter() {
                self.set(vm, name.as_symbol().map_or(&[], Symbol::bytes), value)?;
            }
        }
        Ok(self)
    }
}

macro_rules! options {
    ($($field:ident: $($reader:literal)+, $set:ident $($writer:literal)+, |$vm:pat_param, $it:ident| $shown:expr;)*) => {$(
        #[ruby_method("JSON::Ext::Generator::State", $($reader),+)]
        fn $field(vm: &mut Vm, this: Native<State>) -> Value {
            let ($it, $vm) = (this.get(vm).$field, vm);
            $shown
        }

        #[ruby_method("JSON::Ext::Generator::State", $($writer),+)]
        fn $set(vm: &mut Vm, this: Native<State>, value: Value) -> Result<()> {
            vm.check_frozen(this)?;
            let mut state = *this.get(vm);
            state.set(vm, stringify!($field).as_bytes(), value)?;
            *this.get_mut(vm) = state;
            Ok(())
        }
    )*};
}

fn or_empty(vm: &mut Vm, text: Option<RString>) -> Value {
    text.unwrap_or_else(|| RString::new(vm, "")).value().freeze()
}

options! {
    indent: "indent", set_indent "indent=", |vm, it| or_empty(vm, it);
    space: "space", set_space "space=", |vm, it| or_empty(vm, it);
    space_before: "space_before", set_space_before "space_before=", |vm, it| or_empty(vm, it);
    object_nl: "object_nl", set_object_nl "object_nl=", |vm, it| or_empty(vm, it);
    array_nl: "array_nl", set_array_nl "array_nl=", |vm, it| or_empty(vm, it);
    as_json: "as_json", set_as_json "as_json=", |_, it| it.map_or(Value::FALSE, Proc::value);
    max_nesting: "max_nesting", set_max_nesting "max_nesting=", |vm, it| vm.integer(it);
    depth: "depth", set_depth "depth=", |vm, it| vm.integer(it);
    buffer_initial_length: "buffer_initial_length", set_length "buffer_initial_length=", |vm, it| vm.integer(it);
    allow_nan: "allow_nan?", set_allow_nan "allow_nan=", |_, it| it.into();
    ascii_only: "ascii_only?", set_ascii_only "ascii_only=", |_, it| it.into();
    strict: "strict" "strict?", set_strict "strict=", |_, it| it.into();
    script_safe: "script_safe" "script_safe?" "escape_slash" "escape_slash?",
        set_script_safe "script_safe=" "escape_slash=", |_, it| it.into();
}

#[ruby_method("JSON::Ext::Generator::State", "check_circular?")]
fn limits_nesting(vm: &Vm, this: Native<State>) -> bool {
    this.get(vm).max_nesting != 0
}

#[ruby_method("JSON::Ext::Generator::State", "allow_duplicate_key?", private)]
fn allows_duplicate_key(vm: &Vm, this: Native<State>) -> Option<bool> {
    this.get(vm).allow_duplicate_key
}

#[ruby_method("JSON::Ext::Generator::State", "_configure", private)]
fn configure(vm: &mut Vm, this: Native<State>, options: Value) -> Result<Native<State>> {
    vm.check_frozen(this)?;
    let state = *this.get(vm);
    *this.get_mut(vm) = state.configured(vm, options)?;
    Ok(this)
}

#[ruby_method("JSON::Ext::Generator::State", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Native<State>, original: Native<State>) -> Result<Native<State>> {
    vm.check_frozen(this)?;
    *this.get_mut(vm) = *original.get(vm);
    Ok(this)
}

#[ruby_method("JSON::Ext::Generator::State", "from_state", singleton)]
fn from_state(vm: &mut Vm, this: Class, options: Value) -> Result<Value> {
    if vm.is_a(options, this) {
        return Ok(options);
    }
    vm.send(this.value(), sym!("new"), options.as_hash().map(|_| options).as_slice())
}

/// Gives the text, or writes it to `io` and gives that.
fn deliver(vm: &mut Vm, mut writer: Writer, value: Value, io: Value) -> Result<Value> {
    writer.value(vm, value)?;
    let text = writer.finish(vm)?.value();
    if io.is_truthy() { vm.send(io, sym!("write"), &[text]).map(|_| io) } else { Ok(text) }
}

#[ruby_method("JSON::Ext::Generator::State", "generate")]
fn generate(vm: &mut Vm, this: Native<State>, value: Value, io: Option<Value>) -> Result<Value> {
    let writer = Writer::with_object(vm, this);
    deliver(vm, writer, value, io.unwrap_or_default())
}

#[ruby_method("JSON::Ext::Generator::State", "generate", singleton)]
fn generate_once(vm: &mut Vm, _this: Value, value: Value, options: Value, io: Value) -> Result<Value> {
    let writer = Writer::new(State::DEFAULT.configured(vm, options)?);
    deliver(vm, writer, value, io)
}
