//! The attribute's arguments: where a builtin goes, and under which names.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Ident, LitStr, Result, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Method,
    Primitive,
}

pub struct Registration {
    pub owner: String,
    pub names: Vec<String>,
    /// A variant of `Placement`.
    pub placement: Ident,
    /// A variant of `Intrinsic`.
    pub intrinsic: Option<Ident>,
}

impl Registration {
    pub fn parse(form: Form, function: &Ident, input: ParseStream) -> Result<Registration> {
        let mut names = Vec::new();
        while input.peek(LitStr) {
            names.push(input.parse::<LitStr>()?.value());
            parse_separator(input)?;
        }

        let (mut flags, mut intrinsic) = (Vec::new(), None);
        while !input.is_empty() {
            let flag: Ident =
                input.parse().map_err(|error| Error::new(error.span(), "expected a flag; names come first"))?;
            match flag.to_string().as_str() {
                "intrinsic" if intrinsic.is_some() => {
                    return Err(Error::new(flag.span(), "a builtin has one intrinsic"));
                }
                "intrinsic" => {
                    input.parse::<Token![=]>()?;
                    intrinsic = Some(input.parse()?);
                }
                name @ ("singleton" | "private" | "module_function") => flags.push(name.to_owned()),
                _ => {
                    let message = "expected `singleton`, `private`, `module_function` or `intrinsic = Variant`";
                    return Err(Error::new(flag.span(), message));
                }
            }
            parse_separator(input)?;
        }

        let owner = match form {
            Form::Method if names.len() < 2 => {
                return Err(error("expected an owner and a name, as in `#[ruby_method(\"Array\", \"take\")]`"));
            }
            Form::Method => names.remove(0),
            Form::Primitive => String::new(),
        };
        if names.is_empty() {
            names.push(function.unraw().to_string());
        }
        Ok(Registration { owner, names, placement: placement(form, flags)?, intrinsic })
    }
}

fn placement(form: Form, mut flags: Vec<String>) -> Result<Ident> {
    flags.sort();
    let variant = match (form, flags.join(" ").as_str()) {
        (Form::Primitive, "") => "Primitive",
        (Form::Primitive, _) => return Err(error("a primitive's only flag is `intrinsic = Variant`")),
        (Form::Method, "") => "Public",
        (Form::Method, "private") => "Private",
        (Form::Method, "singleton") => "Singleton",
        (Form::Method, "private singleton") => "PrivateSingleton",
        (Form::Method, "module_function") => "ModuleFunction",
        (Form::Method, _) => return Err(error("only `private` and `singleton` can be combined")),
    };
    Ok(Ident::new(variant, Span::call_site()))
}

fn parse_separator(input: ParseStream) -> Result<()> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(())
}

fn error(message: &str) -> Error {
    Error::new(Span::call_site(), message)
}
