//! Implicit conversions, and the traits through which a builtin's signature asks for them.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use crate::{
    Array, BoundMethod, Class, Hash, Native, NativeData, Proc, RString, Raised, Range, Result, Symbol, Value, Vm, sym,
};

pub trait FromValue: Sized {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self>;
}

pub trait IntoResult {
    fn into_result(self, vm: &mut Vm) -> Result<Value>;
}

/// One of Ruby's conversion protocols: the class's name, the method, and the cast that recognises the class.
pub struct Conversion<T> {
    pub class: &'static str,
    pub method: fn() -> Symbol,
    pub cast: fn(Value) -> Option<T>,
}

impl Conversion<()> {
    pub const TO_ARY: Conversion<Array> =
        Conversion { class: "Array", method: || sym!("to_ary"), cast: Value::as_array };
    pub const TO_A: Conversion<Array> = Conversion { class: "Array", method: || sym!("to_a"), cast: Value::as_array };
    pub const TO_STR: Conversion<RString> =
        Conversion { class: "String", method: || sym!("to_str"), cast: Value::as_string };
    pub const TO_HASH: Conversion<Hash> =
        Conversion { class: "Hash", method: || sym!("to_hash"), cast: Value::as_hash };
    pub const TO_INT: Conversion<Value> =
        Conversion { class: "Integer", method: || sym!("to_int"), cast: |value| value.is_integer().then_some(value) };
}

impl Vm {
    /// `None` if the value has no such method, or it gives nil.
    #[inline]
    pub fn try_convert<T>(&mut self, value: Value, conversion: Conversion<T>) -> Result<Option<T>> {
        match (conversion.cast)(value) {
            None => self.convert_slowly(value, conversion, true),
            cast => Ok(cast),
        }
    }

    #[inline]
    pub fn convert<T>(&mut self, value: Value, conversion: Conversion<T>) -> Result<T> {
        let class = conversion.class;
        match (conversion.cast)(value) {
            Some(cast) => Ok(cast),
            None => self.convert_slowly(value, conversion, false)?.ok_or_else(|| self.conversion_error(value, class)),
        }
    }

    fn convert_slowly<T>(&mut self, value: Value, conversion: Conversion<T>, nil_allowed: bool) -> Result<Option<T>> {
        let method = (conversion.method)();
        let Some(result) = self.send_if_responds(value, method, &[])?.filter(|it| !(nil_allowed && it.is_nil())) else {
            return Ok(None);
        };
        (conversion.cast)(result).map(Some).ok_or_else(|| {
            let (from, gives) = (self.class_name_of(value), self.type_name_of(result));
            // CRuby 4.0 says "to" here, but ruby/spec asks every other implementation for "into".
            self.type_error(format!("can't convert {from} into {} ({from}#{method} gives {gives})", conversion.class))
        })
    }

    #[cold]
    pub fn conversion_error(&mut self, value: Value, class: &str) -> Raised {
        self.type_error(format!("no implicit conversion of {} into {class}", self.type_name_of(value)))
    }

    #[cold]
    pub fn wrong_type_error(&mut self, value: Value, expected: &str) -> Raised {
        self.type_error(format!("wrong argument type {} (expected {expected})", self.type_name_of(value)))
    }

    /// The name of the value's class, singleton classes aside.
    pub fn class_name_of(&self, value: Value) -> String {
        self.describe_class(self.real_class_of(value))
    }

    /// As [`Vm::class_name_of`], but `nil`, `true` and `false` stand for themselves.
    pub fn type_name_of(&self, value: Value) -> String {
        match value {
            Value::NIL | Value::TRUE | Value::FALSE => format!("{value:?}"),
            _ => self.class_name_of(value),
        }
    }

    /// An Integer of any size, through `to_int`.
    #[inline]
    pub fn to_integer(&mut self, value: Value) -> Result<Value> {
        self.convert(value, Conversion::TO_INT)
    }

    /// `to_s`, with the default description if that gives no String.
    pub fn to_s(&mut self, value: Value) -> Result<RString> {
        if let Some(string) = value.as_string() {
            return Ok(string);
        }
        let text = self.send(value, sym!("to_s"), &[])?;
        Ok(text.as_string().unwrap_or_else(|| RString::new(self, &self.default_to_s(value))))
    }

    /// `#<Class:0x...>`
    pub fn default_to_s(&self, value: Value) -> String {
        format!("#<{}:0x{:016x}>", self.class_name_of(value), value.bits())
    }

    /// `inspect`, for a message.
    pub fn inspect(&mut self, value: Value) -> Result<String> {
        let shown = self.send(value, sym!("inspect"), &[])?;
        Ok(self.to_s(shown)?.to_string_lossy())
    }

