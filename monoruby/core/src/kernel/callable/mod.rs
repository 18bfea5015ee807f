//! Proc, Method and UnboundMethod.

mod method;
mod parameters;
mod procedure;

pub(super) use method::check_bindable;
pub(super) use parameters::{accept_ruby2_keywords, method_arity};
pub(crate) use parameters::{code_parameters, method_parameters, parameters_array};
