//! Ruby inside a Rust program. Nothing here hands out a bare [`Value`], so no use of it can upset the collector.

mod convert;
mod error;
mod function;
mod object;

use jitgen::{Engine, Options};
use monoruby_core::system::{self, Status};
use monoruby_vm::{Args, Array, RString, Symbol, Value, Vm, sym};

pub use convert::{Arguments, FromRuby, IntoRuby, Parameters};
pub use error::Error;
pub use object::Object;

const CODE_LIMIT: usize = 128 << 20;

/// A Ruby interpreter, with the JIT on. Each has its own classes and globals, and stays on the thread that made it.
///
/// The one that [`Ruby::new`] returns runs the `at_exit` hooks when it is dropped. Its memory is not given back.
pub struct Ruby<'vm> {
    vm: &'vm mut Vm,
    /// False for the one that a method written in Rust is lent.
    needs_shutting_down: bool,
}

impl Ruby<'static> {
    /// Starts an interpreter. Ctrl-C and the other signals that end a process stay the host's.
    pub fn new() -> Result<Self, Error> {
        let cannot_start = |error| Error::new("SystemCallError", format!("cannot start: {}", system::describe(&error)));
        let vm = Box::leak(Vm::new().map_err(cannot_start)?);
        let options = Options { threshold: None, stress: false, code_limit: CODE_LIMIT, unique_addresses: false };
        Engine::install(vm, crate::host_backend(), options, None).map_err(cannot_start)?;
        let mut ruby = Ruby { vm, needs_shutting_down: true };
        ruby.enter(|vm| {
            crate::boot(vm)?;
            crate::eval(vm, "")?;
            system::enable_gems(vm, true)
        })?;
        Ok(ruby)
    }
}

impl Ruby<'_> {
    /// Runs `source` at the top level and converts its value. Locals last from one call to the next.
    pub fn eval<T: FromRuby>(&mut self, source: &str) -> Result<T, Error> {
        self.enter(|vm| {
            let binding = vm.get_scoped_constant(vm.classes.object.value(), sym!("TOPLEVEL_BINDING"))?;
            let (source, name) = (RString::new(vm, source), RString::new(vm, "(eval)"));
            let value = vm.send(binding, sym!("eval"), &[source.value(), name.value()])?;
            T::from_ruby(vm, value)
        })
    }

    /// Calls a method, private or not, with a tuple of arguments.
    pub fn call<T: FromRuby>(&mut self, receiver: impl IntoRuby, name: &str, with: impl Arguments) -> Result<T, Error> {
        self.enter(|vm| {
            let (receiver, arguments) = (receiver.into_ruby(vm)?, with.into_array(vm)?);
            let values: Vec<Value> = arguments.iter().collect();
            let value = vm.send_with(receiver, Symbol::new(name), &Args::new(&values));
            // The collector sees the arguments only through the Array.
            std::hint::black_box::<Array>(arguments);
            T::from_ruby(vm, value?)
        })
    }

    /// The top-level `self`, on which top-level methods are called.
    pub fn main(&mut self) -> Object {
        let main = self.vm.main;
        Object::hold(self.vm, main)
    }

    /// Converts between any two types that Ruby knows, such as an [`Object`] to a `String`.
    pub fn convert<T: FromRuby>(&mut self, value: impl IntoRuby) -> Result<T, Error> {
        self.enter(|vm| value.into_ruby(vm).and_then(|value| T::from_ruby(vm, value)))
    }

    /// Makes a closure a private method of Object, as a top-level `def` does. Its parameters are a tuple.
    pub fn define_function<P: Parameters, T: IntoRuby>(
        &mut self,
        name: &str,
        body: impl Fn(&mut Ruby, P) -> Result<T, Error> + 'static,
    ) -> Result<(), Error> {
        let object: Object = self.eval("::Object")?;
        self.define_method(&object, name, move |ruby, _: Object, parameters| body(ruby, parameters))?;
        self.call(&object, "private", (name,))
    }

    /// Makes a closure a public instance method of a class or module. It gets `self`, and then its parameters.
    pub fn define_method<This: FromRuby, P: Parameters, T: IntoRuby>(
        &mut self,
        owner: &Object,
        name: &str,
        body: impl Fn(&mut Ruby, This, P) -> Result<T, Error> + 'static,
    ) -> Result<(), Error> {
        self.enter(|vm| {
            let owner = owner.into_ruby(vm)?;
            function::define(vm, owner, name, move |vm, this, arguments| {
                let (this, parameters) = (This::from_ruby(vm, this)?, P::from_arguments(vm, arguments)?);
                let outcome = body(&mut Ruby { vm, needs_shutting_down: false }, this, parameters);
                match outcome {
                    Ok(value) => value.into_ruby(vm),
                    Err(error) => Err(error.raise(vm)),
                }
            })
        })
    }

    /// Runs the `at_exit` hooks as dropping does, and returns the status that the `ruby` command would exit with.
    pub fn finish(mut self) -> Status {
        self.shut_down()
    }

    fn shut_down(&mut self) -> Status {
        if !std::mem::take(&mut self.needs_shutting_down) {
            return Status::SUCCESS;
        }
        self.vm.on_main_stack(|vm| system::shut_down(vm, Ok(())))
    }

    /// Runs `work` on the stack that the collector scans. Ruby's output is flushed before the host can write its own.
    fn enter<T>(&mut self, work: impl FnOnce(&mut Vm) -> monoruby_vm::Result<T>) -> Result<T, Error> {
        self.vm.on_main_stack(|vm| {
            let handled = vm.error_info;
            let outcome = work(vm).map_err(|raised| Error::catch(vm, raised));
            vm.error_info = handled;
            let flushed = system::flush_all().map_err(|error| Error::new("IOError", system::describe(&error)));
            outcome.and_then(|value| flushed.map(|()| value))
        })
    }
}

impl Drop for Ruby<'_> {
    fn drop(&mut self) {
        self.shut_down();
    }
}
