//! Calling methods and blocks.

mod arguments;
mod binding;
mod forwarding;
mod missing;
mod site_call;

use monoruby_bytecode::FunctionKind;

pub use arguments::{Args, Keywords, keyword_message};
pub use missing::Miss;

use crate::{
    Block, Builtin, Code, Conversion, Env, Method, MethodBody, Proc, Result, Symbol, Value, Visibility, Vm, sym,
};

impl Vm {
    /// Calls a method, private or not.
    #[inline]
    pub fn send(&mut self, receiver: Value, name: Symbol, arguments: &[Value]) -> Result<Value> {
        self.send_with(receiver, name, &Args::new(arguments))
    }

    /// As [`Vm::send`], with a block or keywords.
    #[inline]
    pub fn send_with(&mut self, receiver: Value, name: Symbol, args: &Args) -> Result<Value> {
        match self.method_of(receiver, name) {
            Some(method) => self.invoke(method, receiver, args),
            None => self.call_missing(receiver, name, args, Miss::Undefined),
        }
    }

    pub fn send_public(&mut self, receiver: Value, name: Symbol, args: &Args) -> Result<Value> {
        match self.method_of(receiver, name) {
            Some(method) if method.visibility == Visibility::Public => self.invoke(method, receiver, args),
            method => self.call_missing(receiver, name, args, Miss::of(method)),
        }
    }

    /// Calls a primitive, such as one that the core library supplies.
    pub fn call_primitive(&mut self, name: Symbol, arguments: &[Value]) -> Result<Value> {
        let primitive = self.primitive(name)?;
        self.invoke(primitive, Value::NIL, &Args::new(arguments))
    }

    pub fn find_primitive(&self, name: Symbol) -> Option<&'static Method> {
        self.primitives.get(&name).copied()
    }

    fn primitive(&mut self, name: Symbol) -> Result<&'static Method> {
        self.find_primitive(name)
            .ok_or_else(|| self.not_implemented_error(format!("primitive {name} is not linked in")))
    }

    #[inline]
    pub fn invoke(&mut self, method: &'static Method, receiver: Value, args: &Args) -> Result<Value> {
        match method.body {
            MethodBody::Bytecode(code) => self.call_code(code, None, receiver, args),
            MethodBody::Native(builtin) => self.call_native(method, builtin, receiver, args),
            _ => self.invoke_uncommon(method, receiver, args),
        }
    }

    fn invoke_uncommon(&mut self, method: &'static Method, receiver: Value, args: &Args) -> Result<Value> {
        match method.body {
            MethodBody::Reader(field) => {
                self.check_arity(args.values().len(), 0, Some(0))?;
                Ok(self.ivar(receiver, field).unwrap_or_default())
            }
            MethodBody::Writer(field) => {
                self.check_arity(args.values().len(), 1, Some(1))?;
                self.set_ivar(receiver, field, args.values()[0]).map(|()| args.values()[0])
            }
            MethodBody::Proc(body) => self.call_closure(body, receiver, args),
            _ => self.call_missing(receiver, method.name, args, Miss::Undefined),
        }
    }

    #[inline]
    pub fn call_native(
        &mut self,
        method: &'static Method,
        builtin: &Builtin,
        receiver: Value,
        args: &Args,
    ) -> Result<Value> {
        self.check_stack()?;
        if builtin.has_frame() {
            self.with_native_frame(method, |vm| builtin.call(vm, receiver, args))
        } else {
            builtin.call(self, receiver, args)
        }
    }

    /// `yield`
    #[inline]
    pub fn call_block(&mut self, block: impl Into<Block>, arguments: &[Value]) -> Result<Value> {
        self.call_block_with(block, &Args::new(arguments))
    }

    #[inline]
    pub fn call_block_with(&mut self, block: impl Into<Block>, args: &Args) -> Result<Value> {
        let closure = block.into().uncaptured();
        self.call_closure(closure, closure.receiver(), args)
    }

    #[inline]
    fn call_closure(&mut self, closure: Proc, receiver: Value, args: &Args) -> Result<Value> {
        let code = closure.code();
        if closure.env().is_none()
            && code.function().kind == FunctionKind::SymbolProc
            && (args.values().len() != 1 || args.block().is_some())
        {
            let (&receiver, _) = args.values().split_first().ok_or_else(|| self.argument_error("no receiver given"))?;
            code.link(self);
            return self.send_public(receiver, code.name(monoruby_bytecode::NameId(0)), &args.without_first());
        }
        self.call_code(code, Some(closure), receiver, args)
    }

    /// Binds the arguments at the top of the register stack, where the callee's registers will be.
    #[inline]
    pub(crate) fn call_code(
        &mut self,
        code: &'static Code,
        closure: Option<Proc>,
        receiver: Value,
        args: &Args,
    ) -> Result<Value> {
        code.link(self);
        let layout = code.layout.get();
        let base = self.stack.register_top;
        let slots = base.wrapping_add(Env::HEADER_WORDS);
        let values = args.values();
        let is_simple = (layout.simple_arity.0.into()..=layout.simple_arity.1.into()).contains(&values.len())
            && (layout.plain_arity >= 0 || !args.has_keywords())
            && !(values.len() == 1 && layout.spreads_array && closure.is_some());
        if is_simple {
            let given = values.iter().copied().chain(std::iter::repeat(Value::UNDEFINED));
            // SAFETY: the margin past the register limit has room for so few parameters.
            unsafe { (1..layout.bound.into()).zip(given).for_each(|(at, value)| slots.add(at).write_volatile(value)) };
        } else {
            let end = slots.wrapping_add(layout.bound.into());
            if end > self.stack.register_limit {
                return Err(self.stack_overflow());
            }
            // Binding allocates and calls `to_ary`, so the slots must be part of the stack meanwhile.
            self.stack.register_top = end;
            // SAFETY: the slots are below the limit, and nothing else uses them.
            let parameters = unsafe { std::slice::from_raw_parts_mut(slots.add(1), usize::from(layout.bound) - 1) };
            let bound = self.bind_arguments(code, closure.is_none_or(Proc::is_lambda), args, parameters);
            self.stack.register_top = base;
            bound?;
        }
        // SAFETY: the slots now hold `self` and every parameter.
        unsafe {
            slots.write(receiver);
            self.enter(code, closure, args.block(), slots)
        }
    }

    /// The block that `&value` passes.
    #[inline]
    pub fn to_block(&mut self, value: Value) -> Result<Option<Block>> {
        match value.as_proc() {
            Some(procedure) => Ok(Some(procedure.into())),
            None if value.is_nil() => Ok(None),
            None => self.convert_to_block(value).map(Some),
        }
    }

    fn convert_to_block(&mut self, value: Value) -> Result<Block> {
        if let Some(refined) = self.refined_method_of(value, sym!("to_proc")) {
            let procedure = self.invoke(refined, value, &Args::new(&[]))?;
            return procedure.as_proc().map(Block::from).ok_or_else(|| self.conversion_error(value, "Proc"));
        }
        let to_proc = Conversion { class: "Proc", method: || sym!("to_proc"), cast: Value::as_proc };
        let procedure = self.try_convert(value, to_proc)?;
        procedure.map(Block::from).ok_or_else(|| self.conversion_error(value, "Proc"))
    }
}
