//! The builtins that only pass a call on, and the Procs that stand for symbols.

use monoruby_bytecode::{
    BlockArgument, Call, CallStyle, Callee, Function, FunctionKind, NameId, Op, Operand, Parameters, Position, Reg,
    Source,
};

use crate::{
    Args, BoundMethod, Class, Code, CodeContext, FromValue, Miss, Proc, Result, Symbol, Value, Visibility, Vm,
    ruby_method, sym,
};

fn method_name(vm: &mut Vm, args: &Args) -> Result<Symbol> {
    let &name = args.values().first().ok_or_else(|| vm.argument_error("no method name given"))?;
    Symbol::from_value(vm, name)
}

#[ruby_method("BasicObject", "__send__", intrinsic = Send)]
#[ruby_method("Kernel", "send", intrinsic = Send)]
fn send(vm: &mut Vm, this: Value, args: &Args) -> Result<Value> {
    let name = method_name(vm, args)?;
    match vm.refined_method_of(this, name) {
        Some(refined) => vm.invoke(refined, this, &args.without_first()),
        None => vm.send_with(this, name, &args.without_first()),
    }
}

#[ruby_method("Kernel", "public_send", intrinsic = PublicSend)]
fn public_send(vm: &mut Vm, this: Value, args: &Args) -> Result<Value> {
    let name = method_name(vm, args)?;
    match vm.refined_method_of(this, name).filter(|method| method.visibility == Visibility::Public) {
        Some(refined) => vm.invoke(refined, this, &args.without_first()),
        None => vm.send_public(this, name, &args.without_first()),
    }
}

#[ruby_method("Class", "new", intrinsic = ClassNew)]
fn new(vm: &mut Vm, this: Class, args: &Args) -> Result<Value> {
    let instance = vm.allocate_instance(this)?;
    vm.send_with(instance, sym!("initialize"), args)?;
    Ok(instance)
}

#[ruby_method("Proc", "call", "[]", "===", "yield", intrinsic = ProcCall)]
fn call_proc(vm: &mut Vm, this: Proc, args: &Args) -> Result<Value> {
    vm.call_block_with(this, args)
}

#[ruby_method("Method", "call", "[]", "===", intrinsic = MethodCall)]
fn call_method(vm: &mut Vm, this: BoundMethod, args: &Args) -> Result<Value> {
    if this.method().name != this.name() && this.method().name == sym!("method_missing") {
        return vm.call_missing(this.receiver(), this.name(), args, Miss::Undefined);
    }
    vm.invoke(this.method(), this.receiver(), args)
}

/// `|receiver| receiver.name`. Calls with other numbers of arguments go round it.
fn symbol_function(name: Symbol, position: Position) -> Function {
    let receiver = Reg(1);
    let callee = Callee::Method { receiver: Operand::Reg(receiver), name: NameId(0), style: CallStyle::Explicit };
    let call = Call { dst: receiver, callee, args: Box::new([]), block: BlockArgument::None };
    Function {
        kind: FunctionKind::SymbolProc,
        name: name.to_string(),
        position,
        parameters: Parameters { required: 1, ..Parameters::default() },
        locals: vec![NameId(1)],
        register_count: 2,
        ops: vec![Op::Call(Box::new(call)), Op::Return { src: Operand::Reg(receiver) }],
        positions: vec![position; 2],
        names: vec![name.bytes().into(), b"%receiver"[..].into()],
        ..Function::default()
    }
}

impl Vm {
    /// What `Symbol#to_proc` returns.
    pub fn symbol_proc(&mut self, name: Symbol) -> Proc {
        if let Some(&procedure) = self.symbol_procs.get(&name) {
            return procedure;
        }
        let source = Source {
            path: String::new(),
            text: Vec::new().into(),
            first_line: 1,
            encoding: "UTF-8".into(),
            builtin: false,
        };
        let code = self.root_code(
            symbol_function(name, Position::default()),
            Box::leak(Box::new(source)),
            self.top_level_context(None),
        );
        let procedure = self.permanent_lambda(code);
        self.symbol_procs.insert(name, procedure);
        procedure
    }

    /// The Proc for one `&:name`. It has its own feedback, and sees the refinements that are active there.
    pub(crate) fn symbol_proc_at(&mut self, name: Symbol, code: &'static Code, position: Position) -> Proc {
        let context = CodeContext { parent: None, identity: None, ..code.binding() };
        let code = self.root_code(symbol_function(name, position), code.source, context);
        self.permanent_lambda(code)
    }

    fn permanent_lambda(&mut self, code: &'static Code) -> Proc {
        let procedure = Proc::new(self, code, None, Value::NIL, true);
        self.keep(procedure.value());
        procedure
    }
}
