//! Reads a Rust signature as a Ruby parameter list.

use syn::{Error, FnArg, GenericArgument, GenericParam, PathArguments, PathSegment, Result, Type};

use crate::registration::Form;

pub enum Parameter<'a> {
    Required(&'a Type),
    /// Holds the type inside the `Option`.
    Optional(&'a Type),
    Rest,
    Keywords,
    Block,
    Raw,
}

pub struct Signature<'a> {
    pub receiver: Option<&'a Type>,
    /// Those after the VM and the receiver.
    pub parameters: Vec<Parameter<'a>>,
}

impl<'a> Signature<'a> {
    pub fn parse(form: Form, function: &'a syn::Signature) -> Result<Signature<'a>> {
        let is_generic = function.generics.params.iter().any(|param| !matches!(param, GenericParam::Lifetime(_)));
        if is_generic || function.asyncness.is_some() || function.unsafety.is_some() {
            return Err(Error::new_spanned(&function.ident, "a builtin cannot be generic, `async` or `unsafe`"));
        }
        let types = function.inputs.iter().map(|input| match input {
            FnArg::Typed(typed) => Ok(ungrouped(&typed.ty)),
            FnArg::Receiver(_) => Err(Error::new_spanned(input, "a builtin is a free function, without `self`")),
        });
        let mut types = types.collect::<Result<Vec<_>>>()?.into_iter();

        if !types.next().and_then(referent).is_some_and(|ty| is_named(ty, "Vm")) {
            return Err(Error::new_spanned(&function.ident, "the first parameter must be `&mut Vm` or `&Vm`"));
        }
        let receiver = match form {
            Form::Primitive => None,
            Form::Method => match types.next().map(classify) {
                Some(Ok(Parameter::Required(ty))) => Some(ty),
                _ => return Err(Error::new_spanned(&function.ident, "the second parameter must be the receiver")),
            },
        };

        let mut signature = Signature { receiver, parameters: Vec::new() };
        for ty in types {
            let parameter = classify(ty)?;
            if let Some(message) = signature.objection_to(&parameter) {
                return Err(Error::new_spanned(ty, message));
            }
            signature.parameters.push(parameter);
        }
        Ok(signature)
    }

    /// Why `next` cannot follow the parameters so far.
    fn objection_to(&self, next: &Parameter) -> Option<&'static str> {
        use Parameter::{Block, Keywords, Optional, Raw, Required, Rest};
        let mut from_first_variable = self.parameters.iter().skip_while(|each| !matches!(each, Optional(_) | Rest));
        if matches!(next, Optional(_) | Rest) && from_first_variable.any(|each| matches!(each, Required(_))) {
            return Some("optional and rest parameters must be next to each other");
        }
        self.parameters.iter().find_map(|earlier| match (earlier, next) {
            (Raw, _) | (_, Raw) => Some("`&Args` must be the only argument parameter"),
            (Rest, Rest) | (Keywords, Keywords) | (Block, Block) => Some("a builtin has one parameter of this kind"),
            (Rest, Optional(_)) => Some("optional parameters must come before the rest parameter"),
            _ => None,
        })
    }

    pub fn count(&self, is_wanted: impl Fn(&Parameter) -> bool) -> usize {
        self.parameters.iter().filter(|parameter| is_wanted(parameter)).count()
    }

    pub fn required_count(&self) -> usize {
        self.count(|parameter| matches!(parameter, Parameter::Required(_)))
    }

    /// What `Method#arity` says. As in CRuby, that is -1 for every native method without a fixed count.
    pub fn arity(&self) -> isize {
        let is_fixed = self.parameters.iter().all(|each| matches!(each, Parameter::Required(_) | Parameter::Block));
        if is_fixed { self.required_count() as isize } else { -1 }
    }
}

fn classify(ty: &Type) -> Result<Parameter<'_>> {
    if let Some(referent) = referent(ty) {
        return match referent {
            Type::Slice(slice) if is_named(&slice.elem, "Value") => Ok(Parameter::Rest),
            Type::Slice(_) => Err(Error::new_spanned(ty, "a rest parameter is `&[Value]`")),
            _ if is_named(referent, "Args") => Ok(Parameter::Raw),
            _ => Ok(Parameter::Required(ty)),
        };
    }
    match option_content(ty) {
        Some(content) if is_named(content, "Block") => Ok(Parameter::Block),
        Some(content) if is_named(content, "Keywords") => {
            Err(Error::new_spanned(ty, "take `Keywords`, which may be empty"))
        }
        Some(content) => Ok(Parameter::Optional(content)),
        None if is_named(ty, "Keywords") => Ok(Parameter::Keywords),
        None if is_named(ty, "Block") => Err(Error::new_spanned(ty, "the block is `Option<Block>`")),
        None if is_named(ty, "Args") => Err(Error::new_spanned(ty, "the raw arguments are `&Args`")),
        None => Ok(Parameter::Required(ty)),
    }
}

/// A type that came through `macro_rules!` is wrapped in an invisible group.
fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        _ => ty,
    }
}

fn referent(ty: &Type) -> Option<&Type> {
    let Type::Reference(reference) = ty else { return None };
    Some(ungrouped(&reference.elem))
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    let Type::Path(path) = ungrouped(ty) else { return None };
    path.path.segments.last()
}

fn is_named(ty: &Type, name: &str) -> bool {
    last_segment(ty).is_some_and(|segment| segment.ident == name)
}

fn option_content(ty: &Type) -> Option<&Type> {
    let segment = last_segment(ty).filter(|segment| segment.ident == "Option")?;
    let PathArguments::AngleBracketed(generics) = &segment.arguments else { return None };
    let GenericArgument::Type(content) = generics.args.first()? else { return None };
    Some(content)
}
