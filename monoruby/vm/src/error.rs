//! Raising, and the other ways to unwind. All of them travel as return values.

use crate::{Class, Code, Env, Object, RString, Symbol, TraceEvent, TraceKind, Value, Vm, sym};

const BUILTIN_STACK_ALLOWANCE: usize = 32 << 10;

/// Proof that [`Vm::unwinding`] says why the stack is unwinding.
#[derive(Debug)]
#[must_use]
pub struct Raised(());

pub type Result<T> = std::result::Result<T, Raised>;

#[derive(Clone, Copy)]
pub enum Unwind {
    Raise(Value),
    /// Leaves the function that runs in `target`.
    Return {
        target: Env,
        value: Value,
    },
    /// Leaves the call in `target` that was given this block.
    Break {
        target: Env,
        block: &'static Code,
        value: Value,
    },
    Throw {
        tag: Value,
        value: Value,
    },
}

macro_rules! error_constructors {
    ($($name:ident)*) => {$(
        #[cold]
        pub fn $name(&mut self, message: impl AsRef<str>) -> Raised {
            self.error(self.classes.$name, message)
        }
    )*};
}

impl Raised {
    /// For a compiled function that returned the error marker.
    #[inline]
    pub fn already() -> Raised {
        Raised(())
    }
}

impl Vm {
    pub fn unwind(&mut self, reason: Unwind) -> Raised {
        self.unwinding = reason;
        Raised(())
    }

    /// Stops the unwinding and says what it was. Pass the answer to [`Vm::unwind`] to go on with it.
    pub fn catch(&mut self, _raised: Raised) -> Unwind {
        std::mem::replace(&mut self.unwinding, Unwind::Raise(Value::NIL))
    }

    /// Stops the unwinding if it is an exception of this class.
    pub fn rescue(&mut self, raised: Raised, class: Class) -> Result<Value> {
        match self.unwinding {
            Unwind::Raise(exception) if self.is_a(exception, class) => Ok(exception),
            _ => Err(raised),
        }
    }

    /// Runs `cleanup` however `work` ends.
    pub fn ensure<T>(
        &mut self,
        work: impl FnOnce(&mut Vm) -> Result<T>,
        cleanup: impl FnOnce(&mut Vm) -> Result<()>,
    ) -> Result<T> {
        let outcome = work(self).map_err(|raised| self.catch(raised));
        cleanup(self)?;
        outcome.map_err(|reason| self.unwind(reason))
    }

    /// Records the frames and the cause, unless the exception has them already.
    pub fn raise(&mut self, exception: Value) -> Raised {
        if self.lacks_backtrace(exception) {
            let frames = self.capture_backtrace();
            self.set_field(exception, sym!("%frames"), frames.value());
        }
        if !exception.is_frozen()
            && self.ivar(exception, sym!("%cause")).is_none()
            && !self.is_caused_by(self.error_info, exception)
        {
            self.set_field(exception, sym!("%cause"), self.error_info);
        }
        if self.global(sym!("$DEBUG")).value.get().is_truthy()
            && let Err(raised) = self.report_raise(exception)
        {
            return raised;
        }
        let raised = self.unwind(Unwind::Raise(exception));
        // A hook would find no stack to run on after an overflow.
        if self.is_tracing(TraceKind::Raise) && !self.is_a(exception, self.classes.system_stack_error) {
            return self.fire_while_unwinding(TraceEvent::new(TraceKind::Raise, exception), raised);
        }
        raised
    }

    /// Whether raising the exception would record the frames.
    pub fn lacks_backtrace(&mut self, exception: Value) -> bool {
        let is_unset = |field| self.ivar(exception, field).is_none_or(Value::is_nil);
        !exception.is_frozen() && [sym!("%frames"), sym!("%backtrace")].into_iter().all(is_unset)
    }

    /// Whether `cause` is `exception` or is in its chain of causes. No chain has a cycle.
    pub fn is_caused_by(&mut self, exception: Value, cause: Value) -> bool {
        std::iter::successors(exception.non_nil(), |&it| self.ivar(it, sym!("%cause"))?.non_nil()).any(|it| it == cause)
    }

    /// An exception with its message, not yet raised. `initialize` is not called.
    pub fn new_exception(&mut self, class: Class, message: impl AsRef<str>) -> Value {
        let message = RString::new(self, message.as_ref());
        let exception = self.new_object(class);
        self.set_field(exception, sym!("%message"), message.value());
        exception
    }

    #[cold]
    pub fn error(&mut self, class: Class, message: impl AsRef<str>) -> Raised {
        self.error_with(class, message, &[])
    }

