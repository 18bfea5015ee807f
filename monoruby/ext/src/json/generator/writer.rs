//! Walking a value and writing it as JSON.

use monoruby_core::numeric::float::to_text;
use monoruby_core::text::support::encoding_object;
use monoruby_vm::{
    Array, CodeRange, Conversion, Encoding, FromValue, Hash, Native, RString, Raised, Result, Value, Vm, sym,
};

use super::output::Output;
use super::state::{CLASS_PATH, State};
use crate::json::{json_class, json_module};

/// It lives on the native stack, which keeps its values alive.
pub(super) struct Writer {
    state: State,
    /// What `to_json` methods are given. It is made when the first one is called.
    state_object: Option<Native<State>>,
    output: Output,
}

fn is_utf8(string: RString) -> bool {
    match string.code_range() {
        CodeRange::Ascii => true,
        range => range == CodeRange::Valid && string.encoding() == Encoding::UTF_8,
    }
}

#[cold]
fn generator_error(vm: &mut Vm, culprit: Value, message: &str) -> Raised {
    match json_class(vm, sym!("GeneratorError")) {
        Ok(class) => vm.error_with(class, message, &[(sym!("@invalid_object"), culprit)]),
        Err(raised) => raised,
    }
}

#[cold]
fn to_utf8(vm: &mut Vm, string: RString) -> Result<RString> {
    if string.encoding() == Encoding::UTF_8 {
        return Err(generator_error(vm, string.value(), "source sequence is illegal/malformed utf-8"));
    }
    if string.encoding() == Encoding::BINARY && str::from_utf8(string.as_bytes(vm)).is_ok() {
        let string = string.copy(vm);
        vm.warn("JSON.generate: UTF-8 string passed as BINARY, this will raise an encoding error in json 3.0")?;
        return Ok(string);
    }
    let utf8 = encoding_object(vm, Encoding::UTF_8);
    match vm.send(string.value(), sym!("encode"), &[utf8]) {
        Ok(encoded) => RString::from_value(vm, encoded),
        Err(raised) => {
            let error = vm.rescue(raised, vm.class_named("EncodingError").unwrap_or(vm.classes.standard_error))?;
            let message = vm.to_s(error)?.to_string_lossy().replace("BINARY (ASCII-8BIT)", "ASCII-8BIT");
            Err(generator_error(vm, string.value(), &message))
        }
    }
}

impl Writer {
    pub fn new(state: State) -> Writer {
        Writer { state, state_object: None, output: Output::default() }
    }

    pub fn with_object(vm: &Vm, object: Native<State>) -> Writer {
        Writer { state_object: Some(object).filter(|it| !it.value().is_frozen()), ..Writer::new(*object.get(vm)) }
    }

    pub fn finish(&self, vm: &mut Vm) -> Result<RString> {
        self.check_room(vm)?;
        RString::from_bytes(vm, &self.output.bytes, Encoding::UTF_8)
    }

    #[inline]
    fn check_room(&self, vm: &mut Vm) -> Result<()> {
        if self.output.is_full { Err(vm.no_memory_error()) } else { Ok(()) }
    }

    #[inline]
    pub fn value(&mut self, vm: &mut Vm, value: Value) -> Result<()> {
        self.value_after(vm, value, false)
    }

    /// `as_json` gets one chance at each value: `is_replacement` says that it has had it.
    fn value_after(&mut self, vm: &mut Vm, value: Value, is_replacement: bool) -> Result<()> {
        if let Some(number) = value.as_fixnum() {
            self.output.push_integer(number);
            return Ok(());
        }
        let class = vm.class_of(value);
        match value {
            Value::NIL => self.output.push(b"null"),
            Value::TRUE => self.output.push(b"true"),
            Value::FALSE => self.output.push(b"false"),
            _ if class == vm.classes.string && value.as_string().is_some_and(is_utf8) => {
                value.as_string().inspect(|&string| self.valid_string(string.as_bytes(vm)));
            }
            _ if class == vm.classes.hash => return value.as_hash().map_or(Ok(()), |hash| self.object(vm, hash)),
            _ if class == vm.classes.array => return value.as_array().map_or(Ok(()), |array| self.array(vm, array)),
            _ => match value.as_float() {
                Some(number) if number.is_finite() => self.output.push_float(number),
                _ => return self.unusual(vm, value, is_replacement),
            },
        }
        Ok(())
    }

    fn unusual(&mut self, vm: &mut Vm, value: Value, is_replacement: bool) -> Result<()> {
        let class = vm.class_of(value);
        if let Some(symbol) = value.as_symbol()
            && (self.state.strict || vm.method_of(value, sym!("to_json")).is_some_and(|method| method.is_builtin()))
        {
            let name = RString::from_static(vm, symbol.bytes(), symbol.encoding());
            return self.string(vm, name);
        }
        let float = value.as_float();
        if value.is_integer() || float.is_some() && self.state.allow_nan {
            let text = vm.to_s(value)?;
            self.output.push(text.as_bytes(vm));
            return Ok(());
        }
        if let Some(as_json) = self.state.as_json.filter(|_| self.state.strict && !is_replacement)
            && class.name() != Some("JSON::Fragment")
        {
            let replacement = vm.call_block(as_json, &[value, Value::FALSE])?;
            return self.value_after(vm, replacement, true);
        }
        match (value.as_string().filter(|_| class == vm.classes.string), float) {
            (Some(string), _) => self.string(vm, string),
            (_, Some(number)) => Err(generator_error(vm, value, &format!("{} not allowed in JSON", to_text(number)))),
            _ if self.state.strict && class.name() != Some("JSON::Fragment") => {
                let message = format!("{} not allowed in JSON", vm.describe_class(class));
                Err(generator_error(vm, value, &message))
            }
            _ if vm.responds_to(value, sym!("to_json"), false)? => self.delegate(vm, value),
            _ => vm.to_s(value).and_then(|text| self.string(vm, text)),
        }
    }

