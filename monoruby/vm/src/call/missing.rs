//! Calls that find no method that they may use.

use monoruby_bytecode::{CallStyle, Callee, Op};

use crate::{
    Args, Array, Class, Code, Frame, Method, Raised, Result, Site, Symbol, Value, Visibility, Vm, ruby_method, sym,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Miss {
    Undefined,
    /// The call could have been a local variable.
    Variable,
    Private,
    Protected,
    Super,
}

impl Miss {
    /// Why a call with an explicit receiver may not use what it found.
    pub fn of(found: Option<&Method>) -> Miss {
        match found.map(|method| method.visibility) {
            Some(Visibility::Private) => Miss::Private,
            Some(Visibility::Protected) => Miss::Protected,
            _ => Miss::Undefined,
        }
    }
}

#[ruby_method("BasicObject", "method_missing", private)]
fn method_missing(vm: &mut Vm, this: Value, arguments: &[Value]) -> Result<Value> {
    let Some(name) = arguments.first().and_then(|name| name.as_symbol()) else {
        return Err(vm.argument_error("no method name given"));
    };
    let miss = vm.reason_for_miss(this, name);
    Err(vm.no_method_error(this, name, &arguments[1..], miss))
}

impl Vm {
    fn custom_method(&mut self, receiver: Value, name: Symbol) -> Option<&'static Method> {
        let universal = [self.classes.kernel, self.classes.basic_object, self.classes.object];
        self.method_of(receiver, name).filter(|method| !universal.contains(&method.owner) || !method.is_builtin())
    }

    /// Why the call that has ended up in the builtin `method_missing` missed, worked out from the call itself.
    fn reason_for_miss(&mut self, receiver: Value, name: Symbol) -> Miss {
        let is_handler = |code: &Code| code.identity.is_some_and(|it| it.name == sym!("method_missing"));
        let call = self.find_frame(|live| match live.frame {
            Frame::Ruby { code, pc } if !is_handler(code) => Some(code.insn(pc).site()),
            _ => None,
        });
        let is_it = |site: &&Site| matches!(site.op, Op::Call(_)) && site.method_name() == Some(name);
        match call.flatten().filter(is_it).map(|site| site.call().callee) {
            Some(Callee::Super { .. }) => Miss::Super,
            Some(Callee::Method { style: CallStyle::Variable, .. }) => Miss::Variable,
            _ => Miss::of(self.method_of(receiver, name)),
        }
    }

    /// Calls `method_missing`.
    pub fn call_missing(&mut self, receiver: Value, name: Symbol, args: &Args, miss: Miss) -> Result<Value> {
        let Some(handler) = self.custom_method(receiver, sym!("method_missing")) else {
            return Err(self.no_method_error(receiver, name, args.values(), miss));
        };
        let values = Array::with_capacity(self, args.values().len() + 1)?;
        values.push(self, name.into())?;
        values.extend_from_slice(self, args.values())?;
        let args = Args::new(values.unguarded_slice()).with_keywords(args.has_keywords()).with_block(args.block());
        self.invoke(handler, receiver, &args)
    }

    #[cold]
    pub fn no_method_error(&mut self, receiver: Value, name: Symbol, arguments: &[Value], miss: Miss) -> Raised {
        let class = receiver.as_class().unwrap_or_else(|| self.real_class_of(receiver));
        let mut subject = self.describe_receiver(receiver);
        if let Some(name) = self.overridden_description(class, sym!("name")) {
            subject = subject.replacen(&self.describe_class(class), &name, 1);
        }
        let message = match miss {
            Miss::Variable => {
                return self.name_error(
                    format!("undefined local variable or method '{name}' for {subject}"),
                    name,
                    receiver,
                );
            }
            Miss::Undefined => format!("undefined method '{name}' for {subject}"),
            Miss::Private => format!("private method '{name}' called for {subject}"),
            Miss::Protected => format!("protected method '{name}' called for {subject}"),
            Miss::Super => format!("super: no superclass method '{name}' for {subject}"),
        };
        let arguments = match Array::from_slice(self, arguments) {
            Ok(arguments) => arguments.value(),
            Err(raised) => return raised,
        };
        let fields = [(sym!("%name"), name.into()), (sym!("%receiver"), receiver), (sym!("%args"), arguments)];
        self.error_with(self.classes.no_method_error, message, &fields)
    }

    /// What the class calls itself in an error message, if it overrides `name` or `inspect` and that works.
    pub(crate) fn overridden_description(&mut self, class: Class, method: Symbol) -> Option<String> {
        self.method_of(class.value(), method).filter(|method| !method.is_builtin())?;
        let described =
            self.guard_recursion(method, class.value(), class.value(), |vm| vm.send(class.value(), method, &[]));
        Some(described.map_err(|raised| self.catch(raised)).ok()??.as_string()?.to_string_lossy())
    }

    /// As in "undefined method 'x' for an instance of Point".
    pub fn describe_receiver(&self, receiver: Value) -> String {
        match receiver.as_class() {
            Some(class) => {
                format!("{} {}", if class.is_module() { "module" } else { "class" }, self.describe_class(class))
            }
            None if matches!(receiver, Value::NIL | Value::TRUE | Value::FALSE) => format!("{receiver:?}"),
            None if receiver == self.main => "main".into(),
            None if self.class_of(receiver).is_singleton() => self.default_to_s(receiver),
            None => format!("an instance of {}", self.class_name_of(receiver)),
        }
    }

    /// What the builtin `respond_to?` answers.
    pub fn has_method(&mut self, receiver: Value, name: Symbol, private_too: bool) -> Result<bool> {
        if let Some(method) = self.method_of(receiver, name)
            && (private_too || method.visibility == Visibility::Public)
        {
            return Ok(!method.is_unimplemented());
        }
        Ok(self.ask_respond_to_missing(receiver, name, private_too)?.unwrap_or(false))
    }

    /// `None` unless the receiver overrides it.
    fn ask_respond_to_missing(&mut self, receiver: Value, name: Symbol, private_too: bool) -> Result<Option<bool>> {
        let Some(method) = self.custom_method(receiver, sym!("respond_to_missing?")) else { return Ok(None) };
        Ok(Some(self.invoke(method, receiver, &Args::new(&[name.into(), private_too.into()]))?.is_truthy()))
    }

    /// `None` unless the receiver overrides it.
    fn ask_respond_to(&mut self, receiver: Value, name: Symbol, private_too: bool) -> Result<Option<bool>> {
        let Some(method) = self.custom_method(receiver, sym!("respond_to?")) else { return Ok(None) };
        let takes_one = method
            .code()
            .map(|code| &code.function().parameters)
            .is_some_and(|it| it.positional_count() == 1 && !it.rest);
        let arguments = [name.into(), private_too.into()];
        let arguments = &arguments[..if takes_one || !private_too { 1 } else { 2 }];
        Ok(Some(self.invoke(method, receiver, &Args::new(arguments))?.is_truthy()))
    }

    /// Asks `respond_to?`, which may be overridden.
    pub fn responds_to(&mut self, receiver: Value, name: Symbol, private_too: bool) -> Result<bool> {
        self.ask_respond_to(receiver, name, private_too)?
            .map_or_else(|| self.has_method(receiver, name, private_too), Ok)
    }

    /// Calls a method if the receiver has it or will answer through `method_missing`, as implicit conversions do.
    pub fn send_if_responds(&mut self, receiver: Value, name: Symbol, arguments: &[Value]) -> Result<Option<Value>> {
        if self.ask_respond_to(receiver, name, true)? == Some(false) {
            return Ok(None);
        }
        if let Some(method) = self.method_of(receiver, name) {
            return self.invoke(method, receiver, &Args::new(arguments)).map(Some);
        }
        let promised = self.ask_respond_to_missing(receiver, name, true)?;
        if promised == Some(false) || self.custom_method(receiver, sym!("method_missing")).is_none() {
            return Ok(None);
        }
        match self.call_missing(receiver, name, &Args::new(arguments), Miss::Undefined) {
            Err(raised) if promised.is_none() => self.rescue(raised, self.classes.no_method_error).map(|_| None),
            result => result.map(Some),
        }
    }
}
