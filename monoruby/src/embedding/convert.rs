//! The Rust types that cross to Ruby and back. The traits are sealed: their methods handle bare values, which are
//! safe only on the stack that the collector scans.

use std::collections::{BTreeMap, HashMap};

use monoruby_vm::{Array, Encoding, FromValue, Hash, IntoResult, RString, Result, Value, Vm, sym};

use super::Object;

mod sealed {
    pub trait Sealed {}
}

use sealed::Sealed;

/// A type that a Ruby value converts to, as the arguments of core methods do; what does not fit raises.
pub trait FromRuby: Sealed + Sized {
    #[doc(hidden)]
    fn from_ruby(vm: &mut Vm, value: Value) -> Result<Self>;
}

/// A type that converts to a Ruby value.
pub trait IntoRuby: Sealed {
    #[doc(hidden)]
    fn into_ruby(self, vm: &mut Vm) -> Result<Value>;
}

/// The arguments of a call: a tuple, or a `Vec` for any number.
pub trait Arguments: Sealed {
    #[doc(hidden)]
    fn into_array(self, vm: &mut Vm) -> Result<Array>;
}

/// The parameters of a method: a tuple, which fixes their number, or a `Vec` for any number.
pub trait Parameters: Sealed + Sized {
    #[doc(hidden)]
    fn from_arguments(vm: &mut Vm, arguments: Array) -> Result<Self>;
}

macro_rules! convertible {
    ($($($type:ty),+: from |$vm:pat_param, $value:pat_param| $from:expr, into |$into_vm:pat_param, $it:pat_param| $into:expr;)*) => {$($(
        impl Sealed for $type {}

        impl FromRuby for $type {
            fn from_ruby($vm: &mut Vm, $value: Value) -> Result<Self> {
                $from
            }
        }

        impl IntoRuby for $type {
            fn into_ruby(self, $into_vm: &mut Vm) -> Result<Value> {
                let $it = self;
                $into
            }
        }
    )+)*};
}

convertible! {
    (): from |_, _| Ok(()), into |_, ()| Ok(Value::NIL);
    bool, f64: from |vm, value| Self::from_value(vm, value), into |vm, it| it.into_result(vm);
    u8, i32, u32, i64, u64, usize:
        from |vm, value| integer(vm, value), into |vm, it| Ok(vm.big_integer(it.into()));
    String: from |vm, value| text(vm, value), into |vm, it| it.as_str().into_ruby(vm);
    Object: from |vm, value| Ok(Object::hold(vm, value)), into |vm, it| it.value(vm);
}

fn integer<T: TryFrom<i128>>(vm: &mut Vm, value: Value) -> Result<T> {
    let integer = vm.to_integer(value)?;
    let wide = integer.as_fixnum().map(i128::from).or_else(|| integer.as_bignum(vm)?.as_ref().try_into().ok());
    let fitted = wide.and_then(|wide| wide.try_into().ok());
    fitted.ok_or_else(|| vm.range_error(format!("integer out of range of {}", std::any::type_name::<T>())))
}

/// A Symbol gives its name. Other encodings are transcoded, and invalid bytes raise.
fn text(vm: &mut Vm, value: Value) -> Result<String> {
    let value = if value.as_symbol().is_some() { vm.to_s(value)?.value() } else { value };
    let mut string = RString::from_value(vm, value)?;
    if string.encoding() != Encoding::UTF_8 && !string.is_ascii() {
        let target = RString::new(vm, "UTF-8");
        let transcoded = vm.send(string.value(), sym!("encode"), &[target.value()])?;
        string = RString::from_value(vm, transcoded)?;
    }
    String::from_utf8(string.as_bytes(vm).to_vec()).map_err(|_| vm.argument_error("invalid byte sequence in UTF-8"))
}

impl<T: ?Sized> Sealed for &T {}

impl IntoRuby for &str {
    fn into_ruby(self, vm: &mut Vm) -> Result<Value> {
        RString::from_bytes(vm, self.as_bytes(), Encoding::UTF_8).map(RString::value)
    }
}

impl IntoRuby for &Object {
    fn into_ruby(self, vm: &mut Vm) -> Result<Value> {
        self.value(vm)
    }
}

impl<T> Sealed for Option<T> {}