    /// Raises an exception with these hidden fields, such as `%name` and `%receiver`.
    #[cold]
    pub fn error_with(&mut self, class: Class, message: impl AsRef<str>, fields: &[(Symbol, Value)]) -> Raised {
        let exception = self.new_exception(class, message);
        for &(name, value) in fields {
            self.set_field(exception, name, value);
        }
        self.raise(exception)
    }

    error_constructors! {
        argument_error type_error runtime_error range_error index_error float_domain_error io_error
        not_implemented_error fiber_error
    }

    #[cold]
    pub fn name_error(&mut self, message: impl AsRef<str>, name: Symbol, receiver: Value) -> Raised {
        self.error_with(
            self.classes.name_error,
            message,
            &[(sym!("%name"), name.into()), (sym!("%receiver"), receiver)],
        )
    }

    #[cold]
    pub fn local_jump_error(&mut self, message: &str, reason: Symbol, value: Value) -> Raised {
        self.error_with(
            self.classes.local_jump_error,
            message,
            &[(sym!("%reason"), reason.into()), (sym!("%exit_value"), value)],
        )
    }

    #[cold]
    pub fn no_block_error(&mut self) -> Raised {
        self.local_jump_error("no block given (yield)", sym!("noreason"), Value::NIL)
    }

    #[cold]
    pub fn zero_division_error(&mut self) -> Raised {
        self.error(self.classes.zero_division_error, "divided by 0")
    }

    #[cold]
    pub fn stack_overflow(&mut self) -> Raised {
        self.error(self.classes.system_stack_error, "stack level too deep")
    }

    /// Every recursion in Rust calls this. It allows more than a Ruby call does, so that the `ensure` bodies nearest
    /// to an overflow can still use builtins.
    #[inline]
    pub fn check_stack(&mut self) -> Result<()> {
        if monoruby_heap::stack_pointer() + BUILTIN_STACK_ALLOWANCE < self.stack.native_limit {
            Err(self.stack_overflow())
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn check_frozen(&mut self, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        if value.as_object().is_some_and(Object::is_plainly_writable) { Ok(()) } else { self.check_unusual(value) }
    }

    fn check_unusual(&mut self, value: Value) -> Result<()> {
        if let Some(string) = value.as_string().filter(|_| !value.is_frozen()) {
            if string.is_locked() {
                return Err(self.runtime_error("can't modify string; temporarily locked"));
            }
            self.thaw(string)?;
        }
        if value.is_frozen() { Err(self.frozen_error(value)) } else { Ok(()) }
    }

    #[cold]
    pub fn frozen_error(&mut self, value: Value) -> Raised {
        // `inspect` may itself try to change the object.
        let shown = match self.guard_recursion(sym!("frozen_error"), value, Value::NIL, |vm| vm.inspect(value)) {
            Ok(shown) => shown.unwrap_or_else(|| " ...".into()),
            Err(raised) => return raised,
        };
        let origin = self.place_of_creation(value).map(|place| format!(", created at {place}")).unwrap_or_default();
        let message = format!("can't modify frozen {}: {shown}{origin}", self.describe_class(self.class_of(value)));
        self.error_with(self.classes.frozen_error, message, &[(sym!("%receiver"), value)])
    }

    #[inline]
    pub fn check_arity(&mut self, given: usize, min: usize, max: Option<usize>) -> Result<()> {
        if given < min || max.is_some_and(|max| given > max) {
            return Err(self.arity_error(given, min, max));
        }
        Ok(())
    }

    #[cold]
    fn arity_error(&mut self, given: usize, min: usize, max: Option<usize>) -> Raised {
        self.argument_error(arity_message(given, min, max, ""))
    }

    /// Runs `work`, or gives `None` if `operation` is already running on this pair of values further up the stack.
    pub fn guard_recursion<T>(
        &mut self,
        operation: Symbol,
        one: Value,
        other: Value,
        work: impl FnOnce(&mut Vm) -> Result<T>,
    ) -> Result<Option<T>> {
        self.check_stack()?;
        // Data whose parts are shared can take exponential time to walk.
        self.poll()?;
        let key = (self.current_fiber().value(), operation, one, other);
        if !self.recursions.insert(key) {
            return Ok(None);
        }
        let result = work(self);
        self.recursions.remove(&key);
        result.map(Some)
    }
}

pub(crate) fn arity_message(given: usize, min: usize, max: Option<usize>, detail: &str) -> String {
    let expected = match max {
        Some(max) if max == min => min.to_string(),
        Some(max) => format!("{min}..{max}"),
        None => format!("{min}+"),
    };
    format!("wrong number of arguments (given {given}, expected {expected}{detail})")
}
