//! Derives a builtin's arity, conversions and registration from its signature.
//!
//! The first parameter is `&mut Vm` or `&Vm`, and a method's second is its receiver. The others are recognised by
//! the last segment of their type's path:
//!
//! | Type | Receives |
//! |---|---|
//! | `T` | A required argument, converted by `FromValue`. It may follow optional and rest parameters. |
//! | `Option<T>` | An optional argument. An explicit `nil` is converted like any other value. |
//! | `&[Value]` | The remaining arguments. |
//! | `Keywords` | The trailing keywords. |
//! | `Option<Block>` | The block. |
//! | `&Args` | The raw arguments, however many. It stands alone. |
//!
//! The result is anything that implements `IntoResult`.

mod expand;
mod registration;
mod signature;

use proc_macro::TokenStream;

use registration::Form;

/// Registers a function as a method: `#[ruby_method("Array", "size", "length")]`.
///
/// The owner comes first, then the name and its aliases, then any of the flags `singleton`, `private`,
/// `module_function` and `intrinsic = Variant`. The attribute may be repeated.
#[proc_macro_attribute]
pub fn ruby_method(attribute: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Form::Method, attribute.into(), item.into()).into()
}

/// Registers a function, which has no receiver, as a primitive: `#[primitive("array_at")]`.
///
/// The name defaults to the function's. The only flag is `intrinsic = Variant`.
#[proc_macro_attribute]
pub fn primitive(attribute: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Form::Primitive, attribute.into(), item.into()).into()
}