impl<T: FromRuby> FromRuby for Option<T> {
    fn from_ruby(vm: &mut Vm, value: Value) -> Result<Self> {
        value.non_nil().map(|value| T::from_ruby(vm, value)).transpose()
    }
}

impl<T: IntoRuby> IntoRuby for Option<T> {
    fn into_ruby(self, vm: &mut Vm) -> Result<Value> {
        self.map_or(Ok(Value::NIL), |it| it.into_ruby(vm))
    }
}

impl<T> Sealed for Vec<T> {}

impl<T: FromRuby> Parameters for Vec<T> {
    fn from_arguments(vm: &mut Vm, arguments: Array) -> Result<Self> {
        arguments.iter().map(|item| T::from_ruby(vm, item)).collect()
    }
}

impl<T: IntoRuby> Arguments for Vec<T> {
    fn into_array(self, vm: &mut Vm) -> Result<Array> {
        let array = Array::with_capacity(vm, self.len())?;
        self.into_iter().try_for_each(|item| item.into_ruby(vm).and_then(|item| array.push(vm, item)))?;
        Ok(array)
    }
}

/// Whatever can be a list of arguments is an Array too.
macro_rules! array_like {
    ($type:ty, $($item:ident)+) => {
        impl<$($item: FromRuby),+> FromRuby for $type {
            fn from_ruby(vm: &mut Vm, value: Value) -> Result<Self> {
                Array::from_value(vm, value).and_then(|array| Self::from_arguments(vm, array))
            }
        }

        impl<$($item: IntoRuby),+> IntoRuby for $type {
            fn into_ruby(self, vm: &mut Vm) -> Result<Value> {
                self.into_array(vm).map(Array::value)
            }
        }
    };
}

array_like!(Vec<T>, T);

impl Arguments for () {
    fn into_array(self, vm: &mut Vm) -> Result<Array> {
        Ok(Array::new(vm))
    }
}

impl Parameters for () {
    fn from_arguments(vm: &mut Vm, arguments: Array) -> Result<Self> {
        vm.check_arity(arguments.len(), 0, Some(0))
    }
}

macro_rules! tuples {
    ($($length:literal: $($item:ident $index:tt)+,)*) => {$(
        impl<$($item),+> Sealed for ($($item,)+) {}

        impl<$($item: FromRuby),+> Parameters for ($($item,)+) {
            fn from_arguments(vm: &mut Vm, arguments: Array) -> Result<Self> {
                vm.check_arity(arguments.len(), $length, Some($length))?;
                Ok(($($item::from_ruby(vm, arguments.at($index))?,)+))
            }
        }

        impl<$($item: IntoRuby),+> Arguments for ($($item,)+) {
            fn into_array(self, vm: &mut Vm) -> Result<Array> {
                let items = [$(self.$index.into_ruby(vm)?),+];
                Ok(Array::of(vm, items))
            }
        }

        array_like!(($($item,)+), $($item)+);
    )*};
}

tuples! {
    1: A 0,
    2: A 0 B 1,
    3: A 0 B 1 C 2,
    4: A 0 B 1 C 2 D 3,
    5: A 0 B 1 C 2 D 3 E 4,
    6: A 0 B 1 C 2 D 3 E 4 F 5,
}

macro_rules! maps {
    ($($map:ident: [$($bound:tt)+],)*) => {$(
        impl<K, V> Sealed for $map<K, V> {}

        impl<K: FromRuby + $($bound)+, V: FromRuby> FromRuby for $map<K, V> {
            fn from_ruby(vm: &mut Vm, value: Value) -> Result<Self> {
                // Converting a pair may run Ruby code that changes the original.
                let pairs = Hash::from_value(vm, value)?.copy(vm)?;
                pairs.iter().map(|(key, value)| Ok((K::from_ruby(vm, key)?, V::from_ruby(vm, value)?))).collect()
            }
        }

        impl<K: IntoRuby, V: IntoRuby> IntoRuby for $map<K, V> {
            fn into_ruby(self, vm: &mut Vm) -> Result<Value> {
                let hash = Hash::new(vm);
                for (key, value) in self {
                    let (key, value) = (key.into_ruby(vm)?, value.into_ruby(vm)?);
                    hash.insert(vm, key, value)?;
                }
                Ok(hash.value())
            }
        }
    )*};
}

maps! {
    HashMap: [Eq + std::hash::Hash],
    BTreeMap: [Ord],
}
