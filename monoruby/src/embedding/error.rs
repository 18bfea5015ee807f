//! Exceptions on their way from Ruby to Rust, and back.

use std::fmt;
use std::sync::{Arc, Weak};

use monoruby_vm::{NativeData, RString, Raised, Result, Tracer, Unwind, Value, Vm, sym};

use super::FromRuby;

/// A Ruby exception. Returned from a method written in Rust, it is raised; one that came from Ruby is raised again as
/// the same object.
#[derive(Clone, Debug)]
pub struct Error(Arc<Details>);

#[derive(Debug)]
struct Details {
    class: String,
    message: String,
    backtrace: Vec<String>,
}

/// The exceptions behind the errors that still exist. An error holds no value itself, so it may cross threads.
#[derive(Default)]
struct Originals(Vec<(Weak<Details>, Value)>);

impl NativeData for Originals {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.iter().for_each(|original| tracer.mark(original.1));
    }
}

impl Error {
    /// An exception of the class with this name, such as `"ArgumentError"` or `"Shop::OutOfStock"`.
    pub fn new(class: &str, message: impl fmt::Display) -> Error {
        Error(Arc::new(Details { class: class.into(), message: message.to_string(), backtrace: Vec::new() }))
    }

    pub fn class(&self) -> &str {
        &self.0.class
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The innermost frame comes first.
    pub fn backtrace(&self) -> &[String] {
        &self.0.backtrace
    }

    pub(super) fn catch(vm: &mut Vm, raised: Raised) -> Error {
        let exception = match vm.catch(raised) {
            Unwind::Raise(exception) => exception,
            _ => vm.new_exception(vm.classes.local_jump_error, "a jump cannot pass through Rust code"),
        };
        let message = ask(vm, exception, "message", |vm, text| Ok(vm.to_s(text)?.to_string_lossy()));
        let backtrace = ask(vm, exception, "backtrace", Vec::from_ruby);
        let error = Error(Arc::new(Details { class: vm.class_name_of(exception), message, backtrace }));
        let originals = &mut vm.state::<Originals>().0;
        originals.retain(|original| original.0.strong_count() > 0);
        originals.push((Arc::downgrade(&error.0), exception));
        error
    }

    pub(super) fn raise(self, vm: &mut Vm) -> Raised {
        let original = vm.state::<Originals>().0.iter().find(|it| it.0.as_ptr() == Arc::as_ptr(&self.0));
        match original.map(|it| it.1).map_or_else(|| self.to_exception(vm), Ok) {
            Ok(exception) => vm.raise(exception),
            Err(raised) => raised,
        }
    }

    fn to_exception(&self, vm: &mut Vm) -> Result<Value> {
        let (name, message) = (RString::new(vm, self.class()), RString::new(vm, self.message()));
        let class = vm.send(vm.classes.object.value(), sym!("const_get"), &[name.value()])?;
        let exception = vm.send_if_responds(class, sym!("exception"), &[message.value()])?;
        let exception = exception.filter(|&exception| vm.is_a(exception, vm.classes.exception));
        exception.ok_or_else(|| vm.type_error("exception class/object expected"))
    }
}

/// An exception whose own methods fail is still reported, with that part empty.
fn ask<T: Default>(vm: &mut Vm, exception: Value, method: &str, convert: fn(&mut Vm, Value) -> Result<T>) -> T {
    let answer = vm.send(exception, monoruby_vm::Symbol::new(method), &[]).and_then(|answer| convert(vm, answer));
    answer.map_err(|raised| vm.catch(raised)).unwrap_or_default()
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.backtrace().first().map_or(Ok(()), |place| write!(formatter, "{place}: "))?;
        write!(formatter, "{} ({})", self.message(), self.class())
    }
}

impl std::error::Error for Error {}