    /// Lets the value's own `to_json` write it.
    fn delegate(&mut self, vm: &mut Vm, value: Value) -> Result<()> {
        let object = *self.state_object.get_or_insert_with(|| {
            let class = vm.class_named(CLASS_PATH).unwrap_or(vm.classes.object);
            Native::new(vm, class, self.state)
        });
        let outer_depth = std::mem::replace(&mut object.get_mut(vm).depth, self.state.depth);
        let text = vm.send(value, sym!("to_json"), &[object.value()]);
        object.get_mut(vm).depth = outer_depth;
        let text = text?;
        let text = text.as_string().ok_or_else(|| vm.wrong_type_error(text, "String"))?;
        self.output.push(text.as_bytes(vm));
        Ok(())
    }

    #[inline]
    fn valid_string(&mut self, text: &[u8]) {
        self.output.push_string(text, self.state.ascii_only, self.state.script_safe);
    }

    pub fn string(&mut self, vm: &mut Vm, string: RString) -> Result<()> {
        let string = if is_utf8(string) { string } else { to_utf8(vm, string)? };
        self.valid_string(string.as_bytes(vm));
        Ok(())
    }

    #[inline]
    fn spacing(&mut self, vm: &Vm, text: Option<RString>) {
        if let Some(text) = text {
            self.output.push(text.as_bytes(vm));
        }
    }

    #[inline]
    fn start_line(&mut self, vm: &Vm, newline: Option<RString>) {
        self.spacing(vm, newline);
        if let Some(indent) = self.state.indent {
            let mut levels = 0..self.state.depth;
            while levels.next().is_some() && !self.output.is_full {
                self.output.push(indent.as_bytes(vm));
            }
        }
    }

    #[inline]
    fn open(&mut self, vm: &mut Vm, bracket: u8) -> Result<()> {
        let State { depth, max_nesting, .. } = self.state;
        if max_nesting != 0 && depth >= max_nesting {
            let class = json_class(vm, sym!("NestingError"))?;
            let advice = "Did you try to serialize objects with circular references?";
            return Err(vm.error(class, format!("nesting of {depth} is too deep. {advice}")));
        }
        self.state.depth = depth.saturating_add(1);
        self.output.push(&[bracket]);
        self.check_room(vm)?;
        vm.check_stack()?;
        vm.poll()
    }

    #[inline]
    fn close(&mut self, vm: &Vm, newline: Option<RString>, bracket: u8) {
        self.state.depth -= 1;
        if newline.is_some() {
            self.start_line(vm, newline);
        }
        self.output.push(&[bracket]);
    }

    pub fn array(&mut self, vm: &mut Vm, array: Array) -> Result<()> {
        self.open(vm, b'[')?;
        let (newline, mut index) = (self.state.array_nl.filter(|_| !array.is_empty()), 0);
        while let Some(element) = array.get(index) {
            if index > 0 {
                self.output.push(b",");
            }
            self.start_line(vm, newline);
            self.value(vm, element)?;
            index += 1;
        }
        self.close(vm, newline, b']');
        Ok(())
    }

    pub fn object(&mut self, vm: &mut Vm, hash: Hash) -> Result<()> {
        self.open(vm, b'{')?;
        let newline = self.state.object_nl.filter(|_| !hash.is_empty());
        hash.begin_iteration();
        let outcome = self.pairs(vm, hash);
        hash.end_iteration();
        self.close(vm, newline, b'}');
        outcome
    }

    fn pairs(&mut self, vm: &mut Vm, hash: Hash) -> Result<()> {
        let (mut first_kind, mut is_checked) = (None, self.state.allow_duplicate_key == Some(true));
        for (key, value) in hash.iter() {
            if first_kind.is_some() {
                self.output.push(b",");
            }
            // Only keys of different kinds can come out alike.
            let kind = (key.as_symbol().is_some(), key.as_string().is_some());
            if *first_kind.get_or_insert(kind) != kind && !std::mem::replace(&mut is_checked, true) {
                let (json, must_raise) = (json_module(vm)?, self.state.allow_duplicate_key.is_some());
                vm.send(json, sym!("on_mixed_keys_hash"), &[hash.value(), must_raise.into()])?;
            }
            self.start_line(vm, self.state.object_nl);
            self.key(vm, key, false)?;
            self.spacing(vm, self.state.space_before);
            self.output.push(b":");
            self.spacing(vm, self.state.space);
            self.value(vm, value)?;
        }
        Ok(())
    }

    #[inline]
    fn key(&mut self, vm: &mut Vm, key: Value, is_replacement: bool) -> Result<()> {
        let name = match (key.as_symbol(), key.as_string(), self.state.as_json) {
            (Some(symbol), ..) if matches!(symbol.encoding(), Encoding::US_ASCII | Encoding::UTF_8) => {
                self.valid_string(symbol.bytes());
                return Ok(());
            }
            (_, Some(_), _) if vm.class_of(key) == vm.classes.string => return self.value(vm, key),
            (None, None, Some(as_json)) if self.state.strict && !is_replacement => {
                let replacement = vm.call_block(as_json, &[key, Value::TRUE])?;
                return self.key(vm, replacement, true);
            }
            (None, None, _) if self.state.strict => {
                let message = format!("{} not allowed as object key in JSON", vm.describe_class(vm.class_of(key)));
                return Err(generator_error(vm, key, &message));
            }
            _ => vm.send(key, sym!("to_s"), &[])?,
        };
        let name = vm.convert(name, Conversion::TO_STR)?;
        self.string(vm, name)
    }
}
