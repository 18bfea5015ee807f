//! Generates a builtin's entry point and its entry in `BUILTINS`.
//!
//! Hygiene does not cover items: a constant in the caller's scope would capture a generated variable of the same
//! name, and a generated item would hide the builtin. So generated names start with underscores.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Ident, ItemFn, Result, Type};

use crate::registration::{Form, Registration};
use crate::signature::{Parameter, Signature};

/// The item stays even after an error, so that its callers report no errors of their own.
pub fn attribute(form: Form, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let generated = builtin(form, arguments, item.clone()).unwrap_or_else(syn::Error::into_compile_error);
    quote!(#item #generated)
}

fn builtin(form: Form, arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let function: ItemFn = syn::parse2(item)?;
    let name = &function.sig.ident;
    let Registration { owner, names, placement, intrinsic } =
        (|input: ParseStream| Registration::parse(form, name, input)).parse2(arguments)?;
    let signature = Signature::parse(form, &function.sig)?;

    let intrinsic = match intrinsic {
        Some(variant) => quote!(::core::option::Option::Some(::monoruby_vm::Intrinsic::#variant)),
        None => quote!(::core::option::Option::None),
    };
    let arity = Literal::isize_unsuffixed(signature.arity());
    let body = entry_point_body(name, &signature);
    // Named after the builtin, so that profiles tell the entry points apart.
    let entry_point = format_ident!("__call_{}", name, span = Span::call_site());
    Ok(quote! {
        const _: () = {
            #[inline(always)]
            fn __call(
                __vm: &mut ::monoruby_vm::Vm,
                __this: ::monoruby_vm::Value,
                __args: &::monoruby_vm::Args,
            ) -> ::monoruby_vm::Result<::monoruby_vm::Value> {
                #body
            }

            #[allow(non_camel_case_types)]
            struct #entry_point;

            impl #entry_point {
                const ENTRY: ::monoruby_vm::NativeEntry = ::monoruby_vm::native_entry!(__call);
            }

            #[::monoruby_vm::linkme::distributed_slice(::monoruby_vm::BUILTINS)]
            #[linkme(crate = ::monoruby_vm::linkme)]
            static __BUILTIN: ::monoruby_vm::Builtin = ::monoruby_vm::Builtin {
                module: ::core::module_path!(),
                owner: #owner,
                names: &[#(#names),*],
                placement: ::monoruby_vm::Placement::#placement,
                arity: #arity,
                intrinsic: #intrinsic,
                entry: #entry_point::ENTRY,
            };
        };
    })
}

fn entry_point_body(name: &Ident, signature: &Signature) -> TokenStream {
    let check = arity_check(signature);
    let receiver = signature.receiver.map(|ty| convert(ty, quote!(__this)));
    let arguments: Vec<_> = receiver.into_iter().chain(arguments(signature)).collect();
    let locals: Vec<_> = (0..arguments.len()).map(|index| format_ident!("__argument{index}")).collect();
    quote! {
        #check
        #(let #locals = #arguments;)*
        let __result = #name(__vm, #(#locals),*);
        ::monoruby_vm::IntoResult::into_result(__result, __vm)
    }
}

/// Binds `__values` and `__keywords`, and checks the number of values.
fn arity_check(signature: &Signature) -> TokenStream {
    if let [Parameter::Raw] = signature.parameters[..] {
        return TokenStream::new();
    }
    let split = match signature.count(|each| matches!(each, Parameter::Keywords)) {
        0 => quote!(let __values = __args.values();),
        _ => quote!(let (__values, __keywords) = __args.split_keywords();),
    };
    let fewest = signature.required_count();
    let most = fewest + signature.count(|each| matches!(each, Parameter::Optional(_)));
    let most = match signature.count(|each| matches!(each, Parameter::Rest)) {
        0 => quote!(::core::option::Option::Some(#most)),
        _ => quote!(::core::option::Option::None),
    };
    quote! {
        #split
        __vm.check_arity(__values.len(), #fewest, #most)?;
    }
}

/// An expression for each parameter. Required ones are served first: from the front, and, if they follow an
/// optional or rest parameter, from the back.
fn arguments(signature: &Signature) -> Vec<TokenStream> {
    let mut position = 0usize;
    let mut required_left = signature.required_count();
    let mut from_back = false;
    let argument = |parameter: &Parameter| match parameter {
        Parameter::Required(ty) => {
            let index = if from_back { quote!(__values.len() - #required_left) } else { quote!(#position) };
            position += 1;
            required_left -= 1;
            convert(ty, quote!(__values[#index]))
        }
        Parameter::Optional(ty) => {
            let (value, needed) = (convert(ty, quote!(__values[#position])), position + required_left);
            position += 1;
            from_back = true;
            quote! {
                if __values.len() > #needed { ::core::option::Option::Some(#value) } else { ::core::option::Option::None }
            }
        }
        Parameter::Rest => {
            from_back = true;
            quote!(__values.get(#position..__values.len() - #required_left).unwrap_or(&[]))
        }
        Parameter::Keywords => quote!(__keywords),
        Parameter::Block => quote!(__args.block()),
        Parameter::Raw => quote!(__args),
    };
    signature.parameters.iter().map(argument).collect()
}

fn convert(ty: &Type, value: TokenStream) -> TokenStream {
    let from_value = quote_spanned!(ty.span()=> <#ty as ::monoruby_vm::FromValue>::from_value);
    quote!(#from_value(__vm, #value)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_rejected(form: Form, arguments: &str, parameters: &str, expected: &str) {
        let item = format!("fn example({parameters}) {{}}").parse().unwrap();
        let message = builtin(form, arguments.parse().unwrap(), item).unwrap_err().to_string();
        assert!(message.contains(expected), "({parameters}) gave: {message}");
    }

    #[test]
    fn bad_signatures_are_explained() {
        for (parameters, expected) in [
            ("", "first parameter"),
            ("vm: Vm, this: Value", "first parameter"),
            ("&self", "free function"),
            ("vm: &Vm", "receiver"),
            ("vm: &Vm, rest: &[Value]", "receiver"),
            ("vm: &Vm, this: Value, a: &Args, b: i64", "only argument"),
            ("vm: &Vm, this: Value, a: Args", "`&Args`"),
            ("vm: &Vm, this: Value, a: Block", "`Option<Block>`"),
            ("vm: &Vm, this: Value, a: Option<Keywords>", "may be empty"),
            ("vm: &Vm, this: Value, a: &[i64]", "`&[Value]`"),
            ("vm: &Vm, this: Value, a: &[Value], b: &[Value]", "one parameter of this kind"),
            ("vm: &Vm, this: Value, a: &[Value], b: Option<i64>", "before the rest"),
            ("vm: &Vm, this: Value, a: Option<i64>, b: i64, c: Option<i64>", "next to each other"),
        ] {
            assert_rejected(Form::Method, r#""Array", "take""#, parameters, expected);
        }
    }

    #[test]
    fn bad_attributes_are_explained() {
        for (form, arguments, expected) in [
            (Form::Method, r#""Array""#, "an owner and a name"),
            (Form::Method, r#""Array", "a", protected"#, "expected `singleton`"),
            (Form::Method, r#""Array", "a", private, "b""#, "names come first"),
            (Form::Method, r#""Array", "a", singleton, module_function"#, "can be combined"),
            (Form::Method, r#""Array", "a", intrinsic = A, intrinsic = B"#, "one intrinsic"),
            (Form::Primitive, "private", "only flag"),
        ] {
            assert_rejected(form, arguments, "vm: &Vm, this: Value", expected);
        }
    }
}