    #[cold]
    fn convert_to_i64(&mut self, value: Value) -> Result<i64> {
        if value.is_nil() {
            return Err(self.type_error("no implicit conversion from nil to integer"));
        }
        if let Some(number) = value.as_float() {
            return number.to_i64().ok_or_else(|| {
                let shown = match number {
                    f64::INFINITY => "Inf".into(),
                    f64::NEG_INFINITY => "-Inf".into(),
                    _ if number.is_nan() => "NaN".into(),
                    _ => format!("{:e}", format!("{number:.9e}").parse().unwrap_or(number)).replace('e', "e+"),
                };
                self.range_error(format!("float {shown} out of range of integer"))
            });
        }
        let integer = self.to_integer(value)?;
        (integer.as_fixnum().or_else(|| integer.as_bignum(self)?.to_i64()))
            .ok_or_else(|| self.range_error("bignum too big to convert into 'long'"))
    }

    #[cold]
    fn convert_to_f64(&mut self, value: Value) -> Result<f64> {
        if let Some(number) = value.as_bignum(self).and_then(|big| big.to_f64()) {
            return Ok(number);
        }
        if !self.is_a(value, self.classes.numeric) {
            return Err(self.type_error(format!("can't convert {} into Float", self.type_name_of(value))));
        }
        self.convert(value, Conversion { class: "Float", method: || sym!("to_f"), cast: Value::as_float })
    }
}

macro_rules! from_value {
    ($($type:ty: |$vm:pat_param, $value:ident| $body:expr,)*) => {$(
        impl FromValue for $type {
            #[inline]
            fn from_value($vm: &mut Vm, $value: Value) -> Result<Self> {
                $body
            }
        }
    )*};
}

from_value! {
    Value: |_, value| Ok(value),
    bool: |_, value| Ok(value.is_truthy()),
    i64: |vm, value| value.as_fixnum().map_or_else(|| vm.convert_to_i64(value), Ok),
    f64: |vm, value| value.as_float().or(value.as_fixnum().map(|it| it as f64)).map_or_else(|| vm.convert_to_f64(value), Ok),
    Array: |vm, value| vm.convert(value, Conversion::TO_ARY),
    RString: |vm, value| vm.convert(value, Conversion::TO_STR),
    Hash: |vm, value| vm.convert(value, Conversion::TO_HASH),
    Class: |vm, value| value.as_class().ok_or_else(|| vm.wrong_type_error(value, "Module")),
    Proc: |vm, value| value.as_proc().ok_or_else(|| vm.wrong_type_error(value, "Proc")),
    Range: |vm, value| value.as_range().ok_or_else(|| vm.wrong_type_error(value, "Range")),
    BoundMethod: |vm, value| value.as_bound_method().ok_or_else(|| vm.wrong_type_error(value, "Method")),
    Symbol: |vm, value| value.as_symbol().map_or_else(|| name_from_string(vm, value), Ok),
}

fn name_from_string(vm: &mut Vm, value: Value) -> Result<Symbol> {
    if let Some(string) = vm.try_convert(value, Conversion::TO_STR)? {
        return Ok(string.to_symbol());
    }
    let shown = vm.inspect(value)?;
    Err(vm.type_error(format!("{shown} is not a symbol nor a string")))
}

impl<T: NativeData> FromValue for Native<T> {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let expected = || std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        value.as_native().ok_or_else(|| vm.wrong_type_error(value, expected()))
    }
}

macro_rules! into_result {
    ($($($type:ty),+: |$vm:pat_param, $it:pat_param| $body:expr,)*) => {$($(
        impl IntoResult for $type {
            #[inline]
            fn into_result(self, $vm: &mut Vm) -> Result<Value> {
                let $it = self;
                Ok($body)
            }
        }
    )+)*};
}

into_result! {
    Value: |_, it| it,
    bool, Symbol, Array, RString, Hash, Class, Proc, Range, BoundMethod: |_, it| it.into(),
    (): |_, ()| Value::NIL,
    i64: |vm, it| vm.integer(it),
    usize: |vm, it| i64::try_from(it).ok().and_then(Value::try_fixnum).unwrap_or_else(|| vm.big_integer(it.into())),
    f64: |vm, it| vm.float(it),
    BigInt: |vm, it| vm.big_integer(it),
    &str: |vm, it| RString::new(vm, it).value(),
    String: |vm, it| RString::new(vm, &it).value(),
}

impl<T: NativeData> IntoResult for Native<T> {
    #[inline]
    fn into_result(self, _vm: &mut Vm) -> Result<Value> {
        Ok(self.value())
    }
}

impl<T: IntoResult> IntoResult for Option<T> {
    #[inline]
    fn into_result(self, vm: &mut Vm) -> Result<Value> {
        self.map_or(Ok(Value::NIL), |it| it.into_result(vm))
    }
}

impl<T: IntoResult> IntoResult for Result<T> {
    #[inline]
    fn into_result(self, vm: &mut Vm) -> Result<Value> {
        self?.into_result(vm)
    }
}
